//! Refuses changes to files outside the sandbox.
//!
//! The kernel would refuse most of them anyway. The guard is needed to name the file, and for what
//! Landlock lets through (modes, owners, times) or a read-only mount does (devices, pipes).

use std::ffi::OsString;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, fstat, open, openat, readlink};
use rustix::io::Errno;

use super::{Caller, Guard, SyscallVerdict, locked};
use crate::Denial;
use crate::sandbox::linux::syscalls::{Effect, FileArgument, LastLink};

/// Paths that mean another file in each process, and their entries in its folder in `/proc`.
const OWN_PATHS: [(&str, &str); 6] = [
    ("/proc/self", "."),
    ("/proc/thread-self", "."),
    ("/dev/fd", "fd"),
    ("/dev/stdin", "fd/0"),
    ("/dev/stdout", "fd/1"),
    ("/dev/stderr", "fd/2"),
];
/// Refusals that programs meet everywhere and get over, so that naming them would only mislead.
const UNREMARKABLE: [&str; 2] = ["/dev/tty", "/proc"];

/// Where a path leads.
pub(super) struct Resolved {
    pub(super) path: PathBuf,
    pub(super) exists: bool,
}

impl Guard {
    pub(super) fn open(
        &self,
        caller: &Caller,
        mut file: FileArgument,
        flags: i32,
    ) -> SyscallVerdict {
        let has = |flag| flags & flag != 0;
        let effect = match has(libc::O_CREAT) {
            false => Effect::Modify,
            true if has(libc::O_WRONLY | libc::O_RDWR | libc::O_TRUNC) && !has(libc::O_EXCL) => {
                Effect::Either
            }
            true => Effect::Create,
        };
        if has(libc::O_NOFOLLOW | libc::O_EXCL) {
            file.link = LastLink::Keep;
        }
        self.change(caller, file, effect)
    }

    pub(super) fn change(
        &self,
        caller: &Caller,
        file: FileArgument,
        effect: Effect,
    ) -> SyscallVerdict {
        self.change_at(caller, locate(caller, file)?, effect)
    }

    /// Landlock calls every file writable. A program that asks must learn to write elsewhere.
    pub(super) fn access(&self, caller: &Caller, file: FileArgument) -> SyscallVerdict {
        let Some(Resolved { path, exists: true }) = locate(caller, file)? else {
            return Ok(());
        };
        let scratch = caller.scratch.iter().map(Path::new);
        let mut allowed = self.writable().map(PathBuf::as_path).chain(scratch);
        match allowed.any(|folder| path.starts_with(folder)) {
            true => Ok(()),
            false => Err(Errno::ROFS),
        }
    }

    /// A call that would fail anyway goes on, so that the caller gets the usual error.
    pub(super) fn change_at(
        &self,
        caller: &Caller,
        file: Option<Resolved>,
        effect: Effect,
    ) -> SyscallVerdict {
        let Some(Resolved { path, exists }) = file else {
            return Ok(());
        };
        let fails_anyway = effect
            == if exists {
                Effect::Create
            } else {
                Effect::Modify
            };
        let is_writable = self.writable().any(|allowed| path.starts_with(allowed));
        let is_scratch = caller.scratch.iter().any(|folder| path.starts_with(folder));
        if fails_anyway || is_writable || (is_scratch && self.owns(&path, exists)) {
            Ok(())
        } else if UNREMARKABLE.iter().any(|known| path.starts_with(known)) {
            Err(Errno::ACCESS)
        } else {
            self.refuse(Denial::Write(path))
        }
    }

    /// Whether a path in a scratch folder is the sandbox's own. A new one becomes that.
    fn owns(&self, path: &Path, exists: bool) -> bool {
        let mut additions = locked(&self.additions);
        path.ancestors().any(|own| additions.contains(own))
            || (!exists && additions.insert(path.to_owned()))
    }

    pub(in crate::sandbox) fn remove_additions(&self) {
        for path in std::mem::take(&mut *locked(&self.additions)) {
            let _ = std::fs::remove_file(&path);
        }
    }
}

fn locate(caller: &Caller, file: FileArgument) -> Result<Option<Resolved>, Errno> {
    let path = file.path.map(|position| caller.path(position));
    let descriptor = file.descriptor.map(|position| caller.int(position));
    let follows = match file.link {
        LastLink::Follow => true,
        LastLink::Keep => false,
        LastLink::ByFlags(flags) => caller.int(flags) & libc::AT_SYMLINK_NOFOLLOW == 0,
    };
    resolve(
        caller,
        descriptor,
        &path.transpose()?.unwrap_or_default(),
        follows,
    )
}

/// Follows `path` as the caller would. Absent if its folder is missing, or if it leads to
/// something that is in no folder, such as a pipe.
pub(super) fn resolve(
    caller: &Caller,
    descriptor: Option<i32>,
    path: &Path,
    follows: bool,
) -> Result<Option<Resolved>, Errno> {
    let own = OWN_PATHS.iter().find(|(own, _)| path.starts_with(own));
    let (start, prefix) = match (own, descriptor) {
        (Some((own, entry)), _) => ((*entry).to_owned(), *own),
        _ if path.is_absolute() => ("root".to_owned(), "/"),
        (_, None | Some(libc::AT_FDCWD)) => ("cwd".to_owned(), ""),
        (_, Some(descriptor)) => (format!("fd/{descriptor}"), ""),
    };
    let handle = OFlags::PATH | OFlags::CLOEXEC;
    let start = open(caller.entry(&start), handle, Mode::empty()).map_err(|_| Errno::BADF)?;
    let rest = path.strip_prefix(prefix).unwrap_or(path);
    if rest.as_os_str().is_empty() {
        return Ok(path_of(&start)?.map(|path| Resolved { path, exists: true }));
    }
    let follows = follows || path.as_os_str().as_bytes().ends_with(b"/");
    let last = if follows {
        handle
    } else {
        handle | OFlags::NOFOLLOW
    };
    match openat(&start, rest, last, Mode::empty()) {
        Ok(file) => return Ok(path_of(&file)?.map(|path| Resolved { path, exists: true })),
        Err(Errno::NOENT) => {}
        Err(errno) => return Err(errno),
    }
    let (Some(folder), Some(name)) = (rest.parent(), rest.file_name()) else {
        return Ok(None);
    };
    let Ok(folder) = openat(&start, Path::new(".").join(folder), handle, Mode::empty()) else {
        return Ok(None);
    };
    let path = path_of(&folder)?.map(|folder| folder.join(name));
    Ok(path.map(|path| Resolved {
        path,
        exists: false,
    }))
}

fn path_of(file: &OwnedFd) -> Result<Option<PathBuf>, Errno> {
    let path = readlink(format!("/proc/self/fd/{}", file.as_raw_fd()), Vec::new())?;
    let path = PathBuf::from(OsString::from_vec(path.into_bytes()));
    Ok((path.is_absolute() && fstat(file)?.st_nlink > 0).then_some(path))
}
