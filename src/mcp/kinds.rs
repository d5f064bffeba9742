//! The kinds of member that a row of the field table can name, and what each becomes.
//!
//! | Kind | A view gives | A builder takes |
//! |---|---|---|
//! | `text` | `Str` | anything that is `Text` |
//! | `str` | `Str` | `&str`, in builders that are constants |
//! | `bool`, `u64`, `f64`, `level` | that type, or `LogLevel` | the same |
//! | `fraction` | `f64` | `f64`, from 0 to 1 |
//! | `(nullable u64)` | `Option<u64>` | the same |
//! | `number`, `id` | `Number`, `Id` | anything that becomes the builders' type of that name |
//! | `json`, `structured` | `Value` | `&dyn ToJson` |
//! | `object`, `(object TYPE)` | `Object` | `&dyn ToJson` that writes an object |
//! | `Name` | that view | a reference to that builder |
//! | `(enum Name)`, `(union Name)` | that enum | the enum, or any case of the union |
//! | `[item]`, `{item}` | `List`, `Map` | a slice of items, or of pairs |

/// The type that a view gives for a kind.
macro_rules! viewed {
    ($a:lifetime, text) => { $crate::json::Str<$a> };
    ($a:lifetime, str) => { $crate::json::Str<$a> };
    ($a:lifetime, bool) => { bool };
    ($a:lifetime, u64) => { u64 };
    ($a:lifetime, f64) => { f64 };
    ($a:lifetime, fraction) => { f64 };
    ($a:lifetime, level) => { $crate::mcp::LogLevel };
    ($a:lifetime, number) => { $crate::json::Number<$a> };
    ($a:lifetime, id) => { $crate::rpc::Id<$a> };
    ($a:lifetime, json) => { $crate::json::Value<$a> };
    ($a:lifetime, structured) => { $crate::json::Value<$a> };
    ($a:lifetime, object) => { $crate::json::Object<$a> };
    ($a:lifetime, (object $type:ident)) => { $crate::json::Object<$a> };
    ($a:lifetime, (nullable u64)) => { Option<u64> };
    ($a:lifetime, ($sort:tt $name:ident)) => { $crate::mcp::$name<$a> };
    ($a:lifetime, [$item:tt $(; $most:literal)?]) => { $crate::mcp::List<$a, viewed!($a, $item)> };
    ($a:lifetime, {$item:tt}) => { $crate::mcp::Map<$a, viewed!($a, $item)> };
    ($a:lifetime, $name:ident) => { $crate::mcp::$name<$a> };
}

/// The type that a builder keeps for a kind.
macro_rules! kept {
    ($a:lifetime, text) => { $crate::mcp::build::Text<$a> };
    ($a:lifetime, str) => { &$a str };
    ($a:lifetime, bool) => { bool };
    ($a:lifetime, u64) => { u64 };
    ($a:lifetime, f64) => { f64 };
    ($a:lifetime, fraction) => { f64 };
    ($a:lifetime, level) => { $crate::mcp::LogLevel };
    ($a:lifetime, number) => { $crate::mcp::build::Number<$a> };
    ($a:lifetime, id) => { $crate::mcp::build::Id<$a> };
    ($a:lifetime, json) => { &$a dyn $crate::json::ToJson };
    ($a:lifetime, structured) => { kept!($a, json) };
    ($a:lifetime, object) => { kept!($a, json) };
    ($a:lifetime, (object $type:ident)) => { kept!($a, json) };
    ($a:lifetime, (nullable u64)) => { Option<u64> };
    ($a:lifetime, (enum $name:ident)) => { $crate::mcp::$name<$a> };
    ($a:lifetime, (union $name:ident)) => { $crate::mcp::build::$name<$a> };
    ($a:lifetime, [str $(; $most:literal)?]) => { &$a [&$a str] };
    ($a:lifetime, [(enum $name:ident)]) => { &$a [$crate::mcp::$name<$a>] };
    ($a:lifetime, [$name:ident]) => { &$a [$crate::mcp::build::$name<$a>] };
    ($a:lifetime, {str}) => { &$a [(&$a str, &$a str)] };
    ($a:lifetime, {$name:ident}) => { &$a [(&$a str, $crate::mcp::build::$name<$a>)] };
    ($a:lifetime, $name:ident) => { &$a $crate::mcp::build::$name<$a> };
}

/// The type that a builder takes for a kind.
macro_rules! taken {
    ($a:lifetime, text) => { impl Into<kept!($a, text)> };
    ($a:lifetime, number) => { impl Into<kept!($a, number)> };
    ($a:lifetime, id) => { impl Into<kept!($a, id)> };
    ($a:lifetime, (union $name:ident)) => { impl Into<kept!($a, (union $name))> };
    ($a:lifetime, $kind:tt) => { kept!($a, $kind) };
}

/// The function that writes a kind, given the writer, the value and the key.
macro_rules! written {
    (fraction) => {
        $crate::mcp::values::write_fraction
    };
    (structured) => {
        $crate::mcp::values::write_structured
    };
    (object) => {
        $crate::mcp::values::write_object
    };
    ((object $type:ident)) => {
        written!(object)
    };
    ([str; $most:literal]) => {
        $crate::mcp::values::write_at_most::<$most>
    };
    ({$item:tt}) => {
        $crate::mcp::values::write_map
    };
    ($kind:tt) => {
        $crate::mcp::values::write_plain
    };
}

/// The [`Type`](super::table::Type) of a kind.
macro_rules! checked {
    (text) => {
        Type::String
    };
    (str) => {
        Type::String
    };
    (bool) => {
        Type::Bool
    };
    (u64) => {
        Type::Count
    };
    (f64) => {
        Type::Number
    };
    (fraction) => {
        Type::Fraction
    };
    (level) => {
        Type::Level
    };
    (number) => {
        Type::Number
    };
    (id) => {
        Type::Id
    };
    (json) => {
        Type::Any
    };
    (structured) => {
        Type::Structured
    };
    (object) => {
        Type::Object
    };
    ((object $type:ident)) => {
        $type
    };
    ((nullable u64)) => {
        Type::CountOrNull
    };
    (($sort:tt $name:ident)) => {
        $crate::mcp::$name::TYPE
    };
    ([$item:tt]) => {
        Type::List(&checked!($item), usize::MAX)
    };
    ([$item:tt; $most:literal]) => {
        Type::List(&checked!($item), $most)
    };
    ({$item:tt}) => {
        Type::Map(&checked!($item))
    };
    ($name:ident) => {
        $crate::mcp::$name::TYPE
    };
}
