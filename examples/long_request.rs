//! An argument that is far longer than the line buffer. `docs/server.md` explains it.

use mcpline::server::{Server, Service, Staged, StreamedText, Tool, tool};

/// The staging sink. This one only counts the bytes, where a device would write them to flash.
fn stage(count: &mut usize, staged: Staged<'_>) -> mcpline::Result {
    match staged {
        Staged::Begin(_) | Staged::Abort => *count = 0,
        Staged::Data(bytes) => *count += bytes.len(),
        _ => {}
    }
    Ok(())
}

const STORE: Tool<usize> =
    tool!("store", "Stores a text", |count: &mut usize, call, text: StreamedText| {
        // The argument only marks that the sink has received the whole text.
        let _ = text;
        call.text_fmt(format_args!("stored {count} bytes"))
    });

const SERVICE: Service<usize> = Service::new("store", "1.0.0").tools(&[STORE]);

fn main() -> std::io::Result<()> {
    let (mut line, mut output) = ([0; 1024], [0; 64]);
    let mut server = Server::new(&SERVICE, 0, &mut line, &mut output).with_staging(stage);
    mcpline::io::serve(&mut server, std::io::stdin(), std::io::stdout())
}
