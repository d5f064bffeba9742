//! What goes around a handler's reply, which depends on what the reply is.

use super::draft::{Draft, MOST_COMPLETIONS};
use super::item::{Wrap, wrap_any, wrap_text};
use super::job::Extras;
use crate::json::Writer;
use crate::session::Purpose;

/// Reached by pointer, so that a server links only the frames that it can need.
#[derive(Debug)]
pub(super) struct Frame {
    /// From after the id to the first byte that the handler wrote.
    pub(super) opening: &'static [u8],
    /// Wraps the text that a handler adds.
    pub(super) wrap: Wrap,
    /// Writes what follows the list of items.
    pub(super) after_list: Option<fn(&Draft, &mut Writer<'_>)>,
    pub(super) extras: u8,
}

impl Frame {
    pub(super) const TOOL: Self = Self {
        opening: br#""result":{"content":["#,
        wrap: wrap_text,
        after_list: None,
        extras: Extras::ALWAYS,
    };

    const RESOURCE: Self = Self {
        opening: br#""result":{"contents":["#,
        wrap: wrap_any,
        extras: Extras::UNCACHED,
        ..Self::TOOL
    };

    const PROMPT: Self =
        Self { opening: br#""result":{"messages":["#, wrap: wrap_any, ..Self::TOOL };

    const COMPLETION: Self = Self {
        opening: br#""result":{"completion":{"values":["#,
        wrap: wrap_any,
        after_list: Some(put_total),
        ..Self::TOOL
    };

    /// The handler writes all the members.
    pub(super) const RESULT: Self = Self { opening: br#""result":{"#, ..Self::TOOL };

    pub(super) const INPUT: Self = Self {
        opening: br#""result":{"resultType":"input_required","#,
        extras: Extras::META,
        ..Self::TOOL
    };

    pub(super) const ERROR: Self = Self { opening: br#""error":{"#, extras: 0, ..Self::TOOL };

    /// The frame with which a call starts.
    pub(super) fn of(purpose: Purpose) -> &'static Self {
        match purpose {
            Purpose::Tool => &Self::TOOL,
            Purpose::Resource => &Self::RESOURCE,
            Purpose::Prompt => &Self::PROMPT,
            Purpose::Completion => &Self::COMPLETION,
            Purpose::Other => &Self::RESULT,
        }
    }
}

fn put_total(draft: &Draft, json: &mut Writer<'_>) {
    json.put(br#","total":"#);
    json.put_unsigned(draft.items.into());
    json.put(if draft.items > MOST_COMPLETIONS { br#","hasMore":true}"# } else { b"}" });
}
