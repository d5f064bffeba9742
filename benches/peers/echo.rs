//! Echo servers over pipes, with 64 calls in flight.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use mcpline::frame::Decoder;
use mcpline::json::Str;
use mcpline::mcp::{CallToolResult, ContentBlock};
use mcpline::rpc::Message;
use mcpline::server::{Server, Service, Tool, tool};

use crate::race::Race;

const IN_FLIGHT: usize = 64;
const CALLS: usize = 2048;
const TEXT: &str = "The sensor reads the temperature until morning.";
const OPENING: &str = concat!(
    r#"{"jsonrpc":"2.0","id":"open","method":"initialize","params":{"capabilities":{},"#,
    r#""protocolVersion":"2025-06-18","clientInfo":{"name":"bench","version":"1"}}}"#,
    "\n",
    r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
    "\n",
);

/// The server of examples/echo_server.rs.
pub fn serve() {
    const ECHO: Tool = tool!("echo", "Returns its text", |_, call, text: Str| call.text(text));
    const SERVICE: Service = Service::new("echo", "1.0.0").tools(&[ECHO]);
    let (mut line, mut output) = (vec![0; 1 << 20], vec![0; 1 << 16]);
    let mut server = Server::new(&SERVICE, (), &mut line, &mut output);
    mcpline::io::serve(&mut server, std::io::stdin(), std::io::stdout()).expect("working pipes");
}

struct Connection {
    child: Child,
    input: Vec<u8>,
}

impl Connection {
    fn open(server: &str) -> Self {
        let mut command = Command::new(std::env::current_exe().expect("this program"));
        command.args(["--serve", server]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut connection = Self { child: command.spawn().unwrap(), input: vec![0; 1 << 16] };
        connection.send(OPENING);
        while !connection.receive().ends_with(b"\n") {}
        connection
    }

    fn send(&mut self, lines: &str) {
        self.child.stdin.as_mut().unwrap().write_all(lines.as_bytes()).unwrap();
    }

    fn receive(&mut self) -> &[u8] {
        let count = self.child.stdout.as_mut().unwrap().read(&mut self.input).unwrap();
        assert!(count > 0, "the server has gone");
        &self.input[..count]
    }

    /// Sends a call for each reply that comes. `starts` holds the offset of each call, and the end.
    fn call_all(&mut self, calls: &str, starts: &[usize], mut replies: impl FnMut(&[u8])) {
        let (mut sent, mut answered) = (0, 0);
        while answered < CALLS {
            let next = CALLS.min(answered + IN_FLIGHT);
            self.send(&calls[starts[sent]..starts[next]]);
            sent = next;
            let bytes = self.receive();
            answered += memchr::memchr_iter(b'\n', bytes).count();
            replies(bytes);
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Waiting closes the child's input first, which is what ends it.
        self.child.wait().expect("the server's status");
    }
}

pub fn run() {
    let (mut calls, mut starts) = (String::new(), vec![0]);
    for id in 0..CALLS {
        calls += &format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":"#);
        calls += &format!("{{\"name\":\"echo\",\"arguments\":{{\"text\":\"{TEXT}\"}}}}}}\n");
        starts.push(calls.len());
    }
    let (mut race, calls, starts) = (Race::default(), &calls, &starts);
    for server in ["mcpline", "rmcp"] {
        let (mut connection, mut replies) = (Connection::open(server), Vec::new());
        connection.call_all(calls, starts, |bytes| replies.extend_from_slice(bytes));
        check(&replies);
        race.enter(server, move || connection.call_all(calls, starts, |_| ()));
    }
    race.run("echo over pipes", CALLS as f64, "calls").ratio("echo", "pipes", "mcpline", &["rmcp"]);
}

/// Every call must have got its text back.
fn check(mut replies: &[u8]) {
    let (mut buffer, mut ids) = ([0; 1024], Vec::new());
    let mut decoder = Decoder::new(&mut buffer);
    while let Some(item) = decoder.decode(&mut replies) {
        let Ok(Message::Response(response)) = item else { panic!("{item:?}") };
        let result: CallToolResult<'_> = response.result().read().unwrap();
        let Some(Ok(ContentBlock::Text(block))) = result.content().unwrap().next() else {
            panic!("{result:?}")
        };
        assert_eq!(block.text().unwrap(), TEXT);
        ids.extend(response.id().as_counter());
    }
    ids.sort_unstable();
    assert!(ids.into_iter().eq(0..CALLS as u64));
}
