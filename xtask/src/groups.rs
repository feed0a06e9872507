//! The table of test groups that `cargo xtask test` runs.

use crate::lab::Place;
use crate::needs;
use crate::test::{Group, Step};

/// What `cargo xtask stress` runs.
pub const STRESS: Group = Group {
    name: "stress",
    needs: &[&needs::TOOLKITS, &needs::WINDOWS_PYTHON],
    steps: &[
        Step::Build("-p quiethand"),
        Step::BuildForWindows("-p quiethand"),
        Step::BuildForWindows("-p quiethand-fixture-win32"),
        Step::Test(Place::Windows, "-p quiethand-stress --test stress -- --test-threads 1 --nocapture"),
    ],
};

pub const ALL: &[Group] = &[
    Group {
        name: "lab",
        needs: &[&needs::DISPLAY, &needs::WINDOWS_BUILD, &needs::WINE],
        steps: &[Step::Test(Place::Here, "-p xtask --test lab")],
    },
    Group { name: "menu-shim", needs: &[], steps: &[Step::TestForWindows("-p quiethand-shim-menu --test live")] },
    Group { name: "unit", needs: &[], steps: &[Step::Test(Place::Here, "--workspace")] },
    Group {
        name: "schemas",
        needs: &[],
        steps: &[Step::Build("-p quiethand"), Step::Test(Place::Here, "-p quiethand-bench --test schemas")],
    },
    Group { name: "demo", needs: &[&needs::DISPLAY, &needs::MOUSEPAD], steps: &[Step::Xtask("demo")] },
    Group {
        name: "demo-windows",
        needs: &[&needs::DISPLAY, &needs::WINDOWS_BUILD, &needs::WINE],
        steps: &[Step::Xtask("demo --windows")],
    },
    Group {
        name: "demo-clients",
        needs: &[&needs::CLIENTS],
        steps: &[
            Step::BuildForWindows("-p quiethand"),
            Step::BuildForWindows("-p quiethand-fixture-win32"),
            Step::Test(Place::Windows, "-p quiethand-demo --test clients"),
        ],
    },
    Group {
        name: "windows-unit",
        needs: &[],
        // The tests share one foreground, one keyboard and one clipboard.
        steps: &[
            Step::TestForWindows("-p quiethand-windows --lib -- --test-threads 1"),
            Step::TestForWindows("-p quiethand-chromium --lib"),
        ],
    },
    Group {
        name: "conformance-linux",
        needs: &[&needs::LINUX_APPS, &needs::CHROMIUM],
        steps: &[Step::Build("-p quiethand"), Step::Test(Place::Linux, "-p quiethand-conformance --test linux")],
    },
    Group {
        name: "conformance-win32",
        needs: &[],
        steps: &[
            Step::BuildForWindows("-p quiethand"),
            Step::BuildForWindows("-p quiethand-fixture-win32"),
            Step::Test(Place::Windows, "-p quiethand-conformance --test windows"),
        ],
    },
    Group {
        name: "conformance-toolkits",
        needs: &[&needs::DOTNET, &needs::WINDOWS_PYTHON],
        steps: &[
            Step::BuildForWindows("-p quiethand"),
            Step::BuildForWindows("-p quiethand-fixture-win32"),
            Step::Test(Place::Windows, "-p quiethand-conformance --test toolkits"),
        ],
    },
    Group {
        name: "conformance-web",
        needs: &[&needs::CHROMIUM, &needs::WEB],
        steps: &[Step::Build("-p quiethand"), Step::Test(Place::Linux, "-p quiethand-conformance --test web")],
    },
    Group {
        name: "uia-client",
        needs: &[&needs::DOTNET, &needs::WINDOWS_PYTHON],
        steps: &[Step::Test(Place::Windows, "-p quiethand-conformance --test outside_client")],
    },
    Group {
        name: "hardening",
        needs: &[&needs::TOOLKITS, &needs::WINDOWS_PYTHON],
        steps: &[
            Step::Build("-p quiethand"),
            Step::BuildForWindows("-p quiethand"),
            Step::BuildForWindows("-p quiethand-fixture-win32"),
            Step::Test(Place::Windows, "-p quiethand-stress --test hardening -- --test-threads 1"),
        ],
    },
    Group { name: "ocr", needs: &[&needs::OCR], steps: &[Step::Test(Place::Here, "-p quiethand-picture --test ocr")] },
    Group {
        name: "trace-page",
        needs: &[&needs::CHROMIUM],
        steps: &[Step::Test(Place::Here, "-p quiethand-trace --test browser")],
    },
    Group {
        name: "clients",
        needs: &[&needs::CLIENTS],
        steps: &[Step::Test(Place::Here, "-p quiethand-clients --test live")],
    },
    Group {
        name: "install-clients",
        needs: &[&needs::CLIENTS, &needs::NODE_CLIENTS],
        steps: &[Step::Test(Place::Linux, "-p quiethand --test install_clients")],
    },
    Group {
        name: "install-windows",
        needs: &[],
        steps: &[
            Step::TestForWindows("-p quiethand-install --test it"),
            Step::TestForWindows("-p quiethand --test it -- install::"),
        ],
    },
    Group {
        name: "packages",
        needs: &[&needs::CLIENTS, &needs::NODE_CLIENTS, &needs::WHEEL_TOOLS, &needs::MOUSEPAD],
        steps: &[
            Step::Build("-p quiethand"),
            Step::BuildForWindows("-p quiethand"),
            Step::Test(Place::Linux, "-p quiethand-packaging --test packages"),
        ],
    },
    Group {
        name: "examples",
        needs: &[&needs::CLIENTS, &needs::MOUSEPAD, &needs::OCR, &needs::JQ],
        steps: &[
            Step::Build("-p quiethand"),
            Step::BuildForWindows("-p quiethand"),
            Step::BuildForWindows("-p quiethand-fixture-win32"),
            Step::Test(Place::Windows, "-p quiethand-manual --test examples"),
        ],
    },
    Group {
        name: "relay-clients",
        needs: &[&needs::CLIENTS],
        steps: &[Step::Test(Place::Here, "-p quiethand --test relay_clients")],
    },
    Group {
        name: "relay-windows",
        needs: &[],
        steps: &[
            Step::TestForWindows("-p quiethand-relay --tests"),
            Step::TestForWindows("-p quiethand --test it -- relay"),
        ],
    },
    Group {
        name: "delegation",
        needs: &[&needs::CLIENTS],
        steps: &[
            Step::Build("-p quiethand"),
            // Several of these mostly wait, so more run at once than there are cores.
            Step::Test(Place::Here, "-p quiethand-delegation-lab --test program --test codex -- --test-threads 4"),
        ],
    },
    Group {
        name: "delegation-desktop",
        needs: &[&needs::CLIENTS, &needs::LINUX_APPS],
        steps: &[
            Step::Build("-p quiethand"),
            Step::Test(Place::Linux, "-p quiethand-delegation-lab --test desktop -- --test-threads 1"),
        ],
    },
    Group {
        name: "delegation-windows",
        needs: &[],
        steps: &[
            Step::BuildForWindows("-p quiethand"),
            Step::TestForWindows("-p quiethand-delegation-lab --test fake --test program"),
        ],
    },
];

/// Groups that take too long for every run. They run only when they are named.
pub const SLOW: &[Group] = &[Group {
    name: "cargo-install",
    needs: &[&needs::MOUSEPAD],
    steps: &[Step::Test(Place::Linux, "-p quiethand-packaging --test cargo_install")],
}];
