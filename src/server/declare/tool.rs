//! The declaration of a tool.

use super::label::{Label, labelled};
#[cfg(feature = "schemars")]
use super::schemars::{self, Derive};
use super::table::{Catalog, Row};
use crate::json::ToJson;
use crate::server::call::Handler;
use crate::server::params::{Param, Params, Signature};
use crate::server::state::{Declaration, Property};
use crate::session::Shared;

/// One tool. [`tool!`](crate::server::tool) makes one with typed arguments.
pub struct Tool<'a, S = ()> {
    label: Label<'a>,
    signature: Signature<'a>,
    input_schema: &'a str,
    output_schema: Declaration<'a>,
    annotations: Option<Shared<'a>>,
    meta: Option<Shared<'a>>,
    handler: Handler<S>,
    #[cfg(feature = "schemars")]
    derived_input: Option<Derive>,
    #[cfg(feature = "schemars")]
    derived_output: Option<Derive>,
}

labelled!(Tool, label);

impl<'a, S> Tool<'a, S> {
    /// A tool that has no parameters yet.
    pub const fn new(name: &'a str, description: &'a str, handler: Handler<S>) -> Self {
        Self {
            label: Label::new(name, description),
            signature: Signature::EMPTY,
            input_schema: "",
            output_schema: Declaration::None,
            annotations: None,
            meta: None,
            handler,
            #[cfg(feature = "schemars")]
            derived_input: None,
            #[cfg(feature = "schemars")]
            derived_output: None,
        }
    }

    /// Sets the parameters, from which the `inputSchema` is made, and against which the arguments
    /// are checked before the handler runs. Arguments that are not declared are ignored.
    #[must_use]
    pub const fn params(mut self, params: &'a [Param<'a>]) -> Self {
        self.signature = Signature::Slice(params);
        self
    }

    /// [`params`](Self::params), from a table that is not a slice.
    #[must_use]
    pub const fn params_from(mut self, params: &'a dyn Params) -> Self {
        self.signature = Signature::Table(params);
        self
    }

    /// Publishes this JSON Schema as the `inputSchema`, in place of the one made from the
    /// parameters. Arguments are still checked only against the parameters, so the handler must
    /// check anything more that the schema asks.
    #[must_use]
    pub const fn input_schema(mut self, json: &'a str) -> Self {
        self.input_schema = json;
        self
    }

    /// The JSON Schema of the [structured](crate::server::Call::structured) result, which every
    /// success must then have.
    #[must_use]
    pub const fn output_schema(mut self, json: &'a str) -> Self {
        self.output_schema = Declaration::json(json);
        self
    }

    /// [`output_schema`](Self::output_schema), for an object with these members, such as those of
    /// a [`record!`](crate::server::record).
    #[must_use]
    pub const fn output(mut self, members: &'a [Param<'a>]) -> Self {
        self.output_schema = Declaration::Params(Signature::Slice(members));
        self
    }

    /// Hints such as `readOnlyHint`, from 2025-03-26 on.
    #[must_use]
    pub const fn annotations(mut self, annotations: &'a (dyn ToJson + Sync)) -> Self {
        self.annotations = Some(annotations);
        self
    }

    /// The tool's `_meta`, from 2025-06-18 on.
    #[must_use]
    pub const fn meta(mut self, meta: &'a (dyn ToJson + Sync)) -> Self {
        self.meta = Some(meta);
        self
    }
}

/// Schemas from your own types. Each takes the place of a schema that was given as text.
#[cfg(feature = "schemars")]
impl<S> Tool<'_, S> {
    /// [`input_schema`](Self::input_schema), as schemars derives it for the struct `T`. The handler
    /// reads its [arguments](crate::server::Call::arguments) as a `T`, and that is their only check.
    /// [`tool!`](crate::server::tool) does both for a parameter that is written `..name: T`.
    #[must_use]
    pub const fn input_schema_of<T: ::schemars::JsonSchema + 'static>(mut self) -> Self {
        self.derived_input = Some(schemars::input_schema::<T>);
        self
    }

    /// [`output_schema`](Self::output_schema), as schemars derives it for `T`.
    #[must_use]
    pub const fn output_schema_of<T: ::schemars::JsonSchema + 'static>(mut self) -> Self {
        self.derived_output = Some(schemars::output_schema::<T>);
        self
    }
}

impl<'a, S> Row<'a, S> for Tool<'a, S> {
    fn of_catalog(catalog: &'a dyn Catalog<S>, index: usize) -> Option<Self> {
        catalog.tool(index)
    }

    fn declaration(&self, property: Property) -> Declaration<'a> {
        #[cfg(feature = "schemars")]
        if let (Property::InputSchema, Some(derive), _)
        | (Property::OutputSchema, _, Some(derive)) =
            (property, self.derived_input, self.derived_output)
        {
            return Declaration::Json(derive());
        }
        match property {
            Property::Params => Declaration::Params(self.signature),
            Property::InputSchema => Declaration::json(self.input_schema),
            Property::OutputSchema => self.output_schema,
            Property::Annotations => Declaration::value(self.annotations),
            Property::Meta => Declaration::value(self.meta),
            _ => self.label.declaration(property),
        }
    }

    fn handler(&self) -> Handler<S> {
        self.handler
    }
}
