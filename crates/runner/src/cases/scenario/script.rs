//! Answers a server's questions during one step, and keeps them.

use mcp_parity_model::mcp::INTERNAL_ERROR;
use mcp_parity_model::{Failure, Gathered, Json, excerpt};
use mcp_parity_protocol::{accept_elicitation, roots_result};
use mcp_parity_spec::{
    Answers, AsTask, Move, Scope, ScriptedResponse, Step, StepAction, TemplateError,
};

use super::{Taken, steady_params};
use crate::server::root_uris;

const MAX_QUESTIONS: usize = 100;

/// A step's script with its templates filled in, and what has been asked of it.
#[derive(Default)]
pub(super) struct Cues {
    pub(super) awaits_task: bool,
    is_scripted: bool,
    may_leave_answers: bool,
    sampling: ScriptedAnswers,
    elicitation: ScriptedAnswers,
    roots: ScriptedAnswers,
    /// Why the first question that got no answer did not.
    unanswered: Option<String>,
}

/// One kind of question.
#[derive(Default)]
struct ScriptedAnswers {
    answers: Vec<ScriptedResponse<Json>>,
    repeats: bool,
    asked: Vec<Json>,
}

impl ScriptedAnswers {
    fn new(answers: &Answers, scope: &Scope) -> Result<Self, TemplateError> {
        let render = |response: &ScriptedResponse| {
            Ok(match response {
                ScriptedResponse::Result(result) => ScriptedResponse::Result(result.render(scope)?),
                ScriptedResponse::Error(error) => ScriptedResponse::Error(error.render(scope)?),
                ScriptedResponse::Accept(content) => {
                    ScriptedResponse::Accept(content.as_ref().map(|c| c.render(scope)).transpose()?)
                }
            })
        };
        let rendered = answers.in_order.iter().map(render);
        Ok(Self {
            answers: rendered.collect::<Result<_, TemplateError>>()?,
            repeats: answers.repeats,
            asked: Vec::new(),
        })
    }
}

pub(super) fn unanswerable() -> Result<Json, Json> {
    Err(Json::object([
        ("code", INTERNAL_ERROR.into()),
        ("message", "The client has no answer to this request".into()),
    ]))
}

impl Cues {
    pub(super) fn new(step: &Step, scope: &Scope) -> Result<Self, String> {
        Self::render(step, scope).map_err(|error| error.to_string())
    }

    fn render(step: &Step, scope: &Scope) -> Result<Self, TemplateError> {
        let mut cues = Self {
            awaits_task: step.manner.task == Some(AsTask::ToItsEnd)
                || matches!(step.action, StepAction::Move(Move::AwaitTask(_))),
            ..Self::default()
        };
        if let Some(script) = &step.manner.script {
            (cues.is_scripted, cues.may_leave_answers) = (true, script.is_checked);
            cues.sampling = ScriptedAnswers::new(&script.sampling, scope)?;
            cues.elicitation = ScriptedAnswers::new(&script.elicitation, scope)?;
            if let Some(roots) = &script.roots {
                let result = roots_result(&root_uris(roots, scope)?);
                (cues.roots.answers, cues.roots.repeats) =
                    (vec![ScriptedResponse::Result(result)], true);
            }
        }
        Ok(cues)
    }

    /// None for what the client's profile answers.
    pub(super) fn answer(&mut self, question: &Json) -> Option<Result<Json, Json>> {
        let (kind, lines) = match question.str_at("method")? {
            "sampling/createMessage" => ("sampling", &mut self.sampling),
            "elicitation/create" => ("elicitation", &mut self.elicitation),
            "roots/list" if !self.roots.answers.is_empty() => ("roots", &mut self.roots),
            _ => return None,
        };
        let turn = lines.asked.len();
        if turn < MAX_QUESTIONS {
            lines.asked.push(steady_params(question));
        }
        let problem = match lines.answers.get(if lines.repeats { 0 } else { turn }) {
            _ if turn == MAX_QUESTIONS => format!("more than {MAX_QUESTIONS} times"),
            Some(ScriptedResponse::Result(result)) => return Some(Ok(result.clone())),
            Some(ScriptedResponse::Error(error)) => return Some(Err(error.clone())),
            Some(ScriptedResponse::Accept(content)) => {
                return Some(Ok(accept_elicitation(question, content.clone())));
            }
            None if turn > 0 => format!("{} times, and `answer.{kind}` has {turn}", turn + 1),
            None => {
                let params = excerpt(&steady_params(question).to_string(), 200);
                format!("with {params}, and the step has no `answer.{kind}`")
            }
        };
        let problem = format!("the server asked for {kind} {problem}");
        self.unanswered.get_or_insert(problem);
        // A client without a script has declared nothing, which the profile tells.
        self.is_scripted.then(unanswerable)
    }

    /// Adds what was asked to the step's outcome, and what was wrong with that.
    pub(super) fn judge(self, mut taken: Taken) -> Taken {
        if !self.is_scripted && self.unanswered.is_none() {
            return taken;
        }
        let unanswered = self.unanswered.map(|cause| Failure::new("answer", cause));
        taken.unanswered = unanswered.or(taken.unanswered);
        let roots = Some(("roots", self.roots)).filter(|(_, lines)| !lines.answers.is_empty());
        let kinds = [
            ("sampling", self.sampling),
            ("elicitation", self.elicitation),
        ];
        let kinds: Vec<_> = kinds.into_iter().chain(roots).collect();
        let left_over =
            kinds.iter().find_map(
                |(kind, lines)| match (lines.asked.len(), lines.answers.len()) {
                    (asked, answers) if self.may_leave_answers || asked >= answers => None,
                    (0, _) => Some(format!("the server never asked for {kind}")),
                    (asked, answers) => Some(format!(
                        "the server asked for {asked} of the {answers} answers in `answer.{kind}`"
                    )),
                },
            );
        let asked = kinds
            .into_iter()
            .map(|(kind, lines)| (kind, Json::Array(lines.asked)));
        taken
            .with(Gathered::Asked, Json::object(asked))
            .short_of("answer", left_over)
    }
}
