//! A report of how far a call has come.

use super::template::{Template, Values, template};
use super::{ServerSession, Ticket};
use crate::error::{Result, error};
use crate::frame::Encoder;
use crate::json::{Str, Writer};
use crate::mcp::revisions_of::PROGRESS_MESSAGE;
use crate::rpc::Id;

/// How far a call has come. Each report must be further than the one before.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    done: u64,
    total: Option<u64>,
    /// Writes `done` or `total`. A pointer, so that whole steps link no float code.
    put: fn(&mut Writer<'_>, u64),
    /// One more than the bits of `done` as an `f64`, which order as the numbers do.
    rank: u64,
    message: Option<Str<'a>>,
}

impl<'a> Progress<'a> {
    /// Progress in whole steps.
    #[inline(always)]
    pub fn steps(done: u32, total: Option<u32>) -> Self {
        let zeros = done.leading_zeros();
        let bits = match done.checked_shl(zeros) {
            Some(normal) => u64::from(1023 + 31 - zeros) << 52 | u64::from(normal << 1) << 20,
            None => 0,
        };
        let (done, total) = (done.into(), total.map(u64::from));
        Self {
            done,
            total,
            put: |json, steps| json.put_unsigned(steps),
            rank: bits + 1,
            message: None,
        }
    }

    /// Progress in any amount from zero up.
    pub fn amount(done: f64, total: Option<f64>) -> Self {
        Self {
            done: done.to_bits(),
            total: total.map(f64::to_bits),
            put: |json, bits| json.put_value(&f64::from_bits(bits), 0),
            rank: if done >= 0.0 { done.abs().to_bits() + 1 } else { 0 },
            message: None,
        }
    }

    /// Says what is being done. 2024-11-05 has no place for it.
    #[must_use]
    #[inline(always)]
    pub fn message(self, message: impl Into<Str<'a>>) -> Self {
        Self { message: Some(message.into()), ..self }
    }

    /// The report without its message, which then borrows nothing, and that message.
    #[cfg(feature = "tokio")]
    pub(crate) fn split(self) -> (Progress<'static>, Option<Str<'a>>) {
        let Self { done, total, put, rank, message } = self;
        (Progress { done, total, put, rank, message: None }, message)
    }

    /// The rank to remember once this is sent, if it may follow a report of rank `last`.
    pub(crate) fn rank_after(&self, last: u64) -> Result<u64> {
        if self.rank > last {
            Ok(self.rank)
        } else {
            Err(error!(InvalidValue, "progress must rise"))
        }
    }

    /// A notification of progress. Its `<body>` is what [`put_members`](Self::put_members) writes.
    pub(crate) const NOTIFICATION: Template =
        template!(r#"<notification>progress","params":{"progressToken":<id><body>}}"#);

    /// Writes the members that follow the token.
    pub(crate) fn put_members(&self, json: &mut Writer<'_>) {
        json.put_key("progress");
        (self.put)(json, self.done);
        if let Some(total) = self.total {
            json.put_key("total");
            (self.put)(json, total);
        }
        if let Some(message) = self.message.filter(|_| json.has(PROGRESS_MESSAGE)) {
            json.put_key("message");
            json.put_quoted(message);
        }
    }

    /// Writes the whole notification.
    pub(crate) fn put(&self, json: &mut Writer<'_>, token: Id<'_>) {
        let values = Values::with_id(token.as_value().bytes());
        Values { body: &|_, json| self.put_members(json), ..values }.put(json, Self::NOTIFICATION);
    }
}

impl ServerSession<'_> {
    /// Reports the progress of a deferred call, if its client asked for that.
    pub fn progress(
        &mut self,
        ticket: Ticket,
        progress: Progress<'_>,
        encoder: &mut Encoder<'_>,
    ) -> Result {
        let slot = self.calls.deferred(ticket)?;
        let rank = progress.rank_after(slot.progress)?;
        if let Some(token) = slot.progress_token.get() {
            let revision = slot.terms.revision;
            encoder.write_line(&|json| progress.put(json.set_revision(revision), token))?;
        }
        slot.progress = rank;
        Ok(())
    }
}
