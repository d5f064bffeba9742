//! Reads the text files that users name on the command line.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The text of a UTF-8 file, without the byte-order mark that Windows editors put first.
pub fn read(path: impl AsRef<Path>) -> io::Result<String> {
    read_from(File::open(path)?)
}

/// The same for a stream, such as standard input.
pub fn read_from(input: impl Read) -> io::Result<String> {
    match io::read_to_string(input) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').into()),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Err(io::Error::other(
            "it is not UTF-8 text; save it as UTF-8 (`>` in Windows PowerShell writes UTF-16)",
        )),
        Err(error) => Err(error),
    }
}
