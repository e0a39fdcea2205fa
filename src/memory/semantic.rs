//! How search by meaning is doing.

use crate::Munin;
use crate::access::Actor;
use crate::error::Result;
use crate::search::meaning::MODEL;
pub use crate::search::meaning::SemanticState;

#[derive(Clone, Debug)]
pub struct SemanticStatus {
    pub state: SemanticState,
    pub model: &'static str,
    /// Live entries of the project that are found by their meaning.
    pub embedded: u64,
    /// Those that are found only by their words so far; 0 while the state is `Off`.
    pub backlog: u64,
}

pub async fn semantic_status(munin: &Munin, actor: &Actor) -> Result<SemanticStatus> {
    let (search, project) = (munin.search()?, actor.project().id);
    search.catch_up_on(project, actor.sighting()).await?;
    let (embedded, backlog) = search.embedding_progress(Some(project));
    Ok(SemanticStatus { state: search.meaning().state(), model: MODEL, embedded, backlog })
}
