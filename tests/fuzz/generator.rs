//! The `arbitrary` feature.

use std::collections::HashSet;

use arbitrary::Unstructured;
use fastrand::Rng;
use mcpline::arbitrary::{Conversation, Generator, Line};
use mcpline::mcp::{Method, Revision, check_shape};
use mcpline::rpc::Message;
use mcpline::server::Server;

use crate::oracles::service::{App, SERVICE};

fn with_noise<T>(seed: u64, make: impl FnOnce(&mut Unstructured<'_>) -> arbitrary::Result<T>) -> T {
    let mut noise = [0; 1500];
    Rng::with_seed(seed).fill(&mut noise);
    make(&mut Unstructured::new(&noise)).unwrap()
}

fn verdict(line: &Line) -> Result<(), String> {
    let message = Message::parse(line.as_bytes()).map_err(|fault| fault.to_string())?;
    check_shape(line.revision(), &message, Some(line.method())).map_err(|fault| fault.to_string())
}

#[test]
fn conversations_are_valid_and_use_every_method_of_their_revision() {
    for &revision in Revision::ALL {
        let mut methods = HashSet::new();
        for seed in 0..60 {
            let conversation = with_noise(seed, |it| Generator::new().conversation(it, revision));
            let mut open = HashSet::new();
            for line in conversation.lines() {
                assert_eq!((verdict(line), line.is_flawed()), (Ok(()), false), "{line:?}");
                methods.insert(line.method());
                let message = Message::parse(line.as_bytes()).unwrap();
                let Some(id) = message.id().and_then(|id| id.as_counter()) else { continue };
                match message.method() {
                    Some(_) => assert!(open.insert((id, line.is_from_client()))),
                    None => assert!(open.remove(&(id, !line.is_from_client()))),
                }
            }
        }
        let asks = [Method::ListRoots, Method::CreateMessage, Method::Elicit];
        for method in Method::ALL {
            let is_inside_results = revision.is_stateless() && asks.contains(method);
            assert_eq!(methods.contains(method), method.is_in(revision) && !is_inside_results);
        }
    }
}

#[test]
fn a_line_is_valid_unless_it_says_that_it_is_flawed() {
    let lines: Vec<Line> = (0..2000).map(|seed| with_noise(seed, |it| it.arbitrary())).collect();
    for line in &lines {
        assert!(line.is_flawed() || verdict(line).is_ok(), "{line:?}");
        assert_eq!(
            line.as_bytes().iter().position(|&it| it == b'\n'),
            Some(line.as_bytes().len() - 1)
        );
        assert!(!format!("{line:?}").contains(char::is_control));
    }
    let refused = lines.iter().filter(|line| verdict(line).is_err()).count();
    assert!((300..600).contains(&refused), "{refused}");
}

#[test]
fn no_data_gives_the_plainest_opening() {
    let conversation: Conversation = Unstructured::new(&[]).arbitrary().unwrap();
    let methods: Vec<_> = conversation.lines().iter().map(Line::method).collect();
    assert_eq!(methods, [Method::Initialize, Method::Initialize, Method::Initialized]);
    assert_eq!(conversation.server_bytes(), conversation.lines()[1].as_bytes());
}

fn calls(generator: &Generator) -> impl Iterator<Item = serde_json::Value> {
    (0..200).map(|seed| {
        let line = with_noise(seed, |it| {
            generator.request(it, Revision::V2025_06_18, Method::CallTool, 1)
        });
        serde_json::from_slice::<serde_json::Value>(line.as_bytes()).unwrap()["params"].take()
    })
}

#[test]
fn every_page_of_a_servers_tools_is_learnt_in_either_era() {
    for revision in [Revision::V2024_11_05, Revision::V2026_07_28] {
        let (mut line, mut output) = ([0; 512], [0; 64]);
        let server = Server::new(&SERVICE, App::default(), &mut line, &mut output);
        let generator =
            Generator::new().with_lists_of(&mut server.with_revisions(revision, revision));
        let names: HashSet<_> = calls(&generator).map(|call| call["name"].to_string()).collect();
        assert_eq!(names.len(), 6, "{names:?}");
    }
}

fn with_tool(schema: serde_json::Value) -> Generator {
    let list = serde_json::json!({"tools": [{"name": "t", "inputSchema": schema}]}).to_string();
    Generator::new().with_list(mcpline::json::Value::parse(&list).unwrap().read().unwrap())
}

#[test]
fn arguments_follow_references_and_reach_each_bound() {
    let level = serde_json::json!({"type": "integer", "exclusiveMinimum": -7, "maximum": 750});
    let generator = with_tool(serde_json::json!({
        "type": "object",
        "properties": {"node": {"allOf": [{"$ref": "#/$defs/a~1b"}]}},
        "required": ["node"],
        "$defs": {"a/b": {
            "type": "object",
            "properties": {"level": level, "next": {"$ref": "#/$defs/a~1b"}},
            "required": ["level"],
        }},
    }));
    let nodes: Vec<_> = calls(&generator).map(|mut it| it["arguments"]["node"].take()).collect();
    let levels: HashSet<_> = nodes.iter().map(|node| node["level"].as_i64().unwrap()).collect();
    assert!(levels.iter().all(|level| (-6..=750).contains(level)), "{levels:?}");
    assert!([-6, 0, 750].iter().all(|edge| levels.contains(edge)), "{levels:?}");
    assert!(nodes.iter().any(|node| node["next"]["next"]["level"].is_i64()));
}

#[test]
fn a_schema_that_requires_itself_still_gives_a_line() {
    let list = serde_json::json!({"type": "array", "minItems": 4000, "items": {"$ref": "#"}});
    let endless = serde_json::json!({"properties": {"a": list}, "required": ["a"]});
    for schema in [endless, serde_json::json!({"$ref": "#"})] {
        let generator = with_tool(schema).with_edges();
        let line =
            with_noise(0, |it| generator.request(it, Revision::V2025_06_18, Method::CallTool, 1));
        assert_eq!(verdict(&line), Ok(()));
    }
}

#[test]
fn edges_are_valid_and_no_two_numbers_share_an_id() {
    let text =
        serde_json::json!({"properties": {"text": {"type": "string"}}, "required": ["text"]});
    let generator = with_tool(text).with_edges();
    let (mut ids, mut lines) = (HashSet::new(), Vec::new());
    for number in 0..600 {
        let revision = Revision::ALL[number as usize % Revision::ALL.len()];
        let line =
            with_noise(number, |it| generator.request(it, revision, Method::CallTool, number));
        assert_eq!(verdict(&line), Ok(()), "{line:?}");
        let message: serde_json::Value = serde_json::from_slice(line.as_bytes()).unwrap();
        assert!(ids.insert(message["id"].to_string()));
        lines.push(message["params"]["arguments"]["text"].as_str().map(str::len));
    }
    assert!(["0", r#""""#, "-1", "9007199254740993"].iter().all(|id| ids.contains(*id)));
    assert!(
        lines.contains(&None)
            && lines.contains(&Some(0))
            && lines.iter().any(|it| *it > Some(60_000))
    );
}

#[test]
fn flaws_include_bad_utf8_and_half_a_surrogate_pair() {
    let lines: Vec<Line> = (0..2000).map(|seed| with_noise(seed, |it| it.arbitrary())).collect();
    let texts = || lines.iter().map(|line| str::from_utf8(line.as_bytes()));
    assert!(texts().any(|text| text.is_err()));
    assert!(texts().flatten().any(|text| text.contains(r#"\ud83d""#)));
}

#[test]
fn a_mutant_is_mostly_valid_and_its_values_pass_through_the_fuzzers_own_mutator() {
    let text =
        serde_json::json!({"properties": {"text": {"type": "string"}}, "required": ["text"]});
    let generator = with_tool(text);
    let (mut input, mut scrambled, mut valid) = (b"noise".to_vec(), 0, 0);
    for seed in 0..300 {
        let scramble = &mut |bytes: &mut Vec<u8>| *bytes = b"\"magic\n".into();
        input = with_noise(seed, |it| generator.mutate(it, &input, scramble));
        let lines = || input.split_inclusive(|&byte| byte == b'\n');
        valid += usize::from(lines().all(|line| Message::parse(line).is_ok()));
        scrambled += usize::from(String::from_utf8_lossy(&input).contains(r#""text":"\"magic\n""#));
        input.truncate(if seed % 20 == 19 { 0 } else { usize::MAX });
    }
    assert!(valid > 200 && scrambled > 10, "{valid} {scrambled}");
}
