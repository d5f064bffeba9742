//! Describes a Python `Server` to the crate.

use std::sync::Arc;

use mcpline::server::{Catalog, Prompt, Resource, Service, Tool};
use pyo3::prelude::*;
use self_cell::self_cell;

use super::declaration::{JsonText, Kind};
use super::handler::{State, handle, listen};
use super::tables::Tables;

/// A copy of the attributes of a `Server` in `_server/declare.py`.
#[derive(FromPyObject)]
struct Attributes {
    name: String,
    version: String,
    title: String,
    instructions: String,
    #[pyo3(attribute("_icons"), from_py_with = JsonText::of)]
    icons: JsonText,
    #[pyo3(attribute("_extensions"), from_py_with = JsonText::of)]
    extensions: JsonText,
}

struct Parts {
    attributes: Attributes,
    offers: Vec<Kind>,
    tables: Arc<Tables>,
}

type Borrowing<'a> = Service<'a, State>;

self_cell!(
    struct WithService {
        owner: Parts,
        #[covariant]
        dependent: Borrowing,
    }
);

/// A service, with all that it borrows.
pub struct OwnedService(WithService);

impl OwnedService {
    /// The service declares a capability for each kind that it `offers`.
    pub fn new(server: &Bound<'_, PyAny>, offers: &[Kind], tables: Arc<Tables>) -> PyResult<Self> {
        let parts = Parts { attributes: server.extract()?, offers: offers.into(), tables };
        Ok(Self(WithService::new(parts, service)))
    }

    pub fn get(&self) -> &Service<'_, State> {
        self.0.borrow_dependent()
    }
}

fn service(Parts { attributes: it, offers, tables }: &Parts) -> Service<'_, State> {
    let service = Service::new(&it.name, &it.version).title(&it.title);
    let service = service.instructions(&it.instructions).logging().on_event(listen);
    let service = it.extensions.set(it.icons.set(service, Service::icons), Service::extensions);
    offers.iter().fold(service, |service, kind| match kind {
        Kind::Tool => service.tools_from(&**tables),
        Kind::Resource => service.resources_from(&**tables),
        Kind::Prompt => service.prompts_from(&**tables),
        Kind::Completion => service.completions(|it, call| handle(it, call, Kind::Completion)),
    })
}

impl Catalog<State> for Tables {
    fn tool(&self, index: usize) -> Option<Tool<'_, State>> {
        let declaration = self.declaration(Kind::Tool, index)?;
        Some(declaration.tool(|state, call| handle(state, call, Kind::Tool)))
    }

    fn resource(&self, index: usize) -> Option<Resource<'_, State>> {
        let declaration = self.declaration(Kind::Resource, index)?;
        Some(declaration.resource(|state, call| handle(state, call, Kind::Resource)))
    }

    fn prompt(&self, index: usize) -> Option<Prompt<'_, State>> {
        let declaration = self.declaration(Kind::Prompt, index)?;
        Some(declaration.prompt(|state, call| handle(state, call, Kind::Prompt)))
    }
}
