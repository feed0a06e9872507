//! Finds and starts applications, without activating them.

mod arguments;
mod find;
mod process;
mod start;
mod start_menu;
mod store;

use quiethand_model::{App, Deadline, ErrorKind, LaunchOptions, Launched, Launcher, Result};
use windows::Win32::System::Com::{COINIT_APARTMENTTHREADED, COINIT_DISABLE_OLE1DDE, CoInitializeEx, CoUninitialize};

use crate::error::Attempt;
use crate::{session, shield, worker};

pub struct Shell;

/// The shell's calls need an apartment, and may hang on a network path or in a handler.
fn in_apartment<T: Send + 'static>(deadline: Deadline, call: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    worker::within(deadline, || {
        // SAFETY: the thread is new, and leaves the apartment once the call has let go of its objects.
        unsafe { CoInitializeEx(None, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE) }
            .ok()
            .trying_to("start COM")?;
        let result = call();
        // SAFETY: as above.
        unsafe { CoUninitialize() };
        result
    })
}

impl Launcher for Shell {
    fn find(&self, name: &str, deadline: Deadline) -> Result<App> {
        let name = name.trim().trim_matches('"').to_owned();
        in_apartment(deadline, move || find::app(&name))
    }

    fn start(&self, app: &App, options: &LaunchOptions, deadline: Deadline) -> Result<Box<dyn Launched>> {
        if options.private {
            return Err(ErrorKind::Unsupported.because("Windows has no private display; launch it without `private`"));
        }
        session::check()?;
        shield::expect_window(None);
        let (app, args) = (app.clone(), options.args.clone());
        let launch = in_apartment(deadline, move || start::app(&app, &args)).map_err(|error| match error.kind {
            // The abandoned call goes on, so trying again could start it twice.
            ErrorKind::NotResponding => {
                error.kind.because("Windows is still starting it; list the windows before you launch it again")
            }
            _ => error,
        })?;
        Ok(Box::new(launch))
    }

    fn may_restart(&self, app: &App, _: &LaunchOptions) -> Result<()> {
        if app.args.is_empty() {
            return Ok(());
        }
        let doubt = "the shortcut gives its program arguments, so the one that is running may be another application";
        Err(ErrorKind::Denied.because(format!("{doubt}; quit it with `window`, and then launch")))
    }
}
