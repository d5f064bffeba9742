//! Streamable HTTP without repairs: each line is the body of a POST, whatever it holds, and each
//! message in an answer is a line. Nothing is retried or resumed.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;
use std::{io, mem, thread};

use http_body_util::{BodyExt, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue};
use hyper::{HeaderMap, Response};
use mcpline::frame::EventDecoder;
use mcpline::http::{self, Format, header};
use mcpline::json::{Object, Value};
use mcpline::mcp::{Method, Revision};
use mcpline::rpc::Message;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task;

use super::view::{member, params, text};
use super::wire::{Event, LONGEST, Piece};
use crate::exit::{Failure, Result};
use crate::link::{Connector, Guard, Headers, Url};

/// Each tool's `inputSchema`, which says what goes in `Mcp-Param-*` headers.
pub type InputSchemas = Arc<HashMap<String, String>>;

/// How long the end of a session may take.
const FAREWELL: Duration = Duration::from_secs(2);

pub fn open(
    url: &Url,
    headers: &[Headers],
    schemas: InputSchemas,
    pieces: Receiver<Piece>,
    report: SyncSender<Event>,
) -> Result<Box<dyn Guard>> {
    let cannot_connect =
        |error| Failure::protocol(format_args!("cannot connect to {url}: {error}"));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(cannot_connect)?;
    let ((lines, queue), (opened, outcome)) = (unbounded_channel(), mpsc::channel());
    let (address, headers) = (url.clone(), headers.to_vec());
    thread::spawn(move || {
        task::LocalSet::new().block_on(&runtime, async {
            match Connector::open(address, &headers).await {
                Ok(connector) => {
                    _ = opened.send(Ok(()));
                    let (session, revision) = Default::default();
                    Rc::new(Poster { connector, schemas, report, session, revision })
                        .run(queue)
                        .await;
                }
                Err(error) => _ = opened.send(Err(error)),
            }
        });
    });
    outcome.recv().map_err(Failure::protocol)?.map_err(cannot_connect)?;
    let end = lines.clone();
    thread::spawn(move || {
        let mut line = Vec::new();
        for byte in pieces.into_iter().flat_map(|piece| piece.bytes) {
            match byte {
                b'\n' => _ = lines.send(Some(mem::take(&mut line))),
                _ => line.push(byte),
            }
        }
    });
    Ok(Box::new(Open { end, outcome }))
}

struct Open {
    end: UnboundedSender<Option<Vec<u8>>>,
    /// It is disconnected when the thread ends.
    outcome: Receiver<io::Result<()>>,
}

impl Guard for Open {}

impl Drop for Open {
    fn drop(&mut self) {
        _ = self.end.send(None);
        _ = self.outcome.recv_timeout(FAREWELL);
    }
}

struct Poster {
    connector: Connector,
    schemas: InputSchemas,
    report: SyncSender<Event>,
    session: RefCell<Option<HeaderValue>>,
    /// The revision last agreed, or named by a stateless request.
    revision: Cell<Option<Revision>>,
}

impl Poster {
    /// Requests run side by side. Any other line is accepted or refused before the next is sent.
    async fn run(self: Rc<Self>, mut lines: UnboundedReceiver<Option<Vec<u8>>>) {
        while let Some(Some(line)) = lines.recv().await {
            let is_request = matches!(Message::parse(&line), Ok(Message::Request(_)));
            let poster = Rc::clone(&self);
            let post = task::spawn_local(async move {
                if let Err(error) = poster.post(line).await {
                    let cause = format!("broke the connection: {error}");
                    _ = poster.report.send(Event::Ended(Some(cause)));
                }
            });
            if !is_request {
                _ = tokio::time::timeout(FAREWELL, post).await;
            }
        }
        if self.session.borrow().is_some() {
            _ = self.connector.send(hyper::Method::DELETE, self.headers(b""), Bytes::new()).await;
        }
    }

    async fn post(&self, line: Vec<u8>) -> io::Result<()> {
        let (headers, body) = (self.headers(&line), Bytes::from(line.clone()));
        let response = match self.connector.send(hyper::Method::POST, headers, body).await {
            // A server may refuse a long body by closing the connection before it has all arrived.
            Err(_) if line.len() > 32 << 10 => {
                let refusal = Event::Refused { request: line, status: 413, body: Vec::new() };
                _ = self.report.send(refusal);
                return Ok(());
            }
            response => response?,
        };
        if let Some(id) = response.headers().get(header::SESSION_ID)
            && response.status().is_success()
        {
            self.session.replace(Some(id.clone()));
        }
        let status = response.status();
        let format = http::body_format(&response.headers().iter().collect::<Vec<_>>().as_slice());
        if status.is_success() && format == Some(Format::EventStream) {
            self.read_events(response).await;
            return Ok(());
        }
        let body = Limited::new(response.into_body(), LONGEST.0 as usize).collect().await;
        let mut body = Vec::from(body.map_err(io::Error::other)?.to_bytes());
        // A body may span lines, and to JSON a carriage return is the same.
        body.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b'\r');
        match status.as_u16() {
            202 | 204 => {}
            200..300 => self.deliver(body),
            status => _ = self.report.send(Event::Refused { request: line, status, body }),
        }
        Ok(())
    }

    /// A stream that breaks is a reply that never comes.
    async fn read_events(&self, response: Response<Incoming>) {
        let (mut body, mut held, mut ids) = (response.into_body(), [0; 256], [0; 2048]);
        let (mut decoder, mut line) = (EventDecoder::new(&mut held, &mut ids), Vec::new());
        while let Some(Ok(frame)) = body.frame().await {
            let chunk = frame.into_data().unwrap_or_default();
            let mut rest = &chunk[..];
            while !rest.is_empty() {
                decoder.decode_and_copy(&mut rest, &mut |data| match data {
                    b"\n" => self.deliver(mem::take(&mut line)),
                    _ => line.extend_from_slice(data),
                });
            }
            if line.len() as u64 > LONGEST.0 {
                _ = self.report.send(Event::Overlong);
                return;
            }
        }
    }

    fn deliver(&self, line: Vec<u8>) {
        let agreed =
            Value::parse(&line).ok().and_then(|it| text(it, &["result", "protocolVersion"]));
        self.revision.set(agreed.and_then(|it| Revision::named(&it[..])).or(self.revision.get()));
        _ = self.report.send(Event::Line(line));
    }

    /// The headers that go with `line`, as far as they can be told from it.
    fn headers(&self, line: &[u8]) -> HeaderMap {
        let mut headers = HeaderMap::new();
        let mut add = |name: &str, value: &str| {
            if let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), value.parse()) {
                headers.insert(name, value);
            }
        };
        add(CONTENT_TYPE.as_str(), Format::Json.name());
        add(ACCEPT.as_str(), "application/json, text/event-stream");
        let message = Message::parse(line).ok();
        let opens = message.and_then(|it| it.method()).is_some_and(|it| it == Method::Initialize);
        if let Some(revision) = message.and_then(|it| super::view::stateless_revision(&it)) {
            self.revision.set(Some(revision));
        }
        let revision = self.revision.get().filter(|_| !opens);
        revision.inspect(|it| add(header::PROTOCOL_VERSION, it.name()));
        if let Some(message) = message {
            let tool = member(params(&message), &["name"]).and_then(|it| text(it, &[]));
            let schema = tool.and_then(|name| Value::parse(self.schemas.get(&name)?).ok());
            let schema = schema.and_then(|it| it.read::<Object<'_>>().ok());
            // What cannot be put in a header is left out, and the server may refuse the request.
            _ = http::request_headers(&message, revision, schema, &mut [0; 4096], &mut add);
        }
        if let Some(id) = self.session.borrow().clone().filter(|_| !opens) {
            headers.insert(header::SESSION_ID, id);
        }
        headers
    }
}
