//! Credentials stay out of entries and records.

use munin::memory::remember::{EditorOptions, Remember, remember};
use serde_json::json;

use crate::support::{TestApp, github_token, has};

#[tokio::test]
async fn a_credential_is_refused_wherever_it_stands_and_is_recorded_nowhere() {
    let app = TestApp::start().await;
    let (agent, token) = (app.agent("a").await, github_token());
    agent.create("Zugang", "Siehe Tresor.\nPräfix ghp_").await;
    for (call, field, line) in [
        (
            json!({"title": "CI", "content": format!("eins\nzwei {token}"), "force": true}),
            "content",
            2,
        ),
        (json!({"title": token, "content": "x"}), "title", 1),
        (json!({"title": "CI", "content": "x", "tags": [token]}), "tags", 1),
        (json!({"title": "CI", "content": "x", "slug": token}), "slug", 1),
        (json!({"slug": "zugang", "content": token, "append": true}), "content", 1),
        (json!({"slug": "zugang", "content": &token[3..], "replace_text": "_"}), "content", 2),
    ] {
        let refused = agent.remember(call).await;
        has(
            &refused,
            json!({"code": "secret_detected", "kind": "GitHub token", "field": field, "line": line}),
        );
        assert!(!refused.to_string().contains(&token[4..]));
    }
    has(
        &agent.remember(json!({"title": "Key", "content": agent.key})).await,
        json!({"kind": "Munin key"}),
    );

    agent
        .call("recall", json!({"query": format!("Wem gehört {token}?"), "synonyms": [token]}))
        .await;
    agent.get(&token).await;
    agent
        .call("forget", json!({"slug": "zugang", "reason": format!("ersetzt durch {token}")}))
        .await;
    let records =
        "SELECT subject || synonyms FROM calls UNION ALL SELECT query || query_key FROM misses
                   UNION ALL SELECT subject || COALESCE(reason, '') FROM audit";
    let records = app.rows(records).await.join("\n");
    assert!(
        records.contains("ersetzt durch ghp_[redacted]") && !records.contains(&token[4..]),
        "{records}"
    );
}

#[tokio::test]
async fn what_a_person_let_in_does_not_block_later_edits() {
    let app = TestApp::start().await;
    let editor = EditorOptions { allow_secrets: true, ..EditorOptions::default() };
    let request = Remember {
        title: Some("Sample".into()),
        content: github_token(),
        editor,
        ..Remember::default()
    };
    remember(&app.munin, &app.person, request).await.unwrap();
    let appended = app
        .agent("a")
        .await
        .remember(json!({"slug": "sample", "content": "Not a real one.", "append": true}))
        .await;
    has(&appended, json!({"status": "updated"}));
}
