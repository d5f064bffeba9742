//! The rules that a server is held to, each with its place in the specification.

use mcpline::mcp::Revision;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// The specification says MUST.
    Failure,
    /// The specification says SHOULD.
    Warning,
    /// The specification allows it, but it causes trouble with real hosts.
    Advice,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Failure => "failure",
            Self::Warning => "warning",
            Self::Advice => "advice",
        }
    }
}

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub level: Level,
    pub text: &'static str,
    /// The page and heading in the revisions that have a handshake, and in the stateless ones.
    places: [&'static str; 2],
}

impl Rule {
    /// Where the rule is stated. For advice, that is where its subject is.
    pub fn place(&self, revision: Revision) -> String {
        let place = match (self.places[usize::from(revision.is_stateless())], revision) {
            (place, _) if place.starts_with("https:") => return place.into(),
            // The pages have moved, and the first revisions have no page for the schema.
            ("schema", _) if revision < Revision::V2025_06_18 => "basic#schema",
            ("basic#responses", Revision::V2024_11_05) => "basic/messages#responses",
            ("basic#notifications", Revision::V2024_11_05) => "basic/messages#notifications",
            ("basic#json-schema-usage", _) if revision < Revision::V2025_11_25 => {
                "server/tools#tool"
            }
            ("server/tools#tool-names", _) if revision < Revision::V2025_11_25 => {
                "server/tools#tool"
            }
            (place, _) => place,
        };
        format!("https://modelcontextprotocol.io/specification/{revision}/{place}")
    }
}

macro_rules! rules {
    ($($rule:ident $name:literal $level:ident [$legacy:expr $(, $stateless:expr)?] $text:literal;)+) => {$(
        pub static $rule: Rule = Rule {
            name: $name,
            level: Level::$level,
            text: $text,
            places: [$legacy, *[$legacy $(, $stateless)?].last().unwrap()],
        };
    )+};
}

const RESPONSE: &str = "https://www.jsonrpc.org/specification#response_object";
const ERROR: &str = "https://www.jsonrpc.org/specification#error_object";

rules! {
    ONE_REPLY "one-reply" Failure [RESPONSE]
        "A server MUST answer each request, with one response.";
    SAME_ID "same-id" Failure ["basic#responses"]
        "A response MUST have the id of its request.";
    NO_REPLY "no-reply" Failure ["basic#notifications"]
        "A notification MUST NOT be answered.";
    ONLY_MESSAGES "only-messages" Failure ["basic/transports#stdio", "basic/transports/stdio"]
        "A server MUST NOT write anything but valid messages: JSON-RPC 2.0 in UTF-8, one a line.";
    SHAPE "shape" Failure ["schema"]
        "A message MUST have the shape that the revision's schema gives it.";
    OUTPUT_SCHEMA "output-schema" Failure ["server/tools#output-schema"]
        "A tool that has an outputSchema MUST give structured results that conform to it.";
    PROGRESS "progress" Failure ["basic/utilities/progress", "basic/patterns/progress"]
        "Progress MUST name the token of a request in flight, and MUST rise each time.";
    BAD_LINE "bad-line" Advice [ERROR]
        "A line that cannot be read should cost that one message, never the connection.";
    BAD_REQUEST "bad-request" Advice [ERROR]
        "A malformed request whose id can be read should get an error, or its sender waits in vain.";
    PADDING "padding" Advice ["basic/transports#stdio", "basic/transports/stdio"]
        "CRLF, and a byte-order mark before a message, should be accepted: Windows programs write them.";
    BATCH "batch" Failure ["basic#batching"]
        "In 2025-03-26, a server MUST accept batches.";
    VERSION "version" Failure ["basic/lifecycle#version-negotiation", "basic/versioning#protocol-version-negotiation"]
        "A server that is asked for a version that it lacks MUST answer with those that it supports.";
    EARLY_REQUEST "early-request" Advice ["basic/lifecycle#initialization"]
        "A request that comes before initialize should get an answer: clients probe with one.";
    SECOND_HANDSHAKE "second-handshake" Advice ["basic/lifecycle#initialization"]
        "A second initialize should start afresh: on a serial line nothing else marks a new host.";
    PING "ping" Failure ["basic/utilities/ping#behavior-requirements"]
        "A ping MUST get an empty result.";
    REQUIRED_META "required-meta" Failure ["basic#meta"]
        "A request that lacks a required member of _meta MUST be refused with -32602.";
    STATELESS "stateless" Failure ["basic#statelessness"]
        "A server MUST NOT rely on earlier requests: each carries all that it needs.";
    UNKNOWN_METHOD "unknown-method" Failure [RESPONSE]
        "A request that cannot be served MUST get an error, not a result.";
    ERROR_CODE "error-code" Warning [ERROR]
        "An unknown method should get -32601, and invalid params -32602.";
    UNKNOWN_TOOL "unknown-tool" Advice ["server/tools#error-handling"]
        "A call of an unknown tool is a protocol error, -32602.";
    TOOL_INPUT "tool-input" Warning ["server/tools#security-considerations"]
        "A server must validate tool inputs, so a call that breaks the inputSchema should fail.";
    UNKNOWN_PROMPT "unknown-prompt" Warning ["server/prompts#error-handling"]
        "An unknown prompt SHOULD get -32602.";
    UNKNOWN_RESOURCE "unknown-resource" Warning ["server/resources#error-handling"]
        "An unknown resource SHOULD get -32002.";
    ABSENT_RESOURCE "absent-resource" Failure ["server/resources#error-handling"]
        "A resource that does not exist MUST get -32602.";
    CANCELLATION "cancellation" Warning ["basic/utilities/cancellation#error-handling", "basic/patterns/cancellation#error-handling"]
        "A cancellation of an unknown or finished request SHOULD be ignored.";
    CAPABILITY "capability" Failure ["basic/lifecycle#capability-negotiation", "server/tools#capabilities"]
        "A server MUST declare the features that it has, and MUST list those that it declares.";
    PAGES "pages" Failure ["server/utilities/pagination#response-format"]
        "A page has a nextCursor only if more results exist, so a list must end.";
    STABLE_PAGES "stable-pages" Warning ["server/utilities/pagination#implementation-guidelines"]
        "Cursors SHOULD be stable: one that the server gave should lead to the next page.";
    BAD_CURSOR "bad-cursor" Warning ["server/utilities/pagination#error-handling"]
        "An invalid cursor SHOULD get -32602.";
    TOOL_NAME "tool-name" Warning ["server/tools#tool-names"]
        "A tool's name SHOULD be unique, and be 1 to 128 of the characters A-Z a-z 0-9 _ - and dot.";
    VALID_SCHEMA "valid-schema" Failure ["basic#json-schema-usage"]
        "A tool's schemas MUST be valid JSON Schema.";
    HEADER_MARK "header-mark" Failure ["server/tools#x-mcp-header"]
        "An x-mcp-header MUST be a unique token, on a string, an integer or a boolean.";
    VALID_URI "valid-uri" Failure ["server/resources#custom-uri-schemes"]
        "A resource's URI MUST follow RFC 3986.";
    DISTINCT "distinct" Advice ["server"]
        "A prompt's name, and a resource's URI, should identify one entry.";
    ANNOTATIONS "annotations" Advice ["server/tools#tool"]
        "A tool should have a description, and hints that agree: models and hosts act on them.";
    HOSTS "hosts" Advice ["server/tools#tool"]
        "Some hosts refuse a whole server for one entry that the specification allows.";
}
