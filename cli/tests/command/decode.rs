//! `decode`.

use serde_json::{Value, json};

use crate::script::{Run, mcpline};

const LIST: &str = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;
const TOOLS: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#;

fn decode(options: &[&str], capture: impl AsRef<[u8]>) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, capture).unwrap();
    mcpline(&["decode"]).args(options).arg(file.path()).output().unwrap().into()
}

fn records(options: &[&str], capture: impl AsRef<[u8]>) -> Vec<Value> {
    let run = decode(&[options, &["--json"]].concat(), capture);
    let records: Vec<Value> = run.stdout.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(run.status, i32::from(records.iter().any(|it| it.get("fault").is_some())));
    records
}

#[test]
fn each_line_is_explained_and_a_bad_one_is_pointed_at() {
    let run = decode(&[], format!("{LIST}\n{{\"日本\":NaN}}\n{TOOLS}\n"));
    let expected = r#"    1  request       #1  tools/list
    2  bad line      invalid JSON at byte 10: expected a value
         {"日本":NaN}
                 ^
    3  response      #1  tools/list  {"tools":[]}
2 messages, 1 bad line
"#;
    assert_eq!((run.status, &*run.stdout), (1, expected));
}

#[test]
fn the_manuals_report_is_what_it_prints() {
    let capture = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo"}}
{"jsonrpc":"2.0","id":2,"result":{"x":NaN}}
{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":7}]}}
"#;
    let report = decode(&["--revision", "2025-06-18"], capture).stdout;
    let sample = format!("--revision 2025-06-18 capture.ndjson\n{report}```");
    assert!(include_str!("../../../docs/command.md").contains(&sample), "{report}");
}

#[test]
fn json_gives_a_record_for_each_line_and_each_item_of_a_batch() {
    let request: Value = LIST.parse().unwrap();
    let reason = "JSON that is not a JSON-RPC message";
    let expected = [
        json!({"line": 1, "bytes": LIST.len() + 4, "kind": "batch", "message": [request, 1]}),
        json!({"line": 1, "item": 0, "kind": "request", "id": 1, "method": "tools/list"}),
        json!({"line": 1, "item": 1, "kind": "fault", "fault": {"reason": reason}}),
    ];
    assert_eq!(records(&[], format!("[{LIST},1]\n")), expected);
}

#[test]
fn a_capture_reads_the_same_however_it_was_saved() {
    let clean = decode(&[], format!("{LIST}\n{TOOLS}\n")).succeeded();
    for saved in [
        format!("{LIST}\r\n{TOOLS}\r\n"),
        format!("\u{FEFF}{LIST}\n\u{FEFF}{TOOLS}"),
        format!("  {LIST} \n{TOOLS}\n\n \r\n"),
    ] {
        assert_eq!(decode(&[], saved).succeeded(), clean);
    }
}

#[test]
fn a_capture_that_cannot_be_read_gets_its_cause_named() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{FEFF}{LIST}\r\n{TOOLS}\r\n").encode_utf16().flat_map(bytes).collect()
    };
    for (saved, cause, count) in [
        (utf16(u16::to_le_bytes), "UTF-16", "2 bad lines"),
        (utf16(u16::to_be_bytes), "UTF-16", "2 bad lines"),
        (format!("{LIST}\r{TOOLS}\r").into(), "CR alone", "1 bad line"),
        (format!("12:00:01 {LIST}\n").into(), "other text precedes", "1 bad line"),
        (b"{\n  \"id\": 1\n}\n".into(), "pretty-printed", "3 bad lines"),
        (b"[\"caf\xe9\"]\n".into(), "another encoding", "1 bad line"),
        (LIST[..20].into(), "cut off", "1 bad line"),
    ] {
        let run = decode(&[], saved);
        assert!(
            run.status == 1 && run.stdout.contains(cause) && run.stdout.contains(count),
            "{run:?}"
        );
    }
}

#[test]
fn a_missing_file_is_a_usage_error() {
    Run::from(mcpline(&["decode", "no-such-file"]).output().unwrap()).failed(2, "no-such-file");
}

#[test]
fn a_revision_names_the_member_at_fault() {
    let result = r#" {"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":7}]}}"#;
    let fault = &records(&["--revision", "2025-06-18"], format!("{LIST}\n{result}\n"))[1]["fault"];
    assert_eq!(fault["reason"], "result.tools[0].name: expected a string");
    assert_eq!(fault["offset"], result.find('7').unwrap());
    decode(&[], format!("{LIST}\n{result}\n")).succeeded();
    decode(&["--revision", "2025-06-18"], result).succeeded();
}

#[test]
fn in_a_capture_of_one_side_a_shared_id_pairs_nothing() {
    let ask = r#"{"jsonrpc":"2.0","id":1,"method":"roots/list"}"#;
    let roots = r#"{"jsonrpc":"2.0","id":1,"result":{"roots":[]}}"#;
    let earlier = r#"{"jsonrpc":"2.0","id":0,"result":{}}"#;
    let methods = |lines: &[&str]| -> Vec<Value> {
        let records = records(&["--revision", "2025-06-18"], lines.join("\n"));
        assert!(records.iter().all(|record| record.get("fault").is_none()), "{records:?}");
        records.into_iter().map(|mut record| record["method"].take()).collect()
    };
    assert_eq!(methods(&[LIST, roots])[1], Value::Null);
    assert_eq!(methods(&[earlier, ask, TOOLS])[2], Value::Null);
    assert_eq!(methods(&[LIST, ask, TOOLS, roots])[2..], ["tools/list", "roots/list"]);
}

#[test]
fn long_lines_are_read_whole_up_to_the_limit() {
    let long = json!({"jsonrpc": "2.0", "id": 1, "result": {"text": "é\n".repeat(300_000)}});
    let wide = json!({"jsonrpc": "2.0", "id": 2, "result": {"numbers": vec![1; 600_000]}});
    let broken = long.to_string().replace("\"}}", "\\x\"}}");
    let found = records(&[], format!("{long}\n{wide}\n{broken}\n"));
    assert!(found[0]["message"] == long && found[1]["message"] == wide);
    assert_eq!(found[2]["fault"]["offset"], broken.find("\\x").unwrap() + 1);

    let found = records(&["--max-size", "1KiB"], format!("{long}\n{LIST}\n"));
    assert!(found[0]["fault"]["reason"].as_str().unwrap().contains("--max-size is 1 KiB"));
    assert_eq!(found[1]["kind"], "request");
}

fn summary(records: &[Value]) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    records
        .iter()
        .map(|it| ["from", "kind", "method"].map(|key| word(&it[key])).join(" "))
        .collect()
}

#[test]
fn a_hosts_log_is_read_whatever_surrounds_its_messages() {
    let log = format!(
        "\u{FEFF}12:00 [lamp] [info] Starting {{\"command\":\"lamp\"}} {{ metadata: undefined }}\r\n\
         12:01 [lamp] [info] Message from client: {LIST} {{ metadata: undefined }}\r\n\
         12:02 [lamp] {{\"pid\":7}} Message from server: {TOOLS}\r\n\
         12:03 [lamp] [info] Message from server: {} [truncated]\r\n",
        &TOOLS[..30]
    );
    assert!(decode(&[], &log).stdout.contains("use: --log"));
    let expected = ["client request tools/list", "server response tools/list", "server fault -"];
    assert_eq!(summary(&records(&["--log"], &log)), expected);
    assert!(decode(&["--log"], &log).stdout.ends_with("2 messages, 1 bad line, 1 other line\n"));
}

#[test]
fn a_trace_is_read_as_it_is() {
    let program = env!("CARGO_BIN_EXE_mcpline");
    let traced = mcpline(&["tools", "--trace", "--", program, "demo-server"]).output().unwrap();
    let trace = [&traced.stderr[..], b"note: something else\n"].concat();
    let seen = summary(&records(&[], trace));
    assert_eq!(seen[2..], ["client request tools/list", "server response tools/list"]);
}

#[test]
fn a_tap_pairs_by_direction_and_shows_the_time() {
    let ask = r#"{"jsonrpc":"2.0","id":1,"method":"roots/list"}"#;
    let error = r#"{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":""}}"#;
    let tap =
        format!("mcpline-tap 1 5.0\n0.25 1 > {LIST}\n0.5 1 < {ask}\n0.75 1 < {error}\n0.8 1 < \n");
    assert_eq!(summary(&records(&[], &tap))[2], "server error tools/list");
    assert!(decode(&[], &tap).succeeded().starts_with("    2      0.250  → request       #1"));
    decode(&[], "mcpline-tap 2 5.0\n").failed(2, "a tap of version 2");
}

#[test]
fn records_without_their_messages_hold_no_half_of_a_surrogate_pair() {
    let line = r#"{"jsonrpc":"2.0","id":"\ud83d","method":"a\ud83d","params":{"b":"\ud83d"}}"#;
    let expected = json!({"line": 1, "bytes": line.len(), "kind": "request", "id": "\u{FFFD}", "method": "a\u{FFFD}"});
    assert_eq!(records(&["--no-message"], line), [expected]);
}

#[test]
fn the_tasks_extension_is_no_fault_in_the_stateless_revision() {
    let get = r#"{"jsonrpc":"2.0","id":1,"method":"tasks/get","params":{"taskId":"t"}}"#;
    let task = r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","taskId":"t"}}"#;
    decode(&["--revision", "2026-07-28"], format!("{get}\n{task}\n")).succeeded();
}

#[test]
fn no_message_of_a_tap_a_log_or_a_trace_is_passed_over_in_silence() {
    assert_eq!(decode(&[], format!("mcpline-tap 1 5.0\r0.25 1 > {LIST}\r")).status, 1);
    assert_eq!(decode(&["--log"], format!("sent {LIST} ok\rgot {TOOLS} ok\r")).status, 1);
    let trace = format!("→ {LIST}\n\u{1b}[33m←\u{A0}\u{1b}[0m{TOOLS}\n");
    assert_eq!(records(&[], trace)[1]["kind"], "response");
}
