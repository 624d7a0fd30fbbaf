//! `duetime serve`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use tracing::Level;
use tracing_appender::non_blocking::WorkerGuard;

use super::input;
use super::options::LoadOptions;
use super::output::{Exit, Out, Outcome};
use crate::base::diagnostic::quoted;
use crate::import::{Options, Sources};
use crate::server::{Access, Server};
use crate::store::{Deployment, Store};
use crate::{Engine, Instant, Zone};

pub(super) const DEFAULT_ADDRESS: &str = "127.0.0.1:7420";
pub(super) const TOKEN_VARIABLE: &str = "DUETIME_TOKEN";

/// Keep timers in SQLite or PostgreSQL, fire them, and serve them over HTTP
#[derive(clap::Args)]
#[command(after_help = "\
With DUETIME_TOKEN set, every call but /health needs `Authorization: Bearer TOKEN`. Without it, the \
server listens on loopback only. GET /openapi.json describes the calls.

Examples:
  duetime serve expenses.timers.toml
  duetime serve --store \"postgres://duetime@db/timers?sslmode=verify-full\" --listen 0.0.0.0:7420")]
pub(super) struct Args {
    /// Timer files, BPMN or Mendix projects to deploy, each only if it differs from the one last
    /// given here
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A SQLite file, a postgres:// URL or `host=… dbname=…` pairs, or :memory: to keep nothing
    #[arg(long, default_value = "duetime.db", env = "DUETIME_STORE", hide_env_values = true)]
    store: String,
    /// The address to listen on; with the port 0, the log names the one chosen
    #[arg(long, value_name = "HOST:PORT", default_value = DEFAULT_ADDRESS, env = "DUETIME_LISTEN")]
    #[arg(hide_env_values = true)]
    listen: String,
    /// The form of the log on standard error [default: text on a terminal, otherwise json]
    #[arg(long, value_name = "FORMAT")]
    log: Option<LogFormat>,
    /// Make an event dead after so many attempts [default: it is tried for ever]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_attempts: Option<u32>,
    /// Also deploy the scheduled events of Mendix projects, which Mendix otherwise runs itself
    #[arg(long)]
    scheduled_events: bool,
    /// For tests: stop the clock of a :memory: store at this time, until `advance` moves it
    #[arg(long, value_name = "TIME")]
    now: Option<String>,
    #[command(flatten)]
    load: LoadOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub(super) fn run(args: &Args, _: &mut Out) -> Outcome {
    let cannot_listen = |cause: &dyn Display| {
        Exit::Input(format!("cannot listen on {}: {cause}", quoted(&args.listen)))
    };
    let addresses: Vec<SocketAddr> = match args.listen.to_socket_addrs() {
        Ok(addresses) => addresses.collect(),
        Err(cause) => {
            return Err(cannot_listen(&format!("{cause}; write it as {DEFAULT_ADDRESS}")));
        }
    };
    let access = Access::new(&addresses, std::env::var(TOKEN_VARIABLE).ok().as_deref())
        .map_err(|exposed| Exit::Input(format!("{exposed}; set {TOKEN_VARIABLE}")))?;
    let now = args.now.as_deref().map(|text| still_time(text, &args.store)).transpose()?;
    let options = Options { scheduled_events: args.scheduled_events, ..args.load.options()? };
    let sources = Sources::new(&Engine::default(), options.clone());
    let deployments = deployments(args, &sources)?;

    let _log = start_log(args.log);
    let store = Store::open(&args.store, sources.loader.engine().clone());
    let mut store = store.map_err(|cause| Exit::Input(cause.to_string()))?;
    store.options = options;
    store.set_max_attempts(args.max_attempts);
    if let Some(now) = now {
        store.set_time(now);
    }
    let server = Server::bind(access).map_err(|cause| cannot_listen(&cause))?;
    store.apply(deployments).map_err(|cause| Exit::Input(format!("{store}: {cause}")))?;
    server.run(store).map_err(|cause| Exit::Input(cause.to_string()))
}

/// Advancing a store that lasts would fire its real timers.
fn still_time(text: &str, store: &str) -> Outcome<Instant> {
    if store.trim() != ":memory:" {
        return Err(Exit::Input("`--now` is for tests, and needs `--store :memory:`".to_owned()));
    }
    Zone::UTC.parse_moment(text).map_err(|cause| Exit::Input(format!("--now: {cause}")))
}

fn deployments(args: &Args, sources: &Sources) -> Outcome<Vec<Deployment>> {
    let (mut deployments, mut homes) = (Vec::new(), BTreeMap::new());
    for path in &args.files {
        let document = input::sound_document(path, sources)?;
        let deployment = Deployment::new(document).map_err(|cause| input::fault(path, cause))?;
        for name in deployment.workflows() {
            if let Some(other) = homes.insert(name.to_owned(), path) {
                let (name, other) = (quoted(name), input::name(other));
                return Err(input::fault(path, format!("the workflow {name} is also in {other}")));
            }
        }
        deployments.push(deployment.as_file(path));
    }
    Ok(deployments)
}

/// Lines are written until the guard is dropped.
fn start_log(format: Option<LogFormat>) -> WorkerGuard {
    let usual = if io::stderr().is_terminal() { LogFormat::Text } else { LogFormat::Json };
    // A log that cannot be written, as on a full disk or to a pipe that nobody reads, must not stop
    // the server. It loses lines instead.
    let (writer, guard) = tracing_appender::non_blocking(io::BufWriter::new(io::stderr()));
    let log = tracing_subscriber::fmt().log_internal_errors(false);
    let log = log.with_writer(writer).with_max_level(Level::INFO).with_target(false);
    match format.unwrap_or(usual) {
        LogFormat::Text => log.init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
    guard
}
