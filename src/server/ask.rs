//! How a handler asks the client for input: it says what it needs, returns, and is run again.

use super::draft::Body;
use super::frame::Frame;
use super::{Call, rounds};
use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::json::{FromJson, Members, Object, Str, ToJson, Value, Writer};
use crate::mcp::Method;
use crate::rpc::code;
use crate::session::{Capabilities, Problem, Purpose, Refusal, Wording};

pub(super) const ANSWERS: &str = "inputResponses";

/// Input from the client: elicitation, sampling and roots.
impl<'c, S> Call<'c, S> {
    /// The client's result for what was [asked](Self::ask) under `key`, or `None` if there is none
    /// yet. Only the last round's answers are at hand: [`remember`](Self::remember) earlier ones.
    pub fn answer<T: FromJson<'c>>(&self, key: &str) -> Result<Option<T>> {
        let answers = self.params().optional(ANSWERS)?.unwrap_or(Object::EMPTY);
        Object::read_optional(answers.get(key), ANSWERS)
    }

    /// What the last round [remembered](Self::remember). It has passed through the client, which
    /// may have changed or invented it: sign it if anything depends on it.
    pub fn remembered(&self) -> Result<Option<Str<'c>>> {
        self.params().optional("requestState")
    }

    /// Asks the client for input in place of a reply: `method` is [`Elicit`](Method::Elicit),
    /// [`CreateMessage`](Method::CreateMessage) or [`ListRoots`](Method::ListRoots). The handler
    /// may ask for several things, and then returns. It runs again from the start, with the same
    /// arguments, once it has the [`answer`](Self::answer)s.
    ///
    /// A stateless client gets an `input_required` result. An older one gets requests, and the
    /// call waits meanwhile in the server's [notes](super::Server::with_notes).
    ///
    /// If the client has not declared what this needs, the error is
    /// [`Unsupported`](crate::ErrorKind::Unsupported) and the reply says what is missing. A
    /// handler that can do without should look at [`capabilities`](Self::capabilities) first.
    pub fn ask(&mut self, key: &str, method: Method, params: &dyn ToJson) -> Result {
        let is_open = self.begin_input()?;
        let before = self.job.draft;
        if !is_open && before.items > 0 {
            return Err(error!(Misuse, "the requests of one round must be made together"));
        }
        let is_repeated = |draft: &[u8]| {
            let requests = draft.after(before.requests_at as usize);
            Members::stored(requests).any(|(earlier, _)| earlier == key)
        };
        if is_open && is_repeated(self.draft_and_room().0) {
            return Err(error!(Misuse, "two requests of one round have the same key"));
        }
        let opening: &[u8] = match (is_open, before.length) {
            (true, _) => b",",
            (false, 0) => br#""inputRequests":{"#,
            (false, _) => br#","inputRequests":{"#,
        };
        let start = core::cell::Cell::new(0);
        self.append(&|json| {
            json.put(opening);
            json.put_value(&key, 3);
            json.put(br#":{"method":"#);
            json.put_value(&method.name(), 4);
            json.put(br#","params":"#);
            start.set(json.length());
            json.put_value(params, 4);
            json.put_byte(b'}');
        })?;
        let draft = self.draft_and_room().0;
        let written = Value::stored(draft.within(before.length + start.get()..draft.len() - 1));
        let needed = written.read().and_then(|params| needed_for(method, params));
        if let Err(error) = needed.and_then(|needed| self.require(needed)) {
            self.job.draft.length = self.job.draft.length.min(before.length);
            return Err(error);
        }
        let draft = &mut self.job.draft;
        if !is_open {
            draft.requests_at = (before.length + opening.len()) as u32;
        }
        (draft.body, draft.items) = (Body::Input(true), draft.items + 1);
        Ok(())
    }

    /// Gives text that the next round can read back as [`remembered`](Self::remembered). With no
    /// [`ask`](Self::ask), it makes the handler run again at once.
    pub fn remember<'t>(&mut self, state: impl Into<Str<'t>>) -> Result {
        let (state, is_open) = (state.into(), self.begin_input()?);
        let draft = self.job.draft;
        if draft.has_state {
            return Err(error!(Misuse, "a round remembers one text"));
        }
        self.append(&|json| {
            json.put(if is_open { b"}" } else { b"" });
            json.put(br#","requestState":"#.after(usize::from(draft.length == 0)));
            json.put_value(&state, 2);
        })?;
        (self.job.draft.body, self.job.draft.has_state) = (Body::Input(false), true);
        Ok(())
    }

    /// Fails, and makes the reply say what is missing, unless the client has declared `needed`.
    pub fn require(&mut self, needed: Capabilities) -> Result {
        if self.capabilities().contains(needed) {
            return Ok(());
        }
        const TEXT: &str = "the client has not declared a capability that this call needs";
        let wording = match self.revision().is_stateless() {
            true => const { &Wording::new(code::MISSING_CAPABILITY, TEXT).with_data(put_needed) },
            false => const { &Wording::invalid_request(TEXT).with_data(put_needed) },
        };
        self.discard().refuse(Problem::Lacking(wording, needed));
        Err(error!(Unsupported, TEXT))
    }

    fn params(&self) -> Object<'c> {
        self.request().map_or(Object::EMPTY, |request| request.params())
    }

    /// Turns the draft into a request for input. Says whether `inputRequests` is open.
    fn begin_input(&mut self) -> Result<bool> {
        let is_resumable =
            matches!(self.purpose(), Purpose::Tool | Purpose::Resource | Purpose::Prompt);
        if !is_resumable || self.brief.request.is_none() || self.ticket.is_some() {
            return Err(error!(
                Misuse,
                "only a tool, resource or prompt that is not deferred can ask"
            ));
        }
        if let Body::Input(is_open) = self.job.draft.body {
            return Ok(is_open);
        }
        self.restart_as(Body::Input(false), &Frame::INPUT);
        self.on_return = Some(|call| {
            if call.job.draft.length == 0 {
                return Err(error!(Misuse, "the handler asked for nothing, and gave no reply"));
            }
            if call.job.draft.body == Body::Input(true) {
                call.append(&|json| json.put_byte(b'}'))?;
            }
            if call.revision().is_stateless() { Ok(()) } else { rounds::park(call) }
        });
        Ok(false)
    }
}

fn put_needed(refusal: &Refusal<'_>, json: &mut Writer<'_>) {
    let Problem::Lacking(_, needed) = refusal.problem else { return };
    json.put(br#"{"requiredCapabilities":"#);
    // What is missing may be something that the revision has no word for.
    json.dialect = 0;
    json.put_value(&needed, 3);
    json.put_byte(b'}');
}

fn needed_for(method: Method, params: Object<'_>) -> Result<Capabilities> {
    let [mode, tools, choice] = params.pick(["mode", "tools", "toolChoice"]);
    let is = |value: Option<Value<'_>>, text| value.and_then(Str::of).is_some_and(|it| it == text);
    Ok(match method {
        Method::ListRoots => Capabilities::ROOTS,
        Method::Elicit if is(mode, "url") => Capabilities::ELICITATION_URL,
        Method::Elicit => Capabilities::ELICITATION_FORM,
        Method::CreateMessage if tools.or(choice).is_some() => Capabilities::SAMPLING_TOOLS,
        Method::CreateMessage => Capabilities::SAMPLING,
        _ => {
            return Err(error!(
                Misuse,
                "a client is asked only to elicit, to sample or for its roots"
            ));
        }
    })
}
