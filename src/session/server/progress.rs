//! A report of how far a call has come.

use super::{ServerSession, Ticket};
use crate::error::{Result, error};
use crate::frame::Encoder;
use crate::json::{Str, Writer};
use crate::mcp::Revision;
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

    /// The rank to remember once this is sent, if it may follow a report of rank `last`.
    pub(crate) fn rank_after(&self, last: u64) -> Result<u64> {
        if self.rank > last {
            Ok(self.rank)
        } else {
            Err(error!(InvalidValue, "progress must rise"))
        }
    }

    /// Writes the notification up to its token.
    pub(crate) fn put_head(json: &mut Writer<'_>, token: Id<'_>) {
        json.put(
            br#"{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"#,
        );
        json.put_content(token.as_value().bytes(), true);
    }

    /// Writes the rest of the notification.
    pub(crate) fn put_rest(&self, json: &mut Writer<'_>, revision: Revision) {
        json.put(br#","progress":"#);
        (self.put)(json, self.done);
        if let Some(total) = self.total {
            json.put(br#","total":"#);
            (self.put)(json, total);
        }
        if let Some(message) = self.message.filter(|_| revision >= Revision::V2025_03_26) {
            json.put(br#","message":"#);
            json.put_quoted(message);
        }
        json.put(b"}}");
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
            encoder.write_line(&|json| {
                Progress::put_head(json, token);
                progress.put_rest(json, slot.terms.revision);
            })?;
        }
        slot.progress = rank;
        Ok(())
    }
}
