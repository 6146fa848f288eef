//! Takes one step, observes it and checks its expectations.

use std::sync::Arc;
use std::time::{Duration, Instant};

use mcp_parity_model::{
    Direction, Ending, Exchange, Failure, Frame, Gathered, Json, Observation, Outcome, WireMessage,
    excerpt, nearest,
};
use mcp_parity_protocol::{Completed, Request};
use mcp_parity_spec::{
    self as spec, Capture, Input, JsonTemplate, Move, Step, StepAction, Template,
};

use super::Stop;
use super::attempt::Attempt;
use super::scenario::{Taken, flooded};
use crate::Connection;
use crate::files::{FileListing, in_background_unless, read_for_expectation};

impl Attempt<'_> {
    /// The expectations that were not met, or else why the step could not be taken.
    pub(super) async fn step(&mut self, step: &Step) -> Result<Vec<Failure>, String> {
        let slot = self.slot;
        self.scene.speak_as(step.manner.client.as_ref());
        // What a process writes as it starts is no step's doing, and neither are a hook's files.
        let (root, listing) = match self.alone {
            true => (
                slot.environment.workspace().to_path_buf(),
                Arc::clone(&slot.listing),
            ),
            false => (self.dir.clone(), Arc::default()),
        };
        let stand_in = slot.environment.stand_in.as_ref();
        let is_watched = !matches!(
            step.action,
            StepAction::Action(_)
                | StepAction::Restart
                | StepAction::Move(Move::Reconnect | Move::EndSession)
        );
        if is_watched {
            self.connection().await?;
            stand_in
                .iter()
                .for_each(|one| one.begin_step(step.upstream.as_deref()));
        }
        let watches_files = is_watched && self.has_files && self.stopwatch.is_none();
        if watches_files {
            slot.refresh(&listing, &root).await;
        }
        let began = Instant::now();
        let mut taken = self.perform(step).await?;
        let Taken {
            observation,
            answer,
            ..
        } = &mut taken;
        slot.server.implementation().fails_when.apply(observation);
        // A task, or a request that is sent back for input, outlasts one exchange.
        let duration = match answer {
            Some(answer) if step.manner.task.is_none() && step.manner.script.is_none() => {
                answer.exchange.duration
            }
            _ => began.elapsed(),
        };
        if let Some(stopwatch) = &mut self.stopwatch {
            stopwatch.add(step, duration);
        }
        let lacking_reply = match is_watched {
            true => {
                slot.server
                    .observe_requests(&slot.environment, observation)
                    .await
            }
            false => None,
        };
        let expects_notifications = step.expect.expects_notifications();
        if let (Some(answer), true) = (&answer, expects_notifications || self.keeps_notifications) {
            if let Some(bound) = answer.cut.filter(|_| expects_notifications) {
                return Err(flooded(bound));
            }
            observation.notifications = answer.notifications().cloned().collect();
        }
        let known = if watches_files {
            &listing
        } else {
            &slot.listing
        };
        observation.verbatim = self.verbatim_blocks(observation, &*known.lock().await);
        if watches_files {
            let changes = slot.refresh(&listing, &root).await;
            let (dir, environment) = (self.dir.clone(), Arc::clone(&slot.environment));
            let (limits, is_small) = (slot.server.context.settings.limits, changes.is_small());
            let read = move || changes.read(&dir, &environment, &limits);
            observation.files = in_background_unless(is_small, read).await;
        }
        let limits = &slot.server.context.settings.limits;
        let file_at = |path: &str| read_for_expectation(&self.dir, path, limits);
        let unmet = step.expect.check(
            &spec::StepOutput::new(observation, duration, &file_at),
            &self.scope,
        );
        let mut unmet = taken.failures(step, unmet);
        unmet.retain(|_| !slot.server.is_old());
        let mut observation = taken.observation;
        observation
            .gathered
            .retain(|part, value| *part != Gathered::Requests || value.as_array() != Some(&[]));
        if let Some(problem) = lacking_reply {
            self.run.observations.push(observation);
            return Err(problem);
        }
        if unmet.is_empty() {
            unmet.extend(
                self.capture(&step.capture, &observation)
                    .err()
                    .map(|failure| *failure),
            );
        }
        self.run.observations.push(observation);
        Ok(unmet)
    }

    /// The JSON texts of an answer that are a file's contents, or an input of the case so far.
    fn verbatim_blocks(&self, answer: &Observation, files: &FileListing) -> Vec<usize> {
        let steps = self.run.observations.iter().chain([answer]);
        let inputs = || {
            steps
                .clone()
                .flat_map(|step| &step.params)
                .flat_map(Json::strings)
        };
        let blocks = answer.text_blocks().enumerate().filter(|(_, text)| {
            text.trim_start().starts_with(['{', '['])
                && (inputs().any(|input| input == *text) || files.has_contents(text))
        });
        blocks.map(|(position, _)| position).collect()
    }

    pub(super) fn capture(
        &mut self,
        captures: &[Capture],
        from: &Observation,
    ) -> Result<(), Box<Failure>> {
        for capture in captures {
            self.scope.set(&capture.name, capture.extract(from)?);
        }
        Ok(())
    }

    async fn perform(&mut self, step: &Step) -> Result<Taken, String> {
        let mut request = match &step.action {
            StepAction::Call {
                tool,
                input,
                unlisted,
            } => self.call_request(tool, input, *unlisted).await?,
            StepAction::Read { uri } => self.request(
                "resources/read",
                Some(Json::object([("uri", self.text(uri)?.into())])),
            ),
            StepAction::Prompt { name, input } => {
                let arguments = self.json(input.as_ref())?.map(|input| ("arguments", input));
                let params = [("name", self.text(name)?.into())]
                    .into_iter()
                    .chain(arguments);
                self.request("prompts/get", Some(Json::object(params)))
            }
            StepAction::Request { method, params } => {
                let mut request = self.request(&self.text(method)?, self.json(params.as_ref())?);
                request.exact_arguments = self.exact(step.exact_arguments.as_ref())?;
                request
            }
            StepAction::Notify { method, params } => {
                let (method, params) = (self.text(method)?, self.json(params.as_ref())?);
                let frame = self.connection().await?.client().notify(&method, params);
                self.run
                    .wire
                    .push(WireMessage::new(Direction::Sent, &frame));
                return Ok(Taken::done());
            }
            StepAction::Raw(text) => {
                let (text, connection) = (self.text(text)?, self.connection().await?);
                let timeout = self.timeout(step.timeout);
                let sending = connection
                    .client()
                    .raw(&text, timeout, self.case_id.clone());
                let answer = Box::pin(sending).await;
                self.note(&answer, &connection).await;
                let mut observation = observe(&answer.exchange, timeout);
                observation.params = Some(text.into());
                return Ok(Taken::new(observation, Some(answer)));
            }
            StepAction::Restart => return Box::pin(self.restart()).await,
            StepAction::Move(what) => return Box::pin(self.make_move(step, what)).await,
            StepAction::Action(action) => {
                Box::pin(self.act(action, step.timeout)).await?;
                return Ok(Taken::done());
            }
        };
        if let Some((stand_in, params)) = self
            .slot
            .environment
            .stand_in
            .as_ref()
            .zip(request.params.as_ref())
        {
            stand_in.note_arguments(params);
        }
        request.timeout = self.timeout(step.timeout);
        self.converse(step, request).await
    }

    pub(super) async fn exchange(
        &mut self,
        mut request: Request,
    ) -> Result<(Observation, Completed), String> {
        let connection = self.connection().await?;
        let mut stop = None;
        let answer = match (&mut self.stopwatch, self.caller) {
            (Some(stopwatch), _) => Box::pin(stopwatch.pace(connection.send(&request))).await,
            (None, None) => connection.send(&request).await,
            (None, Some(caller)) => {
                request.timeout = Duration::MAX;
                request.log_level = connection.declares("logging").then_some("debug");
                let stopping = async { stop = Some(caller.stop(self.slot.server.id()).await) };
                Box::pin(connection.send_until(&request, stopping)).await
            }
        };
        self.note(&answer, &connection).await;
        let mut observation = observe_request(request, &answer);
        if let (Some(caller), Ending::Closed(end)) = (self.caller, &answer.exchange.ending)
            && end.is_unreachable()
        {
            caller.lose(self.slot.server.id(), end.to_string());
            self.left_out = Some(end.to_string());
        }
        match stop {
            None => {}
            Some(Stop::Cancelled) => self.left_out = Some("the call was cancelled".to_owned()),
            Some(Stop::TimedOut(words)) => {
                (observation.result, observation.error) = (None, None);
                (observation.outcome, observation.detail) = (Outcome::NoReply, Some(words));
            }
        }
        let fails_when = &self.slot.server.implementation().fails_when;
        fails_when.apply(&mut observation);
        Ok((observation, answer))
    }

    pub(super) async fn call_request(
        &mut self,
        tool: &Template,
        input: &Input,
        unlisted: bool,
    ) -> Result<Request, String> {
        let tool = self.text(tool)?;
        let connection = self.connection().await?;
        if !unlisted && !connection.has_tool(&tool).await {
            return Err(not_listed(&tool, &connection));
        }
        let (arguments, exact) = match input {
            // Hosts always send `arguments`, and some servers depend on it.
            Input::None => (Some(Json::Object(Default::default())), None),
            Input::Value(value) => (self.json(Some(value))?, None),
            Input::Exact(text) => (None, self.exact(Some(text))?),
        };
        let params = [("name", tool.into())]
            .into_iter()
            .chain(arguments.map(|value| ("arguments", value)));
        let mut request = self.request("tools/call", Some(Json::object(params)));
        request.exact_arguments = exact;
        Ok(request)
    }

    pub(super) fn request(&self, method: &str, params: Option<Json>) -> Request {
        let mut request = Request::new(method, params, self.timeout(None));
        request.case.clone_from(&self.case_id);
        request
    }

    pub(super) fn timeout(&self, own: Option<Duration>) -> Duration {
        own.unwrap_or(self.slot.server.context.settings.timeout)
    }

    pub(super) fn text(&self, template: &Template) -> Result<String, String> {
        template
            .render(&self.scope)
            .map_err(|error| error.to_string())
    }

    fn exact(&self, template: Option<&Template>) -> Result<Option<String>, String> {
        let text = template.map(|template| template.render_json_text(&self.scope));
        text.transpose().map_err(|error| error.to_string())
    }

    pub(super) fn json(&self, template: Option<&JsonTemplate>) -> Result<Option<Json>, String> {
        template
            .map(|template| template.render(&self.scope))
            .transpose()
            .map_err(|error| error.to_string())
    }
}

fn not_listed(tool: &str, connection: &Connection) -> String {
    let tools = connection.tools();
    let names = tools.iter().filter_map(|tool| tool.str_at("name"));
    let hint = nearest(tool, names).map(|name| format!("; did you mean `{}`?", excerpt(name, 128)));
    let hint = hint.unwrap_or_default();
    format!("the server does not list the tool `{tool}`{hint}")
}

pub(super) fn observe_request(request: Request, answer: &Completed) -> Observation {
    let mut observation = observe(&answer.exchange, request.timeout);
    observation.method = request.method;
    observation.params = request.params;
    if let (Some(Json::Object(params)), Some(text)) =
        (&mut observation.params, request.exact_arguments)
    {
        params.insert(
            "arguments".to_owned(),
            Json::parse(&text).unwrap_or(text.into()),
        );
    }
    observation
}

/// How an exchange ended, as a step's observation.
pub(super) fn observe(exchange: &Exchange, timeout: Duration) -> Observation {
    let method = exchange.method().unwrap_or("raw");
    let (outcome, detail) = match &exchange.ending {
        Ending::Reply(frame) => return observe_reply(method, frame),
        Ending::WrongId(_) => {
            let id =
                |id: Option<&Json>| id.map_or("none".to_owned(), |id| excerpt(&id.to_string(), 80));
            let (sent, got) = (
                id(exchange.id()),
                id(exchange.reply().and_then(|reply| reply.get("id"))),
            );
            (
                Outcome::Malformed,
                format!("the request had id {sent}, and the reply id {got}"),
            )
        }
        Ending::Refused(refusal) if exchange.raw && refusal.status == 202 => {
            (Outcome::NoReply, refusal.to_string())
        }
        Ending::Refused(refusal) => (Outcome::Malformed, refusal.to_string()),
        Ending::Closed(end) => (Outcome::Crash, end.to_string()),
        Ending::TimedOut if exchange.raw && exchange.duration < timeout => (
            Outcome::NoReply,
            "the server ignored it, and answered the next request".to_owned(),
        ),
        Ending::TimedOut => (Outcome::NoReply, format!("no reply within {timeout:?}")),
        _ => (
            Outcome::Malformed,
            "no reply came that could be read".to_owned(),
        ),
    };
    let mut observation = Observation::new(method, outcome);
    observation.detail = Some(detail);
    observation
}

fn observe_reply(method: &str, frame: &Frame) -> Observation {
    match &frame.json {
        Some(batch @ Json::Array(_)) => {
            let result = Json::object([("batch", batch.clone())]);
            Observation::of_reply(method, &Json::object([("result", result)]))
        }
        reply => Observation::of_reply(method, reply.as_ref().unwrap_or(&Json::Null)),
    }
}
