//! What a host has told its server of their session, to be told again to a server that has
//! forgotten it: a device that restarted, or a URL whose session ended.

use std::collections::BTreeMap;

use mcpline::json::{Object, Raw, Str, Value};
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::{Message, Outgoing, OwnedMessage};

use crate::json::to_json;
use crate::message::own;

pub struct Handshake {
    /// The parameters of `initialize`, and its result.
    params: String,
    result: String,
    /// The parameters of the last `logging/setLevel`, and of each subscription by its URI.
    level: Option<String>,
    subscriptions: BTreeMap<String, String>,
}

impl Handshake {
    pub fn new(initialize: Message<'_>, result: Value<'_>) -> Self {
        let (params, result) = (to_json(&params_of(initialize)), result.to_string());
        Self { params, result, level: None, subscriptions: BTreeMap::new() }
    }

    pub fn revision(&self) -> Option<Revision> {
        Revision::named(version(Value::parse(&self.result).ok()?)?)
    }

    /// Whether a request of this method is one to [`record`](Self::record), or `initialize`.
    pub fn concerns(method: Option<Method>) -> bool {
        use Method::{Initialize, SetLevel, Subscribe, Unsubscribe};
        matches!(method, Some(Initialize | SetLevel | Subscribe | Unsubscribe))
    }

    /// Takes note of a request that has succeeded.
    pub fn record(&mut self, request: Message<'_>) {
        let params = params_of(request);
        let uri = || params.required::<Str<'_>>("uri").unwrap_or_default().to_string();
        match request.method().and_then(Method::named) {
            Some(Method::SetLevel) => self.level = Some(to_json(&params)),
            Some(Method::Subscribe) => _ = self.subscriptions.insert(uri(), to_json(&params)),
            Some(Method::Unsubscribe) => _ = self.subscriptions.remove(&uri()),
            _ => {}
        }
    }

    pub fn initialize(&self, id: &str) -> OwnedMessage {
        own(Outgoing::request(&id, Method::Initialize).with(&Raw(&self.params)))
    }

    /// Whether a new answer to `initialize` lets the session go on.
    pub fn agrees_with(&self, response: Message<'_>) -> bool {
        let Message::Response(response) = response else { return false };
        Value::parse(&self.result).is_ok_and(|old| version(old) == version(response.result()))
    }

    /// What the server must hear after `initialize`. The answers are of no interest.
    pub fn sequel(&self) -> impl Iterator<Item = OwnedMessage> {
        let level = self.level.iter().map(|params| (Method::SetLevel, params));
        let subscriptions = self.subscriptions.values().map(|params| (Method::Subscribe, params));
        let requests = level.chain(subscriptions).enumerate().map(|(index, (method, params))| {
            own(Outgoing::request(&format!("again-{index}"), method).with(&Raw(params)))
        });
        [own(Outgoing::notification(Method::Initialized))].into_iter().chain(requests)
    }

    /// What the host must hear, since the server may have changed meanwhile.
    pub fn news(&self) -> impl Iterator<Item = OwnedMessage> {
        let announces = |list| {
            let result: Object<'_> = Value::parse(&self.result)?.read()?;
            let capabilities: Object<'_> = result.required("capabilities")?;
            capabilities.required::<Object<'_>>(list)?.required::<bool>("listChanged")
        };
        [
            ("tools", Method::ToolListChanged),
            ("prompts", Method::PromptListChanged),
            ("resources", Method::ResourceListChanged),
        ]
        .into_iter()
        .filter(move |(list, _)| announces(*list) == Ok(true))
        .map(|(_, method)| own(Outgoing::notification(method)))
    }
}

fn params_of(request: Message<'_>) -> Object<'_> {
    if let Message::Request(request) = request { request.params() } else { Object::EMPTY }
}

fn version(result: Value<'_>) -> Option<Str<'_>> {
    result.read::<Object<'_>>().ok()?.required("protocolVersion").ok()
}
