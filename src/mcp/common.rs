//! What many methods share: `_meta`, empty params and results, icons and annotations.

use super::table::*;

enums! {
    /// A side of a conversation.
    Role { User "user", Assistant "assistant" }
    /// The background that an icon is drawn for.
    Theme { Light "light", Dark "dark" }
    /// Who may share a cached result.
    CacheScope { Private "private", Public "public" }
    /// Whether a result is final, or an [`InputRequiredResult`](super::InputRequiredResult).
    ResultType { Complete "complete", InputRequired "input_required" }
}

structs! {
    /// The `_meta` of a client's request. A session adds the stateless members itself.
    struct RequestMeta in ALL {} optional {
        progress_token "progressToken": id, ALL;
        protocol_version "io.modelcontextprotocol/protocolVersion": text, STATELESS.by_session();
        client_capabilities "io.modelcontextprotocol/clientCapabilities": ClientCapabilities,
            STATELESS.by_session();
        client_info "io.modelcontextprotocol/clientInfo": Implementation, STATELESS;
        log_level "io.modelcontextprotocol/logLevel": level, STATELESS;
    };

    /// The `_meta` of a server's request.
    struct ServerRequestMeta in ALL {} optional {
        progress_token "progressToken": id, LEGACY;
    };

    /// The `_meta` of a notification.
    struct NotificationMeta in ALL {} optional {
        subscription_id "io.modelcontextprotocol/subscriptionId": id, STATELESS;
    };

    /// The `_meta` of a server's result.
    struct ResultMeta in ALL {} optional {
        server_info "io.modelcontextprotocol/serverInfo": Implementation, STATELESS;
    };

    /// The params of `ping` and `server/discover`.
    struct RequestParams in ALL {} optional {
        meta "_meta": RequestMeta, ALL.by_session();
    };

    /// The params of the five methods that list.
    struct PaginatedParams in ALL {} optional {
        /// The `nextCursor` of the page before.
        cursor "cursor": text, ALL;
        meta "_meta": RequestMeta, ALL.by_session();
    };

    /// The params of `notifications/initialized` and of each `list_changed`.
    struct NotificationParams in ALL {} optional {
        meta "_meta": NotificationMeta, ALL;
    };

    /// A result that says only that the request succeeded; also what all results have in common.
    struct EmptyResult in ALL {} optional {
        meta "_meta": ResultMeta, ALL;
    } default {
        result_type "resultType": (enum ResultType), STATELESS.or(Absence::Complete);
    };

    /// An image that stands for a program, tool, resource or prompt.
    const Icon in ALL {
        /// An HTTP or `data:` URI.
        src "src": str, ALL;
    } optional {
        mime_type "mimeType": str, ALL;
        /// Each is like `48x48`, or `any`.
        sizes "sizes": [str], ALL;
        theme "theme": (enum Theme), ALL;
    };

    /// Hints on how a client should use a resource or a piece of content.
    const Annotations in ALL {} optional {
        audience "audience": [(enum Role)], ALL;
        /// From 0, dispensable, to 1, essential.
        priority "priority": fraction, ALL;
        /// In ISO 8601.
        last_modified "lastModified": str, SINCE_2025_06;
    };
}
