//! Finds and starts applications, without activating them.

mod arguments;
mod find;
mod start;
mod start_menu;

use quiethand_model::{App, Deadline, ErrorKind, LaunchOptions, Launched, Launcher, Result};
use windows::core::init_sta;

use crate::error::Attempt;
use crate::{session, shield, worker};

pub struct Shell;

/// The shell's calls need an apartment, and may hang on a network path or in a handler.
fn in_apartment<T: Send + 'static>(deadline: Deadline, call: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    worker::within(deadline, || {
        let _apartment = init_sta().trying_to("start COM")?;
        call()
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
}
