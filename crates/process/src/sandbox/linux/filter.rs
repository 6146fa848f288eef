//! The seccomp filter: a classic BPF program that picks the system calls for the guard.
//!
//! It is built here because `seccompiler` cannot hand a call to a listener, and `libseccomp` is a
//! C library under the LGPL. See seccomp(2).

use std::io;
use std::mem::offset_of;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};

use libc::{
    BPF_ABS, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, SECCOMP_RET_ALLOW,
    SECCOMP_RET_ERRNO, SECCOMP_RET_USER_NOTIF, c_long, seccomp_data, sock_filter,
};

use super::syscalls::{self, Syscall};

/// `AUDIT_ARCH_*`, for the architectures whose calls the table knows.
const ARCHITECTURE: Option<u32> = match () {
    () if cfg!(target_arch = "x86_64") => Some(0xC000_003E),
    () if cfg!(target_arch = "aarch64") => Some(0xC000_00B7),
    () => None,
};
const WRITING: i32 = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;
/// The kinds of socket whose addresses the guard can judge. Netlink only asks the kernel.
const FAMILIES: [i32; 4] = [
    libc::AF_UNIX,
    libc::AF_INET,
    libc::AF_INET6,
    libc::AF_NETLINK,
];

const ALLOW: sock_filter = instruction(BPF_RET, SECCOMP_RET_ALLOW, 0);
const ASK: sock_filter = instruction(BPF_RET, SECCOMP_RET_USER_NOTIF, 0);

/// Binds this thread and its children, and gives the listener for their calls.
#[expect(unsafe_code)]
pub(super) fn install() -> io::Result<OwnedFd> {
    let unknown = || io::Error::other("this processor's system calls are not known");
    let mut program = program(ARCHITECTURE.ok_or_else(unknown)?);
    let program = libc::sock_fprog {
        len: program.len() as u16,
        filter: program.as_mut_ptr(),
    };
    let install = |flags: libc::c_ulong| {
        let flags = flags | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        let mode = libc::SECCOMP_SET_MODE_FILTER;
        // SAFETY: the program outlives the call, which copies it.
        match unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) } {
            ..0 => Err(io::Error::last_os_error()),
            // SAFETY: the kernel has just made this descriptor, and nothing else owns it.
            listener => Ok(unsafe { OwnedFd::from_raw_fd(listener as RawFd) }),
        }
    };
    // From Linux 5.19, a signal need not interrupt a call that the guard is judging.
    install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0))
}

fn program(architecture: u32) -> Vec<sock_filter> {
    let mut program = vec![load(offset_of!(seccomp_data, arch))];
    program.extend(unless(BPF_JEQ, architecture, fail(libc::ENOSYS)));
    program.push(load(offset_of!(seccomp_data, nr)));
    program.extend(when(BPF_JGT, syscalls::NEWEST as u32, fail(libc::ENOSYS)));
    let mut add = |number: c_long, body: Vec<sock_filter>| {
        program.push(instruction(
            BPF_JMP | BPF_JEQ,
            number as u32,
            body.len() as u8,
        ));
        program.extend(body);
    };
    for number in syscalls::UNAVAILABLE {
        add(number, vec![fail(libc::ENOSYS)]);
    }
    let families = FAMILIES.map(|family| when(BPF_JEQ, family as u32, ALLOW));
    let families = families.as_flattened();
    add(
        libc::SYS_socket,
        [&[argument(0)], families, &[fail(libc::EAFNOSUPPORT)]].concat(),
    );
    for (number, call) in syscalls::all() {
        add(number, [harmless_forms(call), vec![ASK]].concat());
    }
    program.push(ALLOW);
    program
}

/// Allows the forms of a call that are frequent and cannot leave the sandbox.
fn harmless_forms(call: Syscall) -> Vec<sock_filter> {
    let (load, tests) = match call {
        Syscall::Open { flags, .. } => (flags, vec![unless(BPF_JSET, WRITING as u32, ALLOW)]),
        Syscall::Access { mode, .. } => (mode, vec![unless(BPF_JSET, libc::W_OK as u32, ALLOW)]),
        Syscall::Ioctl => (
            1,
            vec![unless(BPF_JEQ, libc::FS_IOC_SETFLAGS as u32, ALLOW)],
        ),
        // The length of the address.
        Syscall::SendTo => (5, vec![when(BPF_JEQ, 0, ALLOW)]),
        // Signal 0 only asks whether a process exists. Go interrupts its own threads with SIGURG.
        Syscall::Signal { signal } => {
            let harmless = [0, libc::SIGURG as u32];
            (signal, harmless.map(|one| when(BPF_JEQ, one, ALLOW)).into())
        }
        Syscall::Control { pid } => (pid, vec![when(BPF_JEQ, 0, ALLOW)]),
        _ => return Vec::new(),
    };
    [&[argument(load)], tests.as_flattened()].concat()
}

/// A jump goes on with the next instruction if its test holds, and else skips `skip` of them.
const fn instruction(code: u32, operand: u32, skip: u8) -> sock_filter {
    sock_filter {
        code: code as u16,
        jt: 0,
        jf: skip,
        k: operand,
    }
}

fn load(offset: usize) -> sock_filter {
    instruction(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0)
}

/// Loads the low 32 bits, which come first on both architectures.
fn argument(position: usize) -> sock_filter {
    load(offset_of!(seccomp_data, args) + position * size_of::<u64>())
}

fn fail(errno: i32) -> sock_filter {
    instruction(BPF_RET, SECCOMP_RET_ERRNO | errno as u32, 0)
}

fn when(test: u32, operand: u32, verdict: sock_filter) -> [sock_filter; 2] {
    [instruction(BPF_JMP | test, operand, 1), verdict]
}

fn unless(test: u32, operand: u32, verdict: sock_filter) -> [sock_filter; 2] {
    let jump = instruction(BPF_JMP | test, operand, 0);
    [sock_filter { jt: 1, ..jump }, verdict]
}
