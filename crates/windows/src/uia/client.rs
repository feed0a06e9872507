//! The connection to UI Automation, and its elements behind safe calls. All of them may block, so
//! they are made on workers.

use std::sync::OnceLock;

use quiethand_model::{ErrorKind, Result};
use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance};
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows::core::Interface;

use super::error::Translated;
use super::facts::{self, Facts};
use super::value::Value;
use crate::handle::Hwnd;

/// These only end calls that we have already abandoned.
const CONNECTION_MS: u32 = 5_000;
const TRANSACTION_MS: u32 = 20_000;

/// How much one request brings, always over the control view.
#[derive(Clone, Copy)]
pub enum Reach {
    Element,
    Children,
    Subtree,
    /// The subtree, with only what a search needs.
    Outline,
    /// The element's runtime id, control type and place alone.
    Identity,
}

pub struct Client {
    pub automation: IUIAutomation2,
    requests: [IUIAutomationCacheRequest; 5],
    walker: IUIAutomationTreeWalker,
}

// SAFETY: the process keeps a multithreaded apartment, and no thread that calls these enters another.
unsafe impl Send for Client {}
// SAFETY: as above; the cache requests are not changed once they are made.
unsafe impl Sync for Client {}

impl Client {
    /// Connects at the first call, which is what loads UI Automation into the process.
    pub fn get() -> Result<&'static Self> {
        static CLIENT: OnceLock<Client> = OnceLock::new();
        CLIENT.get().map_or_else(|| Self::connect().translated().map(|client| CLIENT.get_or_init(|| client)), Ok)
    }

    fn connect() -> windows::core::Result<Self> {
        windows::core::init_mta()?;
        // SAFETY: plain calls on live interfaces.
        unsafe {
            let automation: IUIAutomation2 = CoCreateInstance(&CUIAutomation8, None, CLSCTX_INPROC_SERVER)?;
            // Left on, it would bring a window to the front before each action.
            automation.SetAutoSetFocus(false)?;
            automation.SetConnectionTimeout(CONNECTION_MS)?;
            automation.SetTransactionTimeout(TRANSACTION_MS)?;
            let request = |scope, properties: &[&[UIA_PROPERTY_ID]]| {
                let request = automation.CreateCacheRequest()?;
                request.SetTreeScope(scope)?;
                properties.concat().into_iter().try_for_each(|id| request.AddProperty(id)).map(|()| request)
            };
            let all = [facts::OUTLINE, facts::DETAILS, &facts::AVAILABILITY.map(|(_, id)| id)];
            let requests = [
                request(TreeScope_Element, &all)?,
                request(TreeScope(TreeScope_Element.0 | TreeScope_Children.0), &all)?,
                request(TreeScope_Subtree, &all)?,
                request(TreeScope_Subtree, &[facts::OUTLINE])?,
                request(TreeScope_Element, &[facts::IDENTITY])?,
            ];
            Ok(Self { requests, walker: automation.ControlViewWalker()?, automation })
        }
    }
}

fn request(reach: Reach) -> Result<&'static IUIAutomationCacheRequest> {
    Ok(&Client::get()?.requests[reach as usize])
}

/// A control pattern's interface.
pub trait Pattern: Interface {
    const ID: UIA_PATTERN_ID;
}

macro_rules! patterns {
    ($($interface:ident = $id:ident;)*) => {$(
        impl Pattern for $interface {
            const ID: UIA_PATTERN_ID = $id;
        }
    )*};
}

patterns! {
    IUIAutomationExpandCollapsePattern = UIA_ExpandCollapsePatternId;
    IUIAutomationGridPattern = UIA_GridPatternId;
    IUIAutomationInvokePattern = UIA_InvokePatternId;
    IUIAutomationItemContainerPattern = UIA_ItemContainerPatternId;
    IUIAutomationLegacyIAccessiblePattern = UIA_LegacyIAccessiblePatternId;
    IUIAutomationRangeValuePattern = UIA_RangeValuePatternId;
    IUIAutomationScrollItemPattern = UIA_ScrollItemPatternId;
    IUIAutomationScrollPattern = UIA_ScrollPatternId;
    IUIAutomationSelectionItemPattern = UIA_SelectionItemPatternId;
    IUIAutomationSelectionPattern = UIA_SelectionPatternId;
    IUIAutomationTextPattern = UIA_TextPatternId;
    IUIAutomationTogglePattern = UIA_TogglePatternId;
    IUIAutomationValuePattern = UIA_ValuePatternId;
    IUIAutomationVirtualizedItemPattern = UIA_VirtualizedItemPatternId;
    IUIAutomationWindowPattern = UIA_WindowPatternId;
}

#[derive(Clone)]
pub struct Node(pub IUIAutomationElement);

// SAFETY: see `Client`.
unsafe impl Send for Node {}

fn nodes(array: Option<IUIAutomationElementArray>) -> Result<Vec<Node>> {
    let Some(array) = array else { return Ok(Vec::new()) };
    // SAFETY: plain calls on a live interface.
    unsafe { (0..array.Length().translated()?).map(|index| array.GetElement(index).translated().map(Node)).collect() }
}

impl Node {
    pub fn of(hwnd: Hwnd, reach: Reach) -> Result<Self> {
        // SAFETY: a plain call on live interfaces.
        unsafe { Client::get()?.automation.ElementFromHandleBuildCache(hwnd.raw(), request(reach)?) }
            .translated()
            .map(Self)
    }

    pub fn refreshed(&self, reach: Reach) -> Result<Self> {
        // SAFETY: a plain call on live interfaces.
        unsafe { self.0.BuildUpdatedCache(request(reach)?) }.translated().map(Self)
    }

    /// Of a node that was read with its children.
    pub fn children(&self) -> Result<Vec<Self>> {
        // SAFETY: a plain call on a live interface.
        nodes(unsafe { self.0.GetCachedChildren() }.optional()?)
    }

    pub fn parent(&self) -> Result<Option<Self>> {
        self.parent_with(Reach::Element)
    }

    pub fn parent_with(&self, reach: Reach) -> Result<Option<Self>> {
        // SAFETY: a plain call on live interfaces.
        let parent = unsafe { Client::get()?.walker.GetParentElementBuildCache(&self.0, request(reach)?) };
        Ok(parent.optional()?.map(Self))
    }

    /// With only its identity.
    pub fn next_sibling(&self) -> Result<Option<Self>> {
        // SAFETY: a plain call on live interfaces.
        let next = unsafe { Client::get()?.walker.GetNextSiblingElementBuildCache(&self.0, request(Reach::Identity)?) };
        Ok(next.optional()?.map(Self))
    }

    pub fn cached(&self, id: UIA_PROPERTY_ID) -> Value {
        // SAFETY: a plain call on a live interface.
        Value(unsafe { self.0.GetCachedPropertyValue(id) }.unwrap_or_default())
    }

    pub fn live(&self, id: UIA_PROPERTY_ID) -> Result<Value> {
        // SAFETY: a plain call on a live interface.
        unsafe { self.0.GetCurrentPropertyValue(id) }.translated().map(Value)
    }

    pub fn class_name(&self) -> Result<String> {
        Ok(self.live(UIA_ClassNamePropertyId)?.text())
    }

    pub fn facts(&self) -> Facts {
        Facts::read(|id| self.cached(id))
    }

    pub fn pattern<P: Pattern>(&self) -> Result<Option<P>> {
        // SAFETY: the interface is the one that belongs to the id.
        let pattern = unsafe { self.0.GetCurrentPatternAs(P::ID) }.optional();
        // Microsoft does not say how a missing one is told, so both ways count.
        pattern.or_else(|error| if error.kind == ErrorKind::Unsupported { Ok(None) } else { Err(error) })
    }

    pub fn selected(&self) -> Result<Vec<Self>> {
        let Some(selection) = self.pattern::<IUIAutomationSelectionPattern>()? else { return Ok(Vec::new()) };
        // SAFETY: a plain call on a live interface.
        nodes(unsafe { selection.GetCurrentSelection() }.optional()?)
    }
}

pub struct Grid(IUIAutomationGridPattern);

impl Grid {
    pub fn of(node: &Node) -> Result<Option<Self>> {
        Ok(node.pattern()?.map(Self))
    }

    pub fn unread(&self, row: u32, column: u32) -> Result<Node> {
        // SAFETY: a plain call on a live interface.
        unsafe { self.0.GetItem(row as i32, column as i32) }.translated().map(Node)
    }

    pub fn cell(&self, row: u32, column: u32) -> Result<Node> {
        self.unread(row, column)?.refreshed(Reach::Element)
    }

    pub fn text(&self, row: u32, column: u32, property: UIA_PROPERTY_ID) -> Result<String> {
        Ok(self.unread(row, column)?.live(property)?.text())
    }
}

/// A container whose items may be placeholders, which know only their name until they are realized.
pub struct Container(IUIAutomationItemContainerPattern);

impl Container {
    pub fn of(node: &Node) -> Result<Option<Self>> {
        Ok(node.pattern()?.map(Self))
    }

    /// The next item with exactly this name; without one, the next item.
    pub fn next(&self, after: Option<&Node>, name: Option<&str>) -> Result<Option<Node>> {
        let (property, value) =
            name.map_or((UIA_PROPERTY_ID(0), VARIANT::default()), |name| (UIA_NamePropertyId, name.into()));
        // SAFETY: a plain call on live interfaces.
        Ok(unsafe { self.0.FindItemByProperty(after.map(|node| &node.0), property, &value) }.optional()?.map(Node))
    }

    /// The item of this name that has so many of that name before it.
    pub fn nth_named(&self, name: &str, before: usize) -> Result<Option<Node>> {
        let first = self.next(None, Some(name))?;
        (0..before).try_fold(first, |found, _| found.map_or(Ok(None), |found| self.next(Some(&found), Some(name))))
    }
}
