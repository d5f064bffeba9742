//! Turns C's pointers into Rust's, with every check that can be made.

use core::ffi::c_char;
use core::ptr::NonNull;

use crate::status::{MCPLINE_BAD_POINTER, MCPLINE_NOT_UTF8, mcpline_status, require};

pub(crate) type Checked<T> = Result<T, mcpline_status>;

pub(crate) fn checked<T>(pointer: *const T) -> Checked<NonNull<T>> {
    NonNull::new(pointer.cast_mut()).filter(|it| it.is_aligned()).ok_or(MCPLINE_BAD_POINTER)
}

/// Where a result goes. It is checked before the work, and may be uninitialised.
pub(crate) struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    pub(crate) unsafe fn new(pointer: *mut T) -> Checked<Self> {
        checked(pointer).map(Self)
    }

    /// For a result that the caller may decline with a null pointer.
    pub(crate) unsafe fn optional(pointer: *mut T) -> Checked<Option<Self>> {
        (!pointer.is_null()).then(|| Self::new(pointer)).transpose()
    }

    pub(crate) fn set<E>(self, value: T) -> Result<(), E> {
        // SAFETY: whoever made this vouched for the memory, and `checked` for the pointer.
        unsafe { self.0.write(value) };
        Ok(())
    }
}

/// Points `start` at `bytes`, and gives their count.
#[inline(always)]
pub(crate) unsafe fn lend(bytes: &[u8], start: *mut *const u8) -> Checked<usize> {
    Out::new(start)?.set(bytes.as_ptr()).map(|()| bytes.len())
}

/// An empty array may be null.
#[inline(always)]
fn array<T>(data: *const T, count: usize) -> Checked<NonNull<[T]>> {
    let start =
        array_start(data.cast(), count, isize::MAX as usize / size_of::<T>(), align_of::<T>());
    Ok(NonNull::slice_from_raw_parts(start.ok_or(MCPLINE_BAD_POINTER)?.cast(), count))
}

#[cfg_attr(feature = "small", inline(never))]
fn array_start(
    data: *const u8,
    count: usize,
    most: usize,
    alignment: usize,
) -> Option<NonNull<u8>> {
    let data = if count == 0 { core::ptr::without_provenance(alignment) } else { data };
    NonNull::new(data.cast_mut()).filter(|_| data.addr() & (alignment - 1) == 0 && count <= most)
}

pub(crate) unsafe fn slice<'a, T>(data: *const T, count: usize) -> Checked<&'a [T]> {
    array(data, count).map(|array| array.as_ref())
}

pub(crate) unsafe fn buffer<'a>(data: *mut u8, size: usize) -> Checked<&'a mut [u8]> {
    array(data, size).map(|mut array| array.as_mut())
}

/// Fills an array of C's opaque `Room`s, `size` bytes long, with what `empty` makes.
pub(crate) unsafe fn rooms<'a, Room, T>(
    data: *mut Room,
    size: usize,
    empty: impl Fn() -> T,
) -> Checked<&'a mut [T]> {
    const { assert!(size_of::<T>() <= size_of::<Room>() && align_of::<T>() <= align_of::<Room>()) };
    let count = size / size_of::<Room>();
    require(count > 0, crate::MCPLINE_BAD_STATE)?;
    let first = array(data, count)?.cast::<T>();
    (0..count).for_each(|index| first.add(index).write(empty()));
    Ok(NonNull::slice_from_raw_parts(first, count).as_mut())
}

/// The start and the size of some memory.
pub(crate) type Extent = (usize, usize);

pub(crate) fn extent<T>(data: *const T, size: usize) -> Extent {
    (data.addr(), size)
}

/// Fails if any two of `extents` overlap.
pub(crate) fn separate(mut extents: &[Extent]) -> Checked<()> {
    while let [(start, size), rest @ ..] = extents {
        for (other, other_size) in rest {
            let overlaps =
                other.wrapping_sub(*start) < *size || start.wrapping_sub(*other) < *other_size;
            require(!overlaps || *size == 0 || *other_size == 0, MCPLINE_BAD_POINTER)?;
        }
        extents = rest;
    }
    Ok(())
}

/// The bytes before the NUL.
pub(crate) unsafe fn terminated<'a>(text: *const c_char) -> Checked<&'a [u8]> {
    let start = checked(text)?.cast::<u8>();
    let mut length = 0;
    // Volatile, or the compiler would turn the loop into a call of libc's `strlen`.
    while start.add(length).read_volatile() != 0 {
        length += 1;
    }
    Ok(NonNull::slice_from_raw_parts(start, length).as_ref())
}

pub(crate) fn utf8(bytes: &[u8]) -> Checked<&str> {
    mcpline::foreign::text(bytes).ok_or(MCPLINE_NOT_UTF8)
}

pub(crate) unsafe fn text<'a>(text: *const c_char) -> Checked<&'a str> {
    utf8(terminated(text)?)
}

/// A text of one of C's tables, or none for null. A list has no place for an error, so text that is
/// not UTF-8 shows as U+FFFD; `mcpline_server_check` finds it.
pub(crate) fn shown(text: *const c_char) -> &'static str {
    // SAFETY: the pointer is from a table, which is kept.
    unsafe { text_or_empty(text) }.unwrap_or("\u{FFFD}")
}

/// [`text`], where null stands for none.
pub(crate) unsafe fn text_or_empty<'a>(pointer: *const c_char) -> Checked<&'a str> {
    if pointer.is_null() { Ok("") } else { text(pointer) }
}
