//! Sizes in bytes, as people write them.

use std::fmt;
use std::str::FromStr;

const UNITS: [&str; 4] = ["KiB", "MiB", "GiB", "TiB"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len());
        let (number, unit) = text.split_at(digits);
        let factor = match unit.trim_start().to_ascii_lowercase().as_str() {
            "" | "b" => Some(1),
            "k" | "kib" => Some(1 << 10),
            "m" | "mib" => Some(1 << 20),
            "g" | "gib" => Some(1 << 30),
            "kb" => Some(1_000),
            "mb" => Some(1_000_000),
            "gb" => Some(1_000_000_000),
            _ => None,
        };
        factor
            .and_then(|factor| number.parse::<u64>().ok()?.checked_mul(factor))
            .filter(|&bytes| bytes > 0)
            .map(Self)
            .ok_or("expected a whole number of bytes above zero, such as 4096, 64KiB or 2GiB")
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scales = UNITS.iter().zip(1..).map(|(unit, power)| (unit, 1024_u64.pow(power)));
        match scales.take_while(|&(_, scale)| scale <= self.0).last() {
            None => formatter.write_str(&counted(self.0, "byte")),
            Some((unit, scale)) if self.0.is_multiple_of(scale) => {
                write!(formatter, "{} {unit}", self.0 / scale)
            }
            Some((unit, scale)) => write!(formatter, "{:.1} {unit}", self.0 as f64 / scale as f64),
        }
    }
}

/// "1 line", "2 lines".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_with_binary_and_decimal_units() {
        for (text, bytes) in [("7", 7), ("64k", 65_536), ("1 GiB", 1 << 30), ("2MB", 2_000_000)] {
            assert_eq!(text.parse(), Ok(Size(bytes)));
        }
        for text in ["", "0", "-1", "1.5G", "1 parsec", "99999999999999G"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_are_shown_in_the_largest_unit_that_fits() {
        let shown = [1, 1023, 1536, 1 << 30].map(|bytes| Size(bytes).to_string());
        assert_eq!(shown, ["1 byte", "1023 bytes", "1.5 KiB", "1 GiB"]);
    }
}
