//! Munin as rmcp sees it.

use std::panic::AssertUnwindSafe;
use std::time::Instant;

use axum::http::request::Parts;
use futures_util::FutureExt;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams,
    CompleteResult, CompletionInfo, ContentBlock, GetPromptRequestParams, GetPromptResponse,
    Implementation, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, Reference, ResourceContents, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::arguments::Arguments;
use super::reply::Reply;
use super::{catalog, prompts, reading, resources, writing};
use crate::Munin;
use crate::access::Actor;
use crate::error::Error;
use crate::memory::collections::Collection;
use crate::memory::read;
use crate::memory::recorder::{self, Call};

const COMPLETIONS: usize = 50;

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
        let result = surviving(call).await;
        if let Err(error @ Error::Unavailable(_)) = &result {
            tracing::error!(tool, cause = error.detail(), "a call failed");
        }
        let failed = result.is_err();
        let reply = result.unwrap_or_else(|error| Reply::failure(&error));
        // A write is known by its slug: a title is content.
        let subject = match (tool, subject) {
            ("recall" | "list", Some(subject)) => subject,
            (_, subject) => subject.map(|name| recorder::slug_of(&name)).unwrap_or_default(),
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
    munin.metrics.call(tool, outcome, started.elapsed());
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

/// Only tools have results that are errors; the other methods fail in the protocol.
fn protocol_error(error: Error) -> ErrorData {
    match error {
        Error::NotFound { .. } => ErrorData::resource_not_found(error.to_string(), None),
        Error::Unavailable(_) => {
            tracing::error!(cause = error.detail(), "a call failed");
            ErrorData::internal_error(error.to_string(), None)
        }
        _ => ErrorData::invalid_params(error.to_string(), None),
    }
}

/// rmcp would leave the request hanging after a panic. It also moves a handler's future several
/// times, so these large ones are boxed.
fn surviving<T>(
    call: impl Future<Output = Result<T, Error>>,
) -> impl Future<Output = Result<T, Error>> {
    AssertUnwindSafe(Box::pin(call))
        .catch_unwind()
        .map(|result| result.unwrap_or_else(|_| Err(Error::unavailable("the call panicked"))))
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_tools();
        ServerConfig::new(capabilities.build())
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
        let tool = catalog::names().find(|tool| *tool == request.name).ok_or_else(|| {
            ErrorData::invalid_params(
                format!(
                    "There is no such tool. Munin has: {}.",
                    catalog::names().collect::<Vec<_>>().join(", ")
                ),
                None,
            )
        })?;
        let arguments = Arguments::new(request.arguments.unwrap_or_default());
        Ok(self.run(actor(&context)?, tool, arguments).await.into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(resources::list())
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Private))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates())
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Private))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let (munin, actor, started) = (&self.munin, actor(&context)?, Instant::now());
        let reply =
            surviving(resources::read(munin, actor, &request.uri)).await.map_err(protocol_error)?;
        // The entries that it held are in the trace anyway, and an erased one must leave no slug.
        let kind = request.uri.split('/').take(3).collect::<Vec<_>>().join("/");
        let text = record(munin, actor, "resource", kind, Vec::new(), started, reply);
        let contents =
            ResourceContents::text(text, request.uri).with_mime_type(resources::MIME_TYPE);
        Ok(ReadResourceResult::new(vec![contents])
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Private)
            .into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts = prompts::list(actor(&context)?.role());
        Ok(ListPromptsResult::with_all_items(prompts)
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Private))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let prompt = prompts::get(
            actor(&context)?.role(),
            &request.name,
            &request.arguments.unwrap_or_default(),
        );
        Ok(prompt.map_err(protocol_error)?.into())
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: Context,
    ) -> Result<CompleteResult, ErrorData> {
        let tags = match &request.r#ref {
            Reference::Resource(template) if template.uri == resources::ENTRY_TEMPLATE => &[],
            Reference::Resource(template) if template.uri == resources::DECISION_TEMPLATE => {
                Collection::Decisions.tags()
            }
            _ => return Ok(CompleteResult::default()),
        };
        let slugs = read::complete(
            &self.munin,
            actor(&context)?,
            &request.argument.value,
            tags,
            COMPLETIONS as i64 + 1,
        );
        let mut slugs = surviving(slugs).await.map_err(protocol_error)?;
        let has_more = slugs.len() > COMPLETIONS;
        slugs.truncate(COMPLETIONS);
        let completion = CompletionInfo::with_pagination(slugs, None, has_more);
        Ok(CompleteResult::new(completion.map_err(|cause| ErrorData::internal_error(cause, None))?))
    }
}
