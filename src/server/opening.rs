//! What every server answers: `initialize`, `server/discover` and `ping`.

use super::job::{Extras, SERVER_INFO_OPENING, Scene};
use super::turn::{Routed, Turn};
use crate::json::{Writer, from_fn};
use crate::mcp::{Method, Revision};
use crate::session::Capabilities;

pub(super) fn route<S>(turn: &mut Turn<'_, '_, S>) -> Routed {
    if turn.is(Method::Ping) {
        turn.desk.job.answer_empty();
    } else if turn.is(Method::Discover) {
        turn.desk.job.start(render);
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Writes the result of `initialize` or, in a stateless revision, of `server/discover`.
pub(super) fn render<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    let (service, revision) = (scene.desk.service, scene.job().revision);
    let info = from_fn(|json| {
        service.label.begin(json);
        json.member("version", service.version).end();
    });
    let capabilities = from_fn(|json| {
        declared(scene).write_members(json.begin_object());
        json.optional("experimental", service.experimental);
        json.optional(
            "extensions",
            service.extensions.filter(|_| revision >= Revision::V2026_07_28),
        )
        .end();
    });
    scene.put_result_head(json);
    if revision.is_stateless() {
        json.put(br#""supportedVersions":"#);
        scene.desk.session.offered().put_stateless(json);
        json.put(SERVER_INFO_OPENING);
        json.put_value(&info, 3);
        json.put(b"}");
    } else {
        json.put(br#""protocolVersion":"#);
        json.put_quoted(revision.name());
        json.put(br#","serverInfo":"#);
        json.put_value(&info, 2);
    }
    json.put(br#","capabilities":"#);
    json.put_value(&capabilities, 2);
    if !service.instructions.is_empty() {
        json.put(br#","instructions":"#);
        json.put_quoted(service.instructions);
    }
    scene.put_result_tail(json, Extras::CACHED & !Extras::META, true);
}

/// What the service offers and, if the server can have subscribers, the news that goes with it.
fn declared<S>(scene: &Scene<'_, '_, S>) -> Capabilities {
    const NEWS: [(Capabilities, Capabilities); 3] = [
        (Capabilities::TOOLS, Capabilities::TOOLS_LIST_CHANGED),
        (Capabilities::PROMPTS, Capabilities::PROMPTS_LIST_CHANGED),
        (
            Capabilities::RESOURCES,
            Capabilities::RESOURCES_LIST_CHANGED.with(Capabilities::RESOURCES_SUBSCRIBE),
        ),
    ];
    let offered = scene.desk.service.capabilities;
    NEWS.into_iter()
        .filter(|(feature, _)| scene.desk.watchers.route.is_some() && offered.contains(*feature))
        .fold(offered, |declared, (_, news)| declared | news)
}
