//! Joins the words of the question, its synonyms and its meaning into one order.

use std::ops::Range;

use super::confidence;
use super::document::Profile;
use super::meaning::{Nearest, Question};
use super::query::Query;
use super::typos::Vocabulary;
use super::view::View;
use super::words::{self, Scorer, Weighed};
use crate::entry::{Entry, EntryId, ProjectId};
use crate::error::Result;

const CURATED_FACTOR: f32 = 1.2;

/// The share of a phrase below which an entry has only a few letters of it.
const SHARE_FLOOR: f32 = 0.02;
/// The share from which the question's own words have found something.
const SOLID_SHARE: f32 = 0.2;
/// A synonym is the asker's guess: all of it counts like this share of the question.
const SYNONYM_SHARE: f32 = 0.6;
/// Synonyms widen: what they add stays behind what the question found solidly.
const BEHIND: f32 = 0.8;

/// The cosine of unrelated texts, which is 0 on the scale that the curated factor multiplies.
pub const UNRELATED: f32 = 0.54;
/// The cosine of a usual question and its answer.
pub const ANSWERING: f32 = 0.78;
/// Only an entry whose title is about the whole question gets a larger share than this.
const TITLE_SHARE: f32 = 1.75;
/// In cosines: what the words add, what a share above [`TITLE_SHARE`] adds, and what a literal adds.
const WORD_WEIGHT: f32 = 0.085;
const SURPLUS_WEIGHT: f32 = 0.15;
const EXACT_WEIGHT: f32 = 0.3;

#[derive(Clone, Debug)]
pub struct Scored {
    pub entry: EntryId,
    pub score: f32,
    pub(super) version: i64,
    pub(super) question: WordScore,
    /// The synonym that fits best, by its index.
    pub(super) synonym: Option<(usize, WordScore)>,
    /// The cosine and place of the nearest passage.
    pub(super) nearest: Option<(f32, Range<usize>)>,
}

impl Scored {
    /// For an entry that is known by other means to be what was asked for.
    pub fn exact(entry: &Entry, score: f32) -> Self {
        let question = WordScore { share: 0.0, exact: 1.0 };
        Self {
            entry: entry.id,
            score,
            version: entry.version,
            question,
            synonym: None,
            nearest: None,
        }
    }

    /// Whether the entry has most of the question as identifiers, codes or its slug.
    pub fn is_exact(&self) -> bool {
        self.question.exact >= confidence::EXACT_SHARE
    }
}

/// See [`words::Scores`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct WordScore {
    pub share: f32,
    pub exact: f32,
}

impl WordScore {
    fn at(scores: &words::Scores, slot: usize) -> Self {
        Self { share: scores.shares[slot], exact: scores.exact.get(slot).copied().unwrap_or(0.0) }
    }

    /// An entry with the whole phrase as a literal is ahead of any other.
    fn total(self) -> f32 {
        self.share + words::MAX_SHARE * self.exact
    }
}

pub struct Ranking {
    /// Best first.
    pub hits: Vec<Scored>,
    pub(super) question: Vec<Weighed>,
    pub(super) synonyms: Vec<Vec<Weighed>>,
    pub(super) entries: i64,
    pub(super) cosine_floor: f32,
}

pub struct Request<'a> {
    pub project: ProjectId,
    pub query: &'a Query,
    /// `None` ranks by words alone.
    pub meaning: Option<&'a Question>,
    pub is_allowed: &'a dyn Fn(EntryId) -> bool,
    pub limit: usize,
}

struct Candidate {
    slot: u32,
    question: WordScore,
    /// From 0 to 1: how well it fits its best synonym, compared with the entry that fits it best.
    synonym_fit: f32,
    nearest: Option<Nearest>,
    score: f32,
}

/// The highest word scores so far. Most entries share a few letters with a question, and by words
/// alone those far behind need no second look.
struct Leaders {
    /// Highest first, and one more than a ranking holds.
    totals: Vec<f32>,
    limit: usize,
    /// An entry with less cannot be ranked, even if it is curated.
    bar: f32,
}

impl Leaders {
    fn new(limit: usize) -> Self {
        Self { totals: Vec::new(), limit, bar: SHARE_FLOOR }
    }

    fn note(&mut self, total: f32) {
        if total < self.bar {
            return;
        }
        self.totals.insert(self.totals.partition_point(|&other| other >= total), total);
        self.totals.truncate(self.limit.saturating_add(1));
        if let Some(last) = self.totals.get(self.limit) {
            self.bar = (last / CURATED_FACTOR).max(SHARE_FLOOR);
        }
    }
}

pub(super) fn rank(view: &View, vocabulary: &Vocabulary, request: &Request) -> Result<Ranking> {
    let &Request { project, query, meaning, is_allowed, limit } = request;
    let shelf = view.shelf(project);
    let scorer = Scorer::new(view, vocabulary, project);
    let question = scorer.score(&query.question)?;
    let synonyms =
        query.synonyms.iter().map(|synonym| scorer.score(synonym)).collect::<Result<Vec<_>>>()?;
    let best_totals: Vec<f32> = (synonyms.iter())
        .map(|scores| {
            (0..shelf.slots()).map(|slot| WordScore::at(scores, slot).total()).fold(1.0, f32::max)
        })
        .collect();
    let best_synonym = |slot: usize| {
        let fits = synonyms
            .iter()
            .zip(&best_totals)
            .map(|(scores, best)| WordScore::at(scores, slot).total() / best);
        fits.enumerate().filter(|(_, fit)| *fit >= SHARE_FLOOR).max_by(|a, b| a.1.total_cmp(&b.1))
    };

    let entries = shelf.documents;
    let (mut cosine_sum, mut compared) = (0.0, 0_usize);
    let vectors = meaning.map(Question::vectors);
    let mut candidates = Vec::new();
    let mut leaders = Leaders::new(limit);
    for slot in 0..shelf.slots() {
        let words = WordScore::at(&question, slot);
        let synonym_fit = best_synonym(slot).map_or(0.0, |(_, fit)| fit);
        if vectors.is_none() && synonym_fit == 0.0 && words.total() < leaders.bar {
            continue;
        }
        let Some(profile) = shelf.profile(slot as u32).filter(|profile| is_allowed(profile.entry))
        else {
            continue;
        };
        leaders.note(words.total());
        let has_words = words.total() >= SHARE_FLOOR || synonym_fit > 0.0;
        let nearest =
            vectors.as_ref().and_then(|vectors| vectors.nearest(profile.entry, profile.version));
        if let Some(nearest) = nearest {
            cosine_sum += nearest.cosine;
            compared += 1;
        }
        if has_words || nearest.is_some_and(|nearest| nearest.cosine >= confidence::LOWEST_COSINE) {
            candidates.push(Candidate {
                slot: slot as u32,
                question: words,
                synonym_fit,
                nearest,
                score: 0.0,
            });
        }
    }

    drop(vectors);
    // The mean of a handful is mostly the best one itself.
    let mean = (cosine_sum + 2.0 * UNRELATED) / (compared + 2) as f32;
    let cosine_floor = confidence::cosine_floor(entries, mean);
    candidates.retain(|candidate| {
        candidate.question.total() >= SHARE_FLOOR
            || candidate.synonym_fit > 0.0
            || candidate.nearest.is_some_and(|nearest| nearest.cosine >= cosine_floor)
    });

    if meaning.is_some() {
        score_by_both(&mut candidates)
    } else {
        score_by_words(&mut candidates)
    }
    let mut ranked: Vec<_> = (candidates.iter())
        .filter_map(|candidate| {
            let profile = shelf.profile(candidate.slot)?;
            Some((
                candidate.score * if profile.curated { CURATED_FACTOR } else { 1.0 },
                profile,
                candidate,
            ))
        })
        .collect();
    let best_first = |a: &(f32, &Profile, _), b: &(f32, &Profile, _)| {
        b.0.total_cmp(&a.0).then_with(|| a.1.entry.cmp(&b.1.entry))
    };
    if ranked.len() > limit {
        ranked.select_nth_unstable_by(limit, best_first);
        ranked.truncate(limit);
    }
    ranked.sort_unstable_by(best_first);

    let hits = (ranked.into_iter())
        .map(|(score, profile, candidate)| {
            let slot = candidate.slot as usize;
            Scored {
                entry: profile.entry,
                score,
                version: profile.version,
                question: candidate.question,
                synonym: best_synonym(slot)
                    .map(|(index, _)| (index, WordScore::at(&synonyms[index], slot))),
                nearest: candidate.nearest.map(|nearest| (nearest.cosine, nearest.passage())),
            }
        })
        .collect();
    let synonyms = synonyms.into_iter().map(|scores| scores.words).collect();
    Ok(Ranking { hits, question: question.words, synonyms, entries, cosine_floor })
}

fn highest(candidates: &[Candidate], value: impl Fn(&Candidate) -> f32) -> f32 {
    candidates.iter().map(value).fold(0.0, f32::max)
}

fn score_by_words(candidates: &mut [Candidate]) {
    let best = highest(candidates, |candidate| candidate.question.total());
    let per_fit =
        if best >= SOLID_SHARE { SYNONYM_SHARE.min(BEHIND * best) } else { SYNONYM_SHARE };
    for candidate in candidates {
        candidate.score = candidate.question.total().max(per_fit * candidate.synonym_fit);
    }
}

/// Adds scores, not ranks: ranks would hide how far ahead the best entry is.
fn score_by_both(candidates: &mut [Candidate]) {
    let best_share = highest(candidates, |candidate| candidate.question.share).max(SHARE_FLOOR);
    let best_cosine =
        highest(candidates, |candidate| candidate.nearest.map_or(0.0, |nearest| nearest.overall));
    for candidate in candidates.iter_mut() {
        let WordScore { share, exact } = candidate.question;
        let meaning = match candidate.nearest {
            Some(nearest) => nearest.overall - UNRELATED,
            // Until an entry is embedded, it is taken to be as near as its words suggest.
            None => (best_cosine.max(ANSWERING) - UNRELATED) * share / best_share.max(SOLID_SHARE),
        };
        // The root lets words count for more the more of the question their best entry has.
        let words = WORD_WEIGHT * share / best_share.sqrt()
            + SURPLUS_WEIGHT * (share - TITLE_SHARE).max(0.0);
        // A remote meaning counts against the words, but leaves enough of them to keep an order.
        candidate.score = (meaning + words).max(0.1 * words) + EXACT_WEIGHT * exact;
    }

    let answering = ANSWERING - UNRELATED;
    let best = highest(candidates, |candidate| candidate.score);
    let per_fit = BEHIND * if best >= BEHIND * answering { best.min(answering) } else { answering };
    for candidate in candidates {
        candidate.score = candidate.score.max(per_fit * candidate.synonym_fit);
    }
}
