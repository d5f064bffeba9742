//! Listening for changes, in one way for both eras.

use super::request::Params;
use super::{ClientRequest, ClientSession};
use crate::error::{Result, error};
use crate::json::{Object, Str, Writer};
use crate::mcp::Method;
use crate::session::Capabilities;

/// The changes that a client wants to hear of.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Interest<'a> {
    /// The capabilities that announce the lists wanted.
    lists: Capabilities,
    uris: &'a [&'a str],
}

impl<'a> Interest<'a> {
    /// No change at all.
    pub const fn new() -> Self {
        Self { lists: Capabilities::NONE, uris: &[] }
    }

    /// Adds changes to the list of tools.
    pub const fn tools(self) -> Self {
        Self { lists: self.lists.with(Capabilities::TOOLS_LIST_CHANGED), ..self }
    }

    /// Adds changes to the list of prompts.
    pub const fn prompts(self) -> Self {
        Self { lists: self.lists.with(Capabilities::PROMPTS_LIST_CHANGED), ..self }
    }

    /// Adds changes to the list of resources.
    pub const fn resources(self) -> Self {
        Self { lists: self.lists.with(Capabilities::RESOURCES_LIST_CHANGED), ..self }
    }

    /// Sets the resources whose content is watched.
    pub const fn uris(self, uris: &'a [&'a str]) -> Self {
        Self { uris, ..self }
    }

    pub(super) fn write_filter(self, json: &mut Writer<'_>) {
        let flag = |list| self.lists.contains(list).then_some(true);
        json.begin_object()
            .optional("toolsListChanged", flag(Capabilities::TOOLS_LIST_CHANGED))
            .optional("promptsListChanged", flag(Capabilities::PROMPTS_LIST_CHANGED))
            .optional("resourcesListChanged", flag(Capabilities::RESOURCES_LIST_CHANGED))
            .optional("resourceSubscriptions", (!self.uris.is_empty()).then_some(self.uris))
            .end();
    }

    fn calls(self, method: Method) -> impl Iterator<Item = ClientRequest<'a>> {
        self.uris.iter().map(move |&uri| ClientRequest::of(method, Params::Uri(uri.into())))
    }
}

/// What has changed on the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change<'m> {
    /// The list of tools.
    Tools,
    /// The list of prompts.
    Prompts,
    /// The list of resources.
    Resources,
    /// The content of the resource with this URI.
    ResourceUpdated(Str<'m>),
}

impl<'m> Change<'m> {
    pub(super) fn of(method: Method, params: Object<'m>) -> Option<Self> {
        match method {
            Method::ToolListChanged => Some(Self::Tools),
            Method::PromptListChanged => Some(Self::Prompts),
            Method::ResourceListChanged => Some(Self::Resources),
            Method::ResourceUpdated => {
                params.get("uri").and_then(Str::of).map(Self::ResourceUpdated)
            }
            _ => None,
        }
    }
}

impl ClientSession<'_> {
    /// Returns the requests that you must make so that changes arrive as
    /// [`Changed`](super::ClientEvent::Changed).
    ///
    /// In 2026-07-28 that is one `subscriptions/listen`. It gives
    /// [`Listening`](super::ClientEvent::Listening) when the server acknowledges it, or else times
    /// out, and lasts until you cancel it. In the older revisions it is one `resources/subscribe`
    /// for each URI, since those servers announce changed lists without being asked.
    ///
    /// It is no error to watch a list whose changes the server does not announce. To watch a
    /// resource, the server must have declared the capability.
    pub fn listen<'i>(
        &self,
        interest: Interest<'i>,
    ) -> Result<impl Iterator<Item = ClientRequest<'i>> + use<'i>> {
        let is_stateless = self.ready_revision()?.is_stateless();
        if !interest.uris.is_empty() && !self.server.contains(Capabilities::RESOURCES_SUBSCRIBE) {
            return Err(error!(Unsupported, "the server does not announce changes to a resource"));
        }
        let stream =
            is_stateless.then(|| ClientRequest::of(Method::Listen, Params::Filter(interest)));
        Ok(interest.calls(Method::Subscribe).filter(move |_| !is_stateless).chain(stream))
    }

    /// Returns the requests that undo [`listen`](Self::listen) in the older revisions. In
    /// 2026-07-28 there are none: [`cancel`](Self::cancel) the `subscriptions/listen` instead.
    pub fn unlisten<'i>(
        &self,
        interest: Interest<'i>,
    ) -> impl Iterator<Item = ClientRequest<'i>> + use<'i> {
        let is_legacy = self.revision().is_some_and(|revision| !revision.is_stateless());
        interest.calls(Method::Unsubscribe).filter(move |_| is_legacy)
    }
}
