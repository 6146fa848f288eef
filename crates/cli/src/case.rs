use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use mcp_parity_spec::{
    Action, CustomHook, Expect, Hook, Input, JsonTemplate, Spec, Step, StepAction, Template,
};
use serde_json::Value;

use crate::{Answer, Error};

/// One request, which must succeed unless [`expect_error`](Self::expect_error) says otherwise.
///
/// Each server gives it a fresh folder. Hooks get its path, and `{{ dir }}` in the arguments
/// stands for it. A closure runs once for each server, and again if the case is repeated.
#[derive(Debug, Clone)]
#[must_use]
pub struct Case {
    /// The first part of its id.
    subject: String,
    name: Option<String>,
    /// The error is a bad template, which is told when the suite runs.
    action: Result<StepAction, String>,
    expect: Expect,
    setup: Vec<Hook>,
    teardown: Vec<Hook>,
}

impl Case {
    fn new(
        subject: &str,
        value: Value,
        action: impl FnOnce(Template, Option<JsonTemplate>) -> StepAction,
    ) -> Self {
        let value = (!value.is_null()).then(|| JsonTemplate::parse(&value.into()));
        let value = value.transpose().map_err(|error| error.to_string());
        Self {
            subject: subject.to_owned(),
            name: None,
            action: value.map(|value| action(Template::literal(subject), value)),
            expect: Expect::default(),
            setup: Vec::new(),
            teardown: Vec::new(),
        }
    }

    /// Calls a tool, which the server must list.
    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::new(tool, arguments, |tool, arguments| StepAction::Call {
            tool,
            input: arguments.map_or(Input::None, Input::Value),
            unlisted: false,
        })
    }

    /// Sends any request, such as `resources/read`. With `null`, it has no params.
    pub fn request(method: &str, params: Value) -> Self {
        Self::new(method, params, |method, params| StepAction::Request {
            method,
            params,
        })
    }

    /// Its id is the tool or method, a slash and this name. The default is `case 1`, `case 2` and so on.
    pub fn name(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
        self
    }

    /// Checks the answer, if it has the right outcome. A panic, as from `assert!`, fails the case.
    pub fn expect(mut self, check: impl Fn(&Answer) + Send + Sync + 'static) -> Self {
        self.expect = self
            .expect
            .with_check(move |observation| caught(|| check(&Answer::new(observation.clone()))));
        self
    }

    /// Asks for `isError` or a JSON-RPC error. A hang or a crash is neither.
    pub fn expect_error(mut self) -> Self {
        self.expect = self.expect.refused();
        self
    }

    /// Runs before the request. An error or a panic makes the case an error.
    pub fn setup(mut self, hook: impl Fn(&Path) -> io::Result<()> + Send + Sync + 'static) -> Self {
        self.setup.push(hook_of(hook));
        self
    }

    /// Runs last, however the case went. An error or a panic makes the case an error.
    pub fn teardown(
        mut self,
        hook: impl Fn(&Path) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.teardown.push(hook_of(hook));
        self
    }

    /// `index` is its place among the cases that were given in code.
    pub(crate) fn spec(self, index: usize) -> Result<Spec, Error> {
        let name = self.name.unwrap_or_else(|| format!("case {}", index + 1));
        let mut case = mcp_parity_spec::Case::new(&self.subject, &name);
        let bad_template = |cause| Error::new(format!("{}: bad template: {cause}", case.id));
        let mut step = Step::new(self.action.map_err(bad_template)?);
        step.expect = self.expect;
        (case.setup, case.steps, case.teardown) = (self.setup, vec![step], self.teardown);
        let mut spec = Spec::new(&self.subject);
        spec.cases.push(case);
        Ok(spec)
    }
}

pub(crate) fn hook_of(hook: impl Fn(&Path) -> io::Result<()> + Send + Sync + 'static) -> Hook {
    let hook = move |dir: &Path| caught(|| hook(dir))?.map_err(|error| error.to_string());
    Hook::new(Action::Custom(CustomHook::new(hook)))
}

/// A panic must not end the run: teardowns and other cases are still to come.
fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or_else(|| panic.downcast_ref::<&str>().copied());
        message.unwrap_or("the closure panicked").to_owned()
    })
}
