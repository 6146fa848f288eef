//! Tools that read and change files.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use super::{Call, failure, outcome};
use crate::rpc::Answer;

fn path(call: &Call) -> PathBuf {
    call.session.options.root.join(call.text("path"))
}

pub(super) fn read(call: &Call) -> Answer {
    outcome(fs::read_to_string(path(call)))
}

pub(super) fn write(call: &Call) -> Answer {
    let path = path(call);
    let parent = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = parent.and_then(|()| fs::write(&path, call.text("text")));
    outcome(written.map(|()| "written"))
}

pub(super) fn chmod(call: &Call) -> Answer {
    let Ok(mode) = u32::from_str_radix(call.text("mode"), 8) else {
        return failure("`mode` must be octal");
    };
    outcome(fs::set_permissions(path(call), Permissions::from_mode(mode)).map(|()| "changed"))
}

pub(super) fn remove(call: &Call) -> Answer {
    outcome(fs::remove_file(path(call)).map(|()| "removed"))
}
