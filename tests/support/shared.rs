//! Finds the reference data, which is kept beside the repository and not in it.

use std::path::{Path, PathBuf};

/// A folder of reference data. Without it a test is skipped, except in CI, where it fails.
pub fn shared(folder: &str) -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(folder);
    if !folder.is_dir() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{folder:?} is missing");
        std::eprintln!("skipped: {folder:?} is missing");
        return None;
    }
    Some(folder)
}
