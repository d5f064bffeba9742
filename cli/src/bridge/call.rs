//! A client's request on its way through the bridge.
//!
//! The server sees a number of the bridge's as its id, its progress token and its subscription id.
//! So clients that choose the same ones stay apart, and a late reply matches no newer request.

use std::rc::Rc;
use std::time::Instant;

use mcpline::json::{self, Object, Str, Value};
use mcpline::mcp::Method;
use mcpline::rpc::{Id, Message, Outgoing, Request, code};

use crate::json::to_json;
use crate::text;

pub const PROGRESS_TOKEN: &str = "progressToken";
pub const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";

/// Where the messages for a call, or for a session, go. A sink never calls back into the relay.
pub trait Sink {
    /// Takes a message that is not the last. Refuses it if the reader has fallen too far behind.
    fn send(&self, line: String) -> bool;

    /// Takes the last message, if there is one.
    fn finish(&self, line: Option<String>);
}

pub struct Call {
    pub number: u64,
    /// The JSON of the client's id, and of its progress token.
    pub id: String,
    pub token: Option<String>,
    /// The [`name`] of its id.
    pub name: String,
    /// The request as the server gets it. Once it is sent, this is empty unless it is needed again.
    pub line: String,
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
        let tokens: Vec<_> = all(request.params(), "_meta")
            .filter_map(|meta| meta.read().ok())
            .flat_map(|meta| all(meta, PROGRESS_TOKEN))
            .filter(|token| !token.is_null())
            .collect();
        let ours = number.to_string();
        let places = tokens.iter().copied().chain([request.id().as_value()]);
        let mut edits: Vec<_> = places.map(|place| (place, ours.as_str())).collect();
        let level = text::meta(request.params()).get(LOG_LEVEL);
        let method = Method::named(request.method());
        Self {
            number,
            id: request.id().to_string(),
            name: name(request.id()),
            token: tokens.last().map(Value::to_string),
            line: text::edited(Message::Request(request).as_value(), &mut edits),
            method,
            sink,
            is_hosts,
            is_stateless: text::is_stateless(&Message::Request(request)),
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
        !self.is_repeated && !self.line.is_empty()
    }

    /// The bytes that it holds.
    pub fn size(&self) -> usize {
        self.line.len()
            + self.id.len()
            + self.name.len()
            + self.token.as_ref().map_or(0, String::len)
    }

    /// Ends the call with the server's response.
    pub fn answer(&self, response: Message<'_>) {
        let result = match response {
            Message::Response(response) if self.is(Method::Listen) => response.result().read().ok(),
            _ => None,
        };
        let subscription = result.and_then(|result| text::meta(result).get(SUBSCRIPTION_ID));
        let places = response.id().map(|id| id.as_value()).into_iter().chain(subscription);
        let mut edits: Vec<_> = places.map(|place| (place, self.id.as_str())).collect();
        self.sink.finish(Some(text::edited(response.as_value(), &mut edits)));
    }

    /// Ends the call with an error of the bridge's.
    pub fn fail(&self, reason: &str) {
        self.sink.finish(Some(text::error(Some(&self.id), code::INTERNAL_ERROR, reason)));
    }

    /// What tells the server to give the call up.
    pub fn cancellation(&self, reason: Option<Value<'_>>) -> String {
        let params = json::from_fn(|json| {
            json.begin_object().member("requestId", self.number).optional("reason", reason).end();
        });
        to_json(&Outgoing::notification(Method::Cancelled).with(&params))
    }
}

/// The same text for each spelling of a client's id. A string is never the same as a number.
pub fn name(id: Id<'_>) -> String {
    match (id.as_value().read::<Str<'_>>(), id.as_counter()) {
        (Ok(text), _) => format!("\"{text}"),
        (_, Some(number)) => number.to_string(),
        _ => id.to_string(),
    }
}

fn all<'a>(object: Object<'a>, key: &'static str) -> impl Iterator<Item = Value<'a>> {
    object.members().filter(move |(name, _)| *name == key).map(|(_, value)| value)
}
