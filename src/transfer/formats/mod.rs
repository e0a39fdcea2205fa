//! From the bytes of files to notes. Nothing here does I/O.

pub mod front_matter;

mod dates;
mod fields;
mod graph;
mod history;
mod json;
mod markdown;
mod sections;
mod table;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

pub use self::history::history_path;
use super::bundle::Format;
use super::limits;
use super::note::Note;
use super::report::{Cause, Problem};
use crate::entry::limits::TITLE_CHARS;
use crate::entry::text;

#[derive(Debug, Default)]
pub struct Reading {
    pub notes: Vec<Note>,
    pub problems: Vec<Problem>,
}

/// With `split`, a Markdown file gives one note for each of its sections.
pub fn read(mut files: BTreeMap<String, (Format, Vec<u8>)>, split: bool) -> Reading {
    let histories: BTreeMap<_, _> =
        files.extract_if(.., |_, (format, _)| *format == Format::History).collect();
    let mut all = Reading::default();
    let mut room =
        Room { notes: limits::NOTES, kept_bytes: limits::KEPT_BYTES, problems: limits::PROBLEMS };
    for (path, (format, bytes)) in files {
        let mut file = File::new(&path, &mut room);
        let text = decode(&bytes, &mut file);
        match format {
            Format::Markdown => markdown::read(&text, split, &mut file),
            _ if file.holds_binary(&text) => {}
            Format::Table => table::read(&unix_lines(&text), &mut file),
            Format::Json | Format::History => json::read(&unix_lines(&text), &mut file),
        }
        let Reading { mut notes, problems } = file.found;
        all.problems.extend(problems);
        let history_path = history_path(&path);
        if let ([note], Some((_, bytes))) = (&mut notes[..], histories.get(&history_path))
            && note.facts.exact
        {
            // Versions cannot be added afterwards, so the entry waits until its history is whole.
            let mut file = File::new(&history_path, &mut room);
            note.history = history::read(&decode(bytes, &mut file), &mut file);
            if !file.found.problems.is_empty() {
                notes.clear();
                all.problems.extend(file.found.problems);
            }
        }
        all.notes.extend(notes);
    }
    all
}

/// What an import may still yield, so that small files cannot add up to any amount of memory.
struct Room {
    notes: usize,
    kept_bytes: usize,
    problems: usize,
}

/// Collects what one file yields.
struct File<'a> {
    path: &'a str,
    found: Reading,
    room: &'a mut Room,
    parts: FxHashSet<String>,
    is_abandoned: bool,
}

impl<'a> File<'a> {
    fn new(path: &'a str, room: &'a mut Room) -> Self {
        Self {
            path,
            found: Reading::default(),
            room,
            parts: FxHashSet::default(),
            is_abandoned: false,
        }
    }

    fn complain(&mut self, line: impl Into<Option<usize>>, cause: impl Into<Cause>) {
        if self.found.problems.len() >= self.room.problems.clamp(1, limits::PROBLEMS_PER_FILE) {
            self.abandon(line.into(), Cause::TooManyProblems);
        } else {
            self.room.problems = self.room.problems.saturating_sub(1);
            self.found.problems.push(Problem::new(self.path, line, cause));
        }
    }

    fn abandon(&mut self, line: Option<usize>, cause: Cause) {
        if !std::mem::replace(&mut self.is_abandoned, true) {
            self.found.problems.push(Problem::new(self.path, line, cause));
        }
    }

    fn add(&mut self, mut note: Note) {
        if !note.facts.exact {
            // Composing splits a few characters in two, which can take a title past its limit.
            note.text.title = text::shorten(&one_name(&note.text.title), TITLE_CHARS);
        }
        match (
            self.room.notes.checked_sub(1),
            self.room.kept_bytes.checked_sub(note.facts.kept.len()),
        ) {
            (None, _) => self.abandon(Some(note.line), Cause::TooManyNotes),
            (_, None) => self.abandon(Some(note.line), Cause::TooLarge(limits::KEPT_BYTES)),
            (Some(notes), Some(kept_bytes)) => {
                (self.room.notes, self.room.kept_bytes) = (notes, kept_bytes);
                self.found.notes.push(note);
            }
        }
    }

    /// Adds one note of several. It is known by its name, which survives a change of order;
    /// namesakes are told apart by their place in the file.
    fn add_part(&mut self, mut note: Note) {
        let name =
            note.facts.slug.as_ref().map_or_else(|| one_name(&note.name), ToString::to_string);
        let mut part = name.clone();
        for number in (2..100).chain(self.parts.len()..) {
            if self.parts.insert(part.clone()) {
                break;
            }
            part = format!("{name} ({number})");
        }
        note.part = Some(part);
        self.add(note);
    }

    /// Complains if so.
    fn holds_binary(&mut self, text: &str) -> bool {
        text.find('\0').inspect(|&at| self.complain(line_at(text, at), Cause::NotText)).is_some()
    }
}

/// What a byte-order mark says, else UTF-8, else Windows-1252. UTF-8 with a fault in it, such as a
/// last character cut in half, is still UTF-8.
fn decode<'a>(bytes: &'a [u8], file: &mut File) -> Cow<'a, str> {
    let is_utf8 = bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    let (text, _, is_damaged) =
        if is_utf8 { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 }.decode(bytes);
    if is_damaged {
        file.complain(
            text.find(char::REPLACEMENT_CHARACTER).map(|at| line_at(&text, at)),
            Cause::NotText,
        );
    }
    text
}

/// A title or name as it is compared and stored: on one line, with composed umlauts.
fn one_name(name: &str) -> String {
    text::one_line(name).nfc().collect()
}

fn unix_lines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + newlines(&text.as_bytes()[..offset])
}

fn newlines(text: impl AsRef<[u8]>) -> usize {
    text.as_ref().iter().filter(|&&byte| byte == b'\n').count()
}
