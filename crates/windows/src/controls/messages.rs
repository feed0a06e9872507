//! How the families talk to a control and to its parent.

use std::ops::RangeInclusive;
use std::rc::Rc;

use quiethand_model::{Deadline, Delivery, Rect, Result, Technique, limits};
use windows::Win32::Foundation::RECT;
use windows::Win32::UI::WindowsAndMessaging::WM_COMMAND;

use super::Control;
use crate::handle::{Argument, Field, HANDLER_PATIENCE, Hwnd, Posted, Remote, Reply, pack, rect_from};
use crate::sent;

impl Control<'_> {
    pub(super) fn ask(&self, message: u32, wparam: usize, lparam: isize) -> Result<isize> {
        self.hwnd.send(message, wparam, lparam, self.deadline)
    }

    /// The result of a message that takes no parameters, as the C `int` that it is.
    pub(super) fn get(&self, message: u32) -> Result<i32> {
        Ok(self.ask(message, 0, 0)? as i32)
    }

    /// The same for what does not change while a control is read, so that it is asked once.
    pub(super) fn setting(&self, message: u32) -> Result<i32> {
        if let Some(&known) = self.settings.borrow().get(&message) {
            return Ok(known);
        }
        self.get(message).inspect(|&answer| _ = self.settings.borrow_mut().insert(message, answer))
    }

    /// A count or an index. The errors, which are negative, give `None`.
    pub(super) fn number(&self, message: u32) -> Result<Option<u64>> {
        Ok(self.get(message)?.try_into().ok())
    }

    /// The text that Windows keeps for it costs no message. A control that keeps its own has none there,
    /// or an old one, so a control that is read alone is asked.
    pub(super) fn caption(&self) -> Result<String> {
        const SURELY_WHOLE: usize = 256;
        match self.hwnd.title() {
            kept if self.text_limit == limits::TREE_TEXT && (1..SURELY_WHOLE).contains(&kept.len()) => Ok(kept),
            _ => self.hwnd.text(limits::TREE_TEXT, self.deadline),
        }
    }

    fn remote(&self) -> Result<Rc<Remote>> {
        let (pid, mut remotes) = (self.hwnd.pid(), self.remotes.borrow_mut());
        if remotes.get(&pid).is_none_or(|remote| remote.is_abandoned()) {
            remotes.insert(pid, Remote::allocate(pid)?.into());
        }
        Ok(remotes[&pid].clone())
    }

    pub(super) fn ask_with(&self, message: u32, argument: Argument) -> Result<isize> {
        Ok(self.remote()?.exchange(self.hwnd, message, &[argument], self.deadline)?[0].result)
    }

    pub(super) fn ask_for_range(&self, message: u32) -> Result<RangeInclusive<i32>> {
        let [low, high] = self.remote()?.ask_for_pair(self.hwnd, message, self.deadline)?;
        Ok(low..=high)
    }

    /// Sends `message` for each part, with the `wparam` and the structure that `argument` gives.
    pub(super) fn exchange<Fields: Into<Vec<Field>>>(
        &self,
        message: u32,
        ids: &[u64],
        argument: impl Fn(u64) -> (usize, Fields),
    ) -> Result<Vec<Reply>> {
        self.exchange_with(self.hwnd, message, ids, argument)
    }

    /// The same with a window that serves this control, such as its tooltip.
    pub(super) fn exchange_with<Fields: Into<Vec<Field>>>(
        &self,
        to: Hwnd,
        message: u32,
        ids: &[u64],
        argument: impl Fn(u64) -> (usize, Fields),
    ) -> Result<Vec<Reply>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let arguments = ids.iter().map(|&id| argument(id)).map(|(wparam, fields)| Argument {
            wparam,
            fields: fields.into(),
            text: String::new(),
        });
        self.remote()?.exchange(to, message, &arguments.collect::<Vec<_>>(), self.deadline)
    }

    /// For a message that fills a RECT, which may bring an input in its first 8 bytes.
    pub(super) fn rects(&self, message: u32, ids: &[u64], argument: impl Fn(u64) -> (usize, u64)) -> Result<Vec<Rect>> {
        let replies = self.exchange(message, ids, |id| {
            let (wparam, input) = argument(id);
            (wparam, [input as u32, (input >> 32) as u32, 0, 0].map(Field::Int))
        })?;
        let rect = |reply: &Reply| {
            let [left, top, right, bottom] = [0, 1, 2, 3].map(|side| reply.fields[side] as i32);
            if reply.result as i32 == 0 { Rect::default() } else { rect_from(RECT { left, top, right, bottom }) }
        };
        Ok(replies.iter().map(rect).collect())
    }

    /// The message by which the control tells its parent of something that the user did.
    pub(super) fn notification(&self, code: u32) -> Posted {
        self.to_parent(WM_COMMAND, pack(self.hwnd.control_id() as i32, code as i32))
    }

    pub(super) fn to_parent(&self, message: u32, wparam: usize) -> Posted {
        self.hwnd.parent().unwrap_or(self.hwnd).message(message, wparam, self.hwnd.bits())
    }

    /// Delivers an action by messages that cannot be posted because they carry pointers.
    pub(super) fn commit(&self, technique: Technique, send: impl FnOnce(Deadline) -> Result<()>) -> Delivery {
        sent::note(technique);
        match send(self.deadline.min(Deadline::after(HANDLER_PATIENCE))) {
            Ok(()) => Delivery::Handled(technique),
            Err(error) => Delivery::MaybeSent(technique, error),
        }
    }

    pub(super) fn commit_records(
        &self,
        technique: Technique,
        message: u32,
        arguments: &[Argument],
    ) -> Result<Delivery> {
        let remote = self.remote()?;
        Ok(self.commit(technique, |deadline| remote.exchange(self.hwnd, message, arguments, deadline).map(drop)))
    }
}
