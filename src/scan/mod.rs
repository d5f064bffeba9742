//! Resumable validation of JSON (RFC 8259) and UTF-8, and all of the crate's `unsafe`.
//!
//! [`Scanner`] is a byte-at-a-time state machine, and alone decides what is an error and where.
//! A back end only lets it skip what is certainly valid, so every back end gives the same
//! verdict at the same offset.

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
pub(crate) use outermost::Expect;
pub(crate) use scanner::{Boundary, MAX_DEPTH, Pause, Scanner, Step, Stop, Watch};
pub use syntax::Syntax;
pub(crate) use utf8::{valid_prefix, whole_characters};
pub(crate) use word::{has_backslash, is_short_and_verbatim};

/// Views bytes as text without checking them again.
///
/// The caller's side of the bargain: `validated` was passed by a [`Scanner`], was written by the
/// JSON writer or came from a `str`, and was cut only between characters.
#[inline]
pub(crate) fn as_text(validated: &[u8]) -> &str {
    debug_assert!(core::str::from_utf8(validated).is_ok());
    // SAFETY: the bytes are UTF-8 by the contract above. The function is private to the crate,
    // and test and fuzz builds check the contract on every call.
    unsafe { core::str::from_utf8_unchecked(validated) }
}
