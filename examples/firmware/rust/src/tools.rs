//! What the device offers.

use mcpline::frame::Pull;
use mcpline::json::{Str, Writer};
use mcpline::server::{Progress, Server, Service, Ticket, Tool, tool};
use mcpline::{Error, ErrorKind, Result};

use crate::board;

#[derive(Default)]
pub struct Device {
    reading: Option<Reading>,
}

/// A deferred call of `read_sensor`.
#[derive(Clone, Copy)]
struct Reading {
    ticket: Ticket,
    wanted: u32,
    taken: u32,
    highest: u32,
}

pub static SERVICE: Service<Device> =
    Service::new("firmware", "1.0.0").tools(&[ECHO, SET_LED, READ_SENSOR, READ_LOG]);

const ECHO: Tool<Device> = tool!("echo", "Returns the text", |_, call, text: Str| call.text(text));

const SET_LED: Tool<Device> = tool!("set_led", "Switches the LED", |_, call, on: bool| {
    board::set_led(on);
    call.text("ok")
});

const READ_SENSOR: Tool<Device> = tool!("read_sensor", "Gives the peak in mV", |device: &mut Device, call,
    samples: u32 [range(1, 1000)] = 4,
| {
    // The server has one slot, so a second call is refused here while the first is in flight.
    let ticket = call.defer()?;
    device.reading = Some(Reading { ticket, wanted: samples, taken: 0, highest: 0 });
    Ok(())
});

const READ_LOG: Tool<Device> =
    tool!("read_log", "Dumps the log", |_, call| call.stream_text(read_log));

/// Takes a sample at each tick, and answers after the last.
pub fn measure(server: &mut Server<'_, Device>, has_ticked: bool) {
    let Some(mut reading) = server.state().reading else { return };
    if reading.taken == reading.wanted {
        let finished = server.finish(reading.ticket, |_, call| {
            call.text(Writer::to_slice(&reading.highest, &mut [0; 10])?)
        });
        if !finished.is_err_and(|error| error.kind() == ErrorKind::Busy) {
            server.state().reading = None;
        }
    } else if has_ticked {
        reading.highest = reading.highest.max(sample(reading.taken));
        reading.taken += 1;
        // A report that finds the wire busy is skipped: the next one says more.
        let report = Progress::steps(reading.taken, Some(reading.wanted));
        let is_cancelled = |error: Error| error.kind() == ErrorKind::Stale;
        let goes_on = !server.progress(reading.ticket, report).is_err_and(is_cancelled);
        server.state().reading = goes_on.then_some(reading);
    }
}

/// Stands in for an ADC, which the emulated boards lack: a sawtooth, in millivolts.
fn sample(index: u32) -> u32 {
    1650 + index % 8 * 10
}

/// Stands in for 1 MiB of external flash: lines that start with their own address.
fn read_log(_: &mut Device, offset: u64, buffer: &mut [u8]) -> Result<Pull> {
    const LOG_SIZE: u64 = 1 << 20;
    if offset >= LOG_SIZE {
        return Ok(Pull::End);
    }
    let mut line = *b"00000 valve \"A\" open at 21 \xC2\xB0C.\n";
    let column = offset as usize % line.len();
    let mut address = offset as usize - column;
    for digit in line[..5].iter_mut().rev() {
        *digit = b"0123456789abcdef"[address % 16];
        address /= 16;
    }
    Ok(Pull::from_slice(&line[column..], buffer))
}
