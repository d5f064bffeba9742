//! One tool, resource or prompt, as the crate lists it.

use mcpline::json::{Raw, ToJson, Writer};
use mcpline::server::{Handler, Param, Params, Prompt, Resource, Service, Tool};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::dump;

/// What a function serves. Each kind has a table of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Tool,
    Resource,
    Prompt,
    Completion,
}

impl Kind {
    pub fn named(name: &str) -> PyResult<Self> {
        match name {
            "tool" => Ok(Self::Tool),
            "resource" => Ok(Self::Resource),
            "prompt" => Ok(Self::Prompt),
            "completion" => Ok(Self::Completion),
            _ => Err(PyValueError::new_err(format!("{name:?} is nothing that a server offers"))),
        }
    }
}

/// The JSON of an attribute. It is empty where the attribute is `None`.
pub struct JsonText(String);

impl JsonText {
    pub fn of(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(if value.is_none() { String::new() } else { dump::to_string(value)? }))
    }

    /// Gives the JSON to one of `target`'s setters, if there is any.
    pub fn set<'a, T>(&'a self, target: T, setter: fn(T, &'a (dyn ToJson + Sync)) -> T) -> T {
        if self.0.is_empty() { target } else { setter(target, self) }
    }
}

impl ToJson for JsonText {
    fn to_json(&self, json: &mut Writer<'_>) {
        Raw(&self.0).to_json(json);
    }
}

/// A copy of the attributes of an `Entry` in `_server/entry.py`.
#[derive(FromPyObject)]
struct Attributes {
    name: String,
    title: String,
    description: String,
    uri: String,
    mime_type: String,
    #[pyo3(from_py_with = JsonText::of)]
    input_schema: JsonText,
    #[pyo3(from_py_with = JsonText::of)]
    output_schema: JsonText,
    #[pyo3(from_py_with = JsonText::of)]
    annotations: JsonText,
    #[pyo3(from_py_with = JsonText::of)]
    icons: JsonText,
    #[pyo3(from_py_with = JsonText::of)]
    meta: JsonText,
    /// The name and description of each of a prompt's parameters, and whether it is required.
    params: Vec<(String, String, bool)>,
}

/// All that the engine knows of an entry. It never changes, so the crate can borrow from it.
#[pyclass(frozen, module = "mcpline._native")]
pub struct Declaration {
    pub kind: Kind,
    attributes: Attributes,
    /// The names of a template's variables.
    pub variables: Vec<String>,
    /// Whether the function runs on a thread or as a task, and so cannot answer at once.
    pub is_deferred: bool,
    /// Whether the function has a `Call` parameter, which tells it about the request.
    pub takes_call: bool,
}

#[pymethods]
impl Declaration {
    /// Raises if the crate would refuse the entry, so that a mistake shows where it is declared.
    #[new]
    fn new(entry: &Bound<'_, PyAny>) -> PyResult<Self> {
        let this = Self {
            kind: Kind::named(entry.getattr("kind")?.extract()?)?,
            attributes: entry.extract()?,
            variables: entry.getattr("variables")?.extract()?,
            is_deferred: entry.getattr("is_deferred")?.extract()?,
            takes_call: entry.getattr("takes_call")?.extract()?,
        };
        this.check()?;
        Ok(this)
    }
}

impl Declaration {
    /// Python checks the arguments, since they may have types that the crate does not know.
    pub fn tool<S>(&self, handler: Handler<S>) -> Tool<'_, S> {
        let it = &self.attributes;
        let tool = Tool::new(&it.name, &it.description, handler)
            .title(&it.title)
            .input_schema(&it.input_schema.0)
            .output_schema(&it.output_schema.0);
        let tool = it.annotations.set(tool, Tool::annotations);
        it.meta.set(it.icons.set(tool, Tool::icons), Tool::meta)
    }

    pub fn resource<S>(&self, handler: Handler<S>) -> Resource<'_, S> {
        let it = &self.attributes;
        let make = if it.uri.contains('{') { Resource::template } else { Resource::new };
        let resource = make(&it.uri, &it.name, handler)
            .title(&it.title)
            .description(&it.description)
            .mime_type(&it.mime_type);
        let resource = it.annotations.set(resource, Resource::annotations);
        it.meta.set(it.icons.set(resource, Resource::icons), Resource::meta)
    }

    pub fn prompt<S>(&self, handler: Handler<S>) -> Prompt<'_, S> {
        let it = &self.attributes;
        let prompt = Prompt::new(&it.name, &it.description, handler);
        it.icons.set(prompt.title(&it.title).params_from(it), Prompt::icons)
    }

    fn check(&self) -> PyResult<()> {
        let unused: Handler = |_, _| Ok(());
        let (tools, resources, prompts) =
            ([self.tool(unused)], [self.resource(unused)], [self.prompt(unused)]);
        let service = Service::new("", "");
        let service = match self.kind {
            Kind::Tool => service.tools(&tools),
            Kind::Resource => service.resources(&resources),
            Kind::Prompt => service.prompts(&prompts),
            Kind::Completion => service,
        };
        service.check().map_err(|(name, error)| PyValueError::new_err(format!("{name}: {error}")))
    }
}

impl Params for Attributes {
    fn param(&self, index: usize) -> Option<Param<'_>> {
        let (name, description, is_required) = self.params.get(index)?;
        let param = Param::string(name).description(description);
        Some(if *is_required { param } else { param.optional() })
    }
}
