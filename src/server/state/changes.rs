//! Changes at run time, remembered as flags until the output is free to announce them.

use core::marker::PhantomData;

use super::{CHANGEABLE_LISTS, Offer, Subscribers, Subscription, share};
use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::json::Str;
use crate::session::Purpose;

/// Announces changes to a client that has asked for them, and hides and shows tools. The server
/// needs [subscriptions](crate::server::Server::with_subscriptions) to announce anything.
///
/// Announcing never waits or fails. It sets a flag, and the notification is sent once the output is
/// free, so several changes may give one notification.
pub struct Changes<'c, S = ()> {
    pub(in crate::server) offer: &'c Offer<'c>,
    subscribers: &'c mut dyn Lend,
    state: PhantomData<fn(&mut S)>,
}

/// The parts of the [`Subscribers`] that a change touches.
struct Flags<'f> {
    subscriptions: &'f mut [Subscription],
    uris: &'f [u8],
    switches: &'f mut [u8],
    changed: &'f mut u8,
}

/// Hides the lifetime of the [`Subscribers`], for which [`Changes`] has no parameter.
trait Lend: Send + Sync {
    fn flags(&mut self) -> Flags<'_>;
}

impl Lend for Subscribers<'_> {
    fn flags(&mut self) -> Flags<'_> {
        let Self { subscriptions, uris, switches, changed, .. } = self;
        Flags { subscriptions, uris, switches, changed }
    }
}

impl<'c, S> Changes<'c, S> {
    pub(in crate::server) fn new(
        offer: &'c Offer<'c>,
        subscribers: &'c mut Subscribers<'_>,
    ) -> Self {
        Self { offer, subscribers, state: PhantomData }
    }
}

impl<S> Changes<'_, S> {
    /// Shows or hides a tool, and announces it if that is a change. A hidden tool is not listed,
    /// and cannot be called. The server needs [switches](crate::server::Server::with_switches).
    pub fn set_tool_enabled(&mut self, name: &str, is_enabled: bool) -> Result {
        let tool = self.offer.named(Purpose::Tool, name.into());
        let index = tool.ok_or(error!(InvalidValue, "no tool has this name"))?.index;
        let bits = self.subscribers.flags().switches.get_mut(index / 8);
        let bits = bits.ok_or(error!(Full, "the server has no switch for this tool"))?;
        let bit = 1 << (index % 8);
        if (*bits & bit == 0) != is_enabled {
            *bits ^= bit;
            self.tools();
        }
        Ok(())
    }

    /// Announces that the list of tools has changed.
    pub fn tools(&mut self) {
        self.list(0);
    }

    /// Announces that the list of prompts has changed.
    pub fn prompts(&mut self) {
        self.list(1);
    }

    /// Announces that the list of resources has changed.
    pub fn resources(&mut self) {
        self.list(2);
    }

    /// Announces that the contents of one resource have changed.
    pub fn resource_updated<'u>(&mut self, uri: impl Into<Str<'u>>) {
        let Flags { subscriptions, uris, .. } = self.subscribers.flags();
        let (uri, count) = (uri.into(), subscriptions.len());
        for (index, subscription) in subscriptions.iter_mut().enumerate() {
            let place = subscription.place_of(uris.within(share(uris.len(), count, index)), uri);
            subscription.updated |= place.map_or(0, |place| 1 << place);
        }
    }

    /// `place` is that of one of the [`CHANGEABLE_LISTS`].
    fn list(&mut self, place: usize) {
        if CHANGEABLE_LISTS.get(place).is_some_and(|&list| self.offer.has(list)) {
            let Flags { subscriptions, changed, .. } = self.subscribers.flags();
            *changed |= 1 << place;
            subscriptions.iter_mut().for_each(|it| it.changed |= it.lists & 1 << place);
        }
    }
}

impl<S> core::fmt::Debug for Changes<'_, S> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_struct("Changes").finish_non_exhaustive()
    }
}
