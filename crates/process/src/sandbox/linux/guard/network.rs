//! Refuses connections, except to the sandbox's own sockets and to the allowed hosts.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::mem::offset_of;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rustix::io::Errno;

use super::files::{Resolved, resolve};
use super::{Caller, Guard, SyscallVerdict, locked};
use crate::Denial;
use crate::sandbox::linux::sockets::{self, Inode};
use crate::sandbox::linux::syscalls::Effect;

const DNS_PORT: u16 = 53;
/// The system's services that only look up users and groups.
const USER_LOOKUPS: [&str; 2] = ["/run/systemd/userdb", "/var/lib/sss/pipes/nss"];
/// The C library tries these, and does without them. Naming them would only mislead.
const UNREMARKABLE: [&str; 5] = [
    "/run/nscd",
    "/run/avahi-daemon",
    "/run/systemd/resolve",
    "/run/systemd/journal",
    "/dev/log",
];

enum Address {
    Internet(SocketAddr),
    Path(PathBuf),
    /// With `@` in front.
    Abstract(String),
    /// One for the kernel, or one that the kernel will refuse.
    Other,
}

impl Address {
    /// See ip(7), ipv6(7) and unix(7).
    fn read(caller: &Caller, address: u64, length: i32) -> Result<Self, Errno> {
        let length = usize::try_from(length).map_err(|_| Errno::INVAL)?;
        if address == 0 || length == 0 {
            return Ok(Self::Other);
        }
        let bytes = caller.read(address, length.min(size_of::<libc::sockaddr_storage>()))?;
        let family = u16::from_ne_bytes(field(&bytes, 0)?);
        let internet = |host: IpAddr| {
            let port = u16::from_be_bytes(field(&bytes, 2)?);
            Ok(Self::Internet((host.to_canonical(), port).into()))
        };
        match (i32::from(family), &bytes[2..]) {
            (libc::AF_INET, _) => internet(field::<4>(&bytes, 4)?.into()),
            (libc::AF_INET6, _) => internet(field::<16>(&bytes, 8)?.into()),
            (libc::AF_UNIX, name @ [0, ..]) => Ok(Self::Abstract(
                String::from_utf8_lossy(name).replace('\0', "@"),
            )),
            (libc::AF_UNIX, name @ [_, ..]) => {
                let path = name.split(|byte| *byte == 0).next().unwrap_or_default();
                Ok(Self::Path(OsStr::from_bytes(path).into()))
            }
            _ => Ok(Self::Other),
        }
    }
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N], Errno> {
    let field = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    field.copied().ok_or(Errno::INVAL)
}

/// The hosts and ports of `allowHosts`.
#[derive(Debug)]
pub(super) struct AllowedHosts {
    named: Vec<(String, u16)>,
    /// Every address that a name has had, since a name server may give another each time.
    resolved: Mutex<BTreeSet<SocketAddr>>,
}

impl AllowedHosts {
    pub(super) fn new(named: Vec<(String, u16)>) -> Self {
        let resolved = Mutex::default();
        Self { named, resolved }
    }

    fn contains(&self, address: SocketAddr) -> bool {
        let needs_lookup =
            |(host, _): &(String, u16)| host != "localhost" && host.parse::<IpAddr>().is_err();
        if address.port() == DNS_PORT && self.named.iter().any(needs_lookup) {
            return true;
        }
        let mut resolved = locked(&self.resolved);
        if !resolved.contains(&address) {
            let named = self
                .named
                .iter()
                .filter(|(_, port)| *port == address.port());
            resolved.extend(named.flat_map(ToSocketAddrs::to_socket_addrs).flatten());
        }
        resolved.contains(&address)
    }
}

impl Guard {
    pub(in crate::sandbox) fn open_port(&self, port: u16) {
        locked(&self.hosts.resolved).insert(([127, 0, 0, 1], port).into());
    }

    /// Binding a Unix socket to a path makes a file.
    pub(super) fn bind(&self, caller: &Caller) -> SyscallVerdict {
        match Address::read(caller, caller.argument(1), caller.int(2))? {
            Address::Path(path) => {
                self.change_at(caller, resolve(caller, None, &path, false)?, Effect::Create)
            }
            _ => Ok(()),
        }
    }

    /// `sendmsg` and `sendmmsg`. Each message begins with the address and its length.
    pub(super) fn send(&self, caller: &Caller, messages: i32) -> SyscallVerdict {
        for index in 0..u64::from(messages.cast_unsigned().min(libc::UIO_MAXIOV as u32)) {
            let start = index * size_of::<libc::mmsghdr>() as u64;
            let message = caller.argument(1).wrapping_add(start);
            let header = caller.read(message, size_of::<libc::msghdr>())?;
            let address = field(&header, offset_of!(libc::msghdr, msg_name))?;
            let length = field(&header, offset_of!(libc::msghdr, msg_namelen))?;
            self.reach(
                caller,
                u64::from_ne_bytes(address),
                i32::from_ne_bytes(length),
            )?;
        }
        Ok(())
    }

    pub(super) fn reach(&self, caller: &Caller, address: u64, length: i32) -> SyscallVerdict {
        match Address::read(caller, address, length)? {
            Address::Internet(address) => self.reach_port(caller, address),
            Address::Path(path) => self.reach_path(caller, &path),
            Address::Abstract(name) => self.if_own(&sockets::named(&name), Denial::Socket(name)),
            Address::Other => Ok(()),
        }
    }

    fn reach_port(&self, caller: &Caller, address: SocketAddr) -> SyscallVerdict {
        if self.hosts.contains(address) {
            return Ok(());
        }
        let denial = match address.port() {
            DNS_PORT => Denial::Lookup,
            // The C library "connects" there to learn which route an address has.
            0 => return Err(Errno::ACCESS),
            _ => Denial::Connect(address),
        };
        if !address.ip().is_loopback() && !address.ip().is_unspecified() {
            return self.refuse(denial);
        }
        let socket = caller.entry(&format!("fd/{}", caller.int(0)));
        self.if_own(&sockets::receiving(&socket, address), denial)
    }

    fn reach_path(&self, caller: &Caller, named: &Path) -> SyscallVerdict {
        let Some(Resolved { path, exists: true }) = resolve(caller, None, named, true)? else {
            return Err(Errno::NOENT);
        };
        let is_in = |folders: &[&str]| folders.iter().any(|folder| path.starts_with(folder));
        // The first private folder is the sandbox's root, where only it can have made a socket.
        if is_in(&USER_LOOKUPS) || path.starts_with(&self.private[0]) {
            return Ok(());
        }
        if is_in(&UNREMARKABLE) {
            return Err(Errno::ACCESS);
        }
        let names = [named, &path].map(|name| name.to_string_lossy().into_owned());
        let listening = Vec::from_iter(names.iter().flat_map(|name| sockets::named(name)));
        let [_, name] = names;
        match listening.is_empty() {
            // It may be bound under another name, or in another network namespace.
            true => self.refuse(Denial::Socket(name)),
            false => self.if_own(&listening, Denial::Socket(name)),
        }
    }

    /// Allows a connection if the sandbox's processes hold all `sockets` that could take it.
    fn if_own(&self, sockets: &[Inode], denial: Denial) -> SyscallVerdict {
        if sockets.is_empty() {
            return Err(Errno::CONNREFUSED);
        }
        let held = BTreeSet::from_iter(self.members().flat_map(sockets::held_by));
        match sockets.iter().all(|inode| held.contains(inode)) {
            true => Ok(()),
            false => self.refuse(denial),
        }
    }
}
