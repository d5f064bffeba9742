//! An MCP server on a microcontroller's UART: four tools, both eras, no heap and no blocking.

#![no_main]
// The crate is empty on a host, for which editors check the whole workspace.
#![cfg(target_os = "none")]
#![no_std]

mod board;
mod tools;

use mcpline::server::{Server, ServerSlot};

use crate::board::Board;
use crate::tools::{Device, SERVICE};

fn main() -> ! {
    let mut board = Board::new();
    let (mut line, mut output, mut slots) = ([0; 1024], [0; 128], [ServerSlot::EMPTY]);
    let mut server = Server::new(&SERVICE, Device::default(), &mut line, &mut output)
        .with_slots(&mut slots)
        .on_serial_line();

    // A byte that the server cannot take yet waits here, and those behind it in the UART.
    let mut received = None;
    loop {
        received = received.or_else(|| board.read());
        let has_input = received.is_some();
        received.take_if(|byte| server.feed(&[*byte]) == 1);

        tools::measure(&mut server, board.has_ticked());

        let pending = server.pending();
        let is_quiet = pending.is_empty() && !has_input;
        let count = pending.iter().take_while(|&&byte| board.write(byte)).count();
        server.sent(count);

        if is_quiet {
            board.sleep();
        }
    }
}
