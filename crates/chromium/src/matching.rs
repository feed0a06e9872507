//! Which of a browser's pages a window shows. In doubt it is none, and the platform reads the window.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use quiethand_model::{Deadline, ErrorKind, Result, System, Window, WindowId, WindowKind};
use serde::Deserialize;
use serde_json::json;

use crate::endpoint::Endpoints;
use crate::frame::Frame;
use crate::layout::Geometry;
use crate::link::Link;
use crate::session::{Session, part};

pub const TOOLKIT: &str = "Chromium";
/// A frozen page in another window must not hold this one up.
const TIME_TO_TELL: Duration = Duration::from_millis(400);
/// What a title bar, a border and a shadow may add to a window's size, in screen units.
const DECORATION: f64 = 80.0;
const REMEMBERED: usize = 512;

pub struct Pages {
    system: Arc<dyn System>,
    endpoints: Endpoints,
    /// Each window's process, and the target that it showed last.
    shown: Mutex<HashMap<WindowId, (u32, String)>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    target_id: String,
    r#type: String,
    title: String,
    url: String,
}

impl Pages {
    pub fn new(system: Arc<dyn System>) -> Self {
        Self { endpoints: Endpoints::default(), system, shown: Mutex::default() }
    }

    pub fn link(&self, window: &Window) -> Option<Arc<Link>> {
        let may_show_a_page = window.toolkit == TOOLKIT && window.kind != WindowKind::Popup;
        may_show_a_page.then(|| self.endpoints.link(window.pid, || self.system.listening_ports(window.pid)))?
    }

    pub fn has_matched(&self, window: &Window) -> bool {
        self.shown.lock().get(&window.id).is_some_and(|(pid, _)| *pid == window.pid)
    }

    pub fn of(&self, window: &Window, deadline: Deadline) -> Result<Option<Session>> {
        let Some(link) = self.link(window) else { return Ok(None) };
        let targets = link.send(None, "Target.getTargets", json!({}))?.answer(None, deadline)?;
        let mut targets: Vec<Target> = part(targets, "/targetInfos")?;
        targets.retain(|target| target.r#type == "page");
        let is_sole_page = targets.len() == 1;
        let is_titled = |target: &Target| !target.title.is_empty() && window.title.starts_with(&target.title);
        let any_titled = targets.iter().any(is_titled);
        if !any_titled && window.kind != WindowKind::Normal {
            return Ok(None);
        }
        // The DevTools console would run what is typed into it.
        targets.retain(|target| (is_titled(target) || !any_titled) && !target.url.starts_with("devtools:"));
        let attach = |target: &Target| Session::attach(&link, &target.target_id, deadline).ok();
        let mut pages: Vec<_> = targets.iter().filter_map(attach).collect();
        let last = self.shown.lock().get(&window.id).map(|(_, target)| target.clone());
        let is_unrivalled = targets.len() == 1 && (any_titled || is_sole_page);
        let page = match pages.pop_if(|page| is_unrivalled && Some(&page.target) == last.as_ref()) {
            Some(page) => Some(page),
            None => self.by_place(window, pages, is_unrivalled, last.as_deref())?,
        };
        if let Some(page) = &page {
            let mut shown = self.shown.lock();
            if shown.len() >= REMEMBERED {
                shown.clear();
            }
            shown.insert(window.id, (window.pid, page.target.clone()));
        }
        Ok(page.filter(|page| !page.has_crashed()))
    }

    /// The visible page whose window lies where this one does, or else the one that does not answer.
    fn by_place(
        &self,
        window: &Window,
        pages: Vec<Session>,
        is_unrivalled: bool,
        last: Option<&str>,
    ) -> Result<Option<Session>> {
        let scales = self.scales(window);
        let (mut fitting, mut silent) = (Vec::new(), Vec::new());
        for page in pages {
            match geometry(&page) {
                Some(told) => fitting.extend(distance(window, &told, scales).map(|distance| (distance, told, page))),
                None => silent.push(page),
            }
        }
        let nearest = fitting.iter().map(|(distance, ..)| *distance).min();
        // The page that does not answer may be nearer.
        fitting.retain(|(distance, ..)| {
            Some(*distance) == nearest && (silent.is_empty() || *distance as f64 <= DECORATION)
        });
        if !is_unrivalled && fitting.iter().any(|(_, told, _)| told.is_visible) {
            fitting.retain(|(_, told, _)| told.is_visible);
        }
        if fitting.len() + silent.len() > 1 {
            fitting.retain(|(.., page)| is_really_visible(page));
        }
        if silent.len() > 1 && silent.iter().any(|page| Some(page.target.as_str()) == last) {
            silent.retain(|page| Some(page.target.as_str()) == last);
        }
        match (fitting.len(), silent.len()) {
            (1, _) => Ok(fitting.pop().map(|(.., page)| page)),
            (0, 1) => Ok(silent.pop()),
            (0, 2..) if silent.iter().any(|page| !page.has_crashed()) => {
                Err(ErrorKind::NotResponding.because("the browser's pages are not responding; try again later"))
            }
            _ => Ok(None),
        }
    }

    /// Physical pixels to each of the browser's screen units, as far as that can be known.
    fn scales(&self, window: &Window) -> [f64; 2] {
        let displays = self.system.displays().unwrap_or_default();
        let display = displays.iter().find(|display| display.bounds.contains(window.bounds.center()));
        [display.map_or(1.0, |display| display.scale), 1.0]
    }
}

fn geometry(page: &Session) -> Option<Geometry> {
    Geometry::of(&Frame::top(&page.within(TIME_TO_TELL)).ok()?).ok()
}

/// A tab that we have used looks visible for as long as we emulate its focus.
fn is_really_visible(page: &Session) -> bool {
    page.emulate_focus(false).is_ok() && geometry(page).is_some_and(|told| told.is_visible)
}

/// `None` if the sizes differ at each of the scales that the browser may use.
fn distance(window: &Window, told: &Geometry, scales: [f64; 2]) -> Option<u64> {
    let bounds = [window.bounds.x, window.bounds.y, window.bounds.width, window.bounds.height];
    // A browser that is told a scale of its own gives that to its pages, if they are not zoomed.
    scales.into_iter().chain([told.own_placement().scale]).find_map(|scale| {
        let gaps: [f64; 4] = std::array::from_fn(|side| (f64::from(bounds[side]) / scale - told.window[side]).abs());
        (gaps[2].max(gaps[3]) <= DECORATION).then(|| gaps.iter().sum::<f64>() as u64)
    })
}
