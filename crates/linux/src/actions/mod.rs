//! Delivers one action by the first route that applies: AT-SPI, then events sent to the window.

mod choose;
mod focus;
mod press;
mod scroll;
pub mod text;

use quiethand_model::{Action, Chord, Delivery, Element, ErrorKind, Modifiers, Point, Request, Role, Technique};

use crate::atspi::sending::Sending;
use crate::dbus::{Batch, Call, Object, Peer};
use crate::error::{Fallible, gone, needs_real_input, unsupported};
use crate::synthetic::{SENT_CLICK, Synthetic};
use crate::target::{Frame, Target};
use crate::tree::table::Row;
use crate::tree::{Key, Part};
use crate::{keys, shield};

const MOST_ACTIONS: i32 = 16;
const SENT_KEYS: Technique = "XSendEvent keys";
const SENT_MOTION: Technique = "XSendEvent motion";

pub fn deliver(target: &Target, request: Request) -> Fallible<Delivery> {
    let is_private = target.window.private;
    match (request.action, request.element) {
        (Action::DismissMenu, _) => {
            shield::dismiss_menus(&target.desktop, &[target.window.pid]).map(|_| Delivery::Sent("Escape"))
        }
        (Action::Focus, None) if is_private && request.point.is_none() => {
            let (x, window) = target.on_x()?;
            x.activate(window)?;
            x.ping(window, request.deadline).map(|_| Delivery::Handled("SetInputFocus"))
        }
        (Action::Key(_) | Action::Hover, _) | (_, None) if is_private => as_real_input(),
        (Action::RightClick, _) => needs_real_input("an open menu would take the person's keyboard"),
        (Action::Drag(_), _) => needs_real_input("dragging takes the real pointer"),
        (_, Some(element)) => Subject::new(&target.frame()?, element, request)?.deliver(),
        (_, None) => without_element(target, request),
    }
}

/// The engine's cue to use XTEST, which on the private display disturbs nobody.
fn as_real_input<T>() -> Fallible<T> {
    unsupported("on the private display this goes as real input")
}

/// To a position, or to whatever has the window's focus.
fn without_element(target: &Target, request: Request) -> Fallible<Delivery> {
    let synthetic = Synthetic::attach(target)?;
    synthetic.pretend_focus()?;
    let point =
        request.point.unwrap_or(Point { x: target.window.bounds.width / 2, y: target.window.bounds.height / 2 });
    let presses = match (request.action, request.point) {
        (Action::Focus, None) => return synthetic.pretend_focus_afresh().map(|()| Delivery::Handled("FocusIn")),
        (Action::Click | Action::Focus, Some(_)) => {
            return Ok(sent(SENT_CLICK, synthetic.click_afresh(point, 1)));
        }
        (Action::DoubleClick, Some(_)) => return Ok(sent(SENT_CLICK, synthetic.click_afresh(point, 2))),
        (Action::Hover, Some(_)) => return Ok(sent(SENT_MOTION, synthetic.hover(point))),
        (&Action::Scroll(direction, notches), _) => return Ok(scroll::wheel(&synthetic, point, direction, notches)),
        (&Action::Key(chord), _) => vec![keys::press_of(chord)],
        (Action::Insert(text, _), _) => keys::presses_of(text),
        _ => return unsupported("that needs a control, and none is published there"),
    };
    if request.point.is_some() {
        synthetic.click_afresh(point, 1)?;
        synthetic.settle()?;
    }
    // Finding the focus takes a whole read, which a shortcut that enters nothing can do without.
    let enters_nothing =
        |chord: &Chord| chord.modifiers.contains(Modifiers::CTRL) && chord.key != quiethand_model::Key::Char('v');
    if !matches!(request.action, Action::Key(chord) if enters_nothing(chord)) {
        focus::refuse_password(target)?;
    }
    Ok(sent(SENT_KEYS, synthetic.press_keys(&presses)))
}

/// Sent events are never acknowledged, and some may be out when sending fails.
fn sent(technique: Technique, outcome: Fallible<()>) -> Delivery {
    match outcome {
        Ok(()) => Delivery::Sent(technique),
        Err(fault) if fault.is(ErrorKind::Unsupported) => Delivery::NotSent(fault.0),
        Err(fault) => Delivery::MaybeSent(technique, fault.0),
    }
}

/// The element that an action is aimed at.
struct Subject<'a> {
    frame: &'a Frame<'a>,
    element: &'a Element,
    key: Key,
    request: Request<'a>,
}

impl<'a> Subject<'a> {
    fn new(frame: &'a Frame<'a>, element: &'a Element, request: Request<'a>) -> Fallible<Self> {
        Ok(Self { frame, element, key: Key::parse(&element.key)?, request })
    }

    fn deliver(&self) -> Fallible<Delivery> {
        match self.request.action {
            Action::Click => self.click(),
            Action::DoubleClick => self.double_click(),
            Action::SetChecked(_) => self.toggle(),
            Action::SetExpanded(open) => self.set_expanded(*open),
            Action::Select => self.select(),
            Action::Focus => self.focus(),
            Action::Key(chord) => self.type_keys(&[keys::press_of(*chord)]),
            Action::Insert(text, place) => self.insert(text, *place),
            Action::SetValue(value) => self.set_value(value),
            Action::SelectText(range) => self.select_text(range),
            Action::Scroll(direction, notches) => self.scroll(*direction, *notches),
            Action::ScrollIntoView => self.scroll_into_view(),
            Action::Hover => self.hover(),
            Action::RightClick | Action::Drag(_) | Action::DismissMenu => unsupported("no control takes that"),
        }
    }

    fn role(&self) -> Role {
        self.element.role
    }

    /// The object that stands for it: of a row, the first cell.
    fn object(&self) -> Fallible<Object> {
        let container = &self.key.object;
        match self.key.part {
            Part::Itself => Ok(container.clone()),
            Part::Row(row) => Ok(Row::read_one(self.frame, container, row)?.cells.swap_remove(0)),
            Part::SheetCell { row, column } => self.frame.ask(container.cell(row, column))?.ok_or_else(gone),
            Part::Option(_) => unsupported("an option of a closed combo box can only be selected"),
        }
    }

    /// The number of the first of these actions that the object offers.
    fn find_action(&self, object: &Object, wanted: &[&str]) -> Fallible<Option<i32>> {
        let count = self.frame.ask(object.action_count())?.unwrap_or(0).min(MOST_ACTIONS);
        let offered = self.frame.ask_all((0..count).map(|index| object.action_name(index)))?;
        let find = |wanted: &&str| {
            offered.iter().position(|name| name.as_ref().is_some_and(|n| n.eq_ignore_ascii_case(wanted)))
        };
        Ok(wanted.iter().find_map(find).map(|index| index as i32))
    }

    /// Toolkits may answer `DoAction` first and act later, so it is never called handled.
    fn do_action(&self, object: &Object, index: i32) -> Fallible<Delivery> {
        Ok(match self.send("DoAction", vec![object.do_action(index)])? {
            Delivery::Handled(technique) => Delivery::Sent(technique),
            other => other,
        })
    }

    /// Sends calls that change something, without waiting for a dialog that they open. A result of
    /// false proves nothing: toolkits give it after acting, too.
    fn send(&self, technique: Technique, calls: Vec<Call<bool>>) -> Fallible<Delivery> {
        if self.request.tried.contains(&technique) {
            return unsupported("no other route is left for this control");
        }
        let mut batch = Batch::default();
        for call in calls {
            batch.add(call);
        }
        let sending = Sending::prepare(&self.frame.application, batch, self.request.deadline)?;
        self.frame.target.sent.set(Some(technique));
        Ok(match sending.send(self.request.deadline) {
            Ok(true) => Delivery::Handled(technique),
            Ok(false) => Delivery::Sent(technique),
            Err(fault) if fault.is(ErrorKind::Gone) => Delivery::Sent(technique),
            Err(fault) => Delivery::MaybeSent(technique, fault.0),
        })
    }
}
