//! Whatever the server sends and the application does, every call ends exactly once, and the
//! client's own lines keep the rules.

use std::collections::BTreeMap;

use mcpline::arbitrary::Generator;
use mcpline::frame::{Decoder, Encoder, Flow, Pull};
use mcpline::json::{Raw, Streamed, from_fn};
use mcpline::mcp::{LogLevel, Method, Revision};
use mcpline::session::{
    AskId, AskSlot, CallId, Capabilities, ClientConfig, ClientRequest, ClientSlot,
};
use mcpline::session::{ClientEvent, ClientSession, Failure, Inbox, Interest, Outcome, Sequel};
use mcpline::{Error, ErrorKind};

use super::ledger::Ledger;
use super::script::{Script, Step};

const UPLOAD: &str = "a text that streams: \"é\" 日本 😀, and is longer than a small buffer";

/// One request, with all that it takes to write it again.
#[derive(Clone, Copy, Debug, Default)]
struct Job {
    kind: u8,
    sequel: Option<Sequel<'static>>,
    offset: usize,
    is_sent: bool,
    is_cancelled: bool,
}

impl Job {
    fn with_call<T>(
        self,
        listen: Option<ClientRequest<'_>>,
        take: impl FnOnce(&ClientRequest<'_>) -> T,
    ) -> T {
        let upload = from_fn(|json| _ = json.begin_object().member("text", Streamed::Text).end());
        let call = match (self.kind % 8, listen) {
            (0 | 1, _) => ClientRequest::tool("upload", &upload),
            (2, _) => ClientRequest::new(Method::ListTools),
            (3, _) => ClientRequest::resource("test://notes"),
            (4, _) => ClientRequest::prompt("care", &Raw("{}")),
            (5, Some(listen)) => listen,
            (6, _) => ClientRequest::new(Method::Ping),
            _ => ClientRequest::tool("echo", &Raw(r#"{"text": "hi"}"#)).with_progress(),
        };
        let call = self.sequel.map_or(call, |sequel| call.following(sequel));
        take(&if self.kind >= 192 { call.timeout_ms(self.kind.into()) } else { call })
    }
}

/// The application, which checks each event against what it has done.
#[derive(Default)]
struct App {
    flying: BTreeMap<CallId, Job>,
    /// The retry or the next page that the last outcome called for.
    next: Option<Job>,
    asked: Vec<(AskId, &'static str)>,
    answered: usize,
    failed: usize,
}

impl App {
    fn note(&mut self, event: ClientEvent<'_>) {
        match event {
            ClientEvent::Ended(id, outcome) => {
                let job = self.flying.remove(&id).expect("a call ends only once");
                let was_cancelled = matches!(outcome, Outcome::Failed(Failure::Cancelled));
                assert_eq!(was_cancelled, job.is_cancelled, "{outcome:?}");
                let sequel = match outcome {
                    Outcome::Page(_, sequel) => Some(sequel),
                    Outcome::InputRequired(input) => input.asks().last().and(Some(input.sequel())),
                    _ => None,
                };
                let sequel = sequel.map(|sequel| sequel.with_token(None));
                self.next = sequel.map(|_| Job { kind: job.kind, sequel, ..Job::default() });
                match outcome {
                    Outcome::Failed(failure) => self.failed += failure.to_string().len().min(1),
                    _ => self.answered += 1,
                }
            }
            ClientEvent::Progress(id, _) | ClientEvent::Listening(id, _) => {
                assert!(self.flying.get(&id).is_some_and(|job| !job.is_cancelled), "{event:?}");
            }
            ClientEvent::Asked(id, ask) => {
                let answer = match Method::named(ask.method()) {
                    Some(Method::ListRoots) => r#"{"roots": []}"#,
                    Some(Method::Elicit) => r#"{"action": "decline"}"#,
                    _ => {
                        r#"{"role": "user", "model": "m", "content": {"type": "text", "text": ""}}"#
                    }
                };
                assert!(self.asked.iter().all(|it| it.0 != id));
                self.asked.push((id, answer));
            }
            ClientEvent::Withdrawn(id) => {
                let place = self.asked.iter().position(|it| it.0 == id);
                self.asked.remove(place.expect("only what is open is withdrawn"));
            }
            ClientEvent::Stray(stray) => assert_ne!(stray.to_string(), ""),
            _ => {}
        }
    }
}

struct World<'a> {
    session: ClientSession<'a>,
    encoder: Encoder<'a>,
    decoder: Decoder<'a>,
    /// What the server speaks.
    revision: Revision,
    now: u64,
    app: App,
    ledger: Ledger,
}

impl World<'_> {
    fn hear(&mut self, mut bytes: &[u8]) {
        self.ledger.received(bytes);
        while let Some(item) = self.decoder.decode(&mut bytes) {
            let mut inbox = Inbox::new(item);
            while let Some(event) = self.session.receive(&mut inbox) {
                self.app.note(event);
            }
        }
    }

    fn poll(&mut self) {
        while let Some(event) = self.session.poll(self.now, &mut self.encoder) {
            self.app.note(event);
        }
        assert!(self.session.deadline().is_none_or(|it| it > self.now), "a deadline was missed");
    }

    fn take(&mut self, most: usize) -> bool {
        let count = self.encoder.pending().len().min(most);
        self.ledger.sent(&self.encoder.pending()[..count]);
        self.encoder.sent(count);
        count > 0
    }

    fn flow(&mut self) {
        self.poll();
        while self.take(usize::MAX) {
            self.poll();
        }
    }

    /// Answers the opening as a server with every capability would.
    fn open(&mut self) {
        for _ in 0..2 {
            self.flow();
            let Some(&(id, method)) = self.ledger.requests.last() else { return };
            let (revision, all) = (
                self.revision,
                r#"{"tools":{},"prompts":{},"logging":{},"resources":{"subscribe":true}}"#,
            );
            let answer = match (method, revision.is_stateless()) {
                (Method::Discover, true) => {
                    format!(
                        r#""result":{{"supportedVersions":["{revision}"],"capabilities":{all}}}"#
                    )
                }
                (Method::Initialize, _) => {
                    format!(r#""result":{{"protocolVersion":"{revision}","capabilities":{all}}}"#)
                }
                _ => r#""error":{"code":-32601,"message":"no"}"#.into(),
            };
            self.hear(format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},{answer}}}\n").as_bytes());
        }
        self.flow();
    }

    fn listen(&self) -> Option<ClientRequest<'static>> {
        self.session.listen(Interest::new().tools().uris(&["test://notes"])).ok()?.next()
    }

    fn start(&mut self, kind: u8, is_whole: bool) -> Option<CallId> {
        let job = Job {
            is_sent: is_whole,
            ..self.app.next.take().unwrap_or(Job { kind, ..Job::default() })
        };
        let started = job.with_call(self.listen(), |call| match is_whole {
            true => self.session.request(call, self.now, &mut self.encoder),
            false => self.session.start(call, self.now),
        });
        started.ok().inspect(|&id| assert!(self.app.flying.insert(id, job).is_none()))
    }

    /// Says whether there is more of the request to send.
    fn send(&mut self, id: CallId) -> bool {
        let listen = self.listen();
        let Some(job) = self.app.flying.get_mut(&id) else { return false };
        let (copy, offset) = (*job, &mut job.offset);
        let mut source = |buffer: &mut [u8]| {
            if copy.kind % 8 == 1 && *offset > 10 {
                return Err(Error::failed("the source broke"));
            }
            let pull = Pull::from_slice(&UPLOAD.as_bytes()[*offset..], buffer);
            *offset = UPLOAD.len().min(*offset + buffer.len());
            Ok(pull)
        };
        let source = (copy.kind % 8 < 2).then_some(&mut source as _);
        let flow =
            copy.with_call(listen, |call| self.session.send(id, call, source, &mut self.encoder));
        match flow.map_err(|error| error.kind()) {
            Err(ErrorKind::Stale) => {}
            _ if job.is_sent => panic!("a request was sent twice"),
            Ok(flow) => job.is_sent = flow == Flow::Done,
            Err(_) => job.is_cancelled = true,
        }
        flow == Ok(Flow::More)
    }

    fn message(&mut self, script: &mut Script<'_>) -> Vec<u8> {
        let requests = &self.ledger.requests;
        let recent = script.pick(&requests[requests.len().saturating_sub(4)..]);
        let (id, method) = recent.unwrap_or((1, Method::Discover));
        let (generator, revision) = (Generator::new().with_flaws(), self.revision);
        let (choice, data) = (script.byte(), &mut script.0);
        let asks = [Method::Ping, Method::ListRoots, Method::Elicit, Method::CreateMessage];
        let about = [Method::Cancelled, Method::Progress, Method::SubscriptionsAcknowledged];
        let other = match choice % 8 {
            0..4 => {
                return generator.response(data, revision, method, id).unwrap().as_bytes().into();
            }
            4 | 5 => *data.choose(&asks).unwrap(),
            6 => *data.choose(&about).unwrap(),
            _ => data.arbitrary().unwrap(),
        };
        generator.request(data, revision, other, id).unwrap().as_bytes().into()
    }

    fn operate(&mut self, operation: u8, script: &mut Script<'_>) {
        let call = script.pick(&Vec::from_iter(self.app.flying.keys().copied()));
        let (ask, amount) = (script.pick(&self.app.asked), script.byte());
        match (operation % 32, call, ask) {
            (0 | 1, ..) => _ = self.take(amount.into()),
            (2, ..) => self.poll(),
            (3 | 4, ..) => self.flow(),
            (5 | 6, ..) => _ = self.start(amount, operation.is_multiple_of(2)),
            (7 | 8, Some(call), _) => _ = self.send(call),
            (9, Some(call), _) => {
                self.app.flying.get_mut(&call).unwrap().is_cancelled |= self.session.cancel(call);
            }
            (10, ..) => self.now += u64::from(amount) * 4,
            (11 | 12, _, Some((id, answer))) => {
                let is_over = match amount % 8 {
                    0 => self.session.refuse(id, -1, "the user declined"),
                    1 => self.session.answer(id, &Raw(answer), &mut self.encoder) == Ok(Flow::Done),
                    _ => (0..9).any(|_| {
                        self.take(usize::MAX);
                        self.session.answer(id, &Raw(answer), &mut self.encoder) == Ok(Flow::Done)
                    }),
                };
                self.app.asked.retain(|it| !is_over || it.0 != id);
            }
            (13, ..) => match (amount % 8, call) {
                (0, _) => self.session.end_input(),
                (1 | 2, _) => {
                    self.session.reconnect(&mut self.encoder);
                    self.decoder.finish();
                    self.ledger.cut();
                }
                (3, _) => self.session.set_log_level(LogLevel::Debug),
                (4, _) => {
                    _ = self.session.notify(Method::RootsListChanged, &Raw("{}"), &mut self.encoder)
                }
                (5, Some(call)) => self.session.set_deadline(call, self.now + 50),
                _ => self.open(),
            },
            (14 | 15, ..) => {
                let mut items = [(); 2].map(|()| self.message(script));
                items.iter_mut().for_each(|line| _ = line.pop());
                self.hear(&[b"[", &*items.join(&b','), b"]\n"].concat());
            }
            (16..24, ..) => {
                let Some(call) = self.start(amount, false) else { return };
                while self.send(call) && self.take(usize::MAX) {}
                self.flow();
            }
            _ => {
                let line = self.message(script);
                self.hear(&line);
            }
        }
    }
}

pub fn check(input: &[u8]) {
    run(input);
}

/// Says how many calls were answered, how many failed, and how many replies the client gave.
pub fn run(input: &[u8]) -> [usize; 3] {
    let mut rng = super::settings(input);
    let revision = *rng.choice(Revision::ALL).unwrap();
    let declared = r#"{"roots":{"listChanged":true},"sampling":{},"elicitation":{}}"#;
    let declared = mcpline::json::Value::parse(declared).unwrap().read().unwrap();
    let config = ClientConfig::new("fuzz", "1").timeout_ms(3000).max_pages(3).max_rounds(2);
    let config = config.capabilities(Capabilities::read(declared, Revision::V2025_11_25));
    let config = if rng.bool() { config.revision(revision) } else { config };
    let mut calls = vec![ClientSlot::EMPTY; rng.usize(1..5)];
    let mut asks = vec![AskSlot::EMPTY; rng.usize(..5)];
    let mut buffer = |sizes: &[usize]| vec![0xFF; *rng.choice(sizes).unwrap()];
    let (mut line, mut output) = (buffer(&[256, 4096, 4096]), buffer(&[16, 61, 200, 1024]));
    let mut world = World {
        session: ClientSession::new(config, &mut calls, &mut asks),
        encoder: Encoder::new(&mut output),
        decoder: Decoder::new(&mut line),
        revision,
        now: 0,
        app: App::default(),
        ledger: Ledger::default(),
    };
    if rng.u8(..4) > 0 {
        world.open();
    }

    let mut script = Script::new(input);
    while let Some(step) = script.step() {
        match step {
            Step::Line(line) => {
                world.hear(line);
                world.flow();
            }
            Step::Operation(operation) => world.operate(operation, &mut script),
        }
    }
    world.flow();
    world.session.end_input();
    world.flow();
    assert!(world.app.flying.is_empty(), "these never ended: {:?}", world.app.flying);
    assert_eq!((world.session.in_flight(), world.session.deadline()), (0, None));
    [world.app.answered, world.app.failed, world.ledger.replies]
}
