//! Why a message was not served, in words or as the server's own error.

use std::io;
use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::LOCATION;
use hyper::{Response, StatusCode};
use mcpline::rpc::{Message, OwnedMessage};
use tokio::time;

use crate::json::abridged;
use crate::terminal::escape;

/// How long the body of a refusal may take.
const PATIENCE: Duration = Duration::from_secs(1);

pub enum Setback {
    /// The server refused it with this status and this JSON-RPC error.
    Refused(StatusCode, OwnedMessage),
    /// With the status, if there was an answer.
    Failed(Option<StatusCode>, String),
    SessionEnded,
}

impl From<io::Error> for Setback {
    fn from(error: io::Error) -> Self {
        Self::failed(error)
    }
}

impl Setback {
    pub fn failed(reason: impl ToString) -> Self {
        Self::Failed(None, reason.to_string())
    }

    /// Explains a status that is no success.
    pub async fn of(response: Response<Incoming>) -> Self {
        let (head, body) = response.into_parts();
        let body = time::timeout(PATIENCE, Limited::new(body, 64 << 10).collect()).await;
        let body = body.ok().and_then(Result::ok).map(|it| it.to_bytes()).unwrap_or_default();
        let status = head.status;
        let detail = match (status.as_u16(), Message::parse(&body), head.headers.get(LOCATION)) {
            (400 | 404 | 422 | 500.., Ok(error @ Message::Error(_)), _) => {
                return Self::Refused(status, error.into());
            }
            (401, ..) => "give a token with --header 'Authorization: Bearer TOKEN'".into(),
            (300..400, _, Some(to)) => format!("not following it to {}", escape(to.as_bytes())),
            (_, Ok(Message::Error(error)), _) => error.message().unwrap_or_default().to_string(),
            (404 | 405, ..) => "is this the URL of a Streamable HTTP endpoint?".into(),
            _ => String::from_utf8_lossy(body.trim_ascii()).into(),
        };
        let colon = if detail.is_empty() { "" } else { ": " };
        Self::Failed(Some(status), format!("HTTP {status}{colon}{}", abridged(&detail, 400)))
    }

    pub fn is_bad_request(&self) -> bool {
        let (Self::Refused(status, _) | Self::Failed(Some(status), _)) = self else { return false };
        *status == StatusCode::BAD_REQUEST
    }

    pub fn has_code(&self, code: i64) -> bool {
        let Self::Refused(_, error) = self else { return false };
        matches!(error.get(), Message::Error(error) if error.code() == code)
    }
}
