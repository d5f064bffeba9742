//! The receiving half of a session: waiting, and taking what comes.

use std::mem;
use std::time::{Duration, Instant};

use mcpline::mcp::Method;
use mcpline::rpc::Message;

use super::{Entry, MOST_KEPT, Session, Wait};
use crate::exit::{Failure, Result};
use crate::interrupt;
use crate::probe::alarm::{Alarm, Kind};
use crate::probe::era;
use crate::probe::patience::Clock;
use crate::probe::wire::Event;

/// A search gives up the connection, with no alarm, on a reply that is still arriving after this.
const LONGEST_REPLY: Duration = Duration::from_secs(2);

impl Session<'_> {
    /// Waits for the replies that are owed. If one is late, a fence tells a hang from a lost reply.
    pub(super) fn settle(&mut self, transfer: Duration) -> Result {
        let patience = self.server.patience.borrow();
        let short = patience.short(self.oracle.awaited_tools()) + transfer;
        let (limit, heeds_load) = match self.wait {
            _ if !self.has_heard => (patience.first(), true),
            Wait::Short if self.oracle.was_open() => (short, false),
            _ => (patience.full(self.oracle.awaited_tools()) + transfer, true),
        };
        drop(patience);
        let is_settled = |session: &Self| session.oracle.is_settled();
        if self.listen(short, false, is_settled)? {
            return Ok(());
        }
        let can_ask = self.oracle.was_open();
        // A device that is merely slow might lose part of the fence, so it has its time first.
        if self.server.is_serial() && self.listen(limit, heeds_load, is_settled)? {
            return Ok(());
        }
        let fence = can_ask.then(|| self.send_fence());
        if self.listen(limit / 3, heeds_load, is_settled)? {
            return Ok(());
        }
        // Only progress that goes on shows work: a tool may report some, and then hang.
        self.oracle.has_progress = false;
        if self.listen(limit - limit / 3, heeds_load, is_settled)? {
            return Ok(());
        }
        let culprit = self.oracle.oldest_owed();
        let is_alive = fence.is_some_and(|fence| self.oracle.give_up(&fence));
        self.is_over = !is_alive || self.oracle.has_progress;
        let seconds = limit.as_secs_f64();
        let alarm = match is_alive {
            // A tool that reports progress is at work, however long it takes.
            _ if self.oracle.has_progress => return Ok(()),
            true => Alarm::new(
                Kind::LostReply,
                format!("a request got no reply in {seconds:.1} s, though a later one did"),
            ),
            false => {
                Alarm::new(Kind::Hang, format!("the server answered nothing for {seconds:.1} s"))
            }
        };
        self.alarms.push(Alarm { culprit, stderr: self.wire.take_stderr(false), ..alarm });
        Ok(())
    }

    /// Takes events until `is_done`, and says so; or until nothing has moved for `limit`.
    pub(super) fn listen(
        &mut self,
        limit: Duration,
        heeds_load: bool,
        is_done: impl Fn(&Self) -> bool,
    ) -> Result<bool> {
        let (mut clock, start) = (Clock::start(heeds_load), Instant::now());
        while !self.is_over && !is_done(self) {
            if interrupt::is_requested() {
                return Err(Failure::Interrupted);
            }
            let left = limit.saturating_sub(clock.read());
            // What has arrived is taken even when the time is up, as the delay may have been ours.
            match self.wire.receive(left.min(Clock::TICK)) {
                None if left.is_zero() => return Ok(false),
                None => {}
                Some(Event::Growing)
                    if self.wait == Wait::Short && start.elapsed() > LONGEST_REPLY =>
                {
                    self.is_over = true;
                }
                Some(Event::Moved | Event::Growing) => clock = Clock::start(heeds_load),
                Some(event) => self.take(event),
            }
            // A server that writes without end leaves no silence to measure.
            if left.is_zero() && start.elapsed() > 2 * limit + Clock::TICK
                || start.elapsed() / 200 > limit.max(Clock::TICK)
            {
                return Ok(self.is_over || is_done(self));
            }
        }
        Ok(true)
    }

    fn take(&mut self, event: Event) {
        let alarm = match event {
            Event::Moved | Event::Growing => None,
            Event::Line(line) => self.take_line(line),
            Event::Refused { request, status, body } => {
                self.has_heard = true;
                let alarm = self.oracle.refuse(&request, status, &body);
                self.transcript.push(Entry { is_sent: false, line: body.clone() });
                self.refusal.get_or_insert((request, status, body));
                alarm
            }
            // The protocol sets no limit, and a tool may have been asked for that much.
            Event::Overlong => {
                self.is_over = true;
                None
            }
            Event::Ended(cause) => {
                self.is_over = true;
                let fate = cause.unwrap_or_else(|| self.wire.fate());
                let is_orderly = fate.ends_with("status 0") || !self.server.is_child();
                let mut alarm = Alarm::crash(&fate, self.wire.take_stderr(true));
                // Whether a connection is closed or reset is a matter of timing.
                if !self.server.is_child() {
                    alarm.cause.clear();
                }
                (!is_orderly || !self.oracle.may_hang_up()).then_some(alarm)
            }
        };
        let is_first = |alarm: &Alarm| self.alarms.iter().all(|other| other.kind != alarm.kind);
        self.alarms.extend(alarm.filter(is_first));
    }

    fn take_line(&mut self, line: Vec<u8>) -> Option<Alarm> {
        // A device writes a line feed when it starts, and its console may share the port.
        if line.trim_ascii().is_empty() || self.server.is_serial() && !line.starts_with(b"{") {
            return None;
        }
        let alarm = self.oracle.receive(&line);
        let mut patience = self.server.patience.borrow_mut();
        for (tool, delay) in mem::take(&mut self.oracle.delays) {
            match mem::replace(&mut self.has_heard, true) {
                true if self.is_timed || tool.is_some() && self.wait == Wait::Full => {
                    patience.learn(tool, delay)
                }
                true => {}
                false => patience.learn_start(self.opened_at.elapsed()),
            }
        }
        drop(patience);
        let answer = answer(&line);
        if self.transcript.len() < MOST_KEPT
            || line.len() < 1 << 20 && is_reply(&line) && alarm.is_none()
        {
            self.transcript.push(Entry { is_sent: false, line });
        }
        answer.into_iter().for_each(|answer| self.write(answer, false));
        alarm
    }
}

fn is_reply(line: &[u8]) -> bool {
    Message::parse(line).is_ok_and(|message| message.method().is_none())
}

/// The answer to a request of the server's. It grants nothing and agrees to nothing.
fn answer(line: &[u8]) -> Option<Vec<u8>> {
    let Ok(Message::Request(request)) = Message::parse(line) else { return None };
    let outcome = match Method::named(request.method()) {
        Some(Method::Ping) => r#""result":{}"#,
        Some(Method::ListRoots) => r#""result":{"roots":[]}"#,
        Some(Method::Elicit) => r#""result":{"action":"decline"}"#,
        Some(Method::CreateMessage) => r#""error":{"code":-1,"message":"Declined"}"#,
        _ => r#""error":{"code":-32601,"message":"Method not found"}"#,
    };
    Some(era::response(request.id().as_value().as_json(), outcome))
}
