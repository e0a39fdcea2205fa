//! `recall`, `get`, `list` and `related`.

use serde::Serialize;

use super::arguments::Arguments;
use super::reply::{Reply, Summary, compact, is_false, most_that_fit};
use crate::Munin;
use crate::access::Actor;
use crate::entry::page::default_page;
use crate::entry::{FullEntry, Slug, Tags, text};
use crate::error::{Error, Result};
use crate::memory::read::{self, Cursor, Filter, TagCount};
use crate::memory::recall::{self, Recall};
use crate::memory::related::{self, Direction};

/// The default of a `limit`, and its maximum.
type Limit = (usize, usize);
const RECALL_LIMIT: Limit = (5, 50);
const LIST_LIMIT: Limit = (30, 200);
const RELATED_LIMIT: Limit = (20, 100);
const MAX_DISTANCE: usize = 3;
const MAX_PAGE_CHARS: usize = 40_000;
const LINKS_SHOWN: usize = 20;
const TAGS_SHOWN: i64 = 30;

/// The limit, and whether the caller raised it, which lifts the bound on the result's size.
fn limit(arguments: &mut Arguments, (default, max): Limit) -> Result<(usize, bool)> {
    let limit = arguments.amount("limit", max)?.unwrap_or(default);
    Ok((limit, limit > default))
}

pub async fn recall(
    munin: &Munin,
    actor: &Actor,
    mut arguments: Arguments,
    synonyms: &mut Vec<String>,
) -> Result<Reply> {
    #[derive(Serialize)]
    struct Answer<'a> {
        confident: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        hint: Option<&'a str>,
        #[serde(skip_serializing_if = "is_false")]
        truncated: bool,
        results: &'a [Item<'a>],
    }
    #[derive(Serialize)]
    struct Item<'a> {
        #[serde(flatten)]
        summary: Summary<'a>,
        snippet: &'a str,
        score: f64,
    }

    let (limit, raised) = limit(&mut arguments, RECALL_LIMIT)?;
    let request = Recall {
        query: arguments.required_text("query")?,
        synonyms: arguments.list("synonyms")?,
        filter: Filter {
            tags: Tags::new(arguments.tags(&["tags", "tag"])?)?.as_slice().to_vec(),
            ..Filter::default()
        },
        limit,
    };
    let found = recall::recall(munin, actor, &request).await?;
    let (confident, now) = (found.confident, munin.now());
    let hint = (!confident).then(|| miss_hint(&request));
    let items: Vec<Item> = (found.hits.iter())
        .map(|hit| Item {
            summary: Summary::new(&hit.entry, now),
            snippet: &hit.snippet,
            score: (f64::from(hit.score) * 1e3).round() / 1e3,
        })
        .collect();
    let (text, shown) = most_that_fit(items.len(), raised, |shown| {
        compact(&Answer {
            confident,
            hint,
            truncated: shown < items.len(),
            results: &items[..shown],
        })
    });
    *synonyms = request.synonyms;
    Ok(Reply::new(
        text,
        if confident { "hit" } else { "miss" },
        found.hits[..shown].iter().map(|hit| &hit.entry),
    ))
}

fn miss_hint(request: &Recall) -> &'static str {
    if !request.filter.tags.is_empty() {
        "No good match among the entries with these tags. Try again without tags."
    } else if request.synonyms.is_empty() {
        "No good match. Try again with synonyms, in German and English. If that misses too, say that the memory has nothing on this; do not guess."
    } else {
        "No good match. Try other words, or browse with list. Otherwise say that the memory has nothing on this; do not guess."
    }
}

pub async fn get(munin: &Munin, actor: &Actor, mut arguments: Arguments) -> Result<Reply> {
    #[derive(Serialize)]
    struct Answer<'a> {
        #[serde(flatten)]
        summary: Summary<'a>,
        created_at: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        source: Option<&'a str>,
        links: Vec<&'a Slug>,
        backlinks: Vec<&'a Slug>,
        /// There are more links or backlinks, which `related` lists.
        #[serde(skip_serializing_if = "is_false")]
        truncated: bool,
        content_length: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        next_offset: Option<usize>,
        content: &'a str,
    }

    let slug = arguments.required_text("slug")?;
    let offset = arguments.number("offset")?.unwrap_or(0) as usize;
    let max_chars = arguments.amount("max_chars", MAX_PAGE_CHARS)?;
    let reading = read::get(munin, actor, &slug, LINKS_SHOWN as i64 + 1).await?;
    let FullEntry { entry, content } = &reading.full;
    let content_length = content.chars().count();
    if offset > content_length {
        return Err(Error::misuse(
            "offset",
            format!(
                "is past the end: the entry has {content_length} characters. Start again at 0."
            ),
        ));
    }
    let rest = &content[text::prefix(content, offset).len()..];
    let bounded_page = default_page(entry, rest);
    let page = max_chars.map_or(bounded_page, |chars| text::prefix(rest, chars));

    let most_links = reading.links.len().max(reading.backlinks.len());
    let (text, _) =
        most_that_fit(most_links.min(LINKS_SHOWN), page.len() > bounded_page.len(), |shown| {
            compact(&Answer {
                summary: Summary::new(entry, munin.now()),
                created_at: entry.created_at.to_string(),
                source: entry.source.as_deref(),
                links: reading.links.iter().take(shown).collect(),
                backlinks: reading.backlinks.iter().take(shown).map(|link| &link.slug).collect(),
                truncated: shown < most_links,
                content_length,
                next_offset: (page.len() < rest.len()).then(|| offset + page.chars().count()),
                content: page,
            })
        });
    Ok(Reply::new(text, "ok", [entry]))
}

pub async fn list(munin: &Munin, actor: &Actor, mut arguments: Arguments) -> Result<Reply> {
    #[derive(Serialize)]
    struct Answer<'a> {
        total: i64,
        entries: &'a [Summary<'a>],
        tags: &'a [TagCount],
        #[serde(skip_serializing_if = "Option::is_none")]
        next_cursor: Option<String>,
    }

    let (limit, raised) = limit(&mut arguments, LIST_LIMIT)?;
    let tags = Tags::new(arguments.tags(&["tag", "tags"])?)?.as_slice().to_vec();
    let filter = Filter { tags, curated: arguments.flag("curated")?, ..Filter::default() };
    let bad_cursor =
        || Error::misuse("cursor", "is not a next_cursor from list. Leave it out to start again.");
    let cursor = arguments
        .text("cursor")?
        .map(|text| Cursor::parse(&text).ok_or_else(bad_cursor))
        .transpose()?;
    let listing = read::list(munin, actor, &filter, cursor, limit).await?;
    let tags = read::tags(munin, actor, 0, TAGS_SHOWN).await?;

    let now = munin.now();
    let summaries: Vec<Summary> =
        listing.entries.iter().map(|entry| Summary::new(entry, now)).collect();
    let (text, shown) = most_that_fit(summaries.len(), raised, |shown| {
        let last =
            listing.entries[..shown].last().filter(|_| listing.has_more || shown < summaries.len());
        let next_cursor = last.map(|entry| Cursor::after(entry).to_string());
        compact(&Answer {
            total: listing.total,
            entries: &summaries[..shown],
            tags: &tags,
            next_cursor,
        })
    });
    Ok(Reply::new(text, "ok", &listing.entries[..shown]))
}

pub async fn related(munin: &Munin, actor: &Actor, mut arguments: Arguments) -> Result<Reply> {
    #[derive(Serialize)]
    struct Answer<'a> {
        slug: &'a Slug,
        related: &'a [Item<'a>],
        dangling: &'a [Slug],
        #[serde(skip_serializing_if = "is_false")]
        truncated: bool,
    }
    #[derive(Serialize)]
    struct Item<'a> {
        #[serde(flatten)]
        summary: Summary<'a>,
        distance: usize,
        direction: Direction,
        via: &'a Slug,
    }

    let slug = arguments.required_text("slug")?;
    let distance = arguments.amount("distance", MAX_DISTANCE)?.unwrap_or(1);
    let (limit, raised) = limit(&mut arguments, RELATED_LIMIT)?;
    let found = related::related(munin, actor, &slug, distance, limit).await?;
    let now = munin.now();
    let items: Vec<Item> = (found.related.iter())
        .map(|step| Item {
            summary: Summary::new(&step.entry, now),
            distance: step.distance,
            direction: step.direction,
            via: &step.via,
        })
        .collect();
    let (text, shown) = most_that_fit(items.len(), raised, |shown| {
        let truncated = found.has_more || shown < items.len();
        compact(&Answer {
            slug: &found.slug,
            related: &items[..shown],
            dangling: &found.dangling,
            truncated,
        })
    });
    Ok(Reply::new(text, "ok", found.related[..shown].iter().map(|step| &step.entry)))
}
