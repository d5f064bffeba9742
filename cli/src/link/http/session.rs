//! Keeps a session alive behind the client's back: its GET stream, and a new session in place of
//! one that the server has forgotten.

use std::rc::Rc;
use std::time::Duration;

use hyper::StatusCode;
use hyper::header::HeaderValue;
use mcpline::frame::EventDecoder;
use mcpline::mcp::Method;
use mcpline::rpc::{Message, Outgoing};
use tokio::sync::oneshot;
use tokio::{task, time};

use super::body::{self, Buffers, Item};
use super::exchange::{Client, is_stream, retry_delay};
use super::setback::Setback;
use crate::json::abridged;
use crate::message::own;
use crate::terminal::{self, FAINT, WARNING};

/// How long later messages wait for the GET stream to open.
const OPENING: Duration = Duration::from_millis(500);
/// The longest wait between attempts to open the GET stream, unless the server asks for more.
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// How long the server may take over a request of the link's own.
const PATIENCE: Duration = Duration::from_secs(30);

impl Client {
    /// Opens the GET stream, on which a server sends what belongs to no request.
    pub(super) async fn start_listening(self: &Rc<Self>) {
        let (opening, opened) = oneshot::channel();
        let listener = task::spawn_local(Rc::clone(self).listen(opening));
        self.listener.replace(Some(listener)).inspect(|old| old.abort());
        _ = time::timeout(OPENING, opened).await;
    }

    /// Keeps the GET stream open for as long as the session lasts, unless the server has none.
    async fn listen(self: Rc<Self>, opening: oneshot::Sender<()>) {
        let (session, mut opening) = (self.session_id.borrow().clone(), Some(opening));
        let mut buffers = Buffers::new();
        let mut decoder = buffers.events();
        let (mut has_opened, mut failures) = (false, 0_u32);
        loop {
            let is_resuming = matches!(decoder.last_event_id(), Ok(Some(_)));
            let response = self.get(decoder.last_event_id().ok().flatten()).await;
            drop(opening.take());
            let cause = match response {
                Ok(response) if is_stream(&response) => {
                    if failures > 0 {
                        terminal::note(FAINT, "note", "the server's GET stream is open again");
                    }
                    (has_opened, failures) = (true, 0);
                    let take = &mut |item: Item<'_>| self.deliver(item, None);
                    let body = response.into_body();
                    if let Err(error) =
                        body::read_events(body, &mut decoder, self.max_size, take).await
                    {
                        // Resuming would only bring the same event again.
                        decoder = without_position(&mut buffers, &error.to_string());
                    }
                    None
                }
                Ok(response) if may_pass(response.status()) => {
                    Some(format!("HTTP {}", response.status()))
                }
                Ok(response) => {
                    let status = response.status();
                    // These also come from a server that has no route for GET.
                    let may_be_forgotten =
                        session.is_some() && matches!(status.as_u16(), 400 | 404);
                    if may_be_forgotten && (has_opened || failures > 0) && self.is_forgotten().await
                    {
                        // A new session has a listener of its own, which ends this one.
                        self.renew_session(session.clone()).await;
                    } else if is_resuming {
                        decoder = without_position(&mut buffers, &format!("HTTP {status}"));
                        continue;
                    } else if !has_opened && failures == 0 {
                        return;
                    } else if matches!(status.as_u16(), 204 | 405) {
                        let warning =
                            format!("the server has closed its GET stream for good: HTTP {status}");
                        return terminal::note(WARNING, "warning", warning);
                    }
                    Some(format!("HTTP {status}"))
                }
                Err(error) => Some(error.to_string()),
            };
            if let Some(cause) = cause {
                if failures == 0 {
                    let cause = abridged(&cause, 400);
                    let warning =
                        format!("no notifications for now, as the GET stream fails: {cause}");
                    terminal::note(WARNING, "warning", warning);
                }
                failures += 1;
            }
            let delay = retry_delay(&decoder);
            time::sleep(delay).await;
            // An answer to some request shows that the server is back.
            let more = delay.saturating_mul((1 << failures.saturating_sub(1).min(10)) - 1);
            _ = time::timeout(more.min(LONGEST_RETRY), self.has_answered.notified()).await;
        }
    }

    /// Whether the server refuses even a `ping` in this session. Many say 400 for a session that
    /// they have forgotten, which is also what a bad request gets.
    pub(super) async fn is_forgotten(&self) -> bool {
        let ping = own(Outgoing::request(&"is-the-session-there", Method::Ping));
        match time::timeout(PATIENCE, self.post(&ping)).await {
            Ok(Err(setback)) => {
                matches!(setback, Setback::SessionEnded) || setback.is_bad_request()
            }
            _ => false,
        }
    }

    /// Replaces the session `ended`, unless another task has. Says whether there is a new one.
    pub(super) async fn renew_session(self: &Rc<Self>, ended: Option<HeaderValue>) -> bool {
        // In a task of its own, since a call that is cancelled must not leave a session half open.
        let client = Rc::clone(self);
        let renewal = task::spawn_local(async move {
            let _one_at_a_time = client.renewing.lock().await;
            let is_open = client.has_replaced(&ended) || client.open_again().await.is_some();
            if !is_open {
                client.session_id.replace(ended);
            }
            is_open
        });
        renewal.await.unwrap_or(false)
    }

    async fn open_again(self: &Rc<Self>) -> Option<()> {
        let initialize = self.handshake.borrow().as_ref()?.initialize("again");
        let response =
            time::timeout(PATIENCE, self.ask_for_ourselves(&initialize)).await.ok()??;
        let (sequel, news): (Vec<_>, Vec<_>) = {
            let handshake = self.handshake.borrow();
            let handshake = handshake.as_ref().filter(|it| it.agrees_with(response.get()))?;
            (handshake.sequel().collect(), handshake.news().collect())
        };
        terminal::note(FAINT, "note", "the server had ended the session; a new one is open");
        let (initialized, settings) = sequel.split_first()?;
        self.tell(initialized).await;
        self.start_listening().await;
        for request in settings {
            let response = time::timeout(PATIENCE, self.ask_for_ourselves(request)).await;
            if !matches!(response, Ok(Some(it)) if matches!(it.get(), Message::Response(_))) {
                let warning =
                    format!("the new session did not take {}", abridged(request.as_json(), 400));
                terminal::note(WARNING, "warning", warning);
            }
        }
        news.iter().for_each(|it| self.write_line(it.as_json()));
        Some(())
    }
}

/// Whether a status speaks of the moment, and not of the request.
fn may_pass(status: StatusCode) -> bool {
    status.is_server_error() && status != StatusCode::NOT_IMPLEMENTED
        || matches!(status.as_u16(), 408 | 409 | 429)
}

/// A decoder for a stream that starts afresh, since the old one cannot be resumed.
fn without_position<'b>(buffers: &'b mut Buffers, cause: &str) -> EventDecoder<'b> {
    let warning = format!("notifications may be lost, as the GET stream starts afresh: {cause}");
    terminal::note(WARNING, "warning", warning);
    buffers.events()
}
