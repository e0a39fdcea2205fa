//! Scores entries by a query's weighted terms, with BM25.

use std::borrow::Cow;

use super::WordScore;
use super::words::{Holders, Term, WeightedQuery};
use crate::error::Result;
use crate::search::index::corpus::{Corpus, Selection};
use crate::search::index::view::Slot;
use crate::search::text::analysis::Kind;

/// Above the usual 1.2, so that the higher counts of title and opening words are not flattened.
const K1: f32 = 2.0;
const B: f32 = 0.75;
/// No entry gets a larger share of a query's weight.
pub(super) const MAX_SHARE: f32 = K1 + 1.0;

/// By slot, or by place in a selection.
pub(super) struct Scores {
    /// The score as a share of the query's weight. 1 is every word once.
    shares: Vec<f32>,
    /// The same for the question alone; `None` if no synonym adds a word.
    question_shares: Option<Vec<f32>>,
    /// The share of the question that the entry has as exact literals. Empty if none has any.
    exact: Vec<f32>,
}

impl Scores {
    pub fn of_all<'q>(corpus: &Corpus, query: &'q WeightedQuery) -> Result<Self> {
        let postings = |holders: &'q Holders| match holders {
            Holders::Read(postings) => Ok(Cow::from(postings)),
            Holders::Unread(term, _) => corpus.read(term, usize::MAX).map(Cow::from),
        };
        Self::new(corpus, query, corpus.slots, postings, |slot| Some(slot as usize))
    }

    pub fn of_selection(
        corpus: &Corpus,
        query: &WeightedQuery,
        selection: &Selection,
    ) -> Result<Self> {
        let slots = &selection.slots;
        let postings = |holders: &Holders| match holders {
            Holders::Read(postings) => {
                let find = |slot| postings.binary_search_by_key(slot, |&(slot, _)| slot).ok();
                Ok(slots.iter().filter_map(find).map(|at| postings[at]).collect())
            }
            Holders::Unread(term, _) => corpus.read_selected(term, selection).map(Cow::from),
        };
        Self::new(corpus, query, slots.len(), postings, |slot| slots.binary_search(&slot).ok())
    }

    fn new<'q>(
        corpus: &Corpus,
        query: &'q WeightedQuery,
        places: usize,
        postings: impl Fn(&'q Holders) -> Result<Cow<'q, [(Slot, u32)]>>,
        place: impl Fn(Slot) -> Option<usize>,
    ) -> Result<Self> {
        let (mut shares, mut question_shares) = (vec![0.0; places], None);
        for (index, term) in query.terms.iter().enumerate() {
            if index == query.question_terms {
                question_shares =
                    Some(shares.iter().map(|share| share / query.question_part).collect());
            }
            score_term(corpus, term, &postings(&term.holders)?, |slot, score| {
                if let Some(share) = place(slot).and_then(|at| shares.get_mut(at)) {
                    *share += score;
                }
            });
        }
        let mut exact = vec![0.0; if query.literals.is_empty() { 0 } else { places }];
        for (holders, share) in &query.literals {
            holders.iter().filter_map(|&(slot, _)| place(slot)).for_each(|at| exact[at] += share);
        }
        Ok(Self { shares, question_shares, exact })
    }

    /// The first place from `start` on with at least this [total](WordScore::total).
    pub fn next_reaching(&self, start: usize, total: f32) -> Option<usize> {
        if self.exact.is_empty() {
            return Some(start + self.shares[start..].iter().position(|&share| share >= total)?);
        }
        (start..self.shares.len()).find(|&place| self.at(place).total() >= total)
    }

    pub fn at(&self, place: usize) -> WordScore {
        WordScore {
            share: self.shares[place],
            question_share: self.question_shares.as_ref().unwrap_or(&self.shares)[place],
            exact: self.exact.get(place).copied().unwrap_or(0.0),
        }
    }
}

/// Calls `add` with what the term adds to the score of each of these holders.
pub(super) fn score_term(
    corpus: &Corpus,
    term: &Term,
    postings: &[(Slot, u32)],
    mut add: impl FnMut(Slot, f32),
) {
    let is_gram = term.kind == Kind::Gram;
    let total = if is_gram { corpus.grams } else { corpus.stems };
    let (per_length, most) =
        (K1 * B * corpus.live as f32 / total.max(1) as f32, term.weight * MAX_SHARE);
    for (part, postings) in corpus.split(postings) {
        let lengths = if is_gram { &part.documents.grams } else { &part.documents.stems };
        for &(slot, count) in postings {
            if let Some(length) = lengths.by_slot.get((slot - part.first) as usize) {
                let count = count as f32;
                add(slot, most * count / (count + K1 * (1.0 - B) + per_length * length));
            }
        }
    }
}
