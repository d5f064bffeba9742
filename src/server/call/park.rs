//! Lets a call wait for input from a client that used `initialize`.
//!
//! The call waits in its slot's share of the notes: first the requests to be sent, then a copy of
//! the call that ends in an open `inputResponses`. `methods::input_requests` does the rest.

use super::Exchange;
use super::ask::{ANSWERS, REQUESTS, STATE};
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::json::{Members, Object, STUB, Value, Writer};
use crate::rpc::put_head;
use crate::server::output::Draft;
use crate::server::state::share;
use crate::session::{Note, Stage};

/// A handler that asks again for ever, with no request to wait for, would hold the server.
const MOST_ROUNDS: u8 = 32;

/// Moves a call whose draft asks for input into a slot.
pub(super) fn park(exchange: &mut Exchange<'_>) -> Result {
    let info = exchange.info;
    let request = info.request.ok_or(error!(Misuse, "only a request can ask"))?;
    // A second slot would owe the request a second reply.
    if exchange.ticket.is_some() {
        return Err(error!(Misuse, "a deferred call cannot also ask for input"));
    }
    if exchange.rounds >= MOST_ROUNDS {
        return Err(error!(Full, "the handler has asked for input too many times"));
    }
    if exchange.notes.is_empty() {
        return Err(error!(Unsupported, "asking a client of this revision needs slots and notes"));
    }
    let ticket = exchange.calls.defer(request.id(), info.admission(), info.target())?;
    exchange.ticket = Some(ticket);
    let range = share(exchange.notes.len(), exchange.calls.slots().len(), ticket.slot());
    let note = core::mem::take(&mut exchange.notes).get_mut(range).unwrap_or_default();
    let mut json = Writer::new(note);

    let draft = &*exchange.draft_and_room().0;
    let asked = |key| Members::stored(draft).find(|(name, _)| *name == key).map(|(_, it)| it);
    let requests = asked(REQUESTS).map_or(&[][..], |it| it.bytes().within(1..it.bytes().len() - 1));
    json.put(requests);
    put_head(&mut json, request.id().as_value().bytes());
    json.put(br#""method":"#);
    json.put_quoted(request.method());
    json.put_framing(br#","params":{"#);
    let params = request.params();
    for key in ["name", "uri", "arguments", STATE] {
        if let Some(value) = if key == STATE { asked(STATE) } else { params.get(key) } {
            json.put_key(key);
            json.put_value(&value, 2);
        }
    }
    json.put_key("_meta");
    put_whole_members(&mut json, params.as_value().member("_meta"));
    json.put_key(ANSWERS);
    json.put_byte(b'{');
    let (length, requests_end) = (json.fitted().map_err(in_notes)? as u32, requests.len() as u32);

    let slot = exchange.calls.deferred(ticket)?;
    slot.stage = Stage::Asking;
    slot.note = Note { length, requests_end, rounds: exchange.rounds + 1, ..Note::EMPTY };
    exchange.draft = Draft::new(info.form);
    Ok(())
}

/// Copies an object. What was dropped from it for its length was of no use, and cannot be copied.
fn put_whole_members(json: &mut Writer<'_>, object: Value<'_>) {
    json.put_framing(b"{");
    for (key, value) in Object::of(object).unwrap_or(Object::EMPTY).members() {
        if !value.bytes().contains(&STUB) {
            json.put_comma();
            json.put_quoted(key);
            json.put_byte(b':');
            json.put_value(&value, 3);
        }
    }
    json.put_framing(b"}");
}

fn in_notes(error: Error) -> Error {
    let too_small = error!(Overflow, "a slot's share of the notes is too small; bytes needed: ");
    error.needed().map_or(error, |needed| too_small.with_number(needed))
}
