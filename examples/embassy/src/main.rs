//! An MCP server on embassy, with one tool that reads a slow sensor.
//!
//! A tool's handler is not `async`. It defers its call, and passes the call's ticket to the task
//! that owns the sensor. The server goes on answering other requests, and finishes the call when
//! that task sends the reading back.

#![no_std]
#![no_main]

mod board;

use embassy_executor::Spawner;
use embassy_futures::select::{Either, select};
use embassy_sync::blocking_mutex::raw::ThreadModeRawMutex;
use embassy_sync::channel::Channel;
use embassy_sync::signal::Signal;
use mcpline::ErrorKind;
use mcpline::io::serve_embedded_async;
use mcpline::json::Writer;
use mcpline::server::{Event, Server, ServerSlot, Service, Ticket, Tool, tool};
use panic_halt as _;

use crate::board::Sensor;

/// A deferred call of `read_sensor`.
struct Job {
    ticket: Ticket,
    samples: u32,
}

#[derive(Clone)]
struct Reading {
    ticket: Ticket,
    millivolts: u32,
}

/// What the sensor's task is to do from now on. `None` stops the job that it is doing.
static JOB: Signal<ThreadModeRawMutex, Option<Job>> = Signal::new();
static READINGS: Channel<ThreadModeRawMutex, Reading, 1> = Channel::new();

static SERVICE: Service = Service::new("embassy", "1.0.0").tools(&[READ_SENSOR]).on_event(on_event);

const READ_SENSOR: Tool = tool!("read_sensor", "Gives the mean of some samples, in mV", |_, call,
    samples: u32 [range(1, 1000)] = 4,
| {
    // The server has one slot, so a second call is refused here while the first is in flight.
    let ticket = call.defer()?;
    JOB.signal(Some(Job { ticket, samples }));
    Ok(())
});

/// Stops the sensor when the client cancels its call, or when a new client takes over the line.
fn on_event(_: &mut (), event: Event<'_>) {
    if let Event::Cancelled(_) | Event::Initialize(_) = event {
        JOB.signal(None);
    }
}

#[embassy_executor::task]
async fn measure(mut sensor: Sensor) {
    let mut job = None;
    loop {
        job = match job {
            None => JOB.wait().await,
            // If `JOB` changes first, the read is dropped, and that powers the sensor down.
            Some(Job { ticket, samples }) => match select(JOB.wait(), sensor.read(samples)).await {
                Either::First(next) => next,
                Either::Second(millivolts) => {
                    READINGS.send(Reading { ticket, millivolts }).await;
                    None
                }
            },
        }
    }
}

/// Answers the call whose reading has come, if one has.
fn finish_call(server: &mut Server<'_>) {
    let Ok(Reading { ticket, millivolts }) = READINGS.try_peek() else { return };
    let finished =
        server.finish(ticket, |_, call| call.text(Writer::to_slice(&millivolts, &mut [0; 10])?));
    // While another reply is being sent, the reading stays for the next try. The only other error
    // is that the call has just been cancelled, and then nobody wants the reading.
    if !finished.is_err_and(|error| error.kind() == ErrorKind::Busy) {
        READINGS.try_receive().ok();
    }
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    let (mut uart, sensor) = board::init();
    spawner.spawn(measure(sensor).unwrap());

    let (mut line, mut output, mut slots) = ([0; 1024], [0; 128], [ServerSlot::EMPTY]);
    let mut server =
        Server::new(&SERVICE, (), &mut line, &mut output).with_slots(&mut slots).on_serial_line();

    // This sleeps until a byte or a reading comes. A UART's input never ends, so it never returns.
    let has_reading = async || READINGS.ready_to_receive().await;
    let Ok(()) = serve_embedded_async(&mut server, &mut uart, has_reading, finish_call).await;
}
