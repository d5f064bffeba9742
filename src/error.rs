//! The one error type of the crate's operations. (A bad input line is a [`Fault`] instead.)
//!
//! [`Fault`]: crate::rpc::Fault

use core::fmt;

/// The result of an operation that can fail with an [`Error`].
pub type Result<T = (), E = Error> = core::result::Result<T, E>;

/// What went wrong, for a program to act on. [`Error`]'s `Display` gives the cause in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Text that should be JSON is not; see [`Error::offset`].
    InvalidJson,
    /// A required member is absent.
    Missing,
    /// A value has another type than the one asked for.
    WrongType,
    /// A value has the right type but cannot be used: out of range, not finite, not base64, a
    /// lone surrogate.
    InvalidValue,
    /// The value was taken out of a line that was too long, and only a stub remains. See
    /// [`Error::stub`] and [`Spill`](crate::frame::Spill).
    Spilled,
    /// A buffer is too small; see [`Error::needed`].
    Overflow,
    /// Another message is still being sent. Nothing has changed: send what is pending, and try
    /// again.
    Busy,
    /// A table whose size the caller chose has no free entry.
    Full,
    /// The call has ended, was cancelled, or belongs to an earlier connection.
    Stale,
    /// The revision in use, or the peer's capabilities, do not allow this.
    Unsupported,
    /// The API was used in a way that it does not allow, such as deferring a call twice.
    Misuse,
    /// The application's own failure, made with [`Error::failed`].
    Failed,
}

/// A kind with its wording. Each lives where it is raised, so unused wordings cost no flash.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Cause {
    pub(crate) kind: ErrorKind,
    pub(crate) text: &'static str,
}

/// Makes a constant [`Cause`] from a kind and a text.
macro_rules! cause {
    ($kind:ident, $text:expr) => {
        const { &$crate::error::Cause { kind: $crate::ErrorKind::$kind, text: $text } }
    };
}

/// Makes an [`Error`] from a kind and a constant text.
macro_rules! error {
    ($kind:ident, $text:expr) => {
        $crate::Error::new($crate::error::cause!($kind, $text))
    };
}
pub(crate) use {cause, error};

/// Why an operation failed. It is `Copy` and holds only constant text, so it needs no heap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Error {
    cause: &'static Cause,
    /// The member at fault or, for [`ErrorKind::Failed`], the whole message.
    subject: Option<&'static str>,
    /// An offset, a size or a stub's address, by kind.
    number: usize,
}

impl Error {
    pub(crate) const fn new(cause: &'static Cause) -> Self {
        Self { cause, subject: None, number: 0 }
    }

    /// Makes an error for a failure of your own. If a tool's handler returns it, `message` reaches
    /// the model as an `isError` result.
    pub const fn failed(message: &'static str) -> Self {
        Self { subject: Some(message), ..error!(Failed, "") }
    }

    pub(crate) const fn overflow(needed: usize) -> Self {
        error!(Overflow, "the buffer is too small; bytes needed: ").with_number(needed)
    }

    pub(crate) const fn busy() -> Self {
        error!(Busy, "the output is busy")
    }

    pub(crate) const fn with_number(mut self, number: usize) -> Self {
        self.number = number;
        self
    }

    /// Names the member at fault, unless one nearer to the cause is named already.
    pub(crate) const fn in_member(mut self, member: &'static str) -> Self {
        if self.subject.is_none() && !member.is_empty() {
            self.subject = Some(member);
        }
        self
    }

    /// What went wrong.
    pub const fn kind(&self) -> ErrorKind {
        self.cause.kind
    }

    /// The member at fault, where one is known.
    pub fn member(&self) -> Option<&'static str> {
        self.subject.filter(|_| self.kind() != ErrorKind::Failed)
    }

    /// The cause in words, without the member or a number.
    pub fn reason(&self) -> &'static str {
        match self.subject {
            Some(message) if self.kind() == ErrorKind::Failed => message,
            _ => self.cause.text,
        }
    }

    /// For [`ErrorKind::InvalidJson`], the offset of the byte at fault.
    pub fn offset(&self) -> Option<usize> {
        self.number_of(ErrorKind::InvalidJson)
    }

    /// For [`ErrorKind::Overflow`], the size in bytes that would have been enough.
    pub fn needed(&self) -> Option<usize> {
        self.number_of(ErrorKind::Overflow)
    }

    pub(crate) fn number_of(&self, kind: ErrorKind) -> Option<usize> {
        (self.kind() == kind).then_some(self.number)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(member) = self.member() {
            write!(formatter, "`{member}`: ")?;
        }
        formatter.write_str(self.reason())?;
        match self.kind() {
            ErrorKind::InvalidJson => write!(formatter, " at byte {}", self.number),
            ErrorKind::Overflow => write!(formatter, "{}", self.number),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}({self})", self.kind())
    }
}

impl core::error::Error for Error {}
