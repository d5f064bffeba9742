//! The fixed text of a server's messages, as data.
//!
//! A template is JSON with holes, such as `<result>"tools":[`. The compiler turns it into runs of
//! text and one byte for each hole, and one function writes them all. That takes less flash than
//! code would, and a message can be read as it will be sent.

use super::info::ServerInfo;
use super::problem::Problem;
use crate::bytes::Clamped;
use crate::json::Writer;
use crate::mcp::{Revision, Revisions};
use crate::rpc::put_head;
use crate::session::Capabilities;

/// A peer's text is quoted up to this length. A longer one would be written again for each
/// window of a small output buffer.
const LONGEST_QUOTE: usize = 512;

/// A byte below this is the length of the text that follows it. One from this on is a hole.
const FIRST_HOLE: u8 = 0xE0;

/// A compiled template, made by [`template!`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Template(pub(crate) &'static [u8]);

/// Compiles the text of a template, which may be given in several parts.
macro_rules! template {
    ($($text:expr),+ $(,)?) => {{
        use $crate::session::template::{Template, compile};
        const SIZE: usize = compile::<256>(concat!($($text),+)).1;
        Template(&const { compile::<SIZE>(concat!($($text),+)).0 })
    }};
}
pub(crate) use template;

macro_rules! holes {
    ($($(#[$doc:meta])* $name:literal $hole:ident,)+) => {
        #[derive(Clone, Copy)]
        enum Hole { $($(#[$doc])* $hole,)+ }

        const HOLES: &[Hole] = &[$(Hole::$hole),+];
        const NAMES: &[&str] = &[$($name),+];
    };
}

holes! {
    /// `resultType`. This and the next three are members that only a stateless result has. Each
    /// writes its own comma, and nothing if the handler has given it.
    "<result-type>" ResultType,
    "<ttl>" Ttl,
    "<scope>" Scope,
    "<meta>" Meta,
    /// A request or a response, up to the member after its id.
    "<head>" Head,
    /// A response, up to the first member of its result.
    "<result>" Result,
    /// A notification, up to the last part of its method's name.
    "<notification>" Notification,
    /// The whole error response for the problem.
    "<error>" Error,
    /// The words of the problem's error or fault.
    "<cause>" Cause,
    "<id>" Id,
    /// The peer's text, as the content of a string.
    "<quote>" Quote,
    /// The revision being written, as a string.
    "<revision>" Revision,
    /// The array of the revisions that a request can name in its `_meta`.
    "<versions>" Versions,
    /// The key of `_meta` under which the server describes itself.
    "<server-key>" ServerKey,
    /// The server's name and version, with its title and icons.
    "<implementation>" Implementation,
    /// The members `capabilities` and `instructions`.
    "<offer>" Offer,
    /// Whatever the message's own function writes.
    "<body>" Body,
}

/// The members that only a stateless result has, in the order of their holes and their bits.
pub(crate) const STATELESS_KEYS: [&str; 4] = ["resultType", "ttlMs", "cacheScope", "_meta"];

/// What fills the holes.
pub(crate) struct Values<'v> {
    /// An id or a token as JSON text, or nothing.
    pub(crate) id: &'v [u8],
    /// The content of a JSON string.
    pub(crate) quote: &'v [u8],
    pub(crate) problem: Option<&'v Problem>,
    pub(crate) offered: Revisions,
    pub(crate) server: &'v ServerInfo<'v>,
    pub(crate) capabilities: Capabilities,
    /// A bit for each of the [`STATELESS_KEYS`] that the result has already.
    pub(crate) given: u8,
    /// Whether the server's settings for caches apply, and not the cautious defaults.
    pub(crate) is_cacheable: bool,
    pub(crate) body: &'v dyn Fn(&Values<'_>, &mut Writer<'_>),
}

impl<'v> Values<'v> {
    /// Values for a template that needs no more than an id.
    pub(crate) fn with_id(id: &'v [u8]) -> Self {
        Self {
            id,
            quote: &[],
            problem: None,
            offered: Revisions::NONE,
            server: const { &ServerInfo::new("", "") },
            capabilities: Capabilities::NONE,
            given: 0,
            is_cacheable: true,
            body: &|_, _| {},
        }
    }

    /// Writes a template. Holes call this again, but only for constant templates, so the depth is
    /// fixed.
    pub(crate) fn put(&self, json: &mut Writer<'_>, Template(mut rest): Template) {
        while let Some((&code, after)) = rest.split_first() {
            rest = after;
            if let Some(&hole) = HOLES.get(usize::from(code.wrapping_sub(FIRST_HOLE))) {
                self.fill(json, hole);
            } else {
                json.put_framing(rest.head(code.into()));
                rest = rest.after(code.into());
            }
        }
    }

    #[inline(always)]
    fn fill(&self, json: &mut Writer<'_>, hole: Hole) {
        match hole {
            Hole::ResultType | Hole::Ttl | Hole::Scope | Hole::Meta => {
                self.put_stateless_member(json, hole);
            }
            Hole::Head => put_head(json, self.id),
            Hole::Result => self.put(json, template!(r#"<head>"result":{"#)),
            Hole::Notification => {
                put_head(json, &[]);
                json.put(br#""method":"notifications/"#);
            }
            Hole::Error => _ = self.problem.map(|problem| problem.put(json, self)),
            Hole::Cause => _ = self.problem.map(|problem| problem.put_cause(json)),
            Hole::Id => json.put_content(self.id, true),
            Hole::Quote if self.quote.len() > LONGEST_QUOTE => json.put(b"(too long to repeat)"),
            Hole::Quote => json.put_content(self.quote, true),
            Hole::Revision => json.put_quoted(json.revision().map_or("", Revision::name)),
            Hole::Versions => {
                json.put_byte(b'[');
                if self.offered.contains(Revision::NEWEST) {
                    json.put_quoted(Revision::NEWEST.name());
                }
                json.put_byte(b']');
            }
            Hole::ServerKey => json.put(br#"{"io.modelcontextprotocol/serverInfo":"#),
            Hole::Implementation => self.server.put_implementation(json, true),
            Hole::Offer => self.server.put_offer(json, self.capabilities),
            Hole::Body => (self.body)(self, json),
        }
    }

    #[inline(never)]
    fn put_stateless_member(&self, json: &mut Writer<'_>, hole: Hole) {
        let Some(key) = STATELESS_KEYS.get(hole as usize) else { return };
        if !json.has(Revisions::STATELESS) || self.given >> hole as u8 & 1 != 0 {
            return;
        }
        json.put_key(key);
        let ServerInfo { ttl_ms, is_public, .. } = *self.server;
        match hole {
            Hole::ResultType => json.put_quoted("complete"),
            Hole::Ttl => json.put_unsigned(if self.is_cacheable { ttl_ms.into() } else { 0 }),
            Hole::Scope if self.is_cacheable && is_public => json.put_quoted("public"),
            Hole::Scope => json.put_quoted("private"),
            _ => {
                self.put(json, template!("<server-key>"));
                self.server.put_implementation(json, false);
                json.put_byte(b'}');
            }
        }
    }
}

/// The compiled form of a template's text, and its size.
#[allow(clippy::indexing_slicing, reason = "only the compiler runs this")]
pub(crate) const fn compile<const SIZE: usize>(text: &str) -> ([u8; SIZE], usize) {
    let (mut compiled, mut size, mut text) = ([0; SIZE], 0, text.as_bytes());
    // Where the length of the current run of text stands.
    let mut run = None;
    while let [byte, rest @ ..] = text {
        if *byte == b'<' {
            let hole = hole_at(text);
            (compiled[size], run) = (FIRST_HOLE + hole as u8, None);
            text = text.split_at(NAMES[hole].len()).1;
        } else if let Some(length) = run {
            (compiled[size], text) = (*byte, rest);
            compiled[length] += 1;
            assert!(compiled[length] < FIRST_HOLE, "a run of text is too long");
        } else {
            run = Some(size);
        }
        size += 1;
    }
    (compiled, size)
}

/// The index of the hole whose name `text` starts with. An unknown name stops the compiler.
#[allow(clippy::indexing_slicing, reason = "only the compiler runs this")]
const fn hole_at(text: &[u8]) -> usize {
    let mut hole = 0;
    loop {
        let name = NAMES[hole].as_bytes();
        if name.len() <= text.len() && crate::bytes::are_equal(text.split_at(name.len()).0, name) {
            return hole;
        }
        hole += 1;
    }
}

#[test]
fn a_template_is_written_with_its_holes_filled() {
    let values = Values { quote: br"a\tb", ..Values::with_id(b"7") };
    let mut buffer = [0; 128];
    let mut json = Writer::new(&mut buffer);
    json.set_revision(Revision::V2025_06_18);
    values.put(&mut json, template!(r#"<result>"said":"<quote>","by":<id><result-type>}}"#));
    assert_eq!(json.into_text(), Ok(r#"{"jsonrpc":"2.0","id":7,"result":{"said":"a\tb","by":7}}"#));
}

#[test]
fn a_template_is_compiled_to_counted_runs_and_a_byte_for_each_hole() {
    let [id, result, result_type] =
        [Hole::Id, Hole::Result, Hole::ResultType].map(|hole| FIRST_HOLE + hole as u8);
    // One hole's name is the start of another's, but for its closing bracket.
    let compiled = compile::<8>("<result>ab<id><result-type>}");
    assert_eq!(compiled, ([result, 2, b'a', b'b', id, result_type, 1, b'}'], 8));
}
