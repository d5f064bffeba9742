//! Declares a tool or a prompt once, for its schema, its checks and its typed values.

/// Makes a [`Tool`](crate::server::Tool) from a name, a description and something like a closure.
///
/// The closure's parameters are your state, the [`Call`](crate::server::Call), and then the tool's
/// own parameters. If the body uses the state, write its type, as below.
///
/// Each of the tool's parameters has a type that implements [`Argument`](crate::server::Argument).
/// It may also have a doc comment, which becomes its description; rules in square brackets, which
/// are methods of [`Param`](crate::server::Param); and a default, written as in JSON. The tool's
/// `inputSchema` is made from these, and the body runs only if every argument passes its check.
///
/// ```
/// use mcpline::json::Str;
/// use mcpline::server::{Tool, tool};
///
/// struct Lamp {
///     level: u8,
/// }
///
/// const DIM: Tool<Lamp> = tool!("dim", "Sets the lamp's brightness", |lamp: &mut Lamp, call,
///     /// In percent.
///     level: u8 [range(0, 100)],
///     fade: Str [choices(&["slow", "fast"])] = "fast",
///     room: Option<Str>,
/// | {
///     lamp.level = level;
///     call.text("done")
/// })
/// .title("Dim the lamp");
/// ```
///
/// With the feature `schemars`, one struct can be all of the arguments: `|_, call, ..order: Order|`.
/// It must implement `Deserialize` and `JsonSchema`.
#[doc(hidden)]
#[macro_export]
macro_rules! __tool {
    (
        $name:expr, $description:expr,
        |$state:tt $(: $state_type:ty)?, $call:ident, ..$arguments:ident: $type:ty $(,)?| $body:expr $(,)?
    ) => {
        $crate::server::Tool::new($name, $description, |$state $(: $state_type)?, $call| {
            let $crate::json::Serde::<$type>($arguments) = $call.arguments().as_value().read()?;
            $body
        })
        .input_schema_of::<$type>()
    };
    ($($declaration:tt)+) => { $crate::__declare!(Tool, $($declaration)+) };
}

/// Makes a [`Prompt`](crate::server::Prompt), as [`tool!`](crate::server::tool) makes a tool. Its
/// parameters are strings.
#[doc(hidden)]
#[macro_export]
macro_rules! __prompt {
    ($($declaration:tt)+) => { $crate::__declare!(Prompt, $($declaration)+) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __declare {
    (
        $entry:ident, $name:expr, $description:expr,
        |$state:tt $(: $state_type:ty)?, $call:ident $(,
            $(#[doc = $doc:literal])*
            $argument:ident: $type:ty $([$($rule:ident($($value:expr),*)),+])? $(= $default:literal)?
        )* $(,)?| $body:expr $(,)?
    ) => {{
        const PARAMS: [$crate::server::Param<'static>; 0 $(+ { let _ = stringify!($argument); 1 })*] = [$(
            $crate::__param!($(#[doc = $doc])* $argument: $type $([$($rule($($value),*)),+])? $(= $default)?)
        ),*];
        $crate::server::$entry::new($name, $description, |$state $(: $state_type)?, $call| {
            let [$($argument),*] = $crate::server::Param::find(&PARAMS, $call.arguments());
            $(let $argument: $type = $argument.0.read($argument.1)?;)*
            $body
        })
        .params(&PARAMS)
    }};
}

/// The [`Param`] of one argument, or of one field of a record.
#[doc(hidden)]
#[macro_export]
macro_rules! __param {
    (
        $(#[doc = $doc:literal])*
        $name:ident: $type:ty $([$($rule:ident($($value:expr),*)),+])? $(= $default:literal)?
    ) => {
        <$type as $crate::server::Argument>::PARAM
            .named($crate::server::Param::unraw(stringify!($name)))
            .description(concat!($($doc),*).trim_ascii())
            $($(.$rule($($value),*))+)?
            $(.default(stringify!($default)))?
    };
}

use crate::json::{Object, Value};
use crate::server::params::Param;

#[doc(hidden)]
impl Param<'static> {
    /// Lets a parameter be called `type`, as `r#type`.
    pub const fn unraw(name: &'static str) -> &'static str {
        match name.as_bytes() {
            [b'r', b'#', ..] => name.split_at(2).1,
            _ => name,
        }
    }

    /// Each parameter with its argument, in one walk.
    pub fn find<'p, 'v, const N: usize>(
        params: &'p [Self; N],
        arguments: Object<'v>,
    ) -> [(&'p Self, Option<Value<'v>>); N] {
        let mut found = arguments.pick(params.each_ref().map(|param| param.name)).into_iter();
        params.each_ref().map(|param| (param, found.next().flatten()))
    }
}
