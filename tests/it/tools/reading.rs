//! `get`, `list`, the trash, and the size of results.

use munin::memory::forget::{Forget, forget};
use munin::memory::{trash, upkeep};
use serde_json::json;

use crate::support::{TestApp, has, slugs};

#[tokio::test]
async fn content_comes_back_exactly() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    let contents = [
        "---\ntitle: x\n---\ntext",
        r"C:\Temp\neu \\ \n \u0041",
        " a\r\n\tb \n\n",
        "u\u{308} \0 🦀 \u{feff}",
        "null",
        "[]",
        "'); DROP TABLE entries;--",
    ];
    for (n, content) in contents.iter().enumerate() {
        let slug = agent.create(&format!("Entry {n}"), content).await;
        has(
            &agent.get(&slug).await,
            json!({"content": content, "content_length": content.chars().count(), "next_offset": null}),
        );
    }
}

#[tokio::test]
async fn a_long_entry_comes_in_pages_that_fit_and_add_up() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    let content = "\"🦀\"\n\\ä\u{1}".repeat(3_000);
    let tags: Vec<String> = (0..50).map(|n| format!("{n:064}")).collect();
    agent
        .remember(
            json!({"slug": "long", "title": "t".repeat(300), "content": content, "tags": tags}),
        )
        .await;

    let (mut read, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let page = agent.call("get", json!({"slug": "long", "offset": offset})).await;
        assert!(page.to_string().encode_utf16().count() <= 7_000);
        assert_eq!(page.as_object().unwrap().keys().next_back().unwrap(), "content");
        read += page["content"].as_str().unwrap();
        offset = page["next_offset"].clone();
    }
    assert_eq!(read, content);
    has(
        &agent.call("get", json!({"slug": "long", "max_chars": 99_999})).await,
        json!({"content": content}),
    );
    has(
        &agent.call("get", json!({"slug": "long", "offset": 1, "max_chars": 2})).await,
        json!({"content": "🦀\"", "next_offset": 3}),
    );
    has(
        &agent.call("get", json!({"slug": "long", "offset": 21_001})).await,
        json!({"code": "invalid_argument", "field": "offset"}),
    );
}

#[tokio::test]
async fn list_filters_counts_and_pages_newest_first() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    for (slug, tags) in [("a", "ops, db"), ("b", "ops"), ("c", "hr"), ("a", "ops")] {
        agent
            .remember(
                json!({"slug": slug, "title": slug, "content": tags, "tags": tags, "force": true}),
            )
            .await;
    }
    app.curate("b").await;
    let list = async |arguments| agent.call("list", arguments).await;

    let first = list(json!({"limit": 2})).await;
    has(
        &first,
        json!({"total": 3, "tags": [{"tag": "ops", "count": 2}, {"tag": "hr", "count": 1}]}),
    );
    assert_eq!(slugs(&first["entries"]), ["a", "c"]);
    agent.create("Newer", "comes between the pages").await;
    let second = list(json!({"limit": 2, "cursor": first["next_cursor"]})).await;
    assert_eq!(
        (slugs(&second["entries"]), &second["next_cursor"]),
        (vec!["b".to_owned()], &json!(null))
    );

    for (filter, expected) in [
        (json!({"tag": "#Ops"}), vec!["a", "b"]),
        (json!({"curated": true}), vec!["b"]),
        (json!({"tag": "ops", "curated": false}), vec!["a"]),
        (json!({"tag": "db"}), vec![]),
    ] {
        let listed = list(filter).await;
        assert_eq!(slugs(&listed["entries"]), expected);
        has(&listed, json!({"total": expected.len()}));
    }
    has(&list(json!({"cursor": "nonsense"})).await, json!({"field": "cursor"}));
    assert_eq!(
        slugs(
            &agent.call("recall", json!({"query": "ops hr", "tags": ["hr", "db"]})).await["results"]
        ),
        ["c"]
    );
}

#[tokio::test]
async fn results_stop_at_the_size_limit_and_say_how_to_go_on() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    let tags: Vec<String> = (0..20).map(|n| format!("{n:060}")).collect();
    for n in 0..8 {
        let title = format!("Kubernetes {n} {}", "x".repeat(280));
        agent.remember(json!({"slug": format!("k{n}"), "title": title, "content": "[[k0]]", "tags": tags, "force": true})).await;
    }
    for (tool, mut arguments, items, way_on) in [
        ("list", json!({}), "entries", "next_cursor"),
        ("recall", json!({"query": "Kubernetes"}), "results", "truncated"),
        ("related", json!({"slug": "k0"}), "related", "truncated"),
    ] {
        let result = agent.call(tool, arguments.clone()).await;
        assert!(
            result.to_string().chars().count() <= 7_000 && !result[way_on].is_null(),
            "{tool}: {result}"
        );
        arguments["limit"] = json!(1_000);
        assert!(slugs(&agent.call(tool, arguments).await[items]).len() >= 7, "{tool}");
    }
}

#[tokio::test]
async fn an_entry_is_stale_a_year_after_its_last_change_or_confirmation() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Deploy", "text").await;
    app.munin.clock.advance_days(364);
    has(&agent.get("deploy").await, json!({"stale": false}));
    app.munin.clock.advance_days(2);
    has(&agent.recall("deploy").await["results"][0], json!({"stale": true}));
    app.curate("deploy").await;
    has(&agent.get("deploy").await, json!({"stale": false, "version": 1}));
}

#[tokio::test]
async fn the_trash_hides_an_entry_from_every_tool_at_once() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.remember(json!({"title": "Kaffeemaschine", "content": "Entkalken, siehe [[kueche]]", "tags": ["geraet"]})).await;
    agent.create("Küche", "Dort steht [[kaffeemaschine|sie]]").await;
    has(
        &agent.get("kaffemaschine").await,
        json!({"code": "not_found", "suggestions": ["kaffeemaschine"]}),
    );
    agent.forget("kaffeemaschine").await;

    has(&agent.get("kaffeemaschine").await, json!({"code": "not_found", "suggestions": []}));
    has(
        &agent.call("related", json!({"slug": "kaffeemaschine"})).await,
        json!({"code": "not_found"}),
    );
    has(&agent.call("list", json!({})).await, json!({"total": 1, "tags": []}));
    has(&agent.get("kueche").await, json!({"links": [], "backlinks": []}));
    assert!(agent.find("entkalken").await.is_empty());
    has(
        &agent.remember(json!({"slug": "neu", "title": "Kaffeemaschine", "content": "neu"})).await,
        json!({"status": "created"}),
    );
}

#[tokio::test]
async fn the_purge_comes_after_thirty_days_and_spares_what_awaits_review() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    for title in ["Plain", "Checked"] {
        agent.create(title, "text").await;
    }
    app.curate("checked").await;
    agent.forget("plain").await;
    agent
        .call("forget", json!({"slug": "checked", "override_curated": true, "reason": "obsolete"}))
        .await;

    for (days, left) in [(29, 2), (2, 1), (400, 1)] {
        app.munin.clock.advance_days(days);
        upkeep::age_entries(&app.munin).await.unwrap();
        assert_eq!(trash::list(&app.munin, &app.person, 0, 10).await.unwrap().total, left);
    }
    assert_eq!(trash::empty(&app.munin, &app.person, app.munin.now()).await.unwrap(), 0);
    has(
        &agent.remember(json!({"title": "Plain", "content": "anew"})).await,
        json!({"status": "created", "version": 1}),
    );
}

#[tokio::test]
async fn bringing_back_what_a_person_trashed_awaits_review() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Rumour", "text").await;
    forget(&app.munin, &app.person, Forget { slug: "rumour".into(), ..Forget::default() })
        .await
        .unwrap();
    has(
        &agent.remember(json!({"title": "Rumour", "content": "text"})).await,
        json!({"status": "restored"}),
    );
    has(&agent.get("rumour").await, json!({"awaiting_review": true}));
}
