//! The hooks at the ends of a turn and of a session.

use super::dialect::Verdict;
use super::edits::lines;
use super::{Occasion, quotas};
use crate::error::Result;
use crate::room::wakes::{NewWake, Route, WakeOutcome};
use crate::wake::{announce, plan};

impl Occasion<'_> {
    pub(super) fn turn_end(&self) -> Result<Verdict> {
        let quotas = self.input.transcript_path.as_deref().and_then(quotas::in_transcript);
        let mail = self.write(|db| {
            db.end_turn(&self.me)?;
            quotas.iter().try_for_each(|quotas| db.set_quotas(&self.me.agent, quotas))?;
            db.heed_wakes(&self.me)?;
            let mail = plan::for_turn_end(db, &self.me)?;
            if let Some(mail) = &mail {
                let open = db.present(&self.me.agent)?.into_iter().find(|open| open.party.is(&self.me));
                let (to, server) = (&self.me, &open.map(|open| open.server.bell).unwrap_or_default());
                db.record_wake(NewWake { to, mail, server, route: Route::StopHook, outcome: WakeOutcome::Accepted })?;
            }
            Ok(mail)
        })?;
        self.room.bells.ring_watchers();
        let Some(mail) = mail else { return Ok(Verdict::Pass) };
        self.relay.journal_wake(Route::StopHook, WakeOutcome::Accepted);
        Ok(Verdict::KeepGoing(announce(&mail, self.lang)))
    }

    /// Mentions unread mail however often it was rung for: this starts no turn.
    pub(super) fn session_start(&self) -> Result<Verdict> {
        self.write(|db| {
            let mail = if self.input.is_mid_turn() { Vec::new() } else { plan::unread(db, &self.me)? };
            let mail = (!mail.is_empty()).then(|| announce(&mail, self.lang));
            Ok(lines(db.take_notes(&self.me)?.into_iter().chain(mail)).map_or(Verdict::Pass, Verdict::Note))
        })
    }

    /// Reservations stay: the conversation may be resumed.
    pub(super) fn leave(&self) -> Result<Verdict> {
        self.room.write(|db| db.end_turn(&self.me).and_then(|()| db.leave(&self.me)))?;
        self.room.bells.ring([&self.me.agent]);
        Ok(Verdict::Pass)
    }
}
