//! One task's run: the calls that it makes, and the checks that hold for every call.

use std::fmt::{self, Write};
use std::fs;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::desk::Intrusion;
use crate::fixture::{LimitKind, TITLE_MARKER};
use crate::{Answer, Desk, Disturbance, Event, Fixture, Form, Outcome, Platform, Product, Reply, Server, wait_until};

/// The content of the form's password field.
const PASSWORD: &str = "hunter2-marker";
/// Part of what the tasks type. It must never reach the product's files.
pub const TYPED: &str = "Quokka";
const LONGEST_REPLY: usize = 16_000;

pub struct Run<'a> {
    pub fixture: &'static Fixture,
    pub desk: &'a mut Desk,
    pub form: Form,
    pub product: Product,
    pub server: Server,
    /// What `look`, `act` and `window` are aimed at, unless they say otherwise.
    pub window: String,
    /// Whether the watch saw the foreground taken and given back, as a step also said.
    pub foreground_taken: bool,
    /// Whether that was more than a window on top: the keyboard went too.
    pub focus_taken: bool,
    /// The same for a launch that the fixture's limits allow to, so that the steps after it are judged apart.
    pub launch_took_foreground: bool,
    /// Whether the task asks for real input, which only has to be undone.
    pub uses_real_input: bool,
    /// Whether the next call shows, raises or lowers a main window.
    pub shows_a_window: bool,
    pub transcript: String,
    /// The ids of the windows that the product has launched.
    launched: Vec<String>,
}

/// A step that the task needed was refused, or ended in `~`.
#[derive(Debug)]
pub struct Declined(pub Outcome, pub String);

impl fmt::Display for Declined {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "not done: {}", self.1)
    }
}

impl std::error::Error for Declined {}

impl<'a> Run<'a> {
    pub fn new(fixture: &'static Fixture, desk: &'a mut Desk, form: Form) -> Result<Self> {
        let mut product = Product::new(fixture.platform)?;
        // A form that the product launches inherits these.
        product.environment.extend(fixture.environment.iter().map(|(name, value)| (*name, value.to_string())));
        let (server, window) = (product.serve(&[])?, form.title.clone());
        let transcript = String::new();
        Ok(Self {
            fixture,
            desk,
            form,
            product,
            server,
            window,
            foreground_taken: false,
            focus_taken: false,
            launch_took_foreground: false,
            uses_real_input: false,
            shows_a_window: false,
            transcript,
            launched: Vec::new(),
        })
    }

    pub fn platform(&self) -> Platform {
        self.fixture.platform
    }

    /// Replaces the server, which also takes up changes to the product's environment.
    pub fn restart(&mut self, args: &[&str]) -> Result<()> {
        self.server = self.product.serve(args)?;
        Ok(())
    }

    /// Starts another form, and covers it.
    pub fn second_form(&mut self, args: &[&str]) -> Result<Form> {
        let form = self.fixture.start(args)?;
        self.desk.cover_over(&form.title)?;
        Ok(form)
    }

    /// Starts a form in place of the task's own, and gives back the old one.
    pub fn use_form(&mut self, fixture: &Fixture, args: &[&str]) -> Result<Form> {
        let old = std::mem::replace(&mut self.form, fixture.start(args)?);
        self.window.clone_from(&self.form.title);
        self.desk.cover_over(&self.window).map(|()| old)
    }

    /// The launch must end in ✓. Later calls are aimed at its window.
    pub fn launch(&mut self, arguments: Value) -> Result<Reply> {
        writeln!(self.transcript, "> launch {arguments}")?;
        self.shows_a_window = true;
        let reply = self.server.call("launch", arguments)?;
        self.launched.extend(reply.window_id("").inspect(|id| self.window.clone_from(id)));
        self.witness(&reply.text)?;
        if self.fixture.limit("launch", LimitKind::TakesForeground).is_some() {
            self.launch_took_foreground |= std::mem::take(&mut self.foreground_taken);
        }
        require(&reply, &[Outcome::Verified])?;
        Ok(reply)
    }

    /// Has the product launch the form, which a task without one has only planned.
    pub fn launch_form(&mut self, args: &[&str], private: bool) -> Result<Reply> {
        let line = self.fixture.command_line(&self.form, args);
        let reply = self.launch(json!({ "app": line[0], "args": line[1..], "private": private }))?;
        self.form.log.wait_for("window", "ready")?;
        Ok(reply)
    }

    /// Ends what the product launched, which would outlive it.
    pub fn quit_launched(&mut self) -> Result<()> {
        for window in std::mem::take(&mut self.launched) {
            self.product.run(&["window", "quit", "--window", &window, "--force"])?;
        }
        Ok(())
    }

    pub fn call(&mut self, tool: &str, mut arguments: Value) -> Result<Reply> {
        if matches!(tool, "look" | "act" | "window") && arguments.get("window").is_none() {
            arguments["window"] = self.window.clone().into();
        }
        writeln!(self.transcript, "> {tool} {:.600}", arguments.to_string())?;
        self.shows_a_window |= matches!(arguments["action"].as_str(), Some("maximize" | "unhide"));
        let reply = self.server.call(tool, arguments)?;
        self.witness(&reply.text)?;
        ensure!(reply.text.len() < LONGEST_REPLY, "the reply has {} bytes", reply.text.len());
        Ok(reply)
    }

    /// A call that must not be an error.
    pub fn ask(&mut self, tool: &str, arguments: Value) -> Result<Reply> {
        let reply = self.call(tool, arguments)?;
        ensure!(!reply.is_error, "`{tool}` gave an error");
        Ok(reply)
    }

    /// A call that must be an error, and must send nothing.
    pub fn ask_in_vain(&mut self, tool: &str, arguments: Value) -> Result<Reply> {
        let reply = self.call(tool, arguments)?;
        ensure!(reply.is_error, "`{tool}` gave no error");
        self.received(&[])?;
        Ok(reply)
    }

    pub fn look(&mut self, arguments: Value) -> Result<Reply> {
        self.ask("look", arguments)
    }

    pub fn listing(&mut self) -> Result<Reply> {
        self.look(json!({ "show": "elements" }))
    }

    /// Takes one step or an array of them.
    pub fn act(&mut self, steps: Value) -> Result<Reply> {
        self.call("act", json!({ "steps": batch(steps) }))
    }

    pub fn act_for(&mut self, steps: Value, wanted: &[Outcome]) -> Result<Reply> {
        let reply = self.act(steps)?;
        require(&reply, wanted)?;
        Ok(reply)
    }

    /// Every step must end in ✓.
    pub fn verify(&mut self, steps: Value) -> Result<Reply> {
        let steps = batch(steps);
        let wanted = vec![Outcome::Verified; steps.len()];
        self.act_for(steps.into(), &wanted)
    }

    /// The step must be refused with a reason that mentions this, and must send nothing.
    pub fn refuse(&mut self, step: Value, reason: &str) -> Result<Reply> {
        let reply = self.act(step)?;
        self.received(&[])?;
        require(&reply, &[Outcome::Refused])?;
        let (_, line) = reply.steps().next().context("no step is reported")?;
        ensure!(line.to_lowercase().contains(&reason.to_lowercase()), "the refusal does not mention {reason:?}");
        Ok(reply)
    }

    /// The step must be held back for confirmation, unless the toolkit could not have done it anyway.
    pub fn hold_back(&mut self, step: Value) -> Result<()> {
        let kinds = [LimitKind::NoRoute, LimitKind::NoRouteAtAll];
        let lacks_routes = kinds.into_iter().any(|kind| self.fixture.limit("menu_item", kind).is_some());
        self.refuse(step, if lacks_routes { "refused" } else { "confirm" }).map(drop)
    }

    /// Runs the command line, and requires this exit status.
    pub fn shell(&mut self, args: &[&str], status: i32) -> Result<Answer> {
        writeln!(self.transcript, "$ quiethand {args:?}")?;
        let answer = self.product.run(args)?;
        self.witness(&format!("{}{}", answer.stdout, answer.stderr))?;
        ensure!(answer.status == status, "the exit status is {}, not {status}", answer.status);
        Ok(answer)
    }

    /// Checks what the product said, and what happened to the person meanwhile.
    pub fn witness(&mut self, said: &str) -> Result<()> {
        writeln!(self.transcript, "{said:.3000}")?;
        ensure!(!said.contains(PASSWORD), "the password is in the reply");
        self.watch(said.contains("foreground taken") || said.contains(r#""foreground_taken":true"#))
    }

    fn watch(&mut self, admitted: bool) -> Result<()> {
        let on_showing = std::mem::take(&mut self.shows_a_window) || self.uses_real_input;
        let Disturbance { seen, lasting } =
            if on_showing { self.desk.disturbance_on_showing()? } else { self.desk.disturbance()? };
        ensure!(lasting.is_empty(), "INTRUSION, not undone: {lasting:?}");
        ensure!(!seen.contains(&Intrusion::Clipboard), "INTRUSION: the clipboard changed");
        ensure!(!seen.contains(&Intrusion::Input), "INTRUSION: input reached the person's window");
        if !seen.is_empty() && !self.uses_real_input {
            ensure!(admitted && !seen.contains(&Intrusion::Cursor), "INTRUSION, undone but not reported: {seen:?}");
            writeln!(self.transcript, "(the watch saw {seen:?})")?;
            self.foreground_taken = true;
            self.focus_taken |= seen.iter().any(|it| *it != Intrusion::Menu);
        }
        Ok(())
    }

    pub fn status(&self, control: &str, event: &str) -> Result<String> {
        self.form.next_status(control, event)
    }

    /// What the form has received since the last look at its log. A run of changes to one value counts as its last.
    pub fn events(&mut self) -> Result<Vec<Event>> {
        let mut events = self.form.log.take()?;
        events.reverse();
        events.dedup_by(|earlier, later| {
            later.is(&earlier.control, &earlier.event) && ["text", "value", "scroll"].contains(&&*later.event)
        });
        events.reverse();
        for event in &events {
            writeln!(self.transcript, "(the form received {:.200})", event.to_string())?;
        }
        Ok(events)
    }

    /// The form must have received exactly this.
    pub fn received(&mut self, wanted: &[&str]) -> Result<()> {
        self.received_besides(&["hover"], wanted)
    }

    /// The same, apart from these kinds of event, which a toolkit may raise on the way.
    pub fn received_besides(&mut self, incidental: &[&str], wanted: &[&str]) -> Result<()> {
        let events = self.events()?.into_iter().filter(|it| !incidental.contains(&&*it.event));
        let events: Vec<_> = events.map(|event| event.to_string()).collect();
        ensure!(events == wanted, "the form received {events:?}, and should have received {wanted:?}");
        Ok(())
    }

    /// What must hold after every task.
    pub fn conclude(&mut self) -> Result<()> {
        self.watch(false)?;
        wait_until("every window to be as it was", || Ok(!self.desk.has_changed_windows()?))?;

        for file in self.product.own_files()? {
            let content = fs::read(&file).unwrap_or_default();
            let content = String::from_utf8_lossy(&content).replace('\0', "");
            if let Some(marker) = [PASSWORD, TYPED, TITLE_MARKER].into_iter().find(|marker| content.contains(marker)) {
                bail!("{marker:?} was written to {}", file.display());
            }
        }
        Ok(())
    }
}

fn batch(steps: Value) -> Vec<Value> {
    match steps {
        Value::Array(steps) => steps,
        step => vec![step],
    }
}

pub fn require(reply: &Reply, wanted: &[Outcome]) -> Result<()> {
    use Outcome::{Changed, Failed, Refused, Unknown, Verified};
    let outcomes = reply.outcomes();
    let first_surprise = reply.steps().zip(wanted).find(|((outcome, _), wanted)| outcome != *wanted);
    if let Some(((outcome @ (Refused | Unknown), line), Verified | Changed)) = first_surprise {
        return Err(Declined(outcome, line.to_owned()).into());
    }
    ensure!(outcomes == wanted, "the outcomes are {outcomes:?}, and should be {wanted:?}");
    let stopped = outcomes.iter().any(|outcome| matches!(outcome, Refused | Failed));
    ensure!(reply.is_error || !stopped, "a step was refused or failed, and isError is not set");
    ensure!(
        !reply.is_error || outcomes.iter().any(|outcome| *outcome != Verified),
        "every step is ✓, and isError is set"
    );
    Ok(())
}
