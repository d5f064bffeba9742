//! Writes the parts of a reply, which `_server/content.py` makes of what a function returns.

use mcpline::json::{ToJson, Value};
use mcpline::mcp::Revision;
use mcpline::server::Call;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyTuple};

use crate::dump::{self, Dumper};
use crate::errors::OrRaise;
use crate::names;

/// Writes a reply. One that has no JSON form becomes a failure that says why.
pub fn write_parts<S>(call: &mut Call<'_, S>, parts: &Bound<'_, PyAny>) -> mcpline::Result {
    let written =
        parts.try_iter().and_then(|mut parts| parts.try_for_each(|part| write_part(call, &part?)));
    written.or_else(|error| {
        call.fail(&format!("the reply cannot be sent: {}", error.value(parts.py())))
    })
}

/// A part is text, or a tuple that starts with the name of one of `Call`'s methods.
fn write_part<S>(call: &mut Call<'_, S>, part: &Bound<'_, PyAny>) -> PyResult<()> {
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
        // The contents of a resource that has `_meta`, which still lack their URI.
        "contents" => {
            let contents = field(1)?;
            contents.set_item("uri", call.subject().to_string())?;
            if call.revision() < Revision::V2025_06_18 {
                contents.del_item("_meta")?;
            }
            call.item(&dumper.json(&contents))
        }
        "structured" => call.structured(&dumper.json(&field(1)?)),
        "member" => call.member(&text(1)?, &dumper.json(&field(2)?)),
        "result" => call.result(&dumper.json(&field(1)?)),
        "set_assistant" => {
            call.set_assistant(field(1)?.is_truthy()?);
            Ok(())
        }
        "fail" => call.fail(&text(1)?),
        "refuse" => {
            let data = field(3)?;
            let json = dumper.json(&data);
            let data = (!data.is_none()).then_some(&json as &dyn ToJson);
            call.refuse(field(1)?.extract()?, &text(2)?, data)
        }
        "require" => {
            let needed = dump::to_string(&field(1)?)?;
            let needed = Value::parse(&needed).and_then(Value::read).or_raise(part.py())?;
            // The error says only that the reply has become the refusal which was wanted.
            call.require(names::capabilities(needed)).or(Ok(()))
        }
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
