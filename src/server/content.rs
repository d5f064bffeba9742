//! The ways in which a handler adds to its result.

use core::ops::Range;

use super::Call;
use super::call::{Brief, rotate_left};
use super::draft::{Body, Draft, MOST_COMPLETIONS, Splice};
use super::frame::Frame;
use super::item::{Item, Side, TEXT_OPENING, put_message_closing, put_message_opening, wrap_any};
use super::job::Extras;
use crate::bytes::Clamped;
use crate::error::{ErrorKind, Result, error};
use crate::frame::Pull;
use crate::json::{Encoding, Kind, Object, Str, Streamed, ToJson, Value, Writer};
use crate::mcp::Revision;
use crate::session::Purpose;

/// Gives a streamed reply its bytes, a few at a time, after the handler has returned.
///
/// It gets the application's state, how many bytes it has given so far, and a buffer to fill. No
/// byte is asked for twice. No other handler runs until it ends, fails or is abandoned.
pub type Reader<S = ()> = fn(&mut S, u64, &mut [u8]) -> Result<Pull>;

/// Where the rest of a reply's streamed string is.
pub(super) enum Origin<S> {
    None,
    Reader(Reader<S>, Offset),
    /// Bytes that are in memory: in a constant if there is one, and else in the request's line.
    Memory(Option<&'static [u8]>, Range<usize>),
}

/// Aligned as a `u64`, it would put padding all through a server on a 32-bit target.
#[repr(Rust, packed(4))]
pub(super) struct Offset(u64);

impl<S> Origin<S> {
    pub(super) fn pull(&mut self, state: &mut S, line: &[u8], buffer: &mut [u8]) -> Result<Pull> {
        match self {
            Self::None => Ok(Pull::End),
            Self::Reader(read, offset) => {
                let pull = read(state, offset.0, buffer);
                if let Ok(Pull::Bytes(count)) = pull {
                    offset.0 = offset.0.wrapping_add(count as u64);
                }
                pull
            }
            Self::Memory(constant, rest) => {
                let bytes = constant.unwrap_or(line).within(rest.clone());
                rest.start += buffer.len();
                Ok(Pull::from_slice(bytes, buffer))
            }
        }
    }
}

/// Content. An item is a block of a tool's result, one of a resource's contents, a prompt's
/// message, or a completion's value. A method that fails adds nothing.
impl<'c, S> Call<'c, S> {
    /// Adds text. Text from the request itself may be of any length: it streams from there.
    #[inline(always)]
    pub fn text<'t>(&mut self, text: impl Into<Str<'t>>) -> Result {
        self.add_text(text.into())
    }

    /// Adds formatted text: `call.text_fmt(format_args!("{volts} V"))`.
    pub fn text_fmt(&mut self, text: core::fmt::Arguments<'_>) -> Result {
        self.add_string(&self.text_item(), |json| json.put_formatted(text))
    }

    /// Adds bytes: an image or audio where `mime_type` says so, and otherwise a resource. For a
    /// resource being read, `""` stands for its declared type.
    pub fn blob(&mut self, mime_type: &str, bytes: &[u8]) -> Result {
        self.add_string(&self.blob_item(mime_type)?, |json| json.put_base64(bytes))
    }

    /// Adds any item, such as one of the builders in [`mcp`](crate::mcp).
    pub fn item(&mut self, item: &dyn ToJson) -> Result {
        let (purpose, is_assistant) = (self.purpose(), self.is_assistant);
        self.add(|json| put_item(json, item, purpose, is_assistant))
    }

    /// Makes a prompt's next messages the assistant's, or the user's again.
    pub fn set_assistant(&mut self, is_assistant: bool) {
        self.is_assistant = is_assistant;
    }

    /// Adds text of any length. A reply can stream one string.
    pub fn stream_text(&mut self, read: Reader<S>) -> Result {
        self.add_stream(&self.text_item(), "", Origin::Reader(read, Offset(0)))
    }

    /// Adds a [`blob`](Self::blob) of any length.
    pub fn stream_blob(&mut self, mime_type: &'static str, read: Reader<S>) -> Result {
        self.add_stream(&self.blob_item(mime_type)?, mime_type, Origin::Reader(read, Offset(0)))
    }

    /// Adds any [`item`](Self::item) in which one string is [`Streamed`].
    pub fn stream_item(&mut self, item: &dyn ToJson, read: Reader<S>) -> Result {
        let (purpose, is_assistant) = (self.purpose(), self.is_assistant);
        self.add_with_hole(
            &|json| put_item(json, item, purpose, is_assistant),
            Origin::Reader(read, Offset(0)),
        )
    }

    /// Gives a tool's `structuredContent`, where the revision has a place for it. If no content
    /// has been added, the same JSON is added as text, for the clients that read nothing else.
    pub fn structured(&mut self, value: &dyn ToJson) -> Result {
        if self.purpose() != Purpose::Tool || self.job.draft.body != Body::Items {
            return Err(error!(Misuse, "a structured result comes once, after a tool's content"));
        }
        let (before, revision) = (self.job.draft, self.revision());
        self.append(&|json| json.put_value(value, 2))?;
        let taken = self.taken();
        let (draft, room) = self.draft_and_room();
        let written = Value::stored(draft.after(before.length));
        let has_place = revision.is_stateless()
            || revision >= Revision::V2025_06_18 && written.kind() == Kind::Object;

        // What goes before the value is written after it, from it, and then the two change places.
        let mut json = Writer::new(room);
        if before.items == 0 {
            json.put(TEXT_OPENING);
            json.put_text(written.as_json().into());
            json.put(b"\"}");
        }
        json.put(if has_place { br#"],"structuredContent":"# } else { b"]" });
        let (value_length, fitted) = (written.bytes().len(), json.fitted_beside(taken));
        self.job.draft = before;
        let lead = fitted?;
        rotate_left(self.draft_and_room().1.head_mut(value_length + lead), value_length);
        let draft = &mut self.job.draft;
        draft.length += lead + if has_place { value_length } else { 0 };
        (draft.body, draft.is_structured) = (Body::ItemsAndMembers, true);
        Ok(())
    }

    /// Adds a member to the result, after all its items: a prompt's `description`, say, or
    /// `_meta`.
    pub fn member<'k>(&mut self, key: impl Into<Str<'k>>, value: &dyn ToJson) -> Result {
        let key = key.into();
        let draft = self.job.draft;
        let (lead, body): (&[u8], _) = match draft.body {
            Body::Items if self.purpose() != Purpose::Completion => {
                (b"],\"", Body::ItemsAndMembers)
            }
            Body::Members if draft.length == 0 => (b"\"", draft.body),
            Body::Members | Body::ItemsAndMembers => (b",\"", draft.body),
            _ => return Err(error!(Misuse, "the reply has no place for a member")),
        };
        let extra = extra_named(key);
        if extra & !Extras::META != 0 && !self.revision().is_stateless() {
            return Ok(());
        }
        self.append(&|json| {
            json.put(lead);
            json.put_text(key);
            json.put(b"\":");
            json.put_value(value, 2);
        })?;
        let draft = &mut self.job.draft;
        (draft.body, draft.given) = (body, draft.given | extra);
        draft.is_structured |= key == "structuredContent";
        Ok(())
    }

    /// Lets a stateless client keep a resource's contents for `ttl_ms`, and if `is_public`, share
    /// them among users. It comes after the contents.
    pub fn cache(&mut self, ttl_ms: u32, is_public: bool) -> Result {
        self.member("ttlMs", &ttl_ms)?;
        self.member("cacheScope", &if is_public { "public" } else { "private" })
    }

    /// Replaces the reply with a whole result. What the stateless revision requires is added
    /// where it is missing.
    pub fn result(&mut self, result: &dyn ToJson) -> Result {
        // Until it is whole, so that a failure cannot pass for an empty result.
        self.restart_as_error();
        self.append(&|json| json.put_value(result, 1))?;
        let written = self.draft_and_room().0;
        let members = Value::stored(written).read::<Object<'_>>().map(Object::members);
        let given =
            members.map(|members| members.fold(0, |given, (key, _)| given | extra_named(key)));
        // The framing has the braces.
        let length = written.len().saturating_sub(2);
        written.shift(1..length + 1, 0);
        self.job.draft.length = 0;
        (self.job.draft.given, self.job.draft.length) = (given?, length);
        (self.job.draft.body, self.job.draft.frame) = (Body::Members, &Frame::RESULT);
        Ok(())
    }

    pub(super) fn stream_constant(&mut self, form: Streamed, bytes: &'static [u8]) -> Result {
        self.add_stream(
            &Item { encoding: Encoding::of(form), ..self.text_item() },
            "",
            Origin::Memory(Some(bytes), 0..bytes.len()),
        )
    }

    fn add_text(&mut self, text: Str<'_>) -> Result {
        let (bytes, is_escaped) = text.source();
        let mut item = self.text_item();
        if is_escaped {
            item.encoding = Encoding::ESCAPED;
        }
        // Escaping a long text only to find that it does not fit would be slow.
        if !cfg!(feature = "small")
            && text.max_len() > self.capacity()
            && let Some(origin) = self.origin_in_line(bytes)
        {
            return self.add_stream(&item, "", origin);
        }
        let added = self.add_string(&item, |json| json.put_text(text));
        if added.is_err_and(|error| error.kind() == ErrorKind::Overflow)
            && let Some(origin) = self.origin_in_line(bytes)
        {
            return self.add_stream(&item, "", origin);
        }
        added
    }

    /// Where `text` can stream from, if it is part of the request.
    fn origin_in_line(&self, text: &[u8]) -> Option<Origin<S>> {
        let place = self.brief.line.locate(text).filter(|_| self.job.draft.splice.is_none())?;
        Some(Origin::Memory(None, place))
    }

    fn text_item(&self) -> Item<'c> {
        let (service, &Brief { purpose, subject: uri, .. }) = (self.service(), self.brief);
        let is_assistant = self.is_assistant;
        let mime_type = service.mime_type(purpose, self.job.entry, "");
        Item {
            wrap: self.job.draft.frame.wrap,
            purpose,
            encoding: Encoding::TEXT,
            mime_type,
            uri,
            is_assistant,
        }
    }

    fn blob_item<'m>(&self, mime_type: &'m str) -> Result<Item<'m>>
    where
        'c: 'm,
    {
        let mime_type = self.service().mime_type(self.purpose(), self.job.entry, mime_type);
        let item =
            Item { wrap: wrap_any, encoding: Encoding::BASE64, mime_type, ..self.text_item() };
        match item.media() {
            _ if self.purpose() == Purpose::Completion => {
                Err(error!(Misuse, "a completion is text"))
            }
            Some("audio") if self.revision() < Revision::V2025_03_26 => {
                Err(error!(Unsupported, "2024-11-05 has no audio"))
            }
            _ => Ok(item),
        }
    }

    #[inline(always)]
    fn add_string(&mut self, item: &Item<'_>, content: impl Fn(&mut Writer<'_>)) -> Result {
        self.add(|json| {
            item.put(json, Side::Opening);
            content(json);
            item.put(json, Side::Closing);
        })
    }

    /// `mime_type` is the type as the handler gave it.
    #[inline(always)]
    fn add_stream(
        &mut self,
        item: &Item<'_>,
        mime_type: &'static str,
        origin: Origin<S>,
    ) -> Result {
        match self.service().resource_hooks(self.purpose()) {
            Some(hooks) => (hooks.stream)(self, item, mime_type, origin),
            None => self.add_bare(item, mime_type, origin),
        }
    }

    /// Adds a streamed item that takes no room: all of it, and its comma, is written with the
    /// framing.
    pub(super) fn add_bare(
        &mut self,
        item: &Item<'_>,
        mime_type: &'static str,
        origin: Origin<S>,
    ) -> Result {
        self.check_can_stream()?;
        self.job.draft.items = self.next_item()?.saturating_add(1);
        let (at, Item { wrap, encoding, is_assistant, .. }) = (self.job.draft.length, *item);
        self.job.draft.splice = Some(Splice { at, encoding, wrap: Some(wrap), mime_type });
        (self.job.draft.is_assistant, self.job.origin) = (is_assistant, origin);
        Ok(())
    }

    pub(super) fn add_with_hole(
        &mut self,
        render: &dyn Fn(&mut Writer<'_>),
        origin: Origin<S>,
    ) -> Result {
        self.check_can_stream()?;
        let hole = core::cell::Cell::new(None);
        let before = self.job.draft;
        self.add(|json| {
            render(json);
            hole.set(json.take_hole());
        })?;
        let Some((offset, encoding)) = hole.get() else {
            self.job.draft = before;
            return Err(error!(Misuse, "the item has no streamed string"));
        };
        let at = before.length + offset;
        self.job.draft.splice = Some(Splice { at, encoding, wrap: None, mime_type: "" });
        self.job.origin = origin;
        Ok(())
    }

    fn check_can_stream(&self) -> Result {
        match self.job.draft.splice {
            None if self.job.draft.items < MOST_COMPLETIONS
                || self.purpose() != Purpose::Completion =>
            {
                Ok(())
            }
            _ => Err(error!(Misuse, "a reply can stream only one string")),
        }
    }

    /// The index of the next item, if the reply can take one.
    #[inline(always)]
    fn next_item(&self) -> Result<u32> {
        match self.job.draft {
            Draft { body: Body::Items, items, .. } => Ok(items),
            _ => Err(error!(Misuse, "the reply has no place for an item")),
        }
    }

    #[inline(always)]
    fn add(&mut self, render: impl FnOnce(&mut Writer<'_>)) -> Result {
        let index = self.next_item()?;
        if self.purpose() != Purpose::Completion || index < MOST_COMPLETIONS {
            self.job.draft.length += self.write_ahead(|json| {
                if index > 0 {
                    json.put_byte(b',');
                }
                render(json);
            })?;
        }
        self.job.draft.items = index.saturating_add(1);
        Ok(())
    }
}

fn put_item(json: &mut Writer<'_>, item: &dyn ToJson, purpose: Purpose, is_assistant: bool) {
    put_message_opening(json, purpose, is_assistant);
    json.put_value(item, 4);
    put_message_closing(json, purpose);
}

fn extra_named(key: Str<'_>) -> u8 {
    const NAMES: [(&str, u8); 4] = [
        ("resultType", Extras::RESULT_TYPE),
        ("_meta", Extras::META),
        ("ttlMs", Extras::TTL),
        ("cacheScope", Extras::SCOPE),
    ];
    NAMES.into_iter().find(|(name, _)| key == *name).map_or(0, |(_, extra)| extra)
}
