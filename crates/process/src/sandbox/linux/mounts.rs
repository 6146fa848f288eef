//! The namespaces of a sandbox: its views and, under a seal, read-only mounts for all else.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::CWD;
use rustix::mount::{
    FsMountFlags, FsOpenFlags, MountAttrFlags, MountPropagationFlags, MoveMountFlags,
    OpenTreeFlags, fsconfig_create, fsconfig_set_flag, fsconfig_set_string, fsmount, fsopen,
    mount_change, move_mount, open_tree,
};
use rustix::process::{getegid, geteuid};
use rustix::thread::{UnshareFlags, move_into_link_name_space, unshare_unsafe};
use serde::{Deserialize, Serialize};

use crate::helper::{Channel, HelperRole};
use crate::sandbox::SandboxPolicy;

/// A sealed sandbox gets an empty one.
pub(super) const SHARED_MEMORY: &str = "/dev/shm";
/// In the order in which they can be entered.
const KINDS: [&str; 3] = ["user", "mnt", "ipc"];

/// Keeps the namespaces alive while no process is in them.
#[derive(Debug)]
pub(super) struct Namespaces(Vec<File>);

/// What the helper is to mount.
#[derive(Serialize, Deserialize)]
struct MountPlan {
    /// Each view's folder and layer.
    views: Vec<(PathBuf, PathBuf)>,
    writable: Vec<PathBuf>,
    is_sealed: bool,
}

impl Namespaces {
    /// Also gives the indices of the views that could be mounted.
    pub(super) fn new(policy: &SandboxPolicy) -> io::Result<(Self, Vec<usize>)> {
        let layers = (0..).map(|index| policy.layer(index));
        let plan = MountPlan {
            views: policy.views.iter().cloned().zip(layers).collect(),
            writable: [std::slice::from_ref(&policy.root), &policy.writable].concat(),
            is_sealed: policy.seal.is_some(),
        };
        let (channel, command) = Channel::to_helper(HelperRole::Mounts)?;
        // The command goes at once, since it holds a copy of the helper's end.
        let mut helper = command.into_std().spawn()?;
        let made = Self::made_by(helper.id(), channel, &plan);
        helper.wait()?;
        made
    }

    /// The helper ends when `channel` is dropped.
    fn made_by(helper: u32, channel: Channel, plan: &MountPlan) -> io::Result<(Self, Vec<usize>)> {
        channel.send(plan, None)?;
        let (mounted, _) = channel.receive::<Result<Vec<usize>, String>>()?;
        let mounted = mounted.map_err(io::Error::other)?;
        let mut handles = Vec::new();
        for kind in KINDS {
            let handle = File::open(format!("/proc/{helper}/ns/{kind}"))?;
            if handle.metadata()?.ino() != fs::metadata(format!("/proc/self/ns/{kind}"))?.ino() {
                handles.push(handle);
            }
        }
        Ok((Self(handles), mounted))
    }

    /// Where another process finds them.
    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let path =
            |handle: &File| format!("/proc/{}/fd/{}", std::process::id(), handle.as_raw_fd());
        self.0.iter().map(path).map(PathBuf::from)
    }
}

pub(super) fn enter(namespaces: &[PathBuf]) -> io::Result<()> {
    // All at first: from inside the user namespace, parity's descriptors cannot be opened.
    let handles: io::Result<Vec<_>> = namespaces.iter().map(File::open).collect();
    for handle in handles? {
        move_into_link_name_space(handle.as_fd(), None)?;
    }
    Ok(())
}

/// The life of the helper: it makes the namespaces, and waits until parity holds them.
pub(crate) fn run() -> io::Result<()> {
    let channel = Channel::to_parity()?;
    let (plan, _) = channel.receive::<MountPlan>()?;
    let mounted = unshare(plan.is_sealed).and_then(|()| mount(&plan));
    channel.send(&mounted.map_err(|cause| cause.to_string()), None)?;
    io::copy(&mut channel.into_socket(), &mut io::sink()).map(drop)
}

#[expect(unsafe_code)]
fn unshare(is_sealed: bool) -> io::Result<()> {
    let mut flags = UnshareFlags::NEWNS;
    flags.set(UnshareFlags::NEWIPC, is_sealed);
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    // SAFETY: only `FILES` is unsafe to unshare, and it is not among the flags.
    let unshare = |flags| unsafe { unshare_unsafe(flags) };
    // Root needs no user namespace, and in one it could not read other users' files.
    if unshare(flags).is_err() {
        unshare(flags | UnshareFlags::NEWUSER)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    // No mount made here may show outside.
    let private = MountPropagationFlags::PRIVATE | MountPropagationFlags::REC;
    Ok(mount_change("/", private)?)
}

/// Each mount is first made detached, while every path still leads to the real thing.
fn mount(plan: &MountPlan) -> io::Result<Vec<usize>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let (mut mounts, mut mounted) = (Vec::new(), Vec::new());
    for (index, (folder, layer)) in plan.views.iter().enumerate() {
        if !holds_a_mount(folder, &table)
            && let Ok(view) = overlay(folder, layer)
        {
            mounts.push((folder.as_path(), view));
            mounted.push(index);
        }
    }
    let copy = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::AT_RECURSIVE;
    for path in &plan.writable {
        mounts.push((path, open_tree(CWD, path, copy)?));
    }
    if plan.is_sealed {
        let shared_memory = Path::new(SHARED_MEMORY);
        if shared_memory.is_dir() {
            let memory = file_system(fsopen("tmpfs", FsOpenFlags::empty())?)?;
            mounts.insert(0, (shared_memory, memory));
        }
        make_all_read_only()?;
    }
    // A folder goes before those inside it, which it would else cover.
    mounts.sort_by_key(|(path, _)| path.components().count());
    for (path, mount) in mounts {
        move_mount(
            mount,
            "",
            CWD,
            path,
            MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH,
        )?;
    }
    Ok(mounted)
}

/// A view would show an empty folder in that mount's place. See proc_pid_mountinfo(5).
fn holds_a_mount(folder: &Path, table: &[u8]) -> bool {
    let escape = |byte: &u8| match byte {
        b' ' | b'\t' | b'\n' | b'\\' => format!("\\{byte:03o}").into_bytes(),
        _ => vec![*byte],
    };
    let inside = folder.join("");
    let inside = Vec::from_iter(inside.as_os_str().as_bytes().iter().flat_map(escape));
    let lines = table.split(|byte| *byte == b'\n');
    let mut points = lines.filter_map(|line| line.split(|byte| *byte == b' ').nth(4));
    points.any(|point| point.starts_with(&inside))
}

fn overlay(folder: &Path, layer: &Path) -> io::Result<OwnedFd> {
    let work = layer.with_file_name("work");
    fs::create_dir_all(layer)?;
    fs::create_dir(&work)?;
    // The view's top takes its mode from the layer.
    fs::set_permissions(layer, folder.metadata()?.permissions())?;
    let context = fsopen("overlay", FsOpenFlags::empty())?;
    // By descriptor, since an option's value is short and has special characters.
    let handles = [File::open(folder)?, File::open(layer)?, File::open(&work)?];
    for (key, handle) in ["lowerdir", "upperdir", "workdir"]
        .into_iter()
        .zip(&handles)
    {
        fsconfig_set_string(
            &context,
            key,
            format!("/proc/self/fd/{}", handle.as_raw_fd()),
        )?;
    }
    fsconfig_set_flag(&context, "userxattr")?;
    // Else unmounting would wait until the whole disk is synced.
    fsconfig_set_flag(&context, "volatile")?;
    let view = file_system(context)?;
    // The overlay has made folders that their owner could not remove.
    for inner in ["work", "work/incompat", "work/incompat/volatile"] {
        fs::set_permissions(work.join(inner), fs::Permissions::from_mode(0o700))?;
    }
    Ok(view)
}

fn file_system(context: OwnedFd) -> io::Result<OwnedFd> {
    fsconfig_create(&context)?;
    Ok(fsmount(
        context,
        FsMountFlags::empty(),
        MountAttrFlags::empty(),
    )?)
}

#[expect(unsafe_code)]
fn make_all_read_only() -> io::Result<()> {
    let change = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: the path and the structure outlive the call, and the size is the structure's.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            c"/".as_ptr(),
            libc::AT_RECURSIVE,
            &raw const change,
            size_of_val(&change),
        )
    };
    match result {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_mount_below_a_folder_rules_out_its_view() {
        let table = b"1 0 8:1 / / rw\n2 1 8:2 / /my\\040app rw\n3 2 0:9 / /my\\040app/a/b rw\n";
        let holds = |folder| holds_a_mount(Path::new(folder), table);
        assert!(holds("/") && holds("/my app") && holds("/my app/a"));
        assert!(!holds("/my app/a/b") && !holds("/my"));
    }
}
