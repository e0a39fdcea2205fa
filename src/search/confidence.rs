//! Whether a hit is good enough to call an answer.
//!
//! The rules are logistic regressions, fitted to tell first-ranked answers from the best hits of
//! off-topic questions, over projects of 5 to 565 entries. Both ask for more where chance has
//! more tries: in a larger project, and in a longer entry.

use super::evidence::Evidence;
use super::query::Phrase;

/// What is known about a hit for one phrase.
pub struct Signals<'a> {
    pub phrase: &'a Phrase,
    pub evidence: &'a Evidence,
    /// The word score, as a share of the phrase's weight.
    pub share: f32,
    /// The share of the phrase that the entry has as exact literals.
    pub exact: f32,
    /// Of the nearest passage.
    pub cosine: Option<f32>,
    pub entries: i64,
}

/// The rules were fitted to smaller projects, so the bar does not rise without end.
const LARGEST_PROJECT: i64 = 5_000;

/// Short questions are rare among those that the rules were fitted to, and these are plain cases.
const EXACT_CERTAINTY: f32 = 4.0;
pub const EXACT_SHARE: f32 = 0.5;
const EVERY_WORD_CERTAINTY: f32 = 0.5;

/// No entry is a hit by its meaning alone below this.
pub const LOWEST_COSINE: f32 = 0.58;

fn size(entries: i64) -> f32 {
    (entries.clamp(5, LARGEST_PROJECT) as f32).ln()
}

/// The cosine below which an entry is no hit by its meaning alone. Nonsense is about equally near
/// to everything, so a modest cosine counts where it stands out from the project's `mean`.
pub fn cosine_floor(entries: i64, mean: f32) -> f32 {
    (mean + 0.08).clamp(LOWEST_COSINE, 0.6 + 0.011 * size(entries))
}

/// The log odds that the hit is an answer. Above 0 it is confident.
pub fn certainty(signals: &Signals) -> f32 {
    let Signals { phrase, evidence, share, exact, cosine, entries } = *signals;
    // A long word says more than a short one, and unlike rarity, length is known with five entries.
    let (mut asked, mut matched) = (0.0, 0.0);
    for (word, found) in phrase.words.iter().zip(&evidence.found) {
        let letters = word.normal.chars().count().min(10) as f32 / 7.0;
        asked += letters;
        matched += letters * found.as_ref().map_or(0.0, |found| found.strength);
    }
    let coverage = matched / f32::max(asked, f32::MIN_POSITIVE);
    let length = (evidence.length as f32 + 10.0).ln();
    // Across languages few words can match, so each says more.
    let across = f32::from(phrase.language.opposes(evidence.language));
    let has_every_word = !evidence.found.is_empty()
        && evidence
            .found
            .iter()
            .all(|found| found.as_ref().is_some_and(|found| found.strength >= 0.5));

    let log_odds = match cosine {
        Some(cosine) => {
            55.0 * cosine + 6.5 * coverage - 0.94 * size(entries) - 0.77 * length - 30.9
        }
        None => {
            9.4 * share.sqrt() + (2.2 + 1.9 * across) * matched.sqrt()
                - 0.72 * size(entries)
                - 0.7 * length
                - 4.1
        }
    };
    if exact >= EXACT_SHARE {
        log_odds.max(EXACT_CERTAINTY)
    } else if has_every_word {
        log_odds.max(EVERY_WORD_CERTAINTY)
    } else {
        log_odds
    }
}
