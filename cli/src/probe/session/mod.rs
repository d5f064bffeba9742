//! One connection to the server under test, in which lines are sent a step at a time.

mod listen;

use std::mem;
use std::time::{Duration, Instant};

use mcpline::rpc::Message;

use super::Server;
use super::alarm::{Alarm, Kind};
use super::era::Era;
use super::oracle::{Oracle, Role};
use super::view::identity;
use super::wire::Wire;
use crate::exit::Result;

/// The ids of fences count from here, clear of those under test and within 16 bits.
const FIRST_FENCE: u64 = 20_000;
/// How many lines of one step are kept for the report, of a server that writes without end.
const MOST_KEPT: usize = 200;

/// Lines that are sent together, without waiting for replies between them.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// Without their line feeds.
    pub lines: Vec<Vec<u8>>,
    /// The offsets, in order, at which the writing pauses.
    pub cuts: Vec<usize>,
    pub role: Role,
}

impl Step {
    pub fn of(line: Vec<u8>) -> Self {
        Self { lines: vec![line], ..Self::default() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.lines.iter().flat_map(|line| [line, &b"\n"[..]]).collect::<Vec<_>>().concat()
    }
}

/// How long a silence lasts before it raises an alarm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// Long enough to suspect a fault.
    Short,
    /// Long enough to report one.
    Full,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub is_sent: bool,
    pub line: Vec<u8>,
}

pub struct Session<'s> {
    server: &'s Server,
    era: &'s Era,
    wire: Wire,
    oracle: Oracle<'s>,
    wait: Wait,
    opened_at: Instant,
    has_heard: bool,
    is_over: bool,
    /// Whether the latest step went out quickly, so that its delays say something of the server.
    is_timed: bool,
    /// How long the latest step may take to arrive.
    transfer: Duration,
    steps: usize,
    fences: u64,
    alarms: Vec<Alarm>,
    /// The lines of the latest step, in both directions.
    transcript: Vec<Entry>,
    /// The latest request that an HTTP server refused, with the status and the body.
    refusal: Option<(Vec<u8>, u16, Vec<u8>)>,
}

impl<'s> Session<'s> {
    pub fn new(server: &'s Server, era: &'s Era, wait: Wait) -> Result<Self> {
        Ok(Self {
            server,
            era,
            wait,
            opened_at: Instant::now(),
            wire: server.connect(era)?,
            oracle: Oracle::new(&era.catalog),
            has_heard: false,
            is_over: false,
            is_timed: true,
            transfer: Duration::ZERO,
            steps: 0,
            fences: 0,
            alarms: Vec::new(),
            transcript: Vec::new(),
            refusal: None,
        })
    }

    /// Whether the server has died or stopped answering.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Whether the server has answered anything.
    pub fn has_heard(&self) -> bool {
        self.has_heard
    }

    /// The lines of the latest step, without the fences that were duly answered.
    pub fn exchanged(&self) -> Vec<Entry> {
        let fence_in = |entry: &Entry| {
            let id = Message::parse(&entry.line).ok()?.id()?.as_counter()?;
            (FIRST_FENCE + 1..=FIRST_FENCE + self.fences).contains(&id).then_some(id)
        };
        let fences: Vec<_> = self.transcript.iter().map(fence_in).collect();
        let is_paired =
            |id: &Option<u64>| id.is_some() && fences.iter().filter(|it| *it == id).count() == 2;
        let entries = self.transcript.iter().zip(&fences);
        entries.filter(|(_, id)| !is_paired(id)).map(|(entry, _)| entry.clone()).collect()
    }

    /// Waits a while for an array of replies, and says whether one has come in the latest step.
    pub fn await_batch(&mut self) -> Result<bool> {
        let has_batch = |session: &Self| {
            session.transcript.iter().any(|it| !it.is_sent && it.line.starts_with(b"["))
        };
        let limit = self.server.patience.borrow().full([].into_iter());
        self.listen(limit, true, has_batch).map(|_| has_batch(self))
    }

    pub fn refusal_status(&self) -> Option<u16> {
        self.refusal.as_ref().map(|(_, status, _)| *status)
    }

    pub fn take_stderr(&mut self) -> String {
        self.wire.take_stderr(self.is_over)
    }

    /// Lets ids be used again, and withdraws the allowance made for malformed lines.
    pub fn forget(&mut self) {
        self.oracle.forget();
    }

    pub fn close(self) {
        if !self.is_over {
            self.server.close(self.wire);
        }
    }

    /// The reply to `request` in the latest step, or the body with which HTTP refused it.
    pub fn reply_to(&self, request: &[u8]) -> Option<&[u8]> {
        let id_of = |line| match Message::parse(line) {
            Ok(message) => {
                message.id().map(|id| (identity(id.as_value()), message.method().is_some()))
            }
            Err(fault) => fault.id().map(|id| (identity(id.as_value()), true)),
        };
        let wanted = id_of(request).map(|(id, _)| (id, false));
        let mut received = self.transcript.iter().filter(|it| !it.is_sent).map(|it| &it.line[..]);
        let refusal = self.refusal.as_ref().filter(|(refused, ..)| refused == request);
        refusal
            .map(|(.., body)| &body[..])
            .or(received.find(|it| wanted.is_some() && id_of(it) == wanted))
    }

    /// Sends a step, and waits until the server has dealt with it. A line that might call a
    /// withheld tool is left out.
    pub fn play(&mut self, step: &Step) -> Result<Vec<Alarm>> {
        self.transcript.clear();
        self.refusal = None;
        if self.has_heard {
            self.wire.take_stderr(false);
        }
        self.oracle.begin_step(self.steps);
        self.steps += 1;
        let mut step = step.clone();
        step.lines.retain(|line| self.server.permit.objects_to(line).is_none());
        if self.server.is_serial() {
            // A device that is busy replying may have no room for the next line.
            for line in step.lines {
                self.exchange(&Step { role: step.role, ..Step::of(line) })?;
            }
        } else {
            self.exchange(&step)?;
        }
        Ok(self.take_alarms())
    }

    /// Makes sure that the server is alive and has nothing more to say, waiting `linger` for that.
    pub fn finish(&mut self, linger: Duration) -> Result<Vec<Alarm>> {
        self.fence()?;
        self.listen(linger, false, |_| false)?;
        Ok(self.take_alarms())
    }

    /// Waits a while for a reply that is not owed.
    pub fn await_reply(&mut self, request: &[u8]) -> Result<Vec<Alarm>> {
        let patience = self.server.patience.borrow();
        let limit = if self.has_heard {
            4 * patience.short([].into_iter())
        } else {
            patience.first_if_any()
        };
        drop(patience);
        self.listen(limit, true, |session| session.reply_to(request).is_some())?;
        Ok(self.take_alarms())
    }

    /// Sends a line without waiting, for when it is not yet known what the server answers.
    pub fn send_unfenced(&mut self, line: &[u8]) {
        self.oracle.send(line, Role::Test);
        self.write(line.to_vec(), false);
    }

    /// Starts afresh. The old connection ends first, as a port or a child may allow only one.
    pub fn reconnect(&mut self) -> Result {
        self.wire.disconnect();
        Self::new(self.server, self.era, self.wait).map(|fresh| *self = fresh)
    }

    fn exchange(&mut self, step: &Step) -> Result {
        if self.is_over {
            return Ok(());
        }
        let mut is_all_owed = true;
        for line in &step.lines {
            is_all_owed &= self.oracle.send(line, step.role);
            self.transcript.push(Entry { is_sent: true, line: line.clone() });
        }
        let (bytes, mut start) = (step.bytes(), 0);
        for &end in step.cuts.iter().filter(|&&cut| cut < bytes.len()).chain([&bytes.len()]) {
            self.wire.send(bytes[start..end].to_vec(), start > 0);
            start = end;
        }
        self.is_timed = step.cuts.len() < 8 && bytes.len() < 4096;
        let (mut transfer, sent_at) = (self.server.transfer_time(bytes.len()), Instant::now());
        if self.wait == Wait::Full {
            // What was written may wait in a buffer, and leave it no faster than 115,200 baud.
            transfer =
                transfer.max(Duration::from_secs(bytes.len().min(128 << 10) as u64) / 11_520);
        }
        self.transfer = transfer;
        self.settle(transfer)?;
        if is_all_owed && bytes.len() > 4096 && self.alarms.is_empty() {
            self.server.patience.borrow_mut().learn_intake(bytes.len(), sent_at.elapsed());
        }
        if !is_all_owed && self.server.is_serial() {
            self.listen(transfer, false, |_| false)?;
        }
        // After an alarm, the rest of what went wrong may be on its way.
        if !is_all_owed || !self.alarms.is_empty() { self.fence() } else { Ok(()) }
    }

    fn send_fence(&mut self) -> Vec<u8> {
        self.fences += 1;
        let fence = self.era.request(FIRST_FENCE + self.fences, self.era.fence, "");
        self.oracle.send(&fence, Role::Fence);
        self.write(fence.clone(), true);
        fence
    }

    fn fence(&mut self) -> Result {
        if self.is_over || !self.oracle.was_open() {
            return Ok(());
        }
        self.send_fence();
        // The lines before it may still be on their way.
        self.settle(self.transfer)
    }

    fn write(&mut self, line: Vec<u8>, follows_pause: bool) {
        self.wire.send([&line[..], b"\n"].concat(), follows_pause);
        if self.transcript.len() < MOST_KEPT {
            self.transcript.push(Entry { is_sent: true, line });
        }
    }

    fn take_alarms(&mut self) -> Vec<Alarm> {
        let mut alarms = mem::take(&mut self.alarms);
        // A second reply to an earlier request, where this step's got none, was meant for this one.
        if let Some(culprit) = self.oracle.unanswered()
            && let Some(alarm) = alarms.iter_mut().find(|it| it.kind == Kind::RepeatedReply)
            && alarm.culprit.as_ref().is_some_and(|(_, step)| *step < culprit.1)
        {
            alarm.reason = "a reply has the id of an earlier request".into();
            (alarm.kind, alarm.culprit) = (Kind::MisaddressedReply, Some(culprit));
        }
        // A server that dies in mid-line leaves half of one, which is no second fault.
        if let [.., cut, last] = &alarms[..]
            && (cut.kind, last.kind) == (Kind::InvalidLine, Kind::Crash)
            && cut.received.as_ref().is_some_and(|line| line.starts_with(b"{"))
        {
            alarms.remove(alarms.len() - 2);
        }
        alarms
    }
}
