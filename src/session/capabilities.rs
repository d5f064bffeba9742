//! What a peer has declared, reduced to a set of flags that outlives its message.

use core::fmt;
use core::ops::BitOr;

use crate::json::{Object, ToJson, Value, Writer};
use crate::mcp::revisions_of::Owner;
use crate::mcp::{Revision, Revisions};

/// A set of the standard capabilities of a client or a server. Combine them with `|`. A more
/// specific one includes the general one: `TOOLS_LIST_CHANGED` includes `TOOLS`.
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

macro_rules! capabilities {
    ($($(#[$doc:meta])* $name:ident = $bit:literal $(| $group:ident)?, $form:ident $key:literal in $owner:ident;)+) => {
        impl Capabilities {
            $($(#[$doc])* pub const $name: Self = Self(1 << $bit $(| Self::$group.0)?);)+
        }

        /// In the order of the bits.
        const ROWS: &[Row] =
            &[$(Row { key: $key, form: Form::$form, revisions: Owner::$owner.member($key) }),+];
    };
}

capabilities! {
    /// The server has tools.
    TOOLS = 0, Group "tools" in ServerCapabilities;
    /// The server announces changes to its tools.
    TOOLS_LIST_CHANGED = 1 | TOOLS, Flag "listChanged" in ListCapability;
    /// The server has resources.
    RESOURCES = 2, Group "resources" in ServerCapabilities;
    /// The server announces changes to single resources.
    RESOURCES_SUBSCRIBE = 3 | RESOURCES, Flag "subscribe" in ResourcesCapability;
    /// The server announces changes to its list of resources.
    RESOURCES_LIST_CHANGED = 4 | RESOURCES, Flag "listChanged" in ResourcesCapability;
    /// The server has prompts.
    PROMPTS = 5, Group "prompts" in ServerCapabilities;
    /// The server announces changes to its prompts.
    PROMPTS_LIST_CHANGED = 6 | PROMPTS, Flag "listChanged" in ListCapability;
    /// The server sends log messages.
    LOGGING = 7, Group "logging" in ServerCapabilities;
    /// The server completes arguments. (In 2024-11-05 it could without saying so.)
    COMPLETIONS = 8, Group "completions" in ServerCapabilities;
    /// The client lists its roots.
    ROOTS = 9, Group "roots" in ClientCapabilities;
    /// The client announces changes to its roots.
    ROOTS_LIST_CHANGED = 10 | ROOTS, Flag "listChanged" in RootsCapability;
    /// The client samples from a model.
    SAMPLING = 11, Group "sampling" in ClientCapabilities;
    /// The client can add context to a sampling request.
    SAMPLING_CONTEXT = 12 | SAMPLING, Feature "context" in SamplingCapability;
    /// The client lets the sampled model use tools.
    SAMPLING_TOOLS = 13 | SAMPLING, Feature "tools" in SamplingCapability;
    /// The client asks its user for input in some way.
    ELICITATION = 14, Group "elicitation" in ClientCapabilities;
    /// The client shows its user a form.
    ELICITATION_FORM = 15 | ELICITATION, Feature "form" in ElicitationCapability;
    /// The client sends its user to a URL.
    ELICITATION_URL = 16 | ELICITATION, Feature "url" in ElicitationCapability;
}

impl Capabilities {
    /// None at all.
    pub const NONE: Self = Self(0);

    /// The union of two sets. It is the same as `|`, but can be used in a constant.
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
        Self::read_rows(declared.as_value(), revision, 0)
    }

    /// [`read`](Self::read), for a peer that is a client.
    pub(crate) fn of_client(declared: Value<'_>, revision: Revision) -> Self {
        Self::read_rows(declared, revision, Self::ROOTS.0.trailing_zeros() as usize)
    }

    /// Reads the capabilities from the row `first` on.
    fn read_rows(declared: Value<'_>, revision: Revision, first: usize) -> Self {
        let (mut bits, mut group) = (0, declared);
        for (bit, row) in (first..).zip(ROWS.get(first..).unwrap_or_default()) {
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
        let mut is_group_open = false;
        for (bit, row) in ROWS.iter().enumerate() {
            if row.form == Form::Group && core::mem::take(&mut is_group_open) {
                json.put_framing(b"}");
            }
            let has_place = json.has(row.revisions) && (is_group_open || row.form == Form::Group);
            if self.0 >> bit & 1 != 0 && has_place {
                json.put_key(row.key);
                json.put_framing(match row.form {
                    Form::Group => b"{",
                    Form::Flag => b"true",
                    Form::Feature => b"{}",
                });
                is_group_open = true;
            }
        }
        if is_group_open {
            json.put_framing(b"}");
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
        // A refinement lies two levels further down.
        json.begin_object().depth_with_room(2);
        self.write_members(json);
        json.end();
    }
}

impl fmt::Debug for Capabilities {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(Writer::to_slice(self, &mut [0; 512]).map_err(|_| fmt::Error)?)
    }
}
