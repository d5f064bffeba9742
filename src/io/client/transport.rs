//! How the blocking client reaches a server.

use std::boxed::Box;
use std::fmt;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::string::String;

/// A way for a [`Client`](super::Client) to reach a server. [`ChildProcess`](super::ChildProcess),
/// [`TcpStream`] and [`Link`] implement it.
pub trait Transport {
    /// Opens a byte stream to the server. It is called again, after [`close`](Self::close), if the
    /// application reconnects, or if the server exits when it receives `server/discover`.
    fn open(&mut self) -> io::Result<Link>;

    /// Ends the link, and with it any read or write that is blocked.
    fn close(&mut self) {}

    /// Describes what became of the server after its output ended, as in "exited with status 1",
    /// for use in an error message.
    fn fate(&mut self) -> Option<String> {
        None
    }
}

/// A byte stream to a server, as a reader and a writer. The client gives each a thread, so both may
/// block. A read or a write that times out is tried again.
pub struct Link {
    pub(super) reader: Box<dyn Read + Send>,
    pub(super) writer: Box<dyn Write + Send>,
}

impl Link {
    /// A link that reads the server's output from `reader`, and writes its input to `writer`.
    pub fn new(reader: impl Read + Send + 'static, writer: impl Write + Send + 'static) -> Self {
        Self { reader: Box::new(reader), writer: Box::new(writer) }
    }

    /// The reader and the writer, for a program that moves the bytes itself.
    pub fn into_parts(self) -> (Box<dyn Read + Send>, Box<dyn Write + Send>) {
        (self.reader, self.writer)
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Link").finish_non_exhaustive()
    }
}

/// A link is its own transport. It can be opened only once: after that, it gives a link whose input
/// has ended.
impl Transport for Link {
    fn open(&mut self) -> io::Result<Link> {
        Ok(std::mem::replace(self, Self::new(io::empty(), io::sink())))
    }
}

impl Transport for TcpStream {
    fn open(&mut self) -> io::Result<Link> {
        self.set_nodelay(true)?;
        Ok(Link::new(self.try_clone()?, self.try_clone()?))
    }

    fn close(&mut self) {
        // It fails only if the peer has closed it first.
        _ = self.shutdown(Shutdown::Both);
    }
}
