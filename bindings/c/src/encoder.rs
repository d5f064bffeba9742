//! Messages in, lines out.

use core::ffi::c_void;

use mcpline::frame::{Encoder, Flow, Stream};

use crate::block::{self, Block, Handle, MCPLINE_WORD, act, get, with};
use crate::outgoing::{Kept, mcpline_outgoing};
use crate::pointer;
use crate::reader::Counted;
use crate::span::mcpline_str;
use crate::status::*;

/// The size of a `mcpline_encoder`, in units of eight bytes.
pub const MCPLINE_ENCODER_UNITS: usize = 8 + 6 * MCPLINE_WORD;

/// The state block of a queue of outgoing lines. Every finished message is one valid line.
#[repr(C)]
pub struct mcpline_encoder {
    /// Private.
    pub opaque: [u64; MCPLINE_ENCODER_UNITS],
}

pub(crate) struct Encoding {
    encoder: Encoder<'static>,
    stream: Option<Stream<'static>>,
}

impl Handle for mcpline_encoder {
    type State = Encoding;
    const KIND: u8 = 5;
}

/// The stream refers to the last two, so they lie outside the state that is borrowed.
#[repr(C)]
struct Layout {
    encoding: Block<Encoding>,
    message: Kept,
    source: Counted,
}

/// Makes an encoder with nothing pending. `size` is `sizeof *encoder`. `buffer` is kept; streaming
/// needs 16 bytes or more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_init(
    encoder: *mut mcpline_encoder,
    size: usize,
    buffer: *mut c_void,
    buffer_size: usize,
) -> mcpline_status {
    attempt(|| {
        block::vacancy::<_, Layout>(encoder, size)?;
        let inner = Encoder::new(block::vacancy_with(encoder, size, buffer, buffer_size)?);
        Ok(block::occupy(encoder, Encoding { encoder: inner, stream: None })?)
    })
}

/// Queues a copy of one whole message, or changes nothing. It is `MCPLINE_BUSY` if the message will
/// fit once what is pending or streaming has been sent, and `MCPLINE_OVERFLOW` if it never will.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encode(
    encoder: *mut mcpline_encoder,
    message: *const mcpline_outgoing,
) -> mcpline_status {
    with(encoder, |state| {
        pointer::checked(message)?.read().with(|it| Ok(state.encoder.write(it)?))
    })
}

/// Starts a message of any length, for `mcpline_encoder_pump` to write. The struct is copied, but
/// what it points to is kept until the stream is done or abandoned. Meanwhile the encoder is busy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_stream(
    encoder: *mut mcpline_encoder,
    message: *const mcpline_outgoing,
) -> mcpline_status {
    with(encoder, |state| {
        let (message, layout) = (pointer::checked(message)?.read(), block::locate(encoder)?);
        message.with(|_| Ok(require(state.stream.is_none(), MCPLINE_BUSY)?))?;
        let layout = layout.cast::<Layout>().as_ptr();
        (&raw mut (*layout).message).write(Kept(message));
        (&raw mut (*layout).source).write(message.stream.source());
        state.stream = Some(state.encoder.stream(&(*layout).message, &mut (*layout).source)?);
        Ok(())
    })
}

/// Adds as much of the streamed message as there is room for. It is `MCPLINE_OK` once all of it is
/// in the encoder, and `MCPLINE_BUSY` while it needs room or its reader has nothing yet. On any
/// other status the message has been abandoned, or there was none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_pump(encoder: *mut mcpline_encoder) -> mcpline_status {
    with(encoder, |Encoding { encoder, stream }| {
        let flow = stream.as_mut().ok_or(MCPLINE_MISUSE)?.pump(encoder);
        require(!matches!(flow, Ok(Flow::More | Flow::Waiting)), MCPLINE_BUSY)?;
        *stream = None;
        Ok(flow.map(drop)?)
    })
}

/// Gives up the message being streamed, if any. What was sent of it is ended as an invalid line, so
/// that the peer cannot take it for a shorter message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_abandon(encoder: *mut mcpline_encoder) -> mcpline_status {
    act(encoder, |state| {
        state.encoder.abandon();
        state.stream = None;
    })
}

/// Points `bytes` at what waits to be sent, and returns how many there are, or zero on an error.
/// They lie in the buffer, and are valid until the encoder's next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_pending(
    encoder: *mut mcpline_encoder,
    bytes: *mut *const u8,
) -> usize {
    get(encoder, |state| pointer::lend(state.encoder.pending(), bytes))
}

/// Says that the link took the first `count` of the pending bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_sent(
    encoder: *mut mcpline_encoder,
    count: usize,
) -> mcpline_status {
    act(encoder, |state| state.encoder.sent(count))
}

/// The cause of the encoder's last error in constant words, or none if its status says it all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_reason(encoder: *mut mcpline_encoder) -> mcpline_str {
    block::reason(encoder)
}
