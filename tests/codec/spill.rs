//! Values that leave the line buffer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use mcpline::ErrorKind;
use mcpline::frame::{Decoder, Plan, Site};
use mcpline::json::{Base64, Kind, Object, Str, Value, Writer};
use mcpline::rpc::{FaultKind, Message, Shape};

use crate::generate;
use crate::recorder::{Event, Recorder, run, string};
use crate::support::{Item, PING, decode_line, ping, request};

fn result(json: &str) -> Vec<u8> {
    format!(r#"{{"result":{json},"jsonrpc":"2.0","id":1}}"#).into_bytes()
}

fn response(result: &str) -> Event {
    Event::Item(Item::Response { id: "1".into(), result: result.into() })
}

#[test]
fn fragments_join_up_to_the_string_in_any_member_order() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let text = generate::text(&mut rng, 400) + &"z".repeat(150);
        let spelt = generate::spell(&mut rng, &text);
        let mut params = [r#""name":"put""#, "\"arguments\":{\"list\":[0,\u{1}]}"];
        rng.shuffle(&mut params);
        let params = format!("{{{}}}", params.join(","));
        let member = format!("\"params\":{params}");
        let mut members = [r#""jsonrpc":"2.0""#, r#""id":1"#, r#""method":"tools/call""#, &member];
        rng.shuffle(&mut members);
        let input = format!("{{{}}}\n{PING}\n", members.join(",")).replace('\u{1}', &spelt);
        let events =
            run(input.as_bytes(), rng.usize(110..200), false, &|_| Plan::TEXT.if_longer_than(16));
        let expected = [
            string("/params/arguments/list/1", &text),
            Event::Settled(true),
            Event::Item(request("1", "tools/call", &params)),
            Event::Item(ping()),
        ];
        assert_eq!(events, expected);
    }
}

#[test]
fn base64_is_decoded_on_the_way() {
    for length in (0..8).chain([100, 1000, 2001]) {
        let mut rng = Rng::with_seed(length);
        let blob: Vec<u8> = (0..length).map(|_| rng.u8(..)).collect();
        let json = Writer::to_slice(&Base64(&blob), &mut [0; 4096]).unwrap().to_string();
        for json in [json.replace('=', ""), json.replace('/', "\\/").replace('A', "A\\r\\n"), json]
        {
            let events = run(&result(&format!("[{json}]")), 64, true, &|_| Plan::BASE64);
            assert_eq!(
                events,
                [string("/result/0", &blob), Event::Settled(true), response("[\u{1}]")]
            );
        }
    }
}

#[test]
fn a_string_that_cannot_be_decoded_fails_alone() {
    let failed = |bytes: &[u8]| {
        Event::String("/result/0".into(), bytes.into(), Some(Err(ErrorKind::InvalidValue)))
    };
    for (json, plan, expected) in [
        (r#"["Zm9v!m9v"]"#, Plan::BASE64, failed(b"foo")),
        (r#"["Zm9vY"]"#, Plan::BASE64, failed(b"foo")),
        (r#"["Zg==Zg=="]"#, Plan::BASE64, failed(b"f")),
        (r#"["a\ud800b"]"#, Plan::TEXT, failed(b"a")),
        (r#"["a\ud800"]"#, Plan::TEXT, failed(b"a")),
        (r#"["a\ud800b\ud800"]"#, Plan::LOSSY_TEXT, string("/result/0", "a\u{fffd}b\u{fffd}")),
    ] {
        let events = run(&result(json), 64, true, &|_| plan);
        assert_eq!(events, [expected, Event::Settled(true), response("[\u{1}]")]);
    }
}

#[test]
fn a_line_that_fits_changes_only_where_it_is_claimed() {
    let json = r#"{"a":[{"text":"one"},{"t\u0065xt":"","type":"x"}],"text":"stays"}"#;
    let claim = |site: &Site<'_>| {
        assert!(!site.is_crowded());
        if site.is(&["result", "a", "*", "text"]) { Plan::TEXT } else { Plan::KEEP }
    };
    assert_eq!(run(&result(json), 200, false, &claim), [response(json)]);
    let expected = [
        string("/result/a/0/text", "one"),
        string("/result/a/1/text", ""),
        Event::Settled(true),
        response(&json.replace("\"one\"", "\u{1}").replace("\"\"", "\u{1}")),
    ];
    assert_eq!(run(&result(json), 200, true, &claim), expected);
}

#[test]
fn a_bad_line_that_fits_is_reported_whole_and_spills_nothing() {
    for line in [r#"{"params":{"a":"text"},"id":1,"method":7,"jsonrpc":"2.0"}"#, r#"{"a":["text""#]
    {
        let events = run(format!("{line}\n").as_bytes(), 200, true, &|_| Plan::TEXT);
        assert_eq!(events, [Event::Item(decode_line(line))]);
    }
}

#[test]
fn dropped_values_are_validated_and_what_must_stay_can_still_be_too_long() {
    let json = format!(r#"{{"icons":[{}0],"name":"n"}}"#, r#"{"src":"é"},"#.repeat(100));
    let drop_arrays =
        |site: &Site<'_>| if site.kind() == Kind::Array { Plan::DROP } else { Plan::KEEP };
    let events = run(&result(&json), 80, false, &drop_arrays);
    assert_eq!(events, [response("{\"icons\":\u{1},\"name\":\"n\"}")]);

    let events = run(&result(&json.replace("0]", "01]")), 80, false, &drop_arrays);
    assert!(matches!(&events[..], [Event::Item(item)] if item.is_invalid_json()));

    let events = run(&result(&json), 80, false, &|_| Plan::TEXT);
    let [.., Event::Settled(false), Event::Item(item)] = &events[..] else { panic!("{events:?}") };
    assert_eq!(item.verdict(), (FaultKind::TooLong, Shape::Response, Some("1")));
}

#[test]
fn a_line_cut_or_corrupted_in_mid_spill_is_aborted() {
    let line = result(&format!("[\"{}\"]", "é\\ud83d\\ude00x".repeat(12)));
    for at in 70..line.len() {
        let (start, rest) = line.split_at(at);
        let next = format!("\n{PING}\n").into_bytes();
        for input in
            [start.to_vec(), [start, &next].concat(), [start, b"\xff", rest, &next].concat()]
        {
            let events = run(&input, 64, false, &|_| Plan::TEXT);
            let [Event::String(_, text, _), Event::Settled(false), Event::Item(item), later @ ..] =
                &events[..]
            else {
                panic!("{events:?}")
            };
            assert!("é😀x".repeat(12).starts_with(str::from_utf8(text).unwrap()));
            assert!(item.is_invalid_json() && item.bad().offset == at);
            assert!(input == start || later == [Event::Item(ping())]);
        }
    }
}

#[test]
fn any_plan_and_buffer_keep_the_verdict_and_settle_before_the_item() {
    for seed in 0..700 {
        let mut rng = Rng::with_seed(seed);
        let line = generate::message(&mut rng);
        let line = if rng.bool() { generate::damage(&mut rng, &line) } else { line.into_bytes() };
        let plans = [Plan::KEEP, Plan::DROP, Plan::TEXT, Plan::LOSSY_TEXT, Plan::BASE64];
        let plans = [(); 4].map(|()| rng.choice(plans).unwrap().if_longer_than(rng.usize(..30)));
        let plan = |site: &Site<'_>| plans[site.depth() % 4];
        let events = run(&line, rng.usize(..=line.len()), rng.bool(), &plan);
        let Some((Event::Item(item), before)) = events.split_last() else { continue };
        assert_eq!(item.is_invalid_json(), Value::parse(&line).is_err());
        let settled = Event::Settled(!matches!(item, Item::Fault(_)));
        assert!(before.last().is_none_or(|last| *last == settled), "{events:?}");
    }
}

#[test]
fn reading_or_writing_a_stub_is_an_error_that_names_it() {
    let (mut buffer, mut recorder) = ([0; 64], Recorder::new(&|_| Plan::TEXT, true));
    let mut decoder = Decoder::new(&mut buffer);
    let line = [result(r#"{"a":"one","b":"two"}"#), vec![b'\n']].concat();
    let Some(Ok(Message::Response(response))) = decoder.decode_with(&mut &line[..], &mut recorder)
    else {
        panic!()
    };
    let object: Object = response.result().read().unwrap();
    assert!(recorder.stubs[0] < recorder.stubs[1]);
    for (key, stub) in ["a", "b"].into_iter().zip(recorder.stubs.iter().copied()) {
        assert_eq!(object.get(key).unwrap().kind(), Kind::Spilled);
        assert_eq!(object.optional::<Str>(key).unwrap_err().stub(), Some(stub));
        assert_eq!(object.required::<u8>(key).unwrap_err().kind(), ErrorKind::Spilled);
    }
    let error = Writer::to_slice(&object, &mut [0; 64]).unwrap_err();
    assert_eq!(error.stub(), Some(recorder.stubs[0]));
}

#[test]
fn a_panic_in_a_plan_loses_that_line_only() {
    let (mut buffer, mut recorder) = ([0; 64], Recorder::new(&|_| panic!("planned"), false));
    let mut decoder = Decoder::new(&mut buffer);
    let start = format!(r#"{{"jsonrpc":"2.0","id":1,"result":["{}"#, "é".repeat(40));
    let first = || decoder.decode_with(&mut start.as_bytes(), &mut recorder).is_none();
    assert!(catch_unwind(AssertUnwindSafe(first)).is_err());
    let rest = format!("é\"]}}\n{PING}\n");
    let (mut rest, mut recorder) = (rest.as_bytes(), Recorder::new(&|_| Plan::KEEP, false));
    assert!(decoder.decode_with(&mut rest, &mut recorder).unwrap().is_err());
    assert_eq!(decoder.decode_with(&mut rest, &mut recorder).map(Item::of), Some(ping()));
}

#[test]
fn no_plan_takes_a_message_or_its_envelope_out_of_a_batch() {
    let params = format!(r#"{{"a":"{}"}}"#, "x".repeat(300));
    let line = format!(r#"[{PING},{{"jsonrpc":"2.0","id":"b","method":"put","params":{params}}}]"#);
    for plan in [Plan::DROP, Plan::TEXT] {
        let events = run(line.as_bytes(), 200, false, &|_: &Site<'_>| plan);
        let kept = vec![ping(), request("\"b\"", "put", "{\"a\":\u{1}}")];
        assert_eq!(events.last(), Some(&Event::Item(Item::Batch(kept))));
    }
}
