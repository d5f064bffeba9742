//! The client's side of Streamable HTTP: headers, and each request until it is answered.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::{self, PipeWriter, Write};
use std::rc::Rc;
use std::time::Duration;

use hyper::body::{Bytes, Incoming};
use hyper::header::{ACCEPT, CONTENT_ENCODING, HeaderName, HeaderValue};
use hyper::{HeaderMap, Response, StatusCode};
use mcpline::frame::EventDecoder;
use mcpline::http::{self, Format, header};
use mcpline::json::{Array, Object, Str, Value};
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::{Id, Message, OwnedId, OwnedMessage, Shape, code};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::{Mutex, Notify};
use tokio::task::{self, JoinHandle};
use tokio::time;

use super::body::{self, Buffers, Ending, Item, Take};
use super::connection::Connector;
use super::setback::Setback;
use crate::json::abridged;
use crate::link::handshake::Handshake;
use crate::message;
use crate::schemas::{self, Schemas};
use crate::size::Size;
use crate::terminal::{self, WARNING, escape};

/// How long to wait before resuming, unless the server has said, and at least.
const RETRY: Duration = Duration::from_secs(1);
const LEAST_RETRY: Duration = Duration::from_millis(50);
/// How many attempts to resume may fail in a row.
const ATTEMPTS: usize = 5;
/// How long a cancelled call's stream is still read, since a server may have put a request on it.
const AFTER_CANCELLATION: Duration = Duration::from_millis(900);
/// How long later messages wait for a notification to be accepted.
const ACCEPTANCE: Duration = Duration::from_secs(30);

pub struct Client {
    connector: Connector,
    output: PipeWriter,
    pub(super) max_size: Size,
    pub(super) session_id: RefCell<Option<HeaderValue>>,
    /// What `initialize` agreed on, or the stateless revision if that was used last.
    revision: Cell<Option<Revision>>,
    pub(super) handshake: RefCell<Option<Handshake>>,
    /// Locked while a new session replaces one that has ended.
    pub(super) renewing: Mutex<()>,
    schemas: RefCell<Schemas>,
    pub(super) listener: RefCell<Option<JoinHandle<()>>>,
    /// Is told of each POST that the server accepts.
    pub(super) has_answered: Notify,
}

impl Client {
    pub fn new(connector: Connector, output: PipeWriter, max_size: Size) -> Self {
        Self {
            connector,
            output,
            max_size,
            session_id: RefCell::default(),
            revision: Cell::default(),
            handshake: RefCell::default(),
            renewing: Mutex::default(),
            schemas: RefCell::default(),
            listener: RefCell::default(),
            has_answered: Notify::new(),
        }
    }

    /// Requests run side by side. Other messages go in order, each before whatever follows it.
    pub async fn run(self: Rc<Self>, mut lines: UnboundedReceiver<Option<Vec<u8>>>) {
        let mut calls = HashMap::<OwnedId, JoinHandle<()>>::new();
        let mut opening = None::<OwnedId>;
        while let Some(Some(line)) = lines.recv().await {
            let Ok(owned) = Message::parse(&line).map(OwnedMessage::from).map(Rc::new) else {
                continue;
            };
            drop(line);
            let message = owned.get();
            calls.retain(|_, call| !call.is_finished());
            // What a host sends on the heels of `initialize` needs the session's id.
            if message.method().is_some_and(|method| method != Method::Cancelled)
                && let Some(opening) = opening.take().and_then(|id| calls.remove(&id))
            {
                _ = opening.await;
            }
            match message {
                Message::Request(request) => {
                    if message::is_stateless(&message) && self.session_id.borrow().is_none() {
                        self.revision.set(Some(Revision::V2026_07_28));
                    }
                    let call = task::spawn_local(Rc::clone(&self).call(Rc::clone(&owned)));
                    calls.insert(request.id().into(), call);
                    if request.method() == Method::Initialize {
                        opening = Some(request.id().into());
                    }
                }
                Message::Notification(note) if note.method() == Method::Cancelled => {
                    let id = note.params().required::<OwnedId>("requestId").ok();
                    let call = id.and_then(|id| calls.remove(&id));
                    // Without a session, closing the connection is the cancellation.
                    if self.revision.get().is_some_and(Revision::is_stateless) {
                        call.inspect(|call| call.abort());
                        continue;
                    }
                    self.tell(&owned).await;
                    task::spawn_local(async move {
                        time::sleep(AFTER_CANCELLATION).await;
                        call.inspect(|call| call.abort());
                    });
                }
                _ => self.tell(&owned).await,
            }
            if message.method().is_some_and(|method| method == Method::Initialized) {
                self.start_listening().await;
            }
        }
        if self.session_id.borrow().is_some() {
            _ = self
                .connector
                .send(hyper::Method::DELETE, self.session_headers(), Bytes::new())
                .await;
        }
    }

    pub(super) async fn tell(&self, message: &OwnedMessage) {
        let reason = match time::timeout(ACCEPTANCE, self.post(message)).await {
            Ok(Ok(_)) => return,
            Ok(Err(Setback::Failed(_, reason))) => reason,
            Ok(Err(Setback::Refused(_, error))) => error.into(),
            Ok(Err(Setback::SessionEnded)) => "the session has ended".into(),
            Err(_) => "the server did not answer".into(),
        };
        terminal::note(WARNING, "not delivered", abridged(&reason, 400));
    }

    /// Gives the client exactly one response.
    async fn call(self: Rc<Self>, owned: Rc<OwnedMessage>) {
        let request = owned.get();
        drop(self.renewing.lock().await);
        let session = self.session_id.borrow().clone();
        let attempt =
            async || self.ask(&owned, &mut |item| self.deliver(item, Some(request))).await;
        // None of these refusals lets the request run, so it can be made again.
        let is_in_session = session.is_some() && !message::is_stateless(&request);
        let outcome = match attempt().await {
            Err(Setback::SessionEnded) if self.renew_session(session.clone()).await => {
                attempt().await
            }
            Err(setback)
                if setback.is_bad_request()
                    && is_in_session
                    && (self.has_replaced(&session) || self.is_forgotten().await)
                    && self.renew_session(session.clone()).await =>
            {
                attempt().await
            }
            Err(setback)
                if setback.is_bad_request()
                    && is_call(&request, Method::CallTool)
                    && setback.has_code(code::HEADER_MISMATCH) =>
            {
                let schemas = Schemas::fetch(async |list| self.ask_for_ourselves(list).await).await;
                self.schemas.replace(schemas);
                attempt().await
            }
            outcome => outcome,
        };
        let id = request.id().map(OwnedId::from);
        let fail = |reason: &str| message::error(id.as_ref(), code::INTERNAL_ERROR, reason);
        let response = match outcome {
            Ok(()) => return,
            Err(Setback::Failed(_, reason)) => fail(&reason),
            Err(Setback::SessionEnded) => fail("HTTP 404 Not Found: the session has ended"),
            // A server that refuses a request unread cannot give its id.
            Err(Setback::Refused(_, mut error)) => {
                message::replace(&mut error, &["id"], &id);
                error
            }
        };
        self.write_line(response.as_json());
    }

    pub(super) fn has_replaced(&self, session: &Option<HeaderValue>) -> bool {
        *self.session_id.borrow() != *session
    }

    /// Posts a request, and reads its answer until `take` has the response.
    async fn ask(&self, request: &OwnedMessage, take: Take<'_>) -> Result<(), Setback> {
        let response = self.post(request).await?;
        let ending = match body::format_of(&response) {
            Some(Format::Json) => {
                body::read_json(response.into_body(), self.max_size, take).await?
            }
            Some(_) => {
                let can_resume = !message::is_stateless(&request.get());
                self.follow(response, can_resume, take).await?
            }
            None => {
                Ending::Broken(format!("HTTP {}, but neither JSON nor events", response.status()))
            }
        };
        match ending {
            Ending::Satisfied => Ok(()),
            Ending::Broken(reason) => Err(Setback::failed(reason)),
        }
    }

    pub(super) async fn ask_for_ourselves(&self, request: &OwnedMessage) -> Option<OwnedMessage> {
        let mut response = None;
        let mut take = |item: Item<'_>| {
            if let Item::Message(message @ (Message::Response(_) | Message::Error(_))) = item {
                response = Some(message.into());
            }
            response.is_some()
        };
        self.ask(request, &mut take).await.ok()?;
        response
    }

    pub(super) async fn post(&self, owned: &OwnedMessage) -> Result<Response<Incoming>, Setback> {
        let (message, body) = (owned.get(), Bytes::from(owned.as_json().to_owned()));
        let is_opening = is_call(&message, Method::Initialize);
        let is_in_session = !is_opening && !message::is_stateless(&message);
        let mut headers = if is_in_session { self.session_headers() } else { HeaderMap::new() };
        self.add_message_headers(
            &message,
            self.revision.get().filter(|_| is_in_session),
            &mut headers,
        )
        .map_err(|error| Setback::failed(format!("the request cannot go over HTTP: {error}")))?;
        let has_session = headers.contains_key(header::SESSION_ID);
        let response = self.connector.send(hyper::Method::POST, headers, body).await?;
        match response.status() {
            StatusCode::NOT_FOUND if has_session => return Err(Setback::SessionEnded),
            status if !status.is_success() => return Err(Setback::of(response).await),
            _ if is_opening => {
                _ = self.session_id.replace(response.headers().get(header::SESSION_ID).cloned())
            }
            _ => {}
        }
        self.has_answered.notify_waiters();
        match response.headers().get(CONTENT_ENCODING).filter(|it| *it != "identity") {
            Some(coding) => Err(Setback::failed(format_args!(
                "the answer is compressed with {}, which this client does not read",
                escape(coding.as_bytes())
            ))),
            None => Ok(response),
        }
    }

    fn add_message_headers(
        &self,
        message: &Message<'_>,
        revision: Option<Revision>,
        headers: &mut HeaderMap,
    ) -> mcpline::Result {
        let schemas = self.schemas.borrow();
        let schema = schemas.of(message);
        schema.map_or(Ok(()), http::check_schema)?;
        // No server takes a longer header.
        let mut scratch = vec![0; 32 << 10];
        http::request_headers(message, revision, schema, &mut scratch, &mut |name, value| {
            let name = HeaderName::try_from(name).expect("the name is a token");
            headers.insert(name, value.parse().expect("the value is printable ASCII"));
        })
    }

    fn session_headers(&self) -> HeaderMap {
        let version = self.revision.get().map(|it| HeaderValue::from_static(it.name()));
        [
            (header::SESSION_ID, self.session_id.borrow().clone()),
            (header::PROTOCOL_VERSION, version),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((HeaderName::from_static(name), value?)))
        .collect()
    }

    /// Reads a stream, and resumes it each time that it breaks.
    async fn follow(
        &self,
        mut response: Response<Incoming>,
        can_resume: bool,
        take: Take<'_>,
    ) -> Result<Ending, Setback> {
        let mut buffers = Buffers::new();
        let mut decoder = buffers.events();
        loop {
            let body = response.into_body();
            let ending = body::read_events(body, &mut decoder, self.max_size, take).await?;
            let last = decoder.last_event_id().ok().flatten();
            let cause = match ending {
                Ending::Broken(cause) if can_resume && last.is_some() => cause,
                ending => return Ok(ending),
            };
            let mut attempts = 1..ATTEMPTS;
            response = loop {
                time::sleep(retry_delay(&decoder)).await;
                let (reason, may_pass) = match self.get(last).await {
                    Ok(response) if is_stream(&response) => break response,
                    Ok(other) => {
                        (format!("HTTP {}", other.status()), other.status().is_server_error())
                    }
                    Err(error) => (error.to_string(), true),
                };
                if !may_pass || attempts.next().is_none() {
                    return Ok(Ending::Broken(format!("{cause}, and cannot be resumed: {reason}")));
                }
            };
        }
    }

    pub(super) async fn get(&self, last_event_id: Option<&str>) -> io::Result<Response<Incoming>> {
        let mut headers = self.session_headers();
        headers.insert(ACCEPT, HeaderValue::from_static(Format::EventStream.name()));
        if let Some(id) = last_event_id {
            headers.insert(header::LAST_EVENT_ID, id.parse().map_err(io::Error::other)?);
        }
        self.connector.send(hyper::Method::GET, headers, Bytes::new()).await
    }

    /// Passes an item to the client, and says whether it answers `request`.
    pub(super) fn deliver(&self, item: Item<'_>, request: Option<Message<'_>>) -> bool {
        let answers = |id: Option<Id<'_>>| {
            request.and_then(|it| it.id()).zip(id).is_some_and(|(ours, theirs)| {
                ours == theirs
                    || ours.as_counter().is_some_and(|it| Some(it) == theirs.as_counter())
            })
        };
        let message = match item {
            Item::Message(Message::Batch(batch)) => {
                let each =
                    batch.messages().flatten().map(|it| self.deliver(Item::Message(it), request));
                return each.filter(|&is_answer| is_answer).count() > 0;
            }
            Item::Message(message) => message,
            Item::Unread(fault, mut text) => {
                _ = io::copy(&mut text, &mut &self.output);
                self.write_line("");
                return fault.shape() == Shape::Response && answers(fault.id());
            }
        };
        let answered = request.filter(|_| message.method().is_none() && answers(message.id()));
        let mut passed = OwnedMessage::from(message);
        match answered {
            Some(request) if is_call(&request, Method::Initialize) => {
                self.revision.set(agreed_revision(message).or(self.revision.get()));
                self.handshake
                    .replace(result(message).map(|it| Handshake::new(request, it.as_value())));
            }
            Some(request) if Handshake::concerns(request.method().and_then(Method::named)) => {
                if let (Some(handshake), Some(_)) =
                    (&mut *self.handshake.borrow_mut(), result(message))
                {
                    handshake.record(request);
                }
            }
            Some(request)
                if is_call(&request, Method::ListTools) && message::is_stateless(&request) =>
            {
                if let Some(tools) = self.usable_tools(message) {
                    message::replace(&mut passed, &["result", "tools"], &tools);
                }
            }
            _ => {}
        }
        self.write_line(passed.as_json());
        answered.is_some()
    }

    /// The tools of a list that can be called over HTTP, if any cannot.
    fn usable_tools<'m>(&self, response: Message<'m>) -> Option<Vec<Value<'m>>> {
        let tools: Array<'_> = result(response)?.required("tools").ok()?;
        let usable = tools.items().filter(|&tool| {
            self.schemas.borrow_mut().learn(tool);
            let Some((name, schema)) = schemas::entry(tool) else { return true };
            let warn = |error: &_| {
                let warning = format!("the tool `{name}` is left out: {error}");
                terminal::note(WARNING, "warning", escape(warning.as_bytes()));
            };
            http::check_schema(schema).inspect_err(warn).is_ok()
        });
        let usable: Vec<_> = usable.collect();
        (usable.len() < tools.items().count()).then_some(usable)
    }

    /// Fails only when the client has gone.
    pub(super) fn write_line(&self, line: &str) {
        _ = (&self.output)
            .write_all(line.as_bytes())
            .and_then(|()| (&self.output).write_all(b"\n"));
    }
}

/// How long to wait before a stream is opened again.
pub(super) fn retry_delay(decoder: &EventDecoder<'_>) -> Duration {
    decoder.retry_ms().map_or(RETRY, |ms| Duration::from_millis(ms.into())).max(LEAST_RETRY)
}

pub(super) fn is_stream(response: &Response<Incoming>) -> bool {
    response.status().is_success() && body::format_of(response) == Some(Format::EventStream)
}

fn is_call(message: &Message<'_>, method: Method) -> bool {
    message.method().is_some_and(|it| it == method)
}

fn result(response: Message<'_>) -> Option<Object<'_>> {
    let Message::Response(response) = response else { return None };
    response.result().read().ok()
}

fn agreed_revision(response: Message<'_>) -> Option<Revision> {
    Revision::named(result(response)?.required::<Str<'_>>("protocolVersion").ok()?)
}
