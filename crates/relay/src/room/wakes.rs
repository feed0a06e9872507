//! The record of wakes.

use std::time::Duration;

use rusqlite::Row;
use schemars::JsonSchema;
use serde::Serialize;
use strum::{EnumString, IntoStaticStr};

use super::Db;
use super::mail::{Envelope, Id};
use crate::error::Result;
use crate::identity::{Agent, Party};
use crate::time::Moment;

pub const HOUR: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Route {
    ClaudeInbox,
    CodexQueue,
    Agentapi,
    Command,
    StopHook,
    Headless,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WakeOutcome {
    // The client took the wake. Only a read shows that its model did.
    Accepted,
    // The wake was or may have been sent, and nothing acknowledged it.
    Uncertain,
    Failed,
    // Kept back while the model router is down.
    Held,
    Capped,
}

impl WakeOutcome {
    pub fn may_have_rung(self) -> bool {
        matches!(self, Self::Accepted | Self::Uncertain)
    }

    pub fn was_attempted(self) -> bool {
        self.may_have_rung() || self == Self::Failed
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Wake {
    pub route: Route,
    pub outcome: WakeOutcome,
    pub at: Moment,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip)]
    pub conversation: String,
    #[serde(skip)]
    pub server: String,
    #[serde(skip)]
    pub hop: u32,
    /// Whether the conversation has looked at its mail since.
    #[serde(skip)]
    pub heeded: bool,
}

const WAKES: &str = "SELECT route, outcome, at, detail, conversation, server, hop, heeded FROM wakes";

fn of_row(row: &Row) -> rusqlite::Result<Wake> {
    let (route, outcome, at, detail, conversation, server, hop, heeded) = row.try_into()?;
    Ok(Wake { route, outcome, at, detail, conversation, server, hop, heeded })
}

pub struct NewWake<'a> {
    pub to: &'a Party,
    pub mail: &'a [Envelope],
    pub server: &'a str,
    pub route: Route,
    pub outcome: WakeOutcome,
}

impl Db<'_> {
    pub fn record_wake(&self, NewWake { to, mail, server, route, outcome }: NewWake) -> Result<i64> {
        let newest = mail.iter().max_by_key(|envelope| envelope.id);
        let topic = newest.filter(|_| route == Route::Headless).map(|envelope| &envelope.topic);
        let (through, hop) = newest.map_or((0, 0), |envelope| (envelope.id, envelope.hop));
        self.insert(
            "INSERT INTO wakes (agent, conversation, topic, through, hop, server, route, outcome, at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            &[&to.agent, &to.conversation, &topic, &through, &hop, &server, &route, &outcome, &self.now],
        )
    }

    pub fn settle_wake(&self, id: i64, outcome: WakeOutcome, detail: Option<&str>) -> Result<()> {
        self.run("UPDATE wakes SET outcome = ?, detail = ? WHERE id = ?", &[&outcome, &detail, &id]).map(drop)
    }

    /// The first wakes that stood for a message, if it was unread at the time.
    pub fn wakes_for(&self, id: Id, to: &Party, topic: &str) -> Result<Vec<Wake>> {
        let sql = format!(
            "{WAKES} WHERE agent = ?1 AND through >= ?2 AND ?3 IN ('', conversation) AND (topic IS NULL OR topic = ?4)
             ORDER BY through, id LIMIT 32"
        );
        self.all(&sql, &[&to.agent, &id, &to.conversation, &topic], of_row)
    }

    /// Newest first.
    pub fn wakes_since(&self, agent: &Agent, since: Moment, limit: u32) -> Result<Vec<Wake>> {
        let sql = format!("{WAKES} WHERE agent = ? AND at > ? ORDER BY at DESC, id DESC LIMIT ?");
        self.all(&sql, &[agent, &since, &limit], of_row)
    }

    /// Like [`Self::wakes_since`], without those that were held or capped.
    pub fn attempts_since(&self, agent: &Agent, since: Moment, limit: u32) -> Result<Vec<Wake>> {
        let sql = format!(
            "{WAKES} WHERE agent = ? AND at > ? AND outcome NOT IN ('held', 'capped') ORDER BY at DESC, id DESC LIMIT ?"
        );
        self.all(&sql, &[agent, &since, &limit], of_row)
    }

    pub fn rings_in_last_hour(&self, agent: &Agent) -> Result<u32> {
        let sql = "SELECT count(*) FROM wakes WHERE agent = ? AND at > ? AND outcome IN ('accepted', 'uncertain')";
        Ok(self.value(sql, &[agent, &(self.now - HOUR)])?.unwrap_or(0))
    }

    /// Ends the pause between the party's wakes.
    pub fn heed_wakes(&self, party: &Party) -> Result<()> {
        let sql = "UPDATE wakes SET heeded = 1
            WHERE agent = ?1 AND at > ?2 AND NOT heeded AND (?3 = '' OR conversation IN ('', ?3))";
        if self.run(sql, &[&party.agent, &(self.now - HOUR), &party.conversation])? > 0 {
            self.to_ring.set(Some(party.agent.clone()));
        }
        Ok(())
    }
}
