//! Bytes in, messages out.

use core::ffi::c_void;

use mcpline::frame::Decoder;
use mcpline::rpc::{Fault, Message};

use crate::block::{self, Handle, MCPLINE_WORD, with};
use crate::message::mcpline_message;
use crate::pointer::{self, Extent, Out, extent};
use crate::spill::{Spilling, mcpline_spill};
use crate::status::*;

/// The size of a `mcpline_decoder`, in units of eight bytes.
pub const MCPLINE_DECODER_UNITS: usize = 16 + 9 * MCPLINE_WORD;

/// The state block of an incremental decoder of newline-framed JSON-RPC.
#[repr(C)]
pub struct mcpline_decoder {
    /// Private.
    pub opaque: [u64; MCPLINE_DECODER_UNITS],
}

pub(crate) struct Decoding<D> {
    pub(crate) decoder: D,
    pub(crate) spill: Spilling,
    pub(crate) buffer: Extent,
}

impl Handle for mcpline_decoder {
    type State = Decoding<Decoder<'static>>;
    const KIND: u8 = 4;
}

pub(crate) type Item<'a> = Option<Result<Message<'a>, Fault<'a>>>;

/// Runs `decode` on C's chunk, and advances that. The chunk must not lie in `buffer`.
#[cfg_attr(not(feature = "small"), inline(always))]
pub(crate) unsafe fn take_from<'a>(
    (bytes, size): (*mut *const u8, *mut usize),
    buffer: Extent,
    message: *mut mcpline_message,
    decode: impl FnOnce(&mut &'a [u8]) -> Item<'a>,
) -> Outcome {
    let (bytes, size) = (pointer::checked(bytes)?, pointer::checked(size)?);
    let (message, start, count) = (Out::new(message)?, bytes.read(), size.read());
    pointer::separate(&[extent(start, count), buffer])?;
    let mut chunk = pointer::slice(start, count)?;
    let item = decode(&mut chunk);
    bytes.write(start.wrapping_add(count - chunk.len()));
    size.write(chunk.len());
    message.set(item.ok_or(MCPLINE_MISSING)?.into())
}

/// Makes a decoder at the start of a line. `size` is `sizeof *decoder`. `buffer` is kept, and its
/// size is the limit on a line. To report the id of a line that is too long, it needs 128 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_decoder_init(
    decoder: *mut mcpline_decoder,
    size: usize,
    buffer: *mut c_void,
    buffer_size: usize,
) -> mcpline_status {
    attempt(|| {
        let inner = Decoder::new(block::vacancy_with(decoder, size, buffer, buffer_size)?);
        let buffer = extent(buffer, buffer_size);
        Ok(block::occupy(decoder, Decoding { decoder: inner, spill: Spilling::default(), buffer })?)
    })
}

/// Lets lines be of any length, as `spill` plans. It is copied, and its context is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_decoder_spill(
    decoder: *mut mcpline_decoder,
    spill: *const mcpline_spill,
) -> mcpline_status {
    with(decoder, |state| state.spill.set(spill))
}

/// Gives the next message or fault, or `MCPLINE_MISSING` once the chunk is used up. It advances
/// `bytes` and lowers `size`, also past a bad line. `message` borrows from the chunk or from the
/// buffer, until either changes or the decoder's next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_decode(
    decoder: *mut mcpline_decoder,
    bytes: *mut *const u8,
    size: *mut usize,
    message: *mut mcpline_message,
) -> mcpline_status {
    with(decoder, |Decoding { decoder, spill, buffer }| {
        take_from((bytes, size), *buffer, message, |chunk| match spill.get() {
            Some(spill) => decoder.decode_with(chunk, spill),
            None => decoder.decode(chunk),
        })
    })
}

/// Says that input was lost after the bytes given so far, as when a UART has overrun. The line that
/// it falls in gives no message, but a fault of the kind `MCPLINE_FAULT_INPUT_LOST`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_decoder_input_lost(
    decoder: *mut mcpline_decoder,
) -> mcpline_status {
    block::act(decoder, |state| state.decoder.input_lost())
}

/// Ends the input. It gives a last message that lacks its line feed, or the fault of a partial one,
/// borrowed from the buffer; or else `MCPLINE_MISSING`. The decoder is then ready for a new input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_decoder_finish(
    decoder: *mut mcpline_decoder,
    message: *mut mcpline_message,
) -> mcpline_status {
    with(decoder, |Decoding { decoder, spill, .. }| {
        let message = Out::new(message)?;
        let item = mcpline::foreign::decode_kept(decoder, None, spill.get());
        message.set(item.ok_or(MCPLINE_MISSING)?.into())
    })
}
