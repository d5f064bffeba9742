//! One server that offers the tools of several: `gateway 'git_=uvx mcp-server-git' 'my_=./server'`.
//! The first child's tool `log` is then called `git_log`. Progress, cancellations and the children's
//! own requests pass through, in whichever revision the host speaks.

use std::{collections::HashMap, process::Stdio};

use futures_util::{StreamExt, stream};
use mcpline::io::tokio::Codec;
use mcpline::json::{Object, Raw, Serde};
use mcpline::rpc::{Message, Outgoing, OwnedFault, OwnedId, OwnedMessage, Shape, ToId, code};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_util::codec::{FramedRead, FramedWrite};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Pipes = (Box<dyn AsyncRead + Unpin>, Box<dyn AsyncWrite + Send + Unpin>);

const USAGE: &str = "usage: gateway PREFIX=COMMAND...";
/// The host is the first peer, and the children follow it.
const HOST: usize = 0;

/// A request that has been passed on, and the tools that it has gathered so far.
struct Call {
    from: usize,
    id: OwnedId,
    to: usize,
    request: OwnedMessage,
    tools: Vec<serde_json::Value>,
}

#[derive(Default)]
struct Gateway {
    /// Each peer's prefix and its output. That is a queue, so that a slow peer holds up no other.
    peers: Vec<(String, UnboundedSender<OwnedMessage>)>,
    /// The calls in flight, under ids of the gateway's own, since two peers may use the same id.
    calls: HashMap<OwnedId, Call>,
    last_id: u64,
}

impl Gateway {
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
                self.pass_on(
                    message.clone(),
                    Call { from, id, to, request: message, tools: vec![] },
                )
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
        let method = call.request.get().method().unwrap_or_default().to_string();
        if let Message::Response(it) = response.get()
            && matches!(&*method, "initialize" | "server/discover" | "tools/list")
        {
            let (result, mut next) = (it.result().read::<Object>()?, call.request.clone());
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
        if fault.get().shape() == Shape::Response {
            self.take(from, reply)
        } else {
            self.send(from, reply)
        }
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

fn start_child(argument: String) -> Result<(String, Pipes)> {
    let (prefix, command) = argument.split_once('=').ok_or(USAGE)?;
    let mut shell = tokio::process::Command::new("sh");
    let child = shell.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (output, input) = child.stdout.zip(child.stdin).ok_or("the child has no pipes")?;
    Ok((prefix.into(), (Box::new(output), Box::new(input))))
}

#[tokio::main]
async fn main() -> Result {
    let host: Pipes = (Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()));
    let peers =
        [Ok(("host".into(), host))].into_iter().chain(std::env::args().skip(1).map(start_child));
    if std::env::args().len() < 2 {
        return Err(USAGE.into());
    }
    let (mut gateway, mut lines) = (Gateway::default(), stream::SelectAll::new());
    for (from, peer) in peers.enumerate() {
        let ((prefix, (reader, writer)), (queue, mut queued)) = (peer?, unbounded_channel());
        let queued = stream::poll_fn(move |context| queued.poll_recv(context)).map(Ok);
        tokio::spawn(queued.forward(FramedWrite::new(writer, Codec::default())));
        let read = FramedRead::new(reader, Codec::default()).map(Some).chain(stream::iter([None]));
        lines.push(read.map(move |line| (from, line)));
        gateway.peers.push((prefix, queue));
    }
    while let Some((from, line)) = lines.next().await {
        let outcome = match line.transpose()? {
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
