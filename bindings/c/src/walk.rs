//! One pass through all of a node, for a caller that wants every key and value.

use core::ffi::{c_char, c_void};

use mcpline::foreign::{Part, Span, copy_unescaped};

use crate::json::{MCPLINE_KIND_ARRAY, MCPLINE_KIND_STRING, mcpline_kind};
use crate::node::{mcpline_node, span};
use crate::pointer::{self, Out};
use crate::span::{copy_terminated, mcpline_json, mcpline_str};
use crate::status::*;

/// One step of a walk: a key, a string, a number, a boolean, a null, or the start or end of an
/// object or an array. Inside an object, keys and values alternate.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct mcpline_visit {
    /// For a key or a string, its content, which may still be escaped. For the start or end of an
    /// object or an array, the bracket. For any other value, its JSON.
    pub text: mcpline_str,
    /// The value's type. A key is `MCPLINE_KIND_STRING`, and an end is `MCPLINE_KIND_NONE`.
    pub kind: mcpline_kind,
}

/// A position in a walk through a node, for `mcpline_walk_next`. It is valid for as long as the
/// node.
#[repr(C)]
pub struct mcpline_walk {
    /// Private.
    pub text: mcpline_json,
    /// Private.
    pub index: *const c_void,
    /// Private.
    pub entries: u32,
}

impl From<Part<'_>> for mcpline_visit {
    #[inline(always)]
    fn from(Part { bytes, kind, has_escapes, .. }: Part<'_>) -> Self {
        let kind = kind.into();
        let bytes = match bytes {
            [_, content @ .., _] if kind == MCPLINE_KIND_STRING => content,
            [bracket, ..] if kind >= MCPLINE_KIND_ARRAY => core::slice::from_ref(bracket),
            _ => bytes,
        };
        let (data, size) = (bytes.as_ptr().cast(), bytes.len());
        Self { text: mcpline_str { data, size, is_escaped: has_escapes.into() }, kind }
    }
}

/// Starts a walk through `node` and all that it holds, in the order of the text, for
/// `mcpline_walk_next`. This is the fastest way to read all of a message, and needs no recursion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_node_walk(
    node: *const mcpline_node,
    walk: *mut mcpline_walk,
) -> mcpline_status {
    let started = pointer::checked(node).and_then(|node| {
        let mcpline_node { json, index, entries, .. } = node.read();
        Out::new(walk)?.set(mcpline_walk { text: json, index, entries })
    });
    started.err().unwrap_or(MCPLINE_OK)
}

/// Puts up to `count` more steps of the walk in the array `visits`, and returns how many. It
/// returns zero when the walk is over, or if a pointer is bad.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_walk_next(
    walk: *mut mcpline_walk,
    visits: *mut mcpline_visit,
    count: usize,
) -> usize {
    let (Ok(mut walk), Ok(visits)) = (pointer::checked(walk), pointer::checked(visits)) else {
        return 0;
    };
    let mcpline_walk { text, index, entries } = walk.read();
    let Ok(mut rest): Result<Span<'_>, _> = span(text, index, entries) else { return 0 };
    let mut given = 0;
    rest.walk(count, |part| {
        visits.add(given).write(part.into());
        given += 1;
    });
    let (index, entries) = (rest.index.as_ptr().cast(), rest.index.len() as u32);
    *walk.as_mut() = mcpline_walk { text: rest.bytes.into(), index, entries };
    given
}

/// Copies the `text` of a step to `buffer`, unescaped and with a NUL, without validating it again.
/// `size` and `length` are as for `mcpline_str_copy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_visit_copy(
    visit: *const mcpline_visit,
    buffer: *mut c_char,
    size: usize,
    length: *mut usize,
) -> mcpline_status {
    attempt(|| {
        let text = pointer::checked(visit)?.read().text;
        let content = pointer::slice(text.data.cast(), text.size)?;
        copy_terminated(pointer::extent(text.data, text.size), (buffer, size, length), |buffer| {
            Ok(copy_unescaped(content, text.is_escaped != 0, buffer)?)
        })
    })
}
