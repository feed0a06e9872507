//! The `act` tool: a batch of steps, its report, and the state afterwards.

use quiethand_table::Reply;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::act::batch::Batch;
use crate::act::report::{Outcome, Report};
use crate::act::send::Mode;
use crate::read::page::Page;
use crate::read::show::Focus;
use crate::refusal::{Reason, Refusal, Result};
use crate::step::{Step, WrittenStep, validate};
use crate::tools::look::Show;
use crate::tools::params::{Params, filled};
use crate::tools::routine;
use crate::turn::Turn;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    pub steps: Option<Vec<WrittenStep>>,
    pub window: Option<String>,
    /// State to return; default changes
    pub then: Option<Show>,
    /// Default background. auto: real input if nothing else works
    pub mode: Option<Mode>,
    /// Save as a routine; write text as {{param}}. No steps: forget it
    pub remember: Option<String>,
    /// Replay this routine
    pub routine: Option<String>,
    pub params: Option<Params>,
}

pub fn act(turn: &Turn, arguments: Arguments) -> Result<Reply> {
    let window = arguments.window.as_deref();
    let params = arguments.params.unwrap_or_default();
    let written = match (arguments.steps, &arguments.routine, &arguments.remember) {
        (steps, None, Some(name)) if steps.as_ref().is_some_and(Vec::is_empty) => {
            return routine::forget(turn, window, name);
        }
        (Some(steps), None, _) => steps,
        (None, Some(name), None) => routine::recall(turn, window, name)?,
        (None, None, _) => return Err(Reason::Usage.because("give `steps`, or the name of a `routine`")),
        (_, Some(_), _) => return Err(Reason::Usage.because("`routine` goes with neither `steps` nor `remember`")),
    };
    let uses_params = arguments.routine.is_some() || arguments.remember.is_some() || !params.is_empty();
    let steps = if uses_params { validate(&filled(&written, &params)?) } else { validate(&written) }?;
    if let Some(name) = &arguments.remember {
        routine::validate_name(name)?;
    }
    if !steps.iter().all(Step::only_reads) {
        turn.require_window_for_action(window)?;
    }
    let mut page = Page::default();
    let mut batch = match Batch::new(turn, window, arguments.mode.unwrap_or_default()) {
        Ok(batch) => batch,
        Err(refusal) => return Ok(refused_whole(turn, &steps, refusal)),
    };
    let memo =
        arguments.remember.as_deref().map(|name| routine::Memo::begin(turn, name, &batch.trail.window)).transpose()?;
    batch.run(&steps);
    let status = page.report(&batch.reports, steps.len());
    if let Some(memo) = memo {
        page.note(
            &memo
                .finish(turn, &written, &params, &batch)
                .unwrap_or_else(|refusal| format!("not remembered: {}", refusal.message)),
        );
    }
    if let Some(warning) = turn.stop_warning().filter(|_| arguments.mode.is_some_and(|mode| mode != Mode::Background)) {
        page.note(&warning);
    }
    let last = batch.reports.last().map(|report| &report.verdict);
    if !batch.is_unreadable() {
        let show = arguments.then.unwrap_or(Show::Changes);
        let doubtful = arguments.then.is_none()
            && last.is_some_and(|last| matches!(last.outcome, Outcome::Unknown | Outcome::Failed));
        let scene = batch.scene.take();
        turn.show_or_explain(
            &mut page,
            &batch.trail.ids,
            scene,
            show,
            &Focus { with_image: doubtful, ..Focus::default() },
        );
    }
    Ok(Reply { status, ..page.into_reply() })
}

/// The report when there is no window to begin in.
fn refused_whole(turn: &Turn, steps: &[Step], refusal: Refusal) -> Reply {
    let report = Report { kind: steps[0].kind.into(), object: String::new(), verdict: refusal.into(), ms: 0 };
    turn.record("", &report);
    let mut page = Page::default();
    let status = page.report(&[report], steps.len());
    Reply { status, ..page.into_reply() }
}
