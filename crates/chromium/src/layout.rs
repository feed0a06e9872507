//! Where a page lies in its window.

use quiethand_model::{Element, Point, Rect, Result, Role, Window};
use serde::Deserialize;
use serde_json::json;

use crate::frame::Frame;

/// Pixels by which the platform and the page may round a size differently.
const ROUNDING: i32 = 4;

/// A point in a frame's own pixels.
pub type Spot = [f64; 2];
/// A corner and a size in them.
pub type Area = [f64; 4];

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Geometry {
    /// In screen units, which neither count the display's scale nor the page's zoom.
    pub window: Area,
    pub is_visible: bool,
    page: [f64; 2],
    /// Physical pixels to each of the page's.
    scale: f64,
}

/// A frame's place, in physical pixels from the window's corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub area: Rect,
    pub scale: f64,
}

impl Geometry {
    pub fn of(frame: &Frame) -> Result<Self> {
        frame.ask("geometry", json!([]))
    }

    /// With its corner at 0,0.
    pub fn own_placement(&self) -> Placement {
        let [width, height] = self.page.map(|length| (length * self.scale).round() as i32);
        Placement { area: Rect { x: 0, y: 0, width, height }, scale: self.scale }
    }

    /// Of a frame that fills this area, however it is scaled.
    pub fn filling(&self, area: Rect) -> Placement {
        Placement { area, scale: f64::from(area.width) / self.page[0].max(1.0) }
    }

    /// Also gives the index of the platform's element for the page, if it publishes one.
    pub fn place(&self, window: &Window, native: &[Element]) -> (Placement, Option<usize>) {
        let Rect { width, height, .. } = self.own_placement().area;
        // While a window is being restored, the platform may still place the page where the window was.
        let is_page = |area: &Rect| {
            let inside = area.intersection(window.bounds.at_origin()).unwrap_or_default();
            [*area, inside].iter().all(|it| (it.width - width).abs().max((it.height - height).abs()) <= ROUNDING)
        };
        let documents = native.iter().enumerate().filter(|(_, element)| element.role == Role::Document);
        let found =
            documents.clone().filter_map(|(index, element)| Some((index, element.bounds.filter(is_page)?))).next();
        // Otherwise the page is taken to lie below the bars, inside a border of one width.
        let border = (window.bounds.width - width).max(0) / 2;
        let below_bars = Rect { x: border, y: (window.bounds.height - height - border).max(0), width, height };
        let area = found.map_or(below_bars, |(_, area)| area);
        // A page that is only just being published has no size yet.
        let only = documents.clone().next().filter(|_| documents.count() == 1).map(|(index, _)| index);
        (Placement { area, scale: self.scale }, found.map(|(index, _)| index).or(only))
    }
}

impl Placement {
    pub fn rect(self, area: Area) -> Rect {
        let [x, y, width, height] = area.map(|length| (length * self.scale).round() as i32);
        Rect { x, y, width, height }.moved_by(self.area.x, self.area.y)
    }

    /// `None` outside the page.
    pub fn spot(self, point: Point) -> Option<Spot> {
        let inside = || [point.x - self.area.x, point.y - self.area.y].map(|length| f64::from(length) / self.scale);
        self.area.contains(point).then(inside)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ZOOMED: Geometry = Geometry { window: [0.0; 4], is_visible: true, page: [400.0, 200.0], scale: 2.0 };

    fn window() -> Window {
        Window { bounds: Rect { x: 50, y: 50, width: 1000, height: 500 }, ..Window::default() }
    }

    #[test]
    fn the_platform_knows_where_a_side_panel_leaves_the_page() {
        let document = |x, width| Element {
            role: Role::Document,
            bounds: Some(Rect { x, y: 100, width, height: 400 }),
            ..Element::default()
        };
        let (placement, index) = ZOOMED.place(&window(), &[document(0, 200), document(200, 800)]);
        assert_eq!(index, Some(1));
        assert_eq!(ZOOMED.place(&window(), &[document(0, 0)]).1, Some(0));
        assert_eq!(placement.rect([10.0, 5.0, 1.0, 2.0]), Rect { x: 220, y: 110, width: 2, height: 4 });
        assert_eq!(placement.spot(Point { x: 220, y: 110 }), Some([10.0, 5.0]));
        assert_eq!(placement.spot(Point { x: 199, y: 110 }), None);
    }
}
