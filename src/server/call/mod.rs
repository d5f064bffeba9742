//! What a handler is given, and all that it can do with it.

mod ask;
mod content;
mod exchange;
mod failure;
mod later;
mod park;
mod resource;
mod structured;

pub use content::Reader;
pub(super) use exchange::{Exchange, RequestInfo};
pub(super) use failure::unknown_resource;
pub(super) use later::{put_log, wants_log};
pub(super) use resource::ResourceHooks;
pub use structured::PieceWriter;

use super::output::Output;
use super::state::Changes;
use crate::error::Result;
use crate::json::{FromJson, Object, Str, Value};
use crate::mcp::Revision;
use crate::rpc::Request;
use crate::session::Capabilities;

/// Your function that serves one tool, resource, prompt or completion. It receives your state and
/// the [`Call`]. When it returns `Ok`, what it added to the `Call` is the reply.
///
/// If it returns an error, what it added is discarded. From a tool,
/// [`Error::failed`](crate::Error::failed) or an error in reading a value becomes an `isError`
/// result, which the model sees. Any other error becomes a JSON-RPC error.
pub type Handler<S = ()> = fn(&mut S, &mut Call<'_, S>) -> Result;

/// The application's function that gives the rest of a reply, after its handler has returned.
pub(super) enum Supplier<S> {
    None,
    Reader(Reader<S>),
    /// The second function runs the first. It is a pointer so that only its users link it.
    Pieces(PieceWriter<S>, fn(&mut Output<'_>, &mut S, PieceWriter<S>) -> Result<bool>),
}

/// A request for a tool, a resource, a prompt or a completion, and the reply that its handler is
/// building.
///
/// A handler usually adds content, with [`text`](Self::text) for example. It can instead
/// [`fail`](Self::fail), [`defer`](Self::defer) the reply, or [`ask`](Self::ask) the client for
/// input. What it adds must fit in the [output buffer](super::Server::new), unless it is
/// [streamed](Self::stream_text).
pub struct Call<'c, S = ()> {
    pub(super) exchange: Exchange<'c>,
    pub(super) changes: Changes<'c, S>,
    pub(super) supplier: &'c mut Supplier<S>,
}

/// The request.
impl<'c, S> Call<'c, S> {
    /// The arguments of a tool or a prompt, checked already, or the parameters of a method that
    /// reached the fallback. Empty while a deferred call is being finished.
    pub fn arguments(&self) -> Object<'c> {
        self.exchange.info.arguments
    }

    /// One argument, or its parameter's default.
    pub fn argument<T: FromJson<'c>>(&self, name: &'static str) -> Result<T> {
        let given = self.arguments().get(name);
        let param = self.exchange.info.subject.entry.params().named(name.into());
        match param.map_or(given, |param| param.resolve(given)) {
            // Only a type that takes `null`, such as an `Option`, can stand for nothing.
            None => Value::constant("null").read().or(Object::read_required(None, name)),
            value => Object::read_required(value, name),
        }
    }

    /// The URI being read, or the prompt's name or the template being completed.
    pub fn subject(&self) -> Str<'c> {
        self.exchange.info.subject.text
    }

    /// The index of the tool, resource or prompt in its table, for a handler that serves several.
    pub fn index(&self) -> usize {
        self.exchange.info.target().index
    }

    /// The whole request, unless a deferred call is being finished.
    pub fn request(&self) -> Option<Request<'c>> {
        self.exchange.info.request.copied()
    }

    /// The revision of MCP in which this call is answered.
    pub fn revision(&self) -> Revision {
        self.exchange.revision()
    }

    /// The capabilities that the client has declared.
    pub fn capabilities(&self) -> Capabilities {
        self.exchange.info.admission().terms.client
    }

    /// Returns the means to announce changes, and to hide and show tools. The notifications are
    /// sent after the reply.
    ///
    /// From 2026-07-28 on, a list must not change as a side effect of one client's request, so
    /// switch tools here only for a change that every client would see.
    pub fn changes(&mut self) -> &mut Changes<'c, S> {
        &mut self.changes
    }
}

impl<S> core::fmt::Debug for Call<'_, S> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_struct("Call").field("arguments", &self.arguments()).finish_non_exhaustive()
    }
}
