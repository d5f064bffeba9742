//! `tools/list` and `tools/call`.

use super::job::Scene;
use super::label::{Label, Shared, labelled};
use super::list::{ENTRY_DEPTH, Listing};
use super::param::Signature;
use super::service::{Feature, LIST_NEWS, Offer, Table};
use super::turn::{Routed, Turn};
use super::{Catalog, Handler, Param, Params, Service};
use crate::error::{Result, error};
use crate::json::{Object, ToJson, Value, Writer};
use crate::mcp::{Method, Revision};
use crate::session::{Capabilities, Purpose, Wording};

/// One tool. [`tool!`](super::tool) makes one with typed arguments.
pub struct Tool<'a, S = ()> {
    pub(super) label: Label<'a>,
    pub(super) signature: Signature<'a>,
    input_schema: &'a str,
    pub(super) output_schema: &'a str,
    annotations: Option<Shared<'a>>,
    meta: Option<Shared<'a>>,
    handler: Handler<S>,
}

labelled!(Tool);

impl<'a, S> Tool<'a, S> {
    /// A tool that has no parameters yet.
    #[inline(always)]
    pub const fn new(name: &'a str, description: &'a str, handler: Handler<S>) -> Self {
        Self {
            label: Label::new(name, description),
            signature: Signature::EMPTY,
            input_schema: "",
            output_schema: "",
            annotations: None,
            meta: None,
            handler,
        }
    }

    /// The parameters, which give the `inputSchema` and are checked before the handler runs.
    /// Arguments that are not declared are passed over.
    #[must_use]
    #[inline(always)]
    pub const fn params(mut self, params: &'a [Param<'a>]) -> Self {
        self.signature = Signature::Slice(params);
        self
    }

    /// [`params`](Self::params), from a table that is not a slice.
    #[must_use]
    #[inline(always)]
    pub const fn params_from(mut self, params: &'a dyn Params) -> Self {
        self.signature = Signature::Table(params);
        self
    }

    /// Shows this JSON Schema in place of the one that the parameters yield. What it asks beyond
    /// them is for the handler to check.
    #[must_use]
    #[inline(always)]
    pub const fn input_schema(mut self, json: &'a str) -> Self {
        self.input_schema = json;
        self
    }

    /// The JSON Schema of the [structured](super::Call::structured) result, which every success
    /// must then have.
    #[must_use]
    #[inline(always)]
    pub const fn output_schema(mut self, json: &'a str) -> Self {
        self.output_schema = json;
        self
    }

    /// Hints such as `readOnlyHint`, from 2025-03-26 on.
    #[must_use]
    #[inline(always)]
    pub const fn annotations(mut self, annotations: &'a (dyn ToJson + Sync)) -> Self {
        self.annotations = Some(annotations);
        self
    }

    /// The tool's `_meta`, from 2025-06-18 on.
    #[must_use]
    #[inline(always)]
    pub const fn meta(mut self, meta: &'a (dyn ToJson + Sync)) -> Self {
        self.meta = Some(meta);
        self
    }

    pub(super) fn check(&self) -> Result {
        if !self.input_schema.is_empty() && !describes_object(self.input_schema)? {
            return Err(error!(InvalidValue, "an input schema must have the type \"object\""));
        }
        if !self.output_schema.is_empty() {
            Value::parse(self.output_schema)?.read::<Object<'_>>()?;
        }
        self.signature.check()
    }

    /// Opens the tool's entry in a list, and gives the parameters whose schema is still missing.
    fn put_opening(&self, json: &mut Writer<'_>) -> Option<Signature<'a>> {
        self.label.put_opening(json, ENTRY_DEPTH);
        if json.is_since(Revision::V2025_03_26) {
            json.put_optional("annotations", self.annotations, ENTRY_DEPTH);
        }
        if json.is_since(Revision::V2025_06_18) {
            // Until 2026-07-28, a structured result could only be an object.
            if !self.output_schema.is_empty()
                && (json.is_since(Revision::V2026_07_28)
                    || !matches!(describes_object(self.output_schema), Ok(false)))
            {
                json.put_key("outputSchema");
                json.put_raw(self.output_schema, ENTRY_DEPTH);
            }
            json.put_optional("_meta", self.meta, ENTRY_DEPTH);
        }
        json.put_key("inputSchema");
        if self.input_schema.is_empty() {
            return Some(self.signature);
        }
        json.put_raw(self.input_schema, ENTRY_DEPTH);
        None
    }
}

fn describes_object(schema: &str) -> Result<bool> {
    Ok(Value::parse(schema)?.member("type").spells("object"))
}

impl<'a, S> Service<'a, S> {
    /// Offers these tools.
    #[must_use]
    pub const fn tools(mut self, tools: &'a [Tool<'a, S>]) -> Self {
        self.tools = Table::Slice(tools);
        self.offering(Feature::Tools, Capabilities::TOOLS, const { &offer() })
    }

    /// Offers a catalog's tools.
    #[must_use]
    pub const fn tools_from(mut self, catalog: &'a dyn Catalog<S>) -> Self {
        self.tools = Table::Catalog(catalog);
        self.offering(Feature::Tools, Capabilities::TOOLS, const { &offer() })
    }
}

const fn offer<S>() -> Offer<S> {
    Offer::new("tools", LIST_NEWS, route)
}

fn route<S>(turn: &mut Turn<'_, '_, S>) -> Routed {
    if turn.is(Method::CallTool) {
        call(turn)
    } else if turn.is(Method::ListTools) {
        turn.list(|| Listing {
            key: "tools",
            shows: |desk, index| desk.service.tool(index).map(|_| desk.watchers.is_enabled(index)),
            put,
        })
    } else {
        Ok(false)
    }
}

fn put<S>(service: &Service<'_, S>, index: usize, json: &mut Writer<'_>) {
    if let Some(signature) = service.with_tool(index, |tool| tool.put_opening(json)) {
        signature.put_schema(json);
    }
    json.put_closing();
}

fn call<S>(turn: &mut Turn<'_, '_, S>) -> Routed {
    const UNKNOWN: &Wording = &Wording::invalid_params("unknown tool: ");
    let (service, Some(name)) = (turn.desk.service, turn.read_name_and_arguments()) else {
        return Ok(true);
    };
    let index = service.tool_named(name).filter(|&index| turn.desk.watchers.is_enabled(index));
    let Some(index) = index else { return turn.refuse_unknown(UNKNOWN, name) };
    let Some(tool) = &service.tool(index) else { return Ok(false) };
    // A raw schema may ask for arguments that no parameter names.
    if !tool.input_schema.is_empty() && has_lost_argument(turn.brief.arguments, tool.signature) {
        return Err(error!(Spilled, ""));
    }
    turn.assign(Purpose::Tool, index, tool.handler);
    turn.expect(tool.signature, render_complaint)
}

/// Whether an argument has been dropped from the line, and not streamed.
#[inline(never)]
fn has_lost_argument(arguments: Object<'_>, signature: Signature<'_>) -> bool {
    let mut children = arguments.as_value().children();
    while let Some(name) = children.next() {
        let mut streams = |param: &Param<'_>| param.streamed.is_some() && name.spells(param.name);
        if children.next().and_then(Value::stub).is_some()
            && signature.position(&mut streams).is_none()
        {
            return true;
        }
    }
    false
}

/// A bad argument is a result, so that the model sees it and can correct itself.
fn render_complaint<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    scene.put_tool_error(json, |scene, json| {
        let (service, index) = (scene.desk.service, scene.job().entry);
        if let Some(signature) = service.with_tool(index, |tool| Some(tool.signature)) {
            scene.put_complaint(json, signature);
        }
    });
}
