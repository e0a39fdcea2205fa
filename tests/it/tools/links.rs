//! Links, backlinks and `related`.

use munin::memory::organise;
use serde_json::json;

use crate::support::{TestApp, has, slugs};

#[tokio::test]
async fn every_form_of_link_leads_to_its_entry_even_one_written_later() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Start", "[[C# Build]] [[c-build|alt]] [[Über Logs#Format]] [[logs#x]] [[fehlt]] [[start]] `[[ -f x ]]`").await;
    agent.create("C++ Build", "cmake").await;
    agent.create("C# Build", "dotnet").await;
    agent.remember(json!({"slug": "logs", "title": "Über Logs", "content": "stdout"})).await;

    has(
        &agent.get("start").await,
        json!({"links": ["c-build-2", "c-build", "logs"], "backlinks": []}),
    );
    has(&agent.get("logs").await, json!({"backlinks": ["start"]}));
    has(&agent.call("related", json!({"slug": "start"})).await, json!({"dangling": ["fehlt"]}));

    agent.remember(json!({"title": "Start", "content": "no links"})).await;
    has(&agent.get("logs").await, json!({"backlinks": []}));
}

#[tokio::test]
async fn related_walks_both_ways_nearest_first() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    for (title, content) in [
        ("a", "[[b]] [[c]]"),
        ("b", "[[a]]"),
        ("c", "[[e]]"),
        ("d", "[[a]]"),
        ("e", "[[f]]"),
        ("f", "[[g]]"),
        ("g", "end"),
    ] {
        agent.create(title, content).await;
    }
    let walk = async |arguments| {
        let result = agent.call("related", arguments).await;
        let step = |step: &serde_json::Value| {
            format!("{} {} {} {}", step["slug"], step["distance"], step["direction"], step["via"])
                .replace('"', "")
        };
        result["related"].as_array().unwrap().iter().map(step).collect::<Vec<_>>()
    };
    assert_eq!(
        walk(json!({"slug": "a", "distance": 0})).await,
        ["b 1 both a", "c 1 out a", "d 1 in a"]
    );
    assert_eq!(walk(json!({"slug": "a", "distance": 9})).await[3..], ["e 2 out c", "f 3 out e"]);
    has(&agent.call("related", json!({"slug": "a", "limit": 2})).await, json!({"truncated": true}));
    has(&agent.call("related", json!({"slug": "a", "limit": 3})).await, json!({"truncated": null}));
}

#[tokio::test]
async fn a_former_slug_leads_to_the_entry_in_every_tool() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Old", "text").await;
    agent.create("Linker", "[[old]]").await;
    organise::rename(&app.munin, &app.person, "old", "New name").await.unwrap();

    has(
        &agent.get("old").await,
        json!({"slug": "new-name", "backlinks": ["linker"], "version": 1}),
    );
    has(&agent.get("linker").await, json!({"links": ["new-name"]}));
    assert_eq!(slugs(&agent.call("related", json!({"slug": "old"})).await["related"]), ["linker"]);
    has(
        &agent.remember(json!({"slug": "old", "title": "Old", "content": "more"})).await,
        json!({"slug": "new-name", "status": "updated"}),
    );
    has(&agent.forget("old").await, json!({"slug": "new-name"}));
}

#[tokio::test]
async fn ten_thousand_links_give_a_short_answer() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    let content: String = (0..10_000).map(|n| format!("[[page-{n}]] ")).collect();
    let written = agent.remember(json!({"title": "Hub", "content": content, "force": true})).await;
    assert!(written["written"] == true && written.to_string().len() < 1_000, "{written}");
    for n in 0..21 {
        agent.create(&format!("Page {n}"), "[[hub]]").await;
    }
    let hub = agent.get("hub").await;
    assert_eq!(
        [&hub["links"], &hub["backlinks"]].map(|list| list.as_array().unwrap().len()),
        [20, 20]
    );
    has(&hub, json!({"truncated": true}));
}
