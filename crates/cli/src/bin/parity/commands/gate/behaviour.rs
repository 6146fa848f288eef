//! Searches for changes in behaviour between each server and its baseline.

use std::time::Duration;

use mcp_parity_base::Pair;
use mcp_parity_diff::explore;
use mcp_parity_gate::hold_behaviour;
use mcp_parity_model::{Exit, Report, RunKind};
use mcp_parity_report::cause_lines;
use mcp_parity_runner::{Protocol, Settings, seal_obstacle};
use mcp_parity_spec::{Config, Implementation, base_id};

use crate::commands::diff::options_of;
use crate::execution::{Execution, block_on};
use crate::problem::Problem;
use crate::versions::for_pair;

const USUAL_TIME: Duration = Duration::from_secs(60);

pub(super) struct Search {
    id: String,
    /// Or why there was none.
    found: Result<Report, String>,
}

/// Each server with the one that `--baseline` names.
pub(super) fn pairs(earlier: Option<&Implementation>, servers: &[Implementation]) -> Vec<Pair> {
    let pair = |new: &Implementation| {
        let mut old = earlier?.clone();
        old.id = base_id(&new.id);
        Some(Pair {
            old,
            new: new.clone(),
            roots: Vec::new(),
        })
    };
    servers.iter().filter_map(pair).collect()
}

pub(super) fn search(
    execution: &Execution<'_>,
    config: &Config,
    pairs: Vec<Pair>,
    settings: &Settings,
    time: Option<Duration>,
) -> Result<Vec<Search>, Problem> {
    let (mut searches, mut whole) = (Vec::new(), None::<Report>);
    for pair in pairs {
        let id = pair.new.id.clone();
        let obstacle = async |server, name: &str| {
            Some(format!(
                "{name} cannot be sealed, since {}",
                seal_obstacle(server).await?
            ))
        };
        if let Some(why) = block_on(async {
            Ok(obstacle(&pair.new, "it")
                .await
                .or(obstacle(&pair.old, "the baseline").await))
        })? {
            searches.push(Search {
                id,
                found: Err(why),
            });
            continue;
        }
        let (mut options, mut own) = (options_of(config)?, for_pair(settings, &pair));
        options.max_time = time.unwrap_or(USUAL_TIME);
        if own.protocol == Protocol::All {
            own.protocol = Protocol::Newest;
        }
        let work = async |session: &mut _| drop(explore(session, &options).await);
        let found = execution.untold(
            RunKind::Diff,
            vec![pair.old, pair.new],
            own,
            work,
            |_, _| {},
        )?;
        if found.exit_code == Exit::Interrupted {
            return Err(Problem::Interrupted);
        }
        match &mut whole {
            Some(whole) => whole.append(found.clone(), &format!("{id}: ")),
            None => whole = Some(found.clone()),
        }
        searches.push(Search {
            id,
            found: Ok(found),
        });
    }
    // Without a cache, the reasons still show each case.
    let _ = whole.map(|whole| crate::last_report::keep(&execution.project, &whole));
    Ok(searches)
}

impl Search {
    pub(super) fn add_to(self, report: &mut Report) {
        match self.found {
            Ok(found) => hold_behaviour(report, &self.id, &found, cause_lines(&found)),
            Err(why) => report.notices.push(format!(
                "{}: its behaviour was not compared with the baseline's: {why}.",
                self.id
            )),
        }
    }
}
