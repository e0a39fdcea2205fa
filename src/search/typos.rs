//! Finds the words of a project that are one typo away from a word that it lacks.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::disk::Segment;
use super::document::{self, Document};
use crate::entry::ProjectId;
use crate::error::Result;

/// In a shorter word, one other letter usually makes another word.
const MIN_LETTERS: usize = 6;
const MAX_LETTERS: usize = 30;

/// Whether typos are corrected to this word.
pub fn may_be_meant(word: &str) -> bool {
    (MIN_LETTERS..=MAX_LETTERS).contains(&word.chars().count())
        && word.chars().all(char::is_alphabetic)
}

/// The [spelt-out](super::analysis::spell_out) words of every project, as hashes. It only grows while
/// the server runs; a word that is gone has no postings, so it does no harm.
#[derive(Default)]
pub struct Vocabulary(FxHashSet<u64>);

impl Vocabulary {
    pub fn of(segments: &[Segment]) -> Result<Self> {
        let mut vocabulary = Self::default();
        for segment in segments {
            let mut keys = segment.postings.terms().stream()?;
            while keys.advance() {
                vocabulary.add_key(str::from_utf8(keys.key()).unwrap_or_default());
            }
        }
        Ok(vocabulary)
    }

    pub fn add(&mut self, document: &Document) {
        document.terms().for_each(|(key, _)| self.add_key(key));
    }

    fn add_key(&mut self, key: &str) {
        if let Some((project, word)) = document::word_of(key) {
            self.insert(project, word);
        }
    }

    fn insert(&mut self, project: ProjectId, word: &str) {
        self.0.insert(FxBuildHasher.hash_one((project, word)));
    }

    /// Trying a few hundred edits against a hash set is quicker than walking a dictionary.
    pub fn corrections(&self, project: ProjectId, word: &str) -> Vec<String> {
        let letters: Vec<char> = word.chars().collect();
        if !(MIN_LETTERS - 1..=MAX_LETTERS).contains(&letters.len())
            || !letters.iter().all(|c| c.is_alphabetic())
        {
            return Vec::new();
        }
        let alphabet = if matches!(letters[0], 'а'..='я') { 'а'..='я' } else { 'a'..='z' };
        let (mut found, mut edited) = (Vec::new(), String::new());
        let mut try_edit = |before: &[char], middle: &[char], after: &[char]| {
            edited.clear();
            edited.extend(before.iter().chain(middle).chain(after));
            if self.0.contains(&FxBuildHasher.hash_one((project, edited.as_str()))) {
                found.push(edited.clone());
            }
        };
        for at in 0..=letters.len() {
            let (before, after) = letters.split_at(at);
            for letter in alphabet.clone() {
                try_edit(before, &[letter], after);
                if let [_, rest @ ..] = after {
                    try_edit(before, &[letter], rest);
                }
            }
            if let [_, rest @ ..] = after {
                try_edit(before, &[], rest);
            }
            if let [first, second, rest @ ..] = after {
                try_edit(before, &[*second, *first], rest);
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_typo_is_corrected_within_its_project() {
        let mut vocabulary = Vocabulary::default();
        vocabulary.insert(ProjectId(1), "urlaub");
        for typo in ["urlab", "urlauub", "urkaub", "uralub", "rulaub", "urlaubb"] {
            assert!(
                vocabulary.corrections(ProjectId(1), typo).contains(&"urlaub".to_owned()),
                "{typo}"
            );
            assert!(vocabulary.corrections(ProjectId(2), typo).is_empty());
        }
        assert!(vocabulary.corrections(ProjectId(1), "urkalb").is_empty());
    }
}
