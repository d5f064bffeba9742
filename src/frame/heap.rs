//! Encodes messages into memory that grows, for programs that have a heap.

use std::vec::Vec;

use crate::error::Result;
use crate::json::{ToJson, Writer};

/// Adds `message` and its line feed to the end of `output`. After an error, `output` is as it was.
///
/// ```
/// use mcpline::rpc::Outgoing;
///
/// let mut output = Vec::new();
/// mcpline::frame::encode_into(&Outgoing::request(&1, "ping"), &mut output)?;
/// assert_eq!(output, b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n");
/// # Ok::<(), mcpline::Error>(())
/// ```
pub fn encode_into(message: &dyn ToJson, output: &mut Vec<u8>) -> Result {
    Writer::append(output, Vec::resize, &|json| put_line(json, message))
}

pub(crate) fn put_line(json: &mut Writer<'_>, message: &dyn ToJson) {
    json.put_value(message, 0);
    json.put_byte(b'\n');
}
