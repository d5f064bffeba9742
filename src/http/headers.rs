//! Access to a message's headers.

use super::Refusal;

/// The headers of an HTTP message. Arrays of pairs have it, and references to slices of pairs.
pub trait Headers {
    /// The name, in any case, and the value of one header; `None` past the last.
    fn header(&self, index: usize) -> Option<(&[u8], &[u8])>;
}

impl<N: AsRef<[u8]>, V: AsRef<[u8]>> Headers for &[(N, V)] {
    fn header(&self, index: usize) -> Option<(&[u8], &[u8])> {
        self.get(index).map(|(name, value)| (name.as_ref(), value.as_ref()))
    }
}

impl<N: AsRef<[u8]>, V: AsRef<[u8]>, const COUNT: usize> Headers for [(N, V); COUNT] {
    fn header(&self, index: usize) -> Option<(&[u8], &[u8])> {
        self.get(index).map(|(name, value)| (name.as_ref(), value.as_ref()))
    }
}

/// The values of the headers whose names `is_wanted`, without white space around them.
pub(super) fn values(
    headers: &dyn Headers,
    is_wanted: impl Fn(&[u8]) -> bool,
) -> impl Iterator<Item = &[u8]> {
    (0..usize::MAX)
        .map_while(|index| headers.header(index))
        .filter(move |(name, _)| is_wanted(name))
        .map(|(_, value)| value.trim_ascii())
}

/// The value of a header that may appear once. Were a second one let through, a proxy might act
/// on one value and the server on the other.
pub(super) fn only<'h>(
    headers: &'h dyn Headers,
    is_wanted: &dyn Fn(&[u8]) -> bool,
) -> Result<Option<&'h [u8]>, Refusal> {
    let mut values = values(headers, is_wanted);
    match (values.next(), values.next()) {
        (value, None) => Ok(value),
        _ => Err(Refusal::invalid(400, "a header that may appear once is repeated")),
    }
}

/// [`only`], by name.
pub(super) fn get<'h>(headers: &'h dyn Headers, name: &str) -> Result<Option<&'h [u8]>, Refusal> {
    only(headers, &|found| found.eq_ignore_ascii_case(name.as_bytes()))
}
