//! One request's way from admission to its handler.

use super::desk::Desk;
use super::draft::Draft;
use super::job::Scene;
use super::param::{Flaw, Signature};
use super::{Call, Handler, Service, opening};
use crate::error::{Error, error};
use crate::frame::Encoder;
use crate::json::{Object, Str, Writer};
use crate::mcp::Method;
use crate::rpc::code;
use crate::session::{Admitted, Detail, Problem, Purpose, put_response_head};

/// Whether a route took the request, or why it refuses it.
pub(super) type Routed<'t> = Result<bool, Problem<'t>>;

/// Serves the methods of one feature.
pub(super) type Route<S> = for<'t, 'a> fn(&mut Turn<'t, 'a, S>) -> Routed<'t>;

pub(super) struct Turn<'t, 'a, S> {
    pub(super) request: Admitted<'t>,
    pub(super) line: &'t [u8],
    pub(super) state: &'t mut S,
    pub(super) desk: &'t mut Desk<'a, S>,
    pub(super) encoder: &'t mut Encoder<'a>,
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

    pub(super) fn name_and_arguments(&self) -> Result<(Str<'t>, Object<'t>), Error> {
        let [name, arguments] = self.params().pick(["name", "arguments"]);
        let name = Object::read_required(name, "name")?;
        Ok((name, Object::read_optional(arguments, "arguments")?.unwrap_or(Object::EMPTY)))
    }

    /// Finds whoever serves the request. The job is addressed already.
    pub(super) fn route(&mut self) -> Result<(), Problem<'t>> {
        let service = self.desk.service;
        let others = [self.desk.watchers.route, Some(opening::route)];
        for route in service.routes.iter().chain(&others).flatten() {
            if route(self)? {
                return Ok(());
            }
        }
        match service.fallback {
            Some(handler) => {
                self.run(Purpose::Other, 0, handler, self.params(), Str::new("")).map(drop)
            }
            None => Err(unknown_method(self.request.request.method())),
        }
    }

    /// Runs a tool's or a prompt's handler, if the arguments pass.
    pub(super) fn run_checked(
        &mut self,
        purpose: Purpose,
        entry: usize,
        handler: Handler<S>,
        arguments: Object<'t>,
    ) -> Routed<'t> {
        let signature = self.desk.service.signature(purpose, entry);
        let mut flaw = signature.first_flaw(arguments);
        if flaw.is_none()
            && let Some(index) = signature.iter().position(|param| param.streamed.is_some())
        {
            let unbound = error!(Misuse, "a streamed parameter needs a staging sink");
            let bind = self.desk.staging.hooks.ok_or(unbound)?.bind;
            match signature.get(index).map(|param| bind(self, &param, arguments)) {
                Some(Ok(found)) => flaw = found.map(|flaw| (index, flaw)),
                Some(Err(error)) => {
                    self.desk.job.fail_tool(error.into(), &[]);
                    return Ok(true);
                }
                None => {}
            }
        }
        let Some((index, flaw)) = flaw else {
            return self.run(purpose, entry, handler, arguments, Str::new(""));
        };
        if flaw == Flaw::Spilled {
            return Err(error!(Spilled, "").into());
        }
        let job = &mut self.desk.job;
        (job.entry, job.count, job.draft) = (entry, index, Draft { purpose, flaw, ..Draft::EMPTY });
        job.start(render_complaint);
        Ok(true)
    }

    pub(super) fn run(
        &mut self,
        purpose: Purpose,
        entry: usize,
        handler: Handler<S>,
        arguments: Object<'t>,
        subject: Str<'t>,
    ) -> Routed<'t> {
        let Desk { service, session, job, watchers, rounds, .. } = &mut *self.desk;
        let mut call = Call::new(
            service,
            job,
            watchers,
            self.encoder.spare(),
            self.request.terms,
            purpose,
            entry,
        );
        (call.request, call.progress_token) = (Some(&self.request), self.request.progress_token);
        (call.arguments, call.subject, call.line) = (arguments, subject, self.line);
        (call.progress, call.rounds) = rounds.resumed;
        (call.calls, call.notes) = (session.calls.reborrow(), &mut *rounds.notes);
        let result = handler(self.state, &mut call);
        call.conclude(result).keep_in(self.encoder);
        Ok(true)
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
            scene.desk.service.signature(job.draft.purpose, job.entry).get(job.count)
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
