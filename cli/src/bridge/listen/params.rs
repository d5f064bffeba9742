//! Checks `Mcp-Param-*` headers, for which the bridge must know the server's tools.

use std::rc::Rc;
use std::time::{Duration, Instant};

use mcpline::http::{self, Headers, Refusal};
use mcpline::rpc::Message;
use tokio::sync::Mutex;

use super::endpoint::start_call;
use super::session::OnlyLast;
use super::stream::{Backlog, Stream};
use crate::bridge::upstream::Upstream;
use crate::schemas::Schemas;

/// How old the list may be to let a call pass, and how old to refuse one or not know its tool.
const TRUSTED_FOR: Duration = Duration::from_secs(30);
const CERTAIN_FOR: Duration = Duration::from_secs(1);

/// The tools, and when they were listed. Calls that come meanwhile wait for the one listing.
#[derive(Default)]
pub struct ParamCheck(Mutex<Option<(Schemas, Instant)>>);

impl ParamCheck {
    pub async fn run(
        &self,
        upstream: &Rc<Upstream>,
        headers: &dyn Headers,
        call: &Message<'_>,
    ) -> Result<(), Refusal> {
        let judge = |schemas: &Schemas| Some(http::check_params(headers, call, schemas.of(call)?));
        let mut known = self.0.lock().await;
        if let Some((schemas, listed)) = &*known {
            let verdict = judge(schemas);
            if listed.elapsed() < if verdict == Some(Ok(())) { TRUSTED_FOR } else { CERTAIN_FOR } {
                return verdict.unwrap_or(Ok(()));
            }
        }
        let schemas = Schemas::fetch(async |request| {
            let Message::Request(request) = request.get() else { return None };
            let stream = Stream::new(None, 1, &Backlog::default());
            let sink = Rc::new(OnlyLast(Rc::clone(&stream)));
            start_call(upstream, request, &stream, sink).sole_message().await
        });
        let schemas = schemas.await;
        let verdict = judge(&schemas);
        // A list that could not be had says nothing about the next call.
        *known = (!schemas.is_empty()).then(|| (schemas, Instant::now()));
        // An unknown tool is for the server to refuse.
        verdict.unwrap_or(Ok(()))
    }
}
