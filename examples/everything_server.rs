//! A greenhouse that uses every feature of the server: tools, resources, prompts, completion,
//! logging, deferred calls, streams in both directions, subscriptions and the client's input.
//!
//! If it is given a path, that file is the key to the roof: the tool `vent` is offered while it exists.

use std::path::Path;
use std::time::{Duration, Instant};

use mcpline::frame::Pull;
use mcpline::json::{self, Raw, Str};
use mcpline::mcp::{self, ElicitAction, LogLevel, Method, SamplingBlock, build};
use mcpline::server::{Call, Event, Progress, Prompt, Resource, Server, ServerSlot, Service};
use mcpline::server::{Staged, StreamedBytes, Subscription, Ticket, Tool, prompt, tool};
use mcpline::{Error, Result};

#[derive(Default)]
struct Greenhouse {
    notes: String,
    watering: Vec<Watering>,
    log_lines: u64,
    upload: Upload,
    has_key: bool,
}

/// A deferred call, and how far its work has come.
struct Watering {
    ticket: Ticket,
    done: u32,
    steps: u32,
    step_time: Duration,
    next_step: Instant,
}

#[derive(Default)]
struct Upload {
    bytes: u64,
    sum: u64,
}

type Job = Tool<'static, Greenhouse>;

const PLANTS: &[&str] = &["basil", "bay", "mint", "tomato"];
const NOTES_URI: &str = "greenhouse://notes";
/// A GIF of one pixel.
const PICTURE: &[u8] =
    b"GIF89a\x01\0\x01\0\x80\0\0\0\x80\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
/// A WAV file with no samples.
const SILENCE: &[u8] =
    b"RIFF$\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0@\x1f\0\0@\x1f\0\0\x01\0\x08\0data\0\0\0\0";

const ECHO: Job =
    tool!("echo", "Returns the text it is given", |_, call, text: Str| call.text(text));

const CLIMATE: Job = tool!("climate", "Reads the thermometer", |_, call,
    /// The scale of the reading.
    unit: Str [choices(&["celsius", "fahrenheit"])] = "celsius",
| {
    let temperature = if unit == "celsius" { 21.5 } else { 70.7 };
    call.log(LogLevel::Info, "climate", &"read the thermometer")?;
    call.structured(&json::from_fn(|json| _ = json.begin_object().member("temperature", temperature).end()))
})
.title("Climate")
.annotations(&build::ToolAnnotations::new().read_only_hint(true))
.icons(&[build::Icon::new("https://example.com/thermometer.png")])
.output_schema(
    r#"{"type": "object", "properties": {"temperature": {"type": "number"}}, "required": ["temperature"]}"#,
);

const SURVEY: Job =
    tool!("survey", "Returns every kind of content that the revision has", |_, call| {
        call.text("All is well.")?;
        call.blob("image/gif", PICTURE)?;
        call.item(&build::EmbeddedResource::new(build::TextResourceContents::new(
            NOTES_URI,
            "Water daily.",
        )))?;
        if call.revision() >= mcp::Revision::V2025_06_18 {
            call.blob("audio/wav", SILENCE)?;
            call.item(&build::ResourceLink::new(NOTES_URI, "notes"))?;
        }
        Ok(())
    });

const WATER: Job = tool!("water", "Waters the beds slowly, and reports progress", |house: &mut Greenhouse, call,
    steps: u32 [range(1, 1000)] = 3,
    step_ms: u32 = 20,
| {
    let step_time = Duration::from_millis(step_ms.into());
    let next_step = Instant::now() + step_time;
    house.watering.push(Watering { ticket: call.defer()?, done: 0, steps, step_time, next_step });
    Ok(())
});

const READ_LOG: Job =
    tool!("read_log", "Streams a log of any length", |house: &mut Greenhouse, call, lines: u32| {
        house.log_lines = lines.into();
        call.stream_text(|house, offset, buffer| {
            const LINE: &[u8] = "21.5 °C, \"dry\"\n".as_bytes();
            let (line, column) = (offset / LINE.len() as u64, offset as usize % LINE.len());
            Ok(Pull::from_slice(if line < house.log_lines { &LINE[column..] } else { &[] }, buffer))
        })
    });

const UPLOAD: Job = tool!(
    "upload",
    "Takes a file of any length",
    |house: &mut Greenhouse, call, file: StreamedBytes| {
        let StreamedBytes { .. } = file;
        call.text_fmt(format_args!("{} bytes, sum {}", house.upload.bytes, house.upload.sum))
    }
);

const WRITE_NOTES: Job =
    tool!("write_notes", "Replaces the notes", |house: &mut Greenhouse, call, text: Str| {
        house.notes = text.to_string();
        call.changes().resource_updated(NOTES_URI);
        call.text("written")
    });

const VENT: Job =
    tool!("vent", "Opens the roof", |_, _call| Err(Error::failed("the roof is stuck")));

const PLANT: Job = tool!("plant", "Asks the user what to plant", |_, call| {
    let Some(answer) = call.answer::<mcp::ElicitResult>("choice")? else {
        let form = r#"{"message": "What shall I plant?", "requestedSchema":
            {"type": "object", "properties": {"plant": {"type": "string"}}, "required": ["plant"]}}"#;
        return call.ask("choice", Method::Elicit, &Raw(form));
    };
    match (answer.action()?, answer.content()?) {
        (ElicitAction::Accept, Some(form)) => {
            call.text_fmt(format_args!("planted {}", form.required::<Str>("plant")?))
        }
        _ => call.text("planted nothing"),
    }
});

const SIGN_IN: Job = tool!("sign_in", "Sends the user to a web page", |_, call| {
    let Some(answer) = call.answer::<mcp::ElicitResult>("visit")? else {
        let visit =
            build::ElicitUrlParams::new("Sign in to the seed shop", "https://example.com/sign-in");
        return call.ask("visit", Method::Elicit, &visit.elicitation_id("sign-in"));
    };
    // To accept is only to agree to open the page. Whether the user has signed in is for the page's
    // own server to say.
    call.text(match answer.action()? {
        ElicitAction::Accept => "Finish signing in on the page that has opened.",
        _ => "The page was not opened.",
    })
});

const ADVISE: Job =
    tool!("advise", "Asks the client's model, and then for its roots", |_, call, question: Str| {
        if let (Some(advice), Some(roots)) =
            (call.remembered()?, call.answer::<mcp::ListRootsResult>("roots")?)
        {
            return call.text_fmt(format_args!("{advice} (roots: {})", roots.roots()?.count()));
        }
        let Some(answer) = call.answer::<mcp::CreateMessageResult>("advice")? else {
            let messages =
                [build::SamplingMessage::new(mcp::Role::User, build::TextContent::new(question))];
            return call.ask(
                "advice",
                Method::CreateMessage,
                &build::CreateMessageParams::new(&messages, 100),
            );
        };
        let Some(SamplingBlock::Text(advice)) = answer.content()?.next().transpose()? else {
            return call.fail("the model gave no text");
        };
        call.ask("roots", Method::ListRoots, &build::ListRootsParams::new())?;
        call.remember(advice.text()?)
    });

const RESOURCES: &[Resource<Greenhouse>] = &[
    Resource::new(NOTES_URI, "notes", |house: &mut Greenhouse, call| call.text(&house.notes))
        .mime_type("text/plain"),
    Resource::text("greenhouse://rules", "rules", "Close the door behind you.")
        .mime_type("text/plain"),
    Resource::blob("greenhouse://picture", "picture", PICTURE).mime_type("image/gif"),
    Resource::template("greenhouse://plants/{name}", "plant", read_plant)
        .description("How one plant is doing"),
];

fn read_plant(_: &mut Greenhouse, call: &mut Call<Greenhouse>) -> Result {
    match call.variable("name", &mut [0; 64]) {
        Ok(name) if PLANTS.contains(&name) => {
            call.text_fmt(format_args!("The {name} is thriving."))
        }
        _ => call.not_found(),
    }
}

const CARE: Prompt<Greenhouse> = prompt!("care", "Asks how to look after a plant", |_, call,
    /// Which plant.
    plant: Str,
    season: Str = "summer",
| {
    call.text_fmt(format_args!("How do I look after {plant} in {season}?"))
});

fn complete(_: &mut Greenhouse, call: &mut Call<Greenhouse>) -> Result {
    let typed = call.argument::<Str>("value")?.to_string();
    PLANTS.iter().filter(|plant| plant.starts_with(&typed)).try_for_each(|&plant| call.text(plant))
}

const SERVICE: Service<Greenhouse> = Service::new("greenhouse", "1.0.0")
    .title("Greenhouse")
    .instructions("Read the climate before you water.")
    .tools(&[
        ECHO,
        CLIMATE,
        SURVEY,
        WATER,
        READ_LOG,
        UPLOAD,
        WRITE_NOTES,
        VENT,
        PLANT,
        SIGN_IN,
        ADVISE,
    ])
    .resources(RESOURCES)
    .prompts(&[CARE])
    .completions(complete)
    .logging()
    .page_size(5)
    .on_event(|house, event| match event {
        Event::Cancelled(ticket) => house.watering.retain(|work| work.ticket != ticket),
        Event::Initialize(_) => house.watering.clear(),
        Event::Fault(fault) => eprintln!("bad line: {fault}"),
        _ => {}
    });

fn stage(house: &mut Greenhouse, staged: Staged<'_>) -> Result {
    match staged {
        Staged::Begin(_) | Staged::Abort => house.upload = Upload::default(),
        Staged::Data(bytes) => {
            house.upload.bytes += bytes.len() as u64;
            house.upload.sum += bytes.iter().map(|&byte| u64::from(byte)).sum::<u64>();
        }
        _ => {}
    }
    Ok(())
}

/// Takes the next step that is due. If another message is being sent, it is tried again next time.
fn water(server: &mut Server<Greenhouse>) {
    let now = Instant::now();
    let Some(index) = server.state().watering.iter().position(|work| work.next_step <= now) else {
        return;
    };
    let Watering { ticket, done, steps, .. } = server.state().watering[index];
    if done == steps {
        if server.finish(ticket, |_, call| call.text("watered")).is_ok() {
            server.state().watering.remove(index);
        }
    } else if server
        .progress(ticket, Progress::steps(done + 1, Some(steps)).message("watering"))
        .is_ok()
    {
        let work = &mut server.state().watering[index];
        (work.done, work.next_step) = (done + 1, now + work.step_time);
    }
}

/// A list may follow the state of the world, as here, but must not change because of a request.
fn watch_key(server: &mut Server<Greenhouse>, key: &Path) {
    let has_key = key.exists();
    if has_key != server.state().has_key
        && server.changes().set_tool_enabled("vent", has_key).is_ok()
    {
        server.state().has_key = has_key;
    }
}

fn main() -> std::io::Result<()> {
    let (mut line, mut output, mut notes, mut uris) =
        ([0; 4096], [0; 8192], [0; 8 * 4096], [0; 8 * 256]);
    let (mut slots, mut subscriptions, mut switches) =
        ([ServerSlot::EMPTY; 8], [Subscription::EMPTY; 8], [0; 2]);
    let house = Greenhouse { notes: "Water daily.".into(), ..Greenhouse::default() };
    let mut server = Server::new(&SERVICE, house, &mut line, &mut output)
        .with_slots(&mut slots)
        .with_notes(&mut notes)
        .with_subscriptions(&mut subscriptions, &mut uris)
        .with_switches(&mut switches)
        .with_staging(stage);
    server.changes().set_tool_enabled("vent", false).map_err(std::io::Error::other)?;
    let key = std::env::args_os().nth(1).unwrap_or_default();
    mcpline::io::serve_with(
        &mut server,
        std::io::stdin(),
        std::io::stdout(),
        Duration::from_millis(5),
        |server| {
            water(server);
            watch_key(server, key.as_ref());
        },
    )
}
