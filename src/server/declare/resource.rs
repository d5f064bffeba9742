//! The declaration of a resource.

use super::label::{Label, labelled};
use super::table::{Catalog, Row};
use crate::error::Result;
use crate::json::{Streamed, ToJson};
use crate::server::call::{Call, Handler};
use crate::server::state::{Declaration, Property};
use crate::session::Shared;

/// One resource, or a template that stands for many.
pub struct Resource<'a, S = ()> {
    label: Label<'a>,
    uri: &'a str,
    is_template: bool,
    mime_type: &'a str,
    annotations: Option<Shared<'a>>,
    meta: Option<Shared<'a>>,
    constant: Option<(Streamed, &'static [u8])>,
    handler: Handler<S>,
}

labelled!(Resource, label);

impl<'a, S> Resource<'a, S> {
    /// A resource whose handler gives its contents.
    pub const fn new(uri: &'a str, name: &'a str, handler: Handler<S>) -> Self {
        Self {
            label: Label::new(name, ""),
            uri,
            is_template: false,
            mime_type: "",
            annotations: None,
            meta: None,
            constant: None,
            handler,
        }
    }

    /// A resource that is constant text, of any length.
    pub const fn text(uri: &'a str, name: &'a str, text: &'static str) -> Self {
        Self {
            constant: Some((Streamed::Text, text.as_bytes())),
            ..Self::new(uri, name, read_constant)
        }
    }

    /// A resource that is constant bytes, of any length.
    pub const fn blob(uri: &'a str, name: &'a str, bytes: &'static [u8]) -> Self {
        Self { constant: Some((Streamed::Base64, bytes)), ..Self::new(uri, name, read_constant) }
    }

    /// A family of resources. In `template`, `{name}` matches any characters other than `/`, `?`
    /// and `#`, and `{+name}` matches any at all; the handler reads them with
    /// [`variable`](Call::variable). A fixed resource wins over a template, a match in which no
    /// value is empty over one in which some are, and an earlier template over a later one.
    pub const fn template(template: &'a str, name: &'a str, handler: Handler<S>) -> Self {
        Self { is_template: true, ..Self::new(template, name, handler) }
    }

    /// Tells the model what the resource holds.
    #[must_use]
    pub const fn description(mut self, description: &'a str) -> Self {
        self.label.description = description;
        self
    }

    /// The type that lists show, and that text contents carry.
    #[must_use]
    pub const fn mime_type(mut self, mime_type: &'a str) -> Self {
        self.mime_type = mime_type;
        self
    }

    /// Its audience, priority and time of last change.
    #[must_use]
    pub const fn annotations(mut self, annotations: &'a (dyn ToJson + Sync)) -> Self {
        self.annotations = Some(annotations);
        self
    }

    /// The resource's `_meta`, from 2025-06-18 on.
    #[must_use]
    pub const fn meta(mut self, meta: &'a (dyn ToJson + Sync)) -> Self {
        self.meta = Some(meta);
        self
    }
}

fn read_constant<S>(_: &mut S, call: &mut Call<'_, S>) -> Result {
    call.stream_constant()
}

impl<'a, S> Row<'a, S> for Resource<'a, S> {
    fn of_catalog(catalog: &'a dyn Catalog<S>, index: usize) -> Option<Self> {
        catalog.resource(index)
    }

    fn declaration(&self, property: Property) -> Declaration<'a> {
        match (property, self.constant) {
            (Property::Uri, _) if !self.is_template => Declaration::Text(self.uri),
            (Property::UriTemplate, _) if self.is_template => Declaration::Text(self.uri),
            (Property::MimeType, _) => Declaration::text(self.mime_type),
            (Property::Annotations, _) => Declaration::value(self.annotations),
            (Property::Meta, _) => Declaration::value(self.meta),
            (Property::Contents, Some((form, bytes))) => Declaration::Contents(form, bytes),
            _ => self.label.declaration(property),
        }
    }

    fn handler(&self) -> Handler<S> {
        self.handler
    }
}
