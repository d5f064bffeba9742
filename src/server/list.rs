//! Sends a table as a list, an entry at a time, and cuts it into pages.

use super::Service;
use super::desk::Desk;
use super::job::{Extras, Scene};
use super::turn::{Routed, Turn};
use crate::json::{Form, Str, Writer};
use crate::session::Wording;

/// How many brackets are open inside an entry of a list.
pub(super) const ENTRY_DEPTH: u8 = 4;

const UNKNOWN: &Wording = &Wording::invalid_params("unknown cursor: ");

/// One kind of list. A job holds the function that makes it, which is the smaller.
pub(super) struct Listing<S> {
    pub(super) key: &'static str,
    /// Whether the entry at an index belongs in the list, or `None` past the last.
    pub(super) shows: fn(&Desk<'_, S>, usize) -> Option<bool>,
    pub(super) put: fn(&Service<'_, S>, usize, &mut Writer<'_>),
}

impl<S> Turn<'_, '_, S> {
    /// A cursor is the index of the page's first entry, so it stays good while tools are switched.
    pub(super) fn list(&mut self, listing: fn() -> Listing<S>) -> Routed {
        let Some(cursor) = self.read("cursor", &Form::STRING).map(Str::inside) else {
            return Ok(true);
        };
        let first = cursor.codes().try_fold(0_usize, |index, code| {
            let digit = code.checked_sub(b'0'.into()).filter(|&digit| digit < 10)?;
            (index < usize::MAX / 10).then(|| index * 10 + digit as usize)
        });
        let first =
            first.filter(|&first| first == 0 || (listing().shows)(self.desk, first).is_some());
        let Some(first) = first else { return self.refuse_unknown(UNKNOWN, cursor) };
        let job = &mut self.desk.job;
        (job.entry, job.count, job.listing) = (first, 0, Some(listing));
        job.start(|scene, json| {
            scene.put_result_head(json);
            json.put_byte(b'"');
            json.put(scene.job().listing.map_or("", |listing| listing().key).as_bytes());
            json.put(b"\":[");
        });
        job.then = Some(next_entry);
        Ok(true)
    }
}

fn next_entry<S>(desk: &mut Desk<'_, S>) {
    let Some(shows) = desk.job.listing.map(|listing| listing().shows) else { return };
    let mut index = desk.job.entry + usize::from(desk.job.count > 0);
    while shows(desk, index) == Some(false) {
        index += 1;
    }
    let has_more = shows(desk, index).is_some();
    let job = &mut desk.job;
    if has_more && job.count < desk.service.page_size {
        (job.entry, job.count, job.render) = (index, job.count + 1, render_entry);
    } else {
        (job.entry, job.then, job.render) = (if has_more { index } else { 0 }, None, render_tail);
    }
}

fn render_entry<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    let job = scene.job();
    if job.count > 1 {
        json.put_byte(b',');
    }
    if let Some(listing) = job.listing {
        (listing().put)(scene.desk.service, job.entry, json);
    }
}

fn render_tail<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    json.put_byte(b']');
    if scene.job().entry > 0 {
        json.put(br#","nextCursor":""#);
        json.put_unsigned(scene.job().entry as u64);
        json.put_byte(b'"');
    }
    scene.put_result_tail(json, Extras::CACHED);
}
