//! A peer's text, as `repr` and error messages show it.

/// The start of a peer's text, fit for a terminal.
pub fn abridged(text: &str) -> String {
    let mut characters = text.chars();
    let mut start = String::new();
    for character in characters.by_ref().take(72) {
        match character {
            '"' | '\'' | '\\' => start.push(character),
            _ => start.extend(character.escape_debug()),
        }
    }
    start + if characters.next().is_some() { "..." } else { "" }
}
