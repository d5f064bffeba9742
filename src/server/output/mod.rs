//! Sends one message at a time, of any length, through the output buffer.
//!
//! A message is a chain of [`Part`]s, each a template. A part is written again for each window of
//! the buffer, so the [`Outbound`] message borrows nothing and needs no memory for its text.

mod item;
mod line;
mod list;
mod outbound;
mod pieces;
mod reply;

pub(super) use item::{Item, Side, Subject, TEXT_OPENING, put_message, wrap_any};
pub(super) use line::Line;
pub(super) use list::{List, Member};
pub(super) use outbound::{Content, Outbound, Part, RenderContext, Source, Stage};
pub(super) use pieces::{Pieces, has_place};
pub(super) use reply::{Body, Draft, Form, Stream};

use super::state::State;
use crate::bytes::Clamped;
use crate::error::Result;
use crate::frame::{self, Author, Cursor, Encoder, Flow, Pull};
use crate::json::Writer;
use crate::session::template::{Values, template};

/// How far the array that answers a batch has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Array {
    /// No batch is being answered.
    None,
    /// No item has had a reply yet.
    Unopened,
    Open,
}

/// Gives a streamed string its bytes from an offset on.
pub(super) type Read<'r> = &'r mut dyn FnMut(u64, &mut [u8]) -> Result<Pull>;

/// The small fields come first, where a Cortex-M reaches them with shorter instructions.
#[repr(C)]
pub(super) struct Output<'a> {
    pub(super) array: Array,
    /// For a link that takes fragments: the line that it has had part of, and the one that it was
    /// last offered.
    pub(super) line: Line,
    pub(super) offered_line: Line,
    /// How many lines at the end of the pending bytes the application sent between requests.
    pub(super) unprompted: u8,
    pub(super) encoder: Encoder<'a>,
    cursor: Cursor,
    pub(super) message: Outbound,
}

impl<'a> Output<'a> {
    pub(super) fn new(buffer: &'a mut [u8]) -> Self {
        let (encoder, cursor) = (Encoder::new(buffer), Cursor::default());
        let (array, line, message) = (Array::None, Line::None, Outbound::new());
        Self { array, line, offered_line: line, unprompted: 0, encoder, cursor, message }
    }

    /// Whether a message or a batch's array is unfinished.
    pub(super) fn is_occupied(&self) -> bool {
        self.message.is_active() || self.array != Array::None
    }

    /// Whether the whole buffer is free. A handler runs only then, so whether its reply fits never
    /// depends on the link.
    pub(super) fn is_free(&self) -> bool {
        !self.is_occupied() && self.encoder.is_empty()
    }

    /// Writes what fits of the message's current part. `Done` means that the part is complete.
    pub(super) fn write(&mut self, state: &State<'_>, line: &[u8], read: Read<'_>) -> Result<Flow> {
        let Self { array, encoder, cursor, message, .. } = self;
        if message.stage == Stage::Ready {
            if *array != Array::Open && encoder.open_line().is_err() {
                return Ok(Flow::Waiting);
            }
            (message.stage, *cursor) = (Stage::FirstPart, Cursor::default());
        }
        let flow =
            encoder.pump(cursor, &mut Renderer { message, state, line, array: *array, read });
        if let Ok(Flow::Done) = flow {
            self.end_part(state);
        }
        flow
    }

    fn end_part(&mut self, state: &State<'_>) {
        self.cursor = Cursor::default();
        if let Some(next) = self.message.part.next {
            self.message.stage = Stage::LaterPart;
            return next(&mut self.message, state);
        }
        self.message.stage = Stage::Idle;
        if self.array == Array::None {
            self.encoder.close_line();
        } else {
            self.array = Array::Open;
            self.encoder.hold(0);
        }
    }

    /// Ends the answer to a batch. One that had only notifications gets none.
    pub(super) fn close_array(&mut self) {
        if core::mem::replace(&mut self.array, Array::None) == Array::Open {
            self.message.start_notice(None, const { &Part::fixed(template!("]")) });
            self.message.stage = Stage::LaterPart;
        }
    }

    /// Forgets all that was still to be sent.
    pub(super) fn clear(&mut self) {
        self.encoder.clear();
        (self.message.stage, self.array) = (Stage::Idle, Array::None);
        (self.line, self.unprompted) = (Line::None, 0);
    }

    /// Gives up the message. What was sent of its line is ended as an invalid one.
    pub(super) fn abandon(&mut self) {
        self.encoder.abandon();
        self.message.stage = Stage::Idle;
    }
}

/// Makes the bytes of the current part, for the encoder.
struct Renderer<'r, 'a> {
    message: &'r mut Outbound,
    state: &'r State<'a>,
    line: &'r [u8],
    array: Array,
    read: Read<'r>,
}

impl frame::Source for Renderer<'_, '_> {
    fn pull(&mut self, buffer: &mut [u8]) -> Result<Pull> {
        match &mut self.message.source {
            Source::Reader(offset) => {
                let pull = (self.read)(offset.0, buffer);
                if let Ok(Pull::Bytes(count)) = pull {
                    offset.0 = offset.0.wrapping_add(count as u64);
                }
                pull
            }
            Source::Memory(constant, rest) => {
                let bytes = constant.unwrap_or(self.line).within(rest.clone());
                rest.start += buffer.len();
                Ok(Pull::from_slice(bytes, buffer))
            }
            _ => Ok(Pull::End),
        }
    }
}

impl Author for Renderer<'_, '_> {
    #[inline(never)]
    fn render(&self, json: &mut Writer<'_>, held: &[u8]) {
        let (message, state) = (&*self.message, self.state);
        if message.stage == Stage::FirstPart && self.array != Array::None {
            json.put_byte(if self.array == Array::Open { b',' } else { b'[' });
        }
        let (problem, given, is_cacheable) = match &message.content {
            Content::Problem(problem) => (Some(problem), 0, true),
            Content::Reply(draft) => (None, draft.given, false),
            _ => (None, 0, true),
        };
        let values = Values {
            id: message.id(self.line),
            quote: self.line.within(message.quote.clone()),
            problem,
            offered: state.session.offered,
            server: &state.offer.info.server,
            capabilities: state.capabilities(),
            given,
            is_cacheable,
            body: &|values, json| {
                (message.part.body)(&RenderContext { message, state, values, held }, json);
            },
        };
        values.put(json.set_revision(message.revision), message.part.template);
        if self.array == Array::None && message.part.next.is_none() {
            json.put_byte(b'\n');
        }
    }
}
