use std::net::SocketAddr;
use std::path::PathBuf;

/// Something that the seal refused.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Denial {
    Write(PathBuf),
    Connect(SocketAddr),
    /// A request to a name server.
    Lookup,
    /// A Unix socket, by its path or by `@` and its abstract name.
    Socket(String),
    /// A signal to, or other control over, this process or (if negative) process group.
    Signal(i32),
}

impl Denial {
    /// A verb and its object, which complete "it tried to …".
    pub fn words(&self) -> (&'static str, String) {
        match self {
            Self::Write(path) => ("change", path.display().to_string()),
            Self::Connect(address) => ("reach", address.to_string()),
            Self::Lookup => ("look up", "a host name".to_owned()),
            Self::Socket(name) => ("reach", format!("the socket {name}")),
            Self::Signal(-1) => ("signal", "every process".to_owned()),
            Self::Signal(group @ ..0) => ("signal", format!("group {}", group.unsigned_abs())),
            Self::Signal(pid) => ("signal", format!("process {pid}")),
        }
    }
}
