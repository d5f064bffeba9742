//! Reproduces a fault on a new connection, and shrinks the conversation that shows it.

use std::time::{Duration, Instant};

use mcpline::json::Value;

use super::capture::{Capture, Delivery, Outcome, opening_length};
use super::{simpler, traits};
use crate::exit::{Failure, Result};
use crate::probe::Server;
use crate::probe::alarm::{Alarm, Kind};
use crate::probe::era::Era;
use crate::probe::session::{Session, Step, Wait};
use crate::probe::view::{is_true, text};

/// The most attempts, and the most time, that are spent on one fault.
const MOST_TRIALS: usize = 400;
const MOST_TIME: Duration = Duration::from_secs(60);

pub struct Shrinker<'s> {
    server: &'s Server,
    era: &'s Era,
    /// The alarm that a capture must raise.
    sought: Alarm,
    linger: Duration,
    /// A connection whose opening is done. Trying a line on it saves starting a child.
    spare: Option<Session<'s>>,
    trials: usize,
    start: Instant,
    /// The server has stopped answering, and cannot be restarted from here.
    pub has_lost_server: bool,
}

impl<'s> Shrinker<'s> {
    pub fn new(server: &'s Server, era: &'s Era, sought: Alarm) -> Self {
        let (linger, start) = (Duration::ZERO, Instant::now());
        Self { server, era, sought, linger, spare: None, trials: 0, start, has_lost_server: false }
    }

    /// The simplest capture that was found to raise the alarm which the last of `history` raised.
    pub fn shrink(&mut self, history: &[Step]) -> Result<Option<Capture>> {
        let Some(mut capture) = self.reproduce(history)? else { return Ok(None) };
        self.drop_bystanders(&mut capture)?;
        self.drop_lines(&mut capture)?;
        self.simplify_opening(&mut capture)?;
        let (unsimplified, is_single) = (capture.clone(), capture.split().1.len() == 1);
        self.simplify_lines(&mut capture, is_single)?;
        // What an earlier trial left on the spare connection may have had a part in the fault.
        if is_single && capture.lines != unsimplified.lines && !self.shows(&capture)? {
            capture = unsimplified;
            self.simplify_lines(&mut capture, false)?;
        }
        // Simpler lines may not need each other.
        self.drop_lines(&mut capture)?;
        let plainly = Capture { delivery: Delivery::Lines, ..capture.clone() };
        if capture.delivery != plainly.delivery && self.shows(&plainly)? {
            capture = plainly;
        }
        self.spare = None;
        Ok(Some(capture))
    }

    /// Plays a capture on a new connection, with the patience that a report needs.
    pub fn confirm(&mut self, capture: &Capture) -> Result<Outcome> {
        self.spare = None;
        self.play(capture, Wait::Full)
    }

    /// Tries the step that is most under suspicion, then the last few, and then all.
    fn reproduce(&mut self, history: &[Step]) -> Result<Option<Capture>> {
        let firsts = history.iter().filter_map(|step| step.lines.first());
        let (opening, last) = (opening_length(firsts), history.len() - 1);
        let culprit = self.sought.culprit.as_ref().map_or(last, |(_, step)| last.min(*step));
        let ranges = [culprit..=culprit, culprit.saturating_sub(3)..=last, 0..=last];
        let opened = || history[..opening].iter().flat_map(|step| step.lines.clone());
        if let Some((line, _)) =
            self.sought.culprit.clone().filter(|_| history[culprit].lines.len() > 1)
        {
            let alone =
                Capture { lines: opened().chain([line]).collect(), delivery: Delivery::Lines };
            if self.shows(&alone)? {
                return Ok(Some(alone));
            }
        }
        let mut tried = Vec::new();
        for linger in [Duration::ZERO, 4 * self.server.short_wait()] {
            self.linger = linger;
            tried.clear();
            for range in ranges.clone() {
                let steps = &history[opening.max(*range.start())..opening.max(range.end() + 1)];
                if tried.contains(&steps.len()) {
                    continue;
                }
                tried.push(steps.len());
                let deliveries = [
                    (Delivery::Lines, true),
                    (
                        Delivery::Together,
                        steps.len() > 1 || steps.iter().any(|it| it.lines.len() > 1),
                    ),
                    (
                        Delivery::Bytes,
                        steps.len() < 8 && steps.iter().any(|it| !it.cuts.is_empty()),
                    ),
                ];
                let lines: Vec<_> =
                    opened().chain(steps.iter().flat_map(|it| it.lines.clone())).collect();
                for (delivery, _) in deliveries.into_iter().filter(|(_, may_matter)| *may_matter) {
                    let capture = Capture { lines: lines.clone(), delivery };
                    if self.shows(&capture)? {
                        return Ok(Some(capture));
                    }
                }
            }
            // Waiting longer at the end helps only with a reply that comes late.
            if self.sought.kind.is_silence() {
                break;
            }
        }
        Ok(None)
    }

    /// A fault that needs many lines is one of state. Most often that state was left by the same
    /// request as shows it, or by a tool that has effects.
    fn drop_bystanders(&mut self, capture: &mut Capture) -> Result {
        let permit = &self.server.permit;
        let (opening, rest) = capture.split();
        let Some(last) = rest.last().filter(|_| rest.len() > 8) else { return Ok(()) };
        let is_akin =
            |line: &Vec<u8>| traits::subject(line, permit) == traits::subject(last, permit);
        let has_effects = |line: &Vec<u8>| {
            let name = Value::parse(line).ok().and_then(|it| text(it, &["params", "name"]));
            let tool = self.era.catalog.tools().find(|(other, _)| Some(other) == name.as_ref());
            tool.is_some_and(|(_, tool)| !is_true(tool, &["annotations", "readOnlyHint"]))
        };
        let choices = [false, true].map(|with_others| {
            let kept = rest.iter().filter(|line| is_akin(line) || with_others && has_effects(line));
            Capture { lines: opening.iter().chain(kept).cloned().collect(), ..*capture }
        });
        for fewer in choices {
            if self.shows(&fewer)? {
                *capture = fewer;
                break;
            }
        }
        Ok(())
    }

    /// Drops ever smaller runs of the lines after the opening.
    fn drop_lines(&mut self, capture: &mut Capture) -> Result {
        let opening = capture.split().0.len();
        let mut size = capture.split().1.len().div_ceil(2);
        while size > 0 {
            let mut start = opening;
            // The opening was played before the fault showed, so it is seldom enough alone.
            while start < capture.lines.len() && capture.lines.len() > opening + size {
                let mut fewer = capture.clone();
                fewer.lines.drain(start..capture.lines.len().min(start + size));
                if self.shows(&fewer)? {
                    *capture = fewer;
                } else {
                    start += size;
                }
            }
            size = if size == 1 { 0 } else { size.div_ceil(2) };
        }
        Ok(())
    }

    fn simplify_opening(&mut self, capture: &mut Capture) -> Result {
        let (opening, rest) = capture.split();
        let plain = self.era.opening(self.era.revision);
        if opening != plain && !rest.is_empty() {
            let simpler = Capture { lines: [&plain, rest].concat(), delivery: capture.delivery };
            if self.shows(&simpler)? {
                *capture = simpler;
            }
        }
        Ok(())
    }

    fn simplify_lines(&mut self, capture: &mut Capture, uses_spare: bool) -> Result {
        let (era, opening) = (self.era, capture.split().0.len());
        let plain = era.opening(era.revision);
        // An opening that is all there is, and is not the plain one, has the fault in it.
        let first = if opening < capture.lines.len() || plain.starts_with(&capture.lines) {
            opening
        } else {
            0
        };
        for index in first..capture.lines.len() {
            let mut trial = capture.clone();
            capture.lines[index] =
                simpler::simplify(&capture.lines[index], index + 1, era, &mut |line| {
                    trial.lines[index] = line.to_vec();
                    match uses_spare && trial.split().0.len() == opening && opening > 0 {
                        true => self.shows_on_spare(&trial),
                        false => self.shows(&trial),
                    }
                })?;
        }
        Ok(())
    }

    fn may_try(&mut self, capture: &Capture) -> bool {
        self.trials += 1;
        let is_permitted =
            capture.lines.iter().all(|it| self.server.permit.objects_to(it).is_none());
        is_permitted
            && !self.has_lost_server
            && self.trials <= MOST_TRIALS
            && self.start.elapsed() < MOST_TIME
    }

    fn is_shown(&self, outcome: &Outcome) -> bool {
        outcome.alarms.iter().any(|(alarm, _)| alarm.is_like(&self.sought))
    }

    fn shows(&mut self, capture: &Capture) -> Result<bool> {
        if !self.may_try(capture) {
            return Ok(false);
        }
        self.spare = None;
        self.play(capture, Wait::Short).map(|outcome| self.is_shown(&outcome))
    }

    fn shows_on_spare(&mut self, capture: &Capture) -> Result<bool> {
        if !self.may_try(capture) {
            return Ok(false);
        }
        let Some(mut session) = self.spare.take() else {
            return self.play(capture, Wait::Short).map(|outcome| self.is_shown(&outcome));
        };
        session.forget();
        let first = capture.split().0.len();
        let outcome =
            capture.play(&mut session, first, self.linger, |it| it.is_like(&self.sought))?;
        self.spare = Some(session).filter(|session| !session.is_over());
        Ok(self.is_shown(&outcome))
    }

    fn play(&mut self, capture: &Capture, wait: Wait) -> Result<Outcome> {
        let is_child = self.server.is_child();
        let mut session = match Session::new(self.server, self.era, wait) {
            Err(Failure::Protocol(_)) if !is_child => {
                self.has_lost_server = true;
                return Ok(Outcome::default());
            }
            session => session?,
        };
        let outcome = capture.play(&mut session, 0, self.linger, |it| it.is_like(&self.sought))?;
        let is_dead = |(alarm, _): &(Alarm, _)| matches!(alarm.kind, Kind::Crash | Kind::Hang);
        if !is_child && !session.has_heard() && outcome.alarms.iter().any(is_dead) {
            self.has_lost_server = true;
            return Ok(Outcome::default());
        }
        self.spare = Some(session).filter(|session| !session.is_over());
        Ok(outcome)
    }
}
