//! JSON text on the heap, and laid out for people.

use std::io::{self, Write};

use mcpline::json::{ToJson, Writer};

use crate::terminal::escape;

/// What stands in a message's text for a value that was dropped from it.
pub const STUB: char = '\u{1}';

/// Up to `limit` characters on one line, with an ellipsis for the rest and for each dropped value.
pub fn abridged(text: &str, limit: usize) -> String {
    let end = text.char_indices().nth(limit).map(|(at, _)| at);
    let start = text[..end.unwrap_or(text.len())].replace(STUB, "…");
    escape(start.as_bytes()) + if end.is_some() { "…" } else { "" }
}

/// The JSON of a value that is known to have one.
pub fn to_json(value: &dyn ToJson) -> String {
    Writer::to_string(value).expect("the value is valid JSON")
}

/// Indents the valid JSON that is written to it, and changes nothing but white space.
#[derive(Debug)]
pub struct Indented<W> {
    output: W,
    depth: usize,
    /// The last byte outside a string that was not white space.
    last: u8,
    is_in_string: bool,
    is_escaped: bool,
}

impl<W: Write> Indented<W> {
    pub fn new(output: W) -> Self {
        Self { output, depth: 0, last: 0, is_in_string: false, is_escaped: false }
    }

    fn lay_out(&mut self, byte: u8, text: &mut Vec<u8>) {
        if self.is_in_string {
            self.is_in_string = self.is_escaped || byte != b'"';
            self.is_escaped = !self.is_escaped && byte == b'\\';
        } else if byte.is_ascii_whitespace() {
            return;
        } else {
            let (has_opened, closes) = (b"{[".contains(&self.last), b"}]".contains(&byte));
            self.depth = (self.depth + usize::from(has_opened)).saturating_sub(usize::from(closes));
            if has_opened != closes || self.last == b',' {
                text.push(b'\n');
                text.resize(text.len() + 2 * self.depth, b' ');
            } else if self.last == b':' {
                text.push(b' ');
            }
            (self.last, self.is_in_string) = (byte, byte == b'"');
        }
        text.push(byte);
    }
}

impl<W: Write> Write for Indented<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Deep nesting multiplies the text, so only a little is taken at once.
        let bytes = &bytes[..bytes.len().min(4096)];
        let mut text = Vec::new();
        bytes.iter().for_each(|&byte| self.lay_out(byte, &mut text));
        self.output.write_all(&text).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indenting_leaves_strings_and_empty_values_alone() {
        let mut text = Vec::new();
        Indented::new(&mut text).write_all(br#"{"a" :[1.0,{ }],"b":"[\", \\"}"#).unwrap();
        let expected = "{\n  \"a\": [\n    1.0,\n    {}\n  ],\n  \"b\": \"[\\\", \\\\\"\n}";
        assert_eq!(String::from_utf8(text).unwrap(), expected);
    }
}
