//! What a session remembers between calls. It holds ids and keyed hashes, and never text.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};

use quiethand_model::{Element, ElementKey, States, Window, WindowId, limits};
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

use crate::guard::confirm::Accord;
use crate::read::inventory::Inventory;
use crate::read::sighting::Sighting;
use crate::read::view::View;

const MOST_WINDOWS: usize = 32;
/// Per window. Past it, numbers whose elements are not in view are forgotten.
const MOST_NUMBERS: usize = 2 * limits::ELEMENTS;

#[derive(Serialize, Deserialize)]
pub struct Memory {
    pub secret: Secret,
    /// The window last used, after the windows that it was reached from.
    trail: Vec<(WindowId, u32)>,
    pub accords: Vec<Accord>,
    /// The hash of the last image sent.
    pub last_image: Option<u64>,
    last_number: u32,
    /// Most recently used last.
    windows: Vec<WindowMemory>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Secret(u64, u64);

#[derive(Default, Serialize, Deserialize)]
pub struct WindowMemory {
    id: WindowId,
    pid: u32,
    numbers: HashMap<ElementKey, Numbered>,
    /// The hash of each element's line in the last listing, by number.
    pub listed: Option<HashMap<u32, u64>>,
    /// The hash of each text as last read, listed or not.
    texts: HashMap<ElementKey, u64>,
    pub sighting: Option<Sighting>,
    /// The hash of the element and range that our own `select_text` selected.
    pub selection: Option<u64>,
}

/// A number, and the hash of what the agent was told that it stands for.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Numbered(u32, u64);

/// Where a number leads.
pub struct Referent {
    pub window: WindowId,
    pub key: ElementKey,
    pub identity: u64,
}

impl Secret {
    pub fn hash(self, value: impl Hash) -> u64 {
        let mut hasher = SipHasher13::new_with_keys(self.0, self.1);
        value.hash(&mut hasher);
        hasher.finish()
    }

    /// What must stay the same for an element to be the one that the agent saw. A button in a
    /// reused row is another button.
    pub fn identity(self, view: &View, element: &Element) -> u64 {
        self.hash((element.role, &element.name, view.row_of(element).map(|row| &row.name)))
    }

    /// Changes whenever the element's line in a listing would.
    pub fn appearance(self, element: &Element) -> u64 {
        self.hash((&element.name, &element.value, element.states.difference(States::DEFAULT), element.items))
    }
}

pub fn random() -> u64 {
    getrandom::u64().expect("the system gives random numbers")
}

impl Default for Memory {
    fn default() -> Self {
        let secret = Secret(random(), random());
        Self { secret, trail: Vec::new(), accords: Vec::new(), last_image: None, last_number: 0, windows: Vec::new() }
    }
}

impl Memory {
    pub fn note_trail(&mut self, inventory: &Inventory, trail: &[WindowId]) {
        self.trail = trail.iter().map(|id| (*id, inventory.get(*id).map_or(0, |window| window.pid))).collect();
    }

    /// The windows of the last trail that are still open. `None` if no window has been used.
    pub fn trail(&self, inventory: &Inventory) -> Option<Vec<WindowId>> {
        let open = self.trail.iter().filter(|(id, pid)| inventory.get(*id).is_some_and(|window| window.pid == *pid));
        (!self.trail.is_empty()).then(|| open.map(|(id, _)| *id).collect())
    }

    pub fn window(&mut self, window: &Window) -> &mut WindowMemory {
        let known = self.windows.iter().position(|memory| memory.id == window.id).map(|at| self.windows.remove(at));
        // The system gives a closed window's id to other programs.
        let known = known.filter(|memory| memory.pid == window.pid);
        if self.windows.len() == MOST_WINDOWS {
            self.windows.remove(0);
        }
        self.windows.push_mut(known.unwrap_or(WindowMemory { id: window.id, pid: window.pid, ..Default::default() }))
    }

    /// The element's number. A control that has become something else gets a new one; a text keeps
    /// its own, since changing is what a status line does.
    pub fn number(&mut self, view: &View, element: &Element) -> u32 {
        let identity = self.secret.identity(view, element);
        let fresh = self.last_number + 1;
        let numbers = &mut self.window(&view.window).numbers;
        if numbers.len() >= MOST_NUMBERS {
            numbers.retain(|key, _| view.get(key).is_some());
        }
        let kept = numbers.get(&element.key).filter(|known| known.1 == identity || !element.role.is_control());
        let number = kept.map_or(fresh, |known| known.0);
        numbers.insert(element.key.clone(), Numbered(number, identity));
        self.last_number = self.last_number.max(number);
        number
    }

    pub fn referent(&self, number: u32) -> Option<Referent> {
        self.windows.iter().find_map(|window| {
            let (key, known) = window.numbers.iter().find(|(_, known)| known.0 == number)?;
            Some(Referent { window: window.id, key: key.clone(), identity: known.1 })
        })
    }

    /// Notes the view's texts, and gives those that differ from when they were last read.
    pub fn note_texts(&mut self, view: &View) -> HashSet<ElementKey> {
        let secret = self.secret;
        let texts = view.elements.iter().filter(|element| !element.role.is_control());
        let now: HashMap<_, _> = texts.map(|text| (text.key.clone(), secret.appearance(text))).collect();
        let memory = self.window(&view.window);
        let moved = now.iter().filter(|(key, hash)| memory.texts.get(*key).is_some_and(|before| before != *hash));
        let moved = moved.map(|(key, _)| key.clone()).collect();
        memory.texts = now;
        moved
    }
}
