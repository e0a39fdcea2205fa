//! What a search sees: the committed segments, and on top of them the changes since, in memory.
//! It counts only live documents of one project, so neither edits nor other projects move a score.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tantivy::schema::IndexRecordOption;
use tantivy::{InvertedIndexReader, SegmentReader, Term};

use super::disk::{Segment, TERMS};
use super::document::{Document, Profile};
use crate::entry::{EntryId, ProjectId};
use crate::error::Result;

/// A document's place in the view.
pub type Slot = u32;

/// The live documents of one project.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub documents: i64,
    pub stems: i64,
    pub grams: i64,
}

/// A change that is not on disk yet.
#[derive(Clone)]
pub struct Pending {
    pub number: i64,
    /// `None` removes the entry.
    pub document: Option<Arc<Document>>,
}

#[derive(Default)]
pub struct View {
    /// Each with the slot of its first document.
    segments: Vec<(Slot, Arc<InvertedIndexReader>, SegmentReader)>,
    /// By slot; `None` where the document was deleted or replaced.
    profiles: Vec<Option<Profile>>,
    slots: FxHashMap<EntryId, Slot>,
    statistics: FxHashMap<ProjectId, Statistics>,
    /// The postings of pending documents, by the hash of their key.
    recent: FxHashMap<u64, Vec<(Slot, u32)>>,
    hasher: RandomState,
    pending: BTreeMap<EntryId, Pending>,
    applied: usize,
    last_change: i64,
}

impl View {
    pub fn new(segments: Vec<Segment>, last_change: i64) -> Self {
        let mut view = Self { last_change, ..Self::default() };
        for Segment { postings, profiles, reader } in segments {
            view.segments.push((view.profiles.len() as Slot, postings, reader));
            for profile in profiles {
                view.push(profile);
            }
        }
        view
    }

    fn push(&mut self, profile: Option<Profile>) -> Slot {
        let slot = self.profiles.len() as Slot;
        self.profiles.push(profile);
        if let Some(profile) = profile {
            self.slots.insert(profile.entry, slot);
            self.count(profile, 1);
        }
        slot
    }

    fn count(&mut self, profile: Profile, step: i64) {
        let statistics = self.statistics.entry(profile.project).or_default();
        statistics.documents += step;
        statistics.stems += step * i64::from(profile.stems);
        statistics.grams += step * i64::from(profile.grams);
    }

    pub fn apply(&mut self, entry: EntryId, change: Pending) {
        if let Some(old) =
            self.slots.remove(&entry).and_then(|slot| self.profiles[slot as usize].take())
        {
            self.count(old, -1);
        }
        if let Some(document) = &change.document {
            let slot = self.push(Some(document.profile));
            for (key, count) in document.terms() {
                self.recent.entry(self.hasher.hash_one(key)).or_default().push((slot, count));
            }
        }
        self.last_change = self.last_change.max(change.number);
        self.applied += 1;
        self.pending.insert(entry, change);
    }

    pub fn last_change(&self) -> i64 {
        self.last_change
    }

    pub fn pending(&self) -> impl Iterator<Item = (EntryId, &Pending)> {
        self.pending.iter().map(|(entry, change)| (*entry, change))
    }

    /// How many changes memory holds, replaced ones included.
    pub fn backlog(&self) -> usize {
        self.applied
    }

    pub fn slots(&self) -> usize {
        self.profiles.len()
    }

    pub fn profile(&self, slot: Slot) -> Option<&Profile> {
        self.profiles.get(slot as usize)?.as_ref()
    }

    pub fn profiles(&self) -> impl Iterator<Item = &Profile> {
        self.profiles.iter().flatten()
    }

    pub fn statistics(&self, project: ProjectId) -> Statistics {
        self.statistics.get(&project).copied().unwrap_or_default()
    }

    /// Replaces `found` by the live documents that hold `key`, each with how often it does.
    /// They come in the order of their slots.
    pub fn postings(&self, key: &str, found: &mut Vec<(Slot, u32)>) -> Result<()> {
        self.first_postings(key, usize::MAX, found)
    }

    /// [`Self::postings`], but it may stop once it has `enough`.
    pub fn first_postings(
        &self,
        key: &str,
        enough: usize,
        found: &mut Vec<(Slot, u32)>,
    ) -> Result<()> {
        found.clear();
        let is_live = |&(slot, _): &(Slot, u32)| self.profile(slot).is_some();
        let term = Term::from_field_text(TERMS, key);
        for (first, postings, _) in &self.segments {
            let Some(mut block) =
                postings.read_block_postings(&term, IndexRecordOption::WithFreqs)?
            else {
                continue;
            };
            while !block.docs().is_empty() && found.len() < enough {
                let slots = block.docs().iter().map(|doc| first + doc);
                found.extend(slots.zip(block.freqs().iter().copied()).filter(is_live));
                block.advance();
            }
        }
        found.extend(
            self.recent
                .get(&self.hasher.hash_one(key))
                .into_iter()
                .flatten()
                .copied()
                .filter(is_live),
        );
        Ok(())
    }
}
