//! Server-sent events, and Streamable HTTP's rules.

mod events;
mod mirroring;
mod requests;
