//! A window together with the ways to reach it, and its match in the accessibility tree.

use std::cell::Cell;
use std::sync::Arc;

use quiethand_model::{Deadline, Delivery, ErrorKind, Point, Rect, Technique, Window, WindowKind};

use crate::atspi::{Application, Coordinates, State};
use crate::dbus::{Batch, Object, Peer, Replies};
use crate::desktop::{self, AccessibleWindow, Desktop, Desktops};
use crate::error::{Fallible, fail, gone, not_responding, unsupported};
use crate::process::Process;
use crate::quirks::{self, Quirks, Toolkit};
use crate::synthetic::Synthetic;
use crate::x11::{X, Xid};
use crate::{capture, inventory, wayland};

/// The most that a title bar or a shadow adds to a side.
const DECORATION: i32 = 100;

/// Lives for one call.
pub struct Target<'a> {
    pub window: &'a Window,
    pub desktop: Arc<Desktop>,
    pub toolkit: &'static Toolkit,
    pub deadline: Deadline,
    /// The last route by which something has reached the application.
    pub sent: Cell<Option<Technique>>,
    /// Whether a walk enters web pages.
    pub reads_pages: bool,
    /// Whether a walk leaves out what no listing shows.
    pub only_lists: bool,
}

/// A target that publishes a tree.
pub struct Frame<'a> {
    pub target: &'a Target<'a>,
    pub application: Arc<Application>,
    pub object: Object,
    pub coordinates: Coordinates,
    /// Physical pixels to each of the application's.
    pub scale: f64,
    /// Where the window's corner is, in the application's coordinates times the scale.
    origin: Point,
}

/// An accessible window that may be the one we are after.
struct Candidate {
    application: Arc<Application>,
    object: Object,
    name: String,
    state: State,
    extents: Rect,
}

impl<'a> Target<'a> {
    pub fn new(desktops: &Desktops, window: &'a Window, deadline: Deadline) -> Fallible<Self> {
        Ok(Self::on(desktops.of(window.id)?, window, deadline))
    }

    pub fn on(desktop: Arc<Desktop>, window: &'a Window, deadline: Deadline) -> Self {
        Self {
            window,
            desktop,
            toolkit: quirks::named(window.toolkit),
            deadline,
            sent: Cell::default(),
            reads_pages: true,
            only_lists: false,
        }
    }

    /// A route may fail after its first click or call, and then it is no longer safe to try again.
    pub fn conclude(&self, attempt: Fallible<Delivery>) -> Delivery {
        match (attempt.unwrap_or_else(|fault| Delivery::NotSent(fault.0)), self.sent.get()) {
            (Delivery::NotSent(error), Some(technique)) => Delivery::MaybeSent(technique, error),
            (delivery, _) => delivery,
        }
    }

    pub fn on_x(&self) -> Fallible<(Arc<X>, Xid)> {
        match desktop::xid(self.window.id) {
            Some(id) => Ok((self.desktop.x()?, id)),
            None => unsupported("Wayland gives other programs no way to do that; `launch` it anew, or with `private`"),
        }
    }

    pub fn probe(&self) -> Fallible<()> {
        if Process::find(self.window.pid).is_some_and(|process| process.is_stopped()) {
            return Err(not_responding());
        }
        // Finding the frame is itself a round trip through the application's event loop.
        if self.frame_if_any()?.is_none() {
            let (x, id) = self.on_x()?;
            x.ping(id, self.deadline)?;
        }
        Ok(())
    }

    /// A window whose pixels the server keeps is never covered, as its program sees it.
    pub fn keep_awake(&self) -> Fallible<()> {
        let Some((x, window)) = self.on_x().ok().filter(|_| self.toolkit.has(Quirks::SLEEPS_WHEN_COVERED)) else {
            return Ok(());
        };
        if !x.is_viewable(window)? {
            return unsupported("while it is minimized or on another workspace its tree is out of date; restore it");
        }
        capture::keep_pixels(&x, window, x.frame_of(window)?, self.deadline).map(drop)
    }

    pub fn no_tree(&self) -> String {
        format!("the application publishes no accessibility tree for this window; {}", self.toolkit.remedy)
    }

    pub fn frame(&self) -> Fallible<Frame<'_>> {
        self.keep_awake()?;
        self.frame_if_any()?.map_or_else(|| unsupported(self.no_tree()), Ok)
    }

    /// `None` also where there is no accessibility bus.
    pub fn frame_if_any(&self) -> Fallible<Option<Frame<'_>>> {
        let whole = match desktop::xid(self.window.id) {
            Some(id) => self.desktop.x()?.rectangle(id)?,
            None => self.window.bounds,
        };
        if self.desktop.accessibility(self.deadline).is_err() {
            return Ok(None);
        }
        let remembered = self.desktop.frames.lock().get(&(self.window.id, self.window.pid)).cloned();
        let found = match self.candidates(remembered.into_iter().collect())?.pop() {
            Some(still_there) => Some(still_there),
            None => self.search(whole)?,
        };
        match found {
            None if desktop::xid(self.window.id).is_none() => Err(gone()),
            found => Ok(found.map(|candidate| self.frame_from(candidate, whole))),
        }
    }

    fn coordinates(&self) -> Coordinates {
        let is_relative = self.toolkit.has(Quirks::WINDOW_COORDINATES) || desktop::xid(self.window.id).is_none();
        if is_relative { Coordinates::Window } else { Coordinates::Screen }
    }

    /// The rectangle that the application should report, in physical pixels.
    fn expected(&self, whole: Rect) -> Rect {
        match self.coordinates() {
            Coordinates::Screen => whole,
            Coordinates::Window => self.window.bounds.at_origin(),
        }
    }

    fn frame_from(&self, candidate: Candidate, whole: Rect) -> Frame<'_> {
        let coordinates = self.coordinates();
        let Rect { x, y, .. } = if coordinates == Coordinates::Screen { self.window.bounds } else { Rect::default() };
        let scale = scale_between(candidate.extents, self.expected(whole));
        let Candidate { application, object, .. } = candidate;
        Frame { target: self, application, object, coordinates, scale, origin: Point { x, y } }
    }

    /// Reads those that are still windows on screen.
    fn candidates(&self, frames: Vec<AccessibleWindow>) -> Fallible<Vec<Candidate>> {
        let mut candidates = Vec::new();
        for group in frames.chunk_by(|(one, _), (other, _)| Arc::ptr_eq(one, other)) {
            let mut batch = Batch::default();
            let ask = |(_, frame): &(_, Object)| {
                (batch.add(frame.name()), batch.add(frame.state()), batch.add(frame.extents(self.coordinates())))
            };
            let tickets: Vec<_> = group.iter().map(ask).collect();
            let replies = group[0].0.pool_for(&batch).until(self.deadline).run(batch)?;
            candidates.extend(group.iter().cloned().zip(tickets).filter_map(|((application, object), tickets)| {
                let state =
                    replies.get(&tickets.1).filter(|state| state.intersects(State::SHOWING | State::VISIBLE))?;
                let extents = replies.get(&tickets.2).unwrap_or_default();
                Some(Candidate { application, object, name: replies.get(&tickets.0)?, state, extents })
            }));
        }
        Ok(candidates)
    }

    fn search(&self, whole: Rect) -> Fallible<Option<Candidate>> {
        let mut frames = Vec::new();
        for application in self.desktop.accessibility(self.deadline)?.applications_of(self.window.pid, self.deadline)? {
            let children = application.bus.until(self.deadline).ask(application.root.children())?;
            frames.extend(children.into_iter().flatten().map(|frame| (application.clone(), frame)));
        }
        if desktop::xid(self.window.id).is_none() {
            frames.retain(|(_, frame)| wayland::id_of(frame) == self.window.id);
        }
        let mut candidates = self.candidates(frames)?;
        let expected = self.expected(whole);
        let likeness = |candidate: &Candidate| {
            let is_named = self.window.kind != WindowKind::Popup && candidate.name == self.window.title;
            let distance = distance(candidate.extents, expected);
            (is_named || distance.is_some()).then_some((is_named && distance.is_some(), is_named, distance.map(|d| -d)))
        };
        let Some(best) = candidates.iter().filter_map(likeness).max() else { return Ok(None) };
        candidates.retain(|candidate| likeness(candidate) == Some(best));
        let found = if candidates.len() > 1 { self.among_twins(candidates)? } else { candidates.remove(0) };
        // A weaker match may be a neighbour of a window that is not published yet.
        if best.0 {
            let frame = (found.application.clone(), found.object.clone());
            self.desktop.frames.lock().insert((self.window.id, self.window.pid), frame);
        }
        Ok(Some(found))
    }

    /// Tells apart windows of one process with the same title and rectangle.
    fn among_twins(&self, mut twins: Vec<Candidate>) -> Fallible<Candidate> {
        let mut windows = inventory::x_windows(&self.desktop)?;
        let look = |window: &Window| (window.pid, window.title.clone(), window.bounds.width, window.bounds.height);
        windows.retain(|other| look(other) == look(self.window));
        windows.sort_by_key(|other| other.id);
        let index = if self.toolkit.has(Quirks::DEAF_TO_SENT_EVENTS) {
            // Both lists are in the order of creation.
            windows.iter().position(|other| other.id == self.window.id).filter(|_| windows.len() == twins.len())
        } else if windows.iter().any(|other| other.front) {
            // The person works in one of them, which must go on believing that it has the keyboard.
            let is_ours_in_front = windows.iter().any(|other| other.front && other.id == self.window.id);
            only_one(&twins, |twin| twin.state.contains(State::ACTIVE) == is_ours_in_front)
        } else {
            let synthetic = Synthetic::attach(self)?;
            synthetic.pretend_focus_among(&windows)?;
            twins = self.candidates(twins.into_iter().map(|twin| (twin.application, twin.object)).collect())?;
            only_one(&twins, |twin| twin.state.contains(State::ACTIVE))
        };
        match index {
            Some(index) => Ok(twins.swap_remove(index)),
            None => fail(ErrorKind::System, "this window cannot be told from its twin; resize one of them"),
        }
    }
}

fn only_one(twins: &[Candidate], is_it: impl Fn(&Candidate) -> bool) -> Option<usize> {
    let mut found = (0..twins.len()).filter(|&index| is_it(&twins[index]));
    found.next().filter(|_| found.next().is_none())
}

/// Toolkits scale in quarters; what is left over is decoration.
fn scale_between(reported: Rect, real: Rect) -> f64 {
    let quarters = (4.0 * f64::from(real.width) / f64::from(reported.width)).round();
    if (4.0..=16.0).contains(&quarters) { quarters / 4.0 } else { 1.0 }
}

fn scaled(rect: Rect, scale: f64) -> Rect {
    let [x, y, width, height] =
        [rect.x, rect.y, rect.width, rect.height].map(|n| (f64::from(n) * scale).round() as i32);
    Rect { x, y, width, height }
}

/// How far the sides are apart in all, if decoration can explain it.
fn distance(reported: Rect, real: Rect) -> Option<i64> {
    let sides = |rect: Rect| [rect.x, rect.y, rect.right(), rect.bottom()].map(i64::from);
    let reported = sides(scaled(reported, scale_between(reported, real)));
    let gaps: Vec<_> = reported.into_iter().zip(sides(real)).map(|(one, other)| (one - other).abs()).collect();
    gaps.iter().all(|&gap| gap <= DECORATION.into()).then(|| gaps.iter().sum())
}

impl Frame<'_> {
    pub fn has(&self, quirk: Quirks) -> bool {
        self.target.toolkit.has(quirk)
    }

    /// From the application's coordinates to pixels from the window's corner.
    pub fn to_window(&self, extents: Rect) -> Rect {
        scaled(extents, self.scale).moved_by(-self.origin.x, -self.origin.y)
    }

    pub fn to_application(&self, point: Point) -> Point {
        let convert = |offset: i32, origin| (f64::from(offset.saturating_add(origin)) / self.scale) as i32;
        Point { x: convert(point.x, self.origin.x), y: convert(point.y, self.origin.y) }
    }
}

impl Peer for Frame<'_> {
    fn run(&self, batch: Batch) -> Fallible<Replies> {
        self.application.pool_for(&batch).until(self.target.deadline).run(batch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: Rect = Rect { x: 200, y: 100, width: 800, height: 600 };

    #[test]
    fn decoration_and_scaling_do_not_hide_a_match() {
        let framed = Rect { x: 199, y: 80, width: 802, height: 625 };
        let halved = Rect { x: 100, y: 50, width: 400, height: 300 };
        assert_eq!((scale_between(framed, WINDOW), distance(framed, WINDOW)), (1.0, Some(27)));
        assert_eq!((scale_between(halved, WINDOW), distance(halved, WINDOW)), (2.0, Some(0)));
    }

    #[test]
    fn other_and_absurd_rectangles_do_not_match() {
        let absurd = Rect { x: i32::MAX, y: i32::MIN, width: i32::MAX, height: -1 };
        for other in [WINDOW.moved_by(300, 0), Rect::default(), absurd] {
            assert_eq!(distance(other, WINDOW), None);
        }
    }
}
