//! Opens the link under a [`Relay`], feeds it, and opens the link again when that is due.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use mcpline::io::SerialEvent;
use tokio::sync::Notify;
use tokio::task::{self, JoinHandle};
use tokio::time::{self, MissedTickBehavior};

use super::TICK;
use super::outlet::Outlet;
use super::pipe::{ByteWriter, Splitter, read_chunks};
use super::relay::{Relay, Role};
use crate::exit::{Failure, Result};
use crate::link::tap::Tap;
use crate::link::{Guard, Link, Target};
use crate::size::Size;
use crate::terminal;

/// How often a serial line looks at the time while it waits for something.
const SERIAL_TICK: Duration = Duration::from_millis(10);

/// How to reach the server.
#[derive(Clone)]
pub struct Server {
    pub target: Target,
    pub max_size: usize,
    /// How long a call may go without an answer.
    pub timeout: Option<Duration>,
    pub tap: Option<Tap>,
}

impl Server {
    pub fn is_device(&self) -> bool {
        self.target.serial.is_some() || self.target.tcp.is_some()
    }

    pub async fn open(&self) -> Result<Link> {
        let (target, max_size) = (self.target.clone(), Size(self.max_size as u64));
        let link = task::spawn_blocking(move || target.open(max_size));
        let link = link.await.map_err(Failure::protocol)??;
        Ok(match &self.tap {
            Some(tap) => tap.watch(link),
            None => link,
        })
    }
}

/// A relay with its server. Dropping it closes the link, which ends a child.
pub struct Upstream {
    shared: Rc<Shared>,
    task: JoinHandle<()>,
}

struct Shared {
    relay: RefCell<Relay>,
    is_wanted: Notify,
    server: Server,
}

impl Upstream {
    /// A child that lives once, or a device that is reopened whenever it goes away.
    pub fn new(server: Server, link: Link, is_shared: bool) -> Self {
        let role = Role { is_device: server.is_device(), is_shared };
        Self::start(server, role, async move |shared| {
            shared.serve(link, None).await;
            if role.is_device {
                shared.reconnect_forever().await;
            }
        })
    }

    /// A child for stateless clients, which is started on demand and ended after `idle`.
    pub fn on_demand(server: Server, idle: Duration) -> Self {
        Self::start(server, Role { is_device: false, is_shared: true }, async move |shared| {
            loop {
                while !shared.relay.borrow().is_busy() {
                    shared.is_wanted.notified().await;
                }
                match shared.server.open().await {
                    Ok(link) => shared.serve(link, Some(idle)).await,
                    Err(failure) => shared.report_loss(&failure.to_string()),
                }
            }
        })
    }

    fn start(server: Server, role: Role, run: impl AsyncFnOnce(&Shared) + 'static) -> Self {
        let relay = RefCell::new(Relay::new(role, server.timeout));
        let shared = Rc::new(Shared { relay, is_wanted: Notify::new(), server });
        let theirs = Rc::clone(&shared);
        Self { shared, task: task::spawn_local(async move { run(&theirs).await }) }
    }

    /// The relay, which must not be held across an `await`.
    pub fn relay(&self) -> RefMut<'_, Relay> {
        self.shared.is_wanted.notify_one();
        self.shared.relay.borrow_mut()
    }
}

impl Drop for Upstream {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Shared {
    /// Runs one link to its end.
    async fn serve(&self, link: Link, idle: Option<Duration>) {
        let mut guard = Closing(Some(link.guard));
        let (mut chunks, mut buffer) = (read_chunks(link.reader), vec![0; self.server.max_size]);
        let mut splitter = Splitter::new(&mut buffer);
        let outlet = Outlet::new(ByteWriter::new(link.writer), self.server.target.serial_line());
        let is_serial = outlet.is_serial();
        self.relay.borrow_mut().link_opened(outlet);
        let mut ticks = time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let keeps_time = self.poll_serial_line(&mut splitter);
            tokio::select! {
                chunk = chunks.recv() => {
                    let Some(chunk) = chunk else { break };
                    let chunk = self.relay.borrow_mut().outlet().and_then(|it| it.receive(chunk));
                    self.deliver(&chunk.unwrap_or_default(), &mut splitter);
                }
                () = self.is_wanted.notified(), if is_serial => {}
                () = time::sleep(SERIAL_TICK), if keeps_time => {}
                _ = ticks.tick() => {
                    let mut relay = self.relay.borrow_mut();
                    relay.tick();
                    if idle.is_some_and(|idle| relay.has_idled(idle)) {
                        return relay.link_lost("the server was idle");
                    }
                    // Only a child that is started on demand can be replaced.
                    if idle.is_some() && relay.is_stuck() {
                        let reason = "the server was restarted, since it went on with a cancelled reply";
                        terminal::note(terminal::WARNING, "bridge", reason);
                        return relay.replace_server(reason);
                    }
                }
            }
        }
        if is_serial {
            // A last line that lacks its line feed is still with the serial line.
            self.relay.borrow_mut().outlet().and_then(|outlet| outlet.receive(b"\r\n".into()));
            self.poll_serial_line(&mut splitter);
        }
        splitter.finish().into_iter().for_each(|it| self.relay.borrow_mut().take_from_server(it));
        let fate = task::spawn_blocking(move || guard.0.as_mut().map(|guard| guard.fate())).await;
        let noun = if self.server.is_device() { "device" } else { "server" };
        self.report_loss(&format!("the {noun} {}", fate.ok().flatten().unwrap_or_default()));
    }

    fn deliver(&self, bytes: &[u8], splitter: &mut Splitter<'_>) {
        if !bytes.is_empty() {
            let mut relay = self.relay.borrow_mut();
            splitter.split(bytes).into_iter().for_each(|line| relay.take_from_server(line));
        }
    }

    /// Does what a serial line asks for. Says whether it is waiting for a time.
    fn poll_serial_line(&self, splitter: &mut Splitter<'_>) -> bool {
        loop {
            let event = self.relay.borrow_mut().poll_outlet();
            match event {
                Some(SerialEvent::Received(bytes)) => self.deliver(&bytes, splitter),
                Some(SerialEvent::Noise(text)) => {
                    terminal::note(terminal::FAINT, "device", terminal::escape(&text));
                }
                _ => return self.relay.borrow_mut().outlet().is_some_and(|it| it.keeps_time()),
            }
        }
    }

    async fn reconnect_forever(&self) {
        loop {
            time::sleep(TICK).await;
            let mut opening = std::pin::pin!(self.server.open());
            let opened = loop {
                self.relay.borrow_mut().tick();
                if let Ok(opened) = time::timeout(TICK, &mut opening).await {
                    break opened;
                }
            };
            match opened {
                Ok(link) => {
                    terminal::note(terminal::FAINT, "bridge", "the link is open again");
                    self.serve(link, None).await;
                }
                Err(failure) => self.relay.borrow_mut().link_lost(&failure.to_string()),
            }
        }
    }

    fn report_loss(&self, reason: &str) {
        terminal::note(terminal::WARNING, "bridge", reason);
        self.relay.borrow_mut().link_lost(reason);
    }
}

/// Closes a link on another thread, since a child may take seconds to end.
struct Closing(Option<Box<dyn Guard>>);

impl Drop for Closing {
    fn drop(&mut self) {
        let guard = self.0.take();
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn_blocking(|| drop(guard));
        }
    }
}
