//! The vocabulary of MCP: revisions, methods, and typed views and builders for its messages.

mod level;
mod method;
mod revision;

pub use level::LogLevel;
pub use method::Method;
pub(crate) use method::Sender;
pub use revision::Revision;
pub(crate) use revision::Revisions;

/// The keys that MCP reserves in `_meta`.
pub(crate) mod meta_key {
    pub(crate) const PROGRESS_TOKEN: &str = "progressToken";
    pub(crate) const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
    pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
    pub(crate) const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    pub(crate) const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
    pub(crate) const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
    pub(crate) const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
}
