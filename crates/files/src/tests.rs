use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::thread;

use crate::{Draft, Lock, Visibility, replace};

fn entries(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

fn draft(path: &Path, access: Visibility) -> Draft {
    Draft::new(path, access, |out| out.write_all(b"new")).unwrap()
}

#[test]
fn a_failed_write_leaves_the_old_file_and_no_draft() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    replace(&path, "old").unwrap();
    let failed = Draft::new(&path, Visibility::Usual, |_| Err(io::Error::other("full")));
    assert!(failed.is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(entries(folder.path()), 1);
}

#[test]
fn a_file_keeps_its_mode_unless_it_must_be_private() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    for (access, mode) in [(Visibility::Usual, 0o640), (Visibility::Private, 0o600)] {
        draft(&path, access).replace_unsynced().unwrap();
        let found = fs::metadata(&path).unwrap().permissions().mode();
        assert_eq!(found & 0o777, mode);
    }
}

#[test]
fn nothing_is_written_through_a_link_or_over_a_socket() {
    let folder = tempfile::tempdir().unwrap();
    let [link, target, socket] = ["link", "target", "socket"].map(|name| folder.path().join(name));
    symlink(&target, &link).unwrap();
    let refusal = draft(&link, Visibility::Usual).create().unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::AlreadyExists);
    replace(&link, "new").unwrap();
    assert!(!target.exists());

    let _listener = UnixListener::bind(&socket).unwrap();
    assert!(replace(&socket, "new").is_err());
    assert!(!socket.is_file());
}

#[test]
fn no_update_is_lost_under_a_lock_that_removes_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("count");
    fs::write(&path, "0").unwrap();
    let count = || fs::read_to_string(&path).unwrap().parse::<u32>().unwrap();
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                for _ in 0..200 {
                    let _lock = Lock::beside(&path).unwrap();
                    fs::write(&path, (count() + 1).to_string()).unwrap();
                }
            });
        }
    });
    assert_eq!(count(), 1600);
    assert_eq!(entries(folder.path()), 1);
}
