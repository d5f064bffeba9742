//! The buffer sizes that `docs/server.md` and the rustdoc tell users to give.

use mcpline::json::{Raw, Str};
use mcpline::mcp::Method;
use mcpline::server::{Server, ServerSlot, Service, tool};

const QUESTION: &str = r#"{"messages":[],"maxTokens":9}"#;
const ANSWER: &str = r#"{"role":"assistant","content":{"type":"text","text":"yes"},"model":"m"}"#;

const SERVICE: Service = Service::new("sizes", "1").tools(&[
    tool!("text", "", |_, call, length: u32| call.text(&"x".repeat(length as usize))),
    tool!("image", "", |_, call| call.blob("image/png", &[0; 3000])),
    tool!("structured", "", |_, call| call.structured(&Raw(r#"{"celsius":21.5}"#))),
    tool!("ask", "", |_, call, memo: Option<Str>| {
        if call.answer::<mcpline::json::Object>("first")?.is_some() {
            return call.text("answered");
        }
        // Sampling has the longest method name, so it needs the most room.
        call.ask("first", Method::CreateMessage, &Raw(QUESTION))?;
        call.ask("other", Method::CreateMessage, &Raw(QUESTION))?;
        memo.map_or(Ok(()), |memo| call.remember(memo))
    }),
]);

fn request(params: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{params}}}"#)
}

/// The last line that a server with these buffers sends, after a handshake and `messages`.
fn last_line(output: usize, share: usize, messages: &[String]) -> String {
    let (mut line, mut output, mut notes) = ([0; 1024], vec![0; output], vec![0; 2 * share]);
    let mut slots = [ServerSlot::EMPTY; 2];
    let mut server = Server::new(&SERVICE, (), &mut line, &mut output)
        .with_slots(&mut slots)
        .with_notes(&mut notes);
    let handshake = [
        r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":
            {"protocolVersion":"2025-11-25","capabilities":{"sampling":{}}}}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
    ];
    let mut sent = Vec::new();
    for message in handshake.into_iter().chain(messages.iter().map(String::as_str)) {
        server.receive(message.as_bytes()).unwrap();
        while let Some(fragment) = server.pending_fragment() {
            sent.extend_from_slice(fragment.bytes());
            let count = fragment.bytes().len();
            server.fragment_sent(count);
        }
    }
    String::from_utf8(sent).unwrap().lines().last().unwrap().into()
}

#[test]
fn each_reply_needs_exactly_the_output_buffer_that_the_manual_says() {
    for (params, size) in [
        (r#"{"name":"text","arguments":{"length":29}}"#, 64),
        (r#"{"name":"text","arguments":{"length":70000}}"#, 70_035),
        (r#"{"name":"image"}"#, 4059),
        (r#"{"name":"structured"}"#, 91),
    ] {
        let call = [request(params)];
        assert!(last_line(size, 0, &call).contains(r#""result":{"content""#), "{params}");
        let refusal = last_line(size - 1, 0, &call);
        assert!(refusal.contains("-32603") && refusal.contains(&size.to_string()), "{refusal}");
    }
}

#[test]
fn the_manuals_formula_gives_enough_notes_and_little_more() {
    let answer = |id| format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{ANSWER}}}"#);
    for (params, remembered) in [
        (r#"{"name":"ask"}"#, 0),
        (r#"{"name":"ask","arguments":{"memo":"abc"}}"#, "abc".len() + 20),
    ] {
        let messages = [request(params), answer(1), answer(2)];
        let question = QUESTION.len() + ANSWER.len() + 2 * "first".len() + 55;
        let share = messages[0].len() + 30 + 2 * question + remembered;
        assert!(last_line(512, share, &messages).contains("answered"), "{params}");
        assert!(last_line(512, share - 20, &messages).contains("too long"), "{params}");
    }
}
