//! The longer words of a project, for correcting typos and finding a word inside compounds.

use std::hash::BuildHasher;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::disk::Segment;
use super::document::{self, Document};
use crate::entry::ProjectId;
use crate::error::Result;
use crate::search::text::analysis::Kind;

/// In a shorter word, one other letter usually makes another word.
const MIN_LETTERS: usize = 6;
const MAX_LETTERS: usize = 30;

/// The other part of a compound has at least this many bytes, and an ending at most one fewer.
const MIN_PART: usize = 3;

/// Whether the vocabulary holds words like this one.
pub fn is_listed(word: &str) -> bool {
    (MIN_LETTERS..=MAX_LETTERS).contains(&word.chars().count())
        && word.chars().all(char::is_alphabetic)
}

/// The vocabularies that searches have needed lately, each with whether one did since the last
/// [`Self::drop_idle`].
#[derive(Default)]
pub struct Vocabularies(Mutex<FxHashMap<ProjectId, (Arc<Vocabulary>, bool)>>);

impl Vocabularies {
    pub fn get_or_load(
        &self,
        project: ProjectId,
        load: impl FnOnce() -> Result<Vocabulary>,
    ) -> Result<Arc<Vocabulary>> {
        if let Some((vocabulary, is_used)) = self.0.lock().get_mut(&project) {
            *is_used = true;
            return Ok(Arc::clone(vocabulary));
        }
        let vocabulary = Arc::new(load()?);
        self.0.lock().insert(project, (Arc::clone(&vocabulary), true));
        Ok(vocabulary)
    }

    pub fn add(&mut self, document: &Document) {
        if let Some((vocabulary, _)) = self.0.get_mut().get_mut(&document.profile.project) {
            Arc::make_mut(vocabulary).add(document);
        }
    }

    /// Returns whether there were any.
    pub fn drop_idle(&self) -> bool {
        /// So few are not worth loading again.
        const KEPT: usize = 16;
        let mut loaded = self.0.lock();
        let before = loaded.len();
        if before > KEPT {
            loaded.retain(|_, (_, is_used)| std::mem::take(is_used));
        }
        loaded.len() < before
    }
}

/// One project's [spelt-out](crate::search::text::analysis::spell_out) words. It only grows; a word
/// that is gone has no postings, so it does no harm.
#[derive(Clone, Default)]
pub struct Vocabulary {
    hashes: FxHashSet<u64>,
    /// Each is followed by a space.
    words: String,
}

impl Vocabulary {
    pub fn add_stored(&mut self, project: ProjectId, segment: &Segment) -> Result<()> {
        let start = document::key(project, Kind::Word, "");
        let mut keys = segment.postings.terms().range().ge(&start).into_stream()?;
        while keys.advance()
            && let Some(word) = keys.key().strip_prefix(start.as_bytes())
        {
            self.insert(str::from_utf8(word).unwrap_or_default());
        }
        Ok(())
    }

    pub fn add(&mut self, document: &Document) {
        let start = document::key(document.profile.project, Kind::Word, "");
        let words = document.terms().filter_map(|(key, _)| key.strip_prefix(&start));
        words.for_each(|word| self.insert(word));
    }

    fn insert(&mut self, word: &str) {
        if self.hashes.insert(FxBuildHasher.hash_one(word)) {
            self.words.extend([word, " "]);
        }
    }

    /// The words that begin or end with `part`, as compounds do.
    pub fn compounds<'a>(&'a self, part: &'a str) -> impl Iterator<Item = &'a str> {
        let words = &self.words;
        memchr::memmem::find_iter(words.as_bytes(), part).filter_map(move |at| {
            let start = words[..at].rfind(' ').map_or(0, |space| space + 1);
            let word = words[start..].split(' ').next()?;
            let (before, after) = (at - start, word.len().checked_sub(at - start + part.len())?);
            let is_part =
                (before == 0 && after >= MIN_PART) || (before >= MIN_PART && after < MIN_PART);
            is_part.then_some(word)
        })
    }

    /// Trying a few hundred edits against a hash set is quicker than walking a dictionary.
    pub fn corrections(&self, word: &str) -> Vec<String> {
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
            if self.hashes.contains(&FxBuildHasher.hash_one(edited.as_str())) {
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
    fn a_part_is_found_at_either_end_of_a_compound_only() {
        let mut vocabulary = Vocabulary::default();
        for word in ["serverschranks", "schranktuer", "beschrankung", "schranke"] {
            vocabulary.insert(word);
        }
        let found: Vec<_> = vocabulary.compounds("schrank").collect();
        assert_eq!(found, ["serverschranks", "schranktuer"]);
    }

    #[test]
    fn each_kind_of_typo_is_corrected() {
        let mut vocabulary = Vocabulary::default();
        vocabulary.insert("urlaub");
        for typo in ["urlab", "urlauub", "urkaub", "uralub", "rulaub", "urlaubb"] {
            assert!(vocabulary.corrections(typo).contains(&"urlaub".to_owned()), "{typo}");
        }
        assert!(vocabulary.corrections("urkalb").is_empty());
        vocabulary.insert("отпуск");
        assert_eq!(vocabulary.corrections("отупск"), ["отпуск"]);
    }

    #[test]
    fn among_many_vocabularies_the_idle_ones_are_dropped() {
        let (vocabularies, loads) = (Vocabularies::default(), std::cell::Cell::new(0));
        let get = |project| {
            let load = || {
                loads.set(loads.get() + 1);
                Ok(Vocabulary::default())
            };
            vocabularies.get_or_load(ProjectId(project), load).unwrap();
            loads.take()
        };
        assert_eq!((0..20).map(get).sum::<i32>(), 20);
        assert!(!vocabularies.drop_idle());
        assert_eq!(get(0), 0);
        assert!(vocabularies.drop_idle());
        assert_eq!([get(0), get(1)], [0, 1]);
    }
}
