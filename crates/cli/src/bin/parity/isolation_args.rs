//! The flags that say how far servers are kept apart from the machine.

use std::io;
use std::path::PathBuf;

use clap::Args;
use mcp_parity_spec::{Home, IsolationSettings, parse_host};

#[derive(Debug, Args)]
#[command(next_help_heading = "Isolation")]
pub(crate) struct IsolationArgs {
    /// `user` for your real HOME, or `private` [default: private if servers are compared]
    #[arg(long, value_name = "WHOSE")]
    home: Option<Home>,
    /// Let the servers really write to this file or folder; may be repeated
    #[arg(long, value_name = "PATH")]
    writable: Vec<PathBuf>,
    /// Let sealed servers reach this host; may be repeated
    #[arg(long, value_name = "HOST:PORT", value_parser = parse_host)]
    allow_host: Vec<(String, u16)>,
    /// Seal the servers, as `diff` does by default
    #[arg(long, conflicts_with = "no_seal")]
    seal: bool,
    /// No seal, and no private view of the working folder
    #[arg(long)]
    no_seal: bool,
}

impl IsolationArgs {
    pub(crate) fn settings(&self) -> io::Result<IsolationSettings> {
        let mut settings = IsolationSettings::default();
        settings.home = self.home;
        settings.seal = (self.seal || self.no_seal).then_some(self.seal);
        let writable = self.writable.iter().map(std::path::absolute);
        settings.writable = writable.collect::<Result<_, _>>()?;
        settings.allow_hosts.clone_from(&self.allow_host);
        Ok(settings)
    }

    /// These flags again, for a command that runs the same servers.
    pub(crate) fn rerun(&self) -> Vec<String> {
        let home = self.home.map(|home| ("--home", home.name().to_owned()));
        let writable =
            (self.writable.iter()).map(|path| ("--writable", path.display().to_string()));
        let hosts = self
            .allow_host
            .iter()
            .map(|(host, port)| match host.contains(':') {
                true => ("--allow-host", format!("[{host}]:{port}")),
                false => ("--allow-host", format!("{host}:{port}")),
            });
        let flags = home.into_iter().chain(writable).chain(hosts);
        let mut words = Vec::from_iter(flags.flat_map(|(flag, value)| [flag.to_owned(), value]));
        words.extend(self.seal.then(|| "--seal".to_owned()));
        words.extend(self.no_seal.then(|| "--no-seal".to_owned()));
        words
    }
}
