//! The JSON around one text or blob, which depends on what the call is for.

use crate::json::{Encoding, Str, Streamed, Writer};
use crate::session::Purpose;

/// Stands as the URI of a blob that is neither an image nor audio, where no resource was read.
const BLOB_URI: &str = "blob:result";

/// Writes the JSON on one side of an item's string. It is reached by pointer, so that a server
/// whose tools give only text links only [`wrap_text`].
pub(super) type Wrap = fn(&Item<'_>, &mut Writer<'_>, Side);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    /// Up to the opening quote of the content.
    Opening,
    /// From the closing quote on.
    Closing,
}

pub(super) const TEXT_OPENING: &[u8] = br#"{"type":"text","text":""#;

/// Wraps a tool's text.
pub(super) fn wrap_text(_: &Item<'_>, json: &mut Writer<'_>, side: Side) {
    json.put(if side == Side::Opening { TEXT_OPENING } else { b"\"}" });
}

/// Wraps any item.
pub(super) fn wrap_any(item: &Item<'_>, json: &mut Writer<'_>, side: Side) {
    match side {
        Side::Opening => item.put_opening(json),
        Side::Closing => item.put_closing(json),
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Item<'a> {
    pub(super) wrap: Wrap,
    pub(super) purpose: Purpose,
    pub(super) encoding: &'static Encoding,
    pub(super) mime_type: &'a str,
    /// The resource being read.
    pub(super) uri: Str<'a>,
    pub(super) is_assistant: bool,
}

impl Item<'_> {
    /// `image` or `audio`, for a blob that has a content kind of its own.
    pub(super) fn media(&self) -> Option<&'static str> {
        let is_content =
            self.encoding.form == Streamed::Base64 && self.purpose != Purpose::Resource;
        match self.mime_type.as_bytes().first_chunk() {
            Some(b"image/") if is_content => Some("image"),
            Some(b"audio/") if is_content => Some("audio"),
            _ => None,
        }
    }

    fn is_embedded(&self) -> bool {
        self.encoding.form == Streamed::Base64
            && self.purpose != Purpose::Resource
            && self.media().is_none()
    }

    pub(super) fn put(&self, json: &mut Writer<'_>, side: Side) {
        (self.wrap)(self, json, side);
    }

    fn put_opening(&self, json: &mut Writer<'_>) {
        if self.purpose == Purpose::Completion {
            return json.put_byte(b'"');
        }
        put_message_opening(json, self.purpose, self.is_assistant);
        if let Some(media) = self.media() {
            json.put(br#"{"type":""#);
            json.put(media.as_bytes());
        } else if self.is_embedded() {
            json.put(br#"{"type":"resource","resource":{"uri":""#);
            json.put(BLOB_URI.as_bytes());
        } else if self.purpose == Purpose::Resource {
            json.put(br#"{"uri":""#);
            json.put_text(self.uri);
        } else {
            json.put(br#"{"type":"text"#);
        }
        if !self.mime_type.is_empty() {
            json.put(br#"","mimeType":""#);
            json.put_text(self.mime_type.into());
        }
        json.put(match self.encoding.form {
            Streamed::Text => br#"","text":""#,
            Streamed::Base64 if self.media().is_some() => br#"","data":""#,
            Streamed::Base64 => br#"","blob":""#,
        });
    }

    fn put_closing(&self, json: &mut Writer<'_>) {
        json.put(match self.purpose {
            Purpose::Completion => b"\"",
            _ if self.is_embedded() => b"\"}}",
            _ => b"\"}",
        });
        put_message_closing(json, self.purpose);
    }
}

/// A prompt's items are messages, each around one piece of content.
pub(super) fn put_message_opening(json: &mut Writer<'_>, purpose: Purpose, is_assistant: bool) {
    if purpose == Purpose::Prompt {
        json.put(br#"{"role":""#);
        json.put(if is_assistant { b"assistant" } else { b"user" });
        json.put(br#"","content":"#);
    }
}

pub(super) fn put_message_closing(json: &mut Writer<'_>, purpose: Purpose) {
    if purpose == Purpose::Prompt {
        json.put_byte(b'}');
    }
}
