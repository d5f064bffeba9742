//! `--url`, against the bridge and against scripted HTTP servers.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::mock::Mock;
use crate::support::{Bridge, MCPLINE, call, initialize, request};

fn command(address: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(MCPLINE);
    command.args(arguments).args(["--url", &format!("http://{address}/mcp")]);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn run(address: &str, arguments: &[&str]) -> String {
    printed(command(address, arguments).output().unwrap())
}

fn failure(address: &str, arguments: &[&str]) -> String {
    let output = command(address, arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    String::from_utf8(output.stderr).unwrap()
}

/// A server that gives `script` each request's head, in lower case, and body. It closes the
/// connection after the text that it gets back. The heads are kept.
fn scripted(
    script: impl Fn(&str, &Value) -> String + Send + 'static,
) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, heads) = (listener.local_addr().unwrap(), Arc::<Mutex<Vec<_>>>::default());
    let log = Arc::clone(&heads);
    thread::spawn(move || {
        for mut socket in listener.incoming().flatten().map(BufReader::new) {
            let lines =
                socket.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty());
            let head: String = lines.map(|line| line.to_lowercase() + "\n").collect();
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
            let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
            socket.read_exact(&mut body).unwrap();
            log.lock().unwrap().push(head.clone());
            let answer = script(&head, &serde_json::from_slice(&body).unwrap_or_default());
            _ = socket.get_mut().write_all(answer.as_bytes());
        }
    });
    (address.to_string(), heads)
}

fn answer(status: &str, headers: &str, body: impl std::fmt::Display) -> String {
    format!("HTTP/1.1 {status}\r\nConnection: close\r\n{headers}\r\n{body}")
}

const JSON: &str = "Content-Type: application/json\r\n";
const EVENTS: &str = "Content-Type: text/event-stream\r\n";

/// What a legacy server says to all but the method `work`.
fn legacy(head: &str, message: &Value, session: usize) -> String {
    match message["method"].as_str() {
        Some("initialize") => {
            let result = json!({"protocolVersion": "2025-06-18", "capabilities": {},
                                "serverInfo": {"name": "old", "version": "1"}});
            let response = json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
            answer(
                "200 OK",
                &format!("{JSON}Mcp-Session-Id: s{session}\r\n"),
                format!("{response:#}"),
            )
        }
        _ if !head.contains("mcp-session-id: s") => answer("400 Bad Request", "", "no session"),
        None => answer("405 Method Not Allowed", "", ""),
        Some(_) => answer("202 Accepted", "", ""),
    }
}

#[test]
fn a_call_works_in_each_era_and_mirrors_its_parameters() {
    let mock = Mock::new();
    let bridge = Bridge::listen_with_child(&mock, &[]);
    for revision in ["2025-03-26", "2025-11-25", "2026-07-28"] {
        let text = run(&bridge.address, &["call", "echo", "region=é\r\n", "--revision", revision]);
        assert_eq!(text, "{\"region\":\"é\\r\\n\"}\n");
    }
    assert!(run(&bridge.address, &["info"]).contains("Revision  2026-07-28"));
    // This command lists no tools, so it learns of the header from the refusal.
    let params = r#"{"name":"echo","arguments":{"region":"north"}}"#;
    assert!(run(&bridge.address, &["request", "tools/call", params]).contains("north"));
}

#[test]
fn a_result_longer_than_the_buffer_arrives_whole_in_either_form() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen()]);
    let text = format!("é\"{}", "x".repeat(1000)).repeat(2200);
    for revision in ["2025-11-25", "2026-07-28"] {
        let run =
            command(&bridge.address, &["call", "hold", "--revision", revision]).spawn().unwrap();
        let (held, wire) = mock.expect("hold");
        wire.reply(&held, json!({"content": [{"type": "text", "text": text}]}));
        assert!(printed(run.wait_with_output().unwrap()).trim_end() == text);
    }
}

#[test]
fn the_bridge_serves_a_url_to_a_stdio_host_that_does_not_wait() {
    let mock = Mock::new();
    let remote = Bridge::listen(&["--tcp", &mock.listen()]);
    let mut bridge = Bridge::start(&["--url", &format!("http://{}/mcp", remote.address)]);
    bridge.send(initialize("2025-11-25"));
    bridge.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    bridge.send(call("a", "echo", json!({})));
    assert_eq!(bridge.receive()["id"], 0);
    assert_eq!(bridge.receive()["params"]["progressToken"], "p");
    assert_eq!(bridge.receive()["result"]["content"][0]["text"], "{}");
}

#[test]
fn a_timeout_cancels_the_call_in_each_era() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--tcp", &mock.listen()]);
    for revision in ["2025-11-25", "2026-07-28"] {
        let error =
            failure(&bridge.address, &["call", "hold", "--timeout", "2", "--revision", revision]);
        assert!(error.contains("timed out"), "{error}");
        let (held, _) = mock.expect("hold");
        assert_eq!(mock.expect("notifications/cancelled").0["params"]["requestId"], held["id"]);
    }
}

#[test]
fn a_legacy_stream_that_breaks_in_an_event_is_resumed_after_the_last_whole_one() {
    let response = Mutex::new(String::new());
    let (address, heads) = scripted(move |head, message| {
        let mut response = response.lock().unwrap();
        if message["method"] == "work" {
            *response =
                json!({"jsonrpc": "2.0", "id": message["id"], "result": {"n": 1}}).to_string();
            answer(
                "200 OK",
                EVENTS,
                format!("retry: 10\nid: a\ndata:\n\nid: b\ndata: {}", &response[..20]),
            )
        } else if head.contains("last-event-id: a\n") {
            answer("200 OK", EVENTS, format!("id: b\r\ndata: {response}\r\n\r\n"))
        } else {
            legacy(head, message, 1)
        }
    });
    assert_eq!(run(&address, &["request", "work", "--json"]), "{\"n\":1}\n");
    let heads = heads.lock().unwrap();
    let last = heads.last().unwrap();
    assert!(last.starts_with("delete /mcp") && last.contains("mcp-protocol-version: 2025-06-18"));
}

#[test]
fn a_stream_that_cannot_be_resumed_fails_its_call() {
    for (events, cause) in
        [(": no id\n\n", "ended before the response"), ("retry: 1\nid: a\n\n", "405")]
    {
        let (address, _) = scripted(move |head, message| match message["method"] == "work" {
            true => answer("200 OK", EVENTS, events),
            false => legacy(head, message, 1),
        });
        assert!(failure(&address, &["request", "work"]).contains(cause));
    }
}

#[test]
fn a_session_that_has_ended_is_opened_again() {
    let sessions = AtomicUsize::new(0);
    let (address, _) = scripted(move |head, message| match message["method"].as_str() {
        Some("work") if head.contains("mcp-session-id: s0") => answer("404 Not Found", "", ""),
        Some("work") => {
            answer("200 OK", JSON, json!({"jsonrpc": "2.0", "id": message["id"], "result": {}}))
        }
        Some("initialize") => legacy(head, message, sessions.fetch_add(1, SeqCst)),
        _ => legacy(head, message, 0),
    });
    assert_eq!(run(&address, &["request", "work", "--json"]), "{}\n");
}

#[test]
fn a_redirect_is_followed_only_within_the_origin() {
    let (address, _) = scripted(|head, message| match head.contains(" /mcp/ ") {
        true => legacy(head, message, 1),
        false => answer("307 Temporary Redirect", "Location: /mcp/\r\n", ""),
    });
    assert!(run(&address, &["info"]).starts_with("old"));

    let (other, heads) = scripted(|head, message| legacy(head, message, 1));
    let location = format!("Location: http://{other}/mcp\r\n");
    let (address, _) = scripted(move |_, _| answer("307 Temporary Redirect", &location, ""));
    assert!(failure(&address, &["info", "--header", "X-Key: 1"]).contains("not following"));
    assert!(heads.lock().unwrap().is_empty());
}

#[test]
fn a_header_carries_the_token_and_its_absence_is_explained() {
    let (mock, file) = (Mock::new(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "sesame").unwrap();
    let bridge =
        Bridge::listen(&["--token-file", file.path().to_str().unwrap(), "--tcp", &mock.listen()]);
    assert!(failure(&bridge.address, &["tools"]).contains("401 Unauthorized: give a token"));
    assert!(
        run(&bridge.address, &["tools", "--header", "Authorization: Bearer sesame"])
            .contains("echo")
    );
    let injected =
        command(&bridge.address, &["tools", "--header", "A: 1\r\nB: 2"]).output().unwrap();
    assert_eq!(injected.status.code(), Some(2));
}

/// A host's bridge to `address`, with its session open.
fn host_of(address: &str) -> Bridge {
    let mut bridge = Bridge::start(&["--url", &format!("http://{address}/mcp")]);
    bridge.send(initialize("2025-06-18"));
    bridge.receive();
    bridge.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    bridge
}

fn empty_result(message: &Value) -> String {
    answer("200 OK", JSON, json!({"jsonrpc": "2.0", "id": message["id"], "result": {}}))
}

const NEWS: &str = "retry: 50\nid: 1\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"news\"}\n\n";

#[test]
fn a_forgotten_session_is_renewed_with_its_log_level_and_subscriptions() {
    for refusal in ["404 Not Found", "400 Bad Request"] {
        let (sessions, (heard, in_second)) = (AtomicUsize::new(0), std::sync::mpsc::channel());
        let has_forgotten = std::sync::atomic::AtomicBool::new(false);
        let (address, _) = scripted(move |head, message| {
            has_forgotten.fetch_or(message["method"] == "work", SeqCst);
            match message["method"].as_str() {
                Some("initialize") => legacy(head, message, sessions.fetch_add(1, SeqCst) + 1),
                _ if message["id"].is_null() => legacy(head, message, 0),
                _ if head.contains("id: s1") && has_forgotten.load(SeqCst) => {
                    answer(refusal, "", "who?")
                }
                _ if head.contains("id: s1") => empty_result(message),
                _ => {
                    heard.send(message["params"].clone()).unwrap();
                    empty_result(message)
                }
            }
        });
        let mut host = host_of(&address);
        for (method, params) in [
            ("logging/setLevel", json!({"level": "debug"})),
            ("resources/subscribe", json!({"uri": "a:kept"})),
            ("resources/subscribe", json!({"uri": "a:dropped"})),
            ("resources/unsubscribe", json!({"uri": "a:dropped"})),
            ("work", json!({"n": 1})),
        ] {
            host.send(request(1, method, params));
            assert_eq!(host.response()["result"], json!({}));
        }
        let expected = [json!({"level": "debug"}), json!({"uri": "a:kept"}), json!({"n": 1})];
        assert_eq!(in_second.try_iter().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_bad_request_in_a_live_session_is_not_repeated() {
    let (address, heads) = scripted(|head, message| match message["method"].as_str() {
        Some("work") => answer("400 Bad Request", "", "not so"),
        Some("ping") => empty_result(message),
        _ => legacy(head, message, 1),
    });
    assert!(failure(&address, &["request", "work", "--revision", "2025-06-18"]).contains("not so"));
    let heads = heads.lock().unwrap();
    assert_eq!(heads.iter().filter(|head| !head.contains("mcp-session-id")).count(), 1);
    assert!(heads.iter().all(|head| head.contains("accept-encoding: identity")));
}

#[test]
fn the_get_stream_outlasts_an_outage_and_an_id_that_is_refused() {
    for (refusal, times) in [("503 Service Unavailable", 6), ("410 Gone", 1)] {
        let gets = AtomicUsize::new(0);
        let (address, _) = scripted(move |head, message| match head.starts_with("get") {
            true if (1..=times).contains(&gets.fetch_add(1, SeqCst)) => answer(refusal, "", ""),
            true => answer("200 OK", EVENTS, NEWS),
            false => legacy(head, message, 1),
        });
        let host = host_of(&address);
        assert_eq!([&host.receive()["method"], &host.receive()["method"]], ["news"; 2]);
        host.expect_note(&refusal[..3]);
    }
}

#[test]
fn a_404_on_the_get_stream_renews_the_session_without_a_call() {
    let (sessions, gets) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let (address, _) = scripted(move |head, message| {
        let is_first = head.contains("id: s1");
        match message["method"].as_str() {
            Some("initialize") => legacy(head, message, sessions.fetch_add(1, SeqCst) + 1),
            _ if is_first && gets.load(SeqCst) > 0 => answer("404 Not Found", "", ""),
            None if head.starts_with("get") => {
                gets.fetch_add(1, SeqCst);
                answer("200 OK", EVENTS, if is_first { "retry: 50\n\n" } else { NEWS })
            }
            _ => legacy(head, message, 0),
        }
    });
    assert_eq!(host_of(&address).receive()["method"], "news");
}

#[test]
fn a_relative_redirect_is_followed_and_an_error_with_status_500_is_kept() {
    let (address, _) = scripted(|head, message| match message["method"].as_str() {
        _ if !head.contains(" /v2/mcp ") => {
            answer("307 Temporary Redirect", "Location: v2/mcp\r\n", "")
        }
        Some("work") => {
            let error = json!({"code": -32042, "message": "busy", "data": {"for": 5}});
            answer(
                "500 Internal Server Error",
                JSON,
                json!({"jsonrpc": "2.0", "id": message["id"], "error": error}),
            )
        }
        _ => legacy(head, message, 1),
    });
    let error = failure(&address, &["request", "work"]);
    assert!(error.contains("-32042: busy") && error.contains(r#"{"for":5}"#), "{error}");
}
