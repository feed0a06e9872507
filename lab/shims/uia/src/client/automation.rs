//! `CUIAutomation8`, and the class factory that makes it.

use std::ffi::c_void;
use std::sync::Arc;

use parking_lot::Mutex;
use windows::Win32::Foundation::{CLASS_E_CLASSNOTAVAILABLE, CLASS_E_NOAGGREGATION, HWND, POINT, RECT};
use windows::Win32::System::Com::{IClassFactory, IClassFactory_Impl, SAFEARRAY};
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows::core::{BOOL, BSTR, GUID, HRESULT, IUnknown, Interface, Ref, Result, implement};

use super::element::{Element, remote};
use super::events;
use super::remote::{Remote, Settings, desktop};
use super::requests::{CacheRequest, ConditionObject, condition, control_view, spec};
use super::walker::Walker;
use crate::wire::{CacheSpec, Condition};

#[unsafe(no_mangle)]
unsafe extern "system" fn DllGetClassObject(class: &GUID, interface: &GUID, object: *mut *mut c_void) -> HRESULT {
    if ![CUIAutomation, CUIAutomation8].contains(class) {
        return CLASS_E_CLASSNOTAVAILABLE;
    }
    // SAFETY: COM passes a place for one pointer.
    unsafe { IClassFactory::from(Factory).query(interface, object) }
}

#[implement(IClassFactory)]
struct Factory;

impl IClassFactory_Impl for Factory_Impl {
    fn CreateInstance(&self, outer: Ref<IUnknown>, interface: *const GUID, object: *mut *mut c_void) -> Result<()> {
        if !outer.is_null() {
            return Err(CLASS_E_NOAGGREGATION.into());
        }
        // SAFETY: COM passes an interface id and a place for one pointer.
        unsafe { IUIAutomation2::from(Automation::default()).query(interface, object) }.ok()
    }

    fn LockServer(&self, _: BOOL) -> Result<()> {
        Ok(())
    }
}

#[derive(Default)]
#[implement(IUIAutomation2, IUIAutomation)]
struct Automation(Arc<Mutex<Settings>>);

impl Automation {
    fn element(&self, window: HWND, cache: &CacheSpec) -> Result<IUIAutomationElement> {
        Ok(Element(Remote::of_window(window.into(), &self.0).updated(cache)?).into())
    }
}

impl IUIAutomation2_Impl for Automation_Impl {
    fn SetAutoSetFocus(&self, on: BOOL) -> Result<()> {
        self.0.lock().auto_set_focus = on.as_bool();
        Ok(())
    }

    fn SetConnectionTimeout(&self, milliseconds: u32) -> Result<()> {
        self.0.lock().connection_ms = milliseconds;
        Ok(())
    }

    fn SetTransactionTimeout(&self, milliseconds: u32) -> Result<()> {
        self.0.lock().transaction_ms = milliseconds;
        Ok(())
    }

    not_called! {
        AutoSetFocus() -> BOOL;
        ConnectionTimeout() -> u32;
        TransactionTimeout() -> u32;
    }
}

impl IUIAutomation_Impl for Automation_Impl {
    fn CompareElements(&self, first: Ref<IUIAutomationElement>, second: Ref<IUIAutomationElement>) -> Result<BOOL> {
        let id = |element| remote(element)?.current(UIA_RuntimeIdPropertyId);
        Ok((id(first)? == id(second)?).into())
    }

    fn GetRootElement(&self) -> Result<IUIAutomationElement> {
        self.ElementFromHandle(desktop().raw())
    }

    fn ElementFromHandle(&self, window: HWND) -> Result<IUIAutomationElement> {
        self.element(window, &CacheSpec::default())
    }

    fn ElementFromHandleBuildCache(
        &self,
        window: HWND,
        cache: Ref<IUIAutomationCacheRequest>,
    ) -> Result<IUIAutomationElement> {
        self.element(window, &spec(cache)?)
    }

    fn ControlViewWalker(&self) -> Result<IUIAutomationTreeWalker> {
        Ok(Walker(control_view()).into())
    }

    fn RawViewWalker(&self) -> Result<IUIAutomationTreeWalker> {
        Ok(Walker(Condition::True).into())
    }

    fn CreateCacheRequest(&self) -> Result<IUIAutomationCacheRequest> {
        Ok(CacheRequest::default().into())
    }

    fn CreateTrueCondition(&self) -> Result<IUIAutomationCondition> {
        Ok(ConditionObject(Condition::True).into())
    }

    fn CreatePropertyCondition(&self, id: UIA_PROPERTY_ID, value: &VARIANT) -> Result<IUIAutomationCondition> {
        Ok(ConditionObject(Condition::Property(id.0, value.into())).into())
    }

    fn CreateAndCondition(
        &self,
        first: Ref<IUIAutomationCondition>,
        second: Ref<IUIAutomationCondition>,
    ) -> Result<IUIAutomationCondition> {
        Ok(ConditionObject(Condition::And(condition(first)?.into(), condition(second)?.into())).into())
    }

    fn AddAutomationEventHandler(
        &self,
        event: UIA_EVENT_ID,
        element: Ref<IUIAutomationElement>,
        _: TreeScope,
        _: Ref<IUIAutomationCacheRequest>,
        handler: Ref<IUIAutomationEventHandler>,
    ) -> Result<()> {
        events::add(event, remote(element)?, Vec::new(), handler.ok()?.cast()?)
    }

    fn RemoveAutomationEventHandler(
        &self,
        event: UIA_EVENT_ID,
        _: Ref<IUIAutomationElement>,
        handler: Ref<IUIAutomationEventHandler>,
    ) -> Result<()> {
        handler.ok()?.cast().map(|handler| events::remove(event, &handler))
    }

    fn AddPropertyChangedEventHandlerNativeArray(
        &self,
        element: Ref<IUIAutomationElement>,
        _: TreeScope,
        _: Ref<IUIAutomationCacheRequest>,
        handler: Ref<IUIAutomationPropertyChangedEventHandler>,
        properties: *const UIA_PROPERTY_ID,
        count: i32,
    ) -> Result<()> {
        // SAFETY: the client passes an array with its length.
        let properties = (0..count as usize).map(|index| unsafe { *properties.add(index) }.0).collect();
        events::add(UIA_AutomationPropertyChangedEventId, remote(element)?, properties, handler.ok()?.cast()?)
    }

    fn RemovePropertyChangedEventHandler(
        &self,
        _: Ref<IUIAutomationElement>,
        handler: Ref<IUIAutomationPropertyChangedEventHandler>,
    ) -> Result<()> {
        handler.ok()?.cast().map(|handler| events::remove(UIA_AutomationPropertyChangedEventId, &handler))
    }

    fn AddStructureChangedEventHandler(
        &self,
        element: Ref<IUIAutomationElement>,
        _: TreeScope,
        _: Ref<IUIAutomationCacheRequest>,
        handler: Ref<IUIAutomationStructureChangedEventHandler>,
    ) -> Result<()> {
        events::add(UIA_StructureChangedEventId, remote(element)?, Vec::new(), handler.ok()?.cast()?)
    }

    fn RemoveStructureChangedEventHandler(
        &self,
        _: Ref<IUIAutomationElement>,
        handler: Ref<IUIAutomationStructureChangedEventHandler>,
    ) -> Result<()> {
        handler.ok()?.cast().map(|handler| events::remove(UIA_StructureChangedEventId, &handler))
    }

    fn RemoveAllEventHandlers(&self) -> Result<()> {
        events::remove_all();
        Ok(())
    }

    not_called! { CompareRuntimeIds(*const SAFEARRAY, *const SAFEARRAY) -> BOOL;
        ElementFromPoint(&POINT) -> IUIAutomationElement;
        GetFocusedElement() -> IUIAutomationElement;
        GetRootElementBuildCache(Ref<IUIAutomationCacheRequest>) -> IUIAutomationElement;
        ElementFromPointBuildCache(&POINT, Ref<IUIAutomationCacheRequest>) -> IUIAutomationElement;
        GetFocusedElementBuildCache(Ref<IUIAutomationCacheRequest>) -> IUIAutomationElement;
        CreateTreeWalker(Ref<IUIAutomationCondition>) -> IUIAutomationTreeWalker;
        ContentViewWalker() -> IUIAutomationTreeWalker;
        RawViewCondition() -> IUIAutomationCondition;
        ControlViewCondition() -> IUIAutomationCondition;
        ContentViewCondition() -> IUIAutomationCondition;
        CreateFalseCondition() -> IUIAutomationCondition;
        CreatePropertyConditionEx(UIA_PROPERTY_ID, &VARIANT, PropertyConditionFlags) -> IUIAutomationCondition;
        CreateAndConditionFromArray(*const SAFEARRAY) -> IUIAutomationCondition;
        CreateAndConditionFromNativeArray(*const Option<IUIAutomationCondition>, i32) -> IUIAutomationCondition;
        CreateOrCondition(Ref<IUIAutomationCondition>, Ref<IUIAutomationCondition>) -> IUIAutomationCondition;
        CreateOrConditionFromArray(*const SAFEARRAY) -> IUIAutomationCondition;
        CreateOrConditionFromNativeArray(*const Option<IUIAutomationCondition>, i32) -> IUIAutomationCondition;
        CreateNotCondition(Ref<IUIAutomationCondition>) -> IUIAutomationCondition;
        AddPropertyChangedEventHandler(Ref<IUIAutomationElement>, TreeScope, Ref<IUIAutomationCacheRequest>, Ref<IUIAutomationPropertyChangedEventHandler>, *const SAFEARRAY);
        AddFocusChangedEventHandler(Ref<IUIAutomationCacheRequest>, Ref<IUIAutomationFocusChangedEventHandler>);
        RemoveFocusChangedEventHandler(Ref<IUIAutomationFocusChangedEventHandler>);

        IntNativeArrayToSafeArray(*const i32, i32) -> *mut SAFEARRAY;
        IntSafeArrayToNativeArray(*const SAFEARRAY, *mut *mut i32) -> i32;
        RectToVariant(&RECT) -> VARIANT;
        VariantToRect(&VARIANT) -> RECT;
        SafeArrayToRectNativeArray(*const SAFEARRAY, *mut *mut RECT) -> i32;
        CreateProxyFactoryEntry(Ref<IUIAutomationProxyFactory>) -> IUIAutomationProxyFactoryEntry;
        ProxyFactoryMapping() -> IUIAutomationProxyFactoryMapping;
        GetPropertyProgrammaticName(UIA_PROPERTY_ID) -> BSTR;
        GetPatternProgrammaticName(UIA_PATTERN_ID) -> BSTR;
        PollForPotentialSupportedPatterns(Ref<IUIAutomationElement>, *mut *mut SAFEARRAY, *mut *mut SAFEARRAY);
        PollForPotentialSupportedProperties(Ref<IUIAutomationElement>, *mut *mut SAFEARRAY, *mut *mut SAFEARRAY);
        CheckNotSupported(&VARIANT) -> BOOL;
        ReservedNotSupportedValue() -> IUnknown;
        ReservedMixedAttributeValue() -> IUnknown;
        ElementFromIAccessible(Ref<IAccessible>, i32) -> IUIAutomationElement;
        ElementFromIAccessibleBuildCache(Ref<IAccessible>, i32, Ref<IUIAutomationCacheRequest>) -> IUIAutomationElement;
    }
}
