//! How a handler asks the client for input: it says what it needs, returns, and is run again.

use core::cell::Cell;

use super::{Call, Exchange, park};
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::json::{FromJson, Members, Object, Str, ToJson, Value};
use crate::mcp::Method;
use crate::server::output::{Body, Content, Form, Part};
use crate::session::template::template;
use crate::session::{Capabilities, Detail, ERROR, Problem, Purpose, wording};

pub(super) const ANSWERS: &str = "inputResponses";
pub(super) const REQUESTS: &str = "inputRequests";
pub(super) const STATE: &str = "requestState";

/// The draft of an `input_required` result is always whole members: `inputRequests` and
/// `requestState`, in the order in which the handler gave them.
const INPUT_REQUIRED: &Form = &Form {
    opening: template!(r#"<result>"resultType":"input_required","#),
    closing: template!("<meta>}}"),
    body: Body::InputRequired,
    ..Form::TOOL
};

/// An error whose `<body>` is the capabilities that the client lacks.
const UNDECLARED: &Part = &Part::new(ERROR, |context, json| {
    if let Content::Problem(Problem { detail: Detail::Undeclared(needed), .. }) =
        context.message.content
    {
        // What is missing may be something that the revision has no word for.
        json.dialect = 0;
        needed.write_members(json);
    }
});

/// Input from the client: elicitation, sampling and roots.
impl<'c, S> Call<'c, S> {
    /// The client's result for what was [asked](Self::ask) under `key`, or `None` if there is none
    /// yet. Only the last round's answers are at hand: [`remember`](Self::remember) earlier ones.
    pub fn answer<T: FromJson<'c>>(&self, key: &str) -> Result<Option<T>> {
        let answers = self.params().optional(ANSWERS)?.unwrap_or(Object::EMPTY);
        Object::read_optional(answers.get(key), ANSWERS)
    }

    /// The text that the handler [remembered](Self::remember) when it last ran for this call. It
    /// has passed through the client, which may have changed or invented it: sign it if anything
    /// depends on it.
    pub fn remembered(&self) -> Result<Option<Str<'c>>> {
        self.params().optional(STATE)
    }

    /// Asks the client for input in place of a reply: `method` is [`Elicit`](Method::Elicit),
    /// [`CreateMessage`](Method::CreateMessage) or [`ListRoots`](Method::ListRoots). The handler
    /// may ask for several things, and then returns. It runs again from the start, with the same
    /// arguments, once it has the [`answer`](Self::answer)s.
    ///
    /// A client of 2026-07-28 gets an `input_required` result. One that used `initialize` is sent
    /// requests while the call waits, for which the server needs
    /// [slots](crate::server::Server::with_slots) and [notes](crate::server::Server::with_notes).
    ///
    /// If the client has not declared what this needs, the error is
    /// [`Unsupported`](crate::ErrorKind::Unsupported) and the reply says what is missing. A
    /// handler that can do without should look at [`capabilities`](Self::capabilities) first.
    pub fn ask(&mut self, key: &str, method: Method, params: &dyn ToJson) -> Result {
        let exchange = &mut self.exchange;
        exchange.begin_input()?;
        let start = exchange.draft.length;
        let (mut requests, mut is_last) = (None, false);
        for (name, value) in Members::stored(exchange.draft_and_room().0) {
            is_last = name == REQUESTS;
            requests = requests.or(is_last.then_some(value));
        }
        if requests.is_some() && !is_last {
            return Err(error!(Misuse, "the requests of one round must be made together"));
        }
        if requests.is_some_and(|earlier| earlier.has(key)) {
            return Err(error!(Misuse, "two requests of one round have the same key"));
        }

        let params_at = Cell::new(0);
        exchange.append(&|json| {
            if !is_last {
                json.put(br#","inputRequests":{"#.after(usize::from(start == 0)));
            }
            json.put_quoted(key);
            json.put(br#":{"method":"#);
            json.put_quoted(method.name());
            json.put(br#","params":"#);
            params_at.set(start + json.length());
            json.put_value(params, 4);
            json.put(b"}}");
        })?;
        let draft = exchange.draft_and_room().0;
        let written = Value::stored(draft.within(params_at.get()..draft.len() - 2));
        let needed = written.read().and_then(|params| needed_for(method, params));
        if let Err(error) = needed.and_then(|needed| exchange.require(needed)) {
            exchange.draft.length = exchange.draft.length.min(start);
            return Err(error);
        }
        if is_last {
            // The new request joins the others, whose closing brace becomes its comma.
            exchange.draft_and_room().0.after_mut(start - 1).fill_from(b",");
        }
        exchange.draft.items += 1;
        Ok(())
    }

    /// Stores text in `requestState`, which the handler can read with
    /// [`remembered`](Self::remembered) when it runs again. If the handler returns without an
    /// [`ask`](Self::ask), the call is retried at once.
    pub fn remember<'t>(&mut self, state: impl Into<Str<'t>>) -> Result {
        let (exchange, state) = (&mut self.exchange, state.into());
        exchange.begin_input()?;
        if Members::stored(exchange.draft_and_room().0).any(|(name, _)| name == STATE) {
            return Err(error!(Misuse, "a round remembers one text"));
        }
        let is_first = exchange.draft.length == 0;
        exchange.append(&|json| {
            json.put(br#","requestState":"#.after(is_first.into()));
            json.put_quoted(state);
        })
    }

    /// Checks that the client has declared `needed`. If it has not, replaces the reply with an
    /// error that says what is missing, and fails.
    pub fn require(&mut self, needed: Capabilities) -> Result {
        self.exchange.require(needed)
    }

    fn params(&self) -> Object<'c> {
        self.request().map_or(Object::EMPTY, |request| request.params())
    }
}

impl Exchange<'_> {
    fn require(&mut self, needed: Capabilities) -> Result {
        const UNSUPPORTED: Error =
            error!(Unsupported, "the client has not declared a capability that this call needs");
        if self.info.admission().terms.client.contains(needed) {
            return Ok(());
        }
        macro_rules! undeclared {
            ($code:ident) => {
                wording!(
                    $code,
                    "the client has not declared a capability that this call needs",
                    data: r#"{"requiredCapabilities":{<body>}}"#,
                )
            };
        }
        let is_stateless = self.revision().is_stateless();
        let wording = if is_stateless {
            undeclared!(MISSING_CAPABILITY)
        } else {
            undeclared!(INVALID_REQUEST)
        };
        self.replace_with(&Problem { wording, detail: Detail::Undeclared(needed) });
        self.message.part = UNDECLARED;
        Err(UNSUPPORTED)
    }

    /// Turns the draft into a request for input, unless it is one.
    fn begin_input(&mut self) -> Result {
        let is_resumable =
            matches!(self.purpose(), Purpose::Tool | Purpose::Resource | Purpose::Prompt);
        if !is_resumable || self.info.request.is_none() || self.ticket.is_some() {
            return Err(error!(
                Misuse,
                "only a tool, resource or prompt that is not deferred can ask"
            ));
        }
        if self.draft.body != Body::InputRequired {
            self.restart(INPUT_REQUIRED);
            self.on_return = Some(|exchange| match exchange.draft.length {
                0 => Err(error!(Misuse, "the handler asked for nothing, and gave no reply")),
                _ if exchange.revision().is_stateless() => Ok(()),
                _ => park::park(exchange),
            });
        }
        Ok(())
    }
}

fn needed_for(method: Method, params: Object<'_>) -> Result<Capabilities> {
    let params = params.as_value();
    Ok(match method {
        Method::ListRoots => Capabilities::ROOTS,
        Method::Elicit if params.member("mode").spells("url") => Capabilities::ELICITATION_URL,
        Method::Elicit => Capabilities::ELICITATION_FORM,
        Method::CreateMessage if params.has("tools") || params.has("toolChoice") => {
            Capabilities::SAMPLING_TOOLS
        }
        Method::CreateMessage => Capabilities::SAMPLING,
        _ => {
            return Err(error!(
                Misuse,
                "a client is asked only to elicit, to sample or for its roots"
            ));
        }
    })
}
