//! The state of a server on tokio: the application's own, and a task for each call in flight.

use core::fmt;
use core::ops::Deref;
use core::panic::AssertUnwindSafe;
use std::boxed::Box;
use std::collections::HashMap;
use std::panic::catch_unwind;
use std::string::ToString;
use std::sync::Arc;

use tokio::sync::mpsc;
use tokio::task::{self, AbortHandle, JoinSet};

use super::handle::Action;
use super::{AsyncCall, Handle, Reply};
use crate::error::{Error, ErrorKind, Result};
use crate::server::{Call, Server, Ticket};

/// The panic's own message goes to standard error, since it may hold what a client must not see.
const PANICKED: Error = Error::failed("the tool panicked");

/// What an `async` tool can fail with, so that `?` works on any error.
type AnyError = Box<dyn core::error::Error + Send + Sync>;

/// The state of a server that has `async` tools. `T` is the application's own, which all calls share.
///
/// A plain handler in the same service gets `&mut AsyncState<T>`, which dereferences to `T`.
pub struct AsyncState<T = ()> {
    app: Arc<T>,
    tasks: JoinSet<Reply<T>>,
    calls: HashMap<task::Id, (Ticket, AbortHandle)>,
    handle: Handle<T>,
    actions: mpsc::UnboundedReceiver<Action<T>>,
}

impl<T: 'static> AsyncState<T> {
    /// The state for a [`Server`] that [`run`](super::run) will run. `app` is a `T`, or an `Arc<T>`
    /// that other connections have too.
    pub fn new(app: impl Into<Arc<T>>) -> Self {
        let (sender, actions) = mpsc::unbounded_channel();
        let (tasks, calls) = (JoinSet::new(), HashMap::new());
        Self { app: app.into(), tasks, calls, handle: Handle(sender), actions }
    }

    /// A way for other tasks to use the server.
    pub fn handle(&self) -> Handle<T> {
        self.handle.clone()
    }

    /// Answers `call` from a new task. [`async_tool!`](super::async_tool) does this for a tool; call
    /// it yourself in the handler of a resource, of a prompt, or of a tool made at run time.
    ///
    /// `work` gets the application's state and the call, and makes the task's future. An `Err` from
    /// that [fails](Call::fail) the call with the error's text.
    pub fn spawn<R: Into<Reply<T>>, F: Future<Output = Result<R, AnyError>> + Send + 'static>(
        &mut self,
        call: &mut Call<'_, Self>,
        work: impl FnOnce(Arc<T>, AsyncCall<T>) -> F,
    ) -> Result {
        let ticket = call.defer()?;
        let future = work(Arc::clone(&self.app), AsyncCall { ticket, server: self.handle() });
        let task = self.tasks.spawn(async move {
            match future.await {
                Ok(reply) => reply.into(),
                Err(error) => Reply::new(move |call| call.fail(&error.to_string())),
            }
        });
        self.calls.insert(task.id(), (ticket, task));
        Ok(())
    }

    /// Waits for something that a task wants done: a report of progress, say, or its reply. If this
    /// future is dropped, nothing is lost.
    pub(super) async fn next_action(&mut self) -> Action<T> {
        loop {
            let (id, reply) = tokio::select! {
                Some(action) = self.actions.recv() => return action,
                Some(ended) = self.tasks.join_next_with_id() => {
                    ended.unwrap_or_else(|error| (error.id(), Reply::new(|_| Err(PANICKED))))
                }
            };
            // A task that was aborted has no call any more.
            if let Some((ticket, _)) = self.calls.remove(&id) {
                return finishing(ticket, reply);
            }
        }
    }

    /// Drops the tasks of calls that have been cancelled, or that a new `initialize` has ended.
    pub(super) fn abort_unwanted(server: &mut Server<'_, Self>) {
        let mut calls = core::mem::take(&mut server.state().calls);
        let unwanted = calls.extract_if(|_, (ticket, _)| !server.is_waiting(*ticket));
        unwanted.for_each(|(_, (_, task))| task.abort());
        server.state().calls = calls;
    }

    /// Drops every task, and tells the users of each [`Handle`] that the server has stopped.
    pub(super) fn stop(&mut self) {
        *self = Self::new(Arc::clone(&self.app));
    }
}

fn finishing<T: 'static>(ticket: Ticket, reply: Reply<T>) -> Action<T> {
    let mut reply = Some(reply);
    Box::new(move |server| {
        // The reply is taken only when the server is ready for it, so a busy one loses nothing.
        let finished = server.finish(ticket, |_, call| {
            let add_content = || reply.take().map_or(Err(PANICKED), |Reply(add)| add(call));
            catch_unwind(AssertUnwindSafe(add_content)).unwrap_or(Err(PANICKED))
        });
        !finished.is_err_and(|error| error.kind() == ErrorKind::Busy)
    })
}

impl<T> Deref for AsyncState<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.app
    }
}

impl<T> fmt::Debug for AsyncState<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("AsyncState")
            .field("calls", &self.calls.len())
            .finish_non_exhaustive()
    }
}
