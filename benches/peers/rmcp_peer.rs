//! The official Rust SDK's part in each section.

use std::hint::black_box;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ClientJsonRpcMessage, ClientRequest,
    ContentBlock, JsonRpcMessage, NumberOrString, ServerJsonRpcMessage, ServerResult,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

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

/// Passes on each call's tool name and the names of its arguments.
pub fn read_calls(file: &File, sink: &mut dyn FnMut(&str)) {
    for line in file.lines() {
        let Ok(ClientJsonRpcMessage::Request(message)) = serde_json::from_slice(line) else {
            panic!("not a request")
        };
        let ClientRequest::CallToolRequest(call) = message.request else { panic!("not a call") };
        sink(&call.params.name);
        call.params.arguments.iter().flat_map(|it| it.keys()).for_each(|name| sink(name));
    }
}

/// Passes on the text or the data of each result's content.
pub fn read_results(file: &File, sink: &mut dyn FnMut(&str)) {
    for line in file.lines() {
        let Ok(ServerJsonRpcMessage::Response(message)) = serde_json::from_slice(line) else {
            panic!("not a response")
        };
        let ServerResult::CallToolResult(result) = message.result else { panic!("not a tool's") };
        for block in &result.content {
            match block {
                ContentBlock::Text(block) => sink(&block.text),
                ContentBlock::Image(block) => sink(&block.data),
                _ => {}
            }
        }
    }
}

/// Answers calls directly, which is less work than rmcp's usual tool router.
struct Echo;

impl ServerHandler for Echo {
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let text = request.arguments.as_ref().and_then(|it| it.get("text")?.as_str());
        let text = text.ok_or_else(|| ErrorData::invalid_params("no text", None))?;
        Ok(CallToolResponse::Complete(CallToolResult::success(vec![ContentBlock::text(text)])))
    }
}

pub fn serve() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        Echo.serve(rmcp::transport::stdio()).await.unwrap().waiting().await.unwrap();
    });
}
