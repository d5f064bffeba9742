//! How a server describes itself, in answer to `initialize` or `server/discover`.

use super::job::{Extras, SERVER_INFO_OPENING, Scene};
use crate::json::Writer;
use crate::mcp::Revision;
use crate::session::Capabilities;

/// Writes the result of `initialize` or, in a stateless revision, of `server/discover`.
pub(super) fn render<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    let (service, revision) = (scene.desk.service, scene.job().revision);
    scene.put_result_head(json);
    if revision.is_stateless() {
        json.put(br#""supportedVersions":"#);
        scene.desk.session.offered().put_stateless(json);
        json.put(SERVER_INFO_OPENING);
    } else {
        json.put(br#""protocolVersion":"#);
        json.put_quoted(revision.name());
        json.put_key("serverInfo");
    }
    service.label.put_opening(json, 3 + u8::from(revision.is_stateless()));
    json.put_key("version");
    json.put_quoted(service.version);
    if revision.is_stateless() {
        json.put_closing();
    }
    json.put_opening(br#"},"capabilities":{"#);
    for (feature, key, news) in FEATURES {
        let is_known = *feature != Capabilities::COMPLETIONS || revision >= Revision::V2025_03_26;
        if is_known && service.capabilities.contains(*feature) {
            json.put_key(key);
            json.put(if scene.desk.watchers.hooks.is_some() { news } else { b"{}" });
        }
    }
    json.put_optional("experimental", service.experimental, 3);
    if revision >= Revision::V2026_07_28 {
        json.put_optional("extensions", service.extensions, 3);
    }
    json.put_closing();
    json.put_unless_empty("instructions", service.instructions);
    scene.put_result_tail(json, Extras::CACHED & !Extras::META, true);
}

/// What a service can offer, its key, and its value if the server can have subscribers.
const FEATURES: &[(Capabilities, &str, &[u8])] = &[
    (Capabilities::TOOLS, "tools", br#"{"listChanged":true}"#),
    (Capabilities::RESOURCES, "resources", br#"{"subscribe":true,"listChanged":true}"#),
    (Capabilities::PROMPTS, "prompts", br#"{"listChanged":true}"#),
    (Capabilities::LOGGING, "logging", b"{}"),
    (Capabilities::COMPLETIONS, "completions", b"{}"),
];
