//! The smallest MCP server: one tool, over standard input and output.

use mcpline::json::Str;
use mcpline::server::{Server, Service, Tool, tool};

const ECHO: Tool =
    tool!("echo", "Returns the text it is given", |_, call, text: Str| call.text(text));
const SERVICE: Service = Service::new("echo", "1.0.0").tools(&[ECHO]);

fn main() -> std::io::Result<()> {
    let (mut line, mut output) = (vec![0; 1 << 20], vec![0; 1 << 16]);
    let mut server = Server::new(&SERVICE, (), &mut line, &mut output);
    mcpline::io::serve(&mut server, std::io::stdin(), std::io::stdout())
}
