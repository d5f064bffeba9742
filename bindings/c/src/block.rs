//! Guards the state that lives in C's memory.
//!
//! A block starts with a tag made from its address and its type. So a block that was never
//! initialised, was moved or is of another type is refused; and as the tag is inverted while a
//! function runs, so is a second entry, which would make two `&mut` to the same state.

use core::mem::MaybeUninit;
use core::ptr::NonNull;

use mcpline::{Error, Result};

use crate::pointer::{self, Checked, extent};
use crate::span::mcpline_str;
use crate::status::*;

/// The size of a pointer. The header defines it for itself.
/// cbindgen:ignore
pub(crate) const MCPLINE_WORD: usize = size_of::<usize>();

/// A type that C holds pointers to.
pub(crate) trait Handle: Sized {
    type State;
    /// Differs for each type.
    const KIND: u8;
}

#[repr(C)]
pub(crate) struct Block<T> {
    /// As C aligns a handle, so that nothing that follows a block can need more than it does.
    alignment: [u64; 0],
    tag: usize,
    /// The cause of the last failure.
    error: Option<Error>,
    state: MaybeUninit<T>,
}

/// The idle tag of the block that starts at `handle`.
fn tag_of<H: Handle>(handle: *const H) -> usize {
    handle.addr() ^ (0x6D63_7000 + usize::from(H::KIND))
}

/// C aligns a handle as a `uint64_t`. A state that needs more lies a little further in.
pub(crate) fn locate<H: Handle>(handle: *const H) -> Checked<NonNull<Block<H::State>>> {
    let wanted = align_of::<Block<H::State>>();
    require(handle.addr().is_multiple_of(wanted.min(align_of::<u64>())), MCPLINE_BAD_POINTER)?;
    let padding =
        if wanted > align_of::<u64>() { handle.addr().wrapping_neg() % wanted } else { 0 };
    NonNull::new(handle.cast_mut().wrapping_byte_add(padding).cast()).ok_or(MCPLINE_BAD_POINTER)
}

/// Checks that `size` bytes at `handle` can take a `Layout`, which starts with the handle's block.
pub(crate) unsafe fn vacancy<H: Handle, Layout>(handle: *mut H, size: usize) -> Checked<()> {
    let needed = const {
        let needed = size_of::<Layout>() + align_of::<Layout>().saturating_sub(align_of::<u64>());
        assert!(needed <= size_of::<H>(), "the header's block is too small for its state");
        assert!(align_of::<Layout>() == align_of::<Block<H::State>>());
        needed
    };
    let block = locate(handle)?;
    require(size >= needed, MCPLINE_BAD_STATE)?;
    // The low byte tells the types apart, and a block of any type may be in use here.
    require((block.cast::<usize>().read_volatile() ^ !tag_of(handle)) > 0xFF, MCPLINE_REENTERED)
}

/// [`vacancy`], for a block that holds only its state, and the one buffer that goes with it.
pub(crate) unsafe fn vacancy_with<H: Handle>(
    handle: *mut H,
    size: usize,
    buffer: *mut core::ffi::c_void,
    buffer_size: usize,
) -> Checked<&'static mut [u8]> {
    vacancy::<H, Block<H::State>>(handle, size)?;
    pointer::separate(&[extent(handle, size), extent(buffer, buffer_size)])?;
    pointer::buffer(buffer.cast(), buffer_size)
}

/// Puts a new state in a block that [`vacancy`] has passed.
#[inline(always)]
pub(crate) unsafe fn occupy<H: Handle>(handle: *mut H, state: H::State) -> Checked<()> {
    Block::fill(locate(handle)?.as_ptr(), handle, state);
    Ok(())
}

impl<T> Block<T> {
    /// Puts a new state in the block of `handle`.
    #[inline(always)]
    pub(crate) unsafe fn fill(block: *mut Self, handle: *const impl Handle<State = T>, state: T) {
        (&raw mut (*block).state).cast::<T>().write(state);
        (&raw mut (*block).error).write(None);
        (*block).tag = tag_of(handle);
    }

    /// Makes the block refuse every call.
    pub(crate) unsafe fn vacate(block: *mut Self) {
        (*block).tag = 0;
    }

    pub(crate) unsafe fn error(block: *const Self) -> Option<Error> {
        (*block).error
    }
}

/// The part of entering that is the same for every function of a handle.
#[cfg_attr(feature = "small", inline(never))]
unsafe fn lock<H: Handle>(handle: *const H) -> Checked<NonNull<Block<H::State>>> {
    let (block, idle) = (locate(handle)?, tag_of(handle));
    let tag = &raw mut (*block.as_ptr()).tag;
    require(*tag != !idle, MCPLINE_REENTERED)?;
    require(*tag == idle, MCPLINE_BAD_STATE)?;
    *tag = !idle;
    Ok(block)
}

/// Ends a function whose status says it all.
#[cfg_attr(feature = "small", inline(never))]
unsafe fn release(block: *mut Block<()>, status: mcpline_status) -> mcpline_status {
    (*block).tag = !(*block).tag;
    if status != MCPLINE_OK {
        (*block).error = None;
    }
    status
}

#[cfg_attr(feature = "small", inline(never))]
unsafe fn unlock(block: *mut Block<()>, outcome: &Result) -> mcpline_status {
    (*block).tag = !(*block).tag;
    let Err(error) = outcome else { return MCPLINE_OK };
    (*block).error = Some(*error);
    status_of(error)
}

/// Runs the body of a function with sole use of its state.
#[inline(always)]
pub(crate) unsafe fn with<H: Handle>(
    handle: *const H,
    body: impl FnOnce(&mut H::State) -> Outcome,
) -> mcpline_status {
    relay(handle, |state| body(state).map_err(Error::from))
}

/// [`with`], for a body that ends with one of the core's results, which is then not copied.
#[inline(always)]
pub(crate) unsafe fn relay<H: Handle>(
    handle: *const H,
    body: impl FnOnce(&mut H::State) -> Result,
) -> mcpline_status {
    match lock(handle) {
        Ok(block) => {
            unlock(block.as_ptr().cast(), &body((*block.as_ptr()).state.assume_init_mut()))
        }
        Err(status) => status,
    }
}

/// [`with`], for a body in which only this library's own checks can fail.
#[inline(always)]
pub(crate) unsafe fn check<H: Handle>(
    handle: *const H,
    body: impl FnOnce(&mut H::State) -> Checked<()>,
) -> mcpline_status {
    match lock(handle) {
        Ok(block) => {
            let checked = body((*block.as_ptr()).state.assume_init_mut());
            release(block.as_ptr().cast(), checked.err().unwrap_or(MCPLINE_OK))
        }
        Err(status) => status,
    }
}

/// [`check`], for a function that returns no status, and gives zero in place of one.
#[inline(always)]
pub(crate) unsafe fn get<H: Handle, T: Default>(
    handle: *const H,
    body: impl FnOnce(&mut H::State) -> Checked<T>,
) -> T {
    let mut result = T::default();
    check(handle, |state| body(state).map(|value| result = value));
    result
}

/// [`with`], for a function that cannot fail once it has its state.
#[inline(always)]
pub(crate) unsafe fn act<H: Handle>(
    handle: *const H,
    body: impl FnOnce(&mut H::State),
) -> mcpline_status {
    check(handle, |state| {
        body(state);
        Ok(())
    })
}

/// The cause of a block's last failure, in words.
pub(crate) unsafe fn reason<H: Handle>(handle: *const H) -> mcpline_str {
    let mut reason = "";
    with(handle, |_| {
        reason = Block::error(locate(handle)?.as_ptr()).map_or("", |error| error.reason());
        Ok(())
    });
    reason.into()
}
