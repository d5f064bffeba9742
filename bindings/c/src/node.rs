//! Reading JSON that has been validated once, and is not validated again.

use core::ffi::{c_char, c_void};
use core::ptr::null;

use mcpline::foreign::{Entry, Part, Span};
use mcpline::json::Kind;

use crate::json::{
    MCPLINE_KIND_ARRAY, MCPLINE_KIND_OBJECT, MCPLINE_KIND_SPILLED, MCPLINE_KIND_STRING,
    kind_number, mcpline_kind,
};
use crate::message::mcpline_message;
use crate::pointer::{self, Checked, Out, extent};
use crate::span::{copy_terminated, mcpline_json, mcpline_str};
use crate::status::*;

/// A JSON value that has already been validated. Nodes are the fast way to read a message: the
/// `mcpline_node_*` functions do not validate the text again, and they use the decoder's index (a
/// list of where each key and value lies) if there is one. Read a number or a boolean by passing
/// `json` to `mcpline_json_int` and the like.
///
/// A node is valid for as long as its message. Used for longer, it gives wrong values, but reads
/// nothing outside the message's memory. `{0}` means "no value".
#[repr(C)]
#[derive(Clone, Copy)]
pub struct mcpline_node {
    /// The value's text.
    pub json: mcpline_json,
    /// The content of a string, which may still be escaped. Empty for any other value.
    pub text: mcpline_str,
    /// The value's type.
    pub kind: mcpline_kind,
    /// Private.
    pub entries: u32,
    /// Private.
    pub index: *const c_void,
}

/// A position in an object or an array, for `mcpline_node_next`. It is valid for as long as the
/// node.
#[repr(C)]
pub struct mcpline_children {
    /// Private.
    pub opaque: [usize; 5],
}

/// What a `mcpline_children` holds. Its pointers were checked when it was made, or are all null.
#[repr(C)]
struct Children {
    /// With an index, the whole object or array. Without, what is left of its inside.
    text: mcpline_json,
    /// The entries that are left. Both are null if there is no index.
    next: *const Entry,
    end: *const Entry,
    is_object: usize,
}

const _: () = assert!(size_of::<Children>() == size_of::<mcpline_children>());

#[inline(always)]
pub(crate) unsafe fn span<'a>(
    json: mcpline_json,
    index: *const c_void,
    entries: u32,
) -> Checked<Span<'a>> {
    let bytes = pointer::slice(json.data.cast(), json.size)?;
    Ok(Span { bytes, index: pointer::slice(index.cast(), entries as usize)? })
}

#[inline(always)]
fn content(string: Span<'_>) -> mcpline_str {
    let data = string.bytes.as_ptr().wrapping_add(1).cast();
    let size = string.bytes.len().saturating_sub(2);
    mcpline_str { data, size, is_escaped: string.has_escapes().into() }
}

impl mcpline_node {
    #[inline(always)]
    fn of(value: Span<'_>) -> Self {
        let (kind, text) = match value.bytes.first() {
            Some(b'"') => (MCPLINE_KIND_STRING, content(value)),
            _ => (value.kind().map_or(0, kind_number), mcpline_str::default()),
        };
        let (index, entries) = (value.index.as_ptr().cast(), value.index.len() as u32);
        Self { json: value.bytes.into(), text, kind, entries, index }
    }

    #[inline(always)]
    unsafe fn span<'a>(&self) -> Checked<Span<'a>> {
        span(self.json, self.index, self.entries)
    }

    /// The error for a node that is not of the type asked for.
    fn mismatch(&self) -> mcpline_status {
        match self.kind {
            0 => MCPLINE_MISSING,
            MCPLINE_KIND_SPILLED => MCPLINE_SPILLED,
            _ => MCPLINE_WRONG_TYPE,
        }
    }
}

/// How a `mcpline_message` keeps the index of one of its parts.
#[inline(always)]
pub(crate) fn kept_index(value: Span<'_>) -> [usize; 2] {
    if value.index.is_empty() {
        [0; 2]
    } else {
        [value.index.as_ptr().expose_provenance(), value.index.len()]
    }
}

#[inline(always)]
unsafe fn part(
    message: *const mcpline_message,
    choose: impl FnOnce(&mcpline_message) -> (mcpline_json, usize, usize),
) -> mcpline_node {
    let value = pointer::checked(message).and_then(|message| {
        let (json, address, entries) = choose(message.as_ref());
        span(json, core::ptr::with_exposed_provenance(address), entries as u32)
    });
    mcpline_node::of(value.unwrap_or_default())
}

/// Returns the whole of `message` as a node, or no value for a fault. The message must be one that
/// the library filled in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_node_whole(message: *const mcpline_message) -> mcpline_node {
    part(message, |it| (it.whole, it.reserved[0], it.reserved[1]))
}

/// Returns the `payload` of `message` as a node, or no value for a fault or a batch. The message
/// must be one that the library filled in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_node_payload(message: *const mcpline_message) -> mcpline_node {
    part(message, |it| (it.payload, it.reserved[2], it.reserved[3]))
}

/// Validates any `json`, and makes a node of it. Both `json` and `memory` must stay valid while the
/// node is used.
///
/// `memory` gets the index, which takes 12 bytes for each key, value and closing bracket. With less
/// memory, or none, the node is only slower to read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_node_parse(
    json: mcpline_json,
    memory: *mut c_void,
    size: usize,
    node: *mut mcpline_node,
) -> mcpline_status {
    attempt(|| {
        let node = Out::new(node)?;
        pointer::separate(&[extent(json.data, json.size), extent(memory, size)])?;
        let text = pointer::slice(json.data.cast(), json.size)?;
        require(!text.is_empty(), MCPLINE_MISSING)?;
        node.set(mcpline_node::of(Span::parse(text, pointer::buffer(memory.cast(), size)?)?))
    })
}

/// Returns the member `key` of `object`. If the key is repeated, it is the last. It returns no
/// value if there is no such member or `object` is not an object, so calls can be nested. If
/// `object` has spilled, it returns the stub.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_node_get(
    object: mcpline_node,
    key: *const c_char,
) -> mcpline_node {
    let mut found = Span::default();
    match (object.span().map(|it| (it, it.kind())), pointer::text(key)) {
        (Ok((stub, Some(Kind::Spilled))), _) => found = stub,
        (Ok((object, Some(Kind::Object))), Ok(key)) => {
            let mut members = object.inside();
            while let (Some(name), Some(value)) = (members.take(), members.take()) {
                if name.spells(key) {
                    found = value;
                }
            }
        }
        _ => {}
    }
    mcpline_node::of(found)
}

/// Sets `children` to the start of an object or an array, for `mcpline_node_next`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_node_iterate(
    node: *const mcpline_node,
    children: *mut mcpline_children,
) -> mcpline_status {
    let (Ok(node), Ok(children)) = (pointer::checked(node), Out::new(children.cast())) else {
        return MCPLINE_BAD_POINTER;
    };
    let node @ &mcpline_node { json, kind, entries, index, .. } = node.as_ref();
    if !matches!(kind, MCPLINE_KIND_ARRAY | MCPLINE_KIND_OBJECT) {
        return node.mismatch();
    }
    if json.data.is_null() || json.size.cast_signed() < 2 {
        return MCPLINE_BAD_POINTER;
    }
    let (index, is_object) = (index.cast::<Entry>(), (kind == MCPLINE_KIND_OBJECT).into());
    // The first and the last entry are the brackets.
    _ = children.set::<()>(if entries >= 2 && !index.is_null() {
        Children { text: json, next: index.add(1), end: index.add(entries as usize - 1), is_object }
    } else {
        let text = mcpline_json { data: json.data.add(1), size: json.size - 2 };
        Children { text, next: null(), end: null(), is_object }
    });
    MCPLINE_OK
}

/// Gets the next member of an object or item of an array, or returns `MCPLINE_MISSING` after the
/// last. `key` may be null, and is empty for an item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_node_next(
    children: *mut mcpline_children,
    key: *mut mcpline_str,
    node: *mut mcpline_node,
) -> mcpline_status {
    // This is called for each value of a message, so the three pointers share one check.
    let addresses = children.addr() | key.addr() | node.addr();
    if children.is_null() || node.is_null() || !addresses.is_multiple_of(align_of::<usize>()) {
        return MCPLINE_BAD_POINTER;
    }
    let children = &mut *children.cast::<Children>();
    if children.next.is_null() || cfg!(feature = "small") {
        return children.search(key, node);
    }
    children.look_up(key, node).map_or(MCPLINE_MISSING, |()| MCPLINE_OK)
}

impl Children {
    #[inline(always)]
    unsafe fn look_up(&mut self, key: *mut mcpline_str, node: *mut mcpline_node) -> Option<()> {
        let entry = self.next.wrapping_add(self.is_object);
        (entry < self.end).then_some(())?;
        let whole = Span {
            bytes: core::slice::from_raw_parts(self.text.data.cast(), self.text.size),
            index: &[],
        };
        if !key.is_null() {
            key.write(match self.is_object {
                0 => mcpline_str { size: 0, is_escaped: 0, data: self.text.data },
                _ => content_of(whole.part(&*self.next)?)?,
            });
        }
        let value = whole.part(&*entry)?;
        // A stale entry may claim no entries, or more than there are.
        let bytes = value.entries * size_of::<Entry>();
        (bytes.wrapping_sub(1) < self.end.addr() - entry.addr()).then_some(())?;
        self.next = entry.byte_add(bytes);
        let (json, kind) = (
            mcpline_json { data: value.bytes.as_ptr().cast(), size: value.bytes.len() },
            value.kind.into(),
        );
        let text = match kind {
            MCPLINE_KIND_STRING => content_of(value)?,
            _ => mcpline_str { data: json.data, size: 0, is_escaped: 0 },
        };
        node.write(mcpline_node {
            json,
            text,
            kind,
            entries: value.entries as u32,
            index: entry.cast(),
        });
        Some(())
    }

    /// Out of line, so that the path with an index makes no call.
    #[inline(never)]
    unsafe fn search(&mut self, key: *mut mcpline_str, node: *mut mcpline_node) -> mcpline_status {
        let Ok(mut rest) = span(self.text, null(), 0) else { return MCPLINE_BAD_POINTER };
        let name = if self.is_object == 0 {
            Some(mcpline_str::default())
        } else {
            rest.take().map(content)
        };
        let (Some(name), Some(value)) = (name, rest.take()) else { return MCPLINE_MISSING };
        self.text = rest.bytes.into();
        if !key.is_null() {
            key.write(name);
        }
        node.write(mcpline_node::of(value));
        MCPLINE_OK
    }
}

#[inline(always)]
fn content_of(string: Part<'_>) -> Option<mcpline_str> {
    let [_, content @ .., _] = string.bytes else { return None };
    Some(mcpline_str {
        data: content.as_ptr().cast(),
        size: content.len(),
        is_escaped: string.has_escapes.into(),
    })
}

/// Copies a node that is a string to `buffer`, unescaped and with a NUL. `size` and `length` are as
/// for `mcpline_str_copy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_node_copy(
    node: *const mcpline_node,
    buffer: *mut c_char,
    size: usize,
    length: *mut usize,
) -> mcpline_status {
    attempt(|| {
        let node = pointer::checked(node)?.read();
        let string = node.span()?;
        require(string.kind() == Some(Kind::String), node.mismatch())?;
        pointer::separate(&[extent(node.index, size_of_val(string.index)), extent(buffer, size)])?;
        copy_terminated(extent(node.json.data, node.json.size), (buffer, size, length), |buffer| {
            Ok(string.unescape_into(buffer)?)
        })
    })
}
