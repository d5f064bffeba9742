//! The lines that show a fault, and the way in which they are delivered.
//!
//! Saved, a capture is those lines and nothing else, exactly as they were sent.

use std::time::Duration;

use mcpline::mcp::Method;
use mcpline::rpc::Message;

use crate::exit::Result;
use crate::probe::alarm::Alarm;
use crate::probe::session::{Entry, Session, Step};

/// The most pieces that a line is cut into, as each is followed by a pause.
const MOST_PIECES: usize = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Delivery {
    /// Each line whole, after the reply to the one before
    #[default]
    Lines,
    /// The handshake as usual, then all other lines in one write
    Together,
    /// The handshake as usual, then the other lines a byte at a time
    Bytes,
}

impl Delivery {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Together => "together",
            Self::Bytes => "bytes",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Capture {
    /// Without their line feeds.
    pub lines: Vec<Vec<u8>>,
    pub delivery: Delivery,
}

/// What playing a capture showed.
#[derive(Default)]
pub struct Outcome {
    /// Each alarm, with the lines that are under suspicion for it.
    pub alarms: Vec<(Alarm, Vec<Vec<u8>>)>,
    pub exchanged: Vec<Entry>,
}

impl Outcome {
    /// Whether the server reported progress.
    pub fn has_progress(&self) -> bool {
        let methods = self.exchanged.iter().filter(|entry| !entry.is_sent);
        let mut methods = methods.filter_map(|entry| Message::parse(&entry.line).ok()?.method());
        methods.any(|method| method == Method::Progress)
    }

    /// Takes the alarms that `step` raised.
    pub fn add(&mut self, alarms: Vec<Alarm>, step: &Step) {
        self.alarms.extend(alarms.into_iter().map(|alarm| {
            let suspects = suspects(&alarm, step);
            (alarm, suspects)
        }));
    }
}

/// The request that an alarm names, or else all that was sent in its step.
pub fn suspects(alarm: &Alarm, step: &Step) -> Vec<Vec<u8>> {
    match &alarm.culprit {
        // A silence may be caused by a line that was sent along with the one left unanswered.
        Some((line, _)) if !alarm.kind.is_silence() => vec![line.clone()],
        _ => step.lines.clone(),
    }
}

/// How many of `lines` open the session: `initialize` and its notification, or `server/discover`.
pub fn opening_length<'l>(lines: impl IntoIterator<Item = &'l Vec<u8>>) -> usize {
    let mut methods = lines.into_iter().map(|it| Method::named(Message::parse(it).ok()?.method()?));
    match (methods.next().flatten(), methods.next().flatten()) {
        (Some(Method::Initialize), Some(Method::Initialized)) => 2,
        (Some(Method::Initialize | Method::Discover), _) => 1,
        _ => 0,
    }
}

impl Capture {
    pub fn parse(bytes: &[u8], delivery: Delivery) -> Self {
        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        Self {
            lines: lines.map(|it| it.strip_suffix(b"\n").unwrap_or(it).into()).collect(),
            delivery,
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        Step { lines: self.lines.clone(), ..Step::default() }.bytes()
    }

    /// The same with a progress token in its last line, if that is a tool call which has none.
    pub fn asking_for_progress(&self) -> Option<Self> {
        let (last, earlier) = self.lines.split_last()?;
        let mut call: serde_json::Value = serde_json::from_slice(last).ok()?;
        let is_call = call["method"] == Method::CallTool.name();
        let params = call.get_mut("params").filter(|_| is_call)?.as_object_mut()?;
        let meta = params.entry("_meta").or_insert(serde_json::json!({})).as_object_mut()?;
        let is_new = meta.insert("progressToken".into(), "slow".into()).is_none();
        is_new.then(|| Self { lines: [earlier, &[call.to_string().into()]].concat(), ..*self })
    }

    /// The lines of the opening, and the rest.
    pub fn split(&self) -> (&[Vec<u8>], &[Vec<u8>]) {
        self.lines.split_at(opening_length(&self.lines))
    }

    fn steps(&self) -> Vec<Step> {
        let (opening, rest) = self.split();
        let mut steps: Vec<_> = opening.iter().cloned().map(Step::of).collect();
        match self.delivery {
            _ if rest.is_empty() => {}
            Delivery::Lines => steps.extend(rest.iter().cloned().map(Step::of)),
            Delivery::Together => steps.push(Step { lines: rest.to_vec(), ..Step::default() }),
            Delivery::Bytes => steps.extend(rest.iter().map(|line| Step {
                cuts: (1..=line.len()).step_by(line.len() / MOST_PIECES + 1).collect(),
                ..Step::of(line.clone())
            })),
        }
        steps
    }

    /// Plays the steps from `first` on. It stops early at an alarm that `is_sought`, and otherwise
    /// waits `linger` at the end for one that comes late.
    pub fn play(
        &self,
        session: &mut Session<'_>,
        first: usize,
        linger: Duration,
        is_sought: impl Fn(&Alarm) -> bool,
    ) -> Result<Outcome> {
        let (mut outcome, steps) = (Outcome::default(), self.steps());
        for (index, step) in steps.iter().enumerate().skip(first) {
            let mut alarms = session.play(step)?;
            if index + 1 == steps.len() && !alarms.iter().any(&is_sought) {
                alarms.extend(session.finish(linger)?);
            }
            let is_done = session.is_over() || alarms.iter().any(&is_sought);
            outcome.add(alarms, step);
            outcome.exchanged.extend(session.exchanged());
            if is_done {
                break;
            }
        }
        Ok(outcome)
    }
}
