//! Gathers a handler's input from a client that used `initialize`.
//!
//! A call that has asked waits in its slot's share of the notes, as `call::park` left it. Its
//! requests go out one at a time, and each answer is appended to the copy of the call. After the
//! last, the copy is fed to the decoder, exactly as a stateless client would have sent it again.
//! So handlers see one way of working with every client.

use crate::bytes::Clamped;
use crate::error::Error;
use crate::frame::Decoder;
use crate::json::{Members, Value, Writer};
use crate::rpc::{Id, Message, Shape, put_head};
use crate::server::output::{Content, Outbound, Part};
use crate::server::state::{Notes, State};
use crate::session::template::template;
use crate::session::{Note, Problem, Purpose, Received, ServerSlot, Stage, Ticket};

/// Ends the copy of a call.
const CLOSING: &[u8] = b"}}}\n";

/// What only a server with notes links.
pub(in crate::server) struct Hooks {
    /// Starts a message that a waiting call needs, and says whether there was one.
    pub(in crate::server) start_owed: fn(&mut State<'_>, &mut Outbound) -> bool,
    /// Says whether a line was a response that a call waited for.
    pub(in crate::server) take_response: fn(&mut State<'_>, &Received<'_>) -> bool,
    /// Says whether a call that has been cancelled was one that waited for input.
    pub(in crate::server) cancel: fn(&mut State<'_>, Ticket) -> bool,
    /// Puts a call that has all its answers in the decoder, and says whether there was one.
    pub(in crate::server) resume: fn(&mut State<'_>, &mut Decoder<'_>) -> bool,
}

pub(in crate::server) const HOOKS: &Hooks = &Hooks { start_owed, take_response, cancel, resume };

const REQUEST: &Part = &Part::of_body(|context, json| {
    let Content::InputRequest { id, slot, offset } = context.message.content else { return };
    let note = context.state.notes.bytes.within(context.state.note_range(slot));
    let mut digits = [0; 10];
    let mut id_text = Writer::new(&mut digits);
    id_text.put_unsigned(id.into());
    let length = id_text.length();
    put_head(json, digits.head(length));
    // The note goes on with bytes that nobody has written, so only a key and a value are taken.
    let rest = &mut note.after(offset as usize);
    if let Some(request) = Value::take_stored(rest).and_then(|_| Value::take_stored(rest)) {
        json.put(request.bytes().after(1));
    }
});

const WITHDRAWAL: &Part = &Part::new(
    template!(r#"<notification>cancelled","params":{"requestId":<body>}}"#),
    |context, json| {
        if let Content::Withdrawal(id) = context.message.content {
            json.put_unsigned(id.into());
        }
    },
);

/// Starts the clock for each request that is out, and fails the calls whose time has run out.
pub(in crate::server) fn tick(state: &mut State<'_>, now_ms: u64) {
    let State { session, notes, .. } = state;
    for slot in
        session.calls.slots_mut().filter(|it| it.stage == Stage::Asking && it.note.awaited != 0)
    {
        if slot.note.deadline == 0 {
            slot.note.deadline = now_ms.saturating_add(notes.timeout_ms.into()).max(1);
        } else if now_ms >= slot.note.deadline {
            slot.note.failure = Some(&"the request for the client's input timed out");
            withdraw(notes, &mut slot.note);
        }
    }
}

fn withdraw(notes: &mut Notes<'_>, note: &mut Note) {
    if note.awaited != 0 {
        notes.withdrawn.push(core::mem::take(&mut note.awaited)).ok();
    }
}

fn start_owed(state: &mut State<'_>, message: &mut Outbound) -> bool {
    let State { session, notes, is_closing, .. } = state;
    if let Some(id) = notes.withdrawn.pop() {
        message.start_notice(None, WITHDRAWAL);
        message.content = Content::Withdrawal(id);
        return true;
    }
    let is_ready = session.is_ready();
    let slots = session.calls.slots_mut().enumerate();
    for (index, slot) in slots.filter(|(_, it)| it.stage == Stage::Asking) {
        let note = &mut slot.note;
        let ended = is_closing.then_some(&"the input ended before the client answered");
        if let Some(failure) = note.failure.or(ended) {
            slot.stage = Stage::Free;
            message.address(slot.id.get(), slot.terms.revision, &[]);
            match (slot.purpose, Error::failed(failure)) {
                (Purpose::Tool, error) => message.fail_tool(&error),
                (_, error) => message.refuse(&Problem::internal(error)),
            }
            return true;
        }
        if is_ready && note.awaited == 0 && note.next < note.requests_end {
            (note.awaited, note.deadline) = (notes.next_id(), 0);
            message.start_notice(None, REQUEST);
            // The slot moves on if the answer overtakes the request's last bytes.
            message.content =
                Content::InputRequest { id: note.awaited, slot: index, offset: note.next };
            return true;
        }
    }
    false
}

fn take_response(state: &mut State<'_>, received: &Received<'_>) -> bool {
    let (id, result) = match received {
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
    let awaits =
        |slot: &ServerSlot| slot.stage == Stage::Asking && Some(slot.note.awaited.into()) == id;
    let Some(index) = state.session.calls.slots().position(awaits) else { return false };
    let range = state.note_range(index);
    let (Some(slot), Some(bytes)) =
        (state.session.calls.slot(index), state.notes.bytes.get_mut(range))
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
        json.put_quoted(key);
        json.put_byte(b':');
        json.put_value(&result, 3);
    }
    let length =
        json.fitted().or(Err(&"the client's input is too long for the server's buffers"))?;
    note.length += length as u32;
    note.next = note.requests_end - requests.rest().len() as u32;
    Ok(())
}

fn cancel(state: &mut State<'_>, ticket: Ticket) -> bool {
    let slot = state.session.calls.slot(ticket.slot()).filter(|slot| slot.note.rounds > 0);
    slot.map(|slot| withdraw(&mut state.notes, &mut slot.note)).is_some()
}

fn resume(state: &mut State<'_>, decoder: &mut Decoder<'_>) -> bool {
    let is_answered = |ServerSlot { stage, note, .. }: &ServerSlot| {
        *stage == Stage::Asking && note.failure.is_none() && note.next == note.requests_end
    };
    let Some(index) = state.session.calls.slots().position(is_answered) else { return false };
    let range = state.note_range(index);
    let Some(slot) = state.session.calls.slot(index) else { return false };
    slot.stage = Stage::Free;
    state.notes.resumed = Some(index as u8);
    let Note { requests_end, length, .. } = slot.note;
    let mut call = state.notes.bytes.within(range).within(requests_end as usize..length as usize);
    decoder.advance(&mut call, None);
    decoder.advance(&mut { CLOSING }, None)
}
