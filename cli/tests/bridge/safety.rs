//! What `--listen` refuses.

use serde_json::json;

use crate::mock::Mock;
use crate::support::{Bridge, error_of, initialize};

#[test]
fn a_foreign_host_or_origin_is_forbidden_unless_listed() {
    let mock = Mock::new();
    let listed = ["--allow-host", "bench.test", "--allow-origin", "https://app.test"];
    let bridge = Bridge::listen(&[&listed[..], &["--tcp", &mock.listen()]].concat());
    let post = |header| bridge.http("POST", &[header], &initialize("2025-11-25").to_string());
    assert_eq!(post(("Host", "other.test")).status, 403);
    assert_eq!(post(("Origin", "http://other.test")).status, 403);
    assert_eq!(post(("Host", "bench.test:80")).status, 200);
    let shared = post(("Origin", "https://app.test"));
    assert_eq!(shared.header("access-control-allow-origin"), Some("https://app.test"));
    assert_eq!(post(("Origin", "http://localhost:1")).header("access-control-allow-origin"), None);
}

#[test]
fn an_address_beyond_loopback_needs_a_token() {
    // The address is refused before anything is bound.
    let mut bridge = Bridge::start(&["--listen", "0.0.0.0:0", "--", "true"]);
    bridge.expect_note("needs a bearer token");
    assert_eq!(bridge.process.wait().unwrap().code(), Some(2));
}

#[test]
fn a_token_is_required_of_every_request() {
    let (mock, file) = (Mock::new(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "sesame\n").unwrap();
    let bridge =
        Bridge::listen(&["--token-file", file.path().to_str().unwrap(), "--tcp", &mock.listen()]);
    let post = |value| {
        bridge.http("POST", &[("Authorization", value)], &initialize("2025-11-25").to_string())
    };
    for wrong in ["", "Bearer", "Bearer sesam", "Bearer sesame2", "Basic sesame"] {
        assert_eq!(post(wrong).header("www-authenticate"), Some("Bearer"));
    }
    let opened = post("bearer sesame");
    let session = [("Mcp-Session-Id", opened.header("mcp-session-id").unwrap())];
    assert_eq!(bridge.http("GET", &session, "").status, 401);
    assert_eq!(bridge.http("DELETE", &session, "").status, 401);
}

#[test]
fn each_malformed_request_gets_its_status_and_a_reason() {
    let mock = Mock::new();
    let bridge = Bridge::listen(&["--max-body", "1000", "--tcp", &mock.listen()]);
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"}).to_string();
    for (answer, status, cause) in [
        (bridge.http("POST", &[], &" ".repeat(1 << 20)), 413, "1000 bytes"),
        (bridge.http("POST", &[], "{]"), 400, "expected"),
        (bridge.http("POST", &[], &ping), 400, "Mcp-Session-Id"),
        (bridge.http("POST", &[("Mcp-Session-Id", "0")], &ping), 404, "initialize"),
        (bridge.http("POST", &[("Content-Type", "text/plain")], &ping), 415, "Content-Type"),
        (bridge.http("POST", &[("Accept", "text/html")], &ping), 406, "Accept"),
        (bridge.http("GET", &[], ""), 405, "POST"),
        (bridge.http("PUT", &[], ""), 405, "POST"),
    ] {
        assert_eq!(answer.status, status, "{cause}");
        let body = answer.json();
        assert!(error_of(&body).contains(cause), "{body}");
    }
}
