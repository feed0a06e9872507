//! The relay's rows of the command table.

mod catalog;
mod french;
mod read;
mod reserve;
mod send;
mod status;
mod track;
mod wait;

use std::time::Instant;

use quiethand_home::Entry;
use quiethand_table::{Call, Effect, Image, Reply, Status, Tool};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Result, error};
use crate::identity::Party;
use crate::relay::Relay;
use crate::room::mail::{DEFAULT_TOPIC, Id, Message};
use crate::room::{Db, Room};
use crate::settings::Settings;

const MAX_LINE_CHARACTERS: usize = 500;

/// One call of a tool, by a caller who is known.
pub struct Visit<'a> {
    relay: &'a Relay,
    room: &'a Room,
    settings: Settings,
    me: Party,
    call: &'a dyn Call,
}

/// What a tool answers.
trait Report: Serialize + JsonSchema {
    fn take_images(&mut self) -> Vec<Image> {
        Vec::new()
    }

    fn status(&self) -> Status {
        Status::Done
    }
}

impl Relay {
    fn tool<A: DeserializeOwned + JsonSchema + 'static, R: Report + 'static>(
        &self,
        name: &'static str,
        effect: Effect,
        run: fn(&Visit, A) -> Result<R>,
        description: &'static str,
    ) -> Tool {
        let relay = self.clone();
        let handler = move |arguments, call: &dyn Call| {
            let start = Instant::now();
            let reply = relay.visit(call).and_then(|visit| run(&visit, arguments)).map(|mut report| {
                let (status, images) = (report.status(), report.take_images());
                Reply { status, images, ..Reply::from_json(serde_json::json!(report)) }
            });
            if effect != Effect::ReadOnly {
                relay.journal(Entry { ms: start.elapsed().as_millis() as u64, ..entry(name, &reply) });
            }
            reply.map_err(|error| error.in_lang(relay.lang()))
        };
        Tool::new(name, description, effect, handler).output::<R>()
    }

    fn visit<'a>(&'a self, call: &'a dyn Call) -> Result<Visit<'a>> {
        Ok(Visit { settings: self.settings()?, me: self.admit(call)?, room: self.room()?, relay: self, call })
    }
}

fn entry(tool: &'static str, reply: &Result<Reply>) -> Entry {
    let outcome = match reply.as_ref().map_or_else(|error| error.status, |reply| reply.status) {
        Status::Done => "done",
        Status::Refused | Status::Usage => "refused",
        Status::Failed | Status::Unknown => "failed",
    };
    Entry { error: reply.as_ref().err().map(|error| error.code.into()), ..Entry::now(tool, outcome) }
}

impl Visit<'_> {
    fn notice(&self) -> &'static str {
        self.settings.lang.peer_notice()
    }

    /// A message that the caller sent or received.
    fn message(&self, db: &Db, id: Id) -> Result<Message> {
        let message = db.message(id)?;
        if message.concerns(&self.me.agent) {
            return Ok(message);
        }
        Err(error!(
            Refused,
            "not_yours",
            "message {id} is between other agents; `inbox` lists yours",
            "le message {id} concerne d'autres agents ; `inbox` liste les vôtres",
        ))
    }

    fn own_message(&self, db: &Db, id: Id) -> Result<Message> {
        let message = db.message(id)?;
        if message.letter.sender.agent == self.me.agent {
            return Ok(message);
        }
        Err(error!(
            Refused,
            "not_yours",
            "message {id} was not sent by you; give an id that `send` gave",
            "le message {id} ne vient pas de vous ; donnez un numéro fourni par `send`",
        ))
    }

    /// Notes that the caller has looked at its mail, which ends the pause between its wakes.
    fn look<T>(&self, look: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let (seen, ()) = self.room.write(|db| Ok((look(db)?, db.heed_wakes(&self.me)?)))?;
        self.room.bells.ring_watchers();
        Ok(seen)
    }
}

/// A topic is the same with any spacing. The room ignores its letter case.
fn topic_name(topic: Option<&str>) -> Result<String> {
    let topic = short_line("topic", topic.unwrap_or_default())?;
    Ok(if topic.is_empty() { DEFAULT_TOPIC.into() } else { topic })
}

fn short_line(argument: &str, text: &str) -> Result<String> {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= MAX_LINE_CHARACTERS && !line.contains(char::is_control) {
        return Ok(line);
    }
    Err(error!(
        Usage,
        "usage",
        "{argument} must be plain text of at most {MAX_LINE_CHARACTERS} characters",
        "{argument} doit être un texte simple d'au plus {MAX_LINE_CHARACTERS} caractères",
    ))
}

/// Refuses a count or a size outside `1..=most`.
fn within(argument: &str, count: usize, most: usize) -> Result<()> {
    if (1..=most).contains(&count) {
        return Ok(());
    }
    Err(error!(
        Usage,
        "usage", "{argument}: got {count}, expected 1 to {most}", "{argument} : {count} reçu, de 1 à {most} attendu",
    ))
}
