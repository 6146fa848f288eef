//! The hosts and their rules, as `hosts.yaml` has them.

use std::sync::LazyLock;

use mcp_parity_model::Reception;
use serde::Deserialize;

use super::check::HostCheck;

const FORMAT_VERSION: u32 = 1;

pub(crate) static DATA: LazyLock<Data> = LazyLock::new(|| {
    let data: Data =
        serde_yaml::from_str(include_str!("../../hosts.yaml")).expect("the tests load hosts.yaml");
    assert_eq!(data.version, FORMAT_VERSION);
    data
});

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Data {
    version: u32,
    pub(crate) hosts: Vec<Host>,
    pub(crate) rules: Vec<HostRule>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Host {
    pub(crate) id: String,
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) aliases: Vec<String>,
    /// The host whose rules hold in this mode too.
    pub(crate) mode_of: Option<String>,
}

impl Host {
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        [&self.id].into_iter().chain(&self.aliases)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HostRule {
    pub(crate) id: String,
    pub(crate) asks: String,
    pub(crate) fix: String,
    pub(crate) check: HostCheck,
    pub(crate) evidence: Vec<RuleSource>,
}

impl HostRule {
    /// What is known of the host itself, or else of the host that it is a mode of.
    pub(crate) fn evidence_on(&self, host: &Host) -> Option<&RuleSource> {
        let mut ids = [&host.id].into_iter().chain(&host.mode_of);
        ids.find_map(|id| self.evidence.iter().find(|one| one.hosts.contains(id)))
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RuleSource {
    pub(crate) hosts: Vec<String>,
    pub(crate) effect: Reception,
    /// Completes "the host …".
    pub(crate) does: String,
    pub(crate) strength: Strength,
    pub(crate) date: String,
    pub(crate) sources: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Strength {
    Docs,
    Code,
    Reports,
    Report,
    Secondary,
}

impl Strength {
    /// One outsider's word is not enough to stop a release.
    pub(crate) fn may_block(self) -> bool {
        !matches!(self, Self::Report | Self::Secondary)
    }

    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Docs => "its docs",
            Self::Code => "its code",
            Self::Reports => "several reports",
            Self::Report => "one report",
            Self::Secondary => "a third party",
        }
    }
}
