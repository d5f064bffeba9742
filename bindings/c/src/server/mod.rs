//! A whole server. Each file uses only those above it in the list below.
//!
//! Each optional feature has a function of its own, which alone refers to that feature's code.

// The order of the files is that of the header, so rustfmt must not sort them.
mod params;

mod types;

mod record;

mod entries;

mod callbacks;

mod app;

mod handler;

mod tables;

mod messages;

mod engine;

mod setup;

mod check;

mod call;

mod reply;

mod structured;

mod deferred;

mod notices;

pub use self::app::{MCPLINE_SERVER_UNITS, mcpline_server};
pub use self::{call::*, callbacks::*, check::*, deferred::*, engine::*, entries::*, notices::*};
pub use self::{messages::*, params::*, record::*, reply::*, setup::*, structured::*, types::*};
