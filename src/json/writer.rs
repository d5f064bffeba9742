//! Writes JSON that is valid by construction, and always on one line.

mod framing;
#[cfg(feature = "std")]
mod heap;
mod merge;
mod nesting;

use core::fmt;

use self::merge::{Hook, Step};
pub(crate) use self::nesting::Nesting;
use super::{Encoding, Kind, Object, Str, Streamed, ToJson, Value};
use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::scan::{self, MAX_DEPTH, Syntax};

/// What may be written next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Next {
    /// The outermost value, or a member's.
    Value,
    FirstItem,
    Item,
    FirstKey,
    Key,
    /// More of an open string.
    Text,
    Nothing,
}

/// Writes one JSON value into a slice.
///
/// The methods chain and return no errors: the first error is kept, and [`finish`](Self::finish)
/// reports it. Past the end of the slice the writer goes on counting, so it can report the size
/// that was needed. A call that would make the JSON invalid is an error too.
///
/// ```
/// let mut buffer = [0; 64];
/// let mut json = mcpline::json::Writer::new(&mut buffer);
/// json.begin_object().member("lit", true).key("pins").value([2, 3]).end();
/// assert_eq!(json.finish()?, r#"{"lit":true,"pins":[2,3]}"#);
/// # Ok::<(), mcpline::Error>(())
/// ```
#[derive(Debug)]
#[repr(C)]
pub struct Writer<'a> {
    next: Next,
    depth: u8,
    /// The depth at which the value being checked ends.
    floor: u8,
    /// The first byte of the value that ended last, or of any other of its kind.
    last_opener: u8,
    /// Tells typed messages which revision they are written for; zero leaves nothing out.
    pub(crate) dialect: u8,
    /// Receives the output from byte `skipped` on. A long message passes through a short buffer
    /// by being written once for each such window.
    window: &'a mut [u8],
    skipped: usize,
    /// The whole output so far, inside the window or not.
    length: usize,
    error: Option<Error>,
    /// Where in the output a streamed string's content belongs.
    hole: Option<(usize, &'static Encoding)>,
    hook: Option<Hook<'a>>,
    /// A stack of bits, the innermost lowest: set for an object, clear for an array.
    objects: u128,
}

impl<'a> Writer<'a> {
    /// A writer at the start of `buffer`.
    #[inline]
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self::windowed(buffer, 0)
    }

    /// Writes `value` to the front of `buffer`.
    pub fn to_slice(value: &(impl ToJson + ?Sized), buffer: &'a mut [u8]) -> Result<&'a str> {
        let mut writer = Self::new(buffer);
        writer.value(value);
        writer.finish()
    }

    /// The text written, if it is one whole value and all of it fitted.
    pub fn finish(mut self) -> Result<&'a str> {
        self.expect_finished();
        // A `ToJson` can swap out the writer that it is lent, whose window may start anywhere.
        if self.skipped != 0 {
            self.misuse();
        }
        self.into_text()
    }

    /// Makes the whole output fail with `error`, unless an earlier one did.
    #[cold]
    #[inline(never)]
    pub fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// Writes any value.
    #[inline]
    pub fn value(&mut self, value: impl ToJson) -> &mut Self {
        value.to_json(self);
        self
    }

    /// Writes a key and its value.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn member<'k>(&mut self, key: impl Into<Str<'k>>, value: impl ToJson) -> &mut Self {
        self.key(key).value(value)
    }

    /// Writes a key and its value, or nothing for `None`.
    #[inline]
    pub fn optional<'k>(
        &mut self,
        key: impl Into<Str<'k>>,
        value: Option<impl ToJson>,
    ) -> &mut Self {
        match value {
            Some(value) => self.member(key, value),
            None => self,
        }
    }

    /// Writes a key. Its value must follow.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn key<'k>(&mut self, key: impl Into<Str<'k>>) -> &mut Self {
        self.write_key(key.into())
    }

    /// Writes `null`.
    pub fn null(&mut self) -> &mut Self {
        self.scalar("null")
    }

    /// Opens an object, until [`end`](Self::end).
    #[cfg_attr(not(feature = "small"), inline)]
    pub fn begin_object(&mut self) -> &mut Self {
        self.open(b'{')
    }

    /// Opens an array, until [`end`](Self::end).
    #[cfg_attr(not(feature = "small"), inline)]
    pub fn begin_array(&mut self) -> &mut Self {
        self.open(b'[')
    }

    /// Opens a string, to be written in parts with [`text`](Self::text), until [`end`](Self::end).
    #[cfg_attr(not(feature = "small"), inline)]
    pub fn begin_string(&mut self) -> &mut Self {
        self.before_value();
        self.put_byte(b'"');
        self.next = Next::Text;
        self
    }

    /// Adds to the open string.
    #[inline]
    pub fn text<'t>(&mut self, text: impl Into<Str<'t>>) -> &mut Self {
        if self.next != Next::Text {
            self.misuse();
        }
        self.put_text(text.into());
        self
    }

    /// Closes the innermost string, object or array.
    #[cfg_attr(not(feature = "small"), inline)]
    pub fn end(&mut self) -> &mut Self {
        self.announce(Step::End);
        let (opener, closer) = match self.next {
            Next::Text => (b'"', b'"'),
            Next::FirstKey | Next::Key => (b'{', b'}'),
            Next::FirstItem | Next::Item => (b'[', b']'),
            Next::Value | Next::Nothing => {
                self.misuse();
                return self;
            }
        };
        self.put_byte(closer);
        if opener != b'"' {
            self.objects >>= 1;
            self.depth = self.depth.saturating_sub(1);
        }
        self.after_value(opener)
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    fn write_key(&mut self, key: Str<'_>) -> &mut Self {
        self.announce(Step::Key(key));
        match self.next {
            Next::FirstKey => self.put_byte(b'"'),
            Next::Key => self.put(b",\""),
            _ => self.misuse(),
        }
        self.put_text(key);
        self.put(b"\":");
        self.next = Next::Value;
        self
    }

    #[cfg_attr(not(feature = "small"), inline)]
    fn open(&mut self, bracket: u8) -> &mut Self {
        self.before_value();
        self.depth = self.room_below(self.depth, 1) + 1;
        self.put_byte(bracket);
        self.objects = self.objects << 1 | u128::from(bracket == b'{');
        self.next = if bracket == b'{' { Next::FirstKey } else { Next::FirstItem };
        self
    }

    #[inline]
    fn before_value(&mut self) {
        match self.next {
            Next::Value | Next::FirstItem => {}
            Next::Item => self.put_byte(b','),
            _ => self.misuse(),
        }
    }

    #[inline]
    fn after_value(&mut self, opener: u8) -> &mut Self {
        self.last_opener = opener;
        self.next = match self.depth {
            depth if depth <= self.floor => Next::Nothing,
            _ if self.objects & 1 != 0 => Next::Key,
            _ => Next::Item,
        };
        self
    }

    #[cold]
    fn misuse(&mut self) {
        self.fail(error!(Misuse, "the calls to the writer do not make one JSON value"));
    }

    fn expect_finished(&mut self) {
        if self.next != Next::Nothing {
            self.misuse();
        }
    }
}

/// The values behind [`ToJson`]'s instances.
impl Writer<'_> {
    pub(crate) fn scalar(&mut self, token: &str) -> &mut Self {
        self.before_value();
        self.put(token.as_bytes());
        self.after_value(Value::constant(token).first())
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(crate) fn string<'t>(&mut self, text: impl Into<Str<'t>>) -> &mut Self {
        self.begin_string().put_text(text.into());
        self.put_byte(b'"');
        self.after_value(b'"')
    }

    pub(crate) fn signed(&mut self, number: i64) -> &mut Self {
        self.before_value();
        self.put_signed(number);
        self.after_value(b'0')
    }

    #[cfg_attr(not(feature = "small"), inline)]
    pub(crate) fn unsigned(&mut self, number: u64) -> &mut Self {
        self.before_value();
        self.put_unsigned(number);
        self.after_value(b'0')
    }

    pub(super) fn validated(&mut self, value: Value<'_>) -> &mut Self {
        if Object::of(value).is_some_and(|object| self.announce(Step::Whole(object))) {
            return self;
        }
        self.before_value();
        self.put_compact(value.excerpt(), self.depth);
        self.after_value(value.first())
    }

    pub(crate) fn raw(&mut self, json: &str) -> &mut Self {
        match Value::parse(json) {
            Ok(value) => return self.validated(value),
            Err(error) => self.fail(error),
        }
        self
    }

    pub(super) fn base64(&mut self, bytes: &[u8]) -> &mut Self {
        self.begin_string().put_base64(bytes);
        self.end()
    }

    pub(crate) fn hole(&mut self, form: Streamed) -> &mut Self {
        self.begin_string().put_hole(Encoding::of(form));
        self.end()
    }

    pub(super) fn formatted(&mut self, arguments: fmt::Arguments<'_>) -> &mut Self {
        self.begin_string().put_formatted(arguments);
        self.end()
    }

    /// Writes a value that starts with `opener` through unchecked output, for which the caller vouches.
    pub(crate) fn framed(&mut self, opener: u8, put: impl FnOnce(&mut Self)) -> &mut Self {
        self.before_value();
        put(self);
        self.after_value(opener)
    }
}

/// Output with no check of structure, for the crate's own fixed framing.
impl<'a> Writer<'a> {
    #[cfg_attr(not(feature = "small"), inline)]
    #[cfg_attr(feature = "small", inline(never))]
    pub(crate) fn windowed(window: &'a mut [u8], skipped: usize) -> Self {
        Self {
            window,
            skipped,
            length: 0,
            objects: 0,
            depth: 0,
            floor: 0,
            next: Next::Value,
            last_opener: 0,
            error: None,
            hole: None,
            dialect: 0,
            hook: None,
        }
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(crate) fn put(&mut self, bytes: &[u8]) {
        if cfg!(feature = "small") {
            return bytes.iter().for_each(|&byte| self.put_byte(byte));
        }
        let start = self.length.wrapping_sub(self.skipped);
        match self.window.get_mut(start..).and_then(|rest| rest.get_mut(..bytes.len())) {
            Some(target) => {
                target.copy_from_slice(bytes);
                self.advance(bytes.len());
            }
            None => self.put_clipped(bytes),
        }
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    #[cfg_attr(feature = "small", inline(never))]
    pub(crate) fn put_byte(&mut self, byte: u8) {
        if let Some(target) = self.window.get_mut(self.length.wrapping_sub(self.skipped)) {
            *target = byte;
        }
        self.length = self.length.saturating_add(1);
    }

    #[cold]
    #[inline(never)]
    fn put_clipped(&mut self, bytes: &[u8]) {
        let visible = bytes.after(self.skipped.saturating_sub(self.length));
        self.window.after_mut(self.length.saturating_sub(self.skipped)).fill_from(visible);
        self.length = self.length.saturating_add(bytes.len());
    }

    /// The part of the window that the next byte starts; none if that byte lies outside it.
    #[inline]
    pub(super) fn room(&mut self) -> &mut [u8] {
        self.window.after_mut(self.length.wrapping_sub(self.skipped))
    }

    /// Counts bytes that were written to the [`room`](Self::room).
    #[inline]
    pub(super) fn advance(&mut self, count: usize) {
        self.length += count;
    }

    pub(crate) fn put_signed(&mut self, number: i64) {
        if number < 0 {
            self.put_byte(b'-');
        }
        self.put_unsigned(number.unsigned_abs());
    }

    pub(crate) fn put_unsigned(&mut self, number: u64) {
        if !cfg!(feature = "small") {
            return self.put(itoa::Buffer::new().format(number).as_bytes());
        }
        // Counting by subtraction: a 64-bit division would link a kilobyte of runtime.
        let (mut rest, mut has_begun) = (number, false);
        for place in (0..20).rev() {
            let unit = (0..place).fold(1_u64, |unit, _| unit * 10);
            let mut digit = b'0';
            while rest >= unit {
                (rest, digit, has_begun) = (rest - unit, digit + 1, true);
            }
            if has_begun || place == 0 {
                self.put_byte(digit);
            }
        }
    }

    pub(crate) fn put_hole(&mut self, encoding: &'static Encoding) {
        if self.hole.replace((self.length, encoding)).is_some() {
            self.fail(error!(Misuse, "a message can stream only one string"));
        }
    }

    /// Takes the hole over, so that the output counts as whole.
    pub(crate) fn take_hole(&mut self) -> Option<(usize, &'static Encoding)> {
        self.hole.take()
    }

    /// Writes one whole value amid unchecked output, as if `depth` brackets were open.
    #[cfg_attr(not(feature = "small"), inline)]
    pub(crate) fn put_value(&mut self, value: &dyn ToJson, depth: u8) {
        let outer = (self.floor, self.depth, self.next);
        (self.floor, self.depth, self.next) = (depth, depth, Next::Value);
        self.lend(|json| value.to_json(json));
        self.expect_finished();
        (self.floor, self.depth, self.next) = outer;
    }

    /// Runs the application's code, which could put another writer in this one's place. That
    /// one's length would count bytes that nobody wrote to this window, so it is made to fail.
    #[inline(always)]
    pub(crate) fn lend<T>(&mut self, borrower: impl FnOnce(&mut Self) -> T) -> T {
        let window = &raw const *self.window;
        let outcome = borrower(self);
        if !core::ptr::eq(window, self.window) {
            self.misuse();
        }
        outcome
    }

    /// Writes a value that must be of `kind`, or else fails naming `member`.
    #[cfg_attr(not(feature = "small"), inline)]
    pub(crate) fn of_kind(&mut self, kind: Kind, value: &dyn ToJson, member: &'static str) {
        self.before_value();
        self.put_value(value, self.depth);
        self.expect_last(|opener| Kind::starting_with(opener) == kind, member);
        self.after_value(self.last_opener);
    }

    /// Fails, naming `member`, unless the first byte of the value that ended last is right.
    #[inline(always)]
    pub(crate) fn expect_last(&mut self, is_right: impl Fn(u8) -> bool, member: &'static str) {
        if !is_right(self.last_opener) {
            self.fail(error!(WrongType, "the value has the wrong type").in_member(member));
        }
    }

    /// How many brackets are open. Fails unless `more` can be.
    #[inline]
    pub(crate) fn depth_with_room(&mut self, more: u8) -> u8 {
        self.room_below(self.depth, more)
    }

    /// Gives `depth` if `more` brackets can be opened there. If not, fails and gives zero.
    #[cfg_attr(not(feature = "small"), inline)]
    #[cfg_attr(feature = "small", inline(never))]
    pub(super) fn room_below(&mut self, depth: u8, more: u8) -> u8 {
        if depth <= MAX_DEPTH - more {
            return depth;
        }
        self.fail(Syntax::TooDeep.at(self.length));
        0
    }

    /// The length of the whole output so far.
    pub(crate) fn length(&self) -> usize {
        self.length
    }

    /// The first error, if anything has failed.
    #[inline]
    pub(crate) fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// The output, if nothing failed and all of it is in the buffer.
    #[inline]
    pub(crate) fn into_text(self) -> Result<&'a str> {
        let length = self.fitted()?;
        scan::text(self.window.head(length)).ok_or(error!(Misuse, "the output is not UTF-8"))
    }

    /// The length of the output, if nothing failed and all of it is in the buffer.
    #[inline(always)]
    pub(crate) fn fitted(&self) -> Result<usize> {
        self.fitted_beside(0)
    }

    /// [`fitted`](Self::fitted), for a buffer that had `taken` more bytes than the writer got.
    #[cfg_attr(not(feature = "small"), inline)]
    pub(crate) fn fitted_beside(&self, taken: usize) -> Result<usize> {
        match self.whole_length()? {
            length if length <= self.window.len() => Ok(length),
            length => Err(Error::overflow(length.saturating_add(taken))),
        }
    }

    /// The length of the output, if nothing failed and it has no hole.
    #[inline(always)]
    pub(crate) fn whole_length(&self) -> Result<usize> {
        match self.error {
            Some(error) => Err(error),
            None if self.hole.is_some() => Err(error!(Misuse, "a streamed string needs a source")),
            None => Ok(self.length),
        }
    }
}
