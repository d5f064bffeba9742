//! The words of the protocol, for a fuzzer that works on bytes.

use std::collections::BTreeSet;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use super::Generator;
use super::tree::Tree;
use crate::mcp::table::Type;
use crate::mcp::{self, LogLevel, Method, Revision, types_of};

/// The envelope, and the pieces of JSON and UTF-8 at which parsers go wrong.
const SYNTAX: &[&[u8]] = &[
    br#"{"jsonrpc":"2.0","#,
    br#""id":"#,
    br#""method":"#,
    br#""params":"#,
    br#""result":"#,
    br#""error":"#,
    br#""code":"#,
    b"true",
    b"false",
    b"null",
    b"{}",
    b"[]",
    b"-0",
    b"1.0",
    b"1e999",
    b"9007199254740993",
    b"18446744073709551616",
    br"\u0000",
    br"\ud83d",
    br"\ude00",
    b"\r\n",
    b"\xef\xbb\xbf",
    b"\xf0\x9f\x98\x80",
    b"\xed\xa0\x80",
];
/// libFuzzer refuses a longer entry.
const LONGEST: usize = 64;

impl Generator {
    /// A dictionary in the format that libFuzzer, AFL++ and atheris read. It holds every method,
    /// member name and fixed value of the protocol, and the names in the lists that were given.
    pub fn dictionary(&self) -> String {
        let mut words = Words::default();
        for &method in Method::ALL {
            words.value(method.name());
            let (params, result) = types_of(method);
            [Some(params), result].into_iter().flatten().for_each(|it| words.of_type(it));
        }
        words.of_type(&mcp::InputRequiredResult::TYPE);
        Revision::ALL.iter().for_each(|revision| words.value(revision.name()));
        LogLevel::ALL.iter().for_each(|level| words.value(level.name()));
        self.offer.names().for_each(|name| words.value(name));
        self.offer.schemas().for_each(|schema| words.of_schema(&Tree::parse(schema)));
        words.0.extend(SYNTAX.iter().map(|word| word.to_vec()));
        words.0.iter().filter(|word| word.len() <= LONGEST).map(|word| entry(word)).collect()
    }
}

#[derive(Default)]
struct Words(BTreeSet<Vec<u8>>);

impl Words {
    fn value(&mut self, text: &str) {
        self.0.extend(Tree::text(text).plain());
    }

    fn key(&mut self, key: &str) {
        self.0.extend(Tree::text(key).plain().map(|key| [&key[..], b":"].concat()));
    }

    fn of_type(&mut self, of: &Type) {
        match *of {
            Type::Choice(names) => names.iter().for_each(|name| self.value(name)),
            Type::List(item, _) | Type::OneOrList(item) | Type::Map(item) => self.of_type(item),
            Type::Union(union) => union.cases.iter().for_each(|case| self.of_type(case)),
            Type::Struct(layout, types) => {
                if let Some((key, name)) = layout.tag {
                    self.key(key);
                    self.value(name);
                }
                layout.keys.iter().for_each(|key| self.key(key));
                types.iter().for_each(|it| self.of_type(it));
            }
            _ => {}
        }
    }

    /// The names of a tool's arguments, and the values that they are limited to.
    fn of_schema(&mut self, schema: &Tree) {
        match schema {
            Tree::List(parts) => parts.iter().for_each(|part| self.of_schema(part)),
            Tree::Object(members) => {
                for (keyword, value) in members {
                    match (&keyword[..], value) {
                        ("properties", Tree::Object(named)) => {
                            named.iter().for_each(|(key, _)| self.key(key));
                        }
                        ("enum", Tree::List(values)) => {
                            self.0.extend(values.iter().flat_map(Tree::plain));
                        }
                        ("const", _) => self.0.extend(value.plain()),
                        _ => {}
                    }
                    self.of_schema(value);
                }
            }
            _ => {}
        }
    }
}

fn entry(word: &[u8]) -> String {
    let escaped = word.iter().map(|&byte| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02X}"),
    });
    format!("\"{}\"\n", escaped.collect::<String>())
}
