//! Adds members to an object that someone else writes, and to one object within it.
//!
//! The object is never held in memory. The writer tells a [`Merge`] of each key and each end of an
//! object, and a member that is replaced is taken back by rewinding the output to its start.

use core::cell::Cell;
use core::fmt;

use super::{Next, Writer};
use crate::error::error;
use crate::json::{Object, Str, ToJson};

/// Members to add. One without a value is not added, and replaces nothing.
pub(crate) type Additions<'a> = &'a [(&'static str, Option<&'a dyn ToJson>)];

/// What the writer is about to write.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Key(Str<'a>),
    End,
    /// An object that is JSON text already.
    Whole(Object<'a>),
}

/// Sees each [`Step`], and says whether it has written it itself. It is a trait object so that a
/// program that never merges links none of this.
#[derive(Clone, Copy)]
pub(super) struct Hook<'a>(&'a dyn Fn(&mut Writer<'_>, Step<'_>) -> bool);

impl fmt::Debug for Hook<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Hook")
    }
}

/// The start of a member.
#[derive(Clone, Copy)]
struct Mark {
    depth: u8,
    length: usize,
    next: Next,
}

struct Merge<'a> {
    /// The depth of the outer object's members.
    depth: u8,
    outer: Additions<'a>,
    inner_key: &'static str,
    inner: Additions<'a>,
    /// The member being written, if it is one that an addition replaces.
    replaced: Cell<Option<Mark>>,
    /// The member being written, if it is the inner object and still lacks its additions.
    open_inner: Cell<Option<Mark>>,
    has_inner: Cell<bool>,
    /// Set while the merge itself writes.
    is_adding: Cell<bool>,
}

impl Writer<'_> {
    /// Writes the object `base` with the members `outer`, and with `inner` in its member
    /// `inner_key`. Additions replace members of the same name, so none is repeated.
    pub(crate) fn merged(
        &mut self,
        base: &dyn ToJson,
        outer: Additions<'_>,
        inner_key: &'static str,
        inner: Additions<'_>,
    ) {
        let merge = Merge {
            depth: self.depth.saturating_add(1),
            outer,
            inner_key,
            inner,
            replaced: Cell::new(None),
            open_inner: Cell::new(None),
            has_inner: Cell::new(false),
            is_adding: Cell::new(false),
        };
        self.before_value();
        let hook = |json: &mut Writer<'_>, step: Step<'_>| merge.see(json, step);
        let mut hooked = Writer { window: &mut *self.window, hook: Some(Hook(&hook)), ..*self };
        hooked.put_value(base, self.depth);
        let opener = hooked.last_opener;
        (self.length, self.error, self.hole) = (hooked.length, hooked.error, hooked.hole);
        self.after_value(opener);
    }

    /// Tells the hook, if there is one, and says whether it has written the step.
    #[inline]
    pub(super) fn announce(&mut self, step: Step<'_>) -> bool {
        self.hook.is_some_and(|Hook(hook)| hook(self, step))
    }

    fn mark(&self) -> Mark {
        Mark { depth: self.depth, length: self.length, next: self.next }
    }

    fn rewind(&mut self, mark: Mark) {
        (self.length, self.next) = (mark.length, mark.next);
        self.hole = self.hole.filter(|(offset, _)| *offset < mark.length);
    }
}

impl Merge<'_> {
    fn see(&self, json: &mut Writer<'_>, step: Step<'_>) -> bool {
        if self.is_adding.get() {
            return false;
        }
        let in_inner = self.open_inner.get().is_some();
        let key = match step {
            Step::Whole(object) => {
                let matters = json.depth < self.depth || json.depth == self.depth && in_inner;
                if matters {
                    json.begin_object();
                    object.members().for_each(|(key, value)| _ = json.member(key, value));
                    json.end();
                }
                return matters;
            }
            _ if !matches!(json.next, Next::FirstKey | Next::Key) => return false,
            Step::Key(key) => Some(key),
            Step::End => None,
        };
        if let Some(mark) = self.replaced.get().filter(|mark| mark.depth == json.depth) {
            json.rewind(mark);
            self.replaced.set(None);
        }
        self.is_adding.set(true);
        if json.depth == self.depth {
            self.between_outer_members(json, key);
        } else if json.depth == self.depth.saturating_add(1) && in_inner {
            self.between_members(json, key, self.inner);
            if key.is_none() {
                self.open_inner.set(None);
                self.has_inner.set(true);
            }
        }
        self.is_adding.set(false);
        false
    }

    fn between_outer_members(&self, json: &mut Writer<'_>, key: Option<Str<'_>>) {
        match self.open_inner.take() {
            Some(mark) if json.last_opener == b'n' => json.rewind(mark),
            Some(_) => json.fail(error!(WrongType, "expected an object").in_member(self.inner_key)),
            None => {}
        }
        self.between_members(json, key, self.outer);
        match key {
            Some(key) if key != self.inner_key => {}
            Some(_) if self.has_inner.get() => {
                json.fail(error!(InvalidValue, "the member is repeated").in_member(self.inner_key));
            }
            Some(_) => self.open_inner.set(Some(json.mark())),
            None if self.has_inner.get() || self.inner.iter().all(|(_, it)| it.is_none()) => {}
            None => {
                self.between_members(json.key(self.inner_key).begin_object(), None, self.inner);
                json.end();
            }
        }
    }

    /// Comes before the member `key`, or before the object's end.
    fn between_members(&self, json: &mut Writer<'_>, key: Option<Str<'_>>, added: Additions<'_>) {
        for &(name, value) in added {
            match key {
                Some(key) if key == name && value.is_some() => self.replaced.set(Some(json.mark())),
                Some(_) => {}
                None => _ = json.optional(name, value),
            }
        }
    }
}
