//! The UART at 115,200 baud, driven by its interrupt, behind the traits of `embedded-io-async`.

use core::convert::Infallible;
use core::future::poll_fn;
use core::ops::Range;
use core::task::Poll;

use cortex_m::peripheral::NVIC;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::pipe::Pipe;
use embassy_sync::waitqueue::AtomicWaker;
use embedded_io_async::{BufRead, ErrorType, Read, Write};
use nrf_pac::uart::vals::{Baudrate, Enable};
use nrf_pac::{Interrupt, UART0, interrupt};

const TX_PIN: u32 = 24;
const RX_PIN: u32 = 25;

/// Takes the place of input that was lost. UTF-8 never has this byte, so the server refuses the
/// line, where it might otherwise run what is left of two requests as one.
const LOST: u8 = 0xFF;

/// Holds what arrives while the server is busy.
static RECEIVED: Pipe<CriticalSectionRawMutex, 256> = Pipe::new();
static SENDER: AtomicWaker = AtomicWaker::new();

pub struct Uart {
    /// Bytes that have left the pipe, and which of them the server has not taken yet.
    chunk: [u8; 32],
    unread: Range<usize>,
    is_sending: bool,
}

impl Uart {
    pub(super) fn new() -> Self {
        UART0.enable().write(|it| it.set_enable(Enable::Enabled));
        UART0.pseltxd().write_value(TX_PIN);
        UART0.pselrxd().write_value(RX_PIN);
        UART0.baudrate().write(|it| it.set_baudrate(Baudrate::Baud115200));
        UART0.intenset().write(|it| it.set_rxdrdy(true));
        UART0.tasks_startrx().write_value(1);
        UART0.tasks_starttx().write_value(1);
        // SAFETY: no critical section relies on this interrupt being masked.
        unsafe { NVIC::unmask(Interrupt::UART0) }
        Self { chunk: [0; _], unread: 0..0, is_sending: false }
    }
}

#[interrupt]
fn UART0() {
    if UART0.events_txdrdy().read() != 0 {
        UART0.intenclr().write(|it| it.set_txdrdy(true));
        SENDER.wake();
    }
    while UART0.events_rxdrdy().read() != 0 {
        if RECEIVED.is_full() {
            // The rest waits in the UART until `fill_buf` has made room.
            return UART0.intenclr().write(|it| it.set_rxdrdy(true));
        }
        RECEIVED.try_write(&[receive()]).ok();
    }
}

/// Takes the byte that has come. After an error it drops all that the UART holds, because the gap
/// may lie anywhere among those bytes.
fn receive() -> u8 {
    let take = || {
        UART0.events_rxdrdy().write_value(0);
        UART0.rxd().read().rxd()
    };
    let byte = take();
    if UART0.events_error().read() == 0 {
        return byte;
    }
    while UART0.events_rxdrdy().read() != 0 {
        take();
    }
    UART0.events_error().write_value(0);
    LOST
}

impl ErrorType for Uart {
    type Error = Infallible;
}

impl BufRead for Uart {
    /// Dropping the future loses no input, as the server's loop requires.
    async fn fill_buf(&mut self) -> Result<&[u8], Infallible> {
        if self.unread.is_empty() {
            self.unread = 0..RECEIVED.read(&mut self.chunk).await;
            UART0.intenset().write(|it| it.set_rxdrdy(true));
        }
        Ok(&self.chunk[self.unread.clone()])
    }

    fn consume(&mut self, count: usize) {
        self.unread.start += count;
    }
}

impl Read for Uart {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        let count = self.fill_buf().await?.read(buffer).await?;
        self.consume(count);
        Ok(count)
    }
}

impl Write for Uart {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        let Some(&byte) = bytes.first() else { return Ok(0) };
        self.flush().await?;
        UART0.events_txdrdy().write_value(0);
        UART0.txd().write(|it| it.set_txd(byte));
        self.is_sending = true;
        Ok(1)
    }

    async fn flush(&mut self) -> Result<(), Infallible> {
        poll_fn(|context| {
            if self.is_sending && UART0.events_txdrdy().read() == 0 {
                SENDER.register(context.waker());
                UART0.intenset().write(|it| it.set_txdrdy(true));
                return Poll::Pending;
            }
            Poll::Ready(Ok(()))
        })
        .await
    }
}
