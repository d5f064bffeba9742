//! The tools, resources and prompts that the official conformance suite asks of a server.
//!
//! It is a plain stdio program. `scripts/check conformance` puts it behind `mcpline bridge`.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use mcpline::json::{self, Raw, Str};
use mcpline::mcp::{self, LogLevel, Method, SamplingBlock, build};
use mcpline::server::{Call, Event, Progress, Prompt, Resource, Server, ServerSlot, Service};
use mcpline::server::{Subscription, Ticket, Tool, prompt, tool};
use mcpline::session::Capabilities;
use mcpline::{Error, Result, rpc};

#[derive(Default)]
struct State {
    jobs: Vec<Job>,
    /// The key that signs `requestState`.
    key: RandomState,
    is_extra_hidden: bool,
}

/// A deferred call that reports three steps, and then ends.
#[derive(Clone, Copy)]
struct Job {
    ticket: Ticket,
    reports_by_log: bool,
    step: usize,
    due: Instant,
}

const STEP: Duration = Duration::from_millis(50);
const LOGS: [&str; 3] =
    ["Tool execution started", "Tool processing data", "Tool execution completed"];

/// One red pixel.
const PNG: &[u8] =
    b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0\x90\x77S\xde\
    \0\0\0\x0cIDAT\x78\x9c\x63\xf8\xcf\xc0\0\0\x03\x01\x01\0\xc9\xfe\x92\xef\
    \0\0\0\0IEND\xaeB\x60\x82";
/// A WAV file with no samples.
const WAV: &[u8] =
    b"RIFF$\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0@\x1f\0\0@\x1f\0\0\x01\0\x08\0data\0\0\0\0";

const ACCOUNT_FORM: &str = r#"{"type": "object", "required": ["username", "email"], "properties": {
    "username": {"type": "string", "description": "A user name"},
    "email": {"type": "string", "description": "An email address"}}}"#;
const DEFAULTS_FORM: &str = r#"{"type": "object", "properties": {
    "name": {"type": "string", "default": "John Doe"},
    "age": {"type": "integer", "default": 30},
    "score": {"type": "number", "default": 95.5},
    "status": {"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
    "verified": {"type": "boolean", "default": true}}}"#;
const CHOICES_FORM: &str = r#"{"type": "object", "properties": {
    "untitledSingle": {"type": "string", "enum": ["option1", "option2", "option3"]},
    "titledSingle": {"type": "string", "oneOf": [
        {"const": "value1", "title": "First Option"}, {"const": "value2", "title": "Second Option"}]},
    "legacyEnum": {"type": "string", "enum": ["opt1", "opt2"], "enumNames": ["One", "Two"]},
    "untitledMulti": {"type": "array", "items": {"type": "string", "enum": ["option1", "option2"]}},
    "titledMulti": {"type": "array", "items": {"anyOf": [
        {"const": "value1", "title": "First Choice"}, {"const": "value2", "title": "Second Choice"}]}}}}"#;
const CONTACT_SCHEMA: &str = r##"{
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "$defs": {"address": {"$anchor": "addressDef", "type": "object", "properties": {
        "street": {"type": "string"}, "city": {"type": "string"}}}},
    "properties": {
        "name": {"type": "string"}, "address": {"$ref": "#/$defs/address"},
        "contactMethod": {"type": "string", "enum": ["phone", "email"]},
        "phone": {"type": "string"}, "email": {"type": "string"}},
    "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
    "if": {"properties": {"contactMethod": {"const": "phone"}}, "required": ["contactMethod"]},
    "then": {"required": ["phone"]},
    "else": {"required": ["email"]},
    "additionalProperties": false}"##;

const TOOLS: &[Tool<State>] = &[
    tool!("test_simple_text", "Returns text", |_, call| {
        call.text("This is a simple text response for testing.")
    }),
    tool!("test_image_content", "Returns an image", |_, call| call.blob("image/png", PNG)),
    tool!("test_audio_content", "Returns audio", |_, call| call.blob("audio/wav", WAV)),
    tool!("test_embedded_resource", "Returns a resource", |_, call| {
        embed(
            call,
            "test://embedded-resource",
            "text/plain",
            "This is an embedded resource content.",
        )
    }),
    tool!("test_multiple_content_types", "Returns three kinds of content", |_, call| {
        call.text("Multiple content types test:")?;
        call.blob("image/png", PNG)?;
        let data = r#"{"test":"data","value":123}"#;
        embed(call, "test://mixed-content-resource", "application/json", data)
    }),
    tool!("test_error_handling", "Fails", |_, _call| {
        Err(Error::failed("This tool intentionally returns an error for testing"))
    }),
    Tool::new("test_tool_with_logging", "Logs as it works", |it, call| start(it, call, true)),
    Tool::new("test_logging_tool", "Logs as it works", |it, call| start(it, call, true)),
    Tool::new("test_tool_with_progress", "Reports progress", |it, call| start(it, call, false)),
    Tool::new("test_reconnection", "Takes a moment", |it, call| start(it, call, false)),
    tool!("json_schema_2020_12_tool", "Returns a contact", |_, call| {
        call.text(call.arguments().as_value().as_json())
    })
    .input_schema(CONTACT_SCHEMA),
    tool!("test_custom_header", "Takes a region that is mirrored in a header", |_, call,
        region: Str [schema(r#"{"type": "string", "x-mcp-header": "Region"}"#)],
    | call.text(region)),
    tool!("test_trigger_tool_change", "Shows or hides `test_extra`", |state: &mut State, call| {
        state.is_extra_hidden ^= true;
        call.changes().set_tool_enabled("test_extra", !state.is_extra_hidden)?;
        call.text("changed")
    }),
    tool!("test_extra", "Comes and goes", |_, call| call.text("here")),
    tool!("test_trigger_prompt_change", "Announces a change of the prompts", |_, call| {
        call.changes().prompts();
        call.text("announced")
    }),
    tool!("test_missing_capability", "Needs a client that samples", |_, call| {
        call.require(Capabilities::SAMPLING)?;
        call.text("the client samples")
    }),
    tool!("test_sampling", "Asks the client's model", |_, call, prompt: Str| {
        consult(call, "sample", prompt)
    }),
    tool!("test_elicitation", "Asks the user for an account", |_, call, message: Str| {
        survey(call, message, ACCOUNT_FORM)
    }),
    tool!("test_elicitation_sep1034_defaults", "Shows a form with defaults", |_, call| {
        survey(call, "Check these details".into(), DEFAULTS_FORM)
    }),
    tool!("test_elicitation_sep1330_enums", "Shows a form with every kind of choice", |_, call| {
        survey(call, "Make your choices".into(), CHOICES_FORM)
    }),
    Tool::new("test_streaming_elicitation", "Greets the user", greet),
    Tool::new("test_input_required_result_elicitation", "Greets the user", greet),
    tool!("test_input_required_result_sampling", "Asks the client's model", |_, call| {
        consult(call, "capital_question", "What is the capital of France?".into())
    }),
    tool!("test_input_required_result_list_roots", "Counts the client's roots", |_, call| {
        roots(call)?.map_or(Ok(()), |count| call.text_fmt(format_args!("{count} roots")))
    }),
    Tool::new("test_input_required_result_request_state", "Asks for confirmation", confirm),
    Tool::new("test_input_required_result_tampered_state", "Asks for confirmation", confirm),
    tool!("test_input_required_result_multiple_inputs", "Asks three things at once", |_, call| {
        let name = field(call, "user_name", "name")?;
        match (name, sample(call, "greeting", "Generate a greeting".into())?, roots(call)?) {
            (Some(name), Some(greeting), Some(roots)) => {
                call.text_fmt(format_args!("{greeting} {name} has {roots} roots."))
            }
            _ => call.remember("asked"),
        }
    }),
    tool!("test_input_required_result_multi_round", "Asks one thing, then another", |_, call| {
        let remembered = call.remembered()?.unwrap_or_default().to_string();
        let Some(name) = remembered.strip_prefix("name=") else {
            let Some(name) = field(call, "step1", "name")? else { return call.remember("start") };
            field(call, "step2", "color")?;
            return call.remember(&format!("name={name}"));
        };
        match field(call, "step2", "color")? {
            Some(color) => call.text_fmt(format_args!("{name} likes {color}.")),
            None => call.remember(&remembered),
        }
    }),
    tool!("test_input_required_result_capabilities", "Asks as the client allows", |state, call| {
        match call.capabilities().contains(Capabilities::ELICITATION) {
            true => greet(state, call),
            false => consult(call, "greeting", "Generate a greeting".into()),
        }
    }),
];

const RESOURCES: &[Resource<State>] = &[
    Resource::text(
        "test://static-text",
        "text",
        "This is the content of the static text resource.",
    )
    .description("Constant text")
    .mime_type("text/plain"),
    Resource::blob("test://static-binary", "binary", PNG)
        .description("A constant image")
        .mime_type("image/png"),
    Resource::text("test://watched-resource", "watched", "Nothing has changed.")
        .description("Something to subscribe to"),
    Resource::template("test://template/{id}/data", "data", |_, call: &mut Call<State>| {
        let id = call.variable("id", &mut [0; 256])?.to_owned();
        let data = json::from_fn(|json| {
            json.begin_object().member("id", &id).member("templateTest", true);
            json.member("data", format_args!("Data for ID: {id}")).end();
        });
        call.text(json::Writer::to_slice(&data, &mut [0; 4096])?)
    })
    .description("The data of any id")
    .mime_type("application/json"),
];

const PROMPTS: &[Prompt<State>] = &[
    prompt!("test_simple_prompt", "Plain text", |_, call| {
        call.text("This is a simple prompt for testing.")
    }),
    prompt!(
        "test_prompt_with_arguments",
        "Repeats its arguments",
        |_, call, arg1: Str, arg2: Str| {
            call.text_fmt(format_args!("Prompt with arguments: arg1='{arg1}', arg2='{arg2}'"))
        }
    ),
    Prompt::new(
        "test_prompt_with_embedded_resource",
        "Embeds a resource",
        |_, call: &mut Call<State>| {
            let uri = call.argument::<Str>("resourceUri")?.to_string();
            embed(call, &uri, "text/plain", "Embedded resource content for testing.")?;
            call.text("Please process the embedded resource above.")
        },
    )
    .params(&[mcpline::server::Param::string("resourceUri")]),
    prompt!("test_prompt_with_image", "Shows an image", |_, call| {
        call.blob("image/png", PNG)?;
        call.text("Please analyze the image above.")
    }),
    prompt!("test_input_required_result_prompt", "Asks for its context", |_, call| {
        field(call, "user_context", "context")?.map_or(Ok(()), |context| call.text(&context))
    }),
];

const SERVICE: Service<State> = Service::new("conformance", env!("CARGO_PKG_VERSION"))
    .tools(TOOLS)
    .resources(RESOURCES)
    .prompts(PROMPTS)
    .completions(|_, call| {
        let typed = call.argument::<Str>("value")?.to_string();
        let mut words = ["paris", "park", "party"].into_iter().filter(|it| it.starts_with(&typed));
        words.try_for_each(|word| call.text(word))
    })
    .logging()
    .on_event(|state, event| match event {
        Event::Cancelled(ticket) => state.jobs.retain(|job| job.ticket != ticket),
        Event::Initialize(_) => state.jobs.clear(),
        _ => {}
    });

fn embed(call: &mut Call<State>, uri: &str, mime_type: &str, text: &str) -> Result {
    let contents = build::TextResourceContents::new(uri, text).mime_type(mime_type);
    call.item(&build::EmbeddedResource::new(contents))
}

/// The user's answer to a form, or `None` after asking the user to fill it in.
fn form<'c>(
    call: &mut Call<'c, State>,
    key: &str,
    message: Str<'_>,
    schema: &str,
) -> Result<Option<mcp::ElicitResult<'c>>> {
    let answer = call.answer(key)?;
    if answer.is_none() {
        let params = json::from_fn(|json| {
            json.begin_object()
                .member("message", message)
                .member("requestedSchema", Raw(schema))
                .end();
        });
        call.ask(key, Method::Elicit, &params)?;
    }
    Ok(answer)
}

/// A [`form`] of one string.
fn field(call: &mut Call<State>, key: &str, name: &'static str) -> Result<Option<String>> {
    let schema = format!(
        r#"{{"type": "object", "properties": {{"{name}": {{"type": "string"}}}}, "required": ["{name}"]}}"#
    );
    let question = format!("What is your {name}?");
    let Some(answer) = form(call, key, Str::new(&question), &schema)? else { return Ok(None) };
    let content = answer.content()?.ok_or(Error::failed("the user gave no answer"))?;
    Ok(Some(content.required::<Str>(name)?.to_string()))
}

/// The answer of the client's model, or `None` after asking for it.
fn sample(call: &mut Call<State>, key: &str, prompt: Str<'_>) -> Result<Option<String>> {
    let Some(answer) = call.answer::<mcp::CreateMessageResult>(key)? else {
        let messages =
            [build::SamplingMessage::new(mcp::Role::User, build::TextContent::new(prompt))];
        call.ask(key, Method::CreateMessage, &build::CreateMessageParams::new(&messages, 100))?;
        return Ok(None);
    };
    match answer.content()?.next().transpose()? {
        Some(SamplingBlock::Text(block)) => Ok(Some(block.text()?.to_string())),
        _ => Err(Error::failed("the model gave no text")),
    }
}

/// The number of the client's roots, or `None` after asking for them.
fn roots(call: &mut Call<State>) -> Result<Option<usize>> {
    match call.answer::<mcp::ListRootsResult>("client_roots")? {
        Some(answer) => Ok(Some(answer.roots()?.count())),
        None => call
            .ask("client_roots", Method::ListRoots, &build::ListRootsParams::new())
            .map(|()| None),
    }
}

fn survey(call: &mut Call<State>, message: Str<'_>, schema: &str) -> Result {
    let Some(answer) = form(call, "form", message, schema)? else { return Ok(()) };
    let (action, content) = (answer.action()?, answer.content()?.unwrap_or(json::Object::EMPTY));
    call.text_fmt(format_args!("Elicitation completed: action={action:?}, content={content:?}"))
}

fn consult(call: &mut Call<State>, key: &str, prompt: Str<'_>) -> Result {
    sample(call, key, prompt)?
        .map_or(Ok(()), |text| call.text_fmt(format_args!("LLM response: {text}")))
}

fn greet(_: &mut State, call: &mut Call<State>) -> Result {
    field(call, "user_name", "name")?
        .map_or(Ok(()), |name| call.text_fmt(format_args!("Hello, {name}!")))
}

/// The client may change `requestState`, so it is signed. A keyed hash does for one process; a
/// server with many would use an HMAC whose key they share.
fn confirm(state: &mut State, call: &mut Call<State>) -> Result {
    const FORM: &str =
        r#"{"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}"#;
    let tool = call.subject().to_string();
    let signed = format!("{tool}.{:016x}", state.key.hash_one(&tool));
    let remembered = call.remembered()?;
    if remembered.is_some_and(|remembered| remembered != signed.as_str()) {
        return call.refuse(rpc::code::INVALID_PARAMS, "requestState has been changed", None);
    }
    match (form(call, "confirm", "Please confirm".into(), FORM)?, remembered) {
        (Some(_), Some(_)) => call.text("state-ok"),
        _ => call.remember(&signed),
    }
}

fn start(state: &mut State, call: &mut Call<State>, reports_by_log: bool) -> Result {
    state.jobs.push(Job { ticket: call.defer()?, reports_by_log, step: 0, due: Instant::now() });
    Ok(())
}

/// Takes the steps that are due. If another message is being sent, a step is tried again next time.
fn work(server: &mut Server<State>) {
    for mut job in std::mem::take(&mut server.state().jobs) {
        let outcome = match LOGS.get(job.step) {
            _ if job.due > Instant::now() => None,
            Some(log) if job.reports_by_log => {
                server.log(Some(job.ticket), LogLevel::Info, "", log).ok()
            }
            Some(_) => {
                server.progress(job.ticket, Progress::steps(job.step as u32 * 50, Some(100))).ok()
            }
            None => server.finish(job.ticket, |_, call| call.text("done")).ok(),
        };
        if outcome.is_some() {
            (job.step, job.due) = (job.step + 1, Instant::now() + STEP);
        }
        if job.step <= LOGS.len() {
            server.state().jobs.push(job);
        }
    }
}

fn main() -> std::io::Result<()> {
    let (mut line, mut output, mut notes) = ([0; 16 << 10], [0; 16 << 10], [0; 16 << 12]);
    let (mut slots, mut subscriptions) = ([ServerSlot::EMPTY; 16], [Subscription::EMPTY; 8]);
    let (mut uris, mut switches) = ([0; 8 * 256], [0; TOOLS.len().div_ceil(8)]);
    let mut server = Server::new(&SERVICE, State::default(), &mut line, &mut output)
        .with_slots(&mut slots)
        .with_notes(&mut notes)
        .with_subscriptions(&mut subscriptions, &mut uris)
        .with_switches(&mut switches);
    mcpline::io::serve_with(&mut server, std::io::stdin(), std::io::stdout(), STEP / 10, work)
}
