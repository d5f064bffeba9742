//! The same derived structs, filled by mcpline's serde bridge and by sonic-rs.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;

use mcpline::frame::Decoder;
use serde::Deserialize;

use super::{Contender, Tally, room};
use crate::corpus::File;

/// Declares structs in which every member may be missing, and is borrowed if it can be.
macro_rules! structs {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),+ })+) => {$(
        #[derive(Default, Deserialize, Hash)]
        #[serde(default, rename_all = "camelCase")]
        struct $name<'a> {
            $($(#[$attribute])* $field: $type),+
        }
    )+};
}

structs! {
    Line { jsonrpc: &'a str, #[serde(borrow)] method: Cow<'a, str>, params: Params<'a>, result: Outcome<'a> }
    Params { #[serde(borrow)] name: Cow<'a, str>, #[serde(borrow)] uri: Cow<'a, str>, #[serde(rename = "_meta")] meta: Meta<'a> }
    Meta { #[serde(borrow, rename = "io.modelcontextprotocol/protocolVersion")] version: Cow<'a, str> }
    Outcome { #[serde(borrow)] content: Vec<Block<'a>>, contents: Vec<Block<'a>>, tools: Vec<Tool<'a>>, is_error: bool, ttl_ms: u64 }
    Block { r#type: &'a str, #[serde(borrow)] text: Cow<'a, str>, #[serde(borrow)] data: Cow<'a, str>, #[serde(borrow)] blob: Cow<'a, str> }
    Tool { #[serde(borrow)] name: Cow<'a, str>, #[serde(borrow)] description: Cow<'a, str>, input_schema: Schema<'a> }
    Schema { r#type: &'a str, required: Vec<String> }
}

fn count(line: Line<'_>, tally: &mut Tally) {
    if tally.is_checking {
        let mut hasher = DefaultHasher::new();
        line.hash(&mut hasher);
        tally.add(hasher.finish());
    }
    black_box(&line);
}

pub(super) fn contenders(file: &File) -> Vec<Contender<'_>> {
    let (mut buffer, mut scratch) = (vec![0; room(file)], vec![0; room(file)]);
    let ours = move |tally: &mut Tally| {
        let (mut decoder, mut chunk) = (Decoder::new(&mut buffer), file.text().as_bytes());
        while let Some(item) = decoder.decode(&mut chunk) {
            let message = item.expect("a valid message").as_value();
            count(message.deserialize(&mut scratch).expect("the usual types"), tally);
        }
    };
    let sonic = |tally: &mut Tally| {
        file.lines()
            .for_each(|line| count(sonic_rs::from_slice(line).expect("the usual types"), tally));
    };
    vec![("mcpline", Box::new(ours)), ("sonic-rs", Box::new(sonic))]
}
