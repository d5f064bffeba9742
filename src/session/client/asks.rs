//! The table of the server's requests that we have yet to answer.

use super::outbox::Author;
use super::{ClientEvent, ClientSession, Stray, rules};
use crate::error::{Result, error};
use crate::frame::{Encoder, Flow};
use crate::json::{Kind, Object, Str, ToJson, from_fn};
use crate::mcp::{Method, Revision};
use crate::rpc::{Id, KeptId, Message, Outgoing, Request, code};

/// Something that the server needs from the client: elicitation, sampling or the roots. It is the
/// same whether it came as a request or inside an `input_required` result.
#[derive(Clone, Copy, Debug)]
pub struct Ask<'m> {
    pub(super) method: Str<'m>,
    pub(super) params: Object<'m>,
}

impl<'m> Ask<'m> {
    /// The method's name, which compares with a [`Method`].
    pub fn method(&self) -> Str<'m> {
        self.method
    }

    /// The parameters.
    pub fn params(&self) -> Object<'m> {
        self.params
    }
}

/// Names a request of the server's until it is answered or withdrawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AskId(u32);

impl AskId {
    /// The id with this number. A session ignores one that it does not know.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The number, which is not the id on the wire.
    pub const fn get(self) -> u32 {
        self.0
    }
}

/// The memory for one request from the server that has not been answered yet. Give an array of
/// these to [`ClientSession::new`].
#[derive(Clone, Debug)]
pub struct AskSlot {
    serial: AskId,
    id: KeptId,
    batch: Option<u32>,
    duty: Duty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Duty {
    None,
    /// The application is to answer.
    Asked,
    Pong,
    Refusal(i64, &'static str),
}

impl AskSlot {
    /// An unused slot.
    pub const EMPTY: Self =
        Self { serial: AskId(0), id: KeptId::none(), batch: None, duty: Duty::None };

    fn is_owed(&self) -> bool {
        matches!(self.duty, Duty::Pong | Duty::Refusal(..))
    }
}

impl ClientSession<'_> {
    /// Writes as much of the result for a [`ClientEvent::Asked`] as `encoder` has room for. Pass
    /// the same `result` until it is [`Flow::Done`].
    ///
    /// Fails with [`Stale`](crate::ErrorKind::Stale) if the request was withdrawn. After any other
    /// error it is still to be answered or [refused](Self::refuse).
    pub fn answer(
        &mut self,
        ask: AskId,
        result: &dyn ToJson,
        encoder: &mut Encoder<'_>,
    ) -> Result<Flow> {
        if !self.is_asked(ask) {
            return Err(error!(Stale, "the request has been answered or withdrawn"));
        }
        self.flush(encoder)?;
        let result = from_fn(|json| json.of_kind(Kind::Object, result, "result"));
        self.respond(Author::Answer(ask), ask, &result, encoder)
    }

    /// Answers a [`ClientEvent::Asked`] with an error, which [`poll`](Self::poll) writes. Says
    /// whether the request was still open.
    pub fn refuse(&mut self, ask: AskId, code: i64, message: &'static str) -> bool {
        let mut slots = self.asks.iter_mut();
        let slot = slots.find(|slot| slot.serial == ask && slot.duty == Duty::Asked);
        slot.map(|slot| slot.duty = Duty::Refusal(code, message)).is_some()
    }

    pub(super) fn is_asked(&self, ask: AskId) -> bool {
        self.asks.iter().any(|slot| slot.serial == ask && slot.duty == Duty::Asked)
    }

    pub(super) fn take_request<'m>(&mut self, request: Request<'m>) -> Option<ClientEvent<'m>> {
        let (id, ask) = (request.id(), Ask { method: request.method(), params: request.params() });
        let is_taken = |slot: &AskSlot| slot.duty == Duty::Asked && slot.id.get() == Some(id);
        let free = self.asks.iter().filter(|slot| slot.duty == Duty::None).count();
        let duty = match self.revision() {
            _ if self.asks.iter().any(is_taken) => {
                Duty::Refusal(code::INVALID_REQUEST, "the id is in use")
            }
            _ if ask.method == Method::Ping => Duty::Pong,
            None => Duty::Refusal(code::INVALID_REQUEST, "initialize has not been answered"),
            Some(revision) => match rules::check_ask(ask, revision, &self.config) {
                Err((code, error)) => Duty::Refusal(code, error.reason()),
                Ok(()) if free < 2 => Duty::Refusal(code::INTERNAL_ERROR, "the client is busy"),
                Ok(()) => Duty::Asked,
            },
        };
        let message = Message::Request(request);
        match (self.owe(Some(id), duty), duty) {
            (Some(serial), Duty::Asked) => Some(ClientEvent::Asked(serial, ask)),
            (Some(_), Duty::Pong) => None,
            (Some(_), _) => Some(ClientEvent::Stray(Stray::Refused(message))),
            (None, _) => Some(ClientEvent::Stray(Stray::Unanswered(message))),
        }
    }

    /// Notes that a request needs a response, if it can be given one.
    pub(super) fn owe(&mut self, id: Option<Id<'_>>, duty: Duty) -> Option<AskId> {
        let can_respond = match self.revision() {
            _ if self.phase.is_over() => false,
            Some(revision) if revision.is_stateless() => false,
            // Older revisions have no response without an id.
            Some(revision) => id.is_some() || revision >= Revision::V2025_11_25,
            None => true,
        };
        let slot = self.asks.iter_mut().find(|slot| slot.duty == Duty::None && can_respond)?;
        slot.id.set(id).then_some(())?;
        self.last_serial = self.last_serial.wrapping_add(1);
        (slot.serial, slot.batch, slot.duty) = (AskId(self.last_serial), self.open_batch, duty);
        Some(slot.serial)
    }

    /// Takes the server's cancellation. An answer that has begun to go out is finished.
    pub(super) fn withdraw(&mut self, id: Id<'_>) -> Option<ClientEvent<'static>> {
        let mut slots = self.asks.iter_mut();
        let slot = slots.find(|slot| slot.duty == Duty::Asked && slot.id.get() == Some(id))?;
        (self.outbox.author() != Some(Author::Answer(slot.serial))).then(|| {
            slot.duty = Duty::None;
            ClientEvent::Withdrawn(slot.serial)
        })
    }

    /// The oldest response that is owed. An open array holds the wire, so a batch's waits until
    /// the application has nothing more to add, or opens the array itself.
    pub(super) fn next_reply(&self) -> Option<Author> {
        let is_due = |slot: &&AskSlot| {
            slot.is_owed() && slot.batch.is_none_or(|batch| !self.awaits_more(batch))
        };
        self.asks.iter().filter(is_due).map(|slot| slot.serial).min().map(Author::Reply)
    }

    pub(super) fn next_in_array(&self, batch: u32) -> Option<Author> {
        let owed = self.asks.iter().find(|slot| slot.is_owed() && slot.batch == Some(batch));
        let end = (!self.awaits_more(batch)).then_some(Author::ArrayEnd);
        owed.map(|slot| Author::Reply(slot.serial)).or(end)
    }

    fn awaits_more(&self, batch: u32) -> bool {
        self.open_batch == Some(batch)
            || self.asks.iter().any(|slot| slot.duty == Duty::Asked && slot.batch == Some(batch))
    }

    pub(super) fn write_reply(&mut self, ask: AskId, encoder: &mut Encoder<'_>) -> Result<Flow> {
        self.respond(Author::Reply(ask), ask, &Object::EMPTY, encoder)
    }

    fn respond(
        &mut self,
        author: Author,
        ask: AskId,
        result: &dyn ToJson,
        encoder: &mut Encoder<'_>,
    ) -> Result<Flow> {
        let slot = self.asks.iter_mut().find(|slot| slot.serial == ask && slot.duty != Duty::None);
        let stale = error!(Stale, "the request has been answered or withdrawn");
        let slot = slot.ok_or(stale)?;
        let id = slot.id.get();
        let message = match slot.duty {
            Duty::Refusal(code, text) => Outgoing::error(id.as_ref().map(|id| id as _), code, text),
            _ => Outgoing::result(id.as_ref().ok_or(stale)?, result),
        };
        let flow = self.outbox.respond(author, &message, slot.batch, encoder)?;
        if flow == Flow::Done {
            slot.duty = Duty::None;
        }
        Ok(flow)
    }
}
