//! One request's way from admission to its handler.

use super::desk::Desk;
use super::job::Scene;
use super::param::{Flaw, Signature};
use super::{Call, Handler, Service, opening};
use crate::error::{Result, error};
use crate::frame::Encoder;
use crate::json::{Object, Str, Writer};
use crate::mcp::Method;
use crate::rpc::code;
use crate::session::{Admitted, Detail, Problem, Purpose, put_response_head};

/// Whether a route took the request. An error refuses it.
pub(super) type Routed = Result<bool>;

/// Serves the methods of one feature.
pub(super) type Route<S> = fn(&mut Turn<'_, '_, S>) -> Routed;

pub(super) struct Turn<'t, 'a, S> {
    pub(super) request: &'t Admitted<'t>,
    pub(super) line: &'t [u8],
    pub(super) state: &'t mut S,
    pub(super) desk: &'t mut Desk<'a, S>,
    /// Runs once the route has returned, so that the two never share the stack.
    target: Option<Target<'t, S>>,
}

/// A handler, and what it is to be called for.
struct Target<'t, S> {
    handler: Handler<S>,
    purpose: Purpose,
    entry: usize,
    arguments: Object<'t>,
    subject: Str<'t>,
}

impl<S> Desk<'_, S> {
    /// Starts the job that answers a request, unless its handler defers.
    pub(super) fn serve(
        &mut self,
        state: &mut S,
        request: &Admitted<'_>,
        line: &[u8],
        encoder: &mut Encoder<'_>,
    ) {
        let mut turn = Turn { request, line, state, desk: self, target: None };
        turn.route();
        turn.run(encoder);
        self.rounds.resumed = (0, 0);
    }
}

impl<'t, S> Turn<'t, '_, S> {
    /// Whether the request is for `method`, and its revision has that.
    #[inline(always)]
    pub(super) fn is(&self, method: Method) -> bool {
        method.is_in(self.request.revision()) && self.request.request.method() == method
    }

    pub(super) fn params(&self) -> Object<'t> {
        self.request.request.params()
    }

    pub(super) fn name_and_arguments(&self) -> Result<(Str<'t>, Object<'t>)> {
        let [name, arguments] = self.params().pick(["name", "arguments"]);
        let name = Object::read_required(name, "name")?;
        Ok((name, Object::read_optional(arguments, "arguments")?.unwrap_or(Object::EMPTY)))
    }

    /// Finds whoever serves the request.
    #[inline(never)]
    fn route(&mut self) {
        let (id, method) = (self.request.request.id(), self.request.request.method());
        self.desk.job.address(Some(id), self.request.revision(), self.line);
        if self.desk.watchers.subscriptions.iter().any(|it| it.answers_to(id)) {
            return self.desk.job.refuse(Problem::ID_IN_FLIGHT, &[]);
        }
        let service = self.desk.service;
        let others = [self.desk.watchers.route, Some(opening::route)];
        for route in service.routes.iter().chain(&others).flatten() {
            match route(self) {
                Ok(false) => {}
                Ok(true) => return,
                Err(error) => return self.desk.job.refuse(error.into(), &[]),
            }
        }
        match service.fallback {
            Some(handler) => self.assign(Purpose::Other, 0, handler, self.params(), Str::new("")),
            None => self.desk.job.refuse(unknown_method(method), self.line),
        }
    }

    /// Refuses a request that names something which does not exist.
    pub(super) fn refuse_unknown(&mut self, text: &'static str, name: Str<'_>) -> Routed {
        self.desk.job.refuse(Problem::invalid_params(text).quoting(Detail::Name, name), self.line);
        Ok(true)
    }

    /// Gives the request to a tool's or a prompt's handler, if the arguments pass.
    pub(super) fn assign_checked(
        &mut self,
        purpose: Purpose,
        entry: usize,
        handler: Handler<S>,
        signature: Signature<'_>,
        arguments: Object<'t>,
    ) -> Routed {
        let mut flaw = signature.first_flaw(arguments);
        if flaw.is_none()
            && let Some(index) = signature.position(&mut |param| param.streamed.is_some())
        {
            let unbound = error!(Misuse, "a streamed parameter needs a staging sink");
            let bind = self.desk.staging.hooks.ok_or(unbound)?.bind;
            match bind(self, signature, index, arguments) {
                Ok(found) => flaw = found.map(|flaw| (index, flaw)),
                Err(error) => {
                    self.desk.job.fail_tool(error.into(), &[]);
                    return Ok(true);
                }
            }
        }
        match flaw {
            None => self.assign(purpose, entry, handler, arguments, Str::new("")),
            Some((_, Flaw::Spilled)) => return Err(error!(Spilled, "")),
            Some((index, flaw)) => {
                let job = &mut self.desk.job;
                (job.entry, job.count) = (entry, index);
                (job.draft.purpose, job.draft.flaw) = (purpose, flaw);
                job.start(render_complaint);
            }
        }
        Ok(true)
    }

    /// Gives the request to a handler.
    pub(super) fn assign(
        &mut self,
        purpose: Purpose,
        entry: usize,
        handler: Handler<S>,
        arguments: Object<'t>,
        subject: Str<'t>,
    ) {
        self.target = Some(Target { handler, purpose, entry, arguments, subject });
    }

    /// Runs the handler that the request was given to, if any.
    #[inline(never)]
    fn run(&mut self, encoder: &mut Encoder<'_>) {
        let Some(Target { handler, purpose, entry, arguments, subject }) = self.target else {
            return;
        };
        let Desk { service, session, job, watchers, rounds, .. } = &mut *self.desk;
        let terms = self.request.terms;
        let mut call = Call::new(service, job, watchers, encoder.spare(), terms, purpose, entry);
        (call.request, call.progress_token) = (Some(self.request), self.request.progress_token);
        (call.arguments, call.subject, call.line) = (arguments, subject, self.line);
        (call.progress, call.rounds) = rounds.resumed;
        (call.calls, call.notes) = (session.calls.reborrow(), &mut *rounds.notes);
        let result = handler(self.state, &mut call);
        call.conclude(result).keep_in(encoder);
    }
}

pub(super) fn unknown_method(method: Str<'_>) -> Problem<'_> {
    Problem::new(code::METHOD_NOT_FOUND, "method not found: ").quoting(Detail::Name, method)
}

impl<'a, S> Service<'a, S> {
    pub(super) fn signature(&self, purpose: Purpose, entry: usize) -> Signature<'a> {
        let signature = match purpose {
            Purpose::Tool => self.tool(entry).map(|tool| tool.signature),
            Purpose::Prompt => self.prompt(entry).map(|prompt| prompt.signature),
            _ => None,
        };
        signature.unwrap_or(Signature::EMPTY)
    }
}

/// A tool's bad argument is a result, so that the model sees it and can correct itself.
fn render_complaint<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    let job = scene.job();
    let complaint = |json: &mut Writer<'_>| {
        if let Some(param) =
            &scene.desk.service.signature(job.draft.purpose, job.entry).get(job.count)
        {
            param.put_complaint(json, job.draft.flaw);
        }
    };
    if job.draft.purpose == Purpose::Tool {
        return scene.put_tool_error(json, &complaint);
    }
    put_response_head(json, scene.id());
    json.put(br#""error":{"code":-32602,"message":""#);
    complaint(json);
    json.put(b"\"}}");
}
