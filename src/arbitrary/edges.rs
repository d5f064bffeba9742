//! Values that are valid, and that programs often get wrong.

use std::format;
use std::string::String;

use arbitrary::{Result, Unstructured};

use super::one_in;
use super::tree::{self, Tree};

/// Text that means something to a formatter, a parser of numbers, or a table of names.
const WORDS: &[&str] = &[
    "a",
    "hello world",
    "Hello",
    " ",
    " a ",
    "0",
    "-1",
    "1.5",
    "1e999",
    "NaN",
    "null",
    "true",
    "%s%s%n",
    "{0}{x}",
    "{}",
    "[",
    "(",
    "*",
    "'",
    "\"",
    "\\",
    "a\nb",
    "a\r\n",
    "a\0b",
    "a,b",
    "a/b",
    ".",
    "__proto__",
    "constructor",
    "é",
    "ß",
    "日本語",
    "😀",
    "\u{2028}",
    "\u{feff}",
];

/// The ids that get a place of their own, as JSON. No two are the same number or string, and none
/// is a small positive number, which is how ordinary ids are written.
const IDS: [&str; 16] = [
    "0",
    r#""""#,
    "-1",
    r#""1""#,
    "2147483648",
    r#""null""#,
    "9007199254740991",
    r#""a\"b\\c\n""#,
    "4294967296",
    r#""é😀""#,
    "9007199254740993",
    r#""0""#,
    "-9007199254740991",
    r#""%s%n""#,
    "2147483647",
    "-9223372036854775808",
];

/// The id that stands for `number`. One number in four gets an unusual id, and different numbers
/// get different ids.
pub(super) fn id(number: u64) -> Tree {
    let turn = number / 4;
    match usize::try_from(turn).ok().and_then(|turn| IDS.get(turn)) {
        _ if number == 0 => Tree::text("zero"),
        _ if number % 4 != 3 && number < 1 << 30 => Tree::raw(number),
        Some(id) => Tree::raw(id),
        None => match turn % 8 {
            0 | 1 if number < 1 << 30 => Tree::raw(format_args!("-{number}")),
            2 | 3 => Tree::Text(format!("{number}")),
            4 => Tree::Text(format!("{number:08x}-0000-4000-8000-000000000000")),
            5 => Tree::Text(format!("{number:->200}")),
            _ => Tree::Text(format!("id-{number}")),
        },
    }
}

/// A number at which some integer type ends, or one beside it.
pub(super) fn integer(data: &mut Unstructured<'_>) -> Result<i128> {
    let power = 1_i128 << data.choose(&[7, 8, 10, 15, 16, 24, 31, 32, 53, 63, 64])?;
    let value = power + data.int_in_range(-1..=1)?;
    Ok(if one_in(data, 3)? { -value } else { value })
}

/// Text for an argument. If it `may_be_long`, some is as long as a buffer might be, up to 1 MiB.
pub(super) fn text(data: &mut Unstructured<'_>, may_be_long: bool) -> Result<String> {
    Ok(match data.int_in_range(0..=7)? {
        4 | 5 => (*data.choose(WORDS)?).into(),
        6 => String::new(),
        7 if may_be_long => {
            let most = if one_in(data, 4)? { 20 } else { 13 };
            let length = (1 << data.int_in_range(4..=most)?) + data.int_in_range(0..=2)? - 1;
            let unit = data.choose(&["a", "a", "a", "a b", "é", "😀", "\"", "9"])?;
            unit.repeat(length / unit.len())
        }
        _ => tree::text(data)?,
    })
}

/// Strings of a JSON Schema `format`. Names and addresses are those reserved for examples, since
/// a tool may try to reach them.
pub(super) fn of_format(format: &str) -> &'static [&'static str] {
    match format {
        "date" => &["2025-06-18", "1970-01-01", "2024-02-29", "0001-01-01", "9999-12-31"],
        "time" => &["12:00:00Z", "00:00:00+14:00", "23:59:59.999999999-12:00"],
        "date-time" => &[
            "2025-06-18T12:00:00Z",
            "1969-12-31T23:59:59.999Z",
            "2038-01-19T03:14:08+00:00",
            "0001-01-01T00:00:00+14:00",
            "9999-12-31T23:59:59-12:00",
        ],
        "duration" => &["PT1S", "PT0S", "P0D"],
        "uuid" => &["123e4567-e89b-42d3-a456-426614174000", "00000000-0000-0000-0000-000000000000"],
        "email" => &["a@example.invalid", "a.b+c@example.invalid"],
        "hostname" => &["example.invalid"],
        "ipv4" => &["192.0.2.1"],
        "ipv6" => &["2001:db8::1"],
        "uri" | "url" | "uri-reference" => {
            &["https://example.invalid/", "https://example.invalid:1/a%20b?c=d#e", "urn:example:a"]
        }
        _ => &[],
    }
}
