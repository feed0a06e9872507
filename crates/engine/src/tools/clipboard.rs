//! The `clipboard` tool.

use quiethand_table::Reply;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::act::record::single_report;
use crate::act::report::Outcome;
use crate::read::page::Page;
use crate::refusal::Result;
use crate::text::{quote, quote_whole, with_unix_line_ends};
use crate::turn::Turn;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Clipboard {
    text: Option<String>,
}

pub fn clipboard(turn: &Turn, Clipboard { text }: Clipboard) -> Result<Reply> {
    let Some(text) = text else {
        return turn.clipboard_text().map(clipboard_reply);
    };
    let set = || {
        turn.admit_clipboard()?;
        turn.may_act()?;
        turn.system().set_clipboard(&text, turn.deadline())?;
        Ok(match turn.system().clipboard(turn.deadline()) {
            Ok(Some(now)) if with_unix_line_ends(&now) == with_unix_line_ends(&text) => {
                Outcome::Verified.because(format!("it holds {}", quote(&now)))
            }
            Ok(None) if text.is_empty() => Outcome::Verified.because("it is empty"),
            Ok(_) => Outcome::Failed.because("another program has replaced the text"),
            Err(error) => Outcome::Unknown.because(format!("set, but not read back: {error}")),
        })
    };
    let (page, status) = single_report(turn, "clipboard", |_| set());
    Ok(Reply { status, ..page.into_reply() })
}

fn clipboard_reply(text: Option<String>) -> Reply {
    let mut page = Page::default();
    match &text {
        None => page.line("the clipboard holds no text"),
        Some(text) if page.try_line(&quote_whole(text)) => {}
        Some(text) => {
            // Escapes make a character up to six times as long.
            let start = &text[..text.floor_char_boundary(page.room() / 6)];
            page.line(&quote_whole(start));
            page.note(&format!(
                "the first {} of {} characters; a `paste` step takes them all",
                start.chars().count(),
                text.chars().count()
            ));
        }
    }
    page.set("text", text);
    page.into_reply()
}
