//! Finds spec files and loads them.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use mcp_parity_model::Limits;
use rayon::prelude::*;

use crate::config::FILE_NAMES;
use crate::yaml::Source;
use crate::{Mistake, Mistakes, Spec, paths, read};

/// Loads spec files, and every `.yaml` and `.yml` file below folders: in order, each file once.
///
/// With `known`, an implementation id that is not among them is a mistake.
pub fn load_specs(paths: &[PathBuf], known: Option<&[String]>) -> Result<Vec<Spec>, Mistakes> {
    specs_within(paths, known, &Limits::DEFAULT)
}

pub(crate) fn specs_within(
    paths: &[PathBuf],
    known: Option<&[String]>,
    limits: &Limits,
) -> Result<Vec<Spec>, Mistakes> {
    let mut search = SpecSearch::default();
    paths.iter().for_each(|path| search.start(path));
    let load = |path: &PathBuf| match Source::read(path) {
        Ok(source) => read::spec_file(&source, path, known, limits),
        Err(mistake) => (Vec::new(), vec![mistake]),
    };
    let loaded: Vec<_> = match &search.files[..] {
        // It is not worth starting threads for.
        [only] => vec![load(only)],
        files => files.par_iter().map(load).collect(),
    };
    let (mut specs, mut mistakes) = (Vec::new(), search.mistakes);
    for (file_specs, file_mistakes) in loaded {
        specs.extend(file_specs);
        mistakes.extend(file_mistakes);
    }
    mistakes.extend(repeated_ids(&specs));
    Mistakes(mistakes).or(specs)
}

fn repeated_ids(specs: &[Spec]) -> Vec<Mistake> {
    let mut seen = HashMap::new();
    let cases = specs.iter().flat_map(|spec| &spec.cases);
    let repeats = cases.filter_map(|case| {
        let first = *seen.entry(&case.id).or_insert(case);
        if std::ptr::eq(first, case) {
            return None;
        }
        let help = match &first.position {
            Some(at) if first.position != case.position => {
                format!("rename one; the first is at {at}")
            }
            _ => "give each row of `each` a name of its own".to_owned(),
        };
        let mistake = Mistake::new(format!("repeated case id `{}`", case.id));
        Some(mistake.at(case.position.as_ref()).with_help(help))
    });
    repeats.collect()
}

#[derive(Default)]
struct SpecSearch {
    files: Vec<PathBuf>,
    /// Real paths, so that links neither loop nor repeat a file.
    seen: HashSet<PathBuf>,
    mistakes: Vec<Mistake>,
}

impl SpecSearch {
    fn start(&mut self, path: &Path) {
        let mistakes = self.mistakes.len();
        self.visit(path);
        let Ok(real) = fs::canonicalize(path) else {
            return;
        };
        let found = |file: &PathBuf| {
            file.starts_with(path) || fs::canonicalize(file).is_ok_and(|f| f.starts_with(&real))
        };
        if self.mistakes.len() == mistakes && !self.files.iter().rev().any(found) {
            let mistake = Mistake::new(format!("no specs in {}", paths::shown(path).display()));
            self.mistakes
                .push(mistake.with_help("a spec file ends in .yaml or .yml"));
        }
    }

    fn visit(&mut self, path: &Path) {
        if let Err(error) = self.try_visit(path) {
            let shown = paths::shown(path);
            let message = format!("cannot read {}: {error}", shown.display());
            self.mistakes.push(Mistake::new(message));
        }
    }

    fn try_visit(&mut self, path: &Path) -> io::Result<()> {
        let is_folder = fs::metadata(path)?.is_dir();
        // A pipe, as from `<(command)`, has no real path.
        let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if !self.seen.insert(real) {
            return Ok(());
        }
        if !is_folder {
            self.files.push(path.to_owned());
            return Ok(());
        }
        let entries = fs::read_dir(path)?.map(|entry| entry.map(|entry| entry.path()));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.retain(|entry| may_hold_specs(entry));
        entries.sort();
        entries.iter().for_each(|entry| self.visit(entry));
        Ok(())
    }
}

fn may_hold_specs(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with('.') || name == "node_modules" || FILE_NAMES.contains(&&*name) {
        return false;
    }
    let is_yaml = |end: &OsStr| ["yaml", "yml"].iter().any(|e| end.eq_ignore_ascii_case(e));
    path.extension().is_some_and(is_yaml) || path.is_dir()
}
