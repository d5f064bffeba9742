//! The client's decoder, which can pass a result's content to a file instead of keeping it.
//!
//! A response may name its id last, so whose content it was is known only once the line has ended.
//! Each string that left is therefore reported as a piece of the spool, with its path, and `null`
//! stands in its place.

use mcpline::frame::{Plan, Segment, Site, Spill};
use mcpline::json::Kind;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::decoder::OwnedDecoder;
use crate::errors::from_error;
use crate::memory;
use crate::message::{self, Keeper, Line};

/// How much is gathered for one write, and how long a string outside the content may be and stay.
const BLOCK: usize = 1 << 16;

const TEXTS: [&[&str]; 3] = [
    &["result", "content", "*", "text"],
    &["result", "content", "*", "resource", "text"],
    &["result", "contents", "*", "text"],
];
const BLOBS: [&[&str]; 3] = [
    &["result", "content", "*", "data"],
    &["result", "content", "*", "resource", "blob"],
    &["result", "contents", "*", "blob"],
];

#[derive(IntoPyObject)]
enum Step {
    Key(String),
    Index(usize),
}

/// One string in the spool. Python gets it as a `dict`.
#[derive(IntoPyObject)]
struct Piece {
    /// The keys and indexes that lead to it from the top of the message.
    path: Vec<Step>,
    is_base64: bool,
    offset: u64,
    length: u64,
    error: Option<Py<PyAny>>,
}

struct Spool {
    write: Py<PyAny>,
    is_active: bool,
    text: Plan,
    /// Bytes not yet written, and how many there have been in all.
    block: Vec<u8>,
    size: u64,
    /// The pieces of the current line.
    pieces: Vec<Piece>,
}

impl Spool {
    fn flush(&mut self) {
        let written = Python::attach(|py| self.write.call1(py, (&self.block[..],)));
        self.block.clear();
        if let Err(error) = written {
            self.fail(error);
        }
    }

    fn fail(&mut self, error: PyErr) {
        if let Some(piece) = self.pieces.last_mut() {
            piece.error.get_or_insert_with(|| Python::attach(|py| error.into_value(py).into_any()));
        }
    }

    fn item<'py>(&mut self, source: &Bound<'py, PyBytes>, line: Line<'_>) -> PyResult<Item<'py>> {
        let pieces = std::mem::take(&mut self.pieces);
        match line {
            Ok(skeleton) if !pieces.is_empty() => {
                let whole = skeleton.as_value().as_json().replace('\u{1}', "null");
                Ok((message::parse(&PyBytes::new(source.py(), whole.as_bytes()))?, pieces))
            }
            _ => Ok((Keeper::new(source).item(line)?, Vec::new())),
        }
    }
}

fn is_blob(site: &Site<'_>) -> bool {
    BLOBS.iter().any(|path| site.is(path))
}

fn path<'a>(site: &Site<'a>) -> impl Iterator<Item = Option<Segment<'a>>> {
    (0..site.depth()).map(|level| site.segment(level))
}

impl Spill for Spool {
    fn plan(&mut self, site: &Site<'_>) -> Plan {
        if !self.is_active || site.kind() != Kind::String {
            Plan::KEEP
        } else if is_blob(site) {
            Plan::BASE64
        } else if TEXTS.iter().any(|path| site.is(path)) {
            self.text
        } else if site.is_within(&["result", "structuredContent"])
            && path(site).all(|it| it.is_some())
        {
            // Many servers repeat a tool's text here.
            self.text.if_longer_than(BLOCK)
        } else {
            Plan::KEEP
        }
    }

    fn plans_every_line(&self) -> bool {
        self.is_active
    }

    fn begin(&mut self, site: &Site<'_>) {
        let step = |segment| match segment {
            Segment::Key(key) => Step::Key(key.to_string()),
            Segment::Index(index) => Step::Index(index),
        };
        let (path, is_base64) = (path(site).flatten().map(step).collect(), is_blob(site));
        self.pieces.push(Piece { path, is_base64, offset: self.size, length: 0, error: None });
    }

    fn fragment(&mut self, bytes: &[u8]) {
        self.block.extend_from_slice(bytes);
        self.size += bytes.len() as u64;
        if self.block.len() >= BLOCK {
            self.flush();
        }
    }

    fn end(&mut self, outcome: mcpline::Result) {
        self.flush();
        if let Some(piece) = self.pieces.last_mut() {
            piece.length = self.size - piece.offset;
        }
        if let Err(error) = outcome {
            self.fail(Python::attach(|py| from_error(py, error)));
        }
    }

    fn settle(&mut self, _is_valid: bool) {
        // A line that broke off inside a string never ended it, and later offsets count its bytes.
        if !self.block.is_empty() {
            self.flush();
        }
    }
}

type Item<'py> = (Bound<'py, PyAny>, Vec<Piece>);

/// A decoder that, while it is active, passes the content of results to `write`.
#[pyclass(module = "mcpline._native")]
pub struct SpoolingDecoder {
    decoder: OwnedDecoder,
    spool: Spool,
}

#[pymethods]
impl SpoolingDecoder {
    #[new]
    fn new(line_limit: usize, write: Py<PyAny>, lossy: bool) -> PyResult<Self> {
        let text = if lossy { Plan::LOSSY_TEXT } else { Plan::TEXT };
        let (block, pieces) = (Vec::new(), Vec::new());
        let spool = Spool { write, is_active: false, text, block, size: 0, pieces };
        Ok(Self { decoder: OwnedDecoder::with_limit(line_limit)?, spool })
    }

    /// Each line that ends in `data`, with its pieces. No data is the end of input.
    fn feed<'py>(&mut self, data: &Bound<'py, PyAny>, active: bool) -> PyResult<Vec<Item<'py>>> {
        let (source, spool) = (memory::frozen(data)?, &mut self.spool);
        let (mut chunk, mut items) = (source.as_bytes(), Vec::new());
        spool.is_active = active;
        self.decoder.with_dependent_mut(|_, decoder| {
            if chunk.is_empty()
                && let Some(line) = decoder.finish_with(spool)
            {
                items.push(spool.item(&source, line)?);
            }
            while let Some(line) = decoder.decode_with(&mut chunk, spool) {
                items.push(spool.item(&source, line)?);
            }
            Ok(items)
        })
    }

    /// Counts offsets from zero again, unless the current line has pieces. Says whether it did.
    fn rewind(&mut self) -> bool {
        let is_idle = self.spool.pieces.is_empty();
        if is_idle {
            self.spool.size = 0;
        }
        is_idle
    }
}
