//! Chooses between a background technique and real input, as the mode allows.

use quiethand_model::{Delivery, ErrorKind, Request, Technique};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::act::plan::Aim;
use crate::guard::foreground::{Foreground, has_real_route};
use crate::refusal::{Reason, Result};
use crate::turn::Turn;
use crate::watch::Watch;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Background,
    Auto,
    Foreground,
}

/// Something that has, or may have, reached the application.
pub struct Sent {
    pub technique: Technique,
    /// The application has finished with it.
    pub handled: bool,
    /// Why it may not have arrived, or not whole.
    pub doubt: Option<String>,
}

impl Sent {
    pub fn of(delivery: Delivery) -> quiethand_model::Result<Self> {
        match delivery {
            Delivery::NotSent(error) => Err(error),
            Delivery::Handled(technique) => Ok(Self { technique, handled: true, doubt: None }),
            Delivery::Sent(technique) => Ok(Self { technique, handled: false, doubt: None }),
            Delivery::MaybeSent(technique, error) => Ok(Self { technique, handled: false, doubt: Some(error.message) }),
        }
    }
}

pub struct Sender<'a> {
    turn: &'a Turn<'a>,
    pub mode: Mode,
    /// Kept from one step to the next only while a menu that real input opened is still open.
    pub foreground: Option<Foreground<'a>>,
}

impl<'a> Sender<'a> {
    pub fn new(turn: &'a Turn<'a>, mode: Mode) -> Self {
        Self { turn, mode, foreground: None }
    }

    pub fn send(&mut self, watch: &mut Watch, aim: &Aim, tried: &[Technique]) -> Result<Sent> {
        self.turn.may_go_on()?;
        self.turn.content().vet(self.turn.request(aim, tried))?;
        self.turn.indicate(&aim.window);
        let real_route = has_real_route(aim);
        if !(self.mode == Mode::Foreground && real_route) {
            let error = match self.turn.deliver(aim, tried) {
                Err(error) if error.kind == ErrorKind::Unsupported && real_route && tried.is_empty() => error,
                sent => return Ok(sent?),
            };
            if self.mode == Mode::Background && !aim.window.private {
                let advice = "mode \"auto\" borrows the real mouse and keyboard for it";
                return Err(Reason::NoBackgroundRoute.because(format!("{error}; {advice}")));
            }
        }
        let foreground = match &mut self.foreground {
            Some(foreground) => foreground,
            unheld => unheld.insert(Foreground::take(self.turn, &aim.window)?),
        };
        watch.take_foreground(&aim.window);
        let sent = foreground.send(aim);
        if !sent.as_ref().is_ok_and(|sent| sent.doubt.is_none()) {
            self.foreground = None;
        }
        sent
    }
}

impl Turn<'_> {
    /// By the backend's first technique that applies and has not been tried.
    pub fn deliver(&self, aim: &Aim, tried: &[Technique]) -> quiethand_model::Result<Sent> {
        Sent::of(self.content().deliver(self.request(aim, tried)))
    }

    fn request<'r>(&self, aim: &'r Aim, tried: &'r [Technique]) -> Request<'r> {
        let Aim { window, element, point, action } = aim;
        Request { window, action, element: element.as_ref(), point: *point, tried, deadline: self.long_deadline() }
    }
}
