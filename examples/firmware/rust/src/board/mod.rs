//! The hardware: a UART that never blocks, a tick every 10 ms, an LED, and sleep.
//!
//! Interrupts stay masked. They only end a sleep, so there are no handlers and no shared state.

#[cfg_attr(target_arch = "arm", path = "microbit.rs")]
#[cfg_attr(target_arch = "riscv32", path = "virt.rs")]
mod chip;
#[cfg(target_arch = "arm")]
mod memory;

pub use chip::{Board, set_led};

/// The address of a peripheral's register.
#[derive(Clone, Copy)]
struct Register<T = u32>(*mut T);

impl<T> Register<T> {
    const fn at(address: usize) -> Self {
        Self(address as *mut T)
    }

    fn read(self) -> T {
        // SAFETY: only the chip's module makes registers, from the addresses in its manual.
        unsafe { self.0.read_volatile() }
    }

    fn write(self, value: T) {
        // SAFETY: as for `read`.
        unsafe { self.0.write_volatile(value) }
    }
}

/// Runs once there is a stack: fills in the statics, and enters `main`.
extern "C" fn start() -> ! {
    unsafe extern "C" {
        static data_image: u8;
        static mut data_start: u8;
        static mut data_end: u8;
        static mut bss_start: u8;
        static mut bss_end: u8;
    }
    let (data, bss) = (&raw mut data_start, &raw mut bss_start);
    // SAFETY: the linker script gives the bounds of these sections, which nothing uses yet.
    unsafe {
        data.copy_from_nonoverlapping(
            &raw const data_image,
            (&raw mut data_end).addr() - data.addr(),
        );
        bss.write_bytes(0, (&raw mut bss_end).addr() - bss.addr());
    }
    crate::main()
}

/// Nothing defines the function that this calls, so the image links only if nothing can panic.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn the_firmware_can_panic() -> !;
    }
    the_firmware_can_panic()
}
