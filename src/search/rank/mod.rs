//! Orders a project's entries for a query, from the index and the vectors alone.

pub(super) mod hybrid;
pub(super) mod words;

mod bm25;
mod shortlist;
mod top_k;

use self::bm25::Scores;
use self::hybrid::Background;
use self::top_k::TopK;
use self::words::{Weigher, WordStatistics};
use super::Query;
use super::index::corpus::Corpus;
use super::index::document::Profile;
use super::meaning::{PartCosines, Question};
use crate::entry::{Entry, EntryId, ProjectId};
use crate::error::Result;

pub(crate) const CURATED_FACTOR: f32 = 1.2;
/// The share of a query below which an entry has only a few letters of it.
const SHARE_FLOOR: f32 = 0.02;
/// From this share on, an entry has most of the question as literals.
const EXACT_SHARE: f32 = 0.5;

pub struct Request<'a> {
    pub project: ProjectId,
    pub query: &'a Query,
    /// `None` ranks by words alone.
    pub meaning: Option<&'a Question>,
    pub is_allowed: &'a dyn Fn(EntryId) -> bool,
    pub limit: usize,
}

pub struct Ranking {
    /// Best first.
    pub hits: Vec<Scored>,
    /// By word of the query.
    pub(super) words: Vec<WordStatistics>,
    /// How many words all entries have together.
    pub(super) total_words: i64,
    /// `None` by words alone.
    pub(super) background: Option<Background>,
}

#[derive(Clone, Debug)]
pub struct Scored {
    pub entry: EntryId,
    pub score: f32,
    pub(super) version: i64,
    pub(super) words: WordScore,
    /// `None` by words alone, and until the entry is embedded.
    pub(super) cosines: Option<PartCosines>,
}

impl Scored {
    /// For an entry that is known by other means to be what was asked for.
    pub fn exact(entry: &Entry, score: f32) -> Self {
        let words = WordScore { exact: 1.0, ..WordScore::default() };
        Self { entry: entry.id, score, version: entry.version, words, cosines: None }
    }

    /// Whether the entry has most of the question as identifiers, codes or its slug.
    pub fn is_exact(&self) -> bool {
        self.words.exact >= EXACT_SHARE
    }
}

/// One entry's [`Scores`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct WordScore {
    share: f32,
    pub question_share: f32,
    exact: f32,
}

impl WordScore {
    /// An entry with the whole question as a literal is ahead of any other.
    fn total(self) -> f32 {
        self.share + bm25::MAX_SHARE * self.exact
    }
}

struct Candidate<'a> {
    profile: &'a Profile,
    words: WordScore,
    score: f32,
}

impl<'a> Candidate<'a> {
    fn new(profile: &'a Profile, words: WordScore, score: f32) -> Self {
        Self { profile, words, score: score * curated_factor(profile) }
    }
}

fn curated_factor(profile: &Profile) -> f32 {
    if profile.curated { CURATED_FACTOR } else { 1.0 }
}

pub(super) fn rank(corpus: &Corpus, request: &Request) -> Result<Ranking> {
    let &Request { project, query, meaning, is_allowed, limit } = request;
    let mut query = Weigher::new(corpus).weigh(query)?;
    let allowed = |slot| corpus.profile(slot as u32).filter(|profile| is_allowed(profile.entry));

    let vectors = meaning.map(Question::vectors);
    let (mut candidates, background) = if let Some(vectors) = &vectors {
        let scores = Scores::of_all(corpus, &query)?;
        let entries = (0..corpus.slots).filter_map(|slot| Some((allowed(slot)?, scores.at(slot))));
        let (candidates, background) = hybrid::candidates(entries, vectors, corpus.live);
        (candidates, Some(background))
    } else if let Some(chosen) = shortlist::choose(corpus, &mut query, is_allowed, limit)? {
        let scores = Scores::of_selection(corpus, &query, &chosen)?;
        (candidates_by_words(&scores, |place| corpus.profile(chosen.slots[place]), limit), None)
    } else {
        (candidates_by_words(&Scores::of_all(corpus, &query)?, allowed, limit), None)
    };

    let among_equals = |it: &Candidate| (it.profile.project != project, it.profile.entry);
    let best_first = |a: &Candidate, b: &Candidate| {
        b.score.total_cmp(&a.score).then_with(|| among_equals(a).cmp(&among_equals(b)))
    };
    if candidates.len() > limit {
        candidates.select_nth_unstable_by(limit, best_first);
        candidates.truncate(limit);
    }
    candidates.sort_unstable_by(best_first);
    let hits = candidates.into_iter().map(|Candidate { profile, words, score }| {
        let &Profile { entry, version, .. } = profile;
        let cosines = vectors.as_ref().and_then(|vectors| vectors.by_part(profile));
        Scored { entry, score, version, words, cosines }
    });
    Ok(Ranking { hits: hits.collect(), words: query.words, total_words: corpus.stems, background })
}

fn candidates_by_words<'a>(
    scores: &Scores,
    allowed: impl Fn(usize) -> Option<&'a Profile>,
    limit: usize,
) -> Vec<Candidate<'a>> {
    let (mut candidates, mut top, mut start) = (Vec::new(), TopK::new(limit), 0);
    while let Some(place) = scores.next_reaching(start, top.threshold) {
        if let Some(profile) = allowed(place) {
            let words = scores.at(place);
            top.add(words.total());
            candidates.push(Candidate::new(profile, words, words.total()));
        }
        start = place + 1;
    }
    candidates
}
