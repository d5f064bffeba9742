//! Asking to hear of changes, in both eras.

use super::table::*;

structs! {
    /// The params of `resources/subscribe` and `resources/unsubscribe`.
    struct SubscribeParams in ALL {
        uri "uri": text, ALL;
    } optional {
        meta "_meta": RequestMeta, ALL;
    };

    /// The params of `notifications/resources/updated`.
    struct ResourceUpdatedParams in ALL {
        uri "uri": text, ALL;
    } optional {
        meta "_meta": NotificationMeta, ALL;
    };

    /// The changes that a subscription carries.
    struct SubscriptionFilter in ALL {} optional {
        tools_list_changed "toolsListChanged": bool, ALL;
        prompts_list_changed "promptsListChanged": bool, ALL;
        resources_list_changed "resourcesListChanged": bool, ALL;
        /// The URIs of single resources.
        resource_subscriptions "resourceSubscriptions": [str], ALL;
    };

    /// The params of `subscriptions/listen`.
    struct ListenParams in ALL {
        notifications "notifications": SubscriptionFilter, ALL;
    } optional {
        meta "_meta": RequestMeta, ALL.by_session();
    };

    /// The params of `notifications/subscriptions/acknowledged`.
    struct SubscriptionsAcknowledgedParams in ALL {
        /// The part of what was asked for that the server will send.
        notifications "notifications": SubscriptionFilter, ALL;
    } optional {
        meta "_meta": NotificationMeta, ALL;
    };

    /// The result of `subscriptions/listen`, which ends the subscription.
    struct ListenResult in ALL {
        meta "_meta": ListenResultMeta, ALL;
    } default {
        result_type "resultType": (enum ResultType), STATELESS.or(Absence::Complete);
    };

    /// The `_meta` of a [`ListenResult`](crate::mcp::ListenResult).
    struct ListenResultMeta in ALL {
        subscription_id "io.modelcontextprotocol/subscriptionId": id, ALL;
    } optional {
        server_info "io.modelcontextprotocol/serverInfo": Implementation, ALL;
    };
}
