//! Keeps text from the agent from running as script, by an address or in the DevTools console.

use quiethand_model::{Action, Chord, Element, ErrorKind, Key, Modifiers, NamedKey, Request, Result, Role, States};

use crate::around::Around;

/// Each runs what follows it, or wraps an address that can.
const SCHEMES: [&str; 5] = ["javascript", "data", "view-source", "devtools", "chrome-devtools"];
const CONSOLE_TITLES: [&str; 2] = ["DevTools", "Developer Tools"];

/// As a browser reads it, which passes over leading blanks, tabs and line breaks.
fn scheme_of(address: &str) -> Option<&'static str> {
    let (scheme, _) = address.split_once(':')?;
    let scheme = scheme.trim_start_matches(|it: char| it.is_whitespace() || it.is_control());
    let scheme = scheme.replace(['\t', '\n', '\r'], "");
    SCHEMES.into_iter().find(|known| known.eq_ignore_ascii_case(&scheme))
}

pub fn refuse_address(address: &str) -> Result<()> {
    scheme_of(address).map_or(Ok(()), |scheme| {
        Err(ErrorKind::Denied.because(format!(
            "a {scheme}: address can run script, which no tool does; use the page's own controls, or another address"
        )))
    })
}

/// An argument of a launch, which may be an address or a flag that takes one.
pub fn refuse_argument(argument: &str) -> Result<()> {
    let value = argument.strip_prefix('-').and_then(|flag| flag.split_once('='));
    refuse_address(value.map_or(argument, |(_, value)| value))
}

fn is_console(title: &str) -> bool {
    let is_named =
        |name: &&str| title.strip_prefix(*name).is_some_and(|rest| rest.is_empty() || rest.starts_with(" - "));
    CONSOLE_TITLES.iter().any(is_named)
}

/// What the field may hold after the action. Typed text may follow the old or replace a part of it.
fn texts_after(action: &Action, field: Option<&Element>) -> Vec<String> {
    let old = field.and_then(|field| field.value.as_deref()).unwrap_or_default();
    match action {
        Action::SetValue(text) => vec![text.clone()],
        Action::Insert(text, _) => vec![text.clone(), format!("{old}{text}")],
        _ => Vec::new(),
    }
}

/// A page can make a bookmark or a link of what its field is given. A title such as "JavaScript: a guide" passes.
pub fn vet_in_page(Request { action, element, .. }: Request) -> Result<()> {
    let is_code = |text: &&String| scheme_of(text) == Some("javascript") && text.contains(['(', '=', '`', '%']);
    let field = element.filter(|field| field.role != Role::Document);
    let texts = field.map(|field| texts_after(action, Some(field))).unwrap_or_default();
    texts.iter().filter(is_code).try_for_each(|text| refuse_address(text))
}

/// For input that goes by the platform, which may reach the browser itself.
pub fn vet(request: Request, around: &Around) -> Result<()> {
    let Request { window, action, element, .. } = request;
    let documents = around.outside_pages().filter(|element| element.role == Role::Document);
    let shows_console = documents.map(|page| &page.name).chain([&window.title]).any(|title| is_console(title));
    let types = matches!(action, Action::Insert(..) | Action::SetValue(_) | Action::Key(_));
    if (types && shows_console) || matches!(action, Action::Key(chord) if opens_console(*chord)) {
        return Err(ErrorKind::Denied
            .because("the DevTools console runs script, which no tool does; use the page's own controls"));
    }
    // An address can also be put together key by key. It may then be replaced, but not followed.
    let mends = matches!(action, Action::SetValue(_)) || *action == Action::Key(NamedKey::Escape.into());
    let is_in_use = |field: &&Element| field.is(States::FOCUSED) || element.is_some_and(|aim| aim.key == field.key);
    let fields = around.outside_pages().filter(|field| !mends && matches!(field.role, Role::Edit | Role::ComboBox));
    fields.filter(is_in_use).filter_map(|field| field.value.as_deref()).try_for_each(refuse_address)?;
    if element.is_some_and(|element| !around.outside_pages().any(|own| own.key == element.key)) {
        return vet_in_page(request);
    }
    let texts = texts_after(action, element);
    texts.iter().flat_map(|text| text.lines().chain([text.as_str()])).try_for_each(refuse_address)
}

fn opens_console(Chord { modifiers, key }: Chord) -> bool {
    (modifiers.is_empty() && key == Key::Function(12))
        || (modifiers == Modifiers::CTRL | Modifiers::SHIFT && matches!(key, Key::Char('i' | 'j')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_judged_as_a_browser_reads_it() {
        for argument in [" \u{1}JavaScript:go()", "java\nscr\tipt:go()", "--app=data:text/html,a", "view-source:a"] {
            assert!(refuse_argument(argument).is_err(), "{argument:?}");
        }
        for argument in ["https://example.org/?q=javascript:a", "javascript", "--user-data-dir=C:\\data"] {
            assert_eq!(refuse_argument(argument), Ok(()));
        }
    }

    #[test]
    fn a_page_about_the_console_is_not_the_console() {
        let titles = ["DevTools", "DevTools - example.org/", "Developer Tools - file:///a", "DevTools tips - Chromium"];
        assert_eq!(titles.map(is_console), [true, true, true, false]);
    }
}
