//! The `look` tool, and the state that other tools give after acting.

use quiethand_model::{Role, WindowId};
use quiethand_table::Reply;
use schemars::JsonSchema;
use serde::Deserialize;
use strum::IntoEnumIterator;

use crate::read::image::{Framing, Marks, Region};
use crate::read::listing::window_line;
use crate::read::page::Page;
use crate::read::scene::Scene;
use crate::read::show::{Focus, heading};
use crate::read::view::{Detail, View};
use crate::refusal::{Reason, Result};
use crate::text::{quote, some_of};
use crate::tools::routine;
use crate::turn::Turn;

const ROUTINES_SHOWN: usize = 8;
/// An open menu is listed last, and a long listing must not crowd it out.
const POPUP_BYTES: usize = 4_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Show {
    #[default]
    Auto,
    Elements,
    Changes,
    Text,
    Menu,
    Image,
    Both,
    Ocr,
    None,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// Id, part of a title, process, pid:N, taskbar, desktop or screen. Default, in every tool: the last used
    pub window: Option<String>,
    /// auto: elements, plus an image if too few
    pub show: Option<Show>,
    /// Find by name, value or id, also off screen
    pub query: Option<String>,
    pub role: Option<String>,
    /// A target to look inside
    pub within: Option<String>,
    /// Lines to skip
    pub from: Option<usize>,
    /// Enlarge x,y,width,height of the image
    pub region: Option<Region>,
    /// Draw numbers on the image
    pub marks: Option<Marks>,
}

pub fn look(turn: &Turn, arguments: Arguments) -> Result<Reply> {
    look_with(turn, arguments, Framing::default(), None)
}

/// `look`, with the settings that only its command-line presets have.
pub fn look_with(turn: &Turn, arguments: Arguments, framing: Framing, depth: Option<usize>) -> Result<Reply> {
    let show = arguments.show.unwrap_or_default();
    let focus = Focus {
        query: arguments.query.map(|query| query.trim().to_owned()).filter(|query| !query.is_empty()),
        role: arguments.role.as_deref().map(role).transpose()?,
        within: arguments
            .within
            .map(|target| target.parse().map_err(|fault| Reason::Usage.because(fault)))
            .transpose()?,
        depth,
        from: arguments.from.unwrap_or(0),
        with_image: show != Show::Ocr && (arguments.region.is_some() || arguments.marks.is_some()),
        framing: Framing { region: arguments.region, marks: arguments.marks, ..framing },
    };
    let mut page = Page::default();
    if arguments.window.as_ref().is_some_and(|window| window.trim().eq_ignore_ascii_case("screen")) {
        turn.show_screen(&mut page, show, &focus)?;
        return Ok(page.into_reply());
    }
    let inventory = turn.inventory()?;
    let trail = turn.trail(&inventory, arguments.window.as_deref())?;
    let detail = match show {
        Show::Image if focus.framing.marks.is_none() => Detail::Pixels,
        // These match automation ids, and JSON gives them.
        _ if focus.query.is_some() || focus.within.is_some() || turn.is_command_line() => Detail::Whole,
        _ => Detail::Listing,
    };
    let scene = Scene::read_in(detail, turn, inventory, &trail, &[]);
    turn.show(&mut page, &trail, &scene, show, &focus)?;
    if let (Show::Auto | Show::Elements | Show::Both, Ok(view), false) =
        (show, scene.active_view(), focus.is_filtered())
    {
        let routines = routine::signatures(turn, &view.window);
        if !routines.is_empty() {
            page.line(&format!("routines: {}", some_of(routines.iter().cloned(), ROUTINES_SHOWN)));
            page.set("routines", routines);
        }
    }
    Ok(page.into_reply())
}

fn role(spelling: &str) -> Result<Role> {
    Role::parse(spelling.trim_end_matches(':')).ok_or_else(|| {
        let roles: Vec<_> = Role::iter().map(<&str>::from).collect();
        Reason::Usage.because(format!("{} is no role; use one of {}", quote(spelling), roles.join(", ")))
    })
}

impl Turn<'_> {
    /// The state after an action. A failure to read it is only noted, since the action has happened.
    pub fn show_or_explain(
        &self,
        page: &mut Page,
        trail: &[WindowId],
        scene: Option<Scene>,
        show: Show,
        focus: &Focus,
    ) {
        let shown = (|| {
            if show == Show::None {
                let inventory = scene.map_or_else(|| self.inventory(), |scene| Ok(scene.inventory))?;
                return self.memory(|memory| memory.note_trail(&inventory, trail));
            }
            let scene =
                scene.map_or_else(|| self.inventory().map(|inventory| Scene::read(self, inventory, trail, &[])), Ok)?;
            self.show(page, trail, &scene, show, focus)
        })();
        if let Err(refusal) = shown {
            page.note(&refusal.message);
        }
    }

    fn show(&self, page: &mut Page, trail: &[WindowId], scene: &Scene, show: Show, focus: &Focus) -> Result<()> {
        let stand_in;
        let view = match (scene.active_view(), scene.active.and_then(|id| scene.inventory.get(id))) {
            // Pixels can be had from a window that gives no tree.
            (Err(fault), Some(window))
                if matches!(show, Show::Image | Show::Ocr) && fault.reason != Reason::Blocked =>
            {
                stand_in = View::empty(window.clone());
                &stand_in
            }
            (view, _) => view?,
        };
        let mut trail = trail.to_vec();
        trail.extend(Some(view.window.id).filter(|id| !trail.contains(id)));
        self.memory(|memory| memory.note_trail(&scene.inventory, &trail))?;
        heading(page, view);
        let too_thin = show == Show::Auto && !focus.is_filtered() && view.is_thin();
        let focus = &Focus {
            with_image: focus.with_image || too_thin || matches!(show, Show::Image | Show::Both),
            ..focus.clone()
        };
        if focus.with_image {
            match self.show_image(page, view, &focus.framing, show == Show::Image) {
                Err(refusal) if show != Show::Image => page.note(&format!("no image: {}", refusal.message)),
                shown => shown?,
            }
        }
        let lists_popups = focus.within.is_none() && focus.from == 0;
        let popups: Vec<_> = scene.reachable().iter().rev().skip(1).filter(|_| lists_popups).collect();
        page.reserved = if popups.is_empty() { 0 } else { POPUP_BYTES };
        match show {
            Show::Auto | Show::Elements | Show::Both => self.show_elements(page, view, focus)?,
            Show::Changes => self.show_changes(page, view, focus)?,
            Show::Text => return self.show_text(page, view, focus),
            Show::Menu => return self.show_menu(page, view, focus),
            Show::Ocr => return self.show_recognized(page, view, focus),
            Show::Image | Show::None => return Ok(()),
        }
        if too_thin {
            page.note("this window publishes little; a target can be x,y in the image, or a label that it shows");
        }
        page.reserved = 0;
        for popup in popups {
            if !page.try_line(&window_line(&popup.window)) {
                break;
            }
            self.show_elements(page, popup, &Focus { with_image: false, ..focus.clone() })?;
        }
        Ok(())
    }
}
