//! The BBC micro:bit's nRF51822, a Cortex-M0.

use core::arch::{asm, global_asm};

use super::Register;

const UART_START_RX: Register = Register::at(0x4000_2000);
const UART_START_TX: Register = Register::at(0x4000_2008);
const UART_RX_READY: Register = Register::at(0x4000_2108);
const UART_TX_READY: Register = Register::at(0x4000_211C);
const UART_INTERRUPTS: Register = Register::at(0x4000_2304);
const UART_ENABLE: Register = Register::at(0x4000_2500);
const UART_TX_PIN: Register = Register::at(0x4000_250C);
const UART_RX_PIN: Register = Register::at(0x4000_2514);
const UART_RX: Register = Register::at(0x4000_2518);
const UART_TX: Register = Register::at(0x4000_251C);
const UART_BAUD_RATE: Register = Register::at(0x4000_2524);

const TIMER_START: Register = Register::at(0x4000_8000);
const TIMER_MATCHED: Register = Register::at(0x4000_8140);
const TIMER_SHORTCUTS: Register = Register::at(0x4000_8200);
const TIMER_INTERRUPTS: Register = Register::at(0x4000_8304);
const TIMER_PRESCALER: Register = Register::at(0x4000_8510);
const TIMER_COMPARE: Register = Register::at(0x4000_8540);

const GPIO_SET: Register = Register::at(0x5000_0508);
const GPIO_CLEAR: Register = Register::at(0x5000_050C);
const GPIO_MAKE_OUTPUT: Register = Register::at(0x5000_0518);

const NVIC_ENABLE: Register = Register::at(0xE000_E100);
const NVIC_CLEAR_PENDING: Register = Register::at(0xE000_E280);

/// The interrupts of the UART and the timer.
const WAKERS: u32 = 1 << 2 | 1 << 8;
/// The pins of the top left LED.
const LED_ROW: u32 = 1 << 13;
const LED_COLUMN: u32 = 1 << 4;

// The vector table: the stack, then reset, and the two faults that cannot be masked.
global_asm!(
    ".section .start, \"ax\"",
    ".word stack_top, reset, halt, halt",
    ".global reset",
    ".thumb_func",
    "reset: cpsid i",
    "bl {start}",
    ".thumb_func",
    "halt: b halt",
    start = sym super::start,
);

pub struct Board {
    /// The UART says when a byte has left, but not that it has never had one.
    has_written: bool,
}

impl Board {
    pub fn new() -> Self {
        GPIO_MAKE_OUTPUT.write(LED_ROW | LED_COLUMN);

        UART_ENABLE.write(4);
        UART_TX_PIN.write(24);
        UART_RX_PIN.write(25);
        UART_BAUD_RATE.write(0x01D7_E000); // 115,200
        UART_INTERRUPTS.write(1 << 2); // when a byte has come
        UART_START_RX.write(1);
        UART_START_TX.write(1);

        TIMER_PRESCALER.write(4); // 1 MHz
        TIMER_COMPARE.write(10_000);
        TIMER_SHORTCUTS.write(1); // a match clears the count
        TIMER_INTERRUPTS.write(1 << 16); // on a match
        TIMER_START.write(1);

        NVIC_ENABLE.write(WAKERS);
        Self { has_written: false }
    }

    pub fn read(&mut self) -> Option<u8> {
        take(UART_RX_READY).then(|| UART_RX.read() as u8)
    }

    pub fn write(&mut self, byte: u8) -> bool {
        let has_room = !self.has_written || take(UART_TX_READY);
        if has_room {
            UART_TX.write(byte.into());
            self.has_written = true;
        }
        has_room
    }

    pub fn has_ticked(&mut self) -> bool {
        take(TIMER_MATCHED)
    }

    /// Waits for a byte or a tick. One that has come and not been taken ends the wait at once.
    pub fn sleep(&mut self) {
        NVIC_CLEAR_PENDING.write(WAKERS);
        // SAFETY: the instruction only waits.
        unsafe { asm!("wfi", options(nostack, preserves_flags)) }
    }
}

pub fn set_led(on: bool) {
    if on { GPIO_SET } else { GPIO_CLEAR }.write(LED_ROW);
}

/// Says whether an event has happened, and clears it.
fn take(event: Register) -> bool {
    let has_happened = event.read() != 0;
    if has_happened {
        event.write(0);
    }
    has_happened
}
