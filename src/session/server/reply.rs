//! The responses that a session writes for its caller: refusals, and the results of the lifecycle.

use super::info::ServerInfo;
use super::problem::{Problem, Wording};
use super::template::{Template, Values, template};
use super::terms::Admitted;
use crate::json::{Str, ToJson, Writer};
use crate::mcp::{Method, Revision, Revisions};
use crate::rpc::Id;

pub(crate) const INITIALIZE_RESULT: Template =
    template!(r#"<result>"protocolVersion":<revision>,"serverInfo":<implementation><offer>}}"#);
pub(crate) const DISCOVER_RESULT: Template = template!(
    r#"<result>"supportedVersions":<versions>,"_meta":<server-key><implementation>}<offer>"#,
    "<result-type><ttl><scope>}}",
);
pub(crate) const EMPTY_RESULT: Template = template!("<result><result-type><meta>}}");
pub(crate) const ERROR: Template = template!("<error>");

/// An error response that a [`ServerSession`](super::ServerSession) calls for. Write it with an
/// [`Encoder`](crate::frame::Encoder).
#[derive(Clone, Copy, Debug)]
pub struct Refusal<'m> {
    pub(super) id: Option<Id<'m>>,
    pub(super) problem: Problem,
    /// Text from the request, which the message repeats.
    pub(super) quote: Str<'m>,
    pub(super) offered: Revisions,
}

impl<'m> Refusal<'m> {
    /// The error that is sent in place of a response that could not be written.
    #[cfg(feature = "foreign")]
    pub(crate) fn internal(id: Option<Id<'m>>, cause: crate::Error) -> Self {
        let problem = Problem::internal(cause);
        Self { id, problem, quote: Str::default(), offered: Revisions::NONE }
    }

    /// The id of the request, if it had a usable one.
    pub fn id(&self) -> Option<Id<'m>> {
        self.id
    }

    /// The error's [`code`](crate::rpc::code).
    pub fn code(&self) -> i64 {
        self.problem.wording.code.into()
    }
}

impl ToJson for Refusal<'_> {
    fn to_json(&self, json: &mut Writer<'_>) {
        let values = Values {
            quote: self.quote.source().0,
            problem: Some(&self.problem),
            offered: self.offered,
            ..Values::with_id(Id::text_of(self.id))
        };
        json.framed(b'{', |json| values.put(json, ERROR));
    }
}

/// The response to a request that a server does not handle itself; see
/// [`ServerSession::reply`](super::ServerSession::reply). Write it with an
/// [`Encoder`](crate::frame::Encoder).
#[derive(Clone, Copy, Debug)]
pub struct Reply<'r> {
    pub(super) request: &'r Admitted<'r>,
    pub(super) server: &'r ServerInfo<'r>,
    pub(super) offered: Revisions,
}

impl Reply<'_> {
    fn template(&self) -> Template {
        let is = |method| self.request.is(method);
        match () {
            () if is(Method::Initialize) => INITIALIZE_RESULT,
            () if is(Method::Discover) => DISCOVER_RESULT,
            () if is(Method::Ping) => EMPTY_RESULT,
            () => ERROR,
        }
    }
}

impl ToJson for Reply<'_> {
    fn to_json(&self, json: &mut Writer<'_>) {
        let request = self.request.request();
        let values = Values {
            quote: request.method().source().0,
            problem: Some(const { &Problem::worded(Wording::UNKNOWN_METHOD) }),
            offered: self.offered,
            server: self.server,
            capabilities: self.server.capabilities,
            ..Values::with_id(Id::text_of(Some(request.id())))
        };
        let revision: Revision = self.request.revision();
        let outer = core::mem::replace(&mut json.dialect, revision as u8);
        json.framed(b'{', |json| values.put(json, self.template()));
        json.dialect = outer;
    }
}
