//! Answers each of the protocol's methods, or hands it to the application's handler. The files
//! are named as the specification's pages are.

pub(super) mod completion;
pub(super) mod input_requests;
pub(super) mod lifecycle;
pub(super) mod logging;
mod pagination;
pub(super) mod prompts;
pub(super) mod resources;
pub(super) mod subscriptions;
pub(super) mod tools;

use super::call::{RequestInfo, ResourceHooks};
use super::output::{Content, Form, Outbound, Part};
use super::params::{Flaw, Mistake, Path};
use super::state::State;
use crate::error::error;
use crate::json::{self, Field, Object, Value};
use crate::mcp::{Method, Revision, Revisions, revisions_of};
use crate::rpc::Request;
use crate::session::{Purpose, Target, Wording};

const NAME: &Field = &Field::required("name", json::Form::STRING);
const ARGUMENTS: &Field = &Field::optional("arguments", json::Form::OBJECT);

/// One method, and the function that serves it.
pub(super) struct Route {
    method: &'static str,
    revisions: Revisions,
    serve: fn(&mut Dispatch<'_, '_, '_>),
}

impl Route {
    const fn new(method: Method, serve: fn(&mut Dispatch<'_, '_, '_>)) -> Self {
        Self { method: method.name(), revisions: revisions_of::method(method), serve }
    }
}

/// What one capability adds to a server. A service points to those that it has, so no others are
/// linked.
pub(super) struct Feature {
    pub(super) routes: &'static [Route],
    /// The form of its handlers' replies.
    pub(super) form: &'static Form,
    pub(super) resource: Option<&'static ResourceHooks>,
}

impl Feature {
    const fn new(routes: &'static [Route], form: &'static Form) -> Self {
        Self { routes, form, resource: None }
    }

    /// The methods that nothing else serves go to the service's fallback.
    pub(super) const FALLBACK: &Self = &Self::new(&[], &Form::RESULT);
}

/// A request on its way to its answer. A route refuses it, starts the message that answers it, or
/// assigns it to a handler. A refusal overrides the other two.
pub(super) struct Dispatch<'d, 'r, 'a> {
    pub(super) info: &'d mut RequestInfo<'r>,
    pub(super) request: &'r Request<'r>,
    pub(super) state: &'d mut State<'a>,
    pub(super) message: &'d mut Outbound,
    /// Whether a handler is to run.
    pub(super) is_assigned: bool,
    /// The position of a parameter whose argument must reach the staging sink first.
    pub(super) streamed: Option<usize>,
}

impl<'r> Dispatch<'_, 'r, '_> {
    /// Serves the request if it is for one of `routes`, and says whether it was.
    pub(super) fn try_routes(&mut self, routes: &[Route]) -> bool {
        let (request, revision) = (self.request, self.revision());
        let route =
            routes.iter().find(|it| it.revisions.contains(revision) && request.calls(it.method));
        route.map(|route| (route.serve)(self)).is_some()
    }

    pub(super) fn refuse(&mut self, wording: &'static Wording, quote: Value<'r>) {
        self.info.plan.refuse(wording, quote);
    }

    /// Gives the request to the handler of `target`.
    pub(super) fn assign(&mut self, target: Target) {
        (self.info.subject.entry.target, self.is_assigned) = (target, true);
    }

    /// Takes the request from its handler, and answers with `complaint` about `flaw`.
    pub(super) fn complain(&mut self, flaw: Flaw, complaint: &'static Part) {
        self.is_assigned = false;
        if flaw.mistake == Mistake::Spilled {
            return self.refuse_as_too_long();
        }
        (self.message.target, self.message.content) =
            (self.info.target(), Content::Complaint(flaw));
        self.message.start(complaint);
    }

    fn revision(&self) -> Revision {
        self.info.admission().terms.revision
    }

    fn is_refused(&self) -> bool {
        self.info.plan.is_refused()
    }

    /// One of the request's parameters; see [`Plan::read`](crate::session::Plan::read).
    fn read(&mut self, field: &Field) -> Value<'r> {
        self.info.plan.read(self.request.params().as_value(), field)
    }

    /// Refuses a request of which a value that is needed was dropped.
    fn refuse_as_too_long(&mut self) {
        self.info.plan.refuse_for(&error!(Spilled, ""));
    }

    /// Reads the `name` and the `arguments` of a tool's call or a prompt's. Gives the name, and the
    /// entry that has it.
    fn read_call(&mut self, purpose: Purpose) -> (Value<'r>, Option<Target>) {
        let name = self.read(NAME);
        self.info.arguments = Object::or_empty(self.read(ARGUMENTS));
        (name, self.state.offer.named(purpose, json::Str::inside(name)))
    }

    /// Checks the arguments for the handler that has been assigned. If they are wrong, answers
    /// with `complaint`.
    fn check_arguments(&mut self, complaint: &'static Part) {
        let (params, mut path) = (self.info.subject.entry.params(), Path::new());
        let mut position = 0;
        while let Some(param) = params.lend(position, &mut None) {
            if let Some(mistake) = param.mistake_in(self.info.arguments, &mut path) {
                return self.complain(Flaw { mistake, position, path }, complaint);
            }
            self.streamed = self.streamed.or(param.streamed_as().map(|_| position));
            position += 1;
        }
    }
}
