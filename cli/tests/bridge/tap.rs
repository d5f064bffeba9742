//! `--tap`, and what `decode` makes of its file.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::mock::Mock;
use crate::support::{Bridge, MCPLINE, call};

fn decoded(file: &Path) -> Vec<Value> {
    let output = Command::new(MCPLINE).args(["decode", "--json"]).arg(file).output().unwrap();
    String::from_utf8(output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn a_tap_on_a_child_changes_no_byte_and_records_both_directions() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new(MCPLINE);
    command.args(["bridge", "--tap"]).arg(file.path()).args(["--", "cat"]);
    let mut bridge = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let input = b"{\"id\": \"a\", \"method\":\"ping\",\"jsonrpc\":\"2.0\"}\r\n\xff noise\n{\"cut";
    bridge.stdin.take().unwrap().write_all(input).unwrap();
    let start = std::time::Instant::now();
    let output = bridge.wait_with_output().unwrap();
    // Were the end of input not passed on, the bridge would wait as long as the tests' patience.
    assert!(start.elapsed() < crate::support::PATIENCE);
    assert!(output.status.success() && output.stdout == input);

    assert!(fs::read(file.path()).unwrap().starts_with(b"mcpline-tap 1 "));
    let records = decoded(file.path());
    for side in ["client", "server"] {
        let records: Vec<_> = records.iter().filter(|it| it["from"] == side).collect();
        assert_eq!(
            records.iter().map(|it| &it["kind"]).collect::<Vec<_>>(),
            ["request", "fault", "fault"]
        );
        assert_eq!(records[0]["id"], "a");
    }
    assert!(records.iter().map(|it| it["time"].as_f64().unwrap()).is_sorted());
}

#[test]
fn a_tap_on_a_child_that_dies_reports_its_status() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut bridge =
        Bridge::start(&["--tap", file.path().to_str().unwrap(), "--", "sh", "-c", "exit 7"]);
    bridge.expect_note("exited with status 7");
    assert_eq!(bridge.process.wait().unwrap().code(), Some(3));
}

#[test]
fn a_tap_keeps_the_links_of_several_sessions_apart() {
    let (mock, file) = (Mock::new(), tempfile::NamedTempFile::new().unwrap());
    let bridge = Bridge::listen_with_child(&mock, &["--tap", file.path().to_str().unwrap()]);
    let sessions = [bridge.open_session("2025-11-25"), bridge.open_session("2025-11-25")];
    let _held = bridge.post(&sessions[0], &call(1, "hold", json!({})));
    bridge.post(&sessions[1], &crate::support::request(1, "ping", json!({}))).last();
    let responses = decoded(file.path()).into_iter().filter(|it| it["kind"] == "response");
    let seen: Vec<_> = responses.map(|it| json!([it["link"], it["method"]])).collect();
    assert_eq!(seen, [json!([1, "initialize"]), json!([2, "initialize"]), json!([2, "ping"])]);
}
