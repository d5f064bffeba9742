//! Sees one goal through, without I/O: the opening, a call with all of its rounds, or a wait.

use core::ops::Range;

use super::notes::{Answers, Carried};
use super::{ClientHandler, Direction};
use crate::bytes::Clamped;
use crate::error::{ErrorKind, Result, error};
use crate::frame::{Decoder, Encoder, Flow, Source, Spill};
use crate::json::{Object, Str, ToJson, Value};
use crate::rpc::code;
use crate::session::ClientSpill;
use crate::session::{CallId, ClientEvent, ClientRequest, ClientSession, Failure, Inbox, Outcome};

/// How soon a source that said "not yet" is asked again, in milliseconds.
const SOURCE_RETRY: u64 = 2;

/// What a loop is waiting for.
pub(super) enum Goal<'g> {
    Open,
    Call(ClientRequest<'g>, Option<&'g mut dyn Source>),
    /// The page after the one that the last call gave.
    NextPage(ClientRequest<'g>),
    /// Room to queue this notification.
    Notify(Str<'g>, &'g dyn ToJson),
    /// A notification, or the end of this many milliseconds.
    Wait(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Done,
    /// The server exited on the probe.
    Restart,
    /// All input is used. Send what is pending, and step again within this many milliseconds.
    Wait(u64),
}

/// An error that a loop can keep after its line is gone.
pub(super) trait Kept: for<'m> From<Failure<'m>> {}

impl<E: for<'m> From<Failure<'m>>> Kept for E {}

#[derive(Debug)]
pub(super) struct Engine<'b> {
    decoder: Decoder<'b>,
    pub(super) encoder: Encoder<'b>,
    pub(super) session: ClientSession<'b>,
    task: Task<'b>,
    /// Where the last result lies in the decoder's line.
    result: Option<Range<usize>>,
    has_input_ended: bool,
}

/// How far the goal has come.
#[derive(Debug)]
struct Task<'b> {
    call: Option<CallId>,
    is_sent: bool,
    /// The subscription that the last call opened.
    subscription: Option<CallId>,
    has_more_pages: bool,
    until: Option<u64>,
    /// The time that the handler has spent on answers, which the session does not see pass.
    paused: u64,
    carried: Carried<'b>,
    answers: Answers<'b>,
}

/// What one step has at hand.
struct Turn<'t, 'g, E> {
    goal: &'t mut Goal<'g>,
    handler: &'t mut dyn ClientHandler,
    clock: &'t mut dyn FnMut() -> u64,
    verdict: Option<Result<Step, E>>,
}

impl<E: Kept> Turn<'_, '_, E> {
    fn succeed(&mut self, step: Step) {
        self.verdict.get_or_insert(Ok(step));
    }

    fn fail(&mut self, failure: Failure<'_>) {
        self.verdict.get_or_insert_with(|| Err(failure.into()));
    }
}

impl<'b> Engine<'b> {
    pub(super) fn new(
        session: ClientSession<'b>,
        line: &'b mut [u8],
        output: &'b mut [u8],
        notes: &'b mut [u8],
    ) -> Self {
        let (carried, answers) = notes.halves_mut(notes.len() / 2);
        let task = Task {
            call: None,
            is_sent: false,
            subscription: None,
            has_more_pages: false,
            until: None,
            paused: 0,
            carried: Carried::new(carried),
            answers: Answers::new(answers),
        };
        let (decoder, encoder) = (Decoder::new(line), Encoder::new(output));
        Self { decoder, encoder, session, task, result: None, has_input_ended: false }
    }

    /// Turns to a new goal. A call that the last one left in flight is cancelled.
    pub(super) fn begin(&mut self, goal: &Goal<'_>) {
        if let Some(call) = self.task.call.take() {
            self.session.cancel(call);
        }
        if !matches!(goal, Goal::NextPage(_)) {
            self.task.carried.clear();
        }
        (self.result, self.task.subscription) = (None, None);
        (self.task.until, self.task.has_more_pages) = (None, false);
    }

    /// Starts again on a new link.
    pub(super) fn reconnect(&mut self, handler: &mut dyn ClientHandler) {
        with_spill(handler, |spill| self.decoder.end_input(spill));
        self.session.reconnect(&mut self.encoder);
        (self.result, self.has_input_ended) = (None, false);
    }

    /// Says that nothing follows the input of the next step.
    pub(super) fn end_input(&mut self) {
        self.has_input_ended = true;
    }

    /// Says that the link took `count` of the pending bytes.
    pub(super) fn sent(&mut self, count: usize, handler: &mut dyn ClientHandler) {
        trace(handler, Direction::Sent, self.encoder.pending().head(count));
        self.encoder.sent(count);
    }

    /// The result of the last call, until the next goal.
    pub(super) fn result(&self) -> Object<'_> {
        let text = self.result.clone().map(|span| self.decoder.text().within(span));
        text.map(Value::new).and_then(Object::of).unwrap_or(Object::EMPTY)
    }

    pub(super) fn has_more_pages(&self) -> bool {
        self.task.has_more_pages
    }

    pub(super) fn subscription(&self) -> Option<CallId> {
        self.task.subscription
    }

    /// Works through `input` until the goal is reached or missed, or the input is used up.
    pub(super) fn step<E: Kept>(
        &mut self,
        goal: &mut Goal<'_>,
        input: &mut &[u8],
        handler: &mut dyn ClientHandler,
        clock: &mut dyn FnMut() -> u64,
    ) -> Result<Step, E> {
        let mut turn = Turn { goal, handler, clock, verdict: None };
        loop {
            let now = (turn.clock)().saturating_sub(self.task.paused);
            if turn.verdict.is_none() {
                self.check(&mut turn, now);
            }
            self.write_answers();
            self.poll(&mut turn, now);
            if let Some(verdict) = turn.verdict {
                return verdict;
            }
            match self.send(turn.goal, now) {
                Err(error) => turn.fail(Failure::Local(error)),
                Ok(Flow::Done) if matches!(turn.goal, Goal::Notify(..)) => return Ok(Step::Done),
                Ok(_) if self.read_line(&mut turn, input) => {}
                Ok(flow) => {
                    let retry = (flow == Flow::Waiting).then_some(now + SOURCE_RETRY);
                    let times = [self.session.deadline(), self.task.until, retry];
                    let soonest = times.into_iter().flatten().min();
                    return Ok(Step::Wait(soonest.map_or(u64::MAX, |it| it.saturating_sub(now))));
                }
            }
        }
    }

    /// Ends the goal for a reason that no event gives.
    fn check<E: Kept>(&mut self, turn: &mut Turn<'_, '_, E>, now: u64) {
        if turn.handler.is_cancelled() {
            self.task.call.map(|call| self.session.cancel(call));
            turn.fail(Failure::Cancelled);
        } else if !matches!(turn.goal, Goal::Open) && self.session.revision().is_none() {
            turn.fail(Failure::Closed);
        } else if let Goal::Wait(duration) = *turn.goal
            // One tick more, so that even the shortest wait takes what has arrived.
            && *self.task.until.get_or_insert(now.saturating_add(duration).saturating_add(1)) <= now
        {
            turn.succeed(Step::Done);
        }
    }

    fn poll<E: Kept>(&mut self, turn: &mut Turn<'_, '_, E>, now: u64) {
        while let Some(event) = self.session.poll(now, &mut self.encoder) {
            self.task.observe(event, turn, &mut self.session);
        }
    }

    /// Tries each answer in turn, since an open batch lets only its own through.
    fn write_answers(&mut self) {
        let mut offset = 0;
        while let Some((ask, result, entry)) = self.task.answers.at(offset) {
            match self.session.answer(ask, &result, &mut self.encoder) {
                Ok(Flow::Done) => {}
                Ok(_) => {
                    offset = entry.end;
                    continue;
                }
                Err(error) => _ = self.session.refuse(ask, code::INTERNAL_ERROR, error.reason()),
            }
            self.task.answers.remove(entry);
            offset = 0;
        }
    }

    fn send(&mut self, goal: &mut Goal<'_>, now: u64) -> Result<Flow> {
        let task = &mut self.task;
        let (mut call, source) = match goal {
            _ if task.call.is_some() && task.is_sent => return Ok(Flow::Done),
            Goal::Call(call, source) => (*call, source.as_mut().map(|it| &mut **it as _)),
            Goal::NextPage(call) => (*call, None),
            Goal::Notify(method, params) => {
                let until =
                    *task.until.get_or_insert(now.saturating_add(self.session.timeout_ms()));
                return match self.session.notify(*method, *params, &mut self.encoder) {
                    Err(error) if error.kind() == ErrorKind::Busy && now < until => Ok(Flow::More),
                    outcome => outcome.map(|()| Flow::Done),
                };
            }
            Goal::Open | Goal::Wait(_) => return Ok(Flow::Done),
        };
        let responses = task.carried.responses();
        call = task.carried.sequel().map_or(call, |sequel| call.following(sequel));
        call = responses.as_ref().map_or(call, |responses| call.responses(responses));
        let id = match task.call {
            Some(id) => id,
            None => *task.call.insert(self.session.start(&call, now)?),
        };
        let flow = self.session.send(id, &call, source, &mut self.encoder);
        task.is_sent = flow == Ok(Flow::Done);
        flow
    }

    /// Takes the next line, or the end of input. Says whether there was either.
    fn read_line<E: Kept>(&mut self, turn: &mut Turn<'_, '_, E>, input: &mut &[u8]) -> bool {
        let before = *input;
        let mut has_line = with_spill(turn.handler, |spill| self.decoder.advance(input, spill));
        trace(turn.handler, Direction::Received, before.head(before.len() - input.len()));
        if !has_line && self.has_input_ended {
            has_line = with_spill(turn.handler, |spill| self.decoder.end_input(spill));
            if !has_line {
                self.has_input_ended = false;
                self.session.end_input();
                return true;
            }
        }
        if has_line {
            let mut inbox = Inbox::new(self.decoder.item());
            while let Some(event) = self.session.receive(&mut inbox) {
                if let Some(result) = self.task.observe(event, turn, &mut self.session) {
                    self.result = self.decoder.kept().locate(result.as_value().bytes());
                }
            }
        }
        has_line
    }
}

impl Task<'_> {
    /// Acts on an event. Gives the goal's result, if the event holds it.
    fn observe<'m, E: Kept>(
        &mut self,
        event: ClientEvent<'m>,
        turn: &mut Turn<'_, '_, E>,
        session: &mut ClientSession<'_>,
    ) -> Option<Object<'m>> {
        turn.handler.event(event);
        match (event, &*turn.goal) {
            (ClientEvent::Ended(id, outcome), _) if self.call == Some(id) => {
                self.call = None;
                return self.conclude(outcome, turn).map_err(|failure| turn.fail(failure)).ok()?;
            }
            (ClientEvent::Listening(id, filter), _) if self.call == Some(id) => {
                // A request's own timeout limits the wait here, and not the subscription.
                session.set_deadline(id, u64::MAX);
                self.subscription = self.call.take();
                turn.succeed(Step::Done);
                return Some(filter);
            }
            (ClientEvent::Asked(id, ask), _) => {
                let dialect = session.revision().map_or(0, |revision| revision as u8);
                let answered = self
                    .pausing(turn, |task, handler| task.answers.push((id, ask), dialect, handler));
                if let Err(error) = answered {
                    let is_unknown = error.kind() == ErrorKind::Unsupported;
                    let code =
                        if is_unknown { code::METHOD_NOT_FOUND } else { code::INTERNAL_ERROR };
                    session.refuse(id, code, error.reason());
                }
            }
            (ClientEvent::Closed(failure), _) => turn.fail(failure),
            (ClientEvent::Restart, _) => turn.succeed(Step::Restart),
            (ClientEvent::Ready(_), Goal::Open)
            | (
                ClientEvent::Changed(_) | ClientEvent::Log(_) | ClientEvent::Notification(_),
                Goal::Wait(_),
            ) => turn.succeed(Step::Done),
            _ => {}
        }
        None
    }

    /// Takes the end of a request. Gives no result if another is to follow it.
    fn conclude<'m, E: Kept>(
        &mut self,
        outcome: Outcome<'m>,
        turn: &mut Turn<'_, '_, E>,
    ) -> Result<Option<Object<'m>>, Failure<'m>> {
        let result = match outcome {
            Outcome::Complete(result) => result,
            Outcome::Page(page, sequel) => {
                self.carried.keep(sequel).map_err(Failure::Local)?;
                self.has_more_pages = true;
                page
            }
            Outcome::InputRequired(_) if matches!(turn.goal, Goal::Call(_, Some(_))) => {
                return Err(Failure::Local(error!(
                    Unsupported,
                    "the server wants the request again, but its source has been used up"
                )));
            }
            Outcome::InputRequired(required) => {
                let kept =
                    self.pausing(turn, |task, handler| task.carried.gather(required, handler));
                return kept.map(|()| None).map_err(Failure::Local);
            }
            Outcome::Failed(failure) => return Err(failure),
        };
        turn.succeed(Step::Done);
        Ok(Some(result))
    }

    fn pausing<E>(
        &mut self,
        turn: &mut Turn<'_, '_, E>,
        work: impl FnOnce(&mut Self, &mut dyn ClientHandler) -> Result,
    ) -> Result {
        let start = (turn.clock)();
        let outcome = work(self, turn.handler);
        self.paused += (turn.clock)().saturating_sub(start);
        outcome
    }
}

fn trace(handler: &mut dyn ClientHandler, direction: Direction, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        let length = crate::bytes::find(b'\n', bytes).map_or(bytes.len(), |end| end + 1);
        handler.trace(direction, bytes.head(length));
        bytes = bytes.after(length);
    }
}

fn with_spill<T>(
    handler: &mut dyn ClientHandler,
    decode: impl FnOnce(Option<&mut dyn Spill>) -> T,
) -> T {
    decode(handler.spill().map(ClientSpill::new).as_mut().map(|spill| spill as _))
}
