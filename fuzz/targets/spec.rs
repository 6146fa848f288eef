//! A file loads, as a spec or as a config, or else each of its mistakes has a place.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use mcp_parity_spec::{Config, Mistakes, load_specs};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

fuzz_target!(|text: &str| {
    // A NUL among the first bytes would make it UTF-16.
    if text.contains('\0') {
        return;
    }
    let path = FOLDER.path().join("fuzz.yaml");
    std::fs::write(&path, text).unwrap();
    if let Err(mistakes) = Config::load(&path) {
        check_mistakes(&mistakes);
    }
    match load_specs(&[path], None) {
        Err(mistakes) => check_mistakes(&mistakes),
        // What has nothing to run would pass for having run.
        Ok(specs) => {
            assert!(!specs.is_empty() && specs.iter().all(|spec| !spec.cases.is_empty()));
            let mut cases = specs.iter().flat_map(|spec| &spec.cases);
            assert!(cases.all(|case| !case.steps.is_empty()));
        }
    }
});

fn check_mistakes(mistakes: &Mistakes) {
    for mistake in &mistakes.0 {
        let shown = mistake.to_string();
        assert!(shown.contains("fuzz.yaml:"), "{shown}");
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n'));
    }
}
