//! Where a streamed string comes from.

use crate::error::Result;

/// What a [`Source`] returns when it is asked for more bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pull {
    /// It has put this many bytes at the front of the buffer. Zero means the same as
    /// [`NotYet`](Self::NotYet).
    Bytes(usize),
    /// It has no bytes for now, and should be asked again later.
    NotYet,
    /// It has no more bytes: the string is complete.
    End,
}

/// Gives the content of a streamed string, a little at a time. No byte is asked for twice, and
/// text may be cut in the middle of a character.
pub trait Source {
    /// Fills the front of `buffer`, which is never empty. An error abandons the message.
    fn pull(&mut self, buffer: &mut [u8]) -> Result<Pull>;
}

impl<F: FnMut(&mut [u8]) -> Result<Pull>> Source for F {
    fn pull(&mut self, buffer: &mut [u8]) -> Result<Pull> {
        self(buffer)
    }
}

impl Pull {
    /// Copies as much of `rest` as fits into `buffer`, or returns [`End`](Self::End) if `rest` is
    /// empty. It serves a source whose remaining bytes are all in memory.
    pub fn from_slice(rest: &[u8], buffer: &mut [u8]) -> Self {
        use crate::bytes::Clamped;
        if rest.is_empty() { Self::End } else { Self::Bytes(buffer.fill_from(rest)) }
    }
}
