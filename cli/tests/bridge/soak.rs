//! Many calls through `bridge --serial`, with its default flags, to boards on simulated UARTs.
//!
//! `MCPLINE_SOAK_CALLS` and `MCPLINE_SOAK_SEED` choose another run. The seed fixes the calls and
//! each board's sequence of faults; where those fall also depends on the machine's timing.

use std::collections::HashMap;
use std::sync::atomic::Ordering::SeqCst;
use std::{env, thread};

use serde_json::{Value, json};

use crate::support::{Bridge, initialize, request, stateless};
use crate::uart::{Board, Design, Faults, Random};

const RINGS: [usize; 5] = [16, 32, 64, 128, 256];
/// Each ring in each era, side by side.
const BOARDS: u64 = 10;
const PIPELINE: u64 = 6;

#[derive(Debug, Default)]
struct Tally {
    answered: u64,
    /// Its own answer, but with bytes lost inside a string. JSON has no checksum to show that.
    altered: u64,
    failed: u64,
    faults: u64,
}

fn setting(name: &str, usual: u64) -> u64 {
    env::var(name).map_or(usual, |value| value.parse().unwrap())
}

fn soak(faults: Faults) -> Tally {
    let (calls, seed) = (setting("MCPLINE_SOAK_CALLS", 600), setting("MCPLINE_SOAK_SEED", 1));
    let boards: Vec<_> = (0..BOARDS)
        .map(|index| {
            let ring = RINGS[index as usize % RINGS.len()];
            let design = Design { ring, seed: seed * BOARDS + index, faults, ..Design::default() };
            thread::spawn(move || soak_one(design, index % 2 == 0, calls.div_ceil(BOARDS)))
        })
        .collect();
    let mut total = Tally::default();
    for Tally { answered, altered, failed, faults } in
        boards.into_iter().map(|it| it.join().unwrap())
    {
        total.answered += answered;
        total.altered += altered;
        total.failed += failed;
        total.faults += faults;
    }
    println!("{total:?}");
    assert_eq!(total.answered + total.altered + total.failed, calls.div_ceil(BOARDS) * BOARDS);
    total
}

fn soak_one(design: Design, is_stateless: bool, calls: u64) -> Tally {
    let (board, mut random) = (Board::new(design), Random(!design.seed));
    let mut bridge = Bridge::start(&["--serial", &board.port]);
    let in_era = |request| if is_stateless { stateless(request) } else { request };
    if !is_stateless {
        while {
            bridge.send(initialize("2025-11-25"));
            bridge.response()["result"]["protocolVersion"] != "2025-11-25"
        } {}
        bridge.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    }
    let (mut tally, mut in_flight, mut made) = (Tally::default(), HashMap::new(), 0);
    while made < calls || !in_flight.is_empty() {
        let depth = 1 + random.below(PIPELINE) as usize;
        while made < calls && in_flight.len() < depth {
            made += 1;
            let text: String = (0..24 + random.below(40))
                .map(|_| char::from(b'a' + random.below(26) as u8))
                .collect();
            let (name, ms) = match random.below(20) {
                0 => ("defer", random.below(1500)),
                1 => ("echo", random.below(200)),
                _ => ("echo", 0),
            };
            let params = json!({"name": name, "arguments": {"text": text, "ms": ms}});
            bridge.send(in_era(request(made, "tools/call", params)));
            in_flight.insert(made, text);
        }
        let response = bridge.response();
        let text = in_flight.remove(&response["id"].as_u64().unwrap());
        let text = text.unwrap_or_else(|| panic!("a second answer: {response}"));
        match answer_in(&response) {
            Some(answer) if answer == text => tally.answered += 1,
            Some(answer) => {
                assert!(is_left_of(answer, &text), "{text} got another's answer: {response}");
                tally.altered += 1;
            }
            None => tally.failed += 1,
        }
    }
    // A second answer to one of the last calls would come before this one's.
    bridge.send(in_era(request("last", "tools/list", json!({}))));
    assert_eq!(bridge.response()["id"], "last");
    Tally { faults: board.counts.faults.load(SeqCst), ..tally }
}

fn answer_in(response: &Value) -> Option<&str> {
    response["result"]["content"][0]["text"]
        .as_str()
        .filter(|_| response["result"]["isError"] != true)
}

/// Whether losing bytes, of the request or the reply, can turn `text` into `answer`. A long loss
/// may also join the text to what follows it in its own message.
fn is_left_of(answer: &str, text: &str) -> bool {
    let mut rest = text.chars().chain(r#""},"name":"echo"}}"#.chars());
    answer.chars().all(|wanted| rest.any(|it| it == wanted))
}

#[test]
fn on_a_clean_link_no_call_fails() {
    let tally = soak(Faults::default());
    assert_eq!((tally.failed, tally.altered), (0, 0));
}

#[test]
fn on_a_bad_link_each_call_ends_once_and_none_with_anothers_answer() {
    let faults =
        Faults { lost_bytes: 8000, logs: 10_000, noise: 5000, stalls: 12_000, resets: 40_000 };
    let tally = soak(faults);
    assert!(tally.failed > 0 && tally.answered > 3 * tally.failed, "{tally:?}");
}
