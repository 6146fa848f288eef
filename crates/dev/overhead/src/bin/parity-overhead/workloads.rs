//! What is measured.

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
    /// `diff` on the published filesystem pair, against one call to it
    Diff,
    /// Ten times the files, or the volatile keys
    Growth,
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
    pub(crate) peer: Option<PathBuf>,
    pub(crate) folder: PathBuf,
    pub(crate) smoke: bool,
}

impl Rig {
    pub(crate) fn run(&self, workload: Workload) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        match workload {
            Workload::One => self.cases("One case", 1),
            Workload::Thousand => self.cases("1,000 cases", self.size(1000)),
            Workload::Diff => self.diff(),
            Workload::Growth => self.growth(),
            Workload::Seal => self.seal(),
            Workload::Reference => self.reference(),
            Workload::Scale => self.scale(),
            Workload::Large => self.large(),
        }
    }

    pub(crate) fn size(&self, full: usize) -> usize {
        if self.smoke { full.div_ceil(100) } else { full }
    }

    /// A project whose servers are the instant one, each with its own further arguments.
    pub(crate) fn project(&self, name: &str, servers: &[&[&str]]) -> io::Result<PathBuf> {
        let program = self.server.to_string_lossy();
        let command = |arguments: &&[&str]| {
            let words = [&[&*program], *arguments].concat();
            Vec::from_iter(words.into_iter().map(str::to_owned))
        };
        let project = self.folder.join(name);
        inputs::config(&project, &Vec::from_iter(servers.iter().map(command)))?;
        Ok(project)
    }

    pub(crate) fn contender(&self, program: &Path, arguments: &[&str], cwd: &Path) -> Contender {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(cwd);
        Contender {
            command,
            status: 0,
            log: self.folder.join("output.log"),
        }
    }

    fn cases(&self, work: &str, cases: usize) -> io::Result<()> {
        let plain = self.project(&format!("plain-{cases}"), &[&[]])?;
        let watched = self.project(&format!("watched-{cases}"), &[&["{{ workspace }}"]])?;
        let (server, count) = (&*self.server.to_string_lossy(), &*cases.to_string());
        let mut contenders = vec![self.contender(&self.client, &[count, server], &plain)];
        for project in [&plain, &watched] {
            inputs::echo_specs(project, 1, cases)?;
            contenders.push(self.contender(&self.parity, &["test"], project));
        }
        if let Some(peer) = &self.peer {
            inputs::peer_suite(&plain.join("peer"), server, cases)?;
            let words = ["run", "--reuse-server", "--suite", "peer"];
            contenders.push(self.contender(peer, &words, &plain));
        }
        let samples = interleave(self.size(30), &mut contenders)?;
        check_passed(&plain, cases)?;
        check_passed(&watched, cases)?;
        let names = [
            "the floor",
            "`parity`",
            "`parity`, with a workspace",
            "mcp-assert",
        ];
        for (name, own) in names.into_iter().zip(&samples) {
            let against = samples
                .get(3)
                .map(|peer| format!("{:.2}× mcp-assert", ratio(own, peer)));
            row(
                &format!("{work}: {name}"),
                own,
                &against.unwrap_or_default(),
            );
        }
        Ok(())
    }

    fn diff(&self) -> io::Result<()> {
        let published = std::path::absolute("fixtures/published")?;
        let server = |id: &str, command: &str| {
            format!(
                "{id}={}/{id}/installed/{command} {{{{ workspace }}}}",
                published.display()
            )
        };
        let pair = [
            server("typescript", "node_modules/.bin/mcp-server-filesystem"),
            server("python", "bin/python -m aiomcp_server_filesystem"),
        ];
        let fixture = format!("--fixture={}", published.join("../twin/files").display());
        let [first, second] = pair.each_ref().map(|one| format!("--server={one}"));
        let call = [
            "call",
            "read_text_file",
            r#"{"path":"{{ workspace }}/readme.txt"}"#,
            &first,
            &second,
            &fixture,
        ];
        let diff = ["diff", &pair[0], &pair[1], &fixture];
        // Both exit 1, since the two differ even in the definition of that tool.
        let mut contenders = [&call[..], &diff].map(|words| Contender {
            status: 1,
            ..self.contender(&self.parity, words, &self.folder)
        });
        let samples = interleave(self.size(3), &mut contenders)?;
        let times = (0..self.size(3)).map(|_| contenders[1].until_it_says("FOUND"));
        let until_found = Figure::of(times.collect::<io::Result<Vec<_>>>()?);
        let against = |time: &Figure| {
            format!(
                "{:.1}× that call",
                time.median / Figure::time(&samples[0]).median
            )
        };
        row("The filesystem pair: one `parity call`", &samples[0], "");
        cells([
            "`diff`, to its first cause",
            &until_found.as_time(),
            "",
            &against(&until_found),
        ]);
        row(
            "`diff`, to its verdict",
            &samples[1],
            &against(&Figure::time(&samples[1])),
        );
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
            row(&work, &samples[1], &format!("{:.1} ms more", 1000.0 * more));
            added.push(1000.0 * more);
        }
        let each = (added[1] - added[0]) / self.size(20) as f64;
        let against = format!("{each:.1} ms more");
        cells(["Each sealed start", "", "", &against]);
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
        cells(["Four reference servers", &time, "", &against]);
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
        row("10,000 cases on four servers", &samples[0], "");
        let times = ratio(&samples[1], &samples[0]);
        let against = format!("{times:.1}× that");
        row("100,000 cases on four servers", &samples[1], &against);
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
        cells([work, &time.as_time(), "", &size]);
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
            row(work, &samples, "");
        }
        Ok(())
    }
}

fn ratio(own: &[Sample], other: &[Sample]) -> f64 {
    Figure::time(own).median / Figure::time(other).median
}

/// A run that did less than its work must not count as fast. The totals open the report.
pub(crate) fn check_passed(project: &Path, results: usize) -> io::Result<()> {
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
