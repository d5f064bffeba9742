//! Times contenders in turn, and keeps the best pass of each: other work on the machine can only
//! slow a pass down.

use std::time::{Duration, Instant};

type Pass<'a> = Box<dyn FnMut() + 'a>;

/// Contenders that all do the same work.
#[derive(Default)]
pub struct Race<'a> {
    entries: Vec<(&'static str, Pass<'a>)>,
}

/// Each contender's best time, in seconds.
pub struct Times(Vec<(&'static str, f64)>);

impl<'a> Race<'a> {
    pub fn enter(&mut self, name: &'static str, pass: impl FnMut() + 'a) {
        self.entries.push((name, Box::new(pass)));
    }

    /// Runs the race, and prints each contender's speed, given that a pass does `amount` of `unit`.
    pub fn run(mut self, title: &str, amount: f64, unit: &str) -> Times {
        let seconds = std::env::var("MCPLINE_SECONDS").map_or(Ok(2.0), |it| it.parse());
        let end = Instant::now() + Duration::from_secs_f64(seconds.expect("MCPLINE_SECONDS"));
        let mut times: Vec<_> = self.entries.iter().map(|(name, _)| (*name, f64::MAX)).collect();
        let mut rounds = 0;
        while rounds < 5 || Instant::now() < end {
            for ((_, pass), (_, best)) in self.entries.iter_mut().zip(&mut times) {
                let start = Instant::now();
                pass();
                *best = best.min(start.elapsed().as_secs_f64());
            }
            rounds += 1;
        }
        println!("\n{title}, best of {rounds}");
        for (name, best) in &times {
            println!("  {name:<26}{:>10.0} {unit}/s", amount / best);
        }
        Times(times)
    }
}

impl Times {
    /// The speed of `ours` over that of `other`, if both ran.
    pub fn speed_over(&self, ours: &str, other: &str) -> Option<f64> {
        let best = |wanted| self.0.iter().find(|(name, _)| *name == wanted).map(|(_, time)| *time);
        Some(best(other)? / best(ours)?)
    }

    /// Prints the speed of `ours` over that of the fastest of `others` that ran.
    pub fn ratio(&self, measure: &str, subject: &str, ours: &str, others: &[&str]) {
        let best = |names: &[&str]| {
            let times = self.0.iter().filter(|(name, _)| names.contains(name));
            times.map(|(_, time)| *time).reduce(f64::min).expect("a contender of that name")
        };
        println!("ratio {measure} {subject} {:.2}", best(others) / best(&[ours]));
    }
}
