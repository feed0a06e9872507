//! Gives the Windows program its manifest, so that it sees physical pixels on every monitor.

use embed_manifest::manifest::{ActiveCodePage, DpiAwareness, Setting};

fn main() {
    if std::env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let manifest = embed_manifest::new_manifest("quiethand")
            .dpi_awareness(DpiAwareness::PerMonitorV2)
            // Text from ANSI applications is in the system's code page.
            .active_code_page(ActiveCodePage::System)
            // Otherwise the list of windows leaves out those of Store applications and the shell's panels.
            .window_filtering(Setting::Disabled)
            .remove_dependency("Microsoft.Windows.Common-Controls");
        embed_manifest::embed_manifest(manifest).expect("the manifest can be embedded");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
