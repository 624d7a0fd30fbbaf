//! `duetime lsp`.

use std::io::{self, BufReader};

use super::options::LoadOptions;
use super::output::{Exit, Out, Outcome};
use crate::base::time::MINUTE;
use crate::lsp::{self, Ending, LspOptions};
use crate::{Instant, Zone};

/// Run the language server, for an editor to start
///
/// It checks `.mxexpr`, `.timers.toml`, `.schema.toml` and BPMN files, scenarios and `duetime.toml`
/// as they are typed, and shows when each timer fires. A file's schema is the one that it names, or
/// else the one named in the nearest `duetime.toml` above it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  duetime lsp
  duetime lsp --zone Europe/Amsterdam --allow boundary-not-duration")]
pub(super) struct Args {
    /// The IANA time zone of files that name none
    #[arg(long, default_value = "UTC")]
    zone: String,
    /// The moment that firings and values are shown for [default: the present minute]
    #[arg(long, value_name = "TIME")]
    now: Option<String>,
    /// Talk over standard input and output, as it always does; some editors pass this
    #[arg(long)]
    stdio: bool,
    /// The editor's process; some editors pass this, and the server ends with its input anyway
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process_id: Option<u32>,
    #[command(flatten)]
    load: LoadOptions,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let zone: Zone = args.zone.parse().map_err(|error| Exit::Input(format!("--zone: {error}")))?;
    let fixed = args.now.as_deref().map(|text| zone.parse_moment(text)).transpose();
    let fixed = fixed.map_err(|error| Exit::Input(format!("--now: {error}")))?;
    // Hints read better without the clock's seconds.
    let this_minute = || Instant(chrono::Utc::now().timestamp_millis() / MINUTE * MINUTE);
    let host = LspOptions {
        sources: args.load.sources()?,
        zone,
        now: &|| fixed.unwrap_or_else(this_minute),
    };
    match lsp::serve(BufReader::new(io::stdin()), out, &host)? {
        Ending::Orderly => Ok(()),
        Ending::Abrupt => Err(Exit::Shown),
    }
}
