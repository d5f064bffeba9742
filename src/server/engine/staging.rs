//! Hands a streamed argument to the application while its line arrives.

use super::{Application, Server};
use crate::error::Result;
use crate::frame::{Plan, Segment, Site, Spill, Transcoder};
use crate::json::{Kind, Str, Streamed, Stub};
use crate::server::input::{Input, Trimmer};
use crate::server::methods::{Dispatch, tools};
use crate::server::params::{Flaw, Mistake, Param, Path};
use crate::server::state::Offer;
use crate::session::Purpose;

/// One step in the arrival of a streamed argument, as the function given to
/// [`Server::with_staging`] sees it. Each `Begin` is followed by any number of `Data`, and then by
/// `Commit` or `Abort`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Staged<'a> {
    /// An argument starts, for the parameter of this name. Which tool it is for is not known yet.
    Begin(Str<'a>),
    /// The argument's next bytes: whole characters of text, or decoded base64. Store them, but do
    /// not act on them before `Commit`.
    Data(&'a [u8]),
    /// The line was valid and the arguments have passed: the tool's handler runs next.
    Commit,
    /// The call will not run: discard the bytes.
    Abort,
}

type Sink<S> = fn(&mut S, Staged<'_>) -> Result;

/// What only a server with a staging sink links.
pub(super) struct Hooks<S> {
    /// [`Input::read`], which also stages.
    pub(super) read: fn(&mut Input<'_>, Option<&mut &[u8]>, &mut Application<'_, S>) -> bool,
    /// Commits the streamed argument of a call, or else takes the call from its handler.
    pub(super) commit: fn(&mut Staging<'_, S>, &mut S, &mut Dispatch<'_, '_, '_>),
    /// Aborts whatever no handler has been given.
    pub(super) abort: fn(&mut Staging<'_, S>, &mut S),
}

pub(super) struct Staging<'a, S> {
    pub(super) hooks: Option<&'a Hooks<S>>,
    sink: Option<Sink<S>>,
    /// Whether the sink awaits its commit or abort.
    is_open: bool,
    /// The string that left the line for the sink, and the form that it was given in.
    spilled: Option<(Stub, Streamed)>,
    is_malformed: bool,
    /// The sink's first error.
    outcome: Result,
}

impl<S> Server<'_, S> {
    /// Lets a tool take an argument of any length. The bytes of a [streamed](Param::streamed)
    /// parameter are passed to `sink`, the staging sink, as they arrive, and need no room in the
    /// line buffer.
    ///
    /// If `sink` returns an error, the rest of the argument is passed over, `sink` is told to
    /// abort, and the call gets the error as its result. `sink` may be called while an earlier
    /// reply is still streaming.
    #[must_use]
    pub fn with_staging(mut self, sink: fn(&mut S, Staged<'_>) -> Result) -> Self {
        self.set_staging(sink);
        self
    }

    #[doc(hidden)]
    pub fn set_staging(&mut self, sink: Sink<S>) {
        let staging = &mut self.core.app.staging;
        (staging.hooks, staging.sink) =
            (Some(const { &Hooks { read, commit, abort } }), Some(sink));
    }
}

impl<S> Staging<'_, S> {
    pub(super) fn new() -> Self {
        let (is_open, is_malformed) = (false, false);
        Self { hooks: None, sink: None, is_open, spilled: None, is_malformed, outcome: Ok(()) }
    }

    fn begin(&mut self, state: &mut S, name: Str<'_>) {
        abort(self, state);
        (self.is_open, self.outcome) = (true, Ok(()));
        self.tell(state, Staged::Begin(name));
    }

    fn tell(&mut self, state: &mut S, staged: Staged<'_>) {
        if let (Some(sink), Ok(())) = (self.sink, &self.outcome) {
            self.outcome = sink(state, staged);
        }
    }

    /// Commits the argument of `param`, or says what is wrong with it.
    fn commit(
        &mut self,
        state: &mut S,
        param: &Param<'_>,
        dispatch: &Dispatch<'_, '_, '_>,
    ) -> Result<Option<Mistake>> {
        let argument = param.argument_in(dispatch.info.arguments);
        let (Some(form), Some(value)) = (param.streamed_as(), argument) else {
            abort(self, state);
            return Ok(None);
        };
        if let Some(text) = Str::of(value) {
            // It fitted in the line, so the sink has not seen it yet.
            self.begin(state, param.name.into());
            let mut transcoder = Transcoder::new(plan_for(form));
            transcoder
                .feed(text.source().0, true, &mut |bytes| self.tell(state, Staged::Data(bytes)));
            self.is_malformed = transcoder.finish().is_err();
        } else if value.stub().map(|stub| (stub, form)) != self.spilled {
            return Ok(Some(Mistake::Spilled));
        }
        self.outcome?;
        if self.is_malformed {
            return Ok(Some(if form == Streamed::Text {
                Mistake::LoneSurrogate
            } else {
                Mistake::Unfit
            }));
        }
        self.tell(state, Staged::Commit);
        self.outcome?;
        self.is_open = false;
        Ok(None)
    }
}

fn read<S>(input: &mut Input<'_>, chunk: Option<&mut &[u8]>, app: &mut Application<'_, S>) -> bool {
    let line_size = input.decoder.limit();
    input.read(chunk, &mut Stager { app, line_size })
}

fn commit<S>(staging: &mut Staging<'_, S>, state: &mut S, dispatch: &mut Dispatch<'_, '_, '_>) {
    let Some(position) = dispatch.streamed else { return };
    let Some(param) = &dispatch.info.subject.entry.params().get(position) else { return };
    match &staging.commit(state, param, dispatch) {
        Ok(None) => {}
        &Ok(Some(mistake)) => {
            dispatch.complain(Flaw { mistake, position, path: Path::new() }, tools::COMPLAINT)
        }
        Err(error) => {
            dispatch.is_assigned = false;
            dispatch.message.fail_tool(error);
        }
    }
}

fn abort<S>(staging: &mut Staging<'_, S>, state: &mut S) {
    staging.spilled = None;
    if let Some(sink) = staging.sink.filter(|_| core::mem::take(&mut staging.is_open)) {
        // The argument is lost already, so a second failure has no one to be told to.
        sink(state, Staged::Abort).ok();
    }
}

/// The form of the streamed parameter that has this name, in whichever tool has one.
fn form_of(offer: &Offer<'_>, name: Str<'_>) -> Option<Streamed> {
    let form = core::cell::Cell::new(None);
    offer.find(Purpose::Tool, |tool| {
        form.set(tool.params().named(name).and_then(|param| param.streamed_as()));
        form.get().is_some()
    });
    form.get()
}

fn plan_for(form: Streamed) -> Plan {
    if form == Streamed::Text { Plan::TEXT } else { Plan::BASE64 }
}

/// Gives the sink the streamed argument of a line that is longer than the buffer, and leaves the
/// line's other values to the [`Trimmer`].
struct Stager<'s, 'a, S> {
    app: &'s mut Application<'a, S>,
    line_size: usize,
}

impl<S> Stager<'_, '_, S> {
    /// The name and the form of the streamed argument that starts at `site`, if one does.
    fn argument_at<'l>(&self, site: &Site<'l>) -> Option<(Str<'l>, Streamed)> {
        let is_argument = site.kind() == Kind::String && site.is(&["params", "arguments", "*"]);
        let Some(Segment::Key(name)) = site.segment(2).filter(|_| is_argument) else { return None };
        Some((name, form_of(&self.app.service.offer(), name)?))
    }
}

impl<S> Spill for Stager<'_, '_, S> {
    fn plan(&mut self, site: &Site<'_>) -> Plan {
        match self.argument_at(site) {
            // A short one stays, in case it is for a tool that takes it as an ordinary string.
            Some((_, form)) => plan_for(form).if_longer_than(self.line_size / 4),
            None => Trimmer.plan(site),
        }
    }

    fn begin(&mut self, site: &Site<'_>) {
        if let Some((name, form)) = self.argument_at(site) {
            self.app.staging.begin(&mut self.app.state, name);
            self.app.staging.spilled = Some((site.stub(), form));
        }
    }

    fn fragment(&mut self, bytes: &[u8]) {
        self.app.staging.tell(&mut self.app.state, Staged::Data(bytes));
    }

    fn end(&mut self, outcome: Result) {
        self.app.staging.is_malformed = outcome.is_err();
    }

    fn settle(&mut self, is_valid: bool) {
        if !is_valid {
            abort(&mut self.app.staging, &mut self.app.state);
        }
    }
}
