//! QEMU's RISC-V board: a 16550 UART, the core's timer, and an interrupt controller.

use core::arch::{asm, global_asm};

use super::Register;

const UART_DATA: Register<u8> = Register::at(0x1000_0000);
const UART_INTERRUPTS: Register<u8> = Register::at(0x1000_0001);
const UART_MODEM: Register<u8> = Register::at(0x1000_0004);
const UART_STATUS: Register<u8> = Register::at(0x1000_0005);

const TIMER_COMPARE: [Register; 2] = [Register::at(0x0200_4000), Register::at(0x0200_4004)];
const TIMER_NOW: [Register; 2] = [Register::at(0x0200_BFF8), Register::at(0x0200_BFFC)];

const PLIC_UART_PRIORITY: Register = Register::at(0x0C00_0028);
const PLIC_ENABLE: Register = Register::at(0x0C00_2000);
const PLIC_CLAIM: Register = Register::at(0x0C20_0004);

/// 10 ms of the timer's 10 MHz.
const TICK: u64 = 100_000;

global_asm!(
    ".section .start, \"ax\"",
    ".global reset",
    "reset: la sp, stack_top",
    // The timer's interrupt and the external ones may end a sleep.
    "li t0, 1 << 7 | 1 << 11",
    "csrw mie, t0",
    "j {start}",
    start = sym super::start,
);

pub struct Board {
    next_tick: u64,
}

impl Board {
    pub fn new() -> Self {
        UART_INTERRUPTS.write(1); // when a byte has come
        PLIC_UART_PRIORITY.write(1);
        PLIC_ENABLE.write(1 << 10);
        Self { next_tick: 0 }
    }

    pub fn read(&mut self) -> Option<u8> {
        (UART_STATUS.read() & 1 != 0).then(|| UART_DATA.read())
    }

    pub fn write(&mut self, byte: u8) -> bool {
        let has_room = UART_STATUS.read() & 1 << 5 != 0;
        if has_room {
            UART_DATA.write(byte);
        }
        has_room
    }

    pub fn has_ticked(&mut self) -> bool {
        // With the high half read first, a carry in between can only make the time seem earlier.
        let now = u64::from(TIMER_NOW[1].read()) << 32 | u64::from(TIMER_NOW[0].read());
        let has_ticked = now >= self.next_tick;
        if has_ticked {
            self.next_tick = now + TICK;
            TIMER_COMPARE[0].write(self.next_tick as u32);
            TIMER_COMPARE[1].write((self.next_tick >> 32) as u32);
        }
        has_ticked
    }

    /// Waits for a byte or a tick. One that has come and not been taken ends the wait at once.
    pub fn sleep(&mut self) {
        PLIC_CLAIM.write(PLIC_CLAIM.read());
        if UART_STATUS.read() & 1 == 0 {
            // SAFETY: the instruction only waits.
            unsafe { asm!("wfi", options(nostack, preserves_flags)) }
        }
    }
}

/// The board has no LED, so the UART's spare output pin stands in for one.
pub fn set_led(on: bool) {
    UART_MODEM.write(u8::from(on) << 2);
}
