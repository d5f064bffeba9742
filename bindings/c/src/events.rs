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

/// The state block of a decoder of server-sent events (a `text/event-stream` body). It skips
/// comments, events without data, and events whose type is not `message`.
#[repr(C)]
pub struct mcpline_event_decoder {
    /// Private.
    pub opaque: [u64; MCPLINE_EVENT_DECODER_UNITS],
}

impl Handle for mcpline_event_decoder {
    type State = Decoding<EventDecoder<'static>>;
    const KIND: u8 = 6;
}

/// Initialises a decoder of server-sent events. `size` is `sizeof *decoder`. `data` must hold the
/// longest message. `ids` must be twice as long as the longest event id, and may be empty if you
/// never resume a stream. Both buffers are kept.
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

/// Lets events be longer than the buffer: see `mcpline_spill`. The struct is copied, and its
/// `context` is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_decoder_spill(
    decoder: *mut mcpline_event_decoder,
    spill: *const mcpline_spill,
) -> mcpline_status {
    with(decoder, |state| state.spill.set(spill))
}

/// Decodes the next event from the chunk of `*size` bytes at `*bytes`, and advances both past what
/// it has read. It returns `MCPLINE_OK` with a message or a fault in `message`, or
/// `MCPLINE_MISSING` when the chunk is used up. `message` is valid until you next call a function
/// on the decoder.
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

/// Tells the decoder that the stream has ended. If the last event lacked its closing blank line,
/// `message` gets a fault. Otherwise this returns `MCPLINE_MISSING`. The decoder is then ready for
/// the stream to be resumed.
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

/// Gets the value for the header `Last-Event-ID`, which is valid until the decoder next takes
/// bytes. It returns `MCPLINE_MISSING` if there is none, and `MCPLINE_INVALID_VALUE` if the id was
/// too long or would not be safe in a header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_decoder_last_id(
    decoder: *mut mcpline_event_decoder,
    id: *mut mcpline_str,
) -> mcpline_status {
    with(decoder, |state| {
        Out::new(id)?.set(state.decoder.last_event_id()?.ok_or(MCPLINE_MISSING)?.into())
    })
}

/// Gets how long the server has asked its client to wait before it reconnects. It returns
/// `MCPLINE_MISSING` if the server has not said.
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

/// The state block of an encoder of server-sent events (a `text/event-stream` body).
///
/// Its functions return `MCPLINE_BUSY` if an event will fit once the pending bytes have been sent,
/// and `MCPLINE_OVERFLOW` if it never will; neither changes anything. An event's id must be visible
/// ASCII, since the client sends it back in a header.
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

/// Initialises an encoder of server-sent events. `size` is `sizeof *encoder`. `buffer` is kept.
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

/// Queues a copy of one message as an event, which must fit in the buffer. `id` is the event's id,
/// and may be null.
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

/// Turns lines of JSON, such as a server's pending bytes, into events. They may come in pieces, so
/// a message may be longer than any buffer. It copies what fits, at most to the end of one line,
/// and sets `taken` to the number of bytes that it took. If these bytes begin a line, `id` is the
/// event's id; it may be null.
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

/// Queues an event that has an `id` and no message, so that a client can resume the stream from
/// there. Unless `retry_ms` is zero, it also tells the client how long to wait first. Use it only
/// in 2025-11-25.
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

/// Points `bytes` at the bytes that wait to be sent, and returns their count, or zero on an error.
/// They are valid until you next call a function on the encoder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_encoder_pending(
    encoder: *mut mcpline_event_encoder,
    bytes: *mut *const u8,
) -> usize {
    get(encoder, |events| pointer::lend(events.pending(), bytes))
}

/// Tells the encoder that you have sent the first `count` of its pending bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_event_encoder_sent(
    encoder: *mut mcpline_event_encoder,
    count: usize,
) -> mcpline_status {
    act(encoder, |events| events.sent(count))
}
