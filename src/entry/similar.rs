//! When two titles name the same topic.

use super::text;

const FILLERS: &[&str] = &[
    "a", "an", "and", "bei", "das", "dem", "den", "der", "des", "die", "do", "ein", "eine", "for",
    "fuer", "how", "im", "in", "is", "ist", "man", "mit", "of", "on", "our", "the", "to", "und",
    "unser", "unsere", "von", "we", "what", "wie", "wir", "with", "zu", "zum", "zur",
];

/// A title's words, each as it was written and in the form that is compared.
fn words(title: &str) -> Vec<(String, String)> {
    let key = text::title_key(title);
    let written = key.split(|c: char| !c.is_alphanumeric() && c != '+' && c != '#');
    written
        .filter_map(|word| {
            let plain =
                word.replace('ä', "ae").replace('ö', "oe").replace('ü', "ue").replace('ß', "ss");
            (!plain.is_empty() && !FILLERS.contains(&plain.as_str()))
                .then(|| (word.to_owned(), plain))
        })
        .collect()
}

fn singular(word: &str) -> &str {
    let short = word.trim_end_matches(['s', 'e', 'n']);
    if short.len() >= 3 { short } else { word }
}

fn joined(words: &[(String, String)]) -> String {
    singular(&words.iter().map(|(_, plain)| plain.as_str()).collect::<String>()).to_owned()
}

/// What a title is filed under. Similar titles share at least one key.
pub fn keys(title: &str) -> Vec<String> {
    let words = words(title);
    let mut keys: Vec<String> = words.iter().map(|(_, plain)| singular(plain).to_owned()).collect();
    keys.extend((!words.is_empty()).then(|| joined(&words)));
    keys.sort();
    keys.dedup();
    keys
}

/// The words of `title` that `other` has too.
pub fn shared_words(title: &str, other: &str) -> Vec<String> {
    let (own, other) = (words(title), words(other));
    let same_compound = joined(&own) == joined(&other);
    let is_shared =
        |plain: &str| same_compound || other.iter().any(|(_, o)| singular(o) == singular(plain));
    own.into_iter().filter(|(_, plain)| is_shared(plain)).map(|(written, _)| written).collect()
}

/// The shared words, if they make up nearly all of both titles.
pub fn matched_words(title: &str, other: &str) -> Option<Vec<String>> {
    let shared = shared_words(title, other);
    let dice = (shared.len() + shared_words(other, title).len()) as f32
        / (words(title).len() + words(other).len()).max(1) as f32;
    (dice >= 0.8).then_some(shared)
}
