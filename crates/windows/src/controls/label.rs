//! Static text, links, and the windows that are no standard control.

use quiethand_model::{Action, Element, NamedKey, Result, Role};
use windows::Win32::System::SystemServices::*;
use windows::Win32::UI::Controls::{LWS_IGNORERETURN, LWS_NOPREFIX};
use windows::Win32::UI::WindowsAndMessaging::{GW_CHILD, WS_CAPTION};

use super::{Control, Family, Route};
use crate::{caption, keys};

pub struct Label;

impl Family for Label {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        element.role = match STATIC_STYLES(control.style & SS_TYPEMASK.0) {
            SS_ICON | SS_BITMAP | SS_ENHMETAFILE => Role::Image,
            SS_ETCHEDHORZ | SS_ETCHEDVERT => Role::Separator,
            _ => Role::Text,
        };
        // A picture's text is the name of its resource.
        match element.role {
            Role::Text if control.has_style(SS_NOPREFIX.0) => element.name = control.caption()?.replace('\r', ""),
            Role::Text => caption::apply(element, &control.caption()?),
            _ => {}
        }
        Ok(())
    }
}

pub struct Link;

impl Family for Link {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        let (text, links) = without_anchors(&control.caption()?);
        element.role = if links == 0 { Role::Text } else { Role::Link };
        if control.has_style(LWS_NOPREFIX) {
            element.name = text
        } else {
            caption::apply(element, &text)
        }
        Ok(())
    }

    /// The centre of the control may lie on its plain text.
    fn act(&self, control: &Control, action: &Action) -> Route {
        // With this style, Enter would go to the dialog's default button.
        if *action != Action::Click
            || control.has_style(LWS_IGNORERETURN)
            || without_anchors(&control.caption()?).1 != 1
        {
            return Ok(None);
        }
        keys::press_in(control.hwnd, NamedKey::Enter.into(), control.deadline).map(Some)
    }
}

/// The text without its `<a …>` and `</a>` tags, and how many links they made.
fn without_anchors(markup: &str) -> (String, usize) {
    let mut pieces = markup.split('<');
    let (mut text, mut links) = (pieces.next().unwrap_or_default().to_owned(), 0);
    for piece in pieces {
        let tag = piece.split_once('>').map(|(tag, rest)| (tag.split(' ').next().unwrap_or(tag), rest));
        match tag {
            Some((name @ ("a" | "A" | "/a" | "/A"), rest)) => {
                links += usize::from(name.len() == 1);
                text.push_str(rest);
            }
            _ => text.extend(["<", piece]),
        }
    }
    (text, links)
}

pub struct Other;

impl Family for Other {
    fn describe(&self, control: &Control, element: &mut Element) -> Result<()> {
        let hwnd = control.hwnd;
        element.role = match hwnd.related(GW_CHILD) {
            // A document window inside its frame.
            Some(_) if hwnd.has_style(WS_CAPTION.0) => Role::Group,
            Some(_) => Role::Pane,
            None => Role::Canvas,
        };
        // Asking for its text could give away what a password field of its own making holds.
        caption::apply(element, &hwnd.title());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_anchors_leave_a_link_text() {
        let markup = r#"If a < b, see <A HREF="x">help</A> or <a>this</a> <b>"#;
        assert_eq!(without_anchors(markup), ("If a < b, see help or this <b>".into(), 2));
    }
}
