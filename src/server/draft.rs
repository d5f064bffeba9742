//! A handler's reply: the bytes that it wrote, and the framing that goes around them.
//!
//! A handler runs once, so what it writes is held at the back of the output buffer. The framing
//! is not: it is written window by window, and so is the one item that streams.

use super::frame::Frame;
use super::item::{Item, Side, Wrap};
use super::job::{Job, Scene};
use super::param::Flaw;
use crate::bytes::Clamped;
use crate::json::{Encoding, Writer};
use crate::session::{Purpose, put_response_head};

/// A completion may carry no more values.
pub(super) const MOST_COMPLETIONS: u32 = 100;

/// What the held bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Body {
    /// Items of the result's list.
    Items,
    /// Items, the list's closing bracket, and more members.
    ItemsAndMembers,
    /// All the members of the result.
    Members,
    /// The members of an error.
    Error,
    /// The members of an `input_required` result. The flag says that `inputRequests` is open.
    Input(bool),
}

/// The string of a reply that streams.
#[derive(Clone, Copy, Debug)]
pub(super) struct Splice {
    /// Where it belongs among the held bytes.
    pub(super) at: usize,
    pub(super) encoding: &'static Encoding,
    /// Set if the JSON around it is left to be written with the framing.
    pub(super) wrap: Option<Wrap>,
    pub(super) mime_type: &'static str,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Draft {
    pub(super) purpose: Purpose,
    pub(super) body: Body,
    /// Whether the prompt's message that streams is the assistant's.
    pub(super) is_assistant: bool,
    /// The [`Extras`](super::job::Extras) that the handler has written itself.
    pub(super) given: u8,
    pub(super) is_error: bool,
    pub(super) is_structured: bool,
    /// For a call whose handler never ran, what was wrong with its argument.
    pub(super) flaw: Flaw,
    /// In a request for input: whether it has `requestState`, and where its requests start.
    pub(super) has_state: bool,
    pub(super) requests_at: u32,
    pub(super) length: usize,
    pub(super) items: u32,
    pub(super) splice: Option<Splice>,
    pub(super) frame: &'static Frame,
}

impl Draft {
    #[inline(always)]
    pub(super) const fn of(purpose: Purpose, frame: &'static Frame) -> Self {
        Self {
            purpose,
            frame,
            body: if matches!(purpose, Purpose::Other) { Body::Members } else { Body::Items },
            length: 0,
            items: 0,
            splice: None,
            is_assistant: false,
            given: 0,
            is_error: false,
            is_structured: false,
            has_state: false,
            requests_at: 0,
            flaw: Flaw::Missing,
        }
    }
}

impl<S> Job<S> {
    /// Answers with the draft.
    pub(super) fn start_draft(&mut self) {
        self.start(render_head);
        if self.draft.splice.is_some() {
            self.then = Some(|desk| (desk.job.render, desk.job.then) = (render_tail, None));
        }
    }

    /// Says that the streamed string has been reached, so the text before it is not needed again.
    pub(super) fn pass_head(&mut self) {
        self.render = |_, _| {};
        self.quote = 0..0;
    }
}

/// Writes one side of the streamed item, unless the handler has.
fn put_wrapping<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>, side: Side) {
    let Job { draft: Draft { purpose, splice, is_assistant, .. }, entry, .. } = *scene.job();
    if let Some(Splice { wrap: Some(wrap), encoding, mime_type, .. }) = splice {
        let mime_type = scene.desk.service.mime_type(purpose, entry, mime_type);
        Item { wrap, purpose, encoding, mime_type, uri: scene.quote(), is_assistant }
            .put(json, side);
    }
}

/// Writes up to the streamed string, or everything if there is none.
fn render_head<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    let draft = &scene.job().draft;
    put_response_head(json, scene.id());
    json.put(draft.frame.opening);
    let Some(splice) = &draft.splice else { return render_tail(scene, json) };
    json.put(scene.held.head(splice.at));
    if splice.wrap.is_some() && splice.at > 0 {
        json.put_byte(b',');
    }
    put_wrapping(scene, json, Side::Opening);
    json.put_hole(splice.encoding);
}

fn render_tail<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    let draft = &scene.job().draft;
    put_wrapping(scene, json, Side::Closing);
    json.put(scene.held.after(draft.splice.map_or(0, |splice| splice.at)));
    if matches!(draft.body, Body::Items) {
        json.put_byte(b']');
        draft.frame.after_list.inspect(|put| put(draft, json));
    }
    if draft.is_error {
        json.put(br#","isError":true"#);
    }
    if draft.body == Body::Members && draft.length == 0 {
        json.put_opening(b"");
    }
    scene.put_result_tail(json, draft.frame.extras & !draft.given);
}

impl<'a, S> super::Service<'a, S> {
    /// The type of an item: the one given, or else that of the resource being read.
    pub(super) fn mime_type(&self, purpose: Purpose, entry: usize, given: &'a str) -> &'a str {
        match self.resource_hooks(purpose) {
            Some(hooks) if given.is_empty() => (hooks.mime_type)(self, entry),
            _ => given,
        }
    }
}
