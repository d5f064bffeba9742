//! One call to an `echo` server that misbehaves in a way that real ones do.

use mcpline::io::{ClientBuffers, EmbeddedClient};
use mcpline::json::from_fn;
use mcpline::session::{ClientEvent, ClientRequest};
use serde_json::{Value, json};

use crate::rig::*;
use crate::scripted::{Scripted, Stage};

const TEXT: &str = "café 日本";

fn reply(quirk: &str, id: &Value, value: Value, stage: &mut Stage) {
    let mut message = result(id.clone(), value);
    match quirk {
        "id_as_string" => message["id"] = id.to_string().into(),
        "id_as_float" => message["id"] = id.as_f64().into(),
        "null_error_member" => message["error"] = Value::Null,
        "log_noise" => stage.say("[INFO] handling\n{\"level\":30}\n"),
        "crlf_and_bom" => return stage.say(format!("\u{FEFF}{message}\r")),
        _ => {}
    }
    stage.say(message);
}

fn serve(quirk: &str, message: &Value, stage: &mut Stage) {
    let is_stateless = matches!(quirk, "stateless_only" | "slow_probe" | "state_only_retry");
    let (id, params) = (&message["id"], &message["params"]);
    let echoed = |text| json!({"content": [{"type": "text", "text": text}]});
    match (message["method"].as_str().unwrap_or("a response"), quirk) {
        ("server/discover", "exits_on_probe") => stage.has_exited = true,
        ("server/discover", "ignores_probe") => {}
        ("server/discover", "probe_gets_32602") => stage.say(error(id.clone(), -32602, json!(0))),
        ("server/discover", _) if is_stateless => {
            stage.asleep_until = stage.now + if quirk == "slow_probe" { 6000 } else { 0 };
            reply(quirk, id, description(STATELESS, everything()), stage);
        }
        ("server/discover", _) => stage.say(error(id.clone(), -32601, json!(0))),
        ("initialize", _) if is_stateless => {
            stage.say(error(id.clone(), -32022, json!({"supported": ["2026-07-28"]})));
        }
        ("initialize", _) => {
            let mut value = description(LEGACY, everything());
            match quirk {
                "early_notification" => stage.say(notification("tools/list_changed", json!({}))),
                "oldest_revision" => value["protocolVersion"] = "2024-11-05".into(),
                "alien_revision" => value["protocolVersion"] = "1999-01-01".into(),
                _ => {}
            }
            reply(quirk, id, value, stage);
        }
        ("tools/call", "never_answers") => {}
        ("tools/call", "dies_mid_reply") => {
            stage.output.extend(br#"{"jsonrpc":"2.0","result":{"content":["#);
            stage.has_exited = true;
        }
        ("tools/call", "nan_in_result") => {
            stage.say(format!(r#"{{"id":{id},"result":{{"x":NaN}},"jsonrpc":"2.0"}}"#));
        }
        ("tools/call", "state_only_retry") if params["requestState"] != "a\"b" => {
            reply(
                quirk,
                id,
                json!({"resultType": "input_required", "requestState": "a\"b"}),
                stage,
            );
        }
        // The ping has the id of the call, so the pong says which call to answer.
        ("tools/call", "pings_first") => stage.say(request(id.clone(), "ping", json!({}))),
        ("a response", _) if message["result"] == json!({}) => {
            reply(quirk, id, echoed(&json!(TEXT)), stage);
        }
        ("tools/call", _) => {
            if quirk == "strays" {
                stage.say(result(987_654, json!({})));
                stage.say(error((), -32700, json!(0)));
                stage.say(notification("progress", json!({"progressToken": "old", "progress": 1})));
            }
            reply(quirk, id, echoed(&params["arguments"]["text"]), stage);
        }
        _ => {}
    }
}

/// The echoed text, or the last thing that the handler heard.
fn call(quirk: &'static str) -> Result<String, String> {
    let step = if quirk == "byte_at_a_time" { 1 } else { 64 };
    let link = Scripted::new(step, move |message, stage| serve(quirk, message, stage));
    let buffers = ClientBuffers::new(buffer(512), buffer(64), buffer(64));
    let events = std::cell::RefCell::new(vec![]);
    let handler = |event: ClientEvent<'_>| events.borrow_mut().push(describe(event));
    let mut client =
        EmbeddedClient::new(session(CONFIG), buffers, link.clone(), link.clock(), handler);
    let last = |_| events.borrow().last().unwrap().clone();

    let mut opened = client.connect().map_err(last);
    if opened == Err("restart".into()) {
        link.stage.take();
        opened = client.connect().map_err(last);
    }
    opened?;
    let arguments = from_fn(|json| _ = json.begin_object().member("text", TEXT).end());
    let result = client.request(ClientRequest::tool("echo", &arguments)).map_err(last)?;
    let result: Value = serde_json::from_str(result.as_value().as_json()).unwrap();
    Ok(result["content"][0]["text"].as_str().unwrap().into())
}

mod the_call_succeeds_despite {
    macro_rules! quirks {
        ($($quirk:ident)+) => {$(
            #[test]
            fn $quirk() {
                assert_eq!(super::call(stringify!($quirk)).as_deref(), Ok(super::TEXT));
            }
        )+};
    }

    quirks! {
        nothing stateless_only probe_gets_32602 ignores_probe exits_on_probe slow_probe
        oldest_revision early_notification log_noise crlf_and_bom byte_at_a_time id_as_string
        id_as_float null_error_member pings_first strays state_only_retry
    }
}

#[test]
fn a_call_that_cannot_succeed_says_why() {
    for (quirk, cause) in [
        ("alien_revision", r#"asked for 2025-11-25, the server speaks "1999-01-01""#),
        ("never_answers", "timed out"),
        ("dies_mid_reply", "closed"),
        ("nan_in_result", "invalid JSON"),
    ] {
        let failure = call(quirk).unwrap_err();
        assert!(failure.contains(cause), "{quirk}: {failure}");
    }
}
