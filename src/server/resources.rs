//! `resources/list`, `resources/templates/list` and `resources/read`.

use super::content::Origin;
use super::desk::share;
use super::frame::Frame;
use super::item::{Item, Side};
use super::label::{Label, Shared, labelled};
use super::list::{ENTRY_DEPTH, Listing};
use super::service::{Feature, Offer, Table, entries};
use super::turn::{Routed, Turn};
use super::{Call, Catalog, Handler, ServerSlot, Service, Ticket, template};
use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::json::{Str, Streamed, ToJson, Writer};
use crate::mcp::{Method, Revision};
use crate::rpc::code;
use crate::session::{Capabilities, Purpose, Refusal, Stage, Wording};

/// One resource, or a template that stands for many.
pub struct Resource<'a, S = ()> {
    pub(super) label: Label<'a>,
    pub(super) uri: &'a str,
    pub(super) is_template: bool,
    pub(super) mime_type: &'a str,
    annotations: Option<Shared<'a>>,
    meta: Option<Shared<'a>>,
    constant: Option<(Streamed, &'static [u8])>,
    handler: Handler<S>,
}

labelled!(Resource);

impl<'a, S> Resource<'a, S> {
    /// A resource whose handler gives its contents.
    pub const fn new(uri: &'a str, name: &'a str, handler: Handler<S>) -> Self {
        Self {
            label: Label::new(name, ""),
            uri,
            is_template: false,
            mime_type: "",
            annotations: None,
            meta: None,
            constant: None,
            handler,
        }
    }

    /// A resource that is constant text, of any length.
    pub const fn text(uri: &'a str, name: &'a str, text: &'static str) -> Self {
        Self {
            constant: Some((Streamed::Text, text.as_bytes())),
            ..Self::new(uri, name, read_constant)
        }
    }

    /// A resource that is constant bytes, of any length.
    pub const fn blob(uri: &'a str, name: &'a str, bytes: &'static [u8]) -> Self {
        Self { constant: Some((Streamed::Base64, bytes)), ..Self::new(uri, name, read_constant) }
    }

    /// A family of resources. In `template`, `{name}` matches one or more characters other than
    /// `/`, `?` and `#`, and `{+name}` matches one or more of any; the handler reads them with
    /// [`variable`](Call::variable). A fixed resource wins over a template, and an earlier
    /// template over a later one.
    pub const fn template(template: &'a str, name: &'a str, handler: Handler<S>) -> Self {
        Self { is_template: true, ..Self::new(template, name, handler) }
    }

    /// Tells the model what the resource holds.
    #[must_use]
    pub const fn description(mut self, description: &'a str) -> Self {
        self.label.description = description;
        self
    }

    /// The type that lists show, and that text contents carry.
    #[must_use]
    pub const fn mime_type(mut self, mime_type: &'a str) -> Self {
        self.mime_type = mime_type;
        self
    }

    /// Its audience, priority and time of last change.
    #[must_use]
    pub const fn annotations(mut self, annotations: &'a (dyn ToJson + Sync)) -> Self {
        self.annotations = Some(annotations);
        self
    }

    /// The resource's `_meta`, from 2025-06-18 on.
    #[must_use]
    pub const fn meta(mut self, meta: &'a (dyn ToJson + Sync)) -> Self {
        self.meta = Some(meta);
        self
    }

    pub(super) fn check(&self) -> Result {
        if self.is_template { template::check(self.uri) } else { Ok(()) }
    }

    fn put(&self, json: &mut Writer<'_>) {
        self.label.put_opening(json, ENTRY_DEPTH);
        json.put_key(if self.is_template { "uriTemplate" } else { "uri" });
        json.put_quoted(self.uri);
        json.put_unless_empty("mimeType", self.mime_type);
        if let Some((_, bytes)) = self.constant {
            json.put_key("size");
            json.put_unsigned(bytes.len() as u64);
        }
        json.put_optional("annotations", self.annotations, ENTRY_DEPTH);
        if json.is_since(Revision::V2025_06_18) {
            json.put_optional("_meta", self.meta, ENTRY_DEPTH);
        }
        json.put_closing();
    }
}

/// What only the read of a resource needs of a [`Call`].
pub(super) struct Hooks<S> {
    /// The declared type of the resource at an index.
    pub(super) mime_type: for<'a> fn(&Service<'a, S>, usize) -> &'a str,
    /// Keeps the URI of a read that is being deferred.
    pub(super) keep_uri: fn(&mut Call<'_, S>, Ticket) -> Result<Ticket>,
    /// The URI of a deferred read, from its slot and that slot's share of the notes.
    pub(super) recall_uri: for<'a> fn(&Service<'a, S>, &ServerSlot, &'a [u8]) -> Str<'a>,
    pub(super) stream: fn(&mut Call<'_, S>, &Item<'_>, &'static str, Origin<S>) -> Result,
}

fn mime_type<'a, S>(service: &Service<'a, S>, index: usize) -> &'a str {
    service.resource(index).map_or("", |resource| resource.mime_type)
}

fn keep_uri<S>(call: &mut Call<'_, S>, ticket: Ticket) -> Result<Ticket> {
    let is_template = call.service().resource(call.job.entry).is_some_and(|it| it.is_template);
    let uri = if is_template { call.brief.subject.source().0 } else { &[] };
    let share = share(call.notes.len(), call.calls.slots().len(), ticket.slot());
    let slot = call.calls.deferred(ticket)?;
    if call.notes.get_mut(share).unwrap_or_default().fill_from(uri) < uri.len() {
        // The handler gets no ticket, so nothing else would ever free the slot.
        (slot.stage, call.ticket) = (Stage::Free, None);
        return Err(error!(Full, "the server's notes have no room for the URI"));
    }
    slot.note.length = uri.len() as u32;
    Ok(ticket)
}

fn recall_uri<'a, S>(service: &Service<'a, S>, slot: &ServerSlot, notes: &'a [u8]) -> Str<'a> {
    match service.resource(slot.entry) {
        Some(resource) if !resource.is_template => resource.uri.into(),
        // The application may have replaced the notes since.
        _ => Str::parse_content(notes.head(slot.note.length as usize)).unwrap_or_default(),
    }
}

fn stream<S>(
    call: &mut Call<'_, S>,
    item: &Item<'_>,
    mime_type: &'static str,
    origin: Origin<S>,
) -> Result {
    // The framing can find the URI only in the request's line.
    let Some(uri) = call.brief.line.locate(call.brief.subject.source().0) else {
        let render = |json: &mut Writer<'_>| {
            item.put(json, Side::Opening);
            json.put_hole(item.encoding);
            item.put(json, Side::Closing);
        };
        return call.add_with_hole(&render, origin);
    };
    call.add_bare(item, mime_type, origin)?;
    call.job.quote = uri;
    Ok(())
}

fn read_constant<S>(_: &mut S, call: &mut Call<'_, S>) -> Result {
    match call.service().resource(call.job.entry).and_then(|resource| resource.constant) {
        Some((form, bytes)) => call.stream_constant(form, bytes),
        None => call.not_found(),
    }
}

impl<'a, S> Service<'a, S> {
    /// Offers these resources and templates.
    #[must_use]
    pub const fn resources(self, resources: &'a [Resource<'a, S>]) -> Self {
        self.with_resources(Table::Slice(resources))
    }

    /// Offers a catalog's resources and templates.
    #[must_use]
    pub const fn resources_from(self, catalog: &'a dyn Catalog<S>) -> Self {
        self.with_resources(Table::Catalog(catalog))
    }

    const fn with_resources(mut self, table: Table<'a, Resource<'a, S>, S>) -> Self {
        (self.resources, self.frame_of) = (table, Frame::of);
        self.resource_hooks = Some(const { &Hooks { mime_type, keep_uri, recall_uri, stream } });
        let offer =
            const { &Offer::new("resources", br#"{"subscribe":true,"listChanged":true}"#, route) };
        self.offering(Feature::Resources, Capabilities::RESOURCES, offer)
    }

    /// The hooks, if the call is for a resource.
    pub(super) fn resource_hooks(&self, purpose: Purpose) -> Option<&'a Hooks<S>> {
        self.resource_hooks.filter(|_| purpose == Purpose::Resource)
    }

    fn resource_at(&self, uri: Str<'_>) -> Option<(usize, Resource<'a, S>)> {
        let all = || entries(|index| self.resource(index));
        all().find(|(_, it)| !it.is_template && uri == it.uri).or_else(|| {
            all().find(|(_, it)| it.is_template && template::matches(it.uri, uri, |_, _| {}))
        })
    }
}

impl<S> Call<'_, S> {
    /// A variable of the template that the URI matched, percent-decoded into `buffer`. It is the
    /// peer's text, and once decoded may hold `/` and `..`: check it before it goes near a path.
    pub fn variable<'b>(&self, name: &str, buffer: &'b mut [u8]) -> Result<&'b str> {
        let mut found = None;
        if let Some(resource) =
            self.service().resource(self.index()).filter(|_| self.purpose() == Purpose::Resource)
        {
            template::matches(resource.uri, self.subject(), |variable, value| {
                found = found.or((variable == name).then_some(value));
            });
        }
        found
            .ok_or(error!(Missing, "the template has no such variable"))
            .and_then(|value| template::decode(value, buffer))
    }
}

/// The error for a resource that does not exist. If it `has_uri`, that is its quote.
pub(super) fn not_found(revision: Revision, has_uri: bool) -> &'static Wording {
    const fn wordings(code: i64) -> [Wording; 2] {
        let quoting = Wording::new(code, "resource not found: ").with_data(put_uri);
        [quoting, Wording::new(code, "resource not found")]
    }
    let [quoting, bare] = match revision.is_stateless() {
        true => const { &wordings(code::INVALID_PARAMS) },
        false => const { &wordings(code::RESOURCE_NOT_FOUND) },
    };
    if has_uri { quoting } else { bare }
}

fn put_uri(refusal: &Refusal<'_>, json: &mut Writer<'_>) {
    json.put(br#"{"uri":""#);
    refusal.put_quote(json);
    json.put(b"\"}");
}

fn route<S>(turn: &mut Turn<'_, '_, S>) -> Routed {
    if turn.is(Method::ReadResource) {
        let uri = turn.params().required("uri")?;
        let Some((index, resource)) = turn.desk.service.resource_at(uri) else {
            return turn.refuse_unknown(not_found(turn.revision(), true), uri);
        };
        turn.brief.subject = uri;
        turn.assign(Purpose::Resource, index, resource.handler);
        Ok(true)
    } else if turn.is(Method::ListResources) {
        turn.list(|| Listing {
            key: "resources",
            shows: |desk, index| Some(!desk.service.resource(index)?.is_template),
            put,
        })
    } else if turn.is(Method::ListResourceTemplates) {
        turn.list(|| Listing {
            key: "resourceTemplates",
            shows: |desk, index| Some(desk.service.resource(index)?.is_template),
            put,
        })
    } else {
        Ok(false)
    }
}

fn put<S>(service: &Service<'_, S>, index: usize, json: &mut Writer<'_>) {
    service.resource(index).inspect(|resource| resource.put(json));
}
