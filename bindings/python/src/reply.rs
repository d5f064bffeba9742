//! The handlers that the crate calls. Each calls Python, and writes the parts that it gives back.

use mcpline::json::{Kind, Visit};
use mcpline::rpc::code;
use mcpline::server::{Call, Event};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple};

use crate::dump::Dumper;
use crate::load::{Surrogates, load};

/// The Python side of one tool, resource or prompt; see `Entry` in `_server/entry.py`.
#[derive(FromPyObject)]
pub struct Handler {
    /// Takes the arguments, and gives the parts of the reply.
    run: Py<PyAny>,
    is_deferred: bool,
    variables: Vec<String>,
}

pub struct State {
    /// Hears of deferred calls and of events; see `Loop` in `_server/serve.py`.
    pub host: Py<PyAny>,
    pub tools: Vec<(Py<PyAny>, Handler)>,
    pub resources: Vec<(Py<PyAny>, Handler)>,
    pub prompts: Vec<(Py<PyAny>, Handler)>,
    /// An exception that ends the server, such as `KeyboardInterrupt`.
    pub fatal: Option<PyErr>,
}

type Table = fn(&State) -> &[(Py<PyAny>, Handler)];

pub fn handle_tool(state: &mut State, call: &mut Call<'_, State>) -> mcpline::Result {
    handle(state, call, |state| &state.tools)
}

pub fn handle_resource(state: &mut State, call: &mut Call<'_, State>) -> mcpline::Result {
    handle(state, call, |state| &state.resources)
}

pub fn handle_prompt(state: &mut State, call: &mut Call<'_, State>) -> mcpline::Result {
    handle(state, call, |state| &state.prompts)
}

fn handle(state: &mut State, call: &mut Call<'_, State>, table: Table) -> mcpline::Result {
    Python::attach(|py| {
        let (entry, handler) = &table(state)[call.index()];
        let arguments = match read_arguments(py, call, &handler.variables)? {
            Ok(arguments) => arguments,
            Err(complaint) => return reject(call, &complaint),
        };
        let outcome = if handler.is_deferred {
            let ticket = call.defer()?.to_bits();
            state.host.call_method1(py, "start", (entry, arguments, ticket)).map(|_| Ok(()))
        } else {
            handler.run.bind(py).call1((arguments,)).map(|parts| write_parts(call, &parts))
        };
        outcome.unwrap_or_else(|fatal| {
            state.fatal.get_or_insert(fatal);
            Err(mcpline::Error::failed("the server is stopping"))
        })
    })
}

/// The arguments or the template's variables, or else what is wrong with one of them.
fn read_arguments<'py>(
    py: Python<'py>,
    call: &Call<'_, State>,
    variables: &[String],
) -> mcpline::Result<Result<Bound<'py, PyDict>, String>> {
    let arguments = PyDict::new(py);
    let complaint = |name: &dyn std::fmt::Display, error: PyErr| {
        Ok(Err(format!("argument `{name}`: {}", error.value(py))))
    };
    for (name, value) in call.arguments().members() {
        let loaded = load(py, value, Surrogates::Refuse).map_err(PyErr::from);
        if let Err(error) = loaded.and_then(|it| arguments.set_item(name.to_string(), it)) {
            // The crate has its own reply for a value that did not fit in the line.
            for visit in value.walk() {
                match visit {
                    Visit::Leaf(leaf) if leaf.kind() == Kind::Spilled => _ = leaf.read::<bool>()?,
                    _ => {}
                }
            }
            return complaint(&name, error);
        }
    }
    let mut buffer = vec![0; if variables.is_empty() { 0 } else { call.subject().max_len() }];
    for name in variables {
        if let Err(error) = arguments.set_item(name, call.variable(name, &mut buffer)?) {
            return complaint(name, error);
        }
    }
    Ok(Ok(arguments))
}

/// A tool's bad argument is a result, so that the model can correct itself.
fn reject(call: &mut Call<'_, State>, complaint: &str) -> mcpline::Result {
    if call.request().is_some_and(|it| it.method() == mcpline::mcp::Method::CallTool) {
        call.fail(complaint)
    } else {
        call.refuse(code::INVALID_PARAMS, complaint, None)
    }
}

/// Writes a reply. One that has no JSON form becomes a failure that says why.
pub fn write_parts(call: &mut Call<'_, State>, parts: &Bound<'_, PyAny>) -> mcpline::Result {
    let written =
        parts.try_iter().and_then(|mut parts| parts.try_for_each(|part| write_part(call, &part?)));
    written.or_else(|error| {
        call.fail(&format!("the reply cannot be sent: {}", error.value(parts.py())))
    })
}

/// A part is text, or a tuple that starts with the name of one of `Call`'s methods.
fn write_part(call: &mut Call<'_, State>, part: &Bound<'_, PyAny>) -> PyResult<()> {
    let dumper = Dumper::new(part.py());
    if part.is_instance_of::<PyString>() {
        return check(&dumper, call.text(part.extract::<&str>()?));
    }
    let part = part.cast::<PyTuple>()?;
    let field = |index| part.get_item(index);
    let text = |index| Ok::<_, PyErr>(field(index)?.str()?.to_string_lossy().into_owned());
    let outcome = match field(0)?.extract::<&str>()? {
        "blob" => call.blob(&text(1)?, field(2)?.cast::<PyBytes>()?.as_bytes()),
        "item" => call.item(&dumper.json(&field(1)?)),
        "structured" => call.structured(&dumper.json(&field(1)?)),
        "set_assistant" => {
            call.set_assistant(field(1)?.is_truthy()?);
            Ok(())
        }
        "fail" => call.fail(&text(1)?),
        "refuse" => call.refuse(field(1)?.extract()?, &text(2)?, None),
        _ => call.not_found(),
    };
    check(&dumper, outcome)
}

fn check(dumper: &Dumper<'_>, outcome: mcpline::Result) -> PyResult<()> {
    match outcome.err().and_then(|error| error.needed()) {
        Some(needed) => Err(PyValueError::new_err(format!("it needs an output_limit of {needed}"))),
        None => dumper.check(outcome),
    }
}

pub fn listen(state: &mut State, event: Event<'_>) {
    let told = Python::attach(|py| match event {
        Event::Cancelled(ticket) => state.host.call_method1(py, "cancel", (ticket.to_bits(),)),
        Event::Initialize(_) => state.host.call_method0(py, "cancel_all"),
        Event::Fault(fault) => state.host.call_method1(py, "report", (fault.to_string(),)),
        _ => Ok(py.None()),
    });
    if let Err(fatal) = told {
        state.fatal.get_or_insert(fatal);
    }
}
