//! Transactions on PostgreSQL, over a connection that is replaced whenever it is in doubt.
//!
//! Its settings go in the startup packet. A pooler refuses or drops them, which is how one is
//! recognised, and then nothing is set for longer than a transaction.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio_postgres::error::SqlState;
use tokio_postgres::{Config, Notification, Row};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::Address;
use super::connection::Connection;
use super::error::describe;
use super::link::{PATIENCE, Params, Pipeline};
use crate::store::error::{Error, Result, migrations_after};

/// Each brings the format one further. One that has been released never changes.
const MIGRATIONS: &[&str] = &[include_str!("1.sql"), include_str!("2.sql"), include_str!("3.sql")];

const SETTINGS: &[(&str, &str)] = &[
    // These tables swing between empty and huge faster than their statistics follow, and every
    // query has an index made for it, so the planner is left no other way.
    ("plan_cache_mode", "force_generic_plan"),
    ("enable_seqscan", "off"),
    ("enable_bitmapscan", "off"),
    ("enable_material", "off"),
    ("enable_hashjoin", "off"),
    ("enable_mergejoin", "off"),
    ("enable_sort", "off"),
    ("enable_tidscan", "on"),
    ("jit", "off"),
    // A frozen server loses its locks when it stops sending, or stops reading.
    ("idle_in_transaction_session_timeout", "1200"),
    ("tcp_user_timeout", "3000"),
    ("lock_timeout", "5000"),
    ("statement_timeout", "8000"),
];

const MIGRATION_PATIENCE: Duration = Duration::from_secs(3_600);

type Wake = Box<dyn Fn() + Send>;
type Read<T> = fn(&Row) -> Result<T, tokio_postgres::Error>;

pub(super) struct Transactions {
    address: Address,
    link: Option<Pipeline>,
    /// Where the tables are. It is found once, so that a new schema cannot take its place.
    schema: Option<String>,
    /// Tells this store's notifications from those of others.
    signature: String,
    wake: Arc<Mutex<Option<Wake>>>,
}

impl Transactions {
    /// Reads the address. The first transaction connects.
    pub fn new(address: &str) -> Result<Self> {
        let (address, signature) = (Address::parse(address)?, fastrand::u64(..).to_string());
        Ok(Self { address, link: None, schema: None, signature, wake: Arc::default() })
    }

    /// Where the database is, without any password.
    pub fn name(&self) -> String {
        self.address.to_string()
    }

    /// Has `wake` called when another store commits news.
    pub fn watch(&mut self, wake: Wake) {
        _ = self.wake.lock().map(|mut slot| *slot = Some(wake));
    }

    /// Begins a transaction, and tells whether that took a new connection.
    pub fn begin(&mut self) -> Result<bool> {
        let is_new = self.link.is_none();
        if is_new {
            self.link = Some(self.connect()?);
        }
        self.link()?.begin()?;
        Ok(is_new)
    }

    /// Queues a statement. Its error, if any, comes from the next query or the commit.
    pub fn send(&mut self, sql: &'static str, params: Params<'_>) -> Result<()> {
        self.link()?.send(sql, params)
    }

    /// Runs what is queued and this statement, in one round trip.
    pub fn query(&mut self, sql: &'static str, params: Params<'_>) -> Result<Vec<Row>> {
        self.link()?.query(sql, params)
    }

    /// As `query`, and reads each row.
    pub fn read<T>(
        &mut self,
        sql: &'static str,
        params: Params<'_>,
        read: Read<T>,
    ) -> Result<Vec<T>> {
        Ok(self.query(sql, params)?.iter().map(read).collect::<Result<_, _>>()?)
    }

    pub fn one<T>(&mut self, sql: &'static str, params: Params<'_>, read: Read<T>) -> Result<T> {
        let row = self.read(sql, params, read)?.pop();
        row.ok_or_else(|| Error::Database("a query gave no row".to_owned()))
    }

    /// As `query`, with one more statement `after` it.
    pub fn query_and(
        &mut self,
        sql: &'static str,
        params: Params<'_>,
        after: &'static str,
    ) -> Result<[Vec<Row>; 2]> {
        let link = self.link()?;
        // Preparing flushes, and the first rows would be lost.
        link.plan(after)?;
        link.send(sql, params)?;
        link.send(after, &[])?;
        link.flush()
    }

    /// With `news`, it wakes the other stores on these tables.
    pub fn commit(&mut self, news: bool) -> Result<()> {
        if news {
            let signature = self.signature.clone();
            self.send("SELECT pg_notify('duetime', $1)", &[&signature])?;
        }
        self.link()?.end("COMMIT")
    }

    pub fn rollback(&mut self) {
        self.link.take_if(|link| !link.roll_back());
    }

    pub fn link(&mut self) -> Result<&mut Pipeline> {
        self.link.as_mut().ok_or_else(|| Error::Interrupted("the connection is closed".to_owned()))
    }

    /// Connects to the first host that takes writes, and brings its tables to the present format.
    fn connect(&mut self) -> Result<Pipeline> {
        let mut causes = Vec::new();
        for (config, tls) in self.address.targets()? {
            match self.open(config, &tls) {
                Ok(connection) => return self.set_up(connection),
                Err(Error::Unavailable(cause)) => causes.push(cause),
                Err(error) => return Err(error),
            }
        }
        Err(Error::Unavailable(causes.join("; ")))
    }

    fn open(&self, plain: Config, tls: &MakeRustlsConnect) -> Result<Connection> {
        let open = |config: Config| {
            let (wake, own) = (self.wake.clone(), self.signature.clone());
            let notify = move |notification: Notification| {
                if notification.payload() != own {
                    _ = wake.lock().map(|wake| wake.as_ref().map(|wake| wake()));
                }
            };
            Connection::open(config, tls.clone(), notify)
        };
        let mut options = self.address.options.get("options").unwrap_or_default().to_owned();
        options.extend(SETTINGS.iter().map(|(name, value)| format!(" -c{name}={value}")));
        let mut config = plain.clone();
        config.options(options);
        let outcome = match open(config)? {
            Err(cause) if cause.code() == Some(&SqlState::PROTOCOL_VIOLATION) => open(plain)?,
            outcome => outcome,
        };
        outcome.map_err(|cause| Error::Unavailable(describe(&cause)))
    }

    fn set_up(&mut self, connection: Connection) -> Result<Pipeline> {
        let mut link = Pipeline::new(connection);
        link.begin()?;
        let sql = "SELECT source <> 'client' FROM pg_settings WHERE name = 'enable_sort'";
        link.is_pooled = link.one(sql, &[])?.try_get(0)?;
        link.end("COMMIT")?;
        if link.is_pooled {
            self.address.options.settings().iter().for_each(|(name, it)| link.set(name, it));
            SETTINGS.iter().for_each(|(name, value)| link.set(name, value));
        }

        link.begin()?;
        let (first, durability): (Option<String>, String) = {
            let sql = "SELECT quote_ident(current_schema()), current_setting('synchronous_commit')";
            let row = link.one(sql, &[])?;
            (row.try_get(0)?, row.try_get(1)?)
        };
        let schema = self.schema.clone().or(first).ok_or_else(|| {
            Error::Refused("no schema on the `search_path` exists; create the first".to_owned())
        })?;
        let sql = "SELECT relnamespace::regnamespace::text FROM pg_class
                   WHERE oid = to_regclass('duetime_format')";
        let visible: Option<String> =
            link.query(sql, &[])?.pop().map(|row| row.try_get(0)).transpose()?;
        if let Some(other) = visible.filter(|it| *it != schema && self.schema.is_none()) {
            tracing::warn!(schema, other, "the tables further on the `search_path` are not used");
        }
        link.end("COMMIT")?;
        link.set("search_path", &schema);
        if durability == "off" {
            link.set("synchronous_commit", "on");
        }
        if !link.is_pooled {
            link.keep_settings()?;
            // The lock tells `duetime copy` that these tables are in use.
            link.end("LISTEN duetime; SELECT pg_advisory_lock_shared(hashtext(current_schema() || '.duetime'))")?;
        }
        migrate(&mut link)?;
        self.schema = Some(schema);
        Ok(link)
    }
}

fn migrate(link: &mut Pipeline) -> Result<()> {
    link.begin()?;
    if !migrations_after(format(link)?, MIGRATIONS)?.is_empty() {
        link.patience = MIGRATION_PATIENCE;
        link.script("SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0".to_owned());
        let sql = "SELECT pg_advisory_xact_lock(hashtext(current_schema() || '.duetime_format'))";
        link.send(sql, &[])?;
        // Another server may have been first.
        let steps = migrations_after(format(link)?, MIGRATIONS)?.concat();
        link.script(format!("{steps} UPDATE duetime_format SET format = {}", MIGRATIONS.len()));
    }
    link.end("COMMIT")?;
    link.patience = PATIENCE;
    Ok(())
}

fn format(link: &mut Pipeline) -> Result<i32> {
    let sql = "SELECT FROM pg_tables
                   WHERE schemaname = current_schema() AND tablename = 'duetime_format'";
    match link.query(sql, &[])?.is_empty() {
        true => Ok(0),
        false => Ok(link.one("SELECT format FROM duetime_format", &[])?.try_get(0)?),
    }
}
