//! A server that uses every feature and no heap, and a link to it.

use std::cell::RefCell;
use std::convert::Infallible;
use std::hash::{DefaultHasher, Hasher};

use mcpline::frame::Pull;
use mcpline::json::{Raw, Str, Value};
use mcpline::mcp::{LogLevel, Method, Revision, build};
use mcpline::server::{Event, Progress, Prompt, Resource, Server, ServerSlot, Service, Staged};
use mcpline::server::{StreamedBytes, Subscription, Ticket, Tool, prompt, tool};
use mcpline::session::Capabilities;
use mcpline::{Error, Result};

pub const SLOTS: usize = 3;
pub const URI: &str = "test://notes";
/// Every width of character and every kind of escape. Its length is prime, so that the pieces of
/// a stream begin at each of its bytes in turn.
pub const PATTERN: &str = "plain \"quoted\" back\\slash\ttab\nline \u{1}\u{2028} é 日本 😀 at end";

/// Fills `buffer` from `offset` of `length` bytes that repeat the pattern.
pub fn pattern(length: u64, offset: u64, buffer: &mut [u8]) -> Pull {
    let count = (length - offset).min(buffer.len() as u64) as usize;
    let bytes = PATTERN.as_bytes().iter().cycle().skip((offset % PATTERN.len() as u64) as usize);
    buffer[..count].iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
    if count == 0 { Pull::End } else { Pull::Bytes(count) }
}

/// A length and a hash, which do not depend on how the bytes were cut.
#[derive(Clone, Default)]
pub struct Digest(u64, DefaultHasher);

impl Digest {
    pub fn of_pattern(repeats: u64) -> Self {
        let mut digest = Self::default();
        (0..repeats).for_each(|_| digest.add(PATTERN.as_bytes()));
        digest
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.0 += bytes.len() as u64;
        self.1.write(bytes);
    }

    pub fn value(&self) -> [u64; 2] {
        [self.0, self.1.finish()]
    }
}

#[derive(Default)]
pub struct State {
    /// Each deferred call's ticket, tag and progress.
    pub deferred: [Option<(Ticket, u32, u32)>; SLOTS],
    pub upload: Digest,
    /// Makes readers say "not yet".
    pub is_stalled: bool,
    length: u64,
    breaks: bool,
}

type Entry = Tool<'static, State>;

const ECHO: Entry = tool!("echo", "Says the tag", |_, call, tag: u32| {
    call.log(LogLevel::Info, "echo", &tag)?;
    call.text_fmt(format_args!("{tag}"))
})
.title("Echo")
.annotations(&build::ToolAnnotations::new().read_only_hint(true))
.icons(&[build::Icon::new("https://example.com/echo.png")]);

const DEFER: Entry = tool!("defer", "Says the tag later", |state: &mut State, call, tag: u32| {
    let ticket = call.defer()?;
    *state.deferred.iter_mut().find(|it| it.is_none()).unwrap() = Some((ticket, tag, 0));
    Ok(())
});

const ASK: Entry = tool!("ask", "Says the tag after two rounds", |_, call, tag: u32| {
    if call.remembered()?.is_some() && call.answer::<Value>("model")?.is_some() {
        return call.text_fmt(format_args!("{tag}"));
    }
    if call.answer::<Value>("roots")?.is_some() {
        call.ask("model", Method::CreateMessage, &Raw(r#"{"messages": [], "maxTokens": 9}"#))?;
        return call.remember("second");
    }
    if call.capabilities().contains(Capabilities::ELICITATION_FORM) {
        let form = r#"{"message": "?", "requestedSchema": {"type": "object", "properties": {}}}"#;
        call.ask("form", Method::Elicit, &Raw(form))?;
    }
    call.ask("roots", Method::ListRoots, &build::ListRootsParams::new())
});

const DOWNLOAD: Entry = tool!("download", "Streams the pattern", |state: &mut State, call,
    repeats: u64,
    breaks: bool = false,
| {
    (state.length, state.breaks) = (repeats * PATTERN.len() as u64, breaks);
    call.stream_text(|state, offset, buffer| match state.breaks && offset > state.length / 2 {
        _ if state.is_stalled => Ok(Pull::NotYet),
        true => Err(Error::failed("the reader broke")),
        false => Ok(pattern(state.length, offset, buffer)),
    })
});

const UPLOAD: Entry =
    tool!("upload", "Says the digest", |state: &mut State, call, file: StreamedBytes| {
        let StreamedBytes { .. } = file;
        call.text_fmt(format_args!("{:?}", state.upload.value()))
    });

const TOUCH: Entry = tool!("touch", "Changes everything", |_, call, tag: u32| {
    call.changes().tools();
    call.changes().prompts();
    call.changes().resources();
    call.changes().resource_updated(URI);
    call.text_fmt(format_args!("{tag}"))
});

const SURVEY: Entry = tool!("survey", "Gives every kind of content", |_, call| {
    call.blob("image/gif", b"GIF")?;
    call.item(&build::EmbeddedResource::new(build::TextResourceContents::new(URI, "text")))?;
    if call.revision() >= Revision::V2025_06_18 {
        call.blob("audio/wav", b"RIFF")?;
        call.item(&build::ResourceLink::new(URI, "notes"))?;
    }
    call.structured(&Raw(r#"{"beds": 3}"#))
})
.output_schema(r#"{"type": "object"}"#);

const CARE: Prompt<State> = prompt!("care", "Asks about a plant", |_, call, plant: Str| {
    call.text_fmt(format_args!("How is the {plant}?"))
});

pub const SERVICE: Service<State> = Service::new("pair", "1")
    .title("Pair")
    .instructions("Call everything.")
    .tools(&[ECHO, DEFER, ASK, DOWNLOAD, UPLOAD, TOUCH, SURVEY])
    .resources(&[
        Resource::text(URI, "notes", "Water daily.").mime_type("text/plain"),
        Resource::blob("test://picture", "picture", b"GIF").mime_type("image/gif"),
        Resource::template("test://plants/{name}", "plant", |_, call| call.text("thriving")),
    ])
    .prompts(&[CARE])
    .completions(|_, call| call.text("basil"))
    .logging()
    .page_size(3)
    .on_event(|state, event| match event {
        Event::Cancelled(ticket) => {
            state.deferred.iter_mut().for_each(|it| *it = it.filter(|it| it.0 != ticket));
        }
        Event::Initialize(_) => state.deferred = Default::default(),
        _ => {}
    });

fn stage(state: &mut State, staged: Staged<'_>) -> Result {
    match staged {
        Staged::Begin(_) => state.upload = Digest::default(),
        Staged::Data(bytes) => state.upload.add(bytes),
        _ => {}
    }
    Ok(())
}

pub fn buffer(size: usize) -> &'static mut [u8] {
    vec![0; size].leak()
}

pub fn server(line: usize, output: usize) -> Server<'static, State> {
    Server::new(&SERVICE, State::default(), buffer(line), buffer(output))
        .with_slots(vec![ServerSlot::EMPTY; SLOTS].leak())
        .with_notes(buffer(SLOTS * line))
        .with_subscriptions(vec![Subscription::EMPTY; SLOTS].leak(), buffer(SLOTS * 32))
        .with_staging(stage)
}

/// Takes the next step of a deferred call, if the wire is free: two reports, and then the reply.
pub fn work(server: &mut Server<'_, State>, index: usize) {
    let Some((ticket, tag, done)) = server.state().deferred[index] else { return };
    let step = match done {
        0 | 1 => server.progress(ticket, Progress::steps(done, Some(2)).message("working")),
        _ => server.finish(ticket, |_, call| call.text_fmt(format_args!("{tag}"))),
    };
    match step {
        Ok(()) => server.state().deferred[index] = (done < 2).then_some((ticket, tag, done + 1)),
        Err(error) => assert_eq!(error.kind(), mcpline::ErrorKind::Busy),
    }
}

/// What the client says when it is asked.
pub fn answer_to(method: Str<'_>) -> &'static str {
    match Method::named(method).unwrap() {
        Method::ListRoots => r#"{"roots": [{"uri": "file:///"}]}"#,
        Method::Elicit => r#"{"action": "accept", "content": {}}"#,
        _ => r#"{"role": "assistant", "model": "m", "content": {"type": "text", "text": "hi"}}"#,
    }
}

/// The server as the client's link, with no buffer between them.
pub struct Direct<'s> {
    pub server: &'s RefCell<Server<'static, State>>,
    /// A byte that the server had no room for. `embedded-io` has no write of nothing.
    held: Option<u8>,
}

impl<'s> Direct<'s> {
    pub fn new(server: &'s RefCell<Server<'static, State>>) -> Self {
        Self { server, held: None }
    }
}

impl embedded_io::ErrorType for Direct<'_> {
    type Error = Infallible;
}

impl embedded_io::ReadReady for Direct<'_> {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        embedded_io::WriteReady::write_ready(self)?;
        let server = &mut *self.server.borrow_mut();
        (0..SLOTS).for_each(|index| work(server, index));
        Ok(!server.pending().is_empty())
    }
}

impl embedded_io::Read for Direct<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        let server = &mut *self.server.borrow_mut();
        let count = embedded_io::Read::read(&mut server.pending(), buffer)?;
        server.sent(count);
        Ok(count)
    }
}

impl embedded_io::WriteReady for Direct<'_> {
    fn write_ready(&mut self) -> Result<bool, Infallible> {
        self.held = self.held.filter(|&byte| self.server.borrow_mut().feed(&[byte]) == 0);
        Ok(self.held.is_none())
    }
}

impl embedded_io::Write for Direct<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        let count = self.server.borrow_mut().feed(bytes);
        self.held = bytes.get(count).copied();
        Ok(count + usize::from(self.held.is_some()))
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
