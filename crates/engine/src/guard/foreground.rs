//! Real input, the last resort: only while the person is idle, and only into the intended window.

use std::time::{Duration, Instant};

use quiethand_model::{
    Action, Button, Chord, Held, Input, Insertion, Key, Modifiers, NamedKey, Point, RealInput, Role, States, Window,
};
use unicode_segmentation::UnicodeSegmentation;

use crate::act::plan::Aim;
use crate::act::send::Sent;
use crate::guard::refuse_hidden_password;
use crate::read::listing::window_name;
use crate::read::scene::is_popup;
use crate::refusal::{Reason, Result};
use crate::turn::Turn;
use crate::watch::{Progress, Watch};

const IDLE_ENOUGH: Duration = Duration::from_millis(1_618);
const PATIENCE: Duration = Duration::from_secs(8);
const GRAPHEMES_PER_BURST: usize = 48;
/// Toolkits start a drag only after the pointer has moved more than once.
const DRAG_MOVES: i32 = 8;
pub const TECHNIQUE: &str = "real input";

/// The right to use the real mouse and keyboard. Dropping it gives them back.
pub struct Foreground<'a> {
    turn: &'a Turn<'a>,
    input: Box<dyn RealInput>,
    /// `None` on a private display, where there is no person and no other tool.
    claim: Option<(Instant, Held)>,
    puts_back: bool,
}

impl Turn<'_> {
    /// Waits until the person has left the mouse and keyboard alone for long enough.
    pub fn await_idle(&self) -> Result<()> {
        let ends = self.now() + PATIENCE;
        let missing = Watch::new(self).until(PATIENCE, |_| {
            let missing = self.backend().seat.idle_time().map(|idle| IDLE_ENOUGH.saturating_sub(idle));
            let may_come = missing.as_ref().is_ok_and(|missing| !missing.is_zero() && self.now() + *missing <= ends);
            (missing, Progress::done_if(!may_come))
        })?;
        self.may_go_on()?;
        let deferred =
            || Reason::Deferred.because("deferred: the person is using the mouse or keyboard; try again later");
        if missing.is_zero() { Ok(()) } else { Err(deferred()) }
    }
}

impl<'a> Foreground<'a> {
    pub fn take(turn: &'a Turn<'a>, window: &Window) -> Result<Self> {
        let claim = if window.private {
            None
        } else {
            turn.await_idle()?;
            let lock = turn.lock_foreground()?;
            // The person may have come back while another tool held the lock.
            turn.await_idle()?;
            Some((turn.now(), lock))
        };
        Ok(Self { turn, input: turn.backend().seat.real_input(window)?, puts_back: claim.is_some(), claim })
    }

    /// Leaves the window in front for good.
    pub fn bring_to_front(mut self, window: &Window) -> Result<()> {
        self.input.activate(window, self.turn.deadline())?;
        self.puts_back = false;
        Ok(())
    }

    pub fn send(&mut self, aim: &Aim) -> Result<Sent> {
        if !is_popup(&aim.window) {
            self.input.activate(&aim.window, self.turn.deadline())?;
        }
        // Activation may have restored or moved it.
        let window = self.turn.inventory()?.get(aim.window.id).cloned();
        let window = window.ok_or_else(|| Reason::Stale.because("the window has closed"))?;
        let bursts = bursts(aim, &window, self.needs_click(aim, &window)?);
        let characters = |bursts: &[Vec<Input>]| -> usize {
            bursts
                .iter()
                .flatten()
                .map(|input| if let Input::Text(text) = input { text.chars().count() } else { 0 })
                .sum()
        };
        let mut focus_may_have_moved = true;
        for (index, burst) in bursts.iter().enumerate() {
            let stop = match self.clear_to_send(&window, burst, focus_may_have_moved) {
                Err(refusal) if index == 0 => return Err(refusal),
                Err(refusal) => Some(refusal.message),
                Ok(()) => self.input.send(burst).err().map(|error| error.message),
            };
            if let Some(cause) = stop {
                let doubt = match characters(&bursts) {
                    0 => cause,
                    all => format!("{cause}; {} of {all} characters went in", characters(&bursts[..index])),
                };
                return Ok(Sent { technique: TECHNIQUE, handled: false, doubt: Some(doubt) });
            }
            focus_may_have_moved = !matches!(burst.last(), Some(Input::Text(text)) if !text.ends_with(['\t', '\n']));
        }
        Ok(Sent { technique: TECHNIQUE, handled: false, doubt: None })
    }

    /// Moves the focus to a target of keys quietly if it can. Otherwise a click has to.
    fn needs_click(&self, aim: &Aim, window: &Window) -> Result<bool> {
        let Some(element) = aim.element.as_ref().filter(|_| is_keyboard(&aim.action) && aim.point.is_none()) else {
            return Ok(aim.point.is_some());
        };
        let turn = self.turn;
        let has_focus = || turn.element(window, &element.key).is_ok_and(|now| now.is(States::FOCUSED));
        if element.is(States::FOCUSED) || has_focus() {
            return Ok(false);
        }
        let focus = Aim::at(window, element.clone(), Action::Focus);
        let focused = turn.deliver(&focus, &[]).is_ok() && turn.probe(window).is_ok() && has_focus();
        let click_only_focuses =
            element.role.holds_text() || matches!(element.role, Role::Cell | Role::Spinner | Role::Canvas);
        if focused || (click_only_focuses && place(aim).is_some()) {
            Ok(!focused)
        } else {
            Err(Reason::Unsuitable
                .because("the target does not take the keyboard focus; click it, or leave `target` out"))
        }
    }

    fn clear_to_send(&self, window: &Window, burst: &[Input], focus_may_have_moved: bool) -> Result<()> {
        let turn = self.turn;
        turn.may_go_on()?;
        if burst.iter().any(|input| matches!(input, Input::Text(_) | Input::Chord(_))) && focus_may_have_moved {
            refuse_hidden_password(&turn.view(window)?)?;
        }
        if let Some((since, _)) = &self.claim
            && turn.now() - *since > turn.backend().seat.idle_time()?
        {
            return Err(Reason::Deferred.because("the person took over the mouse or keyboard"));
        }
        if !is_popup(window) && self.input.front()? != Some(window.id) {
            return Err(Reason::Busy.because(format!("{} is not in front", window_name(window))));
        }
        match burst {
            [Input::Move(point), ..] if self.input.window_at(*point)? != Some(window.id) => {
                Err(Reason::Busy.because("another window lies over that point"))
            }
            _ => Ok(()),
        }
    }
}

impl Drop for Foreground<'_> {
    fn drop(&mut self) {
        if self.puts_back {
            // The step has its verdict, and its line already says that the foreground was taken.
            let _ = self.input.put_back(self.turn.deadline());
        }
    }
}

pub fn has_real_route(aim: &Aim) -> bool {
    let role = aim.element.as_ref().map(|element| element.role);
    match aim.action {
        Action::Focus | Action::SelectText(_) | Action::ScrollIntoView | Action::DismissMenu => false,
        Action::SetValue(_) => !matches!(role, Some(Role::Slider | Role::ScrollBar)),
        Action::Insert(..) | Action::Key(_) => true,
        _ => place(aim).is_some(),
    }
}

fn is_keyboard(action: &Action) -> bool {
    matches!(action, Action::Insert(..) | Action::SetValue(_) | Action::Key(_))
}

/// Where the pointer goes, relative to the window.
fn place(aim: &Aim) -> Option<Point> {
    let whole = aim.window.bounds.at_origin();
    let area = match &aim.element {
        Some(element) => {
            element.bounds.filter(|_| !element.is(States::OFFSCREEN)).and_then(|area| area.intersection(whole))
        }
        None => Some(whole),
    };
    aim.point.or(area.map(|area| area.center()))
}

fn bursts<'t>(aim: &'t Aim, window: &Window, click_first: bool) -> Vec<Vec<Input<'t>>> {
    let on_screen = |point: Point| Point { x: window.bounds.x + point.x, y: window.bounds.y + point.y };
    let at = on_screen(place(aim).unwrap_or_default());
    let clicks = |button, count| {
        [Input::Move(at)].into_iter().chain([Input::Press(button), Input::Release(button)].repeat(count)).collect()
    };
    let with_ctrl = |key| vec![Input::Chord(Chord { modifiers: Modifiers::CTRL, key })];
    let role = aim.element.as_ref().map(|element| element.role);
    // A cell is replaced by typing into it; in a sheet, these shortcuts would leave it.
    let is_field = role != Some(Role::Cell);
    let mut bursts = Vec::from_iter((click_first && is_keyboard(&aim.action)).then(|| clicks(Button::Left, 1)));
    match &aim.action {
        Action::Key(chord) => bursts.push(vec![Input::Chord(*chord)]),
        Action::Insert(text, insertion) => {
            bursts.extend(
                (*insertion == Insertion::AtEnd && is_field && role.is_some())
                    .then(|| with_ctrl(Key::Named(NamedKey::End))),
            );
            bursts.extend(typing(text));
        }
        Action::SetValue(text) => {
            bursts.extend(is_field.then(|| with_ctrl(Key::Char('a'))));
            bursts.extend(text.is_empty().then(|| vec![Input::Chord(NamedKey::Delete.into())]));
            bursts.extend(typing(text));
            bursts.extend((!is_field).then(|| vec![Input::Chord(NamedKey::Enter.into())]));
        }
        Action::Hover => bursts.push(clicks(Button::Left, 0)),
        Action::DoubleClick => bursts.push(clicks(Button::Left, 2)),
        Action::SetExpanded(_) if role == Some(Role::TreeItem) => bursts.push(clicks(Button::Left, 2)),
        Action::RightClick => bursts.push(clicks(Button::Right, 1)),
        Action::Scroll(direction, notches) => bursts.push(vec![Input::Move(at), Input::Wheel(*direction, *notches)]),
        Action::Drag(to) => {
            let to = on_screen(*to);
            let along = |step| Point {
                x: at.x + (to.x - at.x) * step / DRAG_MOVES,
                y: at.y + (to.y - at.y) * step / DRAG_MOVES,
            };
            let moves = (1..=DRAG_MOVES).map(|step| Input::Move(along(step)));
            bursts.push(
                [Input::Move(at), Input::Press(Button::Left)]
                    .into_iter()
                    .chain(moves)
                    .chain([Input::Release(Button::Left)])
                    .collect(),
            );
        }
        _ => bursts.push(clicks(Button::Left, 1)),
    }
    bursts
}

/// A burst also ends where the focus may move, so that the next field is checked before it is typed into.
fn typing(text: &str) -> impl Iterator<Item = Vec<Input<'_>>> {
    text.split_inclusive(['\t', '\n']).flat_map(|run| {
        let starts: Vec<_> = run
            .grapheme_indices(true)
            .step_by(GRAPHEMES_PER_BURST)
            .map(|(start, _)| start)
            .chain([run.len()])
            .collect();
        starts.windows(2).map(|pair| vec![Input::Text(&run[pair[0]..pair[1]])]).collect::<Vec<_>>()
    })
}
