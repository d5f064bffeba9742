//! Builders for the params and results of every method, and for all that is inside them.
//!
//! `new` takes the required members, and setters the rest. A builder borrows what it is given, and
//! can be written any number of times. For the [revision](crate::json::Writer::revision) being
//! written, it leaves out the members that the revision lacks, supplies the defaults that it
//! requires, and fails with [`Unsupported`](crate::ErrorKind::Unsupported) on a kind of content or
//! a mode that it lacks.
//!
//! ```
//! use mcpline::json::{Base64, Writer};
//! use mcpline::mcp::Revision;
//! use mcpline::mcp::build::{CallToolResult, ImageContent, TextContent};
//!
//! let content = [
//!     TextContent::new("the camera saw:").into(),
//!     ImageContent::new("image/gif", Base64(b"GIF89a")).into(),
//! ];
//! let mut buffer = [0; 256];
//! let mut json = Writer::new(&mut buffer);
//! json.set_revision(Revision::V2026_07_28).value(CallToolResult::new(&content));
//! assert!(json.finish()?.ends_with(r#""data":"R0lGODlh"}],"resultType":"complete"}"#));
//! # Ok::<(), mcpline::Error>(())
//! ```

pub use super::common::builders::*;
pub use super::completion::builders::*;
pub use super::completion::union_builders::*;
pub use super::content::builders::*;
pub use super::content::union_builders::*;
pub use super::elicitation::builders::*;
pub use super::elicitation::union_builders::*;
pub use super::input::builders::*;
pub use super::input::union_builders::*;
pub use super::lifecycle::builders::*;
pub use super::prompts::builders::*;
pub use super::resources::builders::*;
pub use super::resources::union_builders::*;
pub use super::roots::builders::*;
pub use super::sampling::builders::*;
pub use super::sampling::content_builder::SamplingContent;
pub use super::sampling::union_builders::*;
pub use super::subscriptions::builders::*;
pub use super::tasks::builders::*;
pub use super::tools::builders::*;
pub use super::utilities::builders::*;
pub use super::values::{Id, Number, Text};
