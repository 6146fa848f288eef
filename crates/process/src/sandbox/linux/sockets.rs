//! Finds the machine's sockets by their addresses. See proc_net(5).

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::{IpAddr, SocketAddr};
use std::path::Path;

pub(crate) type Inode = u64;

/// The state of a listening TCP socket.
const LISTENING: &str = "0A";

/// The sockets that would receive what `socket`, a link in `/proc`, sends to a local address.
pub(super) fn receiving(socket: &Path, to: SocketAddr) -> Vec<Inode> {
    let mut protocol = [0; 32];
    let _ = rustix::fs::getxattr(socket, "system.sockprotoname", &mut protocol);
    let is_udp = protocol.starts_with(b"UDP");
    let tables = if is_udp {
        ["udp", "udp6"]
    } else {
        ["tcp", "tcp6"]
    };
    // TCP's listeners come first, before what may be thousands of connections.
    let is_listed = |row: &String| is_udp || column(row, 3) == Some(LISTENING);
    let rows = tables.map(|table| rows(table).take_while(is_listed));
    let receiver = |row: String| {
        let own = local_address(column(&row, 1)?)?;
        let takes = own.ip().is_unspecified() || to.ip().is_unspecified() || own.ip() == to.ip();
        column(&row, 9)
            .filter(|_| takes && own.port() == to.port())?
            .parse()
            .ok()
    };
    rows.into_iter().flatten().filter_map(receiver).collect()
}

/// The socket at the `from` end of a TCP connection within this machine.
pub(crate) fn connected(from: SocketAddr, to: SocketAddr) -> Option<Inode> {
    let ending = format!(":{:04X} ", from.port());
    let mut rows = rows("tcp")
        .chain(rows("tcp6"))
        .filter(|row| row.contains(&ending));
    rows.find_map(|row| {
        let ends = [1, 2].map(|index| column(&row, index).and_then(local_address));
        let inode = column(&row, 9).filter(|_| ends == [Some(from), Some(to)])?;
        // What is left of an earlier connection has no inode.
        inode.parse().ok().filter(|inode| *inode != 0)
    })
}

pub(crate) fn held_by(pid: u32) -> impl Iterator<Item = Inode> {
    let open = std::fs::read_dir(format!("/proc/{pid}/fd"))
        .into_iter()
        .flatten()
        .flatten();
    open.filter_map(|entry| {
        let target = std::fs::read_link(entry.path()).ok()?;
        target
            .to_str()?
            .strip_prefix("socket:[")?
            .strip_suffix(']')?
            .parse()
            .ok()
    })
}

/// The Unix sockets that are bound to `name`.
pub(super) fn named(name: &str) -> Vec<Inode> {
    let ending = format!(" {name}");
    // A connection has its listener's name, and is in another state than this.
    let is_bound = |row: &String| column(row, 5) == Some("01") && row.ends_with(&ending);
    let rows = rows("unix").filter(is_bound);
    rows.filter_map(|row| column(&row, 6)?.parse().ok())
        .collect()
}

fn rows(table: &str) -> impl Iterator<Item = String> + use<> {
    let file = File::open(format!("/proc/net/{table}")).into_iter();
    let lines = file.flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines
        .skip(1)
        .map(|line| String::from_utf8_lossy(&line).into_owned())
}

fn column(row: &str, index: usize) -> Option<&str> {
    row.split_whitespace().nth(index)
}

/// The address is in hexadecimal, as 32-bit words in the machine's byte order.
fn local_address(text: &str) -> Option<SocketAddr> {
    let (host, port) = text.split_once(':')?;
    let word = |start| u32::from_str_radix(host.get(start..start + 8)?, 16).ok();
    let words = (0..).step_by(8).map_while(word);
    let bytes = Vec::from_iter(words.flat_map(u32::to_ne_bytes));
    let host = match bytes.first_chunk::<16>() {
        Some(six) => IpAddr::from(*six),
        None => IpAddr::from(*bytes.first_chunk::<4>()?),
    };
    Some((host.to_canonical(), u16::from_str_radix(port, 16).ok()?).into())
}
