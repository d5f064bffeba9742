//! Sends a structured result of any size, which the application writes a piece at a time.
//!
//! The result goes out twice: escaped, as the text of a content block, and then as it is. So the
//! application is asked for all its pieces twice, and only one piece is ever in memory. Each is
//! written to the back of the output buffer, and is sent from there as one part of the message.

use super::Output;
use super::item::TEXT_OPENING;
use super::outbound::{Content, Outbound, Part, RenderContext, Source};
use crate::bytes::Clamped;
use crate::error::{ErrorKind, Result, error};
use crate::frame::Cursor;
use crate::json::{Nesting, Writer};
use crate::mcp::revisions_of::STRUCTURED_CONTENT;
use crate::session::template::template;

/// How far a structured result has come.
pub(in crate::server) struct Pieces {
    pub(super) first_part: &'static Part,
    /// The number of the next piece.
    next: usize,
    nesting: Nesting,
    /// Whether it is being sent as text, and not yet as `structuredContent`.
    is_text: bool,
    /// Whether the next piece is needed before the message can go on.
    is_wanted: bool,
    /// Whether the value is an object, or has not begun.
    is_object: bool,
}

impl Pieces {
    /// `needs_text` says that the reply has no other content, so that it gets the text copy.
    pub(in crate::server) fn new(needs_text: bool) -> Self {
        let (next, nesting, is_text) = (0, Nesting::START, needs_text);
        Self { first_part: CONTENT, next, nesting, is_text, is_wanted: false, is_object: true }
    }
}

fn pieces_of<'r>(context: &RenderContext<'r, '_>) -> Option<&'r Pieces> {
    match &context.message.source {
        Source::Pieces(pieces) => Some(pieces),
        _ => None,
    }
}

/// The content blocks that the handler added, or the start of the text copy.
const CONTENT: &Part = &Part::new(template!(r#"<result>"content":[<body>"#), |context, json| {
    let is_text = pieces_of(context).is_some_and(|pieces| pieces.is_text);
    json.put(if is_text { TEXT_OPENING } else { context.held });
})
.then(|message, _| want_piece(message));

const PIECE: &Part = &Part::of_body(|context, json| match pieces_of(context) {
    Some(Pieces { is_text: true, nesting, .. }) => {
        json.put_content(context.held, false);
        json.put(if nesting.is_finished() { b"\"}" } else { b"" });
    }
    Some(Pieces { next, .. }) => {
        json.put(if *next == 1 { br#"],"structuredContent":"# } else { b"" });
        json.put(context.held);
    }
    None => {}
})
.then(|message, _| want_piece(message));

const END: &Part = &Part::fixed(template!("<result-type><meta>}}"));
const END_OF_CONTENT: &Part = &Part::fixed(template!("]<result-type><meta>}}"));

/// Asks for the next piece, of this copy or the next, or else ends the message.
fn want_piece(message: &mut Outbound) {
    let Source::Pieces(pieces) = &mut message.source else { return };
    if pieces.nesting.is_finished() {
        if !pieces.is_text {
            return (message.part, message.source) = (END, Source::None);
        }
        (pieces.next, pieces.nesting, pieces.is_text) = (0, Nesting::START, false);
    }
    if pieces.is_text || has_place(message.revision, pieces.is_object) {
        (message.part, pieces.is_wanted) = (PIECE, true);
    } else {
        (message.part, message.source) = (END_OF_CONTENT, Source::None);
    }
}

/// Whether a revision has a place for a structured result that is an object, or is not.
pub(in crate::server) fn has_place(revision: crate::mcp::Revision, is_object: bool) -> bool {
    STRUCTURED_CONTENT.contains(revision) && (is_object || revision.is_stateless())
}

impl Output<'_> {
    /// If the message needs its next piece, has `write` give it. Says whether the message can go
    /// on, which it cannot while the piece must wait for room.
    pub(in crate::server) fn take_piece(
        &mut self,
        write: &mut dyn FnMut(usize, &mut Writer<'_>) -> Result,
    ) -> Result<bool> {
        let Self { encoder, message, .. } = self;
        let (Source::Pieces(pieces @ Pieces { is_wanted: true, .. }), Content::Reply(_)) =
            (&mut message.source, &message.content)
        else {
            return Ok(true);
        };
        encoder.hold(0);
        let (is_crowded, spare) = (encoder.has_pending(), encoder.spare());
        let room = spare.head_mut(spare.len().saturating_sub(Cursor::MIN_ROOM));
        let mut json = Writer::resumed(room, pieces.nesting);
        json.set_revision(message.revision).lend(|json| write(pieces.next, json))?;
        let length = match json.fitted_beside(Cursor::MIN_ROOM) {
            Err(error) if is_crowded && error.kind() == ErrorKind::Overflow => return Ok(false),
            Ok(0) => return Err(error!(Misuse, "a piece of a structured result is empty")),
            fitted => fitted?,
        };
        pieces.nesting = json.nesting()?;
        if pieces.next == 0 {
            pieces.is_object = encoder.spare().first() == Some(&b'{');
        }
        (pieces.next, pieces.is_wanted) = (pieces.next + 1, false);
        if !pieces.is_text && !has_place(message.revision, pieces.is_object) {
            (message.part, message.source) = (END_OF_CONTENT, Source::None);
        }
        encoder.hold(length);
        Ok(true)
    }
}
