//! Checks the lab's UI Automation shim with a client that is not ours.

use quiethand_conformance::{Fixture, Platform, windows_python};

#[test]
fn xa11y_lists_and_presses_the_wpf_form() -> anyhow::Result<()> {
    let form = Fixture::named("wpf")?.start(&[])?;
    let (home, [python, script]) = (tempfile::tempdir()?, &windows_python("outside_client.py")[..]) else {
        anyhow::bail!("a program and its script");
    };
    let mut client = Platform::Windows.command(python, home.path());
    let output = client.arg(Platform::Windows.path(script)).arg(form.log.wait_for("window", "ready")?).output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let listing = String::from_utf8_lossy(&output.stdout);
    for line in [r#"button "Count""#, r#"text_field "Serial" value="SN-1234""#, r#"list_item "Banana""#] {
        assert!(listing.contains(line), "{line} is not in\n{listing}");
    }
    assert_eq!(form.log.wait_for("Fruit", "select")?, "Banana");
    form.log.wait_for("Count", "click")?;
    assert_eq!(form.log.count("Count", "click")?, 1);
    Ok(())
}
