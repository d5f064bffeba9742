//! Numbered results, and their texts.

use core::ffi::c_char;

use mcpline::{Error, ErrorKind, foreign};

/// The result of a function: `MCPLINE_OK`, or one of the negative codes defined after it. Later
/// versions may add codes.
pub type mcpline_status = i32;

/// Success.
pub const MCPLINE_OK: mcpline_status = 0;
/// A pointer is null or misaligned, or buffers that must be separate overlap.
pub const MCPLINE_BAD_POINTER: mcpline_status = -1;
/// A state block is too short, was never initialised, has been moved, or is of another type; or a
/// `mcpline_call` is used after its handler has returned.
pub const MCPLINE_BAD_STATE: mcpline_status = -2;
/// A state block was used from inside one of its own callbacks.
pub const MCPLINE_REENTERED: mcpline_status = -3;
/// Text is not UTF-8.
pub const MCPLINE_NOT_UTF8: mcpline_status = -4;
/// Text that should be JSON is not.
pub const MCPLINE_INVALID_JSON: mcpline_status = -5;
/// What was asked for is not there: a member, the next item, the next message or the next event.
pub const MCPLINE_MISSING: mcpline_status = -6;
/// A value has another type than the one asked for.
pub const MCPLINE_WRONG_TYPE: mcpline_status = -7;
/// A value has the right type but cannot be used, such as a number that is out of range.
pub const MCPLINE_INVALID_VALUE: mcpline_status = -8;
/// The value cannot be read, because it was dropped from the line buffer or passed on in pieces.
pub const MCPLINE_SPILLED: mcpline_status = -9;
/// A buffer is too small.
pub const MCPLINE_OVERFLOW: mcpline_status = -10;
/// The output is in use. Nothing has changed: send what is pending, and try again.
pub const MCPLINE_BUSY: mcpline_status = -11;
/// An array that you gave, such as the slots, has no free entry.
pub const MCPLINE_FULL: mcpline_status = -12;
/// The call has ended, was cancelled, or belongs to an earlier connection.
pub const MCPLINE_STALE: mcpline_status = -13;
/// The revision in use, or the peer's capabilities, do not allow this.
pub const MCPLINE_UNSUPPORTED: mcpline_status = -14;
/// Functions were called in an order that has no meaning.
pub const MCPLINE_MISUSE: mcpline_status = -15;
/// A general failure, for your own callbacks to return.
pub const MCPLINE_FAILED: mcpline_status = -16;
/// An HTTP request breaks a rule. The `mcpline_refusal` says how to answer it.
pub const MCPLINE_REFUSED: mcpline_status = -17;

/// Returns a description of `status`. It is a constant string, and never null.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_status_text(status: mcpline_status) -> *const c_char {
    let text = match status {
        MCPLINE_OK => c"success",
        MCPLINE_BAD_POINTER => c"a pointer is null or misaligned, or buffers overlap",
        MCPLINE_BAD_STATE => c"the state block is too short, not initialised, moved or expired",
        MCPLINE_REENTERED => c"the state block was used from inside its own callback",
        MCPLINE_NOT_UTF8 => c"the text is not UTF-8",
        MCPLINE_INVALID_JSON => c"the text is not JSON",
        MCPLINE_MISSING => c"what was asked for is not there",
        MCPLINE_WRONG_TYPE => c"the value has the wrong type",
        MCPLINE_INVALID_VALUE => c"the value cannot be used",
        MCPLINE_SPILLED => c"the value did not fit in the line buffer",
        MCPLINE_OVERFLOW => c"a buffer is too small",
        MCPLINE_BUSY => c"the output is busy",
        MCPLINE_FULL => c"a table has no free entry",
        MCPLINE_STALE => c"the call has ended",
        MCPLINE_UNSUPPORTED => c"the revision or the peer does not allow this",
        MCPLINE_MISUSE => c"the calls are out of order",
        MCPLINE_FAILED => c"the application failed",
        MCPLINE_REFUSED => c"the HTTP request must be refused",
        _ => c"unknown status",
    };
    text.as_ptr()
}

/// Returns the library's version, such as "0.1.0", as a constant string.
#[unsafe(no_mangle)]
pub extern "C" fn mcpline_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Why a function failed: by a check made here, or with an error that has words of its own.
/// Both are an [`Error`], so that an [`Outcome`] is laid out as the core's results are.
#[derive(Clone, Copy)]
pub(crate) struct Failure(Error);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl From<mcpline_status> for Failure {
    fn from(status: mcpline_status) -> Self {
        Self(foreign::numbered(status as usize))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl Failure {
    /// The cause in words, if there is more to say than the status.
    pub(crate) fn reason(&self) -> &'static str {
        self.0.reason()
    }

    pub(crate) fn status(&self) -> mcpline_status {
        status_of(&self.0)
    }
}

pub(crate) fn status_of(error: &Error) -> mcpline_status {
    if let status @ 1.. = foreign::number(error) {
        return status as mcpline_status;
    }
    match error.kind() {
        ErrorKind::InvalidJson => MCPLINE_INVALID_JSON,
        ErrorKind::Missing => MCPLINE_MISSING,
        ErrorKind::WrongType => MCPLINE_WRONG_TYPE,
        ErrorKind::InvalidValue => MCPLINE_INVALID_VALUE,
        ErrorKind::Spilled => MCPLINE_SPILLED,
        ErrorKind::Overflow => MCPLINE_OVERFLOW,
        ErrorKind::Busy => MCPLINE_BUSY,
        ErrorKind::Full => MCPLINE_FULL,
        ErrorKind::Stale => MCPLINE_STALE,
        ErrorKind::Unsupported => MCPLINE_UNSUPPORTED,
        ErrorKind::Misuse => MCPLINE_MISUSE,
        _ => MCPLINE_FAILED,
    }
}

/// Runs the body of a function that has no state block.
pub(crate) fn attempt(body: impl FnOnce() -> Outcome) -> mcpline_status {
    body().map_or_else(|failure| failure.status(), |()| MCPLINE_OK)
}

pub(crate) fn require(condition: bool, otherwise: mcpline_status) -> Result<(), mcpline_status> {
    if condition { Ok(()) } else { Err(otherwise) }
}
