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

/// The state block of an encoder, which queues outgoing messages as one valid line each.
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

/// Initialises an encoder. `size` is `sizeof *encoder`. `buffer` is kept. It must hold the longest
/// line for `mcpline_encode`, with its line feed; for `mcpline_encoder_stream`, 16 bytes are
/// enough.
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

/// Queues a copy of one message as a line. It returns `MCPLINE_BUSY` if the line will fit once what
/// is pending or streaming has been sent, and `MCPLINE_OVERFLOW` if it never will. A failure
/// changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encode(
    encoder: *mut mcpline_encoder,
    message: *const mcpline_outgoing,
) -> mcpline_status {
    with(encoder, |state| {
        pointer::checked(message)?.read().with(|it| Ok(state.encoder.write(it)?))
    })
}

/// Starts a message of any length, which `mcpline_encoder_pump` then writes. The struct is copied,
/// but all that it points to is kept until the message is complete or abandoned. Until then, other
/// messages get `MCPLINE_BUSY`.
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

/// Writes as much of the streamed message as the buffer has room for. It returns `MCPLINE_OK` once
/// all of it has been written. While it returns `MCPLINE_BUSY`, send what is pending and call it
/// again. Any other status means that the message was abandoned, or that there was none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_pump(encoder: *mut mcpline_encoder) -> mcpline_status {
    with(encoder, |Encoding { encoder, stream }| {
        let flow = stream.as_mut().ok_or(MCPLINE_MISUSE)?.pump(encoder);
        require(!matches!(flow, Ok(Flow::More | Flow::Waiting)), MCPLINE_BUSY)?;
        *stream = None;
        Ok(flow.map(drop)?)
    })
}

/// Gives up the message being streamed, if any. If part of it has been sent, the line is ended as
/// invalid JSON, so that the peer cannot take it for a shorter message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_abandon(encoder: *mut mcpline_encoder) -> mcpline_status {
    act(encoder, |state| {
        state.encoder.abandon();
        state.stream = None;
    })
}

/// Points `bytes` at the bytes that wait to be sent, and returns their count, or zero on an error.
/// They are valid until you next call a function on the encoder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_pending(
    encoder: *mut mcpline_encoder,
    bytes: *mut *const u8,
) -> usize {
    get(encoder, |state| pointer::lend(state.encoder.pending(), bytes))
}

/// Tells the encoder that you have sent the first `count` of its pending bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_sent(
    encoder: *mut mcpline_encoder,
    count: usize,
) -> mcpline_status {
    act(encoder, |state| state.encoder.sent(count))
}

/// Returns the cause of the encoder's last error as a constant string. It is empty if there is no
/// more to say than the status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mcpline_encoder_reason(encoder: *mut mcpline_encoder) -> mcpline_str {
    block::reason(encoder)
}
