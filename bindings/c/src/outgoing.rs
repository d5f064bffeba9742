//! A message to be sent, and JSON in which one string comes from a reader.

use core::ffi::c_void;

use mcpline::Error;
use mcpline::json::{Kind, Object, Str, Streamed, ToJson, Value, Visit, Writer};
use mcpline::rpc::{Id, Outgoing};

use crate::message::*;
use crate::reader::{Counted, Reading, mcpline_reader};
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// The one string of a message that is not in memory. A stub marks its place in the JSON: see
/// `mcpline_write_stub` and `MCPLINE_STREAMED`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct mcpline_stream {
    /// Gives its content. Null means that the message has no such string.
    pub read: mcpline_reader,
    /// For `read`.
    pub context: *mut c_void,
    /// If not zero, `read` gives any bytes, which are sent in base64; otherwise UTF-8.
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

/// A message to be sent. What does not apply to its kind is ignored.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct mcpline_outgoing {
    /// A request, a notification, a response or an error; or with `MCPLINE_MESSAGE_NONE`, the
    /// `payload` is the whole message, as when one is passed on.
    pub kind: mcpline_message_kind,
    /// An error's code.
    pub code: i64,
    /// A string or an integer. An error may have none.
    pub id: mcpline_json,
    /// The method, or an error's message.
    pub text: mcpline_str,
    /// `params`, `result`, or an error's `data`. With none, a result is `{}`.
    pub payload: mcpline_json,
    /// For `mcpline_encoder_stream`.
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
