//! The official examples of 2026-07-28, each read by its view and rebuilt member by member.

use std::fs;

use mcpline::json::{FromJson, ToJson};
use mcpline::mcp::{self, Method, Revision};
use mcpline::rpc::{Message, Outgoing, code};
use serde_json::{Value as Json, json};

use crate::rebuild::{Rebuild, Rebuilder, rebuilt, written};
use crate::shared::shared;

const NEWEST: Option<Revision> = Some(Revision::V2026_07_28);

/// The view for a type of the schema that is no JSON-RPC message.
pub fn rebuilder(name: &str) -> Option<Rebuilder> {
    macro_rules! views {
        ($($same:ident)+; $($($schema:literal)|+ => $view:ident,)+) => {
            Some(match name {
                $(stringify!($same) => rebuilt::<mcp::$same>,)+
                $($($schema)|+ => rebuilt::<mcp::$view>,)+
                "InputRequests" => rebuilt_map::<mcp::InputRequest>,
                "InputResponses" => rebuilt_map::<mcp::InputResponse>,
                _ => return None,
            })
        };
    }
    views! {
        AudioContent BlobResourceContents BooleanSchema CallToolResult ClientCapabilities
        CompleteResult CreateMessageResult CreateTaskResult DiscoverResult ElicitResult
        EmbeddedResource GetPromptResult ImageContent InitializeResult InputRequiredResult
        ListPromptsResult ListResourceTemplatesResult ListResourcesResult ListRootsResult
        ListTasksResult ListToolsResult ModelPreferences NumberSchema ReadResourceResult Resource
        ResourceLink Root SamplingMessage ServerCapabilities StringSchema TextContent
        TextResourceContents Tool ToolResultContent ToolUseContent;
        "CallToolRequestParams" => CallToolParams,
        "CancelledNotificationParams" => CancelledParams,
        "CompleteRequestParams" => CompleteParams,
        "CreateMessageRequestParams" => CreateMessageParams,
        "ElicitRequestFormParams" | "ElicitRequestURLParams" => ElicitParams,
        "GetPromptRequestParams" => GetPromptParams,
        "GetTaskResult" | "CancelTaskResult" => Task,
        "LoggingMessageNotificationParams" => LoggingMessageParams,
        "PaginatedRequestParams" => PaginatedParams,
        "ProgressNotificationParams" => ProgressParams,
        "ResourceUpdatedNotificationParams" => ResourceUpdatedParams,
        "SubscriptionsListenResult" => ListenResult,
        "TitledMultiSelectEnumSchema" | "UntitledMultiSelectEnumSchema" => FieldSchema,
        "TitledSingleSelectEnumSchema" | "UntitledSingleSelectEnumSchema" => FieldSchema,
    }
}

/// The view of a method's params.
pub fn params_rebuilder(method: Method) -> Rebuilder {
    use Method::*;
    match method {
        CallTool => rebuilt::<mcp::CallToolParams>,
        Initialize => rebuilt::<mcp::InitializeParams>,
        Discover | Ping => rebuilt::<mcp::RequestParams>,
        ListTools | ListResources | ListResourceTemplates | ListPrompts | ListTasks => {
            rebuilt::<mcp::PaginatedParams>
        }
        ReadResource => rebuilt::<mcp::ReadResourceParams>,
        Subscribe | Unsubscribe => rebuilt::<mcp::SubscribeParams>,
        Listen => rebuilt::<mcp::ListenParams>,
        GetPrompt => rebuilt::<mcp::GetPromptParams>,
        Complete => rebuilt::<mcp::CompleteParams>,
        SetLevel => rebuilt::<mcp::SetLevelParams>,
        ListRoots => rebuilt::<mcp::ListRootsParams>,
        CreateMessage => rebuilt::<mcp::CreateMessageParams>,
        Elicit => rebuilt::<mcp::ElicitParams>,
        GetTask | GetTaskPayload | CancelTask => rebuilt::<mcp::TaskParams>,
        Cancelled => rebuilt::<mcp::CancelledParams>,
        Progress => rebuilt::<mcp::ProgressParams>,
        LoggingMessage => rebuilt::<mcp::LoggingMessageParams>,
        ResourceUpdated => rebuilt::<mcp::ResourceUpdatedParams>,
        SubscriptionsAcknowledged => rebuilt::<mcp::SubscriptionsAcknowledgedParams>,
        ElicitationComplete => rebuilt::<mcp::ElicitationCompleteParams>,
        TaskStatus => rebuilt::<mcp::Task>,
        _ => rebuilt::<mcp::NotificationParams>,
    }
}

fn rebuilt_map<V>(json: &Json, revision: Option<Revision>) -> mcpline::Result<Json>
where
    V: FromJson<'static> + Rebuild<Item: ToJson>,
{
    let entries = json.as_object().unwrap().iter();
    entries.map(|(key, value)| Ok((key, rebuilt::<V>(value, revision)?))).collect()
}

/// Rebuilds a whole message: its envelope through `Outgoing`, and its payload through a builder.
fn rebuilt_message(name: &str, example: &Json) -> Json {
    let line = example.to_string();
    let message = Message::parse(&line).unwrap();
    let id = message.id();
    let id = id.as_ref().map(|id| id as &dyn mcpline::rpc::ToId);
    let result;
    let (outgoing, payload) = match message {
        Message::Response(_) => {
            let rebuild = rebuilder(name.strip_suffix("Response").unwrap()).unwrap();
            result = rebuild(&example["result"], NEWEST).unwrap().to_string();
            let result = mcpline::json::Raw(&result);
            return written(&Outgoing::result(id.unwrap(), &result), NEWEST).unwrap();
        }
        Message::Error(error) => {
            let code = error.code();
            let rebuild: Rebuilder = match code {
                code::UNSUPPORTED_VERSION => rebuilt::<mcp::UnsupportedVersionData>,
                code::MISSING_CAPABILITY => rebuilt::<mcp::MissingCapabilityData>,
                _ => |free_form, _| Ok(free_form.clone()),
            };
            let data = example["error"].get("data").map(|data| rebuild(data, NEWEST));
            (Outgoing::error(id, code, error.message().unwrap()), data)
        }
        _ => {
            let method = Method::named(message.method().unwrap()).unwrap();
            let params = example.get("params").map(|it| params_rebuilder(method)(it, NEWEST));
            match id {
                Some(id) => (Outgoing::request(id, method), params),
                None => (Outgoing::notification(method), params),
            }
        }
    };
    match payload.map(|payload| payload.unwrap().to_string()) {
        Some(payload) => written(&outgoing.with(&mcpline::json::Raw(&payload)), NEWEST).unwrap(),
        None => written(&outgoing, NEWEST).unwrap(),
    }
}

fn rebuilt_example(name: &str, example: &Json) -> Json {
    if example.get("jsonrpc").is_some() {
        rebuilt_message(name, example)
    } else if name.ends_with("Error") {
        let response = json!({"jsonrpc": "2.0", "id": 1, "error": example});
        rebuilt_message(name, &response)["error"].take()
    } else if name.ends_with("Request") {
        rebuilt::<mcp::InputRequest>(example, NEWEST).unwrap()
    } else {
        rebuilder(name).expect(name)(example, NEWEST).unwrap()
    }
}

/// `1` and `1.0` are the same number.
pub fn normalized(json: &Json) -> Json {
    match json {
        Json::Number(number) => json!(number.as_f64()),
        Json::Array(items) => items.iter().map(normalized).collect(),
        Json::Object(members) => members.iter().map(|(key, it)| (key, normalized(it))).collect(),
        other => other.clone(),
    }
}

#[test]
fn every_official_example_is_rebuilt_member_by_member_to_equal_json() {
    let Some(folder) = shared("mcp-schema/2026-07-28-examples") else { return };
    let mut count = 0;
    for kind in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        for file in fs::read_dir(kind.path()).unwrap().map(Result::unwrap) {
            let mut example: Json =
                serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
            let rebuilt = rebuilt_example(kind.file_name().to_str().unwrap(), &example);
            if file.file_name() == "read-resource-result-response.json" {
                // It lacks members that the schema requires, and gains their defaults.
                example["result"]["ttlMs"] = json!(0);
                example["result"]["cacheScope"] = json!("private");
            }
            assert_eq!(normalized(&rebuilt), normalized(&example), "{:?}", file.path());
            count += 1;
        }
    }
    assert_eq!(count, 129);
}
