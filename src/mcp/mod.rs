//! The vocabulary of MCP: revisions, methods, and typed views and builders for its messages.
//!
//! The params and the result of each method, and everything inside them, have two types of the same
//! name: a *view* here, such as [`Tool`], which reads the JSON where it lies, and a *builder* in
//! [`build`], which writes it. One set of types serves all five revisions.
//!
//! Get a view with [`Value::read`](crate::json::Value::read). Each of its methods checks only its
//! own member, so a member that is missing or has the wrong type does not stop you from reading the
//! others.
//!
//! ```
//! use mcpline::json::Value;
//! use mcpline::mcp::{CallToolResult, ContentBlock};
//!
//! let result = Value::parse(r#"{"content": [{"type": "text", "text": "21 °C"}]}"#)?;
//! for block in result.read::<CallToolResult>()?.content()? {
//!     if let ContentBlock::Text(block) = block? {
//!         assert_eq!(block.text()?, "21 °C");
//!     }
//! }
//! # Ok::<(), mcpline::Error>(())
//! ```

#[macro_use]
mod kinds;
#[macro_use]
mod macros;

pub mod build;
mod check;
mod level;
mod list;
mod method;
mod revision;
pub(crate) mod revisions_of;
#[cfg(test)]
mod schema_tests;
pub(crate) mod table;
mod values;

// The field table, by topic.
mod common;
mod completion;
mod content;
mod elicitation;
mod input;
mod lifecycle;
mod prompts;
mod resources;
mod roots;
mod sampling;
mod subscriptions;
mod tasks;
mod tools;
mod utilities;

#[cfg(feature = "arbitrary")]
pub(crate) use check::types_of;
pub use check::{ShapeFault, check_shape};
pub use common::*;
pub use completion::*;
pub use content::*;
pub use elicitation::*;
pub use input::*;
pub use level::LogLevel;
pub use lifecycle::*;
pub use list::{List, Map};
pub use method::Method;
pub(crate) use method::Sender;
pub use prompts::*;
pub use resources::*;
pub use revision::Revision;
pub(crate) use revision::Revisions;
pub use roots::*;
pub use sampling::*;
pub use subscriptions::*;
pub use tasks::*;
pub use tools::*;
pub use utilities::*;

/// The keys that MCP reserves in `_meta`.
pub(crate) mod meta_key {
    pub(crate) const PROGRESS_TOKEN: &str = "progressToken";
    pub(crate) const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
    pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
    pub(crate) const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    pub(crate) const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
    pub(crate) const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
}
