//! Decides what leaves a line that is longer than the buffer, and stages streamed arguments.

use super::param::{Flaw, Signature};
use super::service::entries;
use super::turn::Turn;
use super::{Server, Service};
use crate::error::Result;
use crate::frame::{Plan, Segment, Site, Spill, Transcoder};
use crate::json::{Kind, Str, Streamed, Stub};

/// What a server's staging sink is told. Each `Begin` is followed by any number of `Data`, and
/// then by `Commit` or `Abort`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Staged<'a> {
    /// An argument starts, for the parameter of this name. Which tool it is for is not known yet.
    Begin(Str<'a>),
    /// Its next bytes: whole characters of text, or decoded base64. They are provisional.
    Data(&'a [u8]),
    /// The line was valid and the arguments have passed: the tool's handler runs next.
    Commit,
    /// Discard it. No handler will run on it.
    Abort,
}

type Sink<S> = fn(&mut S, Staged<'_>) -> Result;

type Bind<S> = fn(&mut Turn<'_, '_, S>, Signature<'_>, usize) -> Result<Option<Flaw>>;

pub(super) struct Hooks<S> {
    /// The plan for a value, if it is a streamed argument.
    plan: fn(&Planner<'_, '_, S>, &Site<'_>) -> Option<Plan>,
    begin: fn(&mut Planner<'_, '_, S>, &Site<'_>),
    /// Commits the streamed argument of the parameter at an index, or says what is wrong with it.
    pub(super) bind: Bind<S>,
}

pub(super) struct Staging<'a, S> {
    pub(super) hooks: Option<&'a Hooks<S>>,
    sink: Option<Sink<S>>,
    /// Whether the sink awaits its commit or abort.
    is_open: bool,
    /// The spilled string that the sink holds, and the form that it was given in.
    stub: Option<Stub>,
    form: Streamed,
    is_well_formed: bool,
    outcome: Result,
}

impl<S> Staging<'_, S> {
    pub(super) fn new() -> Self {
        Self {
            hooks: None,
            sink: None,
            is_open: false,
            stub: None,
            form: Streamed::Text,
            is_well_formed: true,
            outcome: Ok(()),
        }
    }

    /// Aborts whatever no handler has been given.
    pub(super) fn abort(&mut self, state: &mut S) {
        self.stub = None;
        if let Some(sink) = self.sink.filter(|_| core::mem::take(&mut self.is_open)) {
            // The argument is lost already, so a second failure has no one to be told to.
            sink(state, Staged::Abort).ok();
        }
    }

    fn begin(&mut self, state: &mut S, name: Str<'_>) {
        self.abort(state);
        (self.is_open, self.outcome) = (true, Ok(()));
        self.tell(state, Staged::Begin(name));
    }

    fn tell(&mut self, state: &mut S, staged: Staged<'_>) {
        if let (Some(sink), Ok(())) = (self.sink, &self.outcome) {
            self.outcome = sink(state, staged);
        }
    }
}

impl<S> Server<'_, S> {
    /// Receives [streamed](super::Param::streamed) arguments, however long, while their line arrives.
    ///
    /// If `sink` returns an error, the rest of the argument is passed over, `sink` is told to
    /// abort, and the call gets the error as its result. `sink` may be called while an earlier
    /// reply is still streaming.
    #[must_use]
    pub fn with_staging(mut self, sink: fn(&mut S, Staged<'_>) -> Result) -> Self {
        self.desk.staging.hooks = Some(const { &Hooks { plan, begin, bind } });
        self.desk.staging.sink = Some(sink);
        self
    }
}

fn form_of<S>(service: &Service<'_, S>, name: Str<'_>) -> Option<Streamed> {
    let mut params =
        entries(|index| service.tool(index)).flat_map(|(_, tool)| tool.signature.iter());
    params.find_map(|param| param.streamed.filter(|_| name == param.name))
}

fn plan_for(form: Streamed) -> Plan {
    if form == Streamed::Text { Plan::TEXT } else { Plan::BASE64 }
}

fn plan<S>(planner: &Planner<'_, '_, S>, site: &Site<'_>) -> Option<Plan> {
    let is_argument = site.kind() == Kind::String && site.is(&["params", "arguments", "*"]);
    let Some(Segment::Key(name)) = site.segment(2).filter(|_| is_argument) else { return None };
    // A short one stays, in case it is for a tool that takes it as an ordinary string.
    Some(plan_for(form_of(planner.service, name)?).if_longer_than(planner.limit / 4))
}

fn begin<S>(planner: &mut Planner<'_, '_, S>, site: &Site<'_>) {
    if let Some(Segment::Key(name)) = site.segment(2) {
        planner.staging.begin(planner.state, name);
        planner.staging.stub = Some(site.stub());
        planner.staging.form = form_of(planner.service, name).unwrap_or(Streamed::Text);
    }
}

fn bind<S>(
    turn: &mut Turn<'_, '_, S>,
    signature: Signature<'_>,
    index: usize,
) -> Result<Option<Flaw>> {
    let Some(param) = signature.get(index) else { return Ok(None) };
    let (state, staging, arguments) =
        (&mut *turn.state, &mut turn.desk.staging, turn.brief.arguments);
    let (Some(form), Some(value)) = (param.streamed, param.resolve(arguments.get(param.name)))
    else {
        staging.abort(state);
        return Ok(None);
    };
    if let Some(text) = Str::of(value) {
        // It fitted in the line, so the sink has not seen it yet.
        staging.begin(state, param.name.into());
        let mut transcoder = Transcoder::new(plan_for(form));
        transcoder
            .feed(text.source().0, true, &mut |bytes| staging.tell(state, Staged::Data(bytes)));
        staging.is_well_formed = transcoder.finish().is_ok();
    } else if value.stub() != staging.stub || form != staging.form {
        return Ok(Some(Flaw::Spilled));
    }
    staging.outcome?;
    if !staging.is_well_formed {
        return Ok(Some(if form == Streamed::Text { Flaw::LoneSurrogate } else { Flaw::Unfit }));
    }
    staging.tell(state, Staged::Commit);
    staging.outcome?;
    staging.is_open = false;
    Ok(None)
}

/// A server's plans for a line that is longer than its buffer.
pub(super) struct Planner<'p, 'a, S> {
    pub(super) state: &'p mut S,
    pub(super) service: &'p Service<'p, S>,
    pub(super) staging: &'p mut Staging<'a, S>,
    pub(super) limit: usize,
}

/// Nothing that a server reads from the client's self-description is longer.
const LONGEST_DECORATION: usize = 72;

impl<S> Spill for Planner<'_, '_, S> {
    fn plan(&mut self, site: &Site<'_>) -> Plan {
        // A batch is answered as a whole or not at all.
        if !matches!(site.segment(0), Some(Segment::Key(_))) {
            return Plan::KEEP;
        }
        if let Some(plan) = self.staging.hooks.and_then(|hooks| (hooks.plan)(self, site)) {
            return plan;
        }
        let is_under = |key| site.is_within(&["params", key]);
        let is_decoration = is_under("_meta") || is_under("clientInfo") || is_under("capabilities");
        let is_payload = site.is_within(&["params"]) || site.is_within(&["result"]);
        match site.kind() {
            // These are the objects that hold what a server reads.
            Kind::Object if is_payload && site.depth() <= 2 + usize::from(is_decoration) => {
                Plan::KEEP
            }
            _ if is_decoration || !is_payload => Plan::DROP.if_longer_than(LONGEST_DECORATION),
            // It may be needed, so it stays while it can. If it was, reading its stub says so.
            _ => Plan::DROP.if_longer_than(usize::MAX),
        }
    }

    fn begin(&mut self, site: &Site<'_>) {
        if let Some(hooks) = self.staging.hooks {
            (hooks.begin)(self, site);
        }
    }

    fn fragment(&mut self, bytes: &[u8]) {
        self.staging.tell(self.state, Staged::Data(bytes));
    }

    fn end(&mut self, outcome: Result) {
        self.staging.is_well_formed = outcome.is_ok();
    }

    fn settle(&mut self, is_valid: bool) {
        if !is_valid {
            self.staging.abort(self.state);
        }
    }
}
