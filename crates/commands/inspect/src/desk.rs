//! Where the servers leave their progress and their questions for the person at the page.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mcp_parity_model::{Json, excerpt};
use mcp_parity_protocol::{Reply, ServerRequestHandler, accept_elicitation};
use serde::Deserialize;
use tokio::sync::{Notify, oneshot};

use crate::http::ApiError;

const ELICITATION: &str = "elicitation/create";
const SAMPLING: &str = "sampling/createMessage";
const MAX_MESSAGE_CHARS: usize = 2000;

#[derive(Default)]
pub(crate) struct PendingQuestions(Mutex<QuestionState>);

#[derive(Default)]
struct QuestionState {
    last_question: u64,
    questions: Vec<Question>,
    /// By call, then by each server that is still at work on it.
    calls: BTreeMap<String, BTreeMap<String, CallState>>,
}

#[derive(Default)]
struct CallState {
    progress: Json,
    /// What the person has answered meanwhile.
    answers: Vec<PersonResponse>,
}

struct Question {
    id: u64,
    server: String,
    request: Json,
    asker: oneshot::Sender<Result<Json, Json>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct QuestionReply {
    /// Several servers may have asked the same.
    ids: Vec<u64>,
    response: PersonResponse,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PersonResponse {
    /// An elicitation, with the content of its form.
    Accept(Option<Json>),
    Decline,
    Cancel,
    /// The model's part in sampling.
    Say(String),
    Refuse,
}

fn refusal() -> Json {
    let message = "The user gave no answer";
    Json::object([("code", (-1_i64).into()), ("message", message.into())])
}

/// The form showed the defaults, so a field that the person emptied stays out.
fn accepted(form: &Json) -> Json {
    Json::object([("action", "accept".into()), ("content", form.clone())])
}

impl PersonResponse {
    fn to_result(&self, question: &Json) -> Result<Json, Json> {
        let action = |name: &str| Json::object([("action", name.into())]);
        Ok(match self {
            Self::Accept(None) => accept_elicitation(question, None),
            Self::Accept(Some(form)) => accepted(form),
            Self::Decline => action("decline"),
            Self::Cancel => action("cancel"),
            Self::Say(text) => {
                let block = [("type", "text".into()), ("text", text.as_str().into())];
                Json::object([
                    ("role", "assistant".into()),
                    ("content", Json::object(block)),
                    ("model", "parity".into()),
                    ("stopReason", "endTurn".into()),
                ])
            }
            Self::Refuse => return Err(refusal()),
        })
    }

    /// The key under a step's `answer`, and the value that gives this response there.
    pub(crate) fn to_script(&self) -> (&'static str, Json) {
        match self {
            Self::Accept(None) => ("elicitation", "accept".into()),
            Self::Accept(Some(form)) => ("elicitation", Json::object([("result", accepted(form))])),
            Self::Decline => ("elicitation", "decline".into()),
            Self::Cancel => ("elicitation", "cancel".into()),
            Self::Say(text) => ("sampling", text.as_str().into()),
            Self::Refuse => ("sampling", Json::object([("error", refusal())])),
        }
    }
}

impl PendingQuestions {
    /// Without the questions that nobody waits for any more.
    fn papers(&self) -> MutexGuard<'_, QuestionState> {
        let mut papers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        papers.questions.retain(|open| !open.asker.is_closed());
        papers
    }

    pub(crate) fn progress(&self) -> Json {
        Json::object(self.papers().calls.iter().map(|(call, visits)| {
            let visits = visits.iter().map(|(id, one)| (id, one.progress.clone()));
            (call, Json::object(visits))
        }))
    }

    pub(crate) fn question_ids(&self) -> Vec<u64> {
        Vec::from_iter(self.papers().questions.iter().map(|open| open.id))
    }

    pub(crate) fn questions(&self) -> Vec<Json> {
        Vec::from_iter(self.papers().questions.iter().map(|open| {
            let is_form = open.request.str_at("method") == Some(ELICITATION);
            let kind = if is_form { "elicitation" } else { "sampling" };
            let params = open.request.get("params").cloned().unwrap_or_default();
            Json::object([
                ("id", (open.id as i64).into()),
                ("server", open.server.as_str().into()),
                ("kind", kind.into()),
                ("params", params),
            ])
        }))
    }

    pub(crate) fn answer(
        &self,
        QuestionReply { ids, response }: QuestionReply,
    ) -> Result<(), ApiError> {
        let QuestionState {
            questions, calls, ..
        } = &mut *self.papers();
        let answered = Vec::from_iter(questions.extract_if(.., |open| ids.contains(&open.id)));
        if answered.is_empty() {
            return Err("The server no longer waits for an answer.".into());
        }
        for question in answered {
            let visits = calls.values_mut();
            for visit in visits.filter_map(|visits| visits.get_mut(&question.server)) {
                visit.answers.push(response.clone());
            }
            let _ = question.asker.send(response.to_result(&question.request));
        }
        Ok(())
    }
}

/// Stands behind the client of one server.
pub(crate) struct PageHandler {
    server: String,
    desk: Arc<PendingQuestions>,
    pub(crate) lists_changed: Notify,
}

impl PageHandler {
    pub(crate) fn new(server: &str, desk: &Arc<PendingQuestions>) -> Arc<Self> {
        Arc::new(Self {
            server: server.to_owned(),
            desk: Arc::clone(desk),
            lists_changed: Notify::new(),
        })
    }

    /// From now on, progress with the token `call` is shown.
    pub(crate) fn begin(&self, call: &str) {
        let mut papers = self.desk.papers();
        let visits = papers.calls.entry(call.to_owned()).or_default();
        visits.insert(self.server.clone(), CallState::default());
    }

    pub(crate) fn has_answered(&self, call: &str) -> bool {
        let papers = self.desk.papers();
        let visit = papers.calls.get(call).and_then(|all| all.get(&self.server));
        visit.is_some_and(|visit| !visit.answers.is_empty())
    }

    /// Gives what the person answered during the call.
    pub(crate) fn end(&self, call: &str) -> Vec<PersonResponse> {
        let mut papers = self.desk.papers();
        let visits = papers.calls.get_mut(call);
        let visit = visits.and_then(|visits| visits.remove(&self.server));
        papers.calls.retain(|_, visits| !visits.is_empty());
        let is_busy = (papers.calls.values()).any(|visits| visits.contains_key(&self.server));
        drop(papers);
        if !is_busy {
            self.dismiss_questions();
        }
        visit.unwrap_or_default().answers
    }

    pub(crate) fn is_asking(&self) -> bool {
        let papers = self.desk.papers();
        (papers.questions.iter()).any(|open| open.server == self.server)
    }

    pub(crate) fn dismiss_questions(&self) {
        let mut papers = self.desk.papers();
        papers.questions.retain(|open| open.server != self.server);
    }

    fn note_progress(&self, params: &Json) -> Option<()> {
        let mut papers = self.desk.papers();
        let visits = papers.calls.get_mut(params.str_at("progressToken")?)?;
        let number = |key| {
            let literal = params.get(key)?.as_number()?.literal();
            Some((key, excerpt(literal, 40).into()))
        };
        let message = params.str_at("message");
        let message = message.map(|text| ("message", excerpt(text, MAX_MESSAGE_CHARS).into()));
        let known = [number("progress"), number("total"), message];
        visits.get_mut(&self.server)?.progress = Json::object(known.into_iter().flatten());
        Some(())
    }
}

impl ServerRequestHandler for PageHandler {
    fn notified(&self, notification: &Json) {
        let params = notification.get("params").unwrap_or(&Json::Null);
        match notification.str_at("method").unwrap_or_default() {
            "notifications/progress" => drop(self.note_progress(params)),
            "notifications/cancelled" => self.desk.papers().questions.retain(|open| {
                let id = open.request.get("id");
                open.server != self.server || id.is_none() || id != params.get("requestId")
            }),
            method if method.ends_with("/list_changed") => self.lists_changed.notify_one(),
            _ => {}
        }
    }

    fn answer(&self, question: &Json) -> Option<Reply<'static, Result<Json, Json>>> {
        if ![ELICITATION, SAMPLING].contains(&question.str_at("method")?) {
            return None;
        }
        let (asker, answer) = oneshot::channel();
        let mut papers = self.desk.papers();
        papers.last_question += 1;
        let question = Question {
            id: papers.last_question,
            server: self.server.clone(),
            request: question.clone(),
            asker,
        };
        papers.questions.push(question);
        Some(Box::pin(async {
            answer.await.unwrap_or_else(|_| Err(refusal()))
        }))
    }
}
