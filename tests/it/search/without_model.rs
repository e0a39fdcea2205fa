//! What happens when the model is not wanted, or not to be had.

use std::net::TcpListener;

use crate::support::{Agent, Installation, Process, eventually};

async fn finds_by_words(server: &Process, key: &str) {
    let agent = Agent::connect(&server.url, key).await;
    let slug = agent.create("Deployment", "Läuft über die Pipeline.").await;
    assert_eq!(agent.find("deployen").await, [slug]);
}

#[tokio::test]
async fn a_missing_or_broken_model_is_named_and_words_still_work() {
    for (config, complaint) in [(None, "cannot read"), (Some("{}"), "is damaged")] {
        let (munin, key) = Installation::with_team();
        if let Some(config) = config {
            std::fs::create_dir(munin.path().join("model")).unwrap();
            std::fs::write(munin.path().join("model/config.json"), config).unwrap();
        }
        let server = munin.serve(&["--semantic", "--model", "model"]).await;
        let log = server.log();
        assert!(
            [complaint, "config.json", "hf download"].iter().all(|part| log.contains(part)),
            "{log}"
        );
        finds_by_words(&server, &key).await;
    }
}

/// A server whose model hub is a socket that never answers.
async fn serve_with_silent_hub(munin: &Installation, flags: &[&str]) -> (Process, TcpListener) {
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    hub.set_nonblocking(true).unwrap();
    let mut command = munin.command(&[&["serve", "--listen", "127.0.0.1:0"], flags].concat());
    command.env("HF_ENDPOINT", format!("http://{}", hub.local_addr().unwrap()));
    (munin.spawn(command).await, hub)
}

#[tokio::test]
async fn without_the_flag_nothing_is_fetched() {
    let (munin, key) = Installation::with_team();
    let (server, hub) = serve_with_silent_hub(&munin, &[]).await;
    finds_by_words(&server, &key).await;
    assert!(hub.accept().is_err());
    assert!(!munin.path().join(".cache").exists());
}

#[tokio::test]
async fn a_hanging_download_holds_up_neither_search_nor_the_stop() {
    let (munin, key) = Installation::with_team();
    let (server, hub) = serve_with_silent_hub(&munin, &["--semantic"]).await;
    let mut connections = Vec::new();
    eventually("the download begins", async || hub.accept().map(|it| connections.push(it)).is_ok())
        .await;
    finds_by_words(&server, &key).await;
    let (status, log) = server.terminate().await;
    assert!(status.success() && !log.contains("cannot download"), "{log}");
}
