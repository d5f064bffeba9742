//! The rules of Streamable HTTP, for whatever HTTP stack a program already has.

use core::ffi::{c_char, c_void};

use mcpline::http::{self, Format, Headers, Refusal, Route};
use mcpline::json::{Object, Value};
use mcpline::rpc::{Fault, Message};

use crate::pointer::{self, Checked, Out, extent};
use crate::protocol::{self, mcpline_revision};
use crate::span::{mcpline_json, mcpline_str};
use crate::status::*;

/// One header of an HTTP message. Both parts are raw bytes, so `is_escaped` is zero.
#[repr(C)]
pub struct mcpline_header {
    /// Its name, in upper or lower case.
    pub name: mcpline_str,
    /// Its value. White space around it is ignored.
    pub value: mcpline_str,
}

/// How to answer an HTTP request for which a function returned `MCPLINE_REFUSED`: send `status`,
/// with a JSON-RPC error of `code` and `reason` as the body.
#[repr(C)]
pub struct mcpline_refusal {
    /// The HTTP status.
    pub status: u32,
    /// The JSON-RPC error's code.
    pub code: i64,
    /// The error's message. It is a constant string, which never quotes the request.
    pub reason: mcpline_str,
    /// For later versions.
    pub reserved: [usize; 2],
}

struct Table<'a>(&'a [mcpline_header]);

impl Table<'_> {
    unsafe fn new(headers: *const mcpline_header, count: usize) -> Checked<Self> {
        let table = Self(pointer::slice(headers, count)?);
        require((0..count).all(|index| table.header(index).is_some()), MCPLINE_BAD_POINTER)?;
        Ok(table)
    }
}

impl Headers for Table<'_> {
    fn header(&self, index: usize) -> Option<(&[u8], &[u8])> {
        // SAFETY: C has lent the headers for the call in which the table is made.
        let bytes = |text: mcpline_str| unsafe { pointer::slice(text.data.cast(), text.size) }.ok();
        self.0.get(index).and_then(|header| bytes(header.name).zip(bytes(header.value)))
    }
}

/// Runs a rule on C's headers, and reports its refusal.
unsafe fn judge(
    (headers, count): (*const mcpline_header, usize),
    refusal: *mut mcpline_refusal,
    rule: impl FnOnce(&dyn Headers) -> Outcome<Result<(), Refusal>>,
) -> mcpline_status {
    attempt(|| {
        let refusal = Out::new(refusal)?;
        let Err(it) = rule(&Table::new(headers, count)?)? else { return Ok(()) };
        let (status, code, reason) = (it.status().into(), it.code(), it.reason().into());
        refusal.set::<Failure>(mcpline_refusal { status, code, reason, reserved: [0; 2] })?;
        Err(MCPLINE_REFUSED.into())
    })
}

unsafe fn parse<'a>(body: mcpline_json) -> Checked<Result<Message<'a>, Fault<'a>>> {
    pointer::slice::<u8>(body.data.cast(), body.size).map(Message::parse)
}

unsafe fn message<'a>(body: mcpline_json) -> Checked<Message<'a>> {
    parse(body)?.or(Err(MCPLINE_INVALID_VALUE))
}

/// Runs a rule with each of C's allowed names, until one lets the request pass.
unsafe fn with_any(
    mut allowed: *const *const c_char,
    rule: impl Fn(&[&str]) -> Result<(), Refusal>,
) -> Outcome<Result<(), Refusal>> {
    let mut verdict = rule(&[]);
    while verdict.is_err() && !allowed.is_null() && !pointer::checked(allowed)?.read().is_null() {
        verdict = rule(&[pointer::text(allowed.read())?]);
        allowed = allowed.add(1);
    }
    Ok(verdict)
}

/// Checks that a request's `Host`, with any port, is `localhost`, `127.0.0.1`, `[::1]` or one of
/// `allowed`. That defeats DNS rebinding. `allowed` is null, or an array that ends with a null
/// pointer.
///
/// Like each function that takes a `refusal`, it reads the `count` entries of `headers`, and
/// returns `MCPLINE_OK` if the request may go on. Otherwise it fills in `refusal` and returns
/// `MCPLINE_REFUSED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_check_host(
    headers: *const mcpline_header,
    count: usize,
    allowed: *const *const c_char,
    refusal: *mut mcpline_refusal,
) -> mcpline_status {
    judge((headers, count), refusal, |headers| {
        with_any(allowed, |it| http::check_host(headers, it))
    })
}

/// Checks that a request has no `Origin`, or comes from a web page on loopback or at one of the
/// origins in `allowed`, which are written as `https://app.example:8443`. Otherwise it returns
/// `MCPLINE_REFUSED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_check_origin(
    headers: *const mcpline_header,
    count: usize,
    allowed: *const *const c_char,
    refusal: *mut mcpline_refusal,
) -> mcpline_status {
    judge((headers, count), refusal, |headers| {
        with_any(allowed, |it| http::check_origin(headers, it))
    })
}

/// Checks that a POST's `Content-Type` is JSON, and that its `Accept` allows both JSON and
/// server-sent events. Otherwise it returns `MCPLINE_REFUSED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_check_post(
    headers: *const mcpline_header,
    count: usize,
    refusal: *mut mcpline_refusal,
) -> mcpline_status {
    judge((headers, count), refusal, |headers| Ok(http::check_post(headers)))
}

/// Checks that a GET's `Accept` allows server-sent events. Otherwise it returns `MCPLINE_REFUSED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_check_get(
    headers: *const mcpline_header,
    count: usize,
    refusal: *mut mcpline_refusal,
) -> mcpline_status {
    judge((headers, count), refusal, |headers| Ok(http::check_get(headers)))
}

/// Which server a POSTed message is for: one of `MCPLINE_ROUTE_*`.
pub type mcpline_route_kind = u32;

/// The message is an `initialize`, for a new server. Answer with a new, unguessable
/// `Mcp-Session-Id`.
pub const MCPLINE_ROUTE_INITIALIZE: mcpline_route_kind = 1;
/// The message is for the server of an existing session. If you have no such session, answer 404.
pub const MCPLINE_ROUTE_SESSION: mcpline_route_kind = 2;
/// The message is stateless, so any server can take it. Its headers agree with its body.
pub const MCPLINE_ROUTE_STATELESS: mcpline_route_kind = 3;

/// What to do with a POST, from `mcpline_http_route`.
#[repr(C)]
pub struct mcpline_route {
    /// Which server it is for.
    pub kind: mcpline_route_kind,
    /// If zero, the message gets no reply: answer with the status 202 and no body.
    pub expects_reply: u32,
    /// For `MCPLINE_ROUTE_SESSION`, the session's id. It points into the headers.
    pub session_id: mcpline_str,
    /// For later versions.
    pub reserved: [usize; 2],
}

/// Finds which server a POST's `body` is for, and fills in `route`. It returns `MCPLINE_REFUSED` if
/// the body is not a message, or if the headers contradict it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_route(
    headers: *const mcpline_header,
    count: usize,
    body: mcpline_json,
    route: *mut mcpline_route,
    refusal: *mut mcpline_refusal,
) -> mcpline_status {
    judge((headers, count), refusal, |headers| {
        let route = Out::new(route)?;
        Ok(parse(body)?.map_err(Refusal::from).and_then(|message| {
            let (kind, id) = match http::route(headers, &message)? {
                Route::Initialize => (MCPLINE_ROUTE_INITIALIZE, ""),
                Route::Session(id) => (MCPLINE_ROUTE_SESSION, id),
                _ => (MCPLINE_ROUTE_STATELESS, ""),
            };
            let expects_reply = http::expects_reply(&message).into();
            route.set(mcpline_route {
                kind,
                expects_reply,
                session_id: id.into(),
                reserved: [0; 2],
            })
        }))
    })
}

/// Gets the `Mcp-Session-Id` of a GET or a DELETE; `id` points into the headers. It returns
/// `MCPLINE_REFUSED` if there is no valid one. A client can use it on the response to `initialize`,
/// where that status means that the server keeps no session.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_session_id(
    headers: *const mcpline_header,
    count: usize,
    id: *mut mcpline_str,
    refusal: *mut mcpline_refusal,
) -> mcpline_status {
    judge((headers, count), refusal, |headers| {
        let id = Out::new(id)?;
        Ok(http::session_id(headers).and_then(|found| id.set(found.into())))
    })
}

/// Checks that a stateless `tools/call` has the `Mcp-Param` headers that the tool's `input_schema`
/// and the call's arguments require. Otherwise it returns `MCPLINE_REFUSED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_check_params(
    headers: *const mcpline_header,
    count: usize,
    body: mcpline_json,
    input_schema: mcpline_json,
    refusal: *mut mcpline_refusal,
) -> mcpline_status {
    judge((headers, count), refusal, |headers| {
        Ok(http::check_params(headers, &message(body)?, input_schema.read()?.read()?))
    })
}

/// The format of an HTTP body: one of `MCPLINE_FORMAT_*`.
pub type mcpline_format = u32;

/// Neither of the two formats that MCP uses.
pub const MCPLINE_FORMAT_NONE: mcpline_format = 0;
/// `application/json`: one message.
pub const MCPLINE_FORMAT_JSON: mcpline_format = 1;
/// `text/event-stream`: server-sent events, each with one message.
pub const MCPLINE_FORMAT_EVENT_STREAM: mcpline_format = 2;

fn format_number(format: Format) -> mcpline_format {
    if format == Format::Json { MCPLINE_FORMAT_JSON } else { MCPLINE_FORMAT_EVENT_STREAM }
}

/// Gets the HTTP `status` and the `format` with which to answer a POST. `route` is from
/// `mcpline_http_route`, and `first` is the first message that the server has to send for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_answer(
    route: mcpline_route_kind,
    first: mcpline_json,
    status: *mut u32,
    format: *mut mcpline_format,
) -> mcpline_status {
    attempt(|| {
        let (status, format, first) = (Out::new(status)?, Out::new(format)?, message(first)?);
        let route =
            if route == MCPLINE_ROUTE_STATELESS { Route::Stateless } else { Route::Initialize };
        status.set::<Failure>(http::status(route, &first).into())?;
        format.set(format_number(http::content_type(&first)))
    })
}

/// Returns the format that the `Content-Type` of a request or a response names. It is
/// `MCPLINE_FORMAT_NONE` for any other type, and on an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_body_format(
    headers: *const mcpline_header,
    count: usize,
) -> mcpline_format {
    let format = Table::new(headers, count).ok().and_then(|headers| http::body_format(&headers));
    format.map_or(MCPLINE_FORMAT_NONE, format_number)
}

/// A function of yours that receives one header. The header is printable ASCII, and is valid only
/// during the call.
pub type mcpline_header_sink =
    Option<unsafe extern "C" fn(context: *mut c_void, header: *const mcpline_header)>;

/// For a client, calls `emit` with each header that a POST of `body` needs, except the session id.
///
/// `revision` is what `initialize` agreed on, or zero. `input_schema` is that of the tool being
/// called, or no value. `scratch` must have room for the longest header. If this returns an error,
/// do not send the request.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_request_headers(
    body: mcpline_json,
    revision: mcpline_revision,
    input_schema: mcpline_json,
    scratch: *mut c_void,
    scratch_size: usize,
    emit: mcpline_header_sink,
    context: *mut c_void,
) -> mcpline_status {
    attempt(|| {
        for json in [body, input_schema] {
            pointer::separate(&[extent(json.data, json.size), extent(scratch, scratch_size)])?;
        }
        let emit = emit.ok_or(MCPLINE_BAD_POINTER)?;
        let revision = (revision != 0).then(|| protocol::revision(revision)).transpose()?;
        let schema = input_schema.optional()?.map(Value::read::<Object<'_>>).transpose()?;
        let scratch = pointer::buffer(scratch.cast(), scratch_size)?;
        Ok(http::request_headers(
            &message(body)?,
            revision,
            schema,
            scratch,
            &mut |name, value| {
                emit(context, &mcpline_header { name: name.into(), value: value.into() });
            },
        )?)
    })
}

/// Checks the `x-mcp-header` annotations in a tool's schema, and returns an error if they are
/// invalid. A stateless client must then leave that tool out of its list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_check_schema(input_schema: mcpline_json) -> mcpline_status {
    attempt(|| Ok(http::check_schema(input_schema.read()?.read()?)?))
}

unsafe fn transcode(
    source: mcpline_str,
    (buffer, size): (*mut c_void, usize),
    result: *mut mcpline_str,
    work: impl FnOnce(&mut [u8]) -> Outcome<&str>,
) -> mcpline_status {
    attempt(|| {
        pointer::separate(&[extent(source.data, source.size), extent(buffer, size)])?;
        Out::new(result)?.set(work(pointer::buffer(buffer.cast(), size)?)?.into())
    })
}

/// Encodes `text` as the value of an `Mcp-Name` or `Mcp-Param` header, which is always printable
/// ASCII. `value` points into `buffer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_encode_value(
    text: mcpline_str,
    buffer: *mut c_void,
    size: usize,
    value: *mut mcpline_str,
) -> mcpline_status {
    transcode(text, (buffer, size), value, |buffer| Ok(http::encode_value(text.read()?, buffer)?))
}

/// Decodes the value of an `Mcp-Name` or `Mcp-Param` header. `text` points into `buffer`, for which
/// `value.size` bytes are always enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_http_decode_value(
    value: mcpline_str,
    buffer: *mut c_void,
    size: usize,
    text: *mut mcpline_str,
) -> mcpline_status {
    transcode(value, (buffer, size), text, |buffer| {
        Ok(http::decode_value(pointer::slice(value.data.cast(), value.size)?, buffer)?)
    })
}
