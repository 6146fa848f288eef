//! Runs specs on all servers of a session: one round for each revision, one worker for each server.

use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use futures_util::{StreamExt, stream};
use mcp_parity_model::{Event, Revision, ServerStatus};
use mcp_parity_spec::Spec;
use tokio::sync::mpsc;

use crate::cases::{SelectedSpec, ServerWorker};
use crate::collector::Collector;
use crate::coverage::outline_spec;
use crate::files::sha256;
use crate::negotiation::{NO_SHARED_REVISION, PreparedServers, StartOutcome, revisions};
use crate::{Protocol, Session, StartError};

impl Session {
    /// Runs the selected cases of `specs`. `cases` is their number, if it is known.
    pub fn test(&mut self, specs: Vec<Spec>, cases: Option<usize>) -> LocalBoxFuture<'_, ()> {
        Box::pin(self.run_rounds(specs, cases))
    }

    async fn run_rounds(&mut self, mut specs: Vec<Spec>, cases: Option<usize>) {
        self.accept_usage.tested = true;
        let selection = &self.settings().selection;
        if specs.iter().any(|spec| {
            spec.cases
                .iter()
                .any(|case| case.uses_upstream() && selection.selects(spec, case))
        }) {
            self.context.upstream.ask_for();
        }
        let servers = self.servers.clone();
        let limit = self
            .settings()
            .parallel_implementations
            .clamp(1, servers.len().max(1));
        let preparing = stream::iter(&servers)
            .map(|server| server.prepare())
            .buffered(limit);
        let Some(mut prepared) = self.until_interrupted(preparing.collect::<Vec<_>>()).await else {
            return;
        };
        let protocol = self.settings().protocol;
        let rounds: Vec<_> = match protocol {
            Protocol::Newest => vec![None],
            Protocol::Only(revision) => vec![Some(revision)],
            Protocol::All => Revision::ALL.iter().rev().copied().map(Some).collect(),
        };
        let mut batches = Vec::new();
        for wanted in rounds {
            let field = PreparedServers {
                servers: &servers,
                prepared: &prepared,
                limit,
            };
            let entering = async {
                match wanted {
                    Some(revision) => field.at(revision, protocol == Protocol::All).await,
                    None => field.at_newest_shared().await,
                }
            };
            let Some(entries) = self.until_interrupted(entering).await else {
                break;
            };
            let unspoken = |entry: &StartOutcome| {
                entry
                    .as_ref()
                    .is_err_and(|e| e.status == ServerStatus::Skipped)
            };
            if protocol == Protocol::All && entries.iter().all(unspoken) {
                continue;
            }
            // A server that cannot start is not tried again under each other revision.
            for (prepared, entry) in prepared.iter_mut().zip(&entries) {
                if let Err(
                    error @ StartError {
                        other_revision: false,
                        ..
                    },
                ) = entry
                {
                    *prepared = Err(error.clone());
                }
            }
            let revision = wanted.or_else(|| self.shared_revision(&entries));
            for (server, entry) in servers.iter().zip(&entries) {
                server.record(
                    entry.as_ref().map_or(wanted, |open| Some(open.revision())),
                    entry.as_ref(),
                );
            }
            self.context.emit(Event::Running { revision, cases });
            let specs = std::mem::take(&mut specs);
            self.round(revision, entries, limit, &mut batches, specs)
                .await;
            if !self.report.complete {
                break;
            }
        }
        let hashes: String = batches
            .iter()
            .map(|batch| batch.spec.source_hash.as_str())
            .collect();
        self.report.runs[0].suite_hash = sha256(hashes.as_bytes());
        let outlines = batches.into_iter().map(|batch| outline_spec(&batch));
        self.basis.specs.extend(outlines);
    }

    pub(crate) fn shared_revision(&mut self, entries: &[StartOutcome]) -> Option<Revision> {
        let (oldest, newest) = (revisions(entries).min(), revisions(entries).max());
        if oldest != newest {
            self.notify(NO_SHARED_REVISION.to_owned());
            return None;
        }
        oldest
    }

    /// Runs the `batches` of earlier rounds, then `specs`, which it adds to them.
    async fn round(
        &mut self,
        revision: Option<Revision>,
        entries: Vec<StartOutcome>,
        limit: usize,
        batches: &mut Vec<Arc<SelectedSpec>>,
        specs: Vec<Spec>,
    ) {
        let servers = self.servers.clone();
        let halt = self.context.interrupt.child_token();
        let mut collector = Collector::new(self, revision, &halt);
        for spec in specs {
            let batch = collector.plan(spec, batches.last().map(Arc::as_ref));
            batches.push(Arc::new(batch));
        }
        let (finished, mut results) = mpsc::unbounded_channel();
        let mut workers = Vec::new();
        for (index, (server, entry)) in servers.iter().zip(entries).enumerate() {
            let worker = ServerWorker {
                index,
                server,
                halt: halt.child_token(),
                repeats_until: None,
                finished: finished.clone(),
            };
            workers.push(worker.run(entry, limit < servers.len(), batches));
        }
        drop(finished);
        let collecting = async {
            while let Some(result) = results.recv().await {
                collector.add(result);
            }
        };
        let running = stream::iter(workers)
            .buffer_unordered(limit)
            .collect::<()>();
        // The collector goes first, so that a worker that has yielded sees its halt.
        tokio::join!(biased; collecting, running);
        collector.recheck(batches, limit).await;
        collector.finish();
    }
}
