//! Munin as rmcp sees it.

use std::panic::AssertUnwindSafe;
use std::time::Instant;

use axum::http::request::Parts;
use futures_util::FutureExt;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::arguments::Arguments;
use super::reply::Reply;
use super::{catalog, reading, writing};
use crate::Munin;
use crate::access::Actor;
use crate::error::Error;
use crate::memory::recorder::Call;

const TOOLS: [&str; 6] = ["recall", "get", "list", "related", "remember", "forget"];

type Context = RequestContext<RoleServer>;

#[derive(Clone)]
pub struct Handler {
    munin: Munin,
}

impl Handler {
    pub fn new(munin: Munin) -> Self {
        Self { munin }
    }

    async fn run(&self, actor: &Actor, tool: &'static str, arguments: Arguments) -> CallToolResult {
        let (munin, started) = (&self.munin, Instant::now());
        let subject =
            ["query", "slug", "title", "tag"].iter().find_map(|field| arguments.peek(field));
        let mut synonyms = Vec::new();
        let call = async {
            match tool {
                "recall" => reading::recall(munin, actor, arguments, &mut synonyms).await,
                "get" => reading::get(munin, actor, arguments).await,
                "list" => reading::list(munin, actor, arguments).await,
                "related" => reading::related(munin, actor, arguments).await,
                "remember" => writing::remember(munin, actor, arguments).await,
                _ => writing::forget(munin, actor, arguments).await,
            }
        };
        // rmcp would leave the request hanging after a panic.
        let result = AssertUnwindSafe(call)
            .catch_unwind()
            .await
            .unwrap_or_else(|_| Err(Error::unavailable("the tool panicked")));
        if let Err(error @ Error::Unavailable(_)) = &result {
            tracing::error!(tool, cause = error.detail(), "a call failed");
        }
        let failed = result.is_err();
        let reply = result.unwrap_or_else(|error| Reply::failure(&error));
        // A write is known by its slug: a title is content.
        let subject = match (tool, subject) {
            ("recall" | "list", Some(subject)) => subject,
            (_, subject) => {
                subject.map(|name| crate::memory::recorder::slug_of(&name)).unwrap_or_default()
            }
        };
        let text = record(munin, actor, tool, subject, synonyms, started, reply);
        let content = vec![ContentBlock::text(text)];
        if failed { CallToolResult::error(content) } else { CallToolResult::success(content) }
    }
}

/// Puts a call into the log and the trace, and returns the text of its reply.
pub fn record(
    munin: &Munin,
    actor: &Actor,
    tool: &'static str,
    subject: String,
    synonyms: Vec<String>,
    started: Instant,
    Reply { text, outcome, delivered }: Reply,
) -> String {
    let (project, micros) = (actor.project(), started.elapsed().as_micros() as i64);
    tracing::info!(project = %project.slug, actor = actor.name(), tool, outcome, micros, "call");
    if let Some(key) = actor.key() {
        let (at, bytes) = (munin.now(), text.len());
        munin.recorder.call(Call {
            project: project.id,
            key,
            at,
            tool,
            subject,
            synonyms,
            outcome,
            bytes,
            micros,
            delivered,
        });
    }
    text
}

fn actor(context: &Context) -> Result<&Actor, ErrorData> {
    let actor = context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get());
    actor.ok_or_else(|| ErrorData::internal_error("The request did not pass the key check.", None))
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(
                Implementation::new("munin", env!("CARGO_PKG_VERSION")).with_title("Munin"),
            )
            .with_instructions(catalog::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        // The list depends on the key, so no shared cache may keep it.
        let tools = catalog::tools(actor(&context)?.role());
        Ok(ListToolsResult::with_all_items(tools)
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = TOOLS.into_iter().find(|tool| *tool == request.name).ok_or_else(|| {
            ErrorData::invalid_params(
                format!("There is no such tool. Munin has: {}.", TOOLS.join(", ")),
                None,
            )
        })?;
        let arguments = Arguments::new(request.arguments.unwrap_or_default());
        Ok(self.run(actor(&context)?, tool, arguments).await.into())
    }
}
