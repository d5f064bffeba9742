//! The JSON around one text or blob, which depends on what the call is for.

use crate::json::{Encoding, Str, Streamed, Writer};
use crate::server::state::{Entry, Property};
use crate::session::Purpose;

/// Stands as the URI of a blob that is neither an image nor audio, where no resource was read.
const BLOB_URI: &str = "blob:result";

pub(in crate::server) const TEXT_OPENING: &[u8] = br#"{"type":"text","text":""#;

/// What a call is about.
#[derive(Clone, Copy)]
pub(in crate::server) struct Subject<'a> {
    pub(in crate::server) entry: Entry<'a>,
    /// The URI being read, or the prompt's name or the template being completed.
    pub(in crate::server) text: Str<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::server) enum Side {
    /// Up to the opening quote of the content.
    Opening,
    /// From the closing quote on.
    Closing,
}

/// Writes the JSON on one side of an item's string. It is reached by pointer, so that a server
/// whose tools give only text links only [`wrap_text`].
pub(in crate::server) type Wrap = fn(&Item<'_>, &Subject<'_>, &mut Writer<'_>, Side);

/// A block of a tool's result, one of a resource's contents, a prompt's message or a completion's
/// value, without its string.
#[derive(Clone, Copy, Debug)]
pub(in crate::server) struct Item<'a> {
    pub(in crate::server) wrap: Wrap,
    pub(in crate::server) encoding: &'static Encoding,
    /// Empty stands for the declared type of the resource being read.
    pub(in crate::server) mime_type: &'a str,
    pub(in crate::server) is_assistant: bool,
}

impl Item<'_> {
    pub(in crate::server) fn put(&self, subject: &Subject<'_>, json: &mut Writer<'_>, side: Side) {
        (self.wrap)(self, subject, json, side);
    }

    /// `image` or `audio`, for a blob that has a kind of content to itself.
    pub(in crate::server) fn media(&self, purpose: Purpose) -> Option<&'static str> {
        let is_content = self.encoding.form == Streamed::Base64 && purpose != Purpose::Resource;
        match self.mime_type.as_bytes().first_chunk() {
            Some(b"image/") if is_content => Some("image"),
            Some(b"audio/") if is_content => Some("audio"),
            _ => None,
        }
    }

    fn is_embedded(&self, purpose: Purpose) -> bool {
        self.encoding.form == Streamed::Base64
            && purpose != Purpose::Resource
            && self.media(purpose).is_none()
    }

    fn put_opening(&self, subject: &Subject<'_>, json: &mut Writer<'_>) {
        let (purpose, mut mime_type) = (subject.entry.target.purpose, self.mime_type);
        let media = self.media(purpose);
        json.put_framing(b"{");
        if purpose == Purpose::Resource {
            json.put_key("uri");
            json.put_quoted(subject.text);
            if mime_type.is_empty() {
                mime_type = subject.entry.text(Property::MimeType).unwrap_or_default();
            }
        } else if self.is_embedded(purpose) {
            json.put_framing(br#""type":"resource","resource":{"#);
            json.put_unless_empty("uri", BLOB_URI);
        } else {
            json.put_unless_empty("type", media.unwrap_or("text"));
        }
        json.put_unless_empty("mimeType", mime_type);
        json.put_key(match self.encoding.form {
            Streamed::Text => "text",
            Streamed::Base64 if media.is_some() => "data",
            Streamed::Base64 => "blob",
        });
        json.put_byte(b'"');
    }
}

/// Wraps a tool's text.
pub(super) fn wrap_text(_: &Item<'_>, _: &Subject<'_>, json: &mut Writer<'_>, side: Side) {
    json.put(if side == Side::Opening { TEXT_OPENING } else { b"\"}" });
}

/// Wraps any item.
pub(in crate::server) fn wrap_any(
    item: &Item<'_>,
    subject: &Subject<'_>,
    json: &mut Writer<'_>,
    side: Side,
) {
    let purpose = subject.entry.target.purpose;
    if purpose == Purpose::Completion {
        json.put_byte(b'"');
    } else if side == Side::Opening {
        put_message(json, purpose, item.is_assistant, side);
        item.put_opening(subject, json);
    } else {
        json.put(if item.is_embedded(purpose) { b"\"}}" } else { b"\"}" });
        put_message(json, purpose, item.is_assistant, side);
    }
}

/// Writes one side of the message that a prompt has around each piece of content.
pub(in crate::server) fn put_message(
    json: &mut Writer<'_>,
    purpose: Purpose,
    is_assistant: bool,
    side: Side,
) {
    if purpose == Purpose::Prompt {
        json.put(match (side, is_assistant) {
            (Side::Opening, true) => br#"{"role":"assistant","content":"#,
            (Side::Opening, false) => br#"{"role":"user","content":"#,
            (Side::Closing, _) => b"}",
        });
    }
}
