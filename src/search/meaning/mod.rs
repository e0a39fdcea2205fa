//! Search by meaning. Like the word index, the vectors are derived and follow the change numbers;
//! unlike it, they may lag, and an entry is found by its words until they have caught up.

mod embedding;
mod encoder;
mod model_files;
mod neighbours;
mod passages;
mod startup;
mod worker;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use rustc_hash::FxHashMap;
use tokio::sync::Semaphore;

pub use self::embedding::Nearest;
use self::embedding::{Embedding, Input, Probe, Vector};
use self::encoder::Encoder;
pub use self::model_files::NAME as MODEL;
pub use self::startup::ModelSource;
use super::document::Profile;
use crate::entry::{EntryId, ProjectId, text};

/// The rest of a longer question is searched by its words only.
const QUESTION_CHARS: usize = 600;
/// How many drafts' vectors are kept for the worker, which would otherwise compute them again.
const DRAFTS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SemanticState {
    #[default]
    Off,
    Downloading {
        percent: u8,
    },
    Loading,
    Ready,
    /// Search goes on by words. The message names the cause and the mend.
    Failed {
        message: String,
    },
}

#[derive(Default)]
struct Embeddings {
    by_project: FxHashMap<ProjectId, FxHashMap<EntryId, Embedding>>,
}

impl Embeddings {
    /// `None` until this very version is embedded: an old text must not be found.
    fn current(&self, project: ProjectId, entry: EntryId, version: i64) -> Option<&Embedding> {
        self.by_project.get(&project)?.get(&entry).filter(|embedding| embedding.version == version)
    }
}

#[derive(Clone)]
pub struct Meaning(Arc<Shared>);

struct Shared {
    state: RwLock<SemanticState>,
    encoder: OnceLock<Arc<Encoder>>,
    embeddings: RwLock<Embeddings>,
    drafts: Mutex<VecDeque<(u64, Vector)>>,
    /// What `prepare` leaves for the background job.
    job: Mutex<Option<startup::Job>>,
    /// More embeddings at once than there are cores would only make each slower.
    cores: Arc<Semaphore>,
}

impl Default for Meaning {
    fn default() -> Self {
        Self(Arc::new(Shared {
            state: RwLock::default(),
            encoder: OnceLock::new(),
            embeddings: RwLock::default(),
            drafts: Mutex::default(),
            job: Mutex::default(),
            cores: Arc::new(Semaphore::new(
                std::thread::available_parallelism().map_or(1, usize::from),
            )),
        }))
    }
}

impl Meaning {
    pub fn state(&self) -> SemanticState {
        self.0.state.read().clone()
    }

    /// `None` unless the model is ready.
    pub async fn ask(&self, project: ProjectId, question: &str) -> Option<Question> {
        let vector = self.embed(text::prefix(question, QUESTION_CHARS).to_owned()).await?;
        Some(Question { meaning: self.clone(), project, probe: Probe::new(&vector) })
    }

    /// How many of these entries have the vectors of their version, and how many do not.
    pub(super) fn progress<'a>(&self, profiles: impl Iterator<Item = &'a Profile>) -> (u64, u64) {
        let embeddings = self.0.embeddings.read();
        profiles.fold((0, 0), |(embedded, waiting), profile| {
            match embeddings.current(profile.project, profile.entry, profile.version) {
                Some(_) => (embedded + 1, waiting),
                None => (embedded, waiting + 1),
            }
        })
    }

    /// The vector of the first passage of an entry that is about to be written.
    async fn embed_draft(&self, title: &str, content: &str) -> Option<Vector> {
        self.0.encoder.get()?;
        let Input { text, digest, .. } =
            Input::new(title, content, passages::split(content).swap_remove(0));
        let vector = self.embed(text).await?;
        let mut drafts = self.0.drafts.lock();
        drafts.truncate(DRAFTS - 1);
        drafts.push_front((digest, vector.clone()));
        Some(vector)
    }

    async fn embed(&self, text: String) -> Option<Vector> {
        let encoder =
            Arc::clone(self.0.encoder.get().filter(|_| self.state() == SemanticState::Ready)?);
        let core = Arc::clone(&self.0.cores).acquire_owned().await.ok()?;
        let embedding = tokio::task::spawn_blocking(move || {
            let _core = core;
            encoder.embed(&text)
        });
        embedding.await.ok()?.map(|unit| Vector::new(&unit)).map_err(|error| self.fail(&error)).ok()
    }

    fn set_state(&self, state: SemanticState) {
        *self.0.state.write() = state;
    }

    fn fail(&self, error: &dyn std::fmt::Display) {
        tracing::error!("search by meaning is off, search by words goes on: {error}");
        self.set_state(SemanticState::Failed { message: error.to_string() });
    }
}

/// An embedded question to one project.
pub struct Question {
    meaning: Meaning,
    project: ProjectId,
    probe: Probe,
}

impl Question {
    pub(super) fn vectors(&self) -> Vectors<'_> {
        Vectors { question: self, embeddings: self.meaning.0.embeddings.read() }
    }
}

/// Holds the vectors still while a question is compared with them.
pub(super) struct Vectors<'a> {
    question: &'a Question,
    embeddings: RwLockReadGuard<'a, Embeddings>,
}

impl Vectors<'_> {
    pub fn nearest(&self, entry: EntryId, version: i64) -> Option<Nearest> {
        self.embeddings
            .current(self.question.project, entry, version)?
            .nearest(&self.question.probe)
    }
}
