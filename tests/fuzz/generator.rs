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
