//! One conversation that uses every feature of both roles.

use std::cell::RefCell;

use mcpline::frame::{Plan, Site, Spill};
use mcpline::io::{ClientBuffers, ClientHandler, Direction, EmbeddedClient};
use mcpline::json::{Object, Raw, Streamed, Writer, from_fn};
use mcpline::mcp::{LogLevel, Method, Revision};
use mcpline::server::Server;
use mcpline::session::{
    Ask, AskSlot, Capabilities, ClientConfig, ClientEvent, ClientRequest, ClientSlot,
};
use mcpline::session::{ClientSession, Interest};

use crate::service::*;

pub const CONFIG: ClientConfig<'static> = ClientConfig::new("pair", "1")
    .capabilities(
        Capabilities::ROOTS_LIST_CHANGED
            .with(Capabilities::SAMPLING)
            .with(Capabilities::ELICITATION),
    )
    .log_level(LogLevel::Debug)
    .timeout_ms(u64::MAX);

#[derive(Default)]
pub struct Witness {
    /// Every byte in each direction, if they are wanted.
    pub wire: Option<[Vec<u8>; 2]>,
    pub spilled: Digest,
    pub commits: u32,
    progress: u32,
    changes: u32,
    logs: u32,
}

impl ClientHandler for Witness {
    fn event(&mut self, event: ClientEvent<'_>) {
        self.progress += u32::from(matches!(event, ClientEvent::Progress(..)));
        self.changes += u32::from(matches!(event, ClientEvent::Changed(_)));
        self.logs += u32::from(matches!(event, ClientEvent::Log(_)));
    }

    fn answer(&mut self, ask: Ask<'_>, result: &mut Writer<'_>) -> mcpline::Result {
        result.value(Raw(answer_to(ask.method())));
        Ok(())
    }

    fn spill(&mut self) -> Option<&mut dyn Spill> {
        Some(self)
    }

    fn trace(&mut self, direction: Direction, bytes: &[u8]) {
        if let Some(wire) = &mut self.wire {
            wire[usize::from(direction == Direction::Received)].extend(bytes);
        }
    }
}

impl Spill for Witness {
    fn plan(&mut self, site: &Site<'_>) -> Plan {
        if site.is(&["result", "content", "*", "text"]) { Plan::TEXT } else { Plan::KEEP }
    }

    fn begin(&mut self, _: &Site<'_>) {
        self.spilled = Digest::default();
    }

    fn fragment(&mut self, bytes: &[u8]) {
        self.spilled.add(bytes);
    }

    fn end(&mut self, outcome: mcpline::Result) {
        outcome.unwrap();
    }

    fn settle(&mut self, is_valid: bool) {
        self.commits += u32::from(is_valid);
    }
}

pub type Client<'s> = EmbeddedClient<'static, Direct<'s>, Box<dyn FnMut() -> u64>, Witness>;

/// A client whose clock ticks each time that it is read.
pub fn client<'s>(
    server: &'s RefCell<Server<'static, State>>,
    revision: Revision,
    line: usize,
) -> Client<'s> {
    let (calls, asks) = (vec![ClientSlot::EMPTY; 3].leak(), vec![AskSlot::EMPTY; 3].leak());
    let session = ClientSession::new(CONFIG.revision(revision), calls, asks);
    let buffers = ClientBuffers::new(buffer(line), buffer(256), buffer(512));
    let mut ticks = 0..;
    let clock: Box<dyn FnMut() -> u64> = Box::new(move || ticks.next().unwrap());
    EmbeddedClient::new(session, buffers, Direct::new(server), clock, Witness::default())
}

/// Streams the pattern to the server as a blob.
pub fn upload(client: &mut Client<'_>, repeats: u64) {
    let (length, mut offset) = (repeats * PATTERN.len() as u64, 0);
    let arguments = from_fn(|json| _ = json.begin_object().member("file", Streamed::Base64).end());
    let mut source = |buffer: &mut [u8]| {
        let pulled = pattern(length, offset, buffer);
        offset = length.min(offset + buffer.len() as u64);
        Ok(pulled)
    };
    let result = client.request_streaming(ClientRequest::tool("upload", &arguments), &mut source);
    assert!(!is_error(result.unwrap()));
}

/// Has the server stream the pattern as text.
pub fn download(client: &mut Client<'_>, repeats: u64) {
    let arguments = from_fn(|json| _ = json.begin_object().member("repeats", repeats).end());
    assert!(!is_error(client.request(ClientRequest::tool("download", &arguments)).unwrap()));
}

fn is_error(result: Object<'_>) -> bool {
    result.optional("isError").unwrap().unwrap_or(false)
}

#[test]
fn a_client_that_restarts_on_a_serial_line_ends_the_half_line_that_it_left() {
    for &revision in Revision::ALL {
        let server = RefCell::new(server(1024, 512));
        server.borrow_mut().feed(br#"{"jsonrpc":"2.0","id":99,"method":"tools/ca"#);
        let mut client = client(&server, revision, 2048).on_serial_line();
        converse(&mut client, &server);
    }
}

pub fn converse(client: &mut Client<'_>, server: &RefCell<Server<'static, State>>) {
    const TAG: Raw<'static> = Raw(r#"{"tag": 7}"#);
    client.connect().unwrap();
    let is_stateless = client.session().revision().unwrap().is_stateless();

    use Method::{ListPrompts, ListResourceTemplates, ListResources, ListTools};
    for (list, pages) in
        [(ListTools, 3), (ListPrompts, 1), (ListResources, 1), (ListResourceTemplates, 1)]
    {
        client.request(ClientRequest::new(list)).unwrap();
        let more =
            std::iter::from_fn(|| client.next_page(ClientRequest::new(list)).unwrap().map(drop));
        assert_eq!(1 + more.count(), pages);
    }

    let interest = Interest::new().tools().prompts().resources().uris(&[URI]);
    for call in client.session().listen(interest).unwrap() {
        client.request(call).unwrap();
    }
    let completing = Raw(r#"{"ref": {"type": "ref/prompt", "name": "care"},
        "argument": {"name": "plant", "value": "b"}, "_meta": {"com.example/trace": 1}}"#);
    for call in [
        ClientRequest::tool("touch", &TAG),
        ClientRequest::tool("echo", &TAG),
        ClientRequest::tool("defer", &TAG).with_progress(),
        ClientRequest::tool("ask", &TAG),
        ClientRequest::tool("survey", &Object::EMPTY),
        ClientRequest::prompt("care", &Raw(r#"{"plant": "mint"}"#)),
        ClientRequest::resource(URI),
        ClientRequest::resource("test://picture"),
        ClientRequest::resource("test://plants/mint"),
        ClientRequest::new(Method::Complete).params(&completing),
    ] {
        let result = client.request(call).unwrap();
        assert!(!is_error(result), "{call:?} gave {result:?}");
    }
    upload(client, 100);
    download(client, 100);

    assert!(is_error(client.request(ClientRequest::tool("echo", &Object::EMPTY)).unwrap()));
    client.request(ClientRequest::tool("absent", &Object::EMPTY)).unwrap_err();
    client.request(ClientRequest::resource("test://absent")).unwrap_err();
    client.request(ClientRequest::new("vendor/absent")).unwrap_err();

    // The time runs out as soon as the request is on its way, so it is cancelled.
    client.request(ClientRequest::tool("defer", &TAG).timeout_ms(3)).unwrap_err();

    if is_stateless {
        server.borrow_mut().end_subscriptions();
    } else {
        client.request(ClientRequest::new(Method::Ping)).unwrap();
        client.notify(Method::RootsListChanged, &Object::EMPTY).unwrap();
        for call in client.session().unlisten(interest) {
            client.request(call).unwrap();
        }
        server.borrow_mut().ping().unwrap();
    }
    client.wait(100).unwrap();

    assert!(server.borrow_mut().is_idle() && client.session().in_flight() == 0);
    let witness = client.last_result().1;
    assert_eq!((witness.progress, witness.changes, witness.logs), (2, 4, 1));
    let expected = Digest::of_pattern(100).value();
    assert_eq!(
        [witness.spilled.value(), server.borrow_mut().state().upload.value()],
        [expected; 2]
    );
}
