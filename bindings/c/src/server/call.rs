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

/// Returns the pointer that `mcpline_server_context` set, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_context(call: *mut mcpline_call) -> *mut c_void {
    get(call, |current| Ok((*current.app).context))
}

/// Returns the index of the called tool, resource or prompt in its table, for a handler that serves
/// several.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_index(call: *mut mcpline_call) -> usize {
    get(call, |current| Ok((*current.call).index()))
}

/// Returns the revision that the client speaks, or zero on an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_revision(call: *mut mcpline_call) -> mcpline_revision {
    get(call, |current| Ok((*current.call).revision() as u32))
}

/// Returns the capabilities that the client has declared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_capabilities(
    call: *mut mcpline_call,
) -> mcpline_capabilities {
    get(call, |current| Ok((*current.call).capabilities().to_bits()))
}

/// Returns the object of arguments as the client sent it, or no value on an error. It is valid
/// until the handler returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_arguments(call: *mut mcpline_call) -> mcpline_json {
    get(call, |current| Ok((*current.call).arguments().as_value().into()))
}

/// Returns the URI that is being read or, for a completion, the prompt's name or the template. It
/// is valid until the handler returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_subject(call: *mut mcpline_call) -> mcpline_str {
    get(call, |current| Ok((*current.call).subject().into()))
}

/// Gets the whole request, which is valid until the handler returns. Inside `mcpline_finish` the
/// request is gone, and this returns `MCPLINE_MISSING`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_request(
    call: *mut mcpline_call,
    request: *mut mcpline_message,
) -> mcpline_status {
    during(call, |call, _| {
        Out::new(request)?.set(Message::Request(call.request().ok_or(MCPLINE_MISSING)?).into())
    })
}

/// Copies the variable `name` of a resource template, as the requested URI fills it in, to
/// `buffer`, percent-decoded and with a NUL. The client chose this text, and it may hold `/` and
/// `..`: check it before you use it in a file path.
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

/// Gets the client's result for what `mcpline_ask` asked under `key`, which is valid until the
/// handler returns. It returns `MCPLINE_MISSING` if there is none yet. Only the answers to the
/// handler's previous run are there: carry earlier ones along with `mcpline_remember`.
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

/// Gets the text that the handler's previous run gave to `mcpline_remember`, or returns
/// `MCPLINE_MISSING`. It is valid until the handler returns. The text has passed through the
/// client, which may have changed or invented it: sign it if anything depends on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_remembered(
    call: *mut mcpline_call,
    state: *mut mcpline_str,
) -> mcpline_status {
    during(call, |call, _| Out::new(state)?.set(call.remembered()?.ok_or(MCPLINE_MISSING)?.into()))
}

/// Returns the cause of the call's last error as a constant string. It is empty if there is no more
/// to say than the status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_call_reason(call: *mut mcpline_call) -> mcpline_str {
    block::reason(call)
}
