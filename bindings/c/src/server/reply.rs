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

/// Adds text to the reply: a block of a tool's result, one of a resource's contents, a prompt's
/// message, or a completion's value.
///
/// Unless its comment says otherwise, each `mcpline_reply_*` function copies what it is given to
/// the output buffer; see `mcpline_server_init` for its size. If there is no room, it returns
/// `MCPLINE_OVERFLOW`. A function that fails adds nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_text(
    call: *mut mcpline_call,
    text: *const c_char,
) -> mcpline_status {
    add_text(call, || Ok(pointer::text(text)?.into()))
}

/// Adds text to the reply, from a `mcpline_str`. If the text points into the request, as a
/// `MCPLINE_STR` argument does, it need not fit in the output buffer: it is streamed from there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_str(
    call: *mut mcpline_call,
    text: mcpline_str,
) -> mcpline_status {
    add_text(call, || text.read())
}

/// Adds an integer to the reply, as text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_int(call: *mut mcpline_call, number: i64) -> mcpline_status {
    let mut digits = [0; 20];
    let text = foreign::decimal(number, &mut digits);
    add_text(call, || Ok(text.into()))
}

/// Adds a finite number to the reply, as text. It adds float code to your program.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_number(
    call: *mut mcpline_call,
    number: f64,
) -> mcpline_status {
    during(call, |call, _| Ok(call.text(Writer::to_slice(&number, &mut [0; 32])?)?))
}

/// Adds a finite `float` to the reply, as text, with the fewest digits that read back as it. It
/// adds float code to your program.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_float(
    call: *mut mcpline_call,
    number: f32,
) -> mcpline_status {
    during(call, |call, _| Ok(call.text(Writer::to_slice(&number, &mut [0; 32])?)?))
}

/// Adds `scaled` to the reply, as text, with its last `decimals` digits (40 at most) after the
/// point: 2130 with two decimals is `21.30`. It needs no float code.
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

/// Adds binary data to the reply, in base64. It is an image if `mime_type` starts with `image/`,
/// audio if it starts with `audio/`, and otherwise an embedded resource. In a resource's handler it
/// is that resource's contents, and a null `mime_type` means the one in its table.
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

/// Adds text of any length to the reply, which takes no room in the output buffer. `read` supplies
/// it after the handler has returned. So `context` is kept until the stream ends, and must not
/// point into `args` or at a local variable. A reply can stream only one string, and no other
/// handler runs until it ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_stream(
    call: *mut mcpline_call,
    read: mcpline_reader,
    context: *mut c_void,
) -> mcpline_status {
    stream(call, Reading { read, context }, |call, read| Ok(call.stream_text(read)?))
}

/// Adds binary data of any length to the reply: `mcpline_reply_blob`, streamed as by
/// `mcpline_reply_stream`. `mime_type` and `context` are kept until the stream ends.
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

/// Adds any content to the reply, such as a `resource_link`. `item` is its JSON object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_item(
    call: *mut mcpline_call,
    item: mcpline_json,
) -> mcpline_status {
    during(call, |call, _| Ok(call.item(&item.read()?.read::<Object<'_>>()?)?))
}

/// Sets the role of the prompt's messages that are added after it: the assistant if `is_assistant`
/// is not zero, and otherwise the user, which is the default.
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

/// Sets a tool's `structuredContent`, in the revisions that have it. Call it after adding any other
/// content. If there is none, the same JSON is also added as text, for clients that read only that;
/// the output buffer must then hold it twice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_structured(
    call: *mut mcpline_call,
    value: mcpline_json,
) -> mcpline_status {
    during(call, |call, _| Ok(call.structured(&value.read()?)?))
}

/// Adds any other member to the result, such as a prompt's `description` or `_meta`. Call it after
/// adding all content.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_member(
    call: *mut mcpline_call,
    key: *const c_char,
    value: mcpline_json,
) -> mcpline_status {
    during(call, |call, _| Ok(call.member(text(key)?, &value.read()?)?))
}

/// Lets a stateless client cache a resource's contents for `ttl_ms`. If `is_public` is not zero, it
/// may share the cache among users. Call it after adding the contents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_cache(
    call: *mut mcpline_call,
    ttl_ms: u32,
    is_public: u32,
) -> mcpline_status {
    during(call, |call, _| Ok(call.cache(ttl_ms, is_public != 0)?))
}

/// Replaces the reply with `result`, which is the JSON object of a whole result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_result(
    call: *mut mcpline_call,
    result: mcpline_json,
) -> mcpline_status {
    during(call, |call, _| Ok(call.result(&result.read()?.read::<Object<'_>>()?)?))
}

/// Replaces the reply with a failure. For a tool that is a result with `isError`, whose `message`
/// the model sees; for anything else it is the JSON-RPC error -32603. On success this returns
/// `MCPLINE_OK`, so a handler can end with `return mcpline_fail(call, "...");`.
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

/// Replaces the reply with the error that says that the resource, or in a fallback handler the
/// method, does not exist.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_reply_not_found(call: *mut mcpline_call) -> mcpline_status {
    during(call, |call, _| Ok(call.not_found()?))
}

/// Asks the client for input, in place of a reply. `method` is "elicitation/create",
/// "sampling/createMessage" or "roots/list", and `key` is your name for the answer. Ask for one or
/// more things, and return `MCPLINE_OK`. When the client has answered, the handler runs again from
/// the start, and reads the answers with `mcpline_call_answer`.
///
/// For a client that opened with `initialize`, the server needs `mcpline_server_slots` and
/// `mcpline_server_notes`. If the client has not declared the capability, this sets an error reply
/// that says so, and returns `MCPLINE_UNSUPPORTED`.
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

/// Stores text for the handler's next run, after `mcpline_ask`, to read with
/// `mcpline_call_remembered`. It is sent as `requestState`.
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
