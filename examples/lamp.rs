//! A server with state, and a tool whose arguments are checked. `docs/server.md` explains it.

use mcpline::json::Str;
use mcpline::server::{Server, Service, Tool, tool};

/// The application's state, which every handler receives.
struct Lamp {
    level: u8,
}

const DIM: Tool<Lamp> = tool!("dim", "Sets the brightness", |lamp: &mut Lamp, call,
    /// In percent.
    level: u8 [range(0, 100)],
    fade: Str [choices(&["slow", "fast"])] = "fast",
| {
    let before = std::mem::replace(&mut lamp.level, level);
    call.text_fmt(format_args!("faded from {before} to {level}, {fade}"))
});

const SERVICE: Service<Lamp> = Service::new("lamp", "1.0.0").tools(&[DIM]);

fn main() -> std::io::Result<()> {
    // `line` holds one request, and `output` holds what one handler writes.
    let (mut line, mut output) = (vec![0; 1 << 20], vec![0; 1 << 20]);
    let mut server = Server::new(&SERVICE, Lamp { level: 0 }, &mut line, &mut output);
    mcpline::io::serve(&mut server, std::io::stdin(), std::io::stdout())
}
