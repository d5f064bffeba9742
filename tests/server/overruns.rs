//! A UART that loses bytes, and shares its line with a log.

use fastrand::Rng;
use mcpline::server::tool;
use serde_json::{Value, json};

use crate::support::*;

/// Each call's argument is its id, so a reply shows whether two calls were joined.
const SERVICE: Offer = service().tools(&[tool!("set", "", |app: &mut App, call, level: u32| {
    app.runs += 1;
    call.text_fmt(format_args!("{level}"))
})]);

fn calls() -> Vec<u8> {
    let call = |id| {
        format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"set","arguments":{{"level":{id}}}}}}}"#
        ) + "\n"
    };
    (100..105).map(call).collect::<String>().into_bytes()
}

/// The replies to `calls`, of which a stretch is lost.
fn overrun(seed: u64, is_reported: bool) -> (Vec<Value>, usize) {
    let (mut rng, input) = (Rng::with_seed(seed), calls());
    let start = rng.usize(..input.len() / 2);
    let end = start + rng.usize(1..=200);
    let mut wire = Wire::to(&SERVICE, LEGACY, 128);
    wire.step = rng.usize(1..=64);
    let mut output = wire.exchange(&input[..start]);
    if is_reported {
        wire.server.input_lost().unwrap();
    }
    output.extend(wire.exchange(&input[end..]));
    (messages(&output), wire.app().runs)
}

fn is_spliced(reply: &Value) -> bool {
    reply["result"]["content"][0]["text"]
        .as_str()
        .and_then(|level| level.parse::<u64>().ok())
        .is_some_and(|level| reply["id"] != level)
}

#[test]
fn a_reported_overrun_never_runs_a_spliced_call() {
    let mut spliced_if_unreported = 0;
    for seed in 0..1200 {
        spliced_if_unreported += overrun(seed, false).0.iter().filter(|it| is_spliced(it)).count();
        let (replies, runs) = overrun(seed, true);
        assert!(!replies.iter().any(is_spliced), "seed {seed}: {replies:?}");
        assert_eq!(replies.iter().filter(|it| it.get("result").is_some()).count(), runs);
        assert!(runs >= 1, "seed {seed}: the calls after the loss must run");
    }
    assert!(spliced_if_unreported > 0, "the simulation must be able to splice calls");
}

#[test]
fn a_line_that_lost_bytes_is_refused_if_its_id_came_before_the_loss() {
    let mut wire = Wire::to(&SERVICE, LEGACY, 128);
    assert!(wire.exchange(br#"{"jsonrpc":"2.0","id":5,"method":"pi"#).is_empty());
    wire.server.input_lost().unwrap();
    let replies = messages(&wire.exchange(b"ng\"}\n"));
    assert_fits(replies.clone(), json!([{"id": 5, "result": null}]));
    assert!(replies[0]["error"]["message"].as_str().unwrap().contains("lost"), "{replies:?}");

    // The id may have been 51.
    wire.exchange(br#"{"jsonrpc":"2.0","method":"ping","id":5"#);
    wire.server.input_lost().unwrap();
    assert!(messages(&wire.exchange(b"}\n")).iter().all(|reply| reply.get("id").is_none()));
    assert_eq!(wire.result("ping", json!({})), json!({}));
}

#[test]
fn a_log_sent_between_lines_never_lands_inside_a_message() {
    let mut wire = Wire::to(&SERVICE, LEGACY, 64);
    let (mut input, mut uart) = (&calls()[..], Vec::new());
    loop {
        input = &input[wire.server.feed(input)..];
        let taken = wire.take(1);
        uart.extend(&taken);
        if wire.server.is_between_lines() {
            uart.extend(b"\"log\"\n");
        }
        if input.is_empty() && taken.is_empty() {
            break;
        }
    }
    let (logs, replies): (Vec<_>, Vec<_>) = messages(&uart).into_iter().partition(|it| it == "log");
    assert!(logs.len() >= 5);
    assert_eq!(replies.iter().map(|it| &it["id"]).collect::<Vec<_>>(), [100, 101, 102, 103, 104]);
}
