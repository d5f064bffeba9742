//! Every Rust program in the README and the manual is run, and its result is checked.
//!
//! A plain `rust` block is a doc test, so it must assert something and use all that it defines. A
//! block that a doc test cannot run, because it needs a peer, must be a file of the repository word
//! for word. The `console` block that follows it is run here, and must print what it shows.

use std::fs;
use std::path::{Path, PathBuf};

/// Programs that no `console` block runs, each with the file that does.
const RUN_ELSEWHERE: &[(&str, &str)] = &[];

/// A fenced block of a page.
struct Block {
    page: PathBuf,
    line: usize,
    /// What follows the opening fence, such as `rust,no_run`.
    info: String,
    text: String,
}

impl Block {
    fn is_rust(&self) -> bool {
        self.info.split(',').next() == Some("rust")
    }

    fn is_only_shown(&self) -> bool {
        self.is_rust() && self.info != "rust"
    }

    fn place(&self) -> String {
        format!("{}:{}", self.page.display(), self.line)
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap().replace("\r\n", "\n")
}

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let names = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().file_name());
    let mut paths: Vec<_> = names.map(|name| Path::new(folder).join(name)).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == extension));
    paths.sort();
    paths
}

fn blocks() -> Vec<Block> {
    let mut blocks = Vec::new();
    for page in files_in("docs", "md").into_iter().chain(["README.md".into()]) {
        let text = read(&page);
        let mut lines = text.lines().zip(1..);
        while let Some((fence, line)) = lines.next() {
            if let Some(info) = fence.trim_start().strip_prefix("```") {
                let inside = lines.by_ref().take_while(|(line, _)| line.trim() != "```");
                let text = inside.map(|(line, _)| format!("{line}\n")).collect();
                blocks.push(Block { page: page.clone(), line, info: info.into(), text });
            }
        }
    }
    assert!(blocks.iter().any(Block::is_only_shown), "the manual's programs were not found");
    blocks
}

/// The example or the fuzz target that a block shows, without its opening comment.
fn file_shown_by(block: &Block) -> Option<PathBuf> {
    let mut files =
        files_in("examples", "rs").into_iter().chain(files_in("fuzz/fuzz_targets", "rs"));
    files.find(|path| {
        let source = read(path);
        let code = source.lines().skip_while(|line| line.starts_with("//!") || line.is_empty());
        code.eq(block.text.lines())
    })
}

/// The `console` blocks that directly follow a program that is only shown.
fn transcripts(blocks: &[Block]) -> impl Iterator<Item = &Block> {
    blocks.windows(2).filter_map(|pair| {
        let (program, next) = (&pair[0], &pair[1]);
        (program.is_only_shown() && next.info == "console" && next.page == program.page)
            .then_some(next)
    })
}

/// The functions, constants and statics at the top level of `code` that nothing else in it names.
fn unused_items(code: &str) -> Vec<&str> {
    fn words(line: &str) -> impl Iterator<Item = &str> {
        line.split(|it: char| !it.is_alphanumeric() && it != '_')
    }
    let lines = || code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let defined = lines().filter_map(|line| {
        let rest =
            ["fn ", "async fn ", "const ", "static "].iter().find_map(|it| line.strip_prefix(it));
        words(rest?).next()
    });
    let mentions = |name| lines().flat_map(words).filter(|word| *word == name).count();
    defined.filter(|&name| name != "main" && mentions(name) < 2).collect()
}

#[test]
fn each_doc_test_runs_its_code_and_checks_the_result() {
    let crate_root = read("src/lib.rs");
    let mut mistakes = Vec::new();
    for block in blocks().iter().filter(|block| block.info == "rust") {
        let page = block.page.file_name().unwrap().display();
        if !crate_root.contains(&format!("/{page}\")]")) {
            mistakes.push(format!("{}: src/lib.rs does not include this page", block.place()));
        }
        if !block.text.contains("assert") {
            mistakes.push(format!("{}: it asserts nothing", block.place()));
        }
        for name in unused_items(&block.text) {
            mistakes.push(format!("{}: nothing uses `{name}`", block.place()));
        }
    }
    assert!(mistakes.is_empty(), "{mistakes:#?}");
}

#[test]
fn each_other_program_is_a_file_that_is_run() {
    let blocks = blocks();
    let mut mistakes = Vec::new();
    for block in blocks.iter().filter(|block| block.is_only_shown()) {
        let Some(file) = file_shown_by(block) else {
            mistakes.push(format!("{}: it is no example or fuzz target", block.place()));
            continue;
        };
        let name = file.file_stem().unwrap().to_str().unwrap();
        let program = format!("target/debug/examples/{name}");
        // `scripts/check fuzz` runs every fuzz target.
        let is_run = file.starts_with("fuzz")
            || transcripts(&blocks)
                .any(|it| it.text.split_whitespace().any(|word| word == program))
            || RUN_ELSEWHERE.iter().any(|&(it, test)| it == name && read(test).contains(name));
        if !is_run {
            mistakes.push(format!("{}: nothing runs {}", block.place(), file.display()));
        }
    }
    assert!(mistakes.is_empty(), "{mistakes:#?}");
}

#[cfg(unix)]
#[test]
fn the_commands_after_each_program_print_what_the_page_shows() {
    use std::process::Command;

    let commands = Path::new(env!("CARGO_BIN_EXE_mcpline")).parent().unwrap();
    let path = format!("{}:{}", commands.display(), std::env::var("PATH").unwrap());
    // The pages assume the usual target folder, and this build may have another.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();

    let blocks = blocks();
    let mut mistakes = Vec::new();
    for block in transcripts(&blocks) {
        for step in format!("\n{}", block.text).split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let script = command.replace("target/debug/", "\"$CARGO_TARGET_DIR\"/debug/");
            let output = Command::new("sh")
                .args(["-c", &format!("exec 2>&1; {script}")])
                .current_dir(root())
                .envs([("PATH", path.as_str()), ("CARGO_TERM_QUIET", "true")])
                .env("CARGO_TARGET_DIR", target)
                .output()
                .unwrap();
            let printed = String::from_utf8_lossy(&output.stdout);
            if printed.trim_end() != shown.trim_end() {
                mistakes.push(format!("{}: `{command}` printed:\n{printed}", block.place()));
            }
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}
