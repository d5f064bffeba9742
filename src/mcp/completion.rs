//! Completing the arguments of prompts and resource templates.

use super::table::*;

unions! {
    /// What has the argument that is to be completed.
    Reference(kind = "type") {
        Prompt(PromptReference) if is(kind, "ref/prompt")?;
        ResourceTemplate(ResourceTemplateReference) if is(kind, "ref/resource")?;
    }
}

structs! {
    /// Names a prompt.
    struct PromptReference in ALL ("type" = "ref/prompt") {
        name "name": text, ALL;
    } optional {
        title "title": text, SINCE_2025_06;
    };

    /// Names a resource template.
    struct ResourceTemplateReference in ALL ("type" = "ref/resource") {
        uri "uri": text, ALL;
    };

    /// The params of `completion/complete`.
    struct CompleteParams in ALL {
        reference "ref": (union Reference), ALL;
        argument "argument": CompleteArgument, ALL;
    } optional {
        context "context": CompleteContext, SINCE_2025_06;
        meta "_meta": RequestMeta, ALL.by_session();
    };

    /// An argument, and as much of its value as has been typed.
    struct CompleteArgument in ALL {
        name "name": text, ALL;
        value "value": text, ALL;
    };

    /// The arguments that already have their values.
    struct CompleteContext in ALL {} optional {
        arguments "arguments": {str}, ALL;
    };

    /// The result of `completion/complete`.
    struct CompleteResult in ALL {
        completion "completion": Completion, ALL;
    } optional {
        meta "_meta": ResultMeta, ALL;
    } default {
        result_type "resultType": (enum ResultType), STATELESS.or(Absence::Complete);
    };

    /// At most 100 suggestions, and whether there are more.
    struct Completion in ALL {
        values "values": [str; 100], ALL;
    } optional {
        total "total": u64, ALL;
        has_more "hasMore": bool, ALL;
    };
}
