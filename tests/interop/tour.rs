//! Takes the library's client through what `@modelcontextprotocol/server-everything` offers only
//! within one session: `interop_tour REVISION SERVER...`. Every message from the server is also
//! held against the shape that the revision gives it.

use std::error::Error;
use std::process::Command;
use std::time::{Duration, Instant};

use mcpline::io::{ChildProcess, Client, ClientBuilder, ClientHandler, Direction, FailureKind};
use mcpline::json::{Object, Raw, Str, Writer};
use mcpline::mcp::{self, ContentBlock, LogLevel, Method, Revision, build};
use mcpline::rpc::{Message, code};
use mcpline::session::{
    Ask, Capabilities, Change, ClientConfig, ClientEvent, ClientRequest, Interest,
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;
type Everything = Client<ChildProcess, Diary>;

const DOCUMENT: &str = "demo://resource/static/document/features.md";

/// Notes what the server does unasked, and answers what it asks.
struct Diary {
    revision: Revision,
    entries: Vec<String>,
    root: &'static str,
    cancels_on_progress: bool,
    is_cancelled: bool,
    line: Vec<u8>,
}

impl ClientHandler for Diary {
    fn event(&mut self, event: ClientEvent<'_>) {
        self.entries.push(match event {
            ClientEvent::Progress(_, params) => {
                self.is_cancelled = std::mem::take(&mut self.cancels_on_progress);
                format!("progress {}", params.required::<u32>("progress").unwrap())
            }
            ClientEvent::Log(params) => format!("log {}", params.get("data").unwrap()),
            ClientEvent::Changed(Change::ResourceUpdated(uri)) => format!("updated {uri}"),
            ClientEvent::Changed(change) => format!("changed {change:?}"),
            ClientEvent::Notification(notification) => notification.method().to_string(),
            _ => return,
        });
    }

    fn answer(&mut self, ask: Ask<'_>, result: &mut Writer<'_>) -> mcpline::Result {
        let params = ask.params().as_value();
        if ask.method() == Method::ListRoots {
            result.value(build::ListRootsResult::new(&[build::Root::new(self.root)]));
        } else if ask.method() == Method::CreateMessage {
            let limit = params.read::<mcp::CreateMessageParams>()?.max_tokens()?;
            let text = format!("a poem of {limit} tokens");
            let content = build::TextContent::new(&text);
            result.value(build::CreateMessageResult::new(mcp::Role::Assistant, content, "none"));
        } else {
            result.value(Raw(match params.read()? {
                mcp::ElicitParams::Form(_) => r#"{"action":"accept","content":{"name":"Zoë"}}"#,
                _ => r#"{"action":"accept"}"#,
            }));
        }
        Ok(())
    }

    fn trace(&mut self, direction: Direction, bytes: &[u8]) {
        if direction == Direction::Received {
            self.line.extend(bytes);
            if bytes.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                let message = Message::parse(&line).unwrap();
                if let Err(fault) = mcp::check_shape(self.revision, &message, None) {
                    panic!("{fault}: {}", message.as_value());
                }
            }
        }
    }

    fn is_cancelled(&mut self) -> bool {
        std::mem::take(&mut self.is_cancelled)
    }
}

fn main() -> Result {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let [revision, program, arguments @ ..] = &words[..] else { return Err("usage".into()) };
    let revision = Revision::named(revision).ok_or("no such revision")?;
    let mut command = Command::new(program);
    command.args(arguments);

    let capabilities = Capabilities::ROOTS_LIST_CHANGED
        | Capabilities::SAMPLING
        | Capabilities::ELICITATION_FORM
        | Capabilities::ELICITATION_URL;
    let config = ClientConfig::new("tour", "1.0").revision(revision).capabilities(capabilities);
    let diary = Diary {
        revision,
        entries: Vec::new(),
        root: "file:///first",
        cancels_on_progress: false,
        is_cancelled: false,
        line: Vec::new(),
    };
    let client =
        &mut ClientBuilder::new(config).handler(diary).connect(ChildProcess::new(command))?;

    await_entry(client, "changed Tools")?;
    roots_and_sampling(client)?;
    progress_and_cancellation(client)?;
    logging_and_subscriptions(client)?;
    if revision >= Revision::V2025_06_18 {
        session_resource(client)?;
    }
    if revision >= Revision::V2025_11_25 {
        // The server sends this form in 2025-06-18 too, with kinds of field that it lacks.
        assert!(text(client, "trigger-elicitation-request", "{}")?.contains("Zoë"));
        url_elicitation(client)?;
        task(client)?;
    }
    println!("toured {revision}");
    Ok(())
}

fn text(client: &mut Everything, tool: &str, arguments: &str) -> Result<String> {
    text_of(client.request(ClientRequest::tool(tool, &Raw(arguments)).with_progress())?)
}

fn text_of(result: Object<'_>) -> Result<String> {
    let (result, mut text) = (result.as_value().read::<mcp::CallToolResult>()?, String::new());
    for block in result.content()? {
        if let ContentBlock::Text(block) = block? {
            text += &block.text()?.to_string();
        }
    }
    if result.is_error()? == Some(true) { Err(text.into()) } else { Ok(text) }
}

/// Waits until the diary has an entry with `words`, and then empties it.
fn await_entry(client: &mut Everything, words: &str) -> Result {
    let start = Instant::now();
    while !client.handler().entries.iter().any(|entry| entry.contains(words)) {
        assert!(start.elapsed().as_secs() < 60, "no `{words}` in {:?}", client.handler().entries);
        client.wait(Duration::from_secs(1))?;
    }
    client.handler().entries.clear();
    Ok(())
}

fn roots_and_sampling(client: &mut Everything) -> Result {
    await_entry(client, "Roots updated")?;
    assert!(text(client, "get-roots-list", "{}")?.contains("file:///first"));
    client.handler().root = "file:///second";
    client.notify(Method::RootsListChanged, &Object::EMPTY)?;
    await_entry(client, "Roots updated")?;
    assert!(text(client, "get-roots-list", "{}")?.contains("file:///second"));

    let sampled = text(client, "trigger-sampling-request", r#"{"prompt":"p","maxTokens":7}"#)?;
    assert!(sampled.contains("a poem of 7 tokens"), "{sampled}");
    Ok(())
}

fn progress_and_cancellation(client: &mut Everything) -> Result {
    const SLOW: &str = "trigger-long-running-operation";
    text(client, SLOW, r#"{"duration":0.06,"steps":3}"#)?;
    client.handler().entries.retain(|entry| entry.starts_with("progress"));
    assert_eq!(client.handler().entries, ["progress 1", "progress 2", "progress 3"]);

    client.handler().cancels_on_progress = true;
    let error = client
        .request(ClientRequest::tool(SLOW, &Raw(r#"{"duration":1,"steps":20}"#)).with_progress());
    assert_eq!(error.unwrap_err().kind(), FailureKind::Cancelled);
    assert!(client.request(ClientRequest::new(Method::Ping))?.is_empty());
    Ok(())
}

fn logging_and_subscriptions(client: &mut Everything) -> Result {
    client.handler().entries.clear();
    client.set_log_level(LogLevel::Debug);
    text(client, "toggle-simulated-logging", "{}")?;
    await_entry(client, "message")?;
    text(client, "toggle-simulated-logging", "{}")?;

    let interest = Interest::new().uris(&[DOCUMENT]);
    let subscription = client.listen(interest)?;
    text(client, "toggle-subscriber-updates", "{}")?;
    await_entry(client, &format!("updated {DOCUMENT}"))?;
    client.unlisten(interest, subscription)?;
    await_entry(client, "Unsubscribe")?;
    text(client, "toggle-subscriber-updates", "{}").map(drop)
}

fn session_resource(client: &mut Everything) -> Result {
    // Without `data`, the tool would fetch a file from the internet.
    text(client, "gzip-file-as-resource", r#"{"name":"a.gz","data":"data:text/plain,hello"}"#)?;
    await_entry(client, "changed Resources")?;
    let result = client.request(ClientRequest::resource("demo://resource/session/a.gz"))?;
    let contents = result.as_value().read::<mcp::ReadResourceResult>()?.contents()?.next();
    let Some(mcp::ResourceContents::Blob(blob)) = contents.transpose()? else {
        return Err("the resource is no blob".into());
    };
    assert_eq!(blob.mime_type()?, Some(Str::new("application/gzip")));
    Ok(())
}

fn url_elicitation(client: &mut Everything) -> Result {
    const TOOL: &str = "trigger-url-elicitation";
    assert!(text(client, TOOL, r#"{"url":"http://localhost/a"}"#)?.contains("User completed"));
    let error = client.call_tool(TOOL, &Raw(r#"{"url":"http://localhost/b","errorPath":true}"#));
    assert_eq!(error.unwrap_err().kind(), FailureKind::Rejected(code::URL_ELICITATION_REQUIRED));
    Ok(())
}

fn task(client: &mut Everything) -> Result {
    let params = r#"{"name":"simulate-research-query","arguments":{"topic":"tides"},"task":{}}"#;
    let mut start = || -> Result<String> {
        let created = client.request(ClientRequest::new(Method::CallTool).params(&Raw(params)))?;
        Ok(created.as_value().read::<mcp::CreateTaskResult>()?.task()?.task_id()?.to_string())
    };
    let (kept, dropped) = (start()?, start()?);
    let (kept, dropped) = (build::TaskParams::new(&kept), build::TaskParams::new(&dropped));

    let mut count = 0;
    client.list(Method::ListTasks, |_| count += 1)?;
    assert_eq!(count, 2);
    let cancelled = client.request(ClientRequest::new(Method::CancelTask).params(&dropped))?;
    assert_eq!(cancelled.as_value().read::<mcp::Task>()?.status()?, mcp::TaskStatus::Cancelled);
    assert!(
        text_of(client.request(ClientRequest::new(Method::GetTaskPayload).params(&kept))?)?
            .contains("tides")
    );
    let finished = client.request(ClientRequest::new(Method::GetTask).params(&kept))?;
    assert_eq!(finished.as_value().read::<mcp::Task>()?.status()?, mcp::TaskStatus::Completed);
    await_entry(client, Method::TaskStatus.name())
}
