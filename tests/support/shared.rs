//! Finds the reference data, which is kept beside the repository and not in it.

use std::path::{Path, PathBuf};

/// A folder of reference data. Without it a test is skipped, except in CI, where it fails.
pub fn shared(folder: &str) -> Option<PathBuf> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = package.ancestors().find(|it| it.join("Cargo.lock").is_file()).unwrap_or(package);
    let folder = root.join("../shared/data").join(folder);
    if !folder.is_dir() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{folder:?} is missing");
        std::eprintln!("skipped: {folder:?} is missing");
        return None;
    }
    Some(folder)
}
