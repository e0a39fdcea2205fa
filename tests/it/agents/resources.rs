use munin::access::Role;
use munin::access::keys::Issue;
use rmcp::model::{GetPromptRequestParams, ReadResourceRequestParams};
use serde_json::json;

use crate::support::{Agent, TestApp, says};

async fn read(agent: &Agent, uri: &str) -> Result<String, String> {
    let result = agent
        .client
        .read_resource(ReadResourceRequestParams::new(uri))
        .await
        .map_err(|error| error.to_string())?;
    let text = json!(result)["contents"][0]["text"].as_str().unwrap().to_owned();
    assert!(text.chars().count() <= 7_000);
    Ok(text)
}

#[tokio::test]
async fn resources_gather_entries_by_english_and_german_tags() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    for (slug, tag, content) in [
        ("tabs", "convention", "Spaces."),
        ("commits", "konvention", "Im Imperativ."),
        ("backlog", "todo", "- [ ] Offen\n- [x] Erledigt"),
        ("db-old", "entscheidung", "MySQL"),
        ("db-new", "decision", "## Status\n\nAccepted"),
        ("db-notes", "misc", "- [ ] Nebenbei"),
    ] {
        let supersedes = (slug == "db-new").then_some("db-old");
        agent.remember(json!({"slug": slug, "title": slug, "content": content, "tags": [tag], "supersedes": supersedes, "force": true})).await;
    }
    app.curate("tabs").await;

    assert_eq!(agent.client.list_all_resources().await.unwrap().len(), 3);
    assert_eq!(agent.client.list_all_resource_templates().await.unwrap().len(), 2);
    for (uri, present, absent) in [
        ("memory://catalog", "Entries: 6", "Spaces"),
        ("memory://conventions", "> Spaces.\n\n## commits\n\n[commits] (unchecked, by a", "MySQL"),
        ("memory://todos", "- [ ] Offen", "Erledigt"),
        ("memory://todos", "[backlog]", "Nebenbei"),
        ("memory://adr/db-old", "Status: superseded by db-new", "Accepted"),
        ("memory://adr/db-new", "Status: Accepted", "MySQL"),
        ("memory://entry/DB%20notes", "- [ ] Nebenbei", "Status"),
    ] {
        let text = read(&agent, uri).await.unwrap();
        assert!(text.contains(present) && !text.contains(absent), "{uri}: {text}");
    }
    agent.forget("commits").await;
    for (uri, mend) in [
        ("memory://adr/tabs", "memory://entry/tabs"),
        ("memory://entry/commits", "recall"),
        ("file:///x", "memory://catalog"),
    ] {
        assert!(read(&agent, uri).await.unwrap_err().contains(mend), "{uri}");
    }

    let complete = async |template, typed| {
        agent.client.complete_resource_simple(template, "slug", typed).await.unwrap()
    };
    assert_eq!(complete("memory://entry/{slug}", "DB").await, ["db-new", "db-notes", "db-old"]);
    assert_eq!(complete("memory://adr/{slug}", "").await, ["db-new", "db-old"]);
    assert!(complete("memory://entry/{slug}", "com").await.is_empty());
}

#[tokio::test]
async fn resources_are_bounded_and_say_how_to_go_on() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    for n in 0..45 {
        let content = "- [ ] Eine Aufgabe\n".repeat(if n < 40 { 1 } else { 500 });
        agent.remember(json!({"slug": format!("e{n}"), "title": "t".repeat(200), "content": content, "tags": "todo, convention", "force": true})).await;
    }
    for name in ["catalog", "conventions", "todos"] {
        assert!(
            read(&agent, &format!("memory://{name}"))
                .await
                .unwrap()
                .contains("more entries are left out"),
            "{name}"
        );
    }
    assert!(read(&agent, "memory://entry/e44").await.unwrap().contains("get with offset"));
}

#[tokio::test]
async fn prompts_take_their_argument_and_respect_the_role() {
    let app = TestApp::start().await;
    let (writer, reader) =
        (app.agent("a").await, app.agent_with(&app.person, Issue::new("b", Role::Read)).await);
    assert_eq!(reader.client.list_all_prompts().await.unwrap().len(), 3);
    assert!(
        reader.client.get_prompt(GetPromptRequestParams::new("record_decision")).await.is_err()
    );
    assert!(
        writer
            .client
            .get_prompt(GetPromptRequestParams::new("look_up"))
            .await
            .unwrap_err()
            .to_string()
            .contains("`question`")
    );

    let prompts = writer.client.list_all_prompts().await.unwrap();
    assert_eq!(prompts.len(), 6);
    for prompt in prompts {
        let arguments: serde_json::Map<_, _> = prompt
            .arguments
            .iter()
            .flatten()
            .map(|argument| (argument.name.clone(), json!("Größe?")))
            .collect();
        let expected = if arguments.is_empty() { "recall" } else { "Größe?" };
        let result = writer
            .client
            .get_prompt(GetPromptRequestParams::new(prompt.name).with_arguments(arguments))
            .await
            .unwrap();
        says(&json!(result)["messages"][0]["content"]["text"], expected);
    }
}
