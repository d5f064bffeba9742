//! Where a streamed string comes from.

use core::ffi::c_void;

use mcpline::frame::{Pull, Source};
use mcpline::{Error, Result};

use crate::status::MCPLINE_BUSY;

/// A function of yours that supplies a streamed string, as `pread` would. `offset` is the number of
/// bytes that it has supplied so far. It puts up to `size` more in `buffer`, and returns how many.
/// `size` is never zero, and `buffer` is valid only during the call. Text may be cut in the middle
/// of a character.
///
/// Return zero to end the string, `MCPLINE_BUSY` to be asked again later, or any other negative
/// number to abandon the message.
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
