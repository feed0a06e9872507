//! Runs each example of the manual, as it stands there.

#[cfg(target_os = "linux")]
mod stage;

#[cfg(target_os = "linux")]
fn main() -> std::process::ExitCode {
    use libtest_mimic::{Arguments, Trial};
    use quiethand_manual::{Mark, Page, pages};

    let mut examples: Vec<_> = pages().iter().flat_map(Page::examples).collect();
    examples.retain(|example| !matches!(example.mark, Some(Mark::RunBy(_) | Mark::NotRun(_))));
    let trial = |example: quiethand_manual::Example| {
        Trial::test(example.place.clone(), move || {
            stage::run(&example);
            Ok(())
        })
    };
    // They share one desktop.
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    libtest_mimic::run(&arguments, examples.into_iter().map(trial).collect()).exit_code()
}

#[cfg(not(target_os = "linux"))]
fn main() {}
