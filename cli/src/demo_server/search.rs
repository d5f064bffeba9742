//! Ranks documents by keyword: a word counts for more the rarer it is, and less each time it is
//! repeated.

use super::documents::{DOCUMENTS, Document};

/// Words of a question that say nothing about its subject.
const FILLERS: &[&str] = &[
    "a", "an", "and", "any", "are", "at", "be", "by", "can", "do", "for", "have", "how", "i", "in",
    "is", "it", "may", "me", "my", "of", "on", "or", "the", "there", "to", "we", "what", "when",
    "where", "with", "you", "your",
];

pub struct Hit {
    pub document: &'static Document,
    pub score: f64,
    /// The sentence that matches best.
    pub passage: &'static str,
}

/// The documents that have any word of `query`, best first.
pub fn search(query: &str) -> Vec<Hit> {
    let mut wanted: Vec<String> = keywords(query).collect();
    wanted.sort();
    wanted.dedup();
    let weighted: Vec<(String, f64)> =
        wanted.into_iter().map(|word| (word.clone(), rarity(&word))).collect();
    let score = |text: &str| -> f64 {
        let count = |word| keywords(text).filter(|it| it == word).count() as f64;
        weighted.iter().map(|(word, rarity)| rarity * count(word).sqrt()).sum()
    };
    let mut hits: Vec<Hit> = DOCUMENTS
        .iter()
        .map(|document| {
            let sentences = document.text.split_inclusive(". ").map(str::trim);
            let passage = sentences.min_by(|left, right| score(right).total_cmp(&score(left)));
            let score = score(document.title) + score(document.text);
            Hit { document, score, passage: passage.unwrap_or_default() }
        })
        .filter(|hit| hit.score > 0.0)
        .collect();
    hits.sort_by(|left, right| right.score.total_cmp(&left.score));
    hits
}

/// The words that matter, in lower case, without hyphens or a plural's "s".
fn keywords(text: &str) -> impl Iterator<Item = String> {
    text.split(|character: char| !character.is_alphanumeric() && character != '-')
        .map(|word| word.to_lowercase().replace('-', ""))
        .filter(|word| !word.is_empty() && !FILLERS.contains(&word.as_str()))
        .map(|word| {
            word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&word).to_owned()
        })
}

fn rarity(word: &str) -> f64 {
    let has_word =
        |it: &&Document| keywords(it.title).chain(keywords(it.text)).any(|it| it == word);
    (1.0 + DOCUMENTS.len() as f64 / DOCUMENTS.iter().filter(has_word).count().max(1) as f64).ln()
}

#[cfg(test)]
mod tests {
    use super::search;

    #[test]
    fn the_document_on_the_subject_ranks_first() {
        for (query, name) in [
            ("can I bring a dog", "pets"),
            ("DOGS?", "pets"),
            ("wifi password", "wifi"),
            ("when are you open", "hours"),
            ("is there a vegan lunch", "menu"),
        ] {
            assert_eq!(search(query)[0].document.name, name, "{query}");
        }
    }

    #[test]
    fn a_query_with_no_known_word_finds_nothing() {
        assert!(search("can I").is_empty());
        assert!(search("zeppelin").is_empty());
    }
}
