//! Serves 200 tools, all on one page, through an output buffer of 64 bytes.

use mcpline::json::Str;
use mcpline::server::{Param, Server, Service, Tool};

fn main() -> std::io::Result<()> {
    const PARAMS: &[Param] = &[Param::string("text").description("What to return: \"é\", 日本")];
    let labels: Vec<_> =
        (0..200).map(|n| (format!("tool_{n:03}"), format!("Tool № {n}\nof 200 😀"))).collect();
    let tools: Vec<Tool> = (labels.iter())
        .map(|(name, about)| {
            Tool::new(name, about, |_, call| call.text(call.argument::<Str>("text")?))
                .params(PARAMS)
        })
        .collect();
    let service = Service::new("narrow", "1.0.0").tools(&tools);
    let (mut line, mut output) = ([0; 1024], [0; 64]);
    let mut server = Server::new(&service, (), &mut line, &mut output);
    mcpline::io::serve(&mut server, std::io::stdin(), std::io::stdout())
}
