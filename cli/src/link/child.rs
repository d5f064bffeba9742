//! A server that runs as a child process. The library's [`ChildProcess`] starts and stops it.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, IsTerminal, PipeReader, PipeWriter, Read, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak, mpsc};
use std::thread;
use std::time::Duration;

use mcpline::io::{ChildProcess, Transport};

use super::{Guard, Link};
use crate::exit::{Failure, Result};
use crate::terminal;

/// The environment variable that holds the bridge's bearer token. No child inherits it.
pub const TOKEN_VARIABLE: &str = "MCPLINE_TOKEN";

/// How long the last of a child's standard error may take.
const MOMENT: Duration = Duration::from_millis(500);

type Killer = dyn Fn() + Send + Sync;

/// What kills each child that has not been shut down.
static RUNNING: Mutex<Vec<Weak<Killer>>> = Mutex::new(Vec::new());

/// What a child is started with, besides its command.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// Laid over this process's own.
    pub environment: Vec<(String, String)>,
    pub folder: Option<PathBuf>,
    /// Takes the child's standard error, which otherwise passes through.
    pub stderr: Option<Arc<PipeWriter>>,
}

/// Kills every child at once, for a process that is about to exit without dropping its links.
pub fn kill_children() {
    let running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    running.iter().filter_map(Weak::upgrade).for_each(|kill| kill());
}

pub(super) fn open(program: &OsStr, arguments: &[OsString], launch: &Launch) -> Result<Link> {
    start(program, arguments, launch).map_err(Failure::protocol)
}

fn start(program: &OsStr, arguments: &[OsString], launch: &Launch) -> io::Result<Link> {
    let mut command = ChildProcess::command(program);
    command.args(arguments).env_remove(TOKEN_VARIABLE).envs(launch.environment.iter().cloned());
    if let Some(folder) = &launch.folder {
        command.current_dir(folder);
    }
    let (relaying, relayed) = mpsc::channel();
    if let Some(stderr) = &launch.stderr {
        command.stderr(stderr.try_clone()?);
    } else if io::stderr().is_terminal() {
        let (reader, writer) = io::pipe()?;
        command.stderr(writer);
        thread::spawn(move || relay(reader, relaying));
    }
    let mut child = ChildProcess::new(command);
    let (reader, writer) = child.open()?.into_parts();
    let killer: Arc<Killer> = Arc::new(child.killer());
    let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    running.retain(|other| other.strong_count() > 0);
    running.push(Arc::downgrade(&killer));
    Ok(Link { reader, writer, guard: Box::new(Process { child: Some(child), killer, relayed }) })
}

/// Copies the child's standard error to a terminal, made harmless.
fn relay(stderr: PipeReader, _until_done: mpsc::Sender<()>) {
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

struct Process {
    child: Option<ChildProcess>,
    killer: Arc<Killer>,
    /// It is disconnected once all of the child's standard error has been shown.
    relayed: mpsc::Receiver<()>,
}

impl Guard for Process {
    fn fate(&mut self) -> String {
        self.child.as_mut().and_then(Transport::fate).unwrap_or("closed its output".into())
    }

    fn kill(&mut self) {
        (self.killer)();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // This stops the child, and closes our own copy of its standard error.
        self.child = None;
        _ = self.relayed.recv_timeout(MOMENT);
    }
}
