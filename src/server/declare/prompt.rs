//! The declaration of a prompt.

use super::label::{Label, labelled};
use super::table::{Catalog, Row};
use crate::server::call::Handler;
use crate::server::params::{Param, Params, Signature};
use crate::server::state::{Declaration, Property};

/// One prompt. Each item that its handler adds is a message. [`prompt!`](crate::server::prompt) makes one
/// with typed arguments.
pub struct Prompt<'a, S = ()> {
    label: Label<'a>,
    signature: Signature<'a>,
    handler: Handler<S>,
}

labelled!(Prompt, label);

impl<'a, S> Prompt<'a, S> {
    /// A prompt that has no parameters yet.
    pub const fn new(name: &'a str, description: &'a str, handler: Handler<S>) -> Self {
        Self { label: Label::new(name, description), signature: Signature::EMPTY, handler }
    }

    /// The parameters, all strings, which are checked before the handler runs.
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
}

impl<'a, S> Row<'a, S> for Prompt<'a, S> {
    fn of_catalog(catalog: &'a dyn Catalog<S>, index: usize) -> Option<Self> {
        catalog.prompt(index)
    }

    fn declaration(&self, property: Property) -> Declaration<'a> {
        match property {
            Property::Params => Declaration::Params(self.signature),
            _ => self.label.declaration(property),
        }
    }

    fn handler(&self) -> Handler<S> {
        self.handler
    }
}
