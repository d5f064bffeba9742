//! The official Rust SDK's part in each section.

use std::hint::black_box;

use rmcp::model::{
    CallToolResult, ClientJsonRpcMessage, ContentBlock, JsonRpcMessage, NumberOrString,
    ServerJsonRpcMessage, ServerResult,
};

use crate::corpus::File;
use crate::decode::{Id, Sink};

/// rmcp has no untyped layer, and must know the direction. Lines that open as a response does are
/// read as a client would; the others as a server would.
pub fn decode(file: &File, sink: Sink<'_>) {
    let finder = memchr::memmem::Finder::new(br#""result":"#);
    for line in file.lines() {
        if finder.find(&line[..line.len().min(48)]).is_some() {
            let message: ServerJsonRpcMessage = serde_json::from_slice(line).expect("a message");
            sink(id_of(&message), "", true);
        } else {
            let message: ClientJsonRpcMessage = serde_json::from_slice(line).expect("a message");
            let method = match black_box(&message) {
                JsonRpcMessage::Request(it) => it.request.method(),
                _ => "",
            };
            sink(id_of(&message), method, true);
        }
    }
}

fn id_of<A, B, C>(message: &JsonRpcMessage<A, B, C>) -> Id<'_> {
    let id = match message {
        JsonRpcMessage::Request(it) => Some(&it.id),
        JsonRpcMessage::Response(it) => Some(&it.id),
        JsonRpcMessage::Error(it) => it.id.as_ref(),
        JsonRpcMessage::Notification(_) => None,
    };
    match id {
        Some(NumberOrString::Number(number)) => Id::Number(*number),
        Some(NumberOrString::String(text)) => Id::Text(text),
        None => Id::Absent,
    }
}

pub fn encode(id: u32, text: &str, line: &mut Vec<u8>) {
    let result = CallToolResult::success(vec![ContentBlock::text(text)]);
    let id = NumberOrString::Number(id.into());
    let message = ServerJsonRpcMessage::response(ServerResult::CallToolResult(result), id);
    serde_json::to_writer(line, &message).unwrap();
}
