//! A message on the heap: its text, and where the parts of its envelope lie in that text.

use core::fmt;
use core::ops::Range;
use std::string::String;

use super::edit::with_member;
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::json::{Object, ToJson, Value, Writer};
use crate::rpc::message::Parts;
use crate::rpc::{Batch, Envelope, ErrorResponse, Message, Notification, Request, Response, ToId};

const NO_MESSAGE: Error = error!(InvalidValue, "the JSON would not be a valid JSON-RPC message");

/// A [`Message`] that owns its text, so that it can be queued, kept, or sent to another task.
///
/// It keeps the peer's own JSON, with every member that this crate does not know, so a proxy can
/// change one member and pass the rest on.
///
/// ```
/// use mcpline::rpc::{Message, OwnedMessage};
///
/// let line = r#"{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"git_log"}}"#;
/// let mut message = OwnedMessage::from(Message::parse(line)?);
/// message.set_id(&7)?;
/// message.set(&["params", "name"], &"log")?;
/// assert_eq!(
///     message.as_json(),
///     r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"log"}}"#,
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct OwnedMessage {
    text: String,
    layout: Layout,
}

/// A message without its text. A part that the text lacks has no place.
#[derive(Clone)]
struct Layout {
    variant: fn(Parts<'_>) -> Message<'_>,
    id: Option<Range<usize>>,
    head: Option<Range<usize>>,
    body: Option<Range<usize>>,
}

impl Layout {
    fn of(message: Message<'_>) -> Self {
        let Parts { whole, id, head, body } = *message.parts();
        let place =
            |part: Value<'_>| part.is_present().then(|| whole.bytes().locate(part.bytes()))?;
        let variant: fn(Parts<'_>) -> Message<'_> = match message {
            Message::Request(_) => |parts| Message::Request(Request(parts)),
            Message::Notification(_) => |parts| Message::Notification(Notification(parts)),
            Message::Response(_) => |parts| Message::Response(Response(parts)),
            Message::Error(_) => |parts| Message::Error(ErrorResponse(parts)),
            Message::Batch(_) => |parts| Message::Batch(Batch(parts)),
        };
        Self { variant, id: place(id), head: place(head), body: place(body) }
    }
}

impl OwnedMessage {
    /// Writes a message of your own, such as an [`Outgoing`](crate::rpc::Outgoing). It is an error
    /// if the JSON is not a message.
    pub fn new(message: &dyn ToJson) -> Result<Self> {
        let text = Writer::to_string(message)?;
        let layout = Layout::of(Message::parse(&text).or(Err(NO_MESSAGE))?);
        Ok(Self { text, layout })
    }

    /// The message as a view. This parses nothing, and takes the same time for any length.
    pub fn get(&self) -> Message<'_> {
        let (whole, Layout { variant, id, head, body }) =
            (Value::constant(&self.text), &self.layout);
        let part =
            |place: &Option<Range<usize>>| whole.excerpt().get(place.clone()?).map(Value::new);
        variant(Parts {
            whole,
            id: part(id).unwrap_or(Value::ABSENT),
            head: part(head).unwrap_or(Value::ABSENT),
            body: part(body).unwrap_or(Object::EMPTY.as_value()),
        })
    }

    /// The JSON text, on one line and without a line feed.
    pub fn as_json(&self) -> &str {
        &self.text
    }

    /// Gives the message another id. A notification thereby becomes a request.
    pub fn set_id(&mut self, id: &dyn ToId) -> Result {
        self.set(&["id"], id)
    }

    /// Gives one member a new value, and leaves every other as it was written. `path` has the keys
    /// that lead to the member, such as `["params", "name"]`. What is absent or `null` on the way
    /// is added.
    ///
    /// Where a key on the path is repeated, only its last member is kept, so that no reader can
    /// find the old value. It is an error if the path leads through a value that is no object, or if
    /// the message would be invalid; the message is then unchanged.
    pub fn set(&mut self, path: &[&str], value: &dyn ToJson) -> Result {
        let text = with_member(&self.text, path, value)?;
        self.layout = Layout::of(Envelope::of_item(Value::constant(&text)).or(Err(NO_MESSAGE))?);
        self.text = text;
        Ok(())
    }
}

/// A value that was [spilled](crate::frame::Spill) is missing from the copy too, and makes writing
/// it fail.
impl From<Message<'_>> for OwnedMessage {
    fn from(message: Message<'_>) -> Self {
        let json = message.as_value().as_json();
        // Valid JSON has line breaks only between its tokens, and a space there moves nothing.
        let text = match memchr::memchr2(b'\n', b'\r', json.as_bytes()) {
            Some(_) => json.replace(['\n', '\r'], " "),
            None => json.into(),
        };
        Self { text, layout: Layout::of(message) }
    }
}

/// The JSON text, on one line and without a line feed.
impl From<OwnedMessage> for String {
    fn from(message: OwnedMessage) -> Self {
        message.text
    }
}

impl ToJson for OwnedMessage {
    fn to_json(&self, writer: &mut Writer<'_>) {
        writer.value(self.get().as_value());
    }
}

impl fmt::Display for OwnedMessage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl fmt::Debug for OwnedMessage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.get(), formatter)
    }
}
