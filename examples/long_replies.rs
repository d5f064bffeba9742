//! Replies that are far longer than the output buffer. `docs/server.md` explains it.

use mcpline::frame::Pull;
use mcpline::server::{Server, Service, Tool, tool};

struct Logger {
    log: String,
    readings: Vec<u16>,
}

const READ_LOG: Tool<Logger> = tool!("read_log", "Gives the whole log", |_: &mut Logger, call| {
    call.stream_text(|logger, offset, buffer| {
        Ok(Pull::from_slice(&logger.log.as_bytes()[offset as usize..], buffer))
    })
});

const HISTORY: Tool<Logger> = tool!("history", "Gives every reading", |_: &mut Logger, call| {
    call.stream_structured(|logger, piece, json| {
        if piece == 0 {
            json.begin_object().key("millivolts").begin_array();
        }
        match logger.readings.get(piece) {
            Some(reading) => json.value(reading),
            None => json.end().end(),
        };
        Ok(())
    })
});

const SERVICE: Service<Logger> = Service::new("logger", "1.0.0").tools(&[READ_LOG, HISTORY]);

fn main() -> std::io::Result<()> {
    let logger = Logger { log: "all well\n".repeat(8000) + "done", readings: (1..=5000).collect() };
    let (mut line, mut output) = ([0; 1024], [0; 64]);
    let mut server = Server::new(&SERVICE, logger, &mut line, &mut output);
    mcpline::io::serve(&mut server, std::io::stdin(), std::io::stdout())
}
