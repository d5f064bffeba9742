//! The decoder and the encoder, as `tokio_util` wants them.

use core::fmt;
use std::boxed::Box;
use std::{io, vec};

use self_cell::{MutBorrow, self_cell};
use tokio_util::bytes::{Buf, BytesMut};
use tokio_util::codec;

use crate::frame::{Decoder, put_line};
use crate::json::{ToJson, Writer};
use crate::rpc::{Fault, Message, OwnedFault, OwnedMessage};

self_cell!(
    struct OwnedDecoder {
        owner: MutBorrow<Box<[u8]>>,
        #[covariant]
        dependent: Decoder,
    }
);

/// Frames a byte stream as MCP messages, for `tokio_util`'s `Framed`, `FramedRead` and
/// `FramedWrite`.
///
/// Reading gives `Ok(Ok(message))`, or `Ok(Err(fault))` for a line that is no message. The stream
/// goes on after a fault, so only an error of the link ends it. Writing takes anything that is
/// [`ToJson`], such as an [`OwnedMessage`] or an [`Outgoing`](crate::rpc::Outgoing).
///
/// ```
/// use futures_util::{SinkExt, StreamExt};
/// use mcpline::io::tokio::Codec;
/// use mcpline::rpc::Outgoing;
/// use tokio_util::codec::Framed;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let (near, far) = tokio::io::duplex(4096);
/// let (mut near, mut far) = (Framed::new(near, Codec::default()), Framed::new(far, Codec::default()));
/// near.send(Outgoing::request(&1, "ping")).await?;
/// let message = far.next().await.ok_or("the stream has ended")???;
/// assert_eq!(message.get().method().ok_or("a response")?, "ping");
/// # Ok(())
/// # }
/// ```
pub struct Codec {
    limit: usize,
    /// It is made on first use, so that a codec that only writes has no line buffer.
    decoder: Option<OwnedDecoder>,
}

impl Codec {
    /// A codec that reads lines of up to `limit` bytes. A longer one is a fault of the kind
    /// [`TooLong`](crate::rpc::FaultKind::TooLong), and is never held in memory.
    pub fn new(limit: usize) -> Self {
        Self { limit, decoder: None }
    }

    fn decoder(&mut self) -> &mut OwnedDecoder {
        self.decoder.get_or_insert_with(|| {
            let buffer = MutBorrow::new(vec![0; self.limit].into());
            OwnedDecoder::new(buffer, |buffer| Decoder::new(buffer.borrow_mut()))
        })
    }
}

/// The limit on a line is 32 MiB.
impl Default for Codec {
    fn default() -> Self {
        Self::new(super::serve::MESSAGE_LIMIT)
    }
}

impl codec::Decoder for Codec {
    type Item = Result<OwnedMessage, OwnedFault>;
    type Error = io::Error;

    fn decode(&mut self, input: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        let mut rest = &**input;
        let item = self.decoder().with_dependent_mut(|_, it| it.decode(&mut rest).map(owned));
        input.advance(input.len() - rest.len());
        Ok(item)
    }

    fn decode_eof(&mut self, input: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        let item = self.decode(input)?;
        Ok(item.or_else(|| self.decoder().with_dependent_mut(|_, it| it.finish().map(owned))))
    }
}

fn owned(item: Result<Message<'_>, Fault<'_>>) -> Result<OwnedMessage, OwnedFault> {
    Ok(item?.into())
}

/// A value that cannot be written is an `InvalidInput` error, and nothing of it is sent.
impl<T: ToJson> codec::Encoder<T> for Codec {
    type Error = io::Error;

    fn encode(&mut self, message: T, output: &mut BytesMut) -> io::Result<()> {
        Writer::append(output, BytesMut::resize, &|json| put_line(json, &message))
            .map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))
    }
}

impl fmt::Debug for Codec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Codec").field("limit", &self.limit).finish_non_exhaustive()
    }
}
