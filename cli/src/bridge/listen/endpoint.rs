//! Answers each HTTP request: checks it, then takes it to its session or to the shared server.

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::IpAddr;
use std::rc::Rc;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::HeaderValue;
use hyper::http::request::Parts;
use mcpline::http::{self, Headers, Refusal, Route, header};
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::{Message, Request};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time;

use super::access::Access;
use super::params::ParamCheck;
use super::reply::{self, Refused, Reply};
use super::session::Session;
use super::stream::{Backlog, KEEP_ALIVE, Reader, Stream};
use super::{Limits, PATH, STALL};
use crate::bridge::call::Sink;
use crate::bridge::relay::OVERLOADED;
use crate::bridge::upstream::{Server, Upstream};
use crate::{exit, terminal};

/// How many KiB of request bodies are held at once. A body over that is held alone.
const BODIES: u32 = 16 << 10;
/// A body up to this size never waits for room, so that uploads cannot hold small calls up.
const SMALL_BODY: u64 = 64 << 10;

pub struct Endpoint {
    access: Access,
    limits: Limits,
    server: Server,
    /// The device, or the child of the stateless clients.
    shared: Rc<Upstream>,
    params: ParamCheck,
    sessions: RefCell<HashMap<String, Session>>,
    /// Each `initialize` that is under way holds a clone, and counts as a session.
    opening: Rc<()>,
    /// The room for request bodies, and for the answers to stateless requests.
    bodies: Semaphore,
    backlog: Backlog,
}

/// What is left to do for a POST once its body is no longer needed.
enum Posted {
    Done(Reply),
    /// A stateless call is in flight.
    Calling {
        stream: Rc<Stream>,
        reader: Reader,
        is_probe: bool,
    },
}

impl Endpoint {
    pub(super) async fn new(access: Access, limits: Limits, server: Server) -> exit::Result<Self> {
        let shared = Rc::new(if server.is_device() {
            Upstream::new(server.clone(), server.open().await?, true)
        } else {
            Upstream::on_demand(server.clone(), limits.idle_timeout)
        });
        let (params, sessions, opening) = Default::default();
        let (bodies, backlog) = (Semaphore::new(BODIES as usize), Backlog::new(limits.backlog()));
        Ok(Self { access, limits, server, shared, params, sessions, opening, bodies, backlog })
    }

    /// Drops the sessions that are over.
    pub fn tidy(&self) {
        let is_over =
            |it: &Session| it.has_ended() || it.idle_time() >= Some(self.limits.idle_timeout);
        self.sessions.borrow_mut().retain(|_, session| !is_over(session));
        self.sessions.borrow().values().for_each(Session::tidy);
    }

    pub fn shut_down(&self) {
        self.sessions.take();
        self.shared.relay().link_lost("the bridge is shutting down");
    }

    /// `local` is the address that the client reached.
    pub async fn answer(&self, request: hyper::Request<Incoming>, local: IpAddr) -> Reply {
        let (head, body) = request.into_parts();
        let mut reply = self.dispatch(&head, body, local).await.unwrap_or_else(Refused::reply);
        self.access.share_with_origin(&head.headers, reply.headers_mut());
        reply
    }

    async fn dispatch(
        &self,
        head: &Parts,
        body: Incoming,
        local: IpAddr,
    ) -> Result<Reply, Refused> {
        let pairs: Vec<_> = head.headers.iter().collect();
        let headers: &dyn Headers = &pairs.as_slice();
        self.access.check_sender(headers, local)?;
        if head.uri.path().trim_end_matches('/') != PATH {
            return Err(Refused::new(404, format_args!("the endpoint is {PATH}")));
        }
        // A browser asks for leave without credentials.
        if head.method == hyper::Method::OPTIONS {
            return Ok(reply::empty(204));
        }
        self.access.check_token(&head.headers)?;
        let has_session = head.headers.contains_key(header::SESSION_ID);
        match head.method {
            hyper::Method::POST => {
                http::check_post(headers)?;
                let room = self.room_for(&body).await;
                let body = self.read(body).await?;
                let message = Message::parse(&body).map_err(|fault| {
                    let is_request = fault.shape() == mcpline::rpc::Shape::Request;
                    Refused::from(Refusal::from(fault)).answering(fault.id().filter(|_| is_request))
                })?;
                let id = message.method().and(message.id());
                let posted = self.post(headers, message).await.map_err(|it| it.answering(id))?;
                drop((body, room));
                Ok(posted.reply().await)
            }
            hyper::Method::GET if has_session => {
                http::check_get(headers)?;
                let last = head.headers.get(header::LAST_EVENT_ID).map(HeaderValue::as_bytes);
                self.in_session(http::session_id(headers)?, |session| session.get(last))
            }
            hyper::Method::DELETE if has_session => {
                let id = http::session_id(headers)?;
                let reply = self.in_session(id, |_| Ok(reply::empty(200)));
                self.sessions.borrow_mut().remove(id);
                reply
            }
            _ => Err(Refused::new(405, "use POST, or GET or DELETE with an Mcp-Session-Id")),
        }
    }

    /// Waits until there is room for a body, which meanwhile stays with its sender.
    async fn room_for(&self, body: &Incoming) -> Option<SemaphorePermit<'_>> {
        // Most bodies that do not state their size are small too, but none can be trusted to be.
        let size = body.size_hint().upper().unwrap_or(u64::MAX).min(self.limits.max_body.0);
        let kibibytes = u32::try_from(size >> 10).unwrap_or(u32::MAX).min(BODIES);
        if size <= SMALL_BODY { None } else { self.bodies.acquire_many(kibibytes).await.ok() }
    }

    async fn read(&self, body: Incoming) -> Result<Bytes, Refused> {
        let size = self.limits.max_body;
        let limit = size.0.try_into().unwrap_or(usize::MAX);
        let too_large = || Refused::new(413, format_args!("the body is over the limit of {size}"));
        let is_too_large = body.size_hint().lower() > size.0;
        let mut body = std::pin::pin!(body);
        let reading = async {
            if !is_too_large {
                match Limited::new(&mut body, limit).collect().await {
                    Ok(whole) => return Ok(whole.to_bytes()),
                    Err(error) if error.is::<LengthLimitError>() => {}
                    Err(error) => return Err(Refused::new(400, error)),
                }
            }
            // Closing a socket with unread input resets it, and the client would miss the refusal.
            let mut rest = Limited::new(&mut body, limit.max(16 << 20).saturating_mul(4));
            while let Some(Ok(_)) = rest.frame().await {}
            Err(too_large())
        };
        time::timeout(STALL, reading).await.unwrap_or_else(|_| {
            Err(if is_too_large {
                too_large()
            } else {
                Refused::new(408, "the body took over 30 s")
            })
        })
    }

    async fn post(&self, headers: &dyn Headers, message: Message<'_>) -> Result<Posted, Refused> {
        let reply = match (http::route(headers, &message)?, message) {
            (Route::Initialize, _) => self.initialize(message).await,
            (Route::Session(id), _) => self.in_session(id, |session| session.post(message)),
            _ if self.shared.relay().would_overload(1) => Err(Refused::new(503, OVERLOADED)),
            (_, Message::Request(request)) => return self.call(headers, request).await,
            _ => {
                // MCP's own notifications would act on another client's call or session.
                if message.method().and_then(Method::named).is_none() {
                    self.shared.relay().notify(message);
                }
                Ok(reply::empty(202))
            }
        };
        reply.map(Posted::Done)
    }

    fn in_session(
        &self,
        id: &str,
        serve: impl FnOnce(&Session) -> Result<Reply, Refused>,
    ) -> Result<Reply, Refused> {
        match self.sessions.borrow().get(id) {
            Some(session) if !session.has_ended() => serve(session),
            _ => Err(Refused::new(404, "the session has ended, or never began: initialize again")),
        }
    }

    /// Many clients never send DELETE. Says whether any session was idle.
    fn end_longest_idle(&self) -> bool {
        let mut sessions = self.sessions.borrow_mut();
        let idle = sessions.iter().filter_map(|(id, session)| Some((session.idle_time()?, id)));
        let longest = idle.max().map(|(_, id)| id.clone());
        longest.and_then(|id| sessions.remove(&id)).is_some()
    }

    async fn initialize(&self, request: Message<'_>) -> Result<Reply, Refused> {
        let limit = self.limits.max_sessions;
        let _opening = Rc::clone(&self.opening);
        let count = self.sessions.borrow().len() + Rc::strong_count(&self.opening) - 1;
        let upstream = if self.server.is_device() {
            Rc::clone(&self.shared)
        } else if count > limit && !self.end_longest_idle() {
            let reason = format!("the limit of {limit} sessions is reached, and all are in use");
            return Err(Refused::new(503, reason));
        } else {
            let link = self.server.open().await.map_err(|failure| {
                terminal::note(terminal::WARNING, "bridge", &failure);
                Refused::new(502, failure)
            })?;
            Rc::new(Upstream::new(self.server.clone(), link, false))
        };
        let session = Session::new(upstream, self.limits.backlog());
        let mut reader = session.initialize(request);
        let response = time::timeout(self.limits.idle_timeout.max(STALL), reader.sole_message());
        let response = response.await.ok().flatten();
        let response =
            response.ok_or(Refused::new(504, "the server does not answer `initialize`"))?;
        let has_opened = matches!(response.get(), Message::Response(_));
        let mut reply = reply::json(200, response);
        if has_opened {
            let id = new_session_id().map_err(|error| Refused::new(500, error))?;
            let value = HeaderValue::try_from(&id).map_err(|error| Refused::new(500, error))?;
            reply.headers_mut().insert(header::SESSION_ID, value);
            session.touch();
            self.sessions.borrow_mut().insert(id, session);
        }
        Ok(reply)
    }

    async fn call(&self, headers: &dyn Headers, request: Request<'_>) -> Result<Posted, Refused> {
        let method = Method::named(request.method());
        // Passed on, `initialize` or `logging/setLevel` would act on a device's one session.
        let revision = Revision::V2026_07_28;
        if method.is_some_and(|it| !it.is_in(revision) && !it.is_extension_in(revision)) {
            return Err(Refused::no_such_method());
        }
        if method == Some(Method::CallTool) {
            self.params.run(&self.shared, headers, &Message::Request(request)).await?;
        }
        let stream = Stream::new(None, 1, &self.backlog);
        let reader = start_call(&self.shared, request, &stream, Rc::clone(&stream) as _);
        Ok(Posted::Calling { stream, reader, is_probe: method == Some(Method::Discover) })
    }
}

impl Posted {
    async fn reply(self) -> Reply {
        let (stream, mut reader, is_probe) = match self {
            Self::Done(reply) => return reply,
            Self::Calling { stream, reader, is_probe } => (stream, reader, is_probe),
        };
        let Ok(Some(message)) = time::timeout(KEEP_ALIVE, reader.sole_message()).await else {
            return reply::events(reader);
        };
        let status = match message.get() {
            // This is what makes a client fall back to `initialize`.
            Message::Error(_) if is_probe => 400,
            // A subscription can end with its cancellation alone.
            Message::Notification(_) => {
                stream.finish(Some(message));
                return reply::events(reader);
            }
            response => http::status(Route::Stateless, &response),
        };
        reply::json(status, message)
    }
}

/// Starts a stateless call whose `sink` fills `stream`. Dropping the reader cancels it.
pub fn start_call(
    upstream: &Rc<Upstream>,
    request: Request<'_>,
    stream: &Rc<Stream>,
    sink: Rc<dyn Sink>,
) -> Reader {
    let number = upstream.relay().call(request, sink);
    let (mut reader, upstream, stream) = (stream.attach(), Rc::clone(upstream), Rc::clone(stream));
    reader.on_drop(move || {
        if !stream.is_finished() {
            upstream.relay().cancel(number);
        }
    });
    reader
}

/// 128 bits from the system's generator.
fn new_session_id() -> Result<String, getrandom::Error> {
    let mut bytes = [0; 16];
    getrandom::getrandom(&mut bytes)?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}
