//! What only the read of a resource needs of its call: its URI, which the reply repeats.

use super::{Call, Exchange};
use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::json::{Str, Writer};
use crate::server::output::{Item, Side, Source};
use crate::server::state::{Entry, Property, share};
use crate::server::uri_template;
use crate::session::{ServerSlot, Stage, Ticket};

/// Reached by pointer, so that a server with no resources links none of it.
pub(in crate::server) struct ResourceHooks {
    pub(super) add_stream: fn(&mut Exchange<'_>, &Item<'static>, Source) -> Result,
    /// Keeps the URI of a read that is being deferred.
    pub(super) keep_uri: fn(&mut Exchange<'_>, Ticket) -> Result<Ticket>,
    /// The URI of a deferred read, from its slot and that slot's share of the notes.
    pub(in crate::server) recall_uri: for<'a> fn(&Entry<'a>, &ServerSlot, &'a [u8]) -> Str<'a>,
}

impl ResourceHooks {
    pub(in crate::server) const ALL: &Self = &Self { add_stream, keep_uri, recall_uri };
}

fn add_stream(exchange: &mut Exchange<'_>, item: &Item<'static>, source: Source) -> Result {
    let (subject, line) = (&exchange.info.subject, exchange.info.line);
    // The framing can find the URI only in the request's line.
    let Some(uri) = line.locate(subject.text.source().0) else {
        let render = |json: &mut Writer<'_>| {
            item.put(subject, json, Side::Opening);
            json.put_hole(item.encoding);
            item.put(subject, json, Side::Closing);
        };
        return exchange.add_with_hole(&render, source);
    };
    exchange.add_unwrapped(item, source)?;
    exchange.message.quote = uri;
    Ok(())
}

fn keep_uri(exchange: &mut Exchange<'_>, ticket: Ticket) -> Result<Ticket> {
    let subject = &exchange.info.subject;
    let uri = if subject.entry.has(Property::UriTemplate) { subject.text.source().0 } else { &[] };
    let share = share(exchange.notes.len(), exchange.calls.slots().len(), ticket.slot());
    let slot = exchange.calls.deferred(ticket)?;
    if exchange.notes.get_mut(share).unwrap_or_default().fill_from(uri) < uri.len() {
        // The handler gets no ticket, so nothing else would ever free the slot.
        (slot.stage, exchange.ticket) = (Stage::Free, None);
        return Err(error!(Full, "the server's notes have no room for the URI"));
    }
    slot.note.length = uri.len() as u32;
    Ok(ticket)
}

fn recall_uri<'a>(entry: &Entry<'a>, slot: &ServerSlot, notes: &'a [u8]) -> Str<'a> {
    match entry.text(Property::Uri) {
        Some(uri) => uri.into(),
        // The application may have replaced the notes since, so they are checked again.
        None => Str::parse_content(notes.head(slot.note.length as usize)).unwrap_or_default(),
    }
}

impl<S> Call<'_, S> {
    /// A variable of the template that the URI matched, percent-decoded into `buffer`. It is the
    /// peer's text, and once decoded may hold `/` and `..`: check it before it goes near a path.
    pub fn variable<'b>(&self, name: &str, buffer: &'b mut [u8]) -> Result<&'b str> {
        let subject = &self.exchange.info.subject;
        let template = subject.entry.text(Property::UriTemplate).unwrap_or_default();
        let capture =
            |allows_empty| uri_template::capture(template, subject.text, name, allows_empty);
        let value = capture(false).or_else(|| capture(true)).flatten();
        uri_template::decode(
            value.ok_or(error!(Missing, "the template has no such variable"))?,
            buffer,
        )
    }
}
