//! A server of both eras that a test can watch and steer, on a TCP port or any byte stream.
//!
//! Its tools: `echo` returns its arguments, after progress and a log message if those were asked
//! for; `hold` leaves the reply to the test; `unplug` drops the connection.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::support::PATIENCE;

pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
pub const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";

/// One connection to the mock.
#[derive(Clone)]
pub struct Wire {
    writer: Arc<Mutex<dyn Write + Send>>,
    is_initialized: Arc<AtomicBool>,
}

impl Wire {
    pub fn write(&self, bytes: &[u8]) {
        _ = self.writer.lock().unwrap().write_all(bytes);
    }

    pub fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(format!("{message}\n").as_bytes());
    }

    pub fn reply(&self, request: &Value, result: Value) {
        self.send(json!({"id": request["id"], "result": result}));
    }

    pub fn progress(&self, request: &Value, progress: usize, message: &str) {
        let token = &request["params"]["_meta"]["progressToken"];
        let params = json!({"progressToken": token, "progress": progress, "message": message});
        self.send(json!({"method": "notifications/progress", "params": params}));
    }

    pub fn log(&self, data: &Value) {
        self.send(
            json!({"method": "notifications/message", "params": {"level": "info", "data": data}}),
        );
    }

    /// Forgets the session, and writes what a device does as it boots.
    pub fn restart(&self, output: &[u8]) {
        self.is_initialized.store(false, SeqCst);
        self.write(output);
    }

    fn answer(&self, request: &Value) {
        let params = &request["params"];
        let is_ready = self.is_initialized.load(SeqCst) || params["_meta"][VERSION].is_string();
        let refuse = |code: i32, message: &str| {
            self.send(json!({"id": request["id"], "error": {"code": code, "message": message}}));
        };
        let result = match (request["method"].as_str().unwrap(), params["name"].as_str()) {
            ("ping", _) => json!({}),
            ("initialize", _) => {
                self.is_initialized.store(true, SeqCst);
                json!({"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}},
                       "serverInfo": {"name": "mock", "version": "1"}})
            }
            _ if !is_ready => return refuse(-32602, "initialize must come first"),
            ("server/discover", _) => {
                json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
            }
            ("tools/list", _) => json!({"tools": [
                {"name": "hold", "inputSchema": {"type": "object"}},
                {"name": "echo", "inputSchema": {"type": "object", "properties": {
                    "region": {"type": "string", "x-mcp-header": "Region"}}}}]}),
            ("logging/setLevel" | "resources/subscribe", _) => json!({}),
            ("subscriptions/listen", _) | ("tools/call", Some("hold")) => return,
            ("tools/call", _) => {
                let text = params["arguments"].to_string();
                if !params["_meta"]["progressToken"].is_null() {
                    self.progress(request, 1, &text);
                }
                if params["_meta"][LOG_LEVEL].is_string() {
                    self.log(&params["arguments"]);
                }
                json!({"content": [{"type": "text", "text": text}]})
            }
            _ => return refuse(-32601, "no such method"),
        };
        self.reply(request, result);
    }
}

pub struct Mock {
    sender: Sender<(Value, Wire)>,
    received: Receiver<(Value, Wire)>,
}

impl Mock {
    pub fn new() -> Self {
        let (sender, received) = channel();
        Self { sender, received }
    }

    /// Serves each connection to the address that this gives.
    pub fn listen(&self) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, sender) = (listener.local_addr().unwrap(), self.sender.clone());
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                socket.set_nodelay(true).unwrap();
                serve(socket.try_clone().unwrap(), socket, sender.clone());
            }
        });
        address.to_string()
    }

    pub fn attach(&self, reader: impl Read + Send + 'static, writer: impl Write + Send + 'static) {
        serve(reader, writer, self.sender.clone());
    }

    /// The next message that the mock has received and dealt with.
    pub fn next(&self) -> (Value, Wire) {
        self.received.recv_timeout(PATIENCE).expect("the mock got no message")
    }

    /// Passes over messages until one has this method, or calls this tool.
    pub fn expect(&self, name: &str) -> (Value, Wire) {
        let is_it = |it: &Value| it["method"] == name || it["params"]["name"] == name;
        std::iter::repeat_with(|| self.next()).find(|(message, _)| is_it(message)).unwrap()
    }
}

fn serve(
    reader: impl Read + Send + 'static,
    writer: impl Write + Send + 'static,
    received: Sender<(Value, Wire)>,
) {
    let wire = Wire { writer: Arc::new(Mutex::new(writer)), is_initialized: Arc::default() };
    thread::spawn(move || {
        let lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
        let messages = lines.filter_map(|line| serde_json::from_slice::<Value>(&line).ok());
        for message in messages.take_while(|it| it["params"]["name"] != "unplug") {
            if message["method"].is_string() && !message["id"].is_null() {
                wire.answer(&message);
            }
            _ = received.send((message, wire.clone()));
        }
    });
}
