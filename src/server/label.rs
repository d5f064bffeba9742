//! What tools, resources, prompts and the server itself all have: a name, and ways to show it.

use crate::json::{ToJson, Writer};
use crate::mcp::Revision;

/// A value in a constant table.
pub(super) type Shared<'a> = &'a (dyn ToJson + Sync);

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

    /// Opens an object, which is `depth` deep, with these members.
    pub(super) fn put_opening(&self, json: &mut Writer<'_>, depth: u8) {
        json.put(br#"{"name":"#);
        json.put_quoted(self.name);
        if json.is_since(Revision::V2025_06_18) {
            json.put_unless_empty("title", self.title);
        }
        json.put_unless_empty("description", self.description);
        if json.is_since(Revision::V2025_11_25) {
            json.put_optional("icons", self.icons, depth);
        }
    }
}

impl Writer<'_> {
    /// Whether the revision being written has what `first` introduced.
    pub(super) fn is_since(&self, first: Revision) -> bool {
        self.dialect >= first as u8
    }
}

/// Defines the setters and the `Debug` of a type that has a `label`.
macro_rules! labelled {
    ($type:ident) => {
        impl<'a, S> $type<'a, S> {
            /// A name for people, from 2025-06-18 on.
            #[must_use]
            #[inline(always)]
            pub const fn title(mut self, title: &'a str) -> Self {
                self.label.title = title;
                self
            }

            /// An array of icons, from 2025-11-25 on.
            #[must_use]
            #[inline(always)]
            pub const fn icons(mut self, icons: &'a (dyn $crate::json::ToJson + Sync)) -> Self {
                self.label.icons = Some(icons);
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
                    .field(&self.label.name)
                    .finish_non_exhaustive()
            }
        }
    };
}
pub(super) use labelled;
