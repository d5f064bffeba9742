//! Calls that are answered later.

use mcpline::ErrorKind::{Busy, InvalidValue, Stale};
use mcpline::frame::Pull;
use mcpline::mcp::LogLevel;
use mcpline::server::{Call, Progress, Resource, Ticket, Tool};
use serde_json::json;

use crate::support::{App, LEGACY, Offer, STATELESS, Wire, assert_fits, cancellation, service};

fn later(app: &mut App, call: &mut Call<App>) -> mcpline::Result {
    app.tickets.push(call.defer()?);
    Ok(())
}

const SLOW: Offer = service()
    .logging()
    .tools(&[
        Tool::new("slow", "", later),
        Tool::new("both", "", |app, call| later(app, call).and_then(|()| call.text("now"))),
    ])
    .resources(&[Resource::template("s:{name}", "slow", later)]);

fn start(wire: &mut Wire, id: u64) -> Ticket {
    let params = json!({"name": "slow", "_meta": {"progressToken": format!("{id:064}")}});
    assert!(wire.request(id, "tools/call", params).is_empty());
    *wire.app().tickets.last().unwrap()
}

#[test]
fn a_server_with_no_slots_says_how_to_get_some() {
    let server = crate::support::server(&SLOW, 1024, 64).with_slots(&mut []);
    let (_, message) =
        Wire::open(server, LEGACY, json!({})).error("tools/call", json!({"name": "slow"}));
    assert!(message.contains("with_slots"), "{message}");
}

#[test]
fn deferred_calls_block_nothing_and_finish_in_any_order() {
    let mut wire = Wire::to(&SLOW, STATELESS, 64);
    let (first, second) = (start(&mut wire, 1), start(&mut wire, 2));
    wire.result("tools/list", json!({}));
    assert_eq!(
        wire.error("tools/call", json!({"name": "slow"})),
        (-32603, "too many calls are in flight".into())
    );
    for (ticket, id) in [(second, 2), (first, 1)] {
        assert!(!wire.server.is_idle());
        wire.server
            .finish(Ticket::from_bits(ticket.to_bits()), |_, call| call.text("done"))
            .unwrap();
        assert_fits(
            wire.drain(),
            json!([{"id": id, "result": {"content": [{"text": "done"}], "resultType": "complete"}}]),
        );
    }
    assert!(wire.server.is_idle());
}

#[test]
fn progress_carries_the_callers_token_must_rise_and_passes_through_64_bytes() {
    let mut wire = Wire::to(&SLOW, "2024-11-05", 64);
    let ticket = start(&mut wire, 1);
    for (progress, done) in
        [(Progress::steps(0, Some(3)), json!(0)), (Progress::amount(2.5, None), json!(2.5))]
    {
        wire.server.progress(ticket, progress.message("dropped in this revision")).unwrap();
        let params =
            json!({"progressToken": format!("{:064}", 1), "progress": done, "message": null});
        assert_fits(wire.drain(), json!([{"method": "notifications/progress", "params": params}]));
    }
    for progress in
        [Progress::steps(2, None), Progress::amount(2.5, None), Progress::amount(f64::NAN, None)]
    {
        assert_eq!(wire.server.progress(ticket, progress).unwrap_err().kind(), InvalidValue);
    }
    assert_eq!(wire.server.progress(ticket, Progress::steps(3, None)), Ok(()));
}

#[test]
fn finishing_while_another_line_is_open_is_busy_and_keeps_the_ticket() {
    let mut wire = Wire::to(&SLOW, LEGACY, 64);
    let ticket = start(&mut wire, 1);
    wire.push(wire.message(2, "tools/list", json!({})));
    wire.take(10);
    assert_eq!(wire.server.finish(ticket, |_, _| panic!("must not run")).unwrap_err().kind(), Busy);
    assert_eq!(wire.server.log(Some(ticket), LogLevel::Error, "", &1).unwrap_err().kind(), Busy);
    wire.take(usize::MAX);
    wire.server.finish(ticket, |_, call| call.fail("no")).unwrap();
    assert_fits(wire.drain(), json!([{"id": 1, "result": {"isError": true}}]));
}

#[test]
fn an_id_in_flight_is_refused_until_it_is_answered() {
    let mut wire = Wire::to(&SLOW, LEGACY, 64);
    let ticket = start(&mut wire, 1);
    assert_fits(
        wire.send(wire.message(1.0, "ping", json!({}))),
        json!([{"error": {"code": -32600}}]),
    );
    assert_fits(wire.send(wire.message("1", "ping", json!({}))), json!([{"result": {}}]));
    wire.server.finish(ticket, |_, _| Ok(())).unwrap();
    wire.drain();
    assert_fits(wire.request(1, "ping", json!({})), json!([{"result": {}}]));
}

#[test]
fn a_cancellation_or_a_new_initialize_makes_a_ticket_stale_even_once_its_slot_is_reused() {
    for event in ["cancelled", "initialize"] {
        let mut wire = Wire::to(&SLOW, LEGACY, 64);
        let old = start(&mut wire, 1);
        assert!(wire.send(cancellation(77)).is_empty());
        match event {
            "cancelled" => assert!(wire.send(cancellation(1)).is_empty()),
            _ => drop(wire.result("initialize", json!({"protocolVersion": LEGACY}))),
        }
        let new = start(&mut wire, 1);
        assert_eq!((old.slot(), wire.app().events.clone()), (new.slot(), vec![event.into()]));
        assert_eq!(
            wire.server.finish(old, |_, _| panic!("must not run")).unwrap_err().kind(),
            Stale
        );
        assert!(wire.server.is_waiting(new) && wire.drain().is_empty());
    }
}

#[test]
fn a_call_that_cannot_be_deferred_is_answered_and_holds_no_slot() {
    let mut wire = Wire::to(&SLOW, LEGACY, 64);
    assert_eq!(wire.error("tools/call", json!({"name": "both"})).0, -32603);
    let long_id = wire.message("i".repeat(65), "tools/call", json!({"name": "slow"}));
    assert_fits(wire.send(long_id), json!([{"id": "i".repeat(65), "error": {"code": -32603}}]));
    assert!(wire.server.is_idle());
}

#[test]
fn a_deferred_read_remembers_its_uri_and_can_stream() {
    let mut wire = Wire::to(&SLOW, LEGACY, 64);
    assert!(wire.request(1, "resources/read", json!({"uri": "s:\"x"})).is_empty());
    let ticket = wire.app().tickets[0];
    wire.result("ping", json!({}));
    let read = |_: &mut App, offset, buffer: &mut [u8]| {
        Ok(Pull::from_slice(&[b'z'; 500][offset as usize..], buffer))
    };
    wire.server.finish(ticket, |_, call| call.stream_text(read)).unwrap();
    assert_fits(
        wire.drain(),
        json!([{"id": 1, "result": {"contents": [{"uri": "s:\"x", "text": "z".repeat(500)}]}}]),
    );
}

#[test]
fn a_call_that_both_asks_and_defers_gets_one_error_and_keeps_no_slot() {
    const BOTH: Offer = service().tools(&[Tool::new("both", "", |app, call| {
        call.ask("roots", mcpline::mcp::Method::ListRoots, &mcpline::json::Object::EMPTY)?;
        call.defer().map(|ticket| app.tickets.push(ticket))
    })]);
    let mut wire =
        Wire::open(crate::support::server(&BOTH, 1024, 256), LEGACY, json!({"roots": {}}));
    assert_eq!(wire.error("tools/call", json!({"name": "both"})).0, -32603);
    let ticket = wire.app().tickets[0];
    assert!(!wire.server.is_waiting(ticket) && wire.server.is_idle());
}

#[test]
fn a_call_that_could_not_be_deferred_can_still_be_answered() {
    const FALLS_BACK: Offer =
        service().resources(&[Resource::template("t:{x}", "t", |app, call| {
            later(app, call).or_else(|_| call.text("at once"))
        })]);
    let server = crate::support::server(&FALLS_BACK, 1024, 256).with_notes(&mut []);
    let mut wire = Wire::open(server, LEGACY, json!({}));
    let result = wire.result("resources/read", json!({"uri": "t:1"}));
    assert!(result["contents"][0]["text"] == "at once" && wire.server.is_idle());
}

#[test]
fn notes_replaced_during_a_deferred_read_give_no_invalid_text() {
    let mut wire = Wire::to(&SLOW, STATELESS, 256);
    assert!(wire.request(1, "resources/read", json!({"uri": "s:name"})).is_empty());
    let ticket = wire.app().tickets[0];
    let mut server = wire.server.with_notes(crate::support::memory(64, 0xF0));
    let mut subject = None;
    let finished = server.finish(ticket, |_, call| {
        subject = call.subject().as_plain().map(|text| text.as_bytes().to_vec());
        call.not_found()
    });
    assert_eq!((finished, subject), (Ok(()), Some(vec![])));
}

#[test]
fn a_result_that_replaces_its_writer_is_an_error() {
    const SWAPS: Offer = service().tools(&[Tool::new("swap", "", |_, call| {
        call.structured(&mcpline::json::from_fn(|json| {
            *json = mcpline::json::Writer::new(crate::support::memory(64, 0));
            json.value("elsewhere");
        }))
    })]);
    let mut wire = Wire::to(&SWAPS, STATELESS, 256);
    assert_eq!(wire.error("tools/call", json!({"name": "swap"})).0, -32603);
}
