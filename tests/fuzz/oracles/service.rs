//! A service that uses every feature, with handlers that misbehave on request.

use mcpline::frame::Pull;
use mcpline::json::{Base64, Raw, Str, Value, Writer};
use mcpline::mcp::{LogLevel, Method, build};
use mcpline::server::{Call, Event, ListOf, Progress, Resource, Service, Staged};
use mcpline::server::{StreamedBytes, StreamedText, Ticket, prompt, tool};
use mcpline::session::Capabilities;
use mcpline::{Error, Result};

pub const URI: &str = "test://notes";
const TEXT: &str =
    "plain \"quoted\" back\\slash\nline \u{1}\u{2028} é 日本 😀 and so on, to some length";

#[derive(Default)]
pub struct App {
    /// Every ticket ever given, stale ones too.
    pub tickets: Vec<Ticket>,
    pub is_stalled: bool,
    pub abandoned: usize,
    pub runs: usize,
    staging: Staging,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Staging {
    #[default]
    Empty,
    Open(usize),
    Committed,
}

fn read(app: &mut App, offset: u64, buffer: &mut [u8]) -> Result<Pull> {
    let rest = &TEXT.as_bytes()[offset as usize..];
    Ok(if app.is_stalled { Pull::NotYet } else { Pull::from_slice(rest, buffer) })
}

fn read_and_break(app: &mut App, offset: u64, buffer: &mut [u8]) -> Result<Pull> {
    if offset > 20 { Err(Error::failed("the reader broke")) } else { read(app, offset, buffer) }
}

fn write(app: &mut App, piece: usize, json: &mut Writer<'_>) -> Result {
    match piece {
        0 => json.begin_object(),
        5.. if app.runs.is_multiple_of(4) => return Err(Error::failed("the writer broke")),
        9.. => json.end(),
        _ => json.member("\"é\n", piece as u64),
    };
    Ok(())
}

/// Does one of the things that a handler can do, whether or not it makes sense now.
pub fn act(app: &mut App, call: &mut Call<'_, App>, action: u8) -> Result {
    const FORM: &str = r#"{"message":"?","requestedSchema":{"type":"object","properties":{}}}"#;
    match action % 24 {
        0 => call.text("short"),
        1 => call.text(TEXT),
        2 => call.text(call.subject()),
        3 => call.blob("image/gif", b"GIF"),
        4 => call.stream_text(read),
        5 => call.stream_text(read_and_break),
        6 => call.stream_blob("audio/wav", read),
        7 | 8 => call.defer().map(|ticket| app.tickets.push(ticket)),
        9 => call.fail(TEXT),
        10 => call.refuse(-32000, "no", Some(&Base64(b"data"))),
        11 => call.not_found(),
        12 => Err(Error::failed("it failed")),
        13 => call.progress(Progress::steps(action.into(), None).message("working")),
        14 => call.log(LogLevel::Error, "act", &action),
        15 => call.structured(&Raw(r#"{"beds": 3}"#)),
        16 => call.member("extra", &call.arguments().is_empty()),
        17 if call.answer::<Value>("roots")?.is_none() => {
            call.ask("roots", Method::ListRoots, &build::ListRootsParams::new())
        }
        18 if call.answer::<Value>("form")?.is_none() => {
            call.ask("form", Method::Elicit, &Raw(FORM))
        }
        19 if call.remembered()?.is_none() => call.remember(TEXT),
        20 => call.require(Capabilities::ELICITATION_FORM),
        21 => call.cache(5, true),
        22 => {
            call.changes().resource_updated(URI);
            call.changes().set_tool_enabled("echo", action & 32 == 0)
        }
        23 if action >= 48 => call.stream_structured(write),
        _ => Ok(()),
    }
}

/// Goes on after an error if the action's top bit is set, as a careless handler would.
pub fn act_all(
    app: &mut App,
    call: &mut Call<'_, App>,
    actions: impl IntoIterator<Item = u8>,
) -> Result {
    app.runs += 1;
    actions.into_iter().try_for_each(|action| match act(app, call, action) {
        Err(error) if action < 128 => Err(error),
        _ => Ok(()),
    })
}

fn act_on_digits(app: &mut App, call: &mut Call<'_, App>, text: Str<'_>) -> Result {
    let number =
        text.to_string().bytes().fold(0_u8, |sum, byte| sum.wrapping_mul(10).wrapping_add(byte));
    act_all(app, call, [number])
}

fn take_upload(app: &mut App, call: &mut Call<'_, App>) -> Result {
    assert_eq!(std::mem::take(&mut app.staging), Staging::Committed);
    call.text("saved")
}

pub const SERVICE: Service<App> = Service::new("fuzz", "1")
    .instructions(TEXT)
    .tools(&[
        tool!("act", "Does as it is told", |app: &mut App, call, actions: ListOf<u8> [items(1, 4)]| {
            act_all(app, call, actions)
        }),
        tool!("one", "Does one thing", |app: &mut App, call, action: u8| act_all(app, call, [action])),
        tool!("echo", "Says it back", |_, call, text: Str| call.text(text)),
        tool!("mix", "Trusts its checks", |_, call,
            count: u8 [range(1, 9)],
            gain: f64 [between(-0.5, 2.0)] = 1.5,
            mode: Str [choices(&["a", "b"])] = "a",
            tag: Option<Str> [length(2, 3)],
        | {
            assert!((1..=9).contains(&count) && (-0.5..=2.0).contains(&gain));
            assert!(mode == "a" || mode == "b");
            assert!(tag.is_none_or(|tag| (2..=3).contains(&tag.chars().count())));
            call.text_fmt(format_args!("{count} {gain} {mode} {tag:?}"))
        }),
        tool!("note", "Takes text", |app: &mut App, call, body: StreamedText| {
            let StreamedText { .. } = body;
            take_upload(app, call)
        }),
        tool!("flash", "Takes bytes", |app: &mut App, call, image: StreamedBytes| {
            let StreamedBytes { .. } = image;
            take_upload(app, call)
        }),
    ])
    .resources(&[
        Resource::text(URI, "notes", TEXT),
        Resource::blob("test://picture", "picture", b"GIF").mime_type("image/gif"),
        Resource::template("test://act/{action}", "act", |app, call| {
            act_on_digits(app, call, call.subject())
        }),
    ])
    .prompts(&[prompt!("act", "Does as it is told", |app: &mut App, call, action: Str| {
        act_on_digits(app, call, action)
    })])
    .completions(|app, call| act_on_digits(app, call, call.subject()))
    .logging()
    .page_size(4)
    .on_event(|app, event| app.abandoned += usize::from(matches!(event, Event::Abandoned(_))));

/// A sink with little room, which checks the order of what it is told.
pub fn stage(app: &mut App, staged: Staged<'_>) -> Result {
    app.staging = match (app.staging, staged) {
        (Staging::Empty, Staged::Begin(_)) => Staging::Open(0),
        (Staging::Open(length), Staged::Data(_)) if length > 600 => {
            return Err(Error::failed("the flash is full"));
        }
        (Staging::Open(length), Staged::Data(bytes)) => Staging::Open(length + bytes.len()),
        (Staging::Open(_), Staged::Commit) => Staging::Committed,
        (Staging::Open(_), Staged::Abort) => Staging::Empty,
        (before, _) => panic!("{staged:?} after {before:?}"),
    };
    Ok(())
}
