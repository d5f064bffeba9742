//! Makes the conversations of a run. The seed and a conversation's number decide all of it.

use arbitrary::Unstructured;
use fastrand::Rng;
use mcpline::arbitrary::Generator;
use mcpline::json::Value;
use mcpline::mcp::{Method, Revision};

use crate::probe::Server;
use crate::probe::catalog::{PROMPTS, RESOURCES, TEMPLATES};
use crate::probe::era::{self, Era, UNKNOWN_METHOD, UNKNOWN_NAME, UNKNOWN_NOTIFICATION};
use crate::probe::session::Step;
use crate::probe::view::member;

/// How many steps follow an ordinary opening. A new connection may cost a second, so it is many.
const LENGTH: usize = 400;
/// What a client may declare. The session answers each kind of request by declining.
const CAPABILITIES: &str = r#"{"roots":{},"sampling":{},"elicitation":{}}"#;

/// What can be said to a server in one era.
pub struct Vocabulary<'e> {
    pub era: &'e Era,
    revisions: Vec<Revision>,
    valid: Generator,
    flawed: Generator,
    /// Each method as often as it should be drawn.
    methods: Vec<Method>,
    longest: usize,
}

impl<'e> Vocabulary<'e> {
    pub fn new(server: &Server, era: &'e Era, is_revision_fixed: bool) -> Self {
        use Method::*;
        let weight = |is_offered: bool, weight| if is_offered { weight } else { 1 };
        let has = |list| era.catalog.entries(list).next().is_some();
        let weights = [
            (CallTool, 2 + 6 * server.permit.allowed.len().min(8)),
            (GetPrompt, weight(has(PROMPTS), 5)),
            (ReadResource, weight(has(RESOURCES) || has(TEMPLATES), 5)),
            (Complete, weight(era.declares("completions"), 3)),
            (ListTools, 2),
        ];
        let rare = [
            Ping,
            Discover,
            ListPrompts,
            ListResources,
            ListResourceTemplates,
            Subscribe,
            Unsubscribe,
            Listen,
            SetLevel,
            Cancelled,
            Progress,
            Initialized,
            RootsListChanged,
        ];
        let weights = weights.into_iter().chain(rare.map(|method| (method, 1)));
        let methods = weights.flat_map(|(method, weight)| std::iter::repeat_n(method, weight));
        let is_spoken = |it: &Revision| {
            *it == era.revision
                || !is_revision_fixed && !era.revision.is_stateless() && *it < era.revision
        };
        let valid = server.generator(era).with_edges();
        Self {
            era,
            revisions: Revision::ALL.iter().copied().filter(is_spoken).collect(),
            flawed: valid.clone().with_flaws(),
            valid,
            methods: methods.filter(|method| method.is_in(era.revision)).collect(),
            longest: server.longest_line(),
        }
    }
}

/// The steps of one conversation.
pub struct Script<'v> {
    vocabulary: &'v Vocabulary<'v>,
    rng: Rng,
    revision: Revision,
    /// Half of all conversations have no malformed line, so that the oracle is at its strictest.
    has_flaws: bool,
    /// The steps that open it, until they are taken.
    opening: Vec<Step>,
    left: usize,
    last_number: u64,
    /// The numbers that the generator writes as its most unusual ids. Each serves once.
    odd_numbers: Vec<u64>,
    /// The latest tool call, which is now and then made again.
    last_call: Option<Vec<u8>>,
}

impl<'v> Script<'v> {
    /// The conversation with this `number`, among those of its era.
    pub fn new(vocabulary: &'v Vocabulary<'v>, seed: u64, number: u64) -> Self {
        let mut rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ Rng::with_seed(number).u64(..));
        let newest = vocabulary.era.revision;
        let older =
            rng.choice(&vocabulary.revisions).copied().filter(|_| number >= 2 && rng.bool());
        let mut odd_numbers: Vec<_> = (3..64).step_by(4).collect();
        rng.shuffle(&mut odd_numbers);
        let mut script = Self {
            vocabulary,
            rng,
            revision: older.unwrap_or(newest),
            has_flaws: number % 2 == 1,
            opening: Vec::new(),
            left: LENGTH,
            last_number: 100,
            odd_numbers,
            last_call: None,
        };
        script.opening = script.opening(number).into_iter().map(Step::of).collect();
        script
    }

    /// The steps to play before the rest, on each connection.
    pub fn take_opening(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.opening)
    }

    fn opening(&mut self, number: u64) -> Vec<Vec<u8>> {
        let mut lines = self.vocabulary.era.opening(self.revision);
        let method =
            if self.revision.is_stateless() { Method::Discover } else { Method::Initialize };
        let is_legacy = method == Method::Initialize;
        match if number < 2 { u8::MAX } else { self.rng.u8(..12) } {
            0 | 1 => {
                self.left = if self.has_flaws { 20 } else { LENGTH };
                lines[0] = self.generated(method, 1, 8);
            }
            // What a client should not do: speak before the handshake, or leave it unfinished.
            2 => {
                self.left = 20;
                let early: Vec<_> = (0..3).map(|_| self.line()).collect();
                lines.splice(..0, early);
            }
            3 if is_legacy => (self.left, _) = (20, lines.pop()),
            4 if is_legacy && self.has_flaws => {
                self.left = 20;
                let version = self.rng.choice(["", "1999-01-01", "2026-07-28", "2025"]);
                lines[0] = era::initialize(1, version.unwrap_or_default(), "{}");
            }
            5..=7 if is_legacy => lines[0] = era::initialize(1, self.revision.name(), CAPABILITIES),
            _ => {}
        }
        lines
    }

    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.odd_numbers.pop_if(|_| self.rng.u8(..8) == 0).unwrap_or(self.last_number)
    }

    /// An id that the generator would also write as a plain number.
    fn next_plain_id(&mut self) -> u64 {
        self.last_number += if self.last_number % 4 == 2 { 2 } else { 1 };
        self.last_number
    }

    /// A line from the generator. Where flaws are wanted, it has so many `chances` of one.
    fn generated(&mut self, method: Method, number: u64, mut chances: u8) -> Vec<u8> {
        let Vocabulary { valid, flawed, longest, .. } = self.vocabulary;
        let generator = if self.has_flaws { flawed } else { valid };
        let mut noise = [0; 2048];
        loop {
            self.rng.fill(&mut noise);
            chances = chances.saturating_sub(1);
            let line =
                generator.request(&mut Unstructured::new(&noise), self.revision, method, number);
            match line.ok().filter(|line| line.as_bytes().len() <= *longest) {
                Some(line) if chances == 0 || line.is_flawed() || !self.has_flaws => {
                    return line.as_bytes().split_last().unwrap_or((&0, &[])).1.to_vec();
                }
                None if chances == 0 => return self.unknown(),
                _ => {}
            }
        }
    }

    /// A request or a notification that names something which no server has.
    fn unknown(&mut self) -> Vec<u8> {
        let (era, id) = (self.vocabulary.era, self.next_plain_id());
        let name = format!(r#""name":"{UNKNOWN_NAME}","arguments":{{}}"#);
        match self.rng.u8(..8) {
            0 | 1 => era::notification(UNKNOWN_NOTIFICATION, ""),
            2 => era.request(id, Method::CallTool.name(), &name),
            3 => era.request(id, Method::GetPrompt.name(), &name),
            4 if self.has_flaws => era::response(&id.to_string(), r#""result":{}"#),
            5 => era.request(
                id,
                self.rng.choice(["", "tools", "tools/list/", "PING", "é"]).unwrap_or_default(),
                "",
            ),
            _ => era.request(id, UNKNOWN_METHOD, ""),
        }
    }

    /// A plain request, made long by a member that means nothing.
    fn padded(&mut self) -> Vec<u8> {
        let length = (1 << self.rng.u8(8..=20)).min(self.vocabulary.longest - 300);
        let meta = format!(r#""example.com/pad":"{}""#, "a".repeat(length));
        let era = self.vocabulary.era;
        era.request_with_meta(self.next_plain_id(), era.fence, "", &meta)
    }

    /// The latest call again, since some faults need a count to be reached or a slot to run out.
    fn repeated(&mut self) -> Option<Vec<u8>> {
        let (id, call) = (self.next_plain_id(), self.last_call.as_ref()?);
        let params = member(Value::parse(call).ok()?, &["params"])?;
        let [name, arguments] = ["name", "arguments"].map(|key| member(params, &[key]));
        let members = format!(r#""name":{},"arguments":{}"#, name?, arguments?);
        Some(self.vocabulary.era.request(id, Method::CallTool.name(), &members))
    }

    fn line(&mut self) -> Vec<u8> {
        match self.rng.u8(..100) {
            0..=5 => self.unknown(),
            6 => self.padded(),
            7..=10 => self.repeated().unwrap_or_else(|| self.unknown()),
            _ => {
                let methods = &self.vocabulary.methods;
                let method = methods[self.rng.usize(..methods.len())];
                let number = match method {
                    // A subscription lasts until it is cancelled, so `lines` makes those.
                    Method::Listen => return self.unknown(),
                    // These concern a request that has ended, or that there never was.
                    Method::Cancelled | Method::Progress => {
                        *self.rng.choice(&[self.last_number, 9000]).unwrap_or(&0)
                    }
                    _ => self.next_number(),
                };
                let line = self.generated(method, number, 1);
                if method == Method::CallTool {
                    self.last_call = Some(line.clone());
                }
                line
            }
        }
    }

    fn lines(&mut self) -> Vec<Vec<u8>> {
        match self.rng.u8(..100) {
            0..=7 => (0..self.rng.u8(2..=4)).map(|_| self.line()).collect(),
            turn @ 8..=11 => {
                let listens = turn == 8 && self.revision.is_stateless();
                let (method, id) =
                    (if listens { Method::Listen } else { Method::CallTool }, self.next_plain_id());
                vec![self.generated(method, id, 1), era::cancellation(id)]
            }
            _ => vec![self.line()],
        }
    }
}

impl Iterator for Script<'_> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        self.left = self.left.checked_sub(1)?;
        // A second handshake leaves the server in an unknown state, so it comes near the end.
        if self.left == 3 && !self.revision.is_stateless() {
            return Some(Step::of(era::initialize(
                self.next_plain_id(),
                self.revision.name(),
                "{}",
            )));
        }
        let mut step = Step { lines: self.lines(), ..Step::default() };
        if self.rng.u8(..5) == 0 {
            let bytes = step.bytes();
            let inside_character = bytes.iter().position(|byte| byte & 0xC0 == 0x80);
            step.cuts = (0..self.rng.u8(1..=3)).map(|_| self.rng.usize(1..=bytes.len())).collect();
            step.cuts.extend(inside_character);
            step.cuts.sort_unstable();
        }
        Some(step)
    }
}
