//! A tool that answers later, while other requests are served. `docs/server.md` explains it.

use std::io::{stdin, stdout};
use std::time::{Duration, Instant};

use mcpline::server::{Server, ServerSlot, Service, Ticket, Tool, tool};

/// How many calls can wait at once.
const SLOTS: usize = 4;

/// For each slot, the call that waits in it and when its answer is due.
type Timers = [Option<(Ticket, Instant)>; SLOTS];

const WAIT: Tool<Timers> =
    tool!("wait", "Answers after a delay", |timers: &mut Timers, call, ms: u16| {
        let ticket = call.defer()?;
        timers[ticket.slot()] = Some((ticket, Instant::now() + Duration::from_millis(ms.into())));
        Ok(())
    });

const SERVICE: Service<Timers> = Service::new("timer", "1.0.0").tools(&[WAIT]);

fn answer_due_calls(server: &mut Server<Timers>) {
    let timers = *server.state();
    for (ticket, due) in timers.into_iter().flatten() {
        if Instant::now() >= due {
            // If another reply is being sent, this does nothing, and is tried again next time.
            _ = server.finish(ticket, |_, call| call.text("time is up"));
        }
        // The call has been answered, or the client has cancelled it.
        if !server.is_waiting(ticket) {
            server.state()[ticket.slot()] = None;
        }
    }
}

fn main() -> std::io::Result<()> {
    let (mut line, mut output, mut slots) = ([0; 4096], [0; 256], [ServerSlot::EMPTY; SLOTS]);
    let mut server =
        Server::new(&SERVICE, [None; SLOTS], &mut line, &mut output).with_slots(&mut slots);
    let interval = Duration::from_millis(10);
    mcpline::io::serve_with(&mut server, stdin(), stdout(), interval, answer_due_calls)
}
