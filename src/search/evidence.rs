//! Reads a hit to see where and how it has the words of a phrase. The snippet, the confidence and
//! the explanation all rest on this one pass.

use rustc_hash::FxHashMap;

use super::analysis::{self, Kind, Token};
use super::language::Leaning;
use super::query::Phrase;
use super::words::Weighed;
use crate::entry::text;

/// How a word was found, the most certain way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MatchKind {
    Exact,
    /// Another inflection or spelling.
    Form,
    Translation,
    Typo,
    /// Many letters in common, as with a compound and its part.
    Part,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MatchedWord {
    pub asked: String,
    /// As the entry writes it.
    pub found: String,
    pub kind: MatchKind,
}

/// How the entry has one word of the phrase.
#[derive(Clone, Debug)]
pub struct Found {
    pub written: String,
    pub kind: MatchKind,
    /// 1 for the word itself.
    pub strength: f32,
}

/// One place in the content that has a word of the phrase.
#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub at: usize,
    pub word: usize,
    pub strength: f32,
}

#[derive(Debug, Default)]
pub struct Evidence {
    /// By word of the phrase.
    pub found: Vec<Option<Found>>,
    /// In the order of the content.
    pub occurrences: Vec<Occurrence>,
    /// The content's words, without stop words.
    pub length: usize,
    pub language: Leaning,
}

const STAND_IN_STRENGTH: f32 = 0.8;

/// A phrase, arranged for looking up the words of a text in it.
pub struct Matcher<'a> {
    phrase: &'a Phrase,
    terms: FxHashMap<(Kind, &'a str), Vec<(usize, MatchKind)>>,
    /// Each with the word that has it, and its bit among that word's grams.
    grams: FxHashMap<&'a str, Vec<(usize, u64)>>,
    /// Stemming is the costly step, and a word that starts otherwise cannot have one of the stems.
    openings: Vec<String>,
}

impl<'a> Matcher<'a> {
    pub fn new(phrase: &'a Phrase, weighed: &'a [Weighed]) -> Self {
        let mut matcher = Self {
            phrase,
            terms: FxHashMap::default(),
            grams: FxHashMap::default(),
            openings: Vec::new(),
        };
        for (index, (word, weighed)) in phrase.words.iter().zip(weighed).enumerate() {
            let stand_ins = weighed.stand_ins.iter().map(|(stem, kind)| (stem, *kind));
            for (term, kind) in [(&word.term, MatchKind::Form)].into_iter().chain(stand_ins) {
                matcher.terms.entry((word.kind, term)).or_default().push((index, kind));
                matcher.openings.extend((word.kind == Kind::Stem).then(|| opening(term)));
            }
            for (bit, gram) in (0..u64::BITS).zip(&word.grams) {
                matcher.grams.entry(gram).or_default().push((index, 1 << bit));
            }
        }
        matcher
    }

    fn may_have_a_stem(&self, word: &str, scratch: &mut String) -> bool {
        let first = word.bytes().next().filter(|&byte| byte.is_ascii() && byte != b'y');
        let mut openings = (self.openings.iter())
            .filter(|opening| first.is_none() || opening.bytes().next() == first)
            .peekable();
        openings.peek().is_some() && {
            level(word, scratch);
            openings.any(|opening| scratch.starts_with(opening))
        }
    }

    /// `names` are the title, the tags and the slug.
    pub fn read(&self, names: &[&str], content: &str) -> Evidence {
        let words = self.phrase.words.len();
        let mut reading = Reading {
            matcher: self,
            evidence: Evidence { found: vec![None; words], ..Evidence::default() },
            seen_grams: vec![0; words],
            closest: vec![(0, String::new()); words],
            shared: Vec::new(),
            scratch: String::new(),
        };
        for name in names {
            reading.text(name, false);
        }
        reading.text(content, true);
        reading.finish()
    }
}

/// How every word with this stem begins, in the spelling of [`level`]. Stemming cuts a word's end,
/// and changes at most the last two letters of what it leaves.
fn opening(stem: &str) -> String {
    let mut opening = String::new();
    level(stem, &mut opening);
    let letters = opening.chars().count().saturating_sub(2).max(2);
    text::prefix(&opening, letters).to_owned()
}

/// Replaces `levelled` by `word` without the differences that stemming makes in its middle.
fn level(word: &str, levelled: &mut String) {
    levelled.clear();
    analysis::fold(word, |letter| match letter {
        'y' => levelled.push('i'),
        // It has lost its accent, and a second folding would drop it: "Québec".
        'e' if levelled.ends_with(['a', 'o', 'u']) => {}
        _ => levelled.push(letter),
    });
}

struct Reading<'a> {
    matcher: &'a Matcher<'a>,
    evidence: Evidence,
    /// By word of the phrase: which of its grams occur anywhere. A compound may be found in pieces.
    seen_grams: Vec<u64>,
    /// By word of the phrase: the word of the entry that has the most of its grams, and how many.
    closest: Vec<(u32, String)>,
    /// The grams that the current word shares with words of the phrase.
    shared: Vec<(usize, u64)>,
    scratch: String,
}

impl Reading<'_> {
    fn text(&mut self, text: &str, is_content: bool) {
        let mut normal = String::new();
        for chunk in text.split_whitespace() {
            analysis::normalise_into(chunk, &mut normal);
            analysis::tokens(&normal, &mut |token| {
                let (Token::Word(word) | Token::StopWord(word) | Token::Identifier(word)) = token;
                let place = || {
                    let written = analysis::as_written(chunk, &normal, word);
                    (written, is_content.then(|| written.as_ptr().addr() - text.as_ptr().addr()))
                };
                match token {
                    Token::Word(_) => {
                        self.evidence.length += usize::from(is_content);
                        self.word(word, place);
                    }
                    Token::StopWord(_) | Token::Identifier(_) => {
                        self.evidence.language.note(word);
                        self.term(Kind::Identifier, word, word, place);
                    }
                }
            });
        }
    }

    fn word<'t>(&mut self, word: &str, place: impl Fn() -> (&'t str, Option<usize>) + Copy) {
        if self.matcher.may_have_a_stem(word, &mut self.scratch) {
            self.term(Kind::Stem, &analysis::stem(word), word, place);
        }
        self.shared.clear();
        analysis::grams(word, &mut self.scratch, |gram| {
            for &(index, bit) in self.matcher.grams.get(gram).into_iter().flatten() {
                match self.shared.iter_mut().find(|(known, _)| *known == index) {
                    Some((_, bits)) => *bits |= bit,
                    None => self.shared.push((index, bit)),
                }
            }
        });
        for &(index, bits) in &self.shared {
            // One gram alone is chance.
            let grams = self.matcher.phrase.words[index].grams.len();
            if bits.count_ones() < 2 {
                continue;
            }
            self.seen_grams[index] |= bits;
            if bits.count_ones() > self.closest[index].0 {
                self.closest[index] = (bits.count_ones(), place().0.to_owned());
            }
            if let (Some(strength), Some(at)) = (part_strength(bits, grams), place().1) {
                self.evidence.occurrences.push(Occurrence { at, word: index, strength });
            }
        }
    }

    fn term<'t>(
        &mut self,
        kind: Kind,
        term: &str,
        word: &str,
        place: impl Fn() -> (&'t str, Option<usize>),
    ) {
        for &(index, kind) in self.matcher.terms.get(&(kind, term)).into_iter().flatten() {
            let kind = if word == self.matcher.phrase.words[index].normal {
                MatchKind::Exact
            } else {
                kind
            };
            let strength = if kind <= MatchKind::Form { 1.0 } else { STAND_IN_STRENGTH };
            let (written, at) = place();
            self.evidence.occurrences.extend(at.map(|at| Occurrence { at, word: index, strength }));
            let found = &mut self.evidence.found[index];
            if found.as_ref().is_none_or(|found| kind < found.kind) {
                *found = Some(Found { written: written.to_owned(), kind, strength });
            }
        }
    }

    fn finish(mut self) -> Evidence {
        for (index, (_, written)) in self.closest.into_iter().enumerate() {
            let strength =
                part_strength(self.seen_grams[index], self.matcher.phrase.words[index].grams.len());
            let found = &mut self.evidence.found[index];
            *found = found.take().or(strength.map(|strength| Found {
                written,
                kind: MatchKind::Part,
                strength,
            }));
        }
        self.evidence.occurrences.sort_by_key(|occurrence| occurrence.at);
        self.evidence
    }
}

/// How much it says that these of a word's grams are there; `None` for a few shared letters.
fn part_strength(bits: u64, grams: usize) -> Option<f32> {
    let count = bits.count_ones() as usize;
    let coverage = count as f32 / grams.max(1) as f32;
    // The first and the last gram mark the word's ends, which it loses inside a compound.
    let is_inside = grams >= 4 && (bits >> 1).trailing_ones() as usize >= grams - 2;
    let is_part = coverage >= 0.6 || (count >= 3 && coverage >= 0.3) || is_inside;
    is_part.then(|| STAND_IN_STRENGTH * ((coverage - 0.25) * 2.0).min(1.0))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::entry::seeded())]

        #[test]
        fn a_word_opens_like_its_stem(
            root in "[b-df-hk-np-t]([a-zäöüßèñ]|[aou][éë]){2,8}",
            ending in "|e?s|ie[sd]|y|ingly|ed|bility|ational|izations|ivity|encies|innen|nisse|ungen|erns|ste|lichkeit",
        ) {
            let (word, mut levelled) = (root + &ending, String::new());
            level(&word, &mut levelled);
            prop_assert!(levelled.starts_with(&opening(&analysis::stem(&word))));
        }
    }
}
