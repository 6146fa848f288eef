//! A request from its first round to its last: a stateless server may send it back for input.

use std::future::pending;
use std::pin::pin;

use mcp_parity_model::{Json, Limit, Object};
use tokio::time::timeout_at;

use crate::{Client, Completed, Request};

impl Client {
    /// Sends a request and waits for its end. Where a stateless server asks for input that the
    /// host or the profile has, the request is sent again with it, within the same deadline.
    pub async fn request(&self, request: &Request) -> Completed {
        self.request_until(request, pending()).await
    }

    /// Like [`request`](Self::request), but cancels it once `stop` is ready.
    pub async fn request_until(
        &self,
        request: &Request,
        stop: impl Future<Output = ()>,
    ) -> Completed {
        let mut stop = pin!(stop);
        let mut round = self.start(request);
        let deadline = round.deadline();
        let (mut wire, mut rounds, mut cut) = (Vec::new(), 0, None);
        loop {
            let stopped = tokio::select! {
                biased;
                _ = round.arrives_by(deadline) => false,
                () = &mut stop => true,
            };
            let mut answer = match stopped {
                true => round.cancel("The client no longer needs it"),
                false => round.answer().await,
            };
            wire.append(&mut answer.wire);
            cut = cut.or(answer.cut);
            rounds += 1;
            // The host may take its time, and `stop` holds meanwhile too.
            let retry = match stopped
                || !wants_input(&answer)
                || rounds > self.limits().get(Limit::InputRounds)
            {
                true => None,
                false => tokio::select! {
                    biased;
                    retry = timeout_at(deadline, Box::pin(self.with_input(request, &answer))) => retry.ok().flatten(),
                    () = &mut stop => None,
                },
            };
            let Some(mut retry) = retry else {
                (answer.wire, answer.cut) = (wire, cut);
                return answer;
            };
            retry.timeout = deadline.duration_since(tokio::time::Instant::now());
            round = self.start(&retry);
        }
    }

    /// The id of the latest round, which is its progress token too. Later ones are greater.
    pub fn last_id(&self) -> i64 {
        self.inbox.state().last_serial
    }

    async fn with_input(&self, request: &Request, answer: &Completed) -> Option<Request> {
        let interim = answer.exchange.result()?;
        let mut retry = request.clone();
        let params = retry.params.as_mut()?.as_object_mut()?;
        if let Some(questions) = interim.get("inputRequests").and_then(Json::as_object) {
            let responses = self.input_responses(questions).await?;
            params.insert("inputResponses".to_owned(), responses);
        }
        let state = interim.get("requestState").cloned();
        params.extend(state.map(|state| ("requestState".to_owned(), state)));
        Some(retry)
    }

    /// The `inputResponses` for a server's `inputRequests`, if each of them has a result.
    pub async fn input_responses(&self, questions: &Object) -> Option<Json> {
        let host = self.inbox.state().host();
        let mut responses = Object::new();
        for (key, question) in questions {
            let response = match host.as_ref().and_then(|host| host.answer(question)) {
                Some(response) => response.await,
                None => self.profile().answer(question),
            };
            responses.insert(key.clone(), response.ok()?);
        }
        Some(Json::Object(responses))
    }
}

fn wants_input(answer: &Completed) -> bool {
    let result = answer.exchange.result();
    result.is_some_and(|result| result.str_at("resultType") == Some("input_required"))
}
