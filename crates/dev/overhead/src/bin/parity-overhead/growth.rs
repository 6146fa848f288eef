//! How the processor time grows with ten times the work.

use std::fs;
use std::io;
use std::path::PathBuf;

use crate::inputs;
use crate::measure::{Sample, interleave};
use crate::table::{Figure, cells};
use crate::workloads::{Rig, check_passed};

/// A project, and how many cases it has.
type Prepared = io::Result<(PathBuf, usize)>;

impl Rig {
    pub(crate) fn growth(&self) -> io::Result<()> {
        self.tenfold(
            "2,000 cases that each leave a file",
            200,
            Self::leaving_files,
        )?;
        self.tenfold(
            "100 cases on a fixture of 5,000 files",
            500,
            Self::large_fixture,
        )?;
        self.tenfold(
            "A snapshot with 10,000 volatile keys",
            1000,
            Self::volatile_keys,
        )
    }

    fn tenfold(
        &self,
        work: &str,
        tenth: usize,
        prepare: fn(&Self, usize) -> Prepared,
    ) -> io::Result<()> {
        let projects = [
            prepare(self, self.size(tenth))?,
            prepare(self, 10 * self.size(tenth))?,
        ];
        let mut contenders = projects
            .each_ref()
            .map(|(project, _)| self.contender(&self.parity, &["test", "-u"], project));
        let samples = interleave(self.size(5), &mut contenders)?;
        for (project, cases) in &projects {
            check_passed(project, *cases)?;
        }
        let time = |samples: &[Sample]| Figure::of(samples.iter().map(|one| one.processor_seconds));
        let (small, large) = (time(&samples[0]), time(&samples[1]));
        let against = format!("{:.1}× a tenth of that", large.median / small.median);
        cells([
            &format!("{work}, in CPU time"),
            &large.as_time(),
            "",
            &against,
        ]);
        Ok(())
    }

    fn leaving_files(&self, cases: usize) -> Prepared {
        let project = self.project(
            &format!("leaving-{cases}"),
            &[&["--touch", "{{ workspace }}"]],
        )?;
        inputs::echo_specs(&project, 1, cases)?;
        Ok((project, cases))
    }

    fn large_fixture(&self, files: usize) -> Prepared {
        let project = self.project(&format!("fixture-{files}"), &[&["{{ workspace }}"]])?;
        for number in 0..files {
            let folder = project.join(format!("fixture/{}", number / 50));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(number.to_string()), number.to_string())?;
        }
        let config = fs::read_to_string(project.join("parity.yaml"))?;
        fs::write(
            project.join("parity.yaml"),
            config.replace(r#""command""#, r#""fixture":"fixture","command""#),
        )?;
        inputs::echo_specs(&project, 1, 100)?;
        Ok((project, 100))
    }

    fn volatile_keys(&self, keys: usize) -> Prepared {
        let project = self.project(&format!("keys-{keys}"), &[&["--keys", &keys.to_string()]])?;
        let spec =
            "tool: echo\ncases: [{ name: keys, input: { text: a }, expect: { snapshot: true } }]\n";
        fs::write(project.join("specs/keys.yaml"), spec)?;
        Ok((project, 1))
    }
}
