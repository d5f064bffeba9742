use mcpline::http::{self, Format, Refusal, Route};
use mcpline::rpc::{Message, code};

const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
const STATELESS: (&str, &str) = ("MCP-Protocol-Version", "2026-07-28");

fn stateless(method: &str, params: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{{{params}"_meta":{{
        "io.modelcontextprotocol/protocolVersion":"2026-07-28",
        "io.modelcontextprotocol/clientCapabilities":{{}}}}}}}}"#
    )
}

fn route(headers: &[(&str, &str)], body: &str) -> Result<String, (u16, i64)> {
    let route = http::route(&headers, &Message::parse(body).unwrap());
    route.map(|route| format!("{route:?}")).map_err(|refusal| (refusal.status(), refusal.code()))
}

#[test]
fn a_host_must_be_loopback_or_listed() {
    let check = |host| http::check_host(&[("Host", host)], &["device.local"]).is_ok();
    for host in ["localhost", "LOCALHOST:80", "127.0.0.1:1", "[::1]:8080", "device.local:81"] {
        assert!(check(host), "{host}");
    }
    for host in ["", "evil.test", "localhost.evil.test", "localhost:1@evil.test", "[::1]x", "::1"] {
        assert!(!check(host), "{host}");
    }
    assert!(http::check_host(&[("Accept", "*/*")], &[]).is_err());
    assert!(http::check_host(&[("Host", "localhost"), ("host", "evil.test")], &[]).is_err());
}

#[test]
fn an_origin_must_be_absent_loopback_or_listed() {
    let check = |origin| http::check_origin(&[("Origin", origin)], &["https://app.test"]);
    for origin in ["http://localhost:6274", "https://[::1]", "https://app.test"] {
        assert_eq!(check(origin), Ok(()), "{origin}");
    }
    for origin in ["null", "", "http://app.test", "https://app.test:1", "http://127.0.0.1.x.test"] {
        assert_eq!(check(origin).unwrap_err().status(), 403, "{origin}");
    }
    assert_eq!(http::check_origin(&[("Host", "localhost")], &[]), Ok(()));
}

#[test]
fn a_post_is_json_and_accepts_both_forms() {
    let check = |kind, accept| {
        http::check_post(&[("Content-Type", kind), ("Accept", accept)]).map_err(|it| it.status())
    };
    assert_eq!(check("Application/JSON; charset=utf-8", "*/*"), Ok(()));
    assert_eq!(check("application/json", "text/*;q=0.5, application/json"), Ok(()));
    assert_eq!(check("text/plain", "*/*"), Err(415));
    assert_eq!(check("application/json", "application/json"), Err(406));
    assert!(http::check_get(&[("Accept", "text/event-stream")]).is_ok());
    assert!(http::check_get(&[("Accept", "text/html")]).is_err());
}

#[test]
fn a_legacy_message_needs_a_session_unless_it_opens_one() {
    let (session, invalid) = (("Mcp-Session-Id", "s1"), Err((400, code::INVALID_REQUEST)));
    assert_eq!(route(&[], &PING.replace("ping", "initialize")).unwrap(), "Initialize");
    assert_eq!(route(&[session], PING).unwrap(), r#"Session("s1")"#);
    assert_eq!(route(&[], PING), invalid);
    assert_eq!(route(&[("Mcp-Session-Id", "s 1")], PING), invalid);
    assert_eq!(route(&[session, ("MCP-Protocol-Version", "1999-01-01")], PING), invalid);
}

#[test]
fn a_stateless_request_must_agree_with_its_headers() {
    let read = stateless("resources/read", r#""uri":"caf\u00e9","#);
    let (method, name) = (("mcp-method", "resources/read"), ("MCP-NAME", " =?base64?Y2Fmw6k=?= "));
    assert_eq!(route(&[STATELESS, method, name], &read).unwrap(), "Stateless");
    for headers in [
        &[method, name][..],
        &[STATELESS, name],
        &[STATELESS, method],
        &[("MCP-Protocol-Version", "2025-11-25"), method, name],
        &[STATELESS, ("Mcp-Method", "RESOURCES/READ"), name],
        &[STATELESS, method, ("Mcp-Name", "café")],
        &[STATELESS, method, ("Mcp-Name", "=?base64?Y2Fmw6k?=")],
    ] {
        assert_eq!(route(headers, &read), Err((400, code::HEADER_MISMATCH)), "{headers:?}");
    }
    assert_eq!(route(&[STATELESS, method, name, name], &read).unwrap_err().0, 400);
}

#[test]
fn a_stateless_post_is_one_message_with_its_meta() {
    let headers = [STATELESS, ("Mcp-Method", "ping")];
    let without_capabilities = stateless("ping", "").replace("clientCapabilities", "other");
    for body in [PING, &without_capabilities] {
        assert_eq!(route(&headers, body), Err((400, code::INVALID_PARAMS)));
    }
    for body in [r#"{"jsonrpc":"2.0","id":1,"result":{}}"#, &format!("[{PING}]")] {
        assert_eq!(route(&headers, body), Err((400, code::INVALID_REQUEST)));
    }
    assert_eq!(route(&[STATELESS], r#"{"jsonrpc":"2.0","method":"x"}"#).unwrap(), "Stateless");
}

#[test]
fn only_stateless_errors_change_the_status() {
    for (code, status) in [(-32601, 404), (-32021, 400), (-32022, 400), (-32602, 200), (1, 200)] {
        let text = format!(r#"{{"jsonrpc":"2.0","id":1,"error":{{"code":{code},"message":""}}}}"#);
        let error = Message::parse(&text).unwrap();
        assert_eq!(http::status(Route::Stateless, &error), status);
        assert_eq!(http::status(Route::Session("s"), &error), 200);
        assert_eq!(http::content_type(&error), Format::Json);
    }
    assert_eq!(http::content_type(&Message::parse(PING).unwrap()), Format::EventStream);
}

#[test]
fn only_requests_expect_a_reply() {
    let note = r#"{"jsonrpc":"2.0","method":"x"}"#;
    let expects = |body: &str| http::expects_reply(&Message::parse(body).unwrap());
    assert!(expects(PING) && expects(&format!("[{note},{PING}]")));
    assert!(!expects(note) && !expects(&format!("[{note}]")));
}

#[test]
fn a_body_that_is_no_message_is_a_bad_request() {
    for (body, code) in [("{", code::PARSE_ERROR), ("{}", code::INVALID_REQUEST)] {
        let refusal = Refusal::from(Message::parse(body).unwrap_err());
        assert_eq!((refusal.status(), refusal.code()), (400, code));
    }
}
