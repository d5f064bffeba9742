//! Turns a stream of bytes into messages, and messages into bytes.
//!
//! On stdio and serial links each message is one line of JSON, which a [`Decoder`] reads and an
//! [`Encoder`] writes. Over HTTP it may be one server-sent event, for which there are
//! [`EventDecoder`] and [`EventEncoder`]. All four work in buffers that you supply, and do no I/O.
//! A message can be longer than those buffers: see [`Spill`] for receiving, and [`Stream`] for
//! sending.
//!
//! This answers a `ping` that arrives in two chunks:
//!
//! ```
//! use mcpline::frame::{Decoder, Encoder};
//! use mcpline::json::Object;
//! use mcpline::rpc::{Message, Outgoing};
//!
//! let (mut line, mut output) = ([0; 256], [0; 256]);
//! let (mut decoder, mut encoder) = (Decoder::new(&mut line), Encoder::new(&mut output));
//!
//! for mut chunk in [&br#"{"jsonrpc":"2.0","method":"pi"#[..], b"ng\",\"id\":7}\n"] {
//!     while let Some(item) = decoder.decode(&mut chunk) {
//!         if let Ok(Message::Request(request)) = item {
//!             encoder.write(&Outgoing::result(&request.id(), &Object::EMPTY))?;
//!         }
//!     }
//! }
//! assert_eq!(encoder.pending(), b"{\"jsonrpc\":\"2.0\",\"id\":7,\"result\":{}}\n");
//! # Ok::<(), mcpline::Error>(())
//! ```

mod decoder;
mod encoder;
mod event_decoder;
mod event_encoder;
#[cfg(feature = "std")]
mod heap;
#[allow(unsafe_code, reason = "the line vouches for the bytes that its scanner has accepted")]
mod line;
mod site;
mod skeleton;
mod source;
mod spill;
mod window;

pub use decoder::Decoder;
pub use encoder::{Encoder, Flow, Stream};
pub use event_decoder::EventDecoder;
pub use event_encoder::EventEncoder;
#[cfg(feature = "std")]
pub use heap::encode_into;
#[cfg(feature = "tokio")]
pub(crate) use heap::put_line;
pub use site::{Segment, Site};
pub use source::{Pull, Source};
pub(crate) use spill::Transcoder;
pub use spill::{Plan, Spill};
pub(crate) use window::{Author, Cursor, Halves};
