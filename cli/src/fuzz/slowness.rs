//! Tells a tool that was asked to take long, such as `sleep(ms)`, from one that never answers.
//!
//! Both are silent for a huge argument. But with smaller ones, a faulty tool answers at once or not
//! at all, while a slow one answers later the larger the argument is.

use std::time::{Duration, Instant};

use mcpline::mcp::Method;
use serde_json::Value;

use super::capture::Capture;
use crate::exit::Result;
use crate::probe::Server;
use crate::probe::era::Era;
use crate::probe::session::{Session, Step, Wait};

/// A reply that takes this long was not merely held up by the link or the scheduler.
const NOTICEABLE: Duration = Duration::from_millis(200);
/// A call that shrinking has left with more large numbers than this is not about one of them.
const MOST_NUMBERS: usize = 4;
/// The most time that is spent on one argument.
const MOST_TIME: Duration = Duration::from_secs(20);

/// The argument of the capture's last call with which that tool's time grows, if there is one.
pub fn slowing_argument(server: &Server, era: &Era, capture: &Capture) -> Result<Option<String>> {
    let Some((last, earlier)) = capture.lines.split_last() else { return Ok(None) };
    let call: Value = serde_json::from_slice(last).unwrap_or_default();
    let mut numbers = Vec::new();
    if call["method"] == Method::CallTool.name() {
        find_large_numbers(&call["params"]["arguments"], String::new(), &mut numbers);
    }
    for (place, number) in numbers.into_iter().take(MOST_NUMBERS) {
        let mut session = Session::new(server, era, Wait::Full)?;
        let earlier = Capture { lines: earlier.to_vec(), ..*capture };
        earlier.play(&mut session, 0, Duration::ZERO, |_| false)?;
        let mut time_with = |value: u64| {
            let mut call = call.clone();
            if let Some(argument) = call["params"]["arguments"].pointer_mut(&place) {
                *argument = value.into();
            }
            time_of(&call, &mut session)
        };
        if grows(number, &mut time_with)? {
            return Ok(Some(place.trim_start_matches('/').into()));
        }
    }
    Ok(None)
}

/// Adds the JSON pointer and the value of each number above 1.
fn find_large_numbers(value: &Value, place: String, found: &mut Vec<(String, f64)>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        let key = key.replace('~', "~0").replace('/', "~1");
        find_large_numbers(member, format!("{place}/{key}"), found);
    }
    found.extend(value.as_f64().filter(|&it| it > 1.0).map(|number| (place, number)));
}

/// How long the reply took, if a sound one came.
fn time_of(call: &Value, session: &mut Session<'_>) -> Result<Option<Duration>> {
    if session.is_over() {
        return Ok(None);
    }
    session.forget();
    let start = Instant::now();
    let alarms = session.play(&Step::of(call.to_string().into()))?;
    Ok(alarms.is_empty().then(|| start.elapsed()))
}

/// Doubles the argument from 1 towards `limit`. One late reply could be chance, so the next must be
/// clearly later still.
fn grows(limit: f64, time_with: &mut dyn FnMut(u64) -> Result<Option<Duration>>) -> Result<bool> {
    let (start, mut previous) = (Instant::now(), Duration::ZERO);
    for value in (0..63).map(|power| 1_u64 << power).take_while(|&it| it as f64 <= limit) {
        let Some(time) = time_with(value)?.filter(|_| start.elapsed() < MOST_TIME) else { break };
        if previous >= NOTICEABLE && time >= previous.mul_f64(1.4) {
            return Ok(true);
        }
        previous = time;
    }
    Ok(false)
}
