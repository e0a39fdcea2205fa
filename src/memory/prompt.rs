//! Recall for a person's prompt. Unlike an agent's question it can be of any length, be mostly a
//! pasted log, or ask nothing at all. So its sentences and its rare identifiers are asked one by one.

use super::recall::{self, Hit, MatchKind, NearnessLevel, Recall, Recalled};
use crate::Munin;
use crate::access::Actor;
use crate::entry::text;
use crate::error::Result;

/// A longer line is no sentence, and a longer prompt is not asked whole.
const SENTENCE_CHARS: usize = 400;
const SENTENCES: usize = 6;
const IDENTIFIERS: usize = 3;
/// Words that match only in the content may be small talk, unless there are this many.
const TELLING_WORDS: usize = 3;

pub async fn recall(munin: &Munin, actor: &Actor, prompt: &str, limit: usize) -> Result<Recalled> {
    let (search, project) = (munin.search()?, actor.project().id);
    search.catch_up_on(project, actor.sighting()).await?;
    let sentences = sentences(prompt.trim());
    let identifiers = search.rare_identifiers(project, prompt, IDENTIFIERS)?;
    // Each further try is another chance to be wrong, so it must be that much more certain.
    let bar = (sentences.len().max(1) as f32).ln();

    let mut hits: Vec<Hit> = Vec::new();
    let sentences = sentences.into_iter().map(|sentence| (sentence.to_owned(), false));
    for (query, is_identifier) in
        sentences.chain(identifiers.into_iter().map(|found| (found, true)))
    {
        let request = Recall { query, limit, ..Recall::default() };
        for mut hit in recall::recall(munin, actor, &request).await?.hits {
            hit.confident =
                hit.is_exact || (!is_identifier && hit.certainty > bar && is_about_it(&hit));
            match hits.iter_mut().find(|known| known.entry.id == hit.entry.id) {
                Some(known) if standing(&hit) > standing(known) => *known = hit,
                Some(_) => {}
                None => hits.push(hit),
            }
        }
    }
    hits.sort_by(|a, b| b.confident.cmp(&a.confident).then(b.score.total_cmp(&a.score)));
    hits.truncate(limit);
    Ok(Recalled { confident: hits.iter().any(|hit| hit.confident), hits })
}

fn standing(hit: &Hit) -> (bool, f32) {
    (hit.confident, hit.score)
}

/// "Looks good" is found in some entry of any project, but no entry is about it.
fn is_about_it(hit: &Hit) -> bool {
    let aliases = text::search_aliases(&hit.content).collect::<Vec<_>>().join(" ");
    let names =
        format!("{} {} {aliases}", hit.entry.title, hit.entry.tags.to_lines()).to_lowercase();
    let words = &hit.why.words;
    words.len() >= TELLING_WORDS
        || words
            .iter()
            .any(|word| word.kind != MatchKind::Typo && names.contains(&word.found.to_lowercase()))
        || hit.why.nearness.is_some_and(|nearness| nearness.level == NearnessLevel::Near)
}

/// What to ask: a short prompt whole, then its questions, then what opens and what ends it.
fn sentences(prompt: &str) -> Vec<&str> {
    let is_short = |text: &str| text::prefix(text, SENTENCE_CHARS).len() == text.len();
    let prose: Vec<&str> = (prompt.lines())
        .flat_map(|line| line.split_inclusive(". "))
        .flat_map(|piece| piece.split_inclusive("! "))
        .flat_map(|piece| piece.split_inclusive("? "))
        .map(|sentence| text::prefix(sentence.trim(), SENTENCE_CHARS))
        .filter(|sentence| is_prose(sentence))
        .collect();
    let questions: Vec<&str> =
        prose.iter().copied().filter(|sentence| sentence.ends_with('?')).collect();
    let whole = Some(prompt).filter(|prompt| !prompt.is_empty() && is_short(prompt));

    let mut chosen = Vec::new();
    for sentence in
        whole.into_iter().chain(from_both_ends(&questions)).chain(from_both_ends(&prose))
    {
        if chosen.len() == SENTENCES {
            break;
        }
        if !chosen.contains(&sentence) {
            chosen.push(sentence);
        }
    }
    chosen
}

/// Lines of logs and code are full of digits and signs.
fn is_prose(sentence: &str) -> bool {
    let plain = sentence.chars().filter(|&c| c.is_alphabetic() || " ,'-".contains(c)).count();
    sentence.starts_with(|c: char| !c.is_ascii_digit() && c != '[')
        && !sentence.ends_with([';', '{', '}'])
        && plain >= 8
        && plain * 100 >= sentence.chars().count() * 85
}

fn from_both_ends<'a>(items: &[&'a str]) -> impl Iterator<Item = &'a str> {
    items.iter().rev().zip(items).flat_map(|(late, early)| [*late, *early]).take(items.len())
}
