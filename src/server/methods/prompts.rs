//! `prompts/list` and `prompts/get`.

use super::{Dispatch, Feature, Route};
use crate::json::Writer;
use crate::mcp::Method;
use crate::mcp::revisions_of::Owner::Prompt;
use crate::server::output::{Form, List, Member, Part, wrap_any};
use crate::server::state::{Entry, Property};
use crate::session::template::template;
use crate::session::{Purpose, Wording, wording};

pub(in crate::server) const FEATURE: &Feature = &Feature::new(
    &[Route::new(Method::GetPrompt, get), Route::new(Method::ListPrompts, |it| it.list(LIST))],
    &Form { opening: template!(r#"<result>"messages":["#), wrap: wrap_any, ..Form::TOOL },
);

pub(super) const UNKNOWN: &Wording = wording!(INVALID_PARAMS, "unknown prompt: <quote>");

const COMPLAINT: &Part = &Part::new(
    template!(r#"<head>"error":{"code":-32602,"message":"<body>"}}"#),
    |context, json| context.put_complaint(json),
);

const LIST: &List =
    &List { key: "prompts", purpose: Purpose::Prompt, shows: |_, _| true, put_members };

const MEMBERS: &[Member] = &[
    Member::new(Prompt, "name", Property::Name),
    Member::new(Prompt, "title", Property::Title),
    Member::new(Prompt, "description", Property::Description),
    Member::new(Prompt, "icons", Property::Icons),
];

fn put_members(prompt: &Entry<'_>, json: &mut Writer<'_>) {
    MEMBERS.iter().for_each(|member| member.put(prompt, json));
    json.put_framing(br#","arguments":["#);
    prompt.params().for_each(|param| {
        json.put_comma();
        json.put(br#"{"name":"#);
        json.put_quoted(param.name);
        json.put_unless_empty("description", param.description);
        json.put_key("required");
        json.put(if param.is_required() { b"true}" } else { b"false}" });
    });
    json.put_byte(b']');
}

fn get(dispatch: &mut Dispatch<'_, '_, '_>) {
    let (name, prompt) = dispatch.read_call(Purpose::Prompt);
    let Some(prompt) = prompt else { return dispatch.refuse(UNKNOWN, name) };
    dispatch.assign(prompt);
    dispatch.check_arguments(COMPLAINT);
}
