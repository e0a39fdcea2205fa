//! The tantivy index on disk. Every function here blocks.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use serde::{Deserialize, Serialize};
use tantivy::columnar::Column;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{
    Index, IndexSettings, IndexWriter, InvertedIndexReader, SegmentReader, TantivyDocument, Term,
};

use super::counted_terms::{self, CountedTerms};
use super::directory::{Loaded, LoadedDirectory};
use super::document::{Document, Profile};
use crate::data_dir::create_private_dir;
use crate::entry::{EntryId, ProjectId};
use crate::error::{Error, Result};
use crate::search::text::analysis;
use crate::store::changes::Position;

const TERMS: Field = Field::from_field_id(0);
const ENTRY: Field = Field::from_field_id(1);
/// The fields of a [`Profile`], which follow `TERMS` in the schema.
const COLUMNS: [&str; 6] = ["entry", "project", "stems", "grams", "curated", "version"];
/// The name under which released indexes know the tokenizer of `TERMS`.
const TOKENIZER: &str = "whitespace";
const WRITER_BYTES: usize = 32 << 20;
/// A commit of so many changes is likely to be followed by more.
const BULK_CHANGES: usize = 100;

/// What the index holds, stored with each commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    analyser: u32,
    epoch: i64,
    pub last_change: i64,
    pub erasures: i64,
}

impl Stamp {
    pub fn empty(epoch: i64) -> Self {
        Self {
            analyser: analysis::VERSION,
            epoch,
            last_change: 0,
            // What a rebuild has read may be erased before its first commit.
            erasures: 0,
        }
    }

    /// Whether the database's changes continue where this index ends.
    pub fn leads_to(self, database: Position) -> bool {
        self.analyser == analysis::VERSION && database.continues(self.epoch, self.last_change)
    }
}

pub struct Segment {
    pub postings: Arc<InvertedIndexReader>,
    /// Those of [`COLUMNS`].
    columns: Vec<Column<i64>>,
    /// Keeps the segment's other files loaded, for the next commit.
    reader: SegmentReader,
}

impl Segment {
    fn open(segment: &tantivy::Segment) -> Result<Self> {
        let reader = SegmentReader::open(segment)?;
        let columns = COLUMNS.iter().map(|name| reader.fast_fields().i64(name));
        let columns = columns.collect::<tantivy::Result<_>>()?;
        Ok(Self { postings: reader.inverted_index(TERMS)?, columns, reader })
    }

    /// By document number, each with whether it is live.
    pub fn profiles(&self) -> impl Iterator<Item = (Profile, bool)> {
        (0..self.documents()).map(|doc| {
            let value = |column: usize| self.columns[column].first(doc).unwrap_or(0);
            let profile = Profile {
                entry: EntryId(value(0)),
                project: ProjectId(value(1)),
                stems: value(2) as u32,
                grams: value(3) as u32,
                curated: value(4) != 0,
                version: value(5),
            };
            (profile, !self.reader.is_deleted(doc))
        })
    }

    /// Deleted ones included.
    pub fn documents(&self) -> u32 {
        self.reader.max_doc()
    }
}

pub struct Disk {
    path: PathBuf,
    loaded: Loaded,
    /// The last commit had many changes, or was another process's, and so may have left many segments.
    has_put_off_merging: AtomicBool,
}

impl Disk {
    pub fn new(path: PathBuf) -> Self {
        Self { path, loaded: Loaded::default(), has_put_off_merging: AtomicBool::default() }
    }

    fn open(&self) -> Result<Index> {
        Ok(Index::open(LoadedDirectory::open(&self.path, &self.loaded)?)?)
    }

    /// Reads the index and checks every file.
    pub fn load(&self) -> Result<(Stamp, Vec<Segment>)> {
        let index = self.open()?;
        // First, so that the check reads the very bytes that searches will.
        let segments = segments(&index)?;
        if index.schema() != schema() || !index.validate_checksum()?.is_empty() {
            return Err(Error::unavailable("the index is damaged"));
        }
        self.has_put_off_merging.store(segments.len() > 1, Ordering::Relaxed);
        self.release_pages();
        Ok((stamp(&index)?, segments))
    }

    /// Afterwards the process holds only the pages that searches read again.
    pub fn release_pages(&self) {
        self.loaded.lock().values().filter_map(Weak::upgrade).for_each(|it| it.release_pages());
    }

    /// Whether the folder still holds the commit that `expected` describes.
    pub fn holds(&self, expected: Stamp) -> bool {
        let check = || {
            let index = self.open()?;
            let ids: Vec<String> =
                index.searchable_segment_ids()?.iter().map(|id| id.uuid_string()).collect();
            Ok::<_, Error>(stamp(&index)? == expected && self.has_whole_files(&ids))
        };
        check().unwrap_or(false)
    }

    /// Searches use a copy, so nothing else would notice a file that is cut or gone.
    fn has_whole_files(&self, segment_ids: &[String]) -> bool {
        self.loaded.lock().iter().all(|(name, loaded)| {
            // A list of deletions is replaced while its segment lives on.
            let is_current = segment_ids.iter().any(|id| {
                name.to_string_lossy().starts_with(id) && name.extension() != Some("del".as_ref())
            });
            let length = || self.path.join(name).metadata().ok().map(|file| file.len());
            loaded
                .upgrade()
                .filter(|_| is_current)
                .is_none_or(|loaded| length() == Some(loaded.bytes().len() as u64))
        })
    }

    /// Replaces whatever is in the folder by an empty index.
    pub fn reset(&self) -> Result<()> {
        self.loaded.lock().clear();
        match std::fs::remove_dir_all(&self.path) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(error.into()),
            _ => create_private_dir(&self.path)?,
        }
        let settings =
            IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
        Index::create(LoadedDirectory::open(&self.path, &self.loaded)?, schema(), settings)?;
        Ok(())
    }

    /// If not, even a commit without changes has work to do.
    pub fn is_merged(&self) -> bool {
        !self.has_put_off_merging.load(Ordering::Relaxed)
    }

    /// The writer lives for one commit, so an idle server has neither its threads nor its memory.
    /// `compact` rewrites the segments that hold deleted documents.
    pub fn commit(
        &self,
        changes: &[(EntryId, Option<Arc<Document>>)],
        stamp: Stamp,
        compact: bool,
    ) -> Result<Vec<Segment>> {
        let index = self.open()?;
        index.tokenizers().register(TOKENIZER, CountedTerms);
        let options = IndexWriterOptions::builder().num_worker_threads(1).num_merge_threads(1);
        let mut writer: IndexWriter =
            index.writer_with_options(options.memory_budget_per_thread(WRITER_BYTES).build())?;
        let is_bulk = changes.len() >= BULK_CHANGES;
        self.has_put_off_merging.store(is_bulk, Ordering::Relaxed);
        writer.set_merge_policy(Box::new(merge_policy(is_bulk, compact)));

        for (entry, document) in changes {
            writer.delete_term(Term::from_field_i64(ENTRY, entry.0));
            if let Some(document) = document {
                writer.add_document(indexable(document))?;
            }
        }
        let mut commit = writer.prepare_commit()?;
        commit.set_payload(&serde_json::json!(stamp).to_string());
        commit.commit()?;
        writer.wait_merging_threads()?;
        if compact {
            let writer: IndexWriter = index.writer_with_num_threads(1, WRITER_BYTES)?;
            writer.garbage_collect_files().wait()?;
            if index.searchable_segment_metas()?.iter().any(|segment| segment.has_deletes()) {
                return Err(Error::unavailable("the index still holds deleted entries"));
            }
        }
        segments(&index)
    }
}

/// A search looks each of its terms up in every segment, so there should be few. But merging that
/// eagerly would slow an import down, so it waits for a commit of few changes.
fn merge_policy(is_bulk: bool, compact: bool) -> LogMergePolicy {
    let mut policy = LogMergePolicy::default();
    if is_bulk {
        policy.set_min_num_segments(4);
        policy.set_min_layer_size(200);
    } else {
        // Each segment ends up at least four times as large as the next.
        policy.set_min_num_segments(2);
        policy.set_level_log_size(2.0);
        policy.set_min_layer_size(64);
    }
    policy.set_del_docs_ratio_before_merge(if compact { f32::MIN_POSITIVE } else { 0.3 });
    policy
}

fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(TOKENIZER)
        .set_index_option(IndexRecordOption::WithFreqs)
        .set_fieldnorms(false);
    let mut schema = Schema::builder();
    schema.add_text_field("terms", TextOptions::default().set_indexing_options(indexing));
    schema.add_i64_field(COLUMNS[0], INDEXED | FAST);
    for column in &COLUMNS[1..] {
        schema.add_i64_field(column, FAST);
    }
    schema.build()
}

fn indexable(document: &Document) -> TantivyDocument {
    let mut indexable = TantivyDocument::new();
    indexable.add_text(TERMS, counted_terms::text(document));
    let Profile { entry, project, stems, grams, curated, version } = document.profile;
    for (field, value) in
        (1..).zip([entry.0, project.0, stems.into(), grams.into(), curated.into(), version])
    {
        indexable.add_i64(Field::from_field_id(field), value);
    }
    indexable
}

fn stamp(index: &Index) -> Result<Stamp> {
    serde_json::from_str(&index.load_metas()?.payload.unwrap_or_default())
        .map_err(Error::unavailable)
}

fn segments(index: &Index) -> Result<Vec<Segment>> {
    index.searchable_segments()?.iter().map(Segment::open).collect()
}
