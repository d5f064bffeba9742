//! Answers what a server asks of the client: its roots, and input from the user.
//!
//! A capability is declared only if it can be honoured, so that a server with a fallback takes it.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use mcpline::json::{Object, from_fn};
use mcpline::mcp::Method;
use mcpline::session::{Ask, Capabilities};

use super::listing::{signature, text_of};
use super::schema::Schema;
use super::values::{self, Pair};
use crate::exit::{Failure, Result};
use crate::interrupt;
use crate::json::to_json;
use crate::terminal::{self, FAINT, NAME, STRONG, WARNING, escape};

const DECLINE: &str = r#"{"action":"decline"}"#;
const CANCEL: &str = r#"{"action":"cancel"}"#;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "If the server asks")]
pub struct Answers {
    /// Offer this folder as a root; may be repeated
    #[arg(long = "root", value_name = "DIR", value_parser = folder)]
    roots: Vec<PathBuf>,

    /// Fill in this field of the server's forms, and accept them; may be repeated
    #[arg(long = "answer", value_name = "KEY=VALUE")]
    fields: Vec<Pair>,

    /// Accept the server's forms with their defaults, without asking
    #[arg(long)]
    accept: bool,
}

fn folder(name: &str) -> io::Result<PathBuf> {
    let path = std::fs::canonicalize(name)?;
    if path.is_dir() { Ok(path) } else { Err(io::ErrorKind::NotADirectory.into()) }
}

impl Answers {
    pub fn capabilities(&self) -> Capabilities {
        let roots = if self.roots.is_empty() { Capabilities::NONE } else { Capabilities::ROOTS };
        match (has_user(), self.is_scripted()) {
            (true, _) => roots | Capabilities::ELICITATION_FORM | Capabilities::ELICITATION_URL,
            (_, true) => roots | Capabilities::ELICITATION_FORM,
            _ => roots,
        }
    }

    fn is_scripted(&self) -> bool {
        self.accept || !self.fields.is_empty()
    }

    /// The JSON of the result. The session passes on only what [`Self::capabilities`] declares.
    pub fn answer(&self, ask: Ask<'_>) -> Result<String> {
        if ask.method() == Method::ListRoots {
            return Ok(self.list_roots());
        }
        super::progress::clear();
        let [message, url, schema] = ask.params().pick(["message", "url", "requestedSchema"]);
        terminal::note(NAME, "the server asks", text_of(message));
        if url.is_some() {
            terminal::note(STRONG, "open", escape(text_of(url).as_bytes()));
            return Ok(confirm("Have you done so?")?.unwrap_or(r#"{"action":"accept"}"#).into());
        }
        self.fill_in(&Schema::new(schema.and_then(|it| it.read().ok()).unwrap_or(Object::EMPTY)))
    }

    fn list_roots(&self) -> String {
        to_json(&from_fn(|json| {
            json.begin_object().key("roots").begin_array();
            for root in &self.roots {
                let name = root.file_name().map(|name| name.to_string_lossy());
                json.begin_object().member("uri", file_uri(root).as_str());
                json.optional("name", name.as_deref()).end();
            }
            json.end().end();
        }))
    }

    fn fill_in(&self, form: &Schema<'_>) -> Result<String> {
        if !self.is_scripted()
            && let Some(refusal) = confirm("Answer it?")?
        {
            return Ok(refusal.into());
        }
        let mut members = Vec::new();
        for (name, field) in form.properties() {
            let default = field.keyword("default").map(|it| it.to_string());
            let is_required = form.requires(&name) && default.is_none();
            let mut given = values::member(&name, &self.fields, &field)?;
            if self.is_scripted() && given.is_none() && is_required {
                let advice = format!("declined, as the form needs --answer {name}=VALUE");
                terminal::note(WARNING, "warning", advice);
                return Ok(DECLINE.into());
            }
            while !self.is_scripted() && given.is_none() {
                let Some(text) = ask_for(&name, &field, is_required)? else {
                    return Ok(CANCEL.into());
                };
                if text.is_empty() && !is_required {
                    break;
                }
                given = values::typed(&text, &field).filter(|_| !text.is_empty());
            }
            members.extend(given.or(default).map(|json| (name, json)));
        }
        Ok(format!(r#"{{"action":"accept","content":{}}}"#, values::object_of(&members)))
    }
}

fn has_user() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// `None` if the user agrees, or else the result that says otherwise.
fn confirm(question: &str) -> Result<Option<&'static str>> {
    terminal::to_stderr(|output| write!(output, "{question} [y/N] "));
    Ok(match read_line()?.map(|line| line.trim().to_lowercase()).as_deref() {
        Some("y" | "yes") => None,
        Some(_) => Some(DECLINE),
        None => Some(CANCEL),
    })
}

fn ask_for(name: &str, field: &Schema<'_>, is_required: bool) -> Result<Option<String>> {
    let about = text_of(field.keyword("description").or_else(|| field.keyword("title")));
    terminal::to_stderr(|output| {
        if !about.is_empty() {
            output.styled(FAINT, format_args!("  {}\n", escape(about.as_bytes())))?;
        }
        output.styled(STRONG, format_args!("  {}", escape(name.as_bytes())))?;
        write!(output, " ({}): ", signature(field, is_required))
    });
    read_line()
}

/// A line that the user types, or `None` at the end of input. Ctrl-C ends the wait.
fn read_line() -> Result<Option<String>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(io::stdin().lines().next().and_then(io::Result::ok)));
    loop {
        match receiver.recv_timeout(Duration::from_millis(50)) {
            _ if interrupt::is_requested() => return Err(Failure::Interrupted),
            Err(RecvTimeoutError::Timeout) => {}
            outcome => return Ok(outcome.ok().flatten()),
        }
    }
}

fn file_uri(path: &Path) -> String {
    let mut path = path.as_os_str().as_encoded_bytes().to_vec();
    if cfg!(windows) {
        let plain = path.strip_prefix(br"\\?\").unwrap_or(&path);
        path = b"/".iter().chain(plain).map(|&it| if it == b'\\' { b'/' } else { it }).collect();
    }
    let encoded = path.into_iter().map(|byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/:-._~".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    });
    format!("file://{}", encoded.collect::<String>())
}
