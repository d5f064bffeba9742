//! `prompts/list` and `prompts/get`.

use super::frame::Frame;
use super::job::Scene;
use super::label::{Label, labelled};
use super::list::{ENTRY_DEPTH, Listing};
use super::param::{Presence, Signature};
use super::service::{Feature, LIST_NEWS, Offer, Table};
use super::turn::{Routed, Turn};
use super::{Catalog, Handler, Param, Params, Service};
use crate::error::{Result, error};
use crate::json::Writer;
use crate::mcp::Method;
use crate::session::{Capabilities, Purpose, Wording, put_response_head};

/// One prompt. Each item that its handler adds is a message. [`prompt!`](super::prompt) makes one
/// with typed arguments.
pub struct Prompt<'a, S = ()> {
    pub(super) label: Label<'a>,
    pub(super) signature: Signature<'a>,
    handler: Handler<S>,
}

labelled!(Prompt);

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

    pub(super) fn check(&self) -> Result {
        let is_string =
            |it: Param<'_>| it.of.name == "string" && it.items.is_none() && it.streamed.is_none();
        if !self.signature.iter().all(is_string) {
            return Err(error!(WrongType, "a prompt's parameters must be plain strings"));
        }
        self.signature.check()
    }

    fn put(&self, json: &mut Writer<'_>) {
        self.label.put_opening(json, ENTRY_DEPTH);
        json.put(br#","arguments":["#);
        for (index, param) in self.signature.iter().enumerate() {
            json.put(if index > 0 { b"," } else { b"" });
            Label::new(param.name, param.description).put_opening(json, ENTRY_DEPTH + 2);
            json.put_key("required");
            json.put(if param.presence == Presence::Required { b"true}" } else { b"false}" });
        }
        json.put(b"]}");
    }
}

impl<'a, S> Service<'a, S> {
    /// Offers these prompts.
    #[must_use]
    pub const fn prompts(mut self, prompts: &'a [Prompt<'a, S>]) -> Self {
        (self.prompts, self.frame_of) = (Table::Slice(prompts), Frame::of);
        self.offering(Feature::Prompts, Capabilities::PROMPTS, const { &offer() })
    }

    /// Offers a catalog's prompts.
    #[must_use]
    pub const fn prompts_from(mut self, catalog: &'a dyn Catalog<S>) -> Self {
        (self.prompts, self.frame_of) = (Table::Catalog(catalog), Frame::of);
        self.offering(Feature::Prompts, Capabilities::PROMPTS, const { &offer() })
    }
}

pub(super) const UNKNOWN: &Wording = &Wording::invalid_params("unknown prompt: ");

const fn offer<S>() -> Offer<S> {
    Offer::new("prompts", LIST_NEWS, route)
}

fn route<S>(turn: &mut Turn<'_, '_, S>) -> Routed {
    if turn.is(Method::GetPrompt) {
        let Some(name) = turn.read_name_and_arguments() else { return Ok(true) };
        let Some((index, prompt)) = turn.desk.service.prompt_named(name) else {
            return turn.refuse_unknown(UNKNOWN, name);
        };
        turn.assign(Purpose::Prompt, index, prompt.handler);
        turn.expect(prompt.signature, render_complaint)
    } else if turn.is(Method::ListPrompts) {
        turn.list(|| Listing {
            key: "prompts",
            shows: |desk, index| desk.service.prompt(index).map(|_| true),
            put: |service, index, json| _ = service.prompt(index).map(|prompt| prompt.put(json)),
        })
    } else {
        Ok(false)
    }
}

fn render_complaint<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    put_response_head(json, scene.id());
    json.put(br#""error":{"code":-32602,"message":""#);
    scene.put_complaint(json, scene.desk.service.signature(Purpose::Prompt, scene.job().entry));
    json.put(b"\"}}");
}
