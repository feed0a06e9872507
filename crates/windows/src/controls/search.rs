//! Finds rows by their text, in lists of any length.

use quiethand_model::{Error, ErrorKind, Hits, Result};

const BATCH: usize = 128;

/// A control whose rows go by index.
pub trait Rows {
    const WAY_TO_A_FAR_ROW: &str = "give a row's whole name, or scroll to it";

    fn count(&self) -> Result<u64>;

    fn columns(&self) -> Result<u32> {
        Ok(1)
    }

    fn texts(&self, column: u32, rows: &[u64]) -> Result<Vec<String>>;

    /// The control's own search for a whole name, past the row `after`. Its answer is checked.
    fn find_whole(&self, text: &str, after: Option<u64>) -> Result<Option<u64>>;
}

pub fn find<List: Rows>(rows: &List, text: &str, limit: usize) -> Result<Vec<u64>> {
    let count = rows.count()?;
    let mut named = Vec::new();
    // The control's search wraps around.
    while let Some(row) = rows.find_whole(text, named.last().copied())?
        && row < count
        && named.last() < Some(&row)
        && named.len() < limit
    {
        named.push(row);
    }
    let mut hits = Hits::new(text, limit);
    hits.consider(named.iter().copied().zip(rows.texts(0, &named)?), true);
    for column in 0..rows.columns()? {
        for first in (0..count).step_by(BATCH) {
            if hits.suffice() {
                return Ok(hits.best());
            }
            let batch: Vec<_> = (first..count).take(BATCH).collect();
            let texts =
                rows.texts(column, &batch).map_err(|error| unfinished(error, first, count, List::WAY_TO_A_FAR_ROW))?;
            hits.consider(batch.into_iter().zip(texts), column == 0);
        }
    }
    Ok(hits.best())
}

fn unfinished(error: Error, searched: u64, count: u64, advice: &str) -> Error {
    match error.kind {
        ErrorKind::NotResponding if searched > 0 => {
            error.kind.because(format!("time ran out at row {searched} of {count}; {advice}"))
        }
        _ => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Like a virtual list whose owner answers every search with row 0.
    struct Numbered(u64);

    impl Rows for Numbered {
        fn count(&self) -> Result<u64> {
            Ok(self.0)
        }

        fn columns(&self) -> Result<u32> {
            Ok(2)
        }

        fn texts(&self, column: u32, rows: &[u64]) -> Result<Vec<String>> {
            Ok(rows.iter().map(|row| format!("{} {}", ["Row", "Cell"][column as usize], self.0 - row)).collect())
        }

        fn find_whole(&self, _: &str, _: Option<u64>) -> Result<Option<u64>> {
            Ok(Some(0))
        }
    }

    #[test]
    fn a_whole_name_survives_the_limit_and_a_wrong_hint_is_dropped() {
        assert_eq!(find(&Numbered(300), "ROW 1", 3).unwrap(), [101, 102, 299]);
        assert_eq!(find(&Numbered(300), "cell 299", 3).unwrap(), [1]);
        assert!(find(&Numbered(300), "absent", 3).unwrap().is_empty());
        assert_eq!(find(&Numbered(u64::MAX), "", 2).unwrap(), [0, 1]);
    }
}
