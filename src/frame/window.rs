//! Passes a message of any length through a short buffer.
//!
//! The fixed parts of a message are written again for each window onto them, which needs no
//! memory but a position. Its one long string comes from a [`Source`], and is pulled once.

use super::{Pull, Source};
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::json::{Encoding, Writer};
use crate::scan;

/// The most output that one pulled byte can cause, as in `\u0000`.
const GROWTH: usize = 6;
/// The most bytes that wait for the rest of their character or base64 group.
const CARRY: usize = 3;

/// What a message is made from.
pub(crate) trait Author: Source {
    /// Writes the fixed parts, the same on every call. `held` is what the encoder has set aside.
    fn render(&self, json: &mut Writer<'_>, held: &[u8]);
}

/// An [`Author`] made of its two halves.
pub(crate) struct Halves<'h, R>(pub(crate) R, pub(crate) &'h mut dyn Source);

impl<R> Source for Halves<'_, R> {
    fn pull(&mut self, buffer: &mut [u8]) -> Result<Pull> {
        self.1.pull(buffer)
    }
}

impl<R: Fn(&mut Writer<'_>)> Author for Halves<'_, R> {
    fn render(&self, json: &mut Writer<'_>, _: &[u8]) {
        self.0(json);
    }
}

/// How far a message has come.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cursor {
    /// Bytes of the fixed parts that are out.
    position: usize,
    /// Set while the position is at the hole and the source has more.
    filling: Option<&'static Encoding>,
    is_filled: bool,
    is_done: bool,
    carry: [u8; CARRY],
    carried: u8,
}

impl Cursor {
    /// The least room in which a cursor always advances.
    pub(crate) const MIN_ROOM: usize = CARRY + 1 + GROWTH;

    pub(crate) fn is_done(&self) -> bool {
        self.is_done
    }

    /// Writes some of what comes next to `room`, never ending inside a character, and gives its
    /// length. `None` means that the source has nothing yet.
    #[inline(always)]
    pub(crate) fn advance(
        &mut self,
        room: &mut [u8],
        held: &[u8],
        author: &mut impl Author,
    ) -> Result<Option<usize>> {
        if self.filling.is_some() {
            return self.fill(room, author);
        }
        let mut writer = Writer::windowed(room, self.position);
        author.render(&mut writer, held);
        if let Some(&error) = writer.error() {
            return Err(error);
        }
        let hole = writer.take_hole().filter(|_| !self.is_filled);
        let goal = hole.map_or(writer.length(), |(offset, _)| offset);
        let count = scan::whole_characters(room.head(goal.saturating_sub(self.position)));
        self.position += count;
        if self.position >= goal {
            (self.filling, self.is_done) = (hole.map(|(_, encoding)| encoding), hole.is_none());
        }
        Ok(Some(count))
    }

    /// Pulls into the back of `room` as much as is sure to fit in the front once encoded.
    #[inline(never)]
    fn fill(&mut self, room: &mut [u8], source: &mut impl Source) -> Result<Option<usize>> {
        let wanted = room.len().saturating_sub(CARRY) / (GROWTH + 1);
        let start = room.len() - wanted;
        match source.pull(room.after_mut(start))? {
            Pull::Bytes(0) | Pull::NotYet => Ok(None),
            Pull::Bytes(count) if count > wanted => {
                Err(error!(Misuse, "the source overran its buffer"))
            }
            pull => {
                let count = if let Pull::Bytes(count) = pull { count } else { 0 };
                self.encode(room.head_mut(start + count), start).map(Some).ok_or(not_utf8())
            }
        }
    }

    /// Encodes what was carried and the bytes from `start` on, to the front of `room`. No bytes
    /// mean the end. Gives `None` if they are not UTF-8.
    #[inline(never)]
    fn encode(&mut self, room: &mut [u8], start: usize) -> Option<usize> {
        let has_ended = start == room.len();
        let (output, input) = room.split_at_mut_checked(start - usize::from(self.carried))?;
        input.fill_from(self.carry.get(..self.carried.into())?);
        let mut writer = Writer::new(output);
        let rest = input.get((self.filling?.put)(&mut writer, input, has_ended)?..)?;
        self.carried = self.carry.fill_from(rest) as u8;
        if has_ended {
            (self.filling, self.is_filled) = (None, true);
        }
        (rest.len() <= if has_ended { 0 } else { CARRY }).then_some(writer.length())
    }
}

const fn not_utf8() -> Error {
    error!(InvalidValue, "the streamed text is not UTF-8")
}
