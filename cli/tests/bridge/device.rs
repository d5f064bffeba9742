//! The bridge as a stdio server in front of a device.

use std::fs::File;
use std::os::unix::fs::symlink;
use std::path::Path;

use rustix::pty;
use serde_json::{Value, json};

use crate::mock::Mock;
use crate::support::{Bridge, call, error_of, initialize, request, stateless};

/// Puts `mock` on a new pseudo-terminal at `path`.
fn plug_in(mock: &Mock, path: &Path) {
    let device = File::options().read(true).write(true).open("/dev/ptmx").unwrap();
    pty::grantpt(&device).and_then(|()| pty::unlockpt(&device)).unwrap();
    symlink(pty::ptsname(&device, []).unwrap().to_str().unwrap(), path).unwrap();
    mock.attach(device.try_clone().unwrap(), device);
}

fn open_session(arguments: &[&str], revision: &str) -> Bridge {
    let mut bridge = Bridge::start(arguments);
    bridge.send(initialize(revision));
    assert_eq!(bridge.receive()["result"]["protocolVersion"], revision);
    bridge.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    bridge
}

fn assert_echoes(bridge: &mut Bridge, request: Value) {
    bridge.send(&request);
    let response = bridge.response();
    assert_eq!(response["id"], request["id"]);
    assert_eq!(response["result"]["content"][0]["text"], "{}", "{response}");
}

#[test]
fn noise_goes_to_standard_error_and_costs_no_call() {
    let mock = Mock::new();
    let mut bridge = open_session(&["--tcp", &mock.listen()], "2025-11-25");
    bridge.send(call("a", "hold", json!({})));
    let (held, wire) = mock.expect("hold");
    wire.write(b"\x1b[32mI (12) wifi: up\r\n\r\n");
    wire.progress(&held, 1, "");
    wire.reply(&held, json!({}));
    assert_eq!(bridge.receive()["params"]["progressToken"], "p");
    assert_eq!(bridge.receive(), json!({"jsonrpc": "2.0", "id": "a", "result": {}}));
    bridge.expect_note(r"device: \u001b[32mI (12) wifi: up");
}

#[test]
fn a_restart_fails_the_calls_in_flight_and_restores_the_session() {
    let (mock, folder) = (Mock::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("tty");
    plug_in(&mock, &path);
    let mut bridge = open_session(&["--serial", path.to_str().unwrap()], "2025-06-18");
    bridge.send(request(1, "logging/setLevel", json!({"level": "debug"})));
    bridge.send(request(2, "resources/subscribe", json!({"uri": "a:b"})));
    assert_eq!([&bridge.receive()["id"], &bridge.receive()["id"]], [1, 2]);

    for boot in [&b"\n"[..], b"rst:0x1\r\n\n", b"\xff\xfe\n", b"{\"jsonrpc\":\"2.0\",\"i\n"] {
        bridge.send(call(3, "hold", json!({})));
        mock.expect("hold").1.restart(boot);
        assert_eq!(error_of(&bridge.receive()), "the device has restarted");
        assert_eq!(mock.expect("initialize").0["params"], initialize("2025-06-18")["params"]);
        mock.expect("notifications/initialized");
        assert_eq!(mock.next().0["params"]["level"], "debug");
        assert_eq!(mock.next().0["params"]["uri"], "a:b");
        assert_echoes(&mut bridge, call(3, "echo", json!({})));
    }
}

#[test]
fn a_restart_that_looked_like_a_log_line_costs_no_later_call() {
    let mock = Mock::new();
    let mut bridge = open_session(&["--tcp", &mock.listen()], "2025-11-25");
    mock.expect("notifications/initialized").1.restart(b"boot loader 1.2\n");
    assert_echoes(&mut bridge, call(1, "echo", json!({})));
}

#[test]
fn an_unplugged_device_gives_errors_until_it_returns() {
    let (mock, folder) = (Mock::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("tty");
    plug_in(&mock, &path);
    let mut bridge = open_session(&["--serial", path.to_str().unwrap()], "2025-11-25");
    // The system gives the terminal's name to the next one that anybody opens.
    std::fs::remove_file(&path).unwrap();
    // What the mock has reported holds the terminal open.
    drop(mock);
    bridge.send(call(1, "unplug", json!({})));
    assert!(error_of(&bridge.receive()).contains("unplugged"));
    bridge.send(call(2, "echo", json!({})));
    assert!(error_of(&bridge.receive()).contains("cannot open"));

    plug_in(&Mock::new(), &path);
    bridge.expect_note("the session is restored");
    assert_echoes(&mut bridge, call(3, "echo", json!({})));
}

#[test]
fn a_stateless_host_needs_no_handshake_after_a_restart() {
    let mock = Mock::new();
    let mut bridge = Bridge::start(&["--tcp", &mock.listen()]);
    bridge.send(stateless(call(1, "hold", json!({}))));
    mock.expect("hold").1.restart(b"\n");
    assert_eq!(error_of(&bridge.receive()), "the device has restarted");
    assert_echoes(&mut bridge, stateless(call(1, "echo", json!({}))));
    assert_eq!(mock.next().0["method"], "server/discover");
}

#[test]
fn a_cancellation_names_the_call_as_the_device_knows_it() {
    let mock = Mock::new();
    let mut bridge = open_session(&["--tcp", &mock.listen()], "2025-11-25");
    bridge.send(call("x", "hold", json!({})));
    let (held, wire) = mock.expect("hold");
    bridge.send(call("x", "echo", json!({})));
    assert_eq!(bridge.receive()["error"]["code"], -32600);
    bridge.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "x"}}));
    assert_eq!(mock.next().0["params"]["requestId"], held["id"]);
    wire.reply(&held, json!({}));
    assert_echoes(&mut bridge, call("x", "echo", json!({})));
}

#[test]
fn bad_and_overlong_lines_fail_their_own_call() {
    let mock = Mock::new();
    let mut bridge = open_session(&["--tcp", &mock.listen(), "--max-size", "400"], "2025-11-25");
    bridge.send(r#"{"jsonrpc":"2.0","id":7,"method":"ping",]"#);
    assert_eq!(bridge.receive()["error"]["code"], -32700);
    bridge.send(call(8, "hold", json!({})));
    let (held, wire) = mock.expect("hold");
    wire.reply(&held, json!({"text": "x".repeat(400)}));
    assert!(error_of(&bridge.receive()).contains("limit 400"));
}

#[test]
fn a_batch_is_answered_with_one_array() {
    let mock = Mock::new();
    let mut bridge = open_session(&["--tcp", &mock.listen()], "2025-03-26");
    bridge.send(json!([request(1, "ping", json!({})), request("b", "ping", json!({}))]));
    let replies = bridge.receive();
    assert_eq!([&replies[0]["id"], &replies[1]["id"]], [&json!(1), &json!("b")]);
}

#[test]
fn replies_are_finished_at_the_end_of_input() {
    let mock = Mock::new();
    let mut bridge = Bridge::start(&["--tcp", &mock.listen()]);
    bridge.send(stateless(call(1, "hold", json!({}))));
    drop(bridge.process.stdin.take());
    let (held, wire) = mock.expect("hold");
    wire.reply(&held, json!({}));
    assert_eq!(bridge.receive()["result"], json!({}));
    assert!(bridge.process.wait().unwrap().success());
}

#[test]
fn the_bridge_ends_once_its_host_has_closed_both_pipes() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let mock = Mock::new();
    let mut command = Command::new(crate::support::MCPLINE);
    command.args(["bridge", "--tcp", &mock.listen()]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut bridge = command.spawn().unwrap();
    writeln!(bridge.stdin.as_mut().unwrap(), "{}", stateless(call(1, "hold", json!({})))).unwrap();
    mock.expect("hold");
    drop((bridge.stdin.take(), bridge.stdout.take()));
    // The last call for owed replies would take as long as the test's patience.
    let start = std::time::Instant::now();
    bridge.wait().unwrap();
    assert!(start.elapsed() < crate::support::PATIENCE);
}
