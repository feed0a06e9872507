fn main() -> std::process::ExitCode {
    quiethand_conformance::run_suite(&["devtools", "chromium"])
}
