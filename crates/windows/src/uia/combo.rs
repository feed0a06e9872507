//! A WPF combo box's options, read and chosen while its list stays closed.

use std::collections::HashSet;

use quiethand_model::{Chord, Hits, Key, NamedKey, Result};
use windows::Win32::UI::Accessibility::{
    UIA_IsEnabledPropertyId, UIA_NamePropertyId, UIA_SelectionItemIsSelectedPropertyId,
};

use super::actions::{Actor, Route};
use super::client::{Container, Node};
use super::facts::Facts;
use crate::{error, quirks};

/// Each costs two calls. A longer list is opened instead.
const MOST_OPTIONS: usize = 300;

pub struct Options {
    nodes: Vec<Node>,
    names: Vec<String>,
    current: Option<usize>,
}

impl Options {
    /// `None` where only the open list tells them.
    pub fn of(combo: &Node, facts: &Facts) -> Result<Option<Self>> {
        let is_closed_to_text = facts.framework == quirks::WPF && facts.text.is_none();
        let Some(items) = Container::of(combo)?.filter(|_| is_closed_to_text) else { return Ok(None) };
        let (mut nodes, mut names) = (Vec::new(), Vec::new());
        while let Some(node) = items.next(nodes.last(), None)? {
            if nodes.len() == MOST_OPTIONS {
                return Ok(None);
            }
            names.push(node.live(UIA_NamePropertyId)?.text());
            nodes.push(node);
        }
        // Until a template has drawn them, bound objects all go by the name of their type.
        if names.len() < 2 || names.iter().collect::<HashSet<_>>().len() < names.len() {
            return Ok(None);
        }
        let is_current = |node: &Node| node.live(UIA_SelectionItemIsSelectedPropertyId).is_ok_and(|it| it.flag());
        Ok(Some(Self { current: nodes.iter().position(is_current), nodes, names }))
    }

    /// `None` if the one of that name can be found or chosen only in the open list.
    pub fn matching(self, text: &str, limit: usize) -> Option<Vec<Node>> {
        let named = self.names.iter().position(|name| name.to_lowercase() == text.to_lowercase());
        let is_reached =
            |index| Some(index) == self.current || is_drawn(&self.nodes[index]) || self.key_to(index).is_some();
        let mut hits = Hits::new(text, limit);
        hits.consider((0..).zip(&self.names), true);
        // A bound option may show another text than its name.
        named
            .map_or(text.is_empty(), is_reached)
            .then(|| hits.best().into_iter().map(|at| self.nodes[at as usize].clone()).collect())
    }

    fn key_to(&self, wanted: usize) -> Option<Chord> {
        key_to(&self.names, self.current, wanted).map(|key| Chord { key, ..NamedKey::Down.into() })
    }
}

/// Only an option that has been drawn once, or is its own control, takes Select.
fn is_drawn(option: &Node) -> bool {
    option.live(UIA_IsEnabledPropertyId).is_ok()
}

/// The one key that goes straight there. Two would tell the application of an option in between.
fn key_to(names: &[String], current: Option<usize>, wanted: usize) -> Option<Key> {
    let initial = |name: &String| name.to_lowercase().chars().next();
    let letter = initial(&names[wanted]).filter(|letter| letter.is_alphanumeric());
    Some(match wanted {
        0 => Key::Named(NamedKey::Home),
        _ if wanted + 1 == names.len() => Key::Named(NamedKey::End),
        _ if current == Some(wanted - 1) => Key::Named(NamedKey::Down),
        _ if current == Some(wanted + 1) => Key::Named(NamedKey::Up),
        _ => Key::Char(letter.filter(|_| names.iter().filter(|name| initial(name) == letter).count() == 1)?),
    })
}

impl Actor<'_> {
    /// Selects this option of a closed combo box.
    pub fn choose_in(&self, combo: &Self) -> Route {
        if self.ask(|option| Ok(is_drawn(option)))? {
            return self.select_item();
        }
        let (facts, name) = (combo.target.facts.clone(), self.target.facts.name.clone());
        let key = combo.ask(move |node| {
            let options = Options::of(node, &facts)?;
            Ok(options.and_then(|options| options.key_to(options.names.iter().position(|it| *it == name)?)))
        })?;
        combo.key(key.ok_or_else(|| error::unsupported("this option while its list is closed; expand the box first"))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_reached_by_one_key_or_not_at_all() {
        let names = ["Ash", "Beech", "Birch", "Cedar", "Elm", "Fir"].map(String::from);
        let keys = [0, 1, 2, 3, 5].map(|wanted| key_to(&names, Some(0), wanted));
        let named = |key| Some(Key::Named(key));
        assert_eq!(
            keys,
            [named(NamedKey::Home), named(NamedKey::Down), None, Some(Key::Char('c')), named(NamedKey::End)]
        );
        assert_eq!(key_to(&names, Some(3), 2), named(NamedKey::Up));
    }
}
