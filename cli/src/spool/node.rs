//! Validated JSON, read in the same way whether it is in memory or too large for that.

use std::io::{self, Write};
use std::ops::Range;

use mcpline::json::{Array, Kind, Object, Str, Token, Tokenizer, Value};

use super::{HELD, Spool};

/// No key that is asked for is longer, so no more of one is kept.
const LONGEST_KEY: usize = 64;

#[derive(Clone, Debug)]
pub enum Node<'a> {
    Held(Value<'a>),
    Stored(Kind, &'a Spool, Range<u64>),
}

impl<'a> Node<'a> {
    /// The value on a valid line, without the white space or byte-order mark around it.
    pub fn of_line(line: &'a Spool) -> io::Result<Self> {
        let mut found = None;
        walk(line, 0..line.len(), 0, &mut |_, node| {
            found = Some(node);
            Ok(())
        })?;
        found.ok_or_else(|| io::Error::other("the line holds no value"))
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Held(value) => value.kind(),
            Self::Stored(kind, ..) => *kind,
        }
    }

    /// Several members of an object in one walk. One that is `null` counts as absent.
    pub fn pick<const N: usize>(&self, keys: [&str; N]) -> io::Result<[Option<Self>; N]> {
        let mut found = [const { None }; N];
        match self {
            Self::Held(value) => {
                let object = value.read().unwrap_or(Object::EMPTY);
                found = object.pick(keys).map(|member| member.map(Self::Held));
            }
            Self::Stored(Kind::Object, spool, range) => {
                walk(spool, range.clone(), 1, &mut |key, node| {
                    if let Some(index) = keys.iter().position(|wanted| *wanted == key) {
                        found[index] = Some(node);
                    }
                    Ok(())
                })?;
            }
            Self::Stored(..) => {}
        }
        Ok(found.map(|member| member.filter(|node| node.kind() != Kind::Null)))
    }

    /// Visits the items of an array, each in memory if it fits.
    pub fn each_item(&self, mut visit: impl FnMut(Node<'_>) -> io::Result<()>) -> io::Result<()> {
        match self {
            Self::Held(value) => {
                value.read().unwrap_or(Array::EMPTY).items().map(Self::Held).try_for_each(visit)
            }
            Self::Stored(Kind::Array, spool, range) => {
                walk(spool, range.clone(), 1, &mut |_, item| match item.to_json()? {
                    Some(json) => visit(Node::Held(Value::parse(&json).map_err(io::Error::other)?)),
                    None => visit(item),
                })
            }
            Self::Stored(..) => Ok(()),
        }
    }

    /// The JSON text, if it fits in memory.
    pub fn to_json(&self) -> io::Result<Option<Vec<u8>>> {
        match self {
            Self::Held(value) => Ok(Some(value.as_json().into())),
            Self::Stored(_, _, range) if range.end - range.start > HELD as u64 => Ok(None),
            Self::Stored(_, spool, range) => spool.read(range.clone()).map(Some),
        }
    }

    /// A string that should be short, such as a name. One that is not ends in a mark that says so.
    pub fn to_label(&self) -> io::Result<String> {
        const LONGEST: usize = 64 << 10;
        let mut label = String::new();
        self.each_piece(|piece| {
            if label.len() <= LONGEST {
                label.push_str(piece.unwrap_or("\u{FFFD}"));
            }
            Ok(())
        })?;
        if label.len() > LONGEST {
            label = label.chars().take(LONGEST / 4).chain("… (more with --json)".chars()).collect();
        }
        Ok(label)
    }

    /// Passes a string to `take` in unescaped pieces, with `None` for a lone surrogate.
    pub fn each_piece(
        &self,
        mut take: impl FnMut(Option<&str>) -> io::Result<()>,
    ) -> io::Result<()> {
        match self {
            Self::Held(value) => {
                value.read::<Str<'_>>().unwrap_or_default().try_for_each_piece(take)
            }
            Self::Stored(Kind::String, spool, range) => {
                let mut tokenizer = Tokenizer::new();
                for chunk in spool.chunks(range.clone()) {
                    let mut chunk = &chunk?[..];
                    while let Some(token) = tokenizer.next(&mut chunk) {
                        match token.map_err(io::Error::other)? {
                            Token::Text(text) => take(Some(text))?,
                            Token::LoneSurrogate => take(None)?,
                            _ => {}
                        }
                    }
                }
                Ok(())
            }
            Self::Stored(..) => Ok(()),
        }
    }

    /// Writes the JSON text as it came.
    pub fn write_json(&self, output: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Held(value) => output.write_all(value.as_json().as_bytes()),
            Self::Stored(_, spool, range) => {
                spool.chunks(range.clone()).try_for_each(|chunk| output.write_all(&chunk?))
            }
        }
    }
}

/// Visits the value in `range` at level 0, or those inside it at level 1, each with its key if it has one.
fn walk<'a>(
    spool: &'a Spool,
    range: Range<u64>,
    level: usize,
    visit: &mut dyn FnMut(&str, Node<'a>) -> io::Result<()>,
) -> io::Result<()> {
    let mut tokenizer = Tokenizer::new();
    let (mut depth, mut key, mut is_in_key) = (0, String::new(), false);
    let (mut kind, mut start) = (Kind::Null, 0);
    for chunk in spool.chunks(range.clone()) {
        let mut chunk = &chunk?[..];
        while let Some(token) = tokenizer.next(&mut chunk) {
            let token = match token.map_err(io::Error::other)? {
                Token::Text(text) if is_in_key && key.len() <= LONGEST_KEY => {
                    key.push_str(text);
                    continue;
                }
                Token::LoneSurrogate if is_in_key && key.len() <= LONGEST_KEY => {
                    key.push(char::REPLACEMENT_CHARACTER);
                    continue;
                }
                Token::Key => {
                    (is_in_key, depth) = (true, depth + 1);
                    key.clear();
                    continue;
                }
                Token::Begin(kind) => Step::Begin(kind),
                Token::End => Step::End,
                Token::Bool(value) => Step::Word(Kind::Bool, if value { 4 } else { 5 }),
                Token::Null => Step::Word(Kind::Null, 4),
                _ => continue,
            };
            let offset = range.start + tokenizer.offset() as u64;
            match token {
                Step::Begin(begun) => {
                    if depth == level {
                        // A number's first byte is still to come; any other opener is behind.
                        (kind, start) = (begun, offset - u64::from(begun != Kind::Number));
                        tokenizer.skip();
                    }
                    depth += 1;
                }
                Step::End => {
                    depth -= 1;
                    if depth == level && !std::mem::take(&mut is_in_key) {
                        visit(&key, Node::Stored(kind, spool, start..offset))?;
                    }
                }
                Step::Word(kind, length) if depth == level => {
                    visit(&key, Node::Stored(kind, spool, offset - length..offset))?;
                }
                Step::Word(..) => {}
            }
        }
    }
    Ok(())
}

/// A token that bounds a value, freed from the tokenizer so that its offset can be asked for.
enum Step {
    Begin(Kind),
    End,
    /// `true`, `false` or `null` has ended, and was this long.
    Word(Kind, u64),
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json_of(node: &Node<'_>) -> String {
        String::from_utf8(node.to_json().unwrap().unwrap()).unwrap()
    }

    #[test]
    fn a_stored_value_reads_as_a_held_one_does_wherever_the_chunks_are_cut() {
        let json = r#"{"a":0, "l\u0069st" : [-1.5e3,true,false,null,"]\"",{"a":[]},7],"a":"é\ud83d\ude00\ud800","n":null}"#;
        for cut in 0..json.len() {
            let mut spool = Spool::default();
            let padding = " ".repeat(super::super::CHUNK - cut - 3);
            spool.append(format!("\u{FEFF}{padding}{json}\r").as_bytes()).unwrap();
            let whole = Node::Stored(Kind::Object, &spool, 0..spool.len());
            assert_eq!(json_of(&Node::of_line(&spool).unwrap()), json);
            for node in [whole, Node::Held(Value::parse(json).unwrap())] {
                let [list, text, null] = node.pick(["list", "a", "n"]).unwrap();
                let mut items = Vec::new();
                list.unwrap()
                    .each_item(|item| {
                        items.push(json_of(&item));
                        Ok(())
                    })
                    .unwrap();
                assert_eq!(
                    items,
                    ["-1.5e3", "true", "false", "null", r#""]\"""#, r#"{"a":[]}"#, "7"]
                );
                assert_eq!(text.unwrap().to_label().unwrap(), "é😀\u{FFFD}");
                assert!(null.is_none());
            }
        }
    }
}
