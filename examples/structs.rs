//! A struct as a tool's argument and as its result. `docs/server.md` explains it.

use mcpline::server::{ListOf, Scaled, Server, Service, Tool, record, tool};

record! {
    #[derive(Clone, Copy, Default)]
    struct Entry {
        /// From midnight.
        minute: u16 [range(0, 1439)],
        /// From 5.0 to 30.5.
        celsius: Scaled<1> [range(50, 305)] = 20.5,
    }
}

const WARMEST: Tool =
    tool!("warmest", "Finds the warmest entry", |_, call, entries: ListOf<Entry>| {
        call.structured(&entries.max_by_key(|entry| entry.celsius).unwrap_or_default())
    })
    .output(Entry::MEMBERS);

const SERVICE: Service = Service::new("schedule", "1.0.0").tools(&[WARMEST]);

fn main() -> std::io::Result<()> {
    let (mut line, mut output) = ([0; 4096], [0; 256]);
    let mut server = Server::new(&SERVICE, (), &mut line, &mut output);
    mcpline::io::serve(&mut server, std::io::stdin(), std::io::stdout())
}
