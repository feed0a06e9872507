//! What has become of a message or a topic.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::read::{Preview, checked_limit};
use super::{Report, Visit, topic_name, within};
use crate::error::{Result, error};
use crate::identity::Agent;
use crate::room::Db;
use crate::room::mail::{Id, Message, Outcome};
use crate::room::state::State;
use crate::room::wakes::Wake;
use crate::time::Moment;
use crate::wake::Errand;

const MAX_PROGRESS_BYTES: usize = 2000;
const MAX_OPEN_LISTED: u32 = 200;

#[derive(Serialize, JsonSchema)]
pub struct Tracking {
    id: Id,
    to: Agent,
    pub state: State,
    sent: Moment,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wake: Option<Wake>,
    #[serde(skip_serializing_if = "Option::is_none")]
    read: Option<Moment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deadline: Option<Moment>,
    /// The deadline passed before any answer.
    late: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<Outcome>,
}

impl Tracking {
    pub fn of(db: &Db, message: &Message) -> Result<Self> {
        let answer = message.answer.map(|id| db.message(id)).transpose()?;
        let (state, wake) = db.state(message)?;
        let deadline = message.letter.deadline;
        let was_answered_late = answer.as_ref().zip(deadline).is_some_and(|(answer, deadline)| answer.sent > deadline);
        Ok(Self {
            id: message.id,
            to: message.recipient.agent.clone(),
            state,
            sent: message.sent,
            wake,
            read: message.read,
            progress: message.progress.clone(),
            deadline,
            late: state == State::Late || was_answered_late,
            reply: message.answer,
            outcome: answer.and_then(|answer| answer.letter.outcome),
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Tracked {
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'static str>,
    #[serde(flatten)]
    message: Tracking,
}

impl Report for Tracked {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Which {
    /// The message's id.
    pub id: Id,
}

pub fn track(visit: &Visit, Which { id }: Which) -> Result<Tracked> {
    let message = visit.room.read(|db| Tracking::of(db, &visit.message(db, id)?))?;
    Ok(Tracked { notice: message.progress.as_ref().map(|_| visit.notice()), message })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Progress {
    /// The message that you are working on.
    id: Id,
    /// A sentence or two. It replaces the last.
    text: String,
}

pub fn progress(visit: &Visit, Progress { id, text }: Progress) -> Result<Tracked> {
    within("text (bytes)", text.trim().len(), MAX_PROGRESS_BYTES)?;
    visit.room.write(|db| visit.take_on(db, id).and_then(|_| db.set_progress(id, text.trim())))?;
    visit.room.bells.ring_watchers();
    track(visit, Which { id })
}

pub fn cancel(visit: &Visit, Which { id }: Which) -> Result<Tracked> {
    visit.room.write(|db| match visit.own_message(db, id)? {
        Message { read: Some(_), .. } => Err(error!(
            Refused,
            "already_read",
            "message {id} has been read and can no longer be cancelled; `send` a correction",
            "le message {id} a été lu et ne peut plus être annulé ; envoyez un correctif avec `send`",
        )),
        unread => db.cancel(&unread),
    })?;
    visit.room.bells.ring([&visit.me.agent]);
    track(visit, Which { id })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Close {
    /// The topic to close.
    topic: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Closed {
    topic: String,
    closed: bool,
    /// Questions that had no answer.
    unanswered: Vec<Id>,
}

impl Report for Closed {}

pub fn close(visit: &Visit, Close { topic }: Close) -> Result<Closed> {
    let topic = topic_name(Some(&topic))?;
    let (unanswered, parties, headless) = visit.room.write(|db| {
        visit.latest_in(db, &topic)?;
        let unanswered = db.open_questions(&topic, &visit.me.agent, MAX_OPEN_LISTED)?;
        db.close_topic(&topic, &visit.me.agent)?;
        Ok((unanswered, db.topic_parties(&topic, &visit.me.agent)?, db.close_headless(&topic)?))
    })?;
    visit.room.bells.ring(&parties);
    for id in headless {
        // The topic is closed whether or not its conversation can be archived.
        visit.relay.start_errand(&Errand::Headless(id)).ok();
    }
    Ok(Closed { topic, closed: true, unanswered })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Summarize {
    /// Default: general.
    topic: Option<String>,
    /// How many messages to list. Default: 20.
    limit: Option<u32>,
    /// List only the messages before this id.
    before: Option<Id>,
}

#[derive(Serialize, JsonSchema)]
struct Line {
    #[serde(flatten)]
    message: Preview,
    state: State,
}

#[derive(Serialize, JsonSchema)]
pub struct Summary {
    notice: &'static str,
    topic: String,
    closed: bool,
    participants: Vec<Agent>,
    /// Questions that await an answer.
    open: Vec<Id>,
    messages: Vec<Line>,
    total: i64,
}

impl Report for Summary {}

pub fn summary(visit: &Visit, Summarize { topic, limit, before }: Summarize) -> Result<Summary> {
    let (topic, limit, me) = (topic_name(topic.as_deref())?, checked_limit(limit)?, &visit.me.agent);
    visit.room.read(|db| {
        let latest = visit.latest_in(db, &topic)?;
        let page = db.topic(&topic, me, before.unwrap_or(Id::MAX), limit)?;
        let line = |message: Message| Ok(Line { state: db.state(&message)?.0, message: Preview::of(&message) });
        Ok(Summary {
            notice: visit.notice(),
            closed: db.message(latest)?.closed,
            participants: db.topic_parties(&topic, me)?,
            open: db.open_questions(&topic, me, MAX_OPEN_LISTED)?,
            messages: page.ids.into_iter().map(|id| line(db.message(id)?)).collect::<Result<_>>()?,
            total: page.total,
            topic: topic.clone(),
        })
    })
}

impl Visit<'_> {
    /// The latest message of the topic that the caller may see.
    fn latest_in(&self, db: &Db, topic: &str) -> Result<Id> {
        if let Some(latest) = db.topic(topic, &self.me.agent, Id::MAX, 1)?.ids.pop() {
            return Ok(latest);
        }
        let recent = db.recent_topics(&self.me.agent)?;
        Err(error!(
            Refused,
            "unknown_topic",
            "you have no message in the topic {topic:?}; your latest topics are {recent:?}",
            "vous n'avez aucun message dans le sujet {topic:?} ; vos derniers sujets sont {recent:?}",
        ))
    }
}
