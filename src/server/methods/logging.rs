//! `logging/setLevel`.

use super::{Dispatch, Feature, Route, lifecycle};
use crate::json::{self, Field};
use crate::mcp::{LogLevel, Method};
use crate::server::output::Form;

pub(in crate::server) const FEATURE: &Feature =
    &Feature::new(&[Route::new(Method::SetLevel, set_level)], &Form::RESULT);

fn set_level(dispatch: &mut Dispatch<'_, '_, '_>) {
    // A level that is no string at all gets the plainer error.
    dispatch.read(const { &Field::required("level", json::Form::STRING) });
    let level = dispatch.read(const { &Field::required("level", json::Form::LOG_LEVEL) });
    if let Some(level) = LogLevel::spelt(level) {
        dispatch.state.session.terms.log_level = Some(level);
        dispatch.message.start(lifecycle::EMPTY);
    }
}
