//! What the relay does when a client, or git, calls its hook.
//!
//! A hook refuses an edit or keeps a turn going. It never grants a permission, and no fault of ours stops the user.

mod catalog;
mod commit;
mod dialect;
mod edits;

mod patch;
mod quotas;
mod turns;

use std::io::Read;
use std::time::Duration;

use quiethand_home::Entry;
use strum::{EnumString, IntoStaticStr, VariantNames};

pub use self::catalog::{Hook, hooks_of};
pub use self::commit::git;
use self::dialect::{Dialect, Input, Verdict};
use crate::error::Result;
use crate::identity::{Caller, Party};
use crate::relay::Relay;
use crate::room::{Db, Room};
use crate::wake::route::CLAUDE_SOCKET;
use crate::words::Lang;

/// The user is waiting for the hook.
const PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Event {
    PreTool,
    PostTool,
    Stop,
    SessionStart,
    SessionEnd,
    PreCommit,
    PostCommit,
}

impl Event {
    pub const NAMES: &[&str] = Self::VARIANTS;
}

/// What the hook's process is to print.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub stdout: String,
    pub stderr: String,
    /// The process is to exit with "refused", which stops the commit.
    pub refuses_commit: bool,
}

/// One call of a client's hook.
struct Occasion<'a> {
    relay: &'a Relay,
    room: Room,
    me: Party,
    input: &'a Input,
    dialect: Dialect,
    lang: Lang,
}

impl Relay {
    /// `input` is the client's JSON. Git's hooks read none.
    pub fn hook(&self, event: Event, input: impl Read) -> Answer {
        let answer = match event {
            Event::PreCommit => self.pre_commit(),
            Event::PostCommit => self.post_commit().map(|()| Answer::default()),
            _ => Input::read(input).and_then(|input| self.client_hook(event, &input)),
        };
        answer.unwrap_or_else(|error| {
            self.journal(Entry { error: Some(error.code.into()), ..Entry::now(event.into(), "failed") });
            Answer { stderr: format!("quiethand: hook skipped: {}", error.in_lang(self.lang())), ..Answer::default() }
        })
    }

    fn client_hook(&self, event: Event, input: &Input) -> Result<Answer> {
        let dialect = Dialect::of(self.agent()?.as_ref(), input);
        let files = input.edited_files(self.environment());
        let occasion = || self.occasion(input, dialect);
        let verdict = match event {
            _ if input.is_from_a_borrower() => Verdict::Pass,
            Event::PreTool | Event::PostTool if files.is_empty() => Verdict::Pass,
            Event::PreTool => occasion()?.before_edit(&files)?,
            Event::PostTool => occasion()?.after_edit(&files)?,
            Event::Stop if self.takes_mail() => occasion()?.turn_end()?,
            Event::SessionStart if self.takes_mail() => occasion()?.session_start()?,
            Event::SessionStart => Verdict::Pass,
            _ => occasion()?.leave()?,
        };
        let stdout = dialect.word(event, verdict).map(|json| json.to_string());
        Ok(Answer { stdout: stdout.unwrap_or_default(), ..Answer::default() })
    }

    fn occasion<'a>(&'a self, input: &'a Input, dialect: Dialect) -> Result<Occasion<'a>> {
        let agent = self.agent()?.or_else(|| dialect.client(input).map(Into::into));
        let me = Party::new(Caller::of_command(agent, self.environment())?.party.agent, input.conversation());
        Ok(Occasion { relay: self, room: self.open_room(PATIENCE)?, me, input, dialect, lang: self.lang() })
    }

    /// A headless or a delegated conversation runs the user's hooks too, and is not one of the user's.
    fn takes_mail(&self) -> bool {
        !self.is_headless() && !self.setup().is_delegated
    }
}

impl Occasion<'_> {
    /// Makes a change on behalf of a conversation that has just shown itself to be open.
    fn write<T>(&self, change: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let (has_opened, result) = self.room.write(|db| {
            db.see(&self.me)?;
            let has_opened =
                self.relay.takes_mail() && db.adopt(&self.me, self.relay.environment().get(CLAUDE_SOCKET))?;
            Ok((has_opened, change(db)?))
        })?;
        if has_opened {
            self.room.bells.ring([&self.me.agent]);
        }
        Ok(result)
    }
}
