//! The loops for `std::io`, `embedded-io` and `embedded-io-async`.

use std::convert::Infallible;
use std::io::{self, Cursor};
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use mcpline::io::{poll_embedded, serve, serve_embedded_async, serve_with};
use mcpline::server::{Server, Tool};
use serde_json::json;

use crate::support::{App, LEGACY, Offer, assert_fits, line, memory, messages, server, service};

const SLOW: Offer = service().tools(&[Tool::new("slow", "", |app: &mut App, call| {
    app.tickets.push(call.defer()?);
    Ok(())
})]);

/// A handshake, a deferred call, fifty pings, and a last line with no line feed.
fn input() -> Vec<u8> {
    let request = |id, method, params| {
        line(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
    };
    let mut input = request(0, "initialize", json!({"protocolVersion": LEGACY}));
    input.extend(request(1, "tools/call", json!({"name": "slow"})));
    input.extend((2..52).flat_map(|id| request(id, "ping", json!({}))));
    input.pop();
    input
}

fn finish(server: &mut Server<App>) {
    if let Some(&ticket) = server.state().tickets.last()
        && server.finish(ticket, |_, call| call.text("done")).is_ok()
    {
        server.state().tickets.pop();
    }
}

#[track_caller]
fn assert_all_answered(output: &[u8]) {
    let mut replies = messages(output);
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_fits(replies, (0..52).map(|id| json!({"id": id, "result": {}})).collect());
}

/// A UART that moves three bytes at a time, and is ready only every other time that it is asked.
#[derive(Default)]
struct Uart {
    input: Vec<u8>,
    output: Vec<u8>,
    polls: [usize; 2],
}

impl Uart {
    fn is_ready(&mut self, direction: usize) -> Result<bool, Infallible> {
        self.polls[direction] += 1;
        Ok(self.polls[direction].is_multiple_of(2))
    }

    fn peek(&self) -> Result<&[u8], Infallible> {
        Ok(&self.input[..self.input.len().min(3)])
    }

    fn put(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        self.output.extend(bytes.iter().take(3));
        Ok(bytes.len().min(3))
    }
}

impl embedded_io::ErrorType for Uart {
    type Error = Infallible;
}

impl embedded_io::ReadReady for Uart {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        self.is_ready(0)
    }
}

impl embedded_io::WriteReady for Uart {
    fn write_ready(&mut self) -> Result<bool, Infallible> {
        self.is_ready(1)
    }
}

macro_rules! uart_traits {
    ($traits:ident $($async:ident)?) => {
        impl $traits::Read for Uart {
            $($async)? fn read(&mut self, _: &mut [u8]) -> Result<usize, Infallible> {
                panic!("the loops leave input in the driver's buffer")
            }
        }

        impl $traits::BufRead for Uart {
            $($async)? fn fill_buf(&mut self) -> Result<&[u8], Infallible> {
                self.peek()
            }

            fn consume(&mut self, count: usize) {
                self.input.drain(..count);
            }
        }

        impl $traits::Write for Uart {
            $($async)? fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
                self.put(bytes)
            }

            $($async)? fn flush(&mut self) -> Result<(), Infallible> {
                Ok(())
            }
        }
    };
}

uart_traits!(embedded_io);
uart_traits!(embedded_io_async async);

#[test]
fn the_std_loop_finishes_what_it_owes_after_its_input_ends() {
    let mut output = Vec::new();
    serve_with(
        &mut server(&SLOW, 256, 64),
        Cursor::new(input()),
        &mut output,
        Duration::from_millis(1),
        finish,
    )
    .unwrap();
    assert_all_answered(&output);
}

#[test]
fn the_std_loop_names_a_mistake_in_the_tables_and_passes_on_a_failed_write() {
    const BAD: Offer = service().tools(&[Tool::new("odd", "", |_, _| Ok(())).input_schema("{")]);
    let mut bad = Server::new(&BAD, App::default(), memory(256, 0), memory(64, 0));
    assert!(serve(&mut bad, io::empty(), io::sink()).unwrap_err().to_string().starts_with("odd: "));
    let full = serve(&mut server(&SLOW, 256, 64), Cursor::new(input()), &mut [0; 8][..]);
    assert_eq!(full.unwrap_err().kind(), io::ErrorKind::WriteZero);
}

#[test]
fn the_embedded_loop_serves_a_link_that_is_often_not_ready() {
    let (mut server, mut uart) =
        (server(&SLOW, 256, 64), Uart { input: input(), ..Uart::default() });
    while poll_embedded(&mut server, &mut uart).unwrap() || !server.is_idle() {
        finish(&mut server);
    }
    assert_all_answered(&uart.output);
}

#[test]
fn the_async_loop_finishes_what_it_owes_after_its_input_ends() {
    let (mut server, mut uart) =
        (server(&SLOW, 256, 64), Uart { input: input(), ..Uart::default() });
    let polled = pin!(serve_embedded_async(&mut server, &mut uart, async || {}, finish))
        .poll(&mut Context::from_waker(Waker::noop()));
    assert_eq!(polled, Poll::Ready(Ok(())));
    assert_all_answered(&uart.output);
}
