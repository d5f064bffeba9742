//! Messages to be sent.

use core::fmt;

use super::ToId;
use crate::json::{Kind, Str, ToJson, Writer};

/// A message to be written by an [`Encoder`](crate::frame::Encoder).
#[derive(Clone, Copy)]
pub struct Outgoing<'a> {
    id: Option<&'a dyn ToId>,
    body: Body<'a>,
    /// `params`, `result` or the error's `data`.
    payload: Option<&'a dyn ToJson>,
}

#[derive(Clone, Copy, Debug)]
enum Body<'a> {
    Method(Str<'a>),
    Result,
    Error(i64, Str<'a>),
}

impl<'a> Outgoing<'a> {
    /// A request, so far without parameters.
    pub fn request(id: &'a dyn ToId, method: impl Into<Str<'a>>) -> Self {
        Self { id: Some(id), body: Body::Method(method.into()), payload: None }
    }

    /// A notification, so far without parameters.
    pub fn notification(method: impl Into<Str<'a>>) -> Self {
        Self { id: None, body: Body::Method(method.into()), payload: None }
    }

    /// The response to a request that succeeded.
    pub fn result(id: &'a dyn ToId, result: &'a dyn ToJson) -> Self {
        Self { id: Some(id), body: Body::Result, payload: Some(result) }
    }

    /// The response to a request that failed. `id` is `None` where it could not be read.
    pub fn error(id: Option<&'a dyn ToId>, code: i64, message: impl Into<Str<'a>>) -> Self {
        Self { id, body: Body::Error(code, message.into()), payload: None }
    }

    /// Adds the `params` of a request or a notification, or the `data` of an error.
    #[must_use]
    pub fn with(self, payload: &'a dyn ToJson) -> Self {
        Self { payload: Some(payload), ..self }
    }
}

impl Outgoing<'_> {
    /// Writes the message, inside which `depth` brackets are open.
    fn put(&self, json: &mut Writer<'_>, depth: u8) {
        json.put(br#"{"jsonrpc":"2.0""#);
        if let Some(id) = self.id {
            json.put(br#","id":"#);
            json.put_one_of(&[Kind::String, Kind::Number], id, "id", depth);
        }
        match self.body {
            Body::Method(method) => {
                json.put(br#","method":"#);
                json.put_quoted(method);
                if let Some(params) = self.payload {
                    json.put(br#","params":"#);
                    json.put_one_of(&[Kind::Object], params, "params", depth);
                }
            }
            Body::Result => {
                json.put(br#","result":"#);
                self.payload.inspect(|result| json.put_value(*result, depth));
            }
            Body::Error(code, message) => {
                json.put(br#","error":{"code":"#);
                json.put_signed(code);
                json.put(br#","message":"#);
                json.put_quoted(message);
                if let Some(data) = self.payload {
                    json.put(br#","data":"#);
                    json.put_value(data, depth + 1);
                }
                json.put_byte(b'}');
            }
        }
        json.put_byte(b'}');
    }
}

impl ToJson for Outgoing<'_> {
    fn to_json(&self, json: &mut Writer<'_>) {
        // An error's `data` lies two levels down.
        if let Some(depth) = json.depth_with_room(2) {
            json.framed(Kind::Object, |json| self.put(json, depth + 1));
        }
    }
}

impl fmt::Debug for Outgoing<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Outgoing").field(&self.body).finish_non_exhaustive()
    }
}
