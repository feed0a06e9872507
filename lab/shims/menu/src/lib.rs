//! Lets a program under Wine read another process's menus, as it can on Windows.
//!
//! Wine keeps a menu in the process that made it. The lab loads this library into every program that imports
//! `dwmapi.dll`. It redirects that program's imports of the menu functions (`imports`, `hooks`), finds the process
//! that owns a menu (`owner`), and has a thread there make the same call (`link`, `call`). As the stand-in for `dwmapi.dll`, it also
//! answers whether a window is cloaked (`cloaking`).

#![cfg(windows)]
#![allow(unsafe_code)]

mod call;
mod cloaking;
mod hooks;
mod imports;
mod inject;
mod link;
mod owner;

use std::ffi::c_void;

use windows_sys::Win32::Foundation::{HMODULE, TRUE};
use windows_sys::Win32::System::SystemServices::DLL_PROCESS_ATTACH;
use windows_sys::core::BOOL;

#[unsafe(no_mangle)]
extern "system" fn DllMain(_: HMODULE, reason: u32, reserved: *const c_void) -> BOOL {
    // `reserved` is set for a load at start-up. A process that we were injected into keeps its imports.
    if reason == DLL_PROCESS_ATTACH && !reserved.is_null() {
        imports::redirect(hooks::replacement);
    }
    TRUE
}
