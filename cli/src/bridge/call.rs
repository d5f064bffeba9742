//! A client's request on its way through the bridge.
//!
//! The server sees a number of the bridge's as its id, its progress token and its subscription id.
//! So clients that choose the same ones stay apart, and a late reply matches no newer request.

use std::rc::Rc;
use std::time::Instant;

use mcpline::json::{self, Object, Value};
use mcpline::mcp::Method;
use mcpline::rpc::{Message, Outgoing, OwnedId, OwnedMessage, Request, code};

use crate::message::{self, replace};

pub const PROGRESS_TOKEN: &str = "progressToken";
pub const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";

/// Where the messages for a call, or for a session, go. A sink never calls back into the relay.
pub trait Sink {
    /// Takes a message that is not the last. Refuses it if the reader has fallen too far behind.
    fn send(&self, message: OwnedMessage) -> bool;

    /// Takes the last message, if there is one.
    fn finish(&self, message: Option<OwnedMessage>);
}

pub struct Call {
    pub number: u64,
    /// The client's id, and the JSON of its progress token.
    pub id: OwnedId,
    pub token: Option<String>,
    /// The request as the server gets it. Once it is sent, it is kept only if it is needed again.
    pub request: Option<OwnedMessage>,
    pub method: Option<Method>,
    pub sink: Rc<dyn Sink>,
    /// Whether the relay's host sent it, who can name it in a cancellation.
    pub is_hosts: bool,
    pub is_stateless: bool,
    pub wants_logs: bool,
    pub is_repeated: bool,
    /// Whether the server has acknowledged it, if it is a subscription.
    pub is_acknowledged: bool,
    pub received_at: Instant,
    /// When it was queued or, later, sent.
    pub since: Instant,
}

impl Call {
    pub fn new(number: u64, request: Request<'_>, sink: Rc<dyn Sink>, is_hosts: bool) -> Self {
        // Of a repeated key the last one counts, but the server might read any.
        let token = all(request.params(), "_meta")
            .filter_map(|meta| meta.read().ok())
            .flat_map(|meta| all(meta, PROGRESS_TOKEN))
            .filter(|token| !token.is_null())
            .last();
        let mut passed = OwnedMessage::from(Message::Request(request));
        replace(&mut passed, &["id"], &number);
        if token.is_some() && passed.set(&["params", "_meta", PROGRESS_TOKEN], &number).is_err() {
            // The token is in a `_meta` that is followed by one which is no object.
            replace(&mut passed, &["params", "_meta"], &Object::EMPTY);
        }
        let level = message::meta(request.params()).get(LOG_LEVEL);
        let method = Method::named(request.method());
        Self {
            number,
            id: request.id().into(),
            token: token.as_ref().map(Value::to_string),
            request: Some(passed),
            method,
            sink,
            is_hosts,
            is_stateless: message::is_stateless(&Message::Request(request)),
            wants_logs: level.is_some_and(|it| !it.is_null()) && method != Some(Method::Listen),
            is_repeated: false,
            is_acknowledged: false,
            received_at: Instant::now(),
            since: Instant::now(),
        }
    }

    pub fn is(&self, method: Method) -> bool {
        self.method == Some(method)
    }

    /// Whether it may be sent once more, if it is known not to have run.
    pub fn can_be_repeated(&self) -> bool {
        !self.is_repeated && self.request.is_some()
    }

    /// The bytes that it holds.
    pub fn size(&self) -> usize {
        let request = self.request.as_ref().map(OwnedMessage::as_json);
        // The relay keeps a second copy of the id, to find the call by.
        let id = 2 * self.id.get().as_value().as_json().len();
        id + request.map_or(0, str::len) + self.token.as_ref().map_or(0, String::len)
    }

    /// Ends the call with the server's response.
    pub fn answer(&self, mut response: OwnedMessage) {
        if let (true, Message::Response(it)) = (self.is(Method::Listen), response.get())
            && it.result().read().is_ok_and(|it| message::meta(it).get(SUBSCRIPTION_ID).is_some())
        {
            replace(&mut response, &["result", "_meta", SUBSCRIPTION_ID], &self.id);
        }
        replace(&mut response, &["id"], &self.id);
        self.sink.finish(Some(response));
    }

    /// Ends the call with an error of the bridge's.
    pub fn fail(&self, reason: &str) {
        self.sink.finish(Some(message::error(Some(&self.id), code::INTERNAL_ERROR, reason)));
    }

    /// What tells the server to give the call up.
    pub fn cancellation(&self, reason: Option<Value<'_>>) -> OwnedMessage {
        let params = json::from_fn(|json| {
            json.begin_object().member("requestId", self.number).optional("reason", reason).end();
        });
        message::own(Outgoing::notification(Method::Cancelled).with(&params))
    }
}

fn all<'a>(object: Object<'a>, key: &'static str) -> impl Iterator<Item = Value<'a>> {
    object.members().filter(move |(name, _)| *name == key).map(|(_, value)| value)
}
