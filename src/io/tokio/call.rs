//! What an `async` tool is given, and what it gives back.

use core::fmt;
use std::boxed::Box;
use std::string::{String, ToString};

use super::{AsyncState, Handle};
use crate::error::Result;
use crate::json::{Raw, ToJson, Writer};
use crate::mcp::LogLevel;
use crate::server::{Call, Progress, Ticket};

/// The call that an `async` tool is serving. A clone can go to another task.
///
/// Its methods wait while the client is not reading. Once the call has been answered or cancelled,
/// they fail as [`Stale`](crate::ErrorKind::Stale).
pub struct AsyncCall<T = ()> {
    pub(super) ticket: Ticket,
    pub(super) server: Handle<T>,
}

impl<T: 'static> AsyncCall<T> {
    /// Reports progress, if the client asked for that. Each report must be further than the last.
    pub async fn progress(&self, progress: Progress<'_>) -> Result {
        let (ticket, (amounts, message)) = (self.ticket, progress.split());
        let message = message.map(|text| text.to_string());
        self.server
            .with(move |server| {
                server.progress(ticket, message.as_ref().map_or(amounts, |it| amounts.message(it)))
            })
            .await
    }

    /// Sends a log message, if the client wants its level. `logger` may be empty. The service must
    /// have declared [`logging`](crate::server::Service::logging).
    pub async fn log(&self, level: LogLevel, logger: &str, data: impl ToJson) -> Result {
        let (ticket, logger, data) = (self.ticket, logger.to_string(), Writer::to_string(&data)?);
        self.server.with(move |server| server.log(Some(ticket), level, &logger, &Raw(&data))).await
    }
}

impl<T> Clone for AsyncCall<T> {
    fn clone(&self) -> Self {
        Self { ticket: self.ticket, server: self.server.clone() }
    }
}

impl<T> fmt::Debug for AsyncCall<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("AsyncCall").field(&self.ticket).finish()
    }
}

/// Adds a reply's content to its call.
type AddContent<T> = Box<dyn FnOnce(&mut Call<'_, AsyncState<T>>) -> Result + Send>;

/// The result of an `async` tool.
///
/// A tool seldom names this type. It returns a `String` or a `&'static str` for text, or a
/// [`Serde`](crate::json::Serde) for a structured result.
pub struct Reply<T = ()>(pub(super) AddContent<T>);

impl<T> Reply<T> {
    /// Any other reply, such as an image or a JSON-RPC error. `add_content` works as a plain
    /// handler does: `Reply::new(move |call| call.blob("image/png", &picture))`.
    pub fn new(
        add_content: impl FnOnce(&mut Call<'_, AsyncState<T>>) -> Result + Send + 'static,
    ) -> Self {
        Self(Box::new(add_content))
    }
}

impl<T> From<String> for Reply<T> {
    fn from(text: String) -> Self {
        Self::new(move |call| call.text(&text))
    }
}

impl<T> From<&'static str> for Reply<T> {
    fn from(text: &'static str) -> Self {
        Self::new(move |call| call.text(text))
    }
}

#[cfg(feature = "serde")]
impl<T, V: serde::Serialize + Send + 'static> From<crate::json::Serde<V>> for Reply<T> {
    fn from(value: crate::json::Serde<V>) -> Self {
        Self::new(move |call| call.structured(&value))
    }
}

impl<T> fmt::Debug for Reply<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Reply").finish_non_exhaustive()
    }
}
