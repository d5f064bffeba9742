//! How a call ends, and how one that is not the last of its kind is followed up.

use super::{Ask, ClientSession, ClientSlot, Failure, rules};
use crate::error::{Result, error};
use crate::json::{Object, Str, Value};
use crate::mcp::Method;

/// How a call ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Outcome<'m> {
    /// The result, or a list's last page. A tool's own failure is a result with `isError`.
    Complete(Object<'m>),
    /// A page of a list. For the next, make the same call [`following`](super::ClientRequest::following)
    /// the sequel.
    Page(Object<'m>, Sequel<'m>),
    /// The server needs input, or another try.
    InputRequired(InputRequired<'m>),
    /// There is no result.
    Failed(Failure<'m>),
}

/// What a follow-up request must carry: the cursor of the next page, or the `requestState` for a
/// retry. It also counts the pages or retries so far, so that their limits can be applied. Pass it
/// to [`ClientRequest::following`](super::ClientRequest::following).
#[derive(Clone, Copy, Debug)]
pub struct Sequel<'m> {
    pub(super) continues: Continues,
    pub(super) count: u32,
    token: Option<Value<'m>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Continues {
    List,
    Request,
}

impl<'m> Sequel<'m> {
    /// The `nextCursor` or the `requestState`, as the server wrote it.
    pub fn token(&self) -> Option<Value<'m>> {
        self.token
    }

    /// Returns the same sequel with `token`, your own copy of [`token`](Self::token), in place of
    /// the one that borrows the received line. Use it to keep a sequel while more lines are read.
    pub fn with_token<'n>(&self, token: Option<Value<'n>>) -> Sequel<'n> {
        Sequel { continues: self.continues, count: self.count, token }
    }
}

/// An `input_required` result whose every request is one that the client declared it can answer.
///
/// Make the same call again, [`following`](super::ClientRequest::following) the sequel and, if anything
/// was asked, with the [`responses`](super::ClientRequest::responses).
#[derive(Clone, Copy, Debug)]
pub struct InputRequired<'m> {
    requests: Object<'m>,
    sequel: Sequel<'m>,
}

impl<'m> InputRequired<'m> {
    /// What the server needs, each with the key under which it expects the answer.
    pub fn asks(&self) -> impl Iterator<Item = (Str<'m>, Ask<'m>)> + use<'m> {
        self.requests.members().filter_map(|(key, request)| Some((key, read_ask(request).ok()?)))
    }

    /// The sequel to pass to [`following`](super::ClientRequest::following) when you repeat the
    /// call.
    pub fn sequel(&self) -> Sequel<'m> {
        self.sequel
    }
}

fn read_ask(request: Value<'_>) -> Result<Ask<'_>> {
    let request: Object<'_> = request.read()?;
    let params = request.optional("params")?.unwrap_or(Object::EMPTY);
    Ok(Ask { method: request.required("method")?, params })
}

/// A member that is an opaque string, if it is there.
fn read_token<'m>(value: Option<Value<'m>>, key: &'static str) -> Result<Option<Value<'m>>> {
    Ok(Object::read_optional::<Str<'_>>(value, key)?.and(value))
}

impl ClientSession<'_> {
    pub(super) fn judge_result<'m>(
        &self,
        slot: &ClientSlot,
        result: Object<'m>,
    ) -> Result<Outcome<'m>> {
        use Method::{CallTool, GetPrompt, ReadResource};
        use Method::{ListPrompts, ListResourceTemplates, ListResources, ListTasks, ListTools};

        let [kind, cursor] = result.pick(["resultType", "nextCursor"]);
        let kind = kind.filter(|_| self.revision.is_stateless());
        let count = slot.count.saturating_add(1);
        match (Object::read_optional::<Str<'_>>(kind, "resultType")?, slot.method) {
            (Some(kind), None | Some(CallTool | GetPrompt | ReadResource))
                if kind == "input_required" =>
            {
                self.judge_input_required(result, count).map(Outcome::InputRequired)
            }
            // An extension may define types of its own, which only the application knows.
            (Some(kind), _)
                if kind != "complete"
                    && (kind == "input_required" || self.config.extensions.is_empty()) =>
            {
                Err(error!(InvalidValue, "not a type of result that this request can have")
                    .in_member("resultType"))
            }
            (
                _,
                Some(ListTools | ListPrompts | ListResources | ListResourceTemplates | ListTasks),
            ) => match read_token(cursor, "nextCursor")? {
                None => Ok(Outcome::Complete(result)),
                Some(_) if count >= self.config.max_pages => {
                    Err(error!(Full, "the list has more pages than the limit"))
                }
                token => {
                    Ok(Outcome::Page(result, Sequel { continues: Continues::List, count, token }))
                }
            },
            _ => Ok(Outcome::Complete(result)),
        }
    }

    fn judge_input_required<'m>(
        &self,
        result: Object<'m>,
        count: u32,
    ) -> Result<InputRequired<'m>> {
        let [requests, state] = result.pick(["inputRequests", "requestState"]);
        let requests: Option<Object<'_>> = Object::read_optional(requests, "inputRequests")?;
        let token = read_token(state, "requestState")?;
        if requests.is_none() && token.is_none() {
            return Err(error!(Missing, "input_required needs inputRequests or requestState"));
        }
        if count > self.config.max_rounds {
            return Err(error!(Full, "input was required more times than the limit"));
        }
        let requests = requests.unwrap_or(Object::EMPTY);
        for (_, request) in requests.members() {
            let ask = read_ask(request).map_err(|error| error.in_member("inputRequests"))?;
            rules::check_ask(ask, self.revision, &self.config).map_err(|(_, error)| error)?;
        }
        Ok(InputRequired {
            requests,
            sequel: Sequel { continues: Continues::Request, count, token },
        })
    }
}

#[cfg(feature = "foreign")]
#[doc(hidden)]
impl<'m> Sequel<'m> {
    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn from_parts(is_page: bool, count: u32, token: Option<Value<'m>>) -> Self {
        Self { continues: if is_page { Continues::List } else { Continues::Request }, count, token }
    }
}

#[cfg(feature = "foreign")]
#[doc(hidden)]
impl<'m> InputRequired<'m> {
    pub fn requests(&self) -> Object<'m> {
        self.requests
    }
}
