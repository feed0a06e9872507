//! Checks JSON from a caller before any of it is kept.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// A value of two bytes takes hundreds once it is parsed.
const MAX_VALUES: usize = 100_000;

/// Says why the text cannot be parsed, or would take too much memory.
pub fn vet_json(text: &[u8]) -> Result<(), String> {
    let vetted = Budget(&Cell::new(MAX_VALUES)).deserialize(&mut serde_json::Deserializer::from_slice(text));
    vetted.map_err(|fault| match fault.to_string() {
        fault if fault.contains("hex escape") => {
            format!("{fault}; that is half of a surrogate pair, so send the whole character")
        }
        fault => fault,
    })
}

/// Decodes a value and keeps nothing but the count of those that may still follow.
#[derive(Clone, Copy)]
struct Budget<'a>(&'a Cell<usize>);

impl<'de> DeserializeSeed<'de> for Budget<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        let left = self.0.get().checked_sub(1);
        self.0.set(left.ok_or_else(|| de::Error::custom(format!("over the limit of {MAX_VALUES} values")))?);
        value.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident: $scalar:ty),+) => {$(
        fn $visit<E>(self, _: $scalar) -> Result<(), E> {
            Ok(())
        }
    )+};
}

impl<'de> Visitor<'de> for Budget<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    accept!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while fields.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }
}
