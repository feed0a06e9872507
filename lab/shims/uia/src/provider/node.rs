//! One element: a provider, a window, or a provider hosted by a window.

use std::iter::successors;

use windows::Win32::UI::Accessibility::*;
use windows::core::{Interface, Result};

use super::agent::{self, Lender};
use super::host;
use crate::failure;
use crate::wire::{Address, Handle, Value};

/// Ends a chain of siblings that a provider has made circular.
const MOST_CHILDREN: usize = 1_000_000;

#[derive(Clone)]
pub struct Node {
    pub provider: Option<IRawElementProviderSimple>,
    pub window: Option<Handle>,
}

/// Providers answer "none" with `S_OK` and a null pointer.
pub fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.code().is_ok() { Ok(None) } else { Err(error) })
}

impl Node {
    pub fn at(address: Address) -> Result<Self> {
        match address {
            Address::Window(window) if host::thread(window) == 0 => Err(failure(UIA_E_ELEMENTNOTAVAILABLE)),
            Address::Window(window) => Ok(Self::of_window(window)),
            Address::Object(..) => agent::lent(address).map(Self::of_provider),
        }
    }

    fn of_window(window: Handle) -> Self {
        Self { provider: agent::provider_of(window), window: Some(window) }
    }

    pub fn of_provider(provider: IRawElementProviderSimple) -> Self {
        // SAFETY: plain calls on live interfaces.
        let handle = unsafe {
            provider.HostRawElementProvider().and_then(|host| host.GetPropertyValue(UIA_NativeWindowHandlePropertyId))
        };
        let window = match handle.as_ref().map(Value::from) {
            Ok(Value::Int(handle)) => Some(Handle(handle as u32)),
            _ => None,
        };
        Self { provider: Some(provider), window }
    }

    pub fn address(&self, lender: &mut Lender) -> Address {
        match (&self.provider, self.window) {
            (Some(provider), None) => lender.lend(provider.into()),
            (_, window) => Address::Window(window.unwrap_or(Handle(0))),
        }
    }

    pub fn interface<T: Interface>(&self) -> Option<T> {
        self.provider.as_ref()?.cast().ok()
    }

    pub fn pattern<T: Interface>(&self, id: UIA_PATTERN_ID) -> Result<Option<T>> {
        let Some(provider) = &self.provider else { return Ok(None) };
        // SAFETY: a plain call on a live interface.
        Ok(optional(unsafe { provider.GetPatternProvider(id) })?.and_then(|pattern| pattern.cast().ok()))
    }

    fn neighbour(&self, direction: NavigateDirection) -> Result<Option<Self>> {
        let Some(fragment) = self.interface::<IRawElementProviderFragment>() else { return Ok(None) };
        // SAFETY: a plain call on a live interface.
        let found = optional(unsafe { fragment.Navigate(direction) })?;
        Ok(found.and_then(|fragment| fragment.cast().ok()).map(Self::of_provider))
    }

    /// Among its provider's own elements. The siblings of a window's root are the system's to tell.
    pub fn next_fragment(&self) -> Result<Option<Self>> {
        if self.window.is_some() { Ok(None) } else { self.neighbour(NavigateDirection_NextSibling) }
    }

    /// The provider's own children, then the child windows that it did not place among them, and the
    /// windows that it owns.
    pub fn children(&self) -> Result<Vec<Self>> {
        let first = self.neighbour(NavigateDirection_FirstChild)?;
        let next = |child: &Self| child.neighbour(NavigateDirection_NextSibling).ok()?;
        let mut children: Vec<_> = successors(first, next).take(MOST_CHILDREN).collect();
        for window in self.window.into_iter().flat_map(|window| [host::children(window), host::owned(window)].concat())
        {
            if children.iter().all(|child| child.window != Some(window)) {
                children.push(Self::of_window(window));
            }
        }
        Ok(children)
    }

    pub fn parent(&self) -> Result<Option<Self>> {
        Ok(self
            .neighbour(NavigateDirection_Parent)?
            .or_else(|| self.window.and_then(host::parent).map(Self::of_window)))
    }

    /// Its own window, or that of its fragment's root.
    pub fn host_window(&self) -> Option<Handle> {
        self.window.or_else(|| {
            // SAFETY: a plain call on a live interface.
            let root = unsafe { self.interface::<IRawElementProviderFragment>()?.FragmentRoot() };
            let root = root.and_then(|root| root.cast()).ok().map(Self::of_provider);
            root.and_then(|root| root.window).or_else(|| self.parent().ok()??.host_window())
        })
    }
}
