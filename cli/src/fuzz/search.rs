//! The search: it holds conversations, and turns each new alarm into a finding.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::capture::{Capture, Delivery, suspects};
use super::findings::{self, Finding, Findings};
use super::report::Report;
use super::script::{Script, Vocabulary};
use super::shrink::Shrinker;
use super::slowness::slowing_argument;
use super::traits::{self, Traits};
use crate::exit::{Failure, Result};
use crate::probe::Server;
use crate::probe::alarm::Alarm;
use crate::probe::era::Era;
use crate::probe::session::{Entry, Session, Step, Wait};
use crate::size::counted;
use crate::terminal::{self, WARNING, escape};

/// One line in so many is sent although it is likely to meet a known crash or silence, in case
/// another fault hides behind that one.
const RETRY: u64 = 32;

pub struct Search<'s> {
    pub server: &'s Server,
    pub report: Report,
    pub findings: Findings,
    pub start: Instant,
    pub time: Duration,
    pub most_lines: u64,
    pub lines: u64,
    pub conversations: u64,
    avoided: u64,
    has_lost_server: bool,
    /// What has been said of slow tools, so that it is said once.
    notes: BTreeSet<String>,
}

impl<'s> Search<'s> {
    pub fn new(server: &'s Server, report: Report, time: Duration, most_lines: u64) -> Self {
        let (findings, start, has_lost_server) = (Findings::default(), Instant::now(), false);
        let [lines, conversations, avoided] = [0; 3];
        Self {
            server,
            report,
            findings,
            start,
            time,
            most_lines,
            lines,
            conversations,
            avoided,
            has_lost_server,
            notes: BTreeSet::new(),
        }
    }

    /// Takes the eras in turn.
    pub fn run(&mut self, vocabularies: &[Vocabulary<'_>], seed: u64) -> Result {
        for (number, vocabulary) in
            (0..).flat_map(|number| vocabularies.iter().map(move |it| (number, it)))
        {
            if self.is_done() {
                break;
            }
            self.conversations += 1;
            // The opening counts as a line, so that a run ends though none gets past it.
            self.lines += 1;
            match self.converse(vocabulary.era, Script::new(vocabulary, seed, number)) {
                Err(Failure::Protocol(cause))
                    if self.findings.len() > 0 && !self.server.is_child() =>
                {
                    terminal::note(WARNING, "stopped", cause);
                    break;
                }
                outcome => outcome?,
            }
        }
        if self.has_lost_server {
            let cause = "the server no longer answers, and only a child can be restarted";
            terminal::note(WARNING, "stopped", cause);
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.has_lost_server || self.lines >= self.most_lines || self.start.elapsed() >= self.time
    }

    fn show_status(&self, doing: &str) {
        let (seconds, found) = (self.start.elapsed().as_secs(), self.findings.len() as u64);
        // A coarse count is redrawn less often.
        let lines = self.lines - self.lines % 100;
        terminal::set_status(&format!(
            "{seconds} s, {lines} lines, {}: {doing}",
            counted(found, "finding")
        ));
    }

    fn traits(&self, lines: &[Vec<u8>], era: &Era) -> Traits {
        traits::of(lines, era, &self.server.permit)
    }

    fn is_worth_sending(&mut self, line: &Vec<u8>, era: &Era) -> bool {
        if self.server.is_too_slow_for(line.len()) || self.server.permit.objects_to(line).is_some()
        {
            return false;
        }
        let lines = std::slice::from_ref(line);
        let is_costly =
            self.findings.has_any() && self.findings.is_costly(&self.traits(lines, era));
        self.avoided += u64::from(is_costly);
        !is_costly || self.avoided.is_multiple_of(RETRY)
    }

    /// Plays a script to its end. Where the connection is lost or given up, the rest is played on
    /// a new one, so that which lines are sent does not depend on a slow moment.
    fn converse(&mut self, era: &Era, mut script: Script<'_>) -> Result {
        let opening = script.take_opening();
        let mut steps = script.peekable();
        loop {
            let played = self.play(era, &opening, &mut steps)?;
            if played <= opening.len() || self.is_done() || steps.peek().is_none() {
                return Ok(());
            }
        }
    }

    /// Plays steps on one connection, and gives their number. It ends at the first new alarm,
    /// since shrinking needs the server to itself.
    fn play(
        &mut self,
        era: &Era,
        opening: &[Step],
        rest: &mut impl Iterator<Item = Step>,
    ) -> Result<usize> {
        let mut session = Session::new(self.server, era, Wait::Short)?;
        let (mut steps, mut history) = (opening.iter().cloned().chain(rest), Vec::new());
        while !self.is_done()
            && !session.is_over()
            && let Some(mut step) = steps.next()
        {
            if history.len() >= opening.len() {
                self.lines += step.lines.len() as u64;
                step.lines.retain(|line| self.is_worth_sending(line, era));
            }
            if step.lines.is_empty() {
                continue;
            }
            self.show_status("fuzzing");
            let mut alarms = session.play(&step)?;
            alarms.retain(|it| !self.findings.has(it, &self.traits(&suspects(it, &step), era)));
            history.push(step);
            if let Some(alarm) = alarms.into_iter().next() {
                let exchanged = session.exchanged();
                drop(session);
                return self.examine(era, alarm, &history, exchanged).map(|()| history.len());
            }
        }
        session.close();
        Ok(history.len())
    }

    /// Shrinks what raised a new alarm, and reports it unless it proves to be known or false.
    fn examine(
        &mut self,
        era: &Era,
        alarm: Alarm,
        history: &[Step],
        exchanged: Vec<Entry>,
    ) -> Result {
        self.show_status(&format!("shrinking a {}", alarm.kind.name()));
        let Some(step) = history.last() else { return Ok(()) };
        let seen = self.traits(&suspects(&alarm, step), era);
        let mut shrinker = Shrinker::new(self.server, era, alarm.clone());
        let shrunk = shrinker.shrink(history)?;
        self.has_lost_server = shrinker.has_lost_server;
        // A silence that does not recur was a slow moment. Any other alarm is a fact.
        if shrunk.is_none() && alarm.kind.is_silence() && !self.has_lost_server {
            return Ok(());
        }
        let whole = history.iter().flat_map(|step| step.lines.clone()).collect();
        let is_reproduced = shrunk.is_some();
        let capture = shrunk.unwrap_or(Capture { lines: whole, delivery: Delivery::Lines });
        let last = capture.lines.len().saturating_sub(1);
        let trigger = &self.traits(&capture.lines[last..], era) & &seen;
        let subject = findings::subject(&capture, era, &self.server.permit);
        if self.findings.has(&alarm, &self.traits(capture.split().1, era)) && is_reproduced
            || self.findings.extend(&alarm, &subject, &trigger)
        {
            return Ok(());
        }
        let revision = era.revision;
        let mut finding = Finding { alarm, revision, subject, capture, exchanged, is_reproduced };
        if is_reproduced && !self.has_lost_server {
            self.show_status(&format!("confirming a {}", finding.alarm.kind.name()));
            // A slow tool is silent too, unless it is asked for progress.
            let asking =
                finding.capture.asking_for_progress().filter(|_| finding.alarm.kind.is_silence());
            let mut outcome = shrinker.confirm(asking.as_ref().unwrap_or(&finding.capture))?;
            match asking {
                Some(asking) if !outcome.alarms.is_empty() => finding.capture = asking,
                Some(_) if outcome.has_progress() => {
                    self.findings.add(&finding, trigger, true);
                    return Ok(());
                }
                Some(_) => outcome = shrinker.confirm(&finding.capture)?,
                None => {}
            }
            self.has_lost_server = shrinker.has_lost_server;
            match outcome.alarms.into_iter().find(|(it, _)| it.is_like(&finding.alarm)) {
                Some((alarm, _)) => (finding.alarm, finding.exchanged) = (alarm, outcome.exchanged),
                None if finding.alarm.kind.is_silence() && !self.has_lost_server => return Ok(()),
                None => finding.is_reproduced = self.has_lost_server,
            }
        }
        // A server that takes one client at a time must be free for the next connection.
        drop(shrinker);
        let is_excused = self.was_asked_to_be_slow(era, &finding)?;
        self.findings.add(&finding, trigger, is_excused);
        terminal::set_status("");
        if is_excused { Ok(()) } else { self.report.add(&finding, self.start.elapsed()) }
    }

    fn was_asked_to_be_slow(&mut self, era: &Era, finding: &Finding) -> Result<bool> {
        if !finding.alarm.kind.is_silence() || !finding.is_reproduced || self.has_lost_server {
            return Ok(false);
        }
        let argument = match slowing_argument(self.server, era, &finding.capture) {
            // The fault has left a server that cannot be restarted without an answer.
            Err(Failure::Protocol(_)) => None,
            argument => argument?,
        };
        if let Some(argument) = &argument {
            let (subject, argument) = (&finding.subject, escape(argument.as_bytes()));
            let note = format!(
                "{subject} takes longer as `{argument}` grows, so its silence is not counted"
            );
            if self.notes.insert(note.clone()) {
                terminal::note(WARNING, "slow", note);
            }
        }
        Ok(argument.is_some())
    }
}
