//! The decoder and the encoder alone, to measure them: every request gets an empty result.

#![no_main]
// The crate is empty on a host, for which editors check the whole workspace.
#![cfg(target_os = "none")]
#![no_std]

#[allow(dead_code, unused_imports, reason = "it needs only the UART")]
mod board;

use mcpline::frame::{Decoder, Encoder};
use mcpline::json::Object;
use mcpline::rpc::{Message, Outgoing, code};

use crate::board::Board;

fn main() -> ! {
    let mut board = Board::new();
    let (mut line, mut output) = ([0; 1024], [0; 256]);
    let (mut decoder, mut encoder) = (Decoder::new(&mut line), Encoder::new(&mut output));
    loop {
        let Some(byte) = board.read() else { continue };
        // A reply that does not fit, because its id is too long, is not sent.
        let _ = match decoder.decode(&mut &[byte][..]) {
            Some(Ok(Message::Request(request))) => {
                encoder.write(&Outgoing::result(&request.id(), &Object::EMPTY))
            }
            Some(Err(fault)) => {
                let Some(id) = fault.id() else { continue };
                encoder.write(&Outgoing::error(Some(&id), code::INVALID_REQUEST, "bad line"))
            }
            _ => continue,
        };
        while let Some(&byte) = encoder.pending().first() {
            encoder.sent(board.write(byte).into());
        }
    }
}
