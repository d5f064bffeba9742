//! Finds mistakes in a service's tables.

use crate::error::{Error, Result, error};
use crate::json::{Object, Value};
use crate::server::methods::tools::describes_object;
use crate::server::state::{Declaration, Property};
use crate::server::uri_template;

/// Gives the properties of one entry.
type Properties<'p, 'a> = &'p dyn Fn(Property) -> Declaration<'a>;

/// Checks each entry of a table, and that no two have the same name or, for resources, URI.
pub(super) fn check_table<'a>(
    get: impl Fn(usize, Property) -> Declaration<'a>,
    check: fn(Properties<'_, 'a>) -> Result,
) -> Result<(), (&'a str, Error)> {
    let key_of = |index| {
        [Property::Uri, Property::UriTemplate, Property::Name].into_iter().find_map(|property| {
            if let Declaration::Text(key) = get(index, property) { Some(key) } else { None }
        })
    };
    let keys = || (0..usize::MAX).map_while(key_of);
    keys().enumerate().try_for_each(|(index, key)| {
        if keys().take(index).any(|earlier| earlier == key) {
            return Err((key, error!(InvalidValue, "a name is declared twice")));
        }
        check(&|property| get(index, property)).map_err(|error| (key, error))
    })
}

pub(super) fn check_tool(tool: Properties<'_, '_>) -> Result {
    if let Declaration::Json(schema) = tool(Property::InputSchema)
        && !describes_object(schema)?
    {
        return Err(error!(InvalidValue, "an input schema must have the type \"object\""));
    }
    [Property::OutputSchema, Property::Params].into_iter().try_for_each(|it| match tool(it) {
        Declaration::Json(schema) => Value::parse(schema)?.read::<Object<'_>>().map(drop),
        Declaration::Params(params) => params.check_declarations(0),
        _ => Ok(()),
    })
}

pub(super) fn check_resource(resource: Properties<'_, '_>) -> Result {
    match resource(Property::UriTemplate) {
        Declaration::Text(template) => uri_template::check(template),
        _ => Ok(()),
    }
}

pub(super) fn check_prompt(prompt: Properties<'_, '_>) -> Result {
    let Declaration::Params(params) = prompt(Property::Params) else { return Ok(()) };
    if params.position(&mut |param| !param.is_plain_string()).is_some() {
        return Err(error!(WrongType, "a prompt's parameters must be plain strings"));
    }
    params.check_declarations(0)
}
