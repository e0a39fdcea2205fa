//! Finding entries by a question.

use super::anchors;
use crate::Munin;
use crate::access::Actor;
use crate::entry::{Entry, EntryId, FullEntry, ProjectId, limits};
use crate::error::{Error, Problem, Result};
use crate::search::{Judge, Query, Ranking, Request, Scored};
pub use crate::search::{MatchKind, MatchedWord, Nearness, NearnessLevel, Why};
use crate::store::listing::{self, Filter};
use crate::store::{Conn, entries};

/// However few hits are asked for, these decide whether the answer is confident.
const DECIDING_HITS: usize = 3;
/// Reading more text than this takes long enough to hold up other requests.
const INLINE_BYTES: usize = 32 << 10;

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
    /// The log odds behind `confident`, which is true above 0.
    pub certainty: f32,
    /// It has most of the question as identifiers, codes or its slug.
    pub is_exact: bool,
    pub why: Why,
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
    let meaning = search.meaning().ask(project, &request.query).await;
    search.catch_up_on(project, actor.sighting()).await?;
    let allowed = if request.filter == Filter::default() {
        None
    } else {
        let ids =
            listing::ids(&mut *munin.store.read().await?, project, &request.filter, now).await?;
        Some(ids.into_iter().collect::<rustc_hash::FxHashSet<_>>())
    };
    let is_allowed = |id| allowed.as_ref().is_none_or(|allowed| allowed.contains(&id));
    let limit = request.limit.max(DECIDING_HITS);
    let query = Query::new(&request.query, &request.synonyms);
    let ranking = search.rank(&Request {
        project,
        query: &query,
        meaning: meaning.as_ref(),
        is_allowed: &is_allowed,
        limit,
    })?;

    let mut about_path = match crate::entry::anchors::as_path(&request.query) {
        Some(_) => anchors::naming(munin, actor, request.query.trim(), None, limit).await?,
        None => Vec::new(),
    };
    about_path.retain(|full| is_allowed(full.entry.id));

    let ids: Vec<EntryId> = ranking.hits.iter().map(|hit| hit.entry).collect();
    let mut conn = munin.store.read().await?;
    let mut found = entries::live_full(&mut conn, project, &ids).await?;
    // The index only proposes: what SQLite does not hold as live is no hit.
    let ranked = (ranking.hits.iter())
        .filter_map(|hit| {
            Some((
                found.swap_remove(found.iter().position(|full| full.entry.id == hit.entry)?),
                hit.clone(),
            ))
        })
        .collect();
    let ranked = successors_first(
        &mut conn,
        project,
        with_entries_about_path(ranked, about_path),
        &is_allowed,
    )
    .await?;
    drop(conn);

    let is_long = ranked.iter().map(|(full, _)| full.content.len()).sum::<usize>() > INLINE_BYTES;
    let read = move || judged(&query, &ranking, &ranked);
    let mut hits = if is_long { tokio::task::spawn_blocking(read).await? } else { read() };
    let confident = hits.iter().take(DECIDING_HITS).any(|hit| hit.confident);
    hits.truncate(request.limit);
    Ok(Recalled { confident, hits })
}

/// Reads each entry for its snippet and confidence, and drops those that are no hit.
fn judged(query: &Query, ranking: &Ranking, ranked: &[(FullEntry, Scored)]) -> Vec<Hit> {
    let judge = Judge::new(query, ranking);
    let verdicts: Vec<_> =
        ranked.iter().map(|(full, scored)| judge.verdict(scored, full)).collect();
    let mut hits = Vec::new();
    for (at, ((full, scored), verdict)) in ranked.iter().zip(&verdicts).enumerate() {
        // A successor is as good an answer as the entries whose place it took.
        let for_which = (ranked.iter().zip(&verdicts).skip(at))
            .filter(|((_, other), _)| other.entry == scored.entry)
            .map(|(_, verdict)| verdict);
        let (is_hit, certainty) =
            for_which.fold((false, f32::MIN), |(is_hit, certainty), verdict| {
                (is_hit || verdict.is_hit, certainty.max(verdict.certainty))
            });
        if is_hit {
            let (FullEntry { entry, content }, verdict) = (full.clone(), verdict.clone());
            hits.push(Hit {
                entry,
                content,
                snippet: verdict.snippet,
                score: scored.score,
                confident: certainty > 0.0,
                certainty,
                is_exact: scored.is_exact(),
                why: verdict.why,
            });
        }
    }
    hits
}

/// Puts the entries that name a path, or a folder above it, right behind those that have it exactly.
fn with_entries_about_path(
    ranked: Vec<(FullEntry, Scored)>,
    mut about_path: Vec<FullEntry>,
) -> Vec<(FullEntry, Scored)> {
    if about_path.is_empty() {
        return ranked;
    }
    let (mut merged, mut rest): (Vec<_>, Vec<_>) =
        ranked.into_iter().partition(|(_, scored)| scored.is_exact());
    about_path.retain(|full| merged.iter().all(|(exact, _)| exact.entry.id != full.entry.id));
    let score = rest.first().or(merged.last()).map_or(1.0, |(_, scored)| scored.score);
    rest.retain(|(full, _)| about_path.iter().all(|named| named.entry.id != full.entry.id));
    for full in about_path {
        let scored = Scored::exact(&full.entry, score);
        merged.push((full, scored));
    }
    merged.append(&mut rest);
    merged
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
        let scored = scored.clone();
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
            Some(new) => ranked.insert(at, (new, scored)),
            None => at += 1,
        }
    }
    Ok(ranked)
}
