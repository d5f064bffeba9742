//! Shows the content of a result: text on standard output, binary data in files, and a note on
//! standard error for all that is not text.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use mcpline::json::Kind;

use crate::size::Size;
use crate::spool::{CHUNK, Node};
use crate::terminal::{self, FAINT, WARNING};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// Shows the items of one result.
pub struct Printer<'a> {
    pub text: &'a mut dyn Write,
    folder: Option<&'a Path>,
    /// The number in the name of the last file.
    number: u64,
}

impl<'a> Printer<'a> {
    pub fn new(text: &'a mut dyn Write, folder: Option<&'a Path>) -> Self {
        Self { text, folder, number: 0 }
    }

    /// One block of a tool's result or of a prompt.
    pub fn block(&mut self, block: &Node<'_>) -> io::Result<()> {
        let [kind, text, data, media_type, resource, uri, name] =
            block.pick(["type", "text", "data", "mimeType", "resource", "uri", "name"])?;
        match label(kind)?.as_str() {
            "text" => self.print(&required(text, "text", Kind::String)?),
            kind @ ("image" | "audio") => {
                self.save(kind, &label(media_type)?, &required(data, "data", Kind::String)?)
            }
            "resource" => self.resource(&required(resource, "resource", Kind::Object)?),
            "resource_link" => self.note("link", &format!("{} ({})", label(uri)?, label(name)?)),
            other => {
                self.note("skipped", &format!("content of type `{other}`; see it with --json"))
            }
        }
    }

    /// The text or the bytes of a resource.
    pub fn resource(&mut self, contents: &Node<'_>) -> io::Result<()> {
        match contents.pick(["text", "blob", "mimeType"])? {
            [None, blob @ Some(_), media_type] => {
                self.save("blob", &label(media_type)?, &required(blob, "blob", Kind::String)?)
            }
            [text, ..] => self.print(&required(text, "text", Kind::String)?),
        }
    }

    fn print(&mut self, text: &Node<'_>) -> io::Result<()> {
        let mut is_exact = true;
        text.each_piece(|piece| {
            is_exact &= piece.is_some();
            self.text.write_all(piece.unwrap_or("\u{FFFD}").as_bytes())
        })?;
        self.text.write_all(b"\n")?;
        if !is_exact {
            self.text.flush()?;
            terminal::note(WARNING, "warning", "half of a surrogate pair was printed as U+FFFD");
        }
        Ok(())
    }

    fn note(&mut self, label: &str, message: &str) -> io::Result<()> {
        // Keeps the order where both streams go to one place.
        self.text.flush()?;
        terminal::note(FAINT, label, terminal::escape(message.as_bytes()));
        Ok(())
    }

    fn save(&mut self, kind: &str, media_type: &str, data: &Node<'_>) -> io::Result<()> {
        let what = if media_type.is_empty() { "no media type" } else { media_type };
        let Some(folder) = self.folder else {
            let size = decode(data, &mut io::sink())?;
            return self.note(kind, &format!("{what}, {size}; save it with --out DIR"));
        };
        let cannot_save = |error: io::Error| {
            io::Error::other(format!("cannot save the {kind} in {}: {error}", folder.display()))
        };
        let (path, file) = self.create(folder, kind, extension(media_type)).map_err(cannot_save)?;
        let size = decode(data, &mut BufWriter::new(file))
            .inspect_err(|_| _ = fs::remove_file(&path))
            .map_err(cannot_save)?;
        self.note("saved", &format!("{} ({what}, {size})", path.display()))
    }

    /// A new file, under a name in which the peer has no say.
    fn create(
        &mut self,
        folder: &Path,
        stem: &str,
        extension: &str,
    ) -> io::Result<(PathBuf, File)> {
        fs::create_dir_all(folder)?;
        loop {
            self.number += 1;
            let path = folder.join(format!("{stem}-{}.{extension}", self.number));
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                outcome => return Ok((path, outcome?)),
            }
        }
    }
}

/// The text of a member that is only shown, and may be absent.
pub fn label(member: Option<Node<'_>>) -> io::Result<String> {
    member.map_or(Ok(String::new()), |node| node.to_label())
}

/// A member without which the result makes no sense.
pub fn required<'n>(member: Option<Node<'n>>, key: &str, kind: Kind) -> io::Result<Node<'n>> {
    member.filter(|node| node.kind() == kind).ok_or_else(|| {
        let wanted = format!("{kind:?}").to_lowercase();
        io::Error::other(format!("the server's result lacks the {wanted} `{key}`"))
    })
}

/// Writes the bytes that a string of base64 stands for.
fn decode(data: &Node<'_>, output: &mut impl Write) -> io::Result<Size> {
    let invalid = || io::Error::other("the server's binary data is not base64");
    let (mut symbols, mut size) = (Vec::new(), 0);
    let mut emit = |symbols: &[u8]| {
        let bytes = BASE64.decode(symbols).map_err(|_| invalid())?;
        size += bytes.len() as u64;
        output.write_all(&bytes)
    };
    data.each_piece(|piece| {
        // MIME encoders break lines.
        symbols.extend(piece.ok_or_else(invalid)?.bytes().filter(|byte| !b"\r\n".contains(byte)));
        if symbols.len() > CHUNK {
            // The last group waits, since it alone may be padded.
            let whole = (symbols.len() - 1) / 4 * 4;
            if symbols[whole - 1] == b'=' {
                return Err(invalid());
            }
            emit(symbols.drain(..whole).as_slice())?;
        }
        Ok(())
    })?;
    emit(&symbols)?;
    output.flush().map(|()| Size(size))
}

/// Only formats that hold data get their own extension, so no peer can plant a program.
fn extension(media_type: &str) -> &'static str {
    match media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase().as_str() {
        "image/png" => "png",
        "image/jpeg" | "image/jpg" => "jpg",
        "image/gif" => "gif",
        "image/webp" => "webp",
        "image/bmp" => "bmp",
        "image/svg+xml" => "svg",
        "audio/wav" | "audio/x-wav" | "audio/wave" => "wav",
        "audio/mpeg" | "audio/mp3" => "mp3",
        "audio/ogg" => "ogg",
        "audio/flac" => "flac",
        "video/mp4" => "mp4",
        "application/pdf" => "pdf",
        "application/json" => "json",
        "application/gzip" => "gz",
        "application/zip" => "zip",
        "text/csv" => "csv",
        "text/plain" => "txt",
        _ => "bin",
    }
}
