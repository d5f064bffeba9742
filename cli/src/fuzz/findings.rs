//! The faults found so far, grouped by cause.

use mcpline::mcp::Revision;

use super::capture::Capture;
use super::traits::{self, Traits};
use crate::probe::alarm::{Alarm, Kind};
use crate::probe::era::Era;
use crate::probe::permit::Permit;
use crate::probe::session::Entry;

pub struct Finding {
    pub alarm: Alarm,
    pub revision: Revision,
    /// What was sent, in words.
    pub subject: String,
    pub capture: Capture,
    pub exchanged: Vec<Entry>,
    /// Whether the capture raised the alarm on a new connection.
    pub is_reproduced: bool,
}

struct Group {
    alarm: Alarm,
    subject: String,
    /// Each set of traits that has been seen to be enough for the fault.
    triggers: Vec<Traits>,
    /// It proved to be a tool at work, and is kept only so that the wait is not repeated.
    is_excused: bool,
}

#[derive(Default)]
pub struct Findings(Vec<Group>);

impl Findings {
    pub fn len(&self) -> usize {
        self.0.iter().filter(|group| !group.is_excused).count()
    }

    /// Whether there is any line to avoid.
    pub fn has_any(&self) -> bool {
        !self.0.is_empty()
    }

    /// Whether `alarm`, raised by lines with these traits, is of a fault that is known.
    pub fn has(&self, alarm: &Alarm, traits: &Traits) -> bool {
        let alike = self.0.iter().filter(|group| group.alarm.is_like(alarm));
        alike.flat_map(|group| &group.triggers).any(|it| alarm.is_located || it.is_subset(traits))
    }

    /// Whether a line with these traits is likely to cost a restart or a wait, for nothing new.
    pub fn is_costly(&self, traits: &Traits) -> bool {
        let costly =
            self.0.iter().filter(|it| it.alarm.kind == Kind::Crash || it.alarm.kind.is_silence());
        costly.flat_map(|group| &group.triggers).any(|it| !it.is_empty() && it.is_subset(traits))
    }

    /// Adds another way of causing a known fault. Says whether the fault was known.
    pub fn extend(&mut self, alarm: &Alarm, subject: &str, trigger: &Traits) -> bool {
        let is_same = |it: &&mut Group| {
            let is_same_place = alarm.is_located || gist(&it.subject) == gist(subject);
            // A tool that is slow for one reason may yet hang for another.
            !it.is_excused && it.alarm.is_like(alarm) && is_same_place
        };
        self.0.iter_mut().find(is_same).map(|group| group.triggers.push(trigger.clone())).is_some()
    }

    pub fn add(&mut self, finding: &Finding, trigger: Traits, is_excused: bool) {
        let (alarm, subject) = (finding.alarm.clone(), finding.subject.clone());
        self.0.push(Group { alarm, subject, triggers: vec![trigger], is_excused });
    }
}

/// What tells one fault's subject from another's. An oddity of the envelope that has outlasted
/// shrinking is the cause, whichever method carried it.
fn gist(subject: &str) -> &str {
    subject.split_once(" with ").filter(|_| !subject.contains('`')).map_or(subject, |it| it.1)
}

/// Names what a shrunk capture sends: its last request, and whatever is odd about the envelope.
pub fn subject(capture: &Capture, era: &Era, permit: &Permit) -> String {
    let Some(line) = capture.lines.last() else { return "nothing".into() };
    let oddities = Vec::from_iter(traits::of_envelope(line, era));
    let oddities: Vec<_> = oddities.iter().map(|it| &it[..]).filter(|it| *it != "no id").collect();
    match traits::subject(line, permit) {
        Some(subject) if oddities.is_empty() || subject.contains('`') => subject,
        Some(subject) => format!("{subject} with {}", oddities.join(" and ")),
        None => oddities.join(" and "),
    }
}
