//! The ways in which a handler adds to its result.

use super::{Call, Exchange, Supplier};
use crate::bytes::Clamped;
use crate::error::{ErrorKind, Result, error};
use crate::frame::Pull;
use crate::json::{Encoding, Object, Str, ToJson, Value, Writer};
use crate::mcp::revisions_of::AUDIO;
use crate::server::output::{Body, Form, Item, Side, Source, Stream, put_message, wrap_any};
use crate::server::state::{Declaration, Property};
use crate::session::Purpose;
use crate::session::template::STATELESS_KEYS;

/// Your function that supplies the bytes of a streamed reply, a few at a time, after the handler
/// has returned.
///
/// It receives your state, the number of bytes that it has given so far, and a buffer to fill. No
/// byte is asked for twice. No other handler runs until the stream has ended, failed or been
/// cancelled.
pub type Reader<S = ()> = fn(&mut S, u64, &mut [u8]) -> Result<Pull>;

/// Content. An item is a block of a tool's result, one of a resource's contents, a prompt's
/// message, or a completion's value. A method that fails adds nothing.
impl<'c, S> Call<'c, S> {
    /// Adds text. It needs 25 bytes of the [output buffer](crate::server::Server::new), plus its
    /// own length after JSON escaping; for a longer text, use [`stream_text`](Self::stream_text). A
    /// [`Str`] from the request itself may be of any length, because it is streamed from the line
    /// buffer.
    #[inline(always)]
    pub fn text<'t>(&mut self, text: impl Into<Str<'t>>) -> Result {
        self.exchange.add_text(&text.into())
    }

    /// Adds formatted text: `call.text_fmt(format_args!("{volts} V"))`.
    pub fn text_fmt(&mut self, text: core::fmt::Arguments<'_>) -> Result {
        self.exchange.add_string(&self.exchange.text_item(), &|json| json.put_formatted(text))
    }

    /// Adds bytes, which are sent in base64: as an image or audio if `mime_type` says so, and
    /// otherwise as an embedded resource. When a resource is being read, `""` stands for its
    /// declared MIME type.
    pub fn blob(&mut self, mime_type: &str, bytes: &[u8]) -> Result {
        let item = self.exchange.blob_item(mime_type)?;
        self.exchange.add_string(&item, &|json| json.put_base64(bytes))
    }

    /// Adds any item, such as one of the builders in [`mcp`](crate::mcp).
    pub fn item(&mut self, item: &dyn ToJson) -> Result {
        self.exchange.add(&self.exchange.renderer_of(item))
    }

    /// In a prompt, gives the messages that are added next the role `assistant`, or with `false`
    /// the role `user`, which is the default.
    pub fn set_assistant(&mut self, is_assistant: bool) {
        self.exchange.is_assistant = is_assistant;
    }

    /// Adds text of any length, which `read` supplies after the handler has returned. It takes no
    /// room in the output buffer. A reply can have only one streamed string.
    pub fn stream_text(&mut self, read: Reader<S>) -> Result {
        self.exchange.add_stream(&self.exchange.text_item(), Source::READER)?;
        *self.supplier = Supplier::Reader(read);
        Ok(())
    }

    /// Adds a [`blob`](Self::blob) of any length, whose bytes `read` supplies after the handler has
    /// returned.
    pub fn stream_blob(&mut self, mime_type: &'static str, read: Reader<S>) -> Result {
        self.exchange.add_stream(&self.exchange.blob_item(mime_type)?, Source::READER)?;
        *self.supplier = Supplier::Reader(read);
        Ok(())
    }

    /// Adds any [`item`](Self::item) that has [`Streamed`](crate::json::Streamed) in the place of
    /// one string. `read` supplies that string after the handler has returned.
    pub fn stream_item(&mut self, item: &dyn ToJson, read: Reader<S>) -> Result {
        self.exchange.add_with_hole(&self.exchange.renderer_of(item), Source::READER)?;
        *self.supplier = Supplier::Reader(read);
        Ok(())
    }

    /// Adds a member to the result, after all its items: a prompt's `description`, say, or
    /// `_meta`.
    pub fn member<'k>(&mut self, key: impl Into<Str<'k>>, value: &dyn ToJson) -> Result {
        self.exchange.add_member(key.into(), value)
    }

    /// Lets a client of 2026-07-28 cache a resource's contents for `ttl_ms`, and if `is_public`,
    /// share them among users. Call it after adding the contents.
    pub fn cache(&mut self, ttl_ms: u32, is_public: bool) -> Result {
        self.member("ttlMs", &ttl_ms)?;
        self.member("cacheScope", &if is_public { "public" } else { "private" })
    }

    /// Replaces the reply with `result`, which must write an object. The members that 2026-07-28
    /// requires, such as `resultType`, are added if they are missing.
    pub fn result(&mut self, result: &dyn ToJson) -> Result {
        let exchange = &mut self.exchange;
        // Mark the reply as an error first: if writing fails, we must not send `{}`.
        exchange.restart_as_error();
        exchange.append(&|json| json.put_value(result, 1))?;
        let written = exchange.draft_and_room().0;
        let members = Value::stored(written).read::<Object<'_>>().map(Object::members);
        let given = members.map(|members| members.fold(0, |given, (key, _)| given | bit_of(key)));
        // The framing has the braces.
        let length = written.len().saturating_sub(2);
        written.shift(1..length + 1, 0);
        exchange.draft.length = 0;
        let given = given?;
        exchange.restart(&Form::RESULT);
        (exchange.draft.given, exchange.draft.length) = (given, length);
        Ok(())
    }

    /// Adds the contents of a resource that is constant, of any length.
    pub(in crate::server) fn stream_constant(&mut self) -> Result {
        let contents = self.exchange.info.subject.entry.get(Property::Contents);
        let Declaration::Contents(form, bytes) = contents else { return self.not_found() };
        let item = Item { encoding: Encoding::of(form), ..self.exchange.text_item() };
        self.exchange.add_stream(&item, Source::Memory(Some(bytes), 0..bytes.len()))
    }
}

impl Exchange<'_> {
    /// A completion may carry no more values. The rest are only counted.
    pub(in crate::server) const MOST_COMPLETIONS: u32 = 100;

    pub(super) fn add_text(&mut self, text: &Str<'_>) -> Result {
        let (bytes, is_escaped) = text.source();
        let mut item = self.text_item();
        let place = self.info.line.locate(bytes).filter(|_| self.draft.stream.is_none());
        // Escaping a long text only to find that it does not fit would be slow.
        if place.is_none() || bytes.len() <= self.capacity() {
            let added = self.add_string(&item, &|json| json.put_content(bytes, is_escaped));
            if place.is_none() || !added.is_err_and(|error| error.kind() == ErrorKind::Overflow) {
                return added;
            }
        }
        if is_escaped {
            item.encoding = Encoding::ESCAPED;
        }
        self.add_stream(&item, Source::Memory(None, place.unwrap_or_default()))
    }

    fn text_item(&self) -> Item<'static> {
        let (wrap, is_assistant) = (self.draft.form.wrap, self.is_assistant);
        Item { wrap, encoding: Encoding::TEXT, mime_type: "", is_assistant }
    }

    fn blob_item<'m>(&self, mime_type: &'m str) -> Result<Item<'m>> {
        let item =
            Item { wrap: wrap_any, encoding: Encoding::BASE64, mime_type, ..self.text_item() };
        match item.media(self.purpose()) {
            _ if self.purpose() == Purpose::Completion => {
                Err(error!(Misuse, "a completion is text"))
            }
            Some("audio") if !AUDIO.contains(self.revision()) => {
                Err(error!(Unsupported, "2024-11-05 has no audio"))
            }
            _ => Ok(item),
        }
    }

    /// What writes an item that the handler has made itself.
    fn renderer_of<'i>(&self, item: &'i dyn ToJson) -> impl Fn(&mut Writer<'_>) + use<'i> {
        let (purpose, is_assistant) = (self.purpose(), self.is_assistant);
        move |json| {
            put_message(json, purpose, is_assistant, Side::Opening);
            json.put_value(item, 4);
            put_message(json, purpose, is_assistant, Side::Closing);
        }
    }

    /// Adds an item whose string `content` writes.
    fn add_string(&mut self, item: &Item<'_>, content: &dyn Fn(&mut Writer<'_>)) -> Result {
        let subject = &self.info.subject;
        self.add(&|json| {
            item.put(subject, json, Side::Opening);
            content(json);
            item.put(subject, json, Side::Closing);
        })
    }

    #[inline(always)]
    fn add(&mut self, render: &impl Fn(&mut Writer<'_>)) -> Result {
        let index = self.next_item()?;
        if !self.is_full() {
            self.append(&|json| {
                if index > 0 {
                    json.put_byte(b',');
                }
                render(json);
            })?;
        }
        self.draft.items = index.saturating_add(1);
        Ok(())
    }

    /// Adds an item whose string comes from `source`. It takes no room, because the JSON around
    /// the string is written with the framing.
    #[inline(never)]
    fn add_stream(&mut self, item: &Item<'static>, source: Source) -> Result {
        if let Some(hooks) = self.info.resource {
            return (hooks.add_stream)(self, item, source);
        }
        self.add_unwrapped(item, source)
    }

    pub(super) fn add_unwrapped(&mut self, item: &Item<'static>, source: Source) -> Result {
        self.check_can_stream()?;
        self.draft.items = self.next_item()?.saturating_add(1);
        self.draft.stream = Some(Stream { at: self.draft.length, item: *item, is_wrapped: false });
        self.message.source = source;
        Ok(())
    }

    /// Adds an item that `render` writes, with a hole for the string that comes from `source`.
    pub(super) fn add_with_hole(
        &mut self,
        render: &dyn Fn(&mut Writer<'_>),
        source: Source,
    ) -> Result {
        self.check_can_stream()?;
        let (before, hole) = (self.draft, core::cell::Cell::new(None));
        self.add(&|json| {
            render(json);
            hole.set(json.take_hole());
        })?;
        let Some((offset, encoding)) = hole.get() else {
            self.draft = before;
            return Err(error!(Misuse, "the item has no streamed string"));
        };
        let item = Item { encoding, ..self.text_item() };
        self.draft.stream = Some(Stream { at: before.length + offset, item, is_wrapped: true });
        self.message.source = source;
        Ok(())
    }

    fn add_member(&mut self, key: Str<'_>, value: &dyn ToJson) -> Result {
        let (lead, body): (&[u8], _) = match self.draft.body {
            Body::Items if self.purpose() != Purpose::Completion => (b"],", Body::ItemsAndMembers),
            Body::Members if self.draft.length == 0 => (b"", Body::Members),
            body @ (Body::Members | Body::ItemsAndMembers) => (b",", body),
            _ => return Err(error!(Misuse, "the reply has no place for a member")),
        };
        let bit = bit_of(key);
        if bit != 0 && key != "_meta" && !self.revision().is_stateless() {
            return Ok(());
        }
        self.append(&|json| {
            json.put(lead);
            json.put_quoted(key);
            json.put_byte(b':');
            json.put_value(value, 2);
        })?;
        (self.draft.body, self.draft.given) = (body, self.draft.given | bit);
        self.draft.is_structured |= key == "structuredContent";
        Ok(())
    }

    fn check_can_stream(&self) -> Result {
        if self.draft.stream.is_some() || self.is_full() {
            return Err(error!(Misuse, "a reply can stream only one string"));
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.purpose() == Purpose::Completion && self.draft.items >= Self::MOST_COMPLETIONS
    }

    /// The index of the next item, if the reply can take one.
    #[inline(always)]
    fn next_item(&self) -> Result<u32> {
        match self.draft.body {
            Body::Items => Ok(self.draft.items),
            _ => Err(error!(Misuse, "the reply has no place for an item")),
        }
    }
}

/// The bit of a member that only a stateless result has, or zero for any other.
fn bit_of(key: Str<'_>) -> u8 {
    STATELESS_KEYS.iter().position(|name| key == *name).map_or(0, |place| 1 << place)
}
