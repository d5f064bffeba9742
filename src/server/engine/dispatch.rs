//! Carries out the session's plan for one line, or for one item of a batch.

use super::{Application, Core, Server};
use crate::bytes::Clamped;
use crate::error::{Error, ErrorKind, Result, error};
use crate::json::Str;
use crate::rpc::{Envelope, FaultKind, Message, Request};
use crate::server::call::{Call, Exchange, RequestInfo};
use crate::server::declare::Event;
use crate::server::input::{Batch, Usage};
use crate::server::methods::{Dispatch, lifecycle};
use crate::server::output::{Array, Content};
use crate::server::state::{Changes, State};
use crate::session::{Action, Admitted, Detail, Plan, Problem, Received, Target, Wording};

const LOST: Error =
    Error::failed("a reply in the batch failed midway, and the whole array was lost");

impl<S> Server<'_, S> {
    /// Deals with the line that the decoder holds, or with the next item of its batch. A line that
    /// has only just ended, and that needs an answer, is left to wait for the output.
    #[inline(never)]
    pub(super) fn dispatch(&mut self) {
        let Self { input, core } = self;
        let (usage, line) = (input.usage, input.decoder.kept());
        let is_batched = usage == Usage::Batch;
        let is_lost = is_batched && input.batch.is_next_lost();
        let received = if !is_batched {
            input.decoder.item()
        } else if let Some(item) = input.batch.next(line) {
            Envelope::of_item(item)
        } else {
            core.output.close_array();
            return self.release_line();
        };
        let is_request = matches!(received, Ok(Message::Request(_)));
        // Judging a request early matters only if it might end a stream.
        if usage == Usage::Receiving && is_request && !core.output.message.is_streaming() {
            return input.usage = Usage::Waiting;
        }

        let mut info = RequestInfo::new(&core.state.offer, is_batched);
        info.line = line;
        core.state.session.judge(&received, &mut info.plan);
        if usage != Usage::Receiving {
            core.output.message.address(info.plan.id, info.admission().terms.revision, line);
        } else if is_request || info.plan.is_refused() || matches!(received, Ok(Message::Batch(_)))
        {
            if let Action::Initialize = info.plan.action {
                // A stream may be endless, and its reader gone with the last client.
                core.abandon_stream();
            }
            return input.usage = Usage::Waiting;
        }

        match (&received, &info.plan.action) {
            _ if is_lost && is_request => {
                info.plan.action = Action::Refuse(Problem::internal(LOST))
            }
            _ if is_lost => {}
            (Ok(Message::Request(request)), Action::Serve) => core.serve(request, &mut info),
            (Ok(Message::Batch(batch)), Action::Batch) => {
                (input.batch, input.usage) = (Batch::new(batch, line), Usage::Batch);
                return core.output.array = Array::Unopened;
            }
            _ => core.carry_out(&received, &info.plan),
        }
        let message = &mut core.output.message;
        if let Action::Refuse(problem) = &info.plan.action {
            message.refuse(problem);
            message.quote = line.place_of(Str::inside(info.plan.quote).source().0);
        }
        // A request that needed a value which was dropped is a request that is too long.
        if let Content::Problem(problem @ Problem { detail: Detail::Error(_), .. }) =
            &mut message.content
            && matches!(problem.detail, Detail::Error(error) if error.kind() == ErrorKind::Spilled)
            && usage != Usage::Receiving
        {
            *problem =
                Problem::of_fault(FaultKind::TooLong, input.decoder.limit(), input.decoder.size());
        }
        core.abort_staging();
        if !is_batched {
            self.release_line();
        }
    }
}

impl<'a, S> Core<'a, S> {
    /// Handles handshakes, cancellations, notifications, responses and malformed lines.
    #[inline(never)]
    fn carry_out(&mut self, received: &Received<'_>, plan: &Plan<'_>) {
        let ticket = self.state.session.apply(plan);
        if let (Action::Cancel, Some(id)) = (&plan.action, plan.id) {
            self.subscriptions.inspect(|hooks| (hooks.cancel)(&mut self.state.subscribers, id));
            if let Some(ticket) = ticket
                && !self.input_requests.is_some_and(|hooks| (hooks.cancel)(&mut self.state, ticket))
            {
                self.app.tell(Event::Cancelled(ticket));
            }
            if self.output.message.is_reply && self.output.message.id.is(id) {
                self.abandon_stream();
            }
            return;
        }
        let is_taken = plan.is_refused()
            || self.input_requests.is_some_and(|it| (it.take_response)(&mut self.state, received));
        let event = match *received {
            Err(fault) => Event::Fault(fault),
            _ if is_taken => return,
            Ok(Message::Request(request)) => {
                self.forget_client();
                self.output.message.start(lifecycle::GREETING);
                Event::Initialize(Admitted { request, admission: plan.admission })
            }
            Ok(Message::Notification(notification)) => Event::Notification(notification),
            Ok(message) => Event::Stray(message),
        };
        self.app.tell(event);
    }

    /// Answers a request that the session has admitted, or has its handler do so.
    #[inline(always)]
    fn serve<'r>(&mut self, request: &'r Request<'r>, info: &mut RequestInfo<'r>) {
        info.request = Some(request);
        if self.route(request, info) {
            self.run_handler(info);
        }
        self.state.notes.resumed = None;
    }

    /// Finds whoever serves a request. Says whether a handler is to run, which it does only once
    /// the route has left the stack.
    #[inline(never)]
    fn route<'r>(&mut self, request: &'r Request<'r>, info: &mut RequestInfo<'r>) -> bool {
        let Self { output, state, app, subscriptions, .. } = self;
        let message = &mut output.message;
        let dispatch =
            &mut Dispatch { info, request, state, message, is_assigned: false, streamed: None };
        // The subscriptions come first, to refuse an id that one of them holds.
        let is_served = subscriptions.is_some_and(|hooks| (hooks.route)(dispatch))
            || app.service.features.iter().flatten().any(|it| dispatch.try_routes(it.routes))
            || dispatch.try_routes(lifecycle::ROUTES);
        if !is_served && app.service.fallback.is_some() {
            dispatch.info.arguments = request.params();
            dispatch.assign(Target::NONE);
        } else if !is_served {
            dispatch.refuse(Wording::UNKNOWN_METHOD, request.method_value());
        }
        dispatch.is_assigned &= !dispatch.info.plan.is_refused();

        if dispatch.is_assigned && dispatch.streamed.is_some() {
            match app.staging.hooks {
                Some(hooks) => (hooks.commit)(&mut app.staging, &mut app.state, dispatch),
                None => {
                    dispatch.info.plan.refuse_for(
                        const { &error!(Misuse, "a streamed parameter needs a staging sink") },
                    );
                    return false;
                }
            }
        }
        app.adopt_form(dispatch.info);
        dispatch.is_assigned
    }

    #[inline(never)]
    fn run_handler(&mut self, info: &RequestInfo<'_>) {
        let Self { output, state: State { session, offer, subscribers, notes, .. }, app, .. } =
            self;
        let Application { state, service, supplier, .. } = app;
        let (exchange, changes) = (Exchange::new(info, output), Changes::new(offer, subscribers));
        let mut call = Call { exchange, changes, supplier };
        let exchange = &mut call.exchange;
        if let Some(slot) = notes.resumed.and_then(|slot| session.calls.slot(slot.into())) {
            (exchange.progress, exchange.rounds) = (slot.progress, slot.note.rounds);
        }
        (exchange.calls, exchange.notes) = (session.calls.reborrow(), &mut *notes.bytes);
        let mut outcome: Result = service.run(info.target().purpose, state, &mut call);
        call.exchange.conclude(&mut outcome).keep_in(output);
    }
}

impl<S> Application<'_, S> {
    /// Gives a request the form of reply that its target calls for.
    pub(super) fn adopt_form(&self, info: &mut RequestInfo<'_>) {
        if let Some(feature) = self.service.feature(info.target().purpose) {
            (info.form, info.resource) = (feature.form, feature.resource);
        }
    }
}
