//! `resources/subscribe` and `subscriptions/listen`, and the notifications that they bring.

use super::Server;
use super::changes::{Hooks, LISTS};
use super::desk::{Desk, share};
use super::job::{Extras, Scene};
use super::turn::{Routed, Turn};
use crate::bytes::Clamped;
use crate::error::{Error, error};
use crate::json::{Array, Items, Object, Str, Value, Writer};
use crate::mcp::meta_key::SUBSCRIPTION_ID;
use crate::mcp::{Method, Revision};
use crate::rpc::{Id, OwnedId};
use crate::session::{Capabilities, Problem, Wording};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Free,
    /// One URI, for a client of the `initialize` era.
    Subscribed,
    /// A `subscriptions/listen`, in the order of the messages that it is owed.
    Unacknowledged,
    Listening,
    Ending,
    Answered,
}

/// Room for one `resources/subscribe` or one `subscriptions/listen`.
#[derive(Clone, Debug)]
pub struct Subscription {
    stage: Stage,
    id: OwnedId,
    /// Bits of [`LISTS`]: those wanted, and those with news.
    lists: u8,
    changed: u8,
    /// The length of its URIs, as JSON strings, and a bit for each that has news.
    length: u32,
    updated: u64,
}

impl Subscription {
    /// Room with no subscription in it.
    pub const EMPTY: Self = Self {
        stage: Stage::Free,
        id: OwnedId::none(),
        lists: 0,
        changed: 0,
        length: 0,
        updated: 0,
    };

    pub(super) fn end(&mut self) {
        self.stage = Stage::Free;
    }

    /// Whether it is the `subscriptions/listen` with this id.
    fn answers_to(&self, id: Id<'_>) -> bool {
        self.stage != Stage::Free && self.id.is(id)
    }

    pub(super) fn mark_changed(&mut self, list: u8) {
        self.changed |= self.lists & list;
    }

    pub(super) fn mark_updated(&mut self, share: &[u8], uri: Str<'_>) {
        self.updated |= self.place_of(share, uri).map_or(0, |place| 1 << place);
    }

    fn uris<'u>(&self, share: &'u [u8]) -> Items<'u> {
        Items::of(crate::scan::Excerpt::checked(share.head(self.length as usize)))
    }

    fn place_of(&self, share: &[u8], uri: Str<'_>) -> Option<usize> {
        let uris = self.uris(if self.stage == Stage::Free { &[] } else { share });
        uris.take(u64::BITS as usize).position(|it| Str::of(it) == Some(uri))
    }
}

impl<'a, S> Server<'a, S> {
    /// Lets clients hear of [changes](Self::changes), and declares so. Each of `subscriptions`
    /// holds one `resources/subscribe` or one `subscriptions/listen`, and keeps its URIs in an
    /// equal share of `uris`.
    #[must_use]
    pub fn with_subscriptions(
        mut self,
        subscriptions: &'a mut [Subscription],
        uris: &'a mut [u8],
    ) -> Self {
        let watchers = &mut self.desk.watchers;
        (watchers.subscriptions, watchers.uris) = (subscriptions, uris);
        watchers.hooks = Some(const { &Hooks { route, start_owed, cancel } });
        watchers.forget_client();
        self
    }

    /// Ends every `subscriptions/listen` in good order, as before a shutdown. The end of input
    /// does the same.
    pub fn end_subscriptions(&mut self) {
        for subscription in &mut *self.desk.watchers.subscriptions {
            if subscription.stage == Stage::Listening {
                subscription.stage = Stage::Ending;
            }
        }
    }
}

impl<S> Desk<'_, S> {
    fn uris_of(&self, index: usize) -> &[u8] {
        let watchers = &self.watchers;
        watchers.uris.within(share(watchers.uris.len(), watchers.subscriptions.len(), index))
    }

    fn subscribed_to(&self, uri: Str<'_>) -> Option<usize> {
        self.watchers.subscriptions.iter().enumerate().position(|(index, it)| {
            it.stage == Stage::Subscribed && it.place_of(self.uris_of(index), uri).is_some()
        })
    }

    /// Takes a free subscription, with these URIs.
    fn subscribe<'u>(
        &mut self,
        uris: impl Iterator<Item = Value<'u>>,
    ) -> Result<&mut Subscription, Error> {
        let watchers = &mut self.watchers;
        let count = watchers.subscriptions.len();
        let free =
            watchers.subscriptions.iter_mut().enumerate().find(|(_, it)| it.stage == Stage::Free);
        let (index, subscription) =
            free.ok_or(error!(Full, "the server has no room for another subscription"))?;
        let range = share(watchers.uris.len(), count, index);
        let mut json = Writer::new(watchers.uris.get_mut(range).unwrap_or_default());
        for (place, uri) in uris.enumerate() {
            if place == u64::BITS as usize {
                return Err(error!(Full, "a subscription can hold 64 URIs"));
            }
            json.put(if place > 0 { b"," } else { b"" });
            json.put_value(&uri.read::<Str<'_>>().map_err(|it| it.in_member("uri"))?, 0);
        }
        let length =
            json.fitted().map_err(|_| error!(Full, "the server has no room for these URIs"))?;
        *subscription = Subscription { length: length as u32, ..Subscription::EMPTY };
        Ok(subscription)
    }
}

fn route<S>(turn: &mut Turn<'_, '_, S>) -> Routed {
    if turn.desk.watchers.subscriptions.iter().any(|it| it.answers_to(turn.request().id())) {
        turn.desk.job.refuse(Problem::Worded(Wording::ID_IN_FLIGHT));
        return Ok(true);
    }
    let has_resources = turn.desk.service.capabilities.contains(Capabilities::RESOURCES);
    if turn.is(Method::Listen) {
        return listen(turn, has_resources);
    }
    let is_subscribing = turn.is(Method::Subscribe);
    if !has_resources || !is_subscribing && !turn.is(Method::Unsubscribe) {
        return Ok(false);
    }
    let uri: Value<'_> = turn.params().required("uri")?;
    let desk = &mut *turn.desk;
    match desk.subscribed_to(uri.read().map_err(|it| it.in_member("uri"))?) {
        None if is_subscribing => desk.subscribe([uri].into_iter())?.stage = Stage::Subscribed,
        Some(index) if !is_subscribing => {
            _ = desk.watchers.subscriptions.get_mut(index).map(Subscription::end)
        }
        _ => {}
    }
    desk.job.answer_empty();
    Ok(true)
}

fn cancel(subscriptions: &mut [Subscription], id: Id<'_>) {
    subscriptions.iter_mut().filter(|it| it.answers_to(id)).for_each(Subscription::end);
}

fn listen<S>(turn: &mut Turn<'_, '_, S>, has_resources: bool) -> Routed {
    if turn.brief.grant.is_batched {
        return Err(error!(Unsupported, "a call in a batch must be answered at once"));
    }
    let filter: Object<'_> = turn.params().required("notifications")?;
    let mut lists = 0;
    for (place, list) in LISTS.iter().enumerate() {
        let is_wanted = filter.optional(list.filter_key)?.unwrap_or(false);
        lists |=
            u8::from(is_wanted && turn.desk.service.capabilities.contains(list.feature)) << place;
    }
    let uris =
        filter.optional("resourceSubscriptions")?.filter(|_| has_resources).unwrap_or(Array::EMPTY);
    let (id, subscription) = (turn.request().id(), turn.desk.subscribe(uris.items())?);
    if !subscription.id.set(Some(id)) {
        return Err(error!(Full, "an id of over 64 bytes cannot be kept"));
    }
    (subscription.stage, subscription.lists) = (Stage::Unacknowledged, lists);
    Ok(true)
}

/// Clears the lowest bit, and gives its place.
fn take_lowest(bits: &mut u64) -> Option<usize> {
    let place = (*bits != 0).then(|| bits.trailing_zeros() as usize)?;
    *bits &= *bits - 1;
    Some(place)
}

fn take_list(lists: &mut u8) -> Option<usize> {
    let mut bits = u64::from(*lists);
    let place = take_lowest(&mut bits);
    *lists = bits as u8;
    place
}

fn start_owed<S>(desk: &mut Desk<'_, S>) -> bool {
    let Desk { session, watchers, job, .. } = desk;
    if session.is_ready()
        && let Some(list) = take_list(&mut watchers.changed)
    {
        job.start_notice(None, Revision::NEWEST_LEGACY, render_list_changed);
        job.count = list;
        return true;
    }
    for (index, subscription) in watchers.subscriptions.iter_mut().enumerate() {
        let stage = subscription.stage;
        let (next, render, count): (_, super::job::Render<S>, _) = match stage {
            Stage::Free => continue,
            Stage::Unacknowledged => (Stage::Listening, render_acknowledgement, 0),
            Stage::Answered => (Stage::Free, render_cancellation, 0),
            Stage::Subscribed | Stage::Listening | Stage::Ending => {
                if let Some(list) = take_list(&mut subscription.changed) {
                    (stage, render_list_changed, list)
                } else if let Some(place) = take_lowest(&mut subscription.updated) {
                    (stage, render_update, place)
                } else if stage == Stage::Ending || stage == Stage::Listening && session.is_closing
                {
                    (Stage::Answered, render_result, 0)
                } else {
                    continue;
                }
            }
        };
        subscription.stage = next;
        job.start_notice(subscription.id.get(), Revision::NEWEST, render);
        (job.entry, job.count) = (index, count);
        return true;
    }
    false
}

/// Writes the `_meta` that names the job's subscription.
fn put_tag<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    json.put(br#""_meta":{""#);
    json.put(SUBSCRIPTION_ID.as_bytes());
    json.put(b"\":");
    json.put_value(&scene.id(), 3);
    json.put_byte(b'}');
}

/// `members` adds to `params`.
fn put_notification<S>(
    scene: &Scene<'_, '_, S>,
    json: &mut Writer<'_>,
    method: Method,
    members: impl Fn(&mut Writer<'_>),
) {
    json.begin_object().member("jsonrpc", "2.0").member("method", method.name());
    json.key("params").begin_object();
    if let Some(id) = scene.id() {
        json.key("_meta").begin_object().member(SUBSCRIPTION_ID, id).end();
    }
    members(json);
    json.end().end();
}

fn render_list_changed<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    if let Some(list) = LISTS.get(scene.job().count) {
        put_notification(scene, json, list.notification, |_| {});
    }
}

/// The job's subscription and its URIs. They stay as they are until the next request runs, even
/// if the subscription ends.
fn subscription_of<'s, S>(scene: &Scene<'s, '_, S>) -> Option<(&'s Subscription, Items<'s>)> {
    let subscription = scene.desk.watchers.subscriptions.get(scene.job().entry)?;
    Some((subscription, subscription.uris(scene.desk.uris_of(scene.job().entry))))
}

fn render_update<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    let uri = subscription_of(scene).and_then(|(_, mut uris)| uris.nth(scene.job().count));
    put_notification(scene, json, Method::ResourceUpdated, |json| _ = json.optional("uri", uri));
}

fn render_acknowledgement<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    let Some((subscription, uris)) = subscription_of(scene) else { return };
    put_notification(scene, json, Method::SubscriptionsAcknowledged, |json| {
        json.key("notifications").begin_object();
        for (place, list) in LISTS.iter().enumerate() {
            json.optional(list.filter_key, (subscription.lists >> place & 1 != 0).then_some(true));
        }
        if subscription.length > 0 {
            json.key("resourceSubscriptions").begin_array();
            uris.clone().for_each(|uri| _ = json.value(uri));
            json.end();
        }
        json.end();
    });
}

fn render_result<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    scene.put_result_head(json);
    put_tag(scene, json);
    scene.put_result_tail(json, Extras::RESULT_TYPE);
}

fn render_cancellation<S>(scene: &Scene<'_, '_, S>, json: &mut Writer<'_>) {
    put_notification(scene, json, Method::Cancelled, |json| {
        _ = json.optional("requestId", scene.id())
    });
}
