//! Keeps "not sent" true. A route may click a field, select a row or scroll before it finds that it
//! cannot go on, so whatever sends notes that here, and one place decides.

use std::cell::Cell;

use quiethand_model::{Delivery, Result, Technique};

thread_local! {
    static LAST: Cell<Option<Technique>> = const { Cell::new(None) };
}

pub fn note(technique: Technique) {
    LAST.set(Some(technique));
}

/// Runs the routes of one action. A failure after anything went out is no refusal.
pub fn accounted(deliver: impl FnOnce() -> Result<Delivery>) -> Delivery {
    LAST.set(None);
    match (deliver().into(), LAST.take()) {
        (Delivery::NotSent(error), Some(technique)) => Delivery::MaybeSent(technique, error),
        (delivery, _) => delivery,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::gone;

    #[test]
    fn a_failure_is_a_refusal_only_until_something_is_sent() {
        let after_a_click = || {
            note("posted mouse");
            Err(gone())
        };
        assert_eq!(accounted(after_a_click), Delivery::MaybeSent("posted mouse", gone()));
        note("an earlier action");
        assert_eq!(accounted(|| Err(gone())), Delivery::NotSent(gone()));
    }
}
