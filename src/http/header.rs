//! The names of MCP's headers, in lower case.

/// Names a session, from 2025-03-26 to 2025-11-25.
pub const SESSION_ID: &str = "mcp-session-id";
/// Names the revision in use, from 2025-06-18.
pub const PROTOCOL_VERSION: &str = "mcp-protocol-version";
/// Mirrors a stateless request's method.
pub const METHOD: &str = "mcp-method";
/// Mirrors the tool, prompt or resource that a stateless request names.
pub const NAME: &str = "mcp-name";
/// Begins the name of each header that mirrors a tool's argument.
pub const PARAM_PREFIX: &str = "mcp-param-";
/// Asks for a stream to be resumed, from 2025-03-26 to 2025-11-25.
pub const LAST_EVENT_ID: &str = "last-event-id";
