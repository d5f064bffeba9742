//! A message to be sent, and JSON in which one string comes from a reader.

use core::ffi::c_void;

use mcpline::Error;
use mcpline::json::{Kind, Object, Str, Streamed, ToJson, Value, Visit, Writer};
use mcpline::rpc::{Id, Outgoing};

use crate::message::*;
use crate::reader::{Counted, Reading, mcpline_reader};
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// The source of one long string in an outgoing message. Mark the string's place in the message's
/// JSON with `MCPLINE_STREAMED` or `mcpline_write_stub`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct mcpline_stream {
    /// Supplies the string. Null means that the message has no streamed string.
    pub read: mcpline_reader,
    /// Passed to `read`.
    pub context: *mut c_void,
    /// If zero, `read` supplies UTF-8. Otherwise it supplies any bytes, which are sent in base64.
    pub is_base64: u32,
}

impl mcpline_stream {
    pub(crate) fn source(self) -> Counted {
        Counted(Reading { read: self.read, context: self.context }, 0)
    }

    pub(crate) fn within(self, value: Value<'_>) -> Payload<'_> {
        let form = if self.is_base64 == 0 { Streamed::Text } else { Streamed::Base64 };
        Payload { value, form: self.read.map(|_| form) }
    }
}

/// A value whose stub, if there is a form for it, is a streamed string.
pub(crate) struct Payload<'a> {
    value: Value<'a>,
    form: Option<Streamed>,
}

impl ToJson for Payload<'_> {
    fn to_json(&self, json: &mut Writer<'_>) {
        let Some(form) = self.form else { return self.value.to_json(json) };
        // A stack of bits, set for each open object. Nesting is limited to as many.
        let (mut objects, mut is_key) = (0_u128, false);
        for visit in self.value.walk() {
            match visit {
                Visit::Begin(kind) => {
                    objects = objects << 1 | u128::from(kind == Kind::Object);
                    if kind == Kind::Object { json.begin_object() } else { json.begin_array() }
                }
                Visit::Leaf(key) if is_key => {
                    json.key(key.read::<Str<'_>>().unwrap_or_default());
                    is_key = false;
                    continue;
                }
                Visit::Leaf(stub) if stub.kind() == Kind::Spilled => json.value(form),
                Visit::Leaf(value) => json.value(value),
                Visit::End => {
                    objects >>= 1;
                    json.end()
                }
            };
            is_key = objects & 1 != 0;
        }
    }
}

/// A message to send. Members that do not apply to its kind are ignored.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct mcpline_outgoing {
    /// `MCPLINE_MESSAGE_REQUEST`, `_NOTIFICATION`, `_RESPONSE` or `_ERROR`. To forward a message as
    /// it is, use `MCPLINE_MESSAGE_NONE`, and put all of it in `payload`.
    pub kind: mcpline_message_kind,
    /// The code of an error.
    pub code: i64,
    /// The id, as the JSON of a string or an integer. An error may have none.
    pub id: mcpline_json,
    /// The method, or an error's message.
    pub text: mcpline_str,
    /// The `params`, the `result`, or an error's `data`. A response without one has the result
    /// `{}`.
    pub payload: mcpline_json,
    /// The source of the message's long string, for `mcpline_encoder_stream`.
    pub stream: mcpline_stream,
    /// For later versions.
    pub reserved: [usize; 2],
}

impl mcpline_outgoing {
    pub(crate) unsafe fn write(&self, json: &mut Writer<'_>) -> Outcome {
        self.with(|message| {
            message.to_json(json);
            Ok(())
        })
    }

    /// Validates the parts, and gives `work` the message that they make.
    pub(crate) unsafe fn with<T>(
        &self,
        work: impl FnOnce(&dyn ToJson) -> Outcome<T>,
    ) -> Outcome<T> {
        let id = self.id.optional()?.map(Value::read::<Id<'_>>).transpose()?;
        let (id, text) = (id.as_ref().map(|id| id as _), self.text.read()?);
        let payload = self.payload.optional()?.map(|value| self.stream.within(value));
        let message = match (self.kind, id) {
            (MCPLINE_MESSAGE_NONE, _) => return work(&payload.ok_or(MCPLINE_MISSING)?),
            (MCPLINE_MESSAGE_REQUEST, Some(id)) => Outgoing::request(id, text),
            (MCPLINE_MESSAGE_RESPONSE, Some(id)) => Outgoing::result(id, &Object::EMPTY),
            (MCPLINE_MESSAGE_REQUEST | MCPLINE_MESSAGE_RESPONSE, None) => Err(MCPLINE_MISSING)?,
            (MCPLINE_MESSAGE_NOTIFICATION, _) => Outgoing::notification(text),
            (MCPLINE_MESSAGE_ERROR, _) => Outgoing::error(id, self.code, text),
            _ => Err(MCPLINE_INVALID_VALUE)?,
        };
        work(&payload.as_ref().map_or(message, |payload| message.with(payload)))
    }
}

/// A message that is kept while it streams. Its parts are C's, so each window validates them anew.
pub(crate) struct Kept(pub(crate) mcpline_outgoing);

impl ToJson for Kept {
    fn to_json(&self, json: &mut Writer<'_>) {
        // SAFETY: C keeps the parts until the stream ends.
        if unsafe { self.0.write(json) }.is_err() {
            json.fail(Error::failed("the message changed while it was being sent"));
        }
    }
}
