//! Links between files still lead to the right entry.

use munin::transfer::import::Options;
use serde_json::json;

use super::{folder, import, import_with, write};
use crate::support::TestApp;

const VAULT: [(&str, &str); 5] = [
    ("index.md", "# Home"),
    ("ops/index.md", "# Operations"),
    ("ops/Größe ändern.md", "---\naliases: [Resize]\npermalink: how/resize\n---\n# Scaling"),
    ("adr/0001-rust.md", "# 1. Use Rust"),
    ("ops/logo.png", "not a note"),
];

#[tokio::test]
async fn only_links_that_would_go_astray_are_rewritten() {
    let kept = [
        "[[Größe ändern]] [[Scaling#Steps|see]] [[Resize]] [[how/resize]] [[missing]]",
        "[web](https://example.com/index.md) [top](#top) ![logo](logo.png) [gone](gone.md) [out](../../index.md)",
        "`[code](index.md)`\n\n```\n[[index]]\n```",
        "[[0001-rust]]\n\n[0001-rust]: ../adr/0001-rust.md",
    ];
    let rewritten = [
        ("[[index]] [[../index|home]]", "[[index-ops|index]] [[../index|home]]"),
        (
            "[[adr/0001-rust#Status]] [[0001-rust.md]]",
            "[[0001-rust#Status|adr/0001-rust#Status]] [[0001-rust|0001-rust.md]]",
        ),
        ("[the `rust`\n*ADR*](../adr/0001-rust.md#status)", "[[0001-rust#status|the rust ADR]]"),
        (
            "[a](Gr%C3%B6%C3%9Fe%20a%CC%88ndern.md) [b](./index) [c](/)",
            "[[groesse-aendern|a]] [[index-ops|b]] [[index|c]]",
        ),
        ("[a][r] [r][]\n\n[r]: /index.md", "[[index|a]] [[index|r]]\n\n[r]: /index.md"),
        ("| x |\n|---|\n| [a](index.md) |", "| x |\n|---|\n| [[index-ops\\|a]] |"),
    ];
    let cases: Vec<_> = kept.map(|text| (text, text)).into_iter().chain(rewritten).collect();
    let vault = folder(&VAULT);
    cases
        .iter()
        .zip(0..)
        .for_each(|((text, _), number)| write(&vault, &format!("ops/case{number}.md"), text));
    let app = TestApp::start().await;
    import(&app, &vault).await;

    let agent = app.agent("agent").await;
    for ((_, expected), number) in cases.iter().zip(0..) {
        assert_eq!(agent.get(&format!("case{number}")).await["content"], *expected);
    }
    let dangling = app.rows("SELECT text FROM links WHERE target_id IS NULL").await;
    assert_eq!(dangling, ["missing"]);
    assert_eq!(agent.get("case4").await["links"], json!(["index-ops", "index"]));
    assert!(import(&app, &vault).await.iter().all(|line| line.ends_with("unchanged")));
}

#[tokio::test]
async fn a_link_does_not_fall_to_a_namesake_that_was_there_first() {
    let app = TestApp::start().await;
    let agent = app.agent("agent").await;
    agent.create("Setup", "An agent's.").await;
    import(&app, folder(&[("docs/setup.md", "# Setup"), ("a.md", "[[Setup]]")])).await;
    assert_eq!(agent.get("a").await["links"], json!(["setup-docs"]));
}

#[tokio::test]
async fn links_can_be_left_alone() {
    let app = TestApp::start().await;
    let notes = folder(&[("a.md", "[b](b.md)"), ("b.md", "")]);
    import_with(&app, notes, &Options { keep_links: true, ..Options::default() }).await;
    assert_eq!(app.agent("agent").await.get("a").await["content"], "[b](b.md)");
}

#[tokio::test]
async fn relations_become_links() {
    let lines = [
        json!({"type": "entity", "name": "C", "entityType": "language", "observations": []}),
        json!({"type": "entity", "name": "C [#|]", "entityType": "language", "observations": ["Younger"]}),
        json!({"type": "relation", "from": "C [#|]", "to": "C", "relationType": "follows"}),
        json!({"type": "relation", "from": "Shop", "to": "C [#|]", "relationType": "uses"}),
    ];
    let notes = folder(&[("memory.json", &lines.map(|line| line.to_string()).join("\n"))]);
    let app = TestApp::start().await;
    import(&app, notes.path().join("memory.json")).await;

    let agent = app.agent("agent").await;
    let used = agent.get(agent.get("shop").await["links"][0].as_str().unwrap()).await;
    assert_eq!(used["content"], "- Younger\n\n## Relations\n\n- follows [[c|C]]\n");
    assert_eq!((&used["links"], &used["tags"]), (&json!(["c"]), &json!(["language"])));
}

#[tokio::test]
async fn any_mix_of_brackets_imports_and_then_stays_as_it_is() {
    use proptest::strategy::{Strategy, ValueTree};
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let pieces =
        r"(\[\[|\]\]|\]\(index\.md\)|\[x\]: index\.md\n|index|\.\./|[\[\]()|#`!\\ \nä>-]){0,40}";
    let vault = folder(&VAULT);
    for number in 0..200 {
        write(
            &vault,
            &format!("ops/{number}.md"),
            &pieces.new_tree(&mut runner).unwrap().current(),
        );
    }
    let app = TestApp::start().await;
    assert_eq!(import(&app, &vault).await.len(), 204);
    assert!(import(&app, &vault).await.iter().all(|line| line.ends_with("unchanged")));
}
