//! The table of everything that the lab and the tests need besides Rust and a C compiler.

use anyhow::{Context, Result};

use crate::install::{Need, Source};

pub const DISPLAY: Need = Need {
    name: "display",
    sources: &[Source::Apt(&[
        "at-spi2-core",
        "bubblewrap",
        "dbus",
        "fonts-dejavu-core",
        "openbox",
        "xcompmgr",
        "xvfb",
    ])],
};

pub const MOUSEPAD: Need = Need { name: "mousepad", sources: &[Source::Apt(&["adwaita-icon-theme", "mousepad"])] };

pub const TOOLKITS: Need = Need {
    name: "toolkits",
    sources: &[Source::Apt(&["gir1.2-gtk-3.0", "gir1.2-gtk-4.0", "python3-gi", "python3-pyqt6", "qt6-qpa-plugins"])],
};

pub const WINDOWS_BUILD: Need =
    Need { name: "windows-build", sources: &[Source::Apt(&["gcc-mingw-w64-x86-64"]), Source::WindowsTarget] };

pub const WINE: Need = Need { name: "wine-root", sources: &[Source::WineRoot] };

pub const CLIENTS: Need =
    Need { name: "npm", sources: &[Source::Npm(&["@openai/codex@0.177.4", "@anthropic-ai/claude-code@2.1.358"])] };

/// The clients and validators that run on Node, with one that is new enough for them.
pub const NODE_CLIENTS: Need = Need {
    name: "node-clients",
    sources: &[
        Source::Conda { platform: "linux-64", packages: &["nodejs=26.10.0"] },
        Source::Npm(&[
            "@anthropic-ai/mcpb@2.1.2",
            "@earendil-works/pi-coding-agent@1.11.0",
            "@google/gemini-cli@0.72.0",
            "@modelcontextprotocol/inspector@2.19.0",
        ]),
    ],
};

pub const WHEEL_TOOLS: Need = Need { name: "wheel-tools", sources: &[Source::Pip(&["twine==7.0.0", "uv==0.14.0"])] };

pub const MACHETE: Need =
    Need { name: "machete", sources: &[Source::Conda { platform: "linux-64", packages: &["cargo-machete=0.9.1"] }] };

pub const LINTERS: Need =
    Need { name: "linters", sources: &[Source::Apt(&["shellcheck"]), Source::Pip(&["mypy==2.5.0", "ruff==0.17.8"])] };

pub const ACTIONLINT: Need =
    Need { name: "actionlint", sources: &[Source::Conda { platform: "linux-64", packages: &["actionlint=1.7.12"] }] };

pub const PEERS: Need =
    Need { name: "peers", sources: &[Source::Pip(&["cua-driver==0.37.0", "hcom==0.7.31", "xa11y==0.15.4"])] };

/// Cua Driver for Windows. xa11y's build is in `python`.
pub const WINDOWS_PEERS: Need = Need {
    name: "peers-windows",
    sources: &[Source::WindowsPip { python: "3.12", packages: &["cua-driver==0.37.0"] }],
};

/// Microsoft's WinForms and WPF, and the C# compiler.
pub const DOTNET: Need = Need {
    name: "dotnet",
    sources: &[Source::Conda {
        platform: "win-64",
        packages: &["dotnet-desktop=10.0.0", "dotnet-runtime=10.0.0", "dotnet-sdk=10.0.100"],
    }],
};

/// Python for Windows, with Tk and Qt.
pub const WINDOWS_PYTHON: Need = Need {
    name: "python",
    sources: &[
        Source::Conda { platform: "win-64", packages: &["python=3.12", "tk=8.6"] },
        Source::WindowsPip { python: "3.12", packages: &["PySide6_Essentials==6.7.3", "xa11y==0.15.4"] },
    ],
};

/// The toolkits of the Linux fixtures, and the real applications that the conformance suite drives.
pub const LINUX_APPS: Need = Need {
    name: "linux-apps",
    sources: &[Source::Apt(&[
        "adwaita-icon-theme",
        "file",
        "galculator",
        "gir1.2-gtk-3.0",
        "gir1.2-gtk-4.0",
        "libatk-adaptor",
        "libgail-common",
        "libreoffice-calc",
        "libreoffice-gtk3",
        "librsvg2-common",
        "mousepad",
        "pcmanfm",
        "python3-gi",
        "python3-pyqt6",
        "python3-tk",
        "qt6-qpa-plugins",
        "tesseract-ocr",
        "tesseract-ocr-eng",
        "xdg-utils",
    ])],
};

pub const CHROMIUM: Need = Need { name: "chromium", sources: &[Source::Apt(&["chromium", "fonts-dejavu-core"])] };

/// What builds the form as a page, and checks it and the product's own scripts.
pub const WEB: Need = Need {
    name: "web",
    sources: &[Source::Npm(&[
        "@biomejs/biome@2.6.12",
        "@types/node@20.19.43",
        "@types/react@19.3.4",
        "@types/react-dom@19.3.0",
        "esbuild@0.28.2",
        "react@19.3.1",
        "react-dom@19.3.1",
        "typescript@7.1.2",
    ])],
};

pub const JQ: Need = Need { name: "jq", sources: &[Source::Apt(&["jq"])] };

pub const PLAYWRIGHT: Need = Need { name: "playwright", sources: &[Source::Npm(&["@playwright/mcp@0.0.88"])] };

pub const OCR: Need = Need { name: "ocr", sources: &[Source::Apt(&["tesseract-ocr", "tesseract-ocr-eng"])] };

const ALL: &[&Need] = &[
    // One a line, so that additions merge.
    &CHROMIUM,
    &ACTIONLINT,
    &CLIENTS,
    &DISPLAY,
    &DOTNET,
    &JQ,
    &LINTERS,
    &LINUX_APPS,
    &MACHETE,
    &MOUSEPAD,
    &NODE_CLIENTS,
    &OCR,
    &PEERS,
    &PLAYWRIGHT,
    &TOOLKITS,
    &WEB,
    &WHEEL_TOOLS,
    &WINDOWS_BUILD,
    &WINDOWS_PEERS,
    &WINDOWS_PYTHON,
    &WINE,
];

/// The needs with these names; all of them for no name.
pub fn named(names: &[String]) -> Result<Vec<&'static Need>> {
    choose(ALL, names, |need| need.name).map(|chosen| chosen.into_iter().copied().collect())
}

/// The rows of a table with these names; all of them for no name.
pub fn choose<'a, T>(table: &'a [T], names: &[String], name_of: fn(&T) -> &str) -> Result<Vec<&'a T>> {
    if names.is_empty() {
        return Ok(table.iter().collect());
    }
    let known = table.iter().map(name_of).collect::<Vec<_>>().join(", ");
    let find = |name: &String| {
        table.iter().find(|row| name_of(row) == name).with_context(|| format!("no `{name}`; there are: {known}"))
    };
    names.iter().map(find).collect()
}
