//! Opens a connection: turns the server's answers into the lifecycle's signals, and writes what
//! each phase calls for.

use super::lifecycle::{Phase, Signal};
use super::outbox::Author;
use super::request::write_params;
use super::{AskSlot, ClientEvent, ClientSession, Failure};
use crate::error::Result;
use crate::frame::{Encoder, Flow};
use crate::json::{Array, Object, Str, Value, from_fn};
use crate::mcp::{LogLevel, Method, Revision};
use crate::rpc::{ErrorResponse, Outgoing, code};
use crate::session::Capabilities;

/// A message of the session's own. It holds all that could change while it is being written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owed {
    Discover(u64),
    Initialize(u64, Revision),
    Initialized,
    SetLevel(u64, LogLevel),
}

#[derive(Debug, Default)]
pub(super) struct Opening {
    pub(super) owed: Option<Owed>,
    pub(super) deadline: Option<u64>,
    /// The ids of the session's own unanswered requests, or zero.
    probes: [u64; 2],
    initialize: u64,
    set_level: u64,
    /// The newest legacy revision that the server listed.
    listed: Option<Revision>,
}

/// A request's result, or why it has none.
pub(super) type Answer<'m> = Result<Object<'m>, Failure<'m>>;

impl ClientSession<'_> {
    /// Follows the table. Gives the new phase, if the signal led to one.
    pub(super) fn signal(&mut self, signal: Signal) -> Option<Phase> {
        let next = self.phase.after(signal)?;
        if next == Phase::Ready && signal != Signal::Agreed {
            self.revision = Revision::NEWEST;
        }
        self.enter(next);
        Some(next)
    }

    pub(super) fn enter(&mut self, phase: Phase) {
        (self.phase, self.news) = (phase, None);
        if phase != Phase::Undecided {
            (self.opening.owed, self.opening.deadline) = (None, None);
        }
        match phase {
            Phase::Probing | Phase::Discovering | Phase::Retrying => {
                let id = self.next_id();
                self.revision = Revision::NEWEST;
                self.opening.probes = [id, self.opening.probes[0]];
                self.opening.owed = Some(Owed::Discover(id));
            }
            Phase::FallingBack | Phase::Initializing => {
                let wanted = self.config.revision.or(self.opening.listed);
                self.revision = wanted.unwrap_or(Revision::NEWEST_LEGACY);
                self.opening.initialize = self.next_id();
                self.opening.owed = Some(Owed::Initialize(self.last_id, self.revision));
            }
            Phase::Undecided => {}
            Phase::Ready => {
                self.opening.owed = (!self.revision.is_stateless()).then_some(Owed::Initialized);
                self.news = Some(phase);
            }
            Phase::Exited | Phase::Closed => {
                (self.opening, self.open_batch) = (Opening::default(), None);
                self.asks.fill(AskSlot::EMPTY);
                self.close_calls();
            }
        }
    }

    /// Starts the phase's time if it has not started, and says whether it is up.
    pub(super) fn opening_has_expired(&mut self, now: u64) -> bool {
        let allowed = match self.phase {
            Phase::Ready | Phase::Exited | Phase::Closed => return false,
            Phase::Probing => self.config.probe_timeout,
            _ => self.config.timeout,
        };
        *self.opening.deadline.get_or_insert(now.saturating_add(allowed)) <= now
    }

    pub(super) fn owe_log_level(&mut self) {
        let is_wanted = self.revision().is_some_and(|revision| Method::SetLevel.is_in(revision))
            && self.server.contains(Capabilities::LOGGING)
            && self.opening.owed != Some(Owed::Initialized);
        if let Some(level) = self.config.log_level.filter(|_| is_wanted) {
            self.opening.set_level = self.next_id();
            self.opening.owed = Some(Owed::SetLevel(self.last_id, level));
        }
    }

    pub(super) fn write_opening(&mut self, owed: Owed, encoder: &mut Encoder<'_>) -> Result<Flow> {
        let config = self.config;
        let params = from_fn(|json| match owed {
            Owed::Discover(_) => {
                json.set_revision(Revision::NEWEST);
                write_params(json, &Object::EMPTY, &[], Some(&config), None, None);
            }
            Owed::Initialize(_, revision) => {
                json.set_revision(revision).begin_object().member("protocolVersion", revision);
                json.member("capabilities", config.declaration());
                json.member("clientInfo", config.info()).end();
            }
            Owed::SetLevel(_, level) => _ = json.begin_object().member("level", level).end(),
            Owed::Initialized => {}
        });
        let message = match &owed {
            Owed::Discover(id) => Outgoing::request(id, Method::Discover).with(&params),
            Owed::Initialize(id, _) => Outgoing::request(id, Method::Initialize).with(&params),
            Owed::SetLevel(id, _) => Outgoing::request(id, Method::SetLevel).with(&params),
            Owed::Initialized => Outgoing::notification(Method::Initialized),
        };
        let flow = self.outbox.write(Author::Opening(owed), &message, None, encoder)?;
        if flow == Flow::Done && self.opening.owed == Some(owed) {
            self.opening.owed = None;
            if owed == Owed::Initialized {
                self.owe_log_level();
            }
        }
        Ok(flow)
    }

    /// Takes the answer to one of the session's own requests. Any other is `Err`.
    pub(super) fn opening_answer<'m>(
        &mut self,
        id: u64,
        answer: Answer<'m>,
    ) -> Result<Option<ClientEvent<'m>>, ()> {
        let is = |slot: &mut u64| id != 0 && *slot == id && core::mem::take(slot) == id;
        let (signal, answer) = if self.opening.probes.iter_mut().any(is) {
            self.judge_probe(answer)
        } else if is(&mut self.opening.initialize) {
            // Only the probes have a say in what follows these phases.
            if matches!(self.phase, Phase::Retrying | Phase::Ready) {
                return Ok(None);
            }
            self.judge_initialize(answer)
        } else {
            return if is(&mut self.opening.set_level) && answer.is_ok() {
                Ok(None)
            } else {
                Err(())
            };
        };
        Ok(match (self.signal(signal), answer) {
            (Some(Phase::Closed), Err(failure)) => Some(ClientEvent::Closed(failure)),
            (Some(_), Ok(description)) => {
                let revision =
                    if signal == Signal::Agreed { self.revision } else { Revision::NEWEST };
                let declared = description.get("capabilities").and_then(Object::of);
                self.server = Capabilities::read(declared.unwrap_or(Object::EMPTY), revision);
                Some(ClientEvent::Described(description))
            }
            _ => None,
        })
    }

    fn judge_probe<'m>(&mut self, answer: Answer<'m>) -> (Signal, Answer<'m>) {
        let listed = match answer {
            Ok(result) => match result.required::<Array<'_>>("supportedVersions") {
                Ok(listed) => listed,
                Err(error) => return (Signal::NotUnderstood, Err(Failure::Invalid(error))),
            },
            Err(Failure::Rejected(error)) if is_stateless_era(error) => match supported(error) {
                Some(listed) => listed,
                None => return (Signal::ProbeRefused, answer),
            },
            Err(_) => return (Signal::NotUnderstood, answer),
        };
        let signal = match newest_of(listed) {
            Some(Revision::NEWEST) if answer.is_ok() => return (Signal::Discovered, answer),
            Some(Revision::NEWEST) => return (Signal::StatelessOnly, answer),
            Some(legacy) => {
                self.opening.listed = Some(legacy);
                Signal::LegacyOnly
            }
            None => Signal::ProbeRefused,
        };
        (signal, Err(Failure::Mismatch { ours: Revision::NEWEST, theirs: listed.as_value() }))
    }

    fn judge_initialize<'m>(&mut self, answer: Answer<'m>) -> (Signal, Answer<'m>) {
        let ours = self.revision;
        let mismatch = |theirs| Err(Failure::Mismatch { ours, theirs });
        match answer {
            Ok(result) => {
                let theirs = match result.required::<Value<'_>>("protocolVersion") {
                    Ok(theirs) => theirs,
                    Err(error) => return (Signal::Refused, Err(Failure::Invalid(error))),
                };
                let pinned = self.config.revision;
                match Str::of(theirs).and_then(Revision::named) {
                    Some(offer) if !offer.is_stateless() && pinned.is_none_or(|it| it == offer) => {
                        self.revision = offer;
                        (Signal::Agreed, answer)
                    }
                    _ => (Signal::Refused, mismatch(theirs)),
                }
            }
            Err(Failure::Rejected(error)) => match supported(error) {
                Some(listed) if newest_of(listed) == Some(Revision::NEWEST) => {
                    (Signal::StatelessOnly, mismatch(listed.as_value()))
                }
                Some(listed) => (Signal::Refused, mismatch(listed.as_value())),
                None if is_stateless_era(error) || error.code() == code::METHOD_NOT_FOUND => {
                    (Signal::StatelessOnly, answer)
                }
                None => (Signal::Refused, answer),
            },
            Err(_) => (Signal::Refused, answer),
        }
    }
}

fn is_stateless_era(error: ErrorResponse<'_>) -> bool {
    (code::UNSUPPORTED_VERSION..=code::HEADER_MISMATCH).contains(&error.code())
}

/// The revisions that an error says the server speaks.
fn supported(error: ErrorResponse<'_>) -> Option<Array<'_>> {
    Array::of(Object::of(error.data()?)?.get("supported")?)
}

fn newest_of(listed: Array<'_>) -> Option<Revision> {
    listed.items().filter_map(Str::of).filter_map(Revision::named).max()
}
