//! Cases for the base protocol: ids, framing, malformed lines and the handshake.

use mcpline::json::Value;
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::code;

use super::exam::{Answer, Exam};
use crate::exit::Result;
use crate::probe::era::{self, UNKNOWN_NOTIFICATION};
use crate::probe::oracle::Role;
use crate::probe::rule;
use crate::probe::session::Step;
use crate::probe::view::{CLIENT_CAPABILITIES, PROTOCOL_VERSION, members, text};

/// A version that no server supports.
const NO_VERSION: &str = "1999-01-01";

pub fn ids(exam: &mut Exam<'_>) -> Result {
    let uuid = r#""123e4567-e89b-42d3-a456-426614174000""#;
    let numbers = ["0", "-1", "2147483648", "9007199254740991"];
    for id in numbers.into_iter().chain([r#""""#, r#""7""#, r#""a\"\\é😀""#, uuid]) {
        exam.send(&Step::of(exam.era.request(id, exam.era.fence, "")), None)?;
    }
    exam.send(&Step::of(era::notification(UNKNOWN_NOTIFICATION, "")), None).map(drop)
}

/// Valid messages, spelt and delivered in ways that a server may not have met.
pub fn framing(exam: &mut Exam<'_>) -> Result {
    let noted = |exam: &mut Exam<'_>, text: &str| {
        let meta = format!(r#""example.com/note":"{text}""#);
        exam.era.request_with_meta(exam.next_id(), exam.era.fence, "", &meta)
    };
    // Some of these characters end a line for text functions, and all are cut in two here.
    let line = noted(exam, "é\u{85}\u{2028}😀");
    exam.send(&Step { cuts: (1..=line.len()).collect(), ..Step::of(line) }, None)?;
    let lines = (0..3).map(|_| exam.plain_request()).collect();
    exam.send(&Step { lines, ..Step::default() }, None)?;

    let plain = exam.plain_request();
    let parts = Value::parse(&plain).into_iter().flat_map(members);
    let mut parts: Vec<_> = parts.map(|(key, value)| format!("\"{key}\" : {value}")).collect();
    parts.reverse();
    let respelt = format!("{{ {} }}", parts.join(" , ")).replace("\"method\"", r#""m\u0065thod""#);
    exam.send(&Step::of(respelt.into()), None)?;

    let length = if exam.server.is_too_slow_for(100_000) { 4000 } else { 100_000 };
    let long = noted(exam, &"a".repeat(length.min(exam.server.longest_line() - 300)));
    exam.send(&Step::of(long), None)?;

    if exam.era.revision == Revision::V2025_03_26 {
        let request = exam.plain_request();
        let batch = Step::of([b"[", &request[..], b"]"].concat());
        if !matches!(exam.send(&batch, Some(&rule::BATCH))?, Answer::Reported)
            && !exam.awaits_batch()?
        {
            exam.report(&rule::BATCH, "a batch of one request got no batch in reply");
        }
    }
    Ok(())
}

pub fn malformed(exam: &mut Exam<'_>) -> Result {
    // JavaScript cannot hold this id, so it may be refused. It must not come back rounded.
    exam.send(&Step::of(exam.era.request("9007199254740993", exam.era.fence, "")), None)?;
    if !exam.server.is_http() {
        let paddings = [("CRLF", "", "\r"), ("a byte-order mark", "\u{feff}", "")];
        for (name, before, after) in paddings {
            let line = [before.as_bytes(), &exam.plain_request(), after.as_bytes()].concat();
            if let Answer::Silence = exam.send(&Step::of(line), Some(&rule::BAD_LINE))? {
                exam.report(&rule::PADDING, format!("a request with {name} got no reply"));
            }
        }
    }
    let deep = "[".repeat(1500);
    let noise: [&[u8]; 7] = [b"", b"hello", b"\xff", b"[]", b"null", b"{\"a\":\"", deep.as_bytes()];
    for line in noise {
        exam.send(&Step::of(line.into()), Some(&rule::BAD_LINE))?;
    }
    let fence = exam.era.fence;
    exam.send(&Step::of(exam.era.request("null", fence, "")), Some(&rule::BAD_LINE))?;
    let response = era::response(&exam.next_id().to_string(), r#""result":{}"#);
    exam.send(&Step::of(response), Some(&rule::BAD_LINE))?;
    let envelopes = [
        ("no `jsonrpc`", format!(r#""method":"{fence}""#)),
        ("a number for its method", r#""jsonrpc":"2.0","method":7"#.into()),
        ("a string for its params", format!(r#""jsonrpc":"2.0","method":"{fence}","params":"a""#)),
    ];
    for (flaw, rest) in envelopes {
        let line = format!(r#"{{"id":{},{rest}}}"#, exam.next_id());
        if let Answer::Silence = exam.send(&Step::of(line.into()), Some(&rule::BAD_LINE))? {
            exam.report(
                &rule::BAD_REQUEST,
                format!("a request with {flaw} got no error under its id"),
            );
            break;
        }
    }
    Ok(())
}

pub fn handshake(exam: &mut Exam<'_>) -> Result {
    if exam.era.revision.is_stateless() { stateless_terms(exam) } else { initialize(exam) }
}

fn initialize(exam: &mut Exam<'_>) -> Result {
    // Over HTTP a second `initialize` opens a second session.
    if !exam.server.is_http() {
        let again = era::initialize(exam.next_id(), exam.era.revision.name(), "{}");
        match exam.send(&Step::of(again), Some(&rule::SECOND_HANDSHAKE))? {
            Answer::Error(_) | Answer::Silence => {
                exam.report(&rule::SECOND_HANDSHAKE, "a second `initialize` was not accepted");
            }
            _ => {}
        }
    }
    let unknown = Step::of(era::initialize(1, NO_VERSION, "{}"));
    // An error is allowed too: the specification shows one for this case.
    if let Answer::Result(result) = exam.send_first(&unknown, None)?
        && Value::parse(&result)
            .is_ok_and(|it| text(it, &["protocolVersion"]).is_some_and(|it| it == NO_VERSION))
    {
        exam.report(&rule::VERSION, format!("the server agreed to the version {NO_VERSION}"));
    }
    let early = Step::of(exam.request(Method::ListTools.name(), ""));
    if let Answer::Silence = exam.send_first(&early, Some(&rule::EARLY_REQUEST))? {
        exam.report(&rule::EARLY_REQUEST, "a request before `initialize` got no reply");
    }
    Ok(())
}

fn stateless_terms(exam: &mut Exam<'_>) -> Result {
    let owed = |exam: &mut Exam<'_>, meta: String| {
        let members = format!(r#""_meta":{{{meta}}}"#);
        let line = era::request(&exam.next_id().to_string(), Method::Discover.name(), &members);
        exam.send(&Step { role: Role::Owed, ..Step::of(line) }, None)
    };
    let answer = owed(exam, format!(r#""{PROTOCOL_VERSION}":"{}""#, exam.era.revision))?;
    let what = "a request without the client's capabilities";
    exam.expect_error(answer, code::INVALID_PARAMS, &rule::REQUIRED_META, what);
    let answer =
        owed(exam, format!(r#""{PROTOCOL_VERSION}":"2999-01-01","{CLIENT_CAPABILITIES}":{{}}"#))?;
    let what = "a request for an unknown version";
    exam.expect_error(answer, code::UNSUPPORTED_VERSION, &rule::VERSION, what);
    // No request may depend on an earlier one, `server/discover` included.
    if exam.era.declares("tools") {
        let first = Step::of(exam.request(Method::ListTools.name(), ""));
        if let Answer::Error(code) = exam.send_first(&first, None)? {
            exam.report(
                &rule::STATELESS,
                format!("`tools/list`, as the first request, got the error {code}"),
            );
        }
    }
    Ok(())
}
