//! What a server can be caught doing, and the rule that each thing breaks.

use super::rule::{self, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Crash,
    Hang,
    LostReply,
    RepeatedReply,
    MisaddressedReply,
    ReplyToNotification,
    InvalidLine,
    WrongShape,
    BrokenOutputSchema,
    BadProgress,
}

impl Kind {
    /// The name in reports and in the names of files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::LostReply => "lost-reply",
            Self::RepeatedReply => "repeated-reply",
            Self::MisaddressedReply => "misaddressed-reply",
            Self::ReplyToNotification => "reply-to-notification",
            Self::InvalidLine => "invalid-line",
            Self::WrongShape => "wrong-shape",
            Self::BrokenOutputSchema => "broken-output-schema",
            Self::BadProgress => "bad-progress",
        }
    }

    pub fn rule(self) -> &'static Rule {
        match self {
            Self::Crash | Self::Hang | Self::LostReply | Self::RepeatedReply => &rule::ONE_REPLY,
            Self::MisaddressedReply => &rule::SAME_ID,
            Self::ReplyToNotification => &rule::NO_REPLY,
            Self::InvalidLine => &rule::ONLY_MESSAGES,
            Self::WrongShape => &rule::SHAPE,
            Self::BrokenOutputSchema => &rule::OUTPUT_SCHEMA,
            Self::BadProgress => &rule::PROGRESS,
        }
    }

    /// Whether it is inferred from silence, which a slow server also causes.
    pub fn is_silence(self) -> bool {
        matches!(self, Self::Hang | Self::LostReply)
    }
}

#[derive(Clone, Debug)]
pub struct Alarm {
    pub kind: Kind,
    /// What happened, in words.
    pub reason: String,
    /// The part of that which stays the same when the same fault is met again.
    pub cause: String,
    /// Whether `cause` alone tells this fault from others, as a place in the server's source does.
    pub is_located: bool,
    /// The request that it concerns, if that is known, and the step that sent it.
    pub culprit: Option<(Vec<u8>, usize)>,
    pub received: Option<Vec<u8>>,
    /// What a child wrote to its standard error meanwhile.
    pub stderr: String,
}

impl Alarm {
    pub fn new(kind: Kind, reason: impl Into<String>) -> Self {
        let (reason, cause, stderr) = (reason.into(), String::new(), String::new());
        Self { kind, reason, cause, is_located: false, culprit: None, received: None, stderr }
    }

    /// Digits are left out of the cause, as they are mostly indexes and counts.
    pub fn caused_by(self, cause: &str) -> Self {
        Self { cause: cause.replace(|it: char| it.is_ascii_digit(), ""), ..self }
    }

    pub fn crash(fate: &str, stderr: String) -> Self {
        let place = place_of_death(&stderr);
        let alarm = Self::new(Kind::Crash, format!("the server {fate}"));
        Self { cause: format!("{fate} {place}"), is_located: !place.is_empty(), stderr, ..alarm }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.kind == other.kind && self.cause == other.cause
    }
}

/// Where a program died, from the last words of Python, Node.js, the JVM, Rust, a C assertion or a
/// sanitizer. It is empty for any other.
fn place_of_death(stderr: &str) -> String {
    let lines = || stderr.lines().map(str::trim);
    let python =
        lines().rev().filter(|line| line.starts_with("File \"") && line.contains(", line "));
    let stack = lines().filter(|line| line.starts_with("at ") && line.contains(':'));
    let single = lines().filter_map(|line| match line.split_once("panicked at ") {
        Some((_, place)) => Some(place),
        None => (line.starts_with("SUMMARY: ") || line.contains(": Assertion `")).then_some(line),
    });
    // The innermost frame alone may be a helper that several faults share.
    single.chain(python).chain(stack).take(2).collect::<Vec<_>>().join(" ")
}
