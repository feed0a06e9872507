//! Text and numbers into fields.

use std::ops::Range;

use quiethand_model::{Action, Delivery, ErrorKind, Insertion, NamedKey, Result, Role, States};
use windows::Win32::Foundation::SysAllocStringLen;
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::WM_KILLFOCUS;
use windows::core::HSTRING;

use super::actions::{Actor, Effect, Route, first};
use super::client::Node;
use super::input::TURNS;
use super::menus;
use super::text::{Span, Text};
use super::tree::{field_of, spinner_edit};
use crate::controls::Control;
use crate::handle::post_all;
use crate::quirks;
use crate::{error, keys, shield};

/// In bytes. A longer line is set at once.
const LONGEST_TYPED: usize = 1_000;

impl Actor<'_> {
    fn refuse_closed_field(&self) -> Result<()> {
        match () {
            () if self.is(States::PASSWORD) => Err(ErrorKind::Denied.because("it is a password field")),
            () if self.is(States::READ_ONLY) => Err(ErrorKind::Denied.because("the field is read-only")),
            () => Ok(()),
        }
    }

    pub fn set_value(&self, text: &str) -> Route {
        self.refuse_closed_field()?;
        first!(
            self.set_number(text),
            self.set_spinner(text),
            self.set_in_qt(text),
            self.set_cell(text),
            self.replace(text),
            self.type_over(text, Text::whole),
            self.set_legacy(text)
        )
    }

    pub fn insert(&self, text: &str, place: Insertion) -> Route {
        self.refuse_closed_field()?;
        let span = if place == Insertion::AtEnd { Text::end } else { Text::selected };
        if self.toolkit.name == quirks::QT && text.chars().any(|character| character.len_utf16() > 1) {
            return match self.role() {
                Role::Document if self.may_hold_formatting()? => {
                    Err(error::unsupported("typing emoji into a Qt rich editor, which drops them; use set"))
                }
                _ => self.splice(text, place),
            };
        }
        // Setting the whole value would cost a rich editor its formatting.
        let may_be_rich = self.toolkit.prefers_messages || self.target.facts.control_type == UIA_DocumentControlTypeId;
        if may_be_rich {
            self.type_over(text, span)
        } else {
            first!(self.splice(text, place), self.type_over(text, span))
        }
    }

    fn may_hold_formatting(&self) -> Result<bool> {
        let is_plain = || self.ask(|node| Ok(node.class_name()? == "QPlainTextEdit"));
        Ok(self.target.facts.text.as_ref().is_none_or(|text| !text.is_empty()) && !is_plain()?)
    }

    fn set_number(&self, text: &str) -> Route {
        if self.target.facts.number.is_none() {
            return Ok(None);
        }
        // A field without limits fails when it is asked for them, or gives two that make no range.
        let limit = |id| self.ask(move |node| Ok(node.live(id)?.real())).unwrap_or(f64::NAN);
        let (least, most) = (limit(UIA_RangeValueMinimumPropertyId), limit(UIA_RangeValueMaximumPropertyId));
        let fits = |number: &f64| number.is_finite() && (least >= most || !(*number < least || *number > most));
        let number = text.trim().parse().ok().filter(fits);
        let number =
            number.ok_or_else(|| ErrorKind::Denied.because(format!("it takes a number from {least} to {most}")))?;
        // SAFETY: a plain call on a live interface.
        self.call("RangeValue", Effect::Settled, move |range: &IUIAutomationRangeValuePattern| unsafe {
            range.SetValue(number)
        })
    }

    /// A WinForms spinner takes its edit's text as a number only when that loses the focus.
    fn set_spinner(&self, text: &str) -> Route {
        let request = self.request;
        let Some(edit) = spinner_edit(&self.target.facts, request.deadline) else { return Ok(None) };
        let control = Control::new(edit, request.window, request.deadline)?;
        let delivery = control.kind.family().act(&control, &Action::SetValue(text.to_owned()))?;
        Ok(delivery.map(|delivery| match delivery {
            Delivery::Handled(technique) => post_all(technique, [edit.message(WM_KILLFOCUS, 0, 0)])
                .unwrap_or_else(|error| Delivery::MaybeSent(technique, error)),
            other => other,
        }))
    }

    /// Qt's Value does nothing on a combo box, and in a line raises neither `textEdited` nor `editingFinished`.
    fn set_in_qt(&self, text: &str) -> Route {
        let is_typable = text.len() <= LONGEST_TYPED && text.chars().all(|it| it.len_utf16() == 1 && !it.is_control());
        match self.role() {
            _ if self.toolkit.name != quirks::QT => Ok(None),
            // Typing would be completed to an option.
            Role::ComboBox => self.related(field_of)?.map_or(Ok(None), |field| field.replace(text)),
            Role::Spinner => self.set_date(text),
            Role::Edit if is_typable => {
                if !self.is(States::FOCUSED) {
                    crate::focus::may_move_in(self.host)?;
                }
                let had_popups = !menus::popups(self.host).is_empty();
                let delivery = self.type_over(text, Text::whole)?;
                // A completion inside the line is still selected.
                let is_completed = |now: Self| {
                    now.target.facts.text.is_some_and(|now| now.len() > text.len() && now.starts_with(text))
                };
                if matches!(delivery, Some(Delivery::Sent(_)))
                    && self.again().is_ok_and(is_completed)
                    && !text.is_empty()
                {
                    self.key(NamedKey::Delete.into())?;
                }
                // A list of completions would take the next click.
                if !had_popups {
                    menus::dismiss(self.host, self.request.deadline);
                }
                Ok(delivery)
            }
            _ => Ok(None),
        }
    }

    /// A Qt date or time takes keys only for one part at a time.
    fn set_date(&self, text: &str) -> Route {
        let shown = self.target.facts.text.as_deref().unwrap_or_default();
        if parts(text).len() != parts(shown).len() {
            return Err(ErrorKind::Denied.because(format!("give it in the form that the field shows, {shown:?}")));
        }
        let mut delivery = None;
        for (index, part) in parts(text).into_iter().enumerate() {
            let stretch =
                move |date: &Text| date.span(parts(&date.start(LONGEST_TYPED)?).get(index).ok_or_else(error::gone)?);
            let part: String = text.chars().take(part.end).skip(part.start).collect();
            delivery = self.type_over(&part, stretch)?;
            if !matches!(delivery, Some(Delivery::Sent(_))) || !self.host.let_run(TURNS) {
                break;
            }
        }
        Ok(delivery)
    }

    /// A WPF grid keeps a cell's new value from its application until the row is committed, which is the row's Invoke.
    fn set_cell(&self, text: &str) -> Route {
        if (self.toolkit.name, self.role()) != (quirks::WPF, Role::Cell) {
            return Ok(None);
        }
        let delivery = self.replace(text)?;
        let is_edited = matches!(delivery, Some(Delivery::Handled(_)))
            && self.again().is_ok_and(|now| now.target.facts.text != self.target.facts.text);
        // On any other row, Invoke starts an edit or opens it.
        let is_stock = |row: &Node| row.class_name().is_ok_and(|class| class == "DataGridRow");
        let row = if is_edited { self.related(move |cell| cell.parent().ok()?.filter(is_stock))? } else { None };
        first!(row.map_or(Ok(None), |row| row.invoke()), Result::Ok(delivery))
    }

    fn replace(&self, text: &str) -> Route {
        if self.toolkit.commits_on_leaving && self.role().holds_text() && self.target.facts.text.is_some() {
            if !self.is(States::FOCUSED) {
                crate::focus::may_move_in(self.host)?;
            }
            self.keyboard().ok();
        }
        let text: Vec<_> = text.encode_utf16().collect();
        // SAFETY: plain calls on a live interface.
        self.call("Value", Effect::Settled, move |value: &IUIAutomationValuePattern| unsafe {
            // An empty `BSTR` is otherwise a null pointer, which providers refuse.
            value.SetValue(&SysAllocStringLen(Some(&text)))
        })
    }

    fn set_legacy(&self, text: &str) -> Route {
        let text = HSTRING::from(text);
        // SAFETY: a plain call on a live interface.
        self.call("LegacyIAccessible", Effect::Queued, move |legacy: &IUIAutomationLegacyIAccessiblePattern| unsafe {
            legacy.SetValue(&text)
        })
    }

    fn splice(&self, text: &str, place: Insertion) -> Route {
        let Some(old) = &self.target.facts.text else { return Ok(None) };
        // Some providers cut the value short, and writing that back would lose the rest.
        let whole = self.ask(|node| Text::of(node)?.whole()?.length());
        if whole.is_ok_and(|length| length > old.chars().count()) {
            return Ok(None);
        }
        let range = match place {
            Insertion::AtEnd => usize::MAX..usize::MAX,
            Insertion::AtSelection => self.ask(|node| Text::of(node)?.selection())?,
        };
        // The text is added once, so no other route may follow this one.
        Ok(self.replace(&spliced(old, range, text))?.map(|delivery| match delivery {
            Delivery::Handled(technique) => Delivery::Sent(technique),
            other => other,
        }))
    }

    /// Types in place of a stretch of the text, which is found before the focus moves the caret.
    fn type_over(&self, text: &str, stretch: impl FnOnce(&Text) -> Result<Span> + Send + 'static) -> Route {
        // Enter would submit the form.
        if text.contains('\n') && self.role() != Role::Document {
            return Err(error::unsupported("a line break in a one-line field; type the text, then send the key enter"));
        }
        let span = match self.ask(move |node| stretch(&Text::of(node)?)) {
            Err(error) if error.kind == ErrorKind::Unsupported => return Ok(None),
            span => span?,
        };
        let Some(to) = self.keyboard()? else { return Ok(None) };
        // Typed over any other selection, the text would destroy what is there.
        let (is_queued, deadline) = (self.toolkit.answers_early, self.request.deadline);
        self.ask(move |node| {
            span.select()?;
            if is_queued { Text::of(node)?.await_selection(&span, deadline) } else { Ok(()) }
        })?;
        if text.is_empty() {
            return post_all("posted keys", keys::strokes(to, NamedKey::Delete)).map(Some);
        }
        let write = || keys::type_lines(to, text, deadline).map(Some);
        if (self.toolkit.name, self.role()) != (quirks::QT, Role::Edit) {
            return write();
        }
        // The line may have a list of completions.
        shield::expect_menu_during(self.request.window, || write().inspect(|_| _ = to.let_run(TURNS)))
    }

    pub fn select_text(&self, range: Range<usize>) -> Route {
        let span = self.ask(move |node| Text::of(node)?.span(&range))?;
        Ok(Some(self.commit("Text", Effect::Settled, move || span.select())))
    }
}

/// The runs of letters and digits, in characters.
fn parts(date: &str) -> Vec<Range<usize>> {
    let mut next = 0;
    let place = |part: &str| {
        let range = next..next + part.chars().count();
        next = range.end + 1;
        range
    };
    date.split(|character: char| !character.is_alphanumeric()).map(place).filter(|part| !part.is_empty()).collect()
}

/// `range` counts a line end as one character. New line ends follow those of the old text.
fn spliced(old: &str, range: Range<usize>, text: &str) -> String {
    let line_end = ["\r\n", "\r"].into_iter().find(|end| old.contains(end)).unwrap_or("\n");
    let old = old.replace(line_end, "\n");
    let (head, tail) = (old.chars().take(range.start), old.chars().skip(range.end));
    head.chain(text.chars()).chain(tail).collect::<String>().replace('\n', line_end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dates_parts_are_found_between_any_separators() {
        assert_eq!(parts("6. März 2024, 9:05"), [0..1, 3..7, 8..12, 14..15, 16..18]);
    }

    #[test]
    fn a_splice_counts_characters_and_keeps_the_line_ends() {
        assert_eq!(spliced("🥚\r\nab", 2..3, "x\ny"), "🥚\r\nx\r\nyb");
        assert_eq!(spliced("a\rb", usize::MAX..usize::MAX, "\n"), "a\rb\r");
    }
}
