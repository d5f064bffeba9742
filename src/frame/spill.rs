//! Lets a message be longer than the buffer, by handing its long values to the caller.

use super::Site;
use super::line::Line;
use super::skeleton::Skeleton;
use crate::error::Result;
use crate::json::base64;
use crate::json::unescape::{Piece, Unescaper, lone_surrogate};

/// Takes the long values out of a message while it arrives, so that the message can be longer than
/// the [`Decoder`](super::Decoder)'s buffer. Such a value is said to *spill*.
///
/// When a line does not fit in the buffer, the decoder calls [`plan`](Self::plan) for each of its
/// strings, objects and arrays, from the line's start. For a string that is to be handed over, it
/// then calls [`begin`](Self::begin), [`fragment`](Self::fragment) for each piece, and
/// [`end`](Self::end). A one-byte [`Stub`](crate::json::Stub) takes the value's place, and you read
/// the rest of the message as usual. Reading a stub is an error that says which value it stands
/// for.
///
/// Do not act on fragments until [`settle`](Self::settle) says that their line was valid.
pub trait Spill {
    /// Decides what to do with the value that starts at `site`. It is not asked about the top-level
    /// members of a message, such as `params` itself, which always stay; nor about the messages of
    /// a batch and their top-level members.
    fn plan(&mut self, site: &Site<'_>) -> Plan;

    /// Whether to plan the lines that fit as well, so that a string can be claimed by its path
    /// whatever its length. Otherwise such lines are never changed, and decode faster.
    fn plans_every_line(&self) -> bool {
        false
    }

    /// A string starts to spill.
    fn begin(&mut self, site: &Site<'_>);

    /// The string's next bytes: whole characters of unescaped text, or decoded base64.
    fn fragment(&mut self, bytes: &[u8]);

    /// The string has ended. `outcome` is an error if the string held half of a surrogate pair, or
    /// was not valid base64 where that was planned; the fragments are then incomplete.
    fn end(&mut self, outcome: Result);

    /// A line from which a string spilled has ended. If `is_valid`, the decoder returns its message
    /// next, and the fragments can be used. If not, discard them.
    fn settle(&mut self, is_valid: bool);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Fate {
    #[default]
    Keep,
    Drop,
    Text,
    LossyText,
    Base64,
}

/// What a [`Spill`] wants done with one value. An object or an array can only be kept or dropped:
/// under any other plan it stays, and each value inside it gets a plan of its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plan {
    pub(super) fate: Fate,
    pub(super) longer_than: usize,
    /// Set if the caller gets the value. A pointer, so that a program that only drops values
    /// links no transcoder.
    pub(super) hand_over: Option<HandOver>,
}

pub(super) type HandOver = fn(&mut Skeleton, &Line<'_>, bool, &mut dyn Spill);

impl PartialEq for Plan {
    fn eq(&self, other: &Self) -> bool {
        (self.fate, self.longer_than) == (other.fate, other.longer_than)
    }
}

impl Eq for Plan {}

impl Plan {
    /// Keep it in the buffer. If there is no room, the line is too long.
    pub const KEEP: Self = Self::of(Fate::Keep);
    /// Validate it and forget it.
    pub const DROP: Self = Self::of(Fate::Drop);
    /// Hand it over as text.
    pub const TEXT: Self = Self::handing_over(Fate::Text);
    /// Hand it over as text, with U+FFFD for each lone surrogate.
    pub const LOSSY_TEXT: Self = Self::handing_over(Fate::LossyText);
    /// Hand over the bytes that it encodes in base64.
    pub const BASE64: Self = Self::handing_over(Fate::Base64);

    const fn of(fate: Fate) -> Self {
        Self { fate, longer_than: 0, hand_over: None }
    }

    const fn handing_over(fate: Fate) -> Self {
        Self { hand_over: Some(Skeleton::hand_over), ..Self::of(fate) }
    }

    /// Keeps the value, unless it takes more than `bytes` on the wire or does not fit in the
    /// buffer. Only then does this plan apply.
    #[must_use]
    pub const fn if_longer_than(self, bytes: usize) -> Self {
        Self { longer_than: bytes, ..self }
    }
}

/// Turns the content of a string, in parts cut anywhere, into fragments.
#[derive(Clone, Debug, Default)]
pub(crate) struct Transcoder {
    fate: Fate,
    unescaper: Unescaper,
    base64: base64::Decoder,
    has_failed: bool,
}

impl Transcoder {
    pub(crate) fn new(plan: Plan) -> Self {
        Self { fate: plan.fate, ..Self::default() }
    }

    pub(crate) fn feed(
        &mut self,
        mut validated: &[u8],
        is_last: bool,
        emit: &mut dyn FnMut(&[u8]),
    ) {
        let mut buffer = [0; 4];
        while !self.has_failed
            && let Some(piece) = self.unescaper.next(&mut validated, is_last)
        {
            let text = match piece {
                Piece::Run(run) => run,
                Piece::Character(character) => character.encode_utf8(&mut buffer).as_bytes(),
                Piece::LoneSurrogate if self.fate == Fate::LossyText => "\u{FFFD}".as_bytes(),
                Piece::LoneSurrogate => return self.has_failed = true,
            };
            if self.fate == Fate::Base64 {
                self.has_failed = self.decode_base64(text, emit).is_none();
            } else {
                emit(text);
            }
        }
    }

    /// Passes on part of a string's content.
    pub(super) fn hand_over(&mut self, validated: &[u8], is_last: bool, spill: &mut dyn Spill) {
        self.feed(validated, is_last, &mut |bytes| spill.fragment(bytes));
        if is_last {
            spill.end(self.finish());
        }
    }

    fn decode_base64(&mut self, symbols: &[u8], emit: &mut dyn FnMut(&[u8])) -> Option<()> {
        const STEP: usize = if cfg!(feature = "small") { 32 } else { 512 };
        for symbols in symbols.chunks(STEP) {
            let mut bytes = heapless::Vec::<u8, STEP>::new();
            let is_valid = symbols.iter().all(|&symbol| match self.base64.push(symbol) {
                Ok(byte) => byte.is_none_or(|byte| bytes.push(byte).is_ok()),
                Err(_) => false,
            });
            // What came before an error is emitted too, so that chunking changes nothing.
            if !bytes.is_empty() {
                emit(&bytes);
            }
            is_valid.then_some(())?;
        }
        Some(())
    }

    pub(crate) fn finish(&self) -> Result {
        match self.fate {
            Fate::Base64 if self.has_failed => Err(base64::invalid()),
            Fate::Base64 => self.base64.finish(),
            _ if self.has_failed => Err(lone_surrogate()),
            _ => Ok(()),
        }
    }
}
