//! What a server tells its application, apart from requests.

use crate::Error;
use crate::rpc::{Fault, Message, Notification};
use crate::session::{Admitted, Ticket};

/// Something that a [`Service::on_event`](crate::server::Service::on_event) listener hears of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'m> {
    /// A client has sent `initialize`. On a link that never closes, this is how a host's restart
    /// shows: the earlier client's calls and subscriptions are gone.
    Initialize(Admitted<'m>),
    /// A deferred call has ended without a reply, because the client cancelled it. Its work can
    /// stop.
    Cancelled(Ticket),
    /// A streamed reply was given up, and its reader will not be called again. The error is the
    /// cause, or [`Stale`](crate::ErrorKind::Stale) if the client no longer wanted it.
    Abandoned(Error),
    /// A notification other than a cancellation.
    Notification(Notification<'m>),
    /// A response that nothing waits for, or a batch that the revision does not allow.
    Stray(Message<'m>),
    /// A line that gave no message, whether or not it is answered.
    Fault(Fault<'m>),
}
