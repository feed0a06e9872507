//! The docs' page on toolkits, written from the results.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::results::{self, Cell, Verdict};
use crate::tasks::{self, Scope};
use crate::{Fixture, Platform, fixtures};

const INTRODUCTION: &str = "# Toolkits

What the [conformance suite](conformance.md) does in each toolkit, with the form covered by another window. No figure
here comes from real Windows. After `cargo xtask test`, this command writes the page:

<!-- example: not run, it needs the results of a whole test run -->
```sh
cargo run -p quiethand-conformance > docs/toolkits.md
```
";

const LEGEND: &str = "A cell names the techniques that the task used. `yes` is a task that needs none, such as a look or a \
refusal.\n`refused` and `~` mean that the toolkit has no background route and nothing was claimed. With \
\"menu shown\",\nthe race to hide the application's menu was lost in this run, and the step said so.";

struct Column {
    fixture: &'static Fixture,
    cells: BTreeMap<String, Cell>,
}

pub fn toolkit_page() -> Result<String> {
    let columns: Vec<_> =
        fixtures::ALL.iter().map(|fixture| Column { fixture, cells: results::load(fixture.name) }).collect();
    let mut page = format!("{INTRODUCTION}\n");
    summary(&mut page, &columns)?;
    writeln!(page, "\n{LEGEND}")?;
    for platform in [Platform::Windows, Platform::Linux] {
        writeln!(page, "\n## {platform:?}\n")?;
        techniques(&mut page, &columns.iter().filter(|it| it.fixture.platform == platform).collect::<Vec<_>>())?;
    }
    writeln!(page, "\n## Limits\n")?;
    heading(&mut page, ["Fixture", "Why", "Tasks"])?;
    for fixture in fixtures::ALL {
        for limit in fixture.limits {
            let tasks: Vec<_> = limit.tasks.split_whitespace().map(in_words).collect();
            row(&mut page, [fixture.name, limit.reason, &tasks.join(", ")])?;
        }
    }
    Ok(page)
}

fn task_names(fixture: &'static Fixture) -> impl Iterator<Item = &'static str> {
    tasks::of(fixture).filter(|task| task.scope == Scope::Toolkits).map(|task| task.name)
}

fn summary(page: &mut String, columns: &[Column]) -> Result<()> {
    use Verdict::*;
    heading(
        page,
        [
            "Fixture",
            "Ran on",
            "Done",
            "Done, menu shown",
            "Done, foreground taken",
            "Refused",
            "`~`",
            "Not published",
            "Failed",
        ],
    )?;
    for Column { fixture, cells } in columns {
        ensure!(task_names(fixture).all(|task| cells.contains_key(task)), "run every task on `{}` first", fixture.name);
        let count = |verdict| task_names(fixture).filter(|task| cells[*task].verdict == verdict).count().to_string();
        let counts = [Done, PopupShown, ForegroundTaken, Refused, Unknown, Unpublished, Failed].map(count);
        row(page, [fixture.name, fixture.lab].into_iter().chain(counts.iter().map(String::as_str)))?;
    }
    Ok(())
}

fn techniques(page: &mut String, columns: &[&Column]) -> Result<()> {
    heading(page, ["Task"].into_iter().chain(columns.iter().map(|column| column.fixture.name)))?;
    for task in task_names(columns[0].fixture) {
        row(page, [in_words(task)].into_iter().chain(columns.iter().map(|column| describe(column, task))))?;
    }
    Ok(())
}

fn describe(column: &Column, task: &str) -> String {
    let Some(cell) = column.cells.get(task) else { return "not run".into() };
    let done_in_private = column.cells.get(&results::in_private(task)).is_some_and(|it| it.verdict == Verdict::Done);
    let techniques = Vec::from_iter(cell.techniques.iter().cloned()).join(", ");
    match cell.verdict {
        Verdict::Done if techniques.is_empty() => "yes".into(),
        Verdict::Done => techniques,
        Verdict::PopupShown => format!("{techniques} (menu shown)"),
        Verdict::ForegroundTaken => format!("{techniques} (foreground taken)"),
        Verdict::Refused if done_in_private => "refused; done in `private`".into(),
        Verdict::Refused => "refused".into(),
        Verdict::Unknown => "`~`".into(),
        Verdict::Unpublished => "not published".into(),
        Verdict::Failed => "**failed**".into(),
    }
}

fn in_words(task: &str) -> String {
    task.replace('_', " ")
}

fn heading<'a>(page: &mut String, titles: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let titles = Vec::from_iter(titles);
    row(page, &titles)?;
    Ok(writeln!(page, "{}|", "|---".repeat(titles.len()))?)
}

fn row(page: &mut String, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    cells.into_iter().try_for_each(|cell| write!(page, "| {} ", cell.as_ref()))?;
    Ok(writeln!(page, "|")?)
}
