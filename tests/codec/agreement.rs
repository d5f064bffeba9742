//! Holds each back end against the plain loop. It needs no `std`, so that `tests/neon` can run it
//! on a bare AArch64 target.

use fastrand::Rng;
use mcpline::frame::{Decoder, Encoder};
use mcpline::json::{Array, Str, Value};
use mcpline::rpc::FaultKind;
use mcpline::unstable::Backend;

#[rustfmt::skip]
const VALID: &[&[u8]] = &[
    b"a", b" ", b"!", b"#", b"u", b"n", b"{", b"]", b"\x7f", b"\\\"", b"\\\\", b"\\\\\\\\", b"\\/",
    b"\\b", b"\\f", b"\\n", b"\\r", b"\\t", b"\\u09aF", b"\\uA0f9", b"\\ud83d\\ude00", b"\xc2\x80",
    b"\xc2\x85", b"\xdf\xbf", b"\xe0\xa0\x80", b"\xe2\x80\xa8", b"\xe2\x80\xa9", b"\xe2\x80\x94",
    b"\xed\x9f\xbf", b"\xef\xbf\xbf", b"\xf0\x90\x80\x80", b"\xf3\xbf\xbf\xbf", b"\xf4\x8f\xbf\xbf",
];

#[rustfmt::skip]
const SUSPECT: &[&[u8]] = &[
    b"\"", b"\",\"", b"\0", b"\x02", b"\t", b"\n", b"\x1f", b"\\", b"\\a", b"\\U0041", b"\\0", b"\\u",
    b"\\u123", b"\\u/000", b"\\u0:00", b"\\u00@0", b"\\u000G", b"\\u`000", b"\\u0g00", b"\\u0\x1000",
    b"\\u00\xc3\xa9", b"\\\xc3\xa9", b"\x80", b"\xbf", b"\xc0\x80", b"\xc1\xbf", b"\xc2", b"\xc2\xc2",
    b"\xe0\x9f\xbf", b"\xe1\x80", b"\xed\xa0\x80", b"\xf0\x8f\xbf\xbf", b"\xf1\x80\x80",
    b"\xf4\x90\x80\x80", b"\xf5\x80\x80\x80", b"\xf8\x88\x80\x80\x80", b"\xff",
];

const LONGEST: usize = 420;
type Bytes = heapless::Vec<u8, { LONGEST + 64 }>;

/// Each piece at every offset from a string's start and from a line's, then `rounds` random
/// mixtures. `check` gets each as one line.
pub fn for_each_line(rounds: u64, mut check: impl FnMut(&[u8])) {
    let mut line = |parts: &[&[u8]]| {
        let mut line = Bytes::new();
        parts.iter().for_each(|part| line.extend_from_slice(part).unwrap());
        check(&line);
    };
    for piece in VALID.iter().chain(SUSPECT) {
        for offset in 0..136 {
            let tail = if offset % 2 == 0 { 140 } else { offset % 7 };
            line(&[b"[\"", &[b'x'; 136][..offset], piece, &[b'y'; 140][..tail], b"\"]\n"]);
        }
    }
    for seed in 0..rounds {
        let mut rng = Rng::with_seed(seed);
        let kinds = [(); 3].map(|()| VALID[rng.usize(..VALID.len())]);
        let (length, plain_share) = (rng.usize(..LONGEST - 20), rng.u8(..));
        let mut content = Bytes::new();
        while content.len() < length {
            let piece = match rng.u8(..) {
                0 => SUSPECT[rng.usize(..SUSPECT.len())],
                1..6 => b"\",\"",
                share if share < plain_share => b"z",
                _ => kinds[rng.usize(..3)],
            };
            content.extend_from_slice(piece).unwrap();
        }
        if length > 0 && rng.u8(..4) == 0 {
            content[rng.usize(..length)] = rng.u8(..);
        }
        line(&[b"[[\"", &content, b"\"]]\n"]);
    }
}

/// Random objects and arrays, dense in tokens, most of them with one thing wrong.
pub fn for_each_structure(rounds: u64, mut check: impl FnMut(&[u8])) {
    const STRAYS: &[u8] = b"{}[]:,\" \t\\0-.etx\x01\xc3;=_|";
    for seed in 0..rounds {
        let mut rng = Rng::with_seed(seed);
        let mut line = Bytes::new();
        let shell = if rng.u8(..8) == 0 { rng.usize(58..66) } else { 2 };
        line.extend_from_slice(&[b'['; 66][..shell]).unwrap();
        push_value(&mut rng, &mut line, 0);
        line.extend_from_slice(&[b']'; 66][..shell]).unwrap();
        // Blocks with no space between their tokens take a path of their own.
        if rng.bool() {
            line.retain(|&byte| byte != b' ');
        }
        let (at, stray) = (rng.usize(1..line.len()), STRAYS[rng.usize(..STRAYS.len())]);
        match rng.u8(..5) {
            0 => _ = line.remove(at),
            1 => line.insert(at, stray).unwrap(),
            2 => line[at] = stray,
            3 => line[at] = line[rng.usize(..at)],
            _ => {}
        }
        line.push(b'\n').unwrap();
        line.extend_from_slice(&[b']'; 64][..rng.usize(..=64)]).unwrap();
        check(&line);
    }
}

/// Literals and numbers of each length, with each byte in turn replaced by each printable one.
pub fn for_each_scalar(mut check: impl FnMut(&[u8])) {
    const SCALARS: [&str; 9] =
        ["true", "false", "null", "nulll", "0", "10", "1234567", "12345678", "-1.5"];
    for scalar in SCALARS {
        for (at, byte) in (0..scalar.len()).flat_map(|at| (b'!'..=b'~').map(move |it| (at, it))) {
            // The padding moves the scalar through a block, and over its end.
            let padding = &[b'x'; 128][..64 + (at + usize::from(byte)) % 64];
            let mut line = Bytes::new();
            for part in [b"[[[\"", &padding[64..], b"\","] {
                line.extend_from_slice(part).unwrap();
            }
            let start = line.len();
            for part in [scalar.as_bytes(), b",\"", padding, b"\"]]]\n"] {
                line.extend_from_slice(part).unwrap();
            }
            line[start + at] = byte;
            check(&line);
        }
    }
}

fn push_value(rng: &mut Rng, line: &mut Bytes, depth: u8) {
    const LEAVES: [&str; 10] = [
        "0",
        "-12.5e+3",
        "77",
        "true",
        "false",
        "null",
        "\"\"",
        "\"{a: [1, ]\"",
        "\"\\\"\"",
        "\"é\"",
    ];
    fn push(rng: &mut Rng, line: &mut Bytes, token: &str) {
        line.extend_from_slice(token.as_bytes()).unwrap();
        line.extend_from_slice(&b"  "[..rng.usize(..12).saturating_sub(9)]).unwrap();
    }
    if rng.u8(..6) < depth {
        let leaf = LEAVES[rng.usize(..LEAVES.len())];
        return push(rng, line, leaf);
    }
    let is_object = rng.bool();
    push(rng, line, if is_object { "{" } else { "[" });
    for index in 0..rng.u8(..6) {
        if line.len() > LONGEST - 160 {
            break;
        }
        push(rng, line, if index > 0 { "," } else { "" });
        if is_object {
            let key = LEAVES[rng.usize(6..10)];
            push(rng, line, key);
            push(rng, line, ":");
        }
        push_value(rng, line, depth + 1);
    }
    push(rng, line, if is_object { "}" } else { "]" });
}

fn verdict(line: &[u8], split: usize, backend: Option<Backend>) -> (FaultKind, usize) {
    let mut buffer = [0; LONGEST + 64];
    let mut decoder = Decoder::new(&mut buffer);
    if let Some(backend) = backend {
        decoder = decoder.with_backend(backend);
    }
    let (mut first, mut second) = line.split_at(split);
    let mut fault = |chunk| {
        decoder.decode(chunk).map(|item| item.unwrap_err()).map(|it| (it.kind(), it.offset()))
    };
    fault(&mut first).or_else(|| fault(&mut second)).unwrap()
}

/// Panics unless the back end stops at a quote, having passed only escaped ones.
fn check_quote(line: &[u8], backend: Backend) {
    let stop = backend.quote(line, 3);
    let is_escaped = |at: usize| line[at - 1] == b'\\' && line[at - 2] != b'\\';
    let is_right = line.get(stop).is_none_or(|&byte| byte == b'"')
        && (3..stop).all(|at| line[at] != b'"' || is_escaped(at));
    assert!(is_right, "{}: {}", backend.name, line.escape_ascii());
}

/// Panics unless every back end treats `line`, which opens an array, as the plain loop does.
pub fn check(line: &[u8]) {
    let plain = Backend::available().next().unwrap();
    let expected = verdict(line, 0, Some(plain));
    for split in [0, 3] {
        assert_eq!(verdict(line, split, None), expected, "default: {}", line.escape_ascii());
    }
    Backend::available().for_each(|backend| check_quote(line, backend));
    for backend in Backend::available().skip(1) {
        let (name, shown) = (backend.name, line.escape_ascii());
        assert_eq!(verdict(line, 0, Some(backend)), expected, "{name}: {shown}");
        assert_eq!(backend.verbatim(line, 2), plain.verbatim(line, 2), "{name}: {shown}");
    }
    let line = line.split(|&byte| byte == b'\n').next().unwrap();
    let parsed = Value::parse(line);
    assert_eq!(parsed.is_ok(), expected.0 == FaultKind::NotAMessage, "{}", line.escape_ascii());
    for backend in Backend::available() {
        check_index(line, parsed.ok(), backend);
    }
    if let Ok(value) = parsed {
        walk_and_write(value.indexed(&mut [0; 12 * LONGEST]).read().unwrap());
        walk_and_write(value.read().unwrap());
    }
}

/// Panics unless the back end indexes `line` exactly when it is `valid`, and finds its end again.
fn check_index(line: &[u8], valid: Option<Value<'_>>, backend: Backend) {
    let (name, shown) = (backend.name, line.escape_ascii());
    let is_all = |&end: &usize| line[end..].iter().all(|byte| b" \t\r".contains(byte));
    let end = backend.indexed_length(line, &mut [0; 12 * LONGEST]).filter(is_all);
    let expected = valid.map(|_| line.trim_ascii_end().len());
    let may_be_deep = line.iter().filter(|byte| b"[{".contains(byte)).count() > 63;
    let may_decline = may_be_deep || matches!(name, "plain" | "word");
    assert!(end == expected || end.is_none() && may_decline, "{name}: {shown}");
    if let Some(json) = valid.map(Value::as_json) {
        assert_eq!(backend.container_end(json.as_bytes()), json.len(), "{name}: {shown}");
    }
}

/// Panics unless what the back end copies, of a string's `content` and of its `text`, is right.
fn check_copies(backend: Backend, content: &[u8], text: &str) {
    /// Whether `escaped` is `plain` with two-byte escapes, and nothing left that needs one.
    fn spells(escaped: &[u8], plain: &[u8]) -> bool {
        let (mut bytes, mut plain) = (escaped.iter().copied(), plain.iter().copied());
        while let Some(byte) = bytes.next() {
            let meant = match byte {
                b'\\' => bytes.next().map(|letter| match letter {
                    b't' => b'\t',
                    b'n' => b'\n',
                    b'r' => b'\r',
                    itself => itself,
                }),
                ..0x20 | b'"' => return false,
                _ => Some(byte),
            };
            if meant != plain.next() {
                return false;
            }
        }
        plain.next().is_none()
    }
    let (name, mut output) = (backend.name, [0; 2 * LONGEST + 128]);
    let (read, written) = backend.copy_escaping(text.as_bytes(), &mut output);
    assert!(spells(&output[..written], &text.as_bytes()[..read]), "{name}: {text:?}");
    let (read, written) = backend.copy_unescaping(content, &mut output);
    assert!(spells(&content[..read], &output[..written]), "{name}: {text:?}");
    let length = backend.copy_plain(content, &mut output);
    assert!(spells(&content[..length], &output[..length]) && output[..length].is_ascii(), "{name}");
}

/// The views and the writer have vector code too.
fn walk_and_write(array: Array<'_>) {
    let mut covered = 1;
    let visible = |value: Value<'_>| value.as_json().bytes().filter(|&byte| byte > b' ').count();
    for item in array.items() {
        covered += visible(Value::parse(item.as_json()).unwrap()) + 1;
        if let Ok(inner) = item.read() {
            walk_and_write(inner);
        }
        let Ok(string) = item.read::<Str>() else { continue };
        let (mut text, mut output) = ([0; LONGEST], [0; 6 * LONGEST]);
        let Ok(text) = string.unescape_into(&mut text) else { continue };
        assert!(text.chars().eq(string.chars().map(Result::unwrap)));
        let content = item.as_json().as_bytes();
        Backend::available().for_each(|it| check_copies(it, &content[1..content.len() - 1], text));
        let mut encoder = Encoder::new(&mut output);
        encoder.write(&text).unwrap();
        assert_eq!(Value::parse(encoder.pending()).unwrap().read::<Str>().unwrap(), string);
    }
    assert_eq!(covered.max(2), visible(array.as_value()));
}
