//! The front for a tap between a host and its stdio child. It changes no byte, so that each side
//! meets exactly what it would without the bridge.

use std::io::{self, Read, Write};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::TICK;
use crate::exit::{Failure, Result};
use crate::interrupt;
use crate::link::Link;

/// How long the child's last output may take once it has been stopped.
const MOMENT: Duration = Duration::from_secs(1);

enum Ending {
    Input,
    Output(io::Result<()>),
}

pub fn serve(Link { reader, writer, mut guard }: Link) -> Result {
    let (to_main, endings) = mpsc::channel();
    let also_to_main = to_main.clone();
    thread::spawn(move || {
        // If the child has stopped reading, the end of its output says why.
        if copy(io::stdin(), writer).is_ok() {
            _ = to_main.send(Ending::Input);
        }
    });
    thread::spawn(move || also_to_main.send(Ending::Output(copy(reader, io::stdout()))));
    let mut input_ended_at = None::<Instant>;
    while !interrupt::is_requested() && input_ended_at.is_none_or(may_go_on) {
        match endings.recv_timeout(TICK) {
            Ok(Ending::Input) => input_ended_at = Some(Instant::now()),
            Ok(Ending::Output(Err(error))) => return Err(Failure::output(error)),
            Ok(Ending::Output(Ok(()))) if input_ended_at.is_some() => return Ok(()),
            Ok(Ending::Output(Ok(()))) => {
                let fate = guard.fate();
                // The child can end on the end of its input before that has been reported here.
                return match endings.recv_timeout(TICK) {
                    Ok(Ending::Input) => Ok(()),
                    _ => Err(Failure::protocol(format_args!("the server {fate}"))),
                };
            }
            Err(_) => {}
        }
    }
    drop(guard);
    _ = endings.recv_timeout(MOMENT);
    Ok(())
}

/// Whether the child may still take its time over the replies that it owes.
fn may_go_on(input_ended_at: Instant) -> bool {
    input_ended_at.elapsed() < super::LAST_CALL && !mcpline::io::host_has_gone()
}

/// Passes on each piece as it comes, whether or not it ends a line.
fn copy(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match from.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return Ok(()),
            Ok(count) => to.write_all(&buffer[..count]).and_then(|()| to.flush())?,
        }
    }
}
