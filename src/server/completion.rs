//! `completion/complete`.

use super::frame::Frame;
use super::service::{Feature, Offer, entries};
use super::turn::{Routed, Turn};
use super::{Handler, Service, prompts};
use crate::json::{Object, Str};
use crate::mcp::{Method, Revision};
use crate::session::{Capabilities, Purpose, Wording};

const UNKNOWN_TEMPLATE: &Wording = &Wording::invalid_params("unknown template: ");
const UNKNOWN_TYPE: &Wording = &Wording::invalid_params("unknown type of ref: ");

impl<S> Service<'_, S> {
    /// Suggests values for a prompt's argument or a template's variable.
    ///
    /// The handler's [`arguments`](super::Call::arguments) are the `name` being completed and the
    /// `value` so far, and its [`subject`](super::Call::subject) is the prompt's name or the
    /// template. It adds each suggestion with [`text`](super::Call::text). The client gets the
    /// first hundred, and is told how many there were.
    #[must_use]
    pub const fn completions(mut self, handler: Handler<S>) -> Self {
        (self.completer, self.frame_of) = (Some(handler), Frame::of);
        let offer = const {
            &Offer {
                declared_since: Revision::V2025_03_26,
                ..Offer::new("completions", b"{}", route)
            }
        };
        self.offering(Feature::Completions, Capabilities::COMPLETIONS, offer)
    }
}

fn route<S>(turn: &mut Turn<'_, '_, S>) -> Routed {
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
    let (subject, index, unknown) = if kind == "ref/prompt" {
        let name = reference.required("name")?;
        (name, service.prompt_named(name).map(|(index, _)| index), prompts::UNKNOWN)
    } else if kind == "ref/resource" {
        let uri: Str<'_> = reference.required("uri")?;
        let index = entries(|index| service.resource(index)).position(|(_, it)| uri == it.uri);
        (uri, index, UNKNOWN_TEMPLATE)
    } else {
        (kind, None, UNKNOWN_TYPE)
    };
    let Some(index) = index else { return turn.refuse_unknown(unknown, subject) };
    (turn.brief.arguments, turn.brief.subject) = (argument, subject);
    turn.assign(Purpose::Completion, index, handler);
    Ok(true)
}
