//! Listing and calling tools.

use super::Revisions;
use super::table::*;

const INPUT_SCHEMA: Type = Type::Schema(Revisions::ALL);
const OUTPUT_SCHEMA: Type = Type::Schema(Revisions::LEGACY);

structs! {
    /// A tool, as a server lists it.
    struct Tool in ALL {
        name "name": text, ALL;
        /// A JSON Schema whose `type` is `object`.
        input_schema "inputSchema": (object INPUT_SCHEMA), ALL;
    } optional {
        title "title": text, SINCE_2025_06;
        description "description": text, ALL;
        /// A JSON Schema of `structuredContent`. Before 2026-07-28 its `type` must be `object`.
        output_schema "outputSchema": (object OUTPUT_SCHEMA), SINCE_2025_06;
        annotations "annotations": ToolAnnotations, SINCE_2025_03;
        icons "icons": [Icon], SINCE_2025_11;
        execution "execution": ToolExecution, ONLY_2025_11;
        meta "_meta": object, SINCE_2025_06;
    };

    /// What a server claims of a tool's behaviour. A client need not believe it.
    const ToolAnnotations in ALL {} optional {
        title "title": str, ALL;
        /// Absent means false.
        read_only_hint "readOnlyHint": bool, ALL;
        /// Absent means true.
        destructive_hint "destructiveHint": bool, ALL;
        /// Absent means false.
        idempotent_hint "idempotentHint": bool, ALL;
        /// Absent means true.
        open_world_hint "openWorldHint": bool, ALL;
    };

    /// The result of `tools/list`: one page.
    struct ListToolsResult in ALL {
        tools "tools": [Tool], ALL;
    } optional {
        next_cursor "nextCursor": text, ALL;
        meta "_meta": ResultMeta, ALL;
    } default {
        result_type "resultType": (enum ResultType), STATELESS.or(Absence::Complete);
        ttl_ms "ttlMs": u64, STATELESS.or(Absence::Zero);
        cache_scope "cacheScope": (enum CacheScope), STATELESS.or(Absence::Private);
    };

    /// The params of `tools/call`.
    struct CallToolParams in ALL {
        name "name": text, ALL;
    } optional {
        input_responses "inputResponses": {InputResponse}, STATELESS;
        request_state "requestState": text, STATELESS;
        task "task": TaskMetadata, ONLY_2025_11;
        meta "_meta": RequestMeta, ALL.by_session();
    } default {
        arguments "arguments": object, ALL.or(Absence::Empty);
    };

    /// The result of `tools/call`.
    struct CallToolResult in ALL {
        content "content": [ContentBlock], ALL;
    } optional {
        /// An object or, from 2026-07-28, any JSON.
        structured_content "structuredContent": structured, SINCE_2025_06;
        /// Absent means false.
        is_error "isError": bool, ALL;
        meta "_meta": ResultMeta, ALL;
    } default {
        result_type "resultType": (enum ResultType), STATELESS.or(Absence::Complete);
    };
}
