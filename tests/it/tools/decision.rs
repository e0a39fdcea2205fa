//! Every row of the write decision, in its order.

use futures_util::future::join_all;
use munin::access::Role;
use munin::access::keys::Issue;
use munin::memory::history;
use serde_json::{Value, json};

use crate::support::{TestApp, has, says, slugs};

fn deploy(content: &str, more: Value) -> Value {
    let mut call = json!({"slug": "deploy", "title": "Deploy", "content": content});
    call.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    call
}

#[tokio::test]
async fn creating_and_updating_keep_every_version() {
    let app = TestApp::start().await;
    let agent = app.agent("first").await;
    let created = agent
        .remember(json!({"title": "Größe ändern", "content": "eins", "tags": ["#Bild"]}))
        .await;
    has(
        &created,
        json!({"status": "created", "written": true, "project": "team", "slug": "groesse-aendern", "version": 1}),
    );

    let updated =
        agent.remember(json!({"title": "Größe ändern", "content": "zwei", "tags": []})).await;
    has(&updated, json!({"status": "updated", "written": true, "version": 2, "warnings": null}));
    has(
        &agent.get("Größe ändern").await,
        json!({"content": "zwei", "tags": ["bild"], "author": "first", "origin": "agent"}),
    );
    let (_, first) = history::version(&app.munin, &app.person, "groesse-aendern", 1).await.unwrap();
    assert_eq!(first.unwrap().content, "eins");
}

#[tokio::test]
async fn a_retry_is_unchanged_whatever_else_would_refuse_it() {
    let app = TestApp::start().await;
    let agent =
        app.agent_with(&app.person, Issue { budget: 1, ..Issue::new("a", Role::Write) }).await;
    let call = deploy("text", json!({"expected_version": 0}));
    agent.remember(call.clone()).await;
    app.curate("deploy").await;
    has(
        &agent.remember(call).await,
        json!({"status": "unchanged", "written": false, "version": 1}),
    );
    has(&agent.get("deploy").await, json!({"curated": true}));
}

#[tokio::test]
async fn another_version_than_expected_is_a_conflict() {
    let app = TestApp::start().await;
    let agent = app.agent("first").await;
    has(
        &agent.remember(deploy("x", json!({"expected_version": 1}))).await,
        json!({"code": "not_found"}),
    );
    agent.create("Deploy", "one").await;
    app.curate("deploy").await;
    for expected in [0, 2] {
        let conflict = json!({"code": "version_conflict", "current_version": 1, "author": "first"});
        has(
            &agent
                .remember(deploy("two", json!({"expected_version": expected, "force": true})))
                .await,
            conflict.clone(),
        );
        has(
            &agent.call("forget", json!({"slug": "deploy", "expected_version": expected})).await,
            conflict,
        );
    }
}

#[tokio::test]
async fn a_curated_entry_needs_the_override_and_a_reason() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Deploy", "one").await;
    app.curate("deploy").await;
    let question = json!({"status": "judgment_required", "cause": "curated", "written": false});
    for partial in [
        json!({"force": true}),
        json!({"reason": "wrong"}),
        json!({"override_curated": true, "reason": " "}),
    ] {
        has(&agent.remember(deploy("two", partial)).await, question.clone());
    }
    has(&agent.forget("deploy").await, question);

    has(
        &agent.remember(deploy("two", json!({"override_curated": true, "reason": "wrong"}))).await,
        json!({"status": "updated"}),
    );
    has(&agent.remember(deploy("three", json!({}))).await, json!({"status": "updated"}));
    has(&agent.get("deploy").await, json!({"curated": false, "awaiting_review": true}));
    app.curate("deploy").await;
    has(
        &agent.get("deploy").await,
        json!({"curated": true, "awaiting_review": null, "version": 3}),
    );
}

#[tokio::test]
async fn writing_back_one_page_of_a_long_entry_is_questioned() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    let long = "Schritt für Schritt. ".repeat(500);
    agent.create("Deploy", &long).await;
    let page = agent.get("deploy").await["content"].as_str().unwrap().to_owned();
    has(
        &agent.remember(deploy(&page, json!({"force": true}))).await,
        json!({"cause": "shrinks", "written": false}),
    );
    has(
        &agent.remember(deploy(&long[..long.len() / 10 * 9], json!({}))).await,
        json!({"status": "updated"}),
    );
    has(
        &agent.remember(deploy(&page, json!({"allow_shrink": true}))).await,
        json!({"status": "updated"}),
    );
    // What one page holds was read whole.
    has(&agent.remember(deploy("kurz", json!({}))).await, json!({"status": "updated"}));
}

#[tokio::test]
async fn a_similar_title_is_questioned_until_forced() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Datenbank-Backup einspielen", "Mit pg_restore.").await;
    let mut call =
        json!({"title": "Backup der Datenbank einspielen", "content": "Erst den Dienst anhalten."});
    let asked = agent.remember(call.clone()).await;
    has(&asked, json!({"status": "judgment_required", "cause": "similar_title", "written": false}));
    assert_eq!(slugs(&asked["candidates"]), ["datenbank-backup-einspielen"]);
    assert!(
        asked["candidates"][0]["matched_words"].to_string().to_lowercase().contains("backup"),
        "{asked}"
    );
    call["force"] = json!(true);
    has(&agent.remember(call.clone()).await, json!({"status": "created"}));
    has(&agent.remember(call).await, json!({"status": "unchanged"}));
}

#[tokio::test]
async fn titles_with_one_slug_never_overwrite_each_other() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("C++ Build", "cmake").await;
    let asked = agent.remember(json!({"title": "C# Build", "content": "dotnet"})).await;
    assert_eq!(slugs(&asked["candidates"]), ["c-build"]);
    let update = agent
        .remember(json!({"title": "C# Build", "content": "dotnet", "expected_version": 1}))
        .await;
    has(&update, json!({"code": "not_found", "suggestions": ["c-build"]}));
    assert_eq!(agent.create("C# Build", "dotnet").await, "c-build-2");
    has(
        &agent.remember(json!({"title": "C# Build", "content": "msbuild"})).await,
        json!({"status": "updated", "slug": "c-build-2"}),
    );
    has(&agent.get("c-build").await, json!({"content": "cmake"}));

    for (title, content) in [("Zahlen", "Rechnungen begleichen"), ("Zählen", "Inventur im Lager")]
    {
        has(
            &agent.remember(json!({"title": title, "content": content})).await,
            json!({"status": "created"}),
        );
    }
}

#[tokio::test]
async fn another_authors_entry_is_not_replaced_by_its_title_alone() {
    let app = TestApp::start().await;
    let (first, second) = (app.agent("first").await, app.agent("second").await);
    first.create("Deploy", "one").await;
    let asked = second.remember(json!({"title": "Deploy", "content": "two"})).await;
    has(&asked, json!({"cause": "similar_title"}));
    has(&asked["candidates"][0], json!({"slug": "deploy", "author": "first"}));

    let known =
        second.remember(json!({"title": "Deploy", "content": "two", "expected_version": 1})).await;
    has(&known, json!({"status": "updated", "warnings": null}));
    assert_eq!(first.create("Deploy", "mine").await, "deploy-2");
    has(
        &first.remember(json!({"title": "Deploy", "content": "still mine"})).await,
        json!({"slug": "deploy-2", "version": 2}),
    );
    says(&first.remember(deploy("three", json!({}))).await["warnings"][0], "second");
}

#[tokio::test]
async fn the_budget_counts_real_writes_for_a_rolling_hour() {
    let app = TestApp::start().await;
    let agent =
        app.agent_with(&app.person, Issue { budget: 2, ..Issue::new("a", Role::Write) }).await;
    agent.create("Deploy", "one").await;
    agent.remember(deploy("one", json!({}))).await;
    agent.remember(deploy("x", json!({"expected_version": 7}))).await;
    app.munin.clock.advance_seconds(1_800);
    agent.create("Urlaub", "30 Tage").await;

    let app = app.restart(|_| ()).await;
    let refused = agent.forget("deploy").await;
    has(&refused, json!({"code": "budget_exceeded"}));
    let wait = refused["retry_after_seconds"].as_i64().unwrap();
    assert!((1..=1_800).contains(&wait), "{wait}");
    has(
        &agent.remember(json!({"title": "deploy!", "content": "x"})).await,
        json!({"cause": "similar_title"}),
    );

    app.munin.clock.advance_seconds(wait);
    has(&agent.forget("deploy").await, json!({"status": "trashed"}));
    has(&agent.remember(deploy("two", json!({}))).await, json!({"code": "budget_exceeded"}));
}

#[tokio::test]
async fn a_trashed_slug_is_restored_with_its_history() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.remember(deploy("old", json!({"tags": ["hidden"]}))).await;
    has(
        &agent.forget("deploy").await,
        json!({"status": "trashed", "written": true, "project": "team"}),
    );
    has(&agent.forget("deploy").await, json!({"status": "unchanged", "written": false}));

    let restored = agent.remember(deploy("new", json!({"expected_version": 0}))).await;
    has(&restored, json!({"status": "restored", "written": true, "version": 2}));
    says(&restored["message"], "history");
    has(
        &agent.get("deploy").await,
        json!({"content": "new", "tags": [], "curated": false, "awaiting_review": null}),
    );
    assert_eq!(
        history::version(&app.munin, &app.person, "deploy", 1).await.unwrap().1.unwrap().content,
        "old"
    );
}

#[tokio::test]
async fn warnings_name_dangling_links_and_dated_slugs() {
    let app = TestApp::start().await;
    let result = app
        .agent("a")
        .await
        .remember(json!({"title": "Deploy v2", "content": "[[Nicht da]] [[deploy-v2]]"}))
        .await;
    says(&result["warnings"][0], ": nicht-da.");
    says(&result["warnings"][1], "date or a version");
}

#[tokio::test]
async fn of_racing_writers_exactly_one_wins_and_separate_ones_all_do() {
    let app = TestApp::start().await;
    let agents = join_all((0..20).map(async |n| app.agent(&format!("agent-{n}")).await)).await;
    let race = async |call: &dyn Fn(usize) -> Value| {
        let results =
            join_all(agents.iter().enumerate().map(|(n, agent)| agent.remember(call(n)))).await;
        results.iter().filter(|result| result["written"] == true).count()
    };
    let entry = |n| json!({"slug": format!("s{n}"), "title": format!("Notiz {n}"), "content": format!("Inhalt {n}"), "force": true});
    assert_eq!(race(&entry).await, 20);
    has(&agents[0].call("list", json!({})).await, json!({"total": 20}));

    assert_eq!(race(&|n| json!({"slug": "s0", "title": "Notiz", "content": format!("von {n}"), "expected_version": 1})).await, 1);
    assert_eq!(race(&|n| json!({"slug": format!("r{n}"), "title": "Release-Prozess", "content": format!("von {n}")})).await, 1);
}
