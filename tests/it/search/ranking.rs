//! What decides the order, and what must not.

use munin::access::Role;
use munin::access::keys::Issue;
use serde_json::{Value, json};

use super::{fill, team, team_entries, team_questions, text};
use crate::support::Agent;

/// Slug and score of each hit, for a third of the team's questions.
async fn all_scores(agent: &Agent) -> Vec<(Value, Value)> {
    let mut scores = Vec::new();
    for question in team_questions().iter().step_by(3) {
        let answer = agent.recall(text(&question["query"])).await;
        scores.extend(
            answer["results"]
                .as_array()
                .unwrap()
                .iter()
                .map(|hit| (hit["slug"].clone(), hit["score"].clone())),
        );
    }
    assert!(scores.len() > 10);
    scores
}

#[tokio::test]
async fn twenty_edits_of_every_entry_move_no_score() {
    let (app, agent) = team(10).await;
    let before = all_scores(&agent).await;
    for round in (0..20).rev() {
        for mut entry in team_entries().into_iter().take(10) {
            entry["content"] =
                format!("{}{}", text(&entry["content"]), " Release Urlaub".repeat(round)).into();
            assert_eq!(agent.remember(entry).await["status"], "updated");
        }
        if round % 7 == 1 {
            app.munin.search().unwrap().persist().await.unwrap();
        }
    }
    assert_eq!(all_scores(&agent).await, before);
}

#[tokio::test]
async fn another_project_moves_no_score() {
    let (app, agent) = team(10).await;
    let before = all_scores(&agent).await;
    let other = app.agent_with(&app.project("other").await, Issue::new("other", Role::Write)).await;
    fill(&other, 30).await;
    other.find("anything").await;
    assert_eq!(all_scores(&agent).await, before);
}

#[tokio::test]
async fn curated_wins_among_near_equals_only() {
    let (app, agent) = team(5).await;
    let plain = agent.create("Toner Nord", "Toner für den Drucker bestellt der Empfang.").await;
    let equal =
        agent.create("Toner Süd", "Toner für den Drucker bestellt meistens der Empfang.").await;
    let poor = agent.create("Flur", "Im Flur stehen Pflanzen, ein Sofa und ein Drucker.").await;
    let question = "Wer bestellt Toner für den Drucker?";
    assert_eq!(agent.find(question).await[..3], [&*plain, &equal, &poor]);

    app.curate(&equal).await;
    app.curate(&poor).await;
    assert_eq!(agent.find(question).await[..3], [equal, plain, poor]);
}

#[tokio::test]
async fn a_lower_limit_only_shortens_the_order() {
    let (app, agent) = team(30).await;
    for entry in team_entries().iter().skip(10).step_by(2) {
        app.curate(text(&entry["slug"])).await;
    }
    let mut shortened = 0;
    for question in team_questions() {
        let hits = async |limit| {
            let answer =
                agent.call("recall", json!({"query": question["query"], "limit": limit})).await;
            answer["results"].as_array().unwrap().clone()
        };
        let (few, all) = (hits(3).await, hits(50).await);
        assert_eq!(few, all[..few.len()], "{question}");
        shortened += usize::from(few.len() == 3 && all.len() > 3);
    }
    assert!(shortened >= 5, "{shortened}");
}

#[tokio::test]
async fn an_exact_identifier_code_or_slug_beats_its_words() {
    let (app, agent) = team(5).await;
    let filler = "Viele Sätze über ganz andere Dinge. ".repeat(80);
    let exact = agent
        .create("Vorfälle", &format!("{filler} Dann kam DISK_QUOTA_FULL und ORA-12154."))
        .await;
    let words = agent
        .create("Disk quota full, ORA-12155", "Disk full? Quota full? See [[disk-quota]].")
        .await;
    app.curate(&words).await;
    agent
        .remember(json!({"slug": "disk-quota", "title": "Platz", "content": "Zehn Gigabyte."}))
        .await;

    for question in ["DISK_QUOTA_FULL", "Was bedeutet disk_quota_full?", "ORA-12154"] {
        assert_eq!(agent.find(question).await[0], exact, "{question}");
    }
    assert_eq!(agent.find("disk-quota").await[0], "disk-quota");
}
