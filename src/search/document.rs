//! An entry as the index holds it.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::analysis::{Kind, analyse};
use crate::entry::{EntryId, ProjectId, text};
use crate::store::changes::Change;

/// How many times a word of the title, or of an "Also searched as" line, counts.
const TITLE_WEIGHT: u32 = 3;

/// What ranking needs to know about an entry besides its terms.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub entry: EntryId,
    pub project: ProjectId,
    pub stems: u32,
    pub grams: u32,
    pub curated: bool,
}

#[derive(Debug)]
pub struct Document {
    pub profile: Profile,
    /// The distinct [`key`]s, separated by spaces, and how often each occurs.
    keys: String,
    counts: Vec<u32>,
}

/// A term as it is indexed. Projects share one index but no term, and so no statistic.
pub fn key(project: ProjectId, kind: Kind, term: &str) -> String {
    format!("{:x}:{}{term}", project.0, kind as u8 as char)
}

impl Document {
    /// `None` for an entry that is trashed or gone.
    pub fn new(change: &Change) -> Option<Self> {
        let project = change.project_id?;
        let mut profile = Profile {
            entry: change.entry_id,
            project,
            stems: 0,
            grams: 0,
            curated: change.curated,
        };
        let mut terms = FxHashMap::<String, u32>::default();
        let mut scratch = String::new();
        let mut add = |text: &str, weight: u32, is_name: bool| {
            analyse(text, is_name, &mut |kind, term| {
                match kind {
                    Kind::Stem => profile.stems += weight,
                    Kind::Gram => profile.grams += weight,
                    Kind::Identifier => {}
                }
                scratch.clear();
                scratch.push(kind as u8 as char);
                scratch.push_str(term);
                match terms.get_mut(&scratch) {
                    Some(count) => *count += weight,
                    None => drop(terms.insert(scratch.clone(), weight)),
                }
            });
        };
        add(&change.title, TITLE_WEIGHT, true);
        add(&change.tags, 1, true);
        add(&change.content, 1, false);
        for aliases in text::search_aliases(&change.content) {
            add(aliases, TITLE_WEIGHT - 1, true);
        }
        if crate::entry::Slug::derive(&change.title).as_str() != change.slug {
            add(&change.slug, 1, true);
        }

        let mut keys = String::new();
        for term in terms.keys() {
            let _ = write!(keys, "{:x}:{term} ", project.0);
        }
        Some(Self { profile, keys, counts: terms.into_values().collect() })
    }

    pub fn terms(&self) -> impl Iterator<Item = (&str, u32)> {
        self.keys.split(' ').zip(self.counts.iter().copied())
    }
}
