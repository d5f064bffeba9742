//! Cases for what a server offers: errors, calls of tools, prompts and resources, and cancellation.

use arbitrary::Unstructured;
use mcpline::arbitrary::{Generator, Line};
use mcpline::json::Value;
use mcpline::mcp::Method;
use mcpline::rpc::code;

use super::exam::{Answer, Exam};
use crate::exit::Result;
use crate::probe::catalog::{PROMPTS, RESOURCES};
use crate::probe::era::{self, UNKNOWN_METHOD, UNKNOWN_NAME};
use crate::probe::rule;
use crate::probe::session::Step;
use crate::probe::view::{is_true, items, member, members, quoted, text};

/// How many prompts, and how many resources, are fetched.
const SAMPLE: usize = 5;

pub fn errors(exam: &mut Exam<'_>) -> Result {
    let is_stateless = exam.era.revision.is_stateless();
    if !is_stateless {
        let is_empty =
            |json| Value::parse(json).is_ok_and(|it| members(it).all(|it| it.0 == "_meta"));
        match exam.ask(Method::Ping.name(), "")? {
            Answer::Error(code) => exam.report(&rule::PING, format!("`ping` got the error {code}")),
            Answer::Result(result) if !is_empty(&result) => {
                exam.report(&rule::PING, "the result of `ping` is not empty");
            }
            _ => {}
        }
    }
    let answer = exam.ask(UNKNOWN_METHOD, "")?;
    let is_served = matches!(answer, Answer::Result(_));
    let broken = if is_served { &rule::UNKNOWN_METHOD } else { &rule::ERROR_CODE };
    exam.expect_error(answer, code::METHOD_NOT_FOUND, broken, "an unknown method");

    let name = format!(r#""name":"{UNKNOWN_NAME}","arguments":{{}}"#);
    if exam.era.declares("tools") {
        let answer = exam.ask(Method::CallTool.name(), &name)?;
        exam.expect_error(answer, code::INVALID_PARAMS, &rule::UNKNOWN_TOOL, "an unknown tool");
    }
    if exam.era.declares("prompts") {
        let answer = exam.ask(Method::GetPrompt.name(), &name)?;
        exam.expect_error(answer, code::INVALID_PARAMS, &rule::UNKNOWN_PROMPT, "an unknown prompt");
    }
    if exam.era.declares("resources") {
        let answer =
            exam.ask(Method::ReadResource.name(), r#""uri":"mcpline-unknown://nothing""#)?;
        let (code, broken) = match is_stateless {
            true => (code::INVALID_PARAMS, &rule::ABSENT_RESOURCE),
            false => (code::RESOURCE_NOT_FOUND, &rule::UNKNOWN_RESOURCE),
        };
        exam.expect_error(answer, code, broken, "an unknown resource");
    }
    Ok(())
}

/// Calls each tool that is allowed with the plainest arguments, and then without required ones.
pub fn calls(exam: &mut Exam<'_>) -> Result {
    let (era, permit) = (exam.era, &exam.server.permit);
    for (name, tool) in era.catalog.tools().filter(|(name, _)| permit.allowed.contains(name)) {
        let call = |arguments: &str| format!(r#""name":{},"arguments":{arguments}"#, quoted(&name));
        let (id, method) = (exam.next_id(), Method::CallTool.name());
        let token = format!(r#""progressToken":{id}"#);
        let request =
            era.request_with_meta(id, method, &call(&plain_arguments(exam, tool)), &token);
        exam.send(&Step::of(request), None)?;

        let mut required = member(tool, &["inputSchema", "required"]).into_iter().flat_map(items);
        if let Some(argument) = required.next()
            && let Answer::Result(result) = exam.ask(method, &call("{}"))?
            && Value::parse(&result)
                .is_ok_and(|it| member(it, &["content"]).is_some() && !is_true(it, &["isError"]))
        {
            exam.report(&rule::TOOL_INPUT, format!("`{name}` succeeded without {argument}"));
        }
    }
    for prompt in era.catalog.entries(PROMPTS).take(SAMPLE) {
        let Some(name) = text(prompt, &["name"]) else { continue };
        let arguments = member(prompt, &["arguments"]).into_iter().flat_map(items);
        let arguments: Vec<_> = arguments
            .filter_map(|it| Some(format!(r#"{}:"1""#, quoted(&text(it, &["name"])?))))
            .collect();
        let members =
            format!(r#""name":{},"arguments":{{{}}}"#, quoted(&name), arguments.join(","));
        exam.ask(Method::GetPrompt.name(), &members)?;
    }
    for uri in era.catalog.entries(RESOURCES).filter_map(|it| text(it, &["uri"])).take(SAMPLE) {
        exam.ask(Method::ReadResource.name(), &format!(r#""uri":{}"#, quoted(&uri)))?;
    }
    Ok(())
}

/// What the generator makes for `tool` from no data.
fn plain_arguments(exam: &Exam<'_>, tool: Value<'_>) -> String {
    let list = format!(r#"{{"tools":[{tool}]}}"#);
    let list = Value::parse(&list).and_then(Value::read);
    let generator = list.into_iter().fold(Generator::new(), Generator::with_list);
    let call =
        generator.request(&mut Unstructured::new(&[]), exam.era.revision, Method::CallTool, 1);
    let arguments = |call: Line| {
        Some(member(Value::parse(call.as_bytes()).ok()?, &["params", "arguments"])?.to_string())
    };
    call.ok().and_then(arguments).unwrap_or("{}".into())
}

pub fn cancellation(exam: &mut Exam<'_>) -> Result {
    let (era, finished) = (exam.era, exam.next_id());
    exam.send(&Step::of(era.request(finished, era.fence, "")), None)?;
    for id in [finished, 9999] {
        exam.send(&Step::of(era::cancellation(id)), Some(&rule::CANCELLATION))?;
    }
    // The request may be answered or not, but the server must go on.
    let id = exam.next_id();
    let lines = vec![era.request(id, Method::ListTools.name(), ""), era::cancellation(id)];
    exam.send(&Step { lines, ..Step::default() }, None).map(drop)
}
