//! The index as a search reads it: the committed segments, and the later changes in memory.
//! It counts the live documents of each project, so that edits and other projects need not move a score.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tantivy::postings::TermInfo;
use tantivy::schema::IndexRecordOption;

use super::disk::Segment;
use super::document::{self, Document, Profile};
use super::recent::Recent;
use super::vocabulary::{Vocabularies, Vocabulary};
use crate::entry::{EntryId, ProjectId};
use crate::error::Result;
use crate::search::text::analysis::Kind;

/// A document's place among its project's [`ProjectDocuments`].
pub type Slot = u32;
/// Live documents, in the order of their slots, each with how often it holds a term.
pub type Postings = Vec<(Slot, u32)>;

/// In place of the slot of a document that was deleted or replaced.
const GONE: Slot = Slot::MAX;

/// The documents of one project, so that a search costs nothing for those of the others.
#[derive(Default)]
pub struct ProjectDocuments {
    /// By slot; `None` where the document was replaced.
    profiles: Vec<Option<Profile>>,
    pub stems: Lengths,
    pub grams: Lengths,
    /// How many are live.
    pub live: i64,
    /// How many the postings name, deleted and replaced ones included.
    stored: i64,
}

/// How many terms of one kind the documents have. Scoring reads little else, so they lie together.
#[derive(Default)]
pub struct Lengths {
    pub by_slot: Vec<f32>,
    /// Of the live documents.
    pub total: i64,
}

impl ProjectDocuments {
    pub fn slots(&self) -> usize {
        self.profiles.len()
    }

    pub fn profile(&self, slot: Slot) -> Option<&Profile> {
        self.profiles.get(slot as usize)?.as_ref()
    }

    /// About how many of a term's stored postings are live.
    pub fn live_share(&self) -> f32 {
        self.live as f32 / self.stored.max(1) as f32
    }

    fn push(&mut self, profile: Profile) -> Slot {
        self.profiles.push(Some(profile));
        self.stems.by_slot.push(profile.stems as f32);
        self.grams.by_slot.push(profile.grams as f32);
        self.count(profile, 1);
        self.profiles.len() as Slot - 1
    }

    fn remove(&mut self, slot: Slot) {
        if let Some(profile) = self.profiles.get_mut(slot as usize).and_then(Option::take) {
            self.count(profile, -1);
        }
    }

    fn count(&mut self, profile: Profile, step: i64) {
        self.live += step;
        self.stems.total += step * i64::from(profile.stems);
        self.grams.total += step * i64::from(profile.grams);
    }
}

/// A change that is not on disk yet.
#[derive(Clone)]
pub struct Pending {
    pub number: i64,
    /// `None` removes the entry.
    pub document: Option<Arc<Document>>,
}

/// Where the postings of one project's term are.
pub struct Location {
    /// Each with the index of its segment.
    stored: Vec<(usize, TermInfo)>,
    recent: Vec<(u32, u32)>,
}

impl Location {
    /// Those of deleted and replaced documents count too.
    pub fn postings(&self) -> usize {
        let stored = self.stored.iter().map(|(_, info)| info.doc_freq as usize);
        stored.sum::<usize>() + self.recent.len()
    }
}

#[derive(Default)]
pub struct View {
    /// Each with the number of its first document. Pending documents are numbered after these.
    segments: Vec<(usize, Segment)>,
    /// By document number.
    slots: Vec<Slot>,
    numbers: FxHashMap<EntryId, (ProjectId, u32)>,
    projects: FxHashMap<ProjectId, ProjectDocuments>,
    recent: Recent,
    vocabularies: Vocabularies,
    pending: BTreeMap<EntryId, Pending>,
    applied: usize,
    /// About the memory that the pending changes take, counted in terms.
    load: usize,
    /// Every change up to this one is applied.
    last_change: i64,
    /// The projects that searches have brought further than that, and how far.
    ahead: FxHashMap<ProjectId, i64>,
}

impl View {
    pub fn new(segments: Vec<Segment>, last_change: i64) -> Self {
        let mut view = Self { last_change, ..Self::default() };
        view.numbers.reserve(segments.iter().map(|it| it.documents() as usize).sum());
        for segment in segments {
            let first = view.slots.len();
            for (profile, is_live) in segment.profiles() {
                view.push(profile, is_live);
            }
            view.segments.push((first, segment));
        }
        view
    }

    /// Returns the document's number.
    fn push(&mut self, profile: Profile, is_live: bool) -> u32 {
        let number = self.slots.len() as u32;
        let documents = self.projects.entry(profile.project).or_default();
        documents.stored += 1;
        self.slots.push(if is_live { documents.push(profile) } else { GONE });
        if is_live {
            self.numbers.insert(profile.entry, (profile.project, number));
        }
        number
    }

    /// Applies a change, which [`Self::advance`] then counts as reached.
    pub fn apply(&mut self, entry: EntryId, change: Pending) {
        /// What a change costs besides its terms.
        const FIXED_LOAD: usize = 100;
        self.load +=
            FIXED_LOAD + change.document.as_ref().map_or(0, |document| document.term_count());
        if let Some((project, number)) = self.numbers.remove(&entry) {
            let slot = std::mem::replace(&mut self.slots[number as usize], GONE);
            self.projects.entry(project).or_default().remove(slot);
        }
        if let Some(document) = &change.document {
            let number = self.push(document.profile, true);
            self.recent.add(number, document);
            self.vocabularies.add(document);
        }
        self.applied += 1;
        self.pending.insert(entry, change);
    }

    pub fn last_change(&self) -> i64 {
        self.last_change
    }

    /// The number up to which the changes of this project, or of all, are applied.
    pub fn level(&self, project: Option<ProjectId>) -> i64 {
        let ahead = project.and_then(|project| self.ahead.get(&project));
        ahead.map_or(self.last_change, |&ahead| ahead.max(self.last_change))
    }

    pub fn advance(&mut self, project: Option<ProjectId>, number: i64) {
        let level = match project {
            Some(project) => self.ahead.entry(project).or_default(),
            None => &mut self.last_change,
        };
        *level = number.max(*level);
    }

    /// Takes over from the view that this one replaces how far it had come, and its vocabularies.
    pub fn continue_from(&mut self, earlier: &mut Self) {
        self.vocabularies = std::mem::take(&mut earlier.vocabularies);
        self.last_change = earlier.last_change;
        self.ahead.extend(earlier.ahead.iter().filter(|(_, level)| **level > earlier.last_change));
    }

    pub fn load(&self) -> usize {
        self.load
    }

    pub fn pending(&self) -> impl Iterator<Item = (EntryId, &Pending)> {
        self.pending.iter().map(|(entry, change)| (*entry, change))
    }

    /// How many changes memory holds, replaced ones included.
    pub fn backlog(&self) -> usize {
        self.applied
    }

    pub fn documents(&self, project: ProjectId) -> &ProjectDocuments {
        const NO_LENGTHS: Lengths = Lengths { by_slot: Vec::new(), total: 0 };
        static EMPTY: ProjectDocuments = ProjectDocuments {
            profiles: Vec::new(),
            stems: NO_LENGTHS,
            grams: NO_LENGTHS,
            live: 0,
            stored: 0,
        };
        self.projects.get(&project).unwrap_or(&EMPTY)
    }

    /// The live documents of one project, or of all.
    pub fn profiles(&self, project: Option<ProjectId>) -> impl Iterator<Item = &Profile> {
        (self.projects.iter())
            .filter(move |(id, _)| project.is_none_or(|project| project == **id))
            .flat_map(|(_, documents)| documents.profiles.iter().flatten())
    }

    pub fn vocabulary(&self, project: ProjectId) -> Result<Arc<Vocabulary>> {
        self.vocabularies.get_or_load(project, || {
            let mut vocabulary = Vocabulary::default();
            for (_, segment) in &self.segments {
                vocabulary.add_stored(project, segment)?;
            }
            let recent = self.pending.values().filter_map(|change| change.document.as_deref());
            recent.filter(|it| it.profile.project == project).for_each(|it| vocabulary.add(it));
            Ok(vocabulary)
        })
    }

    /// Returns whether there were any.
    pub fn drop_idle_vocabularies(&self) -> bool {
        self.vocabularies.drop_idle()
    }

    pub fn locate(&self, project: ProjectId, kind: Kind, term: &str) -> Result<Location> {
        let (key, mut stored) = (document::key(project, kind, term), Vec::new());
        for (index, (_, segment)) in self.segments.iter().enumerate() {
            stored.extend(segment.postings.terms().get(&key)?.map(|info| (index, info)));
        }
        Ok(Location { stored, recent: self.recent.postings(&key) })
    }

    /// Adds a term's postings to `found`. It may stop once that has `enough`.
    pub fn append_postings(
        &self,
        term: &Location,
        enough: usize,
        found: &mut Postings,
    ) -> Result<()> {
        found.reserve(term.postings().min(enough));
        for (index, info) in &term.stored {
            let (first, Segment { postings, .. }) = &self.segments[*index];
            let mut block =
                postings.read_block_postings_from_terminfo(info, IndexRecordOption::WithFreqs)?;
            let slots = &self.slots[*first..];
            while !block.docs().is_empty() && found.len() < enough {
                append_live(
                    block.docs().iter().copied().zip(block.freqs().iter().copied()),
                    slots,
                    found,
                );
                block.advance();
            }
        }
        append_live(term.recent.iter().copied(), &self.slots, found);
        Ok(())
    }

    /// The number of a live entry's document. Within a project, numbers rise as slots do.
    pub fn number(&self, entry: EntryId) -> Option<u32> {
        self.numbers.get(&entry).map(|&(_, number)| number)
    }

    /// Adds a term's postings for these live documents alone, whose numbers must rise. It skips the
    /// blocks between them.
    pub fn append_postings_of(
        &self,
        term: &Location,
        numbers: &[u32],
        found: &mut Postings,
    ) -> Result<()> {
        let mut add = |number: u32, count| found.push((self.slots[number as usize], count));
        for (index, info) in &term.stored {
            let (first, segment) = &self.segments[*index];
            let (first, end) = (*first as u32, *first as u32 + segment.documents());
            let from = |number| numbers.partition_point(|&other| other < number);
            let wanted = &numbers[from(first)..from(end)];
            if wanted.is_empty() {
                continue;
            }
            let mut block = (segment.postings)
                .read_block_postings_from_terminfo(info, IndexRecordOption::WithFreqs)?;
            for &number in wanted {
                let at = block.seek(number - first);
                if block.doc(at) == number - first {
                    add(number, block.freq(at));
                }
            }
        }
        let recent = term.recent.iter().filter(|(number, _)| numbers.binary_search(number).is_ok());
        recent.for_each(|&(number, count)| add(number, count));
        Ok(())
    }
}

/// Writes every posting and steps past the live ones, which is quicker than a branch for each.
fn append_live(
    postings: impl ExactSizeIterator<Item = (u32, u32)>,
    slots: &[Slot],
    found: &mut Postings,
) {
    let mut end = found.len();
    found.resize(end + postings.len(), (GONE, 0));
    let room = found.as_mut_slice();
    for (number, count) in postings {
        let slot = slots.get(number as usize).copied().unwrap_or(GONE);
        room[end] = (slot, count);
        end += usize::from(slot != GONE);
    }
    found.truncate(end);
}
