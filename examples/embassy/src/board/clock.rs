//! The driver behind `embassy-time`: TIMER0 at 1 MHz, which interrupts only when a timer is due.

use core::cell::RefCell;
use core::task::Waker;

use cortex_m::peripheral::NVIC;
use critical_section::Mutex;
use embassy_time_driver::{Driver, time_driver_impl};
use embassy_time_queue_utils::Queue;
use nrf_pac::timer::vals::Bitmode;
use nrf_pac::{Interrupt, TIMER0, interrupt};

/// Which of the timer's registers sets off the interrupt, and which gets a copy of the count.
const ALARM: usize = 0;
const CAPTURE: usize = 1;

/// The count has 32 bits. Reading it at least twice in each lap shows every time that it wraps.
const LONGEST_SLEEP: u64 = 1 << 31;

struct Clock(Mutex<RefCell<State>>);

struct State {
    /// The time at which the count was last read.
    ticks: u64,
    timers: Queue,
}

time_driver_impl!(static CLOCK: Clock =
    Clock(Mutex::new(RefCell::new(State { ticks: 0, timers: Queue::new() }))));

pub(super) fn start() {
    TIMER0.bitmode().write(|it| it.set_bitmode(Bitmode::_32bit));
    // This divides 16 MHz by 2 to the power of 4.
    TIMER0.prescaler().write(|it| it.set_prescaler(4));
    TIMER0.intenset().write(|it| it.set_compare(ALARM, true));
    TIMER0.tasks_start().write_value(1);
    CLOCK.with(State::wake_and_set_alarm);
    // SAFETY: no critical section relies on this interrupt being masked.
    unsafe { NVIC::unmask(Interrupt::TIMER0) }
}

#[interrupt]
fn TIMER0() {
    TIMER0.events_compare(ALARM).write_value(0);
    CLOCK.with(State::wake_and_set_alarm);
}

impl Clock {
    fn with<T>(&self, action: impl FnOnce(&mut State) -> T) -> T {
        critical_section::with(|section| action(&mut self.0.borrow_ref_mut(section)))
    }
}

impl Driver for Clock {
    fn now(&self) -> u64 {
        self.with(State::now)
    }

    fn schedule_wake(&self, at: u64, waker: &Waker) {
        self.with(|state| {
            if state.timers.schedule_wake(at, waker) {
                state.wake_and_set_alarm();
            }
        });
    }
}

impl State {
    fn now(&mut self) -> u64 {
        TIMER0.tasks_capture(CAPTURE).write_value(1);
        self.ticks += u64::from(TIMER0.cc(CAPTURE).read().wrapping_sub(self.ticks as u32));
        self.ticks
    }

    /// Wakes the tasks whose timers are due, and sets the alarm for the next.
    fn wake_and_set_alarm(&mut self) {
        loop {
            let now = self.now();
            let alarm = self.timers.next_expiration(now).min(now + LONGEST_SLEEP);
            TIMER0.cc(ALARM).write_value(alarm as u32);
            // If the count passed the alarm while that was being set, no interrupt would come.
            if self.now() < alarm {
                return;
            }
        }
    }
}
