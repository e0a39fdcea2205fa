//! Finds the words of a query in a text.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::why::MatchKind;
use crate::entry::text;
use crate::search::Query;
use crate::search::rank::words::WordStatistics;
use crate::search::text::analysis::{self, Kind, Token};

/// A word of a text that is, or resembles, a word of the query.
#[derive(Clone, Copy)]
pub(super) struct Match<'a> {
    /// The query's word, by index.
    pub word: usize,
    pub kind: MatchKind,
    /// For [`MatchKind::Part`], a bit for each gram of the query's word that it has.
    pub grams: u64,
    pub written: &'a str,
}

pub(super) struct Matcher<'a> {
    terms: Terms<'a>,
    /// Most runs between spaces have been seen before, and analysing one is the costly step. Each
    /// has its number of words and its matches.
    seen: FxHashMap<&'a str, (usize, Range<usize>)>,
    /// Of the runs in `seen`.
    matches: Vec<Match<'a>>,
    normal: String,
    scratch: String,
}

impl<'a> Matcher<'a> {
    /// It will read about `bytes` of text.
    pub fn new(query: &'a Query, statistics: &'a [WordStatistics], bytes: usize) -> Self {
        Self {
            terms: Terms::new(query, statistics),
            seen: FxHashMap::with_capacity_and_hasher((bytes / 7).min(8_192), Default::default()),
            matches: Vec::new(),
            normal: String::new(),
            scratch: String::new(),
        }
    }

    /// Returns how many words the text has, without stop words.
    pub fn read(&mut self, text: &'a str, mut emit: impl FnMut(Match<'a>)) -> usize {
        let Self { terms, seen, matches, normal, scratch } = self;
        let mut words = 0;
        for chunk in text.split_ascii_whitespace() {
            let (own, found) = seen.entry(chunk).or_insert_with(|| {
                let first = matches.len();
                analysis::normalise_into(chunk, normal);
                (terms.find(chunk, normal, scratch, matches), first..matches.len())
            });
            words += *own;
            matches[found.clone()].iter().copied().for_each(&mut emit);
        }
        words
    }
}

/// A query, arranged for looking up the words of a text in it.
struct Terms<'a> {
    query: &'a Query,
    whole: FxHashMap<(Kind, &'a str), Vec<(usize, MatchKind)>>,
    /// Each with the word that has it, and its bit among that word's grams.
    grams: FxHashMap<&'a str, Vec<(usize, u64)>>,
    /// By [`gram_hash`]: whether it may be in `grams`. Few of a text's are, and this is quicker.
    may_be_gram: [bool; 1 << GRAM_HASH_BITS],
    /// Stemming is slow, and a word that starts otherwise cannot have one of the stems.
    openings: Vec<String>,
}

impl<'a> Terms<'a> {
    fn new(query: &'a Query, statistics: &'a [WordStatistics]) -> Self {
        let mut terms = Self {
            query,
            whole: FxHashMap::default(),
            grams: FxHashMap::default(),
            may_be_gram: [false; _],
            openings: Vec::new(),
        };
        for (index, (word, statistics)) in query.words.iter().zip(statistics).enumerate() {
            let stand_ins = statistics.stand_ins.iter().map(|(stem, kind)| (stem, *kind));
            for (term, kind) in [(&word.term, MatchKind::Form)].into_iter().chain(stand_ins) {
                terms.whole.entry((word.kind, term)).or_default().push((index, kind));
                terms.openings.extend((word.kind == Kind::Stem).then(|| opening(term)));
            }
            for (bit, gram) in (0..u64::BITS).zip(&word.grams) {
                terms.may_be_gram[gram_hash(gram)] = true;
                terms.grams.entry(gram).or_default().push((index, 1 << bit));
            }
        }
        terms
    }

    /// Adds the matches of `chunk`, whose normalised form is `normal`, and counts its words.
    fn find(
        &self,
        chunk: &'a str,
        normal: &str,
        scratch: &mut String,
        matches: &mut Vec<Match<'a>>,
    ) -> usize {
        let (mut words, mut shared) = (0, Vec::<(usize, u64)>::new());
        analysis::tokens(normal, &mut |token| {
            let (Token::Word(own) | Token::StopWord(own) | Token::Identifier(own)) = token;
            let mut add = |word, kind, grams| {
                let written = analysis::as_written(chunk, normal, own);
                matches.push(Match { word, kind, grams, written });
            };
            let mut add_whole = |kind, term: &str| {
                for &(word, kind) in self.whole.get(&(kind, term)).into_iter().flatten() {
                    add(
                        word,
                        if own == self.query.words[word].normal { MatchKind::Exact } else { kind },
                        0,
                    );
                }
            };
            if !matches!(token, Token::Word(_)) {
                return add_whole(Kind::Identifier, own);
            }
            words += 1;
            if self.may_have_a_stem(own, scratch) {
                add_whole(Kind::Stem, &analysis::stem(own));
            }
            analysis::grams(own, scratch, |gram| {
                if !self.may_be_gram[gram_hash(gram)] {
                    return;
                }
                for &(word, bit) in self.grams.get(gram).into_iter().flatten() {
                    match shared.iter_mut().find(|(known, _)| *known == word) {
                        Some((_, bits)) => *bits |= bit,
                        None => shared.push((word, bit)),
                    }
                }
            });
            // One gram alone is chance.
            for (word, bits) in shared.drain(..).filter(|(_, bits)| bits.count_ones() >= 2) {
                add(word, MatchKind::Part, bits);
            }
        });
        words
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
}

const GRAM_HASH_BITS: u32 = 11;

fn gram_hash(gram: &str) -> usize {
    let end = gram.as_bytes().last_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
    (end.wrapping_mul(0x9e37_79b9) >> (u32::BITS - GRAM_HASH_BITS)) as usize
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
