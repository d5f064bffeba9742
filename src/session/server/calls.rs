//! The table of calls that are waiting for their reply.

use super::terms::{Admission, Terms};
use crate::error::{Error, Result, error};
use crate::rpc::{Id, KeptId};

/// Names a deferred call, so that it can be answered later. Once the call has been answered or
/// cancelled, using its ticket fails with [`Stale`](crate::ErrorKind::Stale), even if another call
/// has taken its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(u32);

impl Ticket {
    /// The ticket as a number, which is never zero, to keep where a `Ticket` cannot go.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The ticket with these [bits](Self::to_bits). Any other number gives a stale one.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The index of the slot in which the call waits. Use it to index a table of your own, as long
    /// as the array of slots, that holds each call's work.
    pub const fn slot(self) -> usize {
        self.0 as u8 as usize
    }

    /// The next ticket for a slot. Above the slot's byte is a count that skips zero.
    fn next(self, slot: usize) -> Self {
        Self((self.0 & !0xFF).checked_add(0x100).unwrap_or(0x100) | slot as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Free,
    /// The application holds the ticket.
    Deferred,
    /// The server is gathering the client's input, and will run the handler again.
    Asking,
}

/// What a call is for, which decides the shape of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Tool,
    Resource,
    Prompt,
    Completion,
    /// A method that the service's fallback handles.
    Other,
}

/// What a call is for: the tool, resource or prompt at an index of its table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub(crate) purpose: Purpose,
    pub(crate) index: usize,
}

impl Target {
    pub(crate) const NONE: Self = Self { purpose: Purpose::Other, index: 0 };
}

/// The memory for one deferred call. Give an array of these to
/// [`Server::with_slots`](crate::server::Server::with_slots) or
/// [`ServerSession::new`](super::ServerSession::new). At most 256 are used.
#[derive(Clone, Debug)]
pub struct ServerSlot {
    pub(crate) stage: Stage,
    /// That of the last call that it took.
    ticket: Ticket,
    pub(crate) id: KeptId,
    pub(crate) progress_token: KeptId,
    /// The rank of the last progress sent.
    pub(crate) progress: u64,
    pub(crate) terms: Terms,
    /// The two halves of its [`Target`], which apart take less memory.
    pub(crate) purpose: Purpose,
    index: usize,
    pub(crate) note: Note,
}

/// What a slot's share of the server's notes holds; see [`Stage::Asking`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Note {
    pub(crate) length: u32,
    /// Where the requests that are still unanswered start and end.
    pub(crate) next: u32,
    pub(crate) requests_end: u32,
    /// The id of the request that is out, or zero.
    pub(crate) awaited: u32,
    /// When that request times out; zero until the time is known.
    pub(crate) deadline: u64,
    /// How many times the handler has asked.
    pub(crate) rounds: u8,
    pub(crate) failure: Option<&'static &'static str>,
}

impl Note {
    pub(crate) const EMPTY: Self = Self {
        length: 0,
        next: 0,
        requests_end: 0,
        awaited: 0,
        deadline: 0,
        rounds: 0,
        failure: None,
    };
}

impl ServerSlot {
    /// A slot with no call in it.
    pub const EMPTY: Self = Self::empty();

    pub(crate) fn target(&self) -> Target {
        Target { purpose: self.purpose, index: self.index }
    }

    const fn empty() -> Self {
        Self {
            stage: Stage::Free,
            ticket: Ticket(0),
            id: KeptId::none(),
            progress_token: KeptId::none(),
            progress: 0,
            terms: Terms::BARE,
            purpose: Purpose::Other,
            index: 0,
            note: Note::EMPTY,
        }
    }
}

impl Default for ServerSlot {
    /// [`EMPTY`](Self::EMPTY), with no copy of it in flash.
    fn default() -> Self {
        Self::empty()
    }
}

pub(super) const fn stale() -> Error {
    error!(Stale, "the call has ended")
}

#[derive(Debug, Default)]
pub(crate) struct Calls<'a>(&'a mut [ServerSlot]);

impl<'a> Calls<'a> {
    pub(crate) fn new(slots: &'a mut [ServerSlot]) -> Self {
        let usable = slots.len().min(256);
        let mut calls = Self(slots.get_mut(..usable).unwrap_or_default());
        calls.clear();
        calls
    }

    pub(crate) fn reborrow(&mut self) -> Calls<'_> {
        Calls(self.0)
    }

    pub(crate) fn slots(&self) -> core::slice::Iter<'_, ServerSlot> {
        self.0.iter()
    }

    pub(crate) fn slots_mut(&mut self) -> core::slice::IterMut<'_, ServerSlot> {
        self.0.iter_mut()
    }

    pub(crate) fn slot(&mut self, index: usize) -> Option<&mut ServerSlot> {
        self.0.get_mut(index)
    }

    pub(super) fn clear(&mut self) {
        for slot in &mut *self.0 {
            slot.stage = Stage::Free;
        }
    }

    pub(crate) fn defer(
        &mut self,
        id: Id<'_>,
        admission: &Admission<'_>,
        target: Target,
    ) -> Result<Ticket> {
        if admission.is_batched {
            return Err(error!(Unsupported, "a call in a batch must be answered at once"));
        }
        if self.0.is_empty() {
            return Err(error!(
                Full,
                "no call can wait: set up with_slots or mcpline_server_slots"
            ));
        }
        let free = self.0.iter_mut().enumerate().find(|(_, slot)| slot.stage == Stage::Free);
        let (index, slot) = free.ok_or(error!(Full, "too many calls are in flight"))?;
        if !slot.id.set(Some(id)) || !slot.progress_token.set(admission.progress_token) {
            return Err(error!(Full, "an id or progress token of over 64 bytes cannot be kept"));
        }
        (slot.stage, slot.terms, slot.progress) = (Stage::Deferred, admission.terms, 0);
        (slot.purpose, slot.index) = (target.purpose, target.index);
        (slot.note, slot.ticket) = (Note::EMPTY, slot.ticket.next(index));
        Ok(slot.ticket)
    }

    #[inline(always)]
    pub(crate) fn deferred(&mut self, ticket: Ticket) -> Result<&mut ServerSlot> {
        self.awaiting(ticket).ok_or(stale())
    }

    #[inline(never)]
    fn awaiting(&mut self, ticket: Ticket) -> Option<&mut ServerSlot> {
        self.slot(ticket.slot())
            .filter(|slot| slot.stage == Stage::Deferred && slot.ticket == ticket)
    }

    /// The index of the slot whose call in flight has this id.
    pub(super) fn position(&self, id: Id<'_>) -> Option<usize> {
        self.slots().position(|slot| slot.stage != Stage::Free && slot.id.is(id))
    }

    pub(super) fn cancel(&mut self, id: Id<'_>) -> Option<Ticket> {
        let slot = self.slot(self.position(id)?)?;
        slot.stage = Stage::Free;
        Some(slot.ticket)
    }
}
