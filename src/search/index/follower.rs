//! `Search`, the handle to the index. It applies the database's changes to the index in memory,
//! and writes them to disk in batches.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use rustc_hash::{FxHashMap, FxHashSet};
use tokio::sync::{Mutex, watch};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::corpus::Corpus;
use super::disk::{Disk, Stamp};
use super::document::Document;
use super::lookups;
use super::view::{Pending, View};
use crate::entry::{EntryId, ProjectId};
use crate::error::Result;
use crate::search::meaning::{Meaning, SemanticState};
use crate::search::rank::{self, Ranking, Request};
use crate::search::text::analysis::{self, Kind};
use crate::search::text::query;
use crate::store::Store;
use crate::store::changes::{self, OwnedChange, Portion, Position};

/// How soon the command line's writes are noticed without a search that needs them.
const POLL: Duration = Duration::from_millis(500);
/// A search that is at most this far behind catches up on all projects, which saves the
/// background job doing it again. Otherwise it reads only its own project's changes.
const FEW_CHANGES: i64 = 16;
/// Analysing less text than this takes about as long as handing it to another thread.
const INLINE_BYTES: usize = 4 << 10;
/// Catching up on this many takes well under a second.
const NEAR_CHANGES: i64 = 1_000;
/// A commit costs about ten writes, so it waits for this many changes or this long.
const COMMIT_BACKLOG: usize = 256;
const COMMIT_AFTER: Duration = Duration::from_secs(5);
/// While catching up on many changes, larger commits mean fewer merges. This many terms take some
/// 30 MB until they are committed.
const BULK_LOAD: usize = 500_000;

/// A project's change number as a call's key check saw it, which saves a search a query. It lapses
/// with the next write of this process.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub last_change: i64,
    pub writes: u64,
}

#[derive(Clone)]
pub struct Search(Arc<Shared>);

struct Shared {
    store: Store,
    disk: Disk,
    view: RwLock<View>,
    meaning: Meaning,
    /// Held while the changes of one project, or of all, are read and applied, so that no two tasks
    /// do the same work.
    reading: parking_lot::Mutex<FxHashMap<Option<ProjectId>, Arc<Mutex<()>>>>,
    /// The epoch of the history that the view follows. It changes only while `committed` is held.
    epoch: AtomicI64,
    /// How often the view was emptied.
    resets: AtomicU64,
    /// What the folder holds, or `None` if it must be made anew. Held during a commit.
    committed: Mutex<Option<Stamp>>,
    /// Counts the writes of this process.
    changed: watch::Sender<u64>,
}

impl Search {
    /// Loads the index, or starts an empty one where it is missing, damaged or of another history.
    pub async fn open(store: Store, path: PathBuf) -> Result<Self> {
        let database = changes::position(&mut store.reader().await?).await?;
        let existed = path.exists();
        let shared = Arc::new(Shared {
            store,
            disk: Disk::new(path),
            view: RwLock::default(),
            meaning: Meaning::default(),
            reading: parking_lot::Mutex::default(),
            epoch: AtomicI64::new(database.epoch),
            resets: AtomicU64::default(),
            committed: Mutex::default(),
            changed: watch::Sender::default(),
        });
        let loading = Arc::clone(&shared);
        let load = move || {
            let (stamp, segments) = loading.disk.load()?;
            Ok::<_, crate::Error>((stamp, View::new(segments, stamp.last_change)))
        };
        // A damaged file can also make tantivy panic.
        match spawn_blocking(load).await {
            Ok(Ok((stamp, view))) if stamp.leads_to(database) => {
                *shared.view.write() = view;
                *shared.committed.lock().await = Some(stamp);
            }
            _ if database.last_change > 0 => {
                tracing::info!(existed, "rebuilding the index from the database")
            }
            _ => {}
        }
        Ok(Self(shared))
    }

    pub fn wake(&self) {
        self.0.changed.send_modify(|writes| *writes += 1);
    }

    /// Call it before reading the change number for a [`Sighting`].
    pub fn writes(&self) -> u64 {
        *self.0.changed.borrow()
    }

    /// Signals each write of this process.
    pub fn subscribe(&self) -> watch::Receiver<u64> {
        self.0.changed.subscribe()
    }

    /// How many change numbers the view is behind the database.
    pub async fn lag(&self) -> Result<i64> {
        let database = self.check_history().await?;
        Ok((database.last_change - self.0.view.read().last_change()).max(0))
    }

    /// Reads the database's position, and starts a rebuild if it was restored under this server.
    async fn check_history(&self) -> Result<Position> {
        let shared = &self.0;
        let resets = shared.resets.load(Ordering::SeqCst);
        let (epoch, level) =
            (shared.epoch.load(Ordering::SeqCst), shared.view.read().last_change());
        let database = changes::position(&mut shared.store.reader().await?).await?;
        if !database.continues(epoch, level) {
            let mut committed = shared.committed.lock().await;
            // Another task may have seen it first.
            if shared.resets.load(Ordering::SeqCst) == resets {
                tracing::warn!("the database was restored; rebuilding the index");
                shared.epoch.store(database.epoch, Ordering::SeqCst);
                shared.reset(&mut committed);
            }
        }
        Ok(database)
    }

    /// Afterwards the view holds every write to this project that was answered before.
    pub async fn catch_up_on(&self, project: ProjectId, sighting: Option<Sighting>) -> Result<()> {
        self.catch_up_for(project, self.last_in(project, sighting).await?).await
    }

    /// [`Self::catch_up_on`], unless that means waiting for a rebuild or a large import.
    pub async fn catch_up_if_near(
        &self,
        project: ProjectId,
        sighting: Option<Sighting>,
    ) -> Result<()> {
        let wanted = self.last_in(project, sighting).await?;
        let is_near = wanted - self.0.view.read().level(Some(project)) <= NEAR_CHANGES;
        if is_near { self.catch_up_for(project, wanted).await } else { Ok(()) }
    }

    async fn catch_up_for(&self, project: ProjectId, wanted: i64) -> Result<()> {
        let (own, all) = {
            let view = self.0.view.read();
            (view.level(Some(project)), view.last_change())
        };
        match wanted {
            _ if wanted <= own => Ok(()),
            _ if wanted - all <= FEW_CHANGES => self.catch_up_to(None, wanted).await,
            _ => self.catch_up_to(Some(project), wanted).await,
        }
    }

    async fn last_in(&self, project: ProjectId, sighting: Option<Sighting>) -> Result<i64> {
        match sighting.filter(|sighting| sighting.writes == self.writes()) {
            Some(sighting) => Ok(sighting.last_change),
            None => changes::last_in_project(&mut self.0.store.reader().await?, project).await,
        }
    }

    pub fn meaning(&self) -> &Meaning {
        &self.0.meaning
    }

    pub fn rank(&self, request: &Request) -> Result<Ranking> {
        self.rank_with(request, &[])
    }

    /// [`Self::rank`], with the entries of the projects `shared` in the same list.
    pub(crate) fn rank_with(&self, request: &Request, shared: &[ProjectId]) -> Result<Ranking> {
        let view = self.0.view.read();
        let corpus =
            Corpus::new(&view, [request.project].into_iter().chain(shared.iter().copied()));
        rank::rank(&corpus, request)
    }

    /// The few entries that have the most of these [prints](crate::search::likeness::Wording::prints).
    pub fn sharing_prints(&self, project: ProjectId, prints: &[u64]) -> Result<Vec<EntryId>> {
        lookups::sharing_prints(&Corpus::new(&self.0.view.read(), [project]), prints)
    }

    /// The identifiers and codes in a text of any length that the fewest entries have, if few do.
    pub fn rare_identifiers(
        &self,
        project: ProjectId,
        text: &str,
        limit: usize,
    ) -> Result<Vec<String>> {
        self.rare_identifiers_in(&[project], text, limit)
    }

    /// [`Self::rare_identifiers`] of several projects together.
    pub(crate) fn rare_identifiers_in(
        &self,
        projects: &[ProjectId],
        text: &str,
        limit: usize,
    ) -> Result<Vec<String>> {
        let (identifiers, view) = (query::identifiers(text), self.0.view.read());
        lookups::rare_identifiers(&Corpus::new(&view, projects.iter().copied()), identifiers, limit)
    }

    /// Whether a live entry has this identifier, or a word with this word's stem.
    pub(crate) fn has_word(&self, projects: &[ProjectId], word: &str) -> Result<bool> {
        let (view, word) = (self.0.view.read(), analysis::normalise(word));
        let corpus = Corpus::new(&view, projects.iter().copied());
        Ok(corpus.has(Kind::Stem, &analysis::stem(&word))?
            || corpus.has(Kind::Identifier, &word)?)
    }

    /// How many live entries are embedded and how many wait for it, in one project or in all.
    pub fn embedding_progress(&self, project: Option<ProjectId>) -> (u64, u64) {
        if self.0.meaning.state() == SemanticState::Off {
            return (0, 0);
        }
        let view = self.0.view.read();
        self.0.meaning.progress(view.profiles(project))
    }

    /// Frees what it holds for projects that nobody has searched since the last call. It blocks.
    pub(crate) fn drop_idle(&self) {
        let has_idle = self.0.view.read().drop_idle_vocabularies();
        // Projects share the files, so those in use map their pages again.
        if has_idle {
            self.0.disk.release_pages();
        }
    }

    /// Catches up, and puts everything on disk.
    pub async fn persist(&self) -> Result<()> {
        let database = self.check_history().await?;
        self.catch_up_to(None, database.last_change).await?;
        self.commit(database.erasures).await
    }

    /// The background job.
    pub async fn follow(&self, stop: CancellationToken) {
        let meaning = self.0.meaning.supervise(&self.0.store, self.subscribe(), &stop);
        tokio::join!(self.follow_words(stop.clone()), meaning);
    }

    async fn follow_words(&self, stop: CancellationToken) {
        let mut changed = self.subscribe();
        let (mut tried_at, mut failing) = (Instant::now(), false);
        let mut checked_at = Instant::now();
        while !stop.is_cancelled() {
            let step = async {
                if checked_at.elapsed() >= POLL {
                    self.check_history().await?;
                    checked_at = Instant::now();
                }
                self.catch_up_to(None, i64::MAX).await?;
                let is_full = self.0.view.read().backlog() >= COMMIT_BACKLOG;
                if (is_full && !failing) || tried_at.elapsed() >= COMMIT_AFTER {
                    tried_at = Instant::now();
                    self.persist().await?;
                    failing = false;
                }
                Ok::<_, crate::Error>(())
            };
            let Some(result) = stop.run_until_cancelled(step).await else { return };
            if let Err(error) = result
                && !std::mem::replace(&mut failing, true)
            {
                tracing::warn!(
                    cause = error.detail(),
                    "the index cannot be saved; search goes on from memory"
                );
            }
            stop.run_until_cancelled(tokio::time::timeout(POLL, changed.changed())).await;
        }
    }

    /// Applies the changes of one project, or of all. Ends early if the database has no more.
    async fn catch_up_to(&self, project: Option<ProjectId>, wanted: i64) -> Result<()> {
        let reading = Arc::clone(self.0.reading.lock().entry(project).or_default());
        let level = || self.0.view.read().level(project);
        let mut is_full = false;
        while level() < wanted {
            // Only who has more to read waits for a commit. A search needs no disk, so a failure
            // here is the background job's to report.
            if is_full {
                self.commit(0).await.ok();
            }
            let _turn = reading.lock().await;
            let (resets, from) = (self.0.resets.load(Ordering::SeqCst), level());
            if from >= wanted {
                break;
            }
            let Portion { changes, is_last } =
                changes::next_portion(&mut self.0.store.reader().await?, project, from).await?;
            let Some(last) = changes.last().map(|last| last.change.number) else { break };
            let analysed = self.analyse(changes).await?;

            let mut view = self.0.view.write();
            // The view was emptied meanwhile, for a rebuild.
            if self.0.resets.load(Ordering::SeqCst) != resets {
                continue;
            }
            let before = view.load();
            for (owner, entry, change) in analysed {
                // Another task may have applied this change, or a later one of its entry.
                if change.number > view.level(owner) {
                    view.apply(entry, change);
                }
            }
            view.advance(project, last);
            is_full = before / BULK_LOAD != view.load() / BULK_LOAD;
            if is_last {
                break;
            }
        }
        Ok(())
    }

    /// Leaves out the changes that a search has applied already.
    async fn analyse(
        &self,
        mut changes: Vec<OwnedChange>,
    ) -> Result<Vec<(Option<ProjectId>, EntryId, Pending)>> {
        {
            let view = self.0.view.read();
            changes.retain(|row| row.change.number > view.level(row.owner));
        }
        let is_small = changes.len() <= 1
            && changes.iter().all(|row| row.change.content.len() <= INLINE_BYTES);
        let pending = |OwnedChange { change, owner }| {
            let document = Document::new(&change).map(Arc::new);
            (owner, change.entry_id, Pending { document, number: change.number })
        };
        let analyse = move || changes.into_iter().map(pending).collect();
        Ok(if is_small { analyse() } else { spawn_blocking(analyse).await? })
    }

    /// Runs to its end even if the caller is dropped. Erasures up to `erasures` leave the files.
    async fn commit(&self, erasures: i64) -> Result<()> {
        let shared = Arc::clone(&self.0);
        tokio::spawn(async move {
            let mut committed = shared.committed.lock().await;
            let empty = Stamp::empty(shared.epoch.load(Ordering::SeqCst));
            let (worker, known) = (Arc::clone(&shared), *committed);
            let result = spawn_blocking(move || worker.write(known, empty, erasures)).await;
            match result.unwrap_or_else(|panic| Err(panic.into())) {
                Ok(stamp) => *committed = Some(stamp),
                Err(error) => {
                    if known.is_some_and(|known| !shared.disk.holds(known)) {
                        tracing::warn!(
                            "the index folder has changed under the server; rebuilding it"
                        );
                        shared.reset(&mut committed);
                    }
                    return Err(error);
                }
            }
            Ok(())
        })
        .await?
    }
}

impl Shared {
    /// Empties the view, for a rebuild. The next commit makes the folder anew.
    fn reset(&self, committed: &mut Option<Stamp>) {
        let mut view = self.view.write();
        (*view, *committed) = (View::default(), None);
        self.resets.fetch_add(1, Ordering::SeqCst);
    }

    fn write(&self, committed: Option<Stamp>, empty: Stamp, erasures: i64) -> Result<Stamp> {
        let view = self.view.read();
        let changes: Vec<_> =
            view.pending().map(|(entry, change)| (entry, change.document.clone())).collect();
        let saved: FxHashSet<i64> = view.pending().map(|(_, change)| change.number).collect();
        let mut stamp = committed.unwrap_or(empty);
        let compact = erasures > stamp.erasures;
        (stamp.last_change, stamp.erasures) = (view.last_change(), stamp.erasures.max(erasures));
        drop(view);
        match committed {
            Some(committed) if !self.disk.holds(committed) => {
                return Err(crate::Error::unavailable("the index is damaged"));
            }
            Some(committed)
                if committed == stamp && changes.is_empty() && self.disk.is_merged() =>
            {
                return Ok(stamp);
            }
            Some(_) => {}
            None => self.disk.reset()?,
        }

        let mut next = View::new(self.disk.commit(&changes, stamp, compact)?, stamp.last_change);
        let mut view = self.view.write();
        for (entry, change) in view.pending().filter(|(_, change)| !saved.contains(&change.number))
        {
            next.apply(entry, change.clone());
        }
        next.continue_from(&mut view);
        // The old view is freed after the lock is.
        std::mem::swap(&mut *view, &mut next);
        drop(view);
        Ok(stamp)
    }
}
