//! SentencePiece's unigram tokenizer, as XLM-RoBERTa uses it.
//!
//! The `tokenizers` crate holds this vocabulary in a trie of about 290 MB; a hash map needs a
//! fifteenth. Also, `<s>` in a user's text stays text here.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::Error;

const START: u32 = 0;
const END: u32 = 2;
const UNKNOWN: u32 = 3;
const WORD_START: char = '▁';
/// Below the log probability of every real piece.
const UNKNOWN_SCORE: f64 = -30.0;
const MAX_PIECE_CHARS: usize = 16;

#[derive(Deserialize)]
struct File {
    model: Vocabulary,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: Vec<(Box<str>, f32)>,
}

pub struct Tokenizer {
    /// Each piece's token and log probability.
    pieces: FxHashMap<Box<str>, (u32, f32)>,
}

impl Tokenizer {
    pub fn load(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(|cause| Error::unreadable(path, cause))?;
        let file: File =
            serde_json::from_slice(&bytes).map_err(|error| Error::unusable(path, error))?;
        Ok(Self::new(file.model.vocab))
    }

    fn new(vocabulary: Vec<(Box<str>, f32)>) -> Self {
        let mut pieces = FxHashMap::with_capacity_and_hasher(vocabulary.len(), Default::default());
        for (token, (piece, score)) in (0..).zip(vocabulary) {
            // Control tokens are the ones with a score of 0.
            if score < 0.0 {
                pieces.insert(piece, (token, score));
            }
        }
        Self { pieces }
    }

    /// At most `limit` tokens, the start and end marks included.
    pub fn encode(&self, text: &str, limit: usize) -> Vec<u32> {
        let normal: String =
            text.nfkc().filter(|&c| !is_dropped(c)).take(limit * MAX_PIECE_CHARS * 2).collect();
        let mut tokens = vec![START];
        for word in normal.split(is_space).filter(|word| !word.is_empty()) {
            if tokens.len() >= limit {
                break;
            }
            self.encode_word(&format!("{WORD_START}{word}"), &mut tokens);
        }
        tokens.truncate(limit - 1);
        tokens.push(END);
        tokens
    }

    /// Appends the most probable split of `word`, found by Viterbi's algorithm.
    fn encode_word(&self, word: &str, tokens: &mut Vec<u32>) {
        #[derive(Clone, Copy)]
        struct Step {
            score: f64,
            from: usize,
            token: u32,
        }
        let borders: Vec<usize> =
            word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
        let mut best =
            vec![Step { score: f64::NEG_INFINITY, from: 0, token: UNKNOWN }; borders.len()];
        best[0].score = 0.0;
        for from in 0..borders.len() - 1 {
            for to in from + 1..borders.len().min(from + 1 + MAX_PIECE_CHARS) {
                let (token, score) = match self.pieces.get(&word[borders[from]..borders[to]]) {
                    Some(&(token, score)) => (token, f64::from(score)),
                    None if to == from + 1 => (UNKNOWN, UNKNOWN_SCORE),
                    None => continue,
                };
                let score = best[from].score + score;
                if score > best[to].score {
                    best[to] = Step { score, from, token };
                }
            }
        }
        let first = tokens.len();
        let mut at = borders.len() - 1;
        while at > 0 {
            let step = best[at];
            let repeats_unknown = step.token == UNKNOWN && tokens[first..].last() == Some(&UNKNOWN);
            if !repeats_unknown {
                tokens.push(step.token);
            }
            at = step.from;
        }
        tokens[first..].reverse();
    }
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200B}'..='\u{200F}' | '\u{FEFF}' | '\u{FFFD}' | WORD_START)
}

fn is_dropped(c: char) -> bool {
    c.is_control() && !c.is_whitespace()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode(text: &str, limit: usize) -> Vec<u32> {
        let control = ["<s>", "<pad>", "</s>", "<unk>"].map(|piece| (piece, 0.0));
        let pieces =
            [("▁", -2.0), ("▁a", -3.0), ("b", -3.0), ("▁ab", -7.0), ("ä", -3.0), ("▁bb", -4.0)];
        let vocabulary =
            control.into_iter().chain(pieces).map(|(piece, score)| (piece.into(), score));
        Tokenizer::new(vocabulary.collect()).encode(text, limit)
    }

    #[test]
    fn takes_the_most_probable_split_rather_than_the_longest() {
        assert_eq!(encode("ab \n bb", 9), [START, 5, 6, 9, END]);
    }

    #[test]
    fn composes_accents() {
        assert_eq!(encode("a\u{308}", 9), [START, 4, 8, END]);
    }

    #[test]
    fn control_tokens_in_text_are_text() {
        assert_eq!(encode("</s>", 9), [START, 4, UNKNOWN, END]);
    }

    #[test]
    fn keeps_the_end_mark_within_the_limit() {
        assert_eq!(encode(&"bb ".repeat(99), 4), [START, 9, 9, END]);
        assert_eq!(encode("", 4), [START, END]);
    }
}
