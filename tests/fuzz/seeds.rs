//! Inputs to start from, all made by the project's own generators or taken from its tests.

use std::fs;
use std::path::Path;

use arbitrary::Unstructured;
use fastrand::Rng;
use mcpline::mcp::Revision;

use crate::generate;
use crate::oracles::server::GENERATOR;

/// A script of random operations, a conversation's side, events, or a line of random JSON.
pub fn seed(number: u64) -> Vec<u8> {
    let mut rng = Rng::with_seed(number);
    let noise: Vec<u8> = (0..rng.usize(..2000)).map(|_| rng.u8(..)).collect();
    let revision = *rng.choice(Revision::ALL).unwrap();
    let mut data = Unstructured::new(&noise[..noise.len() / 8]);
    let conversation = GENERATOR.conversation(&mut data, revision).unwrap();
    let message = generate::message(&mut rng);
    let mut seed = match number % 8 {
        0 => conversation.client_bytes(),
        1 => conversation.server_bytes(),
        2 => message.into_bytes(),
        3 => generate::damage(&mut rng, &message),
        4 => {
            let head = format!("event: message\r\nid: {number}\nretry: 5\n: note\ndata: ");
            [head.as_bytes(), conversation.lines()[1].as_bytes(), b"\n"].concat()
        }
        // An opening bracket would turn what follows into a line of noise.
        _ => noise.into_iter().filter(|byte| !b"{[".contains(byte)).collect(),
    };
    seed.truncate(4096);
    seed
}

/// Each raw string in the Rust files under `folder`, as a line.
pub fn literals(folder: &Path) -> Vec<Vec<u8>> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("target") {
            found.extend(literals(&path));
        } else if path.extension().is_some_and(|it| it == "rs") {
            let source = fs::read_to_string(path).unwrap();
            let strings = source.split("r#\"").skip(1).filter_map(|it| it.split_once("\"#"));
            found.extend(strings.map(|(json, _)| format!("{json}\n").into_bytes()));
        }
    }
    found
}
