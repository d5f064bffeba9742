//! Loops that run a [`Server`](crate::server::Server) over a link.

#[cfg(feature = "std")]
mod blocking;
#[cfg(any(feature = "embedded-io", feature = "embedded-io-async"))]
mod embedded;

#[cfg(feature = "tokio")]
pub(super) use blocking::{ORPHANED, check_tables};
#[cfg(feature = "std")]
pub use blocking::{host_has_gone, serve, serve_with};
#[cfg(feature = "embedded-io")]
pub use embedded::poll_embedded;
#[cfg(feature = "embedded-io-async")]
pub use embedded::serve_embedded_async;
