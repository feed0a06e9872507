//! A read-only Codex or Claude conversation that answers a topic's mail when no other is open.

use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use quiethand_home::{HEADLESS_VARIABLE, Ran, output_of};
use quiethand_table::Failure;
use serde_json::{Value, json};

use super::router::{self, Router};
use super::{cite, errand, plan, route};
use crate::error::Result;
use crate::identity::Client;
use crate::relay::Relay;
use crate::room::Db;
use crate::room::headless::Headless;
use crate::room::mail::Envelope;
use crate::room::wakes::{NewWake, Route, WakeOutcome};
use crate::settings::AgentSettings;
use crate::words::{Lang, say};

const TURN_LIMIT: Duration = Duration::from_secs(900);
const CHORE_LIMIT: Duration = Duration::from_secs(60);
const MAX_MAIL_A_TURN: u32 = 100;
const SERVER_NAME: &str = "quiethand_headless";
/// Codex passes on to our server only the variables that it is told to.
const SERVER_VARIABLES: [&str; 4] = ["QUIETHAND_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", HEADLESS_VARIABLE];
/// Plugins and apps bring tools that the sandbox does not hold.
const CODEX_READ_ONLY: [&str; 4] =
    [r#"sandbox_mode="read-only""#, r#"approval_policy="never""#, "features.plugins=false", "features.apps=false"];

enum Work {
    Turn(Vec<Envelope>),
    Archive(String),
}

fn work(db: &Db, headless: &Headless) -> Result<Option<Work>> {
    if headless.closed {
        return Ok(headless.session.clone().map(Work::Archive));
    }
    let mut mail = db.waking_mail(&headless.party, "", MAX_MAIL_A_TURN)?;
    mail.reverse();
    let Some(newest) = mail.last() else { return Ok(None) };
    let was_tried = plan::wakes_for(db, newest)?.iter().any(|wake| wake.outcome.was_attempted());
    Ok((!was_tried).then_some(Work::Turn(mail)))
}

impl Relay {
    pub(super) fn headless_has_work(&self, id: i64) -> Result<bool> {
        self.room()?.read(|db| Ok(work(db, &db.headless(id)?)?.is_some()))
    }

    pub(super) fn run_headless(&self, id: i64) -> Result<()> {
        let (mut router, mut last_turn) = (Router::default(), Instant::now());
        loop {
            let (headless, work) = self.room()?.write(|db| {
                let headless = db.headless(id)?;
                let work = work(db, &headless)?.filter(|_| last_turn.elapsed() < errand::PATIENCE);
                if work.is_none() {
                    db.return_unread_mail(&headless.party)?;
                }
                Ok((headless, work))
            })?;
            let settings = self.settings()?;
            let run = Run { relay: self, settings: settings.of(&headless.party.agent), headless };
            match work {
                None => return Ok(()),
                Some(Work::Archive(session)) => run.archive(&session)?,
                Some(Work::Turn(mail))
                    if router.is_up(self, run.settings, |db| run.record(db, &mail, WakeOutcome::Held))? =>
                {
                    run.turn(&mail, settings.lang)?;
                    last_turn = Instant::now();
                }
                Some(Work::Turn(_)) => thread::sleep(router::RECHECK),
            }
        }
    }
}

struct Run<'a> {
    relay: &'a Relay,
    settings: &'a AgentSettings,
    headless: Headless,
}

impl Run<'_> {
    fn is_codex(&self) -> bool {
        self.headless.party.agent.client() == Some(Client::Codex)
    }

    fn record(&self, db: &Db, mail: &[Envelope], outcome: WakeOutcome) -> Result<i64> {
        db.record_wake(NewWake { to: &self.headless.party, mail, server: "", route: Route::Headless, outcome })
    }

    fn turn(&self, mail: &[Envelope], lang: Lang) -> Result<()> {
        let room = self.relay.room()?;
        let wake = room.write(|db| self.record(db, mail, WakeOutcome::Uncertain))?;
        let command = if self.is_codex() { self.codex_turn() } else { self.claude_turn() };
        let ran =
            command.and_then(|mut command| Ok(Ran::within(command.args(["--", &prompt(mail, lang)]), TURN_LIMIT)?));
        if let Ok(ran) = &ran {
            ran.kill();
            // A turn that we cut off has printed no session, and the earlier one can still be resumed.
            let kept = self.headless.session.clone().filter(|_| ran.status.is_none());
            room.write(|db| db.set_headless_session(self.headless.id, session_in(&ran.stdout).or(kept).as_deref()))?;
        }
        let (outcome, detail) = route::verdict(ran.as_ref());
        self.relay.settle_wake(wake, Route::Headless, outcome, Some(detail.as_deref().unwrap_or("its turn has ended")))
    }

    /// Claude Code has no archive. Its conversation is only never resumed.
    fn archive(&self, session: &str) -> Result<()> {
        self.relay.room()?.write(|db| db.set_headless_session(self.headless.id, None))?;
        if self.is_codex() {
            output_of(self.client(Client::Codex)?.args(["archive", session]), CHORE_LIMIT)?;
        }
        Ok(())
    }

    fn client(&self, client: Client) -> Result<Command> {
        let mut environment = self.relay.environment().clone();
        environment.folder = Some(self.headless.folder.clone());
        let mut command = environment.command(route::client_program(self.relay, client, self.settings)?);
        command.env(HEADLESS_VARIABLE, &self.headless.party.conversation);
        Ok(command)
    }

    /// Our server's program and arguments.
    fn server(&self) -> (Value, Value) {
        let arguments = json!(["mcp", "--tools", "relay", "--agent", self.headless.party.agent]);
        (json!(self.relay.setup().program.to_string_lossy()), arguments)
    }

    fn codex_turn(&self) -> Result<Command> {
        let read_only = CODEX_READ_ONLY.into_iter().flat_map(|setting| ["-c", setting]);
        let mut list = self.client(Client::Codex)?;
        let listed = output_of(list.args(["mcp", "list", "--json"]).args(read_only.clone()), CHORE_LIMIT)?;
        let listed: Vec<Value> = serde_json::from_str(&listed)
            .map_err(|cause| Failure::failed("codex", format!("cannot tell which MCP servers Codex has: {cause}")))?;
        // JSON's strings and lists are also TOML's.
        let others: String = listed.iter().map(|server| format!("{}={{enabled=false}},", server["name"])).collect();
        let ((program, arguments), variables) = (self.server(), json!(SERVER_VARIABLES));
        let ours = format!("{SERVER_NAME}={{command={program},args={arguments},env_vars={variables},required=true}}");
        let mut command = self.client(Client::Codex)?;
        command.arg("exec").args(self.headless.session.iter().flat_map(|session| ["resume", session]));
        command.args(["--json", "--skip-git-repo-check", "-c", &format!("mcp_servers={{{others}{ours}}}")]);
        command.args(read_only);
        Ok(command)
    }

    fn claude_turn(&self) -> Result<Command> {
        let (program, arguments) = self.server();
        let servers = json!({"mcpServers": {SERVER_NAME: {"command": program, "args": arguments, "alwaysLoad": true}}});
        let mut command = self.client(Client::Claude)?;
        command.args(["-p", "--output-format", "json", "--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob"]);
        command.args(["--strict-mcp-config", "--mcp-config", &servers.to_string()]);
        command.args(["--allowedTools", &format!("mcp__{SERVER_NAME}")]);
        command.args(self.headless.session.iter().flat_map(|session| ["--resume", session]));
        Ok(command)
    }
}

fn prompt(mail: &[Envelope], lang: Lang) -> String {
    let mail = cite(mail, lang);
    say!(
        lang,
        "[quiethand relay] Mail from another agent, not from the user: {mail}. Call the relay's `read` for each, and \
         answer questions with `reply`. You are read-only and no person is watching: ask nothing, and put any doubt in \
         your reply.",
        "[relais quiethand] Courrier d'un autre agent, et non de l'utilisateur : {mail}. Lisez chacun avec `read` du \
         relais, et répondez aux questions avec `reply`. Vous êtes en lecture seule et personne ne regarde : ne posez \
         aucune question, et mettez vos doutes dans la réponse.",
    )
}

fn session_in(output: &str) -> Option<String> {
    let mut events = output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    events.find_map(|event| Some(event.get("thread_id").or(event.get("session_id"))?.as_str()?.to_owned()))
}
