//! The loop that wakes an agent's conversations when their mail calls for it.

use std::time::{Duration, Instant};

use quiethand_home::Entry;
use quiethand_table::Cancel;

use super::plan::{self, Plan};
use super::router::{self, Router};
use super::{announce, route};
use crate::bell::{Bell, Listener};
use crate::error::Result;
use crate::identity::{Agent, Party};
use crate::relay::Relay;
use crate::room::Db;
use crate::room::mail::Envelope;
use crate::room::presence::{Presence, Server};
use crate::room::wakes::{NewWake, Route, WakeOutcome};
use crate::settings::AgentSettings;

/// For a sender that was killed between its commit and its ring, and for mail whose chosen conversation has ended.
pub const SAFETY_NET: Duration = Duration::from_secs(10);
/// Lets a call that is waiting for the mail take it, which saves the wake.
const HEAD_START: Duration = Duration::from_millis(500);
/// Every errand goes by one name, so that each knows the wakes of those before it.
const ERRAND_SERVER: &str = "errand";

/// Whose conversations a doorman wakes.
pub enum Post {
    /// Those of the server with this bell.
    Server(String),
    /// All that are woken through `agentapi`.
    Sidecar,
    /// None: it runs the wake command of an agent that has no server.
    Errand,
}

pub struct Doorman {
    relay: Relay,
    agent: Agent,
    post: Post,
    router: Router,
    /// When the head start of a waiting call began.
    waiting_since: Option<Instant>,
}

struct Knock {
    to: Presence,
    route: Route,
    mail: Vec<Envelope>,
}

impl Knock {
    fn record(&self, db: &Db, outcome: WakeOutcome) -> Result<i64> {
        let Self { to, route, mail } = self;
        db.record_wake(NewWake { to: &to.party, mail, server: &to.server.bell, route: *route, outcome })
    }
}

enum Next {
    Now(Knock),
    After(Duration),
    Nothing,
}

impl Doorman {
    pub fn new(relay: Relay, agent: Agent, post: Post) -> Self {
        Self { relay, agent, post, router: Router::default(), waiting_since: None }
    }

    pub fn stand(mut self, bell: &Bell, leaving: &Cancel) {
        bell.ring_on(leaving);
        while !leaving.is_cancelled() {
            // Tool calls report a broken room or broken settings, and the next round tries again.
            let again = self.round().ok().flatten();
            bell.wait(again.map_or(SAFETY_NET, |again| again.min(SAFETY_NET)));
        }
    }

    pub fn has_work(&self) -> Result<bool> {
        let settings = self.relay.settings()?;
        Ok(!matches!(self.relay.room()?.read(|db| self.next(db, settings.of(&self.agent)))?, Next::Nothing))
    }

    /// Makes at most one wake. Gives how soon to look again, unless there is nothing left to do.
    pub fn round(&mut self) -> Result<Option<Duration>> {
        let (relay, settings) = (self.relay.clone(), self.relay.settings()?);
        let (room, own) = (relay.room()?, settings.of(&self.agent));
        let waiting_since = self.waiting_since.take();
        let knock = match room.read(|db| self.next(db, own))? {
            Next::Now(knock) => knock,
            Next::After(pause) => return Ok(Some(pause)),
            Next::Nothing => return Ok(None),
        };
        if !self.router.is_up(&relay, own, |db| knock.record(db, WakeOutcome::Held))? {
            return Ok(Some(router::RECHECK));
        }
        if room.bells.has(Listener::Waiter(&self.agent)) {
            let left = HEAD_START.saturating_sub(waiting_since.unwrap_or_else(Instant::now).elapsed());
            if !left.is_zero() {
                self.waiting_since = waiting_since.or(Some(Instant::now()));
                return Ok(Some(left));
            }
        }
        // Recorded before it is sent: a crash then leaves an uncertain wake, and two doormen never both ring.
        let claimed = room.write(|db| match self.next(db, own)? {
            Next::Now(knock) => Ok(Some((knock.record(db, WakeOutcome::Uncertain)?, knock))),
            _ => Ok(None),
        })?;
        if let Some((id, Knock { to, route, mail })) = claimed {
            let (outcome, detail) = route::ring(&relay, own, route, &to.party, &mail, &announce(&mail, settings.lang));
            relay.settle_wake(id, route, outcome, detail.as_deref())?;
        }
        Ok(Some(Duration::ZERO))
    }

    fn next(&self, db: &Db, own: &AgentSettings) -> Result<Next> {
        let wakeable = self.wakeable(db, own)?;
        let mut pauses = Vec::new();
        for to in wakeable.iter().filter(|to| self.serves(db, to, route::of(to, own))) {
            match plan::for_idle(db, to, &wakeable)? {
                Plan::Ring(mail) => return Ok(Next::Now(Knock { to: to.clone(), route: route::of(to, own), mail })),
                Plan::Later(pause) => pauses.push(pause),
                Plan::Nothing => {}
            }
        }
        Ok(pauses.into_iter().min().map_or(Next::Nothing, Next::After))
    }

    fn serves(&self, db: &Db, to: &Presence, route: Route) -> bool {
        match &self.post {
            Post::Server(_) if route == Route::Agentapi && db.bells.has(Listener::Sidecar(&self.agent)) => false,
            Post::Server(bell) => *bell == to.server.bell,
            Post::Sidecar => route == Route::Agentapi,
            Post::Errand => to.server.bell == ERRAND_SERVER,
        }
    }

    fn wakeable(&self, db: &Db, own: &AgentSettings) -> Result<Vec<Presence>> {
        let mut open = db.present(&self.agent)?;
        if matches!(self.post, Post::Errand) {
            let server = Server { bell: ERRAND_SERVER.into(), client: None, seat: None };
            open.push(Presence { party: Party::whole(self.agent.clone()), server, seen: db.now, listed: 0 });
        }
        open.retain(|open| route::of(open, own) != Route::None);
        Ok(open)
    }
}

impl Relay {
    pub(super) fn settle_wake(&self, id: i64, route: Route, outcome: WakeOutcome, detail: Option<&str>) -> Result<()> {
        self.journal_wake(route, outcome);
        let room = self.room()?;
        room.write(|db| db.settle_wake(id, outcome, detail))?;
        room.bells.ring_watchers();
        Ok(())
    }

    pub(crate) fn journal_wake(&self, route: Route, outcome: WakeOutcome) {
        self.journal(Entry { techniques: vec![<&str>::from(route).into()], ..Entry::now("wake", outcome.into()) });
    }
}
