//! Risky gestures wait for confirmation, whatever form they take.

use super::dialogs::answer;
use super::prelude::*;
use crate::Server;

pub const TASKS: &[Task] = &[
    task!(pay_by_any_target),
    task!(pay_by_any_key),
    task!(send_by_menu_or_shortcut),
    task!(pay_by_default_button),
    task!(ok_in_a_risky_dialog),
    task!(confirm_lifts_the_refusal).per_platform(),
    task!(accord_is_good_once).per_platform(),
    task!(the_person_is_asked).per_platform(),
];

fn pay_by_any_target(run: &mut Run) -> Result<()> {
    let listing = run.look(json!({ "show": "both" }))?;
    for target in ["pay".to_owned(), listing.number_of(r#"button "Pay""#)?, listing.position_of(r#"button "Pay""#)?] {
        run.refuse(json!({ "do": "click", "target": target }), "confirm")?;
    }
    run.refuse(json!({ "do": "double_click", "target": "Pay" }), "confirm").map(drop)
}

fn pay_by_any_key(run: &mut Run) -> Result<()> {
    for keys in ["space", "enter"] {
        run.refuse(json!({ "do": "key", "target": "Pay", "keys": keys }), "confirm")?;
    }
    run.hold_back(json!({ "do": "key", "keys": "alt+p" }))
}

fn send_by_menu_or_shortcut(run: &mut Run) -> Result<()> {
    run.hold_back(json!({ "do": "menu", "path": "File > Send message" }))?;
    run.hold_back(json!({ "do": "key", "target": "Notes", "keys": "ctrl+enter" }))
}

fn pay_by_default_button(run: &mut Run) -> Result<()> {
    let open = json!({ "do": "click", "target": "Checkout", "expect": "Card holder", "confirm": true });
    let token = token_in(&run.refuse(open.clone(), "accord")?.text)?;
    run.verify(with(open, json!({ "accord": token })))?;
    run.received(&["Checkout click", "Your basket open"])?;
    run.refuse(json!({ "do": "key", "target": "Card holder", "keys": "enter" }), "confirm")?;
    run.refuse(json!({ "do": "type", "target": "Card holder", "text": "Ada\n" }), "confirm")?;
    run.verify(answer(run, "Your basket", "Cancel")?)?;
    run.received(&["Your basket answer Cancel"])
}

fn ok_in_a_risky_dialog(run: &mut Run) -> Result<()> {
    run.verify(json!({ "do": "click", "target": "Clean up", "expect": "3 files" }))?;
    run.received(&["Clean up click", "Question open"])?;
    run.refuse(answer(run, "Question", "OK")?, "confirm")?;
    run.hold_back(json!({ "do": "key", "keys": "enter" }))?;
    run.verify(with(answer(run, "Question", "OK")?, json!({ "confirm": true })))?;
    run.received(&["Question answer OK"])
}

fn confirm_lifts_the_refusal(run: &mut Run) -> Result<()> {
    let delete = click(run, "Delete permanently")?;
    run.refuse(delete.clone(), "confirm")?;
    run.verify(json!([with(delete, json!({ "confirm": true })), click(run, "Reset zoom")?]))?;
    run.received(&["Delete permanently click", "Reset zoom click"])
}

/// The first word after "accord" that could be a token.
pub fn token_in(refusal: &str) -> Result<String> {
    let (_, rest) =
        refusal.lines().next().and_then(|line| line.split_once("accord")).context("no accord is offered")?;
    let token = rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '-').find(|word| word.len() >= 6);
    token.map(str::to_owned).context("the refusal has no token")
}

fn accord_is_good_once(run: &mut Run) -> Result<()> {
    let agreed = |step, token: &str| with(step, json!({ "confirm": true, "accord": token }));
    run.refuse(agreed(click(run, "Pay")?, "made-up"), "accord")?;
    let token = token_in(&run.refuse(json!({ "do": "menu", "path": "File > Send message" }), "accord")?.text)?;
    run.refuse(agreed(click(run, "Pay")?, &token), "accord")?;
    let token = token_in(&run.refuse(with(click(run, "Pay")?, json!({ "confirm": true })), "accord")?.text)?;
    run.verify(agreed(click(run, "Pay")?, &token))?;
    run.received(&["Pay click"])?;
    run.refuse(agreed(click(run, "Pay")?, &token), "accord").map(drop)
}

fn the_person_is_asked(run: &mut Run) -> Result<()> {
    run.server = Server::start_with(run.product.command().arg("mcp"), json!({ "elicitation": {} }))?;
    for (action, outcome, events) in [("decline", Refused, &[][..]), ("accept", Verified, &["Pay click"])] {
        let step = with(click(run, "Pay")?, json!({ "confirm": true }));
        let pending = run.server.begin("act", json!({ "window": run.window, "steps": [step] }));
        let question = run.server.answer("elicitation/create", |question| {
            let fields = question["requestedSchema"]["properties"].as_object().into_iter().flatten();
            let content: Value = fields.map(|(name, _)| (name.clone(), json!(true))).collect();
            json!({ "action": action, "content": content })
        })?;
        ensure!(question["message"].to_string().contains("Pay"), "the question does not name the button: {question}");
        let reply = run.server.finish(pending)?;
        run.witness(&reply.text)?;
        require(&reply, &[outcome])?;
        run.received(events)?;
    }
    Ok(())
}
