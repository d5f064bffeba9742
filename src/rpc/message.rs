//! Views of received messages.

use super::judgement::has_member;
use super::{Envelope, Fault, Id};
use crate::error::Result;
use crate::json::{Array, Object, Str, Value};

/// A received message, borrowed from the bytes that it came in.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each variant's type says it")]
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

    /// The whole message.
    #[inline]
    pub fn as_value(&self) -> Value<'a> {
        match self {
            Self::Request(Request { whole, .. })
            | Self::Notification(Notification { whole, .. })
            | Self::Response(Response { whole, .. })
            | Self::Error(ErrorResponse { whole, .. }) => *whole,
            Self::Batch(batch) => batch.0.as_value(),
        }
    }

    /// The id of a request or a response.
    #[inline]
    pub fn id(&self) -> Option<Id<'a>> {
        match self {
            Self::Request(Request { id, .. }) | Self::Response(Response { id, .. }) => Some(*id),
            Self::Error(error) => error.id,
            Self::Notification(_) | Self::Batch(_) => None,
        }
    }

    /// The method of a request or a notification.
    #[inline]
    pub fn method(&self) -> Option<Str<'a>> {
        match self {
            Self::Request(Request { method, .. })
            | Self::Notification(Notification { method, .. }) => Some(*method),
            _ => None,
        }
    }
}

/// A message that expects a response.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub(super) whole: Value<'a>,
    pub(super) id: Id<'a>,
    pub(super) method: Str<'a>,
    pub(super) params: Object<'a>,
}

impl<'a> Request<'a> {
    /// The id that the response must carry.
    pub fn id(&self) -> Id<'a> {
        self.id
    }

    /// The method's name.
    pub fn method(&self) -> Str<'a> {
        self.method
    }

    /// The parameters; empty if they were absent, `null` or `[]`.
    pub fn params(&self) -> Object<'a> {
        self.params
    }
}

/// A message that is never answered.
#[derive(Clone, Copy, Debug)]
pub struct Notification<'a> {
    pub(super) whole: Value<'a>,
    pub(super) method: Str<'a>,
    pub(super) params: Object<'a>,
}

impl<'a> Notification<'a> {
    /// The method's name.
    pub fn method(&self) -> Str<'a> {
        self.method
    }

    /// The parameters; empty if they were absent, `null` or `[]`.
    pub fn params(&self) -> Object<'a> {
        self.params
    }
}

/// The response to a request that succeeded.
#[derive(Clone, Copy, Debug)]
pub struct Response<'a> {
    pub(super) whole: Value<'a>,
    pub(super) id: Id<'a>,
    pub(super) result: Value<'a>,
}

impl<'a> Response<'a> {
    /// The request's id.
    pub fn id(&self) -> Id<'a> {
        self.id
    }

    /// The result.
    pub fn result(&self) -> Value<'a> {
        self.result
    }
}

/// The response to a request that failed.
#[derive(Clone, Copy, Debug)]
pub struct ErrorResponse<'a> {
    pub(super) whole: Value<'a>,
    pub(super) id: Option<Id<'a>>,
    pub(super) code: i64,
    pub(super) error: Object<'a>,
}

impl<'a> ErrorResponse<'a> {
    /// The request's id, unless the peer could not read one.
    pub fn id(&self) -> Option<Id<'a>> {
        self.id
    }

    /// The error's [`code`](super::code).
    pub fn code(&self) -> i64 {
        self.code
    }

    /// The peer's description. Fails if it is missing, is no string, or was spilled.
    pub fn message(&self) -> Result<Str<'a>> {
        self.error.required("message")
    }

    /// The peer's details.
    pub fn data(&self) -> Option<Value<'a>> {
        self.error.get("data")
    }

    /// The whole `error` member.
    pub fn error(&self) -> Object<'a> {
        self.error
    }
}

/// An array that holds at least one thing shaped like a message. Only 2025-03-26 allows it.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a>(pub(super) Array<'a>);

impl<'a> Batch<'a> {
    /// The messages, and a fault for each item that is none.
    pub fn messages(&self) -> impl Iterator<Item = Result<Message<'a>, Fault<'a>>> + use<'a> {
        self.0.items().map(Envelope::of_item)
    }

    /// Whether any item is a request, or was meant as one.
    pub(crate) fn holds_request(&self) -> bool {
        self.0.items().any(|item| has_member(item, "method") && has_member(item, "id"))
    }

    pub(crate) fn items(&self) -> crate::json::Items<'a> {
        self.0.items()
    }
}
