use std::collections::{BTreeMap, BTreeSet};
use std::sync::PoisonError;

use mcp_parity_model::{Gap, GapKind, Json, ServerRecord, excerpt, first_few, wildcard};

use crate::Session;
use crate::isolation::IsolationPlan;

/// How many tools a notice names for one reason.
const MAX_NAMED: usize = 20;

/// Which tools parity may call on its own initiative. In the names, `*` stands for any text.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Permission {
    /// Called whatever their annotations say.
    pub allow: Vec<String>,
    /// If any, no others are called. This allows nothing by itself.
    pub only: Vec<String>,
    pub skip: Vec<String>,
}

/// What annotations must say of a tool for parity to call it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Required {
    /// Every server is sealed, so no call can do harm.
    Nothing,
    /// The seal has openings that the user chose.
    ReadOnly,
    /// For a command that makes one call to a tool.
    ReadOnlyAndNotOpenWorld,
    /// For many made-up calls with no seal. To the protocol, a tool that does not say is open-world.
    ReadOnlyAndClosedWorld,
}

/// Why a tool is not called.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum NotCalled {
    NotReadOnly,
    OpenWorld,
    NotClosedWorld,
    Filtered,
}

impl NotCalled {
    /// Completes "left alone because …".
    pub fn reason(self) -> &'static str {
        match self {
            Self::NotReadOnly => "not marked `readOnlyHint`",
            Self::OpenWorld => "marked `openWorldHint`",
            Self::NotClosedWorld => "not marked `openWorldHint: false`",
            Self::Filtered => "filtered out",
        }
    }
}

impl Permission {
    /// A notice for each name that fits no tool of the `servers`, as after a slip of the hand.
    pub(crate) fn unmatched(&self, servers: &[ServerRecord]) -> Vec<String> {
        let tools = servers.iter().flat_map(|server| &server.tools);
        let names = Vec::from_iter(tools.filter_map(|tool| tool.str_at("name")));
        let flags = [
            ("--allow-tools", &self.allow),
            ("--tools", &self.only),
            ("--skip-tools", &self.skip),
        ];
        let mut notices = Vec::new();
        for (flag, patterns) in flags.into_iter().filter(|_| !names.is_empty()) {
            let is_unmatched =
                |pattern: &&String| !names.iter().any(|name| wildcard(pattern, name));
            let told = |pattern| format!("{flag} names `{pattern}`, which no server lists.");
            notices.extend(patterns.iter().filter(is_unmatched).map(told));
        }
        notices
    }

    /// `definitions` are the tool's on every server of the run; one that lacks it has none.
    pub fn check<'a>(
        &self,
        tool: &str,
        definitions: impl IntoIterator<Item = &'a Json>,
    ) -> Result<(), NotCalled> {
        self.check_for(Required::ReadOnlyAndNotOpenWorld, tool, definitions)
    }

    pub(crate) fn check_for<'a>(
        &self,
        required: Required,
        tool: &str,
        definitions: impl IntoIterator<Item = &'a Json>,
    ) -> Result<(), NotCalled> {
        let named = |patterns: &[String]| patterns.iter().any(|pattern| wildcard(pattern, tool));
        if named(&self.skip) || !(self.only.is_empty() || named(&self.only)) {
            return Err(NotCalled::Filtered);
        }
        if named(&self.allow) || required == Required::Nothing {
            return Ok(());
        }
        let definitions: Vec<_> = definitions.into_iter().collect();
        let count = |hint, value| {
            let hints = definitions
                .iter()
                .filter_map(|one| one.get("annotations")?.get(hint));
            hints.filter(|said| **said == Json::Bool(value)).count()
        };
        if definitions.is_empty() || count("readOnlyHint", true) < definitions.len() {
            return Err(NotCalled::NotReadOnly);
        }
        match required {
            Required::ReadOnly => Ok(()),
            _ if count("openWorldHint", true) > 0 => Err(NotCalled::OpenWorld),
            Required::ReadOnlyAndClosedWorld
                if count("openWorldHint", false) < definitions.len() =>
            {
                Err(NotCalled::NotClosedWorld)
            }
            _ => Ok(()),
        }
    }
}

/// The tools that a session did not call.
#[derive(Debug, Default)]
pub(crate) struct LeftAlone(BTreeMap<NotCalled, BTreeSet<String>>);

impl LeftAlone {
    /// For `diff`, which is asked to compare every tool that the user has not filtered out.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = Gap> {
        let unwanted = self
            .0
            .iter()
            .filter(|(why, _)| **why != NotCalled::Filtered);
        unwanted.flat_map(|(why, tools)| {
            tools.iter().map(|tool| {
                let reason = format!(
                    "It was left alone, as {}. If it can safely take made-up arguments, name it in --allow-tools.",
                    why.reason()
                );
                Gap::new(GapKind::NotCalled, tool, reason).or_flag(&shell_words::join(["--skip-tools", tool]))
            })
        })
    }

    /// One for each reason.
    pub(crate) fn notices(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(restraint, tools)| {
            let names = first_few(tools.iter().map(|tool| excerpt(tool, 128)), MAX_NAMED);
            let advice = match restraint {
                NotCalled::Filtered => "",
                _ => " To have one called, name it in --allow-tools.",
            };
            format!("Left alone, as {}: {names}.{advice}", restraint.reason())
        })
    }
}

impl Session {
    fn required(&self) -> Required {
        if !self.settings().seals {
            return Required::ReadOnlyAndNotOpenWorld;
        }
        let running = self
            .servers
            .iter()
            .filter(|one| one.newest_ready_revision().is_some());
        let plans = Vec::from_iter(running.filter_map(|one| Some(&one.isolation.get()?.plan)));
        if plans.iter().any(|plan| plan.seal_name().is_none()) {
            Required::ReadOnlyAndClosedWorld
        } else if plans.into_iter().any(IsolationPlan::has_openings) {
            Required::ReadOnly
        } else {
            Required::Nothing
        }
    }

    /// Whether no call can reach anything real, whatever its arguments.
    pub fn is_fully_sealed(&self) -> bool {
        self.required() == Required::Nothing
    }

    /// Whether parity may call `tool` unasked. If not, the report says
    /// that the tool was left alone, and why.
    pub fn may_call<'a>(
        &self,
        tool: &str,
        definitions: impl IntoIterator<Item = &'a Json>,
    ) -> bool {
        let permission = &self.settings().permission;
        let Err(restraint) = permission.check_for(self.required(), tool, definitions) else {
            return true;
        };
        let left_alone = &self.context.left_alone;
        let mut left_alone = left_alone.lock().unwrap_or_else(PoisonError::into_inner);
        let tools = left_alone.0.entry(restraint).or_default();
        tools.insert(tool.to_owned());
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_server_must_mark_a_tool_read_only_unless_it_is_allowed() {
        let tool = |hints: &str| Json::parse(&format!(r#"{{"annotations":{{{hints}}}}}"#)).unwrap();
        let (safe, unmarked) = (tool(r#""readOnlyHint":true"#), tool(""));
        let open = tool(r#""readOnlyHint":true,"openWorldHint":true"#);
        let mut permission = Permission {
            only: vec!["t".into()],
            ..Permission::default()
        };
        assert_eq!(permission.check("t", [&safe, &safe]), Ok(()));
        assert_eq!(
            permission.check("t", [&safe, &unmarked]),
            Err(NotCalled::NotReadOnly)
        );
        assert_eq!(
            permission.check("t", [&safe, &open]),
            Err(NotCalled::OpenWorld)
        );
        assert_eq!(permission.check("t", []), Err(NotCalled::NotReadOnly));
        assert_eq!(permission.check("other", [&safe]), Err(NotCalled::Filtered));
        permission.allow.push("*".into());
        assert_eq!(permission.check("t", [&unmarked]), Ok(()));
        permission.skip.push("t".into());
        assert_eq!(permission.check("t", [&safe]), Err(NotCalled::Filtered));
    }
}
