//! One server, for a long time.

use std::thread;
use std::time::Duration;

use quiethand_stress::*;

cases! {
    thousands_of_steps_leave_no_growth["--fields", "2"]: gtk3 win32;
    dialogs_and_pictures_leave_no_growth: gtk3 win32;
    an_idle_server_sleeps["--fields", "1"]: gtk3 win32;
}

/// What an allocator may keep by chance. A leak of 400 bytes a step is more.
const SLACK_KILOBYTES: u64 = 1_500;
/// The same where pictures of 2 MB come and go. A leak of one a round is five times as much.
const SLACK_WITH_PICTURES: u64 = 10_000;

/// The first fifth of the rounds lets pools and caches fill. The rest must leave the server as it then was.
fn endure(run: &mut Run, rounds: usize, slack: u64, round: fn(&mut Run, usize) -> Result<()>) -> Result<()> {
    let perform = |run: &mut Run, numbers: std::ops::Range<usize>| {
        numbers.into_iter().try_for_each(|number| {
            run.transcript.clear();
            round(run, number)
        })
    };
    let measure = |run: &Run| -> Result<_> {
        let handles = run.platform().is_wine().then(|| meddle(run, &["handles", "quiethand.exe"])).transpose()?;
        Ok((Footprint::of(run.server.pid())?, handles.map_or(Ok(0), |count| count.trim().parse::<u64>())?))
    };
    perform(run, 0..rounds / 5)?;
    let (before, handles_before) = measure(run)?;
    perform(run, rounds / 5..rounds)?;
    let mut last = (before, handles_before);
    // The threads that served the last call end a moment after it.
    let settled = wait_until("the server to be as small as it was", || {
        last = measure(run)?;
        let (now, handles) = last;
        let holds_no_more = now.threads <= before.threads && now.descriptors <= before.descriptors;
        Ok(holds_no_more && handles <= handles_before && now.kilobytes <= before.kilobytes + slack)
    });
    println!("from {before:?} and {handles_before} handles to {:?} and {}", last.0, last.1);
    settled
}

fn thousands_of_steps_leave_no_growth(run: &mut Run) -> Result<()> {
    let rounds = if run.platform().is_wine() { 200 } else { 1_000 };
    endure(run, rounds, SLACK_KILOBYTES, |run, round| {
        run.verify(json!([
            { "do": "set", "target": "Field 1", "text": format!("value {round}") },
            { "do": "type", "target": "Field 1", "text": " é" },
            { "do": "set", "target": "Field 2", "text": "x" },
            { "do": "clear", "target": "Field 2" },
            { "do": "click", "target": "Submit", "expect": format!("Submit click {}", round + 1) },
        ]))
        .map(drop)
    })?;
    ensure!(run.form.log.count("Submit", "click")? == rounds, "a click is missing or doubled");
    Ok(())
}

fn dialogs_and_pictures_leave_no_growth(run: &mut Run) -> Result<()> {
    endure(run, 30, SLACK_WITH_PICTURES, |run, round| {
        run.verify(json!([
            { "do": "menu", "path": "File > Save", "expect": run.status("Save", "menu")? },
            { "do": "select", "target": "Rows", "option": format!("Row {}", 30 * round + 1) },
            { "do": "click", "target": "Rename", "expect": "New name" },
            { "do": "click", "target": "Cancel", "expect": run.status("Rename item", "answer")? },
        ]))?;
        run.act_for(json!({ "do": "click", "target": "No such button" }), &[Refused])?;
        run.look(json!({ "show": "both" }))?;
        run.ask("windows", json!({})).map(drop)
    })
}

/// All that is left is the heartbeat of the emergency stop, every 3 s, and the relay's look at its room every 10 s.
fn an_idle_server_sleeps(run: &mut Run) -> Result<()> {
    const WATCHED: Duration = Duration::from_secs(6);
    run.restart(&["--tools", "desktop,relay,delegate", "--agent", "idle"])?;
    run.verify(click(run, "Submit")?)?;
    let mut used = (0, 0);
    let slept = wait_until("a quiet period", || {
        let before = wakeups(run.server.pid())?;
        thread::sleep(WATCHED);
        let after = wakeups(run.server.pid())?;
        // A thread that ends takes its counts along.
        used = (after.0.wrapping_sub(before.0), after.1.wrapping_sub(before.1));
        // Under Wine each file operation is several trips to its server.
        Ok(used.0 <= if run.platform().is_wine() { 200 } else { 20 } && used.1 <= 15)
    });
    println!("{} wakeups and {} ms of CPU in {WATCHED:?}", used.0, used.1);
    slept
}
