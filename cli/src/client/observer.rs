//! Attends to all that happens while the client waits for a result.

use std::io::Write;

use mcpline::frame::Spill;
use mcpline::io::{ClientHandler, Direction};
use mcpline::json::{Kind, Object, Raw, Writer};
use mcpline::mcp::LogLevel;
use mcpline::rpc::{FaultKind, Message, Shape};
use mcpline::session::{Ask, ClientEvent, Stray};

use super::answers::Answers;
use super::listing::text_of;
use super::progress;
use super::wire::Wire;
use crate::exit::{Halt, Result};
use crate::interrupt;
use crate::json::abridged;
use crate::spool::{Outline, Spool};
use crate::terminal::{self, ERROR, FAINT, WARNING, escape};

pub struct Observer {
    wire: Wire,
    answers: Answers,
    outline: Outline,
    pub halt: Halt,
    /// The lines that held the last result, and the server's description.
    pub response: Spool,
    pub description: Spool,
}

impl Observer {
    pub fn new(wire: Wire, answers: Answers) -> Self {
        let (halt, response, description) = Default::default();
        Self { wire, answers, outline: Outline::Envelope, halt, response, description }
    }

    fn observe(&mut self, event: ClientEvent<'_>) -> Result {
        match event {
            ClientEvent::Ended(..) => self.response = self.wire.take_line()?,
            ClientEvent::Described(_) => self.description = self.wire.take_line()?,
            ClientEvent::Restart => self.wire.end_cut_line(Direction::Received)?,
            ClientEvent::Progress(_, params) => progress::show(params),
            ClientEvent::Log(params) => log(params),
            ClientEvent::Stray(stray) => mention(stray),
            _ => {}
        }
        Ok(())
    }
}

impl ClientHandler for Observer {
    fn event(&mut self, event: ClientEvent<'_>) {
        let outcome = self.observe(event);
        self.halt.on(outcome);
    }

    fn answer(&mut self, ask: Ask<'_>, result: &mut Writer<'_>) -> mcpline::Result {
        let answer = self.halt.on(self.answers.answer(ask));
        result.value(Raw(&answer.ok_or(mcpline::Error::failed("the user gave no answer"))?));
        Ok(())
    }

    fn spill(&mut self) -> Option<&mut dyn Spill> {
        Some(&mut self.outline)
    }

    fn trace(&mut self, direction: Direction, bytes: &[u8]) {
        self.halt.on(self.wire.pass(direction, bytes));
    }

    fn is_cancelled(&mut self) -> bool {
        self.halt.is_set() || interrupt::is_requested()
    }
}

fn log(params: Object<'_>) {
    let [level, logger, data] = params.pick(["level", "logger", "data"]);
    let level = level.and_then(|level| level.read().ok()).unwrap_or(LogLevel::Info);
    let style = match level {
        LogLevel::Debug | LogLevel::Info | LogLevel::Notice => FAINT,
        LogLevel::Warning => WARNING,
        _ => ERROR,
    };
    let text = match data.filter(|data| data.kind() != Kind::String) {
        Some(data) => abridged(data.as_json(), usize::MAX),
        None => text_of(data),
    };
    let label = format!("[{}] {}", level.name(), escape(text_of(logger).as_bytes()));
    let label = label.trim_end();
    terminal::to_stderr(|output| {
        output.styled(style, label)?;
        writeln!(output, " {}", text.trim_end())
    });
}

fn mention(stray: Stray<'_>) {
    match stray {
        // Log text and boot noise speak for themselves.
        Stray::Fault(fault)
            if fault.shape() == Shape::Other
                && matches!(fault.kind(), FaultKind::InvalidJson(_) | FaultKind::NotAMessage)
                && !fault.text().is_empty()
                && !fault.text().starts_with(b"{\"jsonrpc\"") =>
        {
            let text = String::from_utf8_lossy(fault.text().trim_ascii_end());
            terminal::note(FAINT, "not a message", abridged(&text, 200));
        }
        // It may be the server's refusal of a request whose id it could not read.
        Stray::Unmatched(Message::Error(error)) => {
            let error = abridged(error.error().as_value().as_json(), 400);
            terminal::note(
                WARNING,
                "ignored",
                format_args!("an error for no known request: {error}"),
            );
        }
        _ => terminal::note(WARNING, "ignored", escape(stray.to_string().as_bytes())),
    }
}
