//! `supersedes`, `expires`, `append` and `replace_text`.

use futures_util::future::join_all;
use munin::memory::{curate, trash, upkeep};
use serde_json::json;

use crate::support::{TestApp, has, says};

#[tokio::test]
async fn a_superseded_entry_stays_readable_and_ranks_behind_its_successor() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Jenkins baut die Releases", "Jenkins läuft auf dem Buildserver.").await;
    let new = json!({"slug": "actions", "title": "Pipeline", "content": "GitHub Actions.", "supersedes": "jenkins-baut-die-releases"});
    has(&agent.remember(new.clone()).await, json!({"status": "created"}));
    has(&agent.remember(new).await, json!({"status": "unchanged"}));
    agent.remember(json!({"slug": "newest", "title": "Woodpecker", "content": "Selbst betrieben.", "supersedes": "actions"})).await;

    has(
        &agent.get("jenkins-baut-die-releases").await,
        json!({"superseded_by": "actions", "version": 1}),
    );
    assert_eq!(
        agent.find("Jenkins Buildserver").await,
        ["newest", "actions", "jenkins-baut-die-releases"]
    );

    for slug in ["newest", "actions"] {
        let cycle =
            json!({"slug": "actions", "title": "Pipeline", "content": "x", "supersedes": slug});
        has(
            &agent.remember(cycle).await,
            json!({"code": "invalid_argument", "field": "supersedes"}),
        );
    }
    has(
        &agent.remember(json!({"title": "Other", "content": "x", "supersedes": "none"})).await,
        json!({"code": "not_found"}),
    );
    agent.forget("actions").await;
    has(&agent.get("jenkins-baut-die-releases").await, json!({"superseded_by": null}));
    assert_eq!(agent.find("Jenkins Buildserver").await, ["jenkins-baut-die-releases"]);
}

#[tokio::test]
async fn superseding_a_curated_entry_is_guarded_and_can_be_reverted() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Datenbank wählen", "MySQL").await;
    app.curate("datenbank-waehlen").await;
    let mut call = json!({"slug": "new", "title": "Datenbank wählen", "content": "Postgres", "supersedes": "datenbank-waehlen"});
    has(&agent.remember(call.clone()).await, json!({"cause": "curated", "written": false}));
    (call["override_curated"], call["reason"]) = (json!(true), json!("decided on Monday"));
    has(&agent.remember(call).await, json!({"status": "created"}));
    has(
        &agent.get("datenbank-waehlen").await,
        json!({"superseded_by": "new", "curated": false, "awaiting_review": true}),
    );

    curate::revert(&app.munin, &app.person, "datenbank-waehlen", 1).await.unwrap();
    has(
        &agent.get("datenbank-waehlen").await,
        json!({"superseded_by": null, "curated": true, "awaiting_review": null}),
    );
}

#[tokio::test]
async fn an_entry_expires_into_the_trash_unless_that_is_cleared() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    let in_days = |days| app.munin.now().plus_days(days).date();
    let write = async |slug: &str, expires: &str| {
        agent.remember(json!({"slug": slug, "title": slug, "content": "x", "expires": expires, "force": true})).await
    };
    for bad in [&*in_days(0), "soon"] {
        has(&write("a", bad).await, json!({"code": "invalid_argument", "field": "expires"}));
    }
    for slug in ["expiring", "cleared", "curated"] {
        write(slug, &in_days(3)).await;
    }
    has(&write("expiring", &in_days(3)).await, json!({"status": "unchanged"}));
    has(&agent.get("expiring").await, json!({"expires": in_days(3)}));
    has(&write("cleared", "never").await, json!({"status": "updated", "version": 2}));
    app.curate("curated").await;
    has(&write("curated", &in_days(3)).await, json!({"cause": "curated"}));

    app.munin.clock.advance_days(3);
    upkeep::age_entries(&app.munin).await.unwrap();
    has(&agent.call("list", json!({})).await, json!({"total": 2}));
    has(&agent.get("expiring").await, json!({"code": "not_found"}));
    trash::restore(&app.munin, &app.person, "expiring").await.unwrap();
    has(&agent.get("expiring").await, json!({"expires": null, "content": "x"}));
}

#[tokio::test]
async fn parallel_appends_all_survive_and_a_retry_adds_nothing() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.remember(json!({"title": "Log", "content": "start", "tags": ["x"]})).await;
    let append = async |n| {
        agent.remember(json!({"slug": "log", "content": format!("- {n:02}"), "append": true})).await
    };
    join_all((0..20).map(append)).await;
    let entry = agent.get("log").await;
    has(&entry, json!({"version": 21, "title": "Log", "tags": ["x"]}));
    let lines: std::collections::BTreeSet<&str> =
        entry["content"].as_str().unwrap().lines().collect();
    assert_eq!(lines.len(), 21);

    has(&append(7).await, json!({"status": "unchanged"}));
    has(
        &app.agent("b")
            .await
            .remember(json!({"title": "Log", "content": "- 07", "append": true}))
            .await,
        json!({"status": "updated"}),
    );
    app.munin.clock.advance_seconds(601);
    has(&append(7).await, json!({"status": "updated"}));

    app.curate("log").await;
    has(&append(30).await, json!({"cause": "curated"}));
    agent.call("forget", json!({"slug": "log", "override_curated": true, "reason": "done"})).await;
    has(&append(31).await, json!({"code": "not_found"}));
}

#[tokio::test]
async fn a_passage_is_replaced_only_where_it_is_unambiguous() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Ports", "web: 80\napi: 8080\ndb: 5432\naaa").await;
    let replace = async |old: &str, new: &str| {
        agent.remember(json!({"slug": "ports", "replace_text": old, "content": new})).await
    };
    says(&replace("80", "81").await["message"], "more than once");
    says(&replace("aa", "b").await["message"], "more than once");
    says(&replace("cache", "x").await["message"], "does not occur");
    has(&replace("web: 80", "web: 443").await, json!({"status": "updated"}));
    has(&replace("web: 80", "web: 443").await, json!({"status": "unchanged"}));
    replace("db: 5432\n", "").await;
    has(&agent.get("ports").await, json!({"content": "web: 443\napi: 8080\naaa", "version": 3}));
    has(
        &agent.remember(json!({"slug": "none", "replace_text": "a", "content": "b"})).await,
        json!({"code": "not_found"}),
    );
}

#[tokio::test]
async fn a_passage_that_looks_like_nothing_never_costs_the_whole_text() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Config", "timeout = null\n\n\nretries = 3").await;
    let mut call =
        json!({"slug": "config", "title": "Config", "replace_text": "null", "content": "30"});
    has(&agent.remember(call.clone()).await, json!({"field": "replace_text"}));
    agent.remember(json!({"slug": "config", "replace_text": "null", "content": "30"})).await;
    agent.remember(json!({"slug": "config", "replace_text": "\n\n\n", "content": "\n"})).await;
    has(&agent.get("config").await, json!({"content": "timeout = 30\nretries = 3"}));
    call["content"] = json!("whole");
    agent.remember(call).await;
    has(&agent.get("config").await, json!({"content": "whole"}));
}

#[tokio::test]
async fn a_repeated_part_is_written_again_where_it_is_gone() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    let append = json!({"slug": "flag", "content": "finding", "append": true});
    let toggle = |from, to| json!({"slug": "flag", "replace_text": from, "content": to});
    agent.create("Flag", "off").await;
    let overwrite = json!({"title": "Flag", "content": "off"});
    for call in [
        append.clone(),
        overwrite,
        append,
        toggle("off", "on"),
        toggle("on", "off"),
        toggle("off", "on"),
    ] {
        has(&agent.remember(call).await, json!({"status": "updated"}));
    }
    has(&agent.get("flag").await, json!({"content": "on\nfinding"}));
}

#[tokio::test]
async fn an_entry_has_one_successor_and_an_overwritten_one_inherits_nothing() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Old", "x").await;
    let successor = |title| json!({"title": title, "content": "y", "supersedes": "old"});
    says(&agent.remember(successor("Old")).await["message"], "a slug of its own");
    agent.remember(successor("First")).await;
    says(&agent.remember(successor("Rival")).await["message"], "\"first\" has superseded");

    agent.forget("first").await;
    app.curate("old").await;
    has(
        &agent.remember(json!({"title": "First", "content": "anything"})).await,
        json!({"status": "restored"}),
    );
    has(&agent.get("old").await, json!({"superseded_by": null, "curated": true}));
}

#[tokio::test]
async fn a_rewrite_is_told_that_the_entry_still_expires() {
    let app = TestApp::start().await;
    let (agent, day) = (app.agent("a").await, app.munin.now().plus_days(9).date());
    has(
        &agent.remember(json!({"title": "Fix", "content": "for now", "expires": day})).await,
        json!({"warnings": null}),
    );
    says(
        &agent.remember(json!({"title": "Fix", "content": "for good"})).await["warnings"][0],
        &day,
    );
}
