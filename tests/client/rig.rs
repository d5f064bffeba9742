//! A session with its buffers, whose events read as short strings.

use mcpline::frame::{Decoder, Encoder};
use mcpline::json::Object;
use mcpline::mcp::Revision;
use mcpline::session::{AskSlot, CallId, ClientConfig, ClientEvent, ClientRequest, ClientSlot};
use mcpline::session::{ClientSession, Inbox, Outcome};
use serde_json::{Value, json};

pub const CONFIG: ClientConfig<'static> = ClientConfig::new("test", "1").timeout_ms(10_000);
pub const LEGACY: Revision = Revision::V2025_11_25;
pub const STATELESS: Revision = Revision::V2026_07_28;
pub const NOTHING: [&str; 0] = [];

pub fn buffer(size: usize) -> &'static mut [u8] {
    vec![0; size].leak()
}

pub fn session(config: ClientConfig<'static>) -> ClientSession<'static> {
    ClientSession::new(config, vec![ClientSlot::EMPTY; 3].leak(), vec![AskSlot::EMPTY; 4].leak())
}

pub fn object(json: &'static str) -> Object<'static> {
    mcpline::json::Value::parse(json).unwrap().read().unwrap()
}

pub fn result(id: impl Into<Value>, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result})
}

pub fn error(id: impl Into<Value>, code: i32, data: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "error": {"code": code, "message": "no", "data": data}})
}

pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": format!("notifications/{method}"), "params": params})
}

pub fn everything() -> Value {
    json!({"tools": {}, "prompts": {}, "resources": {"subscribe": true}, "logging": {}})
}

/// The result of `initialize` or `server/discover`, as `revision` has it.
pub fn description(revision: Revision, capabilities: Value) -> Value {
    match revision.is_stateless() {
        true => json!({"supportedVersions": [revision.name()], "capabilities": capabilities}),
        false => json!({"protocolVersion": revision.name(), "capabilities": capabilities}),
    }
}

pub fn describe(event: ClientEvent<'_>) -> String {
    match event {
        ClientEvent::Described(_) => "described".into(),
        ClientEvent::Ready(revision) => format!("ready {revision}"),
        ClientEvent::Restart => "restart".into(),
        ClientEvent::Closed(failure) => format!("closed: {failure}"),
        ClientEvent::Ended(id, outcome) => match outcome {
            Outcome::Complete(result) => format!("{} gave {result:?}", id.get()),
            Outcome::Page(..) => format!("{} gave a page", id.get()),
            Outcome::InputRequired(_) => format!("{} needs input", id.get()),
            Outcome::Failed(failure) => format!("{} failed: {failure}", id.get()),
            _ => unreachable!(),
        },
        ClientEvent::Progress(id, _) => format!("{} progressed", id.get()),
        ClientEvent::Listening(id, filter) => format!("{} listens to {filter:?}", id.get()),
        ClientEvent::Changed(change) => format!("changed {change:?}"),
        ClientEvent::Log(params) => format!("log {params:?}"),
        ClientEvent::Notification(it) => format!("notification {}", it.method()),
        ClientEvent::Asked(id, ask) => format!("ask {} {}", id.get(), ask.method()),
        ClientEvent::Withdrawn(id) => format!("withdrawn {}", id.get()),
        ClientEvent::Stray(stray) => format!("stray: {stray}"),
        _ => unreachable!(),
    }
}

pub struct Rig {
    pub session: ClientSession<'static>,
    pub encoder: Encoder<'static>,
    decoder: Decoder<'static>,
    pub now: u64,
    /// While set, the link takes nothing.
    pub is_blocked: bool,
    pub wire: Vec<u8>,
}

impl Rig {
    pub fn new(config: ClientConfig<'static>) -> Self {
        Self::with_output(config, 1024)
    }

    pub fn with_output(config: ClientConfig<'static>, size: usize) -> Self {
        let (encoder, decoder) = (Encoder::new(buffer(size)), Decoder::new(buffer(1024)));
        let session = session(config);
        let mut rig = Self { session, encoder, decoder, now: 0, is_blocked: false, wire: vec![] };
        assert_eq!(rig.poll(), NOTHING);
        rig
    }

    /// A session that has opened `revision`. Its first call has the id 2.
    pub fn ready(revision: Revision) -> Self {
        Self::new(CONFIG.revision(revision)).opened(revision, everything())
    }

    pub fn opened(mut self, revision: Revision, capabilities: Value) -> Self {
        let events = self.hear(result(1, description(revision, capabilities)));
        assert_eq!(events, ["described".into(), format!("ready {revision}")]);
        self.sent();
        self
    }

    /// Polls and moves output until there is no more of either.
    pub fn poll(&mut self) -> Vec<String> {
        let mut events = vec![];
        loop {
            while let Some(event) = self.session.poll(self.now, &mut self.encoder) {
                events.push(describe(event));
            }
            if self.is_blocked || self.encoder.pending().is_empty() {
                return events;
            }
            self.wire.extend(self.encoder.pending());
            self.encoder.sent(usize::MAX);
        }
    }

    pub fn at(&mut self, now: u64) -> Vec<String> {
        self.now = now;
        self.poll()
    }

    pub fn hear(&mut self, line: impl ToString) -> Vec<String> {
        let mut events = vec![];
        for byte in (line.to_string() + "\n").bytes() {
            if let Some(item) = self.decoder.decode(&mut &[byte][..]) {
                let mut inbox = Inbox::new(item);
                while let Some(event) = self.session.receive(&mut inbox) {
                    events.push(describe(event));
                }
            }
        }
        events.extend(self.poll());
        events
    }

    pub fn end(&mut self) -> Vec<String> {
        self.session.end_input();
        self.poll()
    }

    pub fn call(&mut self, call: ClientRequest<'_>) -> mcpline::Result<CallId> {
        self.session.request(&call, self.now, &mut self.encoder)
    }

    pub fn echo(&mut self) -> CallId {
        self.call(ClientRequest::tool("echo", &Object::EMPTY)).unwrap()
    }

    /// What has gone out since the last time, as text.
    pub fn text(&mut self) -> String {
        assert_eq!(self.poll(), NOTHING);
        String::from_utf8(std::mem::take(&mut self.wire)).unwrap()
    }

    pub fn sent(&mut self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    pub fn methods(&mut self) -> Vec<String> {
        self.sent().iter().map(|it| it["method"].as_str().unwrap().into()).collect()
    }
}
