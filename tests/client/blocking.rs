//! The blocking client, over real pipes to a thread or a child.

use std::io::{self, BufRead, BufReader, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use mcpline::frame::{Plan, Site, Spill};
use mcpline::io::{Client, ClientBuilder, ClientHandler, Direction, FailureKind, Link, Transport};
use mcpline::json::{Object, Raw, Streamed, from_fn};
use mcpline::mcp::Method;
use mcpline::session::{ClientConfig, ClientEvent, ClientRequest, Interest};
use serde_json::{Value, json};

use crate::calls::pull;
use crate::embedded::serve;
use crate::rig::*;
use crate::scripted::Stage;

/// No timeout is part of a test unless it says so.
const PATIENT: ClientConfig<'static> = CONFIG.timeout_ms(120_000).probe_timeout_ms(120_000);

/// A server on a thread, which blocks on its writes as a simple one does.
struct Threaded<F>(F);

impl<F: FnMut(&Value, &mut Stage) + Clone + Send + 'static> Transport for Threaded<F> {
    fn open(&mut self) -> io::Result<Link> {
        let ((input, to_server), (from_server, mut output)) = (io::pipe()?, io::pipe()?);
        let mut script = self.0.clone();
        thread::spawn(move || {
            let mut stage = Stage::default();
            for line in BufReader::new(input).lines() {
                script(&serde_json::from_str(&line.unwrap()).unwrap(), &mut stage);
                if output.write_all(stage.output.make_contiguous()).is_err() || stage.has_exited {
                    break;
                }
                stage.output.clear();
            }
        });
        Ok(Link::new(from_server, to_server))
    }
}

fn threaded<F: FnMut(&Value, &mut Stage)>(script: F) -> Threaded<F> {
    Threaded(script)
}

#[test]
fn a_client_restarts_a_server_that_exits_on_the_probe_and_lists_every_page() {
    let server = threaded(|message, stage| match message["method"] == "server/discover" {
        true => stage.has_exited = true,
        false => serve(message, stage),
    });
    let mut client = Client::connect(server, PATIENT).unwrap();
    assert_eq!(client.revision(), Some(LEGACY));
    assert!(client.description().get("capabilities").is_some());
    let names = thread::spawn(move || {
        let mut names = vec![];
        client.list(Method::ListTools, |tool| names.push(format!("{tool:?}"))).unwrap();
        names
    });
    assert_eq!(names.join().unwrap(), [r#"{"name":"a"}"#, r#"{"name":"b"}"#]);
}

#[test]
fn two_peers_that_both_write_more_than_a_pipe_holds_do_not_deadlock() {
    let mut logs = 0;
    let handler = |event: ClientEvent<'_>| logs += u32::from(matches!(event, ClientEvent::Log(_)));
    let mut client = ClientBuilder::new(PATIENT).handler(handler).connect(Threaded(serve)).unwrap();
    client.call_tool("flood", &Raw(r#"{"lines": 4000}"#)).unwrap();
    let text = "y".repeat(1 << 20);
    let arguments = from_fn(|json| _ = json.begin_object().member("text", &text).end());
    let result = client.call_tool("echo", &arguments).unwrap();
    assert!(result.as_object().required::<String>("text").unwrap() == text);
    drop(client);
    assert_eq!(logs, 4000);
}

#[test]
fn a_call_is_cancelled_by_the_flag_or_its_timeout_and_the_server_is_told() {
    let (flag, (tell, told)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let raised = flag.clone();
    let server = threaded(move |message, stage| {
        raised.fetch_or(message["params"]["name"] == "interrupted", Ordering::Relaxed);
        if message["method"] == "notifications/cancelled" {
            tell.send(message["params"]["requestId"].clone()).unwrap();
        }
        serve(message, stage);
    });
    let mut client = ClientBuilder::new(PATIENT).cancel_flag(flag).connect(server).unwrap();
    let failure = client.call_tool("interrupted", &Object::EMPTY).unwrap_err();
    assert_eq!((failure.kind(), told.recv().unwrap()), (FailureKind::Cancelled, json!(2)));
    let failure =
        client.request(ClientRequest::tool("silent", &Object::EMPTY).timeout_ms(20)).unwrap_err();
    assert_eq!((failure.kind(), told.recv().unwrap()), (FailureKind::TimedOut, json!(3)));
    client.call_tool("echo", &Object::EMPTY).unwrap();
}

#[test]
fn an_error_keeps_what_the_server_said() {
    let server = threaded(|message, stage| match message["method"] == "prompts/get" {
        true => stage.say(error(message["id"].clone(), -32602, json!([1]))),
        false => serve(message, stage),
    });
    let mut client = Client::connect(server, PATIENT).unwrap();
    let failure = client.request(ClientRequest::prompt("p", &Object::EMPTY)).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Rejected(-32602));
    assert!(failure.rejection().unwrap().as_json().contains(r#""data":[1]"#));
}

#[test]
fn changes_arrive_while_waiting_and_stop_after_unlistening() {
    for (revision, undoing) in
        [(LEGACY, "resources/unsubscribe"), (STATELESS, "notifications/cancelled")]
    {
        let (tell, told) = mpsc::channel();
        let server = threaded(move |message, stage| {
            let (id, method) = (&message["id"], message["method"].as_str().unwrap());
            let tagged =
                json!({"uri": "a:1", "_meta": {"io.modelcontextprotocol/subscriptionId": id}});
            tell.send(method.to_string()).unwrap();
            match method {
                "subscriptions/listen" => {
                    stage.say(notification("subscriptions/acknowledged", tagged.clone()));
                }
                "resources/subscribe" => stage.say(result(id.clone(), json!({}))),
                "resources/unsubscribe" => return stage.say(result(id.clone(), json!({}))),
                _ => return serve(message, stage),
            }
            stage.say(notification("resources/updated", tagged));
        });
        let mut events = vec![];
        let builder = ClientBuilder::new(PATIENT.revision(revision));
        let handler = |event: ClientEvent<'_>| events.push(describe(event));
        let mut client = builder.handler(handler).connect(server).unwrap();
        let interest = Interest::new().uris(&["a:1"]);
        let subscription = client.listen(interest).unwrap();
        client.wait(Duration::MAX).unwrap();
        client.unlisten(interest, subscription).unwrap();
        client.notify("notifications/vendor", &Object::EMPTY).unwrap();
        drop(client);
        assert!(events.contains(&"changed ResourceUpdated(\"a:1\")".into()), "{events:?}");
        assert!(
            told.iter()
                .collect::<Vec<_>>()
                .ends_with(&[undoing, "notifications/vendor"].map(String::from))
        );
    }
}

/// Spills every string, and keeps the trace.
#[derive(Default)]
struct Recorder {
    spilled: Vec<u8>,
    is_committed: bool,
    lines: Vec<Direction>,
}

impl ClientHandler for Recorder {
    fn spill(&mut self) -> Option<&mut dyn Spill> {
        Some(self)
    }

    fn trace(&mut self, direction: Direction, bytes: &[u8]) {
        self.lines.extend(bytes.ends_with(b"\n").then_some(direction));
    }
}

impl Spill for Recorder {
    fn plan(&mut self, _: &Site<'_>) -> Plan {
        Plan::TEXT
    }

    fn begin(&mut self, _: &Site<'_>) {}

    fn fragment(&mut self, bytes: &[u8]) {
        self.spilled.extend(bytes);
    }

    fn end(&mut self, outcome: mcpline::Result) {
        outcome.unwrap();
    }

    fn settle(&mut self, is_valid: bool) {
        self.is_committed = is_valid;
    }
}

#[test]
fn a_streamed_argument_comes_back_through_the_spill_and_each_line_is_traced() {
    let server = threaded(|message, stage| {
        let mut message = message.clone();
        if message["method"] == "tools/call" {
            message["params"]["arguments"]["resultType"] = "complete".into();
        }
        serve(&message, stage);
    });
    let builder = ClientBuilder::new(PATIENT).line_limit(256).handler(Recorder::default());
    let mut client = builder.connect(server).unwrap();
    let text = "line \"é\"\n".repeat(50_000);
    let mut rest = text.as_bytes();
    let arguments = from_fn(|json| _ = json.begin_object().member("text", Streamed::Text).end());
    let mut source = |buffer: &mut [u8]| Ok(pull(&mut rest, buffer));
    client.request_streaming(ClientRequest::tool("echo", &arguments), &mut source).unwrap();

    let (result, recorder) = client.last_result();
    assert!(result.get("text").unwrap().stub().is_some());
    assert!(recorder.is_committed && recorder.spilled == text.as_bytes());
    assert_eq!(recorder.lines, [Direction::Sent, Direction::Received].repeat(2));
}

#[cfg(unix)]
#[test]
fn a_child_that_exits_or_cannot_start_is_explained() {
    use mcpline::io::ChildProcess;
    use std::process::Command;

    let failure = |command| Client::connect(ChildProcess::new(command), PATIENT).unwrap_err();
    let mut exits = Command::new("sh");
    exits.args(["-c", "exit 3"]);
    assert_eq!(failure(exits).to_string(), "the server exited with status 3");
    assert!(failure(Command::new("./absent")).to_string().starts_with("cannot start `./absent`"));
}

#[cfg(unix)]
#[test]
fn a_child_that_outstays_its_input_gets_sigterm_with_its_group() {
    use mcpline::io::{ChildProcess, Transport};
    use std::io::Read;

    let (mut errors, writer) = std::io::pipe().unwrap();
    let server = "trap 'echo saving; echo saved >&2; exit' TERM; echo ready; sleep 90 & wait";
    let mut command = ChildProcess::command("sh");
    command.args(["-c", r#"sh -c "$0"; true"#, server]).stderr(writer);
    let mut child = ChildProcess::new(command);
    let (mut output, _input) = child.open().unwrap().into_parts();
    output.read_exact(&mut [0; 6]).unwrap();
    drop((output, child));
    let mut said = String::new();
    errors.read_to_string(&mut said).unwrap();
    assert_eq!(said, "saved\n");
}
