//! The client: its state machine against scripted servers, and its loops.

mod asks;
mod blocking;
mod calls;
mod embedded;
mod lifecycle;
mod owned;
mod params;
mod quirks;
mod results;
mod rig;
mod scripted;
mod serial;
