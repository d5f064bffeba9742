//! The ways in which a handler replaces its reply with an error.

use super::{Call, Exchange};
use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::json::{Str, ToJson};
use crate::mcp::Revision;
use crate::rpc::code;
use crate::server::output::{Body, Form};
use crate::session::{Problem, Purpose, Wording, wording};

/// The error for a resource that does not exist, in a revision. It quotes the URI.
pub(in crate::server) fn unknown_resource(revision: Revision) -> &'static Wording {
    if revision.is_stateless() {
        wording!(INVALID_PARAMS, "resource not found: <quote>", data: r#"{"uri":"<quote>"}"#)
    } else {
        wording!(RESOURCE_NOT_FOUND, "resource not found: <quote>", data: r#"{"uri":"<quote>"}"#)
    }
}

/// Failures.
impl<'c, S> Call<'c, S> {
    /// Replaces the reply with a failure: an `isError` result from a tool, and otherwise an
    /// internal error.
    pub fn fail<'t>(&mut self, message: impl Into<Str<'t>>) -> Result {
        let (exchange, message) = (&mut self.exchange, message.into());
        if exchange.purpose() != Purpose::Tool {
            return exchange.refuse(code::INTERNAL_ERROR, message, None);
        }
        exchange.restart(&Form::TOOL);
        exchange.draft.is_error = true;
        exchange.add_text(&message)
    }

    /// Replaces the reply with a JSON-RPC error.
    pub fn refuse<'t>(
        &mut self,
        code: i64,
        message: impl Into<Str<'t>>,
        data: Option<&dyn ToJson>,
    ) -> Result {
        self.exchange.refuse(code, message.into(), data)
    }

    /// Replaces the reply with the revision's error for a resource, or a method, that does not
    /// exist.
    pub fn not_found(&mut self) -> Result {
        let (exchange, nothing) = (&mut self.exchange, Str::new(""));
        let (info, revision) = (exchange.info, exchange.revision());
        let (wording, quote) = match (exchange.purpose(), info.request) {
            (Purpose::Resource, Some(_)) => (unknown_resource(revision), info.subject.text),
            // The line of a deferred read is gone, so its URI cannot be quoted from there.
            (Purpose::Resource, None) if revision.is_stateless() => {
                (wording!(INVALID_PARAMS, "resource not found"), nothing)
            }
            (Purpose::Resource, None) => {
                (wording!(RESOURCE_NOT_FOUND, "resource not found"), nothing)
            }
            (Purpose::Other, Some(request)) => (Wording::UNKNOWN_METHOD, request.method()),
            _ => (wording!(INVALID_PARAMS, "not found"), nothing),
        };
        exchange.replace_with(&Problem::worded(wording));
        exchange.message.quote = info.line.place_of(quote.source().0);
        Ok(())
    }
}

impl Exchange<'_> {
    fn refuse(&mut self, code: i64, message: Str<'_>, data: Option<&dyn ToJson>) -> Result {
        self.restart_as_error();
        self.append(&|json| {
            json.put(br#""code":"#);
            json.put_signed(code);
            json.put_key("message");
            json.put_quoted(message);
            if let Some(data) = data {
                json.put_key("data");
                json.put_value(data, 2);
            }
        })
    }

    /// Starts an error whose members the handler is about to write.
    pub(super) fn restart_as_error(&mut self) {
        self.restart(&Form::ERROR);
        // The handler may go on after its error, or its result, could not be written.
        self.on_return = Some(|exchange| match (exchange.draft.length, exchange.ticket) {
            (0, None) => Err(error!(Misuse, "the handler's reply could not be written")),
            _ => Ok(()),
        });
    }

    /// Discards the draft for one of the server's own errors, which takes no room in the buffer.
    pub(super) fn replace_with(&mut self, problem: &Problem) {
        self.restart(self.info.form);
        self.draft.body = Body::Refused;
        self.message.refuse(problem);
    }
}
