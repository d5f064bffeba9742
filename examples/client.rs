//! Starts a server, lists its tools and calls one.
//!
//! `cargo run --example client -- echo '{"text": "hello"}' target/debug/examples/echo_server`

use std::process::Command;

use mcpline::io::{ChildProcess, ClientBuilder};
use mcpline::json::Raw;
use mcpline::mcp::{CallToolResult, ContentBlock, Method};
use mcpline::session::{ClientConfig, ClientEvent, ClientRequest};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [tool, arguments, program, options @ ..] = &words[..] else {
        return Err("usage: client TOOL JSON SERVER...".into());
    };
    let mut server = Command::new(program);
    server.args(options);

    let mut client = ClientBuilder::new(ClientConfig::new("example", "1.0"))
        .handler(|event: ClientEvent<'_>| {
            if let ClientEvent::Progress(_, report) = event {
                eprintln!("progress: {report:?}");
            }
        })
        .connect(ChildProcess::new(server))?;

    let mut count = 0;
    client.list(Method::ListTools, |_| count += 1)?;
    eprintln!("tools on offer: {count}");

    let result = client.request(ClientRequest::tool(tool, &Raw(arguments)).with_progress())?;
    for block in result.as_value().read::<CallToolResult>()?.content()? {
        if let ContentBlock::Text(block) = block? {
            // `Debug` keeps a server's control characters from the terminal.
            println!("{:?}", block.text()?);
        }
    }
    Ok(())
}
