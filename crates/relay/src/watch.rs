//! The conversation as it happens, for a person.

use std::collections::BTreeMap;
use std::io::Write;
use std::time::Duration;

use quiethand_home::printable;
use quiethand_table::{Cancel, Failure};

use crate::bell::Listener;
use crate::error::Result;
use crate::relay::Relay;
use crate::room::Db;
use crate::room::mail::{Id, Message};
use crate::room::state::State;

/// Also how soon a passed deadline shows.
const SAFETY_NET: Duration = Duration::from_secs(2);
const MAX_FOLLOWED: usize = 200;
const BATCH: Id = 500;

impl Relay {
    /// Prints the last `history` messages and then each change, until cancelled or nobody reads `out`.
    pub fn watch(&self, history: u32, out: &mut dyn Write, cancel: &Cancel) -> std::result::Result<(), Failure> {
        let room = self.room()?;
        let bell = room.bells.hang(Listener::Watcher)?;
        bell.ring_on(cancel);
        let shown = (room.read(|db| db.last_id())? - Id::from(history)).max(0);
        let mut screen = Screen { shown, followed: BTreeMap::new() };
        while !cancel.is_cancelled() {
            let news = room.read(|db| screen.news(db))?;
            if news.is_empty() {
                bell.wait(SAFETY_NET);
            } else if out.write_all(news.as_bytes()).and_then(|()| out.flush()).is_err() {
                break;
            }
        }
        Ok(())
    }
}

struct Screen {
    shown: Id,
    /// The last line printed about each message that may still change.
    followed: BTreeMap<Id, String>,
}

impl Screen {
    fn news(&mut self, db: &Db) -> Result<String> {
        let mut news = String::new();
        for id in self.followed.keys().copied().collect::<Vec<_>>() {
            news += &self.change(db, &db.message(id)?)?;
        }
        for id in self.shown + 1..=db.last_id()?.min(self.shown + BATCH) {
            let message = db.message(id)?;
            news += &(letter(&message) + &self.change(db, &message)?);
            self.shown = id;
        }
        Ok(news)
    }

    fn change(&mut self, db: &Db, message: &Message) -> Result<String> {
        let (state, wake) = db.state(message)?;
        let detail = match state {
            State::InProgress => message.progress.clone(),
            State::Posted | State::Rung => wake.map(|wake| format!("wake {}", <&str>::from(wake.outcome))),
            _ => None,
        };
        let line = match detail {
            Some(detail) => format!("  #{} {state}: {}\n", message.id, printable(&detail)),
            // A reply shows for itself.
            None if matches!(state, State::Posted | State::Answered) => String::new(),
            None => format!("  #{} {state}\n", message.id),
        };
        let is_new = self.followed.remove(&message.id).as_ref() != Some(&line);
        if message.awaits_answer() || message.read.is_none() && !message.cancelled {
            self.followed.insert(message.id, line.clone());
        }
        if self.followed.len() > MAX_FOLLOWED {
            self.followed.pop_first();
        }
        Ok(if is_new { line } else { String::new() })
    }
}

/// A peer's every line stands behind a bar, so that none can pass for a heading.
fn letter(Message { id, letter, recipient, sent, .. }: &Message) -> String {
    let kind = match letter.reply_to.zip(letter.outcome) {
        Some((question, outcome)) => format!("reply to #{question}, {}", <&str>::from(outcome)),
        None => <&str>::from(letter.kind).into(),
    };
    let heading =
        format!("{sent} #{id} {} -> {} [{}] {kind}\n", letter.sender.agent, recipient.agent, printable(&letter.topic));
    let text = letter.text.lines().map(|line| format!("  | {}\n", printable(line)));
    let files = letter.attachments.iter().map(|file| format!("  + {} ({} bytes)\n", printable(&file.name), file.bytes));
    text.chain(files).fold(heading, |all, line| all + &line)
}
