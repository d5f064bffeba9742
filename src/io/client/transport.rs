//! How the blocking client reaches a server.

use std::boxed::Box;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, Command, Stdio};
use std::string::String;
use std::time::{Duration, Instant};
use std::{fmt, format, thread};

/// A way to reach a server.
pub trait Transport {
    /// Opens a link. It is called again, after [`close`](Self::close), if the server exits on the
    /// probe or the application reconnects.
    fn open(&mut self) -> io::Result<Link>;

    /// Ends the link, and with it any read or write that is blocked.
    fn close(&mut self) {}

    /// Once the input has ended: what became of the server, as in "exited with status 1".
    fn fate(&mut self) -> Option<String> {
        None
    }
}

/// The two directions of a byte stream, each of which gets a thread. Both may block; a timeout
/// of either is tried again.
pub struct Link {
    pub(super) reader: Box<dyn Read + Send>,
    pub(super) writer: Box<dyn Write + Send>,
}

impl Link {
    /// A link that reads the server's output from `reader`, and writes its input to `writer`.
    pub fn new(reader: impl Read + Send + 'static, writer: impl Write + Send + 'static) -> Self {
        Self { reader: Box::new(reader), writer: Box::new(writer) }
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Link").finish_non_exhaustive()
    }
}

/// A link that is open already. Opened again, it is at its end.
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

/// A server that runs as a child process, on its standard input and output.
///
/// When the client is done the child's input closes, and two seconds later it is killed.
#[derive(Debug)]
pub struct ChildProcess {
    command: Command,
    child: Option<Child>,
}

impl ChildProcess {
    const GRACE: Duration = Duration::from_secs(2);
    /// How long an exit status may lag behind the end of the output.
    const MOMENT: Duration = Duration::from_millis(500);

    /// A server that `command` starts.
    pub fn new(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Self { command, child: None }
    }

    fn wait(&mut self, limit: Duration) -> Option<std::process::ExitStatus> {
        let (child, start) = (self.child.as_mut()?, Instant::now());
        loop {
            match child.try_wait().ok()? {
                None if start.elapsed() < limit => thread::sleep(Duration::from_millis(2)),
                status => return status,
            }
        }
    }
}

impl Transport for ChildProcess {
    fn open(&mut self) -> io::Result<Link> {
        let child = self.command.spawn().map_err(|error| {
            let program = self.command.get_program().display();
            io::Error::new(error.kind(), format!("cannot start `{program}`: {error}"))
        })?;
        let child = self.child.insert(child);
        let pipes = child.stdout.take().zip(child.stdin.take());
        pipes
            .map(|(output, input)| Link::new(output, input))
            .ok_or(io::ErrorKind::BrokenPipe.into())
    }

    fn close(&mut self) {
        self.wait(Self::GRACE);
        if let Some(mut child) = self.child.take() {
            // Neither can fail but for a child that has ended already.
            _ = child.kill();
            _ = child.wait();
        }
    }

    fn fate(&mut self) -> Option<String> {
        let status = self.wait(Self::MOMENT)?;
        Some(match status.code() {
            Some(code) => format!("exited with status {code}"),
            None => format!("exited on {status}"),
        })
    }
}
