//! All of a server's state but its two buffers and the application's own.

use super::Service;
use super::changes::Watchers;
use super::job::Job;
use super::rounds::Rounds;
use super::staging::Staging;
use crate::session::ServerSession;

#[repr(C)]
pub(super) struct Desk<'a, S> {
    pub(super) job: Job<S>,
    pub(super) service: &'a Service<'a, S>,
    pub(super) session: ServerSession<'a>,
    pub(super) watchers: Watchers<'a, S>,
    pub(super) rounds: Rounds<'a, S>,
    pub(super) staging: Staging<'a, S>,
}

impl<'a, S> Desk<'a, S> {
    pub(super) fn new(service: &'a Service<'a, S>) -> Self {
        Self {
            service,
            session: ServerSession::new(&mut []),
            job: Job::new(),
            watchers: Watchers::new(),
            rounds: Rounds::new(),
            staging: Staging::new(),
        }
    }

    /// Starts a job for something that the server owes of its own accord, if there is any.
    pub(super) fn start_owed(&mut self) -> bool {
        self.watchers.hooks.is_some_and(|hooks| (hooks.start_owed)(self))
            || self.rounds.hooks.is_some_and(|hooks| (hooks.start_owed)(self))
    }

    /// Forgets what belonged to the last client.
    pub(super) fn forget_client(&mut self) {
        self.watchers.forget_client();
        self.rounds.forget_client();
    }
}

/// The share of `bytes` that belongs to one of `count` slots.
pub(super) fn share(bytes: usize, count: usize, index: usize) -> core::ops::Range<usize> {
    let size = bytes.checked_div(count).unwrap_or(0).min(u32::MAX as usize);
    index * size..(index + 1) * size
}
