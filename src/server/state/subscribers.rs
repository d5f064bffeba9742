//! Who has asked to hear of changes, and what each has yet to hear.

use super::share;
use crate::bytes::Clamped;
use crate::json::{Items, Str};
use crate::rpc::{Id, KeptId};
use crate::scan::Excerpt;
use crate::session::Capabilities;

/// The lists whose changes can be announced. In a set of lists, a list's place here is its bit.
pub(in crate::server) const CHANGEABLE_LISTS: [Capabilities; 3] =
    [Capabilities::TOOLS, Capabilities::PROMPTS, Capabilities::RESOURCES];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::server) enum Standing {
    Free,
    /// A `resources/subscribe` of one URI.
    Subscribed,
    /// This and the rest are a `subscriptions/listen`, in the order of the messages that it is owed.
    Unacknowledged,
    Listening,
    Ending,
    Answered,
}

/// The memory for one `resources/subscribe` or one `subscriptions/listen`. Give an array of these
/// to [`Server::with_subscriptions`](crate::server::Server::with_subscriptions).
#[derive(Clone, Debug)]
pub struct Subscription {
    pub(in crate::server) standing: Standing,
    pub(in crate::server) id: KeptId,
    /// The set of lists that it wants to hear of, and the set of those that have changed.
    pub(in crate::server) lists: u8,
    pub(in crate::server) changed: u8,
    /// The length of its URIs, which are kept as JSON strings with commas between them.
    pub(in crate::server) length: u32,
    /// A bit for each URI whose resource has changed.
    pub(in crate::server) updated: u64,
}

impl Subscription {
    /// An unused subscription, with which to fill the array.
    pub const EMPTY: Self = Self {
        standing: Standing::Free,
        id: KeptId::none(),
        lists: 0,
        changed: 0,
        length: 0,
        updated: 0,
    };

    pub(in crate::server) fn end(&mut self) {
        self.standing = Standing::Free;
    }

    /// Whether it is the `subscriptions/listen` with this id.
    pub(in crate::server) fn answers_to(&self, id: Id<'_>) -> bool {
        self.standing != Standing::Free && self.id.is(id)
    }

    /// Its URIs, out of its share of the memory for them.
    pub(in crate::server) fn uris<'u>(&self, share: &'u [u8]) -> Items<'u> {
        Items::of(Excerpt::checked(share.head(self.length as usize)))
    }

    /// The place of `uri` among its URIs.
    pub(in crate::server) fn place_of(&self, share: &[u8], uri: Str<'_>) -> Option<usize> {
        let uris = self.uris(if self.standing == Standing::Free { &[] } else { share });
        uris.take(u64::BITS as usize).position(|it| Str::of(it) == Some(uri))
    }
}

#[derive(Default)]
pub(in crate::server) struct Subscribers<'a> {
    /// Whether the server has been set up to have any.
    pub(in crate::server) is_enabled: bool,
    /// The set of lists whose change a client that used `initialize` has yet to hear of.
    pub(in crate::server) changed: u8,
    pub(in crate::server) subscriptions: &'a mut [Subscription],
    /// Each subscription has an equal share.
    pub(in crate::server) uris: &'a mut [u8],
    /// A bit for each tool that is switched off.
    pub(in crate::server) switches: &'a mut [u8],
}

impl Subscribers<'_> {
    pub(in crate::server) fn shows_tool(&self, index: usize) -> bool {
        self.switches.get(index / 8).is_none_or(|bits| bits >> (index % 8) & 1 == 0)
    }

    /// The share of the memory for URIs that belongs to a subscription.
    pub(in crate::server) fn share(&self, index: usize) -> &[u8] {
        self.uris.within(share(self.uris.len(), self.subscriptions.len(), index))
    }

    pub(in crate::server) fn forget_client(&mut self) {
        self.changed = 0;
        self.subscriptions.iter_mut().for_each(Subscription::end);
    }
}
