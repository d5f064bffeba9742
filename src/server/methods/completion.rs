//! `completion/complete`.

use super::{Dispatch, Feature, NAME, Route, prompts, resources};
use crate::json::{self, Field, Object, Str, Writer};
use crate::mcp::Method;
use crate::server::call::Exchange;
use crate::server::output::{Draft, Form, wrap_any};
use crate::server::state::Property;
use crate::session::template::template;
use crate::session::{Purpose, Target, wording};

pub(in crate::server) const FEATURE: &Feature = &Feature::new(
    &[Route::new(Method::Complete, complete)],
    &Form {
        opening: template!(r#"<result>"completion":{"values":["#),
        wrap: wrap_any,
        after_items: Some(put_total),
        ..Form::TOOL
    },
);

const REFERENCE: &Field = &Field::required("ref", json::Form::OBJECT);
const ARGUMENT: &Field = &Field::required("argument", json::Form::OBJECT);
const VALUE: &Field = &Field::required("value", json::Form::STRING);
const TYPE: &Field = &Field::required("type", json::Form::STRING);

fn put_total(draft: &Draft, json: &mut Writer<'_>) {
    json.put_key("total");
    json.put_unsigned(draft.items.into());
    json.put(if draft.items > Exchange::MOST_COMPLETIONS { br#","hasMore":true}"# } else { b"}" });
}

fn complete(dispatch: &mut Dispatch<'_, '_, '_>) {
    let (reference, argument) = (dispatch.read(REFERENCE), dispatch.read(ARGUMENT));
    let (plan, offer) = (&mut dispatch.info.plan, dispatch.state.offer);
    plan.read(argument, NAME);
    plan.read(argument, VALUE);

    let kind = plan.read(reference, TYPE);
    let (subject, entry, unknown) = if kind.spells("ref/prompt") {
        let name = plan.read(reference, NAME);
        (name, offer.named(Purpose::Prompt, Str::inside(name)), prompts::UNKNOWN)
    } else if kind.spells("ref/resource") {
        let uri = plan.read(reference, resources::URI);
        let resource = offer.find(Purpose::Resource, |it| {
            it.says(Property::UriTemplate, Str::inside(uri))
                || it.says(Property::Uri, Str::inside(uri))
        });
        (uri, resource, wording!(INVALID_PARAMS, "unknown template: <quote>"))
    } else {
        (kind, None, wording!(INVALID_PARAMS, "unknown type of ref: <quote>"))
    };
    let Some(Target { index, .. }) = entry else { return dispatch.refuse(unknown, subject) };
    dispatch.info.arguments = Object::or_empty(argument);
    dispatch.info.subject.text = Str::inside(subject);
    dispatch.assign(Target { purpose: Purpose::Completion, index });
}
