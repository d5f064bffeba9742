//! A server that runs as a child process.
//!
//! It leads a process group of its own. So Ctrl-C reaches this command alone, which can cancel its
//! call in good order, and what a launcher such as `npx` started in turn ends with it.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::process::{Child, ChildStderr, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{Guard, Link};
use crate::exit::{Failure, Result};
use crate::terminal;

/// The environment variable that holds the bridge's bearer token. No child inherits it.
pub const TOKEN_VARIABLE: &str = "MCPLINE_TOKEN";

/// How long a server has to end after its input closes, and again after SIGTERM.
const GRACE: Duration = Duration::from_secs(2);
/// How long to wait for what should follow at once: an exit status, the last of standard error.
const MOMENT: Duration = Duration::from_millis(500);

/// The process ids of the children that have not been shut down.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// Kills every child at once, for a process that is about to exit without dropping its links.
pub fn kill_children() {
    lock(&RUNNING).iter().for_each(|&leader| _ = group::kill(leader));
}

pub(super) fn open(program: &OsStr, arguments: &[OsString]) -> Result<Link> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
    command.env_remove(TOKEN_VARIABLE);
    if io::stderr().is_terminal() {
        command.stderr(Stdio::piped());
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn().map_err(|error| {
        Failure::protocol(format_args!("cannot start `{}`: {error}", program.display()))
    })?;
    lock(&RUNNING).push(child.id());
    let input = Input(Arc::new(Mutex::new(child.stdin.take())));
    let reader = Box::new(child.stdout.take().expect("standard output is piped"));
    let relay = child.stderr.take().map(|stderr| thread::spawn(|| relay(stderr)));
    let writer = Box::new(input.clone());
    Ok(Link { reader, writer, guard: Box::new(Process { child, input, relay }) })
}

/// Copies the child's standard error to a terminal, made harmless.
fn relay(stderr: ChildStderr) {
    const LONGEST_LINE: u64 = 64 << 10;
    let (mut stderr, mut line) = (BufReader::new(stderr), Vec::new());
    while let Ok(1..) = stderr.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line) {
        if !line.ends_with(b"\n") {
            line.push(b'\n');
        }
        terminal::to_stderr(|output| output.write_all(&line));
        line.clear();
    }
}

/// The child's standard input, which the guard can close whoever holds the writer.
#[derive(Clone)]
struct Input(Arc<Mutex<Option<ChildStdin>>>);

impl Input {
    /// Does nothing while a write is under way.
    fn try_close(&self) {
        if let Ok(mut input) = self.0.try_lock() {
            *input = None;
        }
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

struct Process {
    child: Child,
    input: Input,
    relay: Option<JoinHandle<()>>,
}

impl Process {
    fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }
}

impl Guard for Process {
    fn has_ended(&mut self) -> bool {
        self.has_exited()
    }

    fn fate(&mut self) -> String {
        wait_until(MOMENT, || self.has_exited());
        match self.child.try_wait().ok().flatten().map(|status| (status, status.code())) {
            Some((_, Some(code))) => format!("exited with status {code}"),
            Some((status, None)) => format!("exited on {status}"),
            None => "closed its output".into(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let leader = self.child.id();
        wait_until(GRACE, || {
            self.input.try_close();
            self.has_exited()
        });
        if group::terminate(leader)
            && !wait_until(GRACE, || self.has_exited() && !group::exists(leader))
        {
            group::kill(leader);
        }
        // Neither can fail but for a child that has ended already.
        _ = self.child.kill();
        _ = self.child.wait();
        lock(&RUNNING).retain(|&other| other != leader);
        wait_until(MOMENT, || self.relay.as_ref().is_none_or(JoinHandle::is_finished));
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

/// Signals for the process group that a child leads. Each says whether it had any member.
#[cfg(unix)]
mod group {
    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    fn pid(leader: u32) -> Option<Pid> {
        Pid::from_raw(leader.try_into().ok()?)
    }

    pub fn exists(leader: u32) -> bool {
        pid(leader).is_some_and(|pid| test_kill_process_group(pid).is_ok())
    }

    pub fn terminate(leader: u32) -> bool {
        pid(leader).is_some_and(|pid| kill_process_group(pid, Signal::TERM).is_ok())
    }

    pub fn kill(leader: u32) -> bool {
        pid(leader).is_some_and(|pid| kill_process_group(pid, Signal::KILL).is_ok())
    }
}

/// Without process groups, only the child itself can be ended.
#[cfg(not(unix))]
mod group {
    pub use {exists as kill, exists as terminate};

    pub fn exists(_leader: u32) -> bool {
        false
    }
}
