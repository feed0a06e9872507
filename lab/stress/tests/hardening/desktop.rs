//! The display or the accessibility bus goes away and comes back. Both are the test's own, not the lab's.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use quiethand_conformance::{Form, Process};
use quiethand_stress::*;

cases! {
    display_goes_and_returns["--fields", "1"]: gtk3;
    accessibility_bus_goes_and_returns["--fields", "1"]: gtk3;
}

/// Starts a server that prints a line once it is ready.
fn start(program: &str, arguments: &[&str], variables: &[(&str, String)]) -> Result<Process> {
    let mut command = Command::new(program);
    command.args(arguments).envs(variables.iter().cloned()).stdin(Stdio::null()).stderr(Stdio::null());
    let mut server = Process(command.stdout(Stdio::piped()).spawn()?);
    let said = BufReader::new(server.0.stdout.as_mut().context("no pipe")?).read_line(&mut String::new())?;
    ensure!(said > 0, "{program} did not start");
    Ok(server)
}

fn start_display(name: &str) -> Result<Process> {
    start(
        "Xvfb",
        &[name, "-displayfd", "1", "-nopn", "-noreset", "-nolisten", "tcp", "-screen", "0", "1280x800x24"],
        &[],
    )
}

/// A display with an accessibility bus, and no session bus through which the lab's could be found.
struct Desktop {
    variables: [(&'static str, String); 3],
    display: Option<Process>,
    bus: Option<Process>,
}

impl Desktop {
    /// Points the run's server at it.
    fn start(run: &mut Run) -> Result<Self> {
        // Labs that run at once share the displays' abstract sockets, and each has a number of its own.
        let number: u32 = std::env::var("DISPLAY")?.trim_start_matches(':').parse()?;
        let socket = |name| format!("unix:path={}", Path::display(&run.product.home().join(name)));
        let variables = [
            ("DISPLAY", format!(":{}", number + 1_000)),
            ("AT_SPI_BUS_ADDRESS", socket("accessibility")),
            ("DBUS_SESSION_BUS_ADDRESS", socket("none")),
        ];
        run.product.environment.extend(variables.clone());
        let mut desktop = Self { variables, display: None, bus: None };
        desktop.complete(run)?;
        run.restart(&[])?;
        Ok(desktop)
    }

    /// Starts what is missing, and a new form.
    fn complete(&mut self, run: &mut Run) -> Result<()> {
        let [(_, display), (_, bus), _] = &self.variables;
        if self.display.is_none() {
            self.display = Some(start_display(display)?);
        }
        if self.bus.is_none() {
            let settings = "--config-file=/usr/share/defaults/at-spi2/accessibility.conf";
            let arguments = [settings, "--nofork", "--print-address", &format!("--address={bus}")];
            self.bus = Some(start("dbus-daemon", &arguments, &self.variables)?);
        }
        let form = Form::planned()?;
        let mut line = vec!["env".to_owned()];
        line.extend(self.variables.iter().map(|(name, value)| format!("{name}={value}")));
        line.extend(run.fixture.command_line(&form, &[]));
        run.form = run.fixture.start_by(&line, form)?;
        run.window = run.form.title.clone();
        Ok(())
    }
}

fn works(run: &mut Run) -> Result<()> {
    wait_until("the form's tree", || Ok(run.call("look", json!({ "show": "elements" }))?.text.contains("Alpha")))?;
    run.verify(click(run, "Alpha")?)?;
    run.received(&["Alpha click"])
}

fn display_goes_and_returns(run: &mut Run) -> Result<()> {
    let mut desktop = Desktop::start(run)?;
    works(run)?;
    let pending = begin_waiting_in_vain(run, 1)?;
    (desktop.display, desktop.bus) = (None, None);
    require(&finish(run, pending)?, &[Unknown])?;
    ensure!(run.call("windows", json!({}))?.mentions(&["display"])?.is_error, "windows were listed");
    desktop.complete(run)?;
    works(run)
}

fn accessibility_bus_goes_and_returns(run: &mut Run) -> Result<()> {
    let mut desktop = Desktop::start(run)?;
    works(run)?;
    let number = run.listing()?.number_of(r#"button "Count""#)?;
    let pending = begin_waiting_in_vain(run, 1)?;
    desktop.bus = None;
    require(&finish(run, pending)?, &[Unknown])?;
    run.listing()?.mentions(&["no accessibility bus"])?;
    let gone = run.act(json!({ "do": "wait", "target": "Count", "gone": true, "timeout": 0.2 }))?.outcomes();
    ensure!(!matches!(gone[..], [Verified | Already]), "a button is gone because the bus is");
    desktop.complete(run)?;
    // The new bus gives the old names to the new form.
    require(&run.act(json!({ "do": "click", "target": number }))?, &[Refused])?;
    works(run)
}
