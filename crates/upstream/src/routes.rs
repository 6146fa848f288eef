//! Tells from a request's address what it is meant for.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use url::Url;

pub(crate) const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

static LOCAL_URL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(https?://)((?:localhost|127\.0\.0\.1|\[::1\]):([0-9]+))")
        .expect("the pattern is valid")
});

/// What a server has around it.
#[derive(Debug, Default)]
pub struct Surroundings {
    /// The loopback ports of its services.
    pub services: Vec<u16>,
    /// What it may reach unseen: `allowHosts`, and its own port.
    pub direct: Vec<(String, u16)>,
    /// It may have TLS connections that do not end at the stand-in.
    pub reaches_real_hosts: bool,
    /// Requests to a loopback address that is fixed in its code are caught too.
    pub catches_loopback: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Destination {
    /// `{{ upstream }}`, which stands for no host in particular.
    StandIn,
    Api,
    Service,
    Direct,
}

pub(crate) struct Routes {
    pub(crate) port: u16,
    /// The stand-in's further ports, each with the local `host:port` that it takes the place of.
    /// Go uses no proxy for such an address, so the server is given these instead.
    relays: Vec<(u16, String)>,
    pub(crate) surroundings: Surroundings,
}

impl Routes {
    /// `settings` are the server's arguments and variables. Also gives the sockets to listen on.
    pub(crate) fn new(
        surroundings: Surroundings,
        settings: &[String],
    ) -> io::Result<(Self, Vec<TcpListener>)> {
        let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let mut listeners = vec![bind()?];
        let mut routes = Self {
            port: listeners[0].local_addr()?.port(),
            relays: Vec::new(),
            surroundings,
        };
        // A server listens at such an address itself.
        let is_own = |text: &&String| {
            ["callback", "redirect"]
                .iter()
                .any(|word| text.to_lowercase().contains(word))
        };
        for found in settings
            .iter()
            .filter(|text| !is_own(text))
            .flat_map(|text| LOCAL_URL.captures_iter(text))
        {
            let is_wanted = found[3]
                .parse()
                .is_ok_and(|port| !routes.is_direct("localhost", port));
            if is_wanted && routes.relay_for(&found[2]).is_none() {
                let listener = bind()?;
                routes
                    .relays
                    .push((listener.local_addr()?.port(), found[2].to_owned()));
                listeners.push(listener);
            }
        }
        Ok((routes, listeners))
    }

    pub(crate) fn ports(&self) -> impl Iterator<Item = u16> {
        self.relays.iter().map(|(port, _)| *port).chain([self.port])
    }

    fn relay_for(&self, address: &str) -> Option<u16> {
        self.relays
            .iter()
            .find(|(_, own)| own == address)
            .map(|(port, _)| *port)
    }

    fn is_direct(&self, host: &str, port: u16) -> bool {
        let is_same =
            |other: &str| other == host || (LOOPBACK.contains(&other) && LOOPBACK.contains(&host));
        self.surroundings
            .direct
            .iter()
            .any(|(other, own)| *own == port && is_same(other))
    }

    /// Puts the relays in place of the addresses that they stand for.
    pub(crate) fn redirect(&self, text: &mut String) {
        let relayed =
            LOCAL_URL.replace_all(text, |found: &Captures| match self.relay_for(&found[2]) {
                Some(port) => format!("{}127.0.0.1:{port}", &found[1]),
                None => found[0].to_owned(),
            });
        *text = relayed.into_owned();
    }

    /// Undoes that, and names the stand-in by its template.
    pub(crate) fn masked(&self, text: &str) -> Option<String> {
        self.ports().find(|port| text.contains(&port.to_string()))?;
        let mut masked = text.replace(&format!("http://127.0.0.1:{}", self.port), "{{ upstream }}");
        for (port, address) in self
            .relays
            .iter()
            .chain([&(self.port, "{{ upstream }}".to_owned())])
        {
            masked = masked.replace(&format!("127.0.0.1:{port}"), address);
            // As Python's urllib3 spells it.
            masked = masked.replace(&format!("host='127.0.0.1', port={port}"), address);
        }
        Some(masked)
    }

    /// Gives a relay's `url` the address that it stands for.
    pub(crate) fn resolve(&self, url: &mut Url) -> Destination {
        let is_local = LOOPBACK.contains(&url.host_str().unwrap_or_default());
        let port = url.port_or_known_default().unwrap_or_default();
        if is_local && port == self.port {
            return Destination::StandIn;
        }
        let relay = self.relays.iter().find(|(own, _)| is_local && *own == port);
        let Some((host, port)) = relay.and_then(|(_, address)| address.rsplit_once(':')) else {
            // Not every client sends such a request here, so it cannot be compared.
            let is_service = is_local && self.surroundings.services.contains(&port);
            return match is_service || self.is_direct(url.host_str().unwrap_or_default(), port) {
                true => Destination::Direct,
                false => Destination::Api,
            };
        };
        let _ = (url.set_host(Some(host)), url.set_port(port.parse().ok()));
        match url
            .port()
            .is_some_and(|port| self.surroundings.services.contains(&port))
        {
            true => Destination::Service,
            false => Destination::Api,
        }
    }
}
