//! "Save as case": from a call that was made to a case in a spec file.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use mcp_parity_model::{Json, Object, Outcome, Texts};
use mcp_parity_scaffold::record::steady_expectation;
use mcp_parity_spec::{CaseDraft, Spec, StepDraft, escape_templates, load_specs};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::App;
use crate::call::{Made, ManualCall, ServerReply};
use crate::catalog::ItemKind;
use crate::http::ApiError;
use crate::specs::configured_specs;
use crate::{project, spec_text};

const WORKSPACE: &str = "{{ workspace }}";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Saving {
    call: String,
    /// Within the project.
    file: String,
    name: String,
    expect: Expectation,
    /// The server whose answer is the right one.
    model: String,
    /// Make the earlier writes first.
    #[serde(default)]
    setup: bool,
    /// Only tell what would be written.
    preview: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Expectation {
    Answer,
    Outcome,
    Agreement,
}

pub(crate) fn save(app: &App, saving: Saving) -> Result<Value, ApiError> {
    let made = app.calls.made(&saving.call)?;
    let tool = match made.call.kind {
        ItemKind::Tool => made.call.name.as_str(),
        ItemKind::Prompt => "prompts",
        ItemKind::Resource | ItemKind::Template => "resources",
    };
    let (case, mut notes) = draft(app, &made, &saving)?;
    let path = app.project.file(saving.file.trim())?;
    let is_spec_name = path.extension().is_some_and(|e| e == "yaml" || e == "yml")
        && !(path.file_stem()).is_some_and(|stem| stem.eq_ignore_ascii_case("parity"));
    if !is_spec_name {
        return Err("A spec's name ends in .yaml or .yml, and is not parity.yaml.".into());
    }
    let old = project::read(&path)?;
    let has_content = |text: &str| {
        text.lines()
            .any(|line| !matches!(line.trim().chars().next(), None | Some('#')))
    };
    let own = match old.as_deref().is_some_and(has_content) {
        true => load_specs(std::slice::from_ref(&path), None)?,
        false => Vec::new(),
    };
    let id = format!("{tool}/{}", case.name);
    let others = configured_specs(app).unwrap_or_default();
    if case_ids(&own).chain(case_ids(&others)).any(|one| one == id) {
        return Err(format!("There is already a case `{id}`. Choose another name.").into());
    }
    let text = spec_text::with_case(old.as_deref().unwrap_or_default(), &own, tool, &case);
    check_loads(&text, &path, &own, &id)?;
    let holds = |specs: &PathBuf| project::resolved(specs).is_ok_and(|all| path.starts_with(all));
    if !app.options.config.specs.iter().any(holds) {
        notes.push("The file is not among the config's `specs`: it runs only when you name it.");
    }
    if !saving.preview {
        project::write(&path, old.as_deref(), &text)?;
    }
    let yaml = spec_text::item(tool, &case);
    Ok(
        json!({ "id": id, "yaml": yaml, "isNewFile": old.is_none(), "notes": notes, "hasEarlier": made.parts.iter().any(|part| !part.earlier.is_empty()) }),
    )
}

fn case_ids(specs: &[Spec]) -> impl Iterator<Item = &str> {
    let cases = specs.iter().flat_map(|spec| &spec.cases);
    cases.map(|case| case.id.as_str())
}

/// `text` must hold the cases of `before`, and the one new one.
fn check_loads(text: &str, path: &Path, before: &[Spec], new: &str) -> Result<(), ApiError> {
    // Beside the file, since a spec may name files by their path from it.
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir());
    let trial = tempfile::Builder::new().tempfile_in(folder.unwrap_or(path))?;
    std::fs::write(&trial, text)?;
    let after = load_specs(&[trial.path().to_owned()], None)
        .map_err(|mistakes| format!("The spec would not load with this case:\n{mistakes}"))?;
    let kept = case_ids(&after).filter(|id| *id != new);
    match kept.eq(case_ids(before)) && case_ids(&after).any(|id| id == new) {
        true => Ok(()),
        false => Err("The case does not fit into this file's layout. Choose another.".into()),
    }
}

/// The case, and what the user should know about it.
fn draft(
    app: &App,
    made: &Made,
    saving: &Saving,
) -> Result<(CaseDraft, Vec<&'static str>), ApiError> {
    let name = saving.name.trim();
    if name.is_empty() {
        return Err("Give the case a name.".into());
    }
    let (model, mut notes) = (made.part(&saving.model)?, Vec::new());
    let mut step = request(&made.call);
    if made.call.task {
        step = step.with("task", true.into());
    }
    let mut setup = match saving.setup {
        true => earlier_writes(made, &mut step, &mut notes),
        false => Vec::new(),
    };
    if !model.responses.is_empty() {
        step = step.with("answer", escape_templates(script(model)));
    }
    let written = setup
        .iter()
        .chain([&step])
        .map(|one| Json::Object(one.keys.clone()));
    app.check_no_secret(&Json::Array(written.chain([name.into()]).collect()))?;
    step = match (saving.expect, model.seen.outcome) {
        (Expectation::Agreement, _) => step.expecting("success", "any".into()),
        (_, outcome) if outcome.is_refusal() => step.expecting("success", Json::Bool(false)),
        (Expectation::Answer, Outcome::Success) => {
            match steady_expectation(&model.seen).filter(|(_, steady)| !is_masked(steady)) {
                Some((key, steady)) => step.expecting(key, steady),
                None => {
                    notes.push("The answer is long, has no text or looks changing: only success is expected.");
                    step
                }
            }
        }
        (_, Outcome::Success) => step,
        _ => return Err(format!("`{}` gave no answer to expect.", model.server).into()),
    };
    let escaped = escape_templates(WORKSPACE.to_owned());
    for one in setup.iter_mut().chain([&mut step]) {
        one.rewrite(&|text| {
            text.contains(&escaped)
                .then(|| text.replace(&escaped, WORKSPACE))
        });
    }

    let mut case = CaseDraft::new(name, vec![step]);
    // As in the playground: no other case's files, and no folder of its own in a listing.
    case.keys.insert("inWorkspace".to_owned(), true.into());
    if !setup.is_empty() {
        let hooks = setup.into_iter().map(|hook| Json::Object(hook.keys));
        case.keys
            .insert("setup".to_owned(), Json::Array(hooks.collect()));
    }
    // One that was down, or lacks the tool, is not let off: only one that the user left out is.
    let configured = &app.options.config.implementations;
    if let Some(chosen) = &made.call.servers
        && chosen.len() < app.seats().len()
    {
        let left_out = app.seats().into_iter().map(|seat| seat.id().to_owned());
        let ids = |ids: &[String]| Json::Array(ids.iter().map(|id| id.as_str().into()).collect());
        // A spec that names a server which the config lacks would not load with the config.
        let can_be_named =
            |id: &String| configured.is_empty() || configured.iter().any(|known| known.id == *id);
        let left_out = left_out.filter(|id| !chosen.contains(id));
        let (named, unnamed): (Vec<_>, Vec<_>) = left_out.partition(can_be_named);
        if !unnamed.is_empty() && chosen.iter().all(can_be_named) {
            case.keys.insert("onlyFor".to_owned(), ids(chosen));
        } else if !named.is_empty() {
            case.keys.insert("skipFor".to_owned(), ids(&named));
        }
        if !unnamed.is_empty() && !case.keys.contains_key("onlyFor") {
            notes.push("A server that you unticked is not in the config, so the case cannot name it. Leave it out when you run the case.");
        }
    }
    Ok((case, notes))
}

/// The hooks that bring a fresh server to the state in which the call was made. Each server gets
/// back the ids that it made up itself, in the later hooks and in `step`.
fn earlier_writes(
    made: &Made,
    step: &mut StepDraft,
    notes: &mut Vec<&'static str>,
) -> Vec<StepDraft> {
    let mut writes = made
        .parts
        .first()
        .map(|part| part.earlier.clone())
        .unwrap_or_default();
    let reached_all = |write: &Rc<_>| {
        made.parts
            .iter()
            .all(|part| part.earlier.iter().any(|own| Rc::ptr_eq(own, write)))
    };
    writes.retain(|write| reached_all(write) && !write.is_interactive);
    if made
        .parts
        .iter()
        .any(|part| part.earlier.len() > writes.len())
    {
        notes.push("An earlier call is left out, since only some servers took it or it asked a question. The case may end differently.");
    }
    let mut hooks = Vec::from_iter(writes.iter().map(|write| request(&write.call)));
    for (position, write) in writes.iter().enumerate() {
        let ([.., hook], later) = hooks.split_at_mut(position + 1) else {
            continue;
        };
        let mut captures = Object::new();
        for (number, (id, path)) in write.ids.iter().enumerate() {
            let name = format!("id{}_{}", position + 1, number + 1);
            for user in later.iter_mut().chain([&mut *step]) {
                let before = user.keys.clone();
                user.rewrite(&|text| {
                    text.contains(id)
                        .then(|| text.replace(id, &format!("{{{{ {name} }}}}")))
                });
                captures
                    .extend((user.keys != before).then(|| (name.clone(), path.as_str().into())));
            }
        }
        hook.keys
            .extend((!captures.is_empty()).then(|| ("capture".to_owned(), Json::Object(captures))));
    }
    hooks
}

/// Whether it holds a private path or port that a spec cannot name as the answer does.
fn is_masked(answer: &Json) -> bool {
    let text = answer.to_string();
    let masks = ["{{ state }}", "{{ port }}", "parity-********"];
    masks.iter().any(|mask| text.contains(mask))
}

fn request(call: &ManualCall) -> StepDraft {
    let (method, key) = call.method();
    let mut params = Object::from_iter([(key.to_owned(), call.name.as_str().into())]);
    let Some(text) = &call.arguments else {
        return StepDraft::request(method, Some(&Json::Object(params)));
    };
    // `input` would lose a repeated key, an odd escape or a mistake.
    let bare = |text: &str| String::from_iter(text.split_whitespace());
    let is_faithful = |value: &Json| bare(&value.to_string()) == bare(text);
    let value = Json::parse(text).ok();
    match value.filter(|value| value.as_object().is_some() && is_faithful(value)) {
        Some(value) => {
            params.insert("arguments".to_owned(), value);
            StepDraft::request(method, Some(&Json::Object(params)))
        }
        None => {
            let line = text.trim().replace(['\r', '\n'], " ");
            StepDraft::request(method, Some(&Json::Object(params)))
                .with("inputJson", escape_templates(line.into()))
        }
    }
}

/// What the person answered, as a step's `answer`.
fn script(part: &ServerReply) -> Json {
    let mut script = Object::new();
    for (kind, value) in part.responses.iter().map(|given| given.to_script()) {
        let list = script.entry(kind.to_owned());
        if let Json::Array(list) = list.or_insert(Json::Array(Vec::new())) {
            list.push(value);
        }
    }
    Json::Object(script)
}
