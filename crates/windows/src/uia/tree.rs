//! Reads what a window's provider publishes, into elements.

use std::sync::Arc;

use quiethand_model::{Deadline, Element, ElementKey, ErrorKind, Rect, Result, Role, States, limits};
use windows::Win32::UI::Accessibility::{
    UIA_ComboBoxControlTypeId, UIA_EditControlTypeId, UIA_IsEnabledPropertyId, UIA_MenuBarControlTypeId,
    UIA_NamePropertyId, UIA_RangeValueMaximumPropertyId, UIA_RangeValueMinimumPropertyId, UIA_SpinnerControlTypeId,
};

use windows::Win32::UI::WindowsAndMessaging::{GW_ENABLEDPOPUP, WS_TABSTOP};

use super::client::{Node, Reach};
use super::facts::{Facts, Patterns};
use super::registry::{self, Registry};
use super::tidying::{tidy, virtual_items};
use super::{Pages, clipping, grid, meaning, text};
use crate::controls::Kind;
use crate::error;
use crate::handle::{Hmenu, Hwnd};
use crate::quirks::{self, Toolkit};

/// A title and one control need this much, at a scale of 1.
const GROUP_HEIGHT: f64 = 36.0;

/// An element with what it contains.
pub struct Branch {
    pub element: Element,
    pub node: Node,
    pub facts: Facts,
    /// Set for a standard control, which is read by its own messages instead.
    pub control: Option<Kind>,
    pub children: Vec<Branch>,
}

impl Branch {
    /// Itself and all below it, each before its children.
    pub fn all(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        Box::new(std::iter::once(self).chain(self.children.iter().flat_map(Self::all)))
    }
}

/// One call's view of one provider.
pub struct Reader {
    pub host: Hwnd,
    pub toolkit: &'static Toolkit,
    /// The window's bounds, which elements' own are relative to.
    pub frame: Rect,
    pub scale: f64,
    pub deadline: Deadline,
    pub registry: Arc<Registry>,
    /// Elements that may still be read.
    pub budget: usize,
    pub pages: Pages,
    /// Where the standard controls lie that the provider's window holds.
    pub controls: Vec<Rect>,
    /// Something was taken as hidden because it is off the screen.
    pub has_left_out: bool,
}

impl Reader {
    pub fn whole(&mut self) -> Result<Branch> {
        let is_control = |hwnd: &Hwnd| self.control_kind(*hwnd).is_some();
        if self.toolkit.publishes_only_shown {
            self.controls = self.host.descendants().into_iter().filter(is_control).map(Hwnd::rect).collect();
        }
        // An owned dialog counts as a child, and Windows would walk all of its controls.
        let owns_dialog = self.host.related(GW_ENABLEDPOPUP).is_some_and(|it| it.class() == quirks::DIALOG_CLASS);
        let at_once = self.reads_subtrees() && self.controls.is_empty() && !owns_dialog;
        let reach = if at_once { Reach::Subtree } else { Reach::Children };
        let mut root = self.leaf(Node::of(self.host, reach)?, limits::TREE_TEXT).ok_or_else(error::gone)?;
        self.fill(&mut root, reach, 0)?;
        Ok(root)
    }

    /// One element, freshly read, with its whole value.
    pub fn one(&mut self, node: &Node) -> Result<Branch> {
        let mut branch = self.leaf(node.refreshed(Reach::Element)?, limits::WHOLE_TEXT).ok_or_else(error::gone)?;
        // A cached request may keep an error for each property, so that a dead element or a placeholder reads as disabled.
        if !branch.facts.enabled {
            node.live(UIA_IsEnabledPropertyId)?;
        }
        // These take their name, value or counts from what they contain.
        if matches!(branch.element.role, Role::Row | Role::List | Role::Table | Role::Tree)
            || meaning::may_be_bound(&branch.facts)
        {
            self.fill(&mut branch, Reach::Element, 0)?;
        }
        Ok(branch)
    }

    /// An element that was given before, perhaps by another process.
    pub fn find(&mut self, key: &ElementKey) -> Result<Node> {
        if self.registry.get(key).is_none() {
            self.whole()?;
        }
        self.registry.get(key).ok_or_else(error::gone)
    }

    /// Its children, read now.
    pub fn below(&mut self, node: &Node) -> Result<Vec<Branch>> {
        self.branches(node.refreshed(Reach::Children)?.children()?, Reach::Element, 0, &Facts::default())
    }

    fn reads_subtrees(&self) -> bool {
        self.toolkit.publishes_only_shown && self.pages == Pages::Read
    }

    fn is_free_of_controls(&self, facts: &Facts) -> bool {
        facts.bounds.is_some_and(|own| self.controls.iter().all(|control| control.intersection(own).is_none()))
    }

    /// Windows puts a window's dialogs and its native menus among its children. Both are read apart.
    fn is_read_apart(&self, Facts { hwnd, automation_id, control_type, .. }: &Facts) -> bool {
        let is_window = hwnd.is_some_and(|hwnd| hwnd.parent().is_none() && hwnd != self.host.root() && !hwnd.floats());
        let is_native_bar = || match automation_id.as_str() {
            "MenuBar" => Hmenu::bar_of(self.host.root()).is_some(),
            id => id == "SystemMenuBar",
        };
        is_window || (*control_type == UIA_MenuBarControlTypeId && is_native_bar())
    }

    fn control_kind(&self, hwnd: Hwnd) -> Option<Kind> {
        let kind = Kind::of(hwnd, self.deadline).ok()?;
        // WinForms draws these itself, so their own messages know neither state nor kind.
        let is_drawn =
            matches!(kind, Kind::Button | Kind::Label) && quirks::toolkit(&hwnd.class()).name == quirks::WINFORMS;
        Some(kind).filter(|&kind| kind != Kind::Other && !is_drawn)
    }

    pub fn leaf(&self, node: Node, text_limit: usize) -> Option<Branch> {
        let mut facts = node.facts();
        // Qt gives a date or time field the number 0, between 0 and 0.
        let has_no_range = || {
            [UIA_RangeValueMaximumPropertyId, UIA_RangeValueMinimumPropertyId]
                .into_iter()
                .all(|id| node.live(id).is_ok_and(|it| it.real() == 0.0))
        };
        if self.toolkit.name == quirks::QT
            && facts.control_type == UIA_SpinnerControlTypeId
            && facts.number == Some(0.0)
            && facts.text.as_deref() != Some("0")
            && has_no_range()
        {
            facts.number = None;
        }
        let role = match meaning::role(&facts, self.scale)? {
            // Qt has no element for a row, so its first cell stands for it.
            Role::Cell if self.toolkit.name == quirks::QT && facts.column == Some(0) => Role::Row,
            Role::Cell if facts.toggle.is_some() && facts.name.is_empty() => Role::CheckBox,
            role => role,
        };
        let control = facts.hwnd.filter(|&hwnd| hwnd != self.host).and_then(|hwnd| self.control_kind(hwnd));
        let mut element = meaning::element(&facts, role, text_limit);
        // An edit that no provider speaks for goes by its window's text, which is what it holds.
        if role == Role::Pane && control.is_some_and(Kind::is_edit) {
            element.name.clear();
        }
        element.key = registry::key(self.host, &facts.runtime_id);
        element.bounds = facts.bounds.map(|bounds| bounds.moved_by(-self.frame.x, -self.frame.y));
        // Some providers give no id, and Qt gives a tree's items and headers a new one each time, so its place stands for it.
        let has_no_id = facts.runtime_id.is_empty()
            || (self.toolkit.name == quirks::QT && matches!(role, Role::TreeItem | Role::Header));
        if has_no_id && let Some(Rect { x, y, height, .. }) = element.bounds {
            element.key = registry::key(self.host, &[-facts.control_type.0, x, y, height]);
        }
        if let Some(value) = control.is_none().then(|| self.further_value(&node, &facts, role, text_limit)).flatten() {
            element.set_value(&value, text_limit);
        }
        // Qt says of every combo box that it takes text.
        if (self.toolkit.name, role) == (quirks::QT, Role::ComboBox) {
            element.states.set(States::EDITABLE, field_of(&node).is_some());
        }
        self.registry.note(&element.key, &node);
        Some(Branch { element, node, facts, control, children: Vec::new() })
    }

    /// The value of an element that has no pattern for it.
    fn further_value(&self, node: &Node, facts: &Facts, role: Role, limit: usize) -> Option<String> {
        match role {
            _ if facts.password || facts.text.is_some() || facts.number.is_some() => None,
            Role::Edit | Role::Document if facts.has(Patterns::TEXT) => {
                text::Text::of(node).ok()?.start(limit + 1).ok()
            }
            Role::ComboBox => {
                let chosen = node.selected().ok()?.into_iter().next()?;
                let drawn = facts
                    .is_wpf_or_xaml()
                    .then(|| self.registry.drawn(chosen.refreshed(Reach::Element).ok()?.facts()))
                    .flatten();
                drawn.or_else(|| Some(chosen.live(UIA_NamePropertyId).ok()?.text()))
            }
            Role::Spinner => spinner_edit(facts, self.deadline)?.text(limit, self.deadline).ok(),
            _ => None,
        }
    }

    /// `cached` says how much came with the branch's node.
    fn fill(&mut self, branch: &mut Branch, cached: Reach, depth: u16) -> Result<()> {
        if depth >= limits::DEPTH {
            self.budget = 0;
            return Ok(());
        }
        let (nodes, below) = match cached {
            Reach::Subtree => (branch.node.children()?, Reach::Subtree),
            Reach::Children => (branch.node.children()?, Reach::Element),
            _ if self.deadline.has_passed() => return Err(error::not_responding()),
            _ if self.reads_by_cells(&branch.facts) && grid::is_long(&branch.facts) => {
                (self.rows_in_view(branch)?, Reach::Element)
            }
            _ if depth > 0 && self.reads_subtrees() && self.is_free_of_controls(&branch.facts) => {
                (branch.node.refreshed(Reach::Subtree)?.children()?, Reach::Subtree)
            }
            _ => (branch.node.refreshed(Reach::Children)?.children()?, Reach::Element),
        };
        branch.children = self.branches(nodes, below, depth + 1, &branch.facts)?;
        // A short grid too may have more rows than it shows.
        if branch.element.items.is_none() && self.reads_by_cells(&branch.facts) && grid::lacks_rows(branch) {
            let nodes = self.rows_in_view(branch)?;
            branch.children = self.branches(nodes, Reach::Element, depth + 1, &branch.facts)?;
        }
        if let Some(name) = self.drawn_name(branch, depth).filter(|name| *name != branch.facts.name) {
            branch.element.name = name.chars().take(limits::TREE_TEXT).collect();
            self.registry.note_drawn(&branch.facts, &branch.element.name);
        }
        tidy(branch);
        clipping::mark_outside(branch, self.toolkit.gives_clipped_places);
        if branch.element.items.is_none() && branch.facts.has(Patterns::ITEM_CONTAINER) {
            branch.element.items = virtual_items(branch);
        }
        Ok(())
    }

    fn drawn_name(&self, item: &Branch, depth: u16) -> Option<String> {
        let is_in_combo =
            || item.node.parent().ok().flatten().is_some_and(|it| it.facts().control_type == UIA_ComboBoxControlTypeId);
        let is_option = || self.host.floats() || (depth == 0 && is_in_combo());
        let parts = item.children.iter().map(|child| &child.facts);
        match meaning::may_be_bound(&item.facts) {
            true if item.children.is_empty() => self.registry.drawn(item.facts.clone()),
            true => meaning::drawn_name(&item.facts, &parts.collect::<Vec<_>>(), is_option),
            false => None,
        }
    }

    fn reads_by_cells(&self, facts: &Facts) -> bool {
        !self.toolkit.publishes_only_shown && grid::gives_cells(facts)
    }

    fn rows_in_view(&self, table: &mut Branch) -> Result<Vec<Node>> {
        let (nodes, items) = grid::in_view(&table.node, &table.facts, self.deadline)?;
        (table.element.scroll, table.element.items) = (Some((0, items.first as i64)), Some(items));
        Ok(nodes)
    }

    fn branches(&mut self, nodes: Vec<Node>, cached: Reach, depth: u16, parent: &Facts) -> Result<Vec<Branch>> {
        // A row that was found out of view is known by its cells.
        let is_hidden = |branch: &Branch| meaning::is_hidden(&branch.facts) && !meaning::is_hidden(parent);
        let mut branches = Vec::new();
        for node in nodes {
            let Some(budget) = self.budget.checked_sub(1) else { break };
            self.budget = budget;
            let branch = self.leaf(node, limits::TREE_TEXT).filter(|branch| !self.is_read_apart(&branch.facts));
            self.has_left_out |= branch.as_ref().is_some_and(is_hidden);
            let shown = branch.filter(|branch| !is_hidden(branch));
            let Some(mut branch) = shown else { continue };
            let opens = branch.control.is_none() && self.may_have_children(&branch, cached);
            match opens.then(|| self.fill(&mut branch, cached, depth)) {
                Some(Err(error)) if error.kind == ErrorKind::Gone => {}
                Some(Err(error)) => return Err(error),
                _ => match branches
                    .last_mut()
                    .filter(|row: &&mut Branch| row.facts.column == Some(0) && row.element.role == Role::Row)
                {
                    Some(row) if branch.facts.column > Some(0) => row.children.push(branch),
                    _ => branches.push(branch),
                },
            }
        }
        Ok(branches)
    }

    /// Where each look inside costs a request, only containers are worth one.
    fn may_have_children(&self, Branch { element: Element { role, .. }, facts, .. }: &Branch, cached: Reach) -> bool {
        use Role::*;
        let role = *role;
        let is_simple = match role {
            // A WinForms label that takes the focus holds links.
            Text => !facts.hwnd.is_some_and(|hwnd| hwnd.has_style(WS_TABSTOP.0)),
            // Qt calls a group box that can be checked a check box.
            CheckBox => facts.bounds.is_none_or(|bounds| f64::from(bounds.height) < GROUP_HEIGHT * self.scale),
            _ => matches!(role, Button | Cell | Header | Image | Link | ListItem | Radio),
        };
        !meaning::is_leaf(role)
            && (role != Document || self.pages == Pages::Read)
            && (matches!(cached, Reach::Subtree) || self.toolkit.publishes_only_shown || !is_simple)
    }
}

/// The edit in a combo box.
pub fn field_of(combo: &Node) -> Option<Node> {
    let children = combo.refreshed(Reach::Children).ok()?.children().ok()?;
    children.into_iter().find(|child| child.facts().control_type == UIA_EditControlTypeId)
}

/// The edit in a WinForms `NumericUpDown`.
pub fn spinner_edit(facts: &Facts, deadline: Deadline) -> Option<Hwnd> {
    facts.hwnd?.children().find(|&child| Kind::of(child, deadline).is_ok_and(Kind::is_edit))
}
