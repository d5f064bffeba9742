//! How a server describes itself, in answer to `initialize` or `server/discover`.

use super::job::{Extras, SERVER_INFO_OPENING, Scene};
use crate::json::Writer;
use crate::mcp::Revision;

/// Writes the result of `initialize` or, in a stateless revision, of `server/discover`.
pub(super) fn render<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    let (service, revision) = (scene.desk.service, scene.job().revision);
    scene.put_result_head(json);
    if revision.is_stateless() {
        json.put(br#""supportedVersions":"#);
        scene.desk.session.offered().put_stateless(json);
        json.put_member(SERVER_INFO_OPENING);
    } else {
        json.put(br#""protocolVersion":"#);
        json.put_quoted(revision.name());
        json.put_key("serverInfo");
    }
    service.label.put_opening(json, 3 + u8::from(revision.is_stateless()));
    scene.put_version(json);
    if revision.is_stateless() {
        json.put_closing();
    }
    json.put_opening(br#","capabilities":{"#);
    for offer in service.offers.iter().flatten().filter(|offer| revision >= offer.declared_since) {
        json.put_key(offer.key);
        json.put(if scene.desk.watchers.hooks.is_some() { offer.news } else { b"{}" });
    }
    json.put_optional("experimental", service.experimental, 3);
    if revision >= Revision::V2026_07_28 {
        json.put_optional("extensions", service.extensions, 3);
    }
    json.put_closing();
    json.put_unless_empty("instructions", service.instructions);
    scene.put_result_tail(json, Extras::CACHED & !Extras::META);
}
