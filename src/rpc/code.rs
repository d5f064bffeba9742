//! The error codes of JSON-RPC and MCP.

/// The line is not JSON.
pub const PARSE_ERROR: i64 = -32700;
/// The JSON is not a valid request.
pub const INVALID_REQUEST: i64 = -32600;
/// The method does not exist, or is not offered.
pub const METHOD_NOT_FOUND: i64 = -32601;
/// The parameters are wrong. From 2026-07-28, also: the resource does not exist.
pub const INVALID_PARAMS: i64 = -32602;
/// The receiver failed.
pub const INTERNAL_ERROR: i64 = -32603;
/// Until 2025-11-25: the resource does not exist.
pub const RESOURCE_NOT_FOUND: i64 = -32002;
/// From 2026-07-28: an HTTP header contradicts the body.
pub const HEADER_MISMATCH: i64 = -32020;
/// From 2026-07-28: the request needs a capability that the client did not declare.
pub const MISSING_CAPABILITY: i64 = -32021;
/// From 2026-07-28: the server does not speak the request's revision.
pub const UNSUPPORTED_VERSION: i64 = -32022;
/// In 2025-11-25: the user must visit a URL first.
pub const URL_ELICITATION_REQUIRED: i64 = -32042;
