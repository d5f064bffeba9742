//! The grammar of JSON and of UTF-8 (table 3-7 of the Unicode standard), a byte at a time.

use super::syntax::Syntax;

macro_rules! states {
    ($($(#[$doc:meta])* $state:ident),+ $(,)?) => {
        /// What the next byte must be.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum State {
            $($(#[$doc])* $state),+
        }

        impl State {
            pub(super) const ALL: &[Self] = &[$(Self::$state),+];
        }
    };
}

states! {
    // Between tokens. The first is `Value`, where a byte-order mark may also stand.
    LineStart, Value, ValueOrClose, Key, KeyOrClose, Colon, AfterValue,
    // In a number, by the part last seen. It can end after the first four.
    Zero, Integer, Fraction, Exponent, Minus, Point, E, ExponentSign,
    // In a literal or a byte-order mark, by what is still to come.
    Rue, Ue, Alse, Lse, Se, LastE, Ull, Ll, LastL, Bbbf, Bf,
    // In a key or a string, between two characters.
    InString,
    // In an escape.
    Escape, FourDigits, ThreeDigits, TwoDigits, OneDigit,
    // In a character. Four first bytes narrow the range of the second.
    AfterE0, AfterEd, AfterF0, AfterF4, ThreeBytes, TwoBytes, OneByte,
}

/// What a byte does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Move {
    To(State),
    Open,
    Close,
    Comma,
    /// It is the last of a key, a string or a literal.
    End,
}

impl State {
    /// What `byte` does here, unless it is white space, ends a number, or cannot stand here.
    pub(super) const fn on(self, byte: u8) -> Option<Move> {
        use State::*;
        Some(Move::To(match (self, byte) {
            (ValueOrClose, b']') | (KeyOrClose, b'}') => return Some(Move::Close),
            (AfterValue, b']' | b'}') => return Some(Move::Close),
            (AfterValue, b',') => return Some(Move::Comma),
            (Value | ValueOrClose, b'[' | b'{') => return Some(Move::Open),
            (Value | ValueOrClose | Key | KeyOrClose, b'"') => InString,
            (Value | ValueOrClose, b't') => Rue,
            (Value | ValueOrClose, b'f') => Alse,
            (Value | ValueOrClose, b'n') => Ull,
            (Colon, b':') | (Bf, 0xBF) => Value,
            (LineStart, 0xEF) => Bbbf,
            (Bbbf, 0xBB) => Bf,

            (Rue, b'r') => Ue,
            (Alse, b'a') => Lse,
            (Lse, b'l') => Se,
            (Ue, b'u') | (Se, b's') => LastE,
            (Ull, b'u') => Ll,
            (Ll, b'l') => LastL,
            (LastE, b'e') | (LastL, b'l') | (InString, b'"') => return Some(Move::End),

            (InString, b'\\') => Escape,
            (InString, 0x20..=0x7F) => InString,
            (Escape, b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => InString,
            (Escape, b'u') => FourDigits,
            (FourDigits, _) if byte.is_ascii_hexdigit() => ThreeDigits,
            (ThreeDigits, _) if byte.is_ascii_hexdigit() => TwoDigits,
            (TwoDigits, _) if byte.is_ascii_hexdigit() => OneDigit,
            (OneDigit, _) if byte.is_ascii_hexdigit() => InString,

            (InString, 0xE0) => AfterE0,
            (InString, 0xED) => AfterEd,
            (InString, 0xF0) => AfterF0,
            (InString, 0xF4) => AfterF4,
            (InString, 0xF1..=0xF3) => ThreeBytes,
            (InString, 0xE1..=0xEF) | (ThreeBytes, 0x80..=0xBF) => TwoBytes,
            (AfterF0, 0x90..=0xBF) | (AfterF4, 0x80..=0x8F) => TwoBytes,
            (InString, 0xC2..=0xDF) | (TwoBytes, 0x80..=0xBF) => OneByte,
            (AfterE0, 0xA0..=0xBF) | (AfterEd, 0x80..=0x9F) => OneByte,
            (OneByte, 0x80..=0xBF) => InString,

            _ => match self.in_number(byte) {
                Some(next) => next,
                None => return None,
            },
        }))
    }

    /// The state after `byte`, if it starts or continues a number.
    #[inline(always)]
    pub(super) const fn in_number(self, byte: u8) -> Option<Self> {
        use State::*;
        Some(match (self, byte) {
            (Value | ValueOrClose, b'-') => Minus,
            (Value | ValueOrClose | Minus, b'0') => Zero,
            (Value | ValueOrClose | Minus | Integer, b'0'..=b'9') => Integer,
            (Zero | Integer, b'.') => Point,
            (Point | Fraction, b'0'..=b'9') => Fraction,
            (Zero | Integer | Fraction, b'e' | b'E') => E,
            (E, b'+' | b'-') => ExponentSign,
            (E | ExponentSign | Exponent, b'0'..=b'9') => Exponent,
            _ => return None,
        })
    }

    #[inline(always)]
    pub(super) fn can_end_number(self) -> bool {
        matches!(self, Self::Zero | Self::Integer | Self::Fraction | Self::Exponent)
    }

    /// Why a byte cannot stand here, unless it is a control character in a string.
    pub(super) const fn objection(self) -> Syntax {
        use State::*;
        match self {
            Key | KeyOrClose => Syntax::ExpectedKey,
            Colon => Syntax::ExpectedColon,
            AfterValue => Syntax::ExpectedComma,
            Zero | Integer | Fraction | Exponent => Syntax::InvalidNumber,
            Minus | Point | E | ExponentSign => Syntax::InvalidNumber,
            Escape | FourDigits | ThreeDigits | TwoDigits | OneDigit => Syntax::InvalidEscape,
            InString | AfterE0 | AfterEd | AfterF0 | AfterF4 => Syntax::InvalidUtf8,
            ThreeBytes | TwoBytes | OneByte => Syntax::InvalidUtf8,
            _ => Syntax::ExpectedValue,
        }
    }
}
