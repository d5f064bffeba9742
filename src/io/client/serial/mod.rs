//! The host's end of a serial line to a server.
//!
//! A UART has no flow control, loses bytes, and carries the device's logs as well. [`SerialLine`]
//! makes up for that between a client and the port. [`gate`] decides when the device can take
//! another request, [`sending`] what goes next, [`receiving`] what each line from the device means,
//! and [`salvage`] what is left of a damaged one. [`link`] runs it on a blocking port.
//!
//! All of it rests on one fact: a device reads its input in order. Once it has answered a `ping`,
//! it has dealt with every line before that.

mod gate;
mod link;
mod receiving;
mod salvage;
mod sending;

use std::collections::VecDeque;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use self::gate::Gate;
use crate::json::Str;
use crate::mcp::Method;
use crate::rpc::{Id, code};

/// What a [`SerialLine`] asks of its caller.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SerialEvent {
    /// Write these bytes to the port.
    Write(Vec<u8>),
    /// Pass these bytes to the client's decoder.
    Received(Vec<u8>),
    /// Text that shared a line with a message. It has no line feed, and is fit for a log.
    Noise(Vec<u8>),
}

/// Stands between a client and a serial port, so that every request gets an answer or an error.
///
/// - It sends one request at a time, so that none arrives while the device is not reading. If
///   another is waiting and no reply has begun, a `ping` shows whether the device is free again.
/// - It repeats a handshake that a booting device did not hear.
/// - It recovers a whole reply from a line that also holds noise, and answers a request with error
///   -32603 if it finds that the request or its reply was lost.
/// - It makes a device that runs this crate's server drop the calls of an earlier host.
///
/// It does no I/O and reads no clock: times are milliseconds from any fixed moment. For the blocking
/// client, [`attach`](Self::attach) does the rest. Each request is held in memory until it is sent.
///
/// ```
/// use mcpline::io::{SerialEvent, SerialLine};
///
/// let mut line = SerialLine::new(115_200 / 10);
/// line.send(b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n");
/// assert!(matches!(line.poll(0), Some(SerialEvent::Write(_))));
///
/// let reply = b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n";
/// line.receive(&[b"...", &reply[..]].concat(), 9);
/// assert_eq!(line.poll(9), Some(SerialEvent::Noise(b"...".into())));
/// assert_eq!(line.poll(9), Some(SerialEvent::Received(reply.into())));
/// ```
#[derive(Debug)]
pub struct SerialLine {
    bytes_per_second: u64,
    events: VecDeque<SerialEvent>,
    /// The client's unfinished line, and its lines that wait for the device.
    unfinished: Vec<u8>,
    queue: VecDeque<Outbound>,
    /// When the port will have sent all that it was given.
    drained_at: u64,
    /// Whether the device may hold part of a line, which a line feed must end first.
    may_hold_part: bool,
    input: receiving::Input,
    /// The requests that have been written and not answered, oldest first.
    calls: Vec<Call>,
    gate: Gate,
    /// The call whose id a `ping` has borrowed, to find out whether the device still has it.
    checked: Option<String>,
    device: Device,
    /// Counts the line's own requests.
    counter: u64,
}

/// What has been learnt of the device since it last started.
#[derive(Debug, Default)]
struct Device {
    first_asked_at: Option<u64>,
    has_answered: bool,
    answers_pings: bool,
    /// Whether it runs this crate's server, which refuses an id that is in flight and starts afresh
    /// on `initialize`. Other servers promise neither.
    is_mcpline: bool,
    identifications: u8,
    /// Whether an `initialize` has cleared what an earlier host left.
    is_cleared: bool,
}

#[derive(Debug)]
enum Outbound {
    Request(Call),
    Cancellation(Vec<u8>),
    /// It may set a handler running, as a request does.
    Response(Vec<u8>),
    Notification(Vec<u8>),
}

#[derive(Debug)]
struct Call {
    /// The JSON of its id, and the form of that in which ids are compared.
    id: String,
    key: String,
    method: Option<Method>,
    owner: Owner,
    /// The request. It is kept after it has been sent only if it may be sent again.
    line: Vec<u8>,
    /// When its silence is next looked into, and how often that has been done.
    check_at: u64,
    checks: u32,
    /// Whether a damaged line may have been its reply.
    is_suspect: bool,
    awaits_acknowledgement: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Owner {
    Client,
    /// The line's own request, whose answer shows which server the device runs.
    Identification,
    /// The line's own `initialize`.
    Clearing,
}

impl Call {
    fn new(id: String, key: String, method: Option<Method>, owner: Owner, line: Vec<u8>) -> Self {
        let awaits_acknowledgement = method == Some(Method::Listen);
        let (check_at, checks, is_suspect) = (u64::MAX, 0, false);
        Self { id, key, method, owner, line, check_at, checks, is_suspect, awaits_acknowledgement }
    }

    /// Whether a server answers it at once, and running it twice does no harm.
    fn is_repeatable(&self) -> bool {
        use Method::{Discover, Initialize, Ping, SetLevel, Subscribe, Unsubscribe};
        matches!(
            self.method,
            Some(Initialize | Discover | Ping | SetLevel | Subscribe | Unsubscribe)
        )
    }
}

impl SerialLine {
    /// Makes the state for a port that carries this many bytes a second, which is usually a tenth
    /// of its baud rate. After opening the port, write one line feed to it yourself, to end any
    /// noise that the device has received.
    pub fn new(bytes_per_second: u32) -> Self {
        Self {
            bytes_per_second: bytes_per_second.max(1).into(),
            events: VecDeque::new(),
            unfinished: Vec::new(),
            queue: VecDeque::new(),
            drained_at: 0,
            may_hold_part: false,
            input: receiving::Input::default(),
            calls: Vec::new(),
            gate: Gate::default(),
            checked: None,
            device: Device::default(),
            counter: 0,
        }
    }

    /// Returns the next thing that the caller must do. Call it until it returns `None`: after any
    /// other method, and every 20 to 100 ms unless the line [is idle](Self::is_idle).
    pub fn poll(&mut self, now: u64) -> Option<SerialEvent> {
        if self.events.is_empty() {
            self.advance(now);
        }
        self.events.pop_front()
    }

    /// Whether nothing waits to be sent or answered.
    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.calls.is_empty() && self.events.is_empty()
    }

    /// How many of the client's bytes wait for the device to be free.
    pub fn backlog(&self) -> usize {
        self.queue.iter().map(|outbound| outbound.line().len()).sum()
    }

    /// Forgets every request, sent or not, for a caller that has seen the device restart and ends
    /// those calls itself.
    pub fn reset(&mut self) {
        self.events.retain(|event| !matches!(event, SerialEvent::Write(_)));
        self.queue.clear();
        self.calls.clear();
        (self.checked, self.device, self.may_hold_part) = (None, Device::default(), true);
        self.gate.doubt();
    }

    /// The bytes to write before the port is closed: the notifications that were still waiting,
    /// cancellations among them.
    pub fn finish(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for outbound in self.queue.drain(..) {
            if let Outbound::Cancellation(line) | Outbound::Notification(line) = outbound {
                bytes.push(b'\n');
                bytes.extend(line);
            }
        }
        bytes
    }

    fn take_call(&mut self, key: &str) -> Option<Call> {
        let index = self.calls.iter().position(|call| call.key == key)?;
        Some(self.calls.remove(index))
    }

    /// Answers a call in the device's place. `reason` must need no escapes.
    fn fail(&mut self, call: &Call, reason: &str) {
        if call.owner == Owner::Client {
            let line = error_line(&call.id, code::INTERNAL_ERROR, reason);
            self.events.push_back(SerialEvent::Received(line));
        }
    }
}

impl Outbound {
    fn line(&self) -> &[u8] {
        match self {
            Self::Request(Call { line, .. })
            | Self::Cancellation(line)
            | Self::Response(line)
            | Self::Notification(line) => line,
        }
    }
}

fn error_line(id: &str, code: i64, reason: &str) -> Vec<u8> {
    let error = format!(r#"{{"code":{code},"message":"{reason}"}}"#);
    format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"error\":{error}}}\n").into()
}

/// The same text for `1`, `1.0` and `"1"`, since devices answer one with another.
fn key_of(id: Id<'_>) -> String {
    match (id.as_counter(), id.as_value().read::<Str<'_>>()) {
        (Some(number), _) => number.to_string(),
        (_, Ok(text)) => text.to_string(),
        _ => id.to_string(),
    }
}
