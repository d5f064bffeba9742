//! The blocking client for programs with an operating system.

use std::string::{String, ToString};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::vec::Vec;
use std::{fmt, vec};

use self_cell::{MutBorrow, self_cell};

use super::engine::{Engine, Goal, Step};
use super::threads::Threads;
use super::{ClientError, ClientHandler, Direction, FailureKind, Transport};
use crate::error::Result;
use crate::frame::{Source, Spill};
use crate::json::{Array, Object, Str, ToJson, Value, Writer};
use crate::mcp::{CallToolResult, LogLevel, Method, Revision};
use crate::rpc::FaultKind;
use crate::session::{Ask, AskSlot, CallId, Capabilities, ClientConfig, ClientRequest, ClientSlot};
use crate::session::{ClientEvent, ClientSession, Failure, Interest};

/// How often a waiting client asks whether it is cancelled.
const HEARTBEAT: Duration = Duration::from_millis(25);
/// How long the last output has to go out, when a link is closed.
const LINGER: Duration = Duration::from_millis(250);
/// The size of the output buffer, which a longer request passes through in pieces.
const OUTPUT: usize = 256 << 10;
/// The room for subscriptions, for calls whose cancellation is waiting, and for pings.
const SLOTS: usize = 64;

/// What the engine borrows. The system gives untouched pages no memory.
struct Memory {
    texts: [String; 5],
    buffers: [Vec<u8>; 3],
    calls: Vec<ClientSlot>,
    asks: Vec<AskSlot>,
}

self_cell!(
    struct OwnedEngine {
        owner: MutBorrow<Memory>,
        #[covariant]
        dependent: Engine,
    }
);

/// Sets up a [`Client`].
#[derive(Debug)]
#[must_use]
pub struct ClientBuilder<'a, H = ()> {
    config: ClientConfig<'a>,
    handler: H,
    line_limit: usize,
    cancel_flag: Arc<AtomicBool>,
}

impl<'a> ClientBuilder<'a> {
    /// A builder with no handler.
    pub fn new(config: ClientConfig<'a>) -> Self {
        Self { config, handler: (), line_limit: 64 << 20, cancel_flag: Arc::default() }
    }
}

impl<'a, H: ClientHandler> ClientBuilder<'a, H> {
    /// Sets the handler, which receives progress and notifications, and answers the server's
    /// requests.
    pub fn handler<N: ClientHandler>(self, handler: N) -> ClientBuilder<'a, N> {
        let Self { config, line_limit, cancel_flag, .. } = self;
        ClientBuilder { config, handler, line_limit, cancel_flag }
    }

    /// Sets the length of the longest message that can be received whole. The default is 64 MiB. A
    /// longer one needs the handler's [`spill`](ClientHandler::spill). It also limits the handler's
    /// answers.
    pub fn line_limit(self, line_limit: usize) -> Self {
        Self { line_limit, ..self }
    }

    /// Sets a flag with which another thread or a signal handler can cancel the current call, or
    /// the next one if there is none. The client clears the flag when it acts on it.
    pub fn cancel_flag(self, cancel_flag: Arc<AtomicBool>) -> Self {
        Self { cancel_flag, ..self }
    }

    /// Starts or reaches the server, and agrees on a revision with it.
    pub fn connect<T: Transport>(self, transport: T) -> Result<Client<T, H>, ClientError> {
        let Self { config, handler, line_limit, cancel_flag } = self;
        let json = [config.details, config.extensions, config.experimental];
        let [details, extensions, experimental] = json.map(|it| it.as_value().as_json());
        let memory = Memory {
            texts: [config.name, config.version, details, extensions, experimental].map(Into::into),
            buffers: [line_limit, OUTPUT, line_limit.max(OUTPUT).saturating_mul(2)]
                .map(|size| vec![0; size]),
            calls: vec![ClientSlot::EMPTY; SLOTS],
            asks: vec![AskSlot::EMPTY; SLOTS],
        };
        let engine = OwnedEngine::new(MutBorrow::new(memory), |memory| {
            let Memory { texts: [name, version, json @ ..], buffers, calls, asks } =
                memory.borrow_mut();
            let json: &[String; 3] = json;
            let [details, extensions, experimental] = json.each_ref().map(|it| copied_object(it));
            let config =
                ClientConfig { name, version, details, extensions, experimental, ..config };
            let [line, output, notes] = buffers;
            Engine::new(ClientSession::new(config, calls, asks), line, output, notes)
        });
        let host = Host { handler, cancel_flag, description: String::new() };
        let mut client = Client { engine, threads: None, transport, host, epoch: Instant::now() };
        client.open().map(|()| client)
    }
}

/// Views the copy of an object that was valid.
fn copied_object(json: &str) -> Object<'_> {
    Object::of(Value::constant(json)).unwrap_or(Object::EMPTY)
}

/// A blocking MCP client, which makes one call at a time and waits for its result. Meanwhile it
/// passes notifications and the server's questions to its [`ClientHandler`], and repeats the call
/// if the server answers `input_required`. Dropping it closes the connection.
///
/// A result borrows the client's buffer, so copy what you need from it before the next call.
///
/// ```no_run
/// use mcpline::io::{ChildProcess, Client};
/// use mcpline::json::Raw;
/// use mcpline::session::ClientConfig;
///
/// let server = ChildProcess::new(std::process::Command::new("mcp-server-time"));
/// let mut client = Client::connect(server, ClientConfig::new("clock", "1.0"))?;
/// let result = client.call_tool("get_current_time", &Raw(r#"{"timezone": "UTC"}"#))?;
/// println!("{result:?}");
/// # Ok::<(), mcpline::io::ClientError>(())
/// ```
pub struct Client<T: Transport, H: ClientHandler = ()> {
    engine: OwnedEngine,
    threads: Option<Threads>,
    transport: T,
    host: Host<H>,
    epoch: Instant,
}

impl<T: Transport> Client<T> {
    /// Starts or reaches the server, and agrees on a revision with it. For a handler and other
    /// options, use [`ClientBuilder`].
    pub fn connect(transport: T, config: ClientConfig<'_>) -> Result<Self, ClientError> {
        ClientBuilder::new(config).connect(transport)
    }
}

impl<T: Transport, H: ClientHandler> Client<T, H> {
    /// The revision in use, unless the connection has ended.
    pub fn revision(&self) -> Option<Revision> {
        self.engine.borrow_dependent().session.revision()
    }

    /// The capabilities that the server has declared.
    pub fn server_capabilities(&self) -> Capabilities {
        self.engine.borrow_dependent().session.server_capabilities()
    }

    /// The server's result for `initialize` or `server/discover`.
    pub fn description(&self) -> Object<'_> {
        copied_object(&self.host.description)
    }

    /// The handler.
    pub fn handler(&mut self) -> &mut H {
        &mut self.host.handler
    }

    /// Returns the last call's result together with the handler. Use it when the handler's
    /// [`spill`](ClientHandler::spill) has taken long strings from that result, and you need both
    /// at once.
    pub fn last_result(&mut self) -> (Object<'_>, &mut H) {
        (self.engine.borrow_dependent().result(), &mut self.host.handler)
    }

    /// Calls a tool. `arguments` must write a JSON object; for none, pass [`Object::EMPTY`]. If the
    /// tool itself fails, the result is still `Ok`, with `isError` set.
    pub fn call_tool(
        &mut self,
        name: &str,
        arguments: &dyn ToJson,
    ) -> Result<CallToolResult<'_>, ClientError> {
        let result = self.request(ClientRequest::tool(name, arguments))?;
        Ok(result.as_value().read().map_err(Failure::Invalid)?)
    }

    /// Makes any request, and returns its result. For a list, that is the first page: see
    /// [`next_page`](Self::next_page) and [`list`](Self::list).
    pub fn request(&mut self, request: ClientRequest<'_>) -> Result<Object<'_>, ClientError> {
        self.run(Goal::Call(request, None))
    }

    /// Makes a request in which one string is [`Streamed`](crate::json::Streamed) from `source`.
    /// A source is read once, so the call fails if the server answers `input_required`.
    pub fn request_streaming(
        &mut self,
        request: ClientRequest<'_>,
        source: &mut dyn Source,
    ) -> Result<Object<'_>, ClientError> {
        self.run(Goal::Call(request, Some(source)))
    }

    /// Fetches the next page of a list, or returns `None` after the last. Pass the same request
    /// that fetched the previous page.
    pub fn next_page(
        &mut self,
        request: ClientRequest<'_>,
    ) -> Result<Option<Object<'_>>, ClientError> {
        let has_more = self.engine.borrow_dependent().has_more_pages();
        has_more.then(|| self.run(Goal::NextPage(request))).transpose()
    }

    /// Passes each item of a list to `each`, through all of its pages.
    pub fn list(
        &mut self,
        method: Method,
        mut each: impl FnMut(Object<'_>),
    ) -> Result<(), ClientError> {
        let key = match method {
            Method::ListTools => "tools",
            Method::ListPrompts => "prompts",
            Method::ListResources => "resources",
            Method::ListResourceTemplates => "resourceTemplates",
            Method::ListTasks => "tasks",
            _ => return Err(crate::error::error!(Misuse, "the method gives no list").into()),
        };
        let mut page = Some(self.request(ClientRequest::new(method))?);
        while let Some(result) = page {
            for item in result.required::<Array<'_>>(key).map_err(Failure::Invalid)?.items() {
                each(item.read().map_err(|error| Failure::Invalid(error.in_member(key)))?);
            }
            page = self.next_page(ClientRequest::new(method))?;
        }
        Ok(())
    }

    /// Sends a notification.
    pub fn notify<'m>(
        &mut self,
        method: impl Into<Str<'m>>,
        params: &dyn ToJson,
    ) -> Result<(), ClientError> {
        self.run(Goal::Notify(method.into(), params)).map(drop)
    }

    /// Asks for log messages of `level` and above, from the next request on.
    pub fn set_log_level(&mut self, level: LogLevel) {
        self.engine.with_dependent_mut(|_, engine| engine.session.set_log_level(level));
    }

    /// Subscribes to changes, which the handler then receives during later calls and
    /// [waits](Self::wait). In 2026-07-28 it returns the id of the subscription, and in older
    /// revisions `None`.
    pub fn listen(&mut self, interest: Interest<'_>) -> Result<Option<CallId>, ClientError> {
        let mut subscription = None;
        for call in self.engine.borrow_dependent().session.listen(interest)? {
            self.request(call)?;
            subscription = self.engine.borrow_dependent().subscription();
        }
        Ok(subscription)
    }

    /// Ends a subscription. Pass the interest that was given to [`listen`](Self::listen), and what
    /// that returned.
    pub fn unlisten(
        &mut self,
        interest: Interest<'_>,
        subscription: Option<CallId>,
    ) -> Result<(), ClientError> {
        if let Some(id) = subscription {
            self.engine.with_dependent_mut(|_, engine| engine.session.cancel(id));
            self.wait(Duration::ZERO)?;
        }
        let mut calls = self.engine.borrow_dependent().session.unlisten(interest);
        calls.try_for_each(|call| self.request(call).map(drop))
    }

    /// Handles what the server sends, until the handler has received a change, a log message or
    /// another notification, or until `limit` has passed. Outside this and the calls, the client
    /// handles nothing, not even a `ping`.
    pub fn wait(&mut self, limit: Duration) -> Result<(), ClientError> {
        self.run(Goal::Wait(limit.as_millis().try_into().unwrap_or(u64::MAX))).map(drop)
    }

    /// Closes the link, and opens a new one with a new session.
    pub fn reconnect(&mut self) -> Result<(), ClientError> {
        self.close();
        self.engine.with_dependent_mut(|_, engine| engine.reconnect(&mut self.host));
        self.open()
    }

    fn open(&mut self) -> Result<(), ClientError> {
        let link = self.transport.open()?;
        self.threads = Some(Threads::start(link).inspect_err(|_| self.transport.close())?);
        self.run(Goal::Open).map(drop)
    }

    fn close(&mut self) {
        if let Some(threads) = self.threads.take() {
            threads.finish(self.engine.borrow_dependent().encoder.pending(), LINGER);
            self.transport.close();
        }
    }

    fn run(&mut self, mut goal: Goal<'_>) -> Result<Object<'_>, ClientError> {
        let threads = self.threads.as_mut().ok_or(Failure::Closed)?;
        let (host, epoch) = (&mut self.host, self.epoch);
        let mut clock = || epoch.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        let step = self.engine.with_dependent_mut(|_, engine| {
            engine.begin(&goal);
            loop {
                let mut input = threads.input();
                let step = engine.step::<ClientError>(&mut goal, &mut input, host, &mut clock);
                threads.leave_input(input.len());
                let count = match step {
                    Ok(Step::Wait(_)) => threads.send(engine.encoder.pending()),
                    _ => threads.send_last(engine.encoder.pending()),
                };
                engine.sent(count, host);
                let Ok(Step::Wait(limit)) = step else { return step };
                // After a write the encoder has room again, so there may be more to do at once.
                if count == 0 && threads.wait(Duration::from_millis(limit).min(HEARTBEAT)) {
                    engine.end_input();
                }
            }
        });
        match step {
            Ok(Step::Restart) => self.reconnect()?,
            Ok(_) => {}
            Err(error) => match error.kind() {
                FailureKind::Closed | FailureKind::Fault(FaultKind::CutOff) => {
                    return Err(error.explained(self.transport.fate(), threads.error.take()));
                }
                _ => return Err(error),
            },
        }
        Ok(self.engine.borrow_dependent().result())
    }
}

impl<T: Transport, H: ClientHandler> Drop for Client<T, H> {
    fn drop(&mut self) {
        self.close();
    }
}

impl<T: Transport, H: ClientHandler> fmt::Debug for Client<T, H> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Client").field("revision", &self.revision()).finish_non_exhaustive()
    }
}

/// The application's handler, with what the client itself watches for.
struct Host<H> {
    handler: H,
    cancel_flag: Arc<AtomicBool>,
    description: String,
}

impl<H: ClientHandler> ClientHandler for Host<H> {
    fn event(&mut self, event: ClientEvent<'_>) {
        if let ClientEvent::Described(description) = event {
            self.description = description.as_value().to_string();
        }
        self.handler.event(event);
    }

    fn answer(&mut self, ask: Ask<'_>, result: &mut Writer<'_>) -> Result {
        self.handler.answer(ask, result)
    }

    fn spill(&mut self) -> Option<&mut dyn Spill> {
        self.handler.spill()
    }

    fn trace(&mut self, direction: Direction, bytes: &[u8]) {
        self.handler.trace(direction, bytes);
    }

    fn is_cancelled(&mut self) -> bool {
        self.cancel_flag.swap(false, Ordering::Relaxed) || self.handler.is_cancelled()
    }
}
