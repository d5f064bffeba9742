//! `check`, `fuzz`, `corpus`, `completions` and `--config`, as far as they need no other language.
//! The Python files beside this one hold the rest, for `scripts/check probe`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use mcpline::mcp::{Revision, check_shape};
use mcpline::rpc::Message;
use serde_json::{Value, json};

const MCPLINE: &str = env!("CARGO_BIN_EXE_mcpline");
const DEMO: [&str; 3] = ["--", MCPLINE, "demo-server"];

fn run(folder: &Path, words: &[&[&str]]) -> Output {
    let mut command = Command::new(MCPLINE);
    command.args(words.concat()).current_dir(folder).env("WHICH", "demo-server").output().unwrap()
}

#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_refused(output: Output, cause: &str) {
    let is_named = String::from_utf8_lossy(&output.stderr).contains(cause);
    assert!(output.status.code() == Some(2) && is_named, "{output:?}");
}

#[test]
fn the_demo_server_passes_both_commands_in_both_eras() {
    let folder = tempfile::tempdir().unwrap();
    let revisions = json!(["2025-11-25", "2026-07-28"]);
    let check = succeeded(run(folder.path(), &[&["check", "--json"], &DEMO]));
    let check: Value = check.lines().last().unwrap().parse().unwrap();
    assert_eq!((&check["revisions"], &check["warnings"]), (&revisions, &json!(0)));

    let search = ["fuzz", "--json", "--seed", "1", "--lines", "2000", "--all-tools"];
    let fuzz: Value = succeeded(run(folder.path(), &[&search, &DEMO])).parse().unwrap();
    assert_eq!((&fuzz["revisions"], &fuzz["findings"]), (&revisions, &json!(0)));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_tool_that_is_not_listed_and_a_capture_that_is_none_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert_refused(run(folder.path(), &[&["check", "--tool", "nope"], &DEMO]), "no tool `nope`");
    for (content, cause) in [(&b""[..], "empty"), (b"\xff\xfe{\0}\0\n\0", "UTF-16")] {
        fs::write(folder.path().join("saved"), content).unwrap();
        assert_refused(run(folder.path(), &[&["fuzz", "--replay", "saved"], &DEMO]), cause);
    }
}

/// `text` as Windows programs save it: in UTF-16 with and without its mark, and in Windows-1252.
fn in_other_encodings(text: &str) -> [Vec<u8>; 3] {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [utf16(&format!("\u{feff}{text}")), utf16(text), text.chars().map(|it| it as u8).collect()]
}

#[test]
fn a_file_of_json_is_read_as_windows_saves_it_or_its_encoding_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let settings = json!({"mcpServers": {"café": {"command": MCPLINE, "args": ["demo-server"]}}});
    let call = [&["call", "search", "--args", "@saved"][..], &DEMO].concat();
    for (words, json, expected) in [
        (&["tools", "--config", "saved"][..], settings, "list_documents"),
        (&call, json!({"query": "café dog"}), "Dogs and other pets"),
    ] {
        let with = |content: &[u8]| {
            fs::write(folder.path().join("saved"), content).unwrap();
            run(folder.path(), &[words])
        };
        let text = format!("{json:#}\n").replace('\n', "\r\n");
        assert!(succeeded(with(format!("\u{feff}{text}").as_bytes())).contains(expected));
        for saved in in_other_encodings(&text) {
            assert_refused(with(&saved), "save it as UTF-8");
        }
    }
}

#[test]
fn a_capture_that_was_damaged_in_saving_does_not_pass_without_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let client = json!({"name": "café", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let initialize = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let capture = format!("{initialize}\n{initialized}\n");
    let warnings = |content: &[u8]| {
        fs::write(folder.path().join("saved.ndjson"), content).unwrap();
        let output = run(folder.path(), &[&["fuzz", "--replay", "saved.ndjson"], &DEMO]);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    assert_eq!(warnings(format!("{capture}\n").as_bytes()), "");
    let [_, utf16, windows_1252] = in_other_encodings(&capture);
    for (saved, cause) in [
        (utf16, "line 1: bad UTF-8"),
        (windows_1252, "line 1: bad UTF-8"),
        (format!("\u{feff}{capture}").into(), "byte-order mark"),
        (capture.replace('\n', "\r").into(), "line 1: a line that is not JSON"),
        (format!("{initialize:#}\n").into(), "line 1: a line that is not JSON"),
    ] {
        assert!(warnings(&saved).contains(cause), "{cause}");
    }
}

/// Each seed in `folder`, with whether all of its lines are valid.
fn seeds(folder: &Path) -> Vec<(Vec<u8>, bool)> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    let judge = |path: &Path| {
        let revision = Revision::named(&path.file_name().unwrap().to_str().unwrap()[..10]).unwrap();
        let seed = fs::read(path).unwrap();
        let is_valid = seed.split_inclusive(|&byte| byte == b'\n').all(|line| {
            Message::parse(line).is_ok_and(|message| check_shape(revision, &message, None).is_ok())
        });
        (seed, is_valid)
    };
    paths.iter().map(|path| judge(path)).collect()
}

#[test]
fn a_corpus_keeps_valid_and_flawed_seeds_apart_and_follows_its_seed() {
    let folder = tempfile::tempdir().unwrap();
    for (name, seed) in [("a", "1"), ("b", "1"), ("c", "2")] {
        succeeded(run(
            folder.path(),
            &[&["corpus", name, "--single", "--count", "40", "--seed", seed]],
        ));
    }
    let of = |path| seeds(&folder.path().join(path));
    assert_eq!(of("a/valid").iter().filter(|(_, is_valid)| *is_valid).count(), 40);
    // Without its request, a response may look valid.
    assert!(of("a/flawed").iter().filter(|(_, is_valid)| !is_valid).count() > 30);
    assert!(of("a/valid") == of("b/valid") && of("a/valid") != of("c/valid"));
}

#[test]
fn a_corpus_for_a_named_server_calls_its_tools() {
    let folder = tempfile::tempdir().unwrap();
    succeeded(run(folder.path(), &[&["corpus", ".", "--count", "30"], &DEMO]));
    let dictionary = fs::read_to_string(folder.path().join("mcp.dict")).unwrap();
    for word in [r#""\"search\"""#, r#""\"query\":""#, r#""\"tools/call\"""#] {
        assert!(dictionary.lines().any(|line| line == word), "{word}");
    }
    let calls = |seed: &Vec<u8>| String::from_utf8_lossy(seed).contains(r#""search""#);
    assert!(seeds(&folder.path().join("valid")).iter().any(|(seed, _)| calls(seed)));
}

#[test]
fn each_shell_gets_completions() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = succeeded(run(Path::new("."), &[&["completions", shell]]));
        assert!(script.contains("all-tools") && script.contains("bridge"), "{shell}");
    }
}

#[test]
fn a_server_is_taken_from_a_hosts_settings() {
    let folder = tempfile::tempdir().unwrap();
    let settings = json!({"mcpServers": {
        "café": {"command": MCPLINE, "args": ["${WHICH}"]},
        "shell": {
            "command": "sh", "args": ["-c", "test -d here && exec \"$PROGRAM\" demo-server"],
            "env": {"PROGRAM": MCPLINE, "PORT": 80}, "cwd": "${UNSET_VARIABLE:-inner}",
        },
        "unset": {"command": "${UNSET_VARIABLE}"},
        "old": {"type": "sse", "url": "http://127.0.0.1/sse"},
        "empty": {},
    }});
    // As Windows editors save it.
    let text = format!("\u{feff}{settings:#}").replace('\n', "\r\n");
    fs::write(folder.path().join("host.json"), text).unwrap();
    fs::create_dir_all(folder.path().join("inner/here")).unwrap();
    let tools = |more: &[&str]| run(folder.path(), &[&["tools", "--config", "host.json"], more]);
    assert!(succeeded(tools(&["--server", "café"])).contains("search"));
    #[cfg(unix)]
    assert!(succeeded(tools(&["--server", "shell"])).contains("search"));
    assert_refused(tools(&[]), "choose with --server, from: café, empty");
    assert_refused(tools(&["--server", "cafe"]), "no server is called `cafe`");
    assert_refused(tools(&["--server", "unset"]), "`${UNSET_VARIABLE}`, which is not set");
    assert_refused(tools(&["--server", "old"]), "HTTP+SSE");
    assert_refused(tools(&["--server", "empty"]), "neither `command` nor `url`");
    assert_refused(tools(&["--tcp", "127.0.0.1:1"]), "cannot be used with");

    let only = json!({"servers": {"only": {"command": MCPLINE, "args": ["demo-server"]}}});
    fs::write(folder.path().join("host.json"), only.to_string()).unwrap();
    for command in ["info", "bridge", "check"] {
        succeeded(run(folder.path(), &[&[command, "--config", "host.json"]]));
    }
    fs::write(folder.path().join("host.json"), "{\n// a note\n}").unwrap();
    assert_refused(tools(&[]), "no comments");
    fs::write(folder.path().join("host.json"), "\r\n").unwrap();
    assert_refused(tools(&[]), "it is empty");
}
