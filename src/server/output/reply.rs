//! A handler's reply: the bytes that it wrote, and the framing that goes around them.
//!
//! A handler runs once, so what it writes is held at the back of the output buffer. The framing
//! is not: it is written window by window, and so is the one string that streams.

use super::item::{Item, Side, Subject, Wrap, wrap_text};
use super::outbound::{Content, Outbound, Part, RenderContext, Source};
use crate::bytes::Clamped;
use crate::json::{Str, Writer};
use crate::scan::Excerpt;
use crate::session::template::{Template, template};

/// The framing of one kind of reply. A server links only those that it can need.
#[derive(Debug)]
pub(in crate::server) struct Form {
    /// Up to the first byte that the handler wrote.
    pub(in crate::server) opening: Template,
    /// After the last member that the handler wrote.
    pub(in crate::server) closing: Template,
    /// What the handler's bytes are at first.
    pub(in crate::server) body: Body,
    /// Wraps the text that a handler adds.
    pub(in crate::server) wrap: Wrap,
    /// Writes what follows the list of items.
    pub(in crate::server) after_items: Option<fn(&Draft, &mut Writer<'_>)>,
}

impl Form {
    pub(in crate::server) const TOOL: Self = Self {
        opening: template!(r#"<result>"content":["#),
        closing: template!("<result-type><meta>}}"),
        body: Body::Items,
        wrap: wrap_text,
        after_items: None,
    };

    /// A result whose members the handler writes.
    pub(in crate::server) const RESULT: Self =
        Self { opening: template!("<result>"), body: Body::Members, ..Self::TOOL };

    /// An error whose members the handler writes.
    pub(in crate::server) const ERROR: Self = Self {
        opening: template!(r#"<head>"error":{"#),
        closing: template!("}}"),
        body: Body::Error,
        ..Self::TOOL
    };
}

/// What the held bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::server) enum Body {
    /// Items of the result's list.
    Items,
    /// Items, the list's closing bracket, and more members.
    ItemsAndMembers,
    /// Items, after which a structured result streams. Nothing can be added.
    ItemsAndPieces,
    /// All the members of the result.
    Members,
    /// The members of an error.
    Error,
    /// The members of an `input_required` result.
    InputRequired,
    /// There are none: one of the server's own errors has taken the reply's place.
    Refused,
}

/// The string of a reply that streams.
#[derive(Clone, Copy, Debug)]
pub(in crate::server) struct Stream {
    /// Where it belongs among the held bytes.
    pub(in crate::server) at: usize,
    pub(in crate::server) item: Item<'static>,
    /// Whether the JSON around it is among the held bytes too.
    pub(in crate::server) is_wrapped: bool,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::server) struct Draft {
    pub(in crate::server) form: &'static Form,
    pub(in crate::server) body: Body,
    /// A bit for each of the stateless revision's members that the handler has written itself.
    pub(in crate::server) given: u8,
    pub(in crate::server) is_error: bool,
    pub(in crate::server) is_structured: bool,
    /// How many bytes the handler has written, and how many items it has added.
    pub(in crate::server) length: usize,
    pub(in crate::server) items: u32,
    pub(in crate::server) stream: Option<Stream>,
}

impl Draft {
    pub(in crate::server) const fn new(form: &'static Form) -> Self {
        Self {
            form,
            body: form.body,
            given: 0,
            is_error: false,
            is_structured: false,
            length: 0,
            items: 0,
            stream: None,
        }
    }
}

const WHOLE: &Part = &Part::of_body(|context, json| {
    put_before_stream(context, json);
    put_after_stream(context, json);
});

const BEFORE_STREAM: &Part = &Part::of_body(put_before_stream).then(|message, _| {
    // The request's line may be let go now, so that a cancellation can come in.
    (message.part, message.quote) = (STREAM, 0..0);
});

const STREAM: &Part = &Part::of_body(|context, json| {
    if let Content::Reply(Draft { stream: Some(stream), .. }) = &context.message.content {
        json.put_hole(stream.item.encoding);
    }
})
.then(|message, _| (message.part, message.source) = (AFTER_STREAM, Source::None));

const AFTER_STREAM: &Part = &Part::of_body(put_after_stream);

impl Outbound {
    /// Answers with what a handler wrote, which the encoder is to hold.
    pub(in crate::server) fn start_reply(&mut self, draft: &Draft) {
        self.content = Content::Reply(*draft);
        self.start(match &self.source {
            Source::None => WHOLE,
            Source::Pieces(pieces) => pieces.first_part,
            _ => BEFORE_STREAM,
        });
    }
}

fn put_before_stream(context: &RenderContext<'_, '_>, json: &mut Writer<'_>) {
    let Content::Reply(draft) = &context.message.content else { return };
    context.values.put(json, draft.form.opening);
    if let Some(stream) = &draft.stream {
        json.put_framing(context.held.head(stream.at));
        put_wrapping(context, json, stream, Side::Opening);
    }
}

fn put_after_stream(context: &RenderContext<'_, '_>, json: &mut Writer<'_>) {
    let Content::Reply(draft) = &context.message.content else { return };
    let mut held = context.held;
    if let Some(stream) = &draft.stream {
        put_wrapping(context, json, stream, Side::Closing);
        held = held.after(stream.at);
    }
    json.put_framing(held);
    if draft.body == Body::Items {
        json.put_framing(b"]");
        draft.form.after_items.inspect(|put| put(draft, json));
    }
    if draft.is_error {
        json.put(br#","isError":true"#);
    }
    context.values.put(json, draft.form.closing);
}

/// Writes one side of the streamed item, unless the handler has.
fn put_wrapping(
    context: &RenderContext<'_, '_>,
    json: &mut Writer<'_>,
    stream: &Stream,
    side: Side,
) {
    if stream.is_wrapped {
        return;
    }
    if side == Side::Opening {
        json.put_comma();
    }
    let text = Str::escaped(Excerpt::checked(context.values.quote));
    stream.item.put(&Subject { entry: context.entry(), text }, json, side);
}
