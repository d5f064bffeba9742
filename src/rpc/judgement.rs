//! The rules of JSON-RPC: which message a line of valid JSON is, or why it is none.

use super::envelope::{Envelope, Member};
use super::{Batch, ErrorResponse, Fault, FaultKind, Id, Message, Notification, Request, Response};
use crate::json::{Array, Number, Object, Str, Value};

type Item<'a> = Result<Message<'a>, Fault<'a>>;

#[inline(never)]
pub(super) fn judge<'a>(envelope: &Envelope, line: &'a [u8]) -> Item<'a> {
    Members { envelope, line }.judge()
}

pub(super) fn has_member(value: Value<'_>, key: &str) -> bool {
    Object::of(value).is_some_and(|object| object.get(key).is_some())
}

/// The envelope's members in their line. What several rules need is out of line, to save flash.
struct Members<'e, 'a> {
    envelope: &'e Envelope,
    line: &'a [u8],
}

impl<'a> Members<'_, 'a> {
    #[inline(never)]
    fn given(&self, member: Member) -> Option<Value<'a>> {
        self.envelope.value(member, self.line)
    }

    /// The member, unless it is `null`.
    #[inline(never)]
    fn present(&self, member: Member) -> Option<Value<'a>> {
        self.given(member).filter(|value| !value.is_null())
    }

    #[inline(never)]
    fn id(&self) -> Option<Id<'a>> {
        Id::of(self.given(Member::Id)?)
    }

    /// The line without a byte-order mark or white space.
    #[inline(never)]
    fn whole(&self) -> Value<'a> {
        let mut text = self.line;
        while let [..=b' ' | 0x80.., rest @ ..] | [rest @ .., ..=b' '] = text {
            text = rest;
        }
        Value::new(text)
    }

    #[inline(never)]
    fn blame(&self, kind: FaultKind, member: Member) -> Item<'a> {
        let offset = self.envelope.span(member).map_or(0, |span| span.start);
        Err(self.envelope.fault(kind, offset, self.line))
    }

    fn judge(&self) -> Item<'a> {
        if !self.envelope.is_message_like() {
            return self.batch();
        }
        if let Some(member) = self.envelope.first_repeated() {
            return self.blame(FaultKind::RepeatedMember, member);
        }
        if !matches!(self.given(Member::Jsonrpc).and_then(Str::of), Some(it) if it == "2.0") {
            return self.blame(FaultKind::Version, Member::Jsonrpc);
        }
        let (has_method, has_result) =
            (self.envelope.has(Member::Method), self.present(Member::Result).is_some());
        match self.present(Member::Error) {
            Some(_) if has_method || has_result => self.blame(FaultKind::Ambiguous, Member::Error),
            Some(error) => self.error(error),
            None if !has_method => self.response(),
            None if has_result => self.blame(FaultKind::Ambiguous, Member::Result),
            None => self.call(),
        }
    }

    fn batch(&self) -> Item<'a> {
        let is_message_like = |item| has_member(item, "method") || has_member(item, "jsonrpc");
        match Array::of(self.whole()) {
            Some(array) if array.items().any(is_message_like) => Ok(Message::Batch(Batch(array))),
            _ => self.blame(FaultKind::NotAMessage, Member::Jsonrpc),
        }
    }

    /// A request or a notification.
    fn call(&self) -> Item<'a> {
        let id = self.id();
        if id.is_none() && self.envelope.has(Member::Id) {
            return self.blame(FaultKind::Id, Member::Id);
        }
        let Some(method) = self.given(Member::Method).and_then(Str::of) else {
            return self.blame(FaultKind::Method, Member::Method);
        };
        let params = self.present(Member::Params);
        let params = params.filter(|params| !Array::of(*params).is_some_and(Array::is_empty));
        let Some(params) = params.map_or(Some(Object::EMPTY), Object::of) else {
            return self.blame(FaultKind::Params, Member::Params);
        };
        let whole = self.whole();
        Ok(match id {
            Some(id) => Message::Request(Request { whole, id, method, params }),
            None => Message::Notification(Notification { whole, method, params }),
        })
    }

    fn response(&self) -> Item<'a> {
        match (self.given(Member::Result), self.id()) {
            (None, _) => self.blame(FaultKind::Ambiguous, Member::Result),
            (_, None) => self.blame(FaultKind::Id, Member::Id),
            (Some(result), Some(id)) => {
                Ok(Message::Response(Response { whole: self.whole(), id, result }))
            }
        }
    }

    fn error(&self, error: Value<'a>) -> Item<'a> {
        let id = self.id();
        if id.is_none() && self.present(Member::Id).is_some() {
            return self.blame(FaultKind::Id, Member::Id);
        }
        if let Some(error) = Object::of(error)
            && let Some(code) = error.get("code").and_then(|code| Number::of(code)?.as_i64())
        {
            return Ok(Message::Error(ErrorResponse { whole: self.whole(), id, code, error }));
        }
        self.blame(FaultKind::ErrorMember, Member::Error)
    }
}
