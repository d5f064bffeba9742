//! Finds the request that each response in a capture answers, and checks shapes.
//!
//! Both sides count their ids from the same start, and a plain capture does not say who wrote a line.
//! In a capture of one side, a response may so have the id of a request that it does not answer.

use std::collections::VecDeque;

use mcpline::io::Direction;
use mcpline::json::{Object, Str};
use mcpline::mcp::{Method, Revision, ShapeFault, check_shape};
use mcpline::rpc::{Id, Message};

use super::Origin;

/// How many unanswered requests are remembered, and the longest id or method among them.
const PENDING: usize = 4096;
const LONGEST: usize = 256;

/// The requests that a server makes, but for `ping`.
const ASKS: [Method; 3] = [Method::ListRoots, Method::CreateMessage, Method::Elicit];

pub struct Pairing {
    revision: Option<Revision>,
    /// The id and the method of each unanswered request, oldest first.
    pending: VecDeque<(String, String)>,
    has_paired: bool,
    has_unpaired_response: bool,
}

impl Pairing {
    pub fn new(revision: Option<Revision>) -> Self {
        Self { revision, pending: VecDeque::new(), has_paired: false, has_unpaired_response: false }
    }

    pub fn checks_shapes(&self) -> bool {
        self.revision.is_some()
    }

    /// The method that `message` calls or answers, and what is wrong with its shape.
    pub fn judge<'m>(
        &mut self,
        message: &Message<'m>,
        origin: Origin,
    ) -> (Option<String>, Option<ShapeFault<'m>>) {
        // Where the capture says so, an id counts only on its link and for the side that asked.
        let is_clients =
            origin.direction.map(|it| (it == Direction::Sent) == message.method().is_some());
        let id = message.id().map(|id| match is_clients {
            Some(is_clients) => format!("{} {is_clients} {}", origin.link.unwrap_or(0), key(id)),
            None => key(id),
        });
        // There is then no doubt which request a response answers.
        self.has_paired |= is_clients.is_some();
        let method = match (message.method().map(|it| it.to_string()), id) {
            (Some(method), Some(id)) => {
                self.remember(id, &method);
                Some(method)
            }
            (None, Some(id)) => self.take_request(&id, message),
            (method, None) => method,
        };
        // The items of a batch are judged one by one, each with its own request.
        let is_allowed_batch =
            |it| it == Revision::V2025_03_26 && matches!(message, Message::Batch(_));
        let revision = self.revision.filter(|&revision| !is_allowed_batch(revision));
        let request = method.as_ref().and_then(Method::named);
        (method, revision.and_then(|revision| check_shape(revision, message, request).err()))
    }

    fn remember(&mut self, id: String, method: &str) {
        if self.pending.len() == PENDING {
            self.pending.pop_front();
        }
        if id.len().max(method.len()) <= LONGEST {
            self.pending.push_back((id, method.into()));
        }
    }

    /// Takes the latest request with this id that the response fits, or else the latest.
    fn take_request(&mut self, id: &str, response: &Message<'_>) -> Option<String> {
        let mut candidates = self.pending.iter().enumerate().rev().filter(|(_, it)| it.0 == id);
        let fitting = candidates.clone().find(|(_, it)| self.fits(response, Method::named(&it.1)));
        let found = fitting.or_else(|| {
            candidates.next().filter(|(_, it)| !self.answers_the_other_side(response, &it.1))
        });
        let method = found.map(|(index, _)| index).and_then(|index| self.pending.remove(index));
        // Any result fits a ping, and any error any request, so neither shows both sides.
        self.has_paired |= matches!(response, Message::Response(_))
            && method.as_ref().is_some_and(|(_, method)| method != Method::Ping.name());
        self.has_unpaired_response |= method.is_none();
        method.map(|(_, method)| method)
    }

    fn fits(&self, response: &Message<'_>, request: Option<Method>) -> bool {
        let revisions = self.revision.as_ref().map_or(Revision::ALL, std::slice::from_ref);
        revisions.iter().any(|&revision| check_shape(revision, response, request).is_ok())
    }

    /// Whether a result that does not fit `method` is better read as the answer to a request of
    /// the other side, which the capture lacks.
    fn answers_the_other_side(&self, response: &Message<'_>, method: &str) -> bool {
        let Message::Response(result) = response else { return false };
        let is_ask = Method::named(method).is_some_and(|method| ASKS.contains(&method));
        let looks_one_sided = self.has_unpaired_response || self.pending.len() > 1;
        !self.has_paired
            && match is_ask {
                // A capture of both sides would have paired the handshake before the server asked.
                true => self.has_unpaired_response,
                false if result.result().read().is_ok_and(Object::is_empty) => looks_one_sided,
                false => ASKS.iter().any(|&ask| self.fits(response, Some(ask))),
            }
    }
}

/// The same for `1`, `1.0` and `"1"`, since peers answer one with another.
fn key(id: Id<'_>) -> String {
    match (id.as_counter(), id.as_value().read::<Str<'_>>()) {
        (Some(number), _) => number.to_string(),
        (_, Ok(text)) => format!("\"{text}"),
        _ => id.to_string(),
    }
}
