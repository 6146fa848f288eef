//! What every rendering of the gate says alike.

use mcp_parity_model::{Access, Assessment};

use crate::text::{clip, count, duration};

/// "files 1.2.0, MCP 2025-11-25 over stdio, 18 tools, about 900 tokens, answers in 2ms".
pub(crate) fn facts(assessment: &Assessment) -> Option<String> {
    let inventory = assessment.inventory.as_ref()?;
    let info = |key| Some(clip(inventory.server_info.as_ref()?.str_at(key)?, 40));
    let identity = Vec::from_iter([info("name"), info("version")].into_iter().flatten());
    let some = |items: &[_], noun| (!items.is_empty()).then(|| count(items.len(), noun));
    let is_protected = inventory.authorization.access == Access::Protected;
    let facts = [
        Some(identity.join(" ")).filter(|text| !text.trim().is_empty()),
        Some(format!(
            "MCP {} over {}",
            inventory.revision, inventory.transport
        )),
        is_protected.then(|| "protected".to_owned()),
        Some(count(inventory.tools.len(), "tool")),
        some(&inventory.prompts, "prompt"),
        some(&inventory.resources, "resource"),
        some(&inventory.resource_templates, "template"),
        assessment
            .context_tokens
            .map(|tokens| format!("about {}", count(tokens, "token"))),
        inventory
            .latency
            .map(|time| format!("answers in {}", duration(time))),
    ];
    Some(Vec::from_iter(facts.into_iter().flatten()).join(", "))
}
