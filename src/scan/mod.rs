//! Resumable validation of JSON (RFC 8259) and UTF-8.
//!
//! [`Scanner`] is a byte-at-a-time state machine, and alone decides what is an error and where.
//! A back end only lets it skip what is certainly valid, so every back end gives the same
//! verdict at the same offset. What has been validated is handed on as an [`Excerpt`].

mod backend;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
))]
mod copying;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
))]
mod escaping;
mod excerpt;
mod grammar;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
mod outermost;
mod scanner;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
))]
mod structure;
mod syntax;
mod table;
mod usual;
mod utf8;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
))]
mod vector;
mod word;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86;

#[cfg(feature = "unstable")]
pub use backend::Backend;
pub(crate) use backend::{Best, Skip};
pub(crate) use excerpt::{Excerpt, text, valid_prefix};
pub(crate) use outermost::Expect;
pub(crate) use scanner::{Boundary, MAX_DEPTH, Pause, Scanner, Step, Stop, Watch};
pub use syntax::Syntax;
pub(crate) use utf8::whole_characters;
pub(crate) use word::{has_backslash, is_short_and_verbatim};
