//! A server with its memory, and a client's view of its output.

use mcpline::server::{Event, Server, ServerSlot, Service, Subscription, Ticket};
use serde_json::{Value, json};

pub const LEGACY: &str = "2025-11-25";
pub const STATELESS: &str = "2026-07-28";

#[derive(Default)]
pub struct App {
    pub tickets: Vec<Ticket>,
    pub events: Vec<String>,
    pub bytes: Vec<u8>,
    pub is_stalled: bool,
    pub runs: usize,
}

pub type Offer = Service<'static, App>;

pub const fn service() -> Offer {
    Service::new("test", "1").on_event(|app: &mut App, event| {
        app.events.push(match event {
            Event::Initialize(_) => "initialize".into(),
            Event::Cancelled(_) => "cancelled".into(),
            Event::Abandoned(error) => format!("abandoned: {error}"),
            Event::Notification(_) => return,
            Event::Stray(_) => "stray".into(),
            Event::Fault(fault) => fault.to_string(),
            _ => "unknown".into(),
        });
    })
}

pub fn memory<T: Clone>(count: usize, item: T) -> &'static mut [T] {
    vec![item; count].leak()
}

/// A server with room for two of everything.
pub fn server(service: &'static Offer, line: usize, output: usize) -> Server<'static, App> {
    service.check().unwrap();
    Server::new(service, App::default(), memory(line, 0), memory(output, 0))
        .with_slots(memory(2, ServerSlot::EMPTY))
        .with_notes(memory(2048, 0))
        .with_switches(memory(1, 0))
        .with_subscriptions(memory(2, Subscription::EMPTY), memory(128, 0))
}

pub struct Wire {
    pub server: Server<'static, App>,
    /// How many bytes move at a time, in both directions.
    pub step: usize,
    /// For a stateless client, what it puts in each request.
    meta: Option<Value>,
}

impl Wire {
    pub fn new(server: Server<'static, App>) -> Self {
        Self { server, step: 7, meta: None }
    }

    pub fn open(server: Server<'static, App>, revision: &str, capabilities: Value) -> Self {
        let mut wire = Self::new(server);
        if revision == STATELESS {
            wire.meta = Some(json!({
                "io.modelcontextprotocol/protocolVersion": revision,
                "io.modelcontextprotocol/clientCapabilities": capabilities,
            }));
        } else {
            let reply = wire.result(
                "initialize",
                json!({"protocolVersion": revision, "capabilities": capabilities}),
            );
            assert_eq!(reply["protocolVersion"], revision);
            assert!(
                wire.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
                    .is_empty()
            );
            wire.app().events.clear();
        }
        wire
    }

    /// A client with no capabilities, and a server with 1 KiB in and `output` bytes out.
    pub fn to(service: &'static Offer, revision: &str, output: usize) -> Self {
        Self::open(server(service, 1024, output), revision, json!({}))
    }

    pub fn app(&mut self) -> &mut App {
        self.server.state()
    }

    /// Takes output until there is none, or `most` bytes have come.
    pub fn take(&mut self, most: usize) -> Vec<u8> {
        let mut output = Vec::new();
        while output.len() < most {
            let pending = self.server.pending();
            let count = pending.len().min(self.step);
            if count == 0 {
                break;
            }
            output.extend(&pending[..count]);
            self.server.sent(count);
        }
        output
    }

    pub fn exchange(&mut self, mut input: &[u8]) -> Vec<u8> {
        let mut output = Vec::new();
        while !input.is_empty() {
            let count = self.server.feed(&input[..input.len().min(self.step)]);
            input = &input[count..];
            let taken = self.take(usize::MAX);
            assert!(count > 0 || !taken.is_empty(), "the server is stuck");
            output.extend(taken);
        }
        output
    }

    pub fn drain(&mut self) -> Vec<Value> {
        messages(&self.take(usize::MAX))
    }

    pub fn send(&mut self, message: Value) -> Vec<Value> {
        messages(&self.exchange(&line(&message)))
    }

    /// Gives the server a whole message, and takes none of its output.
    pub fn push(&mut self, message: Value) {
        let line = line(&message);
        assert_eq!(self.server.feed(&line), line.len());
    }

    pub fn message(&self, id: impl Into<Value>, method: &str, mut params: Value) -> Value {
        for (key, value) in self.meta.iter().flat_map(|meta| meta.as_object().unwrap()) {
            params["_meta"][key] = value.clone();
        }
        json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
    }

    pub fn request(&mut self, id: u64, method: &str, params: Value) -> Vec<Value> {
        self.send(self.message(id, method, params))
    }

    pub fn reply(&mut self, method: &str, params: Value) -> Value {
        let replies = self.request(99, method, params);
        assert!(replies.len() == 1 && replies[0]["id"] == 99, "{replies:?}");
        replies[0].clone()
    }

    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let reply = self.reply(method, params);
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    }

    /// The code and the message.
    pub fn error(&mut self, method: &str, params: Value) -> (i64, String) {
        let reply = self.reply(method, params);
        let code = reply["error"]["code"].as_i64().unwrap_or_else(|| panic!("{reply}"));
        (code, reply["error"]["message"].as_str().unwrap().into())
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.result("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The text of a call that succeeds, or of one that is an `isError`.
    pub fn text(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.call(tool, arguments);
        let text = result["content"][0]["text"].as_str().unwrap().into();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }
}

pub fn line(message: &Value) -> Vec<u8> {
    format!("{message}\n").into_bytes()
}

/// Each line, with `null` for one that is not JSON.
pub fn messages(output: &[u8]) -> Vec<Value> {
    let output = str::from_utf8(output).expect("even an abandoned line is UTF-8");
    assert!(output.is_empty() || output.ends_with('\n'), "{output}");
    output.lines().map(|line| serde_json::from_str(line).unwrap_or(Value::Null)).collect()
}

pub fn cancellation(id: u64) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}

/// Whether `value` has all that `pattern` has. In a pattern, `null` means absent.
pub fn fits(value: &Value, pattern: &Value) -> bool {
    match (value, pattern) {
        (Value::Object(value), Value::Object(pattern)) => {
            pattern.iter().all(|(key, wanted)| match value.get(key) {
                Some(value) => !wanted.is_null() && fits(value, wanted),
                None => wanted.is_null(),
            })
        }
        (Value::Array(values), Value::Array(patterns)) => {
            values.len() == patterns.len()
                && values.iter().zip(patterns).all(|(value, it)| fits(value, it))
        }
        _ => value == pattern,
    }
}

#[track_caller]
pub fn assert_fits(value: impl Into<Value>, pattern: Value) {
    let value = value.into();
    assert!(fits(&value, &pattern), "\n   got {value}\nwanted {pattern}");
}
