//! The rules that turn a line into a [`Plan`]. They read the session and change nothing, so a
//! server can judge a line as it arrives, and again when it is free to answer.

use super::ServerSession;
use super::plan::{Action, Plan, Received};
use super::problem::{Problem, Wording, wording};
use super::terms::Terms;
use crate::json::{Field, Form, Value};
use crate::mcp::{LogLevel, Method, Revision, meta_key};
use crate::rpc::{Fault, FaultKind, Id, Message, Request, Shape};
use crate::session::Capabilities;

const META: &Field = &Field::optional("_meta", Form::OBJECT);
const PROGRESS_TOKEN: &Field = &Field::optional(meta_key::PROGRESS_TOKEN, Form::ID);
const META_VERSION: &Field = &Field::optional(meta_key::PROTOCOL_VERSION, Form::STRING);
const META_CAPABILITIES: &Field = &Field::required(meta_key::CLIENT_CAPABILITIES, Form::OBJECT);
const META_LOG_LEVEL: &Field = &Field::optional(meta_key::LOG_LEVEL, Form::LOG_LEVEL);
const VERSION: &Field = &Field::required("protocolVersion", Form::STRING);
const CAPABILITIES: &Field = &Field::optional("capabilities", Form::OBJECT);

const NO_BATCHES: &Wording = wording!(INVALID_REQUEST, "only 2025-03-26 has batches");
const IN_BATCH: &Wording = wording!(INVALID_REQUEST, "initialize cannot be part of a batch");
const TOO_EARLY: &Wording =
    wording!(INVALID_PARAMS, "initialize must come first, or _meta must give the protocol version");
const UNSUPPORTED_VERSION: &Wording = wording!(
    UNSUPPORTED_VERSION,
    "unsupported protocol version: <quote>",
    data: r#"{"supported":<versions>,"requested":"<quote>"}"#,
);

impl ServerSession<'_> {
    /// Fills in a [new](Plan::new) plan for a line, or for an item of a batch.
    #[inline(never)]
    pub(crate) fn judge<'m>(&self, received: &Received<'m>, plan: &mut Plan<'m>) {
        match received {
            Ok(Message::Request(request)) => self.judge_request(request, plan),
            Ok(Message::Notification(it)) if it.calls(Method::Cancelled.name()) => {
                plan.id = Id::of(it.params().as_value().member("requestId"));
                plan.action = if plan.id.is_some() { Action::Cancel } else { Action::Report };
            }
            Ok(Message::Notification(it)) if it.calls(Method::Initialized.name()) => {
                plan.action = Action::Initialized;
            }
            Ok(Message::Batch(_)) if self.takes_batches() => plan.action = Action::Batch,
            Ok(Message::Batch(batch)) if self.can_omit_id() && batch.holds_request() => {
                plan.refuse(NO_BATCHES, Value::ABSENT);
            }
            Err(fault) if self.answers(fault) => {
                plan.id = fault.id().filter(|_| may_be_request(fault));
                let kind = self.explain_noise.map_or(fault.kind, |explain| explain(fault));
                let problem = Problem::of_fault(kind, fault.offset(), fault.length());
                plan.action = Action::Refuse(problem);
            }
            _ => {}
        }
    }

    fn judge_request<'m>(&self, request: &Request<'m>, plan: &mut Plan<'m>) {
        (plan.action, plan.id) = (Action::Serve, Some(request.id()));
        let meta = plan.read(request.params().as_value(), META);
        let token = plan.read(meta, PROGRESS_TOKEN);
        // A batch's reply is one line, so no notification can be sent until it ends.
        if !plan.admission.is_batched {
            plan.admission.progress_token = Id::known(token);
        }
        // To a server that has no stateless revision, its keys are like any others.
        let has_stateless = self.offered.contains(Revision::NEWEST);
        let asked = if has_stateless { plan.read(meta, META_VERSION) } else { Value::ABSENT };

        if Revision::NEWEST.is_spelt(asked) {
            plan.admission.terms = Terms {
                revision: Revision::NEWEST,
                client: Capabilities::of_client(
                    plan.read(meta, META_CAPABILITIES),
                    Revision::NEWEST,
                ),
                log_level: LogLevel::spelt(plan.read(meta, META_LOG_LEVEL)),
            };
        } else if asked.is_present() && self.revision().is_none_or(|it| !it.is_spelt(asked)) {
            plan.refuse(UNSUPPORTED_VERSION, asked);
        } else if request.calls(Method::Initialize.name()) {
            return self.judge_initialize(request.params().as_value(), plan);
        } else if self.revision().is_some() {
            plan.admission.terms = self.terms;
        } else if !request.calls(Method::Ping.name()) {
            plan.refuse(TOO_EARLY, Value::ABSENT);
        }
        if self.calls.position(request.id()).is_some() {
            plan.refuse(Wording::ID_IN_FLIGHT, Value::ABSENT);
        }
    }

    fn judge_initialize<'m>(&self, params: Value<'m>, plan: &mut Plan<'m>) {
        if plan.admission.is_batched {
            plan.refuse(IN_BATCH, Value::ABSENT);
        }
        let (asked, declared) = (plan.read(params, VERSION), plan.read(params, CAPABILITIES));
        match self.offered.until(Revision::NEWEST_LEGACY).choose(asked) {
            Some(revision) if !plan.is_refused() => {
                let client = Capabilities::of_client(declared, revision);
                plan.admission.terms = Terms { revision, client, log_level: Some(LogLevel::Info) };
                plan.action = Action::Initialize;
            }
            _ => plan.refuse(UNSUPPORTED_VERSION, asked),
        }
    }

    fn takes_batches(&self) -> bool {
        self.revision().is_some_and(Revision::has_batches)
    }

    fn can_omit_id(&self) -> bool {
        self.revision().is_none_or(Revision::has_errors_without_id)
    }

    /// Whether a bad line is owed an error.
    fn answers(&self, fault: &Fault<'_>) -> bool {
        let (has_id, is_json) = (fault.id().is_some(), !fault.kind.is_invalid_json());
        match fault.shape() {
            _ if fault.kind == FaultKind::CutOff => false,
            // 2025-03-26 has no valid form for this error, but silence would leave every request in
            // the batch hanging. JSON-RPC answers a batch that cannot be read in the same way.
            _ if fault.is_batch => self.takes_batches() || self.can_omit_id(),
            _ if has_id && may_be_request(fault) => true,
            Shape::Request if is_json => self.can_omit_id(),
            Shape::Response => false,
            Shape::Request | Shape::Other => self.explain_noise.is_some() && !is_json,
        }
    }
}

/// A line that has lost its end may have lost its method with it.
fn may_be_request(fault: &Fault<'_>) -> bool {
    fault.shape() == Shape::Request
        || fault.shape() == Shape::Other && fault.kind == FaultKind::InputLost
}
