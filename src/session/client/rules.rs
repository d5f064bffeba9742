//! What each revision and each side's capabilities allow.

use super::{Ask, ClientConfig};
use crate::error::{Error, Result, error};
use crate::json::Str;
use crate::mcp::{Method, Revision, Sender};
use crate::rpc::code;
use crate::session::Capabilities;

/// Whether we may send this request. A method that is not standard is the application's affair.
pub(super) fn check_request(
    method: Option<Method>,
    revision: Revision,
    server: Capabilities,
) -> Result {
    let Some(method) = method else { return Ok(()) };
    check_sending(method, revision, false)?;
    let needed = match method {
        Method::CallTool | Method::ListTools => Capabilities::TOOLS,
        Method::ListPrompts | Method::GetPrompt => Capabilities::PROMPTS,
        Method::ListResources | Method::ListResourceTemplates | Method::ReadResource => {
            Capabilities::RESOURCES
        }
        Method::Subscribe | Method::Unsubscribe => Capabilities::RESOURCES_SUBSCRIBE,
        Method::SetLevel => Capabilities::LOGGING,
        Method::Complete if revision > Revision::V2024_11_05 => Capabilities::COMPLETIONS,
        _ => Capabilities::NONE,
    };
    let undeclared = error!(Unsupported, "the server has not declared the capability");
    server.contains(needed).then_some(()).ok_or(undeclared.in_member(method.name()))
}

/// Whether we may send this notification.
pub(super) fn check_notification(
    method: Str<'_>,
    revision: Revision,
    ours: Capabilities,
) -> Result {
    let Some(method) = Method::named(method) else { return Ok(()) };
    check_sending(method, revision, true)?;
    let error = match method {
        Method::RootsListChanged if !ours.contains(Capabilities::ROOTS_LIST_CHANGED) => {
            undeclared()
        }
        Method::Progress if revision.is_stateless() => not_in_revision(),
        _ => return Ok(()),
    };
    Err(error.in_member(method.name()))
}

fn check_sending(method: Method, revision: Revision, is_notification: bool) -> Result {
    let error = match method {
        Method::Initialize | Method::Initialized | Method::Cancelled => {
            error!(Misuse, "only the session sends this")
        }
        _ if method.sender() == Sender::Server => error!(Misuse, "only a server sends this"),
        _ if method.is_notification() != is_notification => {
            error!(Misuse, "a request cannot be sent as a notification, nor the reverse")
        }
        _ if !method.is_in(revision) => not_in_revision(),
        _ => return Ok(()),
    };
    Err(error.in_member(method.name()))
}

/// Whether the server may ask this of us; if not, the code of the refusal and its cause.
pub(super) fn check_ask(
    ask: Ask<'_>,
    revision: Revision,
    config: &ClientConfig<'_>,
) -> Result<(), (i64, Error)> {
    let has = |key| ask.params.get(key).is_some_and(|value| !value.is_null());
    let is_url = ask.params.get("mode").and_then(Str::of).is_some_and(|mode| mode == "url");
    let method = Method::named(ask.method);
    let (group, feature) = match method {
        Some(method) if !method.is_in(revision) => {
            return Err((code::METHOD_NOT_FOUND, not_in_revision().in_member(method.name())));
        }
        Some(Method::ListRoots) => (Capabilities::ROOTS, Capabilities::NONE),
        Some(Method::CreateMessage) if has("tools") || has("toolChoice") => {
            (Capabilities::SAMPLING, Capabilities::SAMPLING_TOOLS)
        }
        Some(Method::CreateMessage) => (Capabilities::SAMPLING, Capabilities::NONE),
        Some(Method::Elicit) if is_url => {
            (Capabilities::ELICITATION, Capabilities::ELICITATION_URL)
        }
        Some(Method::Elicit) => (Capabilities::ELICITATION, Capabilities::ELICITATION_FORM),
        None if !revision.is_stateless() && !config.experimental.is_empty() => return Ok(()),
        _ => {
            let error = error!(Unsupported, "the client has no such method");
            return Err((code::METHOD_NOT_FOUND, error));
        }
    };
    let ours = config.capabilities.with_implied_form();
    let code = match ours.contains(group) {
        true if ours.contains(feature) => return Ok(()),
        true => code::INVALID_PARAMS,
        false => code::METHOD_NOT_FOUND,
    };
    Err((code, undeclared().in_member(method.map_or("", Method::name))))
}

const fn undeclared() -> Error {
    error!(Unsupported, "the client has not declared the capability")
}

const fn not_in_revision() -> Error {
    error!(Unsupported, "the revision in use does not have this method")
}
