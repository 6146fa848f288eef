//! A thread that is stopped in a system call, seen through `/proc`.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use rustix::io::Errno;

pub(super) struct Caller {
    thread: u32,
    arguments: [u64; 6],
    /// The shared folders to which it may add files.
    pub(super) scratch: &'static [&'static str],
}

impl Caller {
    pub(super) fn new(thread: u32, arguments: [u64; 6], scratch: &'static [&'static str]) -> Self {
        Self {
            thread,
            arguments,
            scratch,
        }
    }

    pub(super) fn argument(&self, position: usize) -> u64 {
        self.arguments[position]
    }

    /// An argument of the C type `int`.
    pub(super) fn int(&self, position: usize) -> i32 {
        self.arguments[position] as i32
    }

    /// An entry of its folder in `/proc`.
    pub(super) fn entry(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.thread).into()
    }

    /// Up to `length` bytes of its memory: fewer where the mapping ends.
    pub(super) fn read(&self, address: u64, length: usize) -> Result<Vec<u8>, Errno> {
        let memory = File::open(self.entry("mem")).map_err(|_| Errno::PERM)?;
        let mut bytes = vec![0; length];
        let read = memory.read_at(&mut bytes, address);
        bytes.truncate(read.map_err(|_| Errno::FAULT)?);
        Ok(bytes)
    }

    /// The path that an argument points to. A null pointer gives an empty one.
    pub(super) fn path(&self, position: usize) -> Result<PathBuf, Errno> {
        let mut bytes = match self.argument(position) {
            0 => return Ok(PathBuf::new()),
            address => self.read(address, libc::PATH_MAX as usize)?,
        };
        let end = bytes.iter().position(|byte| *byte == 0);
        bytes.truncate(end.ok_or(Errno::NAMETOOLONG)?);
        Ok(OsString::from_vec(bytes).into())
    }
}
