//! The manual's command lines are ones that the command accepts.

use std::fs;
use std::path::Path;

use clap::Parser;
use serde_json::Value;

use crate::Arguments;

/// The text of each block in one of `languages`, from the README and every page.
fn blocks(languages: &[&str]) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.chain([root.join("README.md")]);
    let mut blocks = Vec::new();
    for page in pages.filter(|path| path.extension().is_some_and(|it| it == "md")) {
        for block in fs::read_to_string(page).unwrap().split("\n```").skip(1).step_by(2) {
            let (language, text) = block.split_once('\n').unwrap();
            blocks.extend(languages.contains(&language).then(|| text.to_owned()));
        }
    }
    blocks
}

#[track_caller]
fn assert_accepted(commands: Vec<Vec<String>>) {
    assert!(!commands.is_empty());
    for words in commands {
        if let Err(error) = Arguments::try_parse_from(&words) {
            panic!("{words:?}: {error}");
        }
    }
}

#[test]
fn each_line_for_a_shell_is_accepted() {
    let blocks = blocks(&["sh", "console"]);
    let lines = blocks.iter().flat_map(|it| it.lines()).map(|it| it.trim_start_matches("$ "));
    let commands = lines.filter(|line| line.starts_with("mcpline "));
    assert_accepted(commands.map(|line| shlex::split(line).unwrap()).collect());
}

#[test]
fn each_entry_for_a_desktop_host_is_accepted() {
    let mut commands = Vec::new();
    for block in blocks(&["json"]) {
        let settings: Value = block.parse().unwrap();
        for server in settings["mcpServers"].as_object().into_iter().flat_map(|it| it.values()) {
            let words = [&server["command"]].into_iter().chain(server["args"].as_array().unwrap());
            commands.push(words.map(|word| word.as_str().unwrap().to_owned()).collect());
        }
    }
    assert_accepted(commands);
}
