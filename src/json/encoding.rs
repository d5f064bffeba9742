//! How the bytes of a streamed string become its content.

use super::{Streamed, Writer};
use crate::bytes::Clamped;
use crate::scan;

/// Reached by pointer, so that a program which streams only text links no base64.
#[derive(Debug)]
pub(crate) struct Encoding {
    pub(crate) form: Streamed,
    /// Writes as much as is whole, or all that is left if the flag says that no more will come,
    /// and says how much. `None` means that the bytes are not UTF-8.
    pub(crate) put: fn(&mut Writer<'_>, &[u8], bool) -> Option<usize>,
}

impl Encoding {
    pub(crate) const TEXT: &Self =
        &Self { form: Streamed::Text, put: |json, bytes, _| put_text(json, bytes, false) };

    /// Text that is the content of a JSON string already.
    pub(crate) const ESCAPED: &Self =
        &Self { form: Streamed::Text, put: |json, bytes, _| put_text(json, bytes, true) };

    pub(crate) const BASE64: &Self = &Self {
        form: Streamed::Base64,
        put: |json, bytes, is_last| {
            let used = if is_last { bytes.len() } else { bytes.len() / 3 * 3 };
            json.put_base64(bytes.head(used));
            Some(used)
        },
    };

    pub(crate) const fn of(form: Streamed) -> &'static Self {
        match form {
            Streamed::Text => Self::TEXT,
            Streamed::Base64 => Self::BASE64,
        }
    }
}

fn put_text(json: &mut Writer<'_>, bytes: &[u8], is_escaped: bool) -> Option<usize> {
    let text = scan::valid_prefix(bytes)?.as_bytes();
    json.put_content(text, is_escaped);
    Some(text.len())
}
