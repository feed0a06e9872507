//! Scrolling a container, and bringing an element into view.

use quiethand_model::{Action, Direction, Rect, Result, Role, States};
use windows::Win32::UI::Accessibility::*;

use super::actions::{Actor, Effect, Route, first};
use super::facts::Facts;
use super::meaning;
use crate::pointer;
use crate::quirks::{self, Mouse};
use crate::scroll::LINES_PER_NOTCH;

/// Three lines of text.
const PIXELS_PER_NOTCH: f64 = 54.0;

/// Each round of the wheel is measured, and the next makes up for what it missed.
const MOST_ROUNDS: usize = 40;
const MOST_NOTCHES: i32 = 1_000;

/// The position after moving by some pixels, given the percentage of the content that is in view.
fn moved(percent: f64, view_percent: f64, view_pixels: i32, pixels: f64) -> f64 {
    let hidden_pixels = f64::from(view_pixels) * (100.0 / view_percent - 1.0);
    let moved = percent + 100.0 * pixels / hidden_pixels;
    if moved.is_nan() { percent } else { moved.clamp(0.0, 100.0) }
}

/// Signed notches that bring a row's middle to the view's.
fn notches_to(row: Rect, view: Rect) -> i32 {
    let rows = (row.center().y - view.center().y) / row.height.max(1);
    (rows / LINES_PER_NOTCH as i32).clamp(-MOST_NOTCHES, MOST_NOTCHES)
}

impl Actor<'_> {
    pub fn scroll(&self, direction: Direction, notches: u32) -> Route {
        // The wheel would change their value.
        let takes_wheel =
            !matches!(self.role(), Role::ComboBox | Role::Slider | Role::Spinner | Role::Tab | Role::TabList);
        let wheel = || if takes_wheel { self.mouse(self.request.action) } else { Ok(None) };
        // Chromium sends the wheel to whichever window is really under the point.
        if self.request.point.is_some() && self.toolkit.name != quirks::CHROMIUM {
            first!(wheel(), self.scroll_by_percent(direction, notches))
        } else {
            first!(self.scroll_by_percent(direction, notches), wheel())
        }
    }

    /// In one call, since XAML animates small steps and loses those that come too fast.
    fn scroll_by_percent(&self, direction: Direction, notches: u32) -> Route {
        let vertical = matches!(direction, Direction::Up | Direction::Down);
        let position = move |facts: &Facts| {
            facts.scroll.map(|(across, down)| if vertical { down } else { across }).filter(|&at| at >= 0.0)
        };
        let Some(scroller) = self.around(move |facts| position(facts).is_some())? else { return Ok(None) };
        let (bounds, now) =
            (scroller.target.facts.bounds.unwrap_or_default(), position(&scroller.target.facts).unwrap_or_default());
        let (size, length) = if vertical {
            (UIA_ScrollVerticalViewSizePropertyId, bounds.height)
        } else {
            (UIA_ScrollHorizontalViewSizePropertyId, bounds.width)
        };
        let sign = if matches!(direction, Direction::Up | Direction::Left) { -1.0 } else { 1.0 };
        let in_view = scroller.ask(move |node| Ok(node.live(size)?.real()))?;
        let wanted = moved(now, in_view, length, sign * f64::from(notches) * PIXELS_PER_NOTCH);
        // Chromium takes "no scroll" for a position.
        let kept = scroller.target.facts.scroll.filter(|_| self.toolkit.name == quirks::CHROMIUM);
        let (across, down) = kept.unwrap_or((UIA_ScrollPatternNoScroll, UIA_ScrollPatternNoScroll));
        let (across, down) = if vertical { (across, wanted) } else { (wanted, down) };
        // SAFETY: a plain call on a live interface.
        scroller.call("Scroll", Effect::Queued, move |scroll: &IUIAutomationScrollPattern| unsafe {
            scroll.SetScrollPercent(across, down)
        })
    }

    pub fn reveal(&self) -> Route {
        let realized = self.realize()?;
        first!(self.scroll_into_view(), Result::Ok(realized), self.wheel_into_view())
    }

    fn wheel_into_view(&self) -> Route {
        let is_view = |facts: &Facts| matches!(meaning::role(facts, 1.0), Some(Role::List | Role::Table | Role::Tree));
        let view = self.around(is_view)?.and_then(|view| view.target.facts.bounds);
        let Some(view) = view.filter(|_| self.toolkit.mouse == Mouse::Posted) else { return Ok(None) };
        let (mut delivery, mut before) = (None, None);
        for _ in 0..MOST_ROUNDS {
            let Ok(now) = self.again() else { break };
            let Some(row) = now.target.facts.bounds.filter(|&row| now.is(States::OFFSCREEN) && before != Some(row))
            else {
                break;
            };
            let notches = notches_to(row, view);
            let wheel = Action::Scroll(
                if row.y < view.y { Direction::Up } else { Direction::Down },
                notches.unsigned_abs().max(1),
            );
            let to = self.receiver(view.center());
            delivery = Some(pointer::deliver(to, view.center(), &wheel, self.request.deadline)?);
            to.let_run(3);
            before = Some(row);
        }
        Ok(delivery)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_is_a_share_of_what_is_out_of_view_and_stops_at_the_ends() {
        assert_eq!(moved(10.0, 20.0, 100, 40.0), 20.0);
        assert_eq!(moved(10.0, 20.0, 100, -400.0), 0.0);
        assert_eq!(moved(10.0, 100.0, 100, 54.0), 100.0);
        assert_eq!(moved(10.0, 0.0, 0, 54.0), 10.0);
    }
}
