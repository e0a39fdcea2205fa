//! How often `confident` is right: true where the answer ranks first, false for the questions of
//! sets on other topics.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::Rate;
use crate::ranking::place;
use crate::support::server::Server;
use crate::support::sets::{Entry, Set};

/// Project sizes below the whole set, each with how many such projects are drawn.
const SAMPLES: [(usize, usize); 2] = [(5, 12), (25, 3)];
/// Per set and size, to bound the time.
const QUESTIONS: usize = 240;
const OFF_TOPIC_PER_SET: usize = 120;

/// At most `count` items, evenly spread, and other ones for each `draw` of `draws`.
fn spread<T>(items: &[T], count: usize, draw: usize, draws: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |index| &items[(index * draws + draw) * items.len() / (count * draws)])
}

#[derive(Default)]
struct Rates<'a> {
    answered: Rate,
    off_topic: Rate,
    off_topic_by_set: BTreeMap<&'a str, Rate>,
}

async fn measure<'a>(
    server: &Server,
    set: &Set,
    all: &'a [Set],
    size: usize,
    draws: usize,
) -> Result<Rates<'a>> {
    let mut rates = Rates::default();
    let is_whole = size >= set.entries.len();
    // A small project is drawn from the entries that are asked for, or few questions would fit it.
    let is_asked_for = |entry: &&Entry| {
        set.questions.iter().any(|question| question.relevant.contains(&entry.slug))
    };
    let pool: Vec<&Entry> =
        set.entries.iter().filter(|entry| is_whole || is_asked_for(entry)).collect();
    for draw in 0..draws {
        let entries: Vec<Entry> =
            spread(&pool, size, draw, draws).map(|&entry| entry.clone()).collect();
        let name = if is_whole { set.name.clone() } else { format!("{}-{size}-{draw}", set.name) };
        let client = server.project(&name, &entries).await?;
        let answerable: Vec<_> = (set.questions.iter())
            .filter(|question| entries.iter().any(|entry| question.relevant.contains(&entry.slug)))
            .collect();
        for question in spread(&answerable, QUESTIONS / draws, 0, 1) {
            let answer = client.recall(&question.query, 1).await?;
            if place(question, &answer.slugs).is_some() {
                rates.answered.count(answer.confident);
            }
        }
        for other in all.iter().filter(|other| other.topic() != set.topic()) {
            for question in spread(&other.questions, OFF_TOPIC_PER_SET / draws, draw, draws) {
                let is_quiet = !client.recall(&question.query, 1).await?.confident;
                rates.off_topic.count(is_quiet);
                rates.off_topic_by_set.entry(other.topic()).or_default().count(is_quiet);
            }
        }
    }
    Ok(rates)
}

pub async fn report(server: &Server, sets: &[Set]) -> Result<()> {
    println!("Confident where the answer ranks first / not confident off topic\n");
    println!(
        "| Set | {} entries | {} entries | All entries | Off topic, by source |",
        SAMPLES[0].0, SAMPLES[1].0
    );
    println!("|---|--:|--:|--:|---|");
    for set in sets {
        let mut row = format!("| {} |", set.name);
        for (size, draws) in SAMPLES {
            let rates = measure(server, set, sets, size, draws).await?;
            row += &format!(" {} / {} |", rates.answered, rates.off_topic);
        }
        let rates = measure(server, set, sets, usize::MAX, 1).await?;
        let sources: Vec<_> =
            rates.off_topic_by_set.iter().map(|(topic, rate)| format!("{topic} {rate}")).collect();
        println!("{row} {} / {} | {} |", rates.answered, rates.off_topic, sources.join(", "));
    }
    Ok(())
}
