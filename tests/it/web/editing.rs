use munin::access::Role;
use serde_json::json;

use super::browser::Browser;
use crate::support::TestApp;

#[tokio::test]
async fn an_entry_shows_its_links_both_ways_and_survives_a_rename() {
    let app = TestApp::start().await;
    let (agent, admin) = (app.agent("agent").await, Browser::admin(&app).await);
    agent.create("Target", "## Two words").await;
    agent.create("Source", "[[target#Two words]] and [[Not written]]").await;

    let renamed = admin
        .submit("/p/team/e/target", &[("action", "rename"), ("version", "1"), ("new_slug", "Goal")])
        .await;
    assert_eq!(renamed.texts("#backlinks a"), ["Source"]);
    assert_eq!(renamed.attributes(".prose h2", "id"), ["h-two-words"]);
    assert_eq!(admin.get("/p/team/e/target").await.location(), "/p/team/e/goal");
    let source = admin.get("/p/team/e/source").await;
    assert_eq!(
        source.attributes(".prose a", "href"),
        ["/p/team/e/goal#h-two-words", "/p/team/new?title=Not%20written"]
    );
    assert_eq!(source.texts(".prose a.dangling"), ["Not written"]);
    admin.get("/p/team/e/sourc").await.assert_says("main", "Did you mean: source");
}

#[tokio::test]
async fn the_list_filters_pages_and_ranks_like_recall() {
    let app = TestApp::start().await;
    let (agent, admin) = (app.agent("agent").await, Browser::admin(&app).await);
    agent.remember(json!({"title": "Old cache", "content": "cache", "tags": ["ops"]})).await;
    app.munin.clock.advance_days(366);
    admin.log_in("admin", super::browser::PASSWORD).await;
    for number in 0..50 {
        agent.create(&format!("Note {number}"), &"cache filler ".repeat(number % 7 + 1)).await;
    }
    admin
        .submit("/p/team/new", &[("title", "By hand"), ("content", "Text"), ("curated", "true")])
        .await;

    let titles =
        async |query: &str| admin.get(&format!("/p/team?{query}")).await.texts("#results .title");
    for query in ["tag=%23Ops", "stale=true", "q=cache&tag=ops"] {
        assert_eq!(titles(query).await, ["Old cache"], "{query}");
    }
    for query in ["curated=true", "origin=human", "author=admin"] {
        assert_eq!(titles(query).await, ["By hand"], "{query}");
    }
    let next = admin.get("/p/team").await.attributes("[rel=next]", "href").remove(0);
    assert_eq!(admin.get(&next).await.texts("#results .title"), ["Note 0", "Old cache"]);

    let hits = admin.get("/p/team?q=cache").await.attributes("#results .title", "href");
    let recalled: Vec<_> =
        agent.find("cache").await.iter().map(|slug| format!("/p/team/e/{slug}")).collect();
    assert_eq!(hits[..5], recalled);
    admin
        .get(&format!("/p/team?q={}", "x".repeat(2001)))
        .await
        .assert_says("[role=alert]", "at most 2000 characters");
}

#[tokio::test]
async fn the_form_itself_changes_nothing() {
    let app = TestApp::start().await;
    let (agent, admin) = (app.agent("agent").await, Browser::admin(&app).await);
    agent.remember(json!({"title": "Windows", "content": "a\r\nb\nc", "tags": ["x", "y"]})).await;
    let save = async |content| {
        let fields = [
            ("title", "Windows"),
            ("content", content),
            ("tags", "x, y"),
            ("version", "1"),
            ("curated", "true"),
        ];
        admin.submit("/p/team/e/windows/edit", &fields).await;
        let entry = agent.get("windows").await;
        json!([entry["content"], entry["version"], entry["curated"]])
    };
    assert_eq!(save("a\r\nb\r\nc").await, json!(["a\r\nb\nc", 1, true]));
    assert_eq!(save("a\r\nb\r\nd").await, json!(["a\nb\nd", 2, true]));
}

#[tokio::test]
async fn every_refusal_gives_the_text_back() {
    let app = TestApp::start().await;
    let (admin, reader) =
        (Browser::admin(&app).await, Browser::member(&app, "reader", Some(Role::Read)).await);
    app.agent("agent").await.create("Taken", "Text").await;
    let (long_title, long_text) = ("t".repeat(301), "x".repeat(256 * 1024 + 1));
    for (browser, path, field, expected) in [
        (&admin, "/new", ("title", " "), "must not be empty"),
        (&admin, "/new", ("title", &long_title), "at most 300 characters"),
        (&admin, "/new", ("content", &long_text), "at most 256 KiB"),
        (&admin, "/new", ("slug", "taken"), "taken already"),
        (&admin, "/new", ("expires", "soon"), "not a date"),
        (&admin, "/new", ("supersedes", "nothing"), "no entry “nothing”"),
        (&admin, "/e/purged/edit", ("version", "3"), "no entry “purged”"),
        (&reader, "/new", ("tags", ""), "may not write here"),
        (&Browser::new(&app), "/new", ("tags", ""), "login has run out"),
    ] {
        let mut fields = vec![("title", "Fresh"), ("content", "Typed with care")];
        fields.retain(|(name, _)| *name != field.0);
        fields.push(field);
        let seen = browser.post(&format!("/p/team{path}"), &fields).await;
        seen.assert_says("main", expected);
        assert!(seen.status >= 400);
        assert!(fields.contains(&("content", &seen.text("textarea"))), "{expected}");
    }
}

#[tokio::test]
async fn a_person_may_overrule_the_secret_check() {
    let app = TestApp::start().await;
    let admin = Browser::admin(&app).await;
    let content = format!("Revoked long ago:\nghp_{}", "a1B2c3D4e5F6g7H8i9".repeat(2));
    let mut fields = vec![("title", "Token"), ("content", &content)];
    let refused = admin.post("/p/team/new", &fields).await;
    refused.assert_says("[role=alert]", "Line 2");
    assert_eq!(refused.attributes("[name=allow_secrets]", "type"), ["checkbox"]);
    fields.push(("allow_secrets", "true"));
    admin.submit("/p/team/new", &fields).await.assert_says(".prose", "Revoked long ago");
}

#[tokio::test]
async fn an_entry_supersedes_another_and_expires() {
    let app = TestApp::start().await;
    let (agent, admin) = (app.agent("agent").await, Browser::admin(&app).await);
    agent.create("MySQL", "We use it.").await;
    let fields = [
        ("title", "PostgreSQL"),
        ("content", "Now this."),
        ("supersedes", "mysql"),
        ("expires", "2999-03-01"),
    ];
    admin.submit("/p/team/new", &fields).await.assert_says("aside", "Expires 1 Mar 2999");
    admin.get("/p/team/e/mysql").await.assert_says(".notice", "superseded by postgresql");
    assert_eq!(
        admin.get("/p/team/e/postgresql/edit").await.attributes("[name=expires]", "value"),
        ["2999-03-01"]
    );

    let cleared = [("title", "PostgreSQL"), ("content", "Now this."), ("version", "1")];
    assert!(
        !admin
            .submit("/p/team/e/postgresql/edit", &cleared)
            .await
            .text("aside")
            .contains("Expires")
    );
    admin.submit("/p/team/e/mysql", &[("action", "unsupersede"), ("version", "1")]).await;
    assert!(agent.get("mysql").await["superseded_by"].is_null());
}

#[tokio::test]
async fn any_two_versions_compare_and_one_is_restored_or_erased() {
    let app = TestApp::start().await;
    let (agent, admin) = (app.agent("agent").await, Browser::admin(&app).await);
    for day in ["Monday", "Leaked", "Friday"] {
        agent.remember(json!({"title": "Day", "content": format!("We release on {day}.")})).await;
    }
    assert_eq!(
        admin.get("/p/team/e/day/history?from=3&to=1").await.texts(".diff del, .diff ins"),
        ["Monday", "Friday"]
    );
    assert_eq!(admin.get("/p/team/e/day/history?to=9").await.status, 404);

    admin
        .submit(
            "/p/team/e/day",
            &[("action", "restore_version"), ("version", "3"), ("earlier", "1")],
        )
        .await;
    assert_eq!(agent.get("day").await["content"], "We release on Monday.");
    admin.get("/p/team/e/day/history").await.assert_says("#erase-2", "Older backups still hold it");
    admin.submit("/p/team/e/day", &[("action", "erase"), ("version", "4"), ("earlier", "2")]).await;
    let erased = admin.get("/p/team/e/day/history?to=2").await;
    erased.assert_says("main", "has erased the text");
    assert!(!erased.body.contains("Leaked"));
    admin.get("/p/team/audit").await.assert_says("tbody tr:first-child", "Erased for good day v2");
}

#[tokio::test]
async fn renaming_a_tag_to_another_merges_them() {
    let app = TestApp::start().await;
    let (agent, admin) = (app.agent("agent").await, Browser::admin(&app).await);
    agent.remember(json!({"title": "One", "content": "a", "tags": ["db"]})).await;
    agent.remember(json!({"title": "Two", "content": "b", "tags": ["database"]})).await;
    let tags = admin.submit("/p/team/tags", &[("from", "db"), ("to", "database")]).await;
    assert_eq!(tags.texts(".ranking > li > span"), ["database", "2 entries"]);
}
