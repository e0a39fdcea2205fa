//! An answered write is there, and is found.

use serde_json::json;

use crate::support::{Agent, Installation, TestApp, has, word_for};

#[tokio::test]
async fn the_very_next_recall_sees_each_write() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    for n in 0..30 {
        agent.remember(json!({"title": "Entry", "content": word_for(n)})).await;
        assert_eq!(agent.find(&word_for(n)).await, ["entry"]);
        if n > 0 {
            assert!(agent.find(&word_for(n - 1)).await.is_empty());
        }
        if n % 7 == 0 {
            app.munin.search().unwrap().persist().await.unwrap();
        }
    }
}

#[tokio::test]
async fn a_client_carries_on_across_a_restart() {
    let app = TestApp::start().await;
    let agent = app.agent("a").await;
    agent.create("Deployment", "Mit der Pipeline.").await;
    let _app = app.restart(|_| ()).await;
    assert_eq!(agent.find("Pipeline").await, ["deployment"]);
    has(
        &agent
            .remember(json!({"title": "Deployment", "content": "Neu.", "expected_version": 1}))
            .await,
        json!({"version": 2}),
    );
}

#[tokio::test]
async fn answered_writes_survive_a_kill_and_a_deleted_index() {
    let (munin, key) = Installation::with_team();
    let server = munin.serve(&[]).await;
    let agent = Agent::connect(&server.url, &key).await;
    let (answered, enough) = (std::sync::Mutex::new(Vec::new()), tokio::sync::Notify::new());
    let write = async |writer: usize| {
        for n in (writer..10_000).step_by(4) {
            let call = json!({"slug": format!("e{n}"), "title": "Entry", "content": word_for(n), "force": true});
            let Ok(result) = agent.try_call("remember", call).await else { return };
            has(&result, json!({"written": true}));
            let mut answered = answered.lock().unwrap();
            answered.push(n);
            if answered.len() == 40 {
                enough.notify_one();
            }
        }
    };
    let kill = async move |enough: &tokio::sync::Notify| {
        enough.notified().await;
        drop(server);
    };
    tokio::join!(write(0), write(1), write(2), write(3), kill(&enough));

    let answered = answered.into_inner().unwrap();
    for delete_index in [false, true] {
        if delete_index {
            std::fs::remove_dir_all(munin.data().join("index")).unwrap();
        }
        let server = munin.serve(&[]).await;
        let agent = Agent::connect(&server.url, &key).await;
        for &n in &answered {
            assert_eq!(agent.find(&word_for(n)).await[0], format!("e{n}"));
            has(&agent.get(&format!("e{n}")).await, json!({"content": word_for(n)}));
        }
        server.terminate().await;
    }
}
