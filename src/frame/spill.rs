//! Lets a message be longer than the buffer, by handing its long values to the caller.

use super::Site;
use super::line::Line;
use super::skeleton::Skeleton;
use crate::error::Result;
use crate::json::base64;
use crate::json::unescape::{Piece, Unescaper, lone_surrogate};

/// Receives the values that leave a [`Decoder`](super::Decoder)'s buffer.
///
/// Nearly every large message is a small skeleton around a few long strings. When a line outgrows
/// the buffer, the decoder asks for a [`Plan`] for each of its strings, objects and arrays, from
/// the line's start. A value that leaves is replaced by a [`Stub`](crate::json::Stub), and the
/// views work on what remains, in any member order. Reading a stub is an error that names it.
///
/// Fragments are provisional: act on them only after [`settle`](Self::settle) commits them.
pub trait Spill {
    /// What to do with the value that starts at `site`. The envelope's own members always stay,
    /// and so do the messages of a batch, with their members.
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

    /// The string has ended. It has failed, and its fragments are not all of it, if it held a
    /// lone surrogate or was not the base64 that was planned.
    fn end(&mut self, outcome: Result);

    /// A line in which a string began has ended. If `is_valid`, its message comes next and its
    /// fragments are good; if not, they must be discarded.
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

/// What becomes of one value. An object or array can only be kept or dropped: under any other
/// plan it stays, and the values inside it are planned in turn.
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

    /// Applies the plan only if the value takes more than `bytes` on the wire, or more than the
    /// buffer has left.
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
