//! Gathers a handler's input from a client of the `initialize` era.
//!
//! The call waits in its slot's share of the notes: first the requests to be sent, then a copy of
//! the call that ends in an open `inputResponses`. The requests go out one at a time and each
//! answer is appended. After the last, the copy is fed to the decoder, exactly as a stateless
//! client would have sent it again; so handlers see one way of working in both eras.

use super::desk::{Desk, share};
use super::job::Scene;
use super::{Call, Server, Ticket};
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::frame::Decoder;
use crate::json::{Members, Object, Value, Writer};
use crate::mcp::Revision;
use crate::rpc::{Fault, Id, Message, Shape};
use crate::session::{Note, Problem, Purpose, Stage, put_response_head};

/// A handler that asks again for ever, with no request to wait for, would hold the server.
const MOST_ROUNDS: u8 = 32;
/// Long enough for a person to fill in a form.
const DEFAULT_TIMEOUT_MS: u32 = 10 * 60 * 1000;
const CLOSING: &[u8] = b"}}}\n";

pub(super) struct Hooks<S> {
    pub(super) start_owed: fn(&mut Desk<'_, S>) -> bool,
    /// Says whether the item was an awaited response.
    pub(super) take_response: fn(&mut Desk<'_, S>, &Result<Message<'_>, Fault<'_>>) -> bool,
    /// Says whether a call that has been cancelled was one that waited for input.
    pub(super) cancel: fn(&mut Desk<'_, S>, Ticket) -> bool,
    /// Puts a call that has all its answers in the decoder, and says whether there was one.
    pub(super) resume: fn(&mut Desk<'_, S>, &mut Decoder<'_>) -> bool,
}

pub(super) struct Rounds<'a, S> {
    pub(super) notes: &'a mut [u8],
    pub(super) hooks: Option<&'a Hooks<S>>,
    /// The slot that the call in the decoder has just left, which has its progress and rounds.
    pub(super) resumed: Option<u8>,
    last_id: u32,
    timeout_ms: u32,
    /// Our requests whose answers are no longer wanted. Telling the client is a courtesy, so one
    /// that finds no room here is not told.
    withdrawn: heapless::Vec<u32, 4, u8>,
}

impl<S> Rounds<'_, S> {
    pub(super) fn new() -> Self {
        Self {
            notes: &mut [],
            hooks: None,
            resumed: None,
            last_id: 0,
            timeout_ms: DEFAULT_TIMEOUT_MS,
            withdrawn: heapless::Vec::new(),
        }
    }

    pub(super) fn forget_client(&mut self) {
        self.withdrawn.clear();
        self.resumed = None;
    }

    pub(super) fn next_id(&mut self) -> u32 {
        self.last_id = self.last_id.checked_add(1).unwrap_or(1);
        self.last_id
    }

    fn withdraw(&mut self, note: &mut Note) {
        if note.awaited != 0 {
            self.withdrawn.push(core::mem::take(&mut note.awaited)).ok();
        }
    }
}

impl<'a, S> Server<'a, S> {
    /// Gives the [slots](Self::with_slots) room, in equal shares, for what a call must keep while
    /// it waits. To [ask](Call::ask) a client of the `initialize` era, that is the call's
    /// arguments, the requests and their answers; to defer the read of a template, its URI.
    #[must_use]
    pub fn with_notes(mut self, notes: &'a mut [u8]) -> Self {
        self.desk.rounds.notes = notes;
        self.desk.rounds.hooks =
            Some(const { &Hooks { start_owed, take_response, cancel, resume } });
        self
    }

    /// How long a client may take over a request for input. Ten minutes by default.
    #[must_use]
    pub fn with_input_timeout_ms(mut self, milliseconds: u32) -> Self {
        self.desk.rounds.timeout_ms = milliseconds;
        self
    }

    /// Tells the time, in milliseconds from any start. Only requests for input time out, so a
    /// server that never asks needs no clock.
    pub fn tick(&mut self, now_ms: u64) {
        let Desk { session, rounds, .. } = &mut self.desk;
        for slot in
            session.calls.slots_mut().filter(|it| it.stage == Stage::Asking && it.note.awaited != 0)
        {
            if slot.note.deadline == 0 {
                slot.note.deadline = now_ms.saturating_add(rounds.timeout_ms.into()).max(1);
            } else if now_ms >= slot.note.deadline {
                slot.note.failure = Some(&"the request for the client's input timed out");
                rounds.withdraw(&mut slot.note);
            }
        }
    }
}

impl<S> Desk<'_, S> {
    /// All of a slot's share of the notes.
    pub(super) fn note_range(&self, slot: usize) -> core::ops::Range<usize> {
        share(self.rounds.notes.len(), self.session.calls.slots().len(), slot)
    }
}

/// Moves a call whose draft asks for input into a slot.
pub(super) fn park<S>(call: &mut Call<'_, S>) -> Result {
    let request = call.brief.request.ok_or(error!(Misuse, "only a request can ask"))?;
    // A second slot would owe the request a second reply.
    if call.ticket.is_some() {
        return Err(error!(Misuse, "a deferred call cannot also ask for input"));
    }
    if call.rounds >= MOST_ROUNDS {
        return Err(error!(Full, "the handler has asked for input too many times"));
    }
    if call.notes.is_empty() {
        return Err(error!(Unsupported, "asking a client of this revision needs slots and notes"));
    }
    let ticket = call.calls.defer(request.id(), &call.brief.grant)?;
    call.ticket = Some(ticket);
    let range = share(call.notes.len(), call.calls.slots().len(), ticket.slot());
    let mut json = Writer::new(core::mem::take(&mut call.notes).get_mut(range).unwrap_or_default());

    let asked =
        |key| Members::stored(call.draft()).find(|(name, _)| *name == key).map(|(_, value)| value);
    let requests =
        asked("inputRequests").map_or(&[][..], |it| it.bytes().within(1..it.bytes().len() - 1));
    json.put(requests);
    put_response_head(&mut json, Some(request.id()));
    json.put(br#""method":"#);
    json.put_value(&request.method(), 1);
    json.put(br#","params":{"#);
    let [name, uri, arguments, meta] = request.params().pick(["name", "uri", "arguments", "_meta"]);
    let kept = [
        ("name", name),
        ("uri", uri),
        ("arguments", arguments),
        ("requestState", asked("requestState")),
    ];
    for (key, value) in kept {
        put_member(&mut json, key, value);
    }
    json.put(br#""_meta":{"#);
    // What was dropped from `_meta` for its length was of no use, and cannot be copied.
    let is_whole = |value: &Value<'_>| !value.bytes().contains(&crate::json::STUB);
    let members = meta.and_then(Object::of).unwrap_or(Object::EMPTY).members();
    for (index, (key, value)) in members.filter(|(_, value)| is_whole(value)).enumerate() {
        json.put(if index > 0 { b"," } else { b"" });
        json.put_value(&key, 3);
        json.put_byte(b':');
        json.put_value(&value, 3);
    }
    json.put(br#"},"inputResponses":{"#);
    let (length, requests_end) = (json.fitted().map_err(in_notes)? as u32, requests.len() as u32);

    let slot = call.calls.deferred(ticket)?;
    (slot.stage, slot.purpose) = (Stage::Asking, call.brief.purpose);
    slot.note = Note { length, requests_end, rounds: call.rounds + 1, ..Note::EMPTY };
    call.job.draft = call.first_draft();
    Ok(())
}

fn put_member(json: &mut Writer<'_>, key: &str, value: Option<Value<'_>>) {
    if let Some(value) = value {
        json.put_value(&key, 2);
        json.put_byte(b':');
        json.put_value(&value, 2);
        json.put_byte(b',');
    }
}

fn in_notes(error: Error) -> Error {
    match error.needed() {
        Some(needed) => {
            error!(Overflow, "a slot's share of the notes is too small; bytes needed: ")
                .with_number(needed)
        }
        None => error,
    }
}

fn start_owed<S>(desk: &mut Desk<'_, S>) -> bool {
    let Desk { session, rounds, job, .. } = desk;
    let is_closing = session.is_closing;
    let revision = session.revision().unwrap_or(Revision::NEWEST_LEGACY);
    if let Some(id) = rounds.withdrawn.pop() {
        job.count = id as usize;
        job.start_notice(None, revision, |scene, json| {
            json.put(
                br#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"#,
            );
            json.put_unsigned(scene.job().count as u64);
            json.put(b"}}");
        });
        return true;
    }
    let is_ready = session.is_ready();
    for (index, slot) in
        session.calls.slots_mut().enumerate().filter(|(_, it)| it.stage == Stage::Asking)
    {
        let ended = is_closing.then_some(&"the input ended before the client answered");
        if let Some(failure) = slot.note.failure.or(ended) {
            slot.stage = Stage::Free;
            job.address(slot.id.get(), slot.terms.revision);
            match (slot.purpose, Error::failed(failure)) {
                (Purpose::Tool, error) => job.fail_tool(&error),
                (_, error) => job.refuse(Problem::Internal(error)),
            }
            return true;
        }
        if is_ready && slot.note.awaited == 0 && slot.note.next < slot.note.requests_end {
            (slot.note.awaited, slot.note.deadline) = (rounds.next_id(), 0);
            job.start_notice(None, revision, render_request);
            (job.entry, job.count) = (index, slot.note.awaited as usize);
            // The slot moves on if the answer overtakes the request's last bytes.
            (job.draft.requests_at, job.draft.items) = (slot.note.next, slot.note.requests_end);
            return true;
        }
    }
    false
}

fn render_request<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    let job = scene.job();
    let note = scene.desk.rounds.notes.within(scene.desk.note_range(job.entry));
    json.put(br#"{"jsonrpc":"2.0","id":"#);
    json.put_unsigned(job.count as u64);
    json.put_byte(b',');
    let requests = note.within(job.draft.requests_at as usize..job.draft.items as usize);
    if let Some((_, request)) = Members::stored(requests).next() {
        json.put(request.bytes().after(1));
    }
}

fn take_response<S>(desk: &mut Desk<'_, S>, item: &Result<Message<'_>, Fault<'_>>) -> bool {
    let (id, result) = match item {
        Ok(Message::Response(response)) => (Some(response.id()), Ok(response.result())),
        Ok(Message::Error(error)) => {
            (error.id(), Err(&"the client refused the request for its input"))
        }
        Err(fault) if fault.shape() == Shape::Response => {
            (fault.id(), Err(&"the client's input could not be read"))
        }
        _ => return false,
    };
    let id = id.and_then(Id::as_counter).filter(|&id| id != 0);
    let awaits = |slot: &crate::session::ServerSlot| {
        slot.stage == Stage::Asking && Some(slot.note.awaited.into()) == id
    };
    let Some(index) = desk.session.calls.slots().position(awaits) else { return false };
    let range = desk.note_range(index);
    let (Some(slot), Some(bytes)) =
        (desk.session.calls.slot(index), desk.rounds.notes.get_mut(range))
    else {
        return false;
    };
    slot.note.awaited = 0;
    slot.note.failure =
        result.and_then(|result| append_answer(&mut slot.note, bytes, result)).err();
    true
}

fn append_answer(
    note: &mut Note,
    bytes: &mut [u8],
    result: Value<'_>,
) -> Result<(), &'static &'static str> {
    let (written, room) = bytes.halves_mut(note.length as usize);
    let mut requests =
        Members::stored(written.within(note.next as usize..note.requests_end as usize));
    let mut json = Writer::new(room);
    if let Some((key, _)) = requests.next() {
        json.put(if note.next > 0 { b"," } else { b"" });
        json.put_value(&key, 3);
        json.put_byte(b':');
        json.put_value(&result, 3);
    }
    note.length +=
        json.fitted().map_err(|_| &"the client's input is too long for the server's buffers")?
            as u32;
    note.next = note.requests_end - requests.rest().len() as u32;
    Ok(())
}

fn cancel<S>(desk: &mut Desk<'_, S>, ticket: Ticket) -> bool {
    let slot = desk.session.calls.slot(ticket.slot()).filter(|slot| slot.note.rounds > 0);
    slot.map(|slot| desk.rounds.withdraw(&mut slot.note)).is_some()
}

fn resume<S>(desk: &mut Desk<'_, S>, decoder: &mut Decoder<'_>) -> bool {
    let is_answered = |slot: &crate::session::ServerSlot| {
        slot.stage == Stage::Asking
            && slot.note.failure.is_none()
            && slot.note.next == slot.note.requests_end
    };
    let Some(index) = desk.session.calls.slots().position(is_answered) else { return false };
    let range = desk.note_range(index);
    let Some(slot) = desk.session.calls.slot(index) else { return false };
    slot.stage = Stage::Free;
    desk.rounds.resumed = Some(index as u8);
    let call = desk
        .rounds
        .notes
        .within(range)
        .within(slot.note.requests_end as usize..slot.note.length as usize);
    decoder.advance(&mut { call }, None);
    decoder.advance(&mut { CLOSING }, None)
}
