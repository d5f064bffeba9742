//! Server-sent events, in both directions.

use core::ffi::{c_char, c_void};

use mcpline::frame::{EventDecoder, EventEncoder};

use crate::block::{self, Handle, MCPLINE_WORD, act, get, with};
use crate::decoder::{Decoding, take_from};
use crate::message::mcpline_message;
use crate::outgoing::mcpline_outgoing;
use crate::pointer::{self, Checked, Out, extent};
use crate::span::mcpline_str;
use crate::spill::{Spilling, mcpline_spill};
use crate::status::*;

/// The size of a `mcpline_event_decoder`, in units of eight bytes.
pub const MCPLINE_EVENT_DECODER_UNITS: usize = 22 + 10 * MCPLINE_WORD;

/// The state block of an incremental decoder of a `text/event-stream` body. Comments, events
/// without data, and events of another type than `message` give nothing.
#[repr(C)]
pub struct mcpline_event_decoder {
    /// Private.
    pub opaque: [u64; MCPLINE_EVENT_DECODER_UNITS],
}

impl Handle for mcpline_event_decoder {
    type State = Decoding<EventDecoder<'static>>;
    const KIND: u8 = 6;
}

/// Makes a decoder at the start of a stream. `size` is `sizeof *decoder`. `data` limits an event's
/// data. Half of `ids` limits an event's id, and it may be empty if streams are never resumed. Both
/// are kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_decoder_init(
    decoder: *mut mcpline_event_decoder,
    size: usize,
    data: *mut c_void,
    data_size: usize,
    ids: *mut c_void,
    ids_size: usize,
) -> mcpline_status {
    attempt(|| {
        let buffer = extent(data, data_size);
        pointer::separate(&[extent(decoder, size), buffer, extent(ids, ids_size)])?;
        let data = block::vacancy_with(decoder, size, data, data_size)?;
        let inner = EventDecoder::new(data, pointer::buffer(ids.cast(), ids_size)?);
        Ok(block::occupy(decoder, Decoding { decoder: inner, spill: Spilling::default(), buffer })?)
    })
}

/// Lets events be of any length, as `spill` plans. It is copied, and its context is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_decoder_spill(
    decoder: *mut mcpline_event_decoder,
    spill: *const mcpline_spill,
) -> mcpline_status {
    with(decoder, |state| state.spill.set(spill))
}

/// `mcpline_decode`, for events. `message` borrows from the buffer, until the decoder's next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_decode(
    decoder: *mut mcpline_event_decoder,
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

/// Ends the stream. It gives the fault of an event that lacks its closing blank line, or else
/// `MCPLINE_MISSING`. The decoder is then ready for the stream's resumption.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_decoder_finish(
    decoder: *mut mcpline_event_decoder,
    message: *mut mcpline_message,
) -> mcpline_status {
    with(decoder, |Decoding { decoder, spill, .. }| {
        let message = Out::new(message)?;
        let fault = match spill.get() {
            Some(spill) => decoder.finish_with(spill),
            None => decoder.finish(),
        };
        message.set(fault.ok_or(MCPLINE_MISSING)?.into())
    })
}

/// The value for `Last-Event-ID`, borrowed from `ids` until the decoder next takes bytes. It is
/// `MCPLINE_MISSING` if there is none, and `MCPLINE_INVALID_VALUE` if the id was over the limit or
/// would not be safe in a header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_decoder_last_id(
    decoder: *mut mcpline_event_decoder,
    id: *mut mcpline_str,
) -> mcpline_status {
    with(decoder, |state| {
        Out::new(id)?.set(state.decoder.last_event_id()?.ok_or(MCPLINE_MISSING)?.into())
    })
}

/// How long the server has asked its client to wait before it reconnects, or `MCPLINE_MISSING`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_decoder_retry(
    decoder: *mut mcpline_event_decoder,
    milliseconds: *mut u32,
) -> mcpline_status {
    with(decoder, |state| {
        Out::new(milliseconds)?.set(state.decoder.retry_ms().ok_or(MCPLINE_MISSING)?)
    })
}

/// The size of a `mcpline_event_encoder`, in units of eight bytes.
pub const MCPLINE_EVENT_ENCODER_UNITS: usize = 4 + 2 * MCPLINE_WORD;

/// The state block of a queue of outgoing `text/event-stream` bytes. What does not fit now is
/// `MCPLINE_BUSY`, what never will is `MCPLINE_OVERFLOW`, and neither changes anything. An event's
/// id is visible ASCII, since it comes back in a header.
#[repr(C)]
pub struct mcpline_event_encoder {
    /// Private.
    pub opaque: [u64; MCPLINE_EVENT_ENCODER_UNITS],
}

impl Handle for mcpline_event_encoder {
    type State = EventEncoder<'static>;
    const KIND: u8 = 7;
}

unsafe fn optional<'a>(id: *const c_char) -> Checked<Option<&'a str>> {
    (!id.is_null()).then(|| pointer::text(id)).transpose()
}

/// Makes an encoder with nothing pending. `size` is `sizeof *encoder`. `buffer` is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_encoder_init(
    encoder: *mut mcpline_event_encoder,
    size: usize,
    buffer: *mut c_void,
    buffer_size: usize,
) -> mcpline_status {
    attempt(|| {
        let buffer = block::vacancy_with(encoder, size, buffer, buffer_size)?;
        Ok(block::occupy(encoder, EventEncoder::new(buffer))?)
    })
}

/// Queues a copy of one whole message as an event. `id` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_encode(
    encoder: *mut mcpline_event_encoder,
    id: *const c_char,
    message: *const mcpline_outgoing,
) -> mcpline_status {
    with(encoder, |events| {
        pointer::checked(message)?.read().with(|it| Ok(events.write(optional(id)?, it)?))
    })
}

/// Turns lines, such as a server's pending bytes, into events, so that a message may be longer than
/// either buffer. It copies what fits, at most to the end of one line, and `taken` gets how much
/// that was. `id`, which may be null, is used if these bytes begin a line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_encoder_relay(
    encoder: *mut mcpline_event_encoder,
    id: *const c_char,
    lines: *const c_void,
    size: usize,
    taken: *mut usize,
) -> mcpline_status {
    with(encoder, |events| {
        Out::new(taken)?.set(events.relay(optional(id)?, pointer::slice(lines.cast(), size)?)?)
    })
}

/// Queues an event without a message, which tells a client from where to resume the stream and,
/// unless `retry_ms` is zero, how long to wait first. Only for 2025-11-25.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_encoder_prime(
    encoder: *mut mcpline_event_encoder,
    id: *const c_char,
    retry_ms: u32,
) -> mcpline_status {
    with(
        encoder,
        |events| Ok(events.prime(pointer::text(id)?, (retry_ms > 0).then_some(retry_ms))?),
    )
}

/// Queues a comment, which keeps a quiet connection open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_encoder_keep_alive(
    encoder: *mut mcpline_event_encoder,
) -> mcpline_status {
    with(encoder, |events| Ok(events.keep_alive()?))
}

/// `mcpline_encoder_pending`, for events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_encoder_pending(
    encoder: *mut mcpline_event_encoder,
    bytes: *mut *const u8,
) -> usize {
    get(encoder, |events| pointer::lend(events.pending(), bytes))
}

/// Says that the link took the first `count` of the pending bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_encoder_sent(
    encoder: *mut mcpline_event_encoder,
    count: usize,
) -> mcpline_status {
    act(encoder, |events| events.sent(count))
}
