//! Keys of UI Automation's elements, and the way back from a key to its element.

use std::collections::HashMap;

use parking_lot::Mutex;
use quiethand_model::{ElementKey, limits};

use super::client::Node;
use super::facts::Facts;
use crate::handle::Hwnd;

/// `u`, the window whose provider leads to the element, and its runtime id.
pub fn key(host: Hwnd, runtime_id: &[i32]) -> ElementKey {
    ElementKey(runtime_id.iter().fold(format!("u{:x}", host.0), |key, number| format!("{key}.{number:x}")))
}

/// What is the same in an element's keys through whichever window it was reached.
pub fn identity(key: &ElementKey) -> &str {
    key.0.find('.').filter(|_| key.0.starts_with('u')).map_or(&key.0, |dot| &key.0[dot..])
}

/// `None` if the key is not one of these.
pub fn host(key: &ElementKey) -> Option<Hwnd> {
    u32::from_str_radix(key.0.strip_prefix('u')?.split('.').next()?, 16).ok().map(Hwnd)
}

/// The elements that were read last. It only saves a search: each is read again before it is used.
#[derive(Default)]
pub struct Registry {
    nodes: Mutex<Generations>,
    /// The texts that bound items were seen to show, by the item's id and own name. A closed list does not tell them.
    drawn: Mutex<HashMap<(Vec<i32>, String), String>>,
}

#[derive(Default)]
struct Generations {
    young: HashMap<ElementKey, Node>,
    old: HashMap<ElementKey, Node>,
}

impl Registry {
    pub fn note(&self, key: &ElementKey, node: &Node) {
        let mut known = self.nodes.lock();
        let aged = (known.young.len() >= limits::ELEMENTS).then(|| {
            let young = std::mem::take(&mut known.young);
            std::mem::replace(&mut known.old, young)
        });
        let replaced = known.young.insert(key.clone(), node.clone());
        // Letting go of an element may call its application.
        drop(known);
        drop((aged, replaced));
    }

    pub fn note_drawn(&self, item: &Facts, text: &str) {
        let mut drawn = self.drawn.lock();
        if drawn.len() >= limits::ELEMENTS {
            drawn.clear();
        }
        drawn.insert((item.runtime_id.clone(), item.name.clone()), text.to_owned());
    }

    pub fn drawn(&self, item: Facts) -> Option<String> {
        self.drawn.lock().get(&(item.runtime_id, item.name)).cloned()
    }

    pub fn get(&self, key: &ElementKey) -> Option<Node> {
        let known = self.nodes.lock();
        known.young.get(key).or_else(|| known.old.get(key)).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_names_its_host_and_tells_runtime_ids_apart() {
        assert_eq!(host(&key(Hwnd(0xF001_00AE), &[42, -1])), Some(Hwnd(0xF001_00AE)));
        assert_ne!(key(Hwnd(1), &[1, 0x23]), key(Hwnd(1), &[0x12, 3]));
        assert_eq!(host(&ElementKey("w1a".into())), None);
    }
}
