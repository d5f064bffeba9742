//! Runs the first release's server beside today's, and compares every byte, every count that `feed`
//! gives, and every outcome of the application's own calls. Output is often left blocked.

mod c_server;

mod old_server {
    use old as mcpline;
    include!("rust_server.rs");
}

mod new_server {
    use new as mcpline;
    include!("rust_server.rs");
}

use std::collections::BTreeMap;

use arbitrary::Unstructured;
use fastrand::Rng;
use libloading::Library;
use new::arbitrary::Generator;
use new::mcp::{Method, Revision};
use new::rpc::Message;

/// Names the intended difference between two lines, the release's first, if that is what they show.
fn intended(old: &str, new: &str, how: &str) -> Option<&'static str> {
    let without_numbers = |line: &str| line.replace(|it: char| it.is_ascii_digit(), "");
    let without_lists = |line: &str| {
        line.replace(r#","listChanged":true"#, "").replace(r#""listChanged":true"#, "")
    };
    if old.contains("bytes needed") && without_numbers(old) == without_numbers(new) {
        Some("the bytes needed for a structured result count its text copy")
    } else if old.contains("listChanged") && without_lists(old) == without_lists(new) {
        Some("a list that cannot change is not declared as one that can")
    } else if old.contains(r#""data":{"uri":"test://act/"}"#) {
        Some("a template's variable may be empty")
    } else if new.contains(r#"{"jsonrpc":"2.0","error":{"code":-32600,"message":"line too long"#) {
        Some("a batch that is too long is answered")
    } else if !old.contains("in base64") && new.contains("in base64") {
        Some("base64 with wrong padding is refused")
    } else if old.is_empty() && how.starts_with("took 0 and ") {
        Some("the next line is taken sooner, after the same output")
    } else if old.is_empty() && new.is_empty() && how == "wrote" {
        Some("the same bytes are offered in other portions")
    } else {
        None
    }
}

pub struct Memory {
    line: usize,
    output: usize,
    slots: usize,
    notes: usize,
    subscriptions: usize,
    uris: usize,
    setting: usize,
}

impl Memory {
    fn new(rng: &mut Rng) -> Self {
        let mut one_of = |sizes: &[usize]| *rng.choice(sizes).unwrap();
        Self {
            line: one_of(&[160, 400, 1024, 4096]),
            output: one_of(&[32, 64, 101, 256, 1024]),
            slots: one_of(&[1, 2, 4]),
            notes: one_of(&[0, 300, 4096]),
            subscriptions: one_of(&[0, 1, 3]),
            uris: one_of(&[0, 30, 200]),
            setting: one_of(&[0, 1, 2, 3, 3, 3, 3, 3]),
        }
    }
}

/// One server.
pub trait Side {
    fn feed(&mut self, bytes: &[u8]) -> usize;
    fn take(&mut self, most: usize) -> Vec<u8>;
    /// Does what an application may between requests, and describes the outcome.
    fn operate(&mut self, operation: u8, amount: u8, choice: u8) -> String;
}

struct Conversation<'c> {
    sides: [&'c mut dyn Side; 2],
    generator: &'c Generator,
    revision: Revision,
    rng: Rng,
    unsent: Vec<u8>,
    sent: Vec<u8>,
    written: [Vec<u8>; 2],
    last_id: u64,
}

/// The two servers have parted, in the way that this says.
struct Parted(String);

impl Conversation<'_> {
    fn both<T: PartialEq + std::fmt::Debug>(
        &mut self,
        mut act: impl FnMut(&mut dyn Side) -> T,
    ) -> Result<T, Parted> {
        let [old, new] = self.sides.each_mut().map(|side| act(*side));
        if old == new { Ok(new) } else { Err(Parted(format!("gave {old:?} and {new:?}"))) }
    }

    fn feed(&mut self, most: usize) -> Result<bool, Parted> {
        let bytes = self.unsent[..most.min(self.unsent.len())].to_vec();
        let [count, today] = self.sides.each_mut().map(|side| side.feed(&bytes));
        if count != today {
            return Err(Parted(format!("took {count} and {today}")));
        }
        self.sent.extend(self.unsent.drain(..count));
        Ok(count > 0)
    }

    fn take(&mut self, most: usize) -> Result<bool, Parted> {
        let taken = self.sides.each_mut().map(|side| side.take(most));
        self.written.iter_mut().zip(&taken).for_each(|(all, bytes)| all.extend(bytes));
        if taken[0] == taken[1] { Ok(!taken[0].is_empty()) } else { Err(Parted("wrote".into())) }
    }

    fn flow(&mut self) -> Result<(), Parted> {
        while self.feed(9999)? | self.take(9999)? | self.feed(9999)? {}
        Ok(())
    }

    /// The id and the method of the server's latest request.
    fn asked(&self) -> Option<(u64, Method)> {
        self.written[1].split(|&byte| byte == b'\n').rev().take(4).find_map(|line| {
            let Ok(Message::Request(request)) = Message::parse(line) else { return None };
            Some((request.id().as_counter()?, Method::named(request.method())?))
        })
    }

    fn message(&mut self) -> Vec<u8> {
        let noise: Vec<u8> = (0..600).map(|_| self.rng.u8(..)).collect();
        let (data, revision) = (&mut Unstructured::new(&noise), self.revision);
        let recent = self.last_id.saturating_sub(self.rng.u64(..3));
        self.last_id += 1;
        let (method, id) = match (self.rng.u8(..20), self.asked()) {
            (0..8, Some((id, method))) => {
                return self
                    .generator
                    .response(data, revision, method, id)
                    .unwrap()
                    .as_bytes()
                    .into();
            }
            (8, _) => (Method::Cancelled, recent),
            (9..12, _) => (data.arbitrary().unwrap(), self.last_id),
            (12, _) => (Method::ReadResource, self.last_id),
            (13, _) => (
                *self
                    .rng
                    .choice(&[Method::GetPrompt, Method::Complete, Method::ListTools])
                    .unwrap(),
                self.last_id,
            ),
            (14, _) if revision.is_stateless() => (Method::Listen, self.last_id),
            (14, _) => (Method::Subscribe, self.last_id),
            (15, _) => (Method::CallTool, recent),
            _ => (Method::CallTool, self.last_id),
        };
        self.generator.request(data, revision, method, id).unwrap().as_bytes().into()
    }

    fn say(&mut self) {
        let mut line = self.message();
        if self.rng.u8(..if self.revision == Revision::V2025_03_26 { 4 } else { 30 }) == 0 {
            let second = self.message();
            line = [b"[", line.trim_ascii_end(), b",", second.trim_ascii_end(), b"]\n"].concat();
        }
        self.unsent.extend(line);
    }

    fn run(&mut self) -> Result<(), Parted> {
        let revision = self.revision;
        if !revision.is_stateless() {
            self.unsent.extend(format!(
                r#"{{"jsonrpc":"2.0","id":0,"method":"initialize","params":{{"protocolVersion":"{revision}","capabilities":{{"roots":{{}},"elicitation":{{}}}}}}}}
{{"jsonrpc":"2.0","method":"notifications/initialized"}}
"#
            ).bytes());
        }
        for _ in 0..80 {
            let (operation, amount, choice) = (self.rng.u8(..16), self.rng.u8(..), self.rng.u8(..));
            match self.rng.u8(..12) {
                0 | 1 => _ = self.feed(usize::from(amount) * 2)?,
                2 | 3 => _ = self.take(amount.into())?,
                4..7 => _ = self.both(|side| side.operate(operation, amount, choice))?,
                7 => self.say(),
                _ => {
                    self.say();
                    self.flow()?;
                }
            }
        }
        self.flow()
    }

    /// The first lines in which the two differ, once they have written all that they can.
    fn differing_lines(&mut self) -> [String; 2] {
        for (side, written) in self.sides.iter_mut().zip(&mut self.written) {
            side.operate(8, 0, 0);
            (0..200).for_each(|_| written.extend(side.take(9999)));
        }
        let [old, new] = self.written.each_ref().map(|it| String::from_utf8_lossy(it).into_owned());
        let (mut old, mut new) = (old.lines(), new.lines());
        loop {
            let lines = [old.next(), new.next()];
            if lines[0] != lines[1] || lines[0].is_none() {
                return lines.map(|line| line.unwrap_or_default().into());
            }
        }
    }
}

/// A generator that knows the lists of a server.
fn generator_for(side: &mut dyn Side) -> Generator {
    let meta = r#""_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;
    let mut generator = Generator::new().with_flaws();
    for (method, cursor) in
        [("tools", 0), ("tools", 4), ("resources", 0), ("resources/templates", 0), ("prompts", 0)]
    {
        let request = format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"{method}/list","params":{{"cursor":"{cursor}",{meta}}}}}"#
        );
        side.feed(format!("{request}\n").as_bytes());
        let reply: Vec<u8> = (0..99).flat_map(|_| side.take(9999)).collect();
        let Ok(Message::Response(response)) = Message::parse(&reply) else { panic!("no list") };
        generator = generator.with_list(response.result().read().unwrap());
    }
    generator
}

fn compare<'s>(language: &str, count: u64, start: impl Fn(&Memory) -> [Box<dyn Side + 's>; 2]) {
    let roomy = Memory { line: 4096, setting: 3, ..Memory::new(&mut Rng::with_seed(0)) };
    let generator = &generator_for(&mut *start(&roomy)[1]);
    let (mut differences, mut lines, mut bytes) = (BTreeMap::<_, u64>::new(), 0, 0);
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let [mut old, mut new] = start(&Memory::new(&mut rng));
        let mut it = Conversation {
            sides: [&mut *old, &mut *new],
            generator,
            revision: Revision::ALL[seed as usize % 5],
            rng,
            unsent: Vec::new(),
            sent: Vec::new(),
            written: Default::default(),
            last_id: 0,
        };
        let outcome = it.run();
        lines += it.sent.iter().filter(|&&byte| byte == b'\n').count();
        bytes += it.written[1].len();
        if let Err(Parted(how)) = outcome {
            let [old, new] = it.differing_lines();
            let [sent, unsent] = [&it.sent, &it.unsent].map(|it| String::from_utf8_lossy(it));
            let name = intended(&old, &new, &how).unwrap_or_else(|| {
                panic!("{language}, seed {seed}, after\n{sent}\nand before\n{unsent}\nthey {how}\nrelease: {old}\ntoday:   {new}")
            });
            *differences.entry(name).or_default() += 1;
        }
    }
    println!("{language}: {count} conversations, {lines} lines in, {bytes} bytes out");
    for (name, count) in &differences {
        println!("    {count} ended early because {name}");
    }
    assert!(differences.values().sum::<u64>() < count / 2, "too few ran to their end");
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [count, old, new] = &arguments[..] else { panic!("usage: release COUNT OLD.so NEW.so") };
    let count = count.parse().unwrap();
    compare("Rust", count, |it| {
        [Box::new(old_server::Running::new(it)), Box::new(new_server::Running::new(it))]
    });
    // SAFETY: loading `server.c` runs no code.
    let libraries = [old, new].map(|path| unsafe { Library::new(path) }.unwrap());
    compare("C", count, |it| {
        libraries.each_ref().map(|library| Box::new(c_server::Running::new(library, it)) as _)
    });
}
