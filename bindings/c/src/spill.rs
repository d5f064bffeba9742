//! Lets a line be longer than the buffer, by handing its long values to C.

use core::ffi::{c_char, c_void};
use core::ptr::null;

use mcpline::foreign;
use mcpline::frame::{Plan, Segment, Site, Spill};

use crate::json::{kind_number, mcpline_kind};
use crate::pointer::{self, Checked};
use crate::span::mcpline_str;
use crate::status::*;

/// A step in the arrival of a string that is passed to you in pieces: one of `MCPLINE_STEP_*`.
pub type mcpline_step = u32;

/// A string starts.
pub const MCPLINE_STEP_BEGIN: mcpline_step = 1;
/// The string's next bytes: whole characters of unescaped text, or decoded base64. The line may
/// still turn out to be invalid, so do not act on them yet.
pub const MCPLINE_STEP_DATA: mcpline_step = 2;
/// The line has ended and is valid, so the data can be used.
pub const MCPLINE_STEP_COMMIT: mcpline_step = 3;
/// The data must be discarded.
pub const MCPLINE_STEP_ABORT: mcpline_step = 4;
/// A spilled string has ended. Another may begin before the line's commit or abort.
pub const MCPLINE_STEP_END: mcpline_step = 5;
/// A spilled string has ended, but its data is incomplete: it held a lone surrogate escape such as
/// `\ud800`, or was not valid base64.
pub const MCPLINE_STEP_BROKEN: mcpline_step = 6;

/// What to do with one value of an incoming line: one of `MCPLINE_PLAN_*`. An object or an array
/// can only be kept or dropped. Under any other plan it is kept, and the values in it are planned
/// in turn.
pub type mcpline_plan = u32;

/// Keep the value in the buffer. If there is no room, the line is too long.
pub const MCPLINE_PLAN_KEEP: mcpline_plan = 0;
/// Validate the value and discard it.
pub const MCPLINE_PLAN_DROP: mcpline_plan = 1;
/// Pass the string to `take` as unescaped text.
pub const MCPLINE_PLAN_TEXT: mcpline_plan = 2;
/// Pass the string to `take` as unescaped text, with U+FFFD for each lone surrogate escape.
pub const MCPLINE_PLAN_LOSSY_TEXT: mcpline_plan = 3;
/// Decode the string from base64, and pass the bytes to `take`.
pub const MCPLINE_PLAN_BASE64: mcpline_plan = 4;

/// The most steps of a value's path that a `mcpline_site` holds.
pub const MCPLINE_PATH_MAX: usize = 10;

/// One step of the path to a value: a key or an array index.
#[repr(C)]
pub struct mcpline_segment {
    /// The key of an object's member.
    pub key: mcpline_str,
    /// The index of an array's item, or `SIZE_MAX` if this step is a key.
    pub index: usize,
}

/// Describes a value in an incoming line, for the functions of a `mcpline_spill`. It is valid only
/// during the callback. `mcpline_site_is` tests its path.
#[repr(C)]
pub struct mcpline_site {
    /// The value's type: a string, an object or an array.
    pub kind: mcpline_kind,
    /// How many steps lead to the value: 2 for `params.name`.
    pub depth: usize,
    /// Those steps, up to the first `MCPLINE_PATH_MAX`.
    pub path: [mcpline_segment; MCPLINE_PATH_MAX],
    /// If the value spills, this will be the `data` of its stub in the message. Compare it to tell
    /// several stubs apart; do not read through it.
    pub stub: *const c_char,
    /// The `plan` function may set this to keep short values. Its plan then applies only if the
    /// value takes more than this many bytes in the line, or does not fit in the buffer.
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

/// Returns 1 if the path of `site` matches `pattern`, such as "params/arguments/file". A step that
/// is only an asterisk matches any key or index. Returns 0 if not, and on an error.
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

/// Two functions of yours that let an incoming line be longer than its buffer.
///
/// When a line outgrows the buffer, `plan` is asked about each of its strings, objects and arrays,
/// from the line's start. A value that it does not keep "spills": it is dropped, or passed to
/// `take` in pieces. A one-byte stub stands for it in the message, and the rest is read as usual.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct mcpline_spill {
    /// Returns what to do with the value at `site`. The members of the JSON-RPC envelope itself,
    /// such as `id` and `method`, are always kept.
    pub plan:
        Option<unsafe extern "C" fn(context: *mut c_void, site: *mut mcpline_site) -> mcpline_plan>,
    /// Receives the spilled strings, step by step. `site` is set only for `MCPLINE_STEP_BEGIN`.
    /// `bytes` is set only for `MCPLINE_STEP_DATA`, and is valid only during the call. Do not act
    /// on the data before `MCPLINE_STEP_COMMIT`.
    pub take: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            step: mcpline_step,
            site: *const mcpline_site,
            bytes: mcpline_str,
        ),
    >,
    /// Passed to both functions.
    pub context: *mut c_void,
    /// If not zero, lines that fit are planned too, so that a string reaches `take` however short
    /// it is. If zero, such lines are left as they are, which is faster.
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
