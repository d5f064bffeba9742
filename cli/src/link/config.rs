//! Takes a server from a host's settings file: the `mcpServers` of Claude Desktop, Claude Code
//! and Cursor, or the `servers` of VS Code.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Target;
use crate::exit::{Failure, Result};
use crate::text_file;

type Explained<T> = std::result::Result<T, String>;

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "settings file")]
pub struct Config {
    /// Take the server's command or URL from a host's settings, such as claude_desktop_config.json
    #[arg(long = "config", value_name = "FILE", group = "target")]
    file: Option<PathBuf>,

    /// The server's name in the --config file, if that lists more than one
    #[arg(long = "server", value_name = "NAME", requires = "file")]
    #[arg(conflicts_with_all = ["url", "tcp", "serial", "command"])]
    server: Option<String>,
}

impl Target {
    /// Whether the command line named a server, for a command that can do without.
    pub fn is_given(&self) -> bool {
        let links = [self.url.is_some(), self.tcp.is_some(), self.serial.is_some()];
        links.contains(&true) || !self.command.is_empty() || self.config.file.is_some()
    }

    /// Replaces `--config` by the program or the URL that the file names.
    pub fn resolve(mut self) -> Result<Self> {
        let Config { file: Some(path), server } = std::mem::take(&mut self.config) else {
            return Ok(self);
        };
        let outcome = entry(&path, server.as_deref()).and_then(|(name, entry)| {
            self.adopt(&entry).map_err(|reason| format!("the server `{name}` {reason}"))
        });
        outcome.map_err(|reason| Failure::usage(format_args!("{}: {reason}", path.display())))?;
        Ok(self)
    }

    fn adopt(&mut self, entry: &Value) -> Explained<()> {
        let string =
            |key| entry.get(key).filter(|it| !it.is_null()).map(|it| text(it, key)).transpose();
        if let Some(url) = string("url")? {
            if entry["type"] == "sse" {
                return Err("uses HTTP+SSE, which Streamable HTTP has replaced".into());
            }
            self.url = Some(url.parse().map_err(|reason| format!("has a bad `url`: {reason}"))?);
            for (name, value) in table(entry, "headers")? {
                // A name that starts with `@` would be read as that of a file.
                let header =
                    format!("{name}: {value}").parse().ok().filter(|_| !name.starts_with('@'));
                self.headers.push(header.ok_or(format!("has the bad header `{name}`"))?);
            }
            return Ok(());
        }
        let program = string("command")?.ok_or("has neither `command` nor `url`")?;
        if !self.headers.is_empty() {
            return Err("is a program, so --header cannot apply".into());
        }
        let arguments = match &entry["args"] {
            Value::Null => &[][..],
            arguments => arguments.as_array().ok_or("has `args` that is not a list")?,
        };
        self.command = vec![program.into()];
        for argument in arguments {
            self.command.push(text(argument, "args")?.into());
        }
        if entry.get("envFile").is_some() {
            return Err(
                "has `envFile`, which is not read; export its variables and remove it".into()
            );
        }
        self.launch.environment = table(entry, "env")?.into_iter().collect();
        self.launch.folder = string("cwd")?.map(PathBuf::from);
        Ok(())
    }
}

/// The name and the settings of the server that is wanted.
fn entry(path: &Path, wanted: Option<&str>) -> Explained<(String, Value)> {
    let text = text_file::read(path).map_err(|error| error.to_string())?;
    if text.trim().is_empty() {
        return Err("it is empty".into());
    }
    let settings: Value = text.parse().map_err(|error| {
        format!("it must be plain JSON, with no comments or trailing commas: {error}")
    })?;
    let servers = [&settings["mcpServers"], &settings["servers"], &settings["mcp"]["servers"]];
    let servers = servers.into_iter().find_map(Value::as_object).filter(|it| !it.is_empty());
    let servers = servers.ok_or("no server is listed under `mcpServers` or `servers`")?;
    let is_wanted = |name: &str| wanted.map_or(servers.len() == 1, |wanted| wanted == name);
    let (name, entry) = servers.iter().find(|(name, _)| is_wanted(name)).ok_or_else(|| {
        let names = servers.keys().map(|name| &name[..]).collect::<Vec<_>>().join(", ");
        match wanted {
            Some(wanted) => format!("no server is called `{wanted}`; there is: {names}"),
            None => format!("choose with --server, from: {names}"),
        }
    })?;
    Ok((name.clone(), entry.clone()))
}

fn table(entry: &Value, key: &str) -> Explained<BTreeMap<String, String>> {
    match &entry[key] {
        Value::Null => Ok(BTreeMap::new()),
        Value::Object(table) => {
            table.iter().map(|(name, it)| Ok((name.clone(), text(it, key)?))).collect()
        }
        _ => Err(format!("has `{key}` that is not an object")),
    }
}

/// A string, with `${NAME}`, `${env:NAME}` and `${NAME:-default}` taken from the environment. A
/// number or a boolean stands for its text.
fn text(value: &Value, key: &str) -> Explained<String> {
    let mut rest = match value {
        Value::String(text) => &text[..],
        Value::Number(_) | Value::Bool(_) => return Ok(value.to_string()),
        _ => return Err(format!("has something other than text in `{key}`")),
    };
    let mut text = String::new();
    while let Some((before, (variable, after))) =
        rest.split_once("${").and_then(|(before, after)| Some((before, after.split_once('}')?)))
    {
        let (name, default) =
            variable.split_once(":-").map_or((variable, None), |it| (it.0, Some(it.1)));
        let value =
            env::var(name.strip_prefix("env:").unwrap_or(name)).ok().or(default.map(String::from));
        let value =
            value.ok_or(format!("uses `${{{variable}}}`, which is not set in the environment"))?;
        text.extend([before, &value]);
        rest = after;
    }
    Ok(text + rest)
}
