//! Spilled fragments join up to the buffered string, and what stays is the rest of the line.

use mcpline::frame::{Plan, Site};
use mcpline::json::{Array, Object, Str, Value};
use mcpline::rpc::{FaultKind, Message};
use serde_json::value::RawValue;

use crate::recorder::{Event, run};
use crate::support::Item;

#[derive(Clone, Copy)]
enum Form {
    Text,
    LossyText,
    Base64,
}

pub fn check(input: &[u8]) {
    let mut rng = super::settings(input);
    let forms = [
        (Form::Text, Plan::TEXT),
        (Form::LossyText, Plan::LOSSY_TEXT),
        (Form::Base64, Plan::BASE64),
    ];
    let (form, spill) = rng.choice(forms).unwrap();
    let plans = [(); 4].map(|()| {
        let plan = rng.choice([Plan::KEEP, Plan::DROP, spill, spill, spill]).unwrap();
        plan.if_longer_than(rng.choice([0, 0, 3, 20, usize::MAX]).unwrap())
    });
    let plan = |site: &Site<'_>| plans[site.depth() % 4];
    let events = run(input, rng.usize(..400), rng.bool(), &plan);

    let is_blank = |line: &[u8]| {
        let text = line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line);
        text.iter().all(|byte| b" \t\r".contains(byte))
    };
    let mut groups = events.split_inclusive(|event| matches!(event, Event::Item(_)));
    for line in super::lines(input).filter(|line| !is_blank(line)) {
        let Some([before @ .., Event::Item(item)]) = groups.next() else {
            panic!("a line was lost")
        };
        let settled = Event::Settled(!matches!(item, Item::Fault(_)));
        assert!(before.last().is_none_or(|last| *last == settled), "{before:?}");
        let buffered = Message::parse(line);
        assert_eq!(item.is_invalid_json(), Item::of(buffered).is_invalid_json());
        match (buffered, item) {
            (Ok(message), _) => {
                check_fragments(message.as_value(), before, form);
                check_skeleton(item, &Item::of(buffered));
            }
            (Err(_), Item::Fault(_)) => {}
            (Err(fault), _) => panic!("spilling turned `{fault}` into {item:?}"),
        }
    }
    assert_eq!(groups.next(), None);
}

/// The strings that were spilled are some of the line's, in order and each with its path.
fn check_fragments(line: Value<'_>, events: &[Event], form: Form) {
    let mut all = Vec::new();
    strings(line, "", &mut all);
    let mut all = all.into_iter();
    for event in events {
        let Event::String(path, bytes, Some(outcome)) = event else { continue };
        // Past some depth a site no longer knows its path.
        let known = path.split("/?").next().unwrap();
        let is_its = |(other, text): (String, Str<'_>)| {
            let is_there = if known == path { other == *path } else { other.starts_with(known) };
            is_there && content(text, form).as_ref() == outcome.map(|()| bytes).ok()
        };
        assert!(all.any(is_its), "{event:?} is not in {line}");
    }
}

fn strings<'a>(value: Value<'a>, path: &str, found: &mut Vec<(String, Str<'a>)>) {
    found.extend(value.read().ok().map(|text| (path.into(), text)));
    for (index, item) in value.read().into_iter().flat_map(Array::items).enumerate() {
        strings(item, &format!("{path}/{index}"), found);
    }
    for (key, member) in value.read().into_iter().flat_map(Object::members) {
        strings(member, &format!("{path}/{key}"), found);
    }
}

fn content(text: Str<'_>, form: Form) -> Option<Vec<u8>> {
    let strict = text.chars().collect::<Result<String, _>>().ok();
    match form {
        Form::Text => strict.map(String::into_bytes),
        Form::LossyText => Some(text.to_string().into_bytes()),
        Form::Base64 => {
            let whole = serde_json::to_string(&strict?).unwrap();
            let mut buffer = vec![0; 2 * whole.len()];
            Value::parse(&whole).unwrap().deserialize(&mut buffer).map(<[u8]>::to_vec).ok()
        }
    }
}

fn check_skeleton(skeleton: &Item, whole: &Item) {
    use Item::{Batch, Error, Fault, Notification, Request, Response};
    match (skeleton, whole) {
        (Fault(bad), _) if bad.kind == FaultKind::TooLong => {}
        (Request { id, method, params }, Request { id: a, method: b, params: c }) => {
            assert!((id, method) == (a, b) && is_cut_from(params, c), "{skeleton:?}");
        }
        (Notification { method, params }, Notification { method: a, params: b }) => {
            assert!(method == a && is_cut_from(params, b), "{skeleton:?}");
        }
        (Response { id, result }, Response { id: a, result: b }) => {
            assert!(id == a && is_cut_from(result, b), "{skeleton:?}");
        }
        (Error { id, code, error }, Error { id: a, code: b, error: c }) => {
            assert!((id, code) == (a, b) && is_cut_from(error, c), "{skeleton:?}");
        }
        (Batch(items), Batch(others)) => {
            assert_eq!(items.len(), others.len());
            items.iter().zip(others).for_each(|(item, other)| check_skeleton(item, other));
        }
        (Fault(_), Fault(_)) => {}
        _ => panic!("{whole:?} became {skeleton:?}"),
    }
}

/// Whether `skeleton` is `whole` with stubs for some values, and perhaps less white space.
fn is_cut_from(skeleton: &str, mut whole: &str) -> bool {
    for character in skeleton.chars() {
        if !whole.starts_with(character) {
            whole = whole.trim_ascii_start();
        }
        let length = match character {
            '\u{1}' => {
                let mut values = serde_json::Deserializer::from_str(whole).into_iter::<&RawValue>();
                values.next().and_then(Result::ok).map(|value| value.get().len())
            }
            _ => whole.starts_with(character).then_some(character.len_utf8()),
        };
        let Some(length) = length else { return false };
        whole = &whole[length..];
    }
    whole.is_empty()
}
