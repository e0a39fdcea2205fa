//! Many agents at once, briefly and for a long time. Any error ends the run.

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join_all;
use serde_json::json;

use crate::corpus::{Corpus, scatter};
use crate::support::server::{Client, Server};
use crate::support::{percentile, process};

const AGENTS: usize = 64;

struct Crowd<'a> {
    corpus: &'a Corpus,
    notes: usize,
    agents: Vec<Client>,
    calls: Cell<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Writes {
    None,
    /// New entries, each with the duplicate check.
    Create,
    /// Other texts for old entries, so that the project keeps its size.
    Update,
}

impl<'a> Crowd<'a> {
    async fn gather(
        server: &Server,
        corpus: &'a Corpus,
        notes: usize,
        scratch: &Path,
    ) -> Result<Self> {
        let mut agents = vec![corpus.fill(server, "team", 0..notes, scratch).await?];
        while agents.len() < AGENTS {
            agents.push(server.project("team", &[]).await?);
        }
        Ok(Self { corpus, notes, agents, calls: Cell::new(0) })
    }

    /// Of ten calls six are recalls, three are gets, and one is a write or another recall.
    async fn call(&self, agent: &Client, writes: Writes) -> Result<Duration> {
        let number = self.calls.replace(self.calls.get() + 1);
        let slug = format!("note-{}", scatter(number, self.notes));
        let (tool, arguments) = match (number % 10, writes) {
            (0, Writes::Create) => ("remember", self.corpus.remember(self.notes + number)),
            (0, Writes::Update) => {
                let note = self.corpus.note(number % (5 * self.notes + 1));
                ("remember", json!({"slug": slug, "title": note.title, "content": note.content}))
            }
            (1 | 4 | 7, _) => ("get", json!({"slug": slug})),
            _ => ("recall", json!({"query": self.corpus.question(number)})),
        };
        Ok(agent.call(tool, arguments).await?.1)
    }

    /// Every call's time.
    async fn work(
        &self,
        length: Duration,
        writes: Writes,
        pause: Duration,
    ) -> Result<Vec<Duration>> {
        let start = Instant::now();
        let work = async |agent| {
            let mut times = Vec::new();
            while start.elapsed() < length {
                times.push(self.call(agent, writes).await?);
                if !pause.is_zero() {
                    tokio::time::sleep(pause).await;
                }
            }
            anyhow::Ok(times)
        };
        Ok(try_join_all(self.agents.iter().map(work)).await?.concat())
    }
}

pub async fn agents(scratch: &Path, corpus: &Corpus) -> Result<()> {
    const NOTES: usize = 10_000;
    const ROUNDS: u32 = 3;
    const ROUND: Duration = Duration::from_secs(4);
    let server = Server::start(&scratch.join("data"), false).await?;
    let crowd = Crowd::gather(&server, corpus, NOTES, scratch).await?;
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (writes, times) in [Writes::None, Writes::Create].into_iter().zip(&mut times) {
            times.extend(crowd.work(ROUND, writes, Duration::ZERO).await?);
        }
    }
    println!(
        "\n| {AGENTS} agents, {NOTES} entries | Calls a second | p50, ms | p99, ms |\n|---|---|---|---|"
    );
    for (name, times) in ["reads alone", "one call in ten a write"].into_iter().zip(&mut times) {
        let rate = times.len() as f64 / (ROUND * ROUNDS).as_secs_f64();
        println!(
            "| {name} | {rate:.0} | {:.1} | {:.1} |",
            percentile(times, 50),
            percentile(times, 99)
        );
    }
    println!(
        "\n- With writes: no error, and {:.2}× the throughput of reads alone",
        times[1].len() as f64 / times[0].len() as f64
    );
    Ok(())
}

pub async fn soak(scratch: &Path, corpus: &Corpus, minutes: u32) -> Result<()> {
    const NOTES: usize = 2_000;
    const PAUSE: Duration = Duration::from_millis(320);
    let data = scratch.join("data");
    let server = Server::start(&data, false).await?;
    let crowd = Crowd::gather(&server, corpus, NOTES, scratch).await?;
    let megabytes = |name: &str| {
        let files = walkdir::WalkDir::new(data.join(name)).into_iter().flatten();
        files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum::<u64>() as f64
            / 1e6
    };
    println!(
        "\n| Minute | Calls | Resident, MB | WAL, MB | Index, MB | Database, MB | Threads | Open files |\n|---|---|---|---|---|---|---|---|"
    );
    for minute in 1..=minutes {
        crowd.work(Duration::from_secs(60), Writes::Update, PAUSE).await?;
        let resident = process::megabytes(server.id(), "VmRSS").unwrap_or(f64::NAN);
        let [wal, index, database] = ["munin.db-wal", "index", "munin.db"].map(megabytes);
        let [threads, files] = ["task", "fd"].map(|kind| process::count(server.id(), kind));
        println!(
            "| {minute} | {} | {resident:.0} | {wal:.1} | {index:.1} | {database:.0} | {threads} | {files} |",
            crowd.calls.get()
        );
    }
    Ok(())
}
