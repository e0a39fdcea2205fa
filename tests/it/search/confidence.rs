//! Knowing when there is no answer.

use serde_json::json;

use super::{check_confidence, team};

#[tokio::test]
async fn one_rule_serves_five_entries_and_thirty() {
    for size in [5, 30] {
        let (_app, agent) = team(size).await;
        check_confidence(&agent).await;
    }
}

#[tokio::test]
async fn the_only_entry_can_be_the_answer_or_not() {
    let (_app, agent) = team(1).await;
    assert_eq!(agent.recall("Can I release on Friday?").await["confident"], true);
    assert_eq!(agent.recall("Is the canteen open for lunch on Friday?").await["confident"], false);
}

#[tokio::test]
async fn the_limit_does_not_change_the_confidence() {
    let (_app, agent) = team(30).await;
    for query in ["Wie lange werden Logs gespeichert?", "Wie lange muss ein Hefeteig gehen?"] {
        let ask = |limit| agent.call("recall", json!({"query": query, "limit": limit}));
        assert_eq!(ask(1).await["confident"], ask(50).await["confident"]);
    }
}
