//! The kinds of content in tool results, prompts and sampling.

use super::table::*;

unions! {
    /// One piece of a tool's result or of a prompt.
    ContentBlock(kind = "type") {
        Text(TextContent) if is(kind, "text")?;
        Image(ImageContent) if is(kind, "image")?;
        Audio(AudioContent) if is(kind, "audio")?;
        ResourceLink(ResourceLink) if is(kind, "resource_link")?;
        Resource(EmbeddedResource) if is(kind, "resource")?;
    }
}

structs! {
    /// Text.
    struct TextContent in ALL ("type" = "text") {
        text "text": text, ALL;
    } optional {
        annotations "annotations": Annotations, ALL;
        meta "_meta": object, SINCE_2025_06;
    };

    /// An image.
    struct ImageContent in ALL ("type" = "image") {
        mime_type "mimeType": text, ALL;
        /// In base64.
        data "data": text, ALL;
    } optional {
        annotations "annotations": Annotations, ALL;
        meta "_meta": object, SINCE_2025_06;
    };

    /// Sound, from 2025-03-26.
    struct AudioContent in SINCE_2025_03 ("type" = "audio") {
        mime_type "mimeType": text, ALL;
        /// In base64.
        data "data": text, ALL;
    } optional {
        annotations "annotations": Annotations, ALL;
        meta "_meta": object, SINCE_2025_06;
    };

    /// A resource that the client may go on to read, from 2025-06-18.
    struct ResourceLink in SINCE_2025_06 ("type" = "resource_link") {
        uri "uri": text, ALL;
        name "name": text, ALL;
    } optional {
        title "title": text, ALL;
        description "description": text, ALL;
        mime_type "mimeType": text, ALL;
        /// In bytes, before any base64.
        size "size": u64, ALL;
        icons "icons": [Icon], SINCE_2025_11;
        annotations "annotations": Annotations, ALL;
        meta "_meta": object, ALL;
    };

    /// A resource with its contents.
    struct EmbeddedResource in ALL ("type" = "resource") {
        resource "resource": (union ResourceContents), ALL;
    } optional {
        annotations "annotations": Annotations, ALL;
        meta "_meta": object, SINCE_2025_06;
    };
}
