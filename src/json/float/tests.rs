//! Holds the long arithmetic against `core` and ryu. `MCPLINE_FLOATS` sets how many random floats.

use std::format;
use std::string::{String, ToString};

use super::parse::parse;
use super::print::print;
use super::{F32, F64};
use crate::json::{Value, Writer};

fn check_reading(text: &str) {
    let number = Value::parse(text).unwrap().read().unwrap();
    let double = Some(text.parse::<f64>().unwrap()).filter(|it| it.is_finite());
    assert_eq!(parse(number, F64), double.map(f64::to_bits), "{text}");
    let single = Some(text.parse::<f32>().unwrap()).filter(|it| it.is_finite());
    assert_eq!(parse(number, F32), single.map(|it| it.to_bits().into()), "{text}");
}

fn printed(bits: u64, format: &super::Format) -> Option<String> {
    let mut buffer = [0; 24];
    let mut json = Writer::new(&mut buffer);
    print(&mut json, bits, format);
    json.finish().ok().map(String::from)
}

fn check_writing(double: f64, single: f32) {
    let mut ryu = ryu::Buffer::new();
    let expected = double.is_finite().then(|| ryu.format(double).to_string());
    assert_eq!(printed(double.to_bits(), F64), expected);
    expected.inspect(|text| check_reading(text));
    let expected = single.is_finite().then(|| ryu.format(single).to_string());
    assert_eq!(printed(single.to_bits().into(), F32), expected);
    expected.inspect(|text| check_reading(text));
}

/// Reads the number halfway between two floats, and those just beside it.
fn check_midpoint(low: f64, high: f64, rng: &mut fastrand::Rng) {
    // Their sum in decimal, halved from the left.
    let digits = |it: f64| format!("{it:01388.1076}").replace('.', "").into_bytes();
    let (mut sum, mut carry) = (digits(low), 0);
    for (digit, other) in sum.iter_mut().zip(digits(high)).rev() {
        let total = *digit + other - 2 * b'0' + carry;
        (*digit, carry) = (total % 10, total / 10);
    }
    for digit in &mut sum {
        let total = carry * 10 + *digit;
        (*digit, carry) = (b'0' + total / 2, total % 2);
    }
    let exact = str::from_utf8(&sum).unwrap().trim_end_matches('0');
    let cut = &exact[..exact.len() - rng.usize(1..=exact.trim_start_matches('0').len())];
    for digits in [
        exact,
        &format!("{exact}000"),
        &format!("{exact}0000001"),
        &format!("{cut}0"),
        &format!("{cut}99999"),
    ] {
        check_reading(&format!("0.{digits}e311"));
    }
}

fn check_around(double: f64, single: f32, rng: &mut fastrand::Rng) {
    check_writing(double, single);
    let (double, single) = (double.abs(), single.abs());
    if double.next_up().is_finite() {
        check_midpoint(double, double.next_up(), rng);
    }
    if single.next_up().is_finite() {
        check_midpoint(single.into(), single.next_up().into(), rng);
    }
}

#[test]
fn floats_at_the_edges_of_every_exponent_convert_as_on_a_host() {
    let mut rng = fastrand::Rng::with_seed(1);
    for exponent in 0..=2047_u64 {
        let (double, single) =
            (f64::from_bits(exponent << 52), f32::from_bits((exponent as u32) << 23));
        check_around(double, single, &mut rng);
        check_around(double.next_down(), single.next_down(), &mut rng);
        check_writing(f64::from_bits(exponent), -f32::from_bits(exponent as u32));
    }
    for exponent in -350..=310 {
        for digits in
            ["1", "5", "9.999999999999999999999999", "2.4703282292062327208", "1.7976931348623158"]
        {
            let text = format!("{digits}e{exponent}");
            check_reading(&text);
            check_writing(text.parse().unwrap(), text.parse().unwrap());
        }
    }
}

#[test]
fn random_floats_convert_as_on_a_host() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..std::env::var("MCPLINE_FLOATS").map_or(2000, |it| it.parse().unwrap()) {
        check_around(f64::from_bits(rng.u64(..)), f32::from_bits(rng.u32(..)), &mut rng);
        let reading = format!("{}.{}", rng.i64(..) >> rng.u32(..64), rng.u32(..1000));
        check_reading(&reading);
        check_writing(reading.parse().unwrap(), reading.parse().unwrap());
    }
}

#[test]
fn odd_spellings_read_as_on_a_host() {
    let zeros = "0".repeat(1000);
    for text in [
        "0",
        "-0",
        "-0.0e99999999999999999999",
        "1e99999999999999999999",
        "-1E-99999999999999999999",
        "1e+0000000000000000000000002",
        "340282356779733661637539395458142568448",
        "340282356779733661637539395458142568447.9",
        &format!("1{zeros}e-1000"),
        &format!("0.{zeros}1e1001"),
        &format!("9007199254740993.{zeros}"),
        &format!("9007199254740993.{zeros}1"),
        &"9".repeat(1000),
    ] {
        check_reading(text);
    }
}
