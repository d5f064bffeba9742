//! Sends a table as a list, an entry at a time, and cuts it into pages.

use super::outbound::{Content, Outbound, Part};
use crate::json::Writer;
use crate::mcp::Revisions;
use crate::mcp::revisions_of::Owner;
use crate::server::state::{Declaration, Entry, Property, State};
use crate::session::template::template;
use crate::session::{Purpose, Target};

/// How many brackets are open inside an entry of a list.
const ENTRY_DEPTH: u8 = 4;

/// One kind of list.
pub(in crate::server) struct List {
    /// Its key in the result.
    pub(in crate::server) key: &'static str,
    /// Which table it is made from.
    pub(in crate::server) purpose: Purpose,
    /// Whether an entry of the table belongs in the list.
    pub(in crate::server) shows: fn(&Entry<'_>, &State<'_>) -> bool,
    /// Writes the members of an entry.
    pub(in crate::server) put_members: fn(&Entry<'_>, &mut Writer<'_>),
}

/// How far a page has come. The message's target is the entry that is being written, or else the
/// one at which the next page starts.
pub(in crate::server) struct Page {
    list: &'static List,
    /// How many entries have been begun.
    count: usize,
    has_more: bool,
}

const OPENING: &Part = &Part::new(template!("<result><body>["), |context, json| {
    if let Content::Page(page) = &context.message.content {
        json.put_key(page.list.key);
    }
})
.then(next_entry);

const ENTRY: &Part = &Part::new(template!("<body>}"), |context, json| {
    if let Content::Page(page) = &context.message.content {
        json.put_framing(if page.count > 1 { b",{" } else { b"{" });
        (page.list.put_members)(&context.entry(), json);
    }
})
.then(next_entry);

/// A cursor is the index of its page's first entry, so it stays good while tools are switched.
const CLOSING: &Part =
    &Part::new(template!("]<body><result-type><ttl><scope><meta>}}"), |context, json| {
        if let Content::Page(Page { has_more: true, .. }) = context.message.content {
            json.put(br#","nextCursor":""#);
            json.put_unsigned(context.message.target.index as u64);
            json.put_byte(b'"');
        }
    });

impl Outbound {
    /// Answers with the page of `list` that starts at the entry `first`.
    pub(in crate::server) fn start_page(&mut self, list: &'static List, first: Target) {
        (self.target, self.content) =
            (first, Content::Page(Page { list, count: 0, has_more: false }));
        self.start(OPENING);
    }
}

fn next_entry(message: &mut Outbound, state: &State<'_>) {
    let Content::Page(page) = &mut message.content else { return };
    let mut entry = state.offer.entry(message.target);
    entry.target.index += usize::from(page.count > 0);
    loop {
        page.has_more = entry.exists();
        if !page.has_more || (page.list.shows)(&entry, state) {
            break;
        }
        entry.target.index += 1;
    }
    let has_room = page.count < state.offer.info.page_size;
    message.part = if page.has_more && has_room { ENTRY } else { CLOSING };
    (message.target, page.count) = (entry.target, page.count + 1);
}

/// One member of a list's entries.
pub(in crate::server) struct Member {
    key: &'static str,
    pub(in crate::server) property: Property,
    revisions: Revisions,
}

impl Member {
    /// The member `key` of the type `owner`, whose value is `property`.
    pub(in crate::server) const fn new(
        owner: Owner,
        key: &'static str,
        property: Property,
    ) -> Self {
        Self { key, property, revisions: owner.member(key) }
    }

    /// Writes the member, if the entry declares it and the revision has it.
    pub(in crate::server) fn put(&self, entry: &Entry<'_>, json: &mut Writer<'_>) {
        let declaration = entry.get(self.property);
        if matches!(declaration, Declaration::None) || !json.has(self.revisions) {
            return;
        }
        json.put_key(self.key);
        match &declaration {
            Declaration::None => {}
            Declaration::Text(text) => json.put_quoted(*text),
            Declaration::Json(text) => json.put_raw(text, ENTRY_DEPTH),
            Declaration::Value(value) => json.put_value(*value, ENTRY_DEPTH),
            Declaration::Params(params) => params.put_schema(json, ENTRY_DEPTH),
            Declaration::Contents(_, bytes) => json.put_unsigned(bytes.len() as u64),
        }
    }
}
