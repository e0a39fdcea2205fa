//! Finding entries by a question.

use crate::Munin;
use crate::access::Actor;
use crate::entry::{Entry, EntryId, FullEntry, ProjectId, limits};
use crate::error::{Error, Problem, Result};
use crate::search::{Query, Scored};
use crate::store::listing::{self, Filter};
use crate::store::{Conn, entries};

#[derive(Clone, Debug, Default)]
pub struct Recall {
    pub query: String,
    pub synonyms: Vec<String>,
    pub filter: Filter,
    pub limit: usize,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub entry: Entry,
    pub content: String,
    pub snippet: String,
    pub score: f32,
    /// This hit alone would make the answer confident.
    pub confident: bool,
}

#[derive(Clone, Debug)]
pub struct Recalled {
    pub confident: bool,
    /// Best first.
    pub hits: Vec<Hit>,
}

pub async fn recall(munin: &Munin, actor: &Actor, request: &Recall) -> Result<Recalled> {
    if request.query.trim().is_empty() {
        return Err(Error::invalid("query", Problem::Missing));
    }
    limits::chars("query", &request.query, limits::QUERY_CHARS)?;
    limits::items("synonyms", request.synonyms.len(), limits::SYNONYMS)?;
    for synonym in &request.synonyms {
        limits::chars("synonyms", synonym, limits::QUERY_CHARS)?;
    }

    let (project, now) = (actor.project().id, munin.now());
    let search = munin.search()?;
    search.catch_up_on(project).await?;
    let allowed = if request.filter == Filter::default() {
        None
    } else {
        let ids =
            listing::ids(&mut *munin.store.read().await?, project, &request.filter, now).await?;
        Some(ids.into_iter().collect::<rustc_hash::FxHashSet<_>>())
    };
    let is_allowed = |id| allowed.as_ref().is_none_or(|allowed| allowed.contains(&id));
    let query = Query::new(&request.query, &request.synonyms);
    let ranking = search.rank(project, &query, &is_allowed, request.limit)?;

    let ids: Vec<EntryId> = ranking.hits.iter().map(|hit| hit.entry).collect();
    let mut conn = munin.store.read().await?;
    let mut found = entries::live_full(&mut conn, project, &ids).await?;
    // The index only proposes: what SQLite does not hold as live is no hit.
    let ranked = (ranking.hits.iter())
        .filter_map(|hit| {
            Some((
                found.swap_remove(found.iter().position(|full| full.entry.id == hit.entry)?),
                *hit,
            ))
        })
        .collect();
    let mut ranked = successors_first(&mut conn, project, ranked, &is_allowed).await?;
    drop(conn);
    ranked.truncate(request.limit);

    let hits: Vec<Hit> = (ranked.into_iter())
        .map(|(FullEntry { entry, content }, Scored { score, confident, .. })| Hit {
            snippet: ranking.snippet(&content),
            entry,
            content,
            score,
            confident,
        })
        .collect();
    Ok(Recalled { confident: hits.iter().any(|hit| hit.confident), hits })
}

/// Puts each superseded entry behind its successor, which answers the same question whatever words
/// it uses, and so takes the old entry's score if its own is lower.
async fn successors_first(
    conn: &mut Conn,
    project: ProjectId,
    mut ranked: Vec<(FullEntry, Scored)>,
    is_allowed: &(dyn Fn(EntryId) -> bool + Sync),
) -> Result<Vec<(FullEntry, Scored)>> {
    let mut at = 0;
    while let Some((old, scored)) = ranked.get(at) {
        let scored = *scored;
        let successor = old
            .entry
            .marks
            .successor_id
            .filter(|id| old.entry.superseded_by.is_some() && is_allowed(*id));
        let new = match successor
            .map(|id| (id, ranked.iter().position(|(full, _)| full.entry.id == id)))
        {
            Some((_, Some(place))) if place > at => Some(ranked.remove(place).0),
            Some((id, None)) => entries::live_full(conn, project, &[id]).await?.pop(),
            _ => None,
        };
        match new {
            Some(new) => {
                let entry = new.entry.id;
                ranked.insert(at, (new, Scored { entry, ..scored }));
            }
            None => at += 1,
        }
    }
    Ok(ranked)
}
