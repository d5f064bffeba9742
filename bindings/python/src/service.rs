//! Turns what Python has declared into the crate's tables.

use mcpline::json::Raw;
use mcpline::server::{Param, Prompt, Resource, Service, Tool};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use self_cell::self_cell;

use crate::dump;
use crate::reply::{State, handle_prompt, handle_resource, handle_tool, listen};

/// A tool, resource or prompt; see `Entry` in `_server/entry.py`.
#[derive(FromPyObject)]
pub struct Entry {
    pub kind: String,
    name: String,
    title: String,
    description: String,
    uri: String,
    mime_type: String,
    #[pyo3(from_py_with = json_or_empty)]
    input_schema: String,
    #[pyo3(from_py_with = json_or_empty)]
    output_schema: String,
    #[pyo3(from_py_with = json_or_empty)]
    annotations: String,
    /// The name and description of each parameter, and whether it is required.
    params: Vec<(String, String, bool)>,
}

fn json_or_empty(value: &Bound<'_, PyAny>) -> PyResult<String> {
    if value.is_none() { Ok(String::new()) } else { dump::to_string(value) }
}

#[derive(Default)]
pub struct Declarations {
    pub name: String,
    pub version: String,
    pub title: String,
    pub instructions: String,
    pub entries: Vec<Entry>,
}

/// What the tables borrow, for each entry.
type Parts<'a> = Vec<(Vec<Param<'a>>, Raw<'a>)>;

self_cell!(
    struct WithParts {
        owner: Declarations,
        #[covariant]
        dependent: Parts,
    }
);

#[derive(Default)]
struct Tables<'a> {
    tools: Vec<Tool<'a, State>>,
    resources: Vec<Resource<'a, State>>,
    prompts: Vec<Prompt<'a, State>>,
}

self_cell!(
    struct WithTables {
        owner: WithParts,
        #[covariant]
        dependent: Tables,
    }
);

type Borrowing<'a> = Service<'a, State>;

self_cell!(
    struct WithService {
        owner: WithTables,
        #[covariant]
        dependent: Borrowing,
    }
);

/// A service, with all that it borrows.
pub struct OwnedService(WithService);

impl OwnedService {
    pub fn new(declarations: Declarations) -> PyResult<Self> {
        let parts = WithParts::new(declarations, |it| it.entries.iter().map(parts).collect());
        let this = Self(WithService::new(WithTables::new(parts, tables), service));
        let mistake = |(name, error)| PyValueError::new_err(format!("{name}: {error}"));
        this.get().check().map_err(mistake)?;
        Ok(this)
    }

    pub fn get(&self) -> &Service<'_, State> {
        self.0.borrow_dependent()
    }
}

/// Raises if the crate would refuse the entry, so that a mistake shows where it is declared.
#[pyfunction]
pub fn check_entry(entry: Entry) -> PyResult<()> {
    OwnedService::new(Declarations { entries: vec![entry], ..Declarations::default() }).map(drop)
}

fn parts(entry: &Entry) -> (Vec<Param<'_>>, Raw<'_>) {
    let params = entry.params.iter().map(|(name, description, is_required)| {
        let param = Param::string(name).description(description);
        if *is_required { param } else { param.optional() }
    });
    (params.collect(), Raw(&entry.annotations))
}

fn tables(owner: &WithParts) -> Tables<'_> {
    let mut tables = Tables::default();
    for (entry, (params, annotations)) in
        owner.borrow_owner().entries.iter().zip(owner.borrow_dependent())
    {
        let Entry { name, title, description, uri, .. } = entry;
        match entry.kind.as_str() {
            // A tool's parameters may nest, which `Param` cannot say, so Python checks them.
            "tool" => {
                let tool = Tool::new(name, description, handle_tool)
                    .title(title)
                    .input_schema(&entry.input_schema)
                    .output_schema(&entry.output_schema);
                let has_annotations = !annotations.0.is_empty();
                tables.tools.push(if has_annotations {
                    tool.annotations(annotations)
                } else {
                    tool
                });
            }
            "prompt" => {
                let prompt = Prompt::new(name, description, handle_prompt);
                tables.prompts.push(prompt.title(title).params(params));
            }
            _ => {
                let make = if uri.contains('{') { Resource::template } else { Resource::new };
                let resource = make(uri, name, handle_resource).title(title);
                tables
                    .resources
                    .push(resource.description(description).mime_type(&entry.mime_type));
            }
        }
    }
    tables
}

/// A capability is declared only where its table has an entry.
fn service(owner: &WithTables) -> Service<'_, State> {
    let Declarations { name, version, title, instructions, .. } =
        owner.borrow_owner().borrow_owner();
    let Tables { tools, resources, prompts } = owner.borrow_dependent();
    let mut service = Service::new(name, version).title(title).instructions(instructions);
    service = if tools.is_empty() { service } else { service.tools(tools) };
    service = if resources.is_empty() { service } else { service.resources(resources) };
    service = if prompts.is_empty() { service } else { service.prompts(prompts) };
    service.logging().on_event(listen)
}
