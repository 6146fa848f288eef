//! Compares the servers of two reports of the gate.

use mcp_parity_model::{
    Access, Assessment, Changes, Concern, Decision, Inventory, Reason, Report, Revision,
    ServerStatus,
};

use crate::changes::Class;
use crate::changes::log::ChangeLog;
use crate::changes::server::{SERVER, compare_inventories, now_protected};

/// The changes of each server of `new`, by its id, with those of the gate's reasons and decision.
pub fn compare_reports(old: &Report, new: &Report) -> Vec<(String, Changes)> {
    let each = new.gate.iter().map(|after| {
        let (id, mut log) = (&after.implementation, ChangeLog::default());
        let since = compare(&mut log, old, new, id);
        if let Some(before) = counterpart(old, id).and_then(|id| assessment(old, id)) {
            compare_verdicts(&mut log, before, after);
        }
        (id.clone(), log.finish(since))
    });
    each.collect()
}

/// The changes to what the server `id` of `new` offers. Neither report need be decided yet.
pub fn compare_server(old: &Report, new: &Report, id: &str) -> Changes {
    let mut log = ChangeLog::default();
    let since = compare(&mut log, old, new, id);
    log.finish(since)
}

/// The server of `old` that is the baseline of `id`: the one of that id, or else the only one.
pub fn counterpart<'a>(old: &'a Report, id: &str) -> Option<&'a str> {
    match old.implementations.as_slice() {
        [only] => Some(only),
        all => all.iter().map(String::as_str).find(|known| *known == id),
    }
}

fn assessment<'a>(report: &'a Report, id: &str) -> Option<&'a Assessment> {
    report.gate.iter().find(|one| one.implementation == id)
}

/// With the fingerprints of its removed secrets in their marks.
fn inventory(report: &Report, id: &str) -> Option<Inventory> {
    let mut inventory = assessment(report, id)?.inventory.clone()?;
    mcp_parity_secrets::identify(&mut inventory, report.fingerprints(), "");
    Some(inventory)
}

/// Gives the baseline's name.
fn compare(log: &mut ChangeLog, old: &Report, new: &Report, id: &str) -> String {
    let Some(old_id) = counterpart(old, id) else {
        log.skip(format!("the baseline has no server `{id}`"));
        return old.implementations.join(", ");
    };
    let (before, after) = (inventory(old, old_id), inventory(new, id));
    let before = before.as_ref();
    let records = || new.servers().filter(|record| record.id == id);
    match (before, &after) {
        (Some(before), Some(after)) => {
            compare_inventories(log, before, after);
            let revision = before.revision;
            let refuses = |is_meant: &dyn Fn(Revision) -> bool| {
                let tried = records().filter(|one| one.revision.is_some_and(is_meant));
                let statuses: Vec<_> = tried.map(|one| one.status).collect();
                statuses.contains(&ServerStatus::Skipped)
                    && !statuses.contains(&ServerStatus::Ready)
            };
            let same_era = |tried: Revision| tried.is_stateless() == revision.is_stateless();
            if after.revision > revision && (refuses(&|one| one == revision) || refuses(&same_era))
            {
                let message = format!("no longer speaks {revision}");
                log.add(Class::RevisionDropped, SERVER, message);
            }
        }
        (Some(before), None) => {
            let was_open =
                before.authorization.access == Access::Open && !before.authorization.authenticated;
            if was_open && records().any(|record| record.status == ServerStatus::Unauthorized) {
                now_protected(log);
            }
            log.skip("all lists: the server could not be opened");
        }
        (None, _) => log.skip("all lists: the baseline's server could not be opened"),
    }
    let record = old.servers().find(|record| record.id == old_id);
    let target = record.map_or(old_id, |record| &record.target);
    match before.and_then(|one| one.server_info.as_ref()?.str_at("version")) {
        Some(version) => format!("{target} (version {version})"),
        None => target.to_owned(),
    }
}

fn compare_verdicts(log: &mut ChangeLog, old: &Assessment, new: &Assessment) {
    // What each run held against its own baseline says nothing about these two.
    let [before, after] = [old, new].map(|assessment| {
        let is_own = |reason: &&Reason| reason.concern != Concern::Baseline;
        assessment.reasons.iter().filter(is_own).collect::<Vec<_>>()
    });
    for reason in &after {
        let earlier = before.iter().filter(|one| one.id == reason.id);
        let message = match earlier.map(|one| one.severity).max() {
            None => format!("is new: {}", reason.title),
            Some(was) if was < reason.severity => format!("was {was}, is now {}", reason.severity),
            Some(_) => continue,
        };
        let subject = format!("reason {}", reason.id);
        log.add(Class::FindingWorse, &subject, message);
    }
    for reason in &before {
        if new.inventory.is_some() && after.iter().all(|one| one.id != reason.id) {
            let subject = format!("reason {}", reason.id);
            log.add(Class::FindingResolved, &subject, "is gone");
        }
    }
    let [was, is] = [before, after].map(|reasons| {
        let decisions = reasons.iter().map(|reason| reason.decision);
        decisions.max().unwrap_or(Decision::Ready)
    });
    if is > was {
        let message = format!("its decision was {was}, is now {is}");
        log.add(Class::DecisionWorse, SERVER, message);
    }
}
