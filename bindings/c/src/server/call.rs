//! Lets a handler read its request.

use core::ffi::{c_char, c_void};

use mcpline::json::Value;
use mcpline::rpc::Message;

use super::entries::mcpline_call;
use super::handler::during;
use crate::block::{self, get};
use crate::message::mcpline_message;
use crate::pointer::{self, Out, extent};
use crate::protocol::{mcpline_capabilities, mcpline_revision};
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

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
