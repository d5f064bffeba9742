//! Unchecked objects whose members are not known in advance. Only the commas are kept track of,
//! so a server that writes its tables with these links little of the checked writer.

use super::{Next, Writer};
use crate::json::{ToJson, Value};

impl Writer<'_> {
    /// Writes JSON text as it is, and notes whether it has just opened an object or an array.
    pub(crate) fn put_framing(&mut self, text: &[u8]) {
        if let Some(last) = text.last() {
            self.next = if matches!(last, b'{' | b'[') { Next::FirstKey } else { Next::Key };
        }
        self.put(text);
    }

    /// Writes the comma before a member or an item, unless it is the first.
    pub(crate) fn put_comma(&mut self) {
        if core::mem::replace(&mut self.next, Next::Key) != Next::FirstKey {
            self.put_byte(b',');
        }
    }

    /// Starts a member.
    pub(crate) fn put_key(&mut self, key: &str) {
        self.put_comma();
        self.put_quoted(key);
        self.put_byte(b':');
    }

    /// Writes a member that is a string, unless that is empty.
    pub(crate) fn put_unless_empty(&mut self, key: &str, text: &str) {
        if !text.is_empty() {
            self.put_key(key);
            self.put_quoted(text);
        }
    }

    /// Writes a member, if it has a value, of an object that is `depth` deep.
    pub(crate) fn put_optional(
        &mut self,
        key: &str,
        value: Option<&(dyn ToJson + Sync)>,
        depth: u8,
    ) {
        if let Some(value) = value {
            self.put_key(key);
            self.put_value(value, depth);
        }
    }

    /// Validates and writes JSON text, as if `depth` brackets were open.
    pub(crate) fn put_raw(&mut self, json: &str, depth: u8) {
        match Value::parse(json) {
            Ok(value) => self.put_compact(value.excerpt(), depth),
            Err(error) => self.fail(error),
        }
    }
}
