//! JSON Schemas that schemars derives from the application's own types.

use core::any::TypeId;
use std::collections::BTreeMap;
use std::string::ToString;
use std::sync::{Mutex, PoisonError};

use schemars::JsonSchema;
use schemars::generate::{Contract, SchemaSettings};
use serde::Deserialize;

use super::Argument;
use crate::error::Result;
use crate::json::{FromJson, Serde, Value};
use crate::server::params::{HasSchema, Param};

/// Gives the text of a schema. Tools are constants, and so can hold only the way to make one.
pub(super) type Derive = fn() -> &'static str;

/// The schema of what a `T` reads.
pub(super) fn input_schema<T: JsonSchema + 'static>() -> &'static str {
    schema_of::<T>(Contract::Deserialize)
}

/// The schema of what a `T` writes.
pub(super) fn output_schema<T: JsonSchema + 'static>() -> &'static str {
    schema_of::<T>(Contract::Serialize)
}

/// Each schema is made once and kept for good, as there are only so many types.
fn schema_of<T: JsonSchema + 'static>(contract: Contract) -> &'static str {
    static MADE: Mutex<BTreeMap<(TypeId, Contract), &str>> = Mutex::new(BTreeMap::new());
    let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
    made.entry((TypeId::of::<T>(), contract.clone())).or_insert_with(|| {
        // MCP's default dialect is 2020-12, and some hosts refuse `$schema` or a `$ref`.
        let settings = SchemaSettings::draft2020_12().with(|settings| {
            (settings.meta_schema, settings.inline_subschemas) = (None, true);
            settings.contract = contract;
        });
        settings.into_generator().into_root_schema_for::<T>().as_value().to_string().leak()
    })
}

/// An argument that serde reads, and whose schema schemars derives.
///
/// It is a [`Serde<T>`] that shows the model what `T` holds. To make one struct all of a tool's
/// arguments, write `..name: T` in [`tool!`](crate::server::tool) instead.
///
/// ```
/// use mcpline::server::{Described, Tool, tool};
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Point {
///     x: f64,
///     y: f64,
/// }
///
/// const DISTANCE: Tool =
///     tool!("distance", "Measures a line", |_, call, from: Described<Point>, to: Described<Point>| {
///         call.text_fmt(format_args!("{}", (to.0.x - from.0.x).hypot(to.0.y - from.0.y)))
///     });
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Described<T>(pub T);

impl<'a, T: Deserialize<'a>> FromJson<'a> for Described<T> {
    fn from_json(value: Value<'a>) -> Result<Self> {
        value.read().map(|Serde(it)| Self(it))
    }
}

impl<'a, T: Deserialize<'a> + JsonSchema + 'static> Argument<'a> for Described<T> {
    const PARAM: Param<'static> = Param::derived::<Self>();
}

impl<T: JsonSchema + 'static> HasSchema for Described<T> {
    fn schema() -> &'static str {
        input_schema::<T>()
    }
}
