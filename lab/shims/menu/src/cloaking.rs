//! Wine cloaks no window, but fails when asked about it. Other clients take that failure as fatal.

use std::ffi::c_void;
use std::sync::LazyLock;

use windows_sys::Win32::Foundation::{E_NOTIMPL, FARPROC, HWND, S_OK};
use windows_sys::Win32::Graphics::Dwm::DWMWA_CLOAKED;
use windows_sys::Win32::System::LibraryLoader::{GetProcAddress, LoadLibraryW};
use windows_sys::core::HRESULT;
use windows_sys::{s, w};

type Getter = unsafe extern "system" fn(HWND, u32, *mut c_void, u32) -> HRESULT;

// SAFETY: the names are constants.
static WINES: LazyLock<FARPROC> =
    LazyLock::new(|| unsafe { GetProcAddress(LoadLibraryW(w!("wine_dwmapi.dll")), s!("DwmGetWindowAttribute")) });

#[unsafe(no_mangle)]
unsafe extern "system" fn DwmGetWindowAttribute(
    window: HWND,
    attribute: u32,
    value: *mut c_void,
    size: u32,
) -> HRESULT {
    // SAFETY: the caller passes `size` bytes, and Wine's function has this one's signature.
    unsafe {
        if attribute == DWMWA_CLOAKED as u32 {
            value.write_bytes(0, size as usize);
            return S_OK;
        }
        WINES.map_or(E_NOTIMPL, |found| {
            std::mem::transmute::<unsafe extern "system" fn() -> isize, Getter>(found)(window, attribute, value, size)
        })
    }
}
