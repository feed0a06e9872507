//! Scrolling by notches, and until something is in view.

use quiethand_model::{Delivery, Direction, Point, Rect, Role, States, Technique, limits};

use super::{Subject, sent};
use crate::atspi::{NativeRole, State};
use crate::dbus::{Object, Peer};
use crate::error::{Fallible, unsupported};
use crate::quirks::Quirks;
use crate::synthetic::Synthetic;
use crate::tree::node::{self, Node};
use crate::tree::{self, Part, table};

const SCROLL_BAR: Technique = "scroll bar value";
const PIXELS_A_NOTCH: f64 = 54.0;
const ROWS_A_NOTCH: i32 = 3;
const MOST_ATTEMPTS: usize = 200;

pub fn wheel(synthetic: &Synthetic, point: Point, direction: Direction, notches: u32) -> Delivery {
    sent("XSendEvent wheel", synthetic.wheel(point, direction, notches))
}

struct Bar {
    object: Object,
    position: f64,
    least: f64,
    greatest: f64,
    /// The size of what the pane shows.
    page: f64,
    notch: f64,
}

/// Qt does not say.
fn is_upright(bar: &Node) -> bool {
    bar.has(State::VERTICAL)
        || (!bar.has(State::HORIZONTAL) && bar.element.bounds.is_some_and(|bounds| bounds.height > bounds.width))
}

impl Subject<'_> {
    pub(super) fn scroll(&self, direction: Direction, notches: u32) -> Fallible<Delivery> {
        let is_vertical = matches!(direction, Direction::Up | Direction::Down);
        if let Some(bar) = self.scroll_bar(is_vertical)? {
            let sign = if matches!(direction, Direction::Up | Direction::Left) { -1.0 } else { 1.0 };
            let position = bar.position + sign * f64::from(notches) * bar.notch;
            return self.send(SCROLL_BAR, vec![bar.object.set_number(position.min(bar.greatest).max(bar.least))]);
        }
        let Some(spot) = self.spot()? else { return unsupported("it is out of view") };
        Ok(wheel(&Synthetic::attach(self.frame.target)?, spot, direction, notches))
    }

    /// That of the nearest scroll pane at or above the element.
    fn scroll_bar(&self, is_vertical: bool) -> Fallible<Option<Bar>> {
        if self.frame.has(Quirks::DEAF_TO_WHEEL_AND_HOVER) {
            let area = node::read_one(self.frame, &self.key.object)?;
            return if area.is_virtual() { Ok(None) } else { self.bar_of(&area, is_vertical) };
        }
        let mut next = Some(self.key.object.clone()).filter(|_| self.frame.has(Quirks::PIXEL_SCROLL_BARS));
        for _ in 0..limits::DEPTH {
            let Some(object) = next.filter(|object| *object != self.frame.object) else { break };
            let node = node::read_one(self.frame, &object)?;
            if node.native == NativeRole::SCROLL_PANE {
                return self.bar_of(&node, is_vertical);
            }
            next = self.frame.ask(object.parent())?;
        }
        Ok(None)
    }

    fn bar_of(&self, pane: &Node, is_vertical: bool) -> Fallible<Option<Bar>> {
        let mut children = self.frame.ask(pane.object.children())?.unwrap_or_default();
        let counts_pixels = self.frame.has(Quirks::PIXEL_SCROLL_BARS);
        if !counts_pixels {
            // Qt puts each bar in a container, after the content.
            let containers = children.iter().skip(1).take(4).map(Object::children);
            children = self.frame.ask_all(containers)?.into_iter().flatten().flatten().collect();
        }
        let children = node::read(self.frame, children)?;
        let is_wanted = |node: &Node| node.role() == Role::ScrollBar && is_upright(node) == is_vertical;
        let Some(bar) = children.into_iter().flatten().find(is_wanted) else { return Ok(None) };
        let object = self.frame.ask(bar.object.children())?.and_then(|mut inner| inner.pop()).unwrap_or(bar.object);
        let numbers = self.frame.ask_all([object.number(), object.least_number(), object.greatest_number()])?;
        let [Some(position), Some(least), Some(greatest)] = numbers[..] else { return Ok(None) };
        let page = f64::from(pane.element.bounds.map_or(0, |bounds| bounds.height)) / self.frame.scale;
        let step = if counts_pixels { None } else { self.frame.ask(object.number_step())? };
        let notch = step.filter(|&step| step > 0.0).map_or(PIXELS_A_NOTCH, |step| step * f64::from(ROWS_A_NOTCH));
        Ok(Some(Bar { object, position, least, greatest, page, notch }))
    }

    pub(super) fn scroll_into_view(&self) -> Fallible<Delivery> {
        match self.key.part {
            Part::Row(_) => self.reveal_row().map(|()| Delivery::Handled("scrolling")),
            Part::SheetCell { .. } => self.select(),
            _ => match self.scroll_bar(true)? {
                Some(bar) => self.sweep(&bar).map(|()| Delivery::Handled(SCROLL_BAR)),
                None => self.send("ScrollTo", vec![self.object()?.scroll_to()]),
            },
        }
    }

    fn is_in_view(&self) -> Fallible<bool> {
        Ok(!tree::element(self.frame, &self.element.key)?.is(States::OFFSCREEN))
    }

    /// GTK gives no position for what is scrolled away, so the pane is paged through from the top.
    fn sweep(&self, bar: &Bar) -> Fallible<()> {
        let pages = (0..MOST_ATTEMPTS).map(|page| bar.least + page as f64 * (bar.page / 2.0).max(PIXELS_A_NOTCH));
        for position in pages.take_while(|position| *position < bar.greatest + bar.page) {
            self.move_bar(bar, position)?;
            if self.is_in_view()? {
                return Ok(());
            }
        }
        self.move_bar(bar, bar.position)?;
        unsupported("scrolling its pane does not bring it into view")
    }

    /// Returns once the pane has been laid out anew, which GTK does for the next frame.
    fn move_bar(&self, bar: &Bar, position: f64) -> Fallible<()> {
        self.frame.target.sent.set(Some(SCROLL_BAR));
        self.frame.ask(bar.object.set_number(position.min(bar.greatest).max(bar.least)))?;
        crate::wait::until(crate::wait::within_ms(40), || self.is_in_view()).map(drop)
    }

    /// Scrolls until the row lies wholly in view.
    pub(super) fn reveal_row(&self) -> Fallible<()> {
        let Part::Row(row) = self.key.part else { return Ok(()) };
        let table = node::read_one(self.frame, &self.key.object)?;
        let view = table.element.bounds.unwrap_or_default();
        let mut last_top = None;
        for _ in 0..MOST_ATTEMPTS {
            if self.spot()?.is_some_and(|spot| view.contains(spot))
                && self.is_in_view()?
                && self.is_below_headers(&table)?
            {
                return Ok(());
            }
            let top = table::top_row(self.frame, &table)?;
            if last_top.replace(top) == Some(top) {
                break;
            }
            if let Some(bar) = self.scroll_bar(true)? {
                let rows = table::Shape::of(self.frame, &table.object)?.rows.max(1);
                let row_height = (bar.greatest - bar.least) / f64::from(rows);
                let step = f64::from(row - top - 2) * row_height;
                self.move_bar(&bar, bar.position + step)?;
                continue;
            }
            let (direction, rows) =
                if row > top + 1 { (Direction::Down, row - top - 1) } else { (Direction::Up, top + 3 - row) };
            let synthetic = Synthetic::attach(self.frame.target)?;
            synthetic.wheel(view.center(), direction, (rows / ROWS_A_NOTCH).max(1) as u32)?;
            synthetic.settle()?;
        }
        unsupported("scrolling its list does not bring the row into view")
    }

    /// A header may lie over a row that is otherwise in view.
    fn is_below_headers(&self, table: &Node) -> Fallible<bool> {
        let headers = table::headers(self.frame, &table.object, table::Shape::of(self.frame, &table.object)?)?;
        let lower_edge = headers.first().and_then(|header| header.element.bounds).map(Rect::bottom);
        Ok(self.spot()?.is_some_and(|spot| lower_edge.is_none_or(|edge| spot.y >= edge)))
    }
}
