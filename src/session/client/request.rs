//! A request before it is sent, and how it is written.

use core::fmt;

use super::results::Continues;
use super::{ClientConfig, Interest, Sequel};
use crate::json::{Object, Str, ToJson, Value, Writer};
use crate::mcp::{LogLevel, Method, meta_key};

/// A request to make of the server. The session adds its id and what belongs in `_meta`; a
/// `_meta` among the parameters is kept, but for the keys that the session writes.
#[derive(Clone, Copy)]
#[must_use]
pub struct ClientRequest<'a> {
    pub(super) method: Str<'a>,
    params: Params<'a>,
    pub(super) timeout: Option<u64>,
    pub(super) wants_progress: bool,
    pub(super) sequel: Option<Sequel<'a>>,
    responses: Option<&'a dyn ToJson>,
}

#[derive(Clone, Copy)]
pub(super) enum Params<'a> {
    Given(&'a dyn ToJson),
    Named(Str<'a>, &'a dyn ToJson),
    Uri(Str<'a>),
    Filter(Interest<'a>),
}

impl<'a> ClientRequest<'a> {
    /// A request of any method, so far without parameters.
    pub fn new(method: impl Into<Str<'a>>) -> Self {
        Self::of(method, Params::Given(&Object::EMPTY))
    }

    /// `tools/call`. The arguments must write an object.
    pub fn tool(name: impl Into<Str<'a>>, arguments: &'a dyn ToJson) -> Self {
        Self::of(Method::CallTool, Params::Named(name.into(), arguments))
    }

    /// `prompts/get`. The arguments must write an object of strings.
    pub fn prompt(name: impl Into<Str<'a>>, arguments: &'a dyn ToJson) -> Self {
        Self::of(Method::GetPrompt, Params::Named(name.into(), arguments))
    }

    /// `resources/read`.
    pub fn resource(uri: impl Into<Str<'a>>) -> Self {
        Self::of(Method::ReadResource, Params::Uri(uri.into()))
    }

    pub(super) fn of(method: impl Into<Str<'a>>, params: Params<'a>) -> Self {
        let method = method.into();
        Self { method, params, timeout: None, wants_progress: false, sequel: None, responses: None }
    }

    /// Sets all of the parameters, which must write an object.
    pub fn params(self, params: &'a dyn ToJson) -> Self {
        Self { params: Params::Given(params), ..self }
    }

    /// Allows this many milliseconds in place of the session's timeout. `u64::MAX` is for ever.
    pub fn timeout_ms(self, milliseconds: u64) -> Self {
        Self { timeout: Some(milliseconds), ..self }
    }

    /// Asks the server to report progress.
    pub fn with_progress(self) -> Self {
        Self { wants_progress: true, ..self }
    }

    /// Makes this the request for the next page, or the retry after `input_required`. `sequel`
    /// comes from the previous request's [`Outcome`](super::Outcome).
    pub fn following(self, sequel: Sequel<'a>) -> Self {
        Self { sequel: Some(sequel), ..self }
    }

    /// Adds to a retry the object that maps the key of each [`Ask`](super::Ask) to its answer.
    pub fn responses(self, responses: &'a dyn ToJson) -> Self {
        Self { responses: Some(responses), ..self }
    }

    /// Writes the parameters of the request `id`, which is also its progress token.
    pub(super) fn write(
        &self,
        json: &mut Writer<'_>,
        id: u64,
        stateless: Option<&ClientConfig<'_>>,
        log_level: Option<LogLevel>,
    ) {
        let token = |wanted| self.sequel.filter(|it| it.continues == wanted)?.token();
        let (cursor, state): (Option<Value<'_>>, _) =
            (token(Continues::List), token(Continues::Request));
        let added = [
            ("cursor", erased(&cursor)),
            ("inputResponses", self.responses),
            ("requestState", erased(&state)),
        ];
        let progress_token = self.wants_progress.then_some(id);
        write_params(json, &self.params, &added, stateless, log_level, progress_token);
    }
}

fn erased<T: ToJson>(value: &Option<T>) -> Option<&dyn ToJson> {
    value.as_ref().map(|value| value as &dyn ToJson)
}

/// Writes `params` with the session's additions. A stateless request describes the client.
pub(super) fn write_params(
    json: &mut Writer<'_>,
    params: &dyn ToJson,
    added: &[(&'static str, Option<&dyn ToJson>)],
    stateless: Option<&ClientConfig<'_>>,
    log_level: Option<LogLevel>,
    progress_token: Option<u64>,
) {
    let revision = stateless.and(json.revision());
    let info = stateless.map(ClientConfig::info);
    let declaration = stateless.map(ClientConfig::declaration);
    let log_level = stateless.and(log_level);
    let meta = [
        (meta_key::PROGRESS_TOKEN, erased(&progress_token)),
        (meta_key::PROTOCOL_VERSION, erased(&revision)),
        (meta_key::CLIENT_INFO, erased(&info)),
        (meta_key::CLIENT_CAPABILITIES, erased(&declaration)),
        (meta_key::LOG_LEVEL, erased(&log_level)),
    ];
    json.merged(params, added, "_meta", &meta);
}

impl ToJson for Params<'_> {
    fn to_json(&self, json: &mut Writer<'_>) {
        match *self {
            Self::Given(params) => return params.to_json(json),
            Self::Named(name, arguments) => {
                json.begin_object().member("name", name).key("arguments");
                json.of_kind(crate::json::Kind::Object, arguments, "arguments");
            }
            Self::Uri(uri) => _ = json.begin_object().member("uri", uri),
            Self::Filter(interest) => {
                interest.write_filter(json.begin_object().key("notifications"))
            }
        }
        json.end();
    }
}

impl fmt::Debug for ClientRequest<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ClientRequest").field(&self.method).finish_non_exhaustive()
    }
}
