//! Declares a struct once, for its schema, its checks, and reading and writing it.

/// Declares a struct that can be a tool's argument, an item of one, or its structured result.
///
/// Its fields are written as the parameters of [`tool!`](crate::server::tool) are, and may be
/// records themselves, four deep. The struct gets [`Argument`](crate::server::Argument),
/// [`FromJson`](crate::json::FromJson) and [`ToJson`](crate::json::ToJson), and a constant
/// `MEMBERS` for [`Tool::output`](crate::server::Tool::output). It may have one lifetime, for
/// fields that borrow from the request. A field that is `None` is left out when it is written.
///
/// A bad argument is named by its whole path, as in `entries[3].minute`.
///
/// ```
/// use mcpline::server::{ListOf, Scaled, Tool, record, tool};
///
/// record! {
///     #[derive(Clone, Copy, Default)]
///     pub struct Entry {
///         /// From midnight.
///         pub minute: u16 [range(0, 1439)],
///         pub celsius: Scaled<1> [range(50, 305)] = 20.5,
///     }
/// }
///
/// const EARLIEST: Tool = tool!("earliest", "Finds the first entry of the day", |_, call,
///     entries: ListOf<Entry> [items(1, 28)],
/// | {
///     call.structured(&entries.min_by_key(|entry| entry.minute).unwrap_or_default())
/// })
/// .output(Entry::MEMBERS);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $record:ident $(<$lifetime:lifetime>)? { $($fields:tt)* }
    ) => {
        $crate::__record! {
            @with [$($lifetime,)? 'json,] $(#[$attribute])* $visibility struct $record [$($lifetime)?]
            { $($fields)* }
        }
    };
    (
        @with [$json:lifetime, $($unused:lifetime,)?]
        $(#[$attribute:meta])* $visibility:vis struct $record:ident [$($lifetime:lifetime)?] {$(
            $(#[doc = $doc:literal])*
            $field_visibility:vis $field:ident: $type:ty
            $([$($rule:ident($($value:expr),*)),+])? $(= $default:literal)?
        ),+ $(,)?}
    ) => {
        $(#[$attribute])*
        $visibility struct $record $(<$lifetime>)? {
            $($(#[doc = $doc])* $field_visibility $field: $type,)+
        }

        impl $(<$lifetime>)? $record $(<$lifetime>)? {
            /// The declarations of its fields.
            $visibility const MEMBERS: &'static [$crate::server::Param<'static>;
                0 $(+ { let _ = stringify!($field); 1 })+] = &[$(
                $crate::__param!($(#[doc = $doc])* $field: $type $([$($rule($($value),*)),+])? $(= $default)?)
            ),+];
        }

        impl<$json> $crate::server::Argument<$json> for $record $(<$lifetime>)? {
            const PARAM: $crate::server::Param<'static> =
                $crate::server::Param::object("").members(Self::MEMBERS);
        }

        impl<$json> $crate::json::FromJson<$json> for $record $(<$lifetime>)? {
            fn from_json(value: $crate::json::Value<$json>) -> $crate::Result<Self> {
                let [$($field),+] = $crate::server::Param::find(Self::MEMBERS, value.read()?);
                Ok(Self { $($field: $field.0.read($field.1)?),+ })
            }
        }

        impl $(<$lifetime>)? $crate::json::ToJson for $record $(<$lifetime>)? {
            fn to_json(&self, json: &mut $crate::json::Writer<'_>) {
                json.begin_object();
                $(if !$crate::server::Argument::is_absent(&self.$field) {
                    json.member(const { $crate::server::Param::unraw(stringify!($field)) }, &self.$field);
                })+
                json.end();
            }
        }
    };
}
