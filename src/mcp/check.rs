//! Checks a whole message against the field table.
//!
//! This is the one place that leads to every type, so only a program that calls it links them
//! all. Its recursion follows the table, whose depth is fixed, and never the input.

use core::fmt;

use super::table::{Layout, ONLY_2025_11, SINCE_2025_11, Type, has, is};
use super::values::{not_a_fraction, too_many};
use super::{LogLevel, Method, Revision, Sender};
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::json::{Array, FromJson, Kind, Number, Object, Str, Value};
use crate::mcp;
use crate::rpc::{ErrorResponse, Id, Message, code};

/// Checks that `message` has the shape that `revision` gives it, to its full depth.
///
/// For a response, `request` is the method that it answers; without one, only what all results
/// share is checked. Methods and members that the revision does not name pass, as do spilled
/// values and `null` for an optional member. `server/discover` passes in any revision, since a
/// client probes with it before there is one.
///
/// ```
/// use mcpline::mcp::{Method, Revision, check_shape};
/// use mcpline::rpc::Message;
///
/// let line = r#"{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":7}]}}"#;
/// let message = Message::parse(line).unwrap();
/// let fault = check_shape(Revision::V2025_06_18, &message, Some(Method::CallTool)).unwrap_err();
/// assert_eq!(fault.to_string(), "result.content[0].text: expected a string");
/// assert_eq!(&line[fault.offset()..], "7}]}}");
/// ```
pub fn check_shape<'a>(
    revision: Revision,
    message: &Message<'a>,
    request: Option<Method>,
) -> Result<(), ShapeFault<'a>> {
    let whole = message.as_value();
    let checked = match message {
        Message::Batch(_) if revision != Revision::V2025_03_26 => {
            Err((whole, error!(Unsupported, "only 2025-03-26 has batches")))
        }
        Message::Batch(batch) => {
            batch.messages().zip(batch.items()).try_for_each(|item| match item {
                (Ok(message), _) => check_message(revision, &message, None),
                (Err(_), item) => Err((item, error!(WrongType, "expected a JSON-RPC message"))),
            })
        }
        _ => check_message(revision, message, request),
    };
    checked.map_err(|(value, error)| ShapeFault { whole, value, error })
}

/// Where and why a message does not have its shape. `Display` gives the path and the reason.
#[derive(Clone, Copy, Debug)]
pub struct ShapeFault<'a> {
    whole: Value<'a>,
    /// The value at fault or, if `error` names a member, the object that lacks it.
    value: Value<'a>,
    error: Error,
}

impl<'a> ShapeFault<'a> {
    /// The cause in words.
    pub fn reason(&self) -> &'static str {
        self.error.reason()
    }

    /// The path of the member at fault, such as `result.content[2].text`; empty if the fault is the
    /// whole message. An unusual key is quoted in brackets, with its control characters escaped.
    pub fn path(&self) -> impl fmt::Display + use<'a> {
        Path(*self)
    }

    /// Where the value at fault starts, in bytes from the start of the message. For a missing
    /// member, that is the object which lacks it.
    pub fn offset(&self) -> usize {
        self.whole.bytes().locate(self.value.bytes()).map_or(0, |span| span.start)
    }
}

impl fmt::Display for ShapeFault<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.offset() > 0 || self.error.member().is_some() {
            write!(formatter, "{}: ", self.path())?;
        }
        formatter.write_str(self.reason())
    }
}

impl core::error::Error for ShapeFault<'_> {}

/// Finds the path again from the value's place in the message, so that a fault stays small.
struct Path<'a>(ShapeFault<'a>);

impl fmt::Display for Path<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ShapeFault { whole, value: target, error } = self.0;
        let holds = |value: Value<'_>| value.bytes().locate(target.bytes()).is_some();
        let mut parent = whole;
        loop {
            let is_first = parent.bytes().len() == whole.bytes().len();
            let member = Object::of(parent).and_then(|it| it.members().find(|it| holds(it.1)));
            let item =
                Array::of(parent).and_then(|it| (0..).zip(it.items()).find(|it| holds(it.1)));
            parent = match (member, item, error.member()) {
                (Some((key, value)), ..) => write_key(formatter, key, is_first).map(|()| value)?,
                (_, Some((index, value)), _) => write!(formatter, "[{index}]").map(|()| value)?,
                (.., Some(missing)) => return write_key(formatter, missing.into(), is_first),
                (.., None) => return Ok(()),
            };
        }
    }
}

fn write_key(formatter: &mut fmt::Formatter<'_>, key: Str<'_>, is_first: bool) -> fmt::Result {
    let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '$';
    if key.is_empty() || !key.chars().all(|it| it.is_ok_and(is_word)) {
        return write!(formatter, "[{key:?}]");
    }
    write!(formatter, "{}{key}", if is_first { "" } else { "." })
}

type Checked<'a, T = ()> = Result<T, (Value<'a>, Error)>;

/// The types of a method's params and result.
pub(crate) fn types_of(method: Method) -> (&'static Type, Option<&'static Type>) {
    macro_rules! table {
        ($($($method:ident)|+ => $params:ident $(, $result:ident)?;)+) => {
            match method {$(
                $(Method::$method)|+ => (&mcp::$params::TYPE, None $(.or(Some(&mcp::$result::TYPE)))?),
            )+}
        };
    }
    table! {
        CallTool => CallToolParams, CallToolResult;
        ListTools => PaginatedParams, ListToolsResult;
        Initialize => InitializeParams, InitializeResult;
        Discover => RequestParams, DiscoverResult;
        Ping => RequestParams, EmptyResult;
        ListResources => PaginatedParams, ListResourcesResult;
        ListResourceTemplates => PaginatedParams, ListResourceTemplatesResult;
        ReadResource => ReadResourceParams, ReadResourceResult;
        Subscribe | Unsubscribe => SubscribeParams, EmptyResult;
        Listen => ListenParams, ListenResult;
        ListPrompts => PaginatedParams, ListPromptsResult;
        GetPrompt => GetPromptParams, GetPromptResult;
        Complete => CompleteParams, CompleteResult;
        SetLevel => SetLevelParams, EmptyResult;
        ListRoots => ListRootsParams, ListRootsResult;
        CreateMessage => CreateMessageParams, CreateMessageResult;
        Elicit => ElicitParams, ElicitResult;
        GetTask | CancelTask => TaskParams, Task;
        GetTaskPayload => TaskParams, EmptyResult;
        ListTasks => PaginatedParams, ListTasksResult;
        Initialized | RootsListChanged => NotificationParams;
        ToolListChanged | PromptListChanged | ResourceListChanged => NotificationParams;
        Cancelled => CancelledParams;
        Progress => ProgressParams;
        LoggingMessage => LoggingMessageParams;
        ResourceUpdated => ResourceUpdatedParams;
        SubscriptionsAcknowledged => SubscriptionsAcknowledgedParams;
        ElicitationComplete => ElicitationCompleteParams;
        TaskStatus => Task;
    }
}

fn check_message<'a>(
    revision: Revision,
    message: &Message<'a>,
    request: Option<Method>,
) -> Checked<'a> {
    let method = message.method().map_or(request, Method::named);
    let method = method.filter(|method| !method.is_extension_in(revision));
    let is_probe = method == Some(Method::Discover) && !revision.is_stateless();
    let check = Check(if is_probe { Revision::V2026_07_28 } else { revision });
    match (message, method) {
        (Message::Request(call), Some(method)) => check.call(message, method, call.params()),
        (Message::Notification(call), Some(method)) => check.call(message, method, call.params()),
        (Message::Response(response), _) => check.result(response.result(), method),
        (Message::Error(error), _) => check.error(error),
        _ => Ok(()),
    }
}

#[derive(Clone, Copy)]
struct Check(Revision);

impl Check {
    fn call<'a>(self, message: &Message<'a>, method: Method, params: Object<'a>) -> Checked<'a> {
        let whole = message.as_value();
        let name = read::<Object<'a>>(whole)?.get("method").unwrap_or(whole);
        let is_request = message.id().is_some();
        let misuse = if !method.is_in(self.0) {
            error!(Unsupported, "the revision does not have this method")
        } else if is_request && method.is_notification() {
            error!(InvalidValue, "this method is a notification, and takes no id")
        } else if !is_request && !method.is_notification() {
            error!(InvalidValue, "this method is a request, and needs an id")
        } else if is_request && self.0.is_stateless() && method.sender() == Sender::Server {
            error!(Unsupported, "the revision has this method only inside `input_required`")
        } else {
            let checked = self.value(params.as_value(), types_of(method).0);
            // Absent params read as an empty object that is no part of the message.
            return checked.map_err(|fault| match whole.bytes().locate(fault.0.bytes()) {
                Some(_) => fault,
                None => missing(whole, "params"),
            });
        };
        Err((name, misuse))
    }

    fn result<'a>(self, result: Value<'a>, method: Option<Method>) -> Checked<'a> {
        use Method::{CallTool, CreateMessage, Elicit, GetPrompt, ReadResource};
        let Some(object) = Object::of(result) else { return self.value(result, &Type::Object) };
        let [kind, task] = object.pick(["resultType", "task"]);
        let kind = kind.filter(|kind| self.0.is_stateless() && !kind.is_null());
        let may_be_task = ONLY_2025_11.revisions.contains(self.0)
            && matches!(method, Some(CallTool | CreateMessage | Elicit));
        let expected = match kind {
            Some(kind) if is(Some(kind), "input_required") == Ok(true) => match method {
                None | Some(CallTool | GetPrompt | ReadResource) => &mcp::InputRequiredResult::TYPE,
                _ => return Err((kind, error!(InvalidValue, "this method cannot ask for input"))),
            },
            // An extension's own type of result.
            Some(kind) if is(Some(kind), "complete") != Ok(true) => {
                return self.value(kind, &Type::String);
            }
            _ if may_be_task && has(task) && !has_required(object, method) => {
                &mcp::CreateTaskResult::TYPE
            }
            _ => method.and_then(|method| types_of(method).1).unwrap_or(&mcp::EmptyResult::TYPE),
        };
        self.value(result, expected)
    }

    fn error<'a>(self, response: &ErrorResponse<'a>) -> Checked<'a> {
        let error = response.error();
        self.required(error, "message", &Type::String)?;
        let data = match response.code() {
            code::UNSUPPORTED_VERSION if self.0.is_stateless() => {
                &mcp::UnsupportedVersionData::TYPE
            }
            code::MISSING_CAPABILITY if self.0.is_stateless() => &mcp::MissingCapabilityData::TYPE,
            code::URL_ELICITATION_REQUIRED if ONLY_2025_11.revisions.contains(self.0) => {
                &mcp::UrlElicitationData::TYPE
            }
            _ => return Ok(()),
        };
        self.required(error, "data", data)
    }

    fn required<'a>(self, object: Object<'a>, key: &'static str, expected: &Type) -> Checked<'a> {
        self.value(object.get(key).ok_or(missing(object.as_value(), key))?, expected)
    }

    fn value<'a>(self, value: Value<'a>, expected: &Type) -> Checked<'a> {
        let has_lists = SINCE_2025_11.revisions.contains(self.0);
        let ensure = |holds: bool, error| if holds { Ok(()) } else { Err((value, error)) };
        match *expected {
            _ if value.kind() == Kind::Spilled => Ok(()),
            Type::Any => Ok(()),
            Type::Bool => read::<bool>(value).map(drop),
            Type::String => read::<Str<'a>>(value).map(drop),
            Type::CountOrNull if value.is_null() => Ok(()),
            Type::Count | Type::CountOrNull => read::<u64>(value).map(drop),
            Type::Number => read::<Number<'a>>(value).map(drop),
            Type::Fraction => ensure((0.0..=1.0).contains(&read::<f64>(value)?), not_a_fraction()),
            Type::Id => read::<Id<'a>>(value).map(drop),
            Type::Level => read::<LogLevel>(value).map(drop),
            Type::Structured if self.0.is_stateless() => Ok(()),
            Type::Schema(revisions) if revisions.contains(self.0) => {
                self.required(read(value)?, "type", &Type::Choice(&["object"]))
            }
            Type::Object | Type::Structured | Type::Schema(_) => {
                read::<Object<'a>>(value).map(drop)
            }
            Type::Answer => match value.kind() {
                Kind::String | Kind::Number | Kind::Bool => Ok(()),
                Kind::Array if has_lists => {
                    self.value(value, &Type::List(&Type::String, usize::MAX))
                }
                _ => Err((value, error!(WrongType, "no field of a form gives such a value"))),
            },
            Type::Choice(names) => {
                let name: Str<'a> = read(value)?;
                ensure(names.iter().any(|known| name == *known), unknown_name())
            }
            Type::List(item, most) => {
                let mut items = read::<Array<'a>>(value)?.items();
                items.by_ref().take(most).try_for_each(|value| self.value(value, item))?;
                ensure(items.next().is_none(), too_many())
            }
            Type::OneOrList(item) if has_lists && value.kind() == Kind::Array => {
                self.value(value, &Type::List(item, usize::MAX))
            }
            Type::OneOrList(item) => self.value(value, item),
            Type::Map(item) => {
                let mut members = read::<Object<'a>>(value)?.members();
                members.try_for_each(|(_, value)| self.value(value, item))
            }
            Type::Struct(layout, types) => self.members(read(value)?, layout, types),
            Type::Union(union) => {
                let object: Object<'a> = read(value)?;
                let key = union.keys.first().copied().unwrap_or_default();
                match ((union.case_of)(value), object.get(key)) {
                    (Ok(Some(case)), _) => self.value(value, case),
                    (Ok(None), Some(kind)) => Err((kind, unknown_name())),
                    (Ok(None), None) => Err(missing(value, key)),
                    // What tells the cases apart was spilled.
                    (Err(_), _) => Ok(()),
                }
            }
        }
    }

    fn members<'a>(self, object: Object<'a>, layout: &Layout, types: &[Type]) -> Checked<'a> {
        let tag = layout.tag.map(|(key, name)| (key, name, object.get(key)));
        if !layout.revisions.contains(self.0) {
            let culprit = tag.and_then(|(.., value)| value).unwrap_or(object.as_value());
            return Err((culprit, error!(Unsupported, "the revision does not have this kind")));
        }
        match tag {
            Some((key, _, None)) => return Err(missing(object.as_value(), key)),
            Some((_, name, Some(value))) if is(Some(value), name) == Ok(false) => {
                return Err((value, unknown_name()));
            }
            _ => {}
        }
        let mut found = [None; u32::BITS as usize];
        object.pick_into(layout.keys, &mut found);
        let rows = layout.keys.iter().zip(layout.rules).zip(types).zip(found);
        for (((key, rule), expected), value) in rows {
            match value {
                _ if !rule.revisions.contains(self.0) => {}
                None if rule.is_required(self.0) => return Err(missing(object.as_value(), key)),
                Some(value) if rule.is_required(self.0) || !value.is_null() => {
                    self.value(value, expected)?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Whether `result` has the first member that the method's own result requires.
fn has_required(result: Object<'_>, method: Option<Method>) -> bool {
    let Some(Type::Struct(layout, _)) = method.and_then(|it| types_of(it).1) else { return false };
    layout.keys.first().is_some_and(|key| has(result.get(key)))
}

fn read<'a, T: FromJson<'a>>(value: Value<'a>) -> Checked<'a, T> {
    value.read().map_err(|error| (value, error))
}

fn missing<'a>(object: Value<'a>, key: &'static str) -> (Value<'a>, Error) {
    (object, error!(Missing, "a required member is missing").in_member(key))
}

const fn unknown_name() -> Error {
    error!(InvalidValue, "not one of the values that the protocol allows here")
}
