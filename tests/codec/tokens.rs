//! The token stream.

use fastrand::Rng;
use mcpline::json::{Array, Kind, Object, Str, Token, Tokenizer, Value};

use crate::generate;
use crate::support::chunkings;

/// The tokens in words, with neighbouring texts joined. They must not depend on the chunking.
pub fn tokenize(input: impl AsRef<[u8]>) -> Vec<String> {
    let [whole, others @ ..] = chunkings(input.as_ref()).map(|chunks| {
        let (mut tokenizer, mut words) = (Tokenizer::default(), Vec::<String>::new());
        for mut chunk in chunks {
            while let Some(token) = tokenizer.next(&mut chunk) {
                match (token, words.last_mut()) {
                    (Ok(Token::Text(text)), Some(last)) if last.starts_with('=') => *last += text,
                    (Ok(Token::Text(text)), _) => words.push(format!("={text}")),
                    (Ok(token), _) => words.push(format!("{token:?}")),
                    (Err(error), _) => words.push(error.to_string()),
                }
            }
        }
        words
    });
    for other in others {
        assert_eq!(other, whole);
    }
    whole
}

/// The same words, from the views.
fn describe(value: Value<'_>, words: &mut Vec<String>) {
    let text = |text: Str<'_>| (!text.is_empty()).then(|| format!("={text}"));
    match value.kind() {
        Kind::Null => return words.push("Null".into()),
        Kind::Bool => return words.push(format!("Bool({value})")),
        kind => words.push(format!("Begin({kind:?})")),
    }
    match value.kind() {
        Kind::Array => value.read::<Array>().unwrap().items().for_each(|it| describe(it, words)),
        Kind::Object => {
            for (key, value) in value.read::<Object>().unwrap().members() {
                words.extend(
                    [Some("Key".into()), text(key), Some("End".into())].into_iter().flatten(),
                );
                describe(value, words);
            }
        }
        Kind::String => words.extend(text(value.read().unwrap())),
        _ => words.push(format!("={value}")),
    }
    words.push("End".into());
}

#[test]
fn tokens_tell_what_the_views_do() {
    for seed in 0..400 {
        let json = generate::json(&mut Rng::with_seed(seed), 3);
        let mut expected = Vec::new();
        describe(Value::parse(&json).unwrap(), &mut expected);
        expected.push("EndOfLine".into());
        assert_eq!(tokenize(format!("{json}\n\n{json}\r\n")), [&expected[..], &expected].concat());
    }
}

#[test]
fn a_bad_line_costs_one_error_and_never_ends_well() {
    assert_eq!(
        tokenize("[1,x] \"\n\"a\\ud83d\nnull\n").join("|"),
        "Begin(Array)|Begin(Number)|=1|End|expected a value at byte 3|\
         Begin(String)|=a|the text ends inside a value at byte 8|Null|EndOfLine"
    );
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let json = generate::message(&mut rng);
        let line = generate::damage(&mut rng, &json);
        let words = tokenize([&line[..], b"\ntrue\n"].concat());
        let (words, next_line) = words.split_at(words.len() - 2);
        assert_eq!(next_line, ["Bool(true)", "EndOfLine"]);
        match Value::parse(&line) {
            Ok(_) => assert_eq!(words.last().unwrap(), "EndOfLine"),
            Err(_) if line.trim_ascii().is_empty() => assert!(words.is_empty()),
            Err(error) => assert_eq!(words.last(), Some(&error.to_string())),
        }
    }
}

#[test]
fn skipped_content_gives_no_tokens_and_is_still_validated() {
    let input = r#"{"k\n":[1,{"a":"]"}],"s":"é\"","n":-1.5,"t":true}"#.to_owned() + "\n[[1,x]]\n";
    for chunks in chunkings(input.as_bytes()) {
        let (mut tokenizer, mut words) = (Tokenizer::new(), Vec::new());
        for mut chunk in chunks {
            while let Some(token) = tokenizer.next(&mut chunk) {
                words.push(token.map_or_else(|error| error.to_string(), |it| format!("{it:?}")));
                if tokenizer.offset() > 1 {
                    tokenizer.skip();
                }
            }
        }
        assert_eq!(
            words.join("|"),
            "Begin(Object)|Key|End|Begin(Array)|End|Key|End|Begin(String)|End|\
             Key|End|Begin(Number)|End|Key|End|Bool(true)|End|EndOfLine|\
             Begin(Array)|Begin(Array)|expected a value at byte 4"
        );
    }
}

#[test]
fn lone_surrogates_are_tokens_of_their_own() {
    assert_eq!(
        tokenize("\"\\ud83d\\ud83d\\ude00\\ud83dé\\udc00\\ud83d\\n\\ud83d\"\n").join("|"),
        "Begin(String)|LoneSurrogate|=😀|LoneSurrogate|=é|LoneSurrogate|LoneSurrogate|=\n|\
         LoneSurrogate|End|EndOfLine"
    );
}

#[test]
fn a_chunk_that_changes_between_calls_never_gives_invalid_text() {
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let json = generate::json(&mut rng, 2);
        let noise: Vec<u8> =
            (0..40).map(|_| rng.choice(*b"\\u\xc3\xff\x80d8a\"").unwrap()).collect();
        let (mut tokenizer, mut chunk) = (Tokenizer::new(), json.as_bytes());
        for _ in 0..60 {
            let mut other = &noise[rng.usize(..=40)..];
            let chunk = if rng.u8(..4) == 0 { &mut other } else { &mut chunk };
            if let Some(Ok(Token::Text(text))) = tokenizer.next(chunk) {
                assert!(str::from_utf8(text.as_bytes()).is_ok());
            }
        }
    }
}
