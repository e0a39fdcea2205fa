//! What an import does with one note. It replaces only what it wrote itself.

use super::placement::Place;
use crate::entry::FullEntry;
use crate::transfer::note::Note;
use crate::transfer::report::{Outcome, Skip};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Create,
    /// A new version.
    Revise,
    /// The text is the same, but its dates, marks or aliases are not.
    Amend,
    /// The entry says the same already. A receipt lets the next run follow the file.
    Acknowledge,
    Leave,
    Skip(Skip),
}

/// `is_checkout`: the note is an export of the entry's current version.
pub fn decide(
    note: &Note,
    place: &Place,
    before: Option<&FullEntry>,
    is_checkout: bool,
    overwrite: bool,
) -> Verdict {
    let receipt = place.receipt.as_ref();
    let unless = |skip, verdict| if overwrite { verdict } else { Verdict::Skip(skip) };
    let Some(before) = before else {
        return if receipt.is_some() {
            unless(Skip::Removed, Verdict::Create)
        } else {
            Verdict::Create
        };
    };
    let entry = &before.entry;
    if !entry.is_live() {
        return unless(Skip::Trashed, Verdict::Revise);
    }
    let is_ours = receipt.is_some_and(|receipt| receipt.version == entry.version);
    let is_checked = entry.marks.curated
        && receipt.is_none_or(|receipt| {
            receipt.curated_at.is_none() || receipt.curated_at != entry.marks.confirmed_at
        });
    if before.says(&note.text) {
        let same_facts = receipt.is_some_and(|receipt| receipt.facts_digest == note.facts_digest());
        return match (is_ours, same_facts) {
            (true, true) if place.is_known => Verdict::Leave,
            (true, false) if !(is_checked || entry.awaits_review()) || overwrite => Verdict::Amend,
            _ => Verdict::Acknowledge,
        };
    }
    let is_superseded =
        entry.superseded_by.is_some() && entry.superseded_by != note.facts.superseded_by;
    match receipt {
        _ if entry.awaits_review() => unless(Skip::AwaitsReview, Verdict::Revise),
        Some(_) if !is_ours && !is_checkout => unless(Skip::Edited, Verdict::Revise),
        _ if is_checked => unless(Skip::Curated, Verdict::Revise),
        None if !is_checkout => unless(Skip::Taken, Verdict::Revise),
        _ if is_superseded => unless(Skip::Superseded, Verdict::Revise),
        _ => Verdict::Revise,
    }
}

impl Verdict {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Create => Outcome::Created,
            Self::Revise | Self::Amend => Outcome::Updated,
            Self::Acknowledge | Self::Leave => Outcome::Unchanged,
            Self::Skip(skip) => Outcome::Skipped(skip),
        }
    }
}
