//! Pages, `input_required` rounds and subscriptions.

use mcpline::json::{Object, Raw};
use mcpline::mcp::Method;
use mcpline::rpc::Message;
use mcpline::session::{Capabilities, ClientEvent, ClientRequest, Inbox, Interest, Outcome};
use serde_json::{Value, json};

use crate::rig::*;

fn outcome(rig: &mut Rig, id: u64, value: Value) -> Outcome<'static> {
    let mut inbox = Inbox::new(Message::parse(&*result(id, value).to_string().leak()));
    match rig.session.receive(&mut inbox) {
        Some(ClientEvent::Ended(_, outcome)) => outcome,
        event => panic!("{event:?}"),
    }
}

fn failure(outcome: Outcome<'_>) -> String {
    match outcome {
        Outcome::Failed(failure) => failure.to_string(),
        _ => panic!("{outcome:?}"),
    }
}

#[test]
fn a_list_is_followed_by_any_cursor_until_there_is_none_or_the_cap() {
    let list = ClientRequest::new(Method::ListTools).params(&Raw(r#"{"cursor": "first"}"#));
    for last in [json!({}), json!({"nextCursor": null}), json!({"nextCursor": "more"})] {
        let mut rig = Rig::new(CONFIG.revision(LEGACY).max_pages(3)).opened(LEGACY, everything());
        rig.call(list).unwrap();
        for id in [2, 3] {
            let Outcome::Page(_, next) = outcome(&mut rig, id, json!({"nextCursor": ""})) else {
                panic!("a page must follow")
            };
            rig.text();
            rig.call(list.following(next)).unwrap();
        }
        assert!(rig.text().ends_with("\"params\":{\"cursor\":\"\"}}\n"));
        match (last["nextCursor"].is_string(), outcome(&mut rig, 4, last)) {
            (true, outcome) => assert!(failure(outcome).contains("more pages than the limit")),
            (false, outcome) => assert!(matches!(outcome, Outcome::Complete(_))),
        }
    }
}

#[test]
fn a_retry_has_a_new_id_the_state_and_the_responses_until_the_cap() {
    let config = CONFIG.capabilities(Capabilities::ROOTS).max_rounds(1);
    let mut rig = Rig::new(config).opened(STATELESS, everything());
    let call = ClientRequest::resource("file:///a");
    rig.call(call).unwrap();
    let required = json!({"resultType": "input_required", "requestState": "s\"",
        "inputRequests": {"where": {"method": "roots/list"}}});
    let Outcome::InputRequired(input) = outcome(&mut rig, 2, required.clone()) else { panic!() };
    let asks: Vec<_> = input.asks().map(|(key, ask)| format!("{key} {}", ask.method())).collect();
    assert_eq!(asks, ["where roots/list"]);

    rig.call(call.following(input.sequel()).responses(&Raw(r#"{"where": {"roots": []}}"#)))
        .unwrap();
    let retry = rig.sent().remove(1);
    assert_eq!((&retry["id"], &retry["params"]["requestState"]), (&json!(3), &json!("s\"")));
    assert_eq!(retry["params"]["inputResponses"], json!({"where": {"roots": []}}));
    assert!(failure(outcome(&mut rig, 3, required)).contains("more times than the limit"));
}

#[test]
fn a_result_that_breaks_the_stateless_rules_fails_its_call() {
    let (tool, list) =
        (ClientRequest::tool("echo", &Object::EMPTY), ClientRequest::new(Method::ListTools));
    let asking = |request| json!({"resultType": "input_required", "inputRequests": {"a": request}});
    for (call, result, cause) in [
        (tool, json!({"resultType": "surprise"}), "`resultType`"),
        (tool, json!({"resultType": 1}), "`resultType`"),
        (tool, json!({"resultType": "input_required"}), "needs inputRequests or requestState"),
        (tool, asking(json!({"method": "roots/list"})), "has not declared"),
        (tool, asking(json!({"method": "tools/list"})), "no such method"),
        (tool, asking(json!({})), "`method`"),
        (list, json!({"resultType": "input_required", "requestState": ""}), "`resultType`"),
        (list, json!({"nextCursor": 2}), "`nextCursor`"),
    ] {
        let mut rig = Rig::ready(STATELESS);
        rig.call(call).unwrap();
        let failure = failure(outcome(&mut rig, 2, result));
        assert!(failure.contains(cause), "{failure}");
    }
}

#[test]
fn one_interest_gives_the_same_changes_in_both_eras() {
    let interest = Interest::new().tools().uris(&["a:1", "a:2"]);
    let tag = json!({"io.modelcontextprotocol/subscriptionId": 2});
    let updated = notification("resources/updated", json!({"uri": "a:1", "_meta": tag}));
    for (revision, listening, undoing) in [
        (LEGACY, &["resources/subscribe"; 2][..], 2),
        (STATELESS, &["subscriptions/listen"][..], 0),
    ] {
        let mut rig = Rig::ready(revision);
        for call in rig.session.listen(interest).unwrap() {
            rig.call(call).unwrap();
        }
        assert_eq!(rig.methods(), listening);
        assert_eq!(rig.hear(&updated), ["changed ResourceUpdated(\"a:1\")"]);
        assert_eq!(rig.session.unlisten(interest).count(), undoing);

        let rig = Rig::new(CONFIG.revision(revision)).opened(revision, json!({"resources": {}}));
        assert!(rig.session.listen(interest).is_err());
    }
}

#[test]
fn an_acknowledged_subscription_never_times_out_and_ends_once_by_result_or_cancellation() {
    let tagged =
        json!({"_meta": {"io.modelcontextprotocol/subscriptionId": 2}, "notifications": {}});
    let endings = [result(2, json!({})), notification("cancelled", json!({"requestId": 2}))];
    for first in [0, 1] {
        let mut rig = Rig::ready(STATELESS);
        let call = rig.session.listen(Interest::new().prompts()).unwrap().next().unwrap();
        rig.call(call).unwrap();
        assert_eq!(rig.sent()[0]["params"]["notifications"], json!({"promptsListChanged": true}));
        assert_eq!(rig.session.deadline(), Some(10_000));
        let acknowledged = notification("subscriptions/acknowledged", tagged.clone());
        assert_eq!(rig.hear(acknowledged), ["2 listens to {}"]);
        assert_eq!(rig.session.deadline(), None);
        assert_eq!(rig.hear(&endings[first]), ["2 gave {}"]);
        assert!(rig.hear(&endings[1 - first]).iter().all(|it| it.starts_with("stray")));
        let late = notification("prompts/list_changed", tagged.clone());
        assert!(rig.hear(late)[0].starts_with("stray"));
    }
}

#[test]
fn a_server_cannot_cancel_an_ordinary_call() {
    let mut rig = Rig::ready(STATELESS);
    rig.echo();
    assert_eq!(rig.hear(notification("cancelled", json!({"requestId": 2}))), NOTHING);
    assert_eq!(rig.session.in_flight(), 1);
}

#[test]
fn a_subscription_that_is_never_acknowledged_times_out() {
    let mut rig = Rig::ready(STATELESS);
    let call = rig.session.listen(Interest::new().prompts()).unwrap().next().unwrap();
    rig.call(call).unwrap();
    assert_eq!(rig.at(10_000), ["2 failed: the request timed out"]);
    assert_eq!(rig.methods(), ["subscriptions/listen", "notifications/cancelled"]);
}

#[test]
fn a_subscription_keeps_a_deadline_that_the_application_gave_it() {
    let mut rig = Rig::ready(STATELESS);
    let call = rig.session.listen(Interest::new().prompts()).unwrap().next().unwrap();
    let (first, second) = (rig.call(call.timeout_ms(500)).unwrap(), rig.call(call).unwrap());
    rig.session.set_deadline(second, 700);
    for id in [first.get(), second.get()] {
        let tagged = json!({"_meta": {"io.modelcontextprotocol/subscriptionId": id}});
        rig.hear(notification("subscriptions/acknowledged", tagged));
    }
    assert_eq!(rig.at(500), ["2 failed: the request timed out"]);
    assert_eq!(rig.at(700), ["3 failed: the request timed out"]);
}

#[test]
fn the_methods_of_the_tasks_extension_pass_in_the_stateless_revision() {
    let mut rig = Rig::ready(STATELESS);
    let methods = ["tasks/get", "tasks/update", "tasks/cancel"];
    for method in methods {
        rig.call(ClientRequest::new(method)).unwrap();
    }
    assert_eq!(rig.methods(), methods);
}

#[test]
fn ids_count_from_the_first_that_is_configured() {
    assert_eq!(Rig::new(CONFIG.first_id(700)).sent()[0]["id"], 700);
}
