//! Reads an input as steps for a state machine.

use arbitrary::Unstructured;

/// A step that begins as JSON does is a line from the peer, up to its line feed. So a transcript
/// is a script too, and a fuzzer's dictionary and its changes to text work on it.
pub enum Step<'a> {
    Line(&'a [u8]),
    /// The number of an operation, which reads what else it needs from the script.
    Operation(u8),
}

pub struct Script<'a>(pub Unstructured<'a>);

impl<'a> Script<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Self(Unstructured::new(input))
    }

    pub fn step(&mut self) -> Option<Step<'a>> {
        let rest = self.0.peek_bytes(self.0.len())?;
        Some(match rest.first()? {
            b'{' | b'[' => {
                let line = rest.split_inclusive(|&byte| byte == b'\n').next()?;
                Step::Line(self.0.bytes(line.len()).ok()?)
            }
            _ => Step::Operation(self.byte()),
        })
    }

    pub fn byte(&mut self) -> u8 {
        self.0.arbitrary().unwrap()
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.0.choose(choices).ok().cloned()
    }
}
