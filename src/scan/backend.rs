//! The searches that back ends speed up, and the choice among them.

use super::ends::bytewise_end;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
use super::neon::Neon as Native;
use super::word::Word;
#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
)))]
use super::word::Word as Native;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use super::x86::Native;
use super::{Entry, Framing, Longest, Scanner};
use crate::bytes::{Clamped, find};

/// Searches for the next byte that needs a closer look. Each returns a position from `at` to the
/// end of `input`, and may stop early: the caller looks at the byte there, and calls again.
pub(crate) trait Skip: Copy {
    /// Whether [`structure`](Self::structure) is worth calling.
    const HAS_STRUCTURE: bool = false;

    /// Whether anything is passed but by the state machine.
    #[inline(always)]
    fn has_short_cuts(self) -> bool {
        !cfg!(feature = "small")
    }

    /// Passes valid JSON that lies deeper than `floor`, and brings `scanner` along.
    fn structure(self, _scanner: &mut Scanner, _floor: u8, _input: &[u8], at: usize) -> usize {
        at
    }

    /// Validates and indexes the value that `input` starts with. Gives the position after it and the
    /// count of its entries. A position of zero leaves the verdict to the state machine.
    fn index(self, _input: &[u8], _framing: Framing, _entries: &mut [Entry]) -> (usize, usize) {
        (0, 0)
    }

    /// The position that [`index`](Self::index) would give, for a text that may span lines.
    fn validate(self, _input: &[u8]) -> usize {
        0
    }

    /// The length of the object or array that `validated` starts with, and its longest string.
    fn container_end(self, validated: &[u8], known: Longest) -> (usize, Longest) {
        bytewise_end(validated, known)
    }

    /// Passes whole characters and escapes that are valid inside a JSON string.
    fn content(self, input: &[u8], at: usize) -> usize;

    /// Passes printable ASCII, but no quote or backslash, from the start of `input`. It is for short
    /// strings, and stops after 64 bytes.
    #[inline(always)]
    fn plain(self, input: &[u8]) -> usize {
        Word.content(input.head(64), 0)
    }

    /// Passes the content of a validated string up to a quote, which may yet be an escaped one.
    /// It never stops early.
    fn quote(self, validated: &[u8], at: usize) -> usize {
        find(b'"', validated.after(at)).map_or(validated.len(), |offset| at + offset)
    }

    /// Passes whole characters of UTF-8, from the start of `input`.
    fn characters(self, _input: &[u8]) -> usize {
        0
    }

    /// Passes bytes for which [`may_need_escape`] is false.
    fn verbatim(self, input: &[u8], at: usize) -> usize;

    /// Copies text to `output` with the common escapes, unless it `is_escaped` already, and says
    /// how much was read and written. It may scribble on the rest of `output`.
    fn copy_escaping(self, _text: &[u8], _output: &mut [u8], _is_escaped: bool) -> (usize, usize) {
        (0, 0)
    }

    /// Copies validated string content to `output` without the common escapes, and says how much
    /// was read and written. It may stop inside a character, and scribble on the rest of `output`.
    fn copy_unescaping(self, _validated: &[u8], _output: &mut [u8]) -> (usize, usize) {
        (0, 0)
    }

    /// Copies printable ASCII, but no quote or backslash, to `output`, and says how much. It may
    /// scribble on the rest of `output`.
    fn copy_plain(self, _input: &[u8], _output: &mut [u8]) -> usize {
        0
    }
}

/// Whether a byte is one that JSON escapes, or the first of U+0085, U+2028 or U+2029.
#[inline]
fn may_need_escape(byte: u8) -> bool {
    matches!(byte, 0..0x20 | b'"' | b'\\' | 0xC2 | 0xE2)
}

/// A byte at a time: the least code, and the reference for the others.
#[derive(Clone, Copy)]
pub(super) struct Plain;

impl Skip for Plain {
    #[inline]
    fn content(self, input: &[u8], mut at: usize) -> usize {
        while input.get(at).is_some_and(|&byte| byte.is_ascii() && !may_need_escape(byte)) {
            at += 1;
        }
        at
    }

    #[inline]
    fn verbatim(self, input: &[u8], mut at: usize) -> usize {
        while input.get(at).is_some_and(|&byte| !may_need_escape(byte)) {
            at += 1;
        }
        at
    }
}

/// The back end that this build uses.
#[derive(Clone, Copy)]
pub(crate) struct Best;

impl Skip for Best {
    const HAS_STRUCTURE: bool = Native::HAS_STRUCTURE && !cfg!(feature = "small");

    #[inline(always)]
    fn structure(self, scanner: &mut Scanner, floor: u8, input: &[u8], at: usize) -> usize {
        Native.structure(scanner, floor, input, at)
    }

    #[inline(always)]
    fn content(self, input: &[u8], at: usize) -> usize {
        if cfg!(feature = "small") { at } else { Native.content(input, at) }
    }

    #[inline(always)]
    fn quote(self, validated: &[u8], at: usize) -> usize {
        Native.quote(validated, at)
    }

    #[inline(always)]
    fn index(self, input: &[u8], framing: Framing, entries: &mut [Entry]) -> (usize, usize) {
        if cfg!(feature = "small") { (0, 0) } else { Native.index(input, framing, entries) }
    }

    #[inline(always)]
    fn validate(self, input: &[u8]) -> usize {
        if cfg!(feature = "small") { 0 } else { Native.validate(input) }
    }

    #[inline(always)]
    fn container_end(self, validated: &[u8], known: Longest) -> (usize, Longest) {
        Native.container_end(validated, known)
    }

    #[inline(always)]
    fn plain(self, input: &[u8]) -> usize {
        Native.plain(input)
    }

    #[inline(always)]
    fn characters(self, input: &[u8]) -> usize {
        Native.characters(input)
    }

    #[inline(always)]
    fn verbatim(self, input: &[u8], at: usize) -> usize {
        if cfg!(feature = "small") { at } else { Native.verbatim(input, at) }
    }

    #[inline(always)]
    fn copy_escaping(self, text: &[u8], output: &mut [u8], is_escaped: bool) -> (usize, usize) {
        if cfg!(feature = "small") {
            (0, 0)
        } else {
            Native.copy_escaping(text, output, is_escaped)
        }
    }

    #[inline(always)]
    fn copy_unescaping(self, validated: &[u8], output: &mut [u8]) -> (usize, usize) {
        if cfg!(feature = "small") { (0, 0) } else { Native.copy_unescaping(validated, output) }
    }

    #[inline(always)]
    fn copy_plain(self, input: &[u8], output: &mut [u8]) -> usize {
        if cfg!(feature = "small") { 0 } else { Native.copy_plain(input, output) }
    }
}

/// Says how much it has read and written.
#[cfg(feature = "unstable")]
type Copier = fn(&[u8], &mut [u8]) -> (usize, usize);

#[cfg(feature = "unstable")]
type Indexer = fn(&[u8], Framing, &mut [Entry]) -> (usize, usize);

/// One back end by name, so that tests can hold each against the others.
///
/// The scanner believes what a back end says, so its functions can be called but not replaced:
///
/// ```compile_fail,E0616
/// let mut backend = mcpline::unstable::Backend::available().next().unwrap();
/// backend.content = |input, _| input.len();
/// ```
#[cfg(feature = "unstable")]
#[derive(Clone, Copy, Debug)]
pub struct Backend {
    /// `plain`, `word`, `sse2`, `avx2` or `neon`.
    pub name: &'static str,
    content: fn(&[u8], usize) -> usize,
    quote: fn(&[u8], usize) -> usize,
    verbatim: fn(&[u8], usize) -> usize,
    copy_escaping: Copier,
    copy_unescaping: Copier,
    copy_plain: fn(&[u8], &mut [u8]) -> usize,
    index: Indexer,
    container_end: fn(&[u8]) -> usize,
    structure: fn(&mut Scanner, u8, &[u8], usize) -> usize,
}

#[cfg(feature = "unstable")]
impl Backend {
    /// Every back end that this machine can run, the plain loop first.
    pub fn available() -> impl Iterator<Item = Self> {
        macro_rules! backend {
            ($name:literal, $skip:expr) => {
                Self {
                    name: $name,
                    content: |input, at| $skip.map_or(at, |skip| skip.content(input, at)),
                    quote: |input, at| $skip.map_or(at, |skip| skip.quote(input, at)),
                    verbatim: |input, at| $skip.map_or(at, |skip| skip.verbatim(input, at)),
                    copy_escaping: |text, output| {
                        $skip.map_or((0, 0), |skip| skip.copy_escaping(text, output, false))
                    },
                    copy_unescaping: |content, output| {
                        $skip.map_or((0, 0), |skip| skip.copy_unescaping(content, output))
                    },
                    copy_plain: |input, output| $skip.map_or(0, |it| it.copy_plain(input, output)),
                    index: |input, framing, entries| {
                        $skip.map_or((0, 0), |skip| skip.index(input, framing, entries))
                    },
                    container_end: |input| {
                        $skip.map_or(0, |skip| skip.container_end(input, Longest::UNKNOWN).0)
                    },
                    structure: |scanner, floor, input, at| {
                        $skip.map_or(at, |skip| skip.structure(scanner, floor, input, at))
                    },
                }
            };
        }
        [
            Some(backend!("plain", Some(Plain))),
            Some(backend!("word", Some(Word))),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Some(backend!("sse2", Some(super::x86::Sse2))),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            super::x86::Avx2::detect().map(|_| backend!("avx2", super::x86::Avx2::detect())),
            #[cfg(all(
                target_arch = "aarch64",
                target_feature = "neon",
                target_endian = "little"
            ))]
            Some(backend!("neon", Some(Native))),
        ]
        .into_iter()
        .flatten()
    }

    /// The position of the first quote that may end a validated string.
    pub fn quote(self, validated: &[u8], at: usize) -> usize {
        (self.quote)(validated, at)
    }

    /// The length of the value that `text` starts with, if the back end validates and indexes it.
    pub fn indexed_length(self, text: &[u8], memory: &mut [u8]) -> Option<usize> {
        Some((self.index)(text, Framing::Whole, memory.as_chunks_mut().0).0).filter(|&end| end > 0)
    }

    /// The length of the validated object or array that `validated` starts with.
    pub fn container_end(self, validated: &[u8]) -> usize {
        (self.container_end)(validated)
    }

    /// The position after the bytes that certainly need no escape.
    pub fn verbatim(self, input: &[u8], at: usize) -> usize {
        (self.verbatim)(input, at)
    }

    /// The position after the valid string content that starts at `at`.
    pub fn content(self, input: &[u8], at: usize) -> usize {
        (self.content)(input, at)
    }

    /// Copies the start of a text with escapes, and says how much it has read and written.
    pub fn copy_escaping(self, text: &[u8], output: &mut [u8]) -> (usize, usize) {
        (self.copy_escaping)(text, output)
    }

    /// Copies the start of validated string content without its escapes, and says how much it has
    /// read and written.
    pub fn copy_unescaping(self, validated: &[u8], output: &mut [u8]) -> (usize, usize) {
        (self.copy_unescaping)(validated, output)
    }

    /// Copies printable ASCII, and says how much.
    pub fn copy_plain(self, input: &[u8], output: &mut [u8]) -> usize {
        (self.copy_plain)(input, output)
    }
}

#[cfg(feature = "unstable")]
impl Skip for Backend {
    const HAS_STRUCTURE: bool = true;

    /// The reference has none, so that the others are held against the state machine alone.
    fn has_short_cuts(self) -> bool {
        self.name != "plain"
    }

    fn structure(self, scanner: &mut Scanner, floor: u8, input: &[u8], at: usize) -> usize {
        (self.structure)(scanner, floor, input, at)
    }

    fn index(self, input: &[u8], framing: Framing, entries: &mut [Entry]) -> (usize, usize) {
        (self.index)(input, framing, entries)
    }

    fn content(self, input: &[u8], at: usize) -> usize {
        (self.content)(input, at)
    }

    fn verbatim(self, input: &[u8], at: usize) -> usize {
        (self.verbatim)(input, at)
    }
}
