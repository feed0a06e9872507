//! The demo's errand: write a shopping list in a real editor that another window covers, and save it.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use quiethand_conformance::{Desk, Platform, Process, Product, Server};
use serde_json::{Value, json};

const LIST: &str = "milk, eggs, bread\ncrème brûlée, φέτα, борщ 😋";
const FILE: &str = "shopping.txt";

pub struct Errand {
    pub product: Product,
    desk: Desk,
    _editor: Process,
    _turn: MutexGuard<'static, ()>,
}

impl Errand {
    /// Opens the editor as the person would, then their own window over it, and starts watching that. Errands
    /// take turns.
    pub fn new(platform: Platform) -> Result<Self> {
        static DESKTOP: Mutex<()> = Mutex::new(());
        let _turn = DESKTOP.lock().unwrap_or_else(PoisonError::into_inner);
        let (product, mut desk) = (Product::new(platform)?, Desk::new(platform)?);
        // By its full name, Wine runs Notepad in the process that we start and later end.
        let program = if platform == Platform::Windows { r"C:\Windows\System32\notepad.exe" } else { "mousepad" };
        let mut command = platform.command(program, product.home());
        let _editor = Process::spawn(command.stderr(Stdio::null()))?;
        desk.cover_over(editor(platform))?;
        Ok(Self { product, desk, _editor, _turn })
    }

    /// The arguments of `look`.
    pub fn look(&self) -> Value {
        json!({ "window": editor(self.product.platform) })
    }

    /// The arguments of the one `act` call.
    pub fn act(&self) -> Value {
        let platform = self.product.platform;
        let field = if platform == Platform::Windows { "File name" } else { "Name" };
        let title = format!("{FILE} - {}", editor(platform));
        let mut steps = vec![
            json!({ "do": "type", "target": "document:", "text": LIST }),
            json!({ "do": "menu", "path": "File > Save As", "expect": "Save As" }),
            json!({ "do": "set", "target": field, "text": platform.path(&self.file()) }),
        ];
        // Wine's Notepad would save in the ANSI code page.
        steps.extend(
            platform.is_wine().then(|| json!({ "do": "select", "target": "Encoding", "option": "Unicode (UTF-8)" })),
        );
        steps.push(json!({ "do": "click", "target": "button:Save", "expect": title }));
        json!({ "steps": steps, "then": "image" })
    }

    fn file(&self) -> PathBuf {
        self.product.home().join(FILE)
    }

    /// Requires a ✓ for each step, the right text in the file and an undisturbed person. Gives the file's text.
    pub fn judge(&mut self, report: &str) -> Result<String> {
        let verified = report.lines().filter(|line| line.starts_with('✓')).count();
        ensure!(Some(verified) == self.act()["steps"].as_array().map(Vec::len), "not every step is ✓:\n{report}");
        let saved = fs::read_to_string(self.file()).context("the editor saved no UTF-8 file")?;
        let saved = saved.trim_start_matches('\u{FEFF}');
        ensure!(saved.lines().eq(LIST.lines()), "the file holds {saved:?}");
        let disturbance = self.desk.disturbance()?;
        ensure!(disturbance.is_none(), "the person was disturbed: {disturbance:?}");
        Ok(saved.to_owned())
    }
}

/// Has a program for Linux, however it was installed, do the errand.
pub fn check_program(mut quiethand: Command) -> Result<()> {
    // The activity mark would count as a window above the person's.
    let mut server = Server::start(quiethand.env("QUIETHAND_INDICATOR", "0").arg("mcp"))?;
    let mut errand = Errand::new(Platform::Linux)?;
    server.call("look", errand.look())?;
    errand.judge(&server.call("act", errand.act())?.text).map(drop)
}

fn editor(platform: Platform) -> &'static str {
    match platform {
        Platform::Linux => "Mousepad",
        Platform::Windows => "Notepad",
    }
}
