//! Views of received messages.

use super::{Envelope, Fault, Id};
use core::fmt;

use crate::error::Result;
use crate::json::{Items, Object, Str, Value};
use crate::scan::Excerpt;

/// A received message, borrowed from the bytes that it came in.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each variant's type says it")]
#[repr(usize)]
pub enum Message<'a> {
    Request(Request<'a>),
    Notification(Notification<'a>),
    Response(Response<'a>),
    Error(ErrorResponse<'a>),
    Batch(Batch<'a>),
}

impl<'a> Message<'a> {
    /// Reads a message that was framed some other way, such as the body of an HTTP request.
    pub fn parse(text: &'a (impl AsRef<[u8]> + ?Sized)) -> Result<Self, Fault<'a>> {
        Envelope::parse(text.as_ref())
    }

    #[inline]
    pub(super) fn parts(&self) -> &Parts<'a> {
        let (Self::Request(Request(parts))
        | Self::Notification(Notification(parts))
        | Self::Response(Response(parts))
        | Self::Error(ErrorResponse(parts))
        | Self::Batch(Batch(parts))) = self;
        parts
    }

    /// The whole message.
    #[inline]
    pub fn as_value(&self) -> Value<'a> {
        self.parts().whole
    }

    /// The id of a request or a response.
    #[inline]
    pub fn id(&self) -> Option<Id<'a>> {
        self.parts().id()
    }

    /// The method of a request or a notification.
    #[inline]
    pub fn method(&self) -> Option<Str<'a>> {
        Str::of(self.parts().head)
    }
}

/// Every kind of message has this form, so that one piece of code makes and copies them all.
/// What a kind lacks is [`Value::ABSENT`].
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    pub(super) whole: Value<'a>,
    pub(super) id: Value<'a>,
    /// The method, or the error's code.
    pub(super) head: Value<'a>,
    /// The parameters, the result or the error.
    pub(super) body: Value<'a>,
}

impl<'a> Parts<'a> {
    #[inline(always)]
    pub(super) fn of(whole: Value<'a>) -> Self {
        Self { whole, id: Value::ABSENT, head: Value::ABSENT, body: Value::ABSENT }
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    #[cfg_attr(feature = "small", inline(never))]
    fn calls(&self, method: &str) -> bool {
        self.head.spells(method)
    }

    #[inline]
    fn id(&self) -> Option<Id<'a>> {
        (!self.id.is_null()).then_some(Id(self.id))
    }
}

impl fmt::Debug for Parts<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.whole.fmt(formatter)
    }
}

/// A message that expects a response.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a>(pub(super) Parts<'a>);

impl<'a> Request<'a> {
    /// The id that the response must carry.
    #[inline]
    pub fn id(&self) -> Id<'a> {
        Id(self.0.id)
    }

    /// The method's name.
    #[inline]
    pub fn method(&self) -> Str<'a> {
        Str::inside(self.0.head)
    }

    /// The method's name, with its quotes.
    pub(crate) fn method_value(&self) -> Value<'a> {
        self.0.head
    }

    /// `method() == name`, in less code.
    #[inline(always)]
    pub(crate) fn calls(&self, name: &str) -> bool {
        self.0.calls(name)
    }

    /// The parameters; empty if they were absent, `null` or `[]`.
    #[inline]
    pub fn params(&self) -> Object<'a> {
        Object::known(self.0.body)
    }
}

/// A message that is never answered.
#[derive(Clone, Copy, Debug)]
pub struct Notification<'a>(pub(super) Parts<'a>);

impl<'a> Notification<'a> {
    /// The method's name.
    #[inline]
    pub fn method(&self) -> Str<'a> {
        Str::inside(self.0.head)
    }

    /// `method() == name`, in less code.
    #[inline(always)]
    pub(crate) fn calls(&self, name: &str) -> bool {
        self.0.calls(name)
    }

    /// The parameters; empty if they were absent, `null` or `[]`.
    #[inline]
    pub fn params(&self) -> Object<'a> {
        Object::known(self.0.body)
    }
}

/// The response to a request that succeeded.
#[derive(Clone, Copy, Debug)]
pub struct Response<'a>(pub(super) Parts<'a>);

impl<'a> Response<'a> {
    /// The request's id.
    #[inline]
    pub fn id(&self) -> Id<'a> {
        Id(self.0.id)
    }

    /// The result.
    #[inline]
    pub fn result(&self) -> Value<'a> {
        self.0.body
    }
}

/// The response to a request that failed.
#[derive(Clone, Copy, Debug)]
pub struct ErrorResponse<'a>(pub(super) Parts<'a>);

impl<'a> ErrorResponse<'a> {
    /// The request's id, unless the peer could not read one.
    pub fn id(&self) -> Option<Id<'a>> {
        self.0.id()
    }

    /// The error's [`code`](super::code).
    pub fn code(&self) -> i64 {
        self.0.head.integer().unwrap_or_default()
    }

    /// The peer's description. Fails if it is missing, is no string, or was spilled.
    pub fn message(&self) -> Result<Str<'a>> {
        self.error().required("message")
    }

    /// The peer's details.
    pub fn data(&self) -> Option<Value<'a>> {
        self.error().get("data")
    }

    /// The whole `error` member.
    pub fn error(&self) -> Object<'a> {
        Object::known(self.0.body)
    }
}

/// An array that holds at least one thing shaped like a message. Only 2025-03-26 allows it.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a>(pub(super) Parts<'a>);

impl<'a> Batch<'a> {
    /// The messages, and a fault for each item that is none.
    pub fn messages(&self) -> impl Iterator<Item = Result<Message<'a>, Fault<'a>>> + use<'a> {
        self.items().map(Envelope::of_item)
    }

    /// Whether any item is a request, or was meant as one.
    pub(crate) fn holds_request(&self) -> bool {
        holds_request(self.0.whole)
    }

    /// Whether the start of a line that has been cut is that of a batch which holds a request. An
    /// id may come last, so a first item that is cut short needs only a method.
    pub(crate) fn starts_with_request(start: Excerpt<'_>) -> bool {
        let (array, first) = (Value::trimmed(start), Value::trimmed(start.trimmed().after(1)));
        let is_first_cut = array.children().nth(1).is_none();
        array.first() == b'[' && (holds_request(array) || is_first_cut && first.has("method"))
    }

    pub(crate) fn items(&self) -> Items<'a> {
        self.0.whole.children()
    }
}

fn holds_request(array: Value<'_>) -> bool {
    array.children().any(|item| item.has("method") && item.has("id"))
}
