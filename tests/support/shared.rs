//! Finds the reference data, which is kept beside the repository and not in it.

use std::io::Write;
use std::path::{Path, PathBuf};

/// A folder of reference data. Without it a test is skipped, and says so. If the variable
/// `MCPLINE_REQUIRE_SHARED` is set, as `.ci/run` sets it, the test fails instead.
pub fn shared(folder: &str) -> Option<PathBuf> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = package.ancestors().find(|it| it.join("Cargo.lock").is_file()).unwrap_or(package);
    let path = root.join("../shared/data").join(folder);
    if path.is_dir() {
        return Some(path);
    }
    let is_required = std::env::var_os("MCPLINE_REQUIRE_SHARED").is_some_and(|it| !it.is_empty());
    assert!(!is_required, "{path:?} is missing");
    // The harness hides what `eprintln!` prints in a test that passes, but not what is written.
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    let notice = std::format!("SKIPPED {test}: ../shared/data/{folder} is missing\n");
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
    None
}
