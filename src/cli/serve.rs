//! `munin serve`: parses the server's options, starts it and runs it until a stop signal.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Context;
use tokio::net::TcpListener;

use super::{logging, semantic};
use crate::Munin;
use crate::access::retention::RecordLimits;
use crate::access::{invitations, projects};
use crate::data_dir::DataDir;
use crate::server::{self, Server, Webhook, WebhookFormat};

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8420";

#[derive(clap::Args)]
pub struct Args {
    /// The address and port to listen on
    #[arg(long, env = "MUNIN_LISTEN", value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    listen: String,

    #[command(flatten)]
    server: server::Options,

    #[command(flatten)]
    sign_in: server::SignInOptions,

    #[command(flatten)]
    semantic: semantic::Args,

    /// The folder for daily backups, best on another disk [default: backups/ in the data folder]
    #[arg(long, env = "MUNIN_BACKUP_DIR", value_name = "DIR")]
    backup_dir: Option<PathBuf>,

    /// How many daily backups to keep; 0 makes none
    #[arg(long, env = "MUNIN_BACKUP_KEEP", value_name = "N", default_value_t = 7)]
    backup_keep: usize,

    /// A webhook of Slack, Teams, Google Chat or Discord that is told of entries that await review
    #[arg(long, env = "MUNIN_WEBHOOK_URL", value_name = "URL", hide_env_values = true)]
    webhook_url: Option<String>,

    /// The form of the webhook's messages [default: by the address's host, else slack]
    #[arg(long, env = "MUNIN_WEBHOOK_FORMAT", value_name = "FORMAT")]
    webhook_format: Option<WebhookFormat>,

    /// How many calls of each key the trace keeps at most; 0 for no limit
    #[arg(long, env = "MUNIN_TRACE_ROWS", value_name = "N", default_value_t = 100_000)]
    trace_rows: u32,

    /// Delete audit rows after this many days; 0 keeps them
    #[arg(long, env = "MUNIN_AUDIT_DAYS", value_name = "N", default_value_t = 0)]
    audit_days: u32,

    /// How many audit rows each project keeps; 0 keeps all
    #[arg(long, env = "MUNIN_AUDIT_ROWS", value_name = "N", default_value_t = 0)]
    audit_rows: u32,

    /// The form of the log on stderr
    #[arg(long, env = "MUNIN_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    pub log_format: logging::Format,
}

pub async fn run(data: DataDir, args: Args) -> anyhow::Result<()> {
    if args.backup_dir.is_some() && data.postgres().is_some() {
        tracing::warn!("--backup-dir has no effect: Munin makes no backups of PostgreSQL");
    }
    let data = match args.backup_dir {
        Some(folder) => data.with_backups(folder),
        None => data,
    };
    // Not by clap, whose message would repeat the address, which is a secret.
    let webhook = args.webhook_url.as_deref().map(Webhook::new).transpose()?;
    data.create_folder()?;
    data.create()?;
    let _lock = data.try_lock()?.with_context(|| {
        format!("another Munin server is running on {}. Stop it, or give this one its own --data folder.", data.path().display())
    })?;
    let munin = super::open(data).await?.with_search().await?;
    semantic::prepare(&munin, args.semantic).await?;
    let listener = TcpListener::bind(&args.listen).await.with_context(|| {
        format!("cannot listen on {} (choose another ADDRESS:PORT with --listen)", args.listen)
    })?;

    let stop = stop_signal()?;
    let server =
        Server::start_with_sign_in(munin.clone(), listener, args.server, args.sign_in).await?;
    if args.backup_keep > 0 && munin.data.postgres().is_none() {
        server.back_up_daily(args.backup_keep);
    }
    if let Some(webhook) = webhook {
        server.announce_reviews(webhook.with_format(args.webhook_format));
    }
    let Args { trace_rows, audit_days, audit_rows, .. } = args;
    server.limit_records(RecordLimits { trace_rows, audit_days, audit_rows });
    let greeting = greeting(&munin, &server).await?;
    tracing::info!(address = %server.address(), version = env!("CARGO_PKG_VERSION"), "listening");
    match args.log_format {
        logging::Format::Text => eprintln!("\n{greeting}"),
        logging::Format::Json => tracing::info!("{greeting}"),
    }
    stop.await;
    tracing::info!("stopping");
    server.stop().await;
    Ok(())
}

async fn greeting(munin: &Munin, server: &Server) -> anyhow::Result<String> {
    let url = server.site().url();
    let folder = munin.data.path().display();
    let mut text = match munin.data.postgres() {
        None => format!("Munin is running, with its data in {folder}\n"),
        Some(database) => format!(
            "Munin is running, with its data in {database} and its index in {folder}\n\
             It makes no backups of PostgreSQL; use pg_dump.\n"
        ),
    };
    writeln!(text, "  Pages:  {url}/\n  Agents: {url}/mcp")?;
    if let Some(token) = invitations::offer_setup(munin).await? {
        writeln!(
            text,
            "\nOpen this link to create the admin account. It works once:\n  {url}/setup?token={}",
            token.expose()
        )?;
    }
    if projects::all(munin).await?.is_empty() {
        let setting = munin.data.postgres().map_or("", |_| " with the same MUNIN_DATABASE_URL");
        writeln!(
            text,
            "\nTo start on the command line instead, in a second terminal{setting}:\n  munin project create team\n  \
             munin key create team laptop-claude --role write\n  munin import team path/to/notes",
        )?;
    }
    Ok(text)
}

/// Listens from now on, so that a signal right after start-up is not missed.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { tokio::signal::ctrl_c().await.unwrap_or_default() })
}
