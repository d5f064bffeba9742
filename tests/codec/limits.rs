//! Lines over the limit, under any chunking and any size of buffer.

use fastrand::Rng;
use mcpline::rpc::{FaultKind::TooLong, Shape};

use crate::generate;
use crate::support::{Item, PING, decode_line, decode_within, ping};

#[test]
fn the_limit_is_the_buffers_length_without_the_line_feed() {
    let input = format!("{PING}\n");
    assert_eq!(decode_within(&input, PING.len()), [ping()]);
    let items = decode_within(&input, PING.len() - 1);
    assert_eq!(items[0].verdict(), (TooLong, Shape::Request, Some("1")));
    assert_eq!(items[0].bad().wording, "line too long: 40 bytes, limit 39");
}

#[test]
fn the_id_of_a_long_line_is_found_wherever_it_stands() {
    let (text, id) = ("é\\n".repeat(300), format!("\"{}\"", "i".repeat(64)));
    for (line, shape) in [
        (format!(r#"{{"id":{id},"method":"m","params":{{"id":1,"t":"{text}"}}}}"#), Shape::Request),
        (format!(r#"{{"params":{{"t":"{text}","id":1}},"method":"m","id":{id}}}"#), Shape::Request),
        (format!(r#"{{"{text}":1,"method":"{text}","\u0069d":{id},"{text}":2}}"#), Shape::Request),
        (format!(r#"{{"result":["{text}"],"jsonrpc":"2.0","id":{id}}}"#), Shape::Response),
    ] {
        let items = decode_within(format!("{line}\n{PING}\n"), 128);
        assert_eq!(items[0].verdict(), (TooLong, shape, Some(&*id)));
        assert_eq!((items[0].bad().offset, items[0].bad().length), (128, line.len()));
        assert_eq!(items[1..], [ping()]);
    }
}

#[test]
fn an_id_that_does_not_fit_is_never_cut_short() {
    for id in ["7".repeat(200), format!("\"{}\"", "é".repeat(100))] {
        let items = decode_within(format!(r#"{{"id":{id},"method":"m"}}"#), 128);
        assert_eq!(items[0].verdict(), (TooLong, Shape::Request, None));
    }
}

#[test]
fn a_long_blank_line_gives_nothing() {
    assert_eq!(decode_within(format!("{}\n{PING}\n", " ".repeat(500)), 64), [ping()]);
}

#[test]
fn any_buffer_gives_the_message_or_too_long_or_the_same_syntax_error() {
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let line = generate::message(&mut rng);
        let line = if rng.bool() { generate::damage(&mut rng, &line) } else { line.into_bytes() };
        if line.trim_ascii().is_empty() {
            continue;
        }
        let unlimited = decode_line(&line);
        for limit in [rng.usize(..8), rng.usize(..line.len()), line.len() - 1, line.len()] {
            let items = decode_within([&line[..], b"\n"].concat(), limit);
            let [item] = &items[..] else { panic!("{items:?}") };
            if limit >= line.len() {
                assert_eq!(item, &unlimited);
            } else if unlimited.is_invalid_json() {
                assert!(item.is_invalid_json());
                assert_eq!(item.bad().offset, unlimited.bad().offset);
            } else {
                assert_eq!((item.bad().kind, item.bad().length), (TooLong, line.len()));
                if let Item::Request { id, .. } | Item::Response { id, .. } = &unlimited {
                    let found = item.bad().id.as_ref();
                    assert!(found == Some(id) || found.is_none() && limit < 128, "{item:?}");
                }
            }
        }
    }
}
