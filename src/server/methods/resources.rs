//! `resources/list`, `resources/templates/list` and `resources/read`.

use super::{Dispatch, Feature, Route};
use crate::json::{self, Field, Str, Writer};
use crate::mcp::Method;
use crate::mcp::revisions_of::Owner::{Resource, ResourceTemplate};
use crate::server::call::{ResourceHooks, unknown_resource};
use crate::server::output::{Form, List, Member, wrap_any};
use crate::server::state::{Entry, Property};
use crate::server::uri_template;
use crate::session::Purpose;
use crate::session::template::template;

pub(in crate::server) const FEATURE: &Feature = &Feature {
    routes: &[
        Route::new(Method::ReadResource, read),
        Route::new(Method::ListResources, |dispatch| dispatch.list(RESOURCES)),
        Route::new(Method::ListResourceTemplates, |dispatch| dispatch.list(TEMPLATES)),
    ],
    form: &Form {
        opening: template!(r#"<result>"contents":["#),
        closing: template!("<result-type><ttl><scope><meta>}}"),
        wrap: wrap_any,
        ..Form::TOOL
    },
    resource: Some(ResourceHooks::ALL),
};

pub(super) const URI: &Field = &Field::required("uri", json::Form::STRING);

const RESOURCES: &List = &List {
    key: "resources",
    purpose: Purpose::Resource,
    shows: |entry, _| entry.has(Property::Uri),
    put_members,
};

const TEMPLATES: &List = &List {
    key: "resourceTemplates",
    shows: |entry, _| entry.has(Property::UriTemplate),
    ..*RESOURCES
};

const MEMBERS: &[Member] = &[
    Member::new(Resource, "name", Property::Name),
    Member::new(Resource, "title", Property::Title),
    Member::new(Resource, "description", Property::Description),
    Member::new(Resource, "icons", Property::Icons),
    Member::new(Resource, "uri", Property::Uri),
    Member::new(ResourceTemplate, "uriTemplate", Property::UriTemplate),
    Member::new(Resource, "mimeType", Property::MimeType),
    Member::new(Resource, "size", Property::Contents),
    Member::new(Resource, "annotations", Property::Annotations),
    Member::new(Resource, "_meta", Property::Meta),
];

fn put_members(resource: &Entry<'_>, json: &mut Writer<'_>) {
    MEMBERS.iter().for_each(|member| member.put(resource, json));
}

/// How closely a resource must fit a URI. Each is tried on the whole table before the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    Fixed,
    Template,
    TemplateWithEmptyValues,
}

fn fits(resource: &Entry<'_>, uri: Str<'_>, fit: Fit) -> bool {
    if fit == Fit::Fixed {
        return resource.says(Property::Uri, uri);
    }
    let (template, allows_empty) = (resource.text(Property::UriTemplate), fit != Fit::Template);
    template.and_then(|template| uri_template::capture(template, uri, "", allows_empty)).is_some()
}

fn read(dispatch: &mut Dispatch<'_, '_, '_>) {
    let quoted = dispatch.read(URI);
    let (uri, offer) = (Str::inside(quoted), dispatch.state.offer);
    let resource = [Fit::Fixed, Fit::Template, Fit::TemplateWithEmptyValues]
        .iter()
        .find_map(|&fit| offer.find(Purpose::Resource, |resource| fits(resource, uri, fit)));
    let Some(resource) = resource else {
        return dispatch.refuse(unknown_resource(dispatch.revision()), quoted);
    };
    dispatch.info.subject.text = uri;
    dispatch.assign(resource);
}
