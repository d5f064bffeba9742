//! How a stateless server asks the client: a result that holds requests, and a retry that holds
//! their results.

use super::table::*;

unions! {
    /// A request inside an [`InputRequiredResult`](crate::mcp::InputRequiredResult).
    InputRequest(method = "method") {
        CreateMessage(CreateMessageRequest) if is(method, "sampling/createMessage")?;
        ListRoots(ListRootsRequest) if is(method, "roots/list")?;
        Elicit(ElicitRequest) if is(method, "elicitation/create")?;
    }

    /// The result of an [`InputRequest`](crate::mcp::InputRequest), known by its members.
    InputResponse(action = "action", roots = "roots", role = "role", model = "model") {
        Elicit(ElicitResult) if has(action);
        ListRoots(ListRootsResult) if has(roots);
        CreateMessage(CreateMessageResult) if has(role) || has(model);
    }
}

structs! {
    /// The result of `tools/call`, `prompts/get` or `resources/read` that asks for a retry with
    /// more input, from 2026-07-28. It has at least one of its requests and its state.
    struct InputRequiredResult in STATELESS ("resultType" = "input_required") {} optional {
        /// The retry gives each result under the key of its request.
        input_requests "inputRequests": {InputRequest}, ALL;
        /// The retry echoes it. A server must not trust what comes back.
        request_state "requestState": text, ALL;
        meta "_meta": ResultMeta, ALL;
    };

    /// Asks for a sample from the client's model.
    struct CreateMessageRequest in ALL ("method" = "sampling/createMessage") {
        params "params": CreateMessageParams, ALL;
    };

    /// Asks for the client's roots.
    struct ListRootsRequest in ALL ("method" = "roots/list") {} optional {
        params "params": ListRootsParams, ALL;
    };

    /// Asks the client's user.
    struct ElicitRequest in ALL ("method" = "elicitation/create") {
        params "params": (union ElicitParams), ALL;
    };
}
