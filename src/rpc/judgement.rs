//! The rules of JSON-RPC: which message a line of valid JSON is, or why it is none.

use super::envelope::{Envelope, Member};
use super::message::Parts;
use super::{Batch, ErrorResponse, Fault, FaultKind, Id, Message, Notification, Request, Response};
use crate::json::{Array, Object, Value};
use crate::scan::Excerpt;

/// What is wrong, and in which member.
type Blame = (FaultKind, Member);

#[inline(never)]
pub(super) fn judge<'a>(envelope: &Envelope, line: Excerpt<'a>) -> Result<Message<'a>, Fault<'a>> {
    let mut judge = Judge { envelope, line, parts: Parts::of(Value::trimmed(line)) };
    judge.message().map_err(|(kind, member)| {
        envelope.fault(kind, envelope.span(member).map_or(0, |span| span.start), line.bytes())
    })
}

struct Judge<'e, 'a> {
    envelope: &'e Envelope,
    line: Excerpt<'a>,
    parts: Parts<'a>,
}

impl<'a> Judge<'_, 'a> {
    #[inline(never)]
    fn member(&self, member: Member) -> Value<'a> {
        self.envelope.value(member, self.line)
    }

    /// Whether the member is there, and is not `null`.
    #[inline(never)]
    fn has(&self, member: Member) -> bool {
        !self.member(member).is_null()
    }

    fn message(&mut self) -> Result<Message<'a>, Blame> {
        let envelope = self.envelope;
        if !envelope.is_message_like() {
            return self.batch();
        }
        if let Some(member) = envelope.first_repeated() {
            return Err((FaultKind::RepeatedMember, member));
        }
        require(self.member(Member::Jsonrpc).spells("2.0"), FaultKind::Version, Member::Jsonrpc)?;
        let (is_call, is_error) = (envelope.has(Member::Method), self.has(Member::Error));
        let has_result = self.has(Member::Result);
        require(!(is_error && (is_call || has_result)), FaultKind::Ambiguous, Member::Error)?;
        // `null` is a result only where nothing else says what the message is.
        let is_clear = if is_call { !has_result } else { is_error || envelope.has(Member::Result) };
        require(is_clear, FaultKind::Ambiguous, Member::Result)?;

        self.parts.id = self.member(Member::Id);
        let has_id = Id::of(self.parts.id).is_some();
        let may_lack_id = match (is_call, is_error) {
            (true, _) => !envelope.has(Member::Id),
            (_, true) => !self.has(Member::Id),
            _ => false,
        };
        require(has_id || may_lack_id, FaultKind::Id, Member::Id)?;
        Ok(if is_error {
            self.read_error()?;
            Message::Error(ErrorResponse(self.parts))
        } else if is_call {
            self.read_call()?;
            match has_id {
                true => Message::Request(Request(self.parts)),
                false => Message::Notification(Notification(self.parts)),
            }
        } else {
            self.parts.body = self.member(Member::Result);
            Message::Response(Response(self.parts))
        })
    }

    fn batch(&self) -> Result<Message<'a>, Blame> {
        let is_message_like = |item: Value<'_>| item.has("method") || item.has("jsonrpc");
        let is_batch =
            Array::of(self.parts.whole).is_some_and(|it| it.items().any(is_message_like));
        require(is_batch, FaultKind::NotAMessage, Member::Jsonrpc)?;
        Ok(Message::Batch(Batch(self.parts)))
    }

    fn read_call(&mut self) -> Result<(), Blame> {
        self.parts.head = self.member(Member::Method);
        require(self.parts.head.first() == b'"', FaultKind::Method, Member::Method)?;
        let params = self.member(Member::Params);
        self.parts.body = match params.first() {
            b'{' => params,
            b'n' => Object::EMPTY.as_value(),
            _ if Array::of(params).is_some_and(Array::is_empty) => Object::EMPTY.as_value(),
            _ => return Err((FaultKind::Params, Member::Params)),
        };
        Ok(())
    }

    fn read_error(&mut self) -> Result<(), Blame> {
        self.parts.body = self.member(Member::Error);
        self.parts.head = self.parts.body.member("code");
        let is_code = self.parts.head.integer().is_some();
        require(is_code, FaultKind::ErrorMember, Member::Error)
    }
}

#[inline(always)]
fn require(holds: bool, kind: FaultKind, member: Member) -> Result<(), Blame> {
    if holds { Ok(()) } else { Err((kind, member)) }
}
