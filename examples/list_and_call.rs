//! The smallest client: it starts a server, lists its tools and calls `echo`. `docs/client.md`
//! explains it.

use mcpline::io::{ChildProcess, Client};
use mcpline::json::{Raw, Str};
use mcpline::mcp::{ContentBlock, Method};
use mcpline::session::ClientConfig;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let program = std::env::args().nth(1).ok_or("usage: list_and_call SERVER")?;
    let server = ChildProcess::new(ChildProcess::command(program));
    let mut client = Client::connect(server, ClientConfig::new("example", "1.0"))?;

    client.list(Method::ListTools, |tool| {
        if let Ok(name) = tool.required::<Str>("name") {
            println!("tool: {name}");
        }
    })?;

    let result = client.call_tool("echo", &Raw(r#"{"text": "hello"}"#))?;
    for block in result.content()? {
        if let ContentBlock::Text(block) = block? {
            println!("result: {}", block.text()?);
        }
    }
    Ok(())
}
