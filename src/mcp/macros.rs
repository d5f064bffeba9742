//! Turns the rows of the field table into views, builders and the types that the check walks.
//!
//! A row is `name "key": kind, REVISIONS;`, where the last is a [`Rule`](super::table::Rule).
//!
//! A builder keeps beside each value the function that writes it. The setter puts it there, so a
//! program links the code for a member only if it sets that member.

/// Declares structs: a view of each here, and a builder of each in the module `builders`.
///
/// A struct is `struct Name in REVISIONS`, or `const Name ..` if its builder is to be a constant,
/// then perhaps its tag. Its rows follow in three groups: required, optional, and with a default.
macro_rules! structs {
    ($(
        $(#[$doc:meta])*
        $flavor:ident $name:ident in $revisions:ident $(($tag:literal = $tag_value:literal))?
        { $($(#[$r_doc:meta])* $r:ident $r_key:literal: $r_kind:tt, $r_rule:expr;)* }
        $(optional { $($(#[$o_doc:meta])* $o:ident $o_key:literal: $o_kind:tt, $o_rule:expr;)* })?
        $(default { $($(#[$d_doc:meta])* $d:ident $d_key:literal: $d_kind:tt, $d_rule:expr;)* })?;
    )+) => {
        $(
            view! {
                $(#[$doc])* $name $revisions [$(Some(($tag, $tag_value)),)? None,]
                $($r $r_key $r_kind $r_rule.required();)*
                $($($o $o_key $o_kind $o_rule;)*)?
                $($($d $d_key $d_kind $d_rule;)*)?
            }

            impl<'a> $name<'a> {
                $(
                    #[doc = concat!("`", $r_key, "`.")]
                    $(#[$r_doc])*
                    pub fn $r(&self) -> $crate::Result<viewed!('a, $r_kind)> {
                        $crate::json::Object::read_required(self.$r, $r_key)
                    }
                )*
                $($(
                    #[doc = concat!("`", $o_key, "`.")]
                    $(#[$o_doc])*
                    pub fn $o(&self) -> $crate::Result<Option<viewed!('a, $o_kind)>> {
                        $crate::json::Object::read_optional(self.$o, $o_key)
                    }
                )*)?
                $($(
                    #[doc = concat!("`", $d_key, "`, or its default.")]
                    $(#[$d_doc])*
                    pub fn $d(&self) -> $crate::Result<viewed!('a, $d_kind)> {
                        read_or_default(self.$d, $d_key, const { $d_rule })
                    }
                )*)?
            }
        )+

        pub(super) mod builders {$(
            builder! {
                $(#[$doc])* $name $flavor ($($r $r_kind),*)
                $((pub(self)) $r $r_key $r_kind;)*
                $($($(#[$o_doc])* (pub) $o $o_key $o_kind;)*)?
                $($($(#[$d_doc])* (pub) $d $d_key $d_kind;)*)?
            }
        )+}
    };
}

/// All of a view but its accessors.
macro_rules! view {
    (
        $(#[$doc:meta])* $name:ident $revisions:ident [$tag:expr, $($untagged:expr,)?]
        $($field:ident $key:literal $kind:tt $rule:expr;)*
    ) => {
        $(#[$doc])*
        ///
        #[doc = concat!("Written by [`build::", stringify!($name), "`](crate::mcp::build::", stringify!($name), ").")]
        #[derive(Clone, Copy)]
        pub struct $name<'a> {
            whole: $crate::json::Object<'a>,
            $($field: Option<$crate::json::Value<'a>>,)*
        }

        impl<'a> $name<'a> {
            pub(super) const LAYOUT: &'static Layout = &Layout {
                revisions: $revisions.revisions,
                tag: $tag,
                keys: &[$($key),*],
                rules: &[$($rule),*],
            };

            #[allow(dead_code, reason = "a type that travels only as raw JSON is never checked")]
            pub(crate) const TYPE: Type = Type::Struct(Self::LAYOUT, &[$(checked!($kind)),*]);

            /// The whole object.
            pub fn as_object(&self) -> $crate::json::Object<'a> {
                self.whole
            }

            /// The members that no revision names.
            pub fn extra(
                &self,
            ) -> impl Iterator<Item = ($crate::json::Str<'a>, $crate::json::Value<'a>)> + use<'a> {
                self.whole.members().filter(|(key, _)| !Self::LAYOUT.names(*key))
            }
        }

        impl<'a> $crate::json::FromJson<'a> for $name<'a> {
            fn from_json(value: $crate::json::Value<'a>) -> $crate::Result<Self> {
                let mut found = [None; $name::LAYOUT.keys.len()];
                let whole = Self::LAYOUT.find(value, &mut found)?;
                let [$($field),*] = found;
                Ok(Self { whole, $($field),* })
            }
        }

        /// The object as it came, whatever revision is being written.
        impl $crate::json::ToJson for $name<'_> {
            fn to_json(&self, writer: &mut $crate::json::Writer<'_>) {
                writer.value(self.whole);
            }
        }

        impl core::fmt::Debug for $name<'_> {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                formatter.debug_tuple(stringify!($name)).field(&self.whole).finish()
            }
        }
    };
}

/// The value of one of a builder's raw members.
macro_rules! raw_value {
    ($a:lifetime, struct) => { &$a dyn $crate::json::ToJson };
    ($a:lifetime, const) => { &$a (dyn $crate::json::ToJson + Sync) };
}

/// A function of a builder, `const` if the builder is.
macro_rules! function {
    (struct $(#[$attribute:meta])* ($($visibility:tt)+) $($rest:tt)+) => {
        $(#[$attribute])* $($visibility)+ fn $($rest)+
    };
    (const $(#[$attribute:meta])* ($($visibility:tt)+) $($rest:tt)+) => {
        $(#[$attribute])* $($visibility)+ const fn $($rest)+
    };
}

/// What a builder took, as it keeps it. A constant cannot convert, and has no need to.
macro_rules! converted {
    (struct $value:ident) => {
        $value.into()
    };
    (const $value:ident) => {
        $value
    };
}

macro_rules! builder {
    (
        $(#[$doc:meta])* $name:ident $flavor:tt ($($required:ident $required_kind:tt),*)
        $($(#[$field_doc:meta])* ($($visibility:tt)+) $field:ident $key:literal $kind:tt;)*
    ) => {
        $(#[$doc])*
        ///
        #[doc = concat!("Read by [`mcp::", stringify!($name), "`](crate::mcp::", stringify!($name), ").")]
        #[derive(Clone, Copy)]
        #[must_use]
        pub struct $name<'a> {
            $($field: Option<(kept!('a, $kind), fn(&$name<'_>, &mut $crate::json::Writer<'_>))>,)*
            extra: &'a [(&'a str, raw_value!('a, $flavor))],
        }

        #[allow(clippy::new_without_default, reason = "a later revision may require a member")]
        impl<'a> $name<'a> {
            function! { $flavor
                /// Starts with the members that are required.
                #[inline]
                (pub) new($($required: taken!('a, $required_kind)),*) -> Self {
                    Self { $($field: None,)* extra: &[] }$(.$required($required))*
                }
            }

            $(function! { $flavor
                #[doc = concat!("Sets `", $key, "`.")]
                $(#[$field_doc])*
                #[inline]
                #[allow(clippy::wrong_self_convention, reason = "named as the member is")]
                ($($visibility)+) $field(mut self, $field: taken!('a, $kind)) -> Self {
                    self.$field = Some((converted!($flavor $field), |this, writer| {
                        if let Some((value, _)) = &this.$field {
                            written!($kind)(writer, value, $key);
                        }
                    }));
                    self
                }
            })*

            /// Adds members as raw JSON, in every revision. Each replaces a typed member that has
            /// its key.
            pub const fn extra(mut self, members: &'a [(&'a str, raw_value!('a, $flavor))]) -> Self {
                self.extra = members;
                self
            }
        }

        impl $crate::json::ToJson for $name<'_> {
            fn to_json(&self, writer: &mut $crate::json::Writer<'_>) {
                let members = [$(self.$field.as_ref().map(|(_, write)| *write)),*];
                let set = members.iter().rfold(0, |set, it| set << 1 | u32::from(it.is_some()));
                let member = |row: usize, writer: &mut $crate::json::Writer<'_>| {
                    if let Some(Some(write)) = members.get(row) {
                        write(self, writer);
                    }
                };
                $crate::mcp::$name::LAYOUT.write(writer, set, &member, &self.extra);
            }
        }

        impl core::fmt::Debug for $name<'_> {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                formatter.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

/// Declares unions: an enum of views here, and a builder of each in the module `union_builders`.
///
/// A union names the members that tell its cases apart. The first case whose condition holds wins.
macro_rules! unions {
    ($(
        $(#[$doc:meta])*
        $name:ident($($member:ident = $key:literal),+) {
            $($case:ident($type:ident) if $condition:expr;)+
        }
    )+) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug)]
            #[non_exhaustive]
            pub enum $name<'a> {
                $(#[doc = concat!("See [`", stringify!($type), "`](crate::mcp::", stringify!($type), ").")]
                $case($crate::mcp::$type<'a>),)+
                /// A kind that no revision defines.
                Unknown($crate::json::Object<'a>),
            }

            impl<'a> $name<'a> {
                pub(super) const TYPE: Type = Type::Union(&Union {
                    keys: &[$($key),+],
                    #[cfg(any(test, feature = "arbitrary"))]
                    cases: &[$($crate::mcp::$type::TYPE),+],
                    case_of: |value| Ok(match value.read()? {
                        $($name::$case(_) => Some(&$crate::mcp::$type::TYPE),)+
                        $name::Unknown(_) => None,
                    }),
                });

                /// The whole object.
                pub fn as_object(&self) -> $crate::json::Object<'a> {
                    match self {
                        $(Self::$case(view) => view.as_object(),)+
                        Self::Unknown(object) => *object,
                    }
                }
            }

            impl<'a> $crate::json::FromJson<'a> for $name<'a> {
                fn from_json(value: $crate::json::Value<'a>) -> $crate::Result<Self> {
                    let object: $crate::json::Object<'a> = value.read()?;
                    let [$($member),+] = object.pick([$($key),+]);
                    $(if $condition {
                        return value.read().map(Self::$case);
                    })+
                    Ok(Self::Unknown(object))
                }
            }

            /// The object as it came, whatever revision is being written.
            impl $crate::json::ToJson for $name<'_> {
                fn to_json(&self, writer: &mut $crate::json::Writer<'_>) {
                    writer.value(self.as_object());
                }
            }
        )+

        mod cases {$(
            #[derive(Clone, Copy)]
            #[allow(clippy::large_enum_variant, reason = "there is no heap to box on")]
            pub(super) enum $name<'a> {
                $($case($crate::mcp::build::$type<'a>),)+
                Unknown(&'a dyn $crate::json::ToJson),
            }
        )+}

        pub(super) mod union_builders {$(
            $(#[$doc])*
            ///
            /// Any of its cases converts to it with `into`.
            #[derive(Clone, Copy)]
            pub struct $name<'a> {
                case: super::cases::$name<'a>,
                write: fn(&super::cases::$name<'_>, &mut $crate::json::Writer<'_>),
            }

            impl<'a> $name<'a> {
                /// Any object: a kind that no revision defines, or a view to pass on.
                pub fn raw(object: &'a dyn $crate::json::ToJson) -> Self {
                    Self {
                        case: super::cases::$name::Unknown(object),
                        write: |case, writer| {
                            if let super::cases::$name::Unknown(object) = case {
                                $crate::mcp::values::write_object(writer, object, "");
                            }
                        },
                    }
                }
            }

            $(impl<'a> From<$crate::mcp::build::$type<'a>> for $name<'a> {
                fn from(builder: $crate::mcp::build::$type<'a>) -> Self {
                    Self {
                        case: super::cases::$name::$case(builder),
                        write: |case, writer| {
                            if let super::cases::$name::$case(builder) = case {
                                writer.value(builder);
                            }
                        },
                    }
                }
            })+

            impl $crate::json::ToJson for $name<'_> {
                fn to_json(&self, writer: &mut $crate::json::Writer<'_>) {
                    (self.write)(&self.case, writer);
                }
            }

            impl core::fmt::Debug for $name<'_> {
                fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                    formatter.debug_struct(stringify!($name)).finish_non_exhaustive()
                }
            }
        )+}
    };
}

/// Declares enums of strings, which views and builders share.
macro_rules! enums {
    ($($(#[$doc:meta])* $name:ident { $($case:ident $text:literal),+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name<'a> {
            $(#[doc = concat!("`", $text, "`")] $case,)+
            /// A name that no revision defines.
            Unknown($crate::json::Str<'a>),
        }

        impl<'a> $name<'a> {
            #[allow(dead_code, reason = "an enum that is open to any name is checked as a string")]
            pub(super) const TYPE: Type = Type::Choice(&[$($text),+]);

            /// The name on the wire.
            pub const fn name(self) -> $crate::json::Str<'a> {
                match self {
                    $(Self::$case => $crate::json::Str::new($text),)+
                    Self::Unknown(name) => name,
                }
            }
        }

        impl<'a> $crate::json::FromJson<'a> for $name<'a> {
            fn from_json(value: $crate::json::Value<'a>) -> $crate::Result<Self> {
                let name = value.read()?;
                let known = [$(Self::$case),+].into_iter().find(|case| case.name() == name);
                Ok(known.unwrap_or(Self::Unknown(name)))
            }
        }

        impl $crate::json::ToJson for $name<'_> {
            fn to_json(&self, writer: &mut $crate::json::Writer<'_>) {
                writer.value(self.name());
            }
        }
    )+};
}
