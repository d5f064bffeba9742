//! What a client sends: requests, subscriptions, answers and notifications.

use core::ffi::c_char;

use mcpline::frame::{Flow, Source};
use mcpline::json::{Object, Value};
use mcpline::session::{AskId, CallId, ClientRequest, Interest, Sequel};

use super::event::*;
use super::{Client, mcpline_client};
use crate::block::{act, get, with};
use crate::outgoing::mcpline_stream;
use crate::pointer::{self, Out, text};
use crate::protocol::*;
use crate::reader::Counted;
use crate::span::mcpline_json;
use crate::status::*;

/// A request for a client to make. Set exactly one of `method`, `tool`, `prompt` and `resource`,
/// and leave members that you do not need zero. The client adds the id, and the `_meta` that the
/// revision requires.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct mcpline_request {
    /// Any method, such as "tools/list".
    pub method: *const c_char,
    /// The name of a tool to call.
    pub tool: *const c_char,
    /// The name of a prompt to get.
    pub prompt: *const c_char,
    /// The URI of a resource to read.
    pub resource: *const c_char,
    /// An object: the method's parameters, or the tool's or the prompt's arguments.
    pub params: mcpline_json,
    /// How long this request may take, in place of the client's timeout. `UINT64_MAX` is for ever.
    pub timeout_ms: u64,
    /// If not zero, the server is asked to report progress.
    pub wants_progress: u32,
    /// To get the next page, or to retry with input, the `sequel` of the event that called for it.
    pub sequel: mcpline_sequel,
    /// For a retry with input, an object that has your answer under each key that the server asked.
    pub responses: mcpline_json,
    /// For `mcpline_client_stream`, the source of one long string within `params`.
    pub stream: mcpline_stream,
    /// For later versions.
    pub reserved: [usize; 2],
}

unsafe fn object_or_empty<'a>(json: mcpline_json) -> Outcome<Value<'a>> {
    Ok(json.optional()?.map_or(Ok(Object::EMPTY), Value::read)?.as_value())
}

impl mcpline_request {
    /// Validates the parts, and gives `work` the call that they make.
    unsafe fn with<T>(
        &self,
        work: impl FnOnce(&ClientRequest<'_>) -> mcpline::Result<T>,
    ) -> Outcome<T> {
        let params = self.stream.within(object_or_empty(self.params)?);
        let responses = self.responses.optional()?.map(Value::read::<Object<'_>>).transpose()?;
        let mut call = match [self.method, self.tool, self.prompt, self.resource]
            .map(|it| !it.is_null())
        {
            [true, false, false, false] => ClientRequest::new(text(self.method)?).params(&params),
            [false, true, false, false] => ClientRequest::tool(text(self.tool)?, &params),
            [false, false, true, false] => ClientRequest::prompt(text(self.prompt)?, &params),
            [false, false, false, true] => ClientRequest::resource(text(self.resource)?),
            [false, false, false, false] => Err(MCPLINE_BAD_POINTER)?,
            _ => Err(MCPLINE_INVALID_VALUE)?,
        };
        if self.timeout_ms != 0 {
            call = call.timeout_ms(self.timeout_ms);
        }
        if self.wants_progress != 0 {
            call = call.with_progress();
        }
        if let mcpline_sequel { kind: kind @ 1.., count, token } = self.sequel {
            call = call.following(Sequel::from_parts(
                kind == MCPLINE_CLIENT_PAGE,
                count,
                token.optional()?,
            ));
        }
        Ok(work(&responses.as_ref().map_or(call, |responses| call.responses(responses)))?)
    }
}

/// A request that is going out a window at a time.
pub(super) struct Sending {
    id: CallId,
    request: mcpline_request,
    source: Counted,
}

impl Client {
    pub(super) fn send_more(&mut self) {
        let Some(Sending { id, request, source }) = &mut self.sending else { return };
        let source = request.stream.read.map(|_| source as &mut dyn Source);
        // SAFETY: C keeps the request's parts until it has been sent or has ended, and `sending`
        // is dropped before an end is reported.
        let flow =
            unsafe { request.with(|call| self.session.send(*id, call, source, &mut self.encoder)) };
        match flow {
            Ok(Flow::More | Flow::Waiting) => return,
            Err(failure) if failure.status() != MCPLINE_STALE => {
                self.session.cancel(*id);
                self.unsent = Some((id.get(), failure));
            }
            _ => {}
        }
        self.sending = None;
    }

    /// Lets go of a request's parts, if it is the one that `event` ends.
    pub(super) fn release(&mut self, event: &mcpline_client_event) {
        let is_end = (MCPLINE_CLIENT_RESULT..=MCPLINE_CLIENT_FAILED).contains(&event.kind);
        self.sending.take_if(|sending| is_end && sending.id.get() == event.id);
    }
}

/// Queues a copy of a request, once the client is ready. `id` gets the number that names the call
/// in its events, and may be null.
///
/// It returns `MCPLINE_UNSUPPORTED` if the revision or the server's capabilities rule the request
/// out, `MCPLINE_FULL` if no slot is free, `MCPLINE_BUSY` if it will fit once the pending bytes
/// have been sent, and `MCPLINE_OVERFLOW` if it never will. A failure changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_request(
    client: *mut mcpline_client,
    request: *const mcpline_request,
    now_ms: u64,
    id: *mut mcpline_call_id,
) -> mcpline_status {
    with(client, |Client { session, encoder, .. }| {
        let (id, request) = (Out::optional(id)?, pointer::checked(request)?.read());
        let made = request.with(|call| session.request(call, now_ms, encoder))?;
        id.map_or(Ok(()), |id| id.set(made.get()))
    })
}

/// Starts a request of any length. Each poll writes as much of it as the output buffer has room
/// for. The struct is copied, but all that it points to is kept for as long as
/// `mcpline_client_is_sending` returns 1. Until then, a second one returns `MCPLINE_BUSY`. If it
/// cannot be sent, the call ends in `MCPLINE_CLIENT_FAILED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_stream(
    client: *mut mcpline_client,
    request: *const mcpline_request,
    now_ms: u64,
    id: *mut mcpline_call_id,
) -> mcpline_status {
    with(client, |client| {
        let (id, request) = (Out::optional(id)?, pointer::checked(request)?.read());
        require(client.sending.is_none() && client.unsent.is_none(), MCPLINE_BUSY)?;
        let made = request.with(|call| client.session.start(call, now_ms))?;
        client.sending = Some(Sending { id: made, request, source: request.stream.source() });
        id.map_or(Ok(()), |id| id.set(made.get()))
    })
}

/// Returns 1 while the client still needs the memory of a streamed request: until all of it has
/// been written, or the end of its call has been polled. Otherwise it returns 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_is_sending(client: *mut mcpline_client) -> u32 {
    get(client, |client| Ok(client.sending.is_some().into()))
}

/// Cancels a call, and tells the server. Polling then gives `MCPLINE_CLIENT_FAILED` for it. It
/// returns `MCPLINE_STALE` if the call has already ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_cancel(
    client: *mut mcpline_client,
    id: mcpline_call_id,
) -> mcpline_status {
    with(client, |client| Ok(require(client.session.cancel(CallId::new(id)), MCPLINE_STALE)?))
}

/// Sets the time at which a call times out, on the clock of `now_ms`. Use it to give more time to a
/// call that reports progress.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_set_deadline(
    client: *mut mcpline_client,
    id: mcpline_call_id,
    deadline_ms: u64,
) -> mcpline_status {
    act(client, |client| client.session.set_deadline(CallId::new(id), deadline_ms))
}

/// Subscribes to changes, in whichever way the revision has; they come as `MCPLINE_CLIENT_CHANGED`.
/// `lists` has any of `MCPLINE_CAN_TOOLS`, `_PROMPTS` and `_RESOURCES`, for changes to those lists.
/// `uri` is one resource to watch, or null. `id` gets the call that this made, or zero if the
/// revision needs none. It fails as `mcpline_client_request` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_listen(
    client: *mut mcpline_client,
    lists: mcpline_capabilities,
    uri: *const c_char,
    now_ms: u64,
    id: *mut mcpline_call_id,
) -> mcpline_status {
    with(client, |Client { session, encoder, .. }| {
        let (id, uri) = (Out::new(id)?, (!uri.is_null()).then(|| text(uri)).transpose()?);
        let mut interest = Interest::new().uris(uri.as_slice());
        for (bit, add) in [
            (MCPLINE_CAN_TOOLS, Interest::tools as fn(_) -> _),
            (MCPLINE_CAN_PROMPTS, Interest::prompts),
            (MCPLINE_CAN_RESOURCES, Interest::resources),
        ] {
            interest = if lists & bit == 0 { interest } else { add(interest) };
        }
        let made =
            session.listen(interest)?.next().map(|call| session.request(&call, now_ms, encoder));
        id.set(made.transpose()?.map_or(0, CallId::get))
    })
}

/// Ends the subscription that `mcpline_client_listen` made with this `uri` and `id`. Before
/// 2026-07-28 that may need a request, whose result comes as an event like any other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_unlisten(
    client: *mut mcpline_client,
    id: mcpline_call_id,
    uri: *const c_char,
    now_ms: u64,
) -> mcpline_status {
    with(client, |Client { session, encoder, .. }| {
        let uri = (!uri.is_null()).then(|| text(uri)).transpose()?;
        match session.unlisten(Interest::new().uris(uri.as_slice())).next() {
            Some(call) => _ = session.request(&call, now_ms, encoder)?,
            None => _ = session.cancel(CallId::new(id)),
        }
        Ok(())
    })
}

fn ask(id: u64) -> Outcome<AskId> {
    Ok(AskId::new(id.try_into().or(Err(MCPLINE_STALE))?))
}

/// Answers the server's request `id` with `result`, a JSON object of any length. If it returns
/// `MCPLINE_BUSY`, part may have been written: send what is pending, and call it again with the
/// same `result`. It returns `MCPLINE_STALE` if the server has withdrawn the request.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_answer(
    client: *mut mcpline_client,
    id: u64,
    result: mcpline_json,
) -> mcpline_status {
    with(client, |Client { session, encoder, .. }| {
        let flow = session.answer(ask(id)?, &object_or_empty(result)?, encoder)?;
        Ok(require(flow == Flow::Done, MCPLINE_BUSY)?)
    })
}

/// Answers the server's request `id` with an error, which a later poll writes. `message` is kept
/// until then, so use a literal. It returns `MCPLINE_STALE` if the server has withdrawn the
/// request.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_refuse(
    client: *mut mcpline_client,
    id: u64,
    code: i64,
    message: *const c_char,
) -> mcpline_status {
    with(client, |client| {
        Ok(require(client.session.refuse(ask(id)?, code, text(message)?), MCPLINE_STALE)?)
    })
}

/// Queues a copy of a notification, which must fit in the output buffer. `params` may be no value.
/// A failure changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_client_notify(
    client: *mut mcpline_client,
    method: *const c_char,
    params: mcpline_json,
) -> mcpline_status {
    with(client, |Client { session, encoder, .. }| {
        Ok(session.notify(text(method)?, &object_or_empty(params)?, encoder)?)
    })
}
