//! A server with `async` tools. Time is simulated, so a wait that never ends fails at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use mcpline::io::tokio::{AsyncState, Reply, async_tool, run, serve};
use mcpline::json::Str;
use mcpline::mcp::LogLevel;
use mcpline::server::{Progress, Resource, Server, ServerSlot, Service, Subscription, Tool, tool};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

/// Counts the calls that are running, so that a test sees when one has been dropped.
#[derive(Default)]
struct App {
    running: AtomicUsize,
}

struct Running(Arc<App>);

impl Running {
    fn new(app: Arc<App>) -> Self {
        app.running.fetch_add(1, SeqCst);
        Self(app)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.running.fetch_sub(1, SeqCst);
    }
}

type State = AsyncState<App>;

const TOOLS: &[Tool<State>] = &[
    async_tool!("wait", "Waits", |app, call, seconds: u32 [range(0, 9999)] = 1| {
        let _running = Running::new(app);
        for done in 1..=seconds {
            sleep(Duration::from_secs(1)).await;
            call.progress(Progress::steps(done, Some(seconds)).message(&format!("at \"{done}\""))).await?;
        }
        Ok(format!("waited {seconds}"))
    }),
    async_tool!("flood", "Reports without end", |app, call| {
        let _running = Running::new(app);
        for done in 1..u32::MAX {
            call.progress(Progress::steps(done, None)).await?;
        }
        Ok("done")
    }),
    async_tool!("repeat", "Gives a long text", |_, _, times: u32| Ok("é\n".repeat(times as usize))),
    async_tool!("fail", "Fails", |_, call, how: String| match &*how {
        "panic" => panic!("a secret"),
        "late panic" => Ok(Reply::new(|_| panic!("a secret"))),
        "refuse" => Ok(Reply::new(|call| call.refuse(-1, "refused", None))),
        "log" => call.log(LogLevel::Error, "", [1]).await.map(|()| Ok("logged".into()))?,
        number => Ok(number.parse::<u8>()?.to_string().into()),
    }),
    async_tool!("delegate", "Reports from another task", |_, call| {
        let helper = call.clone();
        tokio::spawn(async move { helper.progress(Progress::steps(1, None)).await }).await??;
        Ok("done")
    }),
    tool!("running", "Reads the shared state", |state: &mut State, call| {
        call.text(&state.running.load(SeqCst).to_string())
    }),
    tool!("echo", "Answers at once", |_, call, text: Str| call.text(text)),
];

const SERVICE: Service<State> =
    Service::new("test", "1").tools(TOOLS).logging().resources(&[Resource::template(
        "slow://{name}",
        "slow",
        |state: &mut State, call| {
            let name = call.variable("name", &mut [0; 16])?.to_owned();
            state.spawn(call, async move |_, _| Ok(name))
        },
    )]);

pub struct Peer {
    stream: BufReader<DuplexStream>,
    served: JoinHandle<std::io::Result<()>>,
}

impl Peer {
    pub async fn new<T: Send + Sync + 'static>(
        service: &'static Service<'_, AsyncState<T>>,
        app: Arc<T>,
    ) -> Self {
        let (near, far) = tokio::io::duplex(100);
        let (input, output) = tokio::io::split(far);
        Self::greet(near, tokio::spawn(serve(service, app, input, output))).await
    }

    async fn greet(stream: DuplexStream, served: JoinHandle<std::io::Result<()>>) -> Self {
        let mut peer = Self { stream: BufReader::new(stream), served };
        peer.ask("initialize", json!({"protocolVersion": "2025-11-25"})).await;
        peer.send(json!({"method": "notifications/initialized"})).await;
        peer
    }

    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let line = format!("{message}\n");
        patiently(self.stream.write_all(line.as_bytes())).await.unwrap();
    }

    async fn start(&mut self, id: u32, name: &str, arguments: Value) {
        let params = json!({"name": name, "arguments": arguments, "_meta": {"progressToken": id}});
        self.send(json!({"id": id, "method": "tools/call", "params": params})).await;
    }

    async fn cancel(&mut self, id: u32) {
        self.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}})).await;
    }

    async fn next(&mut self) -> Value {
        let mut line = String::new();
        patiently(self.stream.read_line(&mut line)).await.unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub async fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": 0, "method": method, "params": params})).await;
        self.next().await
    }

    pub async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments})).await
    }
}

async fn patiently<T>(future: impl Future<Output = T>) -> T {
    timeout(Duration::from_secs(100), future).await.expect("it never happened")
}

async fn connect() -> (Peer, Arc<App>) {
    let app = Arc::new(App::default());
    (Peer::new(&SERVICE, Arc::clone(&app)).await, app)
}

pub fn text(response: &Value) -> &str {
    response["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{response}"))
}

#[tokio::test(start_paused = true)]
async fn a_slow_call_reports_progress_and_holds_up_no_other() {
    let (mut peer, _) = connect().await;
    peer.start(1, "wait", json!({"seconds": 2})).await;
    assert_eq!(text(&peer.call("echo", json!({"text": "first"})).await), "first");
    for done in [1, 2] {
        let message = format!("at \"{done}\"");
        let expected =
            json!({"progressToken": 1, "progress": done, "total": 2, "message": message});
        assert_eq!(peer.next().await["params"], expected);
    }
    assert_eq!(text(&peer.next().await), "waited 2");
}

#[tokio::test(start_paused = true)]
async fn a_call_can_go_to_another_task_and_a_plain_tool_sees_the_shared_state() {
    let (mut peer, app) = connect().await;
    peer.start(1, "delegate", json!({})).await;
    assert_eq!(peer.next().await["params"]["progress"], 1);
    assert_eq!(text(&peer.next().await), "done");
    let _running = Running::new(app);
    assert_eq!(text(&peer.call("running", json!({})).await), "1");
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_or_a_new_handshake_drops_the_task() {
    let (mut peer, app) = connect().await;
    peer.start(1, "wait", json!({})).await;
    peer.start(2, "wait", json!({})).await;
    sleep(Duration::from_millis(10)).await;
    assert_eq!(app.running.load(SeqCst), 2);
    peer.cancel(1).await;
    sleep(Duration::from_millis(10)).await;
    assert_eq!(app.running.load(SeqCst), 1);
    peer.ask("initialize", json!({"protocolVersion": "2025-11-25"})).await;
    sleep(Duration::from_secs(5)).await;
    assert_eq!(app.running.load(SeqCst), 0);
    assert_eq!(peer.ask("ping", json!({})).await["result"], json!({}));
}

#[tokio::test(start_paused = true)]
async fn a_client_that_does_not_read_stalls_the_tool_and_can_still_cancel() {
    let (mut peer, app) = connect().await;
    peer.start(1, "flood", json!({})).await;
    // The simulated clock moves only once every task is waiting.
    sleep(Duration::from_secs(1)).await;
    peer.cancel(1).await;
    sleep(Duration::from_secs(1)).await;
    assert_eq!(app.running.load(SeqCst), 0);
    let mut message = peer.ask("ping", json!({})).await;
    let mut reports = 0;
    while message["id"].is_null() {
        reports += 1;
        assert_eq!(message["params"]["progress"], reports);
        message = peer.next().await;
    }
    assert!((100..1000).contains(&reports), "{reports}");
}

#[tokio::test(start_paused = true)]
async fn a_panic_or_an_error_costs_only_its_call() {
    let (mut peer, _) = connect().await;
    for (how, reason) in [
        ("panic", "the tool panicked"),
        ("late panic", "the tool panicked"),
        ("x", "invalid digit found in string"),
    ] {
        let response = peer.call("fail", json!({"how": how})).await;
        assert_eq!((text(&response), &response["result"]["isError"]), (reason, &json!(true)));
    }
    assert_eq!(peer.call("fail", json!({"how": "refuse"})).await["error"]["code"], -1);
    assert!(text(&peer.call("wait", json!({"seconds": -1})).await).contains("from 0 to 9999"));
    assert_eq!(peer.call("fail", json!({"how": "log"})).await["params"]["data"], json!([1]));
    assert_eq!(text(&peer.next().await), "logged");
}

#[tokio::test(start_paused = true)]
async fn a_long_reply_needs_no_setting_and_one_past_the_limit_says_so() {
    let (mut peer, _) = connect().await;
    assert_eq!(text(&peer.call("repeat", json!({"times": 70_000})).await), "é\n".repeat(70_000));
    let response = peer.call("repeat", json!({"times": 9_000_000})).await;
    assert!(response["error"]["message"].as_str().unwrap().contains("bytes needed"), "{response}");
}

#[tokio::test(start_paused = true)]
async fn each_of_many_calls_is_answered_once_even_after_the_input_has_ended() {
    let (mut peer, _) = connect().await;
    for id in 1..=257 {
        peer.send(json!({"id": id, "method": "tools/call", "params": {"name": "wait"}})).await;
    }
    peer.stream.shutdown().await.unwrap();
    let refusal = peer.next().await;
    assert_eq!(refusal["id"], 257);
    assert!(refusal["error"]["message"].as_str().unwrap().contains("too many calls"));
    let mut ids = Vec::new();
    for _ in 0..256 {
        ids.push(peer.next().await["id"].as_u64().unwrap());
    }
    ids.sort_unstable();
    assert_eq!(ids, Vec::from_iter(1..=256));
    patiently(peer.served).await.unwrap().unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_connection_that_breaks_ends_the_server_and_its_tasks() {
    let (mut peer, app) = connect().await;
    peer.start(1, "wait", json!({"seconds": 9999})).await;
    peer.next().await;
    drop(peer.stream);
    let error = patiently(peer.served).await.unwrap().unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::BrokenPipe);
    sleep(Duration::from_millis(1)).await;
    assert_eq!(app.running.load(SeqCst), 0);
}

#[tokio::test(start_paused = true)]
async fn a_resource_can_be_read_in_a_task_and_any_task_can_announce_its_change() {
    let (near, far) = tokio::io::duplex(100);
    let state = State::new(App::default());
    let handle = state.handle();
    let served = tokio::spawn(async move {
        let (mut line, mut output, mut notes, mut uris) = ([0; 512], [0; 128], [0; 64], [0; 64]);
        let (mut slots, mut subscriptions) = ([ServerSlot::EMPTY], [Subscription::EMPTY]);
        let mut server = Server::new(&SERVICE, state, &mut line, &mut output)
            .with_slots(&mut slots)
            .with_notes(&mut notes)
            .with_subscriptions(&mut subscriptions, &mut uris);
        let (input, output) = tokio::io::split(far);
        run(&mut server, input, output).await
    });
    let (mut peer, uri) = (Peer::greet(near, served).await, json!({"uri": "slow://a"}));
    assert_eq!(peer.ask("resources/read", uri.clone()).await["result"]["contents"][0]["text"], "a");
    peer.ask("resources/subscribe", uri.clone()).await;
    let announce = || {
        handle.with(|server| {
            server.changes().resource_updated("slow://a");
            Ok(())
        })
    };
    announce().await.unwrap();
    assert_eq!(peer.next().await["params"], uri);

    peer.stream.shutdown().await.unwrap();
    patiently(peer.served).await.unwrap().unwrap();
    assert_eq!(announce().await.unwrap_err().kind(), mcpline::ErrorKind::Stale);
}

#[tokio::test]
async fn a_mistake_in_the_tables_is_an_error_at_once() {
    let twice = [TOOLS[0], TOOLS[0]];
    let error =
        serve(&Service::new("test", "1").tools(&twice), App::default(), &b""[..], Vec::new())
            .await
            .unwrap_err();
    assert_eq!(error.to_string(), "wait: a name is declared twice");
}
