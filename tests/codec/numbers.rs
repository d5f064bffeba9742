//! Floats of both widths, and fixed-point numbers.

use mcpline::ErrorKind::InvalidValue;
use mcpline::json::{Fixed, Number, Serde, ToJson, Value, Writer};

fn written(value: impl ToJson) -> mcpline::Result<String> {
    Writer::to_slice(&value, &mut [0; 300]).map(String::from)
}

fn number(text: &str) -> Number<'_> {
    Value::parse(text).unwrap().read().unwrap()
}

#[test]
fn a_float_is_written_with_the_digits_of_its_own_width() {
    assert_eq!(written(21.3_f32).unwrap(), "21.3");
    assert_eq!(written(Serde((21.3_f32, 21.3_f64))).unwrap(), "[21.3,21.3]");
    assert_eq!(written(mcpline::mcp::build::Number::from(21.3_f32)).unwrap(), "21.3");
    assert_eq!(written(f64::from(21.3_f32)).unwrap(), "21.299999237060547");
    assert_eq!(written(Serde(f32::NAN)).unwrap_err().kind(), InvalidValue);
    assert_eq!(written(f64::NEG_INFINITY).unwrap_err().kind(), InvalidValue);
}

#[test]
fn an_f32_is_rounded_once() {
    // The nearest `f64` lies exactly between two `f32`s, and this is just above it.
    let text = "1.00000005960464477539062500000001";
    assert_eq!(number(text).as_f32(), Some(1.0_f32.next_up()));
    assert_eq!(Value::parse(text).unwrap().read(), Ok(Serde(1.0_f32.next_up())));
    assert_eq!(number("1e39").as_f32(), None);
}

#[test]
fn a_fixed_point_number_is_read_exactly_or_refused_with_the_cause() {
    let (precise, large) = ("the number has too many decimals", "the number is out of range");
    for (text, decimals, expected) in [
        ("21.3", 1, Ok(213)),
        ("21.300", 1, Ok(213)),
        ("-0.0213e3", 3, Ok(-21_300)),
        ("-0", 255, Ok(0)),
        ("1e-255", 255, Ok(1)),
        ("-92233720368547758.08", 2, Ok(i64::MIN)),
        ("92233720368547758.08", 2, Err(large)),
        ("1", 19, Err(large)),
        ("21.35", 1, Err(precise)),
        ("1e-99999999999999999999", 255, Err(precise)),
    ] {
        let read = number(text).to_fixed(decimals);
        assert_eq!(read.map(Fixed::scaled).map_err(|it| it.reason()), expected, "{text}");
    }
    for (text, scaled, decimals) in
        [("21.30", 213, 1), ("12e2", 1200, 0), ("0.00", 0, 0), ("-5e-3", -5, 3)]
    {
        assert_eq!(number(text).as_value().read(), Ok(Fixed::new(scaled, decimals)), "{text}");
    }
    assert_eq!(number("1e-256").as_value().read::<Fixed>().unwrap_err().reason(), precise);
}

#[test]
fn a_fixed_point_number_is_written_with_all_its_decimals_and_reads_back() {
    for (scaled, decimals, text) in
        [(2130, 2, "21.30"), (-5, 3, "-0.005"), (0, 0, "0"), (7, 1, "0.7")]
    {
        assert_eq!(written(Fixed::new(scaled, decimals)).unwrap(), text);
        assert_eq!(
            written(mcpline::mcp::build::Number::from(Fixed::new(scaled, decimals))).unwrap(),
            text
        );
    }
    for scaled in [i64::MIN, -1, 0, 10, 987_654_321, i64::MAX] {
        for fixed in (0..=u8::MAX).map(|decimals| Fixed::new(scaled, decimals)) {
            assert_eq!(number(&fixed.to_string()).to_fixed(fixed.decimals()), Ok(fixed));
        }
    }
}
