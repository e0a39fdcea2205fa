//! Recall for a person's prompt, which unlike an agent's question can be of any length.

use super::recall::{self, Recall, Recalled};
use crate::Munin;
use crate::access::Actor;
use crate::entry::{limits, text};
use crate::error::Result;

pub async fn recall(munin: &Munin, actor: &Actor, prompt: &str, limit: usize) -> Result<Recalled> {
    let query = text::prefix(prompt.trim(), limits::QUERY_CHARS).to_owned();
    recall::recall(munin, actor, &Recall { query, limit, ..Recall::default() }).await
}
