//! What a host has told its server of their session, to be told again after a restart.

use std::collections::BTreeMap;

use mcpline::json::{Object, Raw, Str, Value};
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::{Message, Outgoing};

use super::call::Call;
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
    pub fn new(initialize: &Call, result: Value<'_>) -> Self {
        let (params, result) = (to_json(&params(initialize)), result.to_string());
        Self { params, result, level: None, subscriptions: BTreeMap::new() }
    }

    pub fn revision(&self) -> Option<Revision> {
        Revision::named(version(Value::parse(&self.result).ok()?)?)
    }

    /// Takes note of a call that has succeeded.
    pub fn record(&mut self, call: &Call) {
        let uri = || params(call).required::<Str<'_>>("uri").unwrap_or_default().to_string();
        match call.method {
            Some(Method::SetLevel) => self.level = Some(to_json(&params(call))),
            Some(Method::Subscribe) => _ = self.subscriptions.insert(uri(), to_json(&params(call))),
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

    /// What the host must hear, since a device that restarts may have new firmware.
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

fn params(call: &Call) -> Object<'_> {
    match Message::parse(&call.line) {
        Ok(Message::Request(request)) => request.params(),
        _ => Object::EMPTY,
    }
}

fn version(result: Value<'_>) -> Option<Str<'_>> {
    result.read::<Object<'_>>().ok()?.required("protocolVersion").ok()
}
