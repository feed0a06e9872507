//! The Win32 fixture as the cover. It watches from inside Windows and logs what it sees.

use std::collections::HashMap;

use anyhow::Result;

use super::{Disturbance, Intrusion};
use crate::{Form, fixtures};

pub struct WindowsCover {
    form: Form,
    /// The last value of each thing that it watches.
    now: HashMap<String, String>,
    cursor_at_start: Option<String>,
}

impl WindowsCover {
    pub fn start() -> Result<Self> {
        Ok(Self { form: fixtures::WIN32.start(&["--cover"])?, now: HashMap::new(), cursor_at_start: None })
    }

    pub fn title(&self) -> &str {
        &self.form.title
    }

    pub fn has_ended(&mut self) -> bool {
        self.form.process.as_mut().is_some_and(|process| process.has_ended().unwrap_or(false))
    }

    pub fn bring_forward(&mut self) -> Result<()> {
        self.cursor_at_start = None;
        self.form.log.command("front")
    }

    pub fn has_changed_windows(&self) -> Result<bool> {
        self.form.log.command("count")?;
        Ok(self.form.log.all()?.iter().rfind(|it| it.is("cover", "changed")).is_some_and(|it| it.value != "0"))
    }

    pub fn disturbance(&mut self) -> Result<Disturbance> {
        let mut disturbance = Disturbance::default();
        for event in self.form.log.take()? {
            disturbance.seen.extend(match (event.event.as_str(), event.value.as_str()) {
                ("foreground", "false") => Some(Intrusion::Focus),
                ("top", "false") => Some(Intrusion::Stacking),
                ("menu", _) => Some(Intrusion::Menu),
                ("cursor", _) => Some(Intrusion::Cursor),
                ("clipboard", _) => Some(Intrusion::Clipboard),
                ("input", _) => Some(Intrusion::Input),
                _ => None,
            });
            self.now.insert(event.event, event.value);
        }
        let cursor = self.cursor_at_start.get_or_insert_with(|| self.now["cursor"].clone());
        let wanted = [
            ("foreground", "true", Intrusion::Focus),
            ("top", "true", Intrusion::Stacking),
            ("cursor", cursor, Intrusion::Cursor),
        ];
        disturbance
            .lasting
            .extend(wanted.into_iter().filter(|(what, value, _)| self.now[*what] != *value).map(|(.., it)| it));
        Ok(disturbance)
    }
}
