//! A client and a server under a seeded schedule of small steps: bytes move in any amounts or not
//! at all, calls are cancelled or time out, sources stall or fail, and the link is replaced.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use mcpline::frame::{Decoder, Encoder, Flow, Pull};
use mcpline::json::{Raw, Streamed, Value, from_fn};
use mcpline::mcp::{Method, Revision};
use mcpline::server::Server;
use mcpline::session::{
    AskId, AskSlot, CallId, ClientEvent, ClientRequest, ClientSession, ClientSlot,
};
use mcpline::session::{Failure, Inbox, Interest, Outcome, Sequel, Stray};
use mcpline::{Error, ErrorKind};

use crate::exchange::CONFIG;
use crate::service::*;

const CALLS: usize = 6;
/// What each direction of the link holds before it blocks.
const PIPE: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// A tool that says its tag.
    Tool(&'static str),
    Download {
        breaks: bool,
    },
    Upload {
        breaks: bool,
    },
    List,
    Listen,
}

const KINDS: &[Kind] = &[
    Kind::Tool("echo"),
    Kind::Tool("defer"),
    Kind::Tool("ask"),
    Kind::Tool("touch"),
    Kind::Download { breaks: false },
    Kind::Download { breaks: true },
    Kind::Upload { breaks: false },
    Kind::Upload { breaks: true },
    Kind::List,
    Kind::Listen,
];

/// One request, with all that it takes to write it again.
#[derive(Clone, Debug)]
struct Job {
    kind: Kind,
    tag: u64,
    /// Most calls have none, so a reply that is lost shows as a call that never ends.
    timeout: Option<u64>,
    sequel: Option<(Sequel<'static>, Option<String>)>,
    responses: Option<String>,
    offset: u64,
    is_sent: bool,
    is_cancelled: bool,
    /// Whether the link was replaced while it was in flight.
    is_cut: bool,
}

impl Job {
    fn repeats(&self) -> u64 {
        2 + self.tag % 12
    }

    fn with_call<T>(
        &self,
        listen: ClientRequest<'_>,
        take: impl FnOnce(&ClientRequest<'_>) -> T,
    ) -> T {
        let arguments = from_fn(|json| {
            match self.kind {
                Kind::Upload { .. } => json.begin_object().member("file", Streamed::Base64),
                Kind::Download { breaks } => {
                    json.begin_object().member("repeats", self.repeats()).member("breaks", breaks)
                }
                _ => json.begin_object().member("tag", self.tag),
            }
            .end();
        });
        let mut call = match self.kind {
            Kind::Tool(name) => ClientRequest::tool(name, &arguments).with_progress(),
            Kind::Download { .. } => ClientRequest::tool("download", &arguments),
            Kind::Upload { .. } => ClientRequest::tool("upload", &arguments),
            Kind::List => ClientRequest::new(Method::ListTools),
            Kind::Listen => listen,
        };
        if let Some((sequel, token)) = &self.sequel {
            call = call
                .following(sequel.with_token(token.as_ref().map(|it| Value::parse(it).unwrap())));
        }
        let responses = self.responses.as_deref().map(Raw);
        call = responses.as_ref().map_or(call, |responses| call.responses(responses));
        take(&self.timeout.map_or(call, |timeout| call.timeout_ms(timeout)))
    }

    fn followed(&self, sequel: Sequel<'_>, responses: Option<String>) -> Self {
        let sequel = Some((sequel.with_token(None), sequel.token().map(|it| it.to_string())));
        Self { sequel, responses, is_sent: false, ..self.clone() }
    }

    fn expected_text(&self) -> Option<String> {
        match self.kind {
            Kind::Tool(_) => Some(self.tag.to_string()),
            Kind::Download { .. } => Some(PATTERN.repeat(self.repeats() as usize)),
            Kind::Upload { .. } => {
                Some(format!("{:?}", Digest::of_pattern(self.repeats()).value()))
            }
            Kind::List | Kind::Listen => None,
        }
    }
}

/// How often each thing happened, over all seeds.
type Tally = BTreeMap<&'static str, u32>;

/// The client's application, which checks every event against what it has done.
#[derive(Default)]
struct Ledger {
    flying: BTreeMap<CallId, Job>,
    queued: VecDeque<Job>,
    asked: Vec<(AskId, &'static str)>,
    tally: Tally,
    /// Whether the server may have had no room for a call.
    is_crowded: bool,
}

impl Ledger {
    fn note(&mut self, event: ClientEvent<'_>) {
        let label = match event {
            ClientEvent::Ended(id, outcome) => {
                let job = self.flying.remove(&id).expect("a call ends only once");
                self.judge(&job, outcome)
            }
            ClientEvent::Progress(id, _) => {
                assert!(self.flying.contains_key(&id));
                "progress"
            }
            ClientEvent::Asked(id, ask) => {
                self.asked.push((id, answer_to(ask.method())));
                "asked"
            }
            ClientEvent::Withdrawn(id) => {
                self.asked.retain(|(other, _)| *other != id);
                "withdrawn"
            }
            ClientEvent::Stray(Stray::Fault(fault)) => {
                assert!(
                    fault.text().ends_with(b" \\!"),
                    "{fault}: {}",
                    fault.text().escape_ascii()
                );
                "abandoned reply"
            }
            ClientEvent::Stray(_) => "late",
            ClientEvent::Listening(..) => "listening",
            ClientEvent::Changed(_) => "changed",
            ClientEvent::Closed(_) | ClientEvent::Restart => panic!("{event:?}"),
            _ => return,
        };
        *self.tally.entry(label).or_default() += 1;
    }

    fn judge(&mut self, job: &Job, outcome: Outcome<'_>) -> &'static str {
        let breaks = job.kind == Kind::Download { breaks: true };
        let may_lack_room =
            self.is_crowded && matches!(job.kind, Kind::Listen | Kind::Tool("defer" | "ask"));
        let (label, is_explained) = match outcome {
            Outcome::Failed(Failure::Cancelled) => ("cancelled", job.is_cancelled),
            _ if job.is_cancelled => ("", false),
            Outcome::Failed(Failure::TimedOut) => ("timed out", job.timeout.is_some()),
            Outcome::Failed(Failure::Closed) => ("cut", job.is_cut),
            Outcome::Failed(Failure::Fault(_) | Failure::Rejected(_)) if breaks => ("broken", true),
            Outcome::Failed(Failure::Rejected(_)) => ("no room", may_lack_room),
            Outcome::Page(_, sequel) => {
                self.queued.push_back(job.followed(sequel, None));
                ("page", true)
            }
            Outcome::InputRequired(input) => {
                let answers =
                    input.asks().map(|(key, ask)| format!("{key:?}:{}", answer_to(ask.method())));
                let responses = format!("{{{}}}", answers.collect::<Vec<_>>().join(","));
                self.queued.push_back(job.followed(input.sequel(), Some(responses)));
                ("round", true)
            }
            Outcome::Complete(result) => {
                let result: serde_json::Value = result.as_value().as_json().parse().unwrap();
                let text = result["content"][0]["text"].as_str();
                match result["isError"] == true {
                    true => ("no room", may_lack_room),
                    false => ("complete", !breaks && text == job.expected_text().as_deref()),
                }
            }
            _ => ("", false),
        };
        assert!(is_explained, "{job:?} ended as {outcome:?}");
        label
    }
}

struct World {
    rng: Rng,
    now: u64,
    session: ClientSession<'static>,
    encoder: Encoder<'static>,
    decoder: Decoder<'static>,
    server: Server<'static, State>,
    to_server: VecDeque<u8>,
    to_client: VecDeque<u8>,
    ledger: Ledger,
}

impl World {
    fn new(seed: u64, revision: Revision) -> Self {
        let mut rng = Rng::with_seed(seed);
        // Half of the clients find the revision by probing.
        let config =
            if rng.bool() { CONFIG.revision(revision) } else { CONFIG.probe_timeout_ms(u64::MAX) };
        let (calls, asks) =
            (vec![ClientSlot::EMPTY; CALLS].leak(), vec![AskSlot::EMPTY; 16].leak());
        Self {
            now: 0,
            session: ClientSession::new(config, calls, asks),
            encoder: Encoder::new(buffer(rng.usize(16..400))),
            decoder: Decoder::new(buffer(2048)),
            server: server(768, rng.usize(256..512)).with_revisions(revision, revision),
            to_server: VecDeque::new(),
            to_client: VecDeque::new(),
            ledger: Ledger { is_crowded: true, ..Ledger::default() },
            rng,
        }
    }

    fn queue(&mut self, kind: Kind, timeout: Option<u64>) {
        let (tag, sequel, responses) = (self.rng.u64(..1_000_000), None, None);
        let (offset, is_sent, is_cancelled, is_cut) = (0, false, false, false);
        let job =
            Job { kind, tag, timeout, sequel, responses, offset, is_sent, is_cancelled, is_cut };
        self.ledger.queued.push_back(job);
    }

    /// Something that a user or the world does.
    fn disturb(&mut self) {
        match self.rng.u32(..1000) {
            0..12 if self.ledger.queued.len() < 3 => {
                let timeout = (self.rng.u32(..4) == 0).then(|| self.rng.u64(..600));
                let kind = KINDS[self.rng.usize(..KINDS.len())];
                self.queue(kind, timeout);
            }
            12..16 => {
                if let Some((&id, job)) = self.rng.choice(&mut self.ledger.flying) {
                    job.is_cancelled |= self.session.cancel(id);
                }
            }
            16 if self.rng.u32(..4) == 0 => self.reconnect(),
            17..22 => _ = self.server.ping(),
            22..60 => self.server.state().is_stalled = self.rng.u32(..4) == 0,
            _ => self.now += 1,
        }
    }

    fn reconnect(&mut self) {
        self.session.reconnect(&mut self.encoder);
        self.ledger.flying.values_mut().for_each(|job| job.is_cut = true);
        self.ledger.asked.clear();
        self.server.reset();
        self.server.state().deferred = Default::default();
        self.decoder.finish();
        self.to_server.clear();
        self.to_client.clear();
    }

    /// One step of either program, or of the link.
    fn step(&mut self) {
        let limit = 1 << self.rng.u32(..8);
        match self.rng.u32(..9) {
            0 => {
                let pending = self.encoder.pending();
                let count = pending.len().min(limit).min(PIPE - self.to_server.len());
                self.to_server.extend(&pending[..count]);
                self.encoder.sent(count);
            }
            1 => {
                let bytes = self.to_server.make_contiguous();
                let count = self.server.feed(&bytes[..limit.min(bytes.len())]);
                self.to_server.drain(..count);
            }
            2 => {
                let pending = self.server.pending();
                let count = pending.len().min(limit).min(PIPE - self.to_client.len());
                self.to_client.extend(&pending[..count]);
                self.server.sent(count);
            }
            3 => self.receive(limit),
            4 => work(&mut self.server, self.rng.usize(..SLOTS)),
            5 => self.start(),
            6 => self.send(),
            7 => self.answer(),
            _ => {
                while let Some(event) = self.session.poll(self.now, &mut self.encoder) {
                    self.ledger.note(event);
                }
            }
        }
    }

    fn receive(&mut self, limit: usize) {
        let chunk: Vec<u8> = self.to_client.drain(..limit.min(self.to_client.len())).collect();
        let mut chunk = &chunk[..];
        while let Some(item) = self.decoder.decode(&mut chunk) {
            let mut inbox = Inbox::new(item);
            while let Some(event) = self.session.receive(&mut inbox) {
                self.ledger.note(event);
            }
        }
    }

    fn listen_call(&self) -> Option<ClientRequest<'static>> {
        self.session.listen(Interest::new().tools().uris(&[URI])).ok()?.next()
    }

    fn start(&mut self) {
        let (Some(listen), Some(job)) = (self.listen_call(), self.ledger.queued.front()) else {
            return;
        };
        match job.with_call(listen, |call| self.session.start(call, self.now)) {
            Ok(id) => {
                let job = self.ledger.queued.pop_front().unwrap();
                assert!(self.ledger.flying.insert(id, job).is_none());
            }
            Err(error) => {
                assert_eq!((error.kind(), self.session.in_flight()), (ErrorKind::Full, CALLS))
            }
        }
    }

    fn send(&mut self) {
        let Some(listen) = self.listen_call() else { return };
        let unsent = self.ledger.flying.iter_mut().filter(|(_, job)| !job.is_sent);
        let Some((&id, job)) = self.rng.choice(unsent.collect::<Vec<_>>()) else { return };
        let (length, mut offset) = (job.repeats() * PATTERN.len() as u64, job.offset);
        let mut source = |buffer: &mut [u8]| {
            if job.kind == (Kind::Upload { breaks: true }) && offset > length / 2 {
                return Err(Error::failed("the source broke"));
            }
            if self.rng.u32(..8) == 0 {
                return Ok(Pull::NotYet);
            }
            let pulled = pattern(length, offset, buffer);
            offset = length.min(offset + buffer.len() as u64);
            Ok(pulled)
        };
        let source = matches!(job.kind, Kind::Upload { .. }).then_some(&mut source as _);
        let flow =
            job.with_call(listen, |call| self.session.send(id, call, source, &mut self.encoder));
        (job.offset, job.is_sent) = (offset, flow == Ok(Flow::Done));
        match flow.map_err(|error| error.kind()) {
            Err(ErrorKind::Failed) => job.is_cancelled = true,
            Err(ErrorKind::Stale) | Ok(_) => {}
            Err(_) => panic!("{flow:?}"),
        }
    }

    fn answer(&mut self) {
        let Some(index) = self.rng.choice(0..self.ledger.asked.len()) else { return };
        let (ask, answer) = self.ledger.asked[index];
        if self.session.answer(ask, &Raw(answer), &mut self.encoder).unwrap() == Flow::Done {
            self.ledger.asked.remove(index);
        }
    }

    /// Steps in peace until `is_done`, which must come.
    fn settle(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        self.server.state().is_stalled = false;
        let has_settled = (0..200_000).any(|_| {
            self.step();
            is_done(self)
        });
        let Ledger { flying, queued, asked, .. } = &self.ledger;
        assert!(has_settled, "{what}: {flying:#?}, {queued:?}, {asked:?}, {:?}", self.server);
    }

    /// Cancels the subscriptions, and waits for all else to end by itself.
    fn drain(&mut self) {
        self.settle("calls never end", |world| {
            for (&id, job) in world.ledger.flying.iter_mut().filter(|it| it.1.kind == Kind::Listen)
            {
                job.is_cancelled |= world.session.cancel(id);
            }
            world.session.revision().is_some()
                && world.ledger.flying.len() + world.ledger.queued.len() == 0
                && world.session.in_flight() + world.ledger.asked.len() == 0
                && world.encoder.pending().len() + world.to_server.len() + world.to_client.len()
                    == 0
                && world.server.is_idle()
        });
    }
}

/// Names the run if it panics.
struct Run(u64, Revision);

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("in the run with seed {} at {}", self.0, self.1);
        }
    }
}

fn simulate(seed: u64, revision: Revision, tally: Tally) -> Tally {
    let (_run, mut world) = (Run(seed, revision), World::new(seed, revision));
    world.ledger.tally = tally;
    // Calm runs see calls through, and hectic ones pile them up.
    let calm = 1 << (seed % 4);
    for _ in 0..24_000 / calm {
        world.disturb();
        (0..calm).for_each(|_| world.step());
    }
    world.drain();
    assert_eq!(world.session.revision(), Some(revision));
    assert_eq!(world.server.state().deferred, [None; SLOTS]);

    // No slot has leaked if all of them can be used at once.
    world.ledger.is_crowded = false;
    for kind in [Kind::Tool("ask"), Kind::Listen] {
        (0..SLOTS).for_each(|_| world.queue(kind, None));
        let count = |world: &World| world.ledger.tally.get("listening").copied().unwrap_or(0);
        let goal = count(&world) + SLOTS as u32;
        if kind == Kind::Listen && revision.is_stateless() {
            world.settle("a subscription has leaked", |world| count(world) == goal);
        }
        world.drain();
    }
    world.ledger.tally
}

#[test]
fn each_request_ends_exactly_once_and_no_slot_leaks() {
    let seeds = if std::env::var_os("MCPLINE_LARGE").is_some() { 1000 } else { 16 };
    for &revision in Revision::ALL {
        let tally = (0..seeds).fold(Tally::new(), |tally, seed| simulate(seed, revision, tally));
        println!("{revision}: {tally:?}");
        let era =
            if revision.is_stateless() { ["round", "listening"] } else { ["asked", "withdrawn"] };
        let always = ["complete", "page", "cancelled", "timed out", "cut", "broken", "late"];
        for label in [&always[..], &["progress", "changed", "abandoned reply"], &era].concat() {
            assert!(tally.contains_key(label), "{revision}: nothing was {label}");
        }
    }
}
