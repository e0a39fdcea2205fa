//! Question sets on disk.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Deserialize)]
pub struct Entry {
    pub slug: String,
    pub title: String,
    pub content: String,
}

#[derive(Deserialize)]
pub struct Question {
    pub query: String,
    pub relevant: Vec<String>,
}

pub struct Set {
    pub name: String,
    pub entries: Vec<Entry>,
    pub questions: Vec<Question>,
}

impl Set {
    pub fn read(folder: &Path) -> Result<Self> {
        let set = Self {
            name: folder
                .canonicalize()?
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            entries: lines(&folder.join("entries.jsonl"))?,
            questions: lines(&folder.join("queries.jsonl"))?,
        };
        ensure!(
            !set.entries.is_empty() && !set.questions.is_empty(),
            "{} is empty",
            folder.display()
        );
        Ok(set)
    }

    /// Sets whose names start with the same word, such as `faq-de` and `faq-en`, share their topic.
    pub fn topic(&self) -> &str {
        self.name.split('-').next().unwrap_or_default()
    }
}

pub fn team() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/search_quality/team")
}

pub fn find(folders: &[PathBuf]) -> Result<Vec<Set>> {
    let mut sets = Vec::new();
    for folder in folders {
        let before = sets.len();
        for found in
            walkdir::WalkDir::new(folder).max_depth(1).follow_links(true).sort_by_file_name()
        {
            let found = found?;
            if found.path().join("entries.jsonl").exists() {
                sets.push(Set::read(found.path())?);
            }
        }
        ensure!(
            sets.len() > before,
            "no entries.jsonl in {} or in a folder of it",
            folder.display()
        );
    }
    Ok(sets)
}

pub fn lines<T: DeserializeOwned>(file: &Path) -> Result<Vec<T>> {
    let text =
        std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let values = serde_json::Deserializer::from_str(&text).into_iter();
    values.collect::<Result<_, _>>().with_context(|| format!("cannot parse {}", file.display()))
}
