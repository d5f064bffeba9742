//! What a host has told its server of their session, to be told again to a server that has
//! forgotten it: a device that restarted, or a URL whose session ended.

use std::collections::BTreeMap;

use mcpline::json::{Object, Raw, Str, Value};
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::{Message, Outgoing, Request};

use crate::json::to_json;

pub struct Handshake {
    /// The parameters of `initialize`, and its result.
    params: String,
    result: String,
    /// The parameters of the last `logging/setLevel`, and of each subscription by its URI.
    level: Option<String>,
    subscriptions: BTreeMap<String, String>,
}

impl Handshake {
    /// `initialize` is the request's line.
    pub fn new(initialize: &[u8], result: Value<'_>) -> Self {
        let params = request(initialize).map_or(Object::EMPTY, |request| request.params());
        let (params, result) = (to_json(&params), result.to_string());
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

    /// Takes note of the line of a request that has succeeded.
    pub fn record(&mut self, line: &[u8]) {
        let Some(request) = request(line) else { return };
        let params = request.params();
        let uri = || params.required::<Str<'_>>("uri").unwrap_or_default().to_string();
        match Method::named(request.method()) {
            Some(Method::SetLevel) => self.level = Some(to_json(&params)),
            Some(Method::Subscribe) => _ = self.subscriptions.insert(uri(), to_json(&params)),
            Some(Method::Unsubscribe) => _ = self.subscriptions.remove(&uri()),
            _ => {}
        }
    }

    pub fn initialize(&self, id: &str) -> String {
        to_json(&Outgoing::request(&id, Method::Initialize).with(&Raw(&self.params)))
    }

    /// Whether a new answer to `initialize` lets the session go on.
    pub fn agrees_with(&self, response: Message<'_>) -> bool {
        let Message::Response(response) = response else { return false };
        Value::parse(&self.result).is_ok_and(|old| version(old) == version(response.result()))
    }

    /// What the server must hear after `initialize`. The answers are of no interest.
    pub fn sequel(&self) -> impl Iterator<Item = String> {
        let level = self.level.iter().map(|params| (Method::SetLevel, params));
        let subscriptions = self.subscriptions.values().map(|params| (Method::Subscribe, params));
        let requests = level.chain(subscriptions).enumerate().map(|(index, (method, params))| {
            to_json(&Outgoing::request(&format!("again-{index}"), method).with(&Raw(params)))
        });
        [to_json(&Outgoing::notification(Method::Initialized))].into_iter().chain(requests)
    }

    /// What the host must hear, since the server may have changed meanwhile.
    pub fn news(&self) -> impl Iterator<Item = String> {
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
        .map(|(_, method)| to_json(&Outgoing::notification(method)))
    }
}

fn request(line: &[u8]) -> Option<Request<'_>> {
    match Message::parse(line) {
        Ok(Message::Request(request)) => Some(request),
        _ => None,
    }
}

fn version(result: Value<'_>) -> Option<Str<'_>> {
    result.read::<Object<'_>>().ok()?.required("protocolVersion").ok()
}
