//! What a peer has declared, reduced to a set of flags that outlives its message.

use core::fmt;
use core::ops::BitOr;

use crate::json::{Object, ToJson, Value, Writer};
use crate::mcp::Revision::{V2025_03_26, V2025_06_18, V2025_11_25};
use crate::mcp::{Revision, Revisions};

/// The standard capabilities of a client or a server. Join them with `|`; each includes the one
/// that it refines.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Capabilities(u32);

/// One capability's place in the JSON. A refinement follows the row that it refines.
#[derive(Clone, Copy)]
struct Row {
    key: &'static str,
    form: Form,
    revisions: Revisions,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// An object at the top.
    Group,
    /// `true`, within the group.
    Flag,
    /// An object within the group.
    Feature,
}

const ALL: Revisions = Revisions::ALL;
const LEGACY: Revisions = Revisions::LEGACY;
const SINCE_2025_03: Revisions = Revisions::since(V2025_03_26);
const SINCE_2025_06: Revisions = Revisions::since(V2025_06_18);
const SINCE_2025_11: Revisions = Revisions::since(V2025_11_25);

macro_rules! capabilities {
    ($($(#[$doc:meta])* $name:ident = $bit:literal $(| $group:ident)?, $form:ident $key:literal, $revisions:ident;)+) => {
        impl Capabilities {
            $($(#[$doc])* pub const $name: Self = Self(1 << $bit $(| Self::$group.0)?);)+
        }

        /// In the order of the bits.
        const ROWS: &[Row] = &[$(Row { key: $key, form: Form::$form, revisions: $revisions }),+];
    };
}

capabilities! {
    /// The server has tools.
    TOOLS = 0, Group "tools", ALL;
    /// The server announces changes to its tools.
    TOOLS_LIST_CHANGED = 1 | TOOLS, Flag "listChanged", ALL;
    /// The server has resources.
    RESOURCES = 2, Group "resources", ALL;
    /// The server announces changes to single resources.
    RESOURCES_SUBSCRIBE = 3 | RESOURCES, Flag "subscribe", ALL;
    /// The server announces changes to its list of resources.
    RESOURCES_LIST_CHANGED = 4 | RESOURCES, Flag "listChanged", ALL;
    /// The server has prompts.
    PROMPTS = 5, Group "prompts", ALL;
    /// The server announces changes to its prompts.
    PROMPTS_LIST_CHANGED = 6 | PROMPTS, Flag "listChanged", ALL;
    /// The server sends log messages.
    LOGGING = 7, Group "logging", ALL;
    /// The server completes arguments. (In 2024-11-05 it could without saying so.)
    COMPLETIONS = 8, Group "completions", SINCE_2025_03;
    /// The client lists its roots.
    ROOTS = 9, Group "roots", ALL;
    /// The client announces changes to its roots.
    ROOTS_LIST_CHANGED = 10 | ROOTS, Flag "listChanged", LEGACY;
    /// The client samples from a model.
    SAMPLING = 11, Group "sampling", ALL;
    /// The client can add context to a sampling request.
    SAMPLING_CONTEXT = 12 | SAMPLING, Feature "context", SINCE_2025_11;
    /// The client lets the sampled model use tools.
    SAMPLING_TOOLS = 13 | SAMPLING, Feature "tools", SINCE_2025_11;
    /// The client asks its user for input in some way.
    ELICITATION = 14, Group "elicitation", SINCE_2025_06;
    /// The client shows its user a form.
    ELICITATION_FORM = 15 | ELICITATION, Feature "form", SINCE_2025_11;
    /// The client sends its user to a URL.
    ELICITATION_URL = 16 | ELICITATION, Feature "url", SINCE_2025_11;
}

impl Capabilities {
    /// None at all.
    pub const NONE: Self = Self(0);

    /// Both sets together; `|` for constants.
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[cfg(feature = "foreign")]
    #[doc(hidden)]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    #[cfg(feature = "foreign")]
    #[doc(hidden)]
    pub const fn from_bits(bits: u32) -> Option<Self> {
        if bits >> ROWS.len() == 0 { Some(Self(bits)) } else { None }
    }

    /// Whether it has all of `other`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Reads a peer's `capabilities`, as far as `revision` has them. Others are passed over.
    pub fn read(declared: Object<'_>, revision: Revision) -> Self {
        Self::read_rows(declared.as_value(), revision, ROWS)
    }

    /// [`read`](Self::read), for a peer that is a client.
    #[inline(never)]
    pub(crate) fn of_client(declared: Value<'_>, revision: Revision) -> Self {
        const FIRST: usize = Capabilities::ROOTS.0.trailing_zeros() as usize;
        // A copy, so that a server does not link the other rows.
        const CLIENT: [Row; ROWS.len() - FIRST] = *ROWS.last_chunk().unwrap();
        Self::read_rows(declared, revision, &CLIENT)
    }

    /// `rows` are the last of [`ROWS`].
    #[inline(always)]
    fn read_rows(declared: Value<'_>, revision: Revision, rows: &[Row]) -> Self {
        let (mut bits, mut group) = (0, declared);
        for (bit, row) in (ROWS.len() - rows.len()..).zip(rows) {
            let parent = if row.form == Form::Group { declared } else { group };
            let has_row = row.revisions.contains(revision);
            let value = if has_row { parent.member(row.key) } else { Value::ABSENT };
            let opener = if row.form == Form::Flag { b't' } else { b'{' };
            bits |= u32::from(value.first() == opener) << bit;
            if row.form == Form::Group {
                group = value;
            }
        }
        Self(bits).with_implied_form()
    }

    /// Elicitation that names no mode means forms, as it did before there were modes.
    pub(crate) fn with_implied_form(self) -> Self {
        let is_bare = self.contains(Self::ELICITATION) && !self.contains(Self::ELICITATION_URL);
        if is_bare { self | Self::ELICITATION_FORM } else { self }
    }

    /// Writes the members into an open object, so that others can stand beside them.
    pub(crate) fn write_members(self, json: &mut Writer<'_>) {
        let revision = json.revision();
        let mut in_group = false;
        for (bit, row) in ROWS.iter().enumerate() {
            if row.form == Form::Group && core::mem::take(&mut in_group) {
                json.end();
            }
            if self.0 >> bit & 1 == 0 || revision.is_some_and(|it| !row.revisions.contains(it)) {
                continue;
            }
            match row.form {
                Form::Group => _ = json.key(row.key).begin_object(),
                Form::Flag => _ = json.member(row.key, true),
                Form::Feature => _ = json.key(row.key).begin_object().end(),
            }
            in_group = true;
        }
        if in_group {
            json.end();
        }
    }
}

impl BitOr for Capabilities {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl ToJson for Capabilities {
    fn to_json(&self, json: &mut Writer<'_>) {
        self.write_members(json.begin_object());
        json.end();
    }
}

impl fmt::Debug for Capabilities {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(Writer::to_slice(self, &mut [0; 512]).map_err(|_| fmt::Error)?)
    }
}
