//! The page in headless Chromium, away from the folder that it was made from.

mod sample;

use std::path::Path;
use std::process::Command;

const OUTLINE: [u8; 3] = [0xd0, 0, 0x60];

fn chromium(folder: &Path, action: &str) -> String {
    let output = Command::new("chromium")
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .envs([("HOME", folder), ("TMPDIR", folder)])
        // The sandbox cannot start as root, which is how CI runs.
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"])
        .args(["--host-resolver-rules=MAP * ~NOTFOUND", "--force-color-profile=srgb", "--window-size=1400,900"])
        .args(["--user-data-dir=profile", action])
        .arg(format!("file://{}/page.html", folder.display()))
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_page_draws_its_pictures_and_keeps_markup_as_text() {
    let elsewhere = tempfile::tempdir().unwrap();
    quiethand_trace::write_page(sample::trace().path(), Some(&elsewhere.path().join("page.html"))).unwrap();

    let document = chromium(elsewhere.path(), "--dump-dom");
    assert!(document.contains("<title>quiethand trace</title>"));
    assert!(["<script", "<img", "<marquee"].iter().all(|tag| !document.contains(tag)), "{document}");
    assert_eq!(document.matches("&lt;marquee&gt;").count(), 5);

    chromium(elsewhere.path(), "--screenshot=shot.png");
    let shot = quiethand_picture::load(&elsewhere.path().join("shot.png")).unwrap();
    let pixels_of = |colour| shot.rgb.as_chunks().0.iter().filter(|&&pixel| pixel == colour).count();
    let counts = [sample::BEFORE, sample::AFTER, OUTLINE].map(pixels_of);
    assert!(counts[0] > 18_000 && counts[1] > 38_000 && counts[2] > 250, "{counts:?}");
}
