//! Runs the bridge, and speaks HTTP/1.1 to it byte by byte, so that a test can misbehave.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::mock::{Mock, VERSION};

pub const MCPLINE: &str = env!("CARGO_BIN_EXE_mcpline");
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn eventually(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "still waiting until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

pub fn initialize(revision: &str) -> Value {
    let info = json!({"name": "test", "version": "1"});
    request(
        0,
        "initialize",
        json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": info}),
    )
}

/// A call with the progress token `"p"`.
pub fn call(id: impl Into<Value>, tool: &str, arguments: Value) -> Value {
    request(
        id,
        "tools/call",
        json!({"name": tool, "arguments": arguments, "_meta": {"progressToken": "p"}}),
    )
}

pub fn stateless(mut request: Value) -> Value {
    request["params"]["_meta"][VERSION] = "2026-07-28".into();
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    request
}

pub fn error_of(response: &Value) -> &str {
    response["error"]["message"].as_str().unwrap_or_else(|| panic!("no error: {response}"))
}

pub struct Bridge {
    pub process: Child,
    output: Receiver<String>,
    errors: Receiver<String>,
    pub address: String,
}

impl Bridge {
    pub fn start(arguments: &[&str]) -> Self {
        let mut command = Command::new(MCPLINE);
        command.arg("bridge").args(arguments).env_remove("MCPLINE_TOKEN");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let (output, errors) = (process.stdout.take().unwrap(), process.stderr.take().unwrap());
        Self { process, output: lines(output), errors: lines(errors), address: String::new() }
    }

    pub fn listen(arguments: &[&str]) -> Self {
        let mut bridge = Self::start(&[&["--listen", "0"], arguments].concat());
        let line = bridge.expect_note("listening on http://127.0.0.1:");
        bridge.address = line.split('/').nth(2).unwrap().into();
        bridge
    }

    /// Listens for a child that reports its process id, then connects its stdio to `mock`.
    pub fn listen_with_child(mock: &Mock, options: &[&str]) -> Self {
        let script = r#"echo "child $$" >&2; exec "$0" bridge --tcp "$1""#;
        Self::listen(&[options, &["--", "sh", "-c", script, MCPLINE, &mock.listen()]].concat())
    }

    pub fn next_child(&self) -> Pid {
        Pid::from_raw(self.expect_note("child ")[6..].parse().unwrap()).unwrap()
    }

    pub fn send(&mut self, line: impl std::fmt::Display) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    pub fn receive(&self) -> Value {
        serde_json::from_str(&self.output.recv_timeout(PATIENCE).expect("no output")).unwrap()
    }

    /// Passes over notifications.
    pub fn response(&self) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|it| it["method"].is_null()).unwrap()
    }

    pub fn expect_note(&self, text: &str) -> String {
        let next = || self.errors.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no `{text}`"));
        std::iter::repeat_with(next).find(|line| line.contains(text)).unwrap()
    }

    pub fn http(&self, method: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        Answer::read(self.begin(method, headers, body))
    }

    /// Sends a request, and leaves its answer unread.
    pub fn begin(&self, method: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let length = body.len().to_string();
        let usual = [
            ("Host", &*self.address),
            ("Content-Type", "application/json"),
            ("Content-Length", &length),
        ];
        let usual = usual.iter().filter(|(name, _)| headers.iter().all(|it| it.0 != *name));
        let head: String =
            usual.chain(headers).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.write_all(format!("{method} /mcp HTTP/1.1\r\n{head}\r\n{body}").as_bytes()).unwrap();
        socket
    }

    pub fn open_session(&self, revision: &str) -> String {
        let answer = self.http("POST", &[], &initialize(revision).to_string());
        answer.header("mcp-session-id").expect("no session").into()
    }

    pub fn post(&self, session: &str, message: &Value) -> Answer {
        self.http("POST", &[("Mcp-Session-Id", session)], &format!("{message:#}"))
    }

    pub fn resume(&self, session: &str, last: &str) -> Answer {
        self.http("GET", &[("Mcp-Session-Id", session), ("Last-Event-ID", last)], "")
    }

    pub fn begin_stateless(&self, request: Value, headers: &[(&str, &str)]) -> TcpStream {
        let mut all = vec![("MCP-Protocol-Version", "2026-07-28")];
        all.push(("Mcp-Method", request["method"].as_str().unwrap()));
        all.extend(request["params"]["name"].as_str().map(|name| ("Mcp-Name", name)));
        self.begin("POST", &[&all, headers].concat(), &stateless(request.clone()).to_string())
    }

    pub fn post_stateless(&self, request: Value) -> Answer {
        Answer::read(self.begin_stateless(request, &[]))
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        if let Ok(None) = self.process.try_wait() {
            kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
            self.process.wait().unwrap();
        }
    }
}

fn lines(reader: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    thread::spawn(move || {
        BufReader::new(reader).lines().try_for_each(|it| sender.send(it.ok()?).ok())
    });
    receiver
}

pub struct Answer {
    pub status: u16,
    headers: Vec<(String, String)>,
    reader: BufReader<TcpStream>,
    /// The id of the last event that was read.
    pub last_id: String,
}

impl Answer {
    pub fn read(socket: TcpStream) -> Self {
        let mut reader = BufReader::new(socket);
        let mut head = reader.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty());
        let status = head.next().unwrap()[9..12].parse().unwrap();
        let split =
            |line: String| line.split_once(": ").map(|(name, value)| (name.into(), value.into()));
        Self { status, headers: head.filter_map(split).collect(), reader, last_id: String::new() }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(it, _)| it == name).map(|(_, value)| value.as_str())
    }

    pub fn json(mut self) -> Value {
        let mut body = vec![0; self.header("content-length").unwrap().parse().unwrap()];
        self.reader.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    /// The next event's message, or null if it has none. The bridge sends each as one chunk.
    pub fn event(&mut self) -> Option<Value> {
        let mut size = String::new();
        self.reader.read_line(&mut size).unwrap();
        let mut chunk = vec![0; usize::from_str_radix(size.trim(), 16).unwrap() + 2];
        self.reader.read_exact(&mut chunk).unwrap();
        let chunk = String::from_utf8(chunk).unwrap();
        let field = |name| chunk.lines().find_map(|line| line.strip_prefix(name));
        self.last_id = field("id: ").unwrap_or(&self.last_id).into();
        if chunk.starts_with(':') {
            return self.event();
        }
        field("data: ")
            .map(|data| if data.is_empty() { Value::Null } else { data.parse().unwrap() })
    }

    /// All the messages of the body, in either form.
    pub fn messages(mut self) -> Vec<Value> {
        if self.header("content-type") == Some("application/json") {
            return vec![self.json()];
        }
        std::iter::from_fn(|| self.event()).filter(|it| !it.is_null()).collect()
    }

    pub fn last(self) -> Value {
        self.messages().pop().expect("no message")
    }
}
