//! From recorded calls to the text of a spec.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use mcp_parity_model::{Json, Texts, excerpt};
use mcp_parity_secrets::TrafficSecrets;
use mcp_parity_spec::{CaseDraft, SpecDraft, StepDraft};
use regex::{Captures, Regex};

use crate::record::Options;
use crate::record::recording::RecordedCall;
use crate::record::steady::expectable;
use crate::record::words::{regex, words_of_key};

static REDACTED: LazyLock<Regex> = LazyLock::new(|| regex(r"\[redacted ([^\]]+)\]"));
/// Stands for the workspace until the texts around it have been escaped.
const WORKSPACE: &str = "\0workspace\0";

/// The call whose answer first held an id, and the path to it.
type IdSource<'a> = (usize, &'a str);

/// Each call is a case, except that calls which hand on an id are the steps of one.
pub(crate) fn spec(
    name: &str,
    calls: &[RecordedCall],
    redactor: &TrafficSecrets,
    options: &Options,
) -> String {
    let mut origins = HashMap::<String, IdSource>::new();
    let mut captures = BTreeMap::<IdSource, String>::new();
    let mut variables = BTreeSet::new();
    // The first call of each case.
    let mut starts = Vec::new();
    let (mut steps, mut subjects) = (Vec::new(), Vec::new());
    for (index, call) in calls.iter().enumerate() {
        starts.push(index);
        let params = redactor.redacted(&call.params);
        let has_secrets = params != call.params;
        let mut step = StepDraft::request(call.method, Some(&params));
        let state = RefCell::new((&mut captures, &mut variables, &mut starts));
        step.rewrite(&|text| {
            let (captures, variables, starts) = &mut *state.borrow_mut();
            let Some(origin) = origins.get(text) else {
                let is_secret = has_secrets && REDACTED.is_match(text);
                return is_secret.then(|| with_variables(text, variables));
            };
            starts.retain(|start| *start <= origin.0);
            let fresh = format!("id{}", captures.len() + 1);
            Some(format!(
                "{{{{ {} }}}}",
                captures.entry(*origin).or_insert(fresh)
            ))
        });
        steps.push(expecting(step, call, redactor, options));
        subjects.push(excerpt(params.str_at("name").unwrap_or(call.method), 80));
        for (id, path) in &call.ids {
            if let Json::String(id) = redactor.redacted(&id.as_str().into()) {
                origins.entry(id).or_insert((index, path));
            }
        }
    }
    for ((index, path), variable) in captures {
        let capture = steps[index].keys.entry("capture".to_owned());
        if let Json::Object(capture) = capture.or_insert(Json::Object(Default::default())) {
            capture.insert(variable, redactor.redacted(&path.into()));
        }
    }

    let ends = starts.iter().skip(1).copied().chain([calls.len()]);
    let cases = starts.iter().zip(ends).map(|(start, end)| {
        let name = format!("{} {}", start + 1, subjects[*start]);
        let mut case = CaseDraft::new(&name, steps[*start..end].to_vec());
        case.keys.insert("serial".to_owned(), Json::Bool(true));
        // What the host did once, such as sending a message, must not happen again with every replay.
        case.keys.insert("seal".to_owned(), Json::Bool(true));
        case
    });
    let mut spec = SpecDraft::new(name, cases.collect());
    spec.category = Some("recorded".to_owned());
    let mut comment = "Written by `parity record`. Read it before you share it.".to_owned();
    if !variables.is_empty() {
        let names = Vec::from_iter(variables).join(", ");
        comment += &format!("\nSecrets were removed. To replay it, set {names}.");
    }
    spec.comment = Some(comment);
    spec.to_string()
}

/// Has each removed secret come from the environment.
fn with_variables(text: &str, variables: &mut BTreeSet<String>) -> String {
    let template = |found: &Captures| {
        let name = words_of_key(&found[1]).join("_").to_uppercase();
        let template = match name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            true => format!("{{{{ env.{name} }}}}"),
            false => format!("{{{{ env['{name}'] }}}}"),
        };
        variables.insert(name);
        template
    };
    REDACTED.replace_all(text, template).into_owned()
}

fn expecting(
    mut step: StepDraft,
    call: &RecordedCall,
    redactor: &TrafficSecrets,
    options: &Options,
) -> StepDraft {
    if call.unlisted {
        step = step.with("unlisted", Json::Bool(true));
    }
    step = match call.success {
        Some(true) => step,
        Some(false) => step.expecting("success", Json::Bool(false)),
        None => {
            step.comment = Some("No final answer was seen.".to_owned());
            step.expecting("success", "any".into())
        }
    };
    let workspace = options.workspace.as_deref();
    if let Some((key, answer)) = call.answer.as_ref().filter(|_| !options.outcomes_only) {
        let mut answer = redactor.redacted(answer);
        // The folder's own name may look random.
        answer.rewrite(&|text| Some(marked(text, workspace?)).filter(|new| new != text));
        match expectable(&answer) {
            Some(steady) => step = step.expecting(key, steady),
            None => step.comment = Some("The answer looks changing or secret.".to_owned()),
        }
    }
    step.rewrite(&|text| {
        let templated = marked(text, workspace?).replace(WORKSPACE, "{{ workspace }}");
        Some(templated).filter(|new| new != text)
    });
    step
}

/// With [`WORKSPACE`] for that folder, but not for a neighbour whose name begins as its own does.
fn marked(text: &str, workspace: &str) -> String {
    let mut parts = text.split(workspace);
    let mut marked = parts.next().unwrap_or_default().to_owned();
    for rest in parts {
        let name = rest.trim_start_matches(['.', '-', '_']);
        let goes_on = name.starts_with(char::is_alphanumeric);
        marked.extend([if goes_on { workspace } else { WORKSPACE }, rest]);
    }
    marked
}
