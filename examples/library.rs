//! A server with resources, a prompt and completion. `docs/server.md` explains it.

use mcpline::json::Str;
use mcpline::server::{Resource, Server, Service, prompt};

const SERVICE: Service = Service::new("library", "1.0.0")
    .resources(&[
        Resource::text("doc://rules", "rules", "No running.").mime_type("text/plain"),
        Resource::template("doc://shelf/{number}", "shelf", |_, call| {
            match call.variable("number", &mut [0; 16])? {
                "1" => call.text("Atlases"),
                _ => call.not_found(),
            }
        }),
    ])
    .prompts(&[prompt!("review", "Reviews a book", |_, call, title: Str| {
        call.text_fmt(format_args!("Review {title}."))
    })])
    .completions(|_, call| call.text("Moby-Dick"));

fn main() -> std::io::Result<()> {
    let (mut line, mut output) = ([0; 4096], [0; 256]);
    let mut server = Server::new(&SERVICE, (), &mut line, &mut output);
    mcpline::io::serve(&mut server, std::io::stdin(), std::io::stdout())
}
