//! Scoring: BM25 over stems and identifiers, plus half the BM25 over grams.

use rustc_hash::FxHashMap;

use super::analysis::{self, Kind};
use super::document;
use super::view::{Slot, View};
use crate::entry::{EntryId, ProjectId};
use crate::error::Result;

const K1: f32 = 1.2;
const B: f32 = 0.75;
const CURATED_FACTOR: f32 = 1.2;
/// A synonym is the agent's guess, so it counts for less than the question.
const SYNONYM_FACTOR: f32 = 0.6;
/// Scores are shares of what an entry with every term of the question would get.
const FLOOR: f32 = 0.06;
const CONFIDENT: f32 = 0.25;

type Terms = Vec<(Kind, String)>;

/// A question and its synonyms, each as its distinct terms.
pub struct Query {
    question: Terms,
    synonyms: Vec<Terms>,
}

impl Query {
    pub fn new(question: &str, synonyms: &[String]) -> Self {
        Self {
            question: terms(question),
            synonyms: synonyms.iter().map(|synonym| terms(synonym)).collect(),
        }
    }
}

fn terms(text: &str) -> Terms {
    let mut terms = Terms::new();
    // Where there is nothing else, a stop word is a name: `who`, `at`, `man`.
    for keep_stop_words in [false, true] {
        if terms.is_empty() {
            analysis::analyse(text, keep_stop_words, &mut |kind, term| {
                terms.push((kind, term.to_owned()))
            });
        }
    }
    terms.sort_by(|a, b| (a.0 as u8, &a.1).cmp(&(b.0 as u8, &b.1)));
    terms.dedup();
    terms
}

#[derive(Clone, Copy, Debug)]
pub struct Scored {
    pub entry: EntryId,
    pub score: f32,
    pub confident: bool,
}

pub struct Ranking {
    /// Best first.
    pub hits: Vec<Scored>,
    /// What each gram of the query is worth, to choose snippets by.
    weights: FxHashMap<String, f32>,
}

impl Ranking {
    /// The passage of `content` that matches best.
    pub fn snippet(&self, content: &str) -> String {
        super::snippet::best(content, &self.weights)
    }
}

pub fn rank(
    view: &View,
    project: ProjectId,
    query: &Query,
    is_allowed: &dyn Fn(EntryId) -> bool,
    limit: usize,
) -> Result<Ranking> {
    let mut weights = FxHashMap::default();
    let mut shares = coverage(view, project, &query.question, &mut weights)?;
    for synonym in &query.synonyms {
        for (share, other) in shares.iter_mut().zip(coverage(view, project, synonym, &mut weights)?)
        {
            *share = share.max(SYNONYM_FACTOR * other.min(1.0));
        }
    }
    let mut hits: Vec<Scored> = (0..)
        .zip(shares)
        .filter(|(_, share)| *share >= FLOOR)
        .filter_map(|(slot, share): (Slot, f32)| {
            let profile = view.profile(slot).filter(|profile| is_allowed(profile.entry))?;
            let score = if profile.curated { share * CURATED_FACTOR } else { share };
            Some(Scored { entry: profile.entry, score, confident: share >= CONFIDENT })
        })
        .collect();
    let best_first =
        |a: &Scored, b: &Scored| b.score.total_cmp(&a.score).then(a.entry.cmp(&b.entry));
    if hits.len() > limit {
        hits.select_nth_unstable_by(limit, best_first);
        hits.truncate(limit);
    }
    hits.sort_unstable_by(best_first);
    Ok(Ranking { hits, weights })
}

/// By slot: the score as a share of the terms' summed weight.
fn coverage(
    view: &View,
    project: ProjectId,
    terms: &Terms,
    weights: &mut FxHashMap<String, f32>,
) -> Result<Vec<f32>> {
    let statistics = view.statistics(project);
    let documents = statistics.documents as f32;
    let (mut scores, mut postings, mut total) = (vec![0.0; view.slots()], Vec::new(), 0.0);
    for (kind, term) in terms {
        view.postings(&document::key(project, *kind, term), &mut postings)?;
        let holders = postings.len() as f32;
        let idf = (1.0 + (documents - holders + 0.5) / (holders + 0.5)).ln();
        let (weight, length_sum) = if *kind == Kind::Gram {
            (0.5 * idf, statistics.grams)
        } else {
            (idf, statistics.stems)
        };
        total += weight;
        *weights.entry(term.clone()).or_default() += weight;
        let per_length = K1 * B * documents / length_sum.max(1) as f32;
        for &(slot, count) in &postings {
            let Some(profile) = view.profile(slot) else { continue };
            let length = if *kind == Kind::Gram { profile.grams } else { profile.stems };
            let count = count as f32;
            scores[slot as usize] +=
                weight * count * (K1 + 1.0) / (count + K1 * (1.0 - B) + per_length * length as f32);
        }
    }
    scores.iter_mut().for_each(|score| *score /= f32::max(total, f32::MIN_POSITIVE));
    Ok(scores)
}
