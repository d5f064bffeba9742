//! Listing and reading resources.

use super::table::*;

unions! {
    /// What a resource holds.
    ResourceContents(text = "text", blob = "blob") {
        Text(TextResourceContents) if has(text);
        Blob(BlobResourceContents) if has(blob);
    }
}

structs! {
    /// A resource, as a server lists it.
    struct Resource in ALL {
        uri "uri": text, ALL;
        name "name": text, ALL;
    } optional {
        title "title": text, SINCE_2025_06;
        description "description": text, ALL;
        mime_type "mimeType": text, ALL;
        /// In bytes, before any base64.
        size "size": u64, ALL;
        icons "icons": [Icon], SINCE_2025_11;
        annotations "annotations": Annotations, ALL;
        meta "_meta": object, SINCE_2025_06;
    };

    /// A family of resources, as a server lists it.
    struct ResourceTemplate in ALL {
        /// As in RFC 6570.
        uri_template "uriTemplate": text, ALL;
        name "name": text, ALL;
    } optional {
        title "title": text, SINCE_2025_06;
        description "description": text, ALL;
        mime_type "mimeType": text, ALL;
        icons "icons": [Icon], SINCE_2025_11;
        annotations "annotations": Annotations, ALL;
        meta "_meta": object, SINCE_2025_06;
    };

    /// The result of `resources/list`: one page.
    struct ListResourcesResult in ALL {
        resources "resources": [Resource], ALL;
    } optional {
        next_cursor "nextCursor": text, ALL;
        meta "_meta": ResultMeta, ALL;
    } default {
        result_type "resultType": (enum ResultType), STATELESS.or(Absence::Complete);
        ttl_ms "ttlMs": u64, STATELESS.or(Absence::Zero);
        cache_scope "cacheScope": (enum CacheScope), STATELESS.or(Absence::Private);
    };

    /// The result of `resources/templates/list`: one page.
    struct ListResourceTemplatesResult in ALL {
        resource_templates "resourceTemplates": [ResourceTemplate], ALL;
    } optional {
        next_cursor "nextCursor": text, ALL;
        meta "_meta": ResultMeta, ALL;
    } default {
        result_type "resultType": (enum ResultType), STATELESS.or(Absence::Complete);
        ttl_ms "ttlMs": u64, STATELESS.or(Absence::Zero);
        cache_scope "cacheScope": (enum CacheScope), STATELESS.or(Absence::Private);
    };

    /// The params of `resources/read`.
    struct ReadResourceParams in ALL {
        uri "uri": text, ALL;
    } optional {
        input_responses "inputResponses": {InputResponse}, STATELESS;
        request_state "requestState": text, STATELESS;
        meta "_meta": RequestMeta, ALL.by_session();
    };

    /// The result of `resources/read`.
    struct ReadResourceResult in ALL {
        contents "contents": [ResourceContents], ALL;
    } optional {
        meta "_meta": ResultMeta, ALL;
    } default {
        result_type "resultType": (enum ResultType), STATELESS.or(Absence::Complete);
        ttl_ms "ttlMs": u64, STATELESS.or(Absence::Zero);
        cache_scope "cacheScope": (enum CacheScope), STATELESS.or(Absence::Private);
    };

    /// The contents of a resource that is text.
    struct TextResourceContents in ALL {
        uri "uri": text, ALL;
        text "text": text, ALL;
    } optional {
        mime_type "mimeType": text, ALL;
        meta "_meta": object, SINCE_2025_06;
    };

    /// The contents of a resource that is bytes.
    struct BlobResourceContents in ALL {
        uri "uri": text, ALL;
        /// In base64.
        blob "blob": text, ALL;
    } optional {
        mime_type "mimeType": text, ALL;
        meta "_meta": object, SINCE_2025_06;
    };
}
