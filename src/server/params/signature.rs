//! Lists of parameters and of choices, which may lie in a slice or in any other table.

use core::fmt;

use super::Param;
use crate::json::Str;

/// Parameters that are not in a slice; see [`Catalog`](crate::server::Catalog).
pub trait Params: Sync {
    /// The parameter at `index`, or `None` past the last.
    fn param(&self, index: usize) -> Option<Param<'_>>;

    /// [`param`](Self::param), made where it is wanted. The C library overrides this, since a second
    /// copy of a parameter would take a tenth of a small device's stack.
    #[doc(hidden)]
    fn make_param<'a>(&'a self, index: usize, room: &mut Option<Param<'a>>) {
        *room = self.param(index);
    }
}

/// The choices of a string that are not in a slice; see [`Catalog`](crate::server::Catalog).
pub trait Choices: Sync {
    /// The choice at `index`, or `None` past the last.
    fn choice(&self, index: usize) -> Option<&str>;
}

/// What a string may say, or what an object must hold.
#[derive(Clone, Copy)]
pub(super) enum Contents<'a> {
    Any,
    Choices(&'a [&'a str]),
    ChoicesFrom(&'a dyn Choices),
    Members(&'a [Param<'a>]),
    MembersFrom(&'a dyn Params),
}

impl fmt::Debug for Contents<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => formatter.write_str("[]"),
            Self::Choices(choices) => choices.fmt(formatter),
            Self::Members(members) => members.fmt(formatter),
            Self::ChoicesFrom(_) | Self::MembersFrom(_) => formatter.write_str("[..]"),
        }
    }
}

impl<'a> Param<'a> {
    pub(super) fn choice(&self, index: usize) -> Option<&'a str> {
        match self.contents {
            Contents::Choices(choices) => choices.get(index).copied(),
            Contents::ChoicesFrom(choices) => choices.choice(index),
            _ => None,
        }
    }

    /// The index of the choice that `text` is.
    pub(crate) fn position_of_choice(&self, text: Str<'_>) -> Option<usize> {
        let mut index = 0;
        while text != self.choice(index)? {
            index += 1;
        }
        Some(index)
    }

    /// The members of an object that declares them.
    pub(super) fn signature(&self) -> Signature<'a> {
        match self.contents {
            Contents::Members(members) => Signature::Slice(members),
            Contents::MembersFrom(members) => Signature::Table(members),
            _ => Signature::EMPTY,
        }
    }
}

/// The parameters of one tool or prompt, or the members of one object.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "only this project's C library sees it")]
pub enum Signature<'a> {
    Slice(&'a [Param<'a>]),
    Table(&'a dyn Params),
}

impl<'a> Signature<'a> {
    pub(in crate::server) const EMPTY: Self = Self::Slice(&[]);

    /// The parameter at `position`. One from a table is made in `room`.
    pub(in crate::server) fn lend<'r>(
        &self,
        position: usize,
        room: &'r mut Option<Param<'a>>,
    ) -> Option<&'r Param<'a>> {
        match *self {
            Self::Slice(params) => params.get(position),
            Self::Table(params) => {
                params.make_param(position, room);
                room.as_ref()
            }
        }
    }

    pub(in crate::server) fn get(&self, position: usize) -> Option<Param<'a>> {
        self.lend(position, &mut None).copied()
    }

    /// The position of the first parameter that is wanted. An iterator would keep several copies
    /// of a parameter on the stack, and this keeps one.
    #[inline(never)]
    pub(in crate::server) fn position(
        &self,
        is_wanted: &mut dyn FnMut(&Param<'a>) -> bool,
    ) -> Option<usize> {
        let mut position = 0;
        while !is_wanted(self.lend(position, &mut None)?) {
            position += 1;
        }
        Some(position)
    }

    pub(in crate::server) fn for_each(&self, mut visit: impl FnMut(&Param<'a>)) {
        self.position(&mut |param| {
            visit(param);
            false
        });
    }

    pub(in crate::server) fn named(&self, name: Str<'_>) -> Option<Param<'a>> {
        self.get(self.position(&mut |param| name == param.name)?)
    }
}
