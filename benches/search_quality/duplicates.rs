//! How often `remember` asks about a duplicate, rightly and needlessly.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Rate;
use crate::support::server::{Client, Server};
use crate::support::sets::{self, Entry, Set};

/// A draft, and the entry that it repeats or only resembles.
#[derive(Deserialize)]
struct Pair {
    kind: String,
    beside: String,
    title: String,
    content: String,
}

/// The candidates that `remember` asks about. If there are none, the entry is created.
async fn offer(client: &Client, slug: &str, title: &str, content: &str) -> Result<Vec<Value>> {
    let (result, _) =
        client.call("remember", json!({"slug": slug, "title": title, "content": content})).await?;
    Ok(result["candidates"].as_array().cloned().unwrap_or_default())
}

/// The entry under a title that says nothing, with every tenth word replaced.
fn light_edit(entry: &Entry) -> Pair {
    let words = entry
        .content
        .split(' ')
        .enumerate()
        .map(|(at, word)| if at % 10 == 9 { "etwa" } else { word });
    let content = words.collect::<Vec<_>>().join(" ");
    Pair {
        kind: "copy".to_owned(),
        beside: entry.slug.clone(),
        title: "Gut zu wissen".to_owned(),
        content,
    }
}

async fn labelled_pairs(server: &Server) -> Result<()> {
    let team = Set::read(&sets::team())?;
    let mut pairs: Vec<Pair> = sets::lines(&sets::team().join("pairs.jsonl"))?;
    pairs.extend(team.entries.iter().map(light_edit));
    let client = server.project("pairs", &team.entries).await?;
    let mut rates = BTreeMap::<&str, Rate>::new();
    for (index, pair) in pairs.iter().enumerate() {
        let slug = format!("draft-{index}");
        let candidates = offer(&client, &slug, &pair.title, &pair.content).await?;
        let is_distinct = pair.kind == "distinct";
        let asked =
            candidates.iter().any(|candidate| is_distinct || candidate["slug"] == pair.beside);
        rates.entry(&pair.kind).or_default().count(asked);
        if candidates.is_empty() {
            client.call("forget", json!({"slug": slug})).await?;
        }
    }
    for (kind, rate) in rates {
        println!("| team: {kind} | {rate:#} | {rate} |");
    }
    Ok(())
}

/// A note's opening heading or else its file name, and the rest without front matter.
fn read_note(file: &Path, slug: String) -> Result<Entry> {
    let text = String::from_utf8_lossy(&std::fs::read(file)?).into_owned();
    let front_matter = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
    let text = front_matter.map_or(text.as_str(), |(_, body)| body).trim();
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let (title, content) = match text.split_once('\n') {
        Some((heading, rest)) if heading.starts_with('#') => {
            (heading.trim_start_matches('#'), rest)
        }
        _ => (&*name, text),
    };
    Ok(Entry { slug, title: title.trim().to_owned(), content: content.trim().to_owned() })
}

/// Every question counts as needless, except about the very same title.
async fn notes_one_by_one(server: &Server, folder: &Path, project: &str) -> Result<()> {
    let client = server.project(project, &[]).await?;
    let mut rate = Rate::default();
    for (index, file) in walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().enumerate() {
        let file = file?.into_path();
        if file.extension().is_none_or(|extension| extension != "md") {
            continue;
        }
        let note = read_note(&file, format!("note-{index}"))?;
        if note.content.is_empty() {
            continue;
        }
        let candidates = offer(&client, &note.slug, &note.title, &note.content).await?;
        if candidates.iter().all(|candidate| candidate["title"] != note.title) {
            rate.count(!candidates.is_empty());
        }
        if let Some(candidate) = candidates.first() {
            eprintln!("asked: {:?} beside {}", note.title, candidate["title"]);
            client.put(&note).await?;
        }
        // A short entry is embedded long before the server finds a quiet moment to store it.
        if server.semantic && note.content.len() > 2_000 {
            server.embedded().await?;
        }
    }
    println!("| {} | {rate:#} | {rate} |", folder.display());
    Ok(())
}

pub async fn report(server: &Server, notes: &[PathBuf]) -> Result<()> {
    println!("| Drafts | Asked | Share |\n|---|--:|--:|");
    labelled_pairs(server).await?;
    for (index, folder) in notes.iter().enumerate() {
        notes_one_by_one(server, folder, &format!("notes-{index}")).await?;
    }
    Ok(())
}
