use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use serde_json::{Value, json};

/// rmcp's client, with one key.
pub struct Agent {
    pub client: RunningService<RoleClient, ()>,
    pub key: String,
}

impl Agent {
    /// `url` is the server's, without `/mcp`.
    pub async fn connect(url: &str, key: &str) -> Self {
        let config =
            StreamableHttpClientTransportConfig::with_uri(format!("{url}/mcp")).auth_header(key);
        let client =
            ().serve(StreamableHttpClientTransport::with_client(super::http(), config))
                .await
                .unwrap();
        Self { client, key: key.to_owned() }
    }

    /// The result's JSON. Fails only if no answer came.
    pub async fn try_call(
        &self,
        tool: &'static str,
        arguments: Value,
    ) -> Result<Value, ServiceError> {
        let request =
            CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
        let result = self.client.call_tool(request).await?;
        assert_eq!(result.content.len(), 1);
        assert_eq!(result.structured_content, None);
        let value: Value =
            serde_json::from_str(&result.content[0].as_text().unwrap().text).unwrap();
        assert_eq!(result.is_error == Some(true), value["status"] == "error", "{value}");
        Ok(value)
    }

    pub async fn call(&self, tool: &'static str, arguments: Value) -> Value {
        self.try_call(tool, arguments).await.unwrap()
    }

    pub async fn remember(&self, arguments: Value) -> Value {
        self.call("remember", arguments).await
    }

    /// Creates an entry whatever else there is, and returns its slug.
    pub async fn create(&self, title: &str, content: &str) -> String {
        let result =
            self.remember(json!({"title": title, "content": content, "force": true})).await;
        assert_eq!(result["status"], "created", "{result}");
        result["slug"].as_str().unwrap().to_owned()
    }

    pub async fn get(&self, slug: &str) -> Value {
        self.call("get", json!({"slug": slug})).await
    }

    pub async fn forget(&self, slug: &str) -> Value {
        self.call("forget", json!({"slug": slug})).await
    }

    pub async fn recall(&self, query: &str) -> Value {
        self.call("recall", json!({"query": query})).await
    }

    /// The slugs that a recall finds, best first.
    pub async fn find(&self, query: &str) -> Vec<String> {
        slugs(&self.recall(query).await["results"])
    }
}

/// The slugs of a list of summaries.
#[track_caller]
pub fn slugs(summaries: &Value) -> Vec<String> {
    summaries
        .as_array()
        .unwrap()
        .iter()
        .map(|summary| summary["slug"].as_str().unwrap().to_owned())
        .collect()
}
