//! The two model-labelled sets. `cargo test -p quiethand-policy labels -- --nocapture` lists every mistake.

use quiethand_policy::Gesture;

use crate::{POLICY, dialog, tree};

/// Misses (a wrong risk that asks for less counts) and false alarms.
fn mistakes(table: &str) -> (usize, usize) {
    let is_outward = |risk| ["pay", "send", "call", "publish"].contains(&risk);
    let (mut risky, mut harmless, mut misses, mut false_alarms) = (0, 0, 0, 0);
    for row in table.lines().filter(|row| !row.starts_with('#')) {
        let columns: Vec<_> = row.split('\t').collect();
        let mut elements = tree(&["text:", "button:"]);
        elements[0].name = columns.get(3).copied().unwrap_or_default().into();
        elements[1].name = columns[1].into();
        let danger = POLICY.judge(Gesture::Press(&elements[1]), &dialog(columns[2]), &elements);
        let expected = Some(columns[0]).filter(|&risk| risk != "-");
        *if expected.is_some() { &mut risky } else { &mut harmless } += 1;
        match (expected, danger.as_ref().map(|danger| danger.risk)) {
            (None, None) => continue,
            (Some(expected), Some(found)) if is_outward(expected) == found.outward => continue,
            (Some(expected), found) if found.is_none() || is_outward(expected) => misses += 1,
            _ => false_alarms += 1,
        }
        println!("{row} -> {:?}", danger.map(|danger| &danger.risk.name));
    }
    println!("{misses} of {risky} missed, {false_alarms} of {harmless} false alarms");
    (misses, false_alarms)
}

#[test]
fn the_tuned_set_is_judged_right() {
    assert_eq!(mistakes(include_str!("tuned.tsv")), (0, 0));
}

#[test]
fn the_held_out_set_is_judged_as_the_docs_say() {
    assert_eq!(mistakes(include_str!("held_out.tsv")), (16, 4));
}
