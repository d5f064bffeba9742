//! What an application declares: a service, and its tables of tools, resources and prompts.

mod argument;
mod check;
mod event;
mod label;
mod macros;
mod prompt;
mod record;
mod resource;
#[cfg(feature = "schemars")]
mod schemars;
mod service;
mod table;
mod tool;

#[cfg(feature = "schemars")]
pub use self::schemars::Described;
pub use argument::{Argument, ListOf, Scaled, StreamedBytes, StreamedText};
pub use event::Event;
pub use prompt::Prompt;
pub use resource::Resource;
pub use service::Service;
pub use table::Catalog;
#[cfg(feature = "foreign")]
pub use table::Table;
pub use tool::Tool;
