//! What UI Automation says about one element, as plain data.

use quiethand_model::Rect;
use windows::Win32::UI::Accessibility::*;

use super::value::Value;
use crate::handle::Hwnd;
use crate::quirks;

/// Enough to find an item by its text.
pub const OUTLINE: &[UIA_PROPERTY_ID] =
    &[UIA_ControlTypePropertyId, UIA_NamePropertyId, UIA_ValueValuePropertyId, UIA_IsPasswordPropertyId];

pub const IDENTITY: &[UIA_PROPERTY_ID] =
    &[UIA_RuntimeIdPropertyId, UIA_ControlTypePropertyId, UIA_BoundingRectanglePropertyId];

pub const DETAILS: &[UIA_PROPERTY_ID] = &[
    UIA_AcceleratorKeyPropertyId,
    UIA_AccessKeyPropertyId,
    UIA_AutomationIdPropertyId,
    UIA_BoundingRectanglePropertyId,
    UIA_ExpandCollapseExpandCollapseStatePropertyId,
    UIA_FrameworkIdPropertyId,
    UIA_GridColumnCountPropertyId,
    UIA_GridItemColumnPropertyId,
    UIA_GridRowCountPropertyId,
    UIA_HasKeyboardFocusPropertyId,
    UIA_IsEnabledPropertyId,
    UIA_IsKeyboardFocusablePropertyId,
    UIA_IsOffscreenPropertyId,
    UIA_LegacyIAccessibleRolePropertyId,
    UIA_LegacyIAccessibleStatePropertyId,
    UIA_NativeWindowHandlePropertyId,
    UIA_RangeValueIsReadOnlyPropertyId,
    UIA_RangeValueValuePropertyId,
    UIA_RuntimeIdPropertyId,
    UIA_ScrollHorizontalScrollPercentPropertyId,
    UIA_ScrollVerticalScrollPercentPropertyId,
    UIA_SelectionItemIsSelectedPropertyId,
    UIA_ToggleToggleStatePropertyId,
    UIA_ValueIsReadOnlyPropertyId,
    UIA_WindowIsModalPropertyId,
];

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Patterns: u16 {
        const EXPAND = 1;
        const GRID = 1 << 1;
        const GRID_ITEM = 1 << 2;
        const INVOKE = 1 << 3;
        const ITEM_CONTAINER = 1 << 4;
        const RANGE = 1 << 5;
        const SCROLL = 1 << 6;
        const SCROLL_ITEM = 1 << 7;
        const SELECT = 1 << 8;
        const TEXT = 1 << 9;
        const TOGGLE = 1 << 10;
        const VALUE = 1 << 11;
    }
}

/// A pattern's properties have defaults, so they mean something only where it is available.
pub const AVAILABILITY: [(Patterns, UIA_PROPERTY_ID); 12] = [
    (Patterns::EXPAND, UIA_IsExpandCollapsePatternAvailablePropertyId),
    (Patterns::GRID, UIA_IsGridPatternAvailablePropertyId),
    (Patterns::GRID_ITEM, UIA_IsGridItemPatternAvailablePropertyId),
    (Patterns::INVOKE, UIA_IsInvokePatternAvailablePropertyId),
    (Patterns::ITEM_CONTAINER, UIA_IsItemContainerPatternAvailablePropertyId),
    (Patterns::RANGE, UIA_IsRangeValuePatternAvailablePropertyId),
    (Patterns::SCROLL, UIA_IsScrollPatternAvailablePropertyId),
    (Patterns::SCROLL_ITEM, UIA_IsScrollItemPatternAvailablePropertyId),
    (Patterns::SELECT, UIA_IsSelectionItemPatternAvailablePropertyId),
    (Patterns::TEXT, UIA_IsTextPatternAvailablePropertyId),
    (Patterns::TOGGLE, UIA_IsTogglePatternAvailablePropertyId),
    (Patterns::VALUE, UIA_IsValuePatternAvailablePropertyId),
];

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub runtime_id: Vec<i32>,
    pub hwnd: Option<Hwnd>,
    pub control_type: UIA_CONTROLTYPE_ID,
    pub patterns: Patterns,
    /// Its own toolkit, which inside a host window is not that window's.
    pub framework: String,
    pub name: String,
    pub automation_id: String,
    pub accelerator: String,
    pub access_key: String,
    /// On the screen.
    pub bounds: Option<Rect>,
    pub enabled: bool,
    pub focusable: bool,
    pub focused: bool,
    pub offscreen: bool,
    pub password: bool,
    pub modal: bool,
    pub read_only: bool,
    pub text: Option<String>,
    pub number: Option<f64>,
    pub toggle: Option<ToggleState>,
    pub expansion: Option<ExpandCollapseState>,
    pub selected: Option<bool>,
    /// Percentages across and down; negative where it cannot scroll.
    pub scroll: Option<(f64, f64)>,
    /// Rows and columns.
    pub grid: Option<(u32, u32)>,
    pub column: Option<u32>,
    pub legacy_role: u32,
    pub legacy_state: u32,
}

impl Facts {
    pub fn read(get: impl Fn(UIA_PROPERTY_ID) -> Value) -> Self {
        let patterns = AVAILABILITY.iter().filter(|(_, id)| get(*id).flag()).map(|(pattern, _)| *pattern).collect();
        let has = |pattern| Patterns::contains(&patterns, pattern);
        // A state that could not be read is unknown, not empty or off.
        let state = |pattern, id| has(pattern).then(|| get(id)).filter(Value::is_present);
        let count = |id| get(id).int().max(0) as u32;
        let password = get(UIA_IsPasswordPropertyId).flag();
        Self {
            runtime_id: get(UIA_RuntimeIdPropertyId).ints().to_vec(),
            hwnd: Hwnd::from_bits(get(UIA_NativeWindowHandlePropertyId).int() as isize),
            control_type: UIA_CONTROLTYPE_ID(get(UIA_ControlTypePropertyId).int()),
            patterns,
            framework: get(UIA_FrameworkIdPropertyId).text(),
            name: get(UIA_NamePropertyId).text(),
            automation_id: get(UIA_AutomationIdPropertyId).text(),
            accelerator: get(UIA_AcceleratorKeyPropertyId).text(),
            access_key: get(UIA_AccessKeyPropertyId).text(),
            bounds: rect(get(UIA_BoundingRectanglePropertyId).reals()),
            enabled: get(UIA_IsEnabledPropertyId).flag(),
            focusable: get(UIA_IsKeyboardFocusablePropertyId).flag(),
            focused: get(UIA_HasKeyboardFocusPropertyId).flag(),
            offscreen: get(UIA_IsOffscreenPropertyId).flag(),
            password,
            modal: get(UIA_WindowIsModalPropertyId).flag(),
            read_only: (has(Patterns::RANGE) && get(UIA_RangeValueIsReadOnlyPropertyId).flag())
                || (!has(Patterns::RANGE) && has(Patterns::VALUE) && get(UIA_ValueIsReadOnlyPropertyId).flag()),
            text: state(Patterns::VALUE, UIA_ValueValuePropertyId).filter(|_| !password).map(|text| text.text()),
            number: state(Patterns::RANGE, UIA_RangeValueValuePropertyId).map(|number| number.real()),
            toggle: state(Patterns::TOGGLE, UIA_ToggleToggleStatePropertyId).map(|state| ToggleState(state.int())),
            expansion: state(Patterns::EXPAND, UIA_ExpandCollapseExpandCollapseStatePropertyId)
                .map(|state| ExpandCollapseState(state.int())),
            selected: state(Patterns::SELECT, UIA_SelectionItemIsSelectedPropertyId).map(|state| state.flag()),
            scroll: has(Patterns::SCROLL).then(|| {
                let across = get(UIA_ScrollHorizontalScrollPercentPropertyId).real();
                (across, get(UIA_ScrollVerticalScrollPercentPropertyId).real())
            }),
            grid: has(Patterns::GRID)
                .then(|| (count(UIA_GridRowCountPropertyId), count(UIA_GridColumnCountPropertyId))),
            column: has(Patterns::GRID_ITEM).then(|| count(UIA_GridItemColumnPropertyId)),
            legacy_role: count(UIA_LegacyIAccessibleRolePropertyId),
            legacy_state: get(UIA_LegacyIAccessibleStatePropertyId).int() as u32,
        }
    }

    pub fn is_wpf_or_xaml(&self) -> bool {
        [quirks::WPF, quirks::XAML].contains(&self.framework.as_str())
    }

    pub fn has(&self, pattern: Patterns) -> bool {
        self.patterns.contains(pattern)
    }
}

fn rect(numbers: &[f64]) -> Option<Rect> {
    let [x, y, width, height] = <[f64; 4]>::try_from(numbers).ok()?.map(|number| number.round() as i32);
    Some(Rect { x, y, width, height }).filter(|rect| !rect.is_empty())
}
