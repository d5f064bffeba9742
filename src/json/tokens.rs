//! JSON as a stream of tokens, for messages that are large in structure.

use super::Kind;
use super::unescape::{Piece, Unescaper};
use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::scan::{self, Boundary, MAX_DEPTH, Pause, Scanner, Stop, Syntax};

/// One step through a JSON text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Token<'a> {
    /// An object, array, string or number begins; its content follows, then [`End`](Self::End).
    Begin(Kind),
    /// A key begins; its text follows, then [`End`](Self::End), then the member's value.
    Key,
    /// Some of a key or string, unescaped, or some of a number's digits. How a text is cut into
    /// parts depends on the chunks.
    Text(&'a str),
    /// Within a key or string, half of a surrogate pair, which is no character.
    LoneSurrogate,
    /// The innermost thing that has begun ends.
    End,
    /// `true` or `false`.
    Bool(bool),
    /// `null`.
    Null,
    /// The line has ended, and held one valid value. Do not act on a line's tokens before this,
    /// since the line may yet prove invalid.
    EndOfLine,
}

/// Turns lines of JSON into [`Token`]s. It needs no buffer, so a line may be of any length, even if
/// that is due to its structure and not to long strings.
///
/// It knows nothing of JSON-RPC. As in the [`Decoder`](crate::frame::Decoder), a line feed ends
/// a line whatever came before, blank lines give nothing, and a bad line costs one error.
///
/// ```
/// use mcpline::json::{Kind, Token, Tokenizer};
///
/// let mut tokenizer = Tokenizer::new();
/// let mut numbers = 0;
/// for mut chunk in [&b"[1, 2"[..], b"0, [3]]\n"] {
///     while let Some(token) = tokenizer.next(&mut chunk) {
///         numbers += usize::from(token? == Token::Begin(Kind::Number));
///     }
/// }
/// assert_eq!(numbers, 3);
/// # Ok::<(), mcpline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tokenizer {
    scanner: Scanner,
    unescaper: Unescaper,
    /// The first byte of the key or value that began last, until it ends.
    open: Option<u8>,
    /// Bytes at the front of the chunk that are scanned but not yet given out, and what follows.
    scanned: usize,
    stop: Stop,
    offset: usize,
    /// The depth of what the last token began, if it began anything.
    begun: Option<u8>,
    /// The depth below which nothing gives a token.
    deepest: u8,
    is_skipping: bool,
    character: [u8; 4],
}

impl Default for Tokenizer {
    fn default() -> Self {
        Self::new()
    }
}

impl Tokenizer {
    /// A tokenizer at the start of a line.
    pub fn new() -> Self {
        Self {
            scanner: Scanner::at_line_start(),
            unescaper: Unescaper::default(),
            open: None,
            scanned: 0,
            stop: Stop::Exhausted,
            offset: 0,
            begun: None,
            deepest: MAX_DEPTH,
            is_skipping: false,
            character: [0; 4],
        }
    }

    /// How many bytes of the line have been taken.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Passes over the content of what the last token began, so that its [`End`](Token::End) comes
    /// next. The content is still validated, and far faster than it is tokenized. After any other
    /// token this does nothing.
    pub fn skip(&mut self) {
        if let Some(depth) = self.begun.take() {
            // An object has no text of its own to give.
            (self.deepest, self.open) = (depth, Some(b'{'));
        }
    }

    /// The next token, or `None` once `chunk` is used up. Advances `chunk`; pass what is left of
    /// it until then. To end an input that lacks its last line feed, pass one.
    pub fn next<'s, 'c: 's>(&'s mut self, chunk: &mut &'c [u8]) -> Option<Result<Token<'s>>> {
        self.begun = None;
        loop {
            if self.is_skipping {
                let end = crate::bytes::find(b'\n', chunk);
                *chunk = chunk.after(end.map_or(chunk.len(), |end| end + 1));
                end?;
                *self = Self::new();
            }
            if self.scanned == 0 && self.stop == Stop::Exhausted {
                chunk.first()?;
                (self.scanned, self.stop) = self.scanner.run(chunk, 0, &mut Pause(self.deepest));
            }
            match self.next_piece(chunk) {
                // An earlier call may have scanned the run, and cannot vouch for this call's chunk.
                Some(Piece::Run(run)) => {
                    let misuse = error!(Misuse, "the chunk changed before it was used up");
                    return Some(scan::valid_prefix(run).map(Token::Text).ok_or(misuse));
                }
                Some(Piece::Character(character)) => {
                    return Some(Ok(Token::Text(character.encode_utf8(&mut self.character))));
                }
                Some(Piece::LoneSurrogate) => return Some(Ok(Token::LoneSurrogate)),
                None => {}
            }
            if let Some(token) = self.pass_stop(chunk) {
                return Some(token);
            }
        }
    }

    fn advance(&mut self, chunk: &mut &[u8], count: usize) {
        *chunk = chunk.after(count);
        self.scanned -= count;
        self.offset = self.offset.saturating_add(count);
    }

    /// The next text among the scanned bytes.
    fn next_piece<'c>(&mut self, chunk: &mut &'c [u8]) -> Option<Piece<'c>> {
        let mut text = chunk.head(self.scanned);
        let opener = self.open?;
        if Kind::starting_with(opener) == Kind::Number && !text.is_empty() {
            self.advance(chunk, text.len());
            return Some(Piece::Run(text));
        }
        if opener != b'"' {
            return None;
        }
        let is_last = matches!(self.stop, Stop::Paused(..));
        text = text.head(text.len().saturating_sub(usize::from(is_last)));
        let before = text.len();
        let piece = self.unescaper.next(&mut text, is_last);
        self.advance(chunk, before - text.len());
        piece
    }

    /// The token for the place where the scanner stopped, if it calls for one.
    fn pass_stop(&mut self, chunk: &mut &[u8]) -> Option<Result<Token<'static>>> {
        let last = chunk.head(self.scanned).last().copied().unwrap_or_default();
        let stop = core::mem::replace(&mut self.stop, Stop::Exhausted);
        // A number's first byte is part of its text.
        let starts_number = matches!(stop, Stop::Paused(Boundary::ValueStart, _))
            && Kind::starting_with(last) == Kind::Number;
        self.advance(chunk, self.scanned.saturating_sub(usize::from(starts_number)));
        if stop != Stop::Exhausted {
            self.deepest = MAX_DEPTH;
        }
        Some(Ok(match stop {
            Stop::Exhausted => return None,
            Stop::Paused(Boundary::KeyStart, depth) => {
                (self.open, self.begun) = (Some(last), Some(depth));
                Token::Key
            }
            Stop::Paused(Boundary::ValueStart, depth) => {
                self.open = Some(last);
                match Kind::starting_with(last) {
                    Kind::Bool | Kind::Null => return None,
                    kind => {
                        self.begun = Some(depth);
                        Token::Begin(kind)
                    }
                }
            }
            Stop::Paused(..) => match self.open.take() {
                Some(b't') => Token::Bool(true),
                Some(b'f') => Token::Bool(false),
                Some(b'n') => Token::Null,
                _ => Token::End,
            },
            Stop::LineFeed if self.scanner.is_complete() && self.open.take().is_some() => {
                Token::End
            }
            Stop::LineFeed | Stop::Invalid(_) => {
                self.is_skipping = true;
                match stop {
                    Stop::Invalid(syntax) => return Some(Err(syntax.at(self.offset))),
                    _ if self.scanner.is_blank() => return None,
                    _ if self.scanner.is_complete() => Token::EndOfLine,
                    _ => return Some(Err(Syntax::Unfinished.at(self.offset))),
                }
            }
        }))
    }
}
