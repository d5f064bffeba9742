//! Read `tools/call` requests and results, from bytes to typed values.

use std::hint::black_box;

use mcpline::Result;
use mcpline::frame::Decoder;
use mcpline::json::Str;
use mcpline::mcp::{CallToolParams, CallToolResult, ContentBlock};
use mcpline::rpc::Message;
use serde_json::Value;

use crate::corpus::{self, File};
use crate::race::Race;
use crate::rmcp_peer::{read_calls, read_results};

/// Passes on the strings that a file's typed values hold.
type Read = fn(&File, &mut dyn FnMut(&str));

pub fn run() {
    for whole in corpus::load() {
        let only = |wanted: fn(Value) -> bool| {
            let lines = whole.text().lines().filter(|line| line.parse().is_ok_and(wanted));
            File::new(&whole.name, lines)
        };
        compare("calls", &only(|it| it["method"] == "tools/call"), read_calls);
        compare("results", &only(|it| it["result"]["content"].is_array()), read_results);
    }
}

fn compare(what: &str, file: &File, rmcp: Read) {
    if file.text().is_empty() {
        return;
    }
    let [mut line, mut second_line, mut text] = [(); 3].map(|()| vec![0; file.text().len()]);
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    read(file, &mut line, &mut |text| found.push(text.to_string())).expect("typed values");
    rmcp(file, &mut |text| expected.push(text.to_string()));
    found.sort();
    expected.sort();
    assert!(found == expected, "rmcp disagrees");

    let mut race = Race::default();
    race.enter("mcpline", || read(file, &mut line, &mut |text| _ = black_box(text)).unwrap());
    race.enter("mcpline, text copied", || {
        let mut copy = |it: Str<'_>| _ = black_box(it.unescape_into(&mut text).unwrap());
        read(file, &mut second_line, &mut copy).unwrap();
    });
    race.enter("rmcp", || rmcp(file, &mut |text| _ = black_box(text)));
    let times = race.run(&format!("typed {what} of {}", file.name), file.megabytes(), "MB");
    times.ratio("typed-copied", &file.name, "mcpline, text copied", &["rmcp"]);
    times.ratio("typed", &file.name, "mcpline", &["rmcp"]);
}

/// Passes on a call's tool name and argument names, and a result's text or data.
fn read(file: &File, buffer: &mut [u8], sink: &mut dyn FnMut(Str<'_>)) -> Result {
    let (mut decoder, mut chunk) = (Decoder::new(buffer), file.text().as_bytes());
    while let Some(item) = decoder.decode(&mut chunk) {
        match item.expect("a valid message") {
            Message::Request(request) => {
                let call: CallToolParams<'_> = request.params().as_value().read()?;
                sink(call.name()?);
                black_box(call.meta()?);
                call.arguments()?.members().for_each(|member| sink(black_box(member).0));
            }
            Message::Response(response) => {
                let result: CallToolResult<'_> = response.result().read()?;
                black_box((result.is_error()?, result.structured_content()?));
                for block in result.content()? {
                    match block? {
                        ContentBlock::Text(block) => sink(block.text()?),
                        ContentBlock::Image(block) => sink(block.data()?),
                        _ => {}
                    }
                }
            }
            other => panic!("{other:?}"),
        }
    }
    Ok(())
}
