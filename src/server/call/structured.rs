//! A tool's structured result: whole, or a piece at a time.

use super::{Call, Exchange, Supplier};
use crate::bytes::{Clamped, rotate_left};
use crate::error::{Error, Result, error};
use crate::json::{ToJson, Writer};
use crate::server::output::{Body, Pieces, Source, TEXT_OPENING, has_place};
use crate::session::Purpose;

/// Writes one piece of a [streamed structured result](Call::stream_structured).
///
/// It receives your state, the number of the piece, which counts from zero, and a writer that
/// continues from where the previous piece ended. The result is complete when the writer has closed
/// its outermost value.
pub type PieceWriter<S = ()> = fn(&mut S, usize, &mut Writer<'_>) -> Result;

const MEMBER_OPENING: &[u8] = br#"],"structuredContent":"#;

/// Structured results.
impl<'c, S> Call<'c, S> {
    /// Sets a tool's `structuredContent`, if the client's revision has it. If no content has been
    /// added, the same JSON is also added as text, for clients that read nothing else. Both copies
    /// must fit in the output buffer: 57 bytes, plus twice the JSON, plus one byte for each quote
    /// and backslash in it.
    pub fn structured(&mut self, value: &dyn ToJson) -> Result {
        self.exchange.add_structured(&|json| json.put_value(value, 2))
    }

    /// Like [`structured`](Self::structured), for a value of any size. `write` supplies it a piece
    /// at a time, after the handler has returned. Nothing can be added to the reply after it.
    ///
    /// A piece is any calls to the writer whose JSON fits in the output buffer, less ten bytes.
    /// `write` is asked for all the pieces once for the text and once for `structuredContent`, and
    /// may be asked for a piece again, so what it writes from should not change meanwhile. No
    /// other handler runs until then. The value may be nested 32 deep.
    ///
    /// ```
    /// use mcpline::server::{Tool, tool};
    ///
    /// const HISTORY: Tool<[u16; 500]> = tool!("history", "Gives every reading", |_: &mut [u16; 500], call| {
    ///     call.stream_structured(|readings, piece, json| {
    ///         if piece == 0 {
    ///             json.begin_object().key("millivolts").begin_array();
    ///         }
    ///         match readings.get(piece) {
    ///             Some(reading) => json.value(reading),
    ///             None => json.end().end(),
    ///         };
    ///         Ok(())
    ///     })
    /// });
    /// ```
    pub fn stream_structured(&mut self, write: PieceWriter<S>) -> Result {
        let exchange = &mut self.exchange;
        exchange.check_can_structure()?;
        if exchange.draft.stream.is_some() {
            return Err(error!(Misuse, "a reply cannot stream both a string and its structure"));
        }
        if exchange.draft.is_error {
            return Err(error!(Misuse, "a failure cannot stream a structured result"));
        }
        (exchange.draft.body, exchange.draft.is_structured) = (Body::ItemsAndPieces, true);
        exchange.message.source = Source::Pieces(Pieces::new(exchange.draft.items == 0));
        *self.supplier = Supplier::Pieces(write, |output, state, write| {
            output.take_piece(&mut |piece, json| write(state, piece, json))
        });
        Ok(())
    }
}

impl Exchange<'_> {
    fn check_can_structure(&self) -> Result {
        if self.purpose() != Purpose::Tool || self.draft.body != Body::Items {
            return Err(error!(Misuse, "a structured result comes once, after a tool's content"));
        }
        Ok(())
    }

    fn add_structured(&mut self, put_value: &dyn Fn(&mut Writer<'_>)) -> Result {
        self.check_can_structure()?;
        let (start, needs_text, taken) = (self.draft.length, self.draft.items == 0, self.taken());
        if let Err(error) = self.append(put_value) {
            return Err(error
                .needed()
                .map_or(error, |needed| most_needed(needed, taken, needs_text)));
        }
        let (taken, revision) = (self.taken(), self.revision());
        let (draft, room) = self.draft_and_room();
        let value = draft.after(start);
        let has_place = has_place(revision, value.first() == Some(&b'{'));

        // What goes before the value is written after it, from it, and then the two change places.
        let mut json = Writer::new(room);
        if needs_text {
            json.put(TEXT_OPENING);
            json.put_content(value, false);
            json.put(b"\"}");
        }
        json.put(if has_place { MEMBER_OPENING } else { b"]" });
        let (value_length, fitted) = (value.len(), json.fitted_beside(taken));
        self.draft.length = start;
        let lead = fitted?;
        rotate_left(self.draft_and_room().1.head_mut(value_length + lead), value_length);
        self.draft.length += lead + if has_place { value_length } else { 0 };
        (self.draft.body, self.draft.is_structured) = (Body::ItemsAndMembers, true);
        Ok(())
    }
}

/// The error for a value that alone needs a buffer of `needed` bytes, of which `taken` are in use.
/// Its text copy cannot be measured without it, so that counts as if each byte had to be escaped.
fn most_needed(needed: usize, taken: usize, needs_text: bool) -> Error {
    let copy =
        needed.saturating_sub(taken).saturating_mul(2).saturating_add(TEXT_OPENING.len() + 2);
    let lead = MEMBER_OPENING.len().saturating_add(if needs_text { copy } else { 0 });
    Error::overflow(needed.saturating_add(lead))
}
