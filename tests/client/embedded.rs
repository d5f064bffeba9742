//! The loops for `embedded-io` and `embedded-io-async`.

use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use mcpline::io::{
    ClientBuffers, ClientHandler, EmbeddedAsyncClient, EmbeddedClient, EmbeddedError,
};
use mcpline::io::{FailureKind, Timer};
use mcpline::json::{Object, Raw, Writer, from_fn};
use mcpline::mcp::{Method, Revision};
use mcpline::session::{Ask, Capabilities, ClientRequest, ClientSession};
use serde_json::{Value, json};

use crate::rig::*;
use crate::scripted::{Scripted, Stage};

/// Lists two pages. Its tools ask for the roots, flood the client, or never answer.
pub fn serve(message: &Value, stage: &mut Stage) {
    let (id, params) = (message["id"].clone(), &message["params"]);
    let is_stateless = params["_meta"]["io.modelcontextprotocol/clientInfo"].is_object();
    let value = match (message["method"].as_str(), params["name"].as_str()) {
        (Some("server/discover"), _) => description(STATELESS, everything()),
        (Some("initialize"), _) => {
            json!({"protocolVersion": params["protocolVersion"], "capabilities": everything()})
        }
        (Some("tools/list"), _) if params["cursor"] == "2" => json!({"tools": [{"name": "b"}]}),
        (Some("tools/list"), _) => json!({"tools": [{"name": "a"}], "nextCursor": "2"}),
        (_, Some("roots")) if !is_stateless => {
            return stage.say(request(id, "roots/list", json!({})));
        }
        (_, Some("roots")) if params["inputResponses"].is_null() => {
            json!({"resultType": "input_required", "inputRequests": {"r": {"method": "roots/list"}}})
        }
        (_, Some("roots")) => params["inputResponses"]["r"].clone(),
        (None, _) if message["error"].is_object() => json!({"refused": message["error"]["code"]}),
        (None, _) => message["result"].clone(),
        (_, Some("flood")) => {
            stage.say(result(id, json!({})));
            let log = notification("message", json!({"level": "info", "data": "x".repeat(200)}));
            return (0..params["arguments"]["lines"].as_u64().unwrap())
                .for_each(|_| stage.say(&log));
        }
        (_, Some("echo")) => params["arguments"].clone(),
        _ => return,
    };
    stage.say(result(id, value));
}

/// Knows the roots, but takes longer than any call may.
struct SlowUser(Scripted);

impl ClientHandler for SlowUser {
    fn answer(&mut self, ask: Ask<'_>, result: &mut Writer<'_>) -> mcpline::Result {
        assert_eq!(ask.method(), Method::ListRoots);
        self.0.stage.borrow_mut().now += 100_000;
        result.value(Raw(r#"{"roots":[]}"#));
        Ok(())
    }
}

fn parts(revision: Revision) -> (ClientSession<'static>, ClientBuffers<'static>, Scripted) {
    let session = session(CONFIG.revision(revision).capabilities(Capabilities::ROOTS));
    (session, ClientBuffers::new(buffer(512), buffer(32), buffer(128)), Scripted::new(7, serve))
}

/// The same conversation for both clients.
macro_rules! converse {
    ($client:ident, $link:ident $(, $await:ident)?) => {{
        let text = |result: Object<'_>| result.as_value().to_string();
        $client.connect()$(.$await)?.unwrap();
        let list = ClientRequest::new(Method::ListTools);
        assert!(text($client.request(list)$(.$await)?.unwrap()).contains(r#""a""#));
        assert!(text($client.next_page(list)$(.$await)?.unwrap().unwrap()).contains(r#""b""#));
        assert!($client.next_page(list)$(.$await)?.unwrap().is_none());

        let roots = $client.request(ClientRequest::tool("roots", &Object::EMPTY))$(.$await)?;
        assert_eq!(text(roots.unwrap()), r#"{"roots":[]}"#);

        // The server reads nothing until the client has read its flood.
        $client.request(ClientRequest::tool("flood", &Raw(r#"{"lines": 20}"#)))$(.$await)?.unwrap();
        assert!(!$link.is_writable());
        let long = from_fn(|json| _ = json.begin_object().member("a", [7; 100]).end());
        assert!(text($client.request(ClientRequest::tool("echo", &long))$(.$await)?.unwrap()).len() > 200);

        let silent = $client.request(ClientRequest::tool("silent", &Object::EMPTY))$(.$await)?;
        assert_eq!(silent.unwrap_err(), EmbeddedError::Failed(FailureKind::TimedOut));
        $client.wait(500)$(.$await)?.unwrap();
        assert_eq!($link.stage.borrow().heard.last().unwrap()["method"], "notifications/cancelled");
        assert_eq!($client.session().in_flight(), 0);
    }};
}

#[test]
fn the_blocking_loop_pages_answers_reads_while_blocked_and_times_out() {
    for revision in [LEGACY, STATELESS] {
        let (session, buffers, link) = parts(revision);
        let user = SlowUser(link.clone());
        let mut client = EmbeddedClient::new(session, buffers, link.clone(), link.clock(), user);
        converse!(client, link);
    }
}

#[test]
fn a_handler_without_an_answer_refuses_in_one_era_and_fails_the_call_in_the_other() {
    let [legacy, stateless] = [LEGACY, STATELESS].map(|revision| {
        let (session, buffers, link) = parts(revision);
        let mut client = EmbeddedClient::new(session, buffers, link.clone(), link.clock(), ());
        client.connect().unwrap();
        client
            .request(ClientRequest::tool("roots", &Object::EMPTY))
            .map(|it| it.as_value().to_string())
    });
    assert_eq!(legacy.unwrap(), r#"{"refused":-32601}"#);
    assert!(matches!(stateless, Err(EmbeddedError::Failed(FailureKind::Local(_)))));
}

async fn until(is_ready: impl Fn() -> bool) {
    poll_fn(|_| if is_ready() { Poll::Ready(()) } else { Poll::Pending }).await;
}

impl embedded_io_async::Read for Scripted {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        until(|| self.is_readable()).await;
        embedded_io::Read::read(self, buffer)
    }
}

impl embedded_io_async::Write for Scripted {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        until(|| self.is_writable()).await;
        embedded_io::Write::write(self, bytes)
    }

    async fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl Timer for Scripted {
    fn now(&mut self) -> u64 {
        self.stage.borrow().now
    }

    async fn sleep(&mut self, milliseconds: u64) {
        let end = self.now() + milliseconds;
        until(|| self.stage.borrow().now >= end).await;
    }
}

/// Polls `future`, with 100 ms passing each time that it waits. Gives up after `waits` of them.
fn run<T>(link: &Scripted, waits: usize, future: impl Future<Output = T>) -> Option<T> {
    let mut future = pin!(future);
    (0..waits).find_map(|_| match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => {
            link.stage.borrow_mut().now += 100;
            None
        }
    })
}

#[test]
fn the_async_loop_does_the_same_and_cancels_a_call_whose_future_is_dropped() {
    for revision in [LEGACY, STATELESS] {
        let (session, buffers, link) = parts(revision);
        let (halves, user) = ((link.clone(), link.clone()), SlowUser(link.clone()));
        let mut client = EmbeddedAsyncClient::new(session, buffers, halves, link.clone(), user);
        run(&link, 1000, async { converse!(client, link, await) }).unwrap();

        assert!(
            run(&link, 3, client.request(ClientRequest::tool("silent", &Object::EMPTY))).is_none()
        );
        run(&link, 1000, client.wait(0)).unwrap().unwrap();
        let heard = &link.stage.borrow().heard;
        let [.., call, cancellation] = &heard[..] else { panic!() };
        assert_eq!(cancellation["params"], json!({"requestId": call["id"]}));
    }
}
