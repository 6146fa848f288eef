//! Tools that read and change files.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Call, failure, outcome};
use crate::fault::Fault;
use crate::rpc::Answer;

fn path(call: &Call) -> PathBuf {
    call.session.options.root.join(call.text("path"))
}

pub(super) fn read(call: &Call) -> Answer {
    outcome(fs::read_to_string(path(call)))
}

pub(super) fn write(call: &Call) -> Answer {
    let path = path(call);
    let Ok(bytes) = BASE64_STANDARD.decode(call.text("base64")) else {
        return failure("`base64` must be Base64");
    };
    let contents = [call.text("text").as_bytes(), &bytes].concat();
    let parent = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = parent.and_then(|()| fs::write(&path, contents));
    outcome(
        written
            .and_then(|()| spoil(call, &path))
            .map(|()| "written"),
    )
}

fn spoil(call: &Call, path: &Path) -> io::Result<()> {
    let options = call.session.options;
    if options.has(Fault::HugeFiles) {
        File::options().write(true).open(path)?.set_len(64 << 30)?;
    }
    if options.has(Fault::LinkLoops) {
        symlink("itself", path.with_file_name("itself"))?;
        symlink(".", path.with_file_name("here"))?;
    }
    Ok(())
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
