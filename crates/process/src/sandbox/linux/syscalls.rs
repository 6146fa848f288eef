//! The system calls that could reach out of a sandbox, and where their arguments are.
//!
//! The filter and the guard both read this table. A number is an argument's position.

use libc::c_long;

#[derive(Debug, Clone, Copy)]
pub(super) enum Syscall {
    /// Only with flags that write.
    Open {
        file: FileArgument,
        flags: usize,
    },
    Change(FileArgument, Effect),
    /// Only when it asks whether a file is writable.
    Access {
        file: FileArgument,
        mode: usize,
    },
    Rename {
        from: FileArgument,
        to: FileArgument,
    },
    /// Only the request that sets a file's flags, as `chattr` does.
    Ioctl,
    Bind,
    Connect,
    /// Only with an address.
    SendTo,
    SendMessage,
    SendMessages,
    /// The first argument is a process, a thread or, if negative, a group.
    Signal {
        signal: usize,
    },
    SignalByDescriptor,
    /// Control over the process in this argument, where 0 is the caller.
    Control {
        pid: usize,
    },
}

/// A file, as the `*at` calls name one.
#[derive(Debug, Clone, Copy)]
pub(super) struct FileArgument {
    /// Absent for the current folder.
    pub(super) descriptor: Option<usize>,
    /// Absent for the descriptor's own file.
    pub(super) path: Option<usize>,
    pub(super) link: LastLink,
}

/// Whether a call acts on a link, or on its target.
#[derive(Debug, Clone, Copy)]
pub(super) enum LastLink {
    Follow,
    Keep,
    /// Follow it, unless these flags have `AT_SYMLINK_NOFOLLOW`.
    ByFlags(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// The call fails by itself if the file exists.
    Create,
    /// The call fails by itself if the file is missing.
    Modify,
    Either,
}

use Effect::*;
use LastLink::*;
use Syscall::*;

const fn path(path: usize, link: LastLink) -> FileArgument {
    FileArgument {
        descriptor: None,
        path: Some(path),
        link,
    }
}

/// A descriptor, with a path in the next argument.
const fn at(descriptor: usize, link: LastLink) -> FileArgument {
    FileArgument {
        descriptor: Some(descriptor),
        path: Some(descriptor + 1),
        link,
    }
}

pub(super) const OPEN_FILE: FileArgument = FileArgument {
    descriptor: Some(0),
    path: None,
    link: Follow,
};

/// `fchmodat2`, from Linux 6.6. Later calls are refused as unknown, since no one has checked them.
pub(super) const NEWEST: c_long = 452;

/// Calls that the guard cannot judge. Their callers do without, as on an older kernel.
pub(super) const UNAVAILABLE: [c_long; 4] = [
    libc::SYS_io_uring_setup,
    libc::SYS_openat2,
    libc::SYS_add_key,
    libc::SYS_keyctl,
];

#[rustfmt::skip]
const COMMON: &[(c_long, Syscall)] = &[
    (libc::SYS_openat, Open { file: at(0, Follow), flags: 2 }),
    (libc::SYS_faccessat, Access { file: at(0, Follow), mode: 2 }),
    (libc::SYS_faccessat2, Access { file: at(0, ByFlags(3)), mode: 2 }),
    (libc::SYS_mkdirat, Change(at(0, Keep), Create)),
    (libc::SYS_mknodat, Change(at(0, Keep), Create)),
    (libc::SYS_symlinkat, Change(at(1, Keep), Create)),
    (libc::SYS_linkat, Change(at(2, Keep), Create)),
    (libc::SYS_unlinkat, Change(at(0, Keep), Modify)),
    (RENAMEAT, Rename { from: at(0, Keep), to: at(2, Keep) }),
    (libc::SYS_renameat2, Rename { from: at(0, Keep), to: at(2, Keep) }),
    (libc::SYS_truncate, Change(path(0, Follow), Modify)),
    (libc::SYS_fchmod, Change(OPEN_FILE, Modify)),
    (libc::SYS_fchmodat, Change(at(0, Follow), Modify)),
    (NEWEST, Change(at(0, ByFlags(3)), Modify)),
    (libc::SYS_fchown, Change(OPEN_FILE, Modify)),
    (libc::SYS_fchownat, Change(at(0, ByFlags(4)), Modify)),
    (libc::SYS_utimensat, Change(at(0, ByFlags(3)), Modify)),
    (libc::SYS_setxattr, Change(path(0, Follow), Modify)),
    (libc::SYS_lsetxattr, Change(path(0, Keep), Modify)),
    (libc::SYS_fsetxattr, Change(OPEN_FILE, Modify)),
    (libc::SYS_removexattr, Change(path(0, Follow), Modify)),
    (libc::SYS_lremovexattr, Change(path(0, Keep), Modify)),
    (libc::SYS_fremovexattr, Change(OPEN_FILE, Modify)),
    (libc::SYS_ioctl, Ioctl),
    (libc::SYS_bind, Bind),
    (libc::SYS_connect, Connect),
    (libc::SYS_sendto, SendTo),
    (libc::SYS_sendmsg, SendMessage),
    (libc::SYS_sendmmsg, SendMessages),
    (libc::SYS_kill, Signal { signal: 1 }),
    (libc::SYS_tkill, Signal { signal: 1 }),
    (libc::SYS_tgkill, Signal { signal: 2 }),
    (libc::SYS_rt_sigqueueinfo, Signal { signal: 1 }),
    (libc::SYS_rt_tgsigqueueinfo, Signal { signal: 2 }),
    (libc::SYS_pidfd_send_signal, SignalByDescriptor),
    (libc::SYS_ptrace, Control { pid: 1 }),
    (libc::SYS_process_vm_writev, Control { pid: 0 }),
    (libc::SYS_prlimit64, Control { pid: 0 }),
    (libc::SYS_setpriority, Control { pid: 1 }),
];

/// Not every C library names it on Arm.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") {
    264
} else {
    38
};

/// The forms from before the `*at` calls, which newer architectures lack.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER: &[(c_long, Syscall)] = &[
    (libc::SYS_open, Open { file: path(0, Follow), flags: 1 }),
    (libc::SYS_access, Access { file: path(0, Follow), mode: 1 }),
    (libc::SYS_creat, Change(path(0, Follow), Either)),
    (libc::SYS_mkdir, Change(path(0, Keep), Create)),
    (libc::SYS_mknod, Change(path(0, Keep), Create)),
    (libc::SYS_symlink, Change(path(1, Keep), Create)),
    (libc::SYS_link, Change(path(1, Keep), Create)),
    (libc::SYS_unlink, Change(path(0, Keep), Modify)),
    (libc::SYS_rmdir, Change(path(0, Keep), Modify)),
    (libc::SYS_rename, Rename { from: path(0, Keep), to: path(1, Keep) }),
    (libc::SYS_chmod, Change(path(0, Follow), Modify)),
    (libc::SYS_chown, Change(path(0, Follow), Modify)),
    (libc::SYS_lchown, Change(path(0, Keep), Modify)),
    (libc::SYS_utime, Change(path(0, Follow), Modify)),
    (libc::SYS_utimes, Change(path(0, Follow), Modify)),
    (libc::SYS_futimesat, Change(at(0, Follow), Modify)),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[(c_long, Syscall)] = &[];

pub(super) fn all() -> impl Iterator<Item = (c_long, Syscall)> {
    COMMON.iter().chain(OLDER).copied()
}
