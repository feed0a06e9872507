//! Views of the tree: conditions, caching, searching and walking.

use std::iter::successors;

use windows::Win32::UI::Accessibility::*;
use windows::core::{IUnknown, Result};

use super::agent::Lender;
use super::node::Node;
use super::properties::read_leniently;
use crate::wire::{CacheSpec, Condition, Snapshot, Step};

fn matches(node: &Node, condition: &Condition) -> bool {
    match condition {
        Condition::True => true,
        Condition::Property(id, value) => read_leniently(node, *id).is_ok_and(|read| read == *value),
        Condition::And(first, second) => matches(node, first) && matches(node, second),
    }
}

/// An element outside the view is replaced by its children.
fn children_in(node: &Node, view: &Condition) -> Result<Vec<Node>> {
    let shown = |child| if matches(&child, view) { vec![child] } else { children_in(&child, view).unwrap_or_default() };
    Ok(node.children()?.into_iter().flat_map(shown).collect())
}

fn includes(scope: i32, part: TreeScope) -> bool {
    scope & part.0 != 0
}

/// The same scope, seen from a child; `None` if it leaves children out.
fn scope_below(scope: i32) -> Option<i32> {
    if includes(scope, TreeScope_Descendants) {
        Some(TreeScope_Subtree.0)
    } else {
        includes(scope, TreeScope_Children).then_some(TreeScope_Element.0)
    }
}

pub fn snapshot(node: &Node, cache: &CacheSpec, lender: &mut Lender) -> Result<Snapshot> {
    snapshot_in(node, cache.scope, cache, lender)
}

fn snapshot_in(node: &Node, scope: i32, cache: &CacheSpec, lender: &mut Lender) -> Result<Snapshot> {
    let mut snapshot = Snapshot { address: node.address(lender), values: vec![], patterns: vec![], children: None };
    if includes(scope, TreeScope_Element) {
        snapshot.values = cache.properties.iter().map(|id| read_leniently(node, *id)).collect::<Result<_>>()?;
        let has = |id: &i32| matches!(node.pattern::<IUnknown>(UIA_PATTERN_ID(*id)), Ok(Some(_)));
        snapshot.patterns = cache.patterns.iter().copied().filter(has).collect();
    }
    if let Some(scope) = scope_below(scope) {
        let children = children_in(node, &cache.filter)?;
        let alive = children.iter().filter_map(|child| snapshot_in(child, scope, cache, lender).ok());
        snapshot.children = Some(alive.collect());
    }
    Ok(snapshot)
}

pub fn find(node: &Node, scope: i32, condition: &Condition, limit: usize) -> Result<Vec<Node>> {
    let mut found = Vec::new();
    if includes(scope, TreeScope_Element) && matches(node, condition) {
        found.push(node.clone());
    }
    if let Some(scope) = scope_below(scope) {
        for child in node.children()? {
            if found.len() < limit {
                found.extend(find(&child, scope, condition, limit - found.len()).unwrap_or_default());
            }
        }
    }
    Ok(found)
}

pub fn navigate(node: &Node, step: Step, view: &Condition) -> Result<Option<Node>> {
    Ok(match step {
        Step::FirstChild => children_in(node, view)?.into_iter().next(),
        Step::Parent => successors(node.parent()?, |node| node.parent().ok()?).find(|node| matches(node, view)),
        Step::NextSibling => {
            if let Some(next) = node.next_fragment()?.filter(|next| matches(next, view)) {
                return Ok(Some(next));
            }
            let Some(parent) = navigate(node, Step::Parent, view)? else { return Ok(None) };
            let id = UIA_RuntimeIdPropertyId.0;
            let itself = Condition::Property(id, read_leniently(node, id)?);
            children_in(&parent, view)?.into_iter().skip_while(|sibling| !matches(sibling, &itself)).nth(1)
        }
    })
}
