//! Writes JSON into memory that grows, for programs that have a heap.

use core::ops::DerefMut;
use std::string::String;
use std::vec::Vec;

use super::Writer;
use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::json::ToJson;

/// The room that is tried first. Most messages fit it, and a longer one is written twice.
const USUAL_LENGTH: usize = 1024;

impl Writer<'_> {
    /// Writes `value` to a new `String`, as [`to_slice`](Self::to_slice) does to a buffer.
    ///
    /// ```
    /// assert_eq!(mcpline::json::Writer::to_string(&["a", "b"])?, r#"["a","b"]"#);
    /// # Ok::<(), mcpline::Error>(())
    /// ```
    pub fn to_string(value: &dyn ToJson) -> Result<String> {
        Self::string_of(&|json| json.put_value(value, 0))
    }

    /// What `render` writes, as a new `String`.
    pub(crate) fn string_of(render: &dyn Fn(&mut Writer<'_>)) -> Result<String> {
        let mut bytes = Vec::new();
        Self::append(&mut bytes, Vec::resize, render)?;
        bytes.shrink_to_fit();
        String::from_utf8(bytes).map_err(|_| error!(Misuse, "the output is not UTF-8"))
    }

    /// Adds what `render` writes to the end of `buffer`, or changes nothing.
    pub(crate) fn append<B: DerefMut<Target = [u8]>>(
        buffer: &mut B,
        resize: fn(&mut B, usize, u8),
        render: &dyn Fn(&mut Writer<'_>),
    ) -> Result {
        let start = buffer.len();
        let mut write_within = |room: usize| {
            resize(buffer, start.saturating_add(room), 0);
            let mut json = Writer::new(buffer.after_mut(start));
            render(&mut json);
            json.fitted()
        };
        let written = write_within(USUAL_LENGTH)
            .or_else(|error| error.needed().map_or(Err(error), &mut write_within));
        resize(buffer, start + written.unwrap_or(0), 0);
        written.map(drop)
    }
}
