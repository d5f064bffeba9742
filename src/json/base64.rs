//! Standard base64 (RFC 4648), a few bytes at a time.
//!
//! The usual crates cannot resume in mid-group without `std`, and link tables and panics that
//! firmware has no room for.

use crate::error::{Error, Result, error};

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Encodes one to three bytes, with padding.
#[inline]
pub(super) fn encode_group(bytes: &[u8]) -> [u8; 4] {
    let byte = |index| u32::from(bytes.get(index).copied().unwrap_or(0));
    let bits = byte(0) << 16 | byte(1) << 8 | byte(2);
    core::array::from_fn(|index| match ALPHABET.get((bits >> (18 - 6 * index)) as usize & 63) {
        Some(&symbol) if index <= bytes.len() => symbol,
        _ => b'=',
    })
}

pub(crate) const fn invalid() -> Error {
    error!(InvalidValue, "the string is not base64")
}

/// Decodes symbols as they arrive. Padding may be left out, and line breaks are passed over, as
/// MIME encoders write them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Decoder {
    bits: u16,
    /// How many of `bits` are not yet given out: 0, 6, 4 or 2 after as many symbols as 0 to 3.
    count: u8,
    padding: u8,
}

impl Decoder {
    /// Takes a symbol, and gives the byte that it completes.
    #[inline]
    pub(crate) fn push(&mut self, symbol: u8) -> Result<Option<u8>> {
        let sextet = match symbol {
            b'\r' | b'\n' => return Ok(None),
            b'=' if self.count != 6 && self.padding < self.count / 2 => {
                self.padding += 1;
                return Ok(None);
            }
            _ if self.padding > 0 => return Err(invalid()),
            b'A'..=b'Z' => symbol - b'A',
            b'a'..=b'z' => symbol - b'a' + 26,
            b'0'..=b'9' => symbol - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            _ => return Err(invalid()),
        };
        self.bits = self.bits << 6 | u16::from(sextet);
        let completes_byte = self.count > 0;
        self.count = (self.count + 6) % 8;
        Ok(completes_byte.then_some((self.bits >> self.count) as u8))
    }

    /// Checks that the symbols did not end in the middle of a byte, or of their padding.
    pub(crate) fn finish(self) -> Result {
        let is_padded = self.padding == 0 || self.padding == self.count / 2;
        if self.count != 6 && is_padded { Ok(()) } else { Err(invalid()) }
    }
}
