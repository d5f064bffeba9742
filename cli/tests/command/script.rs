//! A server on a loopback port that answers as a test tells it to, and a way to run the command.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Output, Stdio};
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};

pub fn mcpline(words: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcpline"));
    command.args(words).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    /// Each message that the server received.
    pub received: Vec<Value>,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr, received: Vec::new() }
    }
}

impl Run {
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn failed(&self, status: i32, cause: &str) {
        assert!(self.status == status && self.stderr.contains(cause), "{self:?}");
    }

    pub fn params_of(&self, method: &str) -> Vec<&Value> {
        self.received.iter().filter(|it| it["method"] == method).map(|it| &it["params"]).collect()
    }
}

/// What a server writes on receiving a message. `None` leaves it to [`usual`].
pub trait Script: FnMut(&Value) -> Option<String> + Send + 'static {}

impl<F: FnMut(&Value) -> Option<String> + Send + 'static> Script for F {}

/// A response with its id last.
pub fn reply(request: &Value, result: impl std::fmt::Display) -> String {
    format!("{{\"result\":{result},\"jsonrpc\":\"2.0\",\"id\":{}}}\n", request["id"])
}

pub fn notification(method: &str, params: Value) -> String {
    format!("{}\n", json!({"jsonrpc": "2.0", "method": method, "params": params}))
}

pub fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

/// Answers `method` with `result`.
pub fn answering(method: &'static str, result: impl ToString) -> impl Script {
    let result = result.to_string();
    move |request: &Value| (request["method"] == method).then(|| reply(request, &result))
}

/// A server of 2025-11-25 with one tool, `t`, which returns its arguments.
fn usual(request: &Value) -> String {
    let capabilities =
        json!({"tools": {}, "prompts": {}, "resources": {"subscribe": true}, "logging": {}});
    let properties = json!({"count": {"type": "integer"}, "name": {"type": "string"}});
    let result = match request["method"].as_str().filter(|_| !request["id"].is_null()) {
        None => return String::new(),
        Some("initialize") => json!({
            "protocolVersion": request["params"]["protocolVersion"],
            "capabilities": capabilities,
            "serverInfo": {"name": "script", "version": "1.2"},
            "instructions": "Be brief.",
        }),
        Some("tools/list") => {
            json!({"tools": [{"name": "t", "inputSchema": {"properties": properties}}]})
        }
        Some("tools/call") => text(&request["params"]["arguments"].to_string()),
        Some("logging/setLevel") => json!({}),
        Some(_) => {
            let error = json!({"code": -32601, "message": "no such method", "data": [1]});
            return format!("{}\n", json!({"jsonrpc": "2.0", "id": request["id"], "error": error}));
        }
    };
    reply(request, result)
}

/// Serves until the input ends, or until the script writes something without a line feed.
pub fn converse(input: impl Read, mut output: impl Write, mut script: impl Script) -> Vec<Value> {
    let mut received = Vec::new();
    for line in BufReader::new(input).lines().map_while(Result::ok) {
        let message =
            if line.is_empty() { Value::Null } else { serde_json::from_str(&line).unwrap() };
        let response = script(&message).unwrap_or_else(|| usual(&message));
        received.push(message);
        // The command may have gone already, as it does on a line that is too long.
        _ = output.write_all(response.as_bytes());
        if !response.is_empty() && !response.ends_with('\n') {
            break;
        }
    }
    received
}

/// The command, pointed at a new server, and the thread of that server.
pub fn prepare(words: &[&str], script: impl Script) -> (Command, JoinHandle<Vec<Value>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = mcpline(words);
    command.args(["--tcp", &listener.local_addr().unwrap().to_string()]);
    let server = thread::spawn(move || {
        let (stream, _) = listener.accept().unwrap();
        converse(&stream, &stream, script)
    });
    (command, server)
}

pub fn run(words: &[&str], script: impl Script) -> Run {
    let (mut command, server) = prepare(words, script);
    let run = Run::from(command.output().unwrap());
    assert!(!run.stderr.contains("--help"), "{}", run.stderr);
    Run { received: server.join().unwrap(), ..run }
}
