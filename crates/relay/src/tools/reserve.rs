//! Reserving files.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Report, Visit, short_line, within};
use crate::error::{Result, error};
use crate::files::Pattern;

use crate::identity::Agent;
use crate::room::holds::{Lease, Reservation};
use crate::settings::OneOrMany;
use crate::time::{Moment, seconds};

const DEFAULT_TTL_SECONDS: f64 = 3600.0;
const MAX_TTL_SECONDS: u32 = 7 * 24 * 3600;
const MAX_PATHS: usize = 1000;
const MAX_RESERVATIONS: usize = 10_000;

#[derive(Serialize, JsonSchema)]
struct Held {
    path: String,
    holder: Agent,
    #[serde(skip_serializing_if = "Option::is_none")]
    conversation: Option<String>,
    exclusive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    expires: Moment,
}

impl From<&Reservation> for Held {
    fn from(Reservation { holder, pattern, exclusive, reason, expires }: &Reservation) -> Self {
        Self {
            path: pattern.to_string(),
            holder: holder.agent.clone(),
            conversation: holder.named_conversation(),
            exclusive: *exclusive,
            reason: reason.clone(),
            expires: *expires,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct Conflict {
    /// What you asked for, and did not get.
    wanted: String,
    #[serde(flatten)]
    held: Held,
}

#[derive(Serialize, JsonSchema)]
pub struct Reserved {
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'static str>,
    granted: Vec<Held>,
    conflicts: Vec<Conflict>,
}

impl Report for Reserved {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reserve {
    /// Files, folders or globs, such as `src/**/*.rs`.
    paths: OneOrMany<String>,
    /// False shares them: no edit is refused, but nobody can reserve them exclusively. Default: true.
    exclusive: Option<bool>,
    /// Seconds until they expire. Reserving again renews them. Default: 3600.
    ttl_seconds: Option<f64>,
    /// Shown to an agent that runs into them.
    reason: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paths {
    /// Files, folders or globs. Default: all.
    paths: Option<OneOrMany<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InProject<T> {
    #[serde(flatten)]
    arguments: T,
    /// The absolute folder at which relative paths start.
    project_key: Option<PathBuf>,
    /// Ignored: a reservation is always the caller's.
    #[serde(rename = "agent_name")]
    _agent_name: Option<String>,
}

impl<T> InProject<T> {
    fn here(arguments: T) -> Self {
        Self { arguments, project_key: None, _agent_name: None }
    }

    /// A key that is only a name says nothing of where the project is.
    fn split(self) -> (T, Option<PathBuf>) {
        (self.arguments, self.project_key.filter(|project| project.is_absolute()))
    }
}

pub fn reserve(visit: &Visit, arguments: Reserve) -> Result<Reserved> {
    reserve_in_project(visit, InProject::here(arguments))
}

pub fn reserve_in_project(visit: &Visit, arguments: InProject<Reserve>) -> Result<Reserved> {
    let (Reserve { paths, exclusive, ttl_seconds, reason }, project) = arguments.split();
    let patterns = visit.patterns(&paths, project.as_deref())?;
    let life = seconds("ttl_seconds", ttl_seconds.unwrap_or(DEFAULT_TTL_SECONDS), MAX_TTL_SECONDS)?;
    within("ttl_seconds", life.as_secs_f64().ceil() as usize, MAX_TTL_SECONDS as usize)?;
    let reason = reason.map(|reason| short_line("reason", &reason)).transpose()?;
    let exclusive = exclusive.unwrap_or(true);
    visit.room.write(|db| {
        db.forget_expired_holds()?;
        let all = db.reservations()?;
        check_room_for_more(all.len())?;
        let (own, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|(_, held)| held.holder.is(&visit.me));
        let (mut granted, mut conflicts) = (Vec::new(), Vec::new());
        for pattern in patterns {
            let rivals =
                others.iter().filter(|(_, held)| (exclusive || held.exclusive) && held.pattern.overlaps(&pattern));
            let earlier = conflicts.len();
            conflicts.extend(rivals.map(|(_, held)| Conflict { wanted: pattern.to_string(), held: held.into() }));
            if conflicts.len() == earlier {
                own.iter().filter(|(_, held)| held.pattern == pattern).try_for_each(|(id, _)| db.release(*id))?;
                let (holder, reason, expires) = (visit.me.clone(), reason.clone(), db.now + life);
                granted.push(Reservation { holder, pattern, exclusive, reason, expires });
            }
        }
        granted.iter().try_for_each(|reservation| db.reserve(reservation))?;
        let notice = (!conflicts.is_empty()).then(|| visit.notice());
        Ok(Reserved { notice, granted: granted.iter().map(Held::from).collect(), conflicts })
    })
}

fn check_room_for_more(in_force: usize) -> Result<()> {
    if in_force < MAX_RESERVATIONS {
        return Ok(());
    }
    Err(error!(
        Refused,
        "too_many_reservations",
        "{in_force} reservations are in force; release some, and reserve folders or globs instead",
        "{in_force} réservations sont en cours ; levez-en, et réservez plutôt des dossiers ou des motifs",
    ))
}

#[derive(Serialize, JsonSchema)]
pub struct Released {
    released: Vec<String>,
    /// What you still hold.
    kept: Vec<String>,
}

impl Report for Released {}

pub fn release(visit: &Visit, arguments: Paths) -> Result<Released> {
    release_in_project(visit, InProject::here(arguments))
}

pub fn release_in_project(visit: &Visit, arguments: InProject<Paths>) -> Result<Released> {
    let (Paths { paths }, project) = arguments.split();
    let whole_project = project.as_ref().map(|_| OneOrMany::One(".".into()));
    let is_meant = visit.filter(paths.or(whole_project), project.as_deref(), Pattern::includes)?;
    visit.room.write(|db| {
        let own = db.reservations()?.into_iter().filter(|(_, held)| held.holder.is(&visit.me));
        let (released, kept): (Vec<_>, Vec<_>) = own.partition(|(_, held)| is_meant(&held.pattern));
        released.iter().try_for_each(|(id, _)| db.release(*id))?;
        let paths = |all: Vec<(_, Reservation)>| all.iter().map(|(_, held)| held.pattern.to_string()).collect();
        Ok(Released { released: paths(released), kept: paths(kept) })
    })
}

#[derive(Serialize, JsonSchema)]
pub struct Reservations {
    notice: &'static str,
    /// Every reservation in force.
    granted: Vec<Held>,
    /// Those of them that refuse your edits.
    conflicts: Vec<Held>,
    /// Edits under way.
    leases: Vec<Held>,
}

impl Report for Reservations {}

pub fn reservations(visit: &Visit, Paths { paths }: Paths) -> Result<Reservations> {
    let is_meant = visit.filter(paths, None, Pattern::overlaps)?;
    let (all, leases) = visit.room.read(|db| Ok((db.reservations()?, db.leases()?)))?;
    let meant: Vec<_> = all.iter().map(|(_, held)| held).filter(|held| is_meant(&held.pattern)).collect();
    let conflicts = meant.iter().copied().filter(|held| held.exclusive && !held.holder.is(&visit.me));
    let leases = leases.into_iter().map(|Lease { holder, file, expires, .. }| Reservation {
        holder,
        pattern: Pattern::file(file),
        exclusive: false,
        reason: None,
        expires,
    });
    Ok(Reservations {
        notice: visit.notice(),
        conflicts: conflicts.map(Held::from).collect(),
        granted: meant.into_iter().map(Held::from).collect(),
        leases: leases.filter(|lease| is_meant(&lease.pattern)).map(|lease| Held::from(&lease)).collect(),
    })
}

impl Visit<'_> {
    fn patterns(&self, paths: &OneOrMany<String>, project: Option<&Path>) -> Result<Vec<Pattern>> {
        within("paths", paths.as_slice().len(), MAX_PATHS)?;
        let mut patterns = Vec::new();
        for path in paths.as_slice() {
            let pattern = Pattern::parse(path, project.or(self.relay.environment().folder.as_deref()))?;
            if !patterns.contains(&pattern) {
                patterns.push(pattern);
            }
        }
        Ok(patterns)
    }

    /// A test for whether any of the paths, if there are some, `relates` to a pattern.
    fn filter(
        &self,
        paths: Option<OneOrMany<String>>,
        project: Option<&Path>,
        relates: fn(&Pattern, &Pattern) -> bool,
    ) -> Result<impl Fn(&Pattern) -> bool + use<>> {
        let paths = paths.filter(|paths| !paths.as_slice().is_empty());
        let wanted = paths.map(|paths| self.patterns(&paths, project)).transpose()?;
        Ok(move |held: &Pattern| wanted.as_ref().is_none_or(|all| all.iter().any(|wanted| relates(wanted, held))))
    }
}
