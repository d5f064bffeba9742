//! `resources/subscribe` and `subscriptions/listen`, and the notifications that they bring.

use super::resources::URI;
use super::{Dispatch, Route, lifecycle};
use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::json::{Array, Field, Form, Str, Value, Writer};
use crate::mcp::Method;
use crate::mcp::meta_key::SUBSCRIPTION_ID;
use crate::rpc::Id;
use crate::server::output::{Content, Outbound, Part, RenderContext};
use crate::server::state::{CHANGEABLE_LISTS, Standing, State, Subscribers, Subscription, share};
use crate::session::template::template;
use crate::session::{Capabilities, Wording};

/// What only a server with subscriptions links.
pub(in crate::server) struct Hooks {
    /// Says whether it has taken the request.
    pub(in crate::server) route: fn(&mut Dispatch<'_, '_, '_>) -> bool,
    /// Starts a notification that a subscriber is owed, and says whether there was one.
    pub(in crate::server) start_owed: fn(&mut State<'_>, &mut Outbound) -> bool,
    /// Ends the `subscriptions/listen` that has this id.
    pub(in crate::server) cancel: fn(&mut Subscribers<'_>, Id<'_>),
}

pub(in crate::server) const HOOKS: &Hooks = &Hooks { route, start_owed, cancel };

const FILTER: &Field = &Field::required("notifications", Form::OBJECT);
const FILTER_URIS: &Field = &Field::optional("resourceSubscriptions", Form::ARRAY);

/// For each of the [`CHANGEABLE_LISTS`], its member of a filter and its notification.
const LISTS: [(Field, Part); 3] = [
    (
        Field::optional("toolsListChanged", Form::BOOLEAN),
        Part::new(template!(r#"<notification>tools/list_changed","params":{<body>}}"#), put_tag),
    ),
    (
        Field::optional("promptsListChanged", Form::BOOLEAN),
        Part::new(template!(r#"<notification>prompts/list_changed","params":{<body>}}"#), put_tag),
    ),
    (
        Field::optional("resourcesListChanged", Form::BOOLEAN),
        Part::new(
            template!(r#"<notification>resources/list_changed","params":{<body>}}"#),
            put_tag,
        ),
    ),
];

const ACKNOWLEDGED: &Part = &Part::new(
    template!(r#"<notification>subscriptions/acknowledged","params":{<body>}}}"#),
    put_acknowledgement,
);
const UPDATED: &Part =
    &Part::new(template!(r#"<notification>resources/updated","params":{<body>}}"#), put_update);
const RESULT: &Part = &Part::new(template!("<result><body><result-type>}}"), put_tag);
const CANCELLED: &Part = &Part::new(
    template!(r#"<notification>cancelled","params":{<body>,"requestId":<id>}}"#),
    put_tag,
);

fn route(dispatch: &mut Dispatch<'_, '_, '_>) -> bool {
    const LISTEN: &[Route] = &[Route::new(Method::Listen, listen)];
    const SUBSCRIBE: &[Route] = &[
        Route::new(Method::Subscribe, |dispatch| set_subscribed(dispatch, true)),
        Route::new(Method::Unsubscribe, |dispatch| set_subscribed(dispatch, false)),
    ];
    let id = dispatch.request.id();
    if dispatch.state.subscribers.subscriptions.iter().any(|it| it.answers_to(id)) {
        dispatch.refuse(Wording::ID_IN_FLIGHT, Value::ABSENT);
        return true;
    }
    dispatch.try_routes(LISTEN)
        || dispatch.state.offer.has(Capabilities::RESOURCES) && dispatch.try_routes(SUBSCRIBE)
}

fn set_subscribed(dispatch: &mut Dispatch<'_, '_, '_>, is_wanted: bool) {
    let uri = dispatch.read(URI);
    if dispatch.is_refused() {
        return;
    }
    let subscribers = &mut dispatch.state.subscribers;
    let existing = subscribers.subscriptions.iter().enumerate().position(|(index, it)| {
        it.standing == Standing::Subscribed
            && it.place_of(subscribers.share(index), Str::inside(uri)).is_some()
    });
    match existing {
        None if is_wanted => match subscribe(subscribers, &mut [uri].into_iter()) {
            Ok(subscription) => subscription.standing = Standing::Subscribed,
            Err(error) => dispatch.info.plan.refuse_for(&error),
        },
        Some(index) if !is_wanted => {
            _ = subscribers.subscriptions.get_mut(index).map(Subscription::end)
        }
        _ => {}
    }
    dispatch.message.start(lifecycle::EMPTY);
}

fn listen(dispatch: &mut Dispatch<'_, '_, '_>) {
    if dispatch.info.admission().is_batched {
        dispatch
            .info
            .plan
            .refuse_for(&error!(Unsupported, "a call in a batch must be answered at once"));
    }
    let filter = dispatch.read(FILTER);
    let (plan, State { offer, subscribers, .. }) = (&mut dispatch.info.plan, &mut *dispatch.state);
    let mut lists = 0;
    for (place, ((field, _), &list)) in LISTS.iter().zip(&CHANGEABLE_LISTS).enumerate() {
        lists |= u8::from(plan.read(filter, field).first() == b't' && offer.has(list)) << place;
    }
    let uris =
        Array::of(plan.read(filter, FILTER_URIS)).filter(|_| offer.has(Capabilities::RESOURCES));
    if plan.is_refused() {
        return;
    }
    match subscribe(subscribers, &mut uris.unwrap_or(Array::EMPTY).items()) {
        Err(error) => plan.refuse_for(&error),
        Ok(subscription) => match subscription.id.set(plan.id) {
            true => (subscription.standing, subscription.lists) = (Standing::Unacknowledged, lists),
            false => plan.refuse_for(&error!(Full, "an id of over 64 bytes cannot be kept")),
        },
    }
}

/// Gives a free subscription these URIs. It stays free until the caller gives it a standing.
fn subscribe<'s>(
    subscribers: &'s mut Subscribers<'_>,
    uris: &mut dyn Iterator<Item = Value<'_>>,
) -> Result<&'s mut Subscription> {
    let count = subscribers.subscriptions.len();
    let mut all = subscribers.subscriptions.iter_mut().enumerate();
    let (index, subscription) = all
        .find(|(_, it)| it.standing == Standing::Free)
        .ok_or(error!(Full, "the server has no room for another subscription"))?;
    let range = share(subscribers.uris.len(), count, index);
    let mut json = Writer::new(subscribers.uris.get_mut(range).unwrap_or_default());
    for (place, uri) in uris.enumerate() {
        if place == u64::BITS as usize {
            return Err(error!(Full, "a subscription can hold 64 URIs"));
        }
        json.put(if place > 0 { b"," } else { b"" });
        json.put_quoted(uri.read::<Str<'_>>().map_err(|error| error.in_member("uri"))?);
    }
    let length = json.fitted().or(Err(error!(Full, "the server has no room for these URIs")))?;
    *subscription = Subscription { length: length as u32, ..Subscription::EMPTY };
    Ok(subscription)
}

fn cancel(subscribers: &mut Subscribers<'_>, id: Id<'_>) {
    subscribers.subscriptions.iter_mut().filter(|it| it.answers_to(id)).for_each(Subscription::end);
}

/// Takes a list out of a set of those that have changed, and gives its notification.
fn take_list(changed: &mut u8) -> Option<&'static Part> {
    let (_, notification) = const { &LISTS }.get(changed.trailing_zeros() as usize)?;
    *changed &= *changed - 1;
    Some(notification)
}

fn start_owed(state: &mut State<'_>, message: &mut Outbound) -> bool {
    let State { session, subscribers, is_closing, .. } = state;
    if session.is_ready()
        && let Some(notification) = take_list(&mut subscribers.changed)
    {
        message.start_notice(None, notification);
        return true;
    }
    for (index, subscription) in subscribers.subscriptions.iter_mut().enumerate() {
        let (standing, uri) =
            (subscription.standing, subscription.updated.trailing_zeros() as usize);
        let (next, part) = match standing {
            Standing::Free => continue,
            Standing::Unacknowledged => (Standing::Listening, ACKNOWLEDGED),
            Standing::Answered => (Standing::Free, CANCELLED),
            _ => match take_list(&mut subscription.changed) {
                Some(notification) => (standing, notification),
                None if subscription.updated != 0 => {
                    subscription.updated &= subscription.updated - 1;
                    (standing, UPDATED)
                }
                None if standing == Standing::Ending => (Standing::Answered, RESULT),
                None if standing == Standing::Listening && *is_closing => {
                    (Standing::Answered, RESULT)
                }
                None => continue,
            },
        };
        subscription.standing = next;
        message.start_notice(subscription.id.get(), part);
        message.content = Content::Subscription { index, uri };
        message.is_reply = next == Standing::Answered;
        return true;
    }
    false
}

/// Writes the `_meta` that names the message's `subscriptions/listen`, if it is for one.
fn put_tag(context: &RenderContext<'_, '_>, json: &mut Writer<'_>) {
    if !context.values.id.is_empty() {
        json.put_framing(br#""_meta":{"#);
        json.put_key(SUBSCRIPTION_ID);
        context.values.put(json, template!("<id>}"));
    }
}

/// The message's subscription, its share of the memory for URIs, and the place of the URI that has
/// news. They stay as they are until the next request runs, even if the subscription ends.
fn subscription_of<'r>(
    context: &RenderContext<'r, '_>,
) -> Option<(&'r Subscription, &'r [u8], usize)> {
    let (subscribers, &Content::Subscription { index, uri }) =
        (&context.state.subscribers, &context.message.content)
    else {
        return None;
    };
    Some((subscribers.subscriptions.get(index)?, subscribers.share(index), uri))
}

fn put_update(context: &RenderContext<'_, '_>, json: &mut Writer<'_>) {
    put_tag(context, json);
    let uri = subscription_of(context).and_then(|(it, share, place)| it.uris(share).nth(place));
    json.put_key("uri");
    json.put_quoted(uri.map(Str::inside).unwrap_or_default());
}

/// Writes the tag and the filter as the server has taken it, without its closing brace.
fn put_acknowledgement(context: &RenderContext<'_, '_>, json: &mut Writer<'_>) {
    put_tag(context, json);
    json.put_key(FILTER.key);
    json.put_framing(b"{");
    let Some((subscription, share, _)) = subscription_of(context) else { return };
    for (place, (field, _)) in LISTS.iter().enumerate() {
        if subscription.lists >> place & 1 != 0 {
            json.put_key(field.key);
            json.put(b"true");
        }
    }
    if subscription.length > 0 {
        json.put_key(FILTER_URIS.key);
        json.put_byte(b'[');
        json.put(share.head(subscription.length as usize));
        json.put_byte(b']');
    }
}
