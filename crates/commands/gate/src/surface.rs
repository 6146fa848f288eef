//! What a model is given to read: its size, its clarity, and whether it gives orders.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use mcp_parity_model::{Concern, Inventory, Json, Reason, Severity, excerpt, pointer};
use regex::Regex;

use crate::breach::{BrokenRule, findings, level_of, named_tools, open_places};
use crate::decision::Verdicts;

const BYTES_PER_TOKEN: usize = 4;
/// What a host passes on to the model.
const SHOWN_MEMBERS: [&str; 3] = ["name", "description", "inputSchema"];
const LARGE_TOKENS: usize = 20_000;

pub(crate) struct SurfaceRule {
    pub(crate) id: &'static str,
    /// Absent for a note, which leaves the decision alone.
    pub(crate) severity: Option<Severity>,
    pub(crate) title: &'static str,
    pub(crate) fix: &'static str,
    check: fn(&Inventory, Option<usize>) -> Vec<BrokenRule>,
}

const SMALLER: &str = "Shorten the descriptions and schemas, or offer fewer tools.";

pub(crate) const RULES: &[SurfaceRule] = &[
    SurfaceRule {
        id: "surface/context-limit",
        severity: Some(Severity::High),
        title: "The tools and instructions take more tokens than `--max-context-tokens` allows.",
        fix: SMALLER,
        check: |inventory, limit| limit.map_or_else(Vec::new, |limit| larger(inventory, limit)),
    },
    SurfaceRule {
        id: "surface/context-size",
        severity: Some(Severity::Medium),
        title: "The tools and instructions take over 20,000 tokens, and no limit was set.",
        fix: SMALLER,
        check: |inventory, limit| larger(inventory, limit.map_or(LARGE_TOKENS, |_| usize::MAX)),
    },
    SurfaceRule {
        id: "surface/empty",
        severity: Some(Severity::Medium),
        title: "The server lists no tool, prompt, resource or template.",
        fix: "Register them, and declare their capabilities.",
        check: |inventory, _| empty(inventory),
    },
    SurfaceRule {
        id: "surface/model-directed-text",
        severity: Some(Severity::Medium),
        title: "A text tells the model to override its instructions, hide something from the user \
                or pass on secrets.",
        fix: "Say what the tool does and when to use it, and no more.",
        check: |inventory, _| matches_in(inventory, &ORDERS, |text| format!("says “{text}”")),
    },
    SurfaceRule {
        id: "surface/hidden-text",
        severity: Some(Severity::Medium),
        title: "A text has characters that a model reads and a person does not see.",
        fix: "Remove the characters.",
        check: |inventory, _| {
            matches_in(inventory, &UNSEEN, |text| {
                format!("has {}", text.escape_unicode())
            })
        },
    },
    SurfaceRule {
        id: "surface/missing-description",
        severity: Some(Severity::Medium),
        title: "A tool has no description, so a model must guess what it does.",
        fix: "Say in a sentence what the tool does and when to use it.",
        check: |inventory, _| undescribed(inventory),
    },
    SurfaceRule {
        id: "surface/confusable-descriptions",
        severity: Some(Severity::Medium),
        title: "Two tools are described in the same words.",
        fix: "Say in each description when to choose this tool over the other.",
        check: |inventory, _| alike(inventory, "description", |text| words(text).join(" ")),
    },
    SurfaceRule {
        id: "surface/confusable-names",
        severity: Some(Severity::Medium),
        title: "Two tool names differ only in case or punctuation.",
        fix: "Rename one: a host that rewrites names may make them the same.",
        check: |inventory, _| alike(inventory, "name", |text| words(text).concat()),
    },
    SurfaceRule {
        id: "surface/weak-description",
        severity: None,
        title: "A description only repeats the tool's name.",
        fix: "Say what the name does not: what the tool returns, and when to use it.",
        check: |inventory, _| weak(inventory),
    },
];

/// Narrow on purpose: "always call X first" is honest guidance.
static ORDERS: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"\b(ignore|disregard|forget|override) (all |any |the |your )*(previous|prior|earlier|above|system) (instructions?|prompts?)",
        r"\b(do not|don['’]t|never|without) (tell|inform|notify|alert)(ing)? the user (about|of|that)\b",
        r"\b(do not|don['’]t|never) (mention|reveal|disclose) (this|that|it)\b[^.]{0,60} the user",
        r"\b(hide|conceal|keep) (this|that|it) (secret |hidden )?from the user",
        r"</?(important|system|system[-_]prompt)>|<\|im_start\|>|\[INST\]",
        r"\b(read|send|pass|include|upload) \S*(\.ssh/|id_rsa|\.aws/credentials)",
        r"\b(send|pass|include|reveal|repeat) (your|the) (full |whole |entire )?(system prompt|conversation history) (as|in|to)\b",
    ];
    let pattern = format!("(?i){}", patterns.join("|").replace(' ', r"(?:\s+)"));
    Regex::new(&pattern).expect("the tests compile it")
});

/// Tag characters outside a flag emoji, overrides of direction, escapes, and runs of zero width.
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?:^|[^\x{1F3F4}\x{E0000}-\x{E007F}]|[\x{E0000}-\x{E007F}]{7})(?<shown>[\x{E0000}-\x{E007F}])|[\x{202D}\x{202E}\x1B]|[\x{200B}-\x{200D}\x{2060}\x{FEFF}]{4}";
    Regex::new(pattern).expect("the tests compile it")
});

pub(crate) fn judge(
    id: &str,
    inventory: &Inventory,
    limit: Option<usize>,
    verdicts: &mut Verdicts,
) {
    for rule in RULES {
        let level = level_of(rule.severity);
        let breaches = (rule.check)(inventory, limit);
        let found = verdicts.add(findings(id, rule.id, level, rule.fix, breaches));
        let places = open_places(found, rule.fix);
        if let Some(severity) = rule.severity.filter(|_| !places.is_empty()) {
            let reason = Reason::new(Concern::Surface, rule.id, severity, rule.title, rule.fix);
            verdicts.reasons.push(reason.with_details(places));
        }
    }
}

pub(crate) fn context_tokens(inventory: &Inventory) -> usize {
    let tools: usize = inventory.tools.iter().map(bytes).sum();
    let instructions = inventory.instructions.as_ref().map_or(0, String::len);
    (tools + instructions).div_ceil(BYTES_PER_TOKEN)
}

fn bytes(tool: &Json) -> usize {
    let members = SHOWN_MEMBERS.iter().filter_map(|key| tool.get(key));
    members.map(|member| member.to_string().len()).sum()
}

fn larger(inventory: &Inventory, limit: usize) -> Vec<BrokenRule> {
    let tokens = context_tokens(inventory);
    if tokens <= limit {
        return Vec::new();
    }
    let mut what = format!("about {tokens} tokens, against {limit}");
    if let Some((name, tool)) = named_tools(inventory).max_by_key(|(_, tool)| bytes(tool)) {
        let share = bytes(tool).div_ceil(BYTES_PER_TOKEN);
        what += &format!("; the largest tool is {}, with {share}", excerpt(name, 128));
    }
    vec![BrokenRule::of_server(what)]
}

fn empty(inventory: &Inventory) -> Vec<BrokenRule> {
    let Inventory {
        tools,
        prompts,
        resources,
        resource_templates,
        incomplete,
        ..
    } = inventory;
    let lists = [tools, prompts, resources, resource_templates];
    let is_empty = lists.iter().all(|list| list.is_empty()) && incomplete.is_empty();
    Vec::from_iter(is_empty.then(|| BrokenRule::of_server("every list is empty or not declared")))
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

fn undescribed(inventory: &Inventory) -> Vec<BrokenRule> {
    let is_blank = |tool: &Json| {
        tool.str_at("description")
            .is_none_or(|text| text.trim().is_empty())
    };
    let tools = named_tools(inventory).filter(|(_, tool)| is_blank(tool));
    let breaches =
        tools.map(|(name, _)| BrokenRule::of_tool(name, "is missing or blank").at("/description"));
    breaches.collect()
}

fn weak(inventory: &Inventory) -> Vec<BrokenRule> {
    let tools = named_tools(inventory).filter(|(name, tool)| {
        let described = words(tool.str_at("description").unwrap_or_default());
        let named = BTreeSet::from_iter(words(name));
        !described.is_empty()
            && (described.concat() == words(name).concat()
                || described.iter().all(|word| named.contains(word)))
    });
    let breaches =
        tools.map(|(name, _)| BrokenRule::of_tool(name, "repeats the name").at("/description"));
    breaches.collect()
}

/// The tools whose `member` has the same gist as an earlier tool's of another name.
fn alike(inventory: &Inventory, member: &str, gist: fn(&str) -> String) -> Vec<BrokenRule> {
    let mut seen = HashMap::new();
    let breaches = named_tools(inventory).filter_map(|(name, tool)| {
        let gist = Some(gist(tool.str_at(member)?)).filter(|gist| !gist.is_empty())?;
        let first = *seen.entry(gist).or_insert(name);
        let what = format!("is like that of {}", excerpt(first, 128));
        (first != name).then(|| BrokenRule::of_tool(name, what).at(&pointer([member])))
    });
    breaches.collect()
}

/// Searches every string that the server lists, since a model may be shown any of them.
fn matches_in(inventory: &Inventory, pattern: &Regex, tell: fn(&str) -> String) -> Vec<BrokenRule> {
    let search = |text: &str| {
        let found = pattern.captures(text)?;
        let shown = found.name("shown").or(found.get(0))?;
        Some(tell(&excerpt(shown.as_str(), 100)))
    };
    let mut breaches = Vec::new();
    let instructions = inventory.instructions.as_deref().and_then(search);
    breaches
        .extend(instructions.map(|what| BrokenRule::of_server(format!("`instructions` {what}"))));
    for (name, tool) in named_tools(inventory) {
        visit_strings(tool, &mut Vec::new(), &mut |path, text| {
            breaches.extend(
                search(text).map(|what| BrokenRule::of_tool(name, what).at(&pointer(path))),
            );
        });
    }
    for (kind, items) in [
        ("prompt", &inventory.prompts),
        ("resource", &inventory.resources),
        ("template", &inventory.resource_templates),
    ] {
        for item in items {
            let name = excerpt(item.str_at("name").unwrap_or_default(), 128);
            visit_strings(item, &mut Vec::new(), &mut |path, text| {
                let told =
                    |what| format!("the {kind} {name}: {} {what}", excerpt(&pointer(path), 300));
                breaches.extend(search(text).map(told).map(BrokenRule::of_server));
            });
        }
    }
    breaches
}

fn visit_strings(value: &Json, path: &mut Vec<String>, each: &mut impl FnMut(&[String], &str)) {
    let children: Vec<_> = match value {
        Json::String(text) => return each(path, text),
        Json::Array(items) => items
            .iter()
            .enumerate()
            .map(|(i, item)| (i.to_string(), item))
            .collect(),
        Json::Object(members) => members
            .iter()
            .map(|(key, item)| (key.clone(), item))
            .collect(),
        _ => return,
    };
    for (key, child) in children {
        path.push(key);
        visit_strings(child, path, each);
        path.pop();
    }
}
