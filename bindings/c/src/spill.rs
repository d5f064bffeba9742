//! Lets a line be longer than the buffer, by handing its long values to C.

use core::ffi::{c_char, c_void};
use core::ptr::null;

use mcpline::foreign;
use mcpline::frame::{Plan, Segment, Site, Spill};

use crate::json::{kind_number, mcpline_kind};
use crate::pointer::{self, Checked};
use crate::span::mcpline_str;
use crate::status::*;

/// A step in the arrival of a string that is not kept.
pub type mcpline_step = u32;

/// A string starts.
pub const MCPLINE_STEP_BEGIN: mcpline_step = 1;
/// Its next bytes: whole characters of unescaped text, or decoded base64. They are provisional.
pub const MCPLINE_STEP_DATA: mcpline_step = 2;
/// The line was valid, and what came is good.
pub const MCPLINE_STEP_COMMIT: mcpline_step = 3;
/// Discard what came.
pub const MCPLINE_STEP_ABORT: mcpline_step = 4;
/// A spilled string has ended. Another may begin before the line's commit or abort.
pub const MCPLINE_STEP_END: mcpline_step = 5;
/// A spilled string has ended, and what came is not all of it: it held a lone surrogate, or was not
/// the base64 that was planned.
pub const MCPLINE_STEP_BROKEN: mcpline_step = 6;

/// What becomes of one value. An object or an array can only be kept or dropped: under any other
/// plan it stays, and the values inside it are planned in turn.
pub type mcpline_plan = u32;

/// Keep it in the buffer. If there is no room, the line is too long.
pub const MCPLINE_PLAN_KEEP: mcpline_plan = 0;
/// Validate it and forget it.
pub const MCPLINE_PLAN_DROP: mcpline_plan = 1;
/// Hand it over as text.
pub const MCPLINE_PLAN_TEXT: mcpline_plan = 2;
/// Hand it over as text, with U+FFFD for each lone surrogate.
pub const MCPLINE_PLAN_LOSSY_TEXT: mcpline_plan = 3;
/// Hand over the bytes that it encodes in base64.
pub const MCPLINE_PLAN_BASE64: mcpline_plan = 4;

/// How many steps of a path are known.
pub const MCPLINE_PATH_MAX: usize = 10;

/// One step of a path.
#[repr(C)]
pub struct mcpline_segment {
    /// The key of an object's member.
    pub key: mcpline_str,
    /// The index of an array's item, or `SIZE_MAX` for a member.
    pub index: usize,
}

/// The place of a value that may spill. It is lent for one callback.
#[repr(C)]
pub struct mcpline_site {
    /// A string, an object or an array.
    pub kind: mcpline_kind,
    /// How many steps lead to the value: 2 for `params.name`.
    pub depth: usize,
    /// The first of those steps.
    pub path: [mcpline_segment; MCPLINE_PATH_MAX],
    /// If the value spills, the `data` of the `mcpline_json` that stands for it. Only to compare.
    pub stub: *const c_char,
    /// A planner may set this, so that its plan applies only if the value takes more bytes on the
    /// wire, or more than the buffer has left.
    pub longer_than: usize,
}

impl From<&Site<'_>> for mcpline_site {
    fn from(site: &Site<'_>) -> Self {
        Self {
            kind: kind_number(site.kind()),
            depth: site.depth(),
            path: core::array::from_fn(|level| match site.segment(level) {
                Some(Segment::Key(key)) => mcpline_segment { key: key.into(), index: usize::MAX },
                Some(Segment::Index(index)) => mcpline_segment { key: "".into(), index },
                None => mcpline_segment { key: "".into(), index: usize::MAX },
            }),
            stub: core::ptr::without_provenance(foreign::address(site.stub())),
            longer_than: 0,
        }
    }
}

/// 1 if the path is `pattern`, such as "params/arguments/file", in which a step of only an
/// asterisk stands for any key or index. Otherwise, and on an error, 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_site_is(site: *const mcpline_site, pattern: *const c_char) -> u32 {
    let (Ok(site), Ok(pattern)) = (pointer::checked(site), pointer::terminated(pattern)) else {
        return 0;
    };
    let (site, wanted) = (site.as_ref(), pattern.split(|&byte| byte == b'/'));
    let fits = |(step, wanted): (&mcpline_segment, &[u8])| match (
        step.key.read(),
        pointer::utf8(wanted),
    ) {
        (Ok(key), Ok(wanted)) => wanted == "*" || step.index == usize::MAX && key == wanted,
        _ => false,
    };
    let is_as_long = wanted.clone().count() == site.depth && site.depth <= MCPLINE_PATH_MAX;
    (is_as_long && site.path.iter().zip(wanted).all(fits)).into()
}

/// Receives the values that leave a line buffer.
///
/// When a line outgrows the buffer, each of its strings, objects and arrays is planned, from the
/// line's start. A value that leaves is replaced by a stub, and the rest is read as usual.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct mcpline_spill {
    /// Says what to do with the value at `site`. The envelope's own members always stay.
    pub plan:
        Option<unsafe extern "C" fn(context: *mut c_void, site: *mut mcpline_site) -> mcpline_plan>,
    /// Is told each step. `site` is null but for a begin, and `bytes`, which is lent for the call,
    /// is empty but for data. Act on the data only after the commit.
    pub take: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            step: mcpline_step,
            site: *const mcpline_site,
            bytes: mcpline_str,
        ),
    >,
    /// For both functions.
    pub context: *mut c_void,
    /// If not zero, lines that fit are planned too, so that a string can be claimed by its path
    /// whatever its length. Otherwise such lines are never changed, and decode faster.
    pub plans_every_line: u32,
    /// For later versions.
    pub reserved: usize,
}

impl mcpline_spill {
    fn tell(&self, step: mcpline_step, site: *const mcpline_site, bytes: &[u8]) {
        if let Some(take) = self.take {
            // SAFETY: C gave this function with this context.
            unsafe { take(self.context, step, site, bytes.into()) };
        }
    }
}

impl Spill for mcpline_spill {
    fn plan(&mut self, site: &Site<'_>) -> Plan {
        let mut site = site.into();
        // SAFETY: C gave this function with this context.
        let plan = match self.plan.map(|plan| unsafe { plan(self.context, &raw mut site) }) {
            Some(MCPLINE_PLAN_DROP) => Plan::DROP,
            Some(MCPLINE_PLAN_TEXT) => Plan::TEXT,
            Some(MCPLINE_PLAN_LOSSY_TEXT) => Plan::LOSSY_TEXT,
            Some(MCPLINE_PLAN_BASE64) => Plan::BASE64,
            _ => Plan::KEEP,
        };
        plan.if_longer_than(site.longer_than)
    }

    fn plans_every_line(&self) -> bool {
        self.plans_every_line != 0
    }

    fn begin(&mut self, site: &Site<'_>) {
        self.tell(MCPLINE_STEP_BEGIN, &site.into(), &[]);
    }

    fn fragment(&mut self, bytes: &[u8]) {
        self.tell(MCPLINE_STEP_DATA, null(), bytes);
    }

    fn end(&mut self, outcome: mcpline::Result) {
        self.tell(
            if outcome.is_ok() { MCPLINE_STEP_END } else { MCPLINE_STEP_BROKEN },
            null(),
            &[],
        );
    }

    fn settle(&mut self, is_valid: bool) {
        self.tell(if is_valid { MCPLINE_STEP_COMMIT } else { MCPLINE_STEP_ABORT }, null(), &[]);
    }
}

type Erase = fn(&mut mcpline_spill) -> &mut dyn Spill;

/// A decoder's spill, if it has one. The pointer keeps this file out of programs that set none.
#[derive(Default)]
pub(crate) struct Spilling(Option<(mcpline_spill, Erase)>);

impl Spilling {
    pub(crate) unsafe fn set(&mut self, spill: *const mcpline_spill) -> Outcome {
        let spill: Checked<mcpline_spill> = pointer::checked(spill).map(|it| it.read());
        let spill =
            spill.and_then(|it| it.plan.and(it.take).map(|_| it).ok_or(MCPLINE_BAD_POINTER))?;
        self.0 = Some((spill, |spill| spill));
        Ok(())
    }

    pub(crate) fn get(&mut self) -> Option<&mut dyn Spill> {
        self.0.as_mut().map(|(spill, erase)| erase(spill))
    }
}
