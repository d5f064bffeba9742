//! One request's way from admission to its handler.

use super::call::Brief;
use super::desk::Desk;
use super::job::{Render, Scene};
use super::param::{Flaw, Signature};
use super::{Call, Event, Handler, opening};
use crate::error::{Error, Result, error};
use crate::frame::Encoder;
use crate::json::{Form, Object, Str, Value, Writer};
use crate::mcp::{Method, Revision};
use crate::rpc::{Request, code};
use crate::session::{Admitted, Hearing, Purpose, Verdict, Wording};

pub(super) const UNKNOWN_METHOD: &Wording =
    &Wording::new(code::METHOD_NOT_FOUND, "method not found: ");

/// Whether a route took the request. An error refuses it.
pub(super) type Routed = Result<bool>;

/// Serves the methods of one feature.
pub(super) type Route<S> = fn(&mut Turn<'_, '_, S>) -> Routed;

#[repr(C)]
pub(super) struct Turn<'t, 'a, S> {
    hearing: Hearing<'t, 't>,
    pub(super) brief: Brief<'t>,
    pub(super) state: &'t mut S,
    pub(super) desk: &'t mut Desk<'a, S>,
    /// Runs once the route has returned, so that the two never share the stack.
    handler: Option<Handler<S>>,
    /// What the arguments must pass before that, and what writes the reply if they do not.
    expected: Option<(Signature<'a>, Render<S>)>,
}

impl<S> Desk<'_, S> {
    /// Starts the job that answers a request, unless its handler defers. It is addressed already.
    pub(super) fn serve(
        &mut self,
        state: &mut S,
        request: &Request<'_>,
        is_batched: bool,
        line: &[u8],
        encoder: &mut Encoder<'_>,
    ) {
        let brief = Brief { request: Some(request), line, ..Brief::bare(is_batched) };
        let mut turn = Turn {
            hearing: Hearing::of(request),
            brief,
            state,
            desk: self,
            handler: None,
            expected: None,
        };
        if turn.admit() {
            turn.route();
            turn.check();
            turn.run(encoder);
            self.rounds.resumed = None;
        }
    }
}

impl<'t, 'a, S> Turn<'t, 'a, S> {
    pub(super) fn revision(&self) -> Revision {
        self.brief.grant.terms.revision
    }

    /// Whether the request is for `method`, and its revision has that.
    #[inline(always)]
    pub(super) fn is(&self, method: Method) -> bool {
        method.is_in(self.revision()) && self.request().calls(method.name())
    }

    pub(super) fn request(&self) -> &'t Request<'t> {
        self.hearing.request
    }

    pub(super) fn params(&self) -> Object<'t> {
        self.request().params()
    }

    /// Reads one of the parameters. If it is wrong, the request is refused and this gives `None`.
    #[inline(never)]
    pub(super) fn read(&mut self, key: &'static str, form: &Form) -> Option<Value<'t>> {
        let value = self.hearing.params.read(key, form);
        self.is_well_formed().then_some(value)
    }

    /// Refuses the request if a parameter has proved wrong.
    fn is_well_formed(&mut self) -> bool {
        self.hearing
            .params
            .outcome
            .as_ref()
            .map_err(|error| self.desk.job.refuse_for(error))
            .is_ok()
    }

    /// Reads the arguments into the brief, and gives the name, as [`read`](Self::read) does.
    #[inline(always)]
    pub(super) fn read_name_and_arguments(&mut self) -> Option<Str<'t>> {
        let name = self.hearing.params.read("name", &Form::REQUIRED_STRING);
        self.brief.arguments = Object::or_empty(self.read("arguments", &Form::OBJECT)?);
        Some(Str::inside(name))
    }

    /// Says whether the request is still to be served.
    fn admit(&mut self) -> bool {
        let verdict = self.desk.session.admit(&mut self.hearing, &mut self.brief.grant);
        self.desk.job.revision = self.revision();
        match verdict {
            Verdict::Serve | Verdict::Malformed => return self.is_well_formed(),
            Verdict::Handshake => self.greet(),
            Verdict::Refuse(wording) => self.refuse(wording, Str::inside(self.hearing.quote)),
        }
        false
    }

    #[inline(never)]
    fn greet(&mut self) {
        self.desk.forget_client();
        let admitted = Admitted { request: *self.request(), grant: self.brief.grant };
        self.desk.service.tell(self.state, Event::Initialize(admitted));
        self.desk.job.start(opening::render);
    }

    /// Finds whoever serves the request.
    #[inline(never)]
    fn route(&mut self) {
        let service = self.desk.service;
        // The subscriptions come first, to refuse an id that one of them holds.
        let subscriptions = self.desk.watchers.hooks.map(|hooks| hooks.route);
        if self.try_route(subscriptions)
            || service.offers.iter().any(|offer| self.try_route(offer.map(|it| it.route)))
        {
            return;
        }
        if self.is(Method::Ping) {
            self.desk.job.answer_empty();
        } else if self.is(Method::Discover) {
            self.desk.job.start(opening::render);
        } else if let Some(handler) = service.fallback {
            self.brief.arguments = self.params();
            self.assign(Purpose::Other, 0, handler);
        } else {
            self.refuse(UNKNOWN_METHOD, self.request().method());
        }
    }

    /// Says whether `route` has taken the request.
    #[inline(never)]
    fn try_route(&mut self, route: Option<Route<S>>) -> bool {
        match &route.map_or(Ok(false), |route| route(self)) {
            Ok(is_taken) => *is_taken,
            Err(error) => {
                self.desk.job.refuse_for(error);
                true
            }
        }
    }

    /// Refuses a request that names something which does not exist.
    #[inline(always)]
    pub(super) fn refuse_unknown(&mut self, wording: &'static Wording, name: Str<'_>) -> Routed {
        self.refuse(wording, name);
        Ok(true)
    }

    #[inline(never)]
    fn refuse(&mut self, wording: &'static Wording, quote: Str<'_>) {
        self.desk.job.refuse_quoting(wording, quote, self.brief.line);
    }

    /// Gives the request to a handler.
    pub(super) fn assign(&mut self, purpose: Purpose, entry: usize, handler: Handler<S>) {
        (self.brief.purpose, self.desk.job.entry, self.handler) = (purpose, entry, Some(handler));
    }

    /// Lets the handler run only if the arguments pass. If not, `complain` writes the reply.
    pub(super) fn expect(&mut self, signature: Signature<'a>, complain: Render<S>) -> Routed {
        self.expected = Some((signature, complain));
        Ok(true)
    }

    /// Takes the request from its handler unless the arguments are as [expected](Self::expect).
    #[inline(never)]
    fn check(&mut self) {
        let Some((signature, complain)) = self.expected else { return };
        let handler = self.handler.take();
        let mut flaw = signature.first_flaw(self.brief.arguments);
        if flaw.is_none()
            && let Some(index) = signature.position(&mut |param| param.streamed.is_some())
        {
            const UNBOUND: Error = error!(Misuse, "a streamed parameter needs a staging sink");
            let Some(hooks) = self.desk.staging.hooks else {
                return self.desk.job.refuse_for(&UNBOUND);
            };
            match (hooks.bind)(self, signature, index) {
                Ok(found) => flaw = found.map(|flaw| (index, flaw)),
                Err(error) => return self.desk.job.fail_tool(&error),
            }
        }
        let job = &mut self.desk.job;
        match flaw {
            None => self.handler = handler,
            Some((_, Flaw::Spilled)) => job.refuse_for(&error!(Spilled, "")),
            Some((index, flaw)) => {
                (job.count, job.draft.flaw) = (index, flaw);
                job.start(complain);
            }
        }
    }

    /// Runs the handler that the request was given to, if any.
    #[inline(never)]
    fn run(&mut self, encoder: &mut Encoder<'_>) {
        let Some(handler) = self.handler else { return };
        let Desk { service, session, job, watchers, rounds, .. } = &mut *self.desk;
        let mut call = Call::new(job, watchers, service, &self.brief, encoder);
        if let Some(slot) = rounds.resumed.and_then(|slot| session.calls.slot(slot.into())) {
            (call.progress, call.rounds) = (slot.progress, slot.note.rounds);
        }
        (call.calls, call.notes) = (session.calls.reborrow(), &mut *rounds.notes);
        let mut result = handler(self.state, &mut call);
        call.conclude(&mut result).keep_in(encoder);
    }
}

impl<S> Scene<'_, '_, S> {
    /// Writes what [`Turn::check`] found wrong, as the content of a string.
    pub(super) fn put_complaint(&self, json: &mut Writer<'_>, signature: Signature<'_>) {
        if let Some(param) = &signature.get(self.job().count) {
            param.put_complaint(json, self.job().draft.flaw);
        }
    }
}
