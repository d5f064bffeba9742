//! The library's real server behind a simulated UART, on a pseudo-terminal.
//!
//! In each tick, the time of one byte at 115,200 baud, one byte may arrive and one may leave. What
//! arrives waits in a ring until the server takes it, or is lost if the ring is full. The ticks keep
//! to real time when the machine lets them, since the host's own timers are real.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use mcpline::json::Str;
use mcpline::server::{Event, Server, ServerSlot, Service, Subscription, Ticket, Tool, tool};
use rustix::pty::{self, OpenptFlags};
use rustix::termios;

const TICKS_A_SECOND: u64 = 11_520;
/// How many ticks run between two looks at the terminal.
const STEP: u64 = 64;

/// What goes wrong. Each is the mean number of ticks with traffic between two such faults, or 0.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    pub lost_bytes: u64,
    pub logs: u64,
    pub noise: u64,
    pub stalls: u64,
    pub resets: u64,
}

pub const NO_FAULTS: Faults = Faults { lost_bytes: 0, logs: 0, noise: 0, stalls: 0, resets: 0 };

type Damage = fn(&[u8]) -> Vec<u8>;

#[derive(Clone, Copy, Default)]
pub struct Design {
    pub ring: usize,
    pub seed: u64,
    pub faults: Faults,
    /// For how many milliseconds after the first byte the board is deaf, as if that had reset it.
    pub boot_ms: u64,
    /// Rewrites the first line of output that has the word `MARK`.
    pub damage: Option<Damage>,
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ mixed >> 31) % limit
    }

    fn once_in(&mut self, mean: u64) -> bool {
        mean > 0 && self.below(mean) == 0
    }
}

#[derive(Default)]
struct Firmware {
    now: u64,
    /// The processor does nothing but serve the UART's interrupt until this tick.
    busy_until: u64,
    deferred: Vec<(Ticket, u64, String)>,
}

const fn ticks(milliseconds: u64) -> u64 {
    milliseconds * TICKS_A_SECOND / 1000
}

const ECHO: Tool<Firmware> = tool!("echo", "Answers, after blocking", |it: &mut Firmware, call, text: Str, ms: u32 = 0| {
    it.busy_until = it.now + ticks(ms.into());
    call.text(text)
});

const DEFER: Tool<Firmware> =
    tool!("defer", "Answers later", |it: &mut Firmware, call, text: Str, ms: u32| {
        it.deferred.push((call.defer()?, it.now + ticks(ms.into()), text.to_string()));
        Ok(())
    });

const SERVICE: Service<Firmware> =
    Service::new("board", "1").tools(&[ECHO, DEFER]).on_event(|it, event| match event {
        Event::Cancelled(ticket) => it.deferred.retain(|work| work.0 != ticket),
        Event::Initialize(_) => it.deferred.clear(),
        _ => {}
    });

#[derive(Default)]
pub struct Counts {
    /// The bytes that found the ring full, and the faults that were made on purpose.
    pub overrun: AtomicU64,
    pub faults: AtomicU64,
    pub deferred: AtomicU64,
    is_off: AtomicBool,
}

pub struct Board {
    pub port: String,
    pub counts: Arc<Counts>,
    pub terminal: File,
    thread: Option<JoinHandle<()>>,
}

impl Board {
    pub fn new(design: Design) -> Self {
        let near =
            pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        pty::grantpt(&near).and_then(|()| pty::unlockpt(&near)).unwrap();
        rustix::io::ioctl_fionbio(&near, true).unwrap();
        let port = pty::ptsname(&near, []).unwrap().into_string().unwrap();
        let terminal = File::options().read(true).write(true).open(&port).unwrap();
        let mut settings = termios::tcgetattr(&terminal).unwrap();
        settings.make_raw();
        termios::tcsetattr(&terminal, termios::OptionalActions::Now, &settings).unwrap();
        let counts = Arc::<Counts>::default();
        let theirs = Arc::clone(&counts);
        let thread = Some(thread::spawn(move || run(design, near.into(), &theirs)));
        Self { port, counts, terminal, thread }
    }

    /// A real port drops the lock of a host that was killed, on the last close.
    pub fn unlock(&self) {
        termios::ioctl_tiocnxcl(&self.terminal).unwrap();
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.counts.is_off.store(true, SeqCst);
        self.thread.take().unwrap().join().unwrap();
    }
}

fn run(mut design: Design, mut wire: File, counts: &Counts) {
    let (mut line, mut output, mut uris) = ([0; 1024], [0; 1024], [0; 64]);
    let (mut slots, mut subscriptions) = ([ServerSlot::EMPTY; 8], [Subscription::EMPTY; 1]);
    let mut server = Server::new(&SERVICE, Firmware::default(), &mut line, &mut output)
        .with_slots(&mut slots)
        .with_subscriptions(&mut subscriptions, &mut uris);
    let (mut random, Faults { lost_bytes, logs, noise, stalls, resets }) =
        (Random(design.seed), design.faults);
    let mut strikes = |mean| random.once_in(mean) && counts.faults.fetch_add(1, SeqCst) < u64::MAX;
    let (mut ring, mut inserted) = (VecDeque::new(), VecDeque::<u8>::new());
    let (mut boots_at, mut is_at_line_start) = (None, true);
    while !counts.is_off.load(SeqCst) {
        thread::sleep(Duration::from_micros(STEP * 1_000_000 / TICKS_A_SECOND));
        let (mut arrived, mut sent) = ([0; STEP as usize], Vec::new());
        let count = wire.read(&mut arrived).unwrap_or(0);
        for tick in 0..STEP as usize {
            server.state().now += 1;
            let (now, byte) = (server.state().now, arrived[..count].get(tick));
            if byte.is_some() && design.boot_ms > 0 {
                boots_at = Some(now + ticks(std::mem::take(&mut design.boot_ms)));
            }
            match boots_at {
                Some(at) if now < at => continue,
                Some(_) => {
                    (boots_at, inserted) = (None, VecDeque::from(*b"boot: 1.0\r\n\n"));
                }
                None => {}
            }
            match byte.filter(|_| !strikes(lost_bytes)) {
                Some(&byte) if ring.len() < design.ring => ring.push_back(byte),
                Some(_) => _ = counts.overrun.fetch_add(1, SeqCst),
                None => {}
            }
            if now < server.state().busy_until
                || ring.is_empty() && tick % 8 > 0 && is_at_line_start && inserted.is_empty()
            {
                continue;
            }
            let taken = server.feed(ring.make_contiguous());
            ring.drain(..taken);
            finish_what_is_due(&mut server);
            if let Some(damage) = design.damage.filter(|_| is_at_line_start)
                && let Some(line) = server.pending().split_inclusive(|&it| it == b'\n').next()
                && line.windows(4).any(|it| it == b"MARK")
            {
                inserted.extend(damage(line));
                let length = line.len();
                server.sent(length);
                design.damage = None;
            }
            let next = server.pending().first().copied();
            if now < server.state().busy_until {
                continue;
            }
            if let Some(byte) = inserted.pop_front() {
                sent.push(byte);
            } else if let Some(byte) = next {
                server.sent(1);
                is_at_line_start = byte == b'\n';
                sent.extend(Some(byte).filter(|_| !strikes(lost_bytes)));
            }
            if next.is_none() && byte.is_none() {
                continue;
            } else if strikes(logs) {
                inserted.extend(b"I (1204) wifi: connected\r\n");
            } else if is_at_line_start && strikes(noise) {
                inserted.extend(if now % 2 == 0 { b"." } else { b"\xff" });
            } else if strikes(stalls) {
                server.state().busy_until = now + ticks(10 + now % 90);
            } else if strikes(resets) {
                server.reset();
                server.state().deferred.clear();
                ring.clear();
                (boots_at, is_at_line_start) = (Some(now + ticks(now % 300)), true);
            }
        }
        counts.deferred.store(server.state().deferred.len() as u64, SeqCst);
        _ = wire.write_all(&sent);
    }
}

fn finish_what_is_due(server: &mut Server<Firmware>) {
    let now = server.state().now;
    if let Some(index) = server.state().deferred.iter().position(|work| work.1 <= now) {
        let (ticket, _, text) = server.state().deferred[index].clone();
        if server.finish(ticket, |_, call| call.text(text.as_str())).is_ok() {
            server.state().deferred.remove(index);
        }
    }
}
