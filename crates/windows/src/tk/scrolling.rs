//! Scrolling a Tk widget, and bringing its rows into view.

use quiethand_model::{Action, Delivery, Direction, Point, Rect, Request, Result, Role};
use windows::Win32::UI::WindowsAndMessaging::{SB_LINEDOWN, SB_LINEUP, SB_THUMBPOSITION, WM_HSCROLL, WM_VSCROLL};

use super::actions::{Actor, EXPANDER_INSET, MOST_ROUNDS};
use super::input::{MIDDLE, Mouse};
use super::rows::Rows;
use super::widget::{Family, Widget};
use crate::handle::{Hwnd, pack, send_all};
use crate::{error, pointer};

/// Tk scrolls by ten times the distance that the middle button drags.
const SCAN_GAIN: i64 = 10;
/// A mouse message holds 16 bits.
const LONGEST_DRAG: i64 = 30_000;
/// What Tk gives a classic scroll bar, whatever it scrolls.
const NATIVE_RANGE: f64 = 10_000.0;
const MOST_JUMPS: usize = 4;
const FEW_ROWS: i64 = 20;

/// A classic scroll bar is a control of Windows.
fn is_native(bar: Hwnd) -> bool {
    bar.class().eq_ignore_ascii_case("scrollbar")
}

impl Actor<'_> {
    pub fn reveal(&self) -> Result<Option<Delivery>> {
        let (mut delivery, mut share) = (None, None);
        for round in 0..MOST_ROUNDS {
            let measured = self.read(|widget| {
                let rows = Rows::of(widget);
                let index = rows.index_of(self.key.row?).filter(|index| !rows.shown.contains(index))?;
                Some((index as i64 - rows.shown.start.midpoint(rows.shown.end) as i64, rows.shown, rows.total as f64))
            })?;
            let Some((distance, shown, total)) = measured else { break };
            // A tree view is otherwise scrolled row by row, and drawn after each.
            let jumps = self.family == Family::Treeview && round < MOST_JUMPS && distance.abs() > FEW_ROWS;
            delivery = Some(match jumps.then(|| self.bar(true)).transpose()?.flatten() {
                Some(bar) => {
                    let next = share.unwrap_or(shown.start as f64 / total) + distance as f64 / total;
                    self.jump(bar, *share.insert(next.clamp(0.0, 1.0)))?
                }
                None => self.scroll(if distance < 0 { Direction::Up } else { Direction::Down }, distance.abs())?,
            });
        }
        Ok(delivery)
    }

    pub fn scroll(&self, direction: Direction, rows: i64) -> Result<Delivery> {
        let forward = matches!(direction, Direction::Down | Direction::Right);
        let vertical = matches!(direction, Direction::Up | Direction::Down);
        if !matches!(self.family, Family::Listbox | Family::Text) {
            return self.press_arrow(vertical, forward, rows);
        }
        let height =
            self.read(|widget| if widget.family == Family::Listbox { Rows::of(widget).height() } else { 16 })?;
        let pixels = (rows * i64::from(height) / SCAN_GAIN + 1).min(LONGEST_DRAG) as i32 * if forward { -1 } else { 1 };
        let from = self.area().center();
        let to = if vertical { Point { y: from.y + pixels, ..from } } else { Point { x: from.x + pixels, ..from } };
        self.mouse.hold(MIDDLE, from, || self.mouse.move_to(to).map(|()| to))
    }

    /// Tk sends the wheel to whichever window is really under the point.
    fn wheel(&self) -> Result<Delivery> {
        let Request { window, point, .. } = self.request;
        let (hwnd, at) =
            (self.mouse.hwnd, point.map_or(self.area().center(), |point| pointer::on_screen(window.bounds, point)));
        if Hwnd::at(at) != Some(hwnd.root())
            || !matches!(self.request.action, Action::Scroll(..))
            || self.element.role != Role::Canvas
        {
            return Err(error::unsupported("the wheel in a covered Tk widget that has no scroll bar"));
        }
        pointer::deliver(hwnd, at, self.request.action, self.request.deadline)
    }

    /// The scroll bar beside the widget.
    fn bar(&self, vertical: bool) -> Result<Option<Hwnd>> {
        let area = self.area();
        let borders = |bar: &Hwnd| match (bar.rect(), vertical) {
            (bar, true) => (bar.x - area.right()).abs() <= EXPANDER_INSET && bar.height > bar.width,
            (bar, false) => (bar.y - area.bottom()).abs() <= EXPANDER_INSET && bar.width > bar.height,
        };
        self.read(|widget| {
            widget.parent().children().filter(|it| it.role == Role::ScrollBar).map(Widget::hwnd).find(borders)
        })
    }

    /// Puts the thumb at this share of its way.
    fn jump(&self, bar: Hwnd, share: f64) -> Result<Delivery> {
        if is_native(bar) {
            return Ok(self.tell_bar(bar, WM_VSCROLL, pack(SB_THUMBPOSITION.0, (share * NATIVE_RANGE) as i32), 1));
        }
        let Rect { y, width, height, .. } = bar.rect();
        let trough = f64::from(height - 2 * width - 2);
        let at = Point { y: y + width + 1 + (share * trough) as i32, ..bar.rect().center() };
        Mouse { hwnd: bar, ..self.mouse }.hold(MIDDLE, at, || Ok(at))
    }

    /// Sent, so that the view has stopped when it is next measured.
    fn tell_bar(&self, bar: Hwnd, message: u32, code: usize, times: i64) -> Delivery {
        let step = bar.parent().unwrap_or(bar).message(message, code, bar.bits());
        send_all("scroll bar messages", std::iter::repeat_n(step, times as usize), self.request.deadline)
    }

    fn press_arrow(&self, vertical: bool, forward: bool, times: i64) -> Result<Delivery> {
        let Some(bar) = self.bar(vertical)? else { return self.wheel() };
        if is_native(bar) {
            let (message, line) =
                (if vertical { WM_VSCROLL } else { WM_HSCROLL }, if forward { SB_LINEDOWN } else { SB_LINEUP });
            return Ok(self.tell_bar(bar, message, line.0 as usize, times));
        }
        let (rect, inset) = (bar.rect(), bar.rect().width.min(bar.rect().height) / 2);
        let at = if forward {
            Point { x: rect.right() - inset, y: rect.bottom() - inset }
        } else {
            Point { x: rect.x + inset, y: rect.y + inset }
        };
        let mouse = Mouse { hwnd: bar, ..self.mouse };
        let first = mouse.click(at)?;
        Ok((1..times).map_while(|_| mouse.click(at).ok()).last().unwrap_or(first))
    }
}
