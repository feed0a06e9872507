//! Each client's own way of being woken.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use quiethand_home::Ran;
use serde_json::json;

use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::identity::{Client, Party};
use crate::relay::Relay;
use crate::room::mail::Envelope;
use crate::room::presence::Presence;
use crate::room::wakes::{Route, WakeOutcome};
use crate::settings::AgentSettings;

pub const CLAUDE_SOCKET: &str = "CLAUDE_CODE_MESSAGING_SOCKET";
const CLAUDE_TOKEN: &str = "CLAUDE_CODE_MESSAGING_TOKEN";
const PATIENCE: Duration = Duration::from_secs(30);

/// How a wake went, and why if not well.
pub type Rung = (WakeOutcome, Option<String>);

pub fn of(open: &Presence, settings: &AgentSettings) -> Route {
    let has_inbox = open.server.seat.as_ref().is_some_and(|socket| !socket.is_empty());
    match open.server.client {
        _ if !settings.wake_command.is_empty() => Route::Command,
        Some(Client::Claude) if has_inbox => Route::ClaudeInbox,
        Some(Client::Codex) if !open.party.is_whole() => Route::CodexQueue,
        Some(Client::Antigravity) if !open.party.is_whole() => Route::Agentapi,
        _ => Route::None,
    }
}

pub fn ring(relay: &Relay, settings: &AgentSettings, route: Route, to: &Party, mail: &[Envelope], text: &str) -> Rung {
    let environment = relay.environment();
    let command = match route {
        Route::ClaudeInbox => return ring_claude(environment, text),
        Route::CodexQueue => codex_queue(relay, settings, to, text),
        Route::Agentapi => agentapi(environment, settings, to, text),
        _ => user_command(environment, &settings.wake_command, to, mail, text),
    };
    // Left running at the limit: the user's command may be the agent itself.
    verdict(command.and_then(|mut command| Ok(Ran::within(&mut command, PATIENCE)?)).as_ref())
}

pub fn verdict(ran: std::result::Result<&Ran, &Error>) -> Rung {
    match ran {
        Ok(ran) if ran.status.is_none() => (WakeOutcome::Uncertain, ran.complaint()),
        Ok(ran) => ran.complaint().map_or((WakeOutcome::Accepted, None), |why| (WakeOutcome::Failed, Some(why))),
        Err(error) => (WakeOutcome::Failed, Some(error.english.clone())),
    }
}

pub fn client_program(relay: &Relay, client: Client, settings: &AgentSettings) -> Result<PathBuf> {
    let setup = relay.setup();
    Ok(settings.program.clone().map_or_else(|| (setup.find_client)(&setup.home, client), Ok)?)
}

fn ring_claude(environment: &Environment, text: &str) -> Rung {
    let auth = environment.get(CLAUDE_TOKEN).map(|token| json!({"type": "auth", "token": token}));
    let message = json!({"type": "user", "message": {"role": "user", "content": text}});
    let lines: String = auth.into_iter().chain([message]).map(|line| line.to_string() + "\n").collect();
    match connect(environment.get(CLAUDE_SOCKET).unwrap_or_default())
        .map(|mut inbox| hand_over(&mut inbox, lines.as_bytes()))
    {
        Ok(Ok(())) => (WakeOutcome::Uncertain, Some("written; Claude Code acknowledges no wake".into())),
        Ok(Err(cause)) => (WakeOutcome::Uncertain, Some(cause.to_string())),
        Err(cause) => (WakeOutcome::Failed, Some(format!("cannot reach Claude Code's inbox: {cause}"))),
    }
}

#[cfg(unix)]
fn connect(socket: &str) -> io::Result<std::os::unix::net::UnixStream> {
    let stream = std::os::unix::net::UnixStream::connect(socket)?;
    stream.set_write_timeout(Some(PATIENCE))?;
    Ok(stream)
}

#[cfg(unix)]
fn hand_over(inbox: &mut impl Write, lines: &[u8]) -> io::Result<()> {
    inbox.write_all(lines)
}

#[cfg(windows)]
fn connect(pipe: &str) -> io::Result<std::fs::File> {
    std::fs::File::options().write(true).open(pipe)
}

/// Stays until the other end has read: a pipe's server may drop a connection that is closed before it is accepted.
#[cfg(windows)]
fn hand_over(inbox: &mut std::fs::File, lines: &[u8]) -> io::Result<()> {
    inbox.write_all(lines).and_then(|()| inbox.sync_all())
}

fn codex_queue(relay: &Relay, settings: &AgentSettings, to: &Party, text: &str) -> Result<Command> {
    let mut command = relay.environment().command(client_program(relay, Client::Codex, settings)?);
    command.args(["queue", "--thread", &to.conversation, "--message", text]);
    Ok(command)
}

fn agentapi(environment: &Environment, settings: &AgentSettings, to: &Party, text: &str) -> Result<Command> {
    // Antigravity's own executable has `agentapi` as a subcommand.
    let host = settings.program.clone().or_else(|| environment.get("ANTIGRAVITY_AGENTAPI_EXE").map(Into::into));
    let mut command = environment.command(host.clone().map_or_else(|| environment.on_path("agentapi"), Ok)?);
    command.args(host.map(|_| "agentapi")).args(["send-message", &to.conversation, text]);
    Ok(command)
}

/// Each value goes in as part of one argument, and also as a variable. No shell is involved.
fn user_command(
    environment: &Environment,
    words: &[String],
    to: &Party,
    mail: &[Envelope],
    text: &str,
) -> Result<Command> {
    let (id, from) = mail.last().map(|newest| (newest.id.to_string(), newest.sender.to_string())).unwrap_or_default();
    let values =
        [("id", &*id), ("from", &from), ("to", to.agent.as_str()), ("text", text), ("conversation", &to.conversation)];
    let fill = |word: &String| {
        values.iter().fold(word.clone(), |word, (name, value)| word.replace(&format!("{{{name}}}"), value))
    };
    let mut command = environment.users_command(&words.iter().map(fill).collect::<Vec<_>>())?;
    command.envs(values.map(|(name, value)| (format!("QUIETHAND_WAKE_{}", name.to_uppercase()), value)));
    Ok(command)
}
