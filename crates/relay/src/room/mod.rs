//! The room: one SQLite database that every agent's server and command opens for itself.

pub mod headless;
pub mod holds;
pub mod mail;
pub mod presence;
mod search;
pub mod state;
pub mod wakes;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::types::{FromSql, ToSql};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, Transaction, TransactionBehavior};

use crate::bell::Bells;
use crate::error::{Result, error, io};
use crate::identity::Agent;
use crate::time::{Clock, Moment};

pub const FILE: &str = "room.db";
const SCHEMA_VERSION: i32 = 1;
/// A process that finds the room closed reads the whole log, so the log is kept short.
const MAX_LOG_BYTES: u64 = 1 << 20;
const CHECKPOINT_PATIENCE: Duration = Duration::from_millis(50);

pub struct Room {
    pub folder: PathBuf,
    pub bells: Bells,
    connection: Mutex<Connection>,
    patience: Duration,
    clock: Clock,
}

impl Room {
    /// `patience` is how long a write waits for its turn.
    pub fn open(folder: PathBuf, patience: Duration, clock: Clock) -> Result<Self> {
        let path = folder.join(FILE);
        if !path.exists() {
            create(&folder, &path)?;
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(&path, flags)?;
        wait_for_turns(&mut connection, patience)?;
        // A checkpoint waits for the disk, which would be most of a command's time.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.set_prepared_statement_cache_capacity(64);
        connection
            .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0; PRAGMA foreign_keys = ON")?;
        let version: i32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version != SCHEMA_VERSION {
            let path = path.display();
            return Err(error!(
                Failed,
                "room_version",
                "{path} has version {version} and this quiethand reads version {SCHEMA_VERSION}; update quiethand, \
                 or move the file aside",
                "{path} est en version {version} et ce quiethand lit la version {SCHEMA_VERSION} ; mettez quiethand \
                 à jour, ou déplacez le fichier",
            ));
        }
        Ok(Self {
            bells: Bells::in_folder(folder.join("bells")),
            folder,
            connection: connection.into(),
            patience,
            clock,
        })
    }

    /// Looks at one state of the room, and waits for no writer.
    pub fn read<T>(&self, look: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let mut connection = self.connection.lock();
        look(&self.db(connection.transaction()?))
    }

    /// Makes all of a change or none of it.
    pub fn write<T>(&self, change: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let mut connection = self.connection.lock();
        let db = self.db(connection.transaction_with_behavior(TransactionBehavior::Immediate)?);
        let result = change(&db)?;
        let to_ring = db.to_ring.take();
        { db }.transaction.commit()?;
        to_ring.inspect(|agent| self.bells.ring([agent]));
        // The change stands whether or not the log can be emptied now.
        self.empty_long_log(&mut connection).ok();
        Ok(result)
    }

    fn db<'a>(&'a self, transaction: Transaction<'a>) -> Db<'a> {
        Db { transaction, bells: &self.bells, now: self.clock.now(), to_ring: Cell::default() }
    }

    fn empty_long_log(&self, connection: &mut Connection) -> rusqlite::Result<()> {
        if fs::metadata(self.folder.join(format!("{FILE}-wal"))).is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            wait_for_turns(connection, CHECKPOINT_PATIENCE)?;
            connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").ok();
            wait_for_turns(connection, self.patience)?;
        }
        Ok(())
    }
}

/// Builds the room aside and moves it in whole, so that first callers neither race nor see half of it.
fn create(folder: &Path, path: &Path) -> Result<()> {
    let draft = tempfile::NamedTempFile::new_in(folder).map_err(io("create", path))?.into_temp_path();
    let connection = Connection::open(&draft)?;
    let schema = include_str!("schema.sql");
    connection.execute_batch(&format!(
        "BEGIN; {schema} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT; PRAGMA journal_mode = WAL"
    ))?;
    connection.close().map_err(|(_, cause)| cause)?;
    match draft.persist_noclobber(path) {
        Err(lost) if !path.exists() => Err(io("create", path)(lost.error)),
        _ => Ok(()),
    }
}

/// SQLite's own handler backs off to 100 ms, while a write here takes a fraction of one.
fn wait_for_turns(connection: &mut Connection, patience: Duration) -> rusqlite::Result<()> {
    let mut first_try = Instant::now();
    connection.busy_handler(Some(move |tries: i32| {
        if tries == 0 {
            first_try = Instant::now();
        }
        thread::sleep(Duration::from_micros(100 * u64::from(tries.unsigned_abs() + 1).min(20)));
        first_try.elapsed() < patience
    }))
}

/// One transaction. The sibling modules add the queries.
pub struct Db<'a> {
    transaction: Transaction<'a>,
    pub bells: &'a Bells,
    pub now: Moment,
    /// An agent whose wakes were pausing, and which must hear after the commit that they need not.
    to_ring: Cell<Option<Agent>>,
}

type Values<'a> = &'a [&'a dyn ToSql];

impl Db<'_> {
    /// Gives the number of rows changed.
    fn run(&self, sql: &str, values: Values) -> Result<usize> {
        Ok(self.transaction.prepare_cached(sql)?.execute(values)?)
    }

    fn insert(&self, sql: &str, values: Values) -> Result<i64> {
        Ok(self.transaction.prepare_cached(sql)?.insert(values)?)
    }

    fn all<T>(&self, sql: &str, values: Values, of_row: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.transaction.prepare_cached(sql)?.query_map(values, of_row)?.collect::<rusqlite::Result<_>>()?)
    }

    /// The first column of the first row.
    fn value<T: FromSql>(&self, sql: &str, values: Values) -> Result<Option<T>> {
        Ok(self.transaction.prepare_cached(sql)?.query_row(values, |row| row.get(0)).optional()?.flatten())
    }

    fn column<T: FromSql>(&self, sql: &str, values: Values) -> Result<Vec<T>> {
        self.all(sql, values, |row| row.get(0))
    }

    pub fn first_fault(&self) -> Result<Option<String>> {
        Ok(self.value("PRAGMA quick_check(1)", &[])?.filter(|verdict| verdict != "ok"))
    }
}

/// Stores an enum as the word that `strum` gives each variant.
macro_rules! stored_as_word {
    ($($name:ty),+) => {$(
        impl rusqlite::types::ToSql for $name {
            fn to_sql(&self, assign: rusqlite::types::Assign) -> rusqlite::Result<()> {
                <&str>::from(self).to_sql(assign)
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
                value.as_str()?.parse().map_err(rusqlite::types::FromSqlError::other)
            }
        }
    )+};
}
stored_as_word!(crate::identity::Client, mail::Kind, mail::Outcome, wakes::Route, wakes::WakeOutcome);
