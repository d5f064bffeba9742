//! Any sequence of messages and operations gives only valid lines (an abandoned stream aside), at
//! most one reply for each request and none for a notification. In the end nothing is owed.

use std::collections::VecDeque;
use std::sync::LazyLock;

use arbitrary::Unstructured;
use mcpline::arbitrary::Generator;
use mcpline::json::Raw;
use mcpline::mcp::{LogLevel, Method, Revision};
use mcpline::server::{Progress, Server, ServerSlot, Subscription};

use super::ledger::Ledger;
use super::script::{Script, Step};
use super::service::{App, SERVICE, URI, act_all, stage};

pub static GENERATOR: LazyLock<Generator> = LazyLock::new(|| {
    let (mut line, mut output) = ([0; 512], [0; 512]);
    let mut server = Server::new(&SERVICE, App::default(), &mut line, &mut output);
    Generator::new().with_flaws().with_lists_of(&mut server)
});

/// A client's side of the link, which sends what a script says.
pub struct Peer<'g> {
    pub generator: &'g Generator,
    pub revision: Revision,
    pub unsent: VecDeque<u8>,
    pub ledger: Ledger,
    last_id: u64,
}

impl<'g> Peer<'g> {
    /// It has queued its opening, as far as `opening` lines of it.
    pub fn new(generator: &'g Generator, revision: Revision, opening: usize) -> Self {
        let initialize = format!(
            r#"{{"jsonrpc":"2.0","id":0,"method":"initialize","params":{{"protocolVersion":"{revision}","capabilities":{{"roots":{{}},"elicitation":{{}}}}}}}}"#
        );
        let lines = [&*initialize, r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#];
        let unsent = lines.iter().take(opening).flat_map(|it| it.bytes().chain([b'\n'])).collect();
        Self { generator, revision, unsent, ledger: Ledger::default(), last_id: 0 }
    }

    /// Queues a message, a batch, or an answer to a request of the server's.
    pub fn say(&mut self, script: &mut Script<'_>) {
        let count = match script.byte() {
            248.. => 3,
            232.. => 2,
            _ => 1,
        };
        let mut lines: Vec<_> = (0..count).map(|_| self.message(script)).collect();
        if count > 1 {
            lines.iter_mut().for_each(|line| _ = line.pop());
            lines = vec![b"[".into(), lines.join(&b','), b"]\n".into()];
        }
        self.unsent.extend(lines.concat());
    }

    fn message(&mut self, script: &mut Script<'_>) -> Vec<u8> {
        let (choice, recent) =
            (script.byte(), self.last_id.saturating_sub(u64::from(script.byte() % 4)));
        let requests = &self.ledger.requests;
        let asked = script.pick(&requests[requests.len().saturating_sub(3)..]);
        let (generator, revision, data) = (self.generator, self.revision, &mut script.0);
        self.last_id += 1;
        let method = match (choice % 16, asked) {
            (0..3, Some((id, method))) => {
                return generator.response(data, revision, method, id).unwrap().as_bytes().into();
            }
            (3, _) => {
                let line = generator.request(data, revision, Method::Cancelled, recent);
                return line.unwrap().as_bytes().into();
            }
            (4..7, _) => data.arbitrary().unwrap(),
            (7, _) => Method::ReadResource,
            (8, _) => Method::GetPrompt,
            (9, _) if revision.is_stateless() => Method::Listen,
            (9, _) => Method::Subscribe,
            _ => Method::CallTool,
        };
        let id = if choice >= 240 { recent } else { self.last_id };
        generator.request(data, revision, method, id).unwrap().as_bytes().into()
    }
}

struct World<'a> {
    server: Server<'a, App>,
    peer: Peer<'a>,
    now: u64,
}

impl World<'_> {
    fn feed(&mut self, most: usize) -> bool {
        let bytes = self.peer.unsent.make_contiguous();
        let count = self.server.feed(&bytes[..most.min(bytes.len())]);
        self.peer.ledger.received(&bytes[..count]);
        self.peer.unsent.drain(..count).count() > 0
    }

    fn take(&mut self, most: usize) -> bool {
        let pending = self.server.pending();
        let count = pending.len().min(most);
        self.peer.ledger.sent(&pending[..count]);
        self.server.sent(count);
        count > 0
    }

    fn flow(&mut self) {
        // A request that is deferred gives no output, and frees the server for more input.
        while self.feed(usize::MAX) | self.take(usize::MAX) | self.feed(usize::MAX) {}
    }

    fn operate(&mut self, operation: u8, script: &mut Script<'_>) {
        let tickets = &self.server.state().tickets;
        let ticket = script.pick(&tickets[tickets.len().saturating_sub(4)..]);
        let amount = script.byte();
        match (operation % 32, ticket) {
            (0..3, _) => _ = self.feed(usize::from(amount) * 2),
            (3..6, _) => _ = self.take(amount.into()),
            (6 | 7, _) => self.flow(),
            (8..11, Some(ticket)) => {
                let was_waiting = self.server.is_waiting(ticket);
                let actions = [amount, script.byte()];
                let outcome = self.server.finish(ticket, |app, call| act_all(app, call, actions));
                assert_eq!(self.server.is_waiting(ticket), was_waiting && outcome.is_err());
                assert!(was_waiting || outcome.is_err(), "a stale ticket was finished");
            }
            (11, Some(it)) => _ = self.server.progress(it, Progress::steps(amount.into(), None)),
            (12, _) => _ = self.server.log(ticket, LogLevel::Error, "fuzz", &amount),
            (13, _) => self.server.state().is_stalled = amount % 2 == 1,
            (14, _) => match amount % 8 {
                0 => self.server.changes().tools(),
                1 => self.server.changes().prompts(),
                2 => self.server.changes().resources(),
                3 => self.server.changes().resource_updated(URI),
                4 => self.server.end_subscriptions(),
                5 => _ = self.server.ping(),
                6 => _ = self.server.notify("notifications/own", &Raw("{}")),
                _ => self.tick(script.byte().into()),
            },
            (15, _) if amount >= 224 => {
                self.server.reset();
                self.peer = Peer::new(&GENERATOR, self.peer.revision, 2);
            }
            (15, _) if amount >= 160 => self.peer.revision = script.0.arbitrary().unwrap(),
            (16, _) if amount >= 192 => {
                if self.server.input_lost().is_ok() {
                    self.peer.ledger.input_lost();
                }
            }
            (16..20, _) => self.peer.say(script),
            _ => {
                self.peer.say(script);
                self.flow();
            }
        }
    }

    fn tick(&mut self, elapsed: u64) {
        self.now += elapsed;
        self.server.tick(self.now);
    }

    /// Lets everything that is under way come to its end.
    fn wind_down(&mut self) {
        self.server.state().is_stalled = false;
        self.flow();
        assert_eq!(self.peer.unsent.len(), 0, "the server takes no more input");
        self.server.end_input();
        self.peer.ledger.end_of_line();
        for _ in 0..64 {
            self.flow();
            for ticket in std::mem::take(&mut self.server.state().tickets) {
                _ = self.server.finish(ticket, |_, call| call.fail("closing"));
                self.flow();
            }
            self.server.end_subscriptions();
            self.tick(1000);
            self.flow();
            if self.server.is_idle() {
                return;
            }
        }
        panic!("the server never becomes idle: {:?}", self.server);
    }
}

pub fn check(input: &[u8]) {
    run(input);
}

/// Says how many handlers ran, how many replies came, and how many lines were abandoned.
pub fn run(input: &[u8]) -> [usize; 3] {
    let mut rng = super::settings(input);
    let mut buffer = |sizes: &[usize]| vec![0xFF; *rng.choice(sizes).unwrap()];
    let (mut line, mut output) = (buffer(&[160, 400, 1024, 4096]), buffer(&[64, 101, 256, 1024]));
    let (mut notes, mut uris, mut switches) = (buffer(&[0, 300, 4096]), buffer(&[0, 30, 200]), [0]);
    let mut slots = vec![ServerSlot::EMPTY; rng.usize(..4)];
    let mut subscriptions = vec![Subscription::EMPTY; rng.usize(..3)];
    let server = Server::new(&SERVICE, App::default(), &mut line, &mut output)
        .with_slots(&mut slots)
        .with_notes(&mut notes)
        .with_input_timeout_ms(200)
        .with_switches(&mut switches)
        .with_subscriptions(&mut subscriptions, &mut uris)
        .with_staging(stage);
    let revision = Unstructured::new(&[rng.u8(..)]).arbitrary().unwrap();
    let peer = Peer::new(&GENERATOR, revision, rng.usize(..8));
    let mut world = World { server, peer, now: 0 };

    let mut script = Script::new(input);
    while let Some(step) = script.step() {
        match step {
            Step::Line(line) => world.peer.unsent.extend(line),
            Step::Operation(operation) => world.operate(operation, &mut script),
        }
    }
    world.wind_down();
    let (ledger, app) = (&world.peer.ledger, world.server.state());
    ledger.assert_settled();
    assert!(ledger.abandoned <= app.abandoned, "a line was abandoned silently");
    [app.runs, ledger.replies, ledger.abandoned]
}
