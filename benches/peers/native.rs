//! The peers written in C and C++, as far as build.rs found them installed.

use crate::corpus::File;
use crate::decode::{Id, Peer, Sink};

/// `struct found` of native/found.h.
#[derive(Default)]
#[repr(C)]
struct Found {
    id_number: i64,
    id: *const u8,
    method: *const u8,
    id_length: usize,
    method_length: usize,
    id_form: u8,
    has_payload: bool,
}

type Parse = unsafe extern "C" fn(*const u8, usize, &mut Found) -> bool;

unsafe extern "C" {
    #[cfg(simdjson)]
    fn simdjson_dom(line: *const u8, length: usize, found: &mut Found) -> bool;
    #[cfg(simdjson)]
    fn simdjson_on_demand(line: *const u8, length: usize, found: &mut Found) -> bool;
    #[cfg(cjson)]
    fn cjson(line: *const u8, length: usize, found: &mut Found) -> bool;
    #[cfg(jsmn)]
    fn jsmn(line: *const u8, length: usize, found: &mut Found) -> bool;
}

const INSTALLED: &[(&str, Parse)] = &[
    #[cfg(simdjson)]
    ("simdjson DOM", simdjson_dom),
    #[cfg(simdjson)]
    ("simdjson On-Demand", simdjson_on_demand),
    #[cfg(cjson)]
    ("cJSON", cjson),
    #[cfg(jsmn)]
    ("jsmn", jsmn),
];

pub fn peers() -> impl Iterator<Item = Peer> {
    INSTALLED.iter().map(|&(name, parse)| -> Peer {
        (name, Box::new(move |file, sink| decode(parse, file, sink)))
    })
}

fn decode(parse: Parse, file: &File, sink: Sink<'_>) {
    let text = |start: *const u8, length| match length {
        0 => "",
        // SAFETY: the glue points at a whole string of the line, which is UTF-8, or at the peer's
        // copy of it, which lives until the next line is parsed.
        _ => unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(start, length)) },
    };
    for line in file.lines() {
        let mut found = Found::default();
        // SAFETY: the line is readable, and so is the padding that a `File` keeps after it.
        assert!(unsafe { parse(line.as_ptr(), line.len(), &mut found) });
        let id = match found.id_form {
            0 => Id::Absent,
            1 => Id::Number(found.id_number),
            2 => Id::Text(text(found.id, found.id_length)),
            _ => Id::Source(text(found.id, found.id_length)),
        };
        sink(id, text(found.method, found.method_length), found.has_payload);
    }
}
