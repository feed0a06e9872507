//! `send` and `reply`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{Report, Visit, short_line, topic_name, within};
use crate::error::{Result, error};
use crate::files::Pattern;
use crate::files::attachments::Copies;
use crate::identity::{Agent, Client, Party};
use crate::relay::TOKEN_FILE;
use crate::room::mail::{Id, Kind, Letter, Message, Outcome};
use crate::room::{Db, FILE, headless};
use crate::settings::{OneOrMany, Vault};
use crate::time::seconds;
use crate::wake::dispatch::Delivery;

const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_RECIPIENTS: usize = 32;
const MAX_DEADLINE_SECONDS: u32 = 365 * 24 * 3600;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Send {
    /// One agent or several: claude, codex, antigravity, gemini, pi, or any other that `status` lists.
    /// AGENT:CONVERSATION names one conversation.
    pub to: OneOrMany<String>,
    /// The whole request. The recipient sees nothing else of your conversation.
    pub text: String,
    /// Groups the messages of one exchange. Default: general.
    pub topic: Option<String>,
    /// Absolute paths of files to copy along, 10 MB each.
    #[serde(default)]
    pub attachments: Vec<PathBuf>,
    /// Seconds from now after which the answer is late.
    pub deadline: Option<f64>,
    /// Wake nobody and expect no reply.
    #[serde(default)]
    pub info: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Sent {
    pub ids: Vec<Id>,
    topic: String,
    pub deliveries: Vec<Delivery>,
}

impl Report for Sent {}

pub fn send(visit: &Visit, send: Send) -> Result<Sent> {
    let topic = topic_name(send.topic.as_deref())?;
    let deadline = send.deadline.map(|value| seconds("deadline", value, MAX_DEADLINE_SECONDS)).transpose()?;
    let names = send.to.as_slice().iter().flat_map(|list| list.split(',')).map(str::trim);
    let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
    within("to", names.len(), MAX_RECIPIENTS)?;
    let deliveries = visit.post(send.text, &send.attachments, |db, letter| {
        letter.kind = if send.info { Kind::Info } else { Kind::Question };
        letter.topic.clone_from(&topic);
        letter.deadline = deadline.map(|deadline| db.now + deadline);
        let mut recipients = Vec::new();
        for name in names {
            let to = visit.recipient(db, name)?;
            visit.check_host(db, &to.agent, &topic)?;
            if !recipients.contains(&to) {
                recipients.push(to);
            }
        }
        Ok(recipients)
    })?;
    Ok(Sent { ids: deliveries.iter().map(|delivery| delivery.id).collect(), topic, deliveries })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    /// The message to answer.
    id: Id,
    /// The answer.
    text: String,
    /// Whether you did what was asked. Default: done.
    #[serde(default)]
    outcome: Outcome,
    /// Absolute paths of files to copy along, 10 MB each.
    #[serde(default)]
    attachments: Vec<PathBuf>,
}

impl Report for Delivery {}

pub fn reply(visit: &Visit, reply: Reply) -> Result<Delivery> {
    let mut deliveries = visit.post(reply.text, &reply.attachments, |db, letter| {
        let Message { id, letter: question, .. } = visit.take_on(db, reply.id)?;
        (letter.kind, letter.topic) = (Kind::Reply, question.topic);
        (letter.reply_to, letter.outcome) = (Some(id), Some(reply.outcome));
        let is_headless = headless::is_headless(&question.sender);
        Ok(vec![if is_headless { Party::whole(question.sender.agent) } else { question.sender }])
    })?;
    Ok(deliveries.remove(0))
}

impl Visit<'_> {
    /// `address` completes the letter and names its recipients. All of them get it, or none.
    fn post(
        &self,
        text: String,
        attachments: &[PathBuf],
        address: impl FnOnce(&Db, &mut Letter) -> Result<Vec<Party>>,
    ) -> Result<Vec<Delivery>> {
        if text.trim().is_empty() && attachments.is_empty() {
            return Err(error!(
                Usage,
                "usage", "text is empty; write the message", "text est vide ; écrivez le message"
            ));
        }
        within("text (bytes)", text.len().max(1), MAX_TEXT_BYTES)?;
        let copies = match attachments {
            [] => Copies::default(),
            paths => Copies::make(paths, &self.vaults()?, &self.room.folder)?,
        };
        let mut letter = Letter {
            kind: Kind::Question,
            sender: self.me.clone(),
            topic: String::new(),
            text,
            attachments: copies.list.clone(),
            deadline: None,
            reply_to: None,
            outcome: None,
        };
        let mut deliveries = self.room.write(|db| {
            let recipients = address(db, &mut letter)?;
            self.relay.post(db, &self.settings, &letter, &recipients)
        })?;
        copies.keep();
        self.relay.ring(&mut deliveries, self.settings.lang)?;
        Ok(deliveries)
    }

    /// The room and the token count as vaults too. A relative vault starts at the settings' folder.
    fn vaults(&self) -> Result<Vec<Pattern>> {
        let start = self.relay.setup().home.config_dir();
        let listed = self.settings.vaults.as_slice().iter().map(|Vault(path)| Pattern::parse(path, Some(start)));
        let own = [FILE, &format!("{FILE}-wal"), &format!("{FILE}-shm"), TOKEN_FILE];
        listed.chain(own.map(|file| Pattern::parse(file, Some(&self.room.folder)))).collect()
    }

    pub(super) fn known_agents(&self, db: &Db) -> Result<BTreeSet<Agent>> {
        let named = Client::iter().map(Agent::from).chain(self.settings.agents.keys().cloned());
        Ok(db.known()?.into_iter().map(|known| known.agent).chain(named).collect())
    }

    fn recipient(&self, db: &Db, address: &str) -> Result<Party> {
        let (name, conversation) = address.split_once(':').map_or((address, None), |(name, id)| (name, Some(id)));
        let known = self.known_agents(db)?;
        let Some(agent) = Agent::parse(name.trim_start_matches('@')).ok().filter(|agent| known.contains(agent)) else {
            let (name, known) = (short_line("to", name)?, list(&known));
            return Err(error!(
                Refused,
                "unknown_agent",
                "nothing was sent: no agent is called {name:?}; the known ones are {known}",
                "rien n'a été envoyé : aucun agent ne s'appelle {name:?} ; les agents connus sont {known}",
            ));
        };
        let to = Party::new(agent, conversation);
        if conversation.is_some() && !db.present(&to.agent)?.iter().any(|open| open.party == to) {
            let agent = to.agent;
            return Err(error!(
                Refused,
                "unknown_conversation",
                "nothing was sent: {agent} has no such conversation open; `status` lists them",
                "rien n'a été envoyé : {agent} n'a pas cette conversation ouverte ; `status` les liste",
            ));
        }
        Ok(to)
    }

    fn check_host(&self, db: &Db, to: &Agent, topic: &str) -> Result<()> {
        if self.settings.is_host(&self.me.agent) || db.has_written(to, &self.me.agent, topic)? {
            return Ok(());
        }
        let hosts = list(self.settings.host.as_slice());
        Err(error!(
            Refused,
            "not_host",
            "nothing was sent: the `host` setting lets only {hosts} start an exchange; you may reply, or write in a \
             topic in which {to} has written to you",
            "rien n'a été envoyé : le réglage `host` ne laisse que {hosts} ouvrir un échange ; vous pouvez répondre, \
             ou écrire dans un sujet où {to} vous a écrit",
        ))
    }

    /// A message that the caller has received and may still answer. Working on it counts as reading it.
    pub(super) fn take_on(&self, db: &Db, id: Id) -> Result<Message> {
        let message = self.message(db, id)?;
        if message.recipient.agent != self.me.agent {
            return Err(error!(
                Refused,
                "not_yours",
                "message {id} was not sent to you; use `send` to add to it",
                "le message {id} ne vous était pas adressé ; utilisez `send` pour le compléter",
            ));
        }
        if let Some(answer) = message.answer {
            return Err(error!(
                Refused,
                "already_answered",
                "message {id} was already answered by reply {answer}; use `send` to add to it",
                "le message {id} a déjà reçu la réponse {answer} ; utilisez `send` pour la compléter",
            ));
        }
        super::read::check_not_cancelled(&message)?;
        db.mark_read(id, &self.me)?;
        db.heed_wakes(&self.me)?;
        Ok(message)
    }
}

fn list<'a>(agents: impl IntoIterator<Item = &'a Agent>) -> String {
    agents.into_iter().map(Agent::as_str).collect::<Vec<_>>().join(", ")
}
