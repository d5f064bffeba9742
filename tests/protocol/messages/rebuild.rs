//! Reads each member of a view through its accessor, and gives it to the builder of the same name.
//!
//! Only free-form values and members that no revision names are passed on as raw JSON. Everything
//! is leaked, so that the builders can borrow it.

use mcpline::json::{FromJson, Number, Object, Str, ToJson, Value, Writer};
use mcpline::mcp::{self, List, LogLevel, Map, Revision, build};
use mcpline::rpc::Id;
use serde_json::Value as Json;

/// Reads JSON as one type and writes it again, for a revision or for none.
pub type Rebuilder = fn(&Json, Option<Revision>) -> mcpline::Result<Json>;

pub fn rebuilt<V>(json: &Json, revision: Option<Revision>) -> mcpline::Result<Json>
where
    V: FromJson<'static> + Rebuild<Item: ToJson>,
{
    let view: V = Value::parse(&*json.to_string().leak())?.read()?;
    written(&view.item(), revision)
}

pub fn written(value: &dyn ToJson, revision: Option<Revision>) -> mcpline::Result<Json> {
    let mut buffer = vec![0; 1 << 18];
    let mut writer = Writer::new(&mut buffer);
    if let Some(revision) = revision {
        writer.set_revision(revision);
    }
    writer.value(value);
    Ok(serde_json::from_str(writer.finish()?).unwrap())
}

/// What a builder takes for a view: as an item of a list, and as a member.
pub trait Rebuild: Sized {
    type Item: 'static;
    type Member;
    fn item(self) -> Self::Item;
    fn member(self) -> Self::Member;
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

macro_rules! by_value {
    ($([$($bound:tt)*] $view:ty => $built:ty, |$it:ident| $convert:expr;)+) => {$(
        impl<$($bound)*> Rebuild for $view {
            type Item = $built;
            type Member = $built;

            fn item(self) -> $built {
                let $it = self;
                $convert
            }

            fn member(self) -> $built {
                self.item()
            }
        }
    )+};
}

macro_rules! unchanged {
    ($($type:ty),+) => { by_value! { $([] $type => $type, |it| it;)+ } };
}

macro_rules! enums {
    ($($name:ident)+) => { unchanged!($(mcp::$name<'static>),+); };
}

macro_rules! unions {
    ($($name:ident: $($case:ident)+;)+) => {
        by_value! {$(
            [] mcp::$name<'static> => build::$name<'static>, |it| match it {
                $(mcp::$name::$case(view) => view.item().into(),)+
                unknown => panic!("no typed case for {unknown:?}"),
            };
        )+}
    };
}

macro_rules! structs {
    ($($name:ident($($required:ident),*) $($optional:ident)* $(+ $($defaulted:ident)+)?;)+) => {$(
        impl Rebuild for mcp::$name<'static> {
            type Item = build::$name<'static>;
            type Member = &'static build::$name<'static>;

            fn item(self) -> Self::Item {
                let built = build::$name::new($(self.$required().unwrap().member()),*);
                $(let built = match self.$optional().unwrap() {
                    Some(value) => built.$optional(value.member()),
                    None => built,
                };)*
                $($(let built = built.$defaulted(self.$defaulted().unwrap().member());)+)?
                let extra = self.extra().map(|(key, value)| (key.item(), leak(value) as _));
                built.extra(Vec::leak(extra.collect()))
            }

            fn member(self) -> Self::Member {
                leak(self.item())
            }
        }
    )+};
}

unchanged!(bool, u64, Option<u64>, f64, LogLevel, Number<'static>, Id<'static>);

by_value! {
    [] Str<'static> => &'static str, |it| it.to_string().leak();
    [] Value<'static> => &'static dyn ToJson, |it| leak(it);
    [] Object<'static> => &'static dyn ToJson, |it| leak(it);
    [T: Rebuild + FromJson<'static>] List<'static, T> => &'static [T::Item],
        |it| Vec::leak(it.map(|item| item.unwrap().item()).collect());
    [T: Rebuild + FromJson<'static>] Map<'static, T> => &'static [(&'static str, T::Item)],
        |it| Vec::leak(it.map(|(key, value)| (key.item(), value.unwrap().item())).collect());
    [] mcp::SamplingContent<'static> => build::SamplingContent<'static>, |it| {
        let is_list = it.is_list();
        let blocks: &[_] = Vec::leak(it.map(|block| block.unwrap().item()).collect());
        if is_list { blocks.into() } else { blocks[0].into() }
    };
}

enums! {
    Role Theme CacheScope ResultType FormMode ElicitAction StringFormat NumberType IncludeContext
    ToolChoiceMode TaskStatus TaskSupport
}

unions! {
    Reference: Prompt ResourceTemplate;
    ContentBlock: Text Image Audio ResourceLink Resource;
    ElicitParams: Form Url;
    FieldSchema: Enum TitledEnum String Number Boolean TitledMultiSelect MultiSelect;
    InputRequest: CreateMessage ListRoots Elicit;
    InputResponse: Elicit ListRoots CreateMessage;
    ResourceContents: Text Blob;
    SamplingBlock: Text Image Audio ToolUse ToolResult;
}

structs! {
    RequestMeta() progress_token protocol_version client_capabilities client_info log_level;
    ServerRequestMeta() progress_token;
    NotificationMeta() subscription_id;
    ResultMeta() server_info;
    RequestParams() meta;
    PaginatedParams() cursor meta;
    NotificationParams() meta;
    EmptyResult() meta + result_type;
    Icon(src) mime_type sizes theme;
    Annotations() audience priority last_modified;
    PromptReference(name) title;
    ResourceTemplateReference(uri);
    CompleteParams(reference, argument) context meta;
    CompleteArgument(name, value);
    CompleteContext() arguments;
    CompleteResult(completion) meta + result_type;
    Completion(values) total has_more;
    TextContent(text) annotations meta;
    ImageContent(mime_type, data) annotations meta;
    AudioContent(mime_type, data) annotations meta;
    ResourceLink(uri, name) title description mime_type size icons annotations meta;
    EmbeddedResource(resource) annotations meta;
    ElicitFormParams(message, requested_schema) mode task meta;
    ElicitUrlParams(message, url) elicitation_id task meta;
    ElicitResult(action) content meta;
    ElicitationCompleteParams(elicitation_id) meta;
    UrlElicitationData(elicitations);
    FormSchema(properties) required dialect;
    StringSchema() title description min_length max_length format default_value;
    NumberSchema(number_type) title description minimum maximum default_value;
    BooleanSchema() title description default_value;
    EnumSchema(values) title description value_titles default_value;
    TitledEnumSchema(options) title description default_value;
    MultiSelectSchema(items) title description min_items max_items default_value;
    TitledMultiSelectSchema(items) title description min_items max_items default_value;
    EnumItems(values);
    TitledItems(options);
    TitledOption(value, title);
    InputRequiredResult() input_requests request_state meta;
    CreateMessageRequest(params);
    ListRootsRequest() params;
    ElicitRequest(params);
    Implementation(name, version) title description website_url icons;
    InitializeParams(protocol_version, capabilities, client_info) meta;
    InitializeResult(protocol_version, capabilities, server_info) instructions meta;
    DiscoverResult(supported_versions, capabilities) instructions meta + result_type ttl_ms
        cache_scope;
    UnsupportedVersionData(supported, requested);
    MissingCapabilityData(required_capabilities);
    ClientCapabilities() roots sampling elicitation tasks extensions experimental;
    RootsCapability() list_changed;
    SamplingCapability() context tools;
    ElicitationCapability() form url;
    ServerCapabilities() tools resources prompts logging completions tasks extensions experimental;
    ListCapability() list_changed;
    ResourcesCapability() subscribe list_changed;
    Prompt(name) title description arguments icons meta;
    PromptArgument(name) title description required;
    ListPromptsResult(prompts) next_cursor meta + result_type ttl_ms cache_scope;
    GetPromptParams(name) input_responses request_state meta + arguments;
    GetPromptResult(messages) description meta + result_type;
    PromptMessage(role, content);
    Resource(uri, name) title description mime_type size icons annotations meta;
    ResourceTemplate(uri_template, name) title description mime_type icons annotations meta;
    ListResourcesResult(resources) next_cursor meta + result_type ttl_ms cache_scope;
    ListResourceTemplatesResult(resource_templates) next_cursor meta + result_type ttl_ms
        cache_scope;
    ReadResourceParams(uri) input_responses request_state meta;
    ReadResourceResult(contents) meta + result_type ttl_ms cache_scope;
    TextResourceContents(uri, text) mime_type meta;
    BlobResourceContents(uri, blob) mime_type meta;
    ListRootsParams() meta;
    ListRootsResult(roots) meta;
    Root(uri) name meta;
    CreateMessageParams(messages, max_tokens) system_prompt model_preferences include_context
        temperature stop_sequences metadata tools tool_choice task meta;
    CreateMessageResult(role, content, model) stop_reason meta;
    SamplingMessage(role, content) meta;
    ModelPreferences() hints cost_priority speed_priority intelligence_priority;
    ModelHint() name;
    ToolChoice() mode;
    ToolUseContent(id, name, input) meta;
    ToolResultContent(tool_use_id, content) structured_content is_error meta;
    SubscribeParams(uri) meta;
    ResourceUpdatedParams(uri) meta;
    SubscriptionFilter() tools_list_changed prompts_list_changed resources_list_changed
        resource_subscriptions;
    ListenParams(notifications) meta;
    SubscriptionsAcknowledgedParams(notifications) meta;
    ListenResult(meta) + result_type;
    ListenResultMeta(subscription_id) server_info;
    Task(task_id, status, created_at, last_updated_at, ttl) status_message poll_interval meta;
    TaskMetadata() ttl;
    RelatedTask(task_id);
    CreateTaskResult(task) meta;
    TaskParams(task_id) meta;
    ListTasksResult(tasks) next_cursor meta;
    ToolExecution() task_support;
    ClientTasksCapability() list cancel requests;
    ClientTaskRequests() sampling elicitation;
    SamplingTasks() create_message;
    ElicitationTasks() create;
    ServerTasksCapability() list cancel requests;
    ServerTaskRequests() tools;
    ToolTasks() call;
    Tool(name, input_schema) title description output_schema annotations icons execution meta;
    ToolAnnotations() title read_only_hint destructive_hint idempotent_hint open_world_hint;
    ListToolsResult(tools) next_cursor meta + result_type ttl_ms cache_scope;
    CallToolParams(name) input_responses request_state task meta + arguments;
    CallToolResult(content) structured_content is_error meta + result_type;
    ProgressParams(progress_token, progress) total message meta;
    CancelledParams(request_id) reason meta;
    SetLevelParams(level) meta;
    LoggingMessageParams(level, data) logger meta;
}
