//! The HTTP transports, with a thread for each request.

mod access;
mod options;
mod outlet;
mod sse;
mod stateless;
mod streamable;
mod wire;

use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, thread};

use serde_json::json;

pub(crate) use self::options::HttpOptions;
use self::wire::{Request, Response};
use crate::options::Options;

/// Serves until the process is ended.
pub(crate) fn serve(options: &Options, port: u16) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    println!("{}", listener.local_addr()?.port());
    let server = &Server {
        options,
        streamable: streamable::Streamable::new(options),
        sse: sse::Sse::default(),
        requests: AtomicUsize::new(0),
    };
    thread::scope(|scope| {
        for socket in listener.incoming() {
            scope.spawn(move || server.take(socket?));
        }
    });
    Ok(())
}

struct Server<'a> {
    options: &'a Options,
    streamable: streamable::Streamable<'a>,
    sse: sse::Sse<'a>,
    requests: AtomicUsize,
}

impl<'a> Server<'a> {
    fn take(&self, socket: TcpStream) -> io::Result<()> {
        socket.set_nodelay(true)?;
        let request = Request::read(&socket)?;
        let body = String::from_utf8_lossy(&request.body);
        let entry = json!({
            "method": request.method, "path": request.path, "headers": request.headers, "body": body,
        });
        self.options.record("http", entry)?;
        if !body.is_empty() {
            self.options.record("read", body)?;
        }
        self.route(&request, Response::new(self.options, socket));
        Ok(())
    }

    fn route(&self, request: &Request, response: Response<'a>) {
        let http = &self.options.http;
        let count = self.requests.fetch_add(1, Ordering::Relaxed) + 1;
        if http
            .throttle
            .is_some_and(|every| count.is_multiple_of(every))
        {
            return response
                .with("Retry-After", &http.retry_after)
                .text(429, "Slow down");
        }
        let is_endpoint = request.path == http.path;
        let is_mailbox = http.sse && request.path == http.post_to;
        if let Some(target) = http.moved_to.as_ref().filter(|_| request.path == "/moved") {
            return response.with("Location", target).text(307, "");
        }
        if !is_endpoint && !is_mailbox {
            return access::metadata(request, &response);
        }
        let Some(response) = access::admit(request, response) else {
            return;
        };
        match request.method.as_str() {
            _ if !http.sse => self.streamable.serve(request, response),
            "GET" if is_endpoint => self.sse.connect(response),
            "POST" if is_mailbox => self.sse.post(request, &response),
            _ => response.text(405, "Method not allowed"),
        }
    }
}

fn random_id() -> String {
    let half = || RandomState::new().hash_one(0);
    format!("{:016x}{:016x}", half(), half())
}
