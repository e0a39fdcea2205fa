//! A question, taken apart.

use super::analysis::{self, Kind, Token};
use super::language::Leaning;
use crate::entry::text;

/// Bounds the work for a pasted stack trace.
const MAX_QUESTION_WORDS: usize = 128;
const MAX_SYNONYM_WORDS: usize = 12;

/// Of a long paste, the identifiers in this many bytes at each end are looked up.
const PASTE_END_BYTES: usize = 32 << 10;

pub struct Query {
    pub(super) question: Phrase,
    pub(super) synonyms: Vec<Phrase>,
}

impl Query {
    pub fn new(question: &str, synonyms: &[String]) -> Self {
        Self {
            question: Phrase::new(question, MAX_QUESTION_WORDS),
            synonyms: synonyms
                .iter()
                .map(|synonym| Phrase::new(synonym, MAX_SYNONYM_WORDS))
                .collect(),
        }
    }
}

/// The question, or one synonym.
#[derive(Default)]
pub(super) struct Phrase {
    pub words: Vec<Word>,
    pub literals: Vec<Literal>,
    pub language: Leaning,
}

pub(super) struct Word {
    /// As the asker wrote it.
    pub written: String,
    pub normal: String,
    /// [`Kind::Stem`], or [`Kind::Identifier`] for what only matches whole.
    pub kind: Kind,
    pub term: String,
    pub grams: Vec<String>,
}

/// An identifier, code or slug. Whoever types one wants the entry that has exactly it.
pub(super) struct Literal {
    pub kind: Kind,
    pub term: String,
    /// The indices of the words that it consists of.
    pub words: Vec<usize>,
}

impl Literal {
    /// "Hardware/Software" and "2019" occur in prose, where they are words like any other.
    pub fn may_be_prose(&self) -> bool {
        let is_word = |part: &str| part.chars().all(|c| c.is_alphabetic() || c == '-');
        self.term.split_once('/').is_some_and(|(left, right)| is_word(left) && is_word(right))
            || self.term.parse::<u16>().is_ok_and(|year| (1000..2100).contains(&year))
    }
}

impl Phrase {
    fn new(text: &str, max_words: usize) -> Self {
        let phrase = Self::parse(text, max_words, false);
        // Where there is nothing else, a stop word is a name: `who`, `at`, `man`.
        if phrase.words.is_empty() { Self::parse(text, max_words, true) } else { phrase }
    }

    fn parse(text: &str, max_words: usize, keep_stop_words: bool) -> Self {
        let mut phrase = Self::default();
        let is_one_chunk = text.split_whitespace().nth(1).is_none();
        for chunk in text.split_whitespace() {
            let normal = analysis::normalise(chunk);
            let (mut members, mut identifiers) = (Vec::new(), Vec::new());
            analysis::tokens(&normal, &mut |token| {
                let (kind, word) = match token {
                    Token::Word(word) => (Kind::Stem, word),
                    Token::StopWord(word) if !keep_stop_words => return phrase.language.note(word),
                    Token::StopWord(word) | Token::Identifier(word) => (Kind::Identifier, word),
                };
                if phrase.words.len() >= max_words {
                    return;
                }
                let index = phrase.add_word(kind, word, analysis::as_written(chunk, &normal, word));
                members.push(index);
                if matches!(token, Token::Identifier(_)) {
                    identifiers.push(word.to_owned());
                } else if is_code(word) {
                    phrase.add_literal(kind, &phrase.words[index].term.clone(), &[index]);
                }
            });
            members.sort_unstable();
            members.dedup();
            for identifier in identifiers {
                phrase.add_literal(Kind::Identifier, &identifier, &members);
            }
            // Within a sentence, a plain word is a word even if an entry is named so.
            let slug = normal.trim_matches(|c: char| !c.is_alphanumeric() && c != '+' && c != '#');
            if is_one_chunk || slug.contains(['-', '_']) {
                phrase.add_literal(Kind::Slug, text::prefix(slug, 200), &members);
            }
        }
        phrase
    }

    fn add_word(&mut self, kind: Kind, word: &str, written: &str) -> usize {
        let term = if kind == Kind::Stem { analysis::stem(word) } else { word.to_owned() };
        self.words.iter().position(|known| known.kind == kind && known.term == term).unwrap_or_else(
            || {
                let mut grams = Vec::<String>::new();
                if kind == Kind::Stem {
                    analysis::grams(word, &mut String::new(), |gram| {
                        if !grams.iter().any(|known| known == gram) {
                            grams.push(gram.to_owned());
                        }
                    });
                }
                self.words.push(Word {
                    written: written.to_owned(),
                    normal: word.to_owned(),
                    kind,
                    term,
                    grams,
                });
                self.words.len() - 1
            },
        )
    }

    fn add_literal(&mut self, kind: Kind, term: &str, words: &[usize]) {
        if !words.is_empty()
            && !self.literals.iter().any(|known| known.kind == kind && known.term == term)
        {
            self.literals.push(Literal { kind, term: term.to_owned(), words: words.to_vec() });
        }
    }
}

/// `502`, `e0382`, `ora12154`.
fn is_code(word: &str) -> bool {
    word.len() >= 3 && word.bytes().any(|byte| byte.is_ascii_digit())
}

/// The distinct identifiers and error codes in a text, each as kind, term and word. Numbers,
/// versions and abbreviations are in every paste, and are left out.
pub(super) fn identifiers(text: &str) -> Vec<(Kind, String, String)> {
    let (head, rest) = text.split_at(text.floor_char_boundary(PASTE_END_BYTES));
    let tail = &rest[rest.floor_char_boundary(rest.len().saturating_sub(PASTE_END_BYTES))..];
    let (mut found, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    for end in [head, tail] {
        analysis::tokens(&analysis::normalise(end), &mut |token| {
            let letters = |word: &str| word.chars().filter(|c| c.is_alphabetic()).count();
            let (kind, word) = match token {
                Token::Identifier(word) if letters(word) >= 6 => (Kind::Identifier, word),
                Token::Word(word)
                    if word.len() >= 5
                        && is_code(word)
                        && word.starts_with(char::is_alphabetic) =>
                {
                    (Kind::Stem, word)
                }
                _ => return,
            };
            if seen.insert(word.to_owned()) {
                let term = if kind == Kind::Stem { analysis::stem(word) } else { word.to_owned() };
                found.push((kind, term, word.to_owned()));
            }
        });
    }
    found
}
