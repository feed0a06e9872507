//! The tools that list what has happened: `notifications` and `logs`.

use std::time::{SystemTime, UNIX_EPOCH};

use quiethand_home::Entry;
use quiethand_table::Reply;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::act::report::Outcome;
use crate::read::page::Page;
use crate::refusal::Result;
use crate::text::{contains_any_case, quote, quote_unless_plain};
use crate::turn::Turn;

const USUAL_COUNT: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Notifications {
    limit: Option<usize>,
    app: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Logs {
    count: Option<usize>,
    errors_only: Option<bool>,
}

pub fn notifications(turn: &Turn, Notifications { limit, app }: Notifications) -> Result<Reply> {
    let mut page = Page::default();
    page.list("notifications");
    turn.engine.rules()?;
    let mut all = turn.system().notifications()?;
    all.retain(|it| app.as_ref().is_none_or(|app| contains_any_case(&it.app, app.trim())));
    let shown = turn.screen_notifications(all)?;
    for notification in shown.iter().take(limit.unwrap_or(USUAL_COUNT)) {
        let lines: Vec<_> = notification.lines.iter().map(|line| quote(line)).collect();
        if !page.try_line(&format!("{} {} {}", ago(notification.time), quote(&notification.app), lines.join(" "))) {
            page.note("older ones are left out; narrow with `app`");
            break;
        }
        page.push("notifications", json!(notification));
    }
    if shown.is_empty() {
        page.line("no notifications");
    }
    Ok(page.into_reply())
}

pub fn logs(turn: &Turn, Logs { count, errors_only }: Logs) -> Result<Reply> {
    let is_error = |entry: &Entry| {
        entry.error.is_some()
            || [Outcome::Unknown, Outcome::Failed].iter().any(|bad| entry.outcome == <&str>::from(bad))
    };
    let wanted = |entry: &Entry| (errors_only != Some(true) || is_error(entry)) && turn.allows_app(&entry.executable);
    let entries = turn.engine.config.home.journal().latest_where(count.unwrap_or(USUAL_COUNT), wanted)?;
    let mut page = Page::default();
    for Entry { time, executable, kind, techniques, outcome, error, ms, foreground, .. } in entries.iter().rev() {
        let mut words =
            vec![ago(*time), kind.clone(), quote_unless_plain(executable), outcome.clone(), format!("{ms} ms")];
        words.extend(error.clone());
        words.extend((!techniques.is_empty()).then(|| format!("by {}", techniques.join(", then "))));
        words.extend(foreground.then(|| "foreground taken".to_owned()));
        if !page.try_line(&words.join(" ")) {
            page.note("older ones are left out");
            break;
        }
    }
    if entries.is_empty() {
        page.line("nothing is logged");
    }
    page.set("entries", entries);
    Ok(page.into_reply())
}

fn ago(unix_seconds: u64) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    match now.saturating_sub(unix_seconds) {
        seconds @ ..120 => format!("{seconds} s ago:"),
        seconds @ ..7_200 => format!("{} min ago:", seconds / 60),
        seconds => format!("{} h ago:", seconds / 3_600),
    }
}
