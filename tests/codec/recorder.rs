//! Records what a decoder spills, under many chunkings.

use mcpline::ErrorKind;
use mcpline::frame::{Decoder, Plan, Segment, Site, Spill};
use mcpline::json::Stub;

use crate::support::{Item, chunkings};

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A string's path, its joined fragments, and how it ended if it did.
    String(String, Vec<u8>, Option<Result<(), ErrorKind>>),
    Settled(bool),
    Item(Item),
}

pub fn string(path: &str, bytes: impl AsRef<[u8]>) -> Event {
    Event::String(path.into(), bytes.as_ref().into(), Some(Ok(())))
}

pub struct Recorder<'p> {
    plan: &'p dyn Fn(&Site<'_>) -> Plan,
    plans_every_line: bool,
    events: Vec<Event>,
    pub stubs: Vec<Stub>,
}

impl<'p> Recorder<'p> {
    pub fn new(plan: &'p dyn Fn(&Site<'_>) -> Plan, plans_every_line: bool) -> Self {
        Self { plan, plans_every_line, events: Vec::new(), stubs: Vec::new() }
    }
}

impl Spill for Recorder<'_> {
    fn plan(&mut self, site: &Site<'_>) -> Plan {
        (self.plan)(site)
    }

    fn plans_every_line(&self) -> bool {
        self.plans_every_line
    }

    fn begin(&mut self, site: &Site<'_>) {
        let path = (0..site.depth()).map(|level| match site.segment(level) {
            Some(Segment::Key(key)) => format!("/{key}"),
            Some(Segment::Index(index)) => format!("/{index}"),
            None => "/?".into(),
        });
        self.events.push(Event::String(path.collect(), Vec::new(), None));
        self.stubs.push(site.stub());
    }

    fn fragment(&mut self, fragment: &[u8]) {
        let Some(Event::String(_, bytes, None)) = self.events.last_mut() else { panic!() };
        bytes.extend(fragment);
    }

    fn end(&mut self, outcome: mcpline::Result) {
        let Some(Event::String(_, _, end @ None)) = self.events.last_mut() else { panic!() };
        *end = Some(outcome.map_err(|error| error.kind()));
    }

    fn settle(&mut self, is_valid: bool) {
        self.events.push(Event::Settled(is_valid));
    }
}

/// What happens to `input`, which must not depend on its chunking.
#[track_caller]
pub fn run(
    input: &[u8],
    limit: usize,
    claims: bool,
    plan: &dyn Fn(&Site<'_>) -> Plan,
) -> Vec<Event> {
    let [whole, others @ ..] = chunkings(input).map(|chunks| {
        let (mut buffer, mut recorder) = (vec![0xFF; limit], Recorder::new(plan, claims));
        let mut decoder = Decoder::new(&mut buffer);
        for mut chunk in chunks {
            while let Some(item) = decoder.decode_with(&mut chunk, &mut recorder) {
                recorder.events.push(Event::Item(Item::of(item)));
            }
        }
        let last = decoder.finish_with(&mut recorder).map(Item::of);
        recorder.events.extend(last.map(Event::Item));
        recorder.events
    });
    for other in others {
        assert_eq!(other, whole, "limit {limit}: {}", input.escape_ascii());
    }
    whole
}
