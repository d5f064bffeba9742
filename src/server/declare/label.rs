//! What tools, resources and prompts all have: a name, and ways to show it.

use crate::server::state::{Declaration, Property};
use crate::session::Shared;

#[derive(Clone, Copy)]
pub(super) struct Label<'a> {
    pub(super) name: &'a str,
    pub(super) title: &'a str,
    pub(super) description: &'a str,
    pub(super) icons: Option<Shared<'a>>,
}

impl<'a> Label<'a> {
    pub(super) const fn new(name: &'a str, description: &'a str) -> Self {
        Self { name, title: "", description, icons: None }
    }

    pub(super) fn declaration(&self, property: Property) -> Declaration<'a> {
        match property {
            Property::Name => Declaration::Text(self.name),
            Property::Title => Declaration::text(self.title),
            Property::Description => Declaration::text(self.description),
            Property::Icons => Declaration::value(self.icons),
            _ => Declaration::None,
        }
    }
}

/// Defines the setters, `Copy` and `Debug` of a type that has a `label`.
macro_rules! labelled {
    ($type:ident, $($label:ident).+) => {
        impl<'a, S> $type<'a, S> {
            /// A name for people, from 2025-06-18 on.
            #[must_use]
            pub const fn title(mut self, title: &'a str) -> Self {
                self.$($label).+.title = title;
                self
            }

            /// An array of icons, from 2025-11-25 on.
            #[must_use]
            pub const fn icons(mut self, icons: &'a (dyn $crate::json::ToJson + Sync)) -> Self {
                self.$($label).+.icons = Some(icons);
                self
            }
        }

        impl<S> Clone for $type<'_, S> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<S> Copy for $type<'_, S> {}

        impl<S> core::fmt::Debug for $type<'_, S> {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                formatter
                    .debug_tuple(stringify!($type))
                    .field(&self.$($label).+.name)
                    .finish_non_exhaustive()
            }
        }
    };
}
pub(super) use labelled;
