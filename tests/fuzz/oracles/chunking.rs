//! Any chunking gives the same items and tokens, and a buffer's size affects only longer lines.

use mcpline::json::{Token, Tokenizer};
use mcpline::rpc::FaultKind;

use crate::support::{Item, chunkings, decode_chunks, decode_within};

pub fn check(input: &[u8]) {
    let mut rng = super::settings(input);
    let lengths: Vec<_> = super::lines(input).map(<[u8]>::len).collect();
    let limit = match rng.bool() {
        true => (rng.choice(&lengths).unwrap() + 1).saturating_sub(rng.usize(..3)),
        false => rng.usize(..300),
    };

    // Each line is decoded by a new decoder with room to spare, so no line sways the next.
    let mut limited = decode_within(input, limit).into_iter();
    let mut verdicts = Vec::new();
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        let Some(whole) = decode_chunks(&[line], line.len() + 1, None).pop() else { continue };
        let item = limited.next().expect("an item was lost");
        verdicts.push(!whole.is_invalid_json());
        if line.strip_suffix(b"\n").unwrap_or(line).len() <= limit {
            assert_eq!(item, whole);
        } else if whole.is_invalid_json() {
            assert!(item.is_invalid_json() && item.bad().offset == whole.bad().offset, "{item:?}");
        } else {
            assert_eq!(item.bad().kind, FaultKind::TooLong);
            if let Item::Request { id, .. } | Item::Response { id, .. } = whole {
                let may_be_lost = limit < 128 || id.len() > 66;
                assert_eq!(item.bad().id.as_ref().or(may_be_lost.then_some(&id)), Some(&id));
            }
        }
    }
    assert_eq!(limited.next(), None);

    let ended = [input, b"\n"].concat();
    let [whole, others @ ..] = chunkings(&ended).map(|chunks| tokens(&chunks));
    others.iter().for_each(|other| assert_eq!(other, &whole));
    assert_eq!(Vec::from_iter(whole.iter().map(Result::is_ok)), verdicts);
}

/// The tokens of each valid line, with the parts of a text joined, or the line's error.
fn tokens(chunks: &[&[u8]]) -> Vec<mcpline::Result<String>> {
    let (mut tokenizer, mut lines, mut line) = (Tokenizer::new(), Vec::new(), String::new());
    for mut chunk in chunks.iter().copied() {
        while let Some(token) = tokenizer.next(&mut chunk) {
            match token {
                Ok(Token::Text(text)) => line += text,
                Ok(Token::EndOfLine) | Err(_) => {
                    let tokens = std::mem::take(&mut line);
                    lines.push(token.map(|_| tokens));
                }
                Ok(token) => line += &format!("<{token:?}>"),
            }
        }
    }
    lines
}
