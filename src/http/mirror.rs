//! The headers that repeat parts of a stateless request: a client writes them, a server checks.

use super::schema::mirrored;
use super::{Format, Headers, Refusal, header, headers, media, value};
use crate::error::{Result, error};
use crate::json::{Kind, Number, Object, Str, Value, Writer};
use crate::mcp::{Method, Revision, meta_key};
use crate::rpc::Message;

/// The largest integer that JavaScript holds exactly.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// Gives `emit` the name and value of each header that the POST of `message` needs, but for the
/// session id. Both are always printable ASCII.
///
/// `revision` is what `initialize` agreed on, if it has; a stateless message names its own.
/// `input_schema` is that of the tool being called, if it is known. `scratch` must have room for
/// the longest header. On an error, the request must not be sent.
///
/// ```
/// use mcpline::{http, mcp::Revision, rpc::Message};
///
/// let call = r#"{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"café"}}"#;
/// let (call, revision) = (Message::parse(call).unwrap(), Some(Revision::V2026_07_28));
/// let mut head = String::new();
/// http::request_headers(&call, revision, None, &mut [0; 128], &mut |name, value| {
///     head += &format!("{name}: {value}\r\n");
/// })?;
/// assert!(head.ends_with("mcp-method: prompts/get\r\nmcp-name: =?base64?Y2Fmw6k=?=\r\n"));
/// # Ok::<(), mcpline::Error>(())
/// ```
pub fn request_headers(
    message: &Message<'_>,
    revision: Option<Revision>,
    input_schema: Option<Object<'_>>,
    scratch: &mut [u8],
    emit: &mut dyn FnMut(&str, &str),
) -> Result {
    emit("content-type", Format::Json.name());
    emit("accept", media::BOTH);
    let mut write = |name: &str, suffix: Str<'_>, render: &dyn Fn(&mut Writer<'_>)| {
        let mut output = Writer::new(scratch);
        output.put(name.as_bytes());
        value::bytes(suffix).for_each(|byte| output.put(&[byte]));
        let middle = output.length();
        render(&mut output);
        let (name, value) = output.into_text()?.split_at_checked(middle).unwrap_or_default();
        emit(name, value);
        Ok(())
    };

    let meta = params(message).get("_meta").and_then(Object::of);
    let claimed = meta.and_then(|meta| Str::of(meta.get(meta_key::PROTOCOL_VERSION)?));
    if let Some(version) = claimed.or(revision.map(|revision| revision.name().into())) {
        write(header::PROTOCOL_VERSION, Str::default(), &|output| put_plain(output, version))?;
    }
    let is_stateless = claimed.is_some() || revision.is_some_and(Revision::is_stateless);
    let Some(method) = message.method().filter(|_| is_stateless) else { return Ok(()) };
    write(header::METHOD, Str::default(), &|output| put_plain(output, method))?;
    if let Some(name) = subject(message) {
        let name = name.read()?;
        write(header::NAME, Str::default(), &|output| value::put_value(output, name))?;
    }
    let schema = input_schema.filter(|_| method == Method::CallTool);
    for parameter in mirrored(schema.unwrap_or(Object::EMPTY), arguments(message)) {
        let parameter = parameter?;
        if let Some(argument) = parameter.argument.filter(|it| !is_compound(*it)) {
            write(header::PARAM_PREFIX, parameter.name, &|output| put_argument(output, argument))?;
        }
    }
    Ok(())
}

/// Refuses a stateless `tools/call` whose `Mcp-Param-*` headers are not those that the tool's
/// `inputSchema` and the call's arguments require. Other headers of that family are ignored, as
/// are annotations that no client would follow.
pub fn check_params(
    headers: &dyn Headers,
    call: &Message<'_>,
    input_schema: Object<'_>,
) -> Result<(), Refusal> {
    for parameter in mirrored(input_schema, arguments(call)).flatten() {
        let is_its_name = |name: &[u8]| {
            let expected = header::PARAM_PREFIX.bytes().chain(value::bytes(parameter.name));
            name.iter().map(u8::to_ascii_lowercase).eq(expected.map(|it| it.to_ascii_lowercase()))
        };
        let argument = parameter.argument.filter(|it| !is_compound(*it));
        match (headers::only(headers, &is_its_name)?, argument) {
            (None, None) => {}
            (Some(found), Some(argument)) if mirrors(found, argument) => {}
            (None, Some(_)) => return Err(Refusal::mismatch("an Mcp-Param header is missing")),
            _ => return Err(Refusal::mismatch("an Mcp-Param header differs from its argument")),
        }
    }
    Ok(())
}

/// Checks `Mcp-Method` and `Mcp-Name`, which a request must have and a notification may.
pub(super) fn check_standard(headers: &dyn Headers, message: &Message<'_>) -> Result<(), Refusal> {
    let is_optional = message.id().is_none();
    let method = message.method().unwrap_or_default();
    if !headers::get(headers, header::METHOD)?.map_or(is_optional, |it| value::spells(it, method)) {
        return Err(Refusal::mismatch("Mcp-Method is missing or differs from the method"));
    }
    let Some(name) = subject(message).and_then(Str::of) else { return Ok(()) };
    if !headers::get(headers, header::NAME)?.map_or(is_optional, |it| value::carries(it, name)) {
        return Err(Refusal::mismatch("Mcp-Name is missing or differs from the name, URI or task"));
    }
    Ok(())
}

pub(super) fn params<'a>(message: &Message<'a>) -> Object<'a> {
    match message {
        Message::Request(request) => request.params(),
        Message::Notification(notification) => notification.params(),
        _ => Object::EMPTY,
    }
}

fn arguments<'a>(call: &Message<'a>) -> Object<'a> {
    params(call).get("arguments").and_then(Object::of).unwrap_or(Object::EMPTY)
}

/// What `Mcp-Name` repeats.
fn subject<'a>(message: &Message<'a>) -> Option<Value<'a>> {
    params(message).get(match message.method()? {
        method if method == Method::CallTool || method == Method::GetPrompt => "name",
        method if method == Method::ReadResource => "uri",
        // The Tasks extension asks for this, so that a proxy can reach the server that has the task.
        method if method == Method::GetTask || method == Method::CancelTask => "taskId",
        method if method == "tasks/update" => "taskId",
        _ => return None,
    })
}

/// Such an argument breaks the schema, which is for the tool to report.
fn is_compound(argument: Value<'_>) -> bool {
    matches!(argument.kind(), Kind::Object | Kind::Array)
}

fn put_plain(output: &mut Writer<'_>, text: Str<'_>) {
    if !value::is_safe(text) {
        output.fail(error!(InvalidValue, "the method or version cannot stand in a header"));
    }
    value::put_value(output, text);
}

fn put_argument(output: &mut Writer<'_>, argument: Value<'_>) {
    match (argument.kind(), Number::of(argument).filter(|number| number.is_integer())) {
        (_, Some(integer)) => match integer.as_i64() {
            Some(safe) if safe.unsigned_abs() <= MAX_SAFE_INTEGER => output.put_signed(safe),
            _ => output.fail(error!(InvalidValue, "an integer in a header must fit in 53 bits")),
        },
        (Kind::Bool | Kind::Number, _) => output.put(argument.bytes()),
        _ => match argument.read() {
            Ok(text) => value::put_value(output, text),
            Err(error) => output.fail(error),
        },
    }
}

fn mirrors(found: &[u8], argument: Value<'_>) -> bool {
    let integer = |value| Number::of(value)?.as_i64();
    let mut digits = [0; 32];
    match (Str::of(argument), integer(argument)) {
        (Some(text), _) => value::carries(found, text),
        (_, Some(expected)) => {
            let found = value::decode_value(found, &mut digits).and_then(Value::parse);
            found.ok().and_then(integer) == Some(expected)
        }
        _ => value::carries(found, argument.as_json().into()),
    }
}
