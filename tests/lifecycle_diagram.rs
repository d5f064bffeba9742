//! The manual's diagram of a server's connection is what a session does.

use mcpline::rpc::Message;
use mcpline::session::ServerSession;

const STEPS: [&str; 3] = ["initialize", "notifications/initialized", "reset"];
const INITIALIZE: &str =
    r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}"#;
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

fn phase_after(steps: &[&str]) -> &'static str {
    let mut session = ServerSession::new(&mut []);
    for &step in steps {
        match step {
            "initialize" => _ = session.receive(Message::parse(INITIALIZE)),
            "notifications/initialized" => _ = session.receive(Message::parse(INITIALIZED)),
            _ => session.reset(),
        }
    }
    match session.revision() {
        None => "New",
        Some(_) if session.is_ready() => "Ready",
        Some(_) => "Initializing",
    }
}

#[test]
fn the_manuals_diagram_has_each_transition_and_no_other() {
    let mut arrows = vec![format!("[*] --> {}", phase_after(&[]))];
    // The handshake leads through every phase.
    for way in [&STEPS[..0], &STEPS[..1], &STEPS[..2]] {
        for step in STEPS {
            let (from, to) = (phase_after(way), phase_after(&[way, &[step]].concat()));
            if from != to || step == "initialize" {
                arrows.push(format!("{from} --> {to}: {step}"));
            }
        }
    }
    let mut sections = include_str!("../docs/architecture.md").split("\n## ");
    let section = sections.find(|it| it.starts_with("A server's connection")).unwrap();
    let drawn: Vec<_> = section.lines().map(str::trim).filter(|it| it.contains(" --> ")).collect();
    assert_eq!(drawn, arrows);
}
