//! One server that offers the tools of several: `gateway 'git_=uvx mcp-server-git' 'my_=./server'`.
//! The first child's tool `log` is then called `git_log`. Progress, cancellations and the children's
//! own requests pass through, in whichever revision the host speaks.

use std::{collections::HashMap, process::Stdio};

use futures_util::stream::{self, LocalBoxStream, SelectAll, StreamExt};
use mcpline::io::tokio::Codec;
use mcpline::json::{Object, Raw, Serde};
use mcpline::rpc::{Message, Outgoing, OwnedFault, OwnedId, OwnedMessage, Shape, ToId, code};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_util::codec::{FramedRead, FramedWrite};

type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;
/// What a peer has sent, or `None` once it has ended.
type Line = Option<Result<OwnedMessage, OwnedFault>>;

/// The host is the first peer, and the children follow it.
const HOST: usize = 0;

/// A request that has been passed on, and the tools that it has gathered so far.
struct Call {
    from: usize,
    id: OwnedId,
    to: usize,
    message: OwnedMessage,
    tools: Vec<serde_json::Value>,
}

#[derive(Default)]
struct Gateway {
    /// Each peer's prefix and its output. That is a queue, so that a slow peer holds up no other.
    peers: Vec<(String, UnboundedSender<OwnedMessage>)>,
    lines: SelectAll<LocalBoxStream<'static, (usize, Line)>>,
    /// The calls in flight, under ids of the gateway's own, since two peers may use the same id.
    calls: HashMap<OwnedId, Call>,
    last_id: u64,
}

impl Gateway {
    fn add(&mut self, prefix: &str, from: impl AsyncRead + 'static, to: Output) {
        let (peer, (queue, mut queued)) = (self.peers.len(), unbounded_channel());
        let queued = stream::poll_fn(move |context| queued.poll_recv(context)).map(Ok);
        tokio::spawn(queued.forward(FramedWrite::new(to, Codec::default())));
        let lines = FramedRead::new(from, Codec::default()).map(Result::ok);
        self.lines.push(lines.chain(stream::iter([None])).map(move |it| (peer, it)).boxed_local());
        self.peers.push((prefix.into(), queue));
    }

    fn take(&mut self, from: usize, mut message: OwnedMessage) -> Result {
        match message.get() {
            Message::Request(request) => {
                let (id, mut to) = (request.id().into(), if from == HOST { 1 } else { HOST });
                if request.method() == "tools/call" {
                    let name: String = request.params().required("name").unwrap_or_default();
                    let has_it = |&child: &usize| name.starts_with(&self.peers[child].0);
                    let Some(child) = (1..self.peers.len()).find(has_it) else {
                        let reason = format!("unknown tool: {name}");
                        return self.send(from, error(&id, code::INVALID_PARAMS, reason)?);
                    };
                    message.set(&["params", "name"], &&name[self.peers[child].0.len()..])?;
                    to = child;
                }
                self.pass_on(message.clone(), Call { from, id, to, message, tools: vec![] })
            }
            Message::Notification(it) if it.method() == "notifications/cancelled" => {
                let id: OwnedId = it.params().required("requestId")?;
                let is_meant = |_: &_, call: &mut Call| call.from == from && call.id == id;
                let Some((id, call)) = self.calls.extract_if(is_meant).next() else {
                    return Ok(());
                };
                message.set(&["params", "requestId"], &id)?;
                self.send(call.to, message)
            }
            Message::Notification(_) if from == HOST => {
                (1..self.peers.len()).try_for_each(|child| self.send(child, message.clone()))
            }
            Message::Notification(_) => self.send(HOST, message),
            response => {
                let id = OwnedId::from(response.id().ok_or("a response without an id")?);
                // A call that was cancelled may still be answered.
                let Some(call) = self.calls.remove(&id) else { return Ok(()) };
                let (asker, id) = (call.from, call.id.clone());
                self.answer(call, message)
                    .or_else(|why| self.send(asker, error(&id, code::INTERNAL_ERROR, why)?))
            }
        }
    }

    /// Passes a response back. The handshake and the list first visit every child, and every page.
    fn answer(&mut self, mut call: Call, mut response: OwnedMessage) -> Result {
        let method = call.message.get().method().unwrap_or_default().to_string();
        if let Message::Response(it) = response.get()
            && matches!(&*method, "initialize" | "server/discover" | "tools/list")
        {
            let (result, mut next) = (it.result().read::<Object>()?, call.message.clone());
            for tool in result.optional::<Vec<Object>>("tools")?.unwrap_or_default() {
                let name = self.peers[call.to].0.clone() + &tool.required::<String>("name")?;
                let mut tool: serde_json::Value = serde_json::from_str(tool.as_value().as_json())?;
                tool["name"] = name.into();
                call.tools.push(tool);
            }
            match result.optional::<String>("nextCursor")? {
                Some(cursor) => next.set(&["params", "cursor"], &cursor)?,
                None => call.to += 1,
            }
            match &*method {
                _ if call.to < self.peers.len() => return self.pass_on(next, call),
                "tools/list" => response.set(&["result", "tools"], &Serde(&call.tools))?,
                _ => response.set(&["result", "capabilities"], &Raw(r#"{"tools":{}}"#))?,
            }
        }
        response.set_id(&call.id)?;
        self.send(call.from, response)
    }

    /// A bad line costs only its own call.
    fn take_fault(&mut self, from: usize, fault: &OwnedFault) -> Result {
        let id = fault.get().id().ok_or(fault.clone())?;
        let reply = error(&id, code::INVALID_REQUEST, fault)?;
        let is_response = fault.get().shape() == Shape::Response;
        if is_response { self.take(from, reply) } else { self.send(from, reply) }
    }

    fn pass_on(&mut self, mut request: OwnedMessage, call: Call) -> Result {
        self.last_id += 1;
        request.set_id(&self.last_id)?;
        self.send(call.to, request)?;
        self.calls.insert(self.last_id.into(), call);
        Ok(())
    }

    fn send(&self, to: usize, message: OwnedMessage) -> Result {
        Ok(self.peers[to].1.send(message)?)
    }
}

fn error(id: &dyn ToId, code: i64, reason: impl ToString) -> mcpline::Result<OwnedMessage> {
    OwnedMessage::new(&Outgoing::error(Some(id), code, &reason.to_string()))
}

#[tokio::main]
async fn main() -> Result {
    const USAGE: &str = "usage: gateway PREFIX=COMMAND...";
    std::env::args().nth(1).ok_or(USAGE)?;
    let mut gateway = Gateway::default();
    gateway.add("the host", tokio::io::stdin(), Box::new(tokio::io::stdout()));
    for argument in std::env::args().skip(1) {
        let (prefix, command) = argument.split_once('=').ok_or(USAGE)?;
        let mut sh = tokio::process::Command::new("sh");
        let child =
            sh.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (from, to) = child.stdout.zip(child.stdin).ok_or("the child has no pipes")?;
        gateway.add(prefix, from, Box::new(to));
    }
    while let Some((from, line)) = gateway.lines.next().await {
        let outcome = match line {
            Some(Ok(message)) => gateway.take(from, message),
            Some(Err(fault)) => gateway.take_fault(from, &fault),
            None if from == HOST => break,
            None => {
                eprintln!("the child {} has ended", gateway.peers[from].0);
                // Returning would wait for the read of standard input, which nothing can cancel.
                std::process::exit(1)
            }
        };
        outcome.unwrap_or_else(|why| eprintln!("from {}: {why}", gateway.peers[from].0));
    }
    Ok(())
}
