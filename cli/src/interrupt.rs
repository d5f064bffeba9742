//! Ctrl-C, and the signals that ask a program to end.
//!
//! The first one is a request, which a command notices and answers by cancelling its call and
//! closing its link. A second one, or a command that is stuck, ends the process and its children.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{process, thread};

use crate::exit::{Failure, Result};
use crate::link;

/// Longer than an orderly shutdown of a child can take.
const PATIENCE: Duration = Duration::from_secs(6);

static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// Starts to catch the signals. Call it once, before a child is started.
pub fn watch() -> Result {
    ctrlc::set_handler(|| {
        if IS_REQUESTED.swap(true, Ordering::Relaxed) {
            abandon();
        }
        thread::spawn(|| {
            thread::sleep(PATIENCE);
            abandon();
        });
    })
    .map_err(|error| Failure::protocol(format_args!("cannot catch Ctrl-C: {error}")))
}

/// Whether the user has asked the command to end.
pub fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::Relaxed)
}

fn abandon() -> ! {
    link::kill_children();
    process::exit(Failure::Interrupted.status().into())
}
