//! The constant description of a server.

use super::check::{check_prompt, check_resource, check_table, check_tool};
use super::label::labelled;
use super::table::{CHANGED, Catalog, Rows, Table};
use super::{Event, Prompt, Resource, Tool};
use crate::error::Result;
use crate::json::ToJson;
use crate::server::call::{Call, Handler};
use crate::server::methods::{Feature, completion, logging, prompts, resources, tools};
use crate::server::state::{Declaration, Offer, Property, ServiceInfo, Tables};
use crate::session::{Capabilities, Purpose, ServerInfo, Target};

/// Finds one of a service's tables. It is a pointer, so that only the kinds of table that a
/// program has are linked.
type FindTable<S> = for<'s> fn(&'s Service<'s, S>) -> Option<&'s dyn Table<S>>;

/// The place of logging among the features. Each other one is at its handlers' [`Purpose`].
const LOGGING: usize = Purpose::Other as usize + 1;

/// A description of everything that a server offers, usually a constant. `S` is your state, which
/// handlers receive. Any number of [`Server`](crate::server::Server)s can share one.
///
/// The server's capabilities are derived from what is set here, so the two cannot disagree.
pub struct Service<'a, S = ()> {
    info: ServiceInfo<'a>,
    pub(in crate::server) features: [Option<&'static Feature>; LOGGING + 1],
    tables: [Option<FindTable<S>>; 3],
    tools: Rows<'a, Tool<'a, S>, S>,
    resources: Rows<'a, Resource<'a, S>, S>,
    prompts: Rows<'a, Prompt<'a, S>, S>,
    completer: Option<Handler<S>>,
    pub(in crate::server) fallback: Option<Handler<S>>,
    pub(in crate::server) listener: Option<fn(&mut S, Event<'_>)>,
}

labelled!(Service, info.server);

impl<'a, S> Service<'a, S> {
    /// A service that offers nothing yet.
    pub const fn new(name: &'a str, version: &'a str) -> Self {
        let server = ServerInfo::new(name, version);
        Self {
            info: ServiceInfo { server, announceable: Capabilities::NONE, page_size: usize::MAX },
            features: const { [None; LOGGING + 1] },
            tables: [None, None, None],
            tools: Rows::Slice(&[]),
            resources: Rows::Slice(&[]),
            prompts: Rows::Slice(&[]),
            completer: None,
            fallback: None,
            listener: None,
        }
    }

    /// Tells the model how to use the server.
    #[must_use]
    pub const fn instructions(mut self, instructions: &'a str) -> Self {
        self.info.server.instructions = instructions;
        self
    }

    /// Offers these tools.
    #[must_use]
    pub const fn tools(mut self, tools: &'a [Tool<'a, S>]) -> Self {
        self.tools = Rows::Slice(tools);
        self.with_table(Purpose::Tool, |service| Some(&service.tools), false)
    }

    /// Offers a catalog's tools.
    #[must_use]
    pub const fn tools_from(mut self, catalog: &'a dyn Catalog<S>) -> Self {
        self.tools = Rows::Catalog(catalog);
        self.with_table(Purpose::Tool, |service| Some(&service.tools), true)
    }

    /// Offers these resources and templates.
    #[must_use]
    pub const fn resources(mut self, resources: &'a [Resource<'a, S>]) -> Self {
        self.resources = Rows::Slice(resources);
        self.with_table(Purpose::Resource, |service| Some(&service.resources), false)
    }

    /// Offers a catalog's resources and templates.
    #[must_use]
    pub const fn resources_from(mut self, catalog: &'a dyn Catalog<S>) -> Self {
        self.resources = Rows::Catalog(catalog);
        self.with_table(Purpose::Resource, |service| Some(&service.resources), true)
    }

    /// Offers these prompts.
    #[must_use]
    pub const fn prompts(mut self, prompts: &'a [Prompt<'a, S>]) -> Self {
        self.prompts = Rows::Slice(prompts);
        self.with_table(Purpose::Prompt, |service| Some(&service.prompts), false)
    }

    /// Offers a catalog's prompts.
    #[must_use]
    pub const fn prompts_from(mut self, catalog: &'a dyn Catalog<S>) -> Self {
        self.prompts = Rows::Catalog(catalog);
        self.with_table(Purpose::Prompt, |service| Some(&service.prompts), true)
    }

    /// Sends lists in pages of this many entries. By default a list is one page, however long,
    /// which takes no more memory.
    #[must_use]
    pub const fn page_size(mut self, entries: usize) -> Self {
        self.info.page_size = if entries == 0 { 1 } else { entries };
        self
    }

    /// Lets clients of 2026-07-28 cache the lists and the result of `server/discover` for `ttl_ms`,
    /// and if `is_public`, share them among users. By default nothing may be cached.
    #[must_use]
    pub const fn cache(mut self, ttl_ms: u32, is_public: bool) -> Self {
        (self.info.server.ttl_ms, self.info.server.is_public) = (ttl_ms, is_public);
        self
    }

    /// The object to declare as `capabilities.extensions`.
    #[must_use]
    pub const fn extensions(mut self, extensions: &'a (dyn ToJson + Sync)) -> Self {
        self.info.server.extensions = Some(extensions);
        self
    }

    /// The object to declare as `capabilities.experimental`.
    #[must_use]
    pub const fn experimental(mut self, experimental: &'a (dyn ToJson + Sync)) -> Self {
        self.info.server.experimental = Some(experimental);
        self
    }

    /// Sets the handler for requests whose method the server does not otherwise serve. It answers
    /// with [`result`](Call::result) or [`member`](Call::member), or declines with
    /// [`not_found`](Call::not_found).
    #[must_use]
    pub const fn fallback(mut self, handler: Handler<S>) -> Self {
        self.fallback = Some(handler);
        self.with_feature(Purpose::Other as usize, Feature::FALLBACK, Capabilities::NONE)
    }

    /// Declares capabilities that do not follow from the rest, such as those whose methods the
    /// [`fallback`](Self::fallback) handles.
    #[must_use]
    pub const fn declare(mut self, capabilities: Capabilities) -> Self {
        self.info.server.capabilities = self.info.server.capabilities.with(capabilities);
        self
    }

    /// Sets a function that is told of handshakes, cancellations, notifications and bad lines: see
    /// [`Event`].
    #[must_use]
    pub const fn on_event(mut self, listener: fn(&mut S, Event<'_>)) -> Self {
        self.listener = Some(listener);
        self
    }

    /// Finds mistakes in the tables before a client does: a name used twice, a schema that is not
    /// a JSON object, a default that its own parameter refuses, a template that cannot be matched.
    /// The error comes with the name of the entry at fault.
    pub fn check(&self) -> Result<(), (&'a str, crate::Error)> {
        check_table(|index, property| self.tools.declaration_of(index, property), check_tool)?;
        check_table(
            |index, property| self.resources.declaration_of(index, property),
            check_resource,
        )?;
        check_table(|index, property| self.prompts.declaration_of(index, property), check_prompt)
    }

    /// Only the branch for `purpose` is linked, since this is inlined with a constant one.
    #[inline(always)]
    #[allow(clippy::indexing_slicing, reason = "the first three purposes have a table each")]
    const fn with_table(mut self, purpose: Purpose, find: FindTable<S>, can_change: bool) -> Self {
        let (feature, declared, list_changed) = match purpose {
            Purpose::Tool => {
                (tools::FEATURE, Capabilities::TOOLS, Capabilities::TOOLS_LIST_CHANGED)
            }
            Purpose::Prompt => {
                (prompts::FEATURE, Capabilities::PROMPTS, Capabilities::PROMPTS_LIST_CHANGED)
            }
            _ => {
                self.info.announceable =
                    self.info.announceable.with(Capabilities::RESOURCES_SUBSCRIBE);
                (resources::FEATURE, Capabilities::RESOURCES, Capabilities::RESOURCES_LIST_CHANGED)
            }
        };
        if can_change {
            self.info.announceable = self.info.announceable.with(list_changed);
        }
        self.tables[purpose as usize] = Some(find);
        self.with_feature(purpose as usize, feature, declared)
    }

    #[inline(always)]
    #[allow(clippy::indexing_slicing, reason = "there is a place for each feature")]
    const fn with_feature(
        mut self,
        place: usize,
        feature: &'static Feature,
        declared: Capabilities,
    ) -> Self {
        self.features[place] = Some(feature);
        self.declare(declared)
    }

    pub(in crate::server) fn offer(&self) -> Offer<'_> {
        Offer { info: &self.info, tables: self }
    }

    /// The feature whose handlers serve calls of this purpose.
    pub(in crate::server) fn feature(&self, purpose: Purpose) -> Option<&'static Feature> {
        *self.features.get(purpose as usize)?
    }

    fn table(&self, purpose: Purpose) -> Option<&dyn Table<S>> {
        (*self.tables.get(purpose as usize)?)?(self)
    }

    /// Runs the handler that a call is for.
    pub(in crate::server) fn run(
        &self,
        purpose: Purpose,
        state: &mut S,
        call: &mut Call<'_, S>,
    ) -> Result {
        if let Some(table) = self.table(purpose) {
            return table.run(state, call);
        }
        let handler = if purpose == Purpose::Completion { self.completer } else { self.fallback };
        handler.map_or(Err(CHANGED), |handler| handler(state, call))
    }
}

impl<S> Service<'_, S> {
    /// Declares that the server sends log messages. A client that used `initialize` gets those
    /// from `info` up until it sets a level; a stateless one, only those that its request asks for.
    #[must_use]
    pub const fn logging(self) -> Self {
        self.with_feature(LOGGING, logging::FEATURE, Capabilities::LOGGING)
    }

    /// Suggests values for a prompt's argument or a template's variable.
    ///
    /// The handler's [`arguments`](Call::arguments) are the `name` being completed and the `value`
    /// so far, and its [`subject`](Call::subject) is the prompt's name or the template. It adds
    /// each suggestion with [`text`](Call::text). The client gets the first hundred, and is told
    /// how many there were.
    #[must_use]
    pub const fn completions(mut self, handler: Handler<S>) -> Self {
        self.completer = Some(handler);
        self.with_feature(
            Purpose::Completion as usize,
            completion::FEATURE,
            Capabilities::COMPLETIONS,
        )
    }
}

impl<S> Tables for Service<'_, S> {
    fn declaration(
        &self,
        Target { purpose, index }: Target,
        property: Property,
    ) -> Declaration<'_> {
        self.table(purpose).map_or(Declaration::None, |table| table.declaration(index, property))
    }
}

/// For the C library, whose tables can be replaced at any time.
#[cfg(feature = "foreign")]
#[doc(hidden)]
impl<'a, S> Service<'a, S> {
    #[inline(always)]
    pub fn foreign_tools(mut self, table: &'a dyn Table<S>, can_change: bool) -> Self {
        self.tools = Rows::Foreign(table);
        self.with_table(Purpose::Tool, |service| service.tools.foreign(), can_change)
    }

    #[inline(always)]
    pub fn foreign_resources(mut self, table: &'a dyn Table<S>, can_change: bool) -> Self {
        self.resources = Rows::Foreign(table);
        self.with_table(Purpose::Resource, |service| service.resources.foreign(), can_change)
    }

    #[inline(always)]
    pub fn foreign_prompts(mut self, table: &'a dyn Table<S>, can_change: bool) -> Self {
        self.prompts = Rows::Foreign(table);
        self.with_table(Purpose::Prompt, |service| service.prompts.foreign(), can_change)
    }

    /// Takes back the offer to announce changes to the lists.
    pub fn with_fixed_lists(mut self) -> Self {
        let has_resources = self.info.announceable.contains(Capabilities::RESOURCES_SUBSCRIBE);
        self.info.announceable =
            if has_resources { Capabilities::RESOURCES_SUBSCRIBE } else { Capabilities::NONE };
        self
    }
}
