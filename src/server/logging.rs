//! Log messages, and `logging/setLevel`.

use super::service::{Feature, Offer};
use super::turn::{Routed, Turn};
use super::{Call, Server, Service, Ticket};
use crate::error::{Result, error};
use crate::json::{ToJson, Writer};
use crate::mcp::{LogLevel, Method};
use crate::session::{Capabilities, Terms};

impl<S> Service<'_, S> {
    /// Declares that the server sends log messages. A client of the `initialize` era gets those
    /// from `info` up until it sets a level; a stateless one, only those that its request asks for.
    #[must_use]
    pub const fn logging(self) -> Self {
        self.offering(
            Feature::Logging,
            Capabilities::LOGGING,
            const { &Offer::new("logging", b"{}", route) },
        )
    }

    /// Whether a message of `level` is to be sent to a client on these terms.
    fn logs(&self, terms: Option<Terms>, level: LogLevel) -> Result<bool> {
        if !self.capabilities.contains(Capabilities::LOGGING) {
            return Err(error!(Unsupported, "the service has not declared logging"));
        }
        Ok(terms.is_some_and(|terms| terms.wants_log(level)))
    }
}

fn route<S>(turn: &mut Turn<'_, '_, S>) -> Routed {
    if !turn.is(Method::SetLevel) {
        return Ok(false);
    }
    turn.desk.session.set_log_level(turn.params().required("level")?);
    turn.desk.job.answer_empty();
    Ok(true)
}

fn put_log(json: &mut Writer<'_>, level: LogLevel, logger: &str, data: &dyn ToJson) {
    json.put(br#"{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"#);
    json.put_value(&level, 2);
    if !logger.is_empty() {
        json.put(br#","logger":"#);
        json.put_value(&logger, 2);
    }
    json.put(br#","data":"#);
    json.put_value(data, 2);
    json.put(b"}}");
}

impl<S> Call<'_, S> {
    /// Sends a log message ahead of the reply, if the client wants its level. `logger` may be
    /// empty. The message must fit in the output buffer beside the reply.
    pub fn log(&mut self, level: LogLevel, logger: &str, data: &dyn ToJson) -> Result {
        // An open array holds the wire.
        let is_batched = self.brief.grant.is_batched;
        if !self.service().logs(Some(self.brief.grant.terms), level)? || is_batched {
            return Ok(());
        }
        self.send_ahead(&|json| put_log(json, level, logger, data))
    }
}

impl<S> Server<'_, S> {
    /// Sends a log message, if the client wants its level. A stateless client hears only of its
    /// own calls, so name the deferred call that the message is about, if there is one.
    pub fn log(
        &mut self,
        about: Option<Ticket>,
        level: LogLevel,
        logger: &str,
        data: &dyn ToJson,
    ) -> Result {
        let session = &mut self.desk.session;
        let own = about
            .map(|ticket| session.calls.deferred(ticket).map(|slot| slot.terms))
            .transpose()?;
        let terms = own.filter(|terms| terms.revision.is_stateless()).or(session.legacy_terms());
        if !self.desk.service.logs(terms, level)? {
            return Ok(());
        }
        self.send_line(&|json| put_log(json, level, logger, data))
    }
}
