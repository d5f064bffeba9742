//! What a server tells its application, apart from requests.

use crate::Error;
use crate::rpc::{Fault, Message, Notification};
use crate::session::{Admitted, Ticket};

/// Something other than a request that has happened on a server's connection. The function given to
/// [`Service::on_event`](crate::server::Service::on_event) receives these.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'m> {
    /// A client has sent `initialize`, and any earlier calls and subscriptions have been dropped.
    /// On a link that never closes, such as a UART, this is the only sign that the client has
    /// restarted.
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
    /// A line that was not a valid message. It is reported whether or not the server answers it
    /// with an error.
    Fault(Fault<'m>),
}
