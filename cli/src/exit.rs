//! The ways in which a command ends, and the exit status of each.

use std::cell::RefCell;
use std::process::ExitCode;
use std::rc::Rc;
use std::{fmt, io};

use crate::terminal;

pub const HELP: &str = "Exit status: 0 success; 1 the tool reported an error, or a capture has \
                        a bad line; 2 usage; 3 protocol or transport failure.";

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// Why a command stopped early. A message may quote a peer: it is escaped when it is shown.
#[derive(Debug)]
pub enum Failure {
    /// The tool reported an error, or a capture has a bad line. The output has said which.
    Reported,
    /// The command line asks for something that cannot be done.
    Usage(String),
    /// The protocol or the transport failed.
    Protocol(String),
    /// Ctrl-C, or a signal to terminate.
    Interrupted,
    /// Whoever read standard output has stopped, as `head` does. That is no fault.
    OutputClosed,
}

impl Failure {
    pub fn usage(message: impl fmt::Display) -> Self {
        Self::Usage(message.to_string())
    }

    pub fn protocol(message: impl fmt::Display) -> Self {
        Self::Protocol(message.to_string())
    }

    /// A failure to write the command's own output.
    pub fn output(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::Protocol(format!("cannot write the output: {error}")),
        }
    }

    pub fn status(&self) -> u8 {
        match self {
            Self::OutputClosed => 0,
            Self::Reported => 1,
            Self::Usage(_) => 2,
            Self::Protocol(_) => 3,
            // What a shell reports for a program that SIGINT ended.
            Self::Interrupted => 130,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Usage(message) | Self::Protocol(message) => message,
            Self::Reported => "an error was reported",
            Self::Interrupted => "interrupted",
            Self::OutputClosed => "standard output was closed",
        })
    }
}

impl std::error::Error for Failure {}

/// The command's own errors say what they concern. One straight from the system comes of writing.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.raw_os_error() {
            Some(_) => Self::output(error),
            None => error.downcast().unwrap_or_else(Self::protocol),
        }
    }
}

/// Keeps the first failure of callbacks that have no way to return one.
#[derive(Clone, Debug, Default)]
pub struct Halt(Rc<RefCell<Option<Failure>>>);

impl Halt {
    pub fn on<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|failure| _ = self.0.borrow_mut().get_or_insert(failure)).ok()
    }

    pub fn is_set(&self) -> bool {
        self.0.borrow().is_some()
    }

    pub fn take(&self) -> Option<Failure> {
        self.0.take()
    }
}

/// Tells the user of a failure, and gives the exit status.
pub fn report(outcome: Result) -> ExitCode {
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    if !matches!(failure, Failure::Reported | Failure::OutputClosed) {
        terminal::note(terminal::ERROR, "error", &failure);
    }
    failure.status().into()
}
