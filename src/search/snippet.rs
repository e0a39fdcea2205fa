//! The passage of an entry that matches a question best.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis;
use crate::entry::text;

const SNIPPET_CHARS: usize = 300;

pub fn best(content: &str, weights: &FxHashMap<String, f32>) -> String {
    let (mut best_start, mut best_score, mut start) = (0, 0.0, 0);
    for sentence in content.split_inclusive('\n').flat_map(|line| line.split_inclusive(". ")) {
        let mut matched = FxHashSet::default();
        analysis::analyse(sentence, false, &mut |_, term| {
            matched.extend(weights.get_key_value(term).map(|(key, _)| key))
        });
        let score: f32 = matched.into_iter().map(|term| weights[term]).sum();
        if score > best_score {
            (best_start, best_score) = (start, score);
        }
        start += sentence.len();
    }
    let start =
        if text::prefix(content, SNIPPET_CHARS).len() == content.len() { 0 } else { best_start };
    text::shorten(
        &text::one_line(text::prefix(&content[start..], 2 * SNIPPET_CHARS)),
        SNIPPET_CHARS,
    )
}
