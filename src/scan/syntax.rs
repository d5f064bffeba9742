//! The ways in which bytes can fail to be JSON.

use crate::error::{Error, error};

/// Why bytes are not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Syntax {
    /// No value starts with this byte, or `true`, `false` or `null` is misspelt. `NaN` ends here.
    ExpectedValue = 1,
    /// A member must start with a key in double quotes.
    ExpectedKey,
    /// A key must be followed by `:`.
    ExpectedColon,
    /// A value in an object or array must be followed by `,` or the closing bracket.
    ExpectedComma,
    /// A number breaks JSON's grammar, as `01`, `1.` and `-Infinity` do.
    InvalidNumber,
    /// A backslash is followed by something other than an escape.
    InvalidEscape,
    /// A string holds a control character that is not escaped.
    ControlCharacter,
    /// A string holds bytes that are not UTF-8.
    InvalidUtf8,
    /// Objects and arrays are nested more than 128 deep.
    TooDeep,
    /// Something follows the value.
    TrailingData,
    /// The text ends before the value does.
    Unfinished,
}

impl Syntax {
    pub(crate) const fn at(self, offset: usize) -> Error {
        let error = match self {
            Self::ExpectedValue => error!(InvalidJson, "expected a value"),
            Self::ExpectedKey => error!(InvalidJson, "expected a quoted key"),
            Self::ExpectedColon => error!(InvalidJson, "expected ':'"),
            Self::ExpectedComma => error!(InvalidJson, "expected ',' or a closing bracket"),
            Self::InvalidNumber => error!(InvalidJson, "malformed number"),
            Self::InvalidEscape => error!(InvalidJson, "malformed escape"),
            Self::ControlCharacter => error!(InvalidJson, "unescaped control character"),
            Self::InvalidUtf8 => error!(InvalidJson, "invalid UTF-8"),
            Self::TooDeep => error!(InvalidJson, "nesting deeper than 128"),
            Self::TrailingData => error!(InvalidJson, "more text after the value"),
            Self::Unfinished => error!(InvalidJson, "the text ends inside a value"),
        };
        error.with_number(offset)
    }

    /// The cause in words.
    pub fn reason(self) -> &'static str {
        self.at(0).reason()
    }
}
