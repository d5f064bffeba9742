//! How long to wait for a reply.
//!
//! A short wait, fitted to the server's usual speed, is enough to suspect a hang. Only a full wait
//! confirms one, and its clock runs as much slower as the machine is busy.

use std::collections::HashMap;
use std::time::{Duration, Instant};

/// The least wait before a silence is suspected.
const LEAST: Duration = Duration::from_millis(60);
/// A full wait is stretched by this factor at most.
const MOST_LOAD: f64 = 20.0;

#[derive(Debug, Default)]
pub struct Patience {
    /// What `--timeout` gave.
    limit: Duration,
    /// The slowest recent reply to anything but a tool call.
    usual: Duration,
    /// The slowest reply of each tool.
    tools: HashMap<String, Duration>,
    /// The slowest first reply of a connection, which includes the start of a child.
    start: Duration,
    /// The time that each byte of a long line took, when last measured.
    per_byte: Duration,
}

impl Patience {
    pub fn new(limit: Duration) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn learn(&mut self, tool: Option<String>, delay: Duration) {
        let slowest = match tool {
            Some(tool) => self.tools.entry(tool).or_default(),
            None => &mut self.usual,
        };
        *slowest = delay.max(slowest.mul_f64(0.99));
    }

    pub fn learn_start(&mut self, delay: Duration) {
        self.start = self.start.max(delay);
    }

    pub fn learn_intake(&mut self, length: usize, delay: Duration) {
        self.per_byte = delay / u32::try_from(length).unwrap_or(u32::MAX).max(1);
    }

    /// How long the server is expected to take over `length` bytes.
    pub fn intake(&self, length: usize) -> Duration {
        self.per_byte.max(Duration::from_nanos(100)).mul_f64(length as f64)
    }

    fn slowest<'t>(&self, tools: impl Iterator<Item = &'t str>) -> Duration {
        tools.filter_map(|tool| self.tools.get(tool)).sum::<Duration>() + self.usual
    }

    /// The wait after which a silence is suspected, while these tools are being called.
    pub fn short<'t>(&self, tools: impl Iterator<Item = &'t str>) -> Duration {
        (LEAST + 2 * self.slowest(tools)).min(self.limit)
    }

    /// The wait that confirms it.
    pub fn full<'t>(&self, tools: impl Iterator<Item = &'t str>) -> Duration {
        (3 * self.slowest(tools)).clamp(self.limit, 3 * self.limit)
    }

    /// The wait for the first reply of a connection.
    pub fn first(&self) -> Duration {
        if self.start.is_zero() { 5 * self.limit } else { self.limit + 3 * self.start }
    }

    /// The same, where silence is an ordinary answer.
    pub fn first_if_any(&self) -> Duration {
        self.limit.min(Duration::from_secs(1)) + 2 * self.start
    }
}

/// Counts the time in which a server could have run.
pub struct Clock {
    counted: Duration,
    last: Instant,
    heeds_load: bool,
}

impl Clock {
    /// The longest time between two readings. Of a longer one, the machine was asleep for the rest.
    pub const TICK: Duration = Duration::from_millis(100);

    pub fn start(heeds_load: bool) -> Self {
        Self { counted: Duration::ZERO, last: Instant::now(), heeds_load }
    }

    pub fn read(&mut self) -> Duration {
        if !self.heeds_load || self.last.elapsed() >= Self::TICK {
            let share = if self.heeds_load { processor_share() } else { 1.0 };
            self.counted += self.last.elapsed().min(2 * Self::TICK).mul_f64(share);
            self.last = Instant::now();
        }
        self.counted
    }
}

/// The share of a processor that a busy thread gets just now. It is measured by being one for a
/// moment, since systems report their load in different ways, and none includes a container's quota.
fn processor_share() -> f64 {
    const SAMPLE: Duration = Duration::from_millis(15);
    const INTERRUPTION: Duration = Duration::from_micros(500);
    let (start, mut running) = (Instant::now(), Duration::ZERO);
    let mut last = start;
    while running < SAMPLE {
        let now = Instant::now();
        running += (now - last).min(INTERRUPTION);
        last = now;
    }
    running.div_duration_f64(last - start).max(1.0 / MOST_LOAD)
}
