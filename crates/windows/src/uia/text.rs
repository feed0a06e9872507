//! The Text pattern. Providers count characters in their own ways, so each offset is measured by
//! the text that it covers.

use std::ops::Range;

use quiethand_model::{Deadline, ErrorKind, Result};
use windows::Win32::UI::Accessibility::*;

use super::client::Node;
use super::error::Translated;
use crate::error;
use crate::handle::HANDLER_PATIENCE;

/// Corrections after which an offset is taken to lie inside what the provider calls one character.
const MOST_MOVES: usize = 24;

pub struct Text(IUIAutomationTextPattern);

/// A stretch of the text that is not yet selected.
pub struct Span(IUIAutomationTextRange);

// SAFETY: see `Client`.
unsafe impl Send for Span {}

impl Span {
    fn text(&self, limit: i32) -> Result<String> {
        // SAFETY: a plain call on a live interface.
        Ok(String::from_utf16_lossy(&unsafe { self.0.GetText(limit) }.translated()?))
    }

    /// In the model's `char`s, where a line end is one.
    pub fn length(&self) -> Result<usize> {
        let text = self.text(-1)?;
        Ok(text.chars().count() - text.matches("\r\n").count())
    }

    fn join(&self, own: TextPatternRangeEndpoint, other: &Self, theirs: TextPatternRangeEndpoint) -> Result<()> {
        // SAFETY: a plain call on live interfaces.
        unsafe { self.0.MoveEndpointByRange(own, &other.0, theirs) }.translated()
    }

    pub fn select(&self) -> Result<()> {
        // SAFETY: a plain call on a live interface.
        unsafe { self.0.Select() }.translated()
    }
}

impl Text {
    pub fn of(node: &Node) -> Result<Self> {
        if node.live(UIA_IsPasswordPropertyId)?.flag() {
            return Err(ErrorKind::Denied.because("it is a password field"));
        }
        node.pattern()?.map(Self).ok_or_else(|| error::unsupported("this element's text selection"))
    }

    pub fn whole(&self) -> Result<Span> {
        // SAFETY: a plain call on a live interface.
        unsafe { self.0.DocumentRange() }.translated().map(Span)
    }

    /// At least its first `length` characters.
    pub fn start(&self, length: usize) -> Result<String> {
        self.whole()?.text(i32::try_from(length * 2).unwrap_or(-1))
    }

    /// The caret's place after the last character.
    pub fn end(&self) -> Result<Span> {
        let span = self.whole()?;
        span.join(TextPatternRangeEndpoint_Start, &self.whole()?, TextPatternRangeEndpoint_End)?;
        Ok(span)
    }

    pub fn selected(&self) -> Result<Span> {
        // SAFETY: plain calls on live interfaces.
        unsafe { self.0.GetSelection().and_then(|ranges| ranges.GetElement(0)) }.translated().map(Span)
    }

    pub fn selection(&self) -> Result<Range<usize>> {
        self.range_of(&self.selected()?)
    }

    fn range_of(&self, span: &Span) -> Result<Range<usize>> {
        let before = self.whole()?;
        before.join(TextPatternRangeEndpoint_End, span, TextPatternRangeEndpoint_Start)?;
        let start = before.length()?;
        Ok(start..start + span.length()?)
    }

    /// For a provider whose `Select` only queues a request.
    pub fn await_selection(&self, wanted: &Span, deadline: Deadline) -> Result<()> {
        let (wanted, patience) = (self.range_of(wanted)?, deadline.min(Deadline::after(HANDLER_PATIENCE)));
        while self.selection()? != wanted {
            if patience.has_passed() {
                return Err(error::unsupported("typing there: the editor does not take the selection"));
            }
        }
        Ok(())
    }

    pub fn span(&self, range: &Range<usize>) -> Result<Span> {
        let span = self.prefix(range.end)?;
        span.join(TextPatternRangeEndpoint_Start, &self.prefix(range.start)?, TextPatternRangeEndpoint_End)?;
        Ok(span)
    }

    /// The first `length` characters.
    fn prefix(&self, length: usize) -> Result<Span> {
        let span = self.whole()?;
        if span.length()? == length {
            return Ok(span);
        }
        span.join(TextPatternRangeEndpoint_End, &self.whole()?, TextPatternRangeEndpoint_Start)?;
        for _ in 0..MOST_MOVES {
            let missing = length as i32 - span.length()? as i32;
            if missing == 0 {
                return Ok(span);
            }
            // SAFETY: a plain call on a live interface.
            unsafe { span.0.MoveEndpointByUnit(TextPatternRangeEndpoint_End, TextUnit_Character, missing) }
                .translated()?;
        }
        Err(error::unsupported("a selection that starts or ends inside one of this editor's characters"))
    }
}
