//! `tools/list` and `tools/call`.

use super::{Dispatch, Feature, Route};
use crate::error::Result;
use crate::json::{Value, Writer};
use crate::mcp::revisions_of::Owner::Tool;
use crate::mcp::{Method, Revisions};
use crate::server::output::{Form, List, Member, Part};
use crate::server::params::Param;
use crate::server::state::{Declaration, Entry, Property};
use crate::session::{Purpose, wording};

pub(in crate::server) const FEATURE: &Feature = &Feature::new(
    &[Route::new(Method::CallTool, call), Route::new(Method::ListTools, |it| it.list(LIST))],
    &Form::TOOL,
);

/// A bad argument is a result, so that the model sees it and can correct itself.
pub(in crate::server) const COMPLAINT: &Part =
    &Part::TOOL_ERROR.with_body(|context, json| context.put_complaint(json));

const LIST: &List = &List {
    key: "tools",
    purpose: Purpose::Tool,
    shows: |entry, state| state.subscribers.shows_tool(entry.target.index),
    put_members,
};

const MEMBERS: &[Member] = &[
    Member::new(Tool, "name", Property::Name),
    Member::new(Tool, "title", Property::Title),
    Member::new(Tool, "description", Property::Description),
    Member::new(Tool, "icons", Property::Icons),
    Member::new(Tool, "annotations", Property::Annotations),
    Member::new(Tool, "outputSchema", Property::OutputSchema),
    Member::new(Tool, "_meta", Property::Meta),
    Member::new(Tool, "inputSchema", Property::InputSchema),
    Member::new(Tool, "inputSchema", Property::Params),
];

fn put_members(tool: &Entry<'_>, json: &mut Writer<'_>) {
    for member in MEMBERS {
        let has_place = match member.property {
            // Until 2026-07-28, a structured result could only be an object.
            Property::OutputSchema => match tool.get(Property::OutputSchema) {
                Declaration::Json(schema) if !json.has(Revisions::STATELESS) => {
                    !matches!(describes_object(schema), Ok(false))
                }
                _ => true,
            },
            Property::Params => !tool.has(Property::InputSchema),
            _ => true,
        };
        if has_place {
            member.put(tool, json);
        }
    }
}

pub(in crate::server) fn describes_object(schema: &str) -> Result<bool> {
    Ok(Value::parse(schema)?.member("type").spells("object"))
}

fn call(dispatch: &mut Dispatch<'_, '_, '_>) {
    let (name, tool) = dispatch.read_call(Purpose::Tool);
    let Some(tool) = tool.filter(|tool| dispatch.state.subscribers.shows_tool(tool.index)) else {
        return dispatch.refuse(wording!(INVALID_PARAMS, "unknown tool: <quote>"), name);
    };
    dispatch.assign(tool);
    // A raw schema may ask for arguments that no parameter names.
    if dispatch.info.subject.entry.has(Property::InputSchema) && has_lost_argument(dispatch) {
        dispatch.refuse_as_too_long();
    }
    dispatch.check_arguments(COMPLAINT);
}

/// Whether an argument has been dropped from the line, and not streamed.
fn has_lost_argument(dispatch: &Dispatch<'_, '_, '_>) -> bool {
    let params = dispatch.info.subject.entry.params();
    let mut children = dispatch.info.arguments.as_value().children();
    while let Some(name) = children.next() {
        let mut streams =
            |param: &Param<'_>| param.streamed_as().is_some() && name.spells(param.name);
        if children.next().and_then(Value::stub).is_some()
            && params.position(&mut streams).is_none()
        {
            return true;
        }
    }
    false
}
