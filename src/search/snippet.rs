//! The passage of an entry that matches a question best.

use std::ops::Range;

use super::evidence::Occurrence;
use super::words::Weighed;
use crate::entry::text;

const SNIPPET_CHARS: usize = 300;
/// A snippet has its matches within this many bytes, and opens at most `LEAD_IN` before the first.
const WINDOW: usize = 200;
const LEAD_IN: usize = 90;
/// Words decide over meaning where one window holds this share of the question.
const TELLING_SHARE: f32 = 0.5;

/// `nearest` is the passage that is nearest in meaning.
pub fn best(
    content: &str,
    occurrences: &[Occurrence],
    words: &[Weighed],
    nearest: Option<Range<usize>>,
) -> String {
    if text::prefix(content, SNIPPET_CHARS).len() == content.len() {
        return text::one_line(content);
    }
    let (at, share) = densest(occurrences, words);
    match nearest.and_then(|passage| content.get(passage)) {
        Some(passage) if share < TELLING_SHARE => text::one_line(passage),
        _ => from(content, at),
    }
}

/// Where the window with the most of the question starts, and its share of the question's weight.
fn densest(occurrences: &[Occurrence], words: &[Weighed]) -> (usize, f32) {
    let (mut best, mut best_weight) = (0..0, 0.0);
    let mut strengths = vec![0.0_f32; words.len()];
    for (index, first) in occurrences.iter().enumerate() {
        strengths.fill(0.0);
        let mut last_needed = first.at;
        for occurrence in occurrences[index..]
            .iter()
            .take_while(|later| later.at < first.at + WINDOW)
            .take(WINDOW)
        {
            if occurrence.strength > strengths[occurrence.word] {
                (strengths[occurrence.word], last_needed) = (occurrence.strength, occurrence.at);
            }
        }
        let weight: f32 =
            strengths.iter().zip(words).map(|(strength, word)| strength * word.weight).sum();
        // Of equally good windows the first wins, without the repetitions that lead up to it.
        if weight > best_weight || (weight == best_weight && last_needed <= best.end) {
            (best, best_weight) = (first.at..last_needed, weight);
        }
    }
    (
        best.start,
        best_weight / words.iter().map(|word| word.weight).sum::<f32>().max(f32::MIN_POSITIVE),
    )
}

/// A snippet that shows the place `at`, from the start of its sentence if that is near.
fn from(content: &str, at: usize) -> String {
    let earliest = content.floor_char_boundary(at.saturating_sub(LEAD_IN));
    let before = &content[earliest..at];
    let sentence = ["\n", ". ", "! ", "? ", "。"]
        .iter()
        .filter_map(|end| Some(before.rfind(end)? + end.len()))
        .max();
    let (mark, start) = match sentence {
        Some(offset) => ("", earliest + offset),
        None if earliest == 0 => ("", 0),
        None => ("…", earliest + before.find(' ').unwrap_or(0)),
    };
    let passage = text::one_line(text::prefix(&content[start..], 2 * SNIPPET_CHARS));
    text::shorten(&format!("{mark}{passage}"), SNIPPET_CHARS)
}
