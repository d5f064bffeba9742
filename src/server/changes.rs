//! Changes at run time, remembered as flags until the wire is free to announce them.

use super::desk::{Desk, share};
use super::turn::Route;
use super::{Server, Service, Subscription};
use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::json::Str;
use crate::mcp::Method;
use crate::rpc::Id;
use crate::session::Capabilities;

/// A list whose changes can be announced. Its place in [`LISTS`] is its bit.
pub(super) struct List {
    pub(super) feature: Capabilities,
    pub(super) filter_key: &'static str,
    pub(super) notification: Method,
}

pub(super) const LISTS: [List; 3] = [
    List {
        feature: Capabilities::TOOLS,
        filter_key: "toolsListChanged",
        notification: Method::ToolListChanged,
    },
    List {
        feature: Capabilities::PROMPTS,
        filter_key: "promptsListChanged",
        notification: Method::PromptListChanged,
    },
    List {
        feature: Capabilities::RESOURCES,
        filter_key: "resourcesListChanged",
        notification: Method::ResourceListChanged,
    },
];

/// What only a server with subscriptions needs.
pub(super) struct Hooks<S> {
    pub(super) route: Route<S>,
    pub(super) start_owed: fn(&mut Desk<'_, S>) -> bool,
    /// Ends the `subscriptions/listen` that has this id.
    pub(super) cancel: fn(&mut [Subscription], Id<'_>),
}

pub(super) struct Watchers<'a, S> {
    pub(super) subscriptions: &'a mut [Subscription],
    pub(super) uris: &'a mut [u8],
    /// A bit for each tool that is switched off.
    pub(super) switches: &'a mut [u8],
    /// The lists whose change a client of the `initialize` era has yet to hear of.
    pub(super) changed: u8,
    pub(super) hooks: Option<&'a Hooks<S>>,
}

impl<S> Watchers<'_, S> {
    pub(super) fn new() -> Self {
        Self { subscriptions: &mut [], uris: &mut [], switches: &mut [], changed: 0, hooks: None }
    }

    pub(super) fn is_enabled(&self, tool: usize) -> bool {
        self.switches.get(tool / 8).is_none_or(|bits| bits >> (tool % 8) & 1 == 0)
    }

    pub(super) fn forget_client(&mut self) {
        self.changed = 0;
        self.subscriptions.iter_mut().for_each(Subscription::end);
    }

    pub(super) fn changes<'c>(&'c mut self, service: &'c Service<'c, S>) -> Changes<'c, S> {
        Changes { service, watchers: self }
    }
}

/// What a change touches of the [`Watchers`].
struct Flags<'f> {
    subscriptions: &'f mut [Subscription],
    uris: &'f [u8],
    switches: &'f mut [u8],
    changed: &'f mut u8,
}

/// Hides the lifetime of the [`Watchers`], so that each call need not carry all the [`Flags`].
trait HasFlags: Send + Sync {
    fn flags(&mut self) -> Flags<'_>;
}

impl<S> HasFlags for Watchers<'_, S> {
    fn flags(&mut self) -> Flags<'_> {
        let Self { subscriptions, uris, switches, changed, .. } = self;
        Flags { subscriptions, uris, switches, changed }
    }
}

impl<'a, S> Server<'a, S> {
    /// Lets tools be [switched off](Changes::set_tool_enabled): a byte serves eight of them.
    #[must_use]
    pub fn with_switches(mut self, switches: &'a mut [u8]) -> Self {
        switches.fill(0);
        self.desk.watchers.switches = switches;
        self
    }

    /// Switches tools, and announces changes.
    pub fn changes(&mut self) -> Changes<'_, S> {
        self.desk.watchers.changes(self.desk.service)
    }
}

/// Switches tools, and announces changes to whoever has asked to hear of them, in the way of
/// their revision. That needs [subscriptions](Server::with_subscriptions).
///
/// Announcing never waits and never fails: a change is a flag until the wire is free, so many
/// changes may make one notification.
pub struct Changes<'c, S = ()> {
    pub(super) service: &'c Service<'c, S>,
    watchers: &'c mut dyn HasFlags,
}

impl<S> Changes<'_, S> {
    /// Shows or hides a tool, and announces it if that is a change. A hidden tool cannot be called.
    pub fn set_tool_enabled(&mut self, name: &str, is_enabled: bool) -> Result {
        let index = self
            .service
            .tool_named(name.into())
            .ok_or(error!(InvalidValue, "no tool has this name"))?;
        let bits = self
            .watchers
            .flags()
            .switches
            .get_mut(index / 8)
            .ok_or(error!(Full, "the server has no switch for this tool"))?;
        let bit = 1 << (index % 8);
        if (*bits & bit == 0) != is_enabled {
            *bits ^= bit;
            self.tools();
        }
        Ok(())
    }

    /// The list of tools has changed.
    pub fn tools(&mut self) {
        self.list(0);
    }

    /// The list of prompts has changed.
    pub fn prompts(&mut self) {
        self.list(1);
    }

    /// The list of resources has changed.
    pub fn resources(&mut self) {
        self.list(2);
    }

    /// The contents of one resource have changed.
    pub fn resource_updated<'u>(&mut self, uri: impl Into<Str<'u>>) {
        let Flags { subscriptions, uris, .. } = self.watchers.flags();
        let (uri, count) = (uri.into(), subscriptions.len());
        for (index, subscription) in subscriptions.iter_mut().enumerate() {
            subscription.mark_updated(uris.within(share(uris.len(), count, index)), uri);
        }
    }

    fn list(&mut self, place: usize) {
        if LISTS.get(place).is_some_and(|list| self.service.capabilities.contains(list.feature)) {
            let Flags { subscriptions, changed, .. } = self.watchers.flags();
            *changed |= 1 << place;
            subscriptions.iter_mut().for_each(|subscription| subscription.mark_changed(1 << place));
        }
    }
}

impl<S> core::fmt::Debug for Changes<'_, S> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_struct("Changes").finish_non_exhaustive()
    }
}
