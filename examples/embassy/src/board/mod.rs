//! The BBC micro:bit v1: a UART, a clock for `embassy-time`, and a sensor.
//!
//! On your own board, your chip's embassy HAL and your sensor's driver replace this folder. It is
//! here because embassy-nrf has no driver for this chip's UART, and keeps time with the RTC, which
//! QEMU does not emulate.

mod clock;
mod sensor;
mod uart;

pub use sensor::Sensor;
pub use uart::Uart;

/// Starts the peripherals. Call it once.
pub fn init() -> (Uart, Sensor) {
    clock::start();
    (Uart::new(), Sensor::new())
}
