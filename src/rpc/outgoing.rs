//! Messages to be sent.

use core::fmt;

use super::ToId;
use crate::json::{Str, ToJson, Writer};

/// A message to be written by an [`Encoder`](crate::frame::Encoder).
#[derive(Clone, Copy)]
pub struct Outgoing<'a> {
    id: Option<&'a dyn ToId>,
    /// A pointer, so that a program links only the kinds of message that it sends.
    put_body: PutBody,
    /// The method, or the error's message and code.
    text: Str<'a>,
    code: i64,
    /// `params`, `result` or the error's `data`.
    payload: Option<&'a dyn ToJson>,
}

/// Writes the members that follow the id, around which so many brackets are open.
type PutBody = fn(&Outgoing<'_>, &mut Writer<'_>, u8);

impl<'a> Outgoing<'a> {
    /// A request, so far without parameters.
    pub fn request(id: &'a dyn ToId, method: impl Into<Str<'a>>) -> Self {
        Self::new(Some(id), put_call, method.into())
    }

    /// A notification, so far without parameters.
    pub fn notification(method: impl Into<Str<'a>>) -> Self {
        Self::new(None, put_call, method.into())
    }

    /// The response to a request that succeeded.
    #[inline]
    pub fn result(id: &'a dyn ToId, result: &'a dyn ToJson) -> Self {
        Self::new(Some(id), put_result, Str::default()).with(result)
    }

    /// The response to a request that failed. `id` is `None` where it could not be read.
    pub fn error(id: Option<&'a dyn ToId>, code: i64, message: impl Into<Str<'a>>) -> Self {
        Self { code, ..Self::new(id, put_error, message.into()) }
    }

    /// Adds the `params` of a request or a notification, or the `data` of an error.
    #[must_use]
    #[inline]
    pub fn with(self, payload: &'a dyn ToJson) -> Self {
        Self { payload: Some(payload), ..self }
    }

    #[inline]
    fn new(id: Option<&'a dyn ToId>, put_body: PutBody, text: Str<'a>) -> Self {
        Self { id, put_body, text, code: 0, payload: None }
    }

    #[inline(always)]
    fn put_payload(&self, json: &mut Writer<'_>, depth: u8, key: &[u8]) {
        if let Some(payload) = self.payload {
            json.put(key);
            json.put_value(payload, depth);
        }
    }
}

/// Writes a message up to the member that follows its id. Every message that the crate sends
/// starts here.
#[inline(always)]
fn put_envelope(json: &mut Writer<'_>, put_id: Option<impl FnOnce(&mut Writer<'_>)>) {
    json.put(br#"{"jsonrpc":"2.0","#);
    if let Some(put_id) = put_id {
        json.put(br#""id":"#);
        put_id(json);
        json.put_byte(b',');
    }
}

/// [`put_envelope`], for an id that is JSON text already. Empty text means that there is none.
pub(crate) fn put_head(json: &mut Writer<'_>, id: &[u8]) {
    put_envelope(
        json,
        (!id.is_empty()).then_some(|json: &mut Writer<'_>| json.put_content(id, true)),
    );
}

fn put_call(call: &Outgoing<'_>, json: &mut Writer<'_>, depth: u8) {
    json.put(br#""method":"#);
    json.put_quoted(call.text);
    call.put_payload(json, depth, br#","params":"#);
    if call.payload.is_some() {
        json.expect_last(|opener| opener == b'{', "params");
    }
}

fn put_result(response: &Outgoing<'_>, json: &mut Writer<'_>, depth: u8) {
    response.put_payload(json, depth, br#""result":"#);
}

fn put_error(error: &Outgoing<'_>, json: &mut Writer<'_>, depth: u8) {
    json.put(br#""error":{"code":"#);
    json.put_signed(error.code);
    json.put(br#","message":"#);
    json.put_quoted(error.text);
    error.put_payload(json, depth + 1, br#","data":"#);
    json.put_byte(b'}');
}

impl ToJson for Outgoing<'_> {
    fn to_json(&self, json: &mut Writer<'_>) {
        // An error's `data` lies two levels down.
        let depth = json.depth_with_room(2) + 1;
        json.framed(b'{', |json| {
            let put_id = self.id.map(|id| {
                move |json: &mut Writer<'_>| {
                    json.put_value(id, depth);
                    json.expect_last(|opener| matches!(opener, b'"'..=b'9'), "id");
                }
            });
            put_envelope(json, put_id);
            (self.put_body)(self, json, depth);
            json.put_byte(b'}');
        });
    }
}

impl fmt::Debug for Outgoing<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Outgoing").field(&self.text).finish_non_exhaustive()
    }
}
