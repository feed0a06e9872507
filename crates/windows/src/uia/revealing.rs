//! Bringing an element into view.

use quiethand_model::{Delivery, Direction, Items, Point, Result, Role};
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::{WHEEL_DELTA, WS_VSCROLL};

use super::actions::{Actor, Effect, Route, first};
use super::client::{Node, Reach};
use super::error::Translated;
use super::facts::Facts;
use super::input::TURNS;
use super::meaning;
use super::tree::Branch;
use crate::handle::Monitor;
use crate::quirks::{self, Mouse};
use crate::scroll::LINES_PER_NOTCH;
use crate::{error, pointer};

/// Each round of the wheel is measured, and the next makes up for what it missed.
const MOST_ROUNDS: usize = 200;
const MOST_CONTAINERS: usize = 8;
/// A wheel message holds 16 bits.
const MOST_NOTCHES: i64 = 250;
const BAR_INSET: i32 = 7;
/// More than a header of one line.
const HEADER_HEIGHT: f64 = 30.0;

impl Actor<'_> {
    pub fn reveal(&self) -> Route {
        let realized = self.realize()?;
        first!(self.scroll_into_view(), Result::Ok(realized), self.wheel_into_view(), self.scroll_containers())
    }

    /// From the inside out, by as much as each hides the element.
    fn scroll_containers(&self) -> Route {
        let (mut delivery, mut before) = (None, None);
        for _ in 0..MOST_CONTAINERS {
            let Some(now) = self.again().ok().filter(|now| now.target.facts.bounds != before) else { break };
            let Some(hider) = now.hider()? else { break };
            let Some((own, view)) = now.target.facts.bounds.zip(hider.target.facts.bounds) else { break };
            let (at, middle) = (own.center(), view.center());
            let (direction, pixels) = match () {
                () if at.y < view.y => (Direction::Up, middle.y - at.y),
                () if at.y >= view.bottom() => (Direction::Down, at.y - middle.y),
                () if at.x < view.x => (Direction::Left, middle.x - at.x),
                () => (Direction::Right, at.x - middle.x),
            };
            delivery = hider.scroll_by_pixels(direction, pixels)?.or(delivery);
            self.host.let_run(TURNS);
            before = Some(own);
        }
        Ok(delivery)
    }

    fn scroll_by_pixels(&self, direction: Direction, pixels: i32) -> Route {
        let Facts { hwnd, bounds, .. } = self.target.facts;
        let signed = if matches!(direction, Direction::Up | Direction::Left) { -pixels } else { pixels };
        let vertical = matches!(direction, Direction::Up | Direction::Down);
        match (self.toolkit.name, hwnd.zip(bounds)) {
            // A panel moves by as many pixels as the wheel's distance says.
            (quirks::WINFORMS, Some((panel, bounds))) if vertical && panel.has_style(WS_VSCROLL.0) => {
                Ok(Some(pointer::turn_wheel(panel, bounds.center(), signed, 1, self.request.deadline)))
            }
            // Its wheel would go to whichever control lies there, and change that one's value.
            (quirks::QT, _) if self.role() == Role::Group => self.move_bar(vertical, signed),
            _ => self.scroll_by_percent(direction, pixels.into()),
        }
    }

    /// The bars of a Qt scroll area count pixels. Each lies in a container beside the viewport.
    fn move_bar(&self, vertical: bool, pixels: i32) -> Route {
        let is_bar = move |facts: Facts| {
            facts.control_type == UIA_ScrollBarControlTypeId
                && facts.bounds.is_some_and(|bar| (bar.height > bar.width) == vertical)
        };
        let found = self.ask(move |viewport| {
            let below = |node: &Node| node.refreshed(Reach::Children).and_then(|it| it.children()).unwrap_or_default();
            let beside = viewport.parent()?.iter().flat_map(below).collect::<Vec<_>>();
            let Some(bar) = beside.iter().flat_map(below).find(|it| is_bar(it.facts())) else { return Ok(None) };
            let wanted = bar.facts().number.unwrap_or_default() + f64::from(pixels);
            Ok(Some((wanted.min(bar.live(UIA_RangeValueMaximumPropertyId)?.real()).max(0.0), bar)))
        })?;
        Ok(found.map(|(wanted, bar)| {
            self.commit("RangeValue", Effect::Settled, move || {
                let range = bar.pattern::<IUIAutomationRangeValuePattern>()?.ok_or_else(error::gone)?;
                // SAFETY: a plain call on a live interface.
                unsafe { range.SetValue(wanted) }.translated()
            })
        }))
    }

    /// The list, table or tree that it is a row of, where that takes a posted wheel.
    pub fn wheeled_view(&self) -> Result<Option<Self>> {
        let is_view = |facts: &Facts| matches!(meaning::role(facts, 1.0), Some(Role::List | Role::Table | Role::Tree));
        if self.is_row_or_cell() && self.toolkit.mouse == Mouse::Posted { self.around(is_view) } else { Ok(None) }
    }

    /// Sent, so that the view has stopped when it is next measured. Down is positive.
    pub fn turn_wheel(&self, notches: i64) -> Option<Delivery> {
        let (view, is_qt) = (self.target.facts.bounds?, self.toolkit.name == quirks::QT);
        // There it goes over the scroll bar, since a cell may hold a control whose value it would change.
        let at = if is_qt { Point { x: view.right() - BAR_INSET, ..view.center() } } else { view.center() };
        let (to, notches) = (self.receiver(at), notches.clamp(-MOST_NOTCHES, MOST_NOTCHES) as i32);
        // Qt moves by at most a page for each message.
        let step = if is_qt { notches.signum() } else { notches };
        let delivery =
            pointer::turn_wheel(to, at, step * WHEEL_DELTA as i32, (notches / step) as usize, self.request.deadline);
        to.let_run(TURNS);
        Some(delivery)
    }

    /// How far below the middle of the view it is, if it is out of view.
    fn rows_away(&self, view: &Self) -> Option<i64> {
        match (self.target.facts.bounds, view.target.facts.bounds?) {
            (Some(own), view) if view.contains(Point { x: view.x, ..own.center() }) => None,
            (Some(own), view) => Some(((own.center().y - view.center().y) / own.height.max(1)).into()),
            // WinForms gives no place for a row that is out of view.
            (None, _) => {
                let cell = self.target.children.iter().find(|it| it.facts.column.is_some()).unwrap_or(&self.target);
                let node = cell.facts.column.map(|_| cell.node.clone())?;
                let row = self.ask(move |_| Ok(node.live(UIA_GridItemRowPropertyId)?.int())).ok()?;
                let Items { first, shown, .. } = view.again().ok()?.target.element.items?;
                Some(i64::from(row) - (first + shown / 2) as i64)
            }
        }
    }

    fn wheel_into_view(&self) -> Route {
        let Some(view) = self.wheeled_view()? else { return Ok(None) };
        let (mut delivery, mut before) = (None, None);
        for _ in 0..MOST_ROUNDS {
            let rows = self.again().ok().and_then(|now| now.rows_away(&view));
            let Some(rows) = rows.filter(|&rows| rows != 0 && before != Some(rows)) else { break };
            delivery = view.turn_wheel((rows.abs() / LINES_PER_NOTCH as i64).max(1) * rows.signum());
            before = Some(rows);
        }
        Ok(delivery)
    }

    /// Qt counts a header as part of its view, so a row that seems to be the first may lie under it.
    pub fn view_with_header_at(&self, at: Point) -> Option<Self> {
        let is_aimed_by_us = self.toolkit.name == quirks::QT && self.request.point.is_none();
        let view = is_aimed_by_us.then(|| self.wheeled_view().ok()?)??;
        let Branch { element, facts, children, .. } = &view.target;
        let covers = |header: &Branch| {
            header.element.role == Role::Header && header.facts.bounds.is_some_and(|it| it.contains(at))
        };
        // A table with more rows than it shows is read without its header.
        let height = (HEADER_HEIGHT * Monitor::of(self.host).display().scale) as i32;
        let may_cover = element.items.is_some() && facts.bounds.is_some_and(|view| at.y < view.y + height);
        (may_cover || children.iter().any(covers)).then_some(view)
    }
}
