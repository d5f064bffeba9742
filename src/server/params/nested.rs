//! Objects whose members are declared, as a tool's parameters are.

use super::Param;
use super::check::{MOST_LEVELS, Mistake, Path, Step};
use super::types::{Extension, OBJECT, Type};
use crate::error::{Error, error};
use crate::json::{Object, Value, Writer};

pub(super) const TOO_DEEP: Error = error!(InvalidValue, "objects can be declared only four deep");

/// The most brackets that are open around the schema of an object that is declared. It is reached
/// when each level is an array.
const DEEPEST_SCHEMA: u8 = 5 + 3 * MOST_LEVELS as u8;

pub(super) const RECORD: Type = Type {
    extension: Some(&Extension {
        check_inside,
        put_inner_complaint,
        put_keywords: |param, json, depth| match depth {
            ..=DEEPEST_SCHEMA => param.signature().put_properties(json, depth),
            _ => json.fail(TOO_DEEP),
        },
        ..Extension::NOTHING
    }),
    ..OBJECT
};

fn check_inside(param: &Param<'_>, value: Value<'_>, path: &mut Path) -> Option<Mistake> {
    if param.items.is_none() {
        return check_object(param, value, 0, path);
    }
    value
        .children()
        .zip(0..=u32::MAX)
        .find_map(|(object, item)| check_object(param, object, item, path))
}

fn check_object(
    param: &Param<'_>,
    object: Value<'_>,
    item: u32,
    path: &mut Path,
) -> Option<Mistake> {
    let (level, mut mistake) = (path.len(), None);
    if path.push(Step { item, position: 0 }).is_err() {
        return Some(Mistake::Unfit);
    }
    let position = param.signature().position(&mut |member| {
        mistake = member.mistake_in(Object::known(object), path);
        mistake.is_some()
    });
    match (position, path.get_mut(level)) {
        (Some(position), Some(step)) => step.position = position as u16,
        _ => _ = path.pop(),
    }
    mistake
}

fn put_inner_complaint(param: &Param<'_>, json: &mut Writer<'_>, mistake: Mistake, path: &[Step]) {
    let Some((step, rest)) = path.split_first() else { return };
    if param.items.is_some() {
        json.put_byte(b'[');
        json.put_unsigned(step.item.into());
        json.put_byte(b']');
    }
    json.put_byte(b'.');
    if let Some(member) = param.signature().lend(step.position.into(), &mut None) {
        member.put_complaint(json, mistake, rest);
    }
}
