//! The way from any task to a server that is running.

use core::fmt;
use std::boxed::Box;

use tokio::sync::{mpsc, oneshot};

use super::AsyncState;
use crate::error::{Error, ErrorKind, Result, error};
use crate::server::Server;

const STOPPED: Error = error!(Stale, "the server has stopped");

/// Something to do to a server. It says whether it is done, or must wait for the output to be free.
pub(super) type Action<T> = Box<dyn FnMut(&mut Server<'_, AsyncState<T>>) -> bool + Send>;

/// Lets any task use a running server, for instance to announce that a resource has changed. It
/// comes from [`AsyncState::handle`].
pub struct Handle<T = ()>(pub(super) mpsc::UnboundedSender<Action<T>>);

impl<T: 'static> Handle<T> {
    /// Has the server's own task run `action`, and gives its outcome. While that is
    /// [`Busy`](ErrorKind::Busy), the action is run again once the output is free. Once the server
    /// has stopped, the error is [`Stale`](ErrorKind::Stale).
    pub async fn with<R: Send + 'static>(
        &self,
        mut action: impl FnMut(&mut Server<'_, AsyncState<T>>) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        let (sender, outcome) = oneshot::channel();
        let mut sender = Some(sender);
        let attempt: Action<T> = Box::new(move |server| match action(server) {
            Err(error) if error.kind() == ErrorKind::Busy => false,
            outcome => {
                // Whoever asked may have been cancelled meanwhile.
                _ = sender.take().map(|sender| sender.send(outcome));
                true
            }
        });
        self.0.send(attempt).or(Err(STOPPED))?;
        outcome.await.unwrap_or(Err(STOPPED))
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Handle").finish_non_exhaustive()
    }
}
