//! The bridge and the client commands on a serial port, with the real server behind it.

use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::SeqCst;

use serde_json::{Value, json};

use crate::support::{Bridge, MCPLINE, error_of, eventually, initialize, request, stateless};
use crate::uart::{Board, Design};

const SMALL: Design =
    Design { ring: 16, seed: 0, faults: crate::uart::NO_FAULTS, boot_ms: 0, damage: None };

fn open_session(board: &Board, options: &[&str]) -> Bridge {
    let mut bridge = Bridge::start(&[&["--serial", &board.port], options].concat());
    bridge.send(initialize("2025-11-25"));
    assert_eq!(bridge.response()["result"]["protocolVersion"], "2025-11-25");
    bridge.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    bridge
}

fn call(id: u32, tool: &str, text: &str, ms: u32) -> Value {
    request(id, "tools/call", json!({"name": tool, "arguments": {"text": text, "ms": ms}}))
}

fn text_of(response: &Value) -> &str {
    response["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{response}"))
}

fn command(board: &Board, words: &[&str]) -> Command {
    let mut command = Command::new(MCPLINE);
    command.args(words).args(["--serial", &board.port]).stdout(Stdio::piped());
    command
}

fn output_of(mut command: Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn calls_that_come_at_once_do_not_overrun_a_small_ring() {
    let board = Board::new(SMALL);
    let mut bridge = open_session(&board, &[]);
    let texts = ["a", "b", "c", "d", "e"].map(|letter| letter.repeat(150));
    (0..5).for_each(|id| bridge.send(call(id, "echo", &texts[id as usize], 300 * (id % 2))));
    for text in texts {
        assert_eq!(text_of(&bridge.response()), text);
    }
}

#[test]
fn a_deferred_call_and_a_subscription_hold_nothing_up() {
    let board = Board::new(SMALL);
    let mut bridge = Bridge::start(&["--serial", &board.port]);
    let filter = json!({"notifications": {"toolsListChanged": true}});
    bridge.send(stateless(request(1, "subscriptions/listen", filter)));
    bridge.send(stateless(call(2, "defer", "never", 1_000_000)));
    // This one is in flight for long enough to be asked after.
    bridge.send(stateless(call(3, "defer", "later", 3500)));
    bridge.send(stateless(call(4, "echo", "now", 0)));
    assert_eq!([text_of(&bridge.response()), text_of(&bridge.response())], ["now", "later"]);
}

/// The response to a call whose reply suffers `damage`. The next call must work.
fn after(damage: fn(&[u8]) -> Vec<u8>) -> Value {
    let board = Board::new(Design { damage: Some(damage), ..SMALL });
    let mut bridge = open_session(&board, &[]);
    bridge.send(call(1, "echo", "MARK", 0));
    let response = bridge.response();
    bridge.send(call(2, "echo", "next", 0));
    assert_eq!(text_of(&bridge.response()), "next");
    response
}

#[test]
fn a_whole_reply_is_recovered_from_among_noise() {
    for damage in [
        (|line| [b"\xff", line].concat()) as fn(&[u8]) -> Vec<u8>,
        |line| [b"...", line].concat(),
        |line| [br#"adc {"raw": 7} "#, line].concat(),
        |line| [line.trim_ascii_end(), b"I (5) up\r\n"].concat(),
        |line| line.trim_ascii_end().into(),
    ] {
        assert_eq!(text_of(&after(damage)), "MARK");
    }
}

#[test]
fn a_reply_that_is_broken_or_lost_fails_its_call() {
    for damage in [
        (|line| line[1..].into()) as fn(&[u8]) -> Vec<u8>,
        |line| [&line[..5], b"I (5) up\r\n", &line[5..]].concat(),
        |line| [&line[..24], &line[25..]].concat(),
        |line| [&line[..3], b"\n"].concat(),
        |_| b"{\"result\":{\"content\":[{\"te\n".into(),
        |_| Vec::new(),
    ] {
        let response = after(damage);
        assert_eq!(response["error"]["code"], -32603, "{response}");
    }
}

#[test]
fn a_request_in_the_middle_of_a_line_is_not_passed_on() {
    let board = Board::new(Design {
        damage: Some(|line| {
            [br#"sent {"jsonrpc":"2.0","id":1,"method":"roots/list"}"#, line].concat()
        }),
        ..SMALL
    });
    let mut bridge = open_session(&board, &[]);
    bridge.send(call(1, "echo", "MARK", 0));
    assert_eq!(text_of(&bridge.receive()), "MARK");
}

#[test]
fn a_call_that_outlasts_the_timeout_is_failed_and_cancelled() {
    let board = Board::new(SMALL);
    let mut bridge = open_session(&board, &["--timeout", "4"]);
    bridge.send(call(1, "defer", "never", 1_000_000));
    eventually("the call is deferred", || board.counts.deferred.load(SeqCst) == 1);
    assert!(error_of(&bridge.response()).contains("has not answered in 4 s"));
    eventually("the call is cancelled", || board.counts.deferred.load(SeqCst) == 0);
}

#[test]
fn a_command_reaches_a_board_that_resets_when_its_port_opens() {
    for options in [&[][..], &["--revision", "2025-11-25"], &["--revision", "2026-07-28"]] {
        let board = Board::new(Design { boot_ms: 2300, ..SMALL });
        assert_eq!(
            output_of(command(&board, &[&["call", "echo", "text=hi"], options].concat())),
            "hi\n"
        );
    }
}

#[test]
fn a_command_learns_that_its_reply_was_lost() {
    let board = Board::new(Design { damage: Some(|_| Vec::new()), ..SMALL });
    let output =
        command(&board, &["call", "echo", "text=MARK", "--timeout", "0"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("lost on the serial line"));
}

#[test]
fn what_a_killed_host_left_on_the_board_does_not_hinder_the_next() {
    let board = Board::new(SMALL);
    // The board has room for one subscription.
    for _ in 0..3 {
        let mut bridge = Bridge::start(&["--serial", &board.port]);
        let filter = json!({"notifications": {"toolsListChanged": true}});
        bridge.send(stateless(request(1, "subscriptions/listen", filter)));
        assert_eq!(bridge.receive()["method"], "notifications/subscriptions/acknowledged");
        bridge.send(stateless(call(2, "defer", "never", 1_000_000)));
        eventually("the call is deferred", || board.counts.deferred.load(SeqCst) == 1);
        bridge.process.kill().and_then(|()| bridge.process.wait()).unwrap();
        board.unlock();
    }
    assert_eq!(output_of(command(&board, &["call", "echo", "text=hi"])), "hi\n");
    eventually("the old call is gone", || board.counts.deferred.load(SeqCst) == 0);
}

#[test]
fn flow_control_and_pacing_are_set_on_the_port() {
    use rustix::termios::{ControlModes, InputModes, tcgetattr};
    for flow in ["rtscts", "xonxoff"] {
        let board = Board::new(SMALL);
        let start = std::time::Instant::now();
        let mut bridge = open_session(&board, &["--flow", flow, "--pace", "1000"]);
        bridge.send(call(1, "echo", &"x".repeat(500), 0));
        assert_eq!(text_of(&bridge.response()).len(), 500);
        // A slow machine can only make this longer.
        assert!(start.elapsed().as_millis() >= 500);
        let settings = tcgetattr(&board.terminal).unwrap();
        assert_eq!(settings.control_modes.contains(ControlModes::CRTSCTS), flow == "rtscts");
        assert_eq!(settings.input_modes.contains(InputModes::IXON), flow == "xonxoff");
    }
}

#[test]
fn control_lines_that_cannot_be_set_are_reported() {
    let board = Board::new(SMALL);
    let output = command(&board, &["info", "--dtr", "off"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot set DTR and RTS"));
}
