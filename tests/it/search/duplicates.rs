//! The question on creating, and the list of likely duplicates.

use munin::memory::duplicates::{self, Likeness};
use serde_json::{Value, json};

use super::{team, team_drafts, team_entries, text};
use crate::support::{Agent, slugs};

/// The titles of the drafts of this kind that `remember` misjudges, and how many there were.
pub async fn misjudged(agent: &Agent, kind: &str) -> (Vec<Value>, usize) {
    let drafts: Vec<_> = team_drafts().into_iter().filter(|draft| draft["kind"] == kind).collect();
    let mut wrong = Vec::new();
    for draft in &drafts {
        let result =
            agent.remember(json!({"title": draft["title"], "content": draft["content"]})).await;
        let is_right = if result["written"] == true {
            agent.forget(text(&result["slug"])).await;
            kind == "distinct"
        } else {
            kind != "distinct"
                && slugs(&result["candidates"]).contains(&text(&draft["beside"]).to_owned())
        };
        wrong.extend((!is_right).then(|| draft["title"].clone()));
    }
    (wrong, drafts.len())
}

#[tokio::test]
async fn similar_titles_are_asked_about_and_a_shared_word_is_not() {
    let (_app, agent) = team(30).await;
    let (missed, of) = misjudged(&agent, "similar title").await;
    assert!(missed.len() * 10 <= of, "{missed:?}");
    let (needless, of) = misjudged(&agent, "distinct").await;
    assert!(needless.len() * 20 <= of, "{needless:?}");
}

#[tokio::test]
async fn nearly_the_same_text_is_asked_about_until_it_is_trashed() {
    let (_app, agent) = team(5).await;
    let content = text(&team_entries()[2]["content"]).replace("jede Nacht", "täglich");
    let draft = json!({"title": "Gut zu wissen", "content": content});

    let asked = agent.remember(draft.clone()).await;
    assert_eq!(
        (&asked["status"], &asked["cause"]),
        (&json!("judgment_required"), &json!("similar_title"))
    );
    assert_eq!(slugs(&asked["candidates"]), ["datenbank-backup"]);

    agent.forget("datenbank-backup").await;
    assert_eq!(agent.remember(draft).await["status"], "created");
}

#[tokio::test]
async fn review_lists_each_pair_once_and_only_within_the_project() {
    let (app, agent) = team(30).await;
    let pairs = async |actor| duplicates::likely_duplicates(&app.munin, actor, 10).await.unwrap();
    assert!(pairs(&app.person).await.is_empty());

    agent.create("Gut zu wissen", text(&team_entries()[2]["content"])).await;
    agent.create("VPN-Einrichtung", "Frag den Helpdesk.").await;
    let found = pairs(&app.person).await;
    let found: Vec<_> = found
        .iter()
        .map(|pair| (pair.first.slug.as_str(), pair.second.slug.as_str(), pair.likeness))
        .collect();
    let expected = [
        ("datenbank-backup", "gut-zu-wissen", Likeness::Content),
        ("vpn-einrichten", "vpn-einrichtung", Likeness::Title),
    ];
    assert_eq!(found, expected);

    let other = app.project("other").await;
    assert!(duplicates::likely_duplicates(&app.munin, &other, 10).await.unwrap().is_empty());
}
