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

/// Serves one call. When it returns `Ok`, what it added to the [`Call`] is the reply.
///
/// An error discards all that. From a tool, [`Error::failed`](crate::Error::failed) or an error in
/// reading a value becomes an `isError` result, which the model sees; any other becomes a JSON-RPC
/// error.
pub type Handler<S = ()> = fn(&mut S, &mut Call<'_, S>) -> Result;

/// The application's function that gives the rest of a reply, after its handler has returned.
pub(super) enum Supplier<S> {
    None,
    Reader(Reader<S>),
    /// The second function runs the first. It is a pointer so that only its users link it.
    Pieces(PieceWriter<S>, fn(&mut Output<'_>, &mut S, PieceWriter<S>) -> Result<bool>),
}

/// One request to a tool, a resource, a prompt or a completion, and its reply in the making.
///
/// A handler adds content, or [`fail`](Self::fail)s, [`defer`](Self::defer)s or
/// [`ask`](Self::ask)s. What it writes must fit in the server's output buffer, less ten bytes;
/// what streams takes no room there.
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

    /// The place of the tool, resource or prompt in its table, for a handler that serves many.
    pub fn index(&self) -> usize {
        self.exchange.info.target().index
    }

    /// The whole request, unless a deferred call is being finished.
    pub fn request(&self) -> Option<Request<'c>> {
        self.exchange.info.request.copied()
    }

    /// The revision of the reply.
    pub fn revision(&self) -> Revision {
        self.exchange.revision()
    }

    /// What the client has declared.
    pub fn capabilities(&self) -> Capabilities {
        self.exchange.info.admission().terms.client
    }

    /// Switches tools, and announces changes. Their notifications follow the reply.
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
