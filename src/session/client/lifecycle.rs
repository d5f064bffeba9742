//! The life of a connection, as one table. The diagram in `docs/architecture.md` is drawn from it.

use crate::mcp::Revision;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// `server/discover` is out, and the era is unknown.
    Probing,
    /// `initialize` is out because the probe gave nothing. Its answer may yet come.
    FallingBack,
    /// The probe was answered late. The answer to `initialize` decides the era.
    Undecided,
    /// `server/discover` is out, and a stateless revision is pinned.
    Discovering,
    /// `server/discover` is out for the second and last time.
    Retrying,
    /// `initialize` is out, and nothing else will be tried.
    Initializing,
    Ready,
    /// The probe seems to have ended the server. Reconnecting goes straight to `Initializing`.
    Exited,
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signal {
    /// The probe's result names our stateless revision.
    Discovered,
    /// The probe's answer names only older revisions, and we speak one.
    LegacyOnly,
    /// The probe got an answer that no stateless server gives.
    NotUnderstood,
    /// The probe's answer names no revision of ours, or is another stateless-era error.
    ProbeRefused,
    /// An error says that the server is stateless, and may speak our revision.
    StatelessOnly,
    /// The result of `initialize` names a revision that we accept.
    Agreed,
    /// `initialize` got any other answer.
    Refused,
    TimedOut,
    /// The end of input.
    Ended,
}

use Phase::{
    Closed, Discovering, Exited, FallingBack, Initializing, Probing, Ready, Retrying, Undecided,
};
use Signal::{
    Agreed, Discovered, Ended, LegacyOnly, NotUnderstood, ProbeRefused, Refused, StatelessOnly,
    TimedOut,
};

/// In a phase, any of these signals leads to the next phase. All others change nothing.
#[rustfmt::skip]
const TRANSITIONS: &[(Phase, &[Signal], Phase)] = &[
    (Probing,      &[Discovered],                                                    Ready),
    (Probing,      &[NotUnderstood, TimedOut],                                       FallingBack),
    (Probing,      &[LegacyOnly],                                                    Initializing),
    (Probing,      &[StatelessOnly],                                                 Retrying),
    (Probing,      &[Ended],                                                         Exited),
    (Probing,      &[ProbeRefused],                                                  Closed),

    (FallingBack,  &[Agreed],                                                        Ready),
    (FallingBack,  &[Discovered],                                                    Undecided),
    (FallingBack,  &[StatelessOnly],                                                 Retrying),
    (FallingBack,  &[Ended],                                                         Exited),
    (FallingBack,  &[Refused, TimedOut],                                             Closed),

    (Undecided,    &[Agreed, StatelessOnly, Refused, TimedOut],                      Ready),
    (Undecided,    &[Ended],                                                         Closed),

    (Discovering,  &[Discovered],                                                    Ready),
    (Discovering,  &[StatelessOnly],                                                 Retrying),
    (Discovering,  &[LegacyOnly, NotUnderstood, ProbeRefused, TimedOut, Ended],      Closed),

    (Retrying,     &[Discovered],                                                    Ready),
    (Retrying,     &[LegacyOnly, NotUnderstood, ProbeRefused, StatelessOnly, TimedOut, Ended], Closed),

    (Initializing, &[Agreed],                                                        Ready),
    (Initializing, &[StatelessOnly, Refused, TimedOut, Ended],                       Closed),

    (Ready,        &[Ended],                                                         Closed),
];

impl Phase {
    /// Where a connection starts, given the revision that is pinned.
    pub(super) fn first(pinned: Option<Revision>) -> Self {
        match pinned {
            None => Probing,
            Some(revision) if revision.is_stateless() => Discovering,
            Some(_) => Initializing,
        }
    }

    pub(super) fn after(self, signal: Signal) -> Option<Self> {
        let mut rows = TRANSITIONS.iter();
        rows.find(|(from, signals, _)| *from == self && signals.contains(&signal)).map(|row| row.2)
    }

    pub(super) fn is_over(self) -> bool {
        matches!(self, Exited | Closed)
    }
}

#[cfg(test)]
mod tests {
    use std::format;
    use std::vec::Vec;

    #[test]
    fn the_manuals_diagram_is_the_table() {
        let rows = super::TRANSITIONS.iter().map(|(from, signals, to)| {
            let signals: Vec<_> = signals.iter().map(|signal| format!("{signal:?}")).collect();
            format!("{from:?} --> {to:?}: {}", signals.join(", "))
        });
        let page = include_str!("../../../docs/architecture.md");
        let lines = page.split_once("## A client's connection").unwrap().1.lines().map(str::trim);
        let arrows = lines.filter(|line| line.contains(" --> ") && !line.starts_with("[*]"));
        assert_eq!(arrows.collect::<Vec<_>>(), rows.collect::<Vec<_>>());
    }
}
