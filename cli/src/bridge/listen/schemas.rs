//! Checks `Mcp-Param-*` headers, for which the bridge must know the server's tools.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use mcpline::http::{self, Headers, Refusal};
use mcpline::json::{Array, Object, Str, Value};
use mcpline::mcp::Method;
use mcpline::rpc::Message;
use tokio::sync::Mutex;

use super::endpoint::start_call;
use super::session::OnlyLast;
use super::stream::Stream;
use crate::bridge::call::own_request;
use crate::bridge::upstream::Upstream;

/// How old the list may be to let a call pass, and how old to refuse one or not know its tool.
const TRUSTED_FOR: Duration = Duration::from_secs(30);
const CERTAIN_FOR: Duration = Duration::from_secs(1);
const MAX_PAGES: usize = 1000;

#[derive(Default)]
pub struct Schemas(Mutex<Option<List>>);

struct List {
    schemas: HashMap<String, String>,
    fetched: Instant,
}

impl Schemas {
    pub async fn check(
        &self,
        upstream: &Rc<Upstream>,
        headers: &dyn Headers,
        call: &Message<'_>,
        tool: &str,
    ) -> Result<(), Refusal> {
        let judge = |list: &List| {
            let schema = Value::parse(list.schemas.get(tool)?).and_then(Value::read).ok()?;
            Some(http::check_params(headers, call, schema))
        };
        let mut list = self.0.lock().await;
        if let Some(list) = &*list {
            let verdict = judge(list);
            let lifetime = if verdict == Some(Ok(())) { TRUSTED_FOR } else { CERTAIN_FOR };
            if list.fetched.elapsed() < lifetime {
                return verdict.unwrap_or(Ok(()));
            }
        }
        // An unknown tool is for the server to refuse.
        judge(list.insert(fetch(upstream).await)).unwrap_or(Ok(()))
    }
}

async fn fetch(upstream: &Rc<Upstream>) -> List {
    let mut schemas = HashMap::new();
    let mut request = Some(own_request("list", Method::ListTools, None));
    for _ in 0..MAX_PAGES {
        let Some(Ok(Message::Request(page))) = request.as_ref().map(Message::parse) else { break };
        let stream = Stream::new(None, 1, 0);
        let mut reader = start_call(upstream, page, &stream, Rc::new(OnlyLast(Rc::clone(&stream))));
        let response = reader.sole_message().await.unwrap_or_default();
        let Ok(Message::Response(response)) = Message::parse(&response) else { break };
        let result = response.result().read().unwrap_or(Object::EMPTY);
        let tools = result.required("tools").unwrap_or(Array::EMPTY);
        schemas.extend(tools.items().filter_map(|tool| {
            let [name, schema] = tool.read::<Object<'_>>().ok()?.pick(["name", "inputSchema"]);
            Some((name?.read::<Str<'_>>().ok()?.to_string(), schema?.to_string()))
        }));
        let cursor = result.get("nextCursor").filter(|cursor| !cursor.is_null());
        request = cursor.map(|_| own_request("list", Method::ListTools, cursor));
    }
    List { schemas, fetched: Instant::now() }
}
