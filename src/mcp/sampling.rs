//! A server's request that the client's model continue a conversation.

use core::marker::PhantomData;

use super::List;
use super::table::*;
use crate::error::Result;
use crate::json::{FromJson, Items, Kind, Object, Value};

enums! {
    /// The servers whose context the client is asked to add.
    IncludeContext { None "none", ThisServer "thisServer", AllServers "allServers" }
    /// Whether the model must use a tool.
    ToolChoiceMode { Auto "auto", Required "required", None "none" }
}

unions! {
    /// One piece of a message to or from a model.
    SamplingBlock(kind = "type") {
        Text(TextContent) if is(kind, "text")?;
        Image(ImageContent) if is(kind, "image")?;
        Audio(AudioContent) if is(kind, "audio")?;
        ToolUse(ToolUseContent) if is(kind, "tool_use")?;
        ToolResult(ToolResultContent) if is(kind, "tool_result")?;
    }
}

structs! {
    /// The params of `sampling/createMessage`.
    struct CreateMessageParams in ALL {
        messages "messages": [SamplingMessage], ALL;
        max_tokens "maxTokens": u64, ALL;
    } optional {
        system_prompt "systemPrompt": text, ALL;
        model_preferences "modelPreferences": ModelPreferences, ALL;
        include_context "includeContext": (enum IncludeContext), ALL;
        temperature "temperature": f64, ALL;
        stop_sequences "stopSequences": [str], ALL;
        /// For the model's provider.
        metadata "metadata": object, ALL;
        tools "tools": [Tool], SINCE_2025_11;
        tool_choice "toolChoice": ToolChoice, SINCE_2025_11;
        task "task": TaskMetadata, ONLY_2025_11;
        meta "_meta": ServerRequestMeta, LEGACY;
    };

    /// The result of `sampling/createMessage`.
    struct CreateMessageResult in ALL {
        role "role": (enum Role), ALL;
        content "content": (union SamplingContent), ALL;
        model "model": text, ALL;
    } optional {
        /// `endTurn`, `stopSequence`, `maxTokens`, `toolUse`, or a provider's own.
        stop_reason "stopReason": text, ALL;
        meta "_meta": object, ALL;
    };

    /// A message to or from a model.
    struct SamplingMessage in ALL {
        role "role": (enum Role), ALL;
        content "content": (union SamplingContent), ALL;
    } optional {
        meta "_meta": object, SINCE_2025_11;
    };

    /// What the server would like of the model. Each priority is from 0 to 1.
    const ModelPreferences in ALL {} optional {
        /// The most wanted first.
        hints "hints": [ModelHint], ALL;
        cost_priority "costPriority": fraction, ALL;
        speed_priority "speedPriority": fraction, ALL;
        intelligence_priority "intelligencePriority": fraction, ALL;
    };

    /// Suggests a model.
    const ModelHint in ALL {} optional {
        /// Any part of the model's name.
        name "name": str, ALL;
    };

    /// How the model is to use the tools that it is offered.
    const ToolChoice in ALL {} optional {
        mode "mode": (enum ToolChoiceMode), ALL;
    };

    /// The model's call of a tool, from 2025-11-25.
    struct ToolUseContent in SINCE_2025_11 ("type" = "tool_use") {
        id "id": text, ALL;
        name "name": text, ALL;
        input "input": object, ALL;
    } optional {
        meta "_meta": object, ALL;
    };

    /// The result of a tool that the model called, from 2025-11-25.
    struct ToolResultContent in SINCE_2025_11 ("type" = "tool_result") {
        tool_use_id "toolUseId": text, ALL;
        content "content": [ContentBlock], ALL;
    } optional {
        structured_content "structuredContent": structured, ALL;
        is_error "isError": bool, ALL;
        meta "_meta": object, ALL;
    };
}

/// An iterator over the blocks of a message, which came as one block or as a list.
#[derive(Clone, Debug)]
pub struct SamplingContent<'a> {
    blocks: List<'a, SamplingBlock<'a>>,
    is_list: bool,
}

impl SamplingContent<'_> {
    pub(super) const TYPE: Type = Type::OneOrList(&SamplingBlock::TYPE);

    /// Whether the blocks came as a list, even if of one.
    pub fn is_list(&self) -> bool {
        self.is_list
    }
}

impl<'a> FromJson<'a> for SamplingContent<'a> {
    fn from_json(value: Value<'a>) -> Result<Self> {
        let is_list = value.kind() == Kind::Array;
        let blocks = match is_list {
            true => value.read()?,
            // One value is also the inside of a list of one.
            false => List(Items::of(value.read::<Object<'a>>()?.as_value().excerpt()), PhantomData),
        };
        Ok(Self { blocks, is_list })
    }
}

impl<'a> Iterator for SamplingContent<'a> {
    type Item = Result<SamplingBlock<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.blocks.next()
    }
}

pub(super) mod content_builder {
    use super::SINCE_2025_11;
    use crate::error::error;
    use crate::json::{ToJson, Writer};
    use crate::mcp::build::SamplingBlock;

    /// The content of a message to or from a model. One block converts to it and so does a slice
    /// of them, which before 2025-11-25 must hold exactly one.
    #[derive(Clone, Copy, Debug)]
    pub struct SamplingContent<'a>(Blocks<'a>);

    #[derive(Clone, Copy, Debug)]
    enum Blocks<'a> {
        One(SamplingBlock<'a>),
        List(&'a [SamplingBlock<'a>]),
    }

    impl<'a, T: Into<SamplingBlock<'a>>> From<T> for SamplingContent<'a> {
        fn from(block: T) -> Self {
            Self(Blocks::One(block.into()))
        }
    }

    impl<'a> From<&'a [SamplingBlock<'a>]> for SamplingContent<'a> {
        fn from(blocks: &'a [SamplingBlock<'a>]) -> Self {
            Self(Blocks::List(blocks))
        }
    }

    impl<'a, const N: usize> From<&'a [SamplingBlock<'a>; N]> for SamplingContent<'a> {
        fn from(blocks: &'a [SamplingBlock<'a>; N]) -> Self {
            Self(Blocks::List(blocks))
        }
    }

    impl ToJson for SamplingContent<'_> {
        fn to_json(&self, writer: &mut Writer<'_>) {
            let has_lists = writer.revision().is_none_or(|it| SINCE_2025_11.revisions.contains(it));
            match &self.0 {
                Blocks::List(blocks) if has_lists => blocks.to_json(writer),
                Blocks::One(block) | Blocks::List([block]) => block.to_json(writer),
                Blocks::List(_) => writer.fail(
                    error!(Unsupported, "the revision in use has one block to a message")
                        .in_member("content"),
                ),
            }
        }
    }
}
