//! Runs C's handlers, and lets them read their request.
//!
//! A `mcpline_call` points into the server's block and not at the stack, so one that C has kept
//! past its handler is refused, where it would otherwise dangle.

use core::ffi::{c_char, c_void};

use mcpline::json::{Str, Value};
use mcpline::rpc::Message;
use mcpline::server::Call;
use mcpline::{Error, Result, foreign};

use super::App;
use super::params::{MCPLINE_ARGS_MAX, MISDECLARED, mcpline_param};
use super::tables::Signature;
use crate::block::{self, Block, Handle, get, relay, with};
use crate::message::mcpline_message;
use crate::pointer::{self, Out, extent};
use crate::protocol::{mcpline_capabilities, mcpline_revision};
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// One request, and its reply in the making. It is valid until its handler returns, and so is all
/// that is borrowed from it.
pub struct mcpline_call {
    _private: (),
}

/// Serves one call. `args` is the struct that the parameters describe, checked and filled in.
///
/// If it returns `MCPLINE_OK`, what it added with `mcpline_reply_*` is the reply. Any other status
/// discards that, and the client is told of a failure. It must not use its server, only its call.
pub type mcpline_handler =
    Option<unsafe extern "C" fn(call: *mut mcpline_call, args: *const c_void) -> mcpline_status>;

/// What a running handler was lent.
pub(crate) struct Current {
    call: *mut Call<'static, App>,
    app: *mut App,
}

impl Handle for mcpline_call {
    type State = Current;
    const KIND: u8 = 2;
}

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
    signature: &Signature,
) -> Result {
    /// Enough for most, so that firmware's stack need not have room for the largest.
    const FEW: usize = 32;

    /// Aligned for any field.
    #[repr(C)]
    struct Args<const SIZE: usize>([u128; 0], [u8; SIZE]);

    type Work<'w, 'c> = (&'w mut App, &'w mut Call<'c, App>, mcpline_handler, &'w [mcpline_param]);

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

    let params = signature.params().ok_or(MISDECLARED)?;
    if params.iter().all(|param| usize::from(param.args_size) <= FEW) {
        in_room::<FEW>((app, call, handler, params))
    } else {
        in_most_room((app, call, handler, params))
    }
}

/// Puts the arguments, which have passed their checks, into their fields.
#[inline(never)]
fn store_arguments(params: &[mcpline_param], call: &Call<'_, App>, args: &mut [u8]) -> Result {
    for param in params {
        param.store(call.arguments(), args)?;
    }
    Ok(())
}

/// What `mcpline_server_context` set, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_context(call: *mut mcpline_call) -> *mut c_void {
    get(call, |current| Ok((*current.app).context))
}

/// The place of the tool, resource or prompt in its table, for a handler that serves many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_index(call: *mut mcpline_call) -> usize {
    get(call, |current| Ok((*current.call).index()))
}

/// The revision of the reply, or zero on an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_revision(call: *mut mcpline_call) -> mcpline_revision {
    get(call, |current| Ok((*current.call).revision() as u32))
}

/// What the client has declared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_capabilities(
    call: *mut mcpline_call,
) -> mcpline_capabilities {
    get(call, |current| Ok((*current.call).capabilities().to_bits()))
}

/// The object of arguments as the client sent it, borrowed from the call; no value on an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_arguments(call: *mut mcpline_call) -> mcpline_json {
    get(call, |current| Ok((*current.call).arguments().as_value().into()))
}

/// The URI being read, or the prompt's name or the template being completed, borrowed from the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_subject(call: *mut mcpline_call) -> mcpline_str {
    get(call, |current| Ok((*current.call).subject().into()))
}

/// The whole request, borrowed from the call. `MCPLINE_MISSING` while a deferred call is finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_request(
    call: *mut mcpline_call,
    request: *mut mcpline_message,
) -> mcpline_status {
    during(call, |call, _| {
        Out::new(request)?.set(Message::Request(call.request().ok_or(MCPLINE_MISSING)?).into())
    })
}

/// Copies a variable of the template that the URI matched to `buffer`, percent-decoded and with a
/// NUL. It is the peer's text, and may hold `/` and `..`: check it before it goes near a path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_variable(
    call: *mut mcpline_call,
    name: *const c_char,
    buffer: *mut c_char,
    size: usize,
) -> mcpline_status {
    during(call, |call, _| {
        let name = pointer::text(name)?;
        pointer::separate(&[extent(name.as_ptr(), name.len()), extent(buffer, size)])?;
        let buffer = pointer::buffer(buffer.cast(), size)?;
        let value = call.variable(name, buffer)?;
        require(!value.as_bytes().contains(&0), MCPLINE_INVALID_VALUE)?;
        let length = value.len();
        *buffer.get_mut(length).ok_or(MCPLINE_OVERFLOW)? = 0;
        Ok(())
    })
}

/// The client's result for what was asked under `key`, borrowed from the call, or `MCPLINE_MISSING`
/// if there is none yet. Only the last round's answers are at hand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_answer(
    call: *mut mcpline_call,
    key: *const c_char,
    result: *mut mcpline_json,
) -> mcpline_status {
    during(call, |call, _| {
        let (result, answer) = (Out::new(result)?, call.answer::<Value<'_>>(pointer::text(key)?)?);
        result.set(answer.ok_or(MCPLINE_MISSING)?.into())
    })
}

/// What the last round remembered, borrowed from the call, or `MCPLINE_MISSING`. It has passed
/// through the client, which may have changed or invented it: sign it if anything depends on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_remembered(
    call: *mut mcpline_call,
    state: *mut mcpline_str,
) -> mcpline_status {
    during(call, |call, _| Out::new(state)?.set(call.remembered()?.ok_or(MCPLINE_MISSING)?.into()))
}

/// The cause of the call's last error in constant words, or none if its status says it all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_reason(call: *mut mcpline_call) -> mcpline_str {
    block::reason(call)
}
