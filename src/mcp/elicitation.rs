//! A server's request that the client ask its user, with a form or by a visit to a URL.

use super::table::*;
use crate::json::{Object, Value};

const ANSWERS: Type = Type::Map(&Type::Answer);

enums! {
    /// The `mode` that a request for a form may state.
    FormMode { Form "form" }
    /// What the user did.
    ElicitAction { Accept "accept", Decline "decline", Cancel "cancel" }
    /// What a string must look like.
    StringFormat { Email "email", Uri "uri", Date "date", DateTime "date-time" }
    /// Whether a number may have a fraction.
    NumberType { Number "number", Integer "integer" }
}

unions! {
    /// The params of `elicitation/create`.
    ElicitParams(mode = "mode") {
        Form(ElicitFormParams) if !has(mode) || is(mode, "form")?;
        Url(ElicitUrlParams) if is(mode, "url")?;
    }

    /// One field of a form.
    FieldSchema(kind = "type", values = "enum", options = "oneOf", items = "items") {
        Enum(EnumSchema) if is(kind, "string")? && has(values);
        TitledEnum(TitledEnumSchema) if is(kind, "string")? && has(options);
        String(StringSchema) if is(kind, "string")?;
        Number(NumberSchema) if is(kind, "number")? || is(kind, "integer")?;
        Boolean(BooleanSchema) if is(kind, "boolean")?;
        TitledMultiSelect(TitledMultiSelectSchema) if is(kind, "array")? && are_titled(items);
        MultiSelect(MultiSelectSchema) if is(kind, "array")?;
    }
}

fn are_titled(items: Option<Value<'_>>) -> bool {
    has(items.and_then(Object::of).and_then(|items| items.get("anyOf")))
}

structs! {
    /// Asks the user to fill in a form, from 2025-06-18.
    struct ElicitFormParams in SINCE_2025_06 {
        message "message": text, ALL;
        requested_schema "requestedSchema": FormSchema, ALL;
    } optional {
        mode "mode": (enum FormMode), SINCE_2025_11;
        task "task": TaskMetadata, ONLY_2025_11;
        meta "_meta": ServerRequestMeta, LEGACY;
    };

    /// Asks the user to visit a URL, from 2025-11-25.
    struct ElicitUrlParams in SINCE_2025_11 ("mode" = "url") {
        message "message": text, ALL;
        url "url": text, ALL;
    } optional {
        /// Required in 2025-11-25, and in no other revision.
        elicitation_id "elicitationId": text, ONLY_2025_11.required();
        task "task": TaskMetadata, ONLY_2025_11;
        meta "_meta": ServerRequestMeta, LEGACY;
    };

    /// The result of `elicitation/create`.
    struct ElicitResult in ALL {
        action "action": (enum ElicitAction), ALL;
    } optional {
        /// The fields of a form that was accepted.
        content "content": (object ANSWERS), ALL;
        meta "_meta": object, LEGACY;
    };

    /// The params of `notifications/elicitation/complete`.
    struct ElicitationCompleteParams in ALL {
        elicitation_id "elicitationId": text, ALL;
    } optional {
        meta "_meta": NotificationMeta, ALL;
    };

    /// The `data` of a [`URL_ELICITATION_REQUIRED`](crate::rpc::code::URL_ELICITATION_REQUIRED)
    /// error.
    struct UrlElicitationData in ALL {
        elicitations "elicitations": [ElicitUrlParams], ALL;
    };

    /// The fields of a form.
    struct FormSchema in ALL ("type" = "object") {
        properties "properties": {FieldSchema}, ALL;
    } optional {
        required "required": [str], ALL;
        dialect "$schema": text, SINCE_2025_11;
    };

    /// A field for a string.
    struct StringSchema in ALL ("type" = "string") {} optional {
        title "title": text, ALL;
        description "description": text, ALL;
        min_length "minLength": u64, ALL;
        max_length "maxLength": u64, ALL;
        format "format": (enum StringFormat), ALL;
        default_value "default": text, SINCE_2025_11;
    };

    /// A field for a number.
    struct NumberSchema in ALL {
        number_type "type": (enum NumberType), ALL;
    } optional {
        title "title": text, ALL;
        description "description": text, ALL;
        minimum "minimum": number, ALL;
        maximum "maximum": number, ALL;
        default_value "default": number, SINCE_2025_11;
    };

    /// A field for yes or no.
    struct BooleanSchema in ALL ("type" = "boolean") {} optional {
        title "title": text, ALL;
        description "description": text, ALL;
        default_value "default": bool, ALL;
    };

    /// A field for one of some strings.
    struct EnumSchema in ALL ("type" = "string") {
        values "enum": [str], ALL;
    } optional {
        title "title": text, ALL;
        description "description": text, ALL;
        /// A title for each value, in the form that 2025-06-18 has.
        value_titles "enumNames": [str], ALL;
        default_value "default": text, SINCE_2025_11;
    };

    /// A field for one of some titled options, from 2025-11-25.
    struct TitledEnumSchema in SINCE_2025_11 ("type" = "string") {
        options "oneOf": [TitledOption], ALL;
    } optional {
        title "title": text, ALL;
        description "description": text, ALL;
        default_value "default": text, ALL;
    };

    /// A field for several of some strings, from 2025-11-25.
    struct MultiSelectSchema in SINCE_2025_11 ("type" = "array") {
        items "items": EnumItems, ALL;
    } optional {
        title "title": text, ALL;
        description "description": text, ALL;
        min_items "minItems": u64, ALL;
        max_items "maxItems": u64, ALL;
        default_value "default": [str], ALL;
    };

    /// A field for several of some titled options, from 2025-11-25.
    struct TitledMultiSelectSchema in SINCE_2025_11 ("type" = "array") {
        items "items": TitledItems, ALL;
    } optional {
        title "title": text, ALL;
        description "description": text, ALL;
        min_items "minItems": u64, ALL;
        max_items "maxItems": u64, ALL;
        default_value "default": [str], ALL;
    };

    /// The strings to select from.
    const EnumItems in ALL ("type" = "string") {
        values "enum": [str], ALL;
    };

    /// The titled options to select from.
    const TitledItems in ALL {
        options "anyOf": [TitledOption], ALL;
    };

    /// A value, and what the user sees of it.
    const TitledOption in ALL {
        value "const": str, ALL;
        title "title": str, ALL;
    };
}
