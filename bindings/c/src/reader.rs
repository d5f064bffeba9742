//! Where a streamed string comes from.

use core::ffi::c_void;

use mcpline::frame::{Pull, Source};
use mcpline::{Error, Result};

use crate::status::MCPLINE_BUSY;

/// Gives a streamed string its bytes, as `pread` does: it fills the front of `buffer`, which is
/// lent for the call and never empty, and returns how many bytes it gave. Zero ends the string,
/// `MCPLINE_BUSY` means "none yet, ask again", and any other negative number abandons the message.
/// `offset` is how many it has given before. Text may be cut in the middle of a character.
pub type mcpline_reader = Option<
    unsafe extern "C" fn(context: *mut c_void, offset: u64, buffer: *mut u8, size: usize) -> isize,
>;

#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub(crate) read: mcpline_reader,
    pub(crate) context: *mut c_void,
}

impl Reading {
    pub(crate) fn pull(self, offset: u64, buffer: &mut [u8]) -> Result<Pull> {
        let Some(read) = self.read else { return Ok(Pull::End) };
        // SAFETY: C gave this function with this context, and the buffer is as long as it is told.
        match unsafe { read(self.context, offset, buffer.as_mut_ptr(), buffer.len()) } {
            0 => Ok(Pull::End),
            count @ 1.. => Ok(Pull::Bytes(count.cast_unsigned())),
            status if status == MCPLINE_BUSY as isize => Ok(Pull::NotYet),
            _ => Err(Error::failed("the reader failed")),
        }
    }
}

/// A reader that keeps its own count.
pub(crate) struct Counted(pub(crate) Reading, pub(crate) u64);

impl Source for Counted {
    fn pull(&mut self, buffer: &mut [u8]) -> Result<Pull> {
        let pull = self.0.pull(self.1, buffer)?;
        if let Pull::Bytes(count) = pull {
            self.1 = self.1.wrapping_add(count as u64);
        }
        Ok(pull)
    }
}
