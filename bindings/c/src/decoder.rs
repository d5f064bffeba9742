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

/// The state block of a decoder, which splits a byte stream into JSON-RPC messages, one on each
/// line.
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

/// Initialises a decoder. `size` is `sizeof *decoder`. `buffer` is kept, and must hold the longest
/// line, without its line feed. A longer line gives a fault, which has the message's id if the
/// buffer has 128 bytes or more.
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

/// Lets lines be longer than the buffer: see `mcpline_spill`. The struct is copied, and its
/// `context` is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_decoder_spill(
    decoder: *mut mcpline_decoder,
    spill: *const mcpline_spill,
) -> mcpline_status {
    with(decoder, |state| state.spill.set(spill))
}

/// Decodes the next line from the chunk of `*size` bytes at `*bytes`, and advances both past what
/// it has read. It returns `MCPLINE_OK` with a message or a fault in `message`, or
/// `MCPLINE_MISSING` when the chunk is used up. The decoder stores a partial line until the next
/// chunk.
///
/// `message` points into the chunk or the buffer. It is valid until either changes, or you next
/// call a function on the decoder.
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

/// Tells the decoder that bytes were lost after those given so far, as when a UART has overrun. The
/// damaged line then gives a fault of the kind `MCPLINE_FAULT_INPUT_LOST`, and never a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_decoder_input_lost(
    decoder: *mut mcpline_decoder,
) -> mcpline_status {
    block::act(decoder, |state| state.decoder.input_lost())
}

/// Tells the decoder that the input has ended. If the last line had no line feed, `message` gets
/// its message or its fault, and points into the buffer. Otherwise this returns `MCPLINE_MISSING`.
/// The decoder is then ready for a new input.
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
