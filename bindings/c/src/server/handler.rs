//! Runs C's handlers.
//!
//! A `mcpline_call` points into the server's block and not at the stack, so one that C has kept
//! past its handler is refused, where it would otherwise dangle.

use core::ffi::c_void;

use mcpline::json::Str;
use mcpline::server::Call;
use mcpline::{Error, Result, foreign};

use super::app::{App, Current};
use super::entries::{mcpline_call, mcpline_handler};
use super::params::{MCPLINE_ARGS_MAX, MISDECLARED, ParamList, mcpline_param};
use crate::block::{Block, relay, with};
use crate::status::*;

/// Runs the body of a function that a handler calls.
#[inline(always)]
pub(super) unsafe fn during(
    call: *mut mcpline_call,
    body: impl FnOnce(&mut Call<'static, App>, &mut App) -> Outcome,
) -> mcpline_status {
    with(call, |current| body(&mut *current.call, &mut *current.app))
}

/// [`during`], for a function that ends by adding text.
#[inline(always)]
pub(super) unsafe fn add_text<'t>(
    call: *mut mcpline_call,
    text: impl FnOnce() -> Outcome<Str<'t>>,
) -> mcpline_status {
    relay(call, |current| (*current.call).text(text()?))
}

/// Lends `call` to C for as long as `body` runs.
#[inline(always)]
pub(super) fn lend(
    app: &mut App,
    call: &mut Call<'_, App>,
    body: impl FnOnce(*mut mcpline_call) -> mcpline_status,
) -> Result {
    // SAFETY: `layout` is the block that this server lies in, and the server is locked, so no other
    // handler is running. The pointers are withdrawn before their borrows end.
    unsafe {
        let block = &raw mut (*app.layout).call;
        let current = Current { call: core::ptr::from_mut(call).cast(), app };
        Block::fill(block, block.cast::<mcpline_call>(), current);
        withdraw(block, body(block.cast()))
    }
}

/// Ends a loan. A status that C passes on from one of the call's functions becomes that function's
/// error again, with its words.
unsafe fn withdraw(block: *mut Block<Current>, status: mcpline_status) -> Result {
    Block::vacate(block);
    match Block::error(block) {
        _ if status == MCPLINE_OK => Ok(()),
        Some(error) if foreign::number(&error) == 0 && status_of(&error) == status => Err(error),
        _ if status == MCPLINE_NOT_UTF8 => Err(Error::failed("the handler's text is not UTF-8")),
        _ => Err(Error::failed("the handler failed")),
    }
}

#[inline(always)]
pub(super) fn run(
    app: &mut App,
    call: &mut Call<'_, App>,
    handler: mcpline_handler,
    args: *const c_void,
) -> Result {
    // SAFETY: C gave this handler for such arguments.
    lend(app, call, |call| handler.map_or(MCPLINE_BAD_POINTER, |it| unsafe { it(call, args) }))
}

#[inline(always)]
pub(super) fn run_with_arguments(
    app: &mut App,
    call: &mut Call<'_, App>,
    handler: mcpline_handler,
    params: &ParamList,
) -> Result {
    /// Enough for most, so that firmware's stack need not have room for the largest.
    const FEW: usize = 32;

    /// Aligned for any field.
    #[repr(C)]
    struct Args<const SIZE: usize>([u128; 0], [u8; SIZE]);

    type Work<'w, 'c> =
        (&'w mut App, &'w mut Call<'c, App>, mcpline_handler, &'static [mcpline_param]);

    #[inline(always)]
    fn in_room<const SIZE: usize>((app, call, handler, params): Work<'_, '_>) -> Result {
        let mut args = Args([], [0; SIZE]);
        store_arguments(params, call, &mut args.1)?;
        run(app, call, handler, args.1.as_mut_ptr().cast())
    }

    #[inline(never)]
    fn in_most_room(work: Work<'_, '_>) -> Result {
        in_room::<MCPLINE_ARGS_MAX>(work)
    }

    let params = params.get().ok_or(MISDECLARED)?;
    if params.iter().all(|param| usize::from(param.args_size) <= FEW) {
        in_room::<FEW>((app, call, handler, params))
    } else {
        in_most_room((app, call, handler, params))
    }
}

/// Puts the arguments, which have passed their checks, into their fields.
#[inline(never)]
fn store_arguments(
    params: &'static [mcpline_param],
    call: &Call<'_, App>,
    args: &mut [u8],
) -> Result {
    for param in params {
        param.store(call.arguments().as_value(), args)?;
    }
    Ok(())
}
