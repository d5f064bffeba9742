//! The line that a server is receiving or answering. It has one buffer, so it takes no more input
//! while that holds a line which is still needed.

mod batch;
mod trim;

pub(super) use batch::Batch;
pub(super) use trim::Trimmer;

use crate::frame::{Decoder, Spill};

/// What the line buffer is being used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Usage {
    Receiving,
    /// It holds a line that must wait until the output is free.
    Waiting,
    /// The reply is being written from it.
    Lent,
    /// It holds a batch, whose items are being answered one by one.
    Batch,
}

/// The small fields come first, where a Cortex-M reaches them with shorter instructions.
#[repr(C)]
pub(super) struct Input<'a> {
    pub(super) usage: Usage,
    pub(super) has_ended: bool,
    pub(super) batch: Batch,
    pub(super) decoder: Decoder<'a>,
}

impl<'a> Input<'a> {
    pub(super) fn new(line: &'a mut [u8]) -> Self {
        let (batch, decoder) = (Batch::default(), Decoder::new(line));
        Self { usage: Usage::Receiving, has_ended: false, batch, decoder }
    }

    /// Reads up to the end of a line or, with no chunk, ends the last. Says whether one has ended.
    pub(super) fn read(&mut self, chunk: Option<&mut &[u8]>, spill: &mut dyn Spill) -> bool {
        match chunk {
            Some(chunk) => self.decoder.advance(chunk, Some(spill)),
            None => self.decoder.end_input(Some(spill)),
        }
    }
}
