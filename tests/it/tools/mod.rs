use crate::support::*;
use serde_json::json;
#[tokio::test]
async fn smoke() {
    let app = TestApp::start().await;
    let a = app.agent("a").await;
    a.create("Release-Prozess", "Wir deployen mit [[logs]] und [[C# Build]].").await;
    println!(
        "{}",
        a.remember(
            json!({"title":"Logs","content":"nach stdout [[release-prozess]]","tags":"a, b"})
        )
        .await
    );
    println!("{}", a.remember(json!({"title":"Releaseprozess","content":"x"})).await);
    for (t, v) in [
        ("get", json!({"slug":"logs"})),
        ("get", json!({"slug":"logz"})),
        ("list", json!({"tag":"a"})),
        ("related", json!({"slug":"release-prozess"})),
        ("recall", json!({"query":"Deployment?"})),
        ("forget", json!({"slug":"logs"})),
    ] {
        println!("{}", a.call(t, v).await);
    }
    println!("{:?}", app.rows("SELECT tool || outcome FROM calls").await);
    let app = app.restart(|_| ()).await;
    println!("{:?} {}", a.find("deployen").await, app.url);
    let (m, k) = Installation::with_team();
    let p = m.serve(&[]).await;
    Agent::connect(&p.url, &k).await.create("a", "b").await;
    println!("{:?}", p.terminate().await);
}
