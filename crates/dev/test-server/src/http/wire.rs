//! HTTP/1.1 with one request on each connection. A library would not let it be spoiled.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};

use serde_json::Value;

use crate::fault::Fault;
use crate::options::Options;
use crate::volume::chatter;

pub(super) struct Request {
    pub(super) method: String,
    pub(super) path: String,
    pub(super) query: String,
    /// Names are in lower case.
    pub(super) headers: BTreeMap<String, String>,
    pub(super) body: Vec<u8>,
}

impl Request {
    pub(super) fn read(socket: &TcpStream) -> io::Result<Self> {
        let mut input = BufReader::new(socket);
        let mut lines = input.by_ref().lines();
        let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        let mut words = first.split(' ');
        let (method, target) = words.next().zip(words.next()).unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let headers: BTreeMap<_, _> = lines
            .map_while(|line| {
                let line = line.ok()?;
                let (name, value) = line.split_once(':')?;
                Some((name.to_ascii_lowercase(), value.trim().to_owned()))
            })
            .collect();
        let length = headers.get("content-length").and_then(|n| n.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        input.read_exact(&mut body)?;
        Ok(Self {
            method: method.to_owned(),
            path: path.to_owned(),
            query: query.to_owned(),
            headers,
            body,
        })
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

/// The way back. A client that has left is no error.
pub(super) struct Response<'a> {
    pub(super) options: &'a Options,
    socket: TcpStream,
    headers: String,
}

impl<'a> Response<'a> {
    pub(super) fn new(options: &'a Options, socket: TcpStream) -> Self {
        let headers = "Connection: close\r\n".to_owned();
        Self {
            options,
            socket,
            headers,
        }
    }

    pub(super) fn with(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// Tells whether the client is still there.
    pub(super) fn write(&self, text: &str) -> bool {
        (&self.socket).write_all(text.as_bytes()).is_ok()
    }

    pub(super) fn head(&self, status: u16, media_type: &str) {
        let headers = &self.headers;
        self.write(&format!(
            "HTTP/1.1 {status} \r\n{headers}Content-Type: {media_type}\r\nX-Accel-Buffering: no\r\n\r\n"
        ));
    }

    pub(super) fn text(&self, status: u16, body: &str) {
        self.head(status, "text/plain");
        self.write(body);
    }

    pub(super) fn json(&self, status: u16, body: &Value) {
        self.head(status, "application/json");
        self.write(&body.to_string());
    }

    pub(super) fn start_events(&self) {
        self.head(200, "text/event-stream");
    }

    /// `fields` are whole lines.
    pub(super) fn event(&self, fields: &str) {
        let event = format!("{fields}\n");
        match self.options.has(Fault::Crlf) {
            true => self.write(&event.replace('\n', "\r\n")),
            false => self.write(&event),
        };
    }

    /// Fills an event stream until the client leaves, if a fault is to take the reply's place.
    pub(super) fn flood(&self, method: &str) -> bool {
        let block = if self.options.spoils(Fault::EndlessLine, method) {
            self.write("data: ");
            " ".repeat(1 << 16)
        } else if self.options.spoils(Fault::FloodNotifications, method) {
            format!("data: {}\n\n", chatter()).repeat(100)
        } else {
            return false;
        };
        while self.write(&block) {}
        true
    }

    /// Returns once the client has hung up, or the response has ended.
    pub(super) fn wait_for_end(&self) {
        let _ = (&self.socket).read(&mut [0]);
    }

    pub(super) fn end(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}
