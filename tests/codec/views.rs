//! Numbers, strings, objects and arrays.

use fastrand::Rng;
use mcpline::ErrorKind::{InvalidValue, Missing, WrongType};
use mcpline::json::{Array, FromJson, Number, Object, Str, Value, Visit};

fn read<'a, T: FromJson<'a>>(json: &'a str) -> Result<T, mcpline::ErrorKind> {
    Value::parse(json).unwrap().read().map_err(|error| error.kind())
}

#[test]
fn integers_are_exact_however_they_are_spelt() {
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let value = rng.i128(-(1 << 66)..1 << 66) >> rng.u32(..66) | 1;
        let (zeros, sign) = (rng.usize(1..25), if value < 0 { "-" } else { "" });
        let (padding, digits) = ("0".repeat(zeros), value.unsigned_abs().to_string());
        for json in [
            format!("{value}"),
            format!("{value}.{padding}"),
            format!("{value}{padding}e-{zeros}"),
            format!("{sign}0.{padding}{digits}E+{}", zeros + digits.len()),
        ] {
            assert_eq!(read(&json), i64::try_from(value).or(Err(InvalidValue)), "{json}");
            assert_eq!(read(&json), u64::try_from(value).or(Err(InvalidValue)), "{json}");
            assert_eq!(read(&json), i8::try_from(value).or(Err(InvalidValue)), "{json}");
        }
        assert_eq!(read::<i64>(&format!("{value}.{padding}1")), Err(WrongType));
    }
}

#[test]
fn integers_stop_at_the_edges_of_their_types() {
    assert_eq!(read("18446744073709551615"), Ok(u64::MAX));
    assert_eq!(read::<u64>("18446744073709551616"), Err(InvalidValue));
    assert_eq!(read("-9223372036854775808"), Ok(i64::MIN));
    assert_eq!(read::<i64>("-9223372036854775809"), Err(InvalidValue));
    for zero in ["-0", "0.0", "0e99999999999999999999999", "-0e-99999999999999999999999"] {
        assert_eq!(read(zero), Ok(0_u8), "{zero}");
    }
    assert_eq!(read::<u64>("1e99999999999999999999999"), Err(InvalidValue));
    assert_eq!(read::<u64>("1e-99999999999999999999999"), Err(WrongType));
}

#[test]
fn floats_are_finite_or_an_error() {
    assert_eq!(read("-1.5e3"), Ok(-1500.0_f64));
    assert_eq!(read::<f32>("1e39"), Err(InvalidValue));
    assert_eq!(read::<Number>("1e39").unwrap().as_f64(), Some(1e39));
    assert_eq!(read::<Number>("1e999").unwrap().as_f64(), None);
}

#[test]
fn nothing_is_coerced() {
    assert_eq!(read::<bool>("\"true\""), Err(WrongType));
    assert_eq!(read::<u8>("\"1\""), Err(WrongType));
    assert_eq!(read::<f64>("null"), Err(WrongType));
    assert_eq!(read::<Str>("1"), Err(WrongType));
    assert_eq!(read::<Array>("{}").err(), Some(WrongType));
    assert_eq!(read::<Option<bool>>("null"), Ok(None));
}

#[test]
fn a_lone_surrogate_fails_to_decode_or_is_displayed_as_a_replacement() {
    for json in [r#""a\ud800b""#, r#""a\udc00b""#, r#""a\ud800\u0062""#] {
        let text: Str = read(json).unwrap();
        assert_eq!(text.unescape_into(&mut [0; 32]).unwrap_err().kind(), InvalidValue);
        assert!(text.chars().nth(1).unwrap().is_err());
        assert_eq!(text.to_string(), "a\u{fffd}b");
        assert_ne!(text, "a\u{fffd}b");
    }
}

#[test]
fn unescaping_into_a_short_buffer_reports_the_size_needed() {
    let text: Str = read(r#""é\n\ud83d\ude00""#).unwrap();
    assert_eq!(text.as_plain(), None);
    for size in 0..7 {
        assert_eq!(text.unescape_into(&mut vec![0; size]).unwrap_err().needed(), Some(7));
    }
    assert_eq!(text.unescape_into(&mut [0; 7]), Ok("é\n😀"));
}

#[test]
fn a_backslash_in_plain_text_is_no_escape() {
    assert_eq!(read::<Str>(r#""\\n""#).unwrap(), "\\n");
    assert_ne!(read::<Str>(r#""\n""#).unwrap(), "\\n");
    assert_eq!(Str::new("\\n").as_plain(), Some("\\n"));
}

#[test]
fn members_are_picked_in_one_walk_and_errors_name_them() {
    let object: Object = read(r#"{ "a" : [ "]", {"b":0} ] , "b":2 , "n":null, "\\n":1 }"#).unwrap();
    let found = object.pick(["b", "z", "a", "\\n", "\n"]).map(|value| value.map(Value::as_json));
    assert_eq!(found, [Some("2"), None, Some(r#"[ "]", {"b":0} ]"#), Some("1"), None]);
    assert_eq!(object.optional::<u8>("n"), Ok(None));
    let error = object.required::<u8>("z").unwrap_err();
    assert_eq!((error.kind(), error.member()), (Missing, Some("z")));
    assert!(read::<Object>("{ }").unwrap().is_empty() && !object.is_empty());
}

#[test]
fn each_level_finds_the_ends_of_long_strings_that_an_outer_one_passed() {
    let long = |piece: &str, count| format!("\"{}\"", piece.repeat(count));
    let strings = [long("]}", 40), long("\\\"", 300), long("\\\\", 299), long("x", 600)];
    for [first, second] in strings.iter().flat_map(|a| strings.iter().map(move |b| [a, b])) {
        let json = format!(r#"{{"list":[{{"a":{first}, "b":[{second}]}},{first}],"last":1}}"#);
        let [list, last] = read::<Object>(&json).unwrap().pick(["list", "last"]);
        let items: Vec<_> = list.unwrap().read::<Array>().unwrap().items().collect();
        let [a, b] = items[0].read::<Object>().unwrap().pick(["a", "b"]);
        let b = b.unwrap().read::<Array>().unwrap().items().next();
        let found = [a, b, Some(items[1]), last].map(|value| value.unwrap().as_json());
        assert_eq!(found, [first, second, first, "1"]);
    }
}

#[test]
fn a_walk_visits_everything_once_and_in_order() {
    let steps = |json: &str| {
        let visits = Value::parse(json).unwrap().walk().map(|visit| match visit {
            Visit::Begin(kind) => format!("{kind:?}"),
            Visit::Leaf(value) => value.to_string(),
            Visit::End => "End".into(),
        });
        visits.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        steps("{\"a]\\\"\" : [1,-2.5e3 ,[],\n{}, null], \"\":true}"),
        r#"Object "a]\"" Array 1 -2.5e3 Array End Object End null End "" true End"#
    );
    assert_eq!(steps(" 12 "), "12");
}

#[test]
fn a_fault_with_copies_outlives_its_line() {
    let line = String::from(r#"{"id":7,"method":"ping",}"#);
    let fault = mcpline::rpc::Message::parse(&line).unwrap_err();
    let said = (fault.to_string(), fault.shape(), fault.length());
    let kept = fault.with_copies(Some(read("7").unwrap()), b"copy");
    drop(line);
    assert_eq!((kept.to_string(), kept.shape(), kept.length()), said);
    assert_eq!((kept.id().unwrap().as_counter(), kept.text()), (Some(7), &b"copy"[..]));
}
