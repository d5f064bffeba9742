//! The kinds of HTTP response.

use http_body_util::{Either, Full};
use hyper::StatusCode;
use hyper::body::Bytes;
use hyper::header::HeaderValue;
use mcpline::http::{Format, Refusal};
use mcpline::rpc::{Id, OwnedId, OwnedMessage, code};

use super::stream::Reader;
use crate::message;

pub const METHODS: &str = "GET, POST, DELETE";

pub type Reply = hyper::Response<Either<Full<Bytes>, Reader>>;

pub fn empty(status: u16) -> Reply {
    whole(status, Bytes::new())
}

pub fn json(status: u16, message: OwnedMessage) -> Reply {
    with(whole(status, String::from(message).into()), "content-type", Format::Json.name())
}

pub fn events(reader: Reader) -> Reply {
    let reply = with(Reply::new(Either::Right(reader)), "content-type", Format::EventStream.name());
    with(with(reply, "cache-control", "no-cache"), "x-accel-buffering", "no")
}

fn whole(status: u16, body: Bytes) -> Reply {
    let mut reply = Reply::new(Either::Left(Full::new(body)));
    *reply.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    reply
}

fn with(mut reply: Reply, name: &'static str, value: &'static str) -> Reply {
    reply.headers_mut().insert(name, HeaderValue::from_static(value));
    reply
}

/// A request that is not served. The body is a JSON-RPC error that says why.
pub struct Refused {
    status: u16,
    code: i64,
    reason: String,
    id: Option<OwnedId>,
}

impl Refused {
    pub fn new(status: u16, reason: impl ToString) -> Self {
        let code = if status < 500 { code::INVALID_REQUEST } else { code::INTERNAL_ERROR };
        Self { status, code, reason: reason.to_string(), id: None }
    }

    pub fn no_such_method() -> Self {
        Self { code: code::METHOD_NOT_FOUND, ..Self::new(404, "this revision has no such method") }
    }

    pub fn answering(self, id: Option<Id<'_>>) -> Self {
        Self { id: id.map(OwnedId::from), ..self }
    }

    pub fn reply(self) -> Reply {
        let reply = json(self.status, message::error(self.id.as_ref(), self.code, &self.reason));
        match self.status {
            401 => with(reply, "www-authenticate", "Bearer"),
            405 => with(reply, "allow", METHODS),
            503 => with(reply, "retry-after", "1"),
            _ => reply,
        }
    }
}

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self { code: refusal.code(), ..Self::new(refusal.status(), refusal) }
    }
}
