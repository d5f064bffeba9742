//! The places in which a service's entries may lie.

use super::{Prompt, Resource, Tool};
use crate::error::{Error, Result};
use crate::server::call::{Call, Handler};
use crate::server::state::{Declaration, Property};

/// Supplies tools, resources or prompts by index, for a service whose entries are not in a slice:
/// ones made on demand from your own data, for example. Pass it to
/// [`Service::tools_from`](crate::server::Service::tools_from), `resources_from` or `prompts_from`.
///
/// An entry must not change while a list that holds it is being sent.
pub trait Catalog<S>: Sync {
    /// The tool at `index`, or `None` past the last.
    fn tool(&self, index: usize) -> Option<Tool<'_, S>> {
        let _ = index;
        None
    }

    /// The resource or template at `index`, or `None` past the last.
    fn resource(&self, index: usize) -> Option<Resource<'_, S>> {
        let _ = index;
        None
    }

    /// The prompt at `index`, or `None` past the last.
    fn prompt(&self, index: usize) -> Option<Prompt<'_, S>> {
        let _ = index;
        None
    }
}

/// One table, as the engine uses it. The C library implements this on C's own arrays.
pub trait Table<S>: Sync {
    /// A property of the entry at `index`. Past the last entry, none is declared.
    fn declaration(&self, index: usize, property: Property) -> Declaration<'_>;

    /// Runs the handler of the entry that `call` is for.
    fn run(&self, state: &mut S, call: &mut Call<'_, S>) -> Result;
}

/// A [`Tool`], a [`Resource`] or a [`Prompt`].
pub(super) trait Row<'a, S>: Copy + Sync {
    fn of_catalog(catalog: &'a dyn Catalog<S>, index: usize) -> Option<Self>;
    fn declaration(&self, property: Property) -> Declaration<'a>;
    fn handler(&self) -> Handler<S>;
}

/// Where the entries of one table lie.
pub(super) enum Rows<'a, T, S> {
    Slice(&'a [T]),
    Catalog(&'a dyn Catalog<S>),
    #[cfg(feature = "foreign")]
    Foreign(&'a dyn Table<S>),
}

impl<T, S> Clone for Rows<'_, T, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, S> Copy for Rows<'_, T, S> {}

impl<'a, T: Row<'a, S>, S> Rows<'a, T, S> {
    fn with_row<R>(&self, index: usize, look: impl FnOnce(&T) -> R) -> Option<R> {
        match *self {
            Self::Slice(rows) => rows.get(index).map(look),
            Self::Catalog(catalog) => T::of_catalog(catalog, index).as_ref().map(look),
            #[cfg(feature = "foreign")]
            Self::Foreign(_) => None,
        }
    }

    /// [`Table::declaration`], which borrows from the entries and not from `self`.
    pub(super) fn declaration_of(&self, index: usize, property: Property) -> Declaration<'a> {
        #[cfg(feature = "foreign")]
        if let Some(table) = self.foreign() {
            return table.declaration(index, property);
        }
        self.with_row(index, |row| row.declaration(property)).unwrap_or(Declaration::None)
    }

    /// The table of a service that has been given one of C's.
    #[cfg(feature = "foreign")]
    pub(super) fn foreign(&self) -> Option<&'a dyn Table<S>> {
        if let Self::Foreign(table) = *self { Some(table) } else { None }
    }
}

impl<'a, T: Row<'a, S>, S> Table<S> for Rows<'a, T, S> {
    fn declaration(&self, index: usize, property: Property) -> Declaration<'_> {
        self.declaration_of(index, property)
    }

    fn run(&self, state: &mut S, call: &mut Call<'_, S>) -> Result {
        self.with_row(call.index(), T::handler).ok_or(CHANGED)?(state, call)
    }
}

pub(super) const CHANGED: Error = Error::failed("the table has changed");
