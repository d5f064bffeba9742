//! The rules of Streamable HTTP, for whatever HTTP stack a program already has.
//!
//! Nothing here touches a socket or keeps state. A body is read with
//! [`Message::parse`](crate::rpc::Message::parse), and a stream of events with an
//! [`EventDecoder`](crate::frame::EventDecoder).
//!
//! | A server, for each | calls |
//! |---|---|
//! | request | [`check_host`], [`check_origin`] |
//! | POST | [`check_post`], [`route`], and [`check_params`] for a stateless `tools/call` |
//! | GET or DELETE | [`check_get`] for a GET, [`session_id`] |
//! | answer | [`expects_reply`], [`status`], [`content_type`] |
//!
//! A client calls [`request_headers`] for each POST, [`check_schema`] for each tool that a
//! stateless server lists, and [`body_format`] for each answer.
//!
//! ```
//! use mcpline::http::{self, Route};
//! use mcpline::rpc::Message;
//!
//! let headers = [
//!     ("Host", "localhost:8080"),
//!     ("Content-Type", "application/json"),
//!     ("Mcp-Session-Id", "c0ffee"),
//! ];
//! let message = Message::parse(r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#).unwrap();
//! http::check_host(&headers, &[])?;
//! http::check_origin(&headers, &[])?;
//! http::check_post(&headers)?;
//! assert_eq!(http::route(&headers, &message)?, Route::Session("c0ffee"));
//! # Ok::<(), http::Refusal>(())
//! ```

mod access;
pub mod header;
mod headers;
mod media;
mod mirror;
mod refusal;
mod route;
mod schema;
mod value;

pub use access::{check_host, check_origin};
pub use headers::Headers;
pub use media::{Format, body_format, check_get, check_post, content_type};
pub use mirror::{check_params, request_headers};
pub use refusal::Refusal;
pub use route::{Route, expects_reply, route, session_id, status};
pub use schema::check_schema;
pub use value::{decode_value, encode_value};
