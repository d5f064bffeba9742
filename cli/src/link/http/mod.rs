//! A server at a URL, made to look like a byte stream: each line that is written becomes a POST,
//! and the messages of all the answers are read as lines.
//!
//! An HTTP failure becomes an error response to the request that met it. So a refused probe makes
//! the client fall back to `initialize`, just as on stdio.

mod body;
mod connection;
mod exchange;
mod session;
mod setback;
mod tls;

use std::io::{self, Write};
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;
use std::{mem, thread};

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::{Guard, Link};
use crate::exit::{Failure, Result};
use crate::size::Size;
pub use connection::{Connector, Headers, Url};
use exchange::Client;

/// How long the last cancellation, and the end of the session, may take.
const FAREWELL: Duration = Duration::from_secs(2);

pub(super) fn open(url: &Url, headers: &[Headers], max_size: Size) -> Result<Link> {
    let cannot_connect =
        |error| Failure::protocol(format_args!("cannot connect to {url}: {error}"));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let (runtime, (reader, output)) =
        (runtime.map_err(cannot_connect)?, io::pipe().map_err(cannot_connect)?);
    let (lines, queue) = unbounded_channel();
    let (url, headers) = (url.clone(), headers.to_vec());
    let (report, reports) = mpsc::channel();
    thread::spawn(move || {
        tokio::task::LocalSet::new().block_on(&runtime, async {
            match Connector::open(url, &headers).await {
                Ok(connector) => {
                    _ = report.send(Ok(()));
                    Rc::new(Client::new(connector, output, max_size)).run(queue).await;
                }
                Err(error) => _ = report.send(Err(error)),
            }
        });
    });
    reports.recv().map_err(Failure::protocol)?.map_err(cannot_connect)?;
    let writer = Box::new(Lines { lines: lines.clone(), partial: Vec::new() });
    Ok(Link { reader: Box::new(reader), writer, guard: Box::new(Open { lines, reports }) })
}

/// Whole lines for the server, and `None` after the last.
type Sender = UnboundedSender<Option<Vec<u8>>>;

struct Lines {
    lines: Sender,
    partial: Vec<u8>,
}

impl Write for Lines {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.partial.extend_from_slice(part);
            if self.partial.pop_if(|byte| *byte == b'\n').is_some() {
                let line = mem::take(&mut self.partial);
                self.lines.send(Some(line)).map_err(|_| io::ErrorKind::BrokenPipe)?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Open {
    lines: Sender,
    /// It is disconnected when the thread ends.
    reports: mpsc::Receiver<io::Result<()>>,
}

impl Guard for Open {}

impl Drop for Open {
    fn drop(&mut self) {
        _ = self.lines.send(None);
        _ = self.reports.recv_timeout(FAREWELL);
    }
}
