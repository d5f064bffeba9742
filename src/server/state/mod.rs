//! What a server knows between messages: what it offers, and what its client has asked of it.

mod changes;
mod entry;
mod notes;
mod subscribers;

pub use changes::Changes;
pub use entry::{Declaration, Property};
pub(super) use entry::{Entry, Offer, ServiceInfo, Tables};
pub(super) use notes::Notes;
pub use subscribers::Subscription;
pub(super) use subscribers::{CHANGEABLE_LISTS, Standing, Subscribers};

use core::ops::Range;

use crate::session::{Capabilities, ServerSession};

pub(super) struct State<'a> {
    pub(super) session: ServerSession<'a>,
    /// Whether the input has ended, and its last line has been dealt with.
    pub(super) is_closing: bool,
    pub(super) offer: Offer<'a>,
    pub(super) subscribers: Subscribers<'a>,
    pub(super) notes: Notes<'a>,
}

impl<'a> State<'a> {
    pub(super) fn new(offer: Offer<'a>) -> Self {
        Self {
            session: ServerSession::new(&mut []),
            is_closing: false,
            offer,
            subscribers: Subscribers::default(),
            notes: Notes::new(),
        }
    }

    /// What the server declares. It offers to announce only the changes that can happen.
    pub(super) fn capabilities(&self) -> Capabilities {
        let ServiceInfo { server, announceable, .. } = self.offer.info;
        let Subscribers { is_enabled, switches, .. } = &self.subscribers;
        let mut capabilities = server.capabilities;
        if *is_enabled {
            capabilities = capabilities | *announceable;
            if !switches.is_empty() && capabilities.contains(Capabilities::TOOLS) {
                capabilities = capabilities | Capabilities::TOOLS_LIST_CHANGED;
            }
        }
        capabilities
    }

    /// The part of the notes that belongs to a slot.
    pub(super) fn note_range(&self, slot: usize) -> Range<usize> {
        share(self.notes.bytes.len(), self.session.calls.slots().len(), slot)
    }
}

/// The part of so many bytes that belongs to one of `count` equal owners.
pub(super) fn share(bytes: usize, count: usize, index: usize) -> Range<usize> {
    let size = bytes.checked_div(count).unwrap_or(0).min(u32::MAX as usize);
    index * size..(index + 1) * size
}
