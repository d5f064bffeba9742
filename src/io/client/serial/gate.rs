//! Whether the device is reading.
//!
//! A device reads nothing while a handler runs, and nothing past one request while it replies. So
//! the gate closes behind each request, and opens when that is answered. A request that is
//! deferred or lost has no answer to wait for: then a *probe*, which is a `ping`, is sent until the
//! latest one is answered. A probe that overruns the device's buffer costs only itself.
//!
//! Times only decide when to probe. Whether the gate opens never depends on them, unless the
//! device answers no `ping` at all.

use std::string::String;

/// How long a reply has to begin before the first probe, in milliseconds. The wait then doubles.
const FIRST_WAIT: u64 = 40;
/// The longest wait, which is also the only one while nothing is held up.
const LONGEST_WAIT: u64 = 1000;

#[derive(Debug, Default)]
pub(super) struct Gate(Option<Closed>);

#[derive(Debug)]
struct Closed {
    /// The request whose answer is expected.
    awaited: Option<String>,
    latest_probe: Option<String>,
    /// When the gate closed or its request was answered, and when the current wait began.
    closed_at: u64,
    waiting_since: u64,
    wait: u64,
    /// Whether damage has been seen, which is worth a probe even if nothing is held up.
    is_urgent: bool,
}

impl Gate {
    pub(super) fn is_open(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn awaited(&self) -> Option<&str> {
        self.0.as_ref()?.awaited.as_deref()
    }

    pub(super) fn is_probing(&self) -> bool {
        self.0.as_ref().is_some_and(|closed| closed.latest_probe.is_some())
    }

    pub(super) fn closed_at(&self) -> Option<u64> {
        self.0.as_ref().map(|closed| closed.closed_at)
    }

    pub(super) fn open(&mut self) {
        self.0 = None;
    }

    /// Closes behind a message that will have left the port at `sent_at`.
    pub(super) fn close(&mut self, awaited: Option<String>, sent_at: u64) {
        self.0 = Some(Closed {
            awaited,
            latest_probe: None,
            closed_at: sent_at,
            waiting_since: sent_at,
            wait: FIRST_WAIT,
            is_urgent: false,
        });
    }

    /// Something has gone wrong on the line, so the device has to show that it is reading.
    pub(super) fn doubt(&mut self) {
        if self.is_open() {
            self.close(None, 0);
        }
        if let Some(closed) = &mut self.0 {
            closed.is_urgent = true;
        }
    }

    pub(super) fn is_probe_due(&self, now: u64, holds_something_up: bool) -> bool {
        self.0.as_ref().is_some_and(|closed| {
            let is_hurried = holds_something_up || closed.is_urgent;
            let wait = if is_hurried { closed.wait } else { LONGEST_WAIT };
            now >= closed.waiting_since.saturating_add(wait)
        })
    }

    pub(super) fn probed(&mut self, key: String, now: u64, sent_at: u64) {
        let Some(closed) = &mut self.0 else { return };
        if closed.closed_at == 0 {
            closed.closed_at = now;
        }
        (closed.latest_probe, closed.waiting_since) = (Some(key), sent_at);
        closed.wait = (closed.wait * 2).min(LONGEST_WAIT);
    }

    /// Takes the answer to a request. Probes that were sent after it may still fill the device's
    /// buffer, so then the gate stays closed until the last of them is answered.
    pub(super) fn answered(&mut self, key: &str, now: u64) {
        let Some(closed) = self.0.as_mut().filter(|it| it.awaited.as_deref() == Some(key)) else {
            return;
        };
        if closed.latest_probe.is_none() {
            return self.open();
        }
        (closed.awaited, closed.wait) = (None, FIRST_WAIT);
        (closed.closed_at, closed.waiting_since) = (now, now);
    }

    /// Takes the answer to a probe, and says whether it was the latest.
    pub(super) fn probe_answered(&mut self, key: &str, now: u64) -> bool {
        let Some(closed) = &mut self.0 else { return false };
        // The later ones are on their way. Sending more now could keep the latest ahead for ever.
        closed.waiting_since = now.saturating_add(closed.wait);
        self.0.take_if(|closed| closed.latest_probe.as_deref() == Some(key)).is_some()
    }
}
