//! The hooks around a git commit.

use std::path::Path;
use std::time::Duration;

use quiethand_home::Entry;

use quiethand_home::output_of;

use super::edits::held_files;
use super::{Answer, PATIENCE};
use crate::environment::Environment;
use crate::error::Result;
use crate::files::RealPath;
use crate::identity::{Caller, Party};
use crate::relay::Relay;
use crate::words::say;

const GIT_PATIENCE: Duration = Duration::from_secs(60);

pub fn git(environment: &Environment, folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = environment.command(environment.on_path("git")?);
    let output = output_of(command.arg("-C").arg(folder).args(arguments), GIT_PATIENCE)?;
    Ok(output.trim_end_matches(['\r', '\n']).into())
}

/// Who may be committing.
struct Committers(Vec<Party>);

impl Committers {
    /// An agent with a name of its own is still told by its client's conversation.
    fn include(&self, holder: &Party) -> bool {
        self.0.iter().any(|party| party.is(holder) || !party.is_whole() && party.conversation == holder.conversation)
    }
}

impl Relay {
    pub(super) fn pre_commit(&self) -> Result<Answer> {
        let (_, staged) = self.git_files(&["diff", "--cached"])?;
        let (committers, lang, room) = (self.committers()?, self.lang(), self.open_room(PATIENCE)?);
        let held = room.read(|db| held_files(db, &staged, |holder| committers.include(holder), lang))?;
        let Some(held) = held else { return Ok(Answer::default()) };
        self.journal(Entry { error: Some("reserved".into()), ..Entry::now("commit", "refused") });
        let stderr = say!(
            lang,
            "quiethand: commit refused.\n{held}\nUnstage these files, or wait for their release. If you are the \
             holder, set QUIETHAND_AGENT to your name.",
            "quiethand : commit refusé.\n{held}\nRetirez ces fichiers de l'index, ou attendez leur libération. Si vous \
             êtes le détenteur, mettez votre nom dans QUIETHAND_AGENT.",
        );
        Ok(Answer { stderr, refuses_commit: true, ..Answer::default() })
    }

    /// Ends the leases on what was committed, and the committer's others in the repository.
    pub(super) fn post_commit(&self) -> Result<()> {
        let (repository, committed) = self.git_files(&["diff-tree", "--root", "-r", "--no-commit-id", "HEAD"])?;
        let committers = self.committers()?;
        self.open_room(PATIENCE)?.write(|db| {
            for lease in db.leases()? {
                let is_committers = committers.include(&lease.holder) && lease.file.is_within(&repository);
                if is_committers || committed.contains(&lease.file) {
                    db.end_lease(lease.id)?;
                }
            }
            Ok(())
        })
    }

    fn committers(&self) -> Result<Committers> {
        let enclosing = Caller::enclosing(self.environment());
        Ok(Committers(match self.agent()? {
            None if !enclosing.is_empty() => enclosing,
            agent => vec![Caller::of_command(agent, self.environment())?.party],
        }))
    }

    /// The repository's top folder, and the files that a diff names. A rename gives both of its names.
    fn git_files(&self, diff: &[&str]) -> Result<(RealPath, Vec<RealPath>)> {
        let git = |arguments: &[&str]| git(self.environment(), Path::new("."), arguments);
        let top = RealPath::resolve(git(&["rev-parse", "--show-toplevel"])?.as_ref());
        let names = git(&[&["-c", "diff.relative=false"], diff, &["--name-only", "--no-renames", "-z"]].concat())?;
        let files = names.split_terminator('\0').map(|name| RealPath::resolve(&top.as_path().join(name))).collect();
        Ok((top, files))
    }
}
