//! Trusted mouse events, which never move the person's cursor.

use quiethand_model::{Button, Delivery, Direction, Result};
use serde_json::{Value, json};

use crate::frame::Frame;
use crate::layout::Spot;
use crate::session::{Command, outcome};

/// Pixels to a notch of the wheel.
const NOTCH: f64 = 100.0;
/// Libraries start a drag only after some movement.
const DRAG_STEPS: [f64; 4] = [0.1, 0.5, 0.9, 1.0];

fn mouse(kind: &str, [x, y]: Spot, mut event: Value) -> Command {
    (event["type"], event["x"], event["y"]) = (kind.into(), x.into(), y.into());
    ("Input.dispatchMouseEvent", event)
}

pub fn hover(spot: Spot) -> Command {
    mouse("mouseMoved", spot, json!({}))
}

fn press_and_release(spot: Spot, button: Button, count: u8) -> [Command; 2] {
    let (name, bit) = if button == Button::Left { ("left", 1) } else { ("right", 2) };
    [("mousePressed", bit), ("mouseReleased", 0)]
        .map(|(kind, held)| mouse(kind, spot, json!({ "button": name, "buttons": held, "clickCount": count })))
}

pub fn clicks(spot: Spot, button: Button, count: u8) -> impl Iterator<Item = Command> {
    (1..=count).flat_map(move |count| press_and_release(spot, button, count))
}

pub fn wheel(spot: Spot, direction: Direction, notches: u32) -> [Command; 2] {
    let far = NOTCH * f64::from(notches);
    let (x, y) = match direction {
        Direction::Up => (0.0, -far),
        Direction::Down => (0.0, far),
        Direction::Left => (-far, 0.0),
        Direction::Right => (far, 0.0),
    };
    [hover(spot), mouse("mouseWheel", spot, json!({ "deltaX": x, "deltaY": y }))]
}

/// Drag and drop is intercepted and replayed, since the system's own would take the person's mouse.
pub fn drag(top: &Frame, source: &Frame, from: Spot, to: Spot) -> Result<Delivery> {
    let page = &top.session;
    let call = |(method, params): Command| page.call(method, params).map(drop);
    let intercept = |enabled: bool| ("Input.setInterceptDrags", json!({ "enabled": enabled }));
    call(intercept(true))?;
    let carry = || {
        let [press, _] = press_and_release(from, Button::Left, 1);
        [hover(from), press].into_iter().try_for_each(call)?;
        for share in DRAG_STEPS {
            let spot = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share);
            call(mouse("mouseMoved", spot, json!({ "button": "left", "buttons": 1 })))?;
            if source.ask("hasDragStarted", json!([]))? {
                let data = page.link.wait(page.deadline, |state| state.targets.get(&page.id)?.drag.take().map(Ok))?;
                let event =
                    |kind| ("Input.dispatchDragEvent", json!({ "type": kind, "x": to[0], "y": to[1], "data": data }));
                return ["dragEnter", "dragOver", "drop"].map(event).into_iter().try_for_each(call);
            }
        }
        Ok(())
    };
    let carried = carry();
    let [_, release] = press_and_release(to, Button::Left, 1);
    let released = page.deliver("DevTools drag", [release, intercept(false)]);
    Ok(if carried.is_ok() { released } else { outcome("DevTools drag", carried) })
}
