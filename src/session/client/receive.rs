//! Sorts what the server sends.

use super::asks::Duty;
use super::calls::Awaits;
use super::initialize::Answer;
use super::lifecycle::{Phase, Signal};
use super::{CallId, Change, ClientEvent, ClientSession, Failure, Outcome, Stray};
use crate::json::{Items, Object};
use crate::mcp::{Method, Revision, meta_key};
use crate::rpc::{Batch, Envelope, Fault, Id, Message, Notification, Shape, code};

/// Holds one received line while [`ClientSession::receive`] takes its events, one at a time. Only a
/// batch has more than one.
#[derive(Clone, Debug)]
pub struct Inbox<'m> {
    line: Option<Result<Message<'m>, Fault<'m>>>,
    batch: Option<Items<'m>>,
}

impl<'m> Inbox<'m> {
    /// Takes what a [`Decoder`](crate::frame::Decoder) gave.
    pub fn new(line: Result<Message<'m>, Fault<'m>>) -> Self {
        Self { line: Some(line), batch: None }
    }
}

impl ClientSession<'_> {
    /// Returns the next event of a received line, or `None` when it has no more. This writes
    /// nothing, so it works even while the output is blocked. Call [`poll`](Self::poll) afterwards.
    pub fn receive<'m>(&mut self, inbox: &mut Inbox<'m>) -> Option<ClientEvent<'m>> {
        if let Some(line) = inbox.line.take() {
            self.open_batch = None;
            match line {
                Ok(Message::Batch(batch)) if self.revision() == Some(Revision::V2025_03_26) => {
                    self.last_serial = self.last_serial.wrapping_add(1);
                    self.open_batch = Some(self.last_serial);
                    inbox.batch = Some(batch.items());
                }
                _ => return self.take(line),
            }
        }
        let event = inbox.batch.as_mut()?.find_map(|item| self.take(Envelope::of_item(item)));
        if event.is_none() {
            (inbox.batch, self.open_batch) = (None, None);
        }
        event
    }

    fn take<'m>(&mut self, item: Result<Message<'m>, Fault<'m>>) -> Option<ClientEvent<'m>> {
        let message = match item {
            Ok(message) => message,
            Err(fault) => return self.take_fault(fault),
        };
        let answer = match message {
            Message::Request(request) => return self.take_request(request),
            Message::Notification(notification) => return self.take_notification(notification),
            Message::Batch(batch) => return Some(self.refuse_batch(batch)),
            Message::Response(response) => {
                response.result().read().map_err(|it| Failure::Invalid(it.in_member("result")))
            }
            Message::Error(error) => Err(Failure::Rejected(error)),
        };
        // Some servers refuse a method that they do not know without reading its id.
        if message.id().is_none() && self.phase == Phase::Probing {
            self.signal(Signal::NotUnderstood);
        }
        self.take_answer(message.id(), answer, Stray::Unmatched(message))
    }

    fn take_answer<'m>(
        &mut self,
        id: Option<Id<'_>>,
        answer: Answer<'m>,
        otherwise: Stray<'m>,
    ) -> Option<ClientEvent<'m>> {
        let stray = Some(ClientEvent::Stray(otherwise));
        let Some(id) = id.and_then(Id::as_counter) else { return stray };
        let Some(slot) = self.take_call(CallId(id)) else {
            return self.opening_answer(id, answer).unwrap_or(stray);
        };
        let outcome = answer.and_then(|it| self.judge_result(&slot, it).map_err(Failure::Invalid));
        Some(ClientEvent::Ended(CallId(id), outcome.unwrap_or_else(Outcome::Failed)))
    }

    fn take_fault<'m>(&mut self, fault: Fault<'m>) -> Option<ClientEvent<'m>> {
        let is_invalid_json = fault.kind().is_invalid_json();
        match fault.shape() {
            Shape::Response => {
                let failure = Failure::Fault(fault);
                return self.take_answer(fault.id(), Err(failure), Stray::Fault(fault));
            }
            // Answering noise would start an endless loop with a peer that logs what it receives.
            Shape::Request if fault.id().is_some() || !is_invalid_json => {
                let code = if is_invalid_json { code::PARSE_ERROR } else { code::INVALID_REQUEST };
                self.owe(fault.id(), Duty::Refusal(code, fault.kind().reason()));
            }
            _ => {}
        }
        Some(ClientEvent::Stray(Stray::Fault(fault)))
    }

    fn refuse_batch<'m>(&mut self, batch: Batch<'m>) -> ClientEvent<'m> {
        if batch.messages().any(|item| matches!(item, Ok(Message::Request(_)))) {
            self.owe(None, Duty::Refusal(code::INVALID_REQUEST, "only 2025-03-26 has batches"));
        }
        ClientEvent::Stray(Stray::Refused(Message::Batch(batch)))
    }

    fn take_notification<'m>(&mut self, notification: Notification<'m>) -> Option<ClientEvent<'m>> {
        let params = notification.params();
        let id_in = |object: Object<'m>, key| object.get(key).and_then(Id::of);
        let call_in = |object, key| id_in(object, key).and_then(Id::as_counter).map(CallId);
        let subscription = || {
            let meta = params.get("_meta").and_then(Object::of)?;
            call_in(meta, meta_key::SUBSCRIPTION_ID).filter(|id| self.is_subscription(*id))
        };
        let is_stateless = self.revision().is_some_and(Revision::is_stateless);

        let matched = match Method::named(notification.method()) {
            Some(Method::Cancelled) if is_stateless => {
                return self.end_subscription(call_in(params, "requestId")?);
            }
            Some(Method::Cancelled) => return self.withdraw(id_in(params, "requestId")?),
            Some(Method::Progress) => call_in(params, meta_key::PROGRESS_TOKEN)
                .filter(|id| {
                    self.live_call(*id).is_some_and(|slot| slot.awaits == Awaits::Progress)
                })
                .map(|id| ClientEvent::Progress(id, params)),
            Some(Method::SubscriptionsAcknowledged) => subscription().map(|id| {
                self.acknowledge(id);
                let filter = params.get("notifications").and_then(Object::of);
                ClientEvent::Listening(id, filter.unwrap_or(Object::EMPTY))
            }),
            Some(Method::LoggingMessage) => Some(ClientEvent::Log(params)),
            method => match method.and_then(|method| Change::of(method, params)) {
                Some(_) if is_stateless && subscription().is_none() => None,
                Some(change) => Some(ClientEvent::Changed(change)),
                None => Some(ClientEvent::Notification(notification)),
            },
        };
        matched.or(Some(ClientEvent::Stray(Stray::Unmatched(Message::Notification(notification)))))
    }
}
