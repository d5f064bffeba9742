//! A server that runs as a child process: how it is started, found dead, and stopped.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::string::String;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::vec::Vec;
use std::{format, thread, vec};

use super::{Link, Transport};
use crate::bytes::Clamped;

/// How long a server has to end after its input closes, and again after SIGTERM.
const GRACE: Duration = Duration::from_secs(2);
/// How long an exit status may lag behind the end of the output, or the reverse.
const MOMENT: Duration = Duration::from_millis(500);
/// How often a quiet child is asked whether it has exited.
const HEARTBEAT: Duration = Duration::from_millis(100);
/// More than a pipe and the chunks in transit can hold of what a child wrote before it exited.
const LAST_OUTPUT: usize = 2 << 20;
const CHUNK: usize = 64 << 10;

/// A server that runs as a child process, on its standard input and output.
///
/// The child leads a process group of its own, so Ctrl-C at a terminal does not reach it, and what
/// a launcher such as `npx` has started ends with it. The link ends when the child exits, even if
/// another process keeps its output open.
///
/// To stop it, its input is closed. If it is still there two seconds later its group gets SIGTERM,
/// and after two more SIGKILL; its output is read all the while. Windows has no SIGTERM, so there
/// the child and its descendants are ended after the first two seconds.
#[derive(Debug)]
pub struct ChildProcess {
    command: Command,
    running: Option<Running>,
}

impl ChildProcess {
    /// A server that `command` starts.
    pub fn new(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        group::lead(&mut command);
        Self { command, running: None }
    }

    /// A command for `program`, which is looked for as a shell would. On Windows, [`Command::new`]
    /// finds only an `.exe`, and this also finds a launcher such as `npx.cmd`.
    pub fn command(program: impl AsRef<OsStr>) -> Command {
        #[cfg(windows)]
        if let Ok(path) = which::which(&program) {
            return Command::new(path);
        }
        Command::new(program)
    }

    /// A function that kills the running child and its group at once, from any thread. It serves a
    /// program that must exit without closing its client, and does nothing once the link is closed.
    pub fn killer(&self) -> impl Fn() + Send + Sync + use<> {
        let child = self.running.as_ref().map(|running| Arc::downgrade(&running.child));
        move || {
            if let Some(child) = child.as_ref().and_then(|child| child.upgrade()) {
                kill(&child);
            }
        }
    }
}

impl Transport for ChildProcess {
    fn open(&mut self) -> io::Result<Link> {
        let mut child = self.command.spawn().map_err(|error| {
            let program = self.command.get_program().display();
            io::Error::new(error.kind(), format!("cannot start `{program}`: {error}"))
        })?;
        let (input, pipe) = (Arc::new(Mutex::new(child.stdin.take())), child.stdout.take());
        let running = Running { child: Arc::new(Mutex::new(child)), input: Input(input.clone()) };
        let output = Output::start(pipe.ok_or(io::ErrorKind::BrokenPipe)?, &running)?;
        self.running = Some(running);
        Ok(Link::new(output, Input(input)))
    }

    fn close(&mut self) {
        self.running = None;
    }

    fn fate(&mut self) -> Option<String> {
        let child = &self.running.as_ref()?.child;
        wait_until(MOMENT, || status(child).is_some());
        let status = status(child)?;
        Some(match status.code() {
            Some(code) => format!("exited with status {code}"),
            None => format!("exited on {status}"),
        })
    }
}

/// Dropping it stops the child.
#[derive(Debug)]
struct Running {
    child: Arc<Mutex<Child>>,
    input: Input,
}

impl Drop for Running {
    fn drop(&mut self) {
        let (leader, has_exited) = (lock(&self.child).id(), || status(&self.child).is_some());
        wait_until(GRACE, || {
            self.input.try_close();
            has_exited()
        });
        let has_ended = match group::terminate(leader) {
            true => wait_until(GRACE, || has_exited() && !group::exists(leader)),
            false => has_exited(),
        };
        if !has_ended {
            kill(&self.child);
        }
        _ = lock(&self.child).wait();
    }
}

fn kill(child: &Mutex<Child>) {
    let mut child = lock(child);
    group::kill(child.id());
    // The child may have left its group. This fails only if it has ended.
    _ = child.kill();
}

fn status(child: &Mutex<Child>) -> Option<ExitStatus> {
    lock(child).try_wait().ok().flatten()
}

/// The child's standard input. The link's writer and [`Running`] each hold it, and either closes it.
#[derive(Debug)]
struct Input(Arc<Mutex<Option<ChildStdin>>>);

impl Input {
    /// Does nothing while a write is under way.
    fn try_close(&self) {
        if let Ok(mut input) = self.0.try_lock() {
            *input = None;
        }
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        self.try_close();
    }
}

impl Write for Input {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The child's standard output, which ends with the child.
struct Output {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: io::Cursor<Vec<u8>>,
    child: std::sync::Weak<Mutex<Child>>,
    /// Once the child has exited: how much longer to wait for its last output, and how much more
    /// to take. What comes beyond either is some other process's.
    allowance: Option<(Duration, usize)>,
}

impl Output {
    /// A thread reads the pipe to its end, also once nobody wants what it reads: a server that
    /// logs while it saves its state must not meet a broken pipe.
    fn start(mut pipe: ChildStdout, running: &Running) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(1);
        thread::Builder::new().name("mcpline child".into()).spawn(move || {
            let mut buffer = vec![0; CHUNK];
            loop {
                match pipe.read(&mut buffer) {
                    Ok(0) => return,
                    Ok(count) => _ = sender.send(Ok(buffer.head(count).to_vec())),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return drop(sender.send(Err(error))),
                }
            }
        })?;
        let child = Arc::downgrade(&running.child);
        Ok(Self { chunks, chunk: io::Cursor::default(), child, allowance: None })
    }

    fn next_chunk(&mut self) -> io::Result<Vec<u8>> {
        while self.allowance.is_none() {
            if self.child.upgrade().is_none_or(|child| status(&child).is_some()) {
                self.allowance = Some((MOMENT, LAST_OUTPUT));
                break;
            }
            match self.chunks.recv_timeout(HEARTBEAT) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.unwrap_or(Ok(Vec::new())),
            }
        }
        let Some((time, bytes @ 1..)) = &mut self.allowance else { return Ok(Vec::new()) };
        let start = Instant::now();
        let chunk = self.chunks.recv_timeout(*time).unwrap_or(Ok(Vec::new()))?;
        (*time, *bytes) = (time.saturating_sub(start.elapsed()), bytes.saturating_sub(chunk.len()));
        Ok(chunk)
    }
}

impl Read for Output {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.chunk = io::Cursor::new(self.next_chunk()?);
        }
        self.chunk.read(buffer)
    }
}

/// Says whether `is_done` came true within `limit`.
fn wait_until(limit: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_done() {
        if start.elapsed() >= limit {
            return false;
        }
        thread::sleep((start.elapsed() / 8).max(Duration::from_micros(200)));
    }
    true
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The process group that a child leads.
#[cfg(unix)]
mod group {
    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    pub(super) fn lead(command: &mut std::process::Command) {
        std::os::unix::process::CommandExt::process_group(command, 0);
    }

    fn pid(leader: u32) -> Option<Pid> {
        Pid::from_raw(leader.try_into().ok()?)
    }

    pub(super) fn exists(leader: u32) -> bool {
        pid(leader).is_some_and(|pid| test_kill_process_group(pid).is_ok())
    }

    /// Says whether the group had a member to ask.
    pub(super) fn terminate(leader: u32) -> bool {
        pid(leader).is_some_and(|pid| kill_process_group(pid, Signal::TERM).is_ok())
    }

    pub(super) fn kill(leader: u32) {
        _ = pid(leader).map(|pid| kill_process_group(pid, Signal::KILL));
    }
}

/// Without signals, a child and its descendants can only be killed.
#[cfg(not(unix))]
mod group {
    use std::process::{Command, Stdio};
    use std::string::ToString;

    pub(super) fn lead(_command: &mut Command) {
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(
                _command,
                CREATE_NEW_PROCESS_GROUP,
            );
        }
    }

    pub(super) fn exists(_leader: u32) -> bool {
        false
    }

    pub(super) fn terminate(_leader: u32) -> bool {
        false
    }

    pub(super) fn kill(leader: u32) {
        let mut taskkill = Command::new("taskkill");
        taskkill.args(["/F", "/T", "/PID", &leader.to_string()]);
        _ = taskkill.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    }
}
