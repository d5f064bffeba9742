//! Shows each finding as it is made, and saves it with the command that replays it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use serde_json::json;

use super::capture::Delivery;
use super::findings::Finding;
use crate::exit::{Failure, Result};
use crate::probe;
use crate::terminal::{self, ERROR, FAINT, Output, escape};

/// How many lines of an exchange are shown, counting from its end.
const MOST_SHOWN: usize = 12;

pub struct Report {
    /// Where findings are saved. A replay saves none.
    pub folder: Option<PathBuf>,
    pub is_json: bool,
}

/// A saved capture, and the command that replays it.
struct Saved {
    path: PathBuf,
    command: String,
}

impl Report {
    pub fn add(&mut self, finding: &Finding, time: Duration) -> Result {
        let saved = self.folder.as_deref().map(|folder| save(folder, finding)).transpose()?;
        let mut output = terminal::stdout();
        match self.is_json {
            true => writeln!(output, "{}", to_json(finding, saved.as_ref(), time))?,
            false => show(&mut output, finding, saved.as_ref())?,
        }
        Ok(output.flush()?)
    }
}

/// Writes the capture and its report under the first number that is free, so nothing is replaced.
fn save(folder: &Path, finding: &Finding) -> Result<Saved> {
    let write = || {
        fs::create_dir_all(folder)?;
        let paths = (1..)
            .map(|number| folder.join(format!("{}-{number}.ndjson", finding.alarm.kind.name())));
        let mut attempts = paths.map(|path| fs::File::create_new(&path).map(|file| (file, path)));
        let is_taken = |error: &io::Error| error.kind() == io::ErrorKind::AlreadyExists;
        let attempt = attempts.find(|attempt| !attempt.as_ref().is_err_and(is_taken));
        let (mut file, path) = attempt.ok_or(io::ErrorKind::AlreadyExists)??;
        file.write_all(&finding.capture.bytes())?;
        let saved = Saved { command: replay_command(&path, finding.capture.delivery), path };
        let mut text = Output::new(fs::File::create(saved.path.with_extension("txt"))?, false);
        show(&mut text, finding, Some(&saved)).map(|()| saved)
    };
    write().map_err(|error: io::Error| {
        Failure::usage(format_args!("cannot save a finding in {}: {error}", folder.display()))
    })
}

/// This command's own line, with `--replay` in place of the options of a search. The values of
/// headers are left out, since they may be secret and reports get passed around.
fn replay_command(path: &Path, delivery: Delivery) -> String {
    const OF_SEARCH: [&str; 4] = ["--seed", "--seconds", "--lines", "--out"];
    let mut given = env::args_os().map(|word: OsString| word.to_string_lossy().into_owned());
    let mut words: Vec<_> = given.by_ref().take(2).collect();
    words.extend(["--replay".into(), path.to_string_lossy().into()]);
    if delivery != Delivery::Lines {
        words.extend(["--delivery".into(), delivery.name().into()]);
    }
    while let Some(word) = given.next() {
        let (option, attached) =
            word.split_once('=').map_or((&word[..], None), |it| (it.0, Some(it.1)));
        if word == "--" {
            words.extend([word].into_iter().chain(given.by_ref()));
        } else if OF_SEARCH.contains(&option) || option == "--header" {
            let value = attached.map(String::from).or_else(|| given.next()).unwrap_or_default();
            let header = match value.split_once(':').filter(|_| !value.starts_with('@')) {
                Some((name, _)) => format!("{name}: VALUE"),
                None => value,
            };
            words.extend([option.into(), header].into_iter().filter(|_| option == "--header"));
        } else if word != "--json" {
            words.push(word);
        }
    }
    // No argument can hold a NUL, which is all that cannot be quoted.
    shlex::try_join(words.iter().map(|word| &word[..])).unwrap_or_default()
}

fn show(
    output: &mut Output<impl Write>,
    finding: &Finding,
    saved: Option<&Saved>,
) -> io::Result<()> {
    let Finding { alarm, revision, subject, exchanged, .. } = finding;
    output.styled(ERROR, alarm.kind.name())?;
    writeln!(output, " on {subject}: {}", escape(alarm.reason.as_bytes()))?;
    let shown = &exchanged[exchanged.len().saturating_sub(MOST_SHOWN)..];
    probe::show_exchange(output, shown, &alarm.stderr)?;
    let rule = alarm.kind.rule();
    writeln!(output, "  {}", rule.text)?;
    output.styled(FAINT, format_args!("  {}", rule.place(*revision)))?;
    writeln!(output)?;
    if !finding.is_reproduced {
        writeln!(output, "  It could not be made to happen again, so the capture may be long.")?;
    }
    saved.iter().try_for_each(|saved| writeln!(output, "  replay: {}", saved.command))?;
    writeln!(output)
}

fn to_json(finding: &Finding, saved: Option<&Saved>, time: Duration) -> serde_json::Value {
    let Finding { alarm, revision, subject, capture, exchanged, is_reproduced } = finding;
    let rule = alarm.kind.rule();
    json!({
        "type": "finding", "kind": alarm.kind.name(), "subject": subject, "reason": alarm.reason,
        "rule": rule.name, "specification": rule.place(*revision), "reproduced": is_reproduced,
        "sent": probe::texts(exchanged, true), "received": probe::texts(exchanged, false),
        "stderr": alarm.stderr, "lines": capture.lines.len(), "delivery": capture.delivery.name(),
        "capture": saved.map(|it| it.path.to_string_lossy()), "replay": saved.map(|it| &it.command),
        "seconds": (time.as_secs_f64() * 10.0).round() / 10.0,
    })
}
