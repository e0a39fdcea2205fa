use munin::Error;
use munin::entry::{Tags, Text};
use munin::memory::curate::{self, Section};
use munin::memory::organise::{self, Merge};
use munin::memory::{history, tags};
use serde_json::json;

use crate::support::{TestApp, has};

#[tokio::test]
async fn the_queue_runs_from_overridden_over_unchecked_to_stale() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    for title in ["Stale", "Overridden", "Unchecked"] {
        agent.create(title, "text").await;
    }
    app.curate("stale").await;
    app.munin.clock.advance_days(366);
    app.curate("overridden").await;
    agent.remember(json!({"title": "Overridden", "content": "other", "override_curated": true, "reason": "wrong"})).await;

    let mut walked = Vec::new();
    for offset in [0, 2] {
        let queue = curate::queue(&app.munin, &app.person, offset, 2).await.unwrap();
        walked.extend(queue.items.into_iter().map(|(section, full)| (section, full.entry.title)));
    }
    let expected = [
        (Section::Awaiting, "Overridden"),
        (Section::Unchecked, "Unchecked"),
        (Section::Stale, "Stale"),
    ];
    assert_eq!(walked, expected.map(|(section, title)| (section, title.to_owned())));

    let late = curate::confirm(&app.munin, &app.person, "overridden", 1, "").await;
    assert!(matches!(late, Err(Error::VersionConflict { current_version: 2, .. })));
    curate::revert(&app.munin, &app.person, "overridden", 2).await.unwrap();
    has(
        &agent.get("overridden").await,
        json!({"content": "text", "version": 3, "curated": true, "awaiting_review": null}),
    );
}

#[tokio::test]
async fn a_merge_keeps_both_histories_and_every_link() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Deploy", "one").await;
    for content in ["two", "three"] {
        agent.remember(json!({"slug": "rollout", "title": "Live bringen", "content": content, "tags": ["ops"]})).await;
    }
    agent.create("By slug", "[[rollout]]").await;
    agent.create("By title", "[[Live bringen]]").await;

    let text = Text::new("Deploy", "all".to_owned(), Tags::default()).unwrap();
    let merge = Merge {
        keep: ("deploy", 1),
        absorb: ("rollout", 2),
        successor: "",
        text,
        curated: true,
        allow_secrets: false,
    };
    organise::merge(&app.munin, &app.person, merge).await.unwrap();
    has(
        &agent.get("rollout").await,
        json!({"slug": "deploy", "version": 4, "curated": true, "backlinks": ["by-title", "by-slug"]}),
    );
    has(&agent.call("list", json!({})).await, json!({"total": 3, "tags": []}));
    for (version, content, from) in [
        (1, "one", None),
        (2, "two", Some("rollout")),
        (3, "three", Some("rollout")),
        (4, "all", None),
    ] {
        let (line, text) =
            history::version(&app.munin, &app.person, "deploy", version).await.unwrap();
        assert_eq!((&*text.unwrap().content, line.merged_from.as_deref()), (content, from));
    }
}

#[tokio::test]
async fn renaming_a_tag_vouches_for_nothing() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.remember(json!({"title": "Checked", "content": "x", "tags": "db, datenbank"})).await;
    agent.remember(json!({"title": "Unchecked", "content": "y", "tags": "db"})).await;
    app.curate("checked").await;
    app.munin.clock.advance_days(366);
    assert_eq!(tags::rename(&app.munin, &app.person, "#DB", "Datenbank").await.unwrap(), 2);
    has(&agent.call("list", json!({})).await, json!({"tags": [{"tag": "datenbank", "count": 2}]}));
    has(
        &agent.get("checked").await,
        json!({"curated": true, "stale": true, "tags": ["datenbank"]}),
    );
    has(&agent.get("unchecked").await, json!({"curated": false, "author": "a", "origin": "agent"}));
}
