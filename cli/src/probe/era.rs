//! An era that a server speaks, and the plainest lines in it.
//!
//! MCP has two eras. Up to 2025-11-25 a session opens with `initialize`. From 2026-07-28 there is
//! no handshake, and each request names its own revision.

use mcpline::json::Value;
use mcpline::mcp::{Method, Revision};

use super::catalog::Catalog;
use super::http::InputSchemas;
use super::view::{CLIENT_CAPABILITIES, PROTOCOL_VERSION, member, quoted};

/// A method, and the name of a tool or a prompt, that no server has.
pub const UNKNOWN_METHOD: &str = "mcpline/unknown";
pub const UNKNOWN_NOTIFICATION: &str = "notifications/mcpline/unknown";
pub const UNKNOWN_NAME: &str = "mcpline_unknown";

pub struct Era {
    /// The newest revision of it that the server speaks, or the one that the user chose.
    pub revision: Revision,
    /// The reply to `initialize` or `server/discover`.
    pub description: Vec<u8>,
    pub catalog: Catalog,
    /// The method of a request that the server answers faultlessly. One follows every line that
    /// is owed no reply, to show that the server has survived it.
    pub fence: &'static str,
}

impl Era {
    pub fn new(revision: Revision) -> Self {
        let fence = if revision.is_stateless() { Method::Discover } else { Method::Ping }.name();
        Self { revision, description: Vec::new(), catalog: Catalog::default(), fence }
    }

    pub fn declares(&self, capability: &str) -> bool {
        let reply = Value::parse(&self.description).ok();
        reply
            .and_then(|it| member(it, &["result", "capabilities", capability]))
            .is_some_and(|it| !it.is_null())
    }

    pub fn input_schemas(&self) -> InputSchemas {
        let tools = self.catalog.tools();
        let schemas =
            tools.filter_map(|(name, it)| Some((name, member(it, &["inputSchema"])?.to_string())));
        InputSchemas::new(schemas.collect())
    }

    /// The lines that open a session in `revision`, which is of this era.
    pub fn opening(&self, revision: Revision) -> Vec<Vec<u8>> {
        match revision.is_stateless() {
            true => vec![self.request(1, Method::Discover.name(), "")],
            false => vec![
                initialize(1, revision.name(), "{}"),
                notification(Method::Initialized.name(), ""),
            ],
        }
    }

    /// A request. `id` is JSON, and `members` are those of its params, without braces.
    pub fn request(&self, id: impl ToString, method: &str, members: &str) -> Vec<u8> {
        self.request_with_meta(id, method, members, "")
    }

    /// The same, with more members in `_meta`.
    pub fn request_with_meta(
        &self,
        id: impl ToString,
        method: &str,
        members: &str,
        meta: &str,
    ) -> Vec<u8> {
        let terms = match self.revision.is_stateless() {
            true => {
                format!(r#""{PROTOCOL_VERSION}":"{}","{CLIENT_CAPABILITIES}":{{}}"#, self.revision)
            }
            false => String::new(),
        };
        let meta = object("_meta", &joined(meta, &terms));
        request(&id.to_string(), method, &joined(members, &meta))
    }
}

/// A request with exactly these members in its params.
pub fn request(id: &str, method: &str, members: &str) -> Vec<u8> {
    let rest = joined(&format!(r#""method":{}"#, quoted(method)), &object("params", members));
    format!(r#"{{"jsonrpc":"2.0","id":{id},{rest}}}"#).into()
}

pub fn notification(method: &str, members: &str) -> Vec<u8> {
    let rest = joined(&format!(r#""method":{}"#, quoted(method)), &object("params", members));
    format!(r#"{{"jsonrpc":"2.0",{rest}}}"#).into()
}

pub fn cancellation(id: impl ToString) -> Vec<u8> {
    notification(Method::Cancelled.name(), &format!(r#""requestId":{}"#, id.to_string()))
}

pub fn initialize(id: u64, version: &str, capabilities: &str) -> Vec<u8> {
    let client = concat!(r#"{"name":"mcpline","version":""#, env!("CARGO_PKG_VERSION"), r#""}"#);
    let members = format!(
        r#""protocolVersion":"{version}","capabilities":{capabilities},"clientInfo":{client}"#
    );
    request(&id.to_string(), Method::Initialize.name(), &members)
}

/// A member that is an object, or nothing if that would be empty.
fn object(key: &str, members: &str) -> String {
    if members.is_empty() { String::new() } else { format!(r#""{key}":{{{members}}}"#) }
}

fn joined(first: &str, second: &str) -> String {
    [first, if first.is_empty() || second.is_empty() { "" } else { "," }, second].concat()
}

/// A response whose `outcome` is its `result` or `error` member.
pub fn response(id: &str, outcome: &str) -> Vec<u8> {
    format!(r#"{{"jsonrpc":"2.0","id":{id},{outcome}}}"#).into()
}
