//! Where a PostgreSQL server is, and how to reach it.

use std::fmt;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::error::describe;
use super::options::{Conninfo, invalid};
use super::tls;
use crate::store::error::Error;

/// How long each host has to accept a connection, unless `connect_timeout` says otherwise.
const CONNECT_TIME: Duration = Duration::from_secs(5);

pub(super) struct Address {
    pub options: Conninfo,
    /// What all hosts have in common.
    config: Config,
    hosts: Vec<Endpoint>,
}

struct Endpoint {
    /// A name, a numeric address, or the folder of a socket.
    name: String,
    address: Option<std::net::IpAddr>,
    port: u16,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let options = Conninfo::read(text, &|name| std::env::var(name).ok())?;
        let config = options.for_client().parse::<Config>();
        let mut config = config.map_err(|cause| Error::Invalid(describe(&cause)))?;
        // Of several hosts this finds the primary, also after a failover.
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        config.connect_timeout(config.get_connect_timeout().copied().unwrap_or(CONNECT_TIME));
        if config.get_application_name().is_none() {
            config.application_name(options.get("fallback_application_name").unwrap_or("duetime"));
        }
        Ok(Self { hosts: hosts(&options)?, options, config })
    }

    /// A configuration for each host, in the order to try them. Files are read each time, so that
    /// a new password or certificate needs no restart.
    pub fn targets(&self) -> Result<Vec<(Config, MakeRustlsConnect)>, Error> {
        let (mode, tls) = tls::connector(&self.options)?;
        let target = |Endpoint { name, address, port }: &Endpoint| {
            let (mut config, is_socket) = (self.config.clone(), name.starts_with('/'));
            config.host(name).port(*port).ssl_mode(if is_socket { SslMode::Disable } else { mode });
            address.map(|address| config.hostaddr(address));
            if config.get_password().is_none() {
                let own = std::env::var(if cfg!(windows) { "USERNAME" } else { "USER" });
                let user = self.options.get("user").or(own.as_deref().ok()).unwrap_or_default();
                let host = if is_socket { "localhost" } else { name };
                let wanted =
                    [host, &port.to_string(), self.options.get("dbname").unwrap_or(user), user];
                self.options.password_on_file(wanted).map(|password| config.password(password));
            }
            (config, tls.clone())
        };
        let mut targets: Vec<_> = self.hosts.iter().map(target).collect();
        if self.options.get("load_balance_hosts") == Some("random") {
            fastrand::shuffle(&mut targets);
        }
        Ok(targets)
    }
}

/// The hosts and the database, for logs.
impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hosts: Vec<_> =
            self.hosts.iter().map(|it| format!("{}:{}", it.name, it.port)).collect();
        let database = self.config.get_dbname().unwrap_or_default();
        write!(out, "postgres://{}/{database}", hosts.join(","))
    }
}

fn hosts(options: &Conninfo) -> Result<Vec<Endpoint>, Error> {
    let [names, addresses, ports] = ["host", "hostaddr", "port"].map(|name| {
        options.get(name).into_iter().flat_map(|list| list.split(',')).collect::<Vec<_>>()
    });
    let count = names.len().max(addresses.len()).max(1);
    let fits = |list: &[&str]| list.is_empty() || list.len() == count;
    if !fits(&names) || !fits(&addresses) || !(fits(&ports) || ports.len() == 1) {
        return Err(invalid("has lists of different lengths in `host`, `hostaddr` and `port`"));
    }
    let host = |index: usize| {
        let [name, address, port] = [&names, &addresses, &ports]
            .map(|list| list.get(index).or(list.first()).map(|it| it.trim()))
            .map(|item| item.filter(|it| !it.is_empty()));
        let malformed = |what: &str| invalid(&format!("has a malformed {what}"));
        Ok(Endpoint {
            name: name.or(address).unwrap_or_else(|| usual_host()).to_owned(),
            address: address.map(str::parse).transpose().map_err(|_| malformed("`hostaddr`"))?,
            port: port.map_or(Ok(5432), str::parse).map_err(|_| malformed("port"))?,
        })
    };
    (0..count).map(host).collect()
}

/// Where the system's own PostgreSQL listens.
fn usual_host() -> &'static str {
    match "/var/run/postgresql" {
        _ if !cfg!(unix) => "localhost",
        folder if std::path::Path::new(folder).is_dir() => folder,
        _ => "/tmp",
    }
}
