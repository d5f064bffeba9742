//! Listing and getting prompts.

use super::table::*;

structs! {
    /// A prompt, as a server lists it.
    struct Prompt in ALL {
        name "name": text, ALL;
    } optional {
        title "title": text, SINCE_2025_06;
        description "description": text, ALL;
        arguments "arguments": [PromptArgument], ALL;
        icons "icons": [Icon], SINCE_2025_11;
        meta "_meta": object, SINCE_2025_06;
    };

    /// An argument that a prompt takes.
    const PromptArgument in ALL {
        name "name": str, ALL;
    } optional {
        title "title": str, SINCE_2025_06;
        description "description": str, ALL;
        required "required": bool, ALL;
    };

    /// The result of `prompts/list`: one page.
    struct ListPromptsResult in ALL {
        prompts "prompts": [Prompt], ALL;
    } optional {
        next_cursor "nextCursor": text, ALL;
        meta "_meta": ResultMeta, ALL;
    } default {
        result_type "resultType": (enum ResultType), STATELESS.or(Absence::Complete);
        ttl_ms "ttlMs": u64, STATELESS.or(Absence::Zero);
        cache_scope "cacheScope": (enum CacheScope), STATELESS.or(Absence::Private);
    };

    /// The params of `prompts/get`.
    struct GetPromptParams in ALL {
        name "name": text, ALL;
    } optional {
        input_responses "inputResponses": {InputResponse}, STATELESS;
        request_state "requestState": text, STATELESS;
        meta "_meta": RequestMeta, ALL.by_session();
    } default {
        arguments "arguments": {str}, ALL.or(Absence::Empty);
    };

    /// The result of `prompts/get`.
    struct GetPromptResult in ALL {
        messages "messages": [PromptMessage], ALL;
    } optional {
        description "description": text, ALL;
        meta "_meta": ResultMeta, ALL;
    } default {
        result_type "resultType": (enum ResultType), STATELESS.or(Absence::Complete);
    };

    /// One message of a prompt.
    struct PromptMessage in ALL {
        role "role": (enum Role), ALL;
        content "content": (union ContentBlock), ALL;
    };
}
