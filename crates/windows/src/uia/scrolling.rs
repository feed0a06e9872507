//! Scrolling a container.

use quiethand_model::{Direction, Role};
use windows::Win32::UI::Accessibility::*;

use super::actions::{Actor, Effect, Route, first};
use super::facts::Facts;
use crate::{quirks, scroll};

/// Three lines of text.
const PIXELS_PER_NOTCH: f64 = 54.0;

/// The position after moving by some pixels, given the percentage of the content that is in view.
fn moved(percent: f64, view_percent: f64, view_pixels: i32, pixels: f64) -> f64 {
    let hidden_pixels = f64::from(view_pixels) * (100.0 / view_percent - 1.0);
    let moved = percent + 100.0 * pixels / hidden_pixels;
    if moved.is_nan() { percent } else { moved.clamp(0.0, 100.0) }
}

impl Actor<'_> {
    pub fn scroll(&self, direction: Direction, notches: u32) -> Route {
        // The wheel would change their value.
        let takes_wheel =
            !matches!(self.role(), Role::ComboBox | Role::Slider | Role::Spinner | Role::Tab | Role::TabList);
        let wheel = || if takes_wheel { self.mouse(self.request.action) } else { Ok(None) };
        let by_percent = || self.scroll_by_percent(direction, f64::from(notches) * PIXELS_PER_NOTCH);
        // Chromium sends the wheel to whichever window is really under the point.
        if self.request.point.is_some() && self.toolkit.name != quirks::CHROMIUM {
            first!(wheel(), by_percent())
        } else {
            first!(by_percent(), wheel())
        }
    }

    /// In one call, since XAML animates small steps and loses those that come too fast.
    pub fn scroll_by_percent(&self, direction: Direction, pixels: f64) -> Route {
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
        let goes_back = matches!(scroll::in_reading_order(self.host, direction), Direction::Up | Direction::Left);
        let sign = if goes_back { -1.0 } else { 1.0 };
        let in_view = scroller.ask(move |node| Ok(node.live(size)?.real()))?;
        let wanted = moved(now, in_view, length, sign * pixels);
        // Chromium takes "no scroll" for a position.
        let kept = scroller.target.facts.scroll.filter(|_| self.toolkit.name == quirks::CHROMIUM);
        let (across, down) = kept.unwrap_or((UIA_ScrollPatternNoScroll, UIA_ScrollPatternNoScroll));
        let (across, down) = if vertical { (across, wanted) } else { (wanted, down) };
        // SAFETY: a plain call on a live interface.
        scroller.call("Scroll", Effect::Queued, move |scroll: &IUIAutomationScrollPattern| unsafe {
            scroll.SetScrollPercent(across, down)
        })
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
