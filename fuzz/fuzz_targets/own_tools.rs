//! Fuzzes a server's own tool handlers. Copy this file, and put your service in place of `SERVICE`.
#![no_main]

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use mcpline::arbitrary::Generator;
use mcpline::server::{Server, Service, tool};

const SERVICE: Service = Service::new("lamp", "1.0").tools(&[
    tool!("dim", "Sets the brightness", |_, call, percent: u8 [range(0, 100)]| {
        call.text_fmt(format_args!("duty {}", u16::from(percent) * 655))
    }),
]);

/// Knows the service's tools, so that its calls get past the argument checks.
static GENERATOR: LazyLock<Generator> = LazyLock::new(|| {
    let (mut line, mut output) = ([0; 1024], [0; 256]);
    let mut server = Server::new(&SERVICE, (), &mut line, &mut output);
    Generator::new().with_flaws().with_lists_of(&mut server)
});

fn converse(mut data: Unstructured<'_>) -> Result<()> {
    let revision = data.arbitrary()?;
    let input = GENERATOR.conversation(&mut data, revision)?.client_bytes();

    let (mut line, mut output) = ([0; 1024], [0; 256]);
    let mut server = Server::new(&SERVICE, (), &mut line, &mut output);
    let mut input = &input[..];
    while !input.is_empty() || !server.pending().is_empty() {
        input = &input[server.feed(input)..];
        let count = server.pending().len();
        server.sent(count);
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    converse(Unstructured::new(data)).ok();
});
