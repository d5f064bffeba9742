//! What a handler does apart from replying: it reports progress, logs, or leaves the reply for
//! later.

use super::Call;
use crate::error::{Result, error};
use crate::json::{ToJson, Writer};
use crate::mcp::LogLevel;
use crate::server::state::Offer;
use crate::session::template::{Values, template};
use crate::session::{Capabilities, Progress, Terms, Ticket};

/// Slow work.
impl<'c, S> Call<'c, S> {
    /// Leaves the reply for later, so that the handler can return while slow work goes on. Keep the
    /// ticket, and pass it to [`Server::finish`](crate::server::Server::finish) when the work is
    /// done. Meanwhile other requests are served, and the client may cancel this one.
    ///
    /// The request is gone once the handler returns, so copy any argument that the work needs. The
    /// call waits in one of the server's [slots](crate::server::Server::with_slots). If none is
    /// free, or the server was given none, this fails with [`Full`](crate::ErrorKind::Full).
    pub fn defer(&mut self) -> Result<Ticket> {
        let (info, exchange) = (self.exchange.info, &mut self.exchange);
        let Some(request) = info.request.filter(|_| exchange.ticket.is_none()) else {
            return Err(error!(Misuse, "the call is deferred already"));
        };
        let ticket = exchange.calls.defer(request.id(), info.admission(), info.target())?;
        exchange.ticket = Some(ticket);
        match info.resource {
            Some(hooks) => (hooks.keep_uri)(exchange, ticket),
            None => Ok(ticket),
        }
    }

    /// Queues a progress notification, if the client asked for those. It must fit in the output
    /// buffer beside the reply, and is sent only when the handler returns. To report while work
    /// goes on, [`defer`](Self::defer) the call and use
    /// [`Server::progress`](crate::server::Server::progress).
    pub fn progress(&mut self, progress: Progress<'_>) -> Result {
        let exchange = &mut self.exchange;
        let rank = progress.rank_after(exchange.progress)?;
        if let Some(token) = exchange.info.admission().progress_token {
            exchange.send_ahead(&|json| progress.put(json, token))?;
        }
        exchange.progress = rank;
        Ok(())
    }
}

impl<S> Call<'_, S> {
    /// Queues a log message, if the client wants messages of that level. It must fit in the output
    /// buffer beside the reply, and is sent before it. `logger` may be empty. The service must
    /// declare [`logging`](crate::server::Service::logging).
    pub fn log(&mut self, level: LogLevel, logger: &str, data: &dyn ToJson) -> Result {
        let admission = self.exchange.info.admission();
        // A batch's reply is one line, so no notification can be sent until it ends.
        if !wants_log(self.changes.offer, Some(admission.terms), level)? || admission.is_batched {
            return Ok(());
        }
        self.exchange.send_ahead(&|json| put_log(json, level, logger, data))
    }
}

/// Whether a message of `level` is to be sent to a client on these terms.
pub(in crate::server) fn wants_log(
    offer: &Offer<'_>,
    terms: Option<Terms>,
    level: LogLevel,
) -> Result<bool> {
    if !offer.has(Capabilities::LOGGING) {
        return Err(error!(Unsupported, "the service has not declared logging"));
    }
    Ok(terms.is_some_and(|terms| terms.wants_log(level)))
}

pub(in crate::server) fn put_log(
    json: &mut Writer<'_>,
    level: LogLevel,
    logger: &str,
    data: &dyn ToJson,
) {
    Values::with_id(&[]).put(json, template!(r#"<notification>message","params":{"#));
    json.put_unless_empty("level", level.name());
    json.put_unless_empty("logger", logger);
    json.put_key("data");
    json.put_value(data, 2);
    json.put(b"}}");
}
