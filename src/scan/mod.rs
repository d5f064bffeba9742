//! Resumable validation of JSON (RFC 8259) and UTF-8.
//!
//! [`Scanner`] is a byte-at-a-time state machine, and alone decides what is an error and where.
//! A back end only lets it skip what is certainly valid, be that a few bytes or a whole line, so
//! every back end gives the same verdict at the same offset. What has been validated is handed on
//! as an [`Excerpt`].

mod backend;
mod ends;
mod excerpt;
mod grammar;
mod index;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
mod outermost;
mod scanner;
mod syntax;
mod table;
mod usual;
mod utf8;
mod word;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86;

/// Declares the modules that are written over [`vector::Vector`], where there is such a back end.
macro_rules! with_vectors {
    ($($module:item)+) => {$(
        #[cfg(any(
            all(target_arch = "x86_64", target_feature = "sse2"),
            all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
        ))]
        $module
    )+};
}

with_vectors! {
    mod copying;
    mod escaping;
    mod indexer;
    mod skipping;
    mod structure;
    mod vector;
}

#[cfg(feature = "unstable")]
pub use backend::Backend;
pub(crate) use backend::{Best, Skip};
pub(crate) use ends::{Longest, is_gap, levels_opened, string_end, value_end};
pub(crate) use excerpt::{Excerpt, text, valid_prefix};
pub use index::Entry;
use index::Framing;
pub(crate) use index::{HAS_INDEX, Place, Tag, index, is_blank, validate};
pub(crate) use outermost::Expect;
pub(crate) use scanner::{Boundary, MAX_DEPTH, Pause, Scanner, Step, Stop, Watch};
pub use syntax::Syntax;
pub(crate) use utf8::whole_characters;
#[cfg(feature = "foreign")]
pub(crate) use word::is_short_and_plain;
pub(crate) use word::{has_backslash, is_short_and_verbatim, short_plain_string};
