//! Search. The index is derived: it follows the database's change numbers, and that one mechanism
//! serves the server's own writes, the command line's, a crash, a restore and a deleted index.
//!
//! A question goes through `query`, `words` and `meaning` to `ranking`. Only the few hits that
//! come out are read in full, by `verdict`. `docs/search.md` explains the rules.

pub mod analysis;
pub mod likeness;
pub mod meaning;

mod confidence;
mod directory;
mod disk;
mod document;
mod evidence;
mod follower;
mod glossary;
mod language;
mod lookups;
mod query;
mod ranking;
mod recent;
mod snippet;
mod typos;
mod verdict;
mod view;
mod words;

pub use self::evidence::{MatchKind, MatchedWord};
pub use self::follower::{Search, Sighting};
pub use self::query::Query;
pub use self::ranking::{Ranking, Request, Scored};
pub use self::verdict::{Judge, Nearness, NearnessLevel, Verdict, Why};
use crate::error::Result;
use crate::store::changes::Position;

/// The last change that the index in `path` holds; `None` if it is of another history or analyser.
/// Fails if it is damaged. It blocks, only reads, and is safe beside a server.
pub fn inspect(path: std::path::PathBuf, database: Position) -> Result<Option<i64>> {
    let (stamp, _) = disk::Disk::new(path).load()?;
    Ok(stamp.leads_to(database).then_some(stamp.last_change))
}
