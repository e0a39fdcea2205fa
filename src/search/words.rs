//! Scores entries by their words: BM25 over stems and grams, with translations and corrected typos.

use super::analysis::{self, Kind};
use super::evidence::MatchKind;
use super::glossary;
use super::query::{Phrase, Word};
use super::typos::Vocabulary;
use super::view::{Postings, Shelf, View};
use crate::entry::ProjectId;
use crate::error::Result;

/// Above the usual 1.2, so that the higher counts of title and opening words are not flattened.
const K1: f32 = 2.0;
const B: f32 = 0.75;
/// No entry gets a larger share of a phrase's weight.
pub const MAX_SHARE: f32 = K1 + 1.0;

/// Of each gram of a word with [`USUAL_GRAMS`]; a stem has 1.
const GRAM_WEIGHT: f32 = 0.45;
const USUAL_GRAMS: f32 = 6.0;
/// A long word has many grams without saying that much more.
const GRAM_DAMPING: f32 = 0.3;
/// A translation or correction stands in for a stem and its grams, and is less certain than those.
const STAND_IN_WEIGHT: f32 = 2.0;

/// An identifier that more entries have than this points to none of them.
pub const RARE: usize = 3;

/// What a project's statistics say about one word of a phrase.
pub struct Weighed {
    /// What the word adds to an entry of usual length that has it once.
    pub weight: f32,
    /// Other stems that count for it.
    pub stand_ins: Vec<(String, MatchKind)>,
}

pub struct Scores {
    /// By slot: the score as a share of the phrase's weight. 1 is every word once.
    pub shares: Vec<f32>,
    /// By slot: the share of the phrase that the entry has as exact literals. Empty if none has any.
    pub exact: Vec<f32>,
    pub words: Vec<Weighed>,
}

pub struct Scorer<'a> {
    view: &'a View,
    vocabulary: &'a Vocabulary,
    project: ProjectId,
    shelf: &'a Shelf,
}

impl<'a> Scorer<'a> {
    pub fn new(view: &'a View, vocabulary: &'a Vocabulary, project: ProjectId) -> Self {
        Self { view, vocabulary, project, shelf: view.shelf(project) }
    }

    pub fn score(&self, phrase: &Phrase) -> Result<Scores> {
        let mut shares = vec![0.0; self.shelf.slots()];
        let mut postings = Postings::new();
        let words =
            phrase.words.iter().map(|word| self.score_word(word, &mut postings, &mut shares));
        let words = words.collect::<Result<Vec<_>>>()?;
        let per_weight =
            1.0 / words.iter().map(|word| word.weight).sum::<f32>().max(f32::MIN_POSITIVE);
        for share in &mut shares {
            *share *= per_weight;
        }

        let mut exact = Vec::new();
        for literal in &phrase.literals {
            self.find(literal.kind, &literal.term, &mut postings)?;
            let mut share =
                per_weight * literal.words.iter().map(|&index| words[index].weight).sum::<f32>();
            // Within a longer question it takes a literal that few entries have, and a number must
            // also be much of what is asked.
            if literal.words.len() < words.len() {
                if literal.may_be_prose() {
                    continue;
                }
                share *= (RARE as f32 / postings.len() as f32).min(1.0);
                share *= if literal.kind == Kind::Stem { share } else { 1.0 };
            }
            for &(slot, _) in &postings {
                exact.resize(shares.len(), 0.0);
                exact[slot as usize] += share;
            }
        }
        Ok(Scores { shares, exact, words })
    }

    fn score_word(
        &self,
        word: &Word,
        postings: &mut Postings,
        scores: &mut [f32],
    ) -> Result<Weighed> {
        self.find(word.kind, &word.term, postings)?;
        let mut weight = self.rarity(postings.len());
        self.add(postings, Kind::Stem, weight, scores);
        let stand_ins = self.score_stand_ins(word, postings, scores)?;

        let per_gram =
            GRAM_WEIGHT * (USUAL_GRAMS / word.grams.len().max(1) as f32).powf(GRAM_DAMPING);
        for gram in &word.grams {
            self.find(Kind::Gram, gram, postings)?;
            let gram_weight = per_gram * self.rarity(postings.len());
            self.add(postings, Kind::Gram, gram_weight, scores);
            weight += gram_weight;
        }
        Ok(Weighed { weight, stand_ins })
    }

    /// Scores the entries that lack the word itself, as if all its stand-ins were one term.
    fn score_stand_ins(
        &self,
        word: &Word,
        holders: &Postings,
        scores: &mut [f32],
    ) -> Result<Vec<(String, MatchKind)>> {
        let mut stand_ins: Vec<_> = match glossary::translations(&word.term) {
            _ if word.kind != Kind::Stem => return Ok(Vec::new()),
            [] if holders.is_empty() => {
                let corrections =
                    self.vocabulary.corrections(self.project, &analysis::spell_out(&word.normal));
                corrections.iter().map(|meant| (analysis::stem(meant), MatchKind::Typo)).collect()
            }
            translations => {
                translations.iter().map(|stem| (stem.clone(), MatchKind::Translation)).collect()
            }
        };
        stand_ins.sort();
        stand_ins.dedup();

        let (mut all, mut postings) = (Postings::new(), Postings::new());
        for (stem, _) in &stand_ins {
            self.find(Kind::Stem, stem, &mut postings)?;
            all.extend(
                postings
                    .iter()
                    .filter(|(slot, _)| holders.binary_search_by_key(slot, |held| held.0).is_err()),
            );
        }
        all.sort_by_key(|&(slot, _)| slot);
        all.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            kept.1 += if is_same { later.1 } else { 0 };
            is_same
        });
        self.add(
            &all,
            Kind::Stem,
            STAND_IN_WEIGHT * self.rarity(holders.len() + all.len()),
            scores,
        );
        Ok(stand_ins)
    }

    fn find(&self, kind: Kind, term: &str, postings: &mut Postings) -> Result<()> {
        self.view.postings((self.project, kind, term), usize::MAX, postings)
    }

    /// The inverse document frequency.
    fn rarity(&self, holders: usize) -> f32 {
        let (documents, holders) = (self.shelf.documents as f32, holders as f32);
        (1.0 + (documents - holders + 0.5) / (holders + 0.5)).ln()
    }

    fn add(&self, postings: &Postings, kind: Kind, weight: f32, scores: &mut [f32]) {
        let lengths = if kind == Kind::Gram { &self.shelf.grams } else { &self.shelf.stems };
        let per_length = K1 * B * self.shelf.documents as f32 / lengths.total.max(1) as f32;
        for &(slot, count) in postings {
            let (slot, count) = (slot as usize, count as f32);
            if let (Some(score), Some(length)) = (scores.get_mut(slot), lengths.by_slot.get(slot)) {
                *score +=
                    weight * count * (K1 + 1.0) / (count + K1 * (1.0 - B) + per_length * length);
            }
        }
    }
}
