//! Chooses the route for an action on an element, and calls control patterns.

use std::iter::successors;
use std::time::Duration;

use quiethand_model::{
    Action, Deadline, Delivery, ElementKey, ErrorKind, Key, NamedKey, Request, Result, Role, States, Technique,
};
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::{BM_CLICK, WS_CAPTION};
use windows::core::Interface;

use super::client::{Node, Pattern};
use super::error::Translated;
use super::facts::Facts;
use super::tree::Branch;
use super::{Uia, items, meaning, menus, registry};
use crate::handle::{Hwnd, post_all};
use crate::quirks::{self, Mouse, Toolkit};
use crate::shield::Fence;
use crate::{error, focus, sent, worker};

/// A call that takes longer has probably opened a dialog, and is left to finish on its own.
const PATIENCE: Duration = Duration::from_millis(200);

/// `None` where a route does not apply, and nothing was sent.
pub type Route = Result<Option<Delivery>>;

/// What it means that a call has returned.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// It asked for an end state, so a second way to that state does no harm.
    Settled,
    /// The provider may only have queued it.
    Queued,
}

pub struct Actor<'a> {
    pub uia: &'a Uia,
    pub request: Request<'a>,
    pub host: Hwnd,
    pub toolkit: &'static Toolkit,
    pub target: Branch,
}

struct Agile<P>(P);

// SAFETY: see `Client`.
unsafe impl<P: Interface> Send for Agile<P> {}

/// Tries each route until one applies.
macro_rules! first {
    ($($route:expr),+ $(,)?) => {{
        $(if let Some(delivery) = $route? {
            return Ok(Some(delivery));
        })+
        Ok(None)
    }};
}
pub(super) use first;

impl<'a> Actor<'a> {
    pub fn on(uia: &'a Uia, request: Request<'a>, key: &ElementKey) -> Result<Self> {
        let host = registry::host(key).ok_or_else(error::gone)?;
        let target = uia.with(request.window, key, request.deadline, |reader, node| reader.item(node))?;
        Ok(Self { uia, request, host, toolkit: quirks::toolkit(&host.class()), target })
    }

    /// The same element, read again.
    pub fn again(&self) -> Result<Self> {
        Self::on(self.uia, self.request, &self.target.element.key)
    }

    pub fn role(&self) -> Role {
        self.target.element.role
    }

    pub fn is(&self, states: States) -> bool {
        self.target.element.is(states)
    }

    /// A row, or a cell whatever it shows.
    pub fn is_row_or_cell(&self) -> bool {
        meaning::is_item(self.role()) || self.target.facts.column.is_some()
    }

    /// Reads from the element, on a worker.
    pub fn ask<T: Send + 'static>(&self, read: impl FnOnce(&Node) -> Result<T> + Send + 'static) -> Result<T> {
        let node = self.target.node.clone();
        worker::within(self.request.deadline, move || read(&node))
    }

    /// Makes a call that acts. Providers return errors after they have acted, so none proves that it did not.
    pub fn commit(
        &self,
        technique: Technique,
        effect: Effect,
        call: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Delivery {
        // Disabling a window closes its menus.
        let needs_fence = self.toolkit.activates && menus::popups(self.host).is_empty();
        let fence = needs_fence.then(|| Fence::around(self.request.window.into())).flatten();
        let answer = worker::within(Deadline::after(PATIENCE), move || {
            Ok(if let Some(fence) = fence { fence.during(PATIENCE, call) } else { call() })
        });
        if !answer.as_ref().is_err_and(|error| error.kind == ErrorKind::Unavailable) {
            sent::note(technique);
        }
        match answer {
            Ok(Ok(())) if effect == Effect::Settled && !self.toolkit.answers_early => Delivery::Handled(technique),
            Ok(Ok(())) => Delivery::Sent(technique),
            Ok(Err(error)) => Delivery::MaybeSent(technique, error),
            Err(error) if error.kind == ErrorKind::NotResponding => Delivery::Sent(technique),
            Err(error) if error.kind == ErrorKind::Unavailable => Delivery::NotSent(error),
            Err(error) => Delivery::MaybeSent(technique, error),
        }
    }

    /// Calls a method of one of the element's patterns, if it has that pattern.
    pub fn call<P: Pattern + 'static>(
        &self,
        technique: Technique,
        effect: Effect,
        method: impl FnOnce(&P) -> windows::core::Result<()> + Send + 'static,
    ) -> Route {
        if self.request.tried.contains(&technique) {
            return Ok(None);
        }
        let pattern = self.ask(|node| Ok(node.pattern::<P>()?.map(Agile)))?;
        Ok(pattern.map(|pattern| self.commit(technique, effect, move || method(&{ pattern }.0).translated())))
    }

    /// For the methods that take no argument.
    fn plain<P: Pattern + 'static>(
        &self,
        technique: Technique,
        effect: Effect,
        method: unsafe fn(&P) -> windows::core::Result<()>,
    ) -> Route {
        // SAFETY: a plain call on a live interface.
        self.call(technique, effect, move |pattern| unsafe { method(pattern) })
    }

    pub fn deliver(&self) -> Result<Delivery> {
        let what = format!("that action on this {} of a {} window", self.role(), self.toolkit.name);
        self.route()?.ok_or_else(|| error::unsupported(&what))
    }

    fn route(&self) -> Route {
        let action = self.request.action;
        match action {
            Action::Click | Action::DoubleClick | Action::RightClick | Action::Hover | Action::Drag(_)
                if self.request.point.is_some() && self.toolkit.mouse == Mouse::Posted && !self.is_drawn_button() =>
            {
                self.mouse(action)
            }
            Action::Click => self.click(),
            Action::DoubleClick => first!(self.open_item(), self.mouse(action)),
            Action::RightClick => first!(self.mouse(action), self.context_menu()),
            Action::Hover | Action::Drag(_) => self.mouse(action),
            Action::Focus => self.focus(),
            Action::Insert(text, place) => self.insert(text, *place),
            Action::SetValue(text) => self.set_value(text),
            Action::Key(chord) if chord.key == Key::Named(NamedKey::Escape) && !self.toolkit.takes_keys => self.close(),
            Action::Key(chord) => self.key(*chord),
            Action::Select if matches!(self.role(), Role::MenuItem | Role::Radio) => self.click(),
            Action::Select => self.select(),
            Action::SelectText(range) => self.select_text(range.clone()),
            Action::SetChecked(checked) => self.check(*checked),
            Action::SetExpanded(expanded) => self.expand(*expanded),
            Action::Scroll(direction, notches) => self.scroll(*direction, *notches),
            Action::ScrollIntoView => self.reveal(),
            Action::DismissMenu => first!(self.expand(false), self.close()),
        }
    }

    /// WinForms drops a click on a button unless the real cursor is over it.
    fn is_drawn_button(&self) -> bool {
        self.target.facts.hwnd.is_some_and(|hwnd| hwnd.class().starts_with("WindowsForms10.B"))
    }

    pub fn press_drawn_button(&self) -> Route {
        let button = self.target.facts.hwnd.filter(|_| self.is_drawn_button());
        button.map(|button| post_all("BM_CLICK", [button.message(BM_CLICK, 0, 0)])).transpose()
    }

    fn click_if_preferred(&self) -> Route {
        if self.toolkit.prefers_messages && !self.is(States::OFFSCREEN) { self.mouse(&Action::Click) } else { Ok(None) }
    }

    pub fn invoke(&self) -> Route {
        self.plain("Invoke", Effect::Queued, IUIAutomationInvokePattern::Invoke)
    }

    pub fn toggle(&self) -> Route {
        self.plain("Toggle", Effect::Queued, IUIAutomationTogglePattern::Toggle)
    }

    pub fn select_item(&self) -> Route {
        self.plain("SelectionItem", Effect::Settled, IUIAutomationSelectionItemPattern::Select)
    }

    pub fn click(&self) -> Route {
        let unfold = || if self.is(States::EXPANDABLE) { self.expand(!self.is(States::EXPANDED)) } else { Ok(None) };
        match self.role() {
            Role::MenuItem if self.is(States::EXPANDABLE) => self.expand(true),
            Role::MenuItem => first!(
                self.click_if_preferred(),
                self.invoke(),
                self.toggle(),
                self.select_item(),
                self.default_action()
            ),
            Role::Edit | Role::Document if self.request.point.is_none() => self.focus(),
            // There, selecting a row skips its click handler.
            Role::ListItem if self.target.facts.framework == quirks::XAML => first!(self.invoke(), self.select()),
            Role::ListItem if self.toolkit.name == quirks::CHROMIUM => first!(self.default_action(), self.select()),
            role if meaning::is_item(role) || role == Role::Tab => first!(self.select(), self.invoke()),
            // Qt offers Invoke on these too, and does nothing.
            Role::Text | Role::Image | Role::Group | Role::Pane if self.toolkit.name == quirks::QT => {
                self.mouse(&Action::Click)
            }
            // A pattern would lose the position, which is what matters on these.
            Role::Pane | Role::Group | Role::Image | Role::Slider | Role::Edit | Role::Document
                if self.request.point.is_some() =>
            {
                self.mouse(&Action::Click)
            }
            _ => first!(
                self.flip_by_toolkit(),
                self.press_drawn_button(),
                self.press_if_needed(),
                self.invoke(),
                self.toggle(),
                self.select_item(),
                unfold(),
                self.default_action(),
                self.mouse(&Action::Click),
            ),
        }
    }

    /// Where a pattern would leave out part of a click, or block.
    pub fn press_if_needed(&self) -> Route {
        // A caret means that a field has the focus, and its text is handed over only when it loses that.
        let leaves_field = || Hwnd::new(self.host.thread_state().hwndCaret).is_some();
        match self.toolkit.name {
            quirks::WINFORMS if self.target.facts.hwnd.is_none() => self.click_if_preferred(),
            // Invoke leaves the focus in a field, which then never finishes its editing.
            quirks::QT if self.role() == Role::Button && !focus::is_in_front(self.host) => self.click_in_place(),
            _ if self.is(States::CHECKABLE) || (self.role() == Role::Button && leaves_field()) => self.press(),
            _ => Ok(None),
        }
    }

    fn default_action(&self) -> Route {
        if self.ask(|node| Ok(node.live(UIA_LegacyIAccessibleDefaultActionPropertyId)?.text().is_empty()))? {
            return Ok(None);
        }
        self.plain("LegacyIAccessible", Effect::Queued, IUIAutomationLegacyIAccessiblePattern::DoDefaultAction)
    }

    /// In XAML and Explorer, invoking a row is what a double click does.
    fn open_item(&self) -> Route {
        let opens = self.toolkit.mouse == Mouse::Ignored || self.host.class() == "DirectUIHWND";
        if opens && meaning::is_item(self.role()) { self.invoke() } else { Ok(None) }
    }

    fn context_menu(&self) -> Route {
        if self.request.point.is_some() && !meaning::is_item(self.role()) {
            return Ok(None);
        }
        // The menu is that of the selection.
        if self.target.facts.selected == Some(false)
            && (self.select_item()?.is_none() || !self.again()?.is(States::SELECTED))
        {
            return Err(ErrorKind::Denied.because("the list did not take the selection"));
        }
        let Ok(element) = self.target.node.0.cast::<IUIAutomationElement3>().map(Agile) else { return Ok(None) };
        Ok(Some(self.commit("ShowContextMenu", Effect::Queued, move || {
            // SAFETY: a plain call on a live interface.

            unsafe { { element }.0.ShowContextMenu() }.translated()
        })))
    }

    /// What Escape does to a dialog inside a window.
    fn close(&self) -> Route {
        self.plain("Window", Effect::Queued, IUIAutomationWindowPattern::Close)
    }

    pub fn select(&self) -> Route {
        let is_combo = |facts: &Facts| facts.control_type == UIA_ComboBoxControlTypeId;
        let combo = if self.role() == Role::ListItem { self.around(is_combo)? } else { None };
        if let Some(closed) = combo.as_ref().filter(|combo| combo.is(States::EXPANDABLE) && !combo.is(States::EXPANDED))
        {
            return self.choose_in(closed);
        }
        // A placeholder has no patterns that work, and a click needs its row in view.
        let is_far = self.is(States::OFFSCREEN)
            && (self.toolkit.prefers_messages || self.ask(|node| Ok(items::is_placeholder(node)))?);
        if is_far && self.reveal()?.is_some() { self.again()?.select_shown(combo) } else { self.select_shown(combo) }
    }

    fn select_shown(&self, combo: Option<Self>) -> Route {
        if let Some(delivery) = self.click_if_preferred()? {
            return Ok(Some(delivery));
        }
        let Some(delivery) = self.select_item()? else { return self.mouse(&Action::Click) };
        // A click would have closed the list.
        combo.filter(|_| !self.toolkit.answers_early).map(|combo| combo.expand(false));
        Ok(Some(delivery))
    }

    /// The element itself, or the nearest around it, that passes the test.
    pub fn around(&self, passes: impl Fn(&Facts) -> bool + Send + 'static) -> Result<Option<Self>> {
        self.related(move |node| {
            // Above a top-level window there is only the desktop.
            let is_top = |node: &Node| {
                node.facts().hwnd.is_some_and(|hwnd| hwnd.parent().is_none() && hwnd.has_style(WS_CAPTION.0))
            };
            let mut outward =
                successors(Some(node.clone()), |node| if is_top(node) { None } else { node.parent().ok()? });
            outward.find(|node| passes(&node.facts()))
        })
    }

    /// Another element, which is found from this one.
    pub fn related(&self, find: impl FnOnce(&Node) -> Option<Node> + Send + 'static) -> Result<Option<Self>> {
        let mut reader = self.uia.reader(self.request.window, self.host, self.request.deadline);
        let found = self.ask(move |node| find(node).map(|node| reader.one(&node)).transpose())?;
        Ok(found.map(|target| Self { target, ..*self }))
    }

    pub fn realize(&self) -> Route {
        if !self.ask(|node| Ok(items::is_placeholder(node)))? {
            return Ok(None);
        }
        self.plain("VirtualizedItem", Effect::Settled, IUIAutomationVirtualizedItemPattern::Realize)
    }

    pub fn scroll_into_view(&self) -> Route {
        self.plain("ScrollItem", Effect::Settled, IUIAutomationScrollItemPattern::ScrollIntoView)
    }

    fn expand(&self, expanded: bool) -> Route {
        use IUIAutomationExpandCollapsePattern as Expander;
        let by_pattern = || {
            self.plain("ExpandCollapse", Effect::Settled, if expanded { Expander::Expand } else { Expander::Collapse })
        };
        match self.role() {
            Role::TreeItem if self.toolkit.prefers_messages => {
                first!(self.key(if expanded { NamedKey::Right } else { NamedKey::Left }.into()), by_pattern())
            }
            Role::MenuItem | Role::ComboBox if expanded => {
                first!(self.prepared(), by_pattern(), self.mouse(&Action::Click))
            }
            _ => by_pattern(),
        }
    }
}
