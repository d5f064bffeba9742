//! A device on a serial port: eight data bits, no parity, one stop bit.
//!
//! This only moves bytes. The library's [`SerialLine`] goes on top, in the client and the bridge.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use mcpline::io::SerialLine;
use serialport::{ClearBuffer, FlowControl, SerialPort};

use super::{Guard, Link};
use crate::exit::{Failure, Result};

/// A port has no way to end a blocked read or write, so each wait is short.
const WAIT: Duration = Duration::from_millis(40);
/// How long the last output, such as a cancellation, has to go out.
const LINGER: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Settings {
    /// The speed of the serial port [default: 115200]
    #[arg(long, value_name = "N", conflicts_with_all = OTHER_TARGETS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    baud: Option<u32>,

    /// Let the device pause the port's output
    #[arg(long, value_name = "KIND", conflicts_with_all = OTHER_TARGETS)]
    flow: Option<Flow>,

    /// Send at most this many bytes a second, for a device that stalls while it writes to flash
    #[arg(long, value_name = "BYTES", conflicts_with_all = OTHER_TARGETS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pace: Option<u32>,

    /// The state of the port's DTR line [default: on]
    #[arg(long, value_name = "STATE", conflicts_with_all = OTHER_TARGETS)]
    dtr: Option<State>,

    /// The state of the port's RTS line [default: on]
    #[arg(long, value_name = "STATE", conflicts_with_all = OTHER_TARGETS)]
    rts: Option<State>,
}

const OTHER_TARGETS: [&str; 3] = ["url", "tcp", "command"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Flow {
    Rtscts,
    Xonxoff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum State {
    On,
    Off,
}

impl Settings {
    fn baud(&self) -> u32 {
        self.baud.unwrap_or(115_200)
    }

    /// What stands between a client and a port with these settings.
    pub fn line(&self) -> SerialLine {
        SerialLine::new(self.bytes_per_second())
    }

    /// How fast bytes go out. Each takes ten bits on the line.
    pub fn bytes_per_second(&self) -> u32 {
        (self.baud() / 10).min(self.pace.unwrap_or(u32::MAX))
    }
}

/// Where a client's ids start on a device, which may still answer an earlier host. They all have
/// nine digits, so that one which loses a digit on the way names no other request.
pub fn first_id() -> u32 {
    let mut random = [0; 4];
    // Without randomness, only the protection against an earlier host is lost.
    _ = getrandom::getrandom(&mut random);
    100_000_000 + u32::from_ne_bytes(random) % 400_000_000
}

pub(super) fn open(name: &str, settings: Settings) -> Result<Link> {
    if settings.flow == Some(Flow::Rtscts) && settings.rts.is_some() {
        return Err(Failure::usage("--flow rtscts needs the RTS line, so --rts cannot set it"));
    }
    connect(name, settings)
        .map_err(|error| Failure::protocol(format_args!("cannot open {name}: {error}")))
}

fn connect(name: &str, settings: Settings) -> io::Result<Link> {
    let flow = match settings.flow {
        None => FlowControl::None,
        Some(Flow::Rtscts) => FlowControl::Hardware,
        Some(Flow::Xonxoff) => FlowControl::Software,
    };
    let mut port =
        serialport::new(name, settings.baud()).flow_control(flow).timeout(WAIT).open()?;
    let is_on = |state| state != Some(State::Off);
    for (line, level) in line_changes(is_on(settings.dtr), is_on(settings.rts)) {
        let outcome = match line {
            ControlLine::Dtr => port.write_data_terminal_ready(level),
            ControlLine::Rts => port.write_request_to_send(level),
        };
        // A pseudo-terminal has no such lines, which matters only to a user who asked for them.
        if settings.dtr.or(settings.rts).is_some() {
            outcome
                .map_err(|error| io::Error::other(format!("cannot set DTR and RTS: {error}")))?;
        }
    }
    let (is_open, (writing, written)) = (Arc::new(AtomicBool::new(true)), mpsc::channel());
    let reader = Reader { port: port.try_clone()?, is_open: Arc::clone(&is_open) };
    let guard = Open { port: port.try_clone()?, is_open: Arc::clone(&is_open), written };
    // A piece leaves well within the wait, since Windows ends a write when that is up.
    let piece = match settings.pace {
        Some(pace) => (pace / 1000).max(8),
        None => (settings.baud() / 10 / 50).max(1),
    };
    let (piece, pace) = (piece as usize, settings.pace);
    // The line feed ends whatever noise the device has taken for the start of a line.
    let mut writer = Writer { port, is_open, piece, pace, owes_line_feed: true, _writing: writing };
    writer.end_noise()?;
    Ok(Link { reader: Box::new(reader), writer: Box::new(writer), guard: Box::new(guard) })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ControlLine {
    Dtr,
    Rts,
}

/// Linux opens a port with both lines on, and Windows with both off. Many USB devices send nothing
/// until DTR is on. On an ESP32 board RTS alone is a reset and DTR alone selects the boot loader,
/// so the lines never pass through RTS alone on their way to another state.
fn line_changes(dtr: bool, rts: bool) -> [(ControlLine, bool); 3] {
    let first = if rts { (ControlLine::Dtr, dtr) } else { (ControlLine::Rts, rts) };
    // The USB serial driver of Windows sends a change of RTS only with the next one of DTR.
    [first, (ControlLine::Rts, rts), (ControlLine::Dtr, dtr)]
}

/// A read fails with `TimedOut` when nothing has come for a moment.
struct Reader {
    port: Box<dyn SerialPort>,
    is_open: Arc<AtomicBool>,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_open.load(Ordering::Relaxed) {
            return Ok(0);
        }
        // Windows runs one operation at a time on a port and its clones, so a read that waited
        // there would hold up every write.
        if cfg!(windows) && self.port.bytes_to_read()? == 0 {
            thread::sleep(Duration::from_millis(2));
            return Err(io::ErrorKind::TimedOut.into());
        }
        match self.port.read(buffer) {
            // This is how a port reports that its device is gone.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(0),
            outcome => outcome,
        }
    }
}

struct Writer<P = Box<dyn SerialPort>> {
    port: P,
    is_open: Arc<AtomicBool>,
    /// The most bytes for one write, and for one second.
    piece: usize,
    pace: Option<u32>,
    owes_line_feed: bool,
    _writing: mpsc::Sender<()>,
}

impl<P: Write> Writer<P> {
    /// Gives 0 if the port took nothing in time. Unix says so with an error, and Windows with 0.
    fn try_write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.port.write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Ok(0),
            outcome => outcome,
        }
    }

    /// Flow control may hold the line feed back, and must not keep the port from opening.
    fn end_noise(&mut self) -> io::Result<()> {
        self.owes_line_feed = self.try_write(b"\n")? == 0;
        Ok(())
    }
}

impl<P: Write> Write for Writer<P> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(self.piece)];
        while !piece.is_empty() && self.is_open.load(Ordering::Relaxed) {
            if self.owes_line_feed {
                self.end_noise()?;
            } else if let count @ 1.. = self.try_write(piece)? {
                if let Some(pace) = self.pace {
                    thread::sleep(Duration::from_secs(count as u64) / pace);
                }
                return Ok(count);
            }
        }
        Ok(0)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Open {
    port: Box<dyn SerialPort>,
    is_open: Arc<AtomicBool>,
    /// It is disconnected when the writer is dropped.
    written: mpsc::Receiver<()>,
}

impl Guard for Open {
    fn fate(&mut self) -> String {
        "closed the port, or was unplugged".into()
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        let is_stuck = self.written.recv_timeout(LINGER) == Err(mpsc::RecvTimeoutError::Timeout);
        self.is_open.store(false, Ordering::Relaxed);
        if is_stuck {
            // The system would otherwise wait for that output when the port is closed.
            _ = self.port.clear(ClearBuffer::Output);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes nothing on two writes of three, in the way of Windows and then in that of Unix.
    #[derive(Default)]
    struct Stalling {
        writes: usize,
        taken: Vec<u8>,
    }

    impl Write for Stalling {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.writes += 1;
            match self.writes % 3 {
                1 => Ok(0),
                2 => Err(io::ErrorKind::TimedOut.into()),
                _ => self.taken.write(&bytes[..bytes.len().min(3)]),
            }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn a_write_that_times_out_loses_nothing() {
        let mut writer = Writer {
            port: Stalling::default(),
            is_open: Arc::new(true.into()),
            piece: 5,
            pace: None,
            owes_line_feed: true,
            _writing: mpsc::channel().0,
        };
        writer.write_all(b"a whole line\n").unwrap();
        assert_eq!(writer.port.taken, b"\na whole line\n");
    }

    #[test]
    fn the_control_lines_reach_their_states_without_resetting_an_esp32() {
        for opened_on in [false, true] {
            for wanted in [(true, true), (false, false), (true, false)] {
                let mut state = (opened_on, opened_on);
                for (line, level) in line_changes(wanted.0, wanted.1) {
                    *if line == ControlLine::Dtr { &mut state.0 } else { &mut state.1 } = level;
                    assert_ne!(state, (false, true));
                }
                assert_eq!(state, wanted);
            }
        }
    }
}
