//! Times whole processes.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// A command, and the exit status which shows that it did its work.
pub(crate) struct Contender {
    pub(crate) command: Command,
    pub(crate) status: i32,
    /// Takes its output.
    pub(crate) log: PathBuf,
}

pub(crate) struct Sample {
    pub(crate) seconds: f64,
    /// User and system time, of its whole tree.
    pub(crate) processor_seconds: f64,
    /// The peak of its largest process.
    pub(crate) megabytes: f64,
    /// Its share of the processor time of its whole tree. Known on Linux only.
    pub(crate) own_share: Option<f64>,
}

/// Runs all once to warm up, then `rounds` times in an order that rotates. Gives each one's samples.
pub(crate) fn interleave(
    rounds: usize,
    contenders: &mut [Contender],
) -> io::Result<Vec<Vec<Sample>>> {
    let count = contenders.len();
    let mut samples = Vec::from_iter((0..count).map(|_| Vec::new()));
    for round in 0..=rounds {
        for turn in (0..count).map(|turn| (turn + round) % count) {
            let sample = contenders[turn].run()?;
            samples[turn].extend((round > 0).then_some(sample));
        }
    }
    Ok(samples)
}

impl Contender {
    /// Runs it to its end, and gives the seconds until a line of its stderr had this text.
    pub(crate) fn until_it_says(&mut self, text: &str) -> io::Result<f64> {
        let command = self.command.stdout(Stdio::null()).stderr(Stdio::piped());
        let (began, mut child) = (Instant::now(), command.spawn()?);
        let lines = child
            .stderr
            .take()
            .into_iter()
            .flat_map(|pipe| BufReader::new(pipe).lines());
        let times = lines
            .map_while(Result::ok)
            .filter(|line| line.contains(text))
            .map(|_| began.elapsed());
        let first = times.min();
        child.wait()?;
        first
            .map(|time| time.as_secs_f64())
            .ok_or_else(|| io::Error::other(format!("it never said {text}")))
    }

    fn run(&mut self) -> io::Result<Sample> {
        let log = File::create(&self.log)?;
        let command = self.command.stdin(Stdio::null());
        command.stdout(log.try_clone()?).stderr(log);
        let began = Instant::now();
        let child = command.spawn()?;
        let own = own_processor_seconds(&child);
        let end = child.wait4()?;
        let seconds = began.elapsed().as_secs_f64();
        if end.status.code() != Some(self.status) {
            let output = std::fs::read_to_string(&self.log)?;
            eprintln!("{output}");
            return Err(io::Error::other(format!("{command:?}: {}", end.status)));
        }
        let whole = (end.rusage.utime + end.rusage.stime).as_secs_f64();
        Ok(Sample {
            seconds,
            processor_seconds: whole,
            megabytes: end.rusage.maxrss as f64 / 1e6,
            own_share: own.map(|own| own / whole),
        })
    }
}

/// Waits for the end, but leaves the process to be reaped: only until then is its own time apart
/// from its children's. See proc_pid_stat(5).
#[cfg(target_os = "linux")]
fn own_processor_seconds(child: &Child) -> Option<f64> {
    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

    let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    waitid(WaitId::Pid(Pid::from_child(child)), options).ok()?;
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).ok()?;
    let user_and_system = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2);
    let ticks: Option<f64> = user_and_system.map(|field| field.parse::<f64>().ok()).sum();
    Some(ticks? / rustix::param::clock_ticks_per_second() as f64)
}

#[cfg(not(target_os = "linux"))]
fn own_processor_seconds(_child: &Child) -> Option<f64> {
    None
}
