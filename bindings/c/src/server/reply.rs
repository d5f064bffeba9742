//! What a handler adds to its reply. All is copied, and a function that fails adds nothing.

use core::ffi::{c_char, c_void};

use mcpline::foreign;
use mcpline::frame::Pull;
use mcpline::json::{Fixed, Object, ToJson, Writer};
use mcpline::mcp::Method;
use mcpline::server::{Call, Reader};

use super::app::{App, Supplier};
use super::entries::mcpline_call;
use super::handler::{add_text, during};
use crate::pointer::{self, text};
use crate::protocol::{capabilities, mcpline_capabilities};
use crate::reader::{Reading, mcpline_reader};
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// Adds text: a block of a tool's result, one of a resource's contents, a prompt's message, or a
/// completion's value. What a handler adds is copied, and must fit in the output buffer, less ten
/// bytes; a function that fails adds nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_text(
    call: *mut mcpline_call,
    text: *const c_char,
) -> mcpline_status {
    add_text(call, || Ok(pointer::text(text)?.into()))
}

/// Adds text that has a size. Text from the request itself may be of any length: it streams from
/// there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_str(
    call: *mut mcpline_call,
    text: mcpline_str,
) -> mcpline_status {
    add_text(call, || text.read())
}

/// Adds an integer, as text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_int(call: *mut mcpline_call, number: i64) -> mcpline_status {
    let mut digits = [0; 20];
    let text = foreign::decimal(number, &mut digits);
    add_text(call, || Ok(text.into()))
}

/// Adds any finite number, as text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_number(
    call: *mut mcpline_call,
    number: f64,
) -> mcpline_status {
    during(call, |call, _| Ok(call.text(Writer::to_slice(&number, &mut [0; 32])?)?))
}

/// Adds a finite `float`, as text, with the fewest digits that read back as it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_float(
    call: *mut mcpline_call,
    number: f32,
) -> mcpline_status {
    during(call, |call, _| Ok(call.text(Writer::to_slice(&number, &mut [0; 32])?)?))
}

/// Adds `scaled` as text, with its last `decimals` digits after the point. There may be 40 of
/// those. It links no float code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_fixed(
    call: *mut mcpline_call,
    scaled: i64,
    decimals: u8,
) -> mcpline_status {
    during(call, |call, _| {
        Ok(call.text(Writer::to_slice(&Fixed::new(scaled, decimals), &mut [0; 44])?)?)
    })
}

/// Adds bytes: an image or audio where `mime_type` says so, and otherwise a resource. For a
/// resource being read, null stands for its declared type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_blob(
    call: *mut mcpline_call,
    mime_type: *const c_char,
    bytes: *const c_void,
    size: usize,
) -> mcpline_status {
    during(call, |call, _| {
        Ok(call.blob(pointer::text_or_empty(mime_type)?, pointer::slice(bytes.cast(), size)?)?)
    })
}

#[inline(always)]
unsafe fn stream(
    call: *mut mcpline_call,
    reading: Reading,
    add: impl FnOnce(&mut Call<'static, App>, Reader<App>) -> Outcome,
) -> mcpline_status {
    during(call, |call, app| {
        require(reading.read.is_some(), MCPLINE_BAD_POINTER)?;
        add(call, |app, offset, buffer| match app.supplier {
            Supplier::Reader(reading) => reading.pull(offset, buffer),
            _ => Ok(Pull::End),
        })?;
        app.supplier = Supplier::Reader(reading);
        Ok(())
    })
}

/// Adds text of any length, which takes no room in the output buffer. A reply can stream one
/// string. `read` runs after the handler has returned, so `context` is kept until the stream ends,
/// and must not point into `args`. No other handler runs meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_stream(
    call: *mut mcpline_call,
    read: mcpline_reader,
    context: *mut c_void,
) -> mcpline_status {
    stream(call, Reading { read, context }, |call, read| Ok(call.stream_text(read)?))
}

/// Adds bytes of any length. `mime_type` is kept until the stream ends, as `context` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_stream_blob(
    call: *mut mcpline_call,
    mime_type: *const c_char,
    read: mcpline_reader,
    context: *mut c_void,
) -> mcpline_status {
    stream(call, Reading { read, context }, |call, read| {
        Ok(call.stream_blob(pointer::text_or_empty(mime_type)?, read)?)
    })
}

/// Adds any item, such as a `resource_link`, given as an object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_item(
    call: *mut mcpline_call,
    item: mcpline_json,
) -> mcpline_status {
    during(call, |call, _| Ok(call.item(&item.read()?.read::<Object<'_>>()?)?))
}

/// Makes a prompt's next messages the assistant's, or with zero, the user's again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_as_assistant(
    call: *mut mcpline_call,
    is_assistant: u32,
) -> mcpline_status {
    during(call, |call, _| {
        call.set_assistant(is_assistant != 0);
        Ok(())
    })
}

/// Gives a tool's `structuredContent`, after its content, where the revision has a place for it. If
/// there is no content, the same JSON is added as text, for the clients that read nothing else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_structured(
    call: *mut mcpline_call,
    value: mcpline_json,
) -> mcpline_status {
    during(call, |call, _| Ok(call.structured(&value.read()?)?))
}

/// Adds a member to the result, after all its items: a prompt's `description`, say, or `_meta`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_member(
    call: *mut mcpline_call,
    key: *const c_char,
    value: mcpline_json,
) -> mcpline_status {
    during(call, |call, _| Ok(call.member(text(key)?, &value.read()?)?))
}

/// Lets a stateless client keep a resource's contents for `ttl_ms`, and if `is_public`, share them
/// among users. It comes after the contents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_cache(
    call: *mut mcpline_call,
    ttl_ms: u32,
    is_public: u32,
) -> mcpline_status {
    during(call, |call, _| Ok(call.cache(ttl_ms, is_public != 0)?))
}

/// Replaces the reply with a whole result, which is an object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_result(
    call: *mut mcpline_call,
    result: mcpline_json,
) -> mcpline_status {
    during(call, |call, _| Ok(call.result(&result.read()?.read::<Object<'_>>()?)?))
}

/// Replaces the reply with a failure: from a tool an `isError` result, which the model sees, and
/// otherwise an internal error. It returns `MCPLINE_OK`, for the handler to pass on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_fail(
    call: *mut mcpline_call,
    message: *const c_char,
) -> mcpline_status {
    during(call, |call, _| Ok(call.fail(text(message)?)?))
}

/// Replaces the reply with a JSON-RPC error. `data` may be no value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_refuse(
    call: *mut mcpline_call,
    code: i64,
    message: *const c_char,
    data: mcpline_json,
) -> mcpline_status {
    during(call, |call, _| {
        let data = data.optional()?;
        Ok(call.refuse(code, text(message)?, data.as_ref().map(|it| it as &dyn ToJson))?)
    })
}

/// Replaces the reply with the revision's error for a resource, or a method, that does not exist.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_not_found(call: *mut mcpline_call) -> mcpline_status {
    during(call, |call, _| Ok(call.not_found()?))
}

/// Asks the client for input in place of a reply. `method` is "elicitation/create",
/// "sampling/createMessage" or "roots/list". The handler may ask for several things, and then
/// returns; it runs again from the start once `mcpline_call_answer` has the answers. For a client
/// of the `initialize` era this needs slots and notes. If the client has not declared what it
/// needs, it is `MCPLINE_UNSUPPORTED`, and the reply says what is missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_ask(
    call: *mut mcpline_call,
    key: *const c_char,
    method: *const c_char,
    params: mcpline_json,
) -> mcpline_status {
    during(call, |call, _| {
        let method = Method::named(text(method)?).ok_or(MCPLINE_INVALID_VALUE)?;
        Ok(call.ask(text(key)?, method, &params.optional()?.unwrap_or(Object::EMPTY.as_value()))?)
    })
}

/// Gives text that the next round can read back with `mcpline_call_remembered`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_remember(
    call: *mut mcpline_call,
    state: mcpline_str,
) -> mcpline_status {
    during(call, |call, _| Ok(call.remember(state.read()?)?))
}

/// Checks that the client declared `needed`. If not, sets an error reply that says what is missing,
/// and returns `MCPLINE_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_require(
    call: *mut mcpline_call,
    needed: mcpline_capabilities,
) -> mcpline_status {
    during(call, |call, _| Ok(call.require(capabilities(needed)?)?))
}
