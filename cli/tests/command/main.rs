//! The command as a user runs it, against scripted servers.

mod calls;
mod decode;
mod listings;
mod long_lines;
mod script;
#[cfg(unix)]
mod unix;
