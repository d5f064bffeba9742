//! Stands in for a sensor, which the emulated board lacks. A timer takes the place of each
//! conversion, and the top left LED shows when the sensor has power.

use embassy_time::{Duration, Timer};
use nrf_pac::GPIO;

const CONVERSION: Duration = Duration::from_millis(50);

const LED_ROW: usize = 13;
const LED_COLUMN: usize = 4;

pub struct Sensor(());

impl Sensor {
    pub(super) fn new() -> Self {
        GPIO.dirset().write(|pins| {
            pins.set_pin(LED_ROW, true);
            pins.set_pin(LED_COLUMN, true);
        });
        Self(())
    }

    /// The mean of so many samples, in millivolts. Dropping the future ends the read.
    pub async fn read(&mut self, samples: u32) -> u32 {
        let _power = Power::on();
        let mut sum = 0;
        for index in 0..samples {
            Timer::after(CONVERSION).await;
            // The signal is a sawtooth.
            sum += 1650 + index % 8 * 10;
        }
        sum / samples.max(1)
    }
}

/// Keeps the sensor powered until it is dropped.
struct Power;

impl Power {
    fn on() -> Self {
        GPIO.outset().write(|pins| pins.set_pin(LED_ROW, true));
        Self
    }
}

impl Drop for Power {
    fn drop(&mut self) {
        GPIO.outclr().write(|pins| pins.set_pin(LED_ROW, true));
    }
}
