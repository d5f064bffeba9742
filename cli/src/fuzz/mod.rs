//! `mcpline fuzz`: looks for conversations that a server mishandles.
//!
//! The [`search`] plays one [`script`] after another. When the oracle raises an alarm that the
//! [`findings`] so far do not explain, [`shrink`] makes a small [`capture`] that raises it again.

mod capture;
mod findings;
mod report;
mod script;
mod search;
mod shrink;
mod simpler;
mod slowness;
mod traits;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use mcpline::mcp::Revision;
use mcpline::rpc::Message;
use serde_json::json;

use self::capture::{Capture, Delivery};
use self::findings::Finding;
use self::report::Report;
use self::script::Vocabulary;
use self::search::Search;
use crate::exit::{Failure, Result};
use crate::probe::session::{Session, Wait};
use crate::probe::wellformed::{self, Flaw};
use crate::probe::{self, view};
use crate::size::counted;
use crate::terminal::{self, STRONG};

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Repeat the run that had this seed [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Stop after this many seconds [default: 60, or no limit with --lines]
    #[arg(long, value_name = "S", value_parser = probe::seconds)]
    seconds: Option<Duration>,

    /// Stop after this many generated lines
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    lines: Option<u64>,

    /// Save each finding in this folder
    #[arg(long, value_name = "DIR", default_value = "mcpline-findings")]
    out: PathBuf,

    /// Send a saved finding's .ndjson file again, instead of searching; exits with 1 if it recurs
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "seconds", "lines", "out"])]
    replay: Option<PathBuf>,

    /// How --replay writes the lines; a finding's report says if it needs this
    #[arg(long, value_name = "HOW", value_enum, default_value_t, requires = "replay")]
    delivery: Delivery,

    #[command(flatten)]
    options: probe::Options,
}

pub fn run(arguments: Arguments) -> Result {
    let Arguments { seed, seconds, lines, out, replay: saved, delivery, options } = arguments;
    if let Some(path) = saved {
        return replay(&path, delivery, &options);
    }
    if out.exists() && !out.is_dir() {
        return Err(Failure::usage(format_args!(
            "--out needs a folder, and {} is a file",
            out.display()
        )));
    }
    let (server, eras) = options.survey()?;
    let is_fixed = options.revision.is_some();
    let vocabularies: Vec<_> =
        eras.iter().map(|era| Vocabulary::new(&server, era, is_fixed)).collect();
    let seed = seed.unwrap_or_else(|| fastrand::u32(..).into());
    let time =
        seconds.unwrap_or(if lines.is_some() { Duration::MAX } else { Duration::from_secs(60) });
    let report = Report { folder: Some(out), is_json: options.json };
    let mut search = Search::new(&server, report, time, lines.unwrap_or(u64::MAX));
    let outcome = search.run(&vocabularies, seed);
    terminal::set_status("");

    let Search { lines, conversations, start, .. } = search;
    let (found, seconds) = (search.findings.len() as u64, start.elapsed().as_secs());
    let revisions: Vec<_> = eras.iter().map(|era| era.revision.name()).collect();
    let mut output = terminal::stdout();
    if options.json {
        let summary = json!({
            "type": "summary", "findings": found, "seed": seed, "seconds": seconds, "lines": lines,
            "conversations": conversations, "revisions": revisions,
            "tools_called": server.permit.allowed, "tools_left_out": server.permit.withheld,
        });
        writeln!(output, "{summary}")?;
    } else {
        output.styled(STRONG, counted(found, "finding"))?;
        let (lines, conversations) =
            (counted(lines, "line"), counted(conversations, "conversation"));
        writeln!(output, " ({lines} in {conversations}, {seconds} s, --seed {seed})")?;
    }
    output.flush()?;
    match outcome {
        Ok(()) | Err(Failure::Interrupted) if found > 0 => Err(Failure::Reported),
        outcome => outcome,
    }
}

fn replay(path: &Path, delivery: Delivery, options: &probe::Options) -> Result {
    let refuse =
        |why: String| Failure::usage(format_args!("cannot replay {}: {why}", path.display()));
    let bytes = fs::read(path).map_err(|error| refuse(error.to_string()))?;
    let capture = Capture::parse(&bytes, delivery);
    let messages = || capture.lines.iter().filter_map(|line| Message::parse(line).ok());
    if bytes.is_empty() {
        return Err(refuse("it is empty".into()));
    } else if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(refuse("it is UTF-16 text, and MCP is UTF-8".into()));
    } else if messages().next().is_none() && path.extension().is_none_or(|it| it != "ndjson") {
        return Err(refuse("it holds no message; a finding's capture ends in .ndjson".into()));
    }
    let (server, eras) = options.survey()?;
    if let Some(tool) = capture.lines.iter().find_map(|line| server.permit.objects_to(line)) {
        return Err(refuse(format!("it may call `{tool}`, which is left out")));
    }
    let is_stateless = messages().next().is_some_and(|it| view::stateless_revision(&it).is_some());
    let era =
        eras.iter().find(|era| era.revision.is_stateless() == is_stateless).unwrap_or(&eras[0]);
    let (mut session, start) = (Session::new(&server, era, Wait::Full)?, Instant::now());
    let outcome = capture.play(&mut session, 0, 4 * server.short_wait(), |_| false)?;
    session.close();

    let (mut report, found) =
        (Report { folder: None, is_json: options.json }, outcome.alarms.len());
    for (alarm, suspects) in outcome.alarms {
        let subject =
            findings::subject(&Capture { lines: suspects, delivery }, era, &server.permit);
        let (revision, capture, exchanged) =
            (era.revision, capture.clone(), outcome.exchanged.clone());
        let finding = Finding { alarm, revision, subject, capture, exchanged, is_reproduced: true };
        report.add(&finding, start.elapsed())?;
    }
    let mut output = terminal::stdout();
    if options.json {
        writeln!(
            output,
            "{}",
            json!({"type": "summary", "findings": found, "lines": capture.lines.len()})
        )?;
    } else {
        if found == 0 {
            probe::show_exchange(&mut output, &outcome.exchanged, "")?;
        }
        writeln!(output, "{}", counted(found as u64, "finding"))?;
    }
    output.flush()?;
    if found > 0 {
        return Err(Failure::Reported);
    }
    warn_of_malformed_lines(&capture, era.revision);
    Ok(())
}

/// A capture is sent unrepaired, since its fault may need a malformed line. But one that an editor
/// or a shell has damaged no longer tests what it did, and must not pass without a word.
fn warn_of_malformed_lines(capture: &Capture, revision: Revision) {
    let mut flaws = capture.lines.iter().zip(1..).filter_map(|(line, number)| {
        Some((number, wellformed::flaw(line, revision).filter(|&it| it != Flaw::Blank)?.name()))
    });
    let Some((number, flaw)) = flaws.next() else { return };
    let malformed = counted(1 + flaws.count() as u64, "malformed line");
    let message = format_args!(
        "the capture has {malformed}, which the server was free to ignore (line {number}: \
         {flaw}). If `fuzz` did not save it so, `mcpline decode` says what is wrong with the file"
    );
    terminal::note(terminal::WARNING, "warning", message);
}
