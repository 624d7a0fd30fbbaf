//! Statements on one connection. They are queued, and go out together when an answer is needed.

use std::error::Error as StdError;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::BytesMut;
use foldhash::HashMap;
use futures_util::TryStreamExt;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Row, Statement};

use super::connection::{Connection, Response, Unsent};
use super::error::describe;
use crate::store::error::{Error, Result};

/// How long the database may stay silent. It lies past the database's own time-outs, which say more.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

pub(super) type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

/// A connection, and what is known of it.
pub(super) struct Pipeline {
    connection: Connection,
    pub is_pooled: bool,
    /// The names and values that each transaction sets.
    settings: (Vec<String>, Vec<String>),
    /// Behind a pooler a statement cannot stay prepared, so only its parameters' types are kept.
    plans: HashMap<&'static str, (Vec<Type>, Option<Statement>)>,
    /// What goes out with the next query whose answer is needed.
    unsent: Vec<Unsent>,
    /// Which of those must give no row.
    guard: Option<usize>,
    in_transaction: bool,
    /// An error has left it in a state that only a new connection is sure to mend.
    is_suspect: bool,
    pub patience: Duration,
}

impl Pipeline {
    /// Until it is known to be direct, it is treated as pooled.
    pub fn new(connection: Connection) -> Self {
        let (settings, plans, unsent, guard, in_transaction, is_suspect) = Default::default();
        let (is_pooled, patience) = (true, PATIENCE);
        Self {
            connection,
            is_pooled,
            settings,
            plans,
            unsent,
            guard,
            in_transaction,
            is_suspect,
            patience,
        }
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.settings.extend([(name.to_owned(), value.to_owned())]);
    }

    pub fn begin(&mut self) -> Result<()> {
        self.in_transaction = true;
        self.script("BEGIN ISOLATION LEVEL READ COMMITTED".to_owned());
        self.send_settings(true)
    }

    /// Makes the settings last for the connection, so that no transaction repeats them.
    pub fn keep_settings(&mut self) -> Result<()> {
        self.send_settings(false).map(|()| self.settings = Default::default())
    }

    fn send_settings(&mut self, are_local: bool) -> Result<()> {
        let (names, values) = self.settings.clone();
        let sql = "SELECT set_config(name, value, $3) FROM unnest($1::text[], $2::text[]) AS it (name, value)";
        if names.is_empty() { Ok(()) } else { self.send(sql, &[&names, &values, &are_local]) }
    }

    /// Tells whether the connection can still be used.
    pub fn roll_back(&mut self) -> bool {
        (self.unsent, self.guard) = Default::default();
        !self.is_suspect && (!self.in_transaction || self.end("ROLLBACK").is_ok())
    }

    pub fn end(&mut self, how: &str) -> Result<()> {
        self.in_transaction = false;
        self.script(how.to_owned());
        self.flush().map(|[]| ())
    }

    fn queue<F>(&mut self, query: impl FnOnce(Arc<Client>) -> F)
    where
        F: Future<Output = Response> + Send + 'static,
    {
        self.unsent.push(Box::pin(query(self.connection.client.clone())));
    }

    pub fn script(&mut self, sql: String) {
        self.queue(async move |client| client.batch_execute(&sql).await.map(|()| Vec::new()));
    }

    pub fn send(&mut self, sql: &'static str, params: Params<'_>) -> Result<()> {
        let (types, statement) = self.plan(sql)?;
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

    /// Queues a query. If that gives a row, whatever sends it fails as interrupted.
    pub fn expect_none(&mut self, sql: &'static str, params: Params<'_>) -> Result<()> {
        self.send(sql, params).map(|()| self.guard = Some(self.unsent.len() - 1))
    }

    /// Prepares a statement at its first use.
    pub fn plan(&mut self, sql: &'static str) -> Result<(Vec<Type>, Option<Statement>)> {
        if let Some(plan) = self.plans.get(sql) {
            return Ok(plan.clone());
        }
        let (prepared, keeps) = (Arc::new(OnceLock::new()), !self.is_pooled);
        let slot = prepared.clone();
        self.queue(async move |client| {
            let statement = client.prepare(sql).await?;
            _ = slot.set((statement.params().to_vec(), keeps.then_some(statement)));
            Ok(Vec::new())
        });
        let [] = self.flush()?;
        let plan = prepared.get().cloned().unwrap_or_default();
        self.plans.insert(sql, plan.clone());
        Ok(plan)
    }

    pub fn query(&mut self, sql: &'static str, params: Params<'_>) -> Result<Vec<Row>> {
        self.send(sql, params)?;
        self.flush().map(|[rows]| rows)
    }

    pub fn one(&mut self, sql: &'static str, params: Params<'_>) -> Result<Row> {
        let row = self.query(sql, params)?.pop();
        row.ok_or_else(|| Error::Database("a query gave no row".to_owned()))
    }

    /// Sends what is queued, and gives the first error or else the rows of the last statements.
    pub fn flush<const N: usize>(&mut self) -> Result<[Vec<Row>; N]> {
        let (queries, guard) = (std::mem::take(&mut self.unsent), self.guard.take());
        let responses = self.connection.exchange(queries, self.in_transaction, self.patience);
        let responses = responses.inspect_err(|_| self.is_suspect = true)?;
        let last = responses.len().saturating_sub(1);
        let mut all = Vec::new();
        for (index, response) in responses.into_iter().enumerate() {
            let rows = response.map_err(|cause| {
                let harmless = [SqlState::UNIQUE_VIOLATION, SqlState::DISK_FULL];
                self.is_suspect |= !cause.code().is_some_and(|code| harmless.contains(code));
                // Nobody knows whether the commit went through, so it must not be tried again.
                let is_in_doubt = !self.in_transaction && (index == last || cause.code().is_none());
                if is_in_doubt { Error::Unavailable(describe(&cause)) } else { cause.into() }
            })?;
            if guard == Some(index) && !rows.is_empty() {
                return Err(Error::Interrupted("another server has deployed".to_owned()));
            }
            all.push(rows);
        }
        let mut last = all.drain(all.len().saturating_sub(N)..);
        Ok([(); N].map(|()| last.next().unwrap_or_default()))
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
