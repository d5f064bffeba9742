//! Reads the cursor of a request for a list.

use super::Dispatch;
use crate::json::{Field, Form, Str};
use crate::server::output::List;
use crate::session::{Target, wording};

const CURSOR: &Field = &Field::optional("cursor", Form::STRING);

impl Dispatch<'_, '_, '_> {
    /// Answers with a page of `list`. A cursor is the index of the page's first entry, in decimal.
    pub(super) fn list(&mut self, list: &'static List) {
        let cursor = self.read(CURSOR);
        let index = Str::inside(cursor).codes().try_fold(0_usize, |index, code| {
            let digit = code.checked_sub(b'0'.into()).filter(|&digit| digit < 10)?;
            (index < usize::MAX / 10).then(|| index * 10 + digit as usize)
        });
        match index.map(|index| Target { purpose: list.purpose, index }) {
            Some(first) if first.index == 0 || self.state.offer.entry(first).exists() => {
                self.message.start_page(list, first);
            }
            _ => self.refuse(wording!(INVALID_PARAMS, "unknown cursor: <quote>"), cursor),
        }
    }
}
