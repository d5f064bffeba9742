//! Links that carry whole messages: what comes in at once, and what is known of what goes out.

use mcpline::ErrorKind;
use mcpline::frame::Pull;
use mcpline::server::{Progress, tool};
use serde_json::{Value, json};

use crate::support::*;

const SERVICE: Offer = service().tools(&[
    tool!("echo", "", |_, call, text: mcpline::json::Str| call.text(text)),
    tool!("wait", "", |app: &mut App, call| call.defer().map(|ticket| app.tickets.push(ticket))),
    tool!("long", "", |_, call| call.stream_text(|_, offset, buffer| {
        let count = buffer.len().min(5000 - offset as usize);
        buffer[..count].fill(b'\n');
        Ok(if count == 0 { Pull::End } else { Pull::Bytes(count) })
    })),
]);

/// A message that went out, with what its fragments said of it.
#[derive(Debug, PartialEq)]
struct Sent {
    id: Option<String>,
    is_response: bool,
    message: Value,
}

/// Takes all output, at most `step` bytes at a time.
fn drain(wire: &mut Wire) -> Vec<Sent> {
    let (mut sent, mut bytes, mut known) = (Vec::new(), Vec::new(), None);
    while let Some(fragment) = wire.server.pending_fragment() {
        assert_eq!(fragment.is_first(), bytes.is_empty());
        let facts = (fragment.id().map(|id| id.to_string()), fragment.is_response());
        assert_eq!(*known.get_or_insert(facts.clone()), facts);
        let count = fragment.bytes().len().min(wire.step);
        bytes.extend(&fragment.bytes()[..count]);
        if fragment.is_last() && count == fragment.bytes().len() {
            let message = serde_json::from_slice(&std::mem::take(&mut bytes)).unwrap();
            sent.push(Sent { id: facts.0, is_response: facts.1, message });
            known = None;
        }
        wire.server.fragment_sent(count);
    }
    assert!(bytes.is_empty());
    sent
}

fn call(wire: &Wire, id: u64, tool: &str) -> Vec<u8> {
    let params =
        json!({"name": tool, "arguments": {"text": "a\nb"}, "_meta": {"progressToken": "p"}});
    serde_json::to_vec_pretty(&wire.message(id, "tools/call", params)).unwrap()
}

#[test]
fn a_message_printed_over_several_lines_is_answered_once() {
    for revision in [LEGACY, STATELESS] {
        let mut wire = Wire::to(&SERVICE, revision, 256);
        let message = call(&wire, 7, "echo");
        for cut in 0..message.len() {
            wire.server.receive_part(&message[..cut]).unwrap();
            wire.server.receive(&message[cut..]).unwrap();
            let [sent] = &drain(&mut wire)[..] else { panic!("cut at {cut}") };
            assert_eq!((sent.id.as_deref(), sent.is_response), (Some("7"), true));
            assert_eq!(sent.message["result"]["content"][0]["text"], "a\nb");
        }
    }
}

#[test]
fn a_line_feed_inside_a_string_is_still_an_error() {
    let mut wire = Wire::to(&SERVICE, LEGACY, 256);
    let message = b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\",\"params\":{\"a\":\"\n\"}}";
    wire.server.receive(message).unwrap();
    assert_eq!(drain(&mut wire)[0].message["error"]["code"], -32700);
}

#[test]
fn a_message_longer_than_the_output_buffer_keeps_its_id_throughout() {
    for step in [1, 7, usize::MAX] {
        let mut wire = Wire::to(&SERVICE, LEGACY, 64);
        wire.step = step;
        wire.server.receive(&call(&wire, 8, "long")).unwrap();
        let refusal = wire.server.receive(&call(&wire, 9, "echo")).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::Busy);
        let [sent] = &drain(&mut wire)[..] else { panic!() };
        assert_eq!(sent.id.as_deref(), Some("8"));
        assert_eq!(sent.message["result"]["content"][0]["text"], "\n".repeat(5000));
    }
}

#[test]
fn progress_and_a_late_reply_name_the_call_that_caused_them() {
    let mut wire = Wire::to(&SERVICE, LEGACY, 256);
    for id in [1, 2] {
        wire.server.receive(&call(&wire, id, "wait")).unwrap();
        assert_eq!(drain(&mut wire), []);
    }
    let [first, second] = wire.app().tickets[..] else { panic!() };
    wire.server.progress(second, Progress::steps(1, None)).unwrap();
    let mut sent = drain(&mut wire);
    wire.server.finish(first, |_, call| call.text("done")).unwrap();
    sent.extend(drain(&mut wire));
    let facts: Vec<_> = sent.iter().map(|sent| (sent.id.as_deref(), sent.is_response)).collect();
    assert_eq!(facts, [(Some("2"), false), (Some("1"), true)]);
}
