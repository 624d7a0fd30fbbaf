//! Transactions on PostgreSQL, over a connection that is replaced whenever it is in doubt.
//!
//! Nothing is set for longer than a transaction, but in the startup packet. A pooler refuses or
//! drops that, which is how one is recognised, so nothing is left behind on a shared connection.

use std::error::Error as StdError;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use bytes::BytesMut;
use foldhash::HashMap;
use futures_util::TryStreamExt;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Config, Notification, Row, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::Address;
use super::connection::{Connection, Query, Response};
use super::error::describe;
use crate::store::error::{Error, Result, migrations_after};

/// Each brings the format one further. One that has been released never changes.
const MIGRATIONS: &[&str] = &[include_str!("1.sql"), include_str!("2.sql")];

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
    ("jit", "off"),
    // A frozen server loses its locks when it stops sending, or stops reading.
    ("idle_in_transaction_session_timeout", "1200"),
    ("tcp_user_timeout", "3000"),
    ("lock_timeout", "5000"),
    ("statement_timeout", "8000"),
];

/// How long the database may stay silent. It lies past the time-outs above, which say more.
const PATIENCE: Duration = Duration::from_secs(10);
const MIGRATION_PATIENCE: Duration = Duration::from_secs(3_600);

pub(super) type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

type Wake = Box<dyn Fn() + Send>;

pub(super) struct Session {
    address: Address,
    link: Option<Link>,
    /// Where the tables are. It is found once, so that a new schema cannot take its place.
    schema: Option<String>,
    /// Tells this store's notifications from those of others.
    signature: String,
    wake: Arc<Mutex<Option<Wake>>>,
}

/// A connection, and what is known of it.
struct Link {
    connection: Connection,
    is_pooled: bool,
    /// The names and values that each transaction sets.
    settings: Arc<(Vec<String>, Vec<String>)>,
    /// Behind a pooler a statement cannot stay prepared, so only its parameters' types are kept.
    plans: HashMap<&'static str, (Vec<Type>, Option<Statement>)>,
    /// What goes out with the next query whose answer is needed.
    unsent: Vec<Query>,
    in_transaction: bool,
    /// An error has left it in a state that only a new connection is sure to mend.
    is_suspect: bool,
    patience: Duration,
}

impl Session {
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

    /// With `news`, it wakes the other stores on these tables.
    pub fn commit(&mut self, news: bool) -> Result<()> {
        if news {
            let signature = self.signature.clone();
            self.send("SELECT pg_notify('duetime', $1)", &[&signature])?;
        }
        self.link()?.end("COMMIT")
    }

    pub fn rollback(&mut self) {
        self.link.take_if(|link| {
            link.unsent.clear();
            link.is_suspect || (link.in_transaction && link.end("ROLLBACK").is_err())
        });
    }

    fn link(&mut self) -> Result<&mut Link> {
        self.link.as_mut().ok_or_else(|| Error::Interrupted("the connection is closed".to_owned()))
    }

    /// Connects to the first host that takes writes, and brings its tables to the present format.
    fn connect(&mut self) -> Result<Link> {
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

    fn set_up(&mut self, connection: Connection) -> Result<Link> {
        let mut link = Link::new(connection);
        link.begin()?;
        let sql = "SELECT source <> 'client' FROM pg_settings WHERE name = 'enable_sort'";
        link.is_pooled = link.one(sql, &[])?.try_get(0)?;
        link.end("COMMIT")?;
        if link.is_pooled {
            self.address.options.settings().iter().for_each(|(name, it)| link.set(name, it));
            SETTINGS.iter().for_each(|(name, value)| link.set(name, value));
        } else {
            link.script("LISTEN duetime".to_owned());
            link.flush()?;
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
        link.migrate()?;
        self.schema = Some(schema);
        Ok(link)
    }
}

impl Link {
    /// Until it is known to be direct, it is treated as pooled.
    fn new(connection: Connection) -> Self {
        let (settings, plans, unsent, in_transaction, is_suspect) = Default::default();
        let (is_pooled, patience) = (true, PATIENCE);
        Self {
            connection,
            is_pooled,
            settings,
            plans,
            unsent,
            in_transaction,
            is_suspect,
            patience,
        }
    }

    fn set(&mut self, name: &str, value: &str) {
        Arc::make_mut(&mut self.settings).extend([(name.to_owned(), value.to_owned())]);
    }

    fn migrate(&mut self) -> Result<()> {
        self.begin()?;
        if !migrations_after(self.format()?, MIGRATIONS)?.is_empty() {
            self.patience = MIGRATION_PATIENCE;
            self.script("SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0".to_owned());
            let sql =
                "SELECT pg_advisory_xact_lock(hashtext(current_schema() || '.duetime_format'))";
            self.send(sql, &[])?;
            // Another server may have been first.
            let steps = migrations_after(self.format()?, MIGRATIONS)?.concat();
            self.script(format!("{steps} UPDATE duetime_format SET format = {}", MIGRATIONS.len()));
        }
        self.end("COMMIT")?;
        self.patience = PATIENCE;
        Ok(())
    }

    fn format(&mut self) -> Result<i32> {
        let sql = "SELECT FROM pg_tables
                   WHERE schemaname = current_schema() AND tablename = 'duetime_format'";
        match self.query(sql, &[])?.is_empty() {
            true => Ok(0),
            false => Ok(self.one("SELECT format FROM duetime_format", &[])?.try_get(0)?),
        }
    }

    fn begin(&mut self) -> Result<()> {
        self.in_transaction = true;
        self.script("BEGIN ISOLATION LEVEL READ COMMITTED".to_owned());
        let settings = self.settings.clone();
        self.send(
            "SELECT set_config(name, value, true) FROM unnest($1::text[], $2::text[]) AS it (name, value)",
            &[&settings.0, &settings.1],
        )
    }

    fn end(&mut self, how: &str) -> Result<()> {
        self.in_transaction = false;
        self.script(how.to_owned());
        self.flush().map(drop)
    }

    fn queue<F>(&mut self, query: impl FnOnce(Arc<Client>) -> F)
    where
        F: Future<Output = Response> + Send + 'static,
    {
        self.unsent.push(Box::pin(query(self.connection.client.clone())));
    }

    fn script(&mut self, sql: String) {
        self.queue(async move |client| client.batch_execute(&sql).await.map(|()| Vec::new()));
    }

    fn send(&mut self, sql: &'static str, params: Params<'_>) -> Result<()> {
        let (types, statement) = match self.plans.get(sql) {
            Some(plan) => plan.clone(),
            None => self.prepare(sql)?,
        };
        let encode = |(param, of): (&&(dyn ToSql + Sync), &Type)| {
            let mut bytes = BytesMut::new();
            match param.to_sql_checked(of, &mut bytes) {
                Ok(null) => Ok(Encoded(matches!(null, IsNull::No).then_some(bytes))),
                Err(cause) => Err(Error::Database(cause.to_string())),
            }
        };
        let params: Vec<Encoded> = params.iter().zip(&types).map(encode).collect::<Result<_>>()?;
        self.queue(async move |client| {
            let rows = match statement {
                Some(statement) => client.query_raw(&statement, params).await?,
                None => client.query_typed_raw(sql, params.into_iter().zip(types)).await?,
            };
            rows.try_collect().await
        });
        Ok(())
    }

    fn prepare(&mut self, sql: &'static str) -> Result<(Vec<Type>, Option<Statement>)> {
        let (prepared, keeps) = (Arc::new(OnceLock::new()), !self.is_pooled);
        let slot = prepared.clone();
        self.queue(async move |client| {
            let statement = client.prepare(sql).await?;
            _ = slot.set((statement.params().to_vec(), keeps.then_some(statement)));
            Ok(Vec::new())
        });
        self.flush()?;
        let plan = prepared.get().cloned().unwrap_or_default();
        self.plans.insert(sql, plan.clone());
        Ok(plan)
    }

    fn query(&mut self, sql: &'static str, params: Params<'_>) -> Result<Vec<Row>> {
        self.send(sql, params)?;
        self.flush()
    }

    fn one(&mut self, sql: &'static str, params: Params<'_>) -> Result<Row> {
        let row = self.query(sql, params)?.pop();
        row.ok_or_else(|| Error::Database("a query gave no row".to_owned()))
    }

    /// Sends what is queued, and gives the first error or else the last rows.
    fn flush(&mut self) -> Result<Vec<Row>> {
        let queries = std::mem::take(&mut self.unsent);
        let responses = self.connection.exchange(queries, self.in_transaction, self.patience);
        let responses = responses.inspect_err(|_| self.is_suspect = true)?;
        let last = responses.len().saturating_sub(1);
        let mut rows = Vec::new();
        for (index, response) in responses.into_iter().enumerate() {
            rows = response.map_err(|cause| {
                let harmless = [SqlState::UNIQUE_VIOLATION, SqlState::DISK_FULL];
                self.is_suspect |= !cause.code().is_some_and(|code| harmless.contains(code));
                // Nobody knows whether the commit went through, so it must not be tried again.
                let is_in_doubt = !self.in_transaction && (index == last || cause.code().is_none());
                if is_in_doubt { Error::Unavailable(describe(&cause)) } else { cause.into() }
            })?;
        }
        Ok(rows)
    }
}

/// A parameter in its binary form, which can wait to be sent after the value is gone.
#[derive(Debug)]
struct Encoded(Option<BytesMut>);

impl ToSql for Encoded {
    fn to_sql(
        &self,
        _: &Type,
        out: &mut BytesMut,
    ) -> Result<IsNull, Box<dyn StdError + Sync + Send>> {
        out.extend_from_slice(self.0.as_deref().unwrap_or_default());
        Ok(if self.0.is_some() { IsNull::No } else { IsNull::Yes })
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}
