//! Windows.Graphics.Capture, for the windows that draw past GDI. It needs Windows 10 1903.

use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use quiethand_model::{Deadline, ErrorKind, Picture, Result};
use windows::Graphics::Capture::{Direct3D11CaptureFrame, Direct3D11CaptureFramePool, GraphicsCaptureItem};
use windows::Graphics::DirectX::Direct3D11::IDirect3DDevice;
use windows::Graphics::DirectX::DirectXPixelFormat;
use windows::Win32::Foundation::{E_FAIL, HMODULE};
use windows::Win32::Graphics::Direct3D::{D3D_DRIVER_TYPE_HARDWARE, D3D_DRIVER_TYPE_WARP};
use windows::Win32::Graphics::Direct3D11::*;
use windows::Win32::Graphics::Dxgi::{IDXGIAdapter, IDXGIDevice};
use windows::Win32::System::LibraryLoader::{GetProcAddress, LOAD_LIBRARY_SEARCH_SYSTEM32, LoadLibraryExW};
use windows::Win32::System::WinRT::Direct3D11::IDirect3DDxgiInterfaceAccess;
use windows::Win32::System::WinRT::Graphics::Capture::IGraphicsCaptureItemInterop;
use windows::core::{Error, HRESULT, IInspectable, Interface, OutRef, Ref, factory, init_mta, s, w};

use crate::error::Attempt;
use crate::handle::Hwnd;

type WrapDevice = Option<unsafe extern "system" fn(Ref<IDXGIDevice>, OutRef<IInspectable>) -> HRESULT>;

pub fn capture(hwnd: Hwnd, deadline: Deadline) -> Result<Picture> {
    let picture = first_frame(hwnd, deadline).trying_to("use Windows.Graphics.Capture")?;
    picture.ok_or_else(|| ErrorKind::NotResponding.because("the compositor gave no frame in time"))
}

/// A system that lacks it is asked only once: each failed search costs time, and may leave a registry key open.
static IS_PRESENT: LazyLock<std::result::Result<(), HRESULT>> =
    LazyLock::new(|| interop().map(drop).map_err(|error| error.code()));

fn interop() -> windows::core::Result<IGraphicsCaptureItemInterop> {
    init_mta()?;
    factory::<GraphicsCaptureItem, IGraphicsCaptureItemInterop>()
}

fn first_frame(hwnd: Hwnd, deadline: Deadline) -> windows::core::Result<Option<Picture>> {
    (*IS_PRESENT)?;
    let interop = interop()?;
    // SAFETY: takes no pointers.
    let item: GraphicsCaptureItem = unsafe { interop.CreateForWindow(hwnd.raw()) }?;
    let (device, wrapped) = create_device()?;
    let format = DirectXPixelFormat::B8G8R8A8UIntNormalized;
    let pool = Direct3D11CaptureFramePool::CreateFreeThreaded(&wrapped, format, 1, item.Size()?)?;
    let session = pool.CreateCaptureSession(&item)?;
    // Older builds lack these two settings, and capture all the same.
    session.SetIsCursorCaptureEnabled(false).ok();
    session.SetIsBorderRequired(false).ok();
    session.StartCapture()?;
    let mut frame = pool.TryGetNextFrame().ok();
    while frame.is_none() && !deadline.has_passed() {
        thread::sleep(Duration::from_millis(2));
        frame = pool.TryGetNextFrame().ok();
    }
    let size = hwnd.frame();
    let picture = frame.map(|frame| read(&device, &frame, size.width as u32, size.height as u32)).transpose();
    session.Close().and(pool.Close()).and(picture)
}

/// Direct3D is loaded only here: importing it would slow every start of the program.
fn create_device() -> windows::core::Result<(ID3D11Device, IDirect3DDevice)> {
    let missing = || Error::from(E_FAIL);
    // SAFETY: both functions are given their documented signatures, and the library stays loaded.
    unsafe {
        let library = LoadLibraryExW(w!("d3d11.dll"), None, LOAD_LIBRARY_SEARCH_SYSTEM32)?;
        let create: PFN_D3D11_CREATE_DEVICE = std::mem::transmute(GetProcAddress(library, s!("D3D11CreateDevice")));
        let wrap: WrapDevice = std::mem::transmute(GetProcAddress(library, s!("CreateDirect3D11DeviceFromDXGIDevice")));
        let (create, wrap) = create.zip(wrap).ok_or_else(missing)?;
        let with_driver = |driver| {
            let (mut device, mut context, flags) = (None, None, D3D11_CREATE_DEVICE_BGRA_SUPPORT.0);
            let (levels, chosen) = (std::ptr::null(), std::ptr::null_mut());
            let (device_out, context_out) = ((&mut device).into(), (&mut context).into());
            create(
                Ref::<IDXGIAdapter>::default(),
                driver,
                HMODULE::default(),
                flags,
                levels,
                0,
                D3D11_SDK_VERSION,
                device_out,
                chosen,
                context_out,
            )
            .ok()?;
            device.ok_or_else(missing)
        };
        let device: ID3D11Device =
            with_driver(D3D_DRIVER_TYPE_HARDWARE).or_else(|_| with_driver(D3D_DRIVER_TYPE_WARP))?;
        let mut wrapped = None;
        wrap((&device.cast::<IDXGIDevice>()?).into(), (&mut wrapped).into()).ok()?;
        Ok((device, wrapped.ok_or_else(missing)?.cast()?))
    }
}

fn read(
    device: &ID3D11Device,
    frame: &Direct3D11CaptureFrame,
    width: u32,
    height: u32,
) -> windows::core::Result<Picture> {
    // Cut or padded by more than a border, the picture's positions would not be the window's.
    let content = frame.ContentSize()?;
    if content.Width.abs_diff(width as i32) > 2 || content.Height.abs_diff(height as i32) > 2 {
        return Err(Error::new(E_FAIL, "the frame does not have the window's size"));
    }
    let access: IDirect3DDxgiInterfaceAccess = frame.Surface()?.cast()?;
    let (mut shape, mut copy, mut mapped) =
        (D3D11_TEXTURE2D_DESC::default(), None, D3D11_MAPPED_SUBRESOURCE::default());
    // SAFETY: each out-parameter outlives its call. The mapping has `RowPitch` bytes for every row
    // but perhaps the last, and is read only before it is unmapped.
    unsafe {
        let texture: ID3D11Texture2D = access.GetInterface()?;
        texture.GetDesc(&mut shape);
        let readable = D3D11_CPU_ACCESS_READ.0 as u32;
        let shape = D3D11_TEXTURE2D_DESC {
            Usage: D3D11_USAGE_STAGING,
            BindFlags: 0,
            CPUAccessFlags: readable,
            MiscFlags: 0,
            ..shape
        };
        device.CreateTexture2D(&shape, None, Some(&mut copy))?;
        let (copy, context) = (copy.ok_or(E_FAIL)?, device.GetImmediateContext()?);
        context.CopyResource(&copy, &texture);
        context.Map(&copy, 0, D3D11_MAP_READ, 0, Some(&mut mapped))?;
        let (pitch, row) = (mapped.RowPitch as usize, shape.Width as usize * 4);
        let bytes = std::slice::from_raw_parts(mapped.pData.cast(), pitch * (shape.Height as usize - 1) + row);
        let picture = from_padded_rows(bytes, pitch, row, width, height);
        context.Unmap(&copy, 0);
        Ok(picture)
    }
}

/// Cuts or pads to the wanted size, from which a frame may differ by a border's pixel.
fn from_padded_rows(bytes: &[u8], pitch: usize, row: usize, width: u32, height: u32) -> Picture {
    let wanted = width.max(1) as usize * 4;
    let mut pixels = vec![0; wanted * height as usize];
    for (into, from) in pixels.chunks_exact_mut(wanted).zip(bytes.chunks(pitch)) {
        into[..wanted.min(row)].copy_from_slice(&from[..wanted.min(row)]);
    }
    Picture::from_bgrx(width, height, &pixels)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_padding_of_rows_stays_out_of_the_picture() {
        let bytes = [1, 2, 3, 0, 99, 99, 99, 99, 4, 5, 6, 0];
        assert_eq!(from_padded_rows(&bytes, 8, 4, 1, 2).rgb, [3, 2, 1, 6, 5, 4]);
        assert_eq!(from_padded_rows(&bytes, 8, 4, 2, 1).rgb, [3, 2, 1, 0, 0, 0]);
    }
}
