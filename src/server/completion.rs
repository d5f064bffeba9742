//! `completion/complete`.

use super::service::{Feature, entries};
use super::turn::{Routed, Turn};
use super::{Handler, Service, prompts};
use crate::json::{Object, Str};
use crate::mcp::Method;
use crate::session::{Capabilities, Detail, Problem, Purpose};

impl<S> Service<'_, S> {
    /// Suggests values for a prompt's argument or a template's variable.
    ///
    /// The handler's [`arguments`](super::Call::arguments) are the `name` being completed and the
    /// `value` so far, and its [`subject`](super::Call::subject) is the prompt's name or the
    /// template. It adds each suggestion with [`text`](super::Call::text). The client gets the
    /// first hundred, and is told how many there were.
    #[must_use]
    pub const fn completions(mut self, handler: Handler<S>) -> Self {
        self.completer = Some(handler);
        self.offering(Feature::Completions, Capabilities::COMPLETIONS, route)
    }
}

fn route<'t, S>(turn: &mut Turn<'t, '_, S>) -> Routed<'t> {
    let service = turn.desk.service;
    let Some(handler) = service.completer.filter(|_| turn.is(Method::Complete)) else {
        return Ok(false);
    };
    let [reference, argument] = turn.params().pick(["ref", "argument"]);
    let reference: Object<'_> = Object::read_required(reference, "ref")?;
    let argument: Object<'_> = Object::read_required(argument, "argument")?;
    argument.required::<Str<'_>>("name")?;
    argument.required::<Str<'_>>("value")?;

    let kind: Str<'_> = reference.required("type")?;
    let (subject, index) = if kind == "ref/prompt" {
        let name = reference.required("name")?;
        (name, service.prompt_named(name).ok_or_else(|| prompts::unknown(name))?.0)
    } else if kind == "ref/resource" {
        let uri: Str<'_> = reference.required("uri")?;
        let found = entries(|index| service.resource(index)).find(|(_, it)| uri == it.uri);
        let unknown = || Problem::invalid_params("unknown template: ").quoting(Detail::Name, uri);
        (uri, found.ok_or_else(unknown)?.0)
    } else {
        return Err(Problem::invalid_params("unknown type of ref: ").quoting(Detail::Name, kind));
    };
    turn.run(Purpose::Completion, index, handler, argument, subject)
}
