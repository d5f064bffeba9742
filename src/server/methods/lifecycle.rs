//! `initialize`, `server/discover` and `ping`, which every server answers.

use super::Route;
use crate::mcp::Method;
use crate::server::output::Part;
use crate::session::{DISCOVER_RESULT, EMPTY_RESULT, INITIALIZE_RESULT};

pub(super) const EMPTY: &Part = &Part::fixed(EMPTY_RESULT);
const DISCOVERY: &Part = &Part::fixed(DISCOVER_RESULT);

/// The answer to an `initialize`. The session recognises that request, so it has no route.
pub(in crate::server) const GREETING: &Part = &Part::fixed(INITIALIZE_RESULT);

pub(in crate::server) const ROUTES: &[Route] = &[
    Route::new(Method::Ping, |dispatch| dispatch.message.start(EMPTY)),
    Route::new(Method::Discover, |dispatch| dispatch.message.start(DISCOVERY)),
];
