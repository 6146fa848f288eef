//! Has the kernel name the paths that were touched, so that a step costs no scan of a large workspace.

#[cfg(target_os = "linux")]
pub(super) use linux::Watch;

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::{BTreeSet, HashMap};
    use std::ffi::OsStr;
    use std::fs::Metadata;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::MetadataExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use rustix::io::Errno;

    /// A write through a memory map raises no event, so the files that changed last are always read.
    const RECENT_FILES: usize = 16;

    /// An event is queued before the call that causes it returns, so none comes after a server's reply.
    #[derive(Debug)]
    pub(crate) struct Watch {
        queue: OwnedFd,
        folders: HashMap<i32, PathBuf>,
        /// With the time of each one's last change.
        recent: BTreeSet<((i64, i64), PathBuf)>,
    }

    impl Watch {
        pub(crate) fn new() -> Option<Self> {
            Some(Self {
                queue: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?,
                folders: HashMap::new(),
                recent: BTreeSet::new(),
            })
        }

        /// Whether changes to this entry will be heard of. Call it before reading a folder.
        pub(crate) fn covers(&mut self, path: &Path, metadata: &Metadata) -> bool {
            if metadata.is_dir() {
                let unwanted = WatchFlags::ACCESS | WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE;
                let flags = (WatchFlags::ALL_EVENTS - unwanted) | WatchFlags::DONT_FOLLOW;
                let added = inotify::add_watch(&self.queue, path, flags);
                return added
                    .map(|id| self.folders.insert(id, path.to_owned()))
                    .is_ok();
            }
            self.recent.retain(|(_, known)| known.as_os_str() != path);
            self.recent
                .insert(((metadata.ctime(), metadata.ctime_nsec()), path.to_owned()));
            if self.recent.len() > RECENT_FILES {
                self.recent.pop_first();
            }
            // An event names only the link that was written through.
            metadata.nlink() == 1
        }

        /// None if events were lost.
        pub(crate) fn touched(&mut self) -> Option<Vec<PathBuf>> {
            let mut touched = Vec::from_iter(self.recent.iter().map(|(_, path)| path.clone()));
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut events = inotify::Reader::new(&self.queue, &mut buffer);
            // A server may never stop writing.
            while touched.len() < 10_000 {
                let event = match events.next() {
                    Err(Errno::AGAIN) => return (!self.folders.is_empty()).then_some(touched),
                    event => event
                        .ok()
                        .filter(|one| !one.events().contains(ReadFlags::QUEUE_OVERFLOW))?,
                };
                let name = event
                    .file_name()
                    .map(|name| OsStr::from_bytes(name.to_bytes()));
                let folder = self.folders.get(&event.wd());
                touched.extend(
                    folder.map(|folder| {
                        name.map_or_else(|| folder.clone(), |name| folder.join(name))
                    }),
                );
                if event.events().contains(ReadFlags::IGNORED) {
                    self.folders.remove(&event.wd());
                }
            }
            None
        }
    }
}

/// Other systems report changes after a delay, so there every step scans.
#[cfg(not(target_os = "linux"))]
#[derive(Debug)]
pub(super) enum Watch {}

#[cfg(not(target_os = "linux"))]
impl Watch {
    pub(super) fn new() -> Option<Self> {
        None
    }

    pub(super) fn covers(&mut self, _: &std::path::Path, _: &std::fs::Metadata) -> bool {
        match *self {}
    }

    pub(super) fn touched(&mut self) -> Option<Vec<std::path::PathBuf>> {
        match *self {}
    }
}
