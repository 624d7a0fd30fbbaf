//! Where a PostgreSQL server is, and how to connect to it.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use postgres::config::{Host, SslMode};
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::describe;
use super::tls::{self, Check};
use crate::store::error::{Error, Result};

/// How long a dead network may go unnoticed.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(super) struct Address {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Address {
    /// Reads a URL as libpq does. No error repeats any of it.
    pub fn parse(url: &str) -> Result<Self> {
        let invalid = |cause: &str| Error::Invalid(format!("the PostgreSQL URL {cause}"));
        let rest =
            ["postgres://", "postgresql://"].iter().find_map(|it| url.trim().strip_prefix(it));
        let rest = rest.ok_or_else(|| invalid("must begin with `postgres://`"))?;
        // Split at the wrong place, a part of the password would pass for a host or a user.
        if rest.rsplit_once('@').is_some_and(|(login, _)| login.contains(['@', '/', '?'])) {
            return Err(invalid("is ambiguous; in a value, write `@`, `/`, `?` as %40, %2F, %3F"));
        }

        // The client knows neither the modes that verify, nor `sslrootcert`.
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (mut mode, mut roots, mut others) = (None, None, Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", path)) => {
                    roots = Some(percent_decode_str(path).decode_utf8_lossy())
                }
                _ => others.push(pair),
            }
        }
        let by_default = if roots.as_deref() == Some("system") { "verify-full" } else { "prefer" };
        let unasked = if roots.is_some() { Check::Issuer } else { Check::Nothing };
        let (mode, check) = match mode.unwrap_or(by_default) {
            "disable" => (SslMode::Disable, Check::Nothing),
            "allow" | "prefer" => (SslMode::Prefer, unasked),
            "require" => (SslMode::Require, unasked),
            "verify-ca" => (SslMode::Require, Check::Issuer),
            "verify-full" => (SslMode::Require, Check::IssuerAndName),
            _ => {
                let modes = "`disable`, `prefer`, `require`, `verify-ca` or `verify-full`";
                return Err(invalid(&format!("has an unknown `sslmode`; use {modes}")));
            }
        };

        let config = format!("postgres://{place}?{}", others.join("&")).parse::<Config>();
        let mut config =
            config.map_err(|_| invalid("has a malformed port or an unknown option"))?;
        config.ssl_mode(mode).keepalives_idle(PATIENCE).keepalives_interval(PATIENCE / 5);
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(PATIENCE / 2);
        }
        if config.get_tcp_user_timeout().is_none() {
            config.tcp_user_timeout(PATIENCE * 2);
        }
        if config.get_application_name().is_none() {
            config.application_name("duetime");
        }
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        Ok(Self { config, tls: tls::connector(check, roots.as_deref())? })
    }

    pub fn connect(&self) -> Result<Client> {
        let client = self.config.connect(self.tls.clone());
        client.map_err(|cause| Error::Unavailable(describe(&cause)))
    }

    /// The first host and the database, for logs.
    pub fn name(&self) -> String {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(host)) => host,
            _ => "",
        };
        let port = self.config.get_ports().first().unwrap_or(&5432);
        format!("postgres://{host}:{port}/{}", self.config.get_dbname().unwrap_or_default())
    }
}
