//! The best few of many rows that are searched by their text.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::Deadline;

/// How long a search goes on once it has what was asked for. Each row costs a call.
const PATIENCE: Duration = Duration::from_millis(400);

/// Gathers what [`crate::Content::items`] is to give, by each row's position.
pub struct Hits {
    wanted: String,
    limit: usize,
    whole: BTreeSet<u64>,
    partial: BTreeSet<u64>,
    patience: Deadline,
}

impl Hits {
    pub fn new(text: &str, limit: usize) -> Self {
        let (whole, partial) = Default::default();
        Self { wanted: text.to_lowercase(), limit, whole, partial, patience: Deadline::after(PATIENCE) }
    }

    /// The few of `items` to give, where all are at hand.
    pub fn among<T>(items: Vec<T>, text: &str, limit: usize, texts: impl Fn(&T) -> Vec<String>) -> Vec<T> {
        let mut hits = Self::new(text, limit);
        (0..).zip(&items).for_each(|(position, item)| hits.consider_row(position, &texts(item)));
        let best = hits.best();
        (0..).zip(items).filter(|(position, _)| best.binary_search(position).is_ok()).map(|(_, item)| item).collect()
    }

    /// Takes rows with their names, or else with the texts of another column.
    pub fn consider<Text: AsRef<str>>(&mut self, rows: impl IntoIterator<Item = (u64, Text)>, are_names: bool) {
        for (position, text) in rows {
            let text = text.as_ref().to_lowercase();
            if are_names && text == self.wanted && !text.is_empty() {
                self.whole.insert(position);
            } else if text.contains(&self.wanted) && self.partial.len() < self.limit {
                self.partial.insert(position);
            }
        }
    }

    /// The first of `texts` is the row's name.
    pub fn consider_row(&mut self, position: u64, texts: &[String]) {
        let (name, others) = texts.split_first().map_or(("", &[][..]), |(name, others)| (name, others));
        self.consider([(position, name)], true);
        self.consider(others.iter().map(|text| (position, text)), false);
    }

    /// Whether a search that ended here would not say wrongly that a row is missing.
    pub fn answer_the_question(&self) -> bool {
        self.partial.len() >= self.limit || !self.whole.is_empty()
    }

    /// Whether no further row could change the answer.
    pub fn are_final(&self) -> bool {
        self.whole.len() >= self.limit || (self.wanted.is_empty() && self.partial.len() >= self.limit)
    }

    /// For a search whose rows come one call at a time.
    pub fn suffice(&self) -> bool {
        self.are_final() || (self.answer_the_question() && self.patience.has_passed())
    }

    /// In the order of the list.
    pub fn best(self) -> Vec<u64> {
        let kept = self.whole.iter().chain(self.partial.difference(&self.whole)).take(self.limit);
        kept.copied().collect::<BTreeSet<_>>().into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_name_is_kept_however_late_it_comes() {
        let names = vec!["Row 90", "Row 91", "Row 92", "Other", "row 9"];
        assert_eq!(Hits::among(names, "ROW 9", 2, |name| vec![name.to_string()]), ["Row 90", "row 9"]);
    }
}
