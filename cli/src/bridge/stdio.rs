//! The front for a host that starts the bridge as a stdio server. Standard output gets messages
//! and nothing else.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Instant;

use mcpline::mcp::{Method, Revision};
use mcpline::rpc::{Batch, Message, OwnedMessage, Shape, code};
use tokio::time;

use super::call::Sink;
use super::pipe::{BadLine, Line, read_lines};
use super::relay::{OVERLOADED, Relay};
use super::upstream::{Server, Upstream};
use super::{LAST_CALL, TICK};
use crate::exit::{Failure, Result};
use crate::{interrupt, message, terminal};

pub async fn serve(server: Server) -> Result {
    let mut lines = read_lines(io::stdin(), server.max_size);
    let upstream = Upstream::new(server.clone(), server.open().await?, false);
    let output = Rc::new(Output::default());
    let (host, sink) = (Rc::new(Host(Rc::clone(&output))), Rc::clone(&output) as Rc<dyn Sink>);
    upstream.relay().seat(host);
    let mut ended_at = None;
    loop {
        match time::timeout(TICK, lines.recv()).await {
            Ok(Some(Line::Message(message))) => match message.get() {
                Message::Batch(batch) => take_batch(&mut upstream.relay(), batch, &output),
                message => take(&mut upstream.relay(), message, &sink),
            },
            Ok(Some(Line::Bad(line))) => refuse(&line, &*sink),
            Ok(Some(Line::Empty | Line::Unfinished(_))) | Err(_) => {}
            Ok(None) => {
                ended_at.get_or_insert_with(Instant::now);
                time::sleep(TICK / 10).await;
            }
        }
        if let Some(failure) = output.failure.take() {
            return Err(failure);
        }
        let is_done = |at: Instant| {
            !upstream.relay().is_busy() || at.elapsed() > LAST_CALL || mcpline::io::host_has_gone()
        };
        if interrupt::is_requested() || ended_at.is_some_and(is_done) {
            upstream.relay().end_session("the bridge is shutting down");
            upstream.relay().link_lost("the bridge is shutting down");
            return Ok(());
        }
    }
}

fn take(relay: &mut Relay, message: Message<'_>, sink: &Rc<dyn Sink>) {
    match message {
        Message::Request(request) if relay.would_overload(1) => {
            let id = request.id().into();
            sink.finish(Some(message::error(Some(&id), code::INTERNAL_ERROR, OVERLOADED)));
        }
        Message::Notification(it)
            if it.method() != Method::Cancelled && relay.would_overload(1) =>
        {
            terminal::note(terminal::WARNING, "not delivered", OVERLOADED);
        }
        _ => relay.take_from_host(message, sink),
    }
}

fn take_batch(relay: &mut Relay, batch: Batch<'_>, output: &Rc<Output>) {
    if relay.revision() != Some(Revision::V2025_03_26) {
        let reason = "a batch needs a session of 2025-03-26";
        terminal::note(terminal::WARNING, "host", reason);
        let allows_no_id = relay.revision().is_none_or(|it| it >= Revision::V2025_11_25);
        if allows_no_id && mcpline::http::expects_reply(&Message::Batch(batch)) {
            output.finish(Some(message::error(None, code::INVALID_REQUEST, reason)));
        }
        return;
    }
    let replies = Replies { output: Rc::clone(output), lines: RefCell::default() };
    let replies: Rc<dyn Sink> = Rc::new(replies);
    for item in batch.messages() {
        match item {
            Ok(message) => take(relay, message, &replies),
            Err(fault) => refuse(&fault.into(), &*replies),
        }
    }
}

fn refuse(line: &BadLine, sink: &dyn Sink) {
    terminal::note(terminal::WARNING, "host", &line.reason);
    if let (Shape::Request, Some(id)) = (line.shape, &line.id) {
        sink.finish(Some(message::error(Some(id), line.code, &line.reason)));
    }
}

/// Standard output. A write blocks the bridge, and so in turn the server, as a pipe would.
#[derive(Default)]
struct Output {
    failure: Cell<Option<Failure>>,
}

impl Output {
    fn write_line(&self, line: &str) {
        let mut stdout = terminal::stdout();
        if let Err(error) = writeln!(stdout, "{line}").and_then(|()| stdout.flush()) {
            self.failure.set(Some(Failure::output(error)));
        }
    }
}

impl Sink for Output {
    fn send(&self, message: OwnedMessage) -> bool {
        self.write_line(message.as_json());
        true
    }

    fn finish(&self, message: Option<OwnedMessage>) {
        if let Some(message) = message {
            self.send(message);
        }
    }
}

/// Standard output as the session's sink, whose end is the bridge's.
struct Host(Rc<Output>);

impl Sink for Host {
    fn send(&self, message: OwnedMessage) -> bool {
        self.0.send(message)
    }

    fn finish(&self, _: Option<OwnedMessage>) {
        self.0.failure.set(Some(Failure::protocol("the session with the server has ended")));
    }
}

/// Gathers the replies to a batch, and writes them as one array when its last call lets go.
struct Replies {
    output: Rc<Output>,
    lines: RefCell<Vec<String>>,
}

impl Sink for Replies {
    fn send(&self, message: OwnedMessage) -> bool {
        self.output.send(message)
    }

    fn finish(&self, message: Option<OwnedMessage>) {
        self.lines.borrow_mut().extend(message.map(String::from));
    }
}

impl Drop for Replies {
    fn drop(&mut self) {
        let lines = self.lines.take();
        if !lines.is_empty() {
            self.output.write_line(&format!("[{}]", lines.join(",")));
        }
    }
}
