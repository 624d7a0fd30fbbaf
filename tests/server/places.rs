//! Empty places for a store, which are cleared away afterwards.

use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};

use duetime::Engine;
use duetime::store::Store;

/// A test that restarts the database has it to itself.
static DATABASE: RwLock<()> = RwLock::new(());

/// A variable that an ignored test needs.
pub fn setting(name: &str) -> String {
    std::env::var(name)
        .unwrap_or_else(|_| panic!("{name} is not set; run this through .ci/postgres"))
}

pub enum Place {
    Memory,
    File(tempfile::TempDir),
    Schema { url: String, name: String, _turn: Box<dyn std::any::Any> },
}

impl Place {
    pub fn file() -> Self {
        Self::File(tempfile::tempdir().unwrap())
    }

    pub fn schema() -> Self {
        Self::schema_with(Box::new(DATABASE.read().unwrap_or_else(PoisonError::into_inner)))
    }

    pub fn schema_alone() -> Self {
        Self::schema_with(Box::new(DATABASE.write().unwrap_or_else(PoisonError::into_inner)))
    }

    /// Another schema, under this one's turn.
    pub fn neighbour(&self) -> Self {
        Self::schema_with(Box::new(()))
    }

    fn schema_with(_turn: Box<dyn std::any::Any>) -> Self {
        let (server, name) = (setting("DUETIME_TEST_POSTGRES"), format!("t{}", fastrand::u64(..)));
        let joint = if server.contains('?') { '&' } else { '?' };
        let url = format!("{server}{joint}options=-csearch_path%3D{name}");
        let place = Self::Schema { url, name: name.clone(), _turn };
        place.execute(&format!("CREATE SCHEMA {name}"));
        place
    }

    /// What `--store` takes.
    pub fn argument(&self) -> String {
        match self {
            Self::Memory => ":memory:".to_owned(),
            Self::File(folder) => folder.path().join("duetime.db").display().to_string(),
            Self::Schema { url, .. } => url.clone(),
        }
    }

    pub fn path(&self) -> PathBuf {
        self.argument().into()
    }

    pub fn open(&self) -> Store {
        self.open_with(Engine::default())
    }

    pub fn open_with(&self, engine: Engine) -> Store {
        match self {
            Self::Memory => Store::memory(engine),
            Self::File(_) => Store::sqlite(self.path(), engine).unwrap(),
            Self::Schema { url, .. } => Store::postgres(url, engine).unwrap(),
        }
    }

    /// Counts the rows of a table, which may have a condition after it.
    pub fn count(&self, rows: &str) -> i64 {
        let sql = format!("SELECT count(*) FROM {rows}");
        if let Self::Schema { url, .. } = self {
            let mut client = postgres::Client::connect(url, postgres::NoTls).unwrap();
            return client.query_one(&sql, &[]).unwrap().get(0);
        }
        let connection = rusqlite::Connection::open(self.path()).unwrap();
        connection.query_row(&sql.replace("duetime_", ""), [], |row| row.get(0)).unwrap()
    }

    /// Runs SQL behind the store's back. Tables have the names that they have in PostgreSQL.
    pub fn execute(&self, sql: &str) {
        match self {
            Self::Memory => panic!("memory has no back door"),
            Self::File(_) => {
                let connection = rusqlite::Connection::open(self.path()).unwrap();
                connection.execute_batch(&sql.replace("duetime_", "")).unwrap();
            }
            Self::Schema { .. } => self.connect().batch_execute(sql).unwrap(),
        }
    }

    pub fn connect(&self) -> postgres::Client {
        postgres::Client::connect(&self.argument(), postgres::NoTls).unwrap()
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if let (Self::Schema { name, .. }, false) = (&*self, std::thread::panicking()) {
            self.execute(&format!("DROP SCHEMA {name} CASCADE"));
        }
    }
}
