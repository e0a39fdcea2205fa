//! What to say about each hit: its snippet, whether it is an answer, and why it was found.

use super::analysis::Kind;
use super::confidence::{self, Signals};
use super::evidence::{Evidence, MatchedWord, Matcher};
use super::query::{Phrase, Query};
use super::ranking::{ANSWERING, Ranking, Scored, UNRELATED, WordScore};
use super::snippet;
use crate::entry::FullEntry;

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// False if the entry shares only a few letters with the question, and little meaning.
    pub is_hit: bool,
    /// The log odds that it answers the question.
    pub certainty: f32,
    pub snippet: String,
    pub why: Why,
}

/// Why an entry was found.
#[derive(Clone, Debug, Default)]
pub struct Why {
    pub words: Vec<MatchedWord>,
    /// The words of the question that the entry lacks.
    pub unmatched: Vec<String>,
    /// `None` without `--semantic`, and until the entry is embedded.
    pub nearness: Option<Nearness>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nearness {
    /// 0 is unrelated.
    pub percent: u8,
    pub level: NearnessLevel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NearnessLevel {
    Far,
    Related,
    Near,
}

impl Nearness {
    fn of(cosine: f32) -> Self {
        // A usual answer is at three quarters of the scale.
        let percent =
            (75.0 * (cosine - UNRELATED) / (ANSWERING - UNRELATED)).clamp(0.0, 100.0) as u8;
        let level = match percent {
            0..25 => NearnessLevel::Far,
            25..50 => NearnessLevel::Related,
            _ => NearnessLevel::Near,
        };
        Self { percent, level }
    }
}

/// Judges the hits of one ranking.
pub struct Judge<'a> {
    query: &'a Query,
    ranking: &'a Ranking,
    question: Matcher<'a>,
}

impl<'a> Judge<'a> {
    pub fn new(query: &'a Query, ranking: &'a Ranking) -> Self {
        Self { query, ranking, question: Matcher::new(&query.question, &ranking.question) }
    }

    /// `hit` may be that of another entry, which `full` supersedes.
    pub fn verdict(&self, hit: &Scored, full: &FullEntry) -> Verdict {
        let FullEntry { entry, content } = full;
        let tags = entry.tags.to_lines();
        let names = [entry.title.as_str(), &tags, entry.slug.as_str()];
        let is_as_ranked = (hit.entry, hit.version) == (entry.id, entry.version);
        let (cosine, passage) = hit.nearest.clone().filter(|_| is_as_ranked).unzip();

        let evidence = self.question.read(&names, content);
        let mut certainty = self.certainty(&self.query.question, &evidence, hit.question, cosine);
        let mut why = Why {
            words: matched_words(&self.query.question, &evidence).collect(),
            unmatched: (self.query.question.words.iter().zip(&evidence.found))
                .filter(|(word, found)| found.is_none() && word.kind == Kind::Stem)
                .map(|(word, _)| word.written.clone())
                .fold(Vec::new(), without_repeats),
            nearness: cosine.map(Nearness::of),
        };
        let mut snippet =
            snippet::best(content, &evidence.occurrences, &self.ranking.question, passage);

        if let Some((index, score)) = hit.synonym {
            let (phrase, weighed) = (&self.query.synonyms[index], &self.ranking.synonyms[index]);
            let evidence = Matcher::new(phrase, weighed).read(&names, content);
            if certainty <= 0.0
                && score.share > hit.question.share
                && !evidence.occurrences.is_empty()
            {
                snippet = snippet::best(content, &evidence.occurrences, weighed, None);
            }
            certainty = certainty.max(self.certainty(phrase, &evidence, score, None));
            why.words.extend(matched_words(phrase, &evidence));
        }
        why.words = why.words.into_iter().fold(Vec::new(), without_repeats);

        let is_near = cosine.is_some_and(|cosine| cosine >= self.ranking.cosine_floor);
        Verdict {
            is_hit: is_near || hit.is_exact() || !why.words.is_empty(),
            certainty,
            snippet,
            why,
        }
    }

    fn certainty(
        &self,
        phrase: &Phrase,
        evidence: &Evidence,
        score: WordScore,
        cosine: Option<f32>,
    ) -> f32 {
        let WordScore { share, exact } = score;
        confidence::certainty(&Signals {
            phrase,
            evidence,
            share,
            exact,
            cosine,
            entries: self.ranking.entries,
        })
    }
}

fn matched_words(phrase: &Phrase, evidence: &Evidence) -> impl Iterator<Item = MatchedWord> {
    phrase.words.iter().zip(&evidence.found).filter_map(|(word, found)| {
        let found = found.as_ref()?;
        Some(MatchedWord {
            asked: word.written.clone(),
            found: found.written.clone(),
            kind: found.kind,
        })
    })
}

fn without_repeats<T: PartialEq>(mut kept: Vec<T>, next: T) -> Vec<T> {
    if !kept.contains(&next) {
        kept.push(next);
    }
    kept
}
