use munin::access::Role;
use munin::server::Options;
use serde_json::json;

use super::browser::{Browser, PASSWORD, Seen};
use crate::support::TestApp;

const MARKUP: &str = r#""'></textarea></title><script>x</script><img src=x>"#;

#[tokio::test]
async fn markup_in_every_field_stays_text_on_every_page() {
    let app = TestApp::start().await;
    let (agent, admin) = (app.agent("agent").await, Browser::admin(&app).await);
    let content = format!(
        "{MARKUP}\n\n# {MARKUP}\n\n[[b|{MARKUP}]] [[{MARKUP}]] [a](<{MARKUP}>)\n\n```{MARKUP}\n{MARKUP}\n```"
    );
    for slug in ["a", "b", "c"] {
        agent.remember(json!({"slug": slug, "title": MARKUP, "content": content, "tags": [MARKUP], "force": true})).await;
    }
    app.curate("a").await;
    agent.remember(json!({"slug": "a", "title": MARKUP, "content": "[[b]]", "override_curated": true, "reason": MARKUP})).await;
    agent.forget("c").await;
    agent.call("recall", json!({"query": MARKUP, "synonyms": [MARKUP], "tags": ["none"]})).await;
    admin.submit("/p/team/settings", &[("action", "rename"), ("name", MARKUP)]).await;

    let names = "title content tags slug reason supersedes expires next absorb username name note budget terms";
    let everywhere: Vec<_> = names.split(' ').map(|name| (name, MARKUP)).collect();
    let mut pages = vec![
        admin.post("/p/team/new", &everywhere).await,
        admin.post("/p/team/keys/new", &everywhere).await,
        admin
            .post("/p/team/members", &[("action", "invite"), ("role", "read"), ("note", MARKUP)])
            .await,
        Browser::new(&app).post("/p/team/new", &everywhere).await,
        Browser::new(&app).post("/login", &everywhere).await,
    ];
    let query: String = url::form_urlencoded::byte_serialize(MARKUP.as_bytes()).collect();
    let paths = format!(
        "/ ?q={query} ?tag={query}&author={query} /new?title={query} /e/a /e/b /e/c /e/b/edit /e/a/history /e/a/merge?with=b \
         /e/a/receipts /review /review/duplicates /graph?around=a /tags /trash /audit /audit?entry={query} /usage \
         /keys/1/trace /keys/1/undo /members /settings"
    );
    for path in paths.split(' ') {
        pages.push(admin.get(&format!("/p/team{path}")).await);
    }
    pages.push(admin.get("/").await);
    for page in pages {
        let title = page.text("head title");
        assert!(page.status < 500 && page.body.contains("script&"), "{title}");
        assert_eq!(page.texts("script, img, style, [style]").len(), 1, "{title}");
    }
}

#[tokio::test]
async fn a_form_from_another_site_is_ignored() {
    let app = TestApp::start().await;
    let admin = Browser::admin(&app).await;
    let send = async |name, value: &str| {
        Seen::of(admin.form("/p/team/new", &[("title", "T"), ("content", "C")]).header(name, value))
            .await
    };
    for (name, value) in [
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
        ("origin", "https://other.example"),
        ("origin", "null"),
    ] {
        let refused = send(name, value).await;
        assert_eq!(refused.status, 403);
        refused.assert_says("main", "sent from another site");
    }
    assert!(app.rows("SELECT slug FROM entries").await.is_empty());
    assert_eq!(send("origin", &app.url).await.status, 303);
}

#[tokio::test]
async fn pages_allow_no_foreign_or_inline_code_and_no_redirect_leaves() {
    let app = TestApp::start().await;
    let admin = Browser::admin(&app).await;
    for path in ["/", "/nothing", "/p/team/audit?from=never", "/p/team/keys/x"] {
        let page = admin.get(path).await;
        let policy = page.header("content-security-policy");
        assert!(policy.starts_with("default-src 'self';") && !policy.contains("unsafe"));
        assert_eq!((page.header("cache-control"), page.texts("h1").len()), ("no-store", 1));
    }
    for next in
        ["https://other.example", "//other.example", "/\\other.example", "/\t/other.example"]
    {
        let fields = [("username", "admin"), ("password", PASSWORD), ("next", next)];
        assert_eq!(admin.post("/login", &fields).await.location(), "/");
        assert_eq!(admin.post("/preferences", &fields).await.location(), "/");
    }
}

#[tokio::test]
async fn behind_a_tls_proxy_everything_stays_under_the_sub_path() {
    let public_url = Some("https://munin.example/tools/munin".parse().unwrap());
    let app = TestApp::with_options(Options { public_url, ..Options::default() }).await;
    let writer = Browser::member(&app, "writer", Some(Role::Write)).await;
    app.agent("agent").await.create("Entry", "[[entry]] [[none]]").await;

    let login = || writer.form("/login", &[("username", "writer"), ("password", PASSWORD)]);
    let plain = Seen::of(login()).await;
    assert!(plain.header("set-cookie").contains("HttpOnly; SameSite=Lax; Path=/tools/munin;"));
    assert_eq!(plain.location(), "/tools/munin/");
    let key = writer.post("/p/team/keys/new", &[("name", "laptop")]).await;
    key.assert_says("#opencode", "\"url\": \"https://munin.example/tools/munin/mcp\"");

    for path in [
        "/",
        "/p/team",
        "/p/team/e/entry",
        "/p/team/review",
        "/p/team/usage",
        "/p/team/audit",
        "/nothing",
    ] {
        let page = writer.get(path).await;
        for address in
            ["href", "src", "action"].into_iter().flat_map(|name| page.attributes("*", name))
        {
            assert!(
                address.starts_with("/tools/munin/") || address.starts_with('#'),
                "{address} on {path}"
            );
        }
    }
    let proxied = Seen::of(login().header("origin", "https://munin.example")).await;
    assert!(proxied.header("set-cookie").contains("; Secure"));
}
