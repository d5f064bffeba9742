//! The serde bridge. Most tests here are a case that serde-json-core 0.7 gets wrong on its own.

use std::collections::BTreeMap;
use std::fmt::Debug;

use mcpline::json::{Serde, Value, Writer};
use mcpline::{Error, ErrorKind};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

fn read<T: DeserializeOwned>(json: &str) -> Result<T, Error> {
    Value::parse(json)?.read().map(|Serde(value)| value)
}

fn refusal<T: DeserializeOwned + Debug>(json: &str) -> String {
    read::<T>(json).unwrap_err().to_string()
}

fn write(value: impl Serialize) -> Result<String, Error> {
    Writer::to_slice(&Serde(value), &mut [0; 1024]).map(String::from)
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct One<T> {
    value: T,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(u8),
    Line(i8, i8),
    Square { side: u8 },
}

struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

#[test]
fn escapes_are_decoded_in_values_and_in_keys() {
    assert_eq!(read(r#"{"v\u0061lue": "a\n\"b\""}"#), Ok(One { value: "a\n\"b\"".to_string() }));
}

#[test]
fn surrogate_pairs_are_read_and_skipped_fields_are_never_decoded() {
    let json = r#"{"skipped": ["\ud83d\ude00", "\ud83d"], "value": "\ud83d\ude00"}"#;
    assert_eq!(read(json), Ok(One { value: '😀' }));
    assert_eq!(
        refusal::<One<String>>(r#"{"value": "\ud83d"}"#),
        "`value`: the string holds half of a surrogate pair"
    );
}

#[test]
fn null_is_no_float_and_neither_is_a_number_out_of_range() {
    assert_eq!(refusal::<One<f32>>(r#"{"value": null}"#), "`value`: expected a number");
    assert_eq!(refusal::<One<f32>>(r#"{"value": 1e39}"#), "`value`: the number is out of range");
    assert_eq!(read(r#"{"value": null}"#), Ok(One { value: None::<f32> }));
}

#[test]
fn integer_and_enum_keys_are_read_and_written_as_strings() {
    let by_number = BTreeMap::from([(-1, true), (2, false)]);
    assert_eq!(write(&by_number).unwrap(), r#"{"-1":true,"2":false}"#);
    assert_eq!(read(r#"{"-1":true,"2":false}"#), Ok(by_number));
    assert_eq!(read(r#"{"Dot": 1}"#), Ok(BTreeMap::from([(Shape::Dot, 1)])));
    assert_eq!(write(BTreeMap::from([(Shape::Dot, 1)])).unwrap(), r#"{"Dot":1}"#);
    for bad in [r#"{"one": 1}"#, r#"{" 1": 1}"#, r#"{"300": 1}"#] {
        assert!(read::<BTreeMap<u8, u8>>(bad).is_err(), "{bad}");
    }
}

#[test]
fn a_key_that_cannot_be_a_string_is_an_error() {
    let error = write(One { value: BTreeMap::from([((1, 2), 3)]) }).unwrap_err();
    assert_eq!((error.kind(), error.member()), (ErrorKind::WrongType, Some("value")));
}

#[test]
fn chars_and_every_kind_of_variant_are_written_and_read() {
    let value =
        ('\n', [Shape::Dot, Shape::Circle(1), Shape::Line(-1, 1), Shape::Square { side: 2 }]);
    let json = r#"["\n",["Dot",{"Circle":1},{"Line":[-1,1]},{"Square":{"side":2}}]]"#;
    assert_eq!(write(&value).unwrap(), json);
    assert_eq!(read(json), Ok(value));
}

#[test]
fn a_custom_error_names_its_field_in_both_directions() {
    struct Broken;

    impl Serialize for Broken {
        fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("broken"))
        }
    }

    let error = write(One { value: Broken }).unwrap_err();
    assert_eq!(error.to_string(), "`value`: a `Serialize` implementation failed");
    assert_eq!(
        refusal::<One<std::net::Ipv4Addr>>(r#"{"value": "x"}"#),
        "`value`: the value is not one that its type accepts"
    );
}

#[test]
fn bytes_travel_in_base64_and_no_line_break_goes_out_raw() {
    assert_eq!(write(Bytes(b"a\nb")).unwrap(), r#""YQpi""#);
    assert_eq!(write("\u{2028}\r").unwrap(), r#""\u2028\r""#);
    let json = Value::parse(r#""YQpi""#).unwrap();
    assert_eq!(json.deserialize::<&[u8]>(&mut [0; 3]), Ok(&b"a\nb"[..]));
}

#[test]
fn a_number_that_is_not_finite_is_an_error() {
    for value in [f64::NAN, f64::INFINITY] {
        let error = write(One { value }).unwrap_err();
        assert_eq!(error.to_string(), "`value`: JSON has no NaN or infinity");
    }
}

#[test]
fn integers_are_never_coerced_but_may_be_spelt_in_any_way() {
    assert_eq!(read("[1.0, 1e2, -0]"), Ok([1_u8, 100, 0]));
    assert_eq!(refusal::<One<u8>>(r#"{"value": 1.5}"#), "`value`: expected an integer");
    assert_eq!(refusal::<One<u8>>(r#"{"value": 256}"#), "`value`: the integer is out of range");
    assert_eq!(refusal::<One<u8>>(r#"{"value": "1"}"#), "`value`: expected a number");
    assert_eq!(refusal::<One<bool>>(r#"{"value": "true"}"#), "`value`: expected true or false");
}

#[test]
fn the_extremes_of_every_number_survive() {
    let value = (i64::MIN, u64::MAX, i128::MIN, u128::MAX, -f64::MIN_POSITIVE, f64::MIN, f32::MAX);
    assert_eq!(read(&write(value).unwrap()), Ok(value));
}

#[test]
fn the_innermost_field_is_named() {
    assert_eq!(
        refusal::<One<Shape>>(r#"{"value": {"Square": {}}}"#),
        "`side`: a required member is missing"
    );
    assert_eq!(
        refusal::<One<Shape>>(r#"{"value": "Blob"}"#),
        "`value`: not one of the allowed names"
    );
    assert!(
        refusal::<One<[u8; 1]>>(r#"{"value": [1, 2]}"#)
            .starts_with("`value`: the value is too long")
    );
}

#[test]
fn of_a_repeated_field_the_last_wins() {
    assert_eq!(read(r#"{"value": "x", "value": 1, "value": 2}"#), Ok(One { value: 2 }));
}

#[test]
fn repeated_fields_are_found_with_an_index_and_without() {
    #[derive(Debug, Default, PartialEq, Deserialize)]
    #[serde(default)]
    struct Fields {
        a: u16,
        ab: u16,
        axb: u16,
        ayb: u16,
    }

    // Two of these differ only in the middle, one is respelt, and one is no field.
    let keys = ["a", "ab", "axb", "ayb", r"\u0061b", ""];
    for choice in 0..keys.len().pow(4) {
        let members = (0..4).map(|place| match keys[choice / keys.len().pow(place) % keys.len()] {
            "" => r#""":{"a":[9,{"ab":9}]}"#.into(),
            key => format!(r#""{key}":{}"#, place + 1),
        });
        let json = format!("{{{}}}", members.collect::<Vec<_>>().join(","));
        let expected: Fields = serde_json::from_value(json.parse().unwrap()).unwrap();
        let (plain, memory) = (Value::parse(&json).unwrap(), &mut [0; 1024]);
        for value in [plain, plain.indexed(memory)] {
            assert_eq!(value.deserialize::<Fields>(&mut []).as_ref(), Ok(&expected), "{json}");
        }
    }
}

#[test]
fn a_value_that_is_no_object_or_array_is_refused_in_those_words() {
    assert_eq!(refusal::<One<u8>>("[]"), "expected an object");
    assert_eq!(refusal::<One<Vec<u8>>>(r#"{"value":1}"#), "`value`: expected an array");
}

#[test]
fn escaped_strings_are_borrowed_from_the_scratch_buffer() {
    let json = Value::parse(r#"["a\tb", "plain", "c\td"]"#).unwrap();
    assert_eq!(json.deserialize::<[&str; 3]>(&mut [0; 6]), Ok(["a\tb", "plain", "c\td"]));
    let error = json.deserialize::<[&str; 3]>(&mut [0; 5]).unwrap_err();
    assert_eq!(error.needed(), Some(json.as_json().len()));
}

#[test]
fn a_long_escaped_key_needs_a_scratch_buffer_and_is_never_cut() {
    let json = |count| format!("{{\"{}\": 1}}", "\\n".repeat(count));
    assert_eq!(read(&json(256)), Ok(BTreeMap::from([("\n".repeat(256), 1)])));
    let long = json(257);
    let needed = read::<BTreeMap<String, u8>>(&long).unwrap_err().needed().unwrap();
    assert_eq!(
        Value::parse(&long).unwrap().deserialize(&mut vec![0; needed]),
        Ok(BTreeMap::from([("\n".repeat(257), 1)]))
    );
}

#[test]
fn a_type_on_the_heap_takes_a_value_of_any_length() {
    let text = "line\n".repeat(1000);
    let json = serde_json::json!({"value": text});
    assert_eq!(read(&json.to_string()), Ok(One { value: text }));
    assert_eq!(read(&json.to_string()), Ok(json));
    let bytes = read::<std::ffi::CString>(&format!("\"{}\"", "YWJj".repeat(1000)));
    assert_eq!(bytes.unwrap().as_bytes(), b"abc".repeat(1000));
    assert!(read::<String>(&format!("\"{}\\ud83c\"", "a".repeat(1000))).is_err());
}

#[test]
fn types_that_describe_themselves_agree_with_serde_json() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Command {
        Move {
            #[serde(flatten)]
            to: One<f64>,
        },
    }

    let json = r#"{"a":[1,-2,0.5,1e300,null,true,"\u00e9\n",{}],"b\n":18446744073709551615}"#;
    let expected: serde_json::Value = serde_json::from_str(json).unwrap();
    assert_eq!(read(json).as_ref(), Ok(&expected));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&write(&expected).unwrap()).unwrap(),
        expected
    );
    let command = Command::Move { to: One { value: 2.5 } };
    assert_eq!(write(&command).unwrap(), serde_json::to_string(&command).unwrap());
    assert_eq!(read(r#"{"value": 2.5, "kind": "Move"}"#), Ok(command));
}
