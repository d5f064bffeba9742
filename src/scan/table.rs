//! The grammar as a table, which takes less flash than its code would. The compiler derives it
//! from [`State::on`].

use super::grammar::{Move, State};
use super::syntax::Syntax;

/// What the bytes from `low` to `high` do.
#[derive(Clone, Copy)]
struct Rule {
    low: u8,
    high: u8,
    then: Move,
}

#[repr(C)]
struct Table<const RULES: usize> {
    /// Where the rules of each state start, and where the last ends.
    starts: [u8; State::ALL.len() + 1],
    objections: [Syntax; State::ALL.len()],
    rules: [Rule; RULES],
}

#[allow(clippy::indexing_slicing, reason = "only the compiler runs this")]
const RULES: usize = Table::<{ u8::MAX as usize }>::derive().starts[State::ALL.len()] as usize;

static TABLE: Table<RULES> = Table::derive();

#[allow(clippy::indexing_slicing, reason = "only the compiler runs this")]
impl<const RULES: usize> Table<RULES> {
    const fn derive() -> Self {
        let mut starts = [0; State::ALL.len() + 1];
        let mut rules = [Rule { low: 0, high: 0, then: Move::End }; RULES];
        let mut objections = [Syntax::Unfinished; State::ALL.len()];
        let (mut count, mut cell) = (0, 0);
        while cell < State::ALL.len() * 256 {
            let (row, byte) = (cell / 256, cell as u8);
            let state = State::ALL[row];
            if let Some(then) = state.on(byte) {
                if byte == 0 || !matches!(state.on(byte - 1), Some(last) if is_same(last, then)) {
                    rules[count] = Rule { low: byte, high: byte, then };
                    count += 1;
                }
                rules[count - 1].high = byte;
            }
            (starts[row + 1], objections[row]) = (count as u8, state.objection());
            cell += 1;
        }
        Self { starts, objections, rules }
    }
}

/// `==`, for the compiler. Only a move to a state is ever made by two bytes in a row.
const fn is_same(left: Move, right: Move) -> bool {
    matches!((left, right), (Move::To(left), Move::To(right)) if left as u8 == right as u8)
}

/// [`State::on`], from the table in a build for size.
#[inline]
pub(super) fn look_up(state: State, byte: u8) -> Option<Move> {
    if cfg!(feature = "small") { search(state, byte) } else { state.on(byte) }
}

#[inline(never)]
fn search(state: State, byte: u8) -> Option<Move> {
    let start = |row: usize| TABLE.starts.get(row).copied().map(usize::from);
    for index in start(state as usize)?..start(state as usize + 1)? {
        let rule = TABLE.rules.get(index)?;
        if rule.low <= byte && byte <= rule.high {
            return Some(rule.then);
        }
    }
    None
}

/// Why `byte` cannot stand here.
#[inline(always)]
pub(super) fn objection(state: State, byte: u8) -> Syntax {
    match TABLE.objections.get(state as usize) {
        Some(&syntax) if state != State::InString || byte >= 0x20 => syntax,
        _ => Syntax::ControlCharacter,
    }
}

#[test]
fn the_table_is_the_grammar() {
    for &state in State::ALL {
        for byte in 0..=u8::MAX {
            assert_eq!(search(state, byte), state.on(byte), "{state:?} {byte:#x}");
        }
        assert_eq!(objection(state, b'?'), state.objection(), "{state:?}");
    }
}

#[test]
fn no_two_rules_could_be_one() {
    let table = Table::<RULES>::derive();
    for row in table.starts.windows(2) {
        for pair in table.rules[row[0].into()..row[1].into()].windows(2) {
            assert!(pair[0].high + 1 < pair[1].low || pair[0].then != pair[1].then);
        }
    }
}
