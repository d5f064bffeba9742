//! `SerialLine` with devices that do not run this crate's server, in simulated time. The command's
//! tests put it in front of the real server.

use mcpline::io::{SerialEvent, SerialLine};
use serde_json::{Value, json};

use crate::rig::{notification, request, result};

struct Wire {
    line: SerialLine,
    now: u64,
    answers_pings: bool,
    /// What the device has heard but for pings, and what the client has been given.
    heard: Vec<Value>,
    given: Vec<Value>,
}

impl Wire {
    fn new(answers_pings: bool) -> Self {
        Self { line: SerialLine::new(11_520), now: 1, answers_pings, heard: vec![], given: vec![] }
    }

    fn send(&mut self, message: Value) {
        self.line.send(format!("{message}\n").as_bytes());
    }

    fn receive(&mut self, text: impl ToString) {
        self.line.receive((text.to_string() + "\n").as_bytes(), self.now);
    }

    fn pass(&mut self, milliseconds: u64) {
        for _ in 0..milliseconds.div_ceil(10) {
            self.now += 10;
            while let Some(event) = self.line.poll(self.now) {
                match event {
                    SerialEvent::Write(bytes) => {
                        match serde_json::from_slice::<Value>(&bytes).unwrap() {
                            message if message["method"] != "ping" => self.heard.push(message),
                            ping if self.answers_pings => {
                                self.receive(result(ping["id"].clone(), json!({})))
                            }
                            _ => {}
                        }
                    }
                    SerialEvent::Received(bytes) => {
                        self.given.extend(serde_json::from_slice(&bytes).ok())
                    }
                    _ => {}
                }
            }
        }
    }
}

fn call(id: u32) -> Value {
    request(id, "tools/call", json!({"name": "work"}))
}

#[test]
fn slow_calls_run_side_by_side_and_are_never_given_up() {
    let mut wire = Wire::new(true);
    (1..=3).for_each(|id| wire.send(call(id)));
    wire.pass(300);
    assert_eq!(wire.heard.len(), 3);
    wire.receive("I (7) sensor: {\"raw\":5}");
    wire.receive("");
    wire.pass(600_000);
    wire.receive(result(2, json!({"n": 2})));
    wire.pass(10);
    assert_eq!((wire.heard.len(), wire.given), (3, vec![result(2, json!({"n": 2}))]));
}

#[test]
fn nothing_is_sent_while_a_handler_blocks_however_long() {
    let mut wire = Wire::new(true);
    wire.send(request(1, "tools/list", json!({})));
    wire.pass(10);
    wire.receive(result(1, json!({})));
    wire.answers_pings = false;
    (2..=3).for_each(|id| wire.send(call(id)));
    wire.pass(600_000);
    assert_eq!(wire.heard.len(), 2);
    // This device answers no ping at all, and still gets its next call.
    wire.receive(result(2, json!({})));
    wire.pass(2000);
    assert_eq!(wire.heard[2], call(3));
}

#[test]
fn a_damaged_reply_fails_the_call_that_it_names_and_no_other() {
    let mut wire = Wire::new(true);
    (1..=2).for_each(|id| wire.send(call(id)));
    wire.pass(300);
    wire.receive(r#""jsonrpc":"2.0","id":1,"result":{}}"#);
    wire.pass(5000);
    let [failure] = &wire.given[..] else { panic!("{:?}", wire.given) };
    assert_eq!((&failure["id"], &failure["error"]["code"]), (&json!(1), &json!(-32603)));
    assert_eq!(wire.heard[2], notification("cancelled", json!({"requestId": 1})));
}

#[test]
fn a_reply_that_lost_bytes_have_closed_early_is_not_recovered() {
    let mut wire = Wire::new(true);
    wire.send(call(1));
    wire.pass(10);
    wire.receive(r#".{"jsonrpc":"2.0","id":1,"result":{"a":1}},"b":2}}"#);
    wire.pass(5000);
    assert_eq!(wire.given[0]["error"]["code"], -32603);
}

#[test]
fn a_request_that_is_cancelled_while_it_waits_is_never_sent() {
    let mut wire = Wire::new(true);
    (1..=2).for_each(|id| wire.send(call(id)));
    wire.pass(10);
    wire.send(notification("cancelled", json!({"requestId": 2})));
    wire.pass(5000);
    assert_eq!(wire.heard, [call(1)]);
}

#[test]
fn a_device_that_says_nothing_fails_the_calls_with_a_hint() {
    let mut wire = Wire::new(false);
    wire.send(request(1, "initialize", json!({})));
    wire.send(call(2));
    wire.pass(21_000);
    assert_eq!(wire.given.len(), 2);
    assert!(wire.given.iter().all(|it| it["error"]["message"].as_str().unwrap().contains("baud")));
}

#[test]
fn a_reply_too_long_to_hold_passes_whole_and_frees_the_line() {
    let mut wire = Wire::new(false);
    (1..=2).for_each(|id| wire.send(call(id)));
    wire.pass(10);
    let reply = result(1, json!({"text": "x".repeat(3 << 20)})).to_string() + "\n";
    let mut passed = Vec::new();
    for chunk in reply.as_bytes().chunks(60_000) {
        wire.line.receive(chunk, wire.now);
        while let Some(SerialEvent::Received(bytes) | SerialEvent::Write(bytes)) =
            wire.line.poll(wire.now)
        {
            passed.extend(bytes);
        }
    }
    assert!(passed == format!("{reply}{}\n", call(2)).as_bytes());
}
