//! The input schemas of a stateless server's tools, which say what goes in `Mcp-Param-*` headers.

use std::collections::HashMap;

use mcpline::json::{Array, Object, Str, Value};
use mcpline::mcp::Method;
use mcpline::rpc::{Message, OwnedMessage};

use crate::message;

/// Turns an endless list into a finite one.
const MAX_PAGES: usize = 1000;

#[derive(Default)]
pub struct Schemas(HashMap<String, String>);

impl Schemas {
    /// Lists the tools. `ask` takes a request, and gives its response if there is one.
    pub async fn fetch(ask: impl AsyncFn(&OwnedMessage) -> Option<OwnedMessage>) -> Self {
        let mut schemas = Self::default();
        let mut request = message::own_request("list", Method::ListTools, None);
        for _ in 0..MAX_PAGES {
            let response = ask(&request).await;
            let Some(Message::Response(response)) = response.as_ref().map(OwnedMessage::get) else {
                break;
            };
            let page = response.result().read().unwrap_or(Object::EMPTY);
            page.required("tools").unwrap_or(Array::EMPTY).items().for_each(|it| schemas.learn(it));
            let Ok(cursor @ Some(_)) = page.optional("nextCursor") else { break };
            request = message::own_request("list", Method::ListTools, cursor);
        }
        schemas
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes one entry of a list.
    pub fn learn(&mut self, tool: Value<'_>) {
        self.0.extend(entry(tool).map(|(name, schema)| (name, schema.as_value().to_string())));
    }

    /// The schema of the tool that a `tools/call` names.
    pub fn of(&self, call: &Message<'_>) -> Option<Object<'_>> {
        let Message::Request(call) = call else { return None };
        let name = call.params().required::<Str<'_>>("name").ok();
        let name = name.filter(|_| call.method() == Method::CallTool)?.to_string();
        Value::parse(self.0.get(&name)?).and_then(Value::read).ok()
    }
}

/// The name and the input schema of one entry of a list.
pub fn entry(tool: Value<'_>) -> Option<(String, Object<'_>)> {
    let [name, schema] = tool.read::<Object<'_>>().ok()?.pick(["name", "inputSchema"]);
    Some((name?.read::<Str<'_>>().ok()?.to_string(), schema?.read().ok()?))
}
