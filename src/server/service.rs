//! The constant description of a server.

use super::frame::Frame;
use super::label::{Label, Shared, labelled};
use super::param::Signature;
use super::turn::Route;
use super::{Event, Handler, Prompt, Resource, Tool, resources};
use crate::error::{Result, error};
use crate::json::{Str, ToJson};
use crate::mcp::Revision;
use crate::session::{Capabilities, Purpose};

/// Tables that are not slices: another language's, or ones made from the application's own data.
///
/// An entry must not change while a list that holds it is being sent.
pub trait Catalog<S>: Sync {
    /// The tool at `index`, or `None` past the last.
    fn tool(&self, index: usize) -> Option<Tool<'_, S>> {
        let _ = index;
        None
    }

    /// The resource or template at `index`, or `None` past the last.
    fn resource(&self, index: usize) -> Option<Resource<'_, S>> {
        let _ = index;
        None
    }

    /// The prompt at `index`, or `None` past the last.
    fn prompt(&self, index: usize) -> Option<Prompt<'_, S>> {
        let _ = index;
        None
    }
}

/// One of a service's three tables.
pub(super) enum Table<'a, T, S> {
    Slice(&'a [T]),
    Catalog(&'a dyn Catalog<S>),
}

impl<T, S> Clone for Table<'_, T, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, S> Copy for Table<'_, T, S> {}

impl<'a, T: Copy, S> Table<'a, T, S> {
    pub(super) fn get(
        self,
        index: usize,
        ask: impl FnOnce(&'a dyn Catalog<S>, usize) -> Option<T>,
    ) -> Option<T> {
        match self {
            Self::Slice(entries) => entries.get(index).copied(),
            Self::Catalog(catalog) => ask(catalog, index),
        }
    }
}

/// The entries that `get` gives, with their indexes.
pub(super) fn entries<T>(get: impl Fn(usize) -> Option<T>) -> impl Iterator<Item = (usize, T)> {
    (0..usize::MAX).map_while(move |index| Some((index, get(index)?)))
}

/// What one feature adds to a service.
pub(super) struct Offer<S> {
    pub(super) route: Route<S>,
    /// Its key among the capabilities, and its value there if the server can have subscribers.
    pub(super) key: &'static str,
    pub(super) news: &'static [u8],
    pub(super) declared_since: Revision,
}

impl<S> Offer<S> {
    pub(super) const fn new(key: &'static str, news: &'static [u8], route: Route<S>) -> Self {
        Self { route, key, news, declared_since: Revision::V2024_11_05 }
    }
}

/// The [`news`](Offer::news) of a feature whose list can change.
pub(super) const LIST_NEWS: &[u8] = br#"{"listChanged":true}"#;

/// A feature's place among a service's offers.
#[derive(Clone, Copy)]
pub(super) enum Feature {
    Tools,
    Resources,
    Prompts,
    Logging,
    Completions,
}

/// Everything that a server offers. `S` is the application's state, which handlers receive.
///
/// The capabilities follow from what is set here, so the two cannot disagree.
pub struct Service<'a, S = ()> {
    pub(super) label: Label<'a>,
    pub(super) version: &'a str,
    pub(super) instructions: &'a str,
    pub(super) capabilities: Capabilities,
    pub(super) extensions: Option<Shared<'a>>,
    pub(super) experimental: Option<Shared<'a>>,
    pub(super) page_size: usize,
    pub(super) ttl_ms: u32,
    pub(super) is_public: bool,
    pub(super) tools: Table<'a, Tool<'a, S>, S>,
    pub(super) resources: Table<'a, Resource<'a, S>, S>,
    pub(super) prompts: Table<'a, Prompt<'a, S>, S>,
    pub(super) offers: [Option<&'a Offer<S>>; 5],
    /// [`Frame::of`], once a call can be for anything but a tool.
    pub(super) frame_of: fn(Purpose) -> &'static Frame,
    pub(super) resource_hooks: Option<&'a resources::Hooks<S>>,
    pub(super) completer: Option<Handler<S>>,
    pub(super) fallback: Option<Handler<S>>,
    pub(super) listener: Option<fn(&mut S, Event<'_>)>,
}

labelled!(Service);

impl<'a, S> Service<'a, S> {
    /// A service that offers nothing yet.
    pub const fn new(name: &'a str, version: &'a str) -> Self {
        Self {
            label: Label::new(name, ""),
            version,
            instructions: "",
            capabilities: Capabilities::NONE,
            extensions: None,
            experimental: None,
            page_size: usize::MAX,
            ttl_ms: 0,
            is_public: false,
            tools: Table::Slice(&[]),
            resources: Table::Slice(&[]),
            prompts: Table::Slice(&[]),
            offers: [None; 5],
            frame_of: |_| &Frame::TOOL,
            resource_hooks: None,
            completer: None,
            fallback: None,
            listener: None,
        }
    }

    /// Tells the model how to use the server.
    #[must_use]
    pub const fn instructions(mut self, instructions: &'a str) -> Self {
        self.instructions = instructions;
        self
    }

    /// Cuts lists into pages. Without this a list is one page, which takes no more memory.
    #[must_use]
    pub const fn page_size(mut self, entries: usize) -> Self {
        self.page_size = if entries == 0 { 1 } else { entries };
        self
    }

    /// Lets stateless clients keep the lists and the discovery for `ttl_ms`, and if `is_public`,
    /// share them among users. By default nothing may be kept.
    #[must_use]
    pub const fn cache(mut self, ttl_ms: u32, is_public: bool) -> Self {
        (self.ttl_ms, self.is_public) = (ttl_ms, is_public);
        self
    }

    /// The object to declare as `capabilities.extensions`, from 2026-07-28 on.
    #[must_use]
    pub const fn extensions(mut self, extensions: &'a (dyn ToJson + Sync)) -> Self {
        self.extensions = Some(extensions);
        self
    }

    /// The object to declare as `capabilities.experimental`.
    #[must_use]
    pub const fn experimental(mut self, experimental: &'a (dyn ToJson + Sync)) -> Self {
        self.experimental = Some(experimental);
        self
    }

    /// Handles the methods that nothing else does. It answers with [`result`](super::Call::result)
    /// or [`member`](super::Call::member), or declines with [`not_found`](super::Call::not_found).
    #[must_use]
    pub const fn fallback(mut self, handler: Handler<S>) -> Self {
        (self.fallback, self.frame_of) = (Some(handler), Frame::of);
        self
    }

    /// Hears of everything that is not a request: see [`Event`].
    #[must_use]
    pub const fn on_event(mut self, listener: fn(&mut S, Event<'_>)) -> Self {
        self.listener = Some(listener);
        self
    }

    /// Finds mistakes in the tables before a client does: a name used twice, a schema that is not
    /// a JSON object, a default that its own parameter refuses, a template that cannot be matched.
    /// The error comes with the name of the entry at fault.
    pub fn check(&self) -> Result<(), (&'a str, crate::Error)> {
        check_table(|index| self.tool(index), |tool| tool.label.name, Tool::check)?;
        check_table(|index| self.resource(index), |resource| resource.uri, Resource::check)?;
        check_table(|index| self.prompt(index), |prompt| prompt.label.name, Prompt::check)
    }

    #[allow(clippy::indexing_slicing, reason = "there is a place for each feature")]
    pub(super) const fn offering(
        mut self,
        feature: Feature,
        declared: Capabilities,
        offer: &'a Offer<S>,
    ) -> Self {
        self.capabilities = self.capabilities.with(declared);
        self.offers[feature as usize] = Some(offer);
        self
    }

    pub(super) fn tool(&self, index: usize) -> Option<Tool<'a, S>> {
        self.tools.get(index, Catalog::tool)
    }

    /// Looks at a tool, which has left the stack again when this returns.
    #[inline(never)]
    pub(super) fn with_tool<T>(
        &self,
        index: usize,
        look: impl FnOnce(&Tool<'a, S>) -> Option<T>,
    ) -> Option<T> {
        look(self.tool(index).as_ref()?)
    }

    pub(super) fn resource(&self, index: usize) -> Option<Resource<'a, S>> {
        self.resources.get(index, Catalog::resource)
    }

    pub(super) fn prompt(&self, index: usize) -> Option<Prompt<'a, S>> {
        self.prompts.get(index, Catalog::prompt)
    }

    pub(super) fn signature(&self, purpose: Purpose, entry: usize) -> Signature<'a> {
        let signature = match purpose {
            Purpose::Tool => self.tool(entry).map(|tool| tool.signature),
            Purpose::Prompt => self.prompt(entry).map(|prompt| prompt.signature),
            _ => None,
        };
        signature.unwrap_or(Signature::EMPTY)
    }

    #[inline(never)]
    pub(super) fn tool_named(&self, name: Str<'_>) -> Option<usize> {
        let mut index = 0;
        // A plain loop: iterators would keep several copies of a tool on the stack.
        while name != self.tool(index)?.label.name {
            index += 1;
        }
        Some(index)
    }

    pub(super) fn prompt_named(&self, name: Str<'_>) -> Option<(usize, Prompt<'a, S>)> {
        entries(|index| self.prompt(index)).find(|(_, prompt)| name == prompt.label.name)
    }

    pub(super) fn tell(&self, state: &mut S, event: Event<'_>) {
        if let Some(listener) = self.listener {
            listener(state, event);
        }
    }
}

pub(super) fn check_table<'a, T>(
    get: impl Fn(usize) -> Option<T>,
    name_of: impl Fn(&T) -> &'a str,
    check: impl Fn(&T) -> Result,
) -> Result<(), (&'a str, crate::Error)> {
    entries(&get).try_for_each(|(index, entry)| {
        let name = name_of(&entry);
        if entries(&get).take(index).any(|(_, earlier)| name_of(&earlier) == name) {
            return Err((name, error!(InvalidValue, "a name is declared twice")));
        }
        check(&entry).map_err(|error| (name, error))
    })
}
