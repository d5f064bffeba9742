//! A device on a serial port: eight data bits, no parity, one stop bit, no flow control.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serialport::SerialPort;

use super::{Guard, Link};
use crate::exit::{Failure, Result};

/// A port has no way to end a blocked read, so each wait is short and is then repeated.
const WAIT: Duration = Duration::from_millis(100);

pub(super) fn open(name: &str, baud: u32) -> Result<Link> {
    connect(name, baud)
        .map_err(|error| Failure::protocol(format_args!("cannot open {name}: {error}")))
}

fn connect(name: &str, baud: u32) -> io::Result<Link> {
    let mut port = serialport::new(name, baud).timeout(WAIT).open()?;
    // USB devices often send nothing until DTR is set. A pseudo-terminal has no such line.
    _ = port.write_data_terminal_ready(true);
    let is_open = Arc::new(AtomicBool::new(true));
    let reader = Half { port: port.try_clone()?, is_open: Arc::clone(&is_open) };
    // Ends whatever noise the device has taken for the start of a line.
    port.write_all(b"\n")?;
    let writer = Half { port, is_open: Arc::clone(&is_open) };
    Ok(Link { reader: Box::new(reader), writer: Box::new(writer), guard: Box::new(Open(is_open)) })
}

struct Half {
    port: Box<dyn SerialPort>,
    is_open: Arc<AtomicBool>,
}

impl Half {
    /// Repeats `transfer` until it moves bytes or fails. Gives 0 once the link is closed.
    fn persist(
        &mut self,
        mut transfer: impl FnMut(&mut dyn SerialPort) -> io::Result<usize>,
    ) -> io::Result<usize> {
        while self.is_open.load(Ordering::Relaxed) {
            match transfer(&mut *self.port) {
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {}
                outcome => return outcome,
            }
        }
        Ok(0)
    }
}

impl Read for Half {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.persist(|port| port.read(buffer)) {
            // This is how a port reports that its device is gone.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(0),
            outcome => outcome,
        }
    }
}

impl Write for Half {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|port| port.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Open(Arc<AtomicBool>);

impl Guard for Open {
    fn fate(&mut self) -> String {
        "closed the port, or was unplugged".into()
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.0.store(false, Ordering::Relaxed);
    }
}
