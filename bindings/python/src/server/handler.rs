//! What the crate calls: the handler of every request, and the listener for all else. Both pass
//! the matter on to the `Connection` of `_server/connection.py`.

use std::sync::Arc;

use mcpline::json::{self, Object, Value, Visit, Writer};
use mcpline::mcp::Method;
use mcpline::rpc::{Message, Shape, code};
use mcpline::server::{Call, Event};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::declaration::{Declaration, Kind};
use super::reply::write_parts;
use super::tables::{Row, Tables};
use crate::errors::OrRaise;
use crate::id::id_to_python;
use crate::load::{Surrogates, load};

pub struct State {
    pub connection: Py<PyAny>,
    pub tables: Arc<Tables>,
    /// Whether even plain functions are deferred, so that input is read while they run.
    pub defers_all: bool,
    /// Whether a call has been deferred since the flag was last cleared.
    pub has_deferred: bool,
    /// An exception that ends the server, such as `KeyboardInterrupt`.
    pub fatal: Option<PyErr>,
}

pub fn handle(state: &mut State, call: &mut Call<'_, State>, kind: Kind) -> mcpline::Result {
    Python::attach(|py| {
        // A completion's index is that of the prompt or the template which it is for.
        let index = if kind == Kind::Completion { 0 } else { call.index() };
        let Some(row) = state.tables.row(py, kind, index) else { return call.not_found() };
        let arguments = match read_arguments(py, call, row.declaration.get())? {
            Ok(arguments) => arguments,
            // A tool's bad argument is a result, so that the model can correct itself.
            Err(complaint) if kind == Kind::Tool => return call.fail(&complaint),
            Err(complaint) => return call.refuse(code::INVALID_PARAMS, &complaint, None),
        };
        run(state, call, &row, &arguments).unwrap_or_else(|fatal| {
            state.fatal.get_or_insert(fatal);
            Err(mcpline::Error::failed("the server is stopping"))
        })
    })
}

/// Has the connection start the function, or run it at once. The outer error ends the server.
fn run(
    state: &mut State,
    call: &mut Call<'_, State>,
    row: &Row,
    arguments: &Bound<'_, PyDict>,
) -> PyResult<mcpline::Result> {
    let (py, declaration) = (arguments.py(), row.declaration.get());
    let connection = state.connection.bind(py);
    let (ticket, awaitable) =
        match (declaration.is_deferred || state.defers_all).then(|| call.defer()) {
            Some(Ok(ticket)) => (ticket, None),
            Some(Err(error)) if declaration.is_deferred => return Ok(Err(error)),
            // A plain function can be served even in a batch, or when every slot is taken.
            _ => {
                let outcome =
                    connection.call_method1(intern!(py, "run_now"), (&row.entry, arguments))?;
                if outcome.is_exact_instance_of::<PyList>() {
                    return Ok(write_parts(call, &outcome));
                }
                match call.defer() {
                    Ok(ticket) => (ticket, Some(outcome)),
                    Err(error) => return outcome.call_method0("close").map(|_| Err(error)),
                }
            }
        };
    state.has_deferred = true;
    let request = declaration.takes_call.then(|| describe(py, call)).transpose()?;
    let place = (ticket.to_bits(), call.index());
    connection.call_method1("start", (&row.entry, arguments, place, request, awaitable))?;
    Ok(Ok(()))
}

/// What the function is given, or else what is wrong with a part of it.
fn read_arguments<'py>(
    py: Python<'py>,
    call: &Call<'_, State>,
    declaration: &Declaration,
) -> mcpline::Result<Result<Bound<'py, PyDict>, String>> {
    let arguments = PyDict::new(py);
    let complaint = |name: &dyn std::fmt::Display, error: PyErr| {
        Ok(Err(format!("argument `{name}`: {}", error.value(py))))
    };
    let given = if declaration.kind == Kind::Completion { params(call) } else { call.arguments() };
    for (name, value) in given.members() {
        let loaded = load(py, value, Surrogates::Refuse).map_err(PyErr::from);
        if let Err(error) = loaded.and_then(|it| arguments.set_item(name.to_string(), it)) {
            check_is_whole(value)?;
            return complaint(&name, error);
        }
    }
    let variables = &declaration.variables;
    let mut buffer = vec![0; if variables.is_empty() { 0 } else { call.subject().max_len() }];
    for name in variables {
        if let Err(error) = arguments.set_item(name, call.variable(name, &mut buffer)?) {
            return complaint(name, error);
        }
    }
    Ok(Ok(arguments))
}

/// Fails with the crate's own error if a part of `value` did not fit in the line.
fn check_is_whole(value: Value<'_>) -> mcpline::Result {
    value.walk().try_for_each(|visit| match visit {
        Visit::Leaf(leaf) if leaf.kind() == json::Kind::Spilled => leaf.read::<bool>().map(drop),
        _ => Ok(()),
    })
}

fn params<'c>(call: &Call<'c, State>) -> Object<'c> {
    call.request().map_or(Object::EMPTY, |request| request.params())
}

/// The fields of a `Request` in `_server/asking.py`.
fn describe<'py>(py: Python<'py>, call: &Call<'_, State>) -> PyResult<Bound<'py, PyAny>> {
    let id = call.request().map(|request| id_to_python(py, request.id())).transpose()?;
    let mut buffer = [0; 512];
    let usable = Writer::to_slice(&call.capabilities(), &mut buffer).and_then(Value::parse);
    let usable = load(py, usable.or_raise(py)?, Surrogates::Replace)?;
    let revision = call.revision();
    let params = readable(py, params(call), &["_meta", "inputResponses", "requestState"])?;
    let fields = (id, revision.name(), revision.is_stateless(), usable, params);
    Ok(fields.into_pyobject(py)?.into_any())
}

/// Those members of `object` that have one of these keys, and a form in Python.
fn readable<'py>(
    py: Python<'py>,
    object: Object<'_>,
    keys: &[&str],
) -> PyResult<Bound<'py, PyDict>> {
    let members = PyDict::new(py);
    for key in keys {
        if let Some(Ok(value)) = object.get(key).map(|it| load(py, it, Surrogates::Replace)) {
            members.set_item(key, value)?;
        }
    }
    Ok(members)
}

pub fn listen(state: &mut State, event: Event<'_>) {
    if let Err(fatal) = Python::attach(|py| tell(state.connection.bind(py), event)) {
        state.fatal.get_or_insert(fatal);
    }
}

fn tell(connection: &Bound<'_, PyAny>, event: Event<'_>) -> PyResult<()> {
    let py = connection.py();
    let answer = |id: Option<_>, response| {
        let id = id.map(|id| id_to_python(py, id)).transpose()?;
        connection.call_method1("take_answer", (id, response))
    };
    match event {
        Event::Cancelled(ticket) => connection.call_method1("cancel", (ticket.to_bits(),))?,
        Event::Initialize(admitted) => {
            let client = readable(py, admitted.request().params(), &["clientInfo", "capabilities"]);
            connection.call_method1("restart", (client?,))?
        }
        Event::Notification(it) if it.method() == Method::Initialized => {
            connection.call_method0("note_initialized")?
        }
        Event::Stray(message @ (Message::Response(_) | Message::Error(_))) => {
            let response = message.as_value().read().or_raise(py)?;
            answer(message.id(), readable(py, response, &["result", "error"])?)?
        }
        Event::Fault(fault) => {
            if fault.shape() == Shape::Response {
                answer(fault.id(), PyDict::new(py))?;
            }
            connection.call_method1("report", (fault.to_string(),))?
        }
        _ => return Ok(()),
    };
    Ok(())
}
