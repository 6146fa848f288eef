//! What is measured, and against which target.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::ValueEnum;

use crate::inputs::{self, Changed, Shape};
use crate::measure::{Contender, Sample, interleave};
use crate::table::{Figure, cells, row};

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum Workload {
    /// Start, list, one case, stop
    One,
    /// 1,000 cases, in order
    Thousand,
    /// Starts of a server, with and without the seal
    Seal,
    /// The four reference servers
    Reference,
    /// 10,000 and 100,000 cases on four servers, and the page of the larger run
    Scale,
    /// Two 10 MB answers
    Large,
}

pub(crate) struct Rig {
    pub(crate) parity: PathBuf,
    pub(crate) client: PathBuf,
    pub(crate) server: PathBuf,
    pub(crate) inspector: Option<PathBuf>,
    pub(crate) folder: PathBuf,
    pub(crate) smoke: bool,
}

impl Rig {
    pub(crate) fn run(&self, workload: Workload) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        match workload {
            Workload::One => self.against_floor("One case", 1, "≤ 5×", 5.0),
            Workload::Thousand => self.against_floor("1,000 cases", self.size(1000), "≤ 2.5×", 2.5),
            Workload::Seal => self.seal(),
            Workload::Reference => self.reference(),
            Workload::Scale => self.scale(),
            Workload::Large => self.large(),
        }
    }

    fn size(&self, full: usize) -> usize {
        if self.smoke { full.div_ceil(100) } else { full }
    }

    /// A project whose servers are the instant one, each with its own further arguments.
    fn project(&self, name: &str, servers: &[&[&str]]) -> io::Result<PathBuf> {
        let program = self.server.to_string_lossy();
        let command = |arguments: &&[&str]| {
            let words = [&[&*program], *arguments].concat();
            Vec::from_iter(words.into_iter().map(str::to_owned))
        };
        let project = self.folder.join(name);
        inputs::config(&project, &Vec::from_iter(servers.iter().map(command)))?;
        Ok(project)
    }

    fn contender(&self, program: &Path, arguments: &[&str], cwd: &Path) -> Contender {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(cwd);
        Contender {
            command,
            status: 0,
            log: self.folder.join("output.log"),
        }
    }

    fn against_floor(
        &self,
        work: &str,
        cases: usize,
        target: &str,
        max_ratio: f64,
    ) -> io::Result<()> {
        let plain = self.project(&format!("plain-{cases}"), &[&[]])?;
        let watched = self.project(&format!("watched-{cases}"), &[&["{{ workspace }}"]])?;
        let (server, count) = (&*self.server.to_string_lossy(), &*cases.to_string());
        let mut contenders = vec![self.contender(&self.client, &[count, server], &plain)];
        for project in [&plain, &watched] {
            inputs::echo_specs(project, 1, cases)?;
            contenders.push(self.contender(&self.parity, &["test"], project));
        }
        if let Some(inspector) = &self.inspector {
            let mut words = vec!["--cli", server, "--method", "tools/call"];
            words.extend(["--tool-name", "echo", "--tool-arg", "text=hello"]);
            if cases > 1 {
                words.extend([
                    "--load",
                    "--load-concurrency",
                    "1",
                    "--load-requests",
                    count,
                ]);
            }
            let mut contender = self.contender(inspector, &words, &plain);
            // It keeps its settings there.
            contender.command.env("HOME", &self.folder);
            contenders.push(contender);
        }
        let samples = interleave(self.size(30), &mut contenders)?;
        check_passed(&plain, cases)?;
        check_passed(&watched, cases)?;
        row(&format!("{work}: the floor"), &samples[0], "", None);
        let names = ["`parity`", "`parity`, with a workspace", "Inspector"];
        for (name, own) in names.into_iter().zip(&samples[1..]) {
            let times = ratio(own, &samples[0]);
            let met = times <= max_ratio;
            let target = (name != "Inspector").then_some((target, met));
            let against = format!("{times:.1}× the floor");
            row(&format!("{work}: {name}"), own, &against, target);
        }
        Ok(())
    }

    /// A run makes the self-check once, and seals each start.
    fn seal(&self) -> io::Result<()> {
        let mut added = Vec::new();
        for starts in [1, 1 + self.size(20)] {
            let project = self.project(&format!("seal-{starts}"), &[&[]])?;
            inputs::starting_spec(&project, starts)?;
            let contender = |flag| self.contender(&self.parity, &["test", flag], &project);
            let mut contenders = ["--no-seal", "--seal"].map(contender);
            let samples = interleave(self.size(15), &mut contenders)?;
            check_passed(&project, starts)?;
            let more = Figure::time(&samples[1]).median - Figure::time(&samples[0]).median;
            let work = format!("`--seal`, with {starts} of the server's starts");
            row(
                &work,
                &samples[1],
                &format!("{:.1} ms more", 1000.0 * more),
                None,
            );
            added.push(1000.0 * more);
        }
        let each = (added[1] - added[0]) / self.size(20) as f64;
        let against = format!("{each:.1} ms more");
        cells(
            ["Each sealed start", "", "", &against],
            Some(("< 20 ms", each < 20.0)),
        );
        Ok(())
    }

    fn reference(&self) -> io::Result<()> {
        let reports = self.folder.join("reference");
        let mut words = vec!["test", "--output-dir", reports.to_str().unwrap_or(".")];
        words.extend(self.smoke.then_some("--quick"));
        let contender = self.contender(&self.parity, &words, Path::new("."));
        let samples = interleave(self.size(5), &mut [contender])?.remove(0);
        let shares: Option<Vec<_>> = samples.iter().map(|sample| sample.own_share).collect();
        let share = Figure::of(shares.ok_or_else(|| io::Error::other("this needs Linux"))?);
        let time = Figure::time(&samples).as_time();
        let against = format!("own CPU {}", share.scaled(100.0, 1, "%"));
        let target = ("< 10%", share.median < 0.1);
        cells(
            ["Four reference servers", &time, "", &against],
            Some(target),
        );
        Ok(())
    }

    fn scale(&self) -> io::Result<()> {
        let sizes = [100, 1000].map(|files| self.size(files));
        let (mut projects, mut contenders) = (Vec::new(), Vec::new());
        for files in sizes {
            let project = self.project(&format!("scale-{files}"), &[&[][..]; 4])?;
            inputs::echo_specs(&project, files, 100)?;
            contenders.push(self.contender(&self.parity, &["test"], &project));
            projects.push(project);
        }
        let samples = interleave(self.size(3), &mut contenders)?;
        for (project, files) in projects.iter().zip(sizes) {
            check_passed(project, files * 100 * 4)?;
        }
        row("10,000 cases on four servers", &samples[0], "", None);
        let times = ratio(&samples[1], &samples[0]);
        let met = times <= 12.0 && Figure::memory(&samples[1]).greatest < 500.0;
        let (against, target) = (format!("{times:.1}× that"), ("≤ 12×, < 500 MB", met));
        row(
            "100,000 cases on four servers",
            &samples[1],
            &against,
            Some(target),
        );
        let last_case = format!("says {}", sizes[1] * 100 - 1);
        self.page(&projects[1].join("reports/report.html"), &last_case)
    }

    fn page(&self, report: &Path, searched: &str) -> io::Result<()> {
        let open = |_| {
            let mut node = Command::new("node");
            node.arg("scripts/benchmark/page.js")
                .arg(report)
                .arg(searched);
            let output = node.stderr(Stdio::inherit()).output()?;
            let times: serde_json::Value = serde_json::from_slice(&output.stdout)?;
            let usable = times["usable"].as_f64().map(|time| time / 1000.0);
            usable.ok_or_else(|| io::Error::other("the page was not timed"))
        };
        let time = Figure::of(
            (0..self.size(5))
                .map(open)
                .collect::<io::Result<Vec<_>>>()?,
        );
        let size = format!("{:.1} MB of HTML", report.metadata()?.len() as f64 / 1e6);
        let work = "Its page, until a searched case is open";
        cells(
            [work, &time.as_time(), "", &size],
            Some(("< 2 s", time.median < 2.0)),
        );
        Ok(())
    }

    fn large(&self) -> io::Result<()> {
        let shapes = [
            (Shape::Lines, "lines of text"),
            (Shape::JsonText, "JSON in a text"),
            (Shape::Structured, "`structuredContent`"),
        ];
        let (mut names, mut contenders) = (Vec::new(), Vec::new());
        for (shape, what) in shapes {
            for (changed, how) in [(Changed::One, "in one place"), (Changed::All, "everywhere")] {
                let servers: [&[&str]; 2] = [&["--result", "a.json"], &["--result", "b.json"]];
                let project = self.project(&format!("large-{shape:?}-{changed:?}"), &servers)?;
                let bytes = self.size(10_000_000);
                inputs::answer(&project.join("a.json"), shape, bytes, Changed::None)?;
                inputs::answer(&project.join("b.json"), shape, bytes, changed)?;
                inputs::plain_spec(&project)?;
                let contender = self.contender(&self.parity, &["test", "--no-recheck"], &project);
                contenders.push(Contender {
                    status: 1,
                    ..contender
                });
                names.push((
                    format!("Two 10 MB answers, {what}, differing {how}"),
                    project,
                ));
            }
        }
        for ((work, project), samples) in
            names.iter().zip(interleave(self.size(5), &mut contenders)?)
        {
            // Both passed, so it was their difference that failed the run.
            check_passed(project, 2)?;
            let met = Figure::time(&samples).median < 1.0;
            row(work, &samples, "", Some(("< 1 s", met)));
        }
        Ok(())
    }
}

fn ratio(own: &[Sample], other: &[Sample]) -> f64 {
    Figure::time(own).median / Figure::time(other).median
}

/// A run that did less than its work must not count as fast. The totals open the report.
fn check_passed(project: &Path, results: usize) -> io::Result<()> {
    let (path, mut start) = (project.join("reports/report.json"), String::new());
    File::open(&path)?.take(1024).read_to_string(&mut start)?;
    start.retain(|character| !character.is_whitespace());
    match start.contains(&format!("\"passedTests\":{results},")) {
        true => Ok(()),
        false => Err(io::Error::other(format!(
            "{} does not have {results} passed results",
            path.display()
        ))),
    }
}
