//! From a target to the one element that it means.

use quiethand_model::{Element, Point, Role};

use crate::read::listing::{element_name, window_name};
use crate::read::view::{View, forget_secret, is_item};
use crate::refusal::{Reason, Refusal, Result};
use crate::step::{Description, Target};
use crate::text::{comparable, quote, some_of};
use crate::turn::Turn;

const CANDIDATES_SHOWN: usize = 10;
const NEAR_MISSES_SHOWN: usize = 3;
const NEAR_ENOUGH: f64 = 0.8;
pub const ITEMS_SEARCHED: usize = 50;

/// Among several matches, the ones that the step can be done to.
pub type Suits = fn(&Element) -> bool;
pub const ANY: Suits = |_| true;

#[derive(Clone)]
pub struct Found<'a> {
    pub view: &'a View,
    pub element: Option<Element>,
    /// Relative to the window, if the target was a position.
    pub point: Option<Point>,
    /// The label that OCR read, if that is how it was found.
    pub painted: Option<String>,
}

impl<'a> Found<'a> {
    pub fn element(view: &'a View, element: Option<Element>) -> Self {
        Self { view, element, point: None, painted: None }
    }
}

impl Turn<'_> {
    /// `views` ends with the window itself, and the first that has a match wins.
    pub fn find<'v>(&self, views: &'v [View], target: &Target, suits: Suits) -> Result<Found<'v>> {
        let window = views.last().ok_or_else(|| Reason::Stale.because("the window has closed"))?;
        let (view, element) = match target {
            Target::Number(number) => self.find_number(views, *number)?,
            Target::Described(description) => match self.search(views, description, suits)? {
                Some(found) => found,
                None => return Err(self.not_found(window, &window.elements, description)),
            },
            Target::Position(position) => {
                let point = self.point_in(window, *position)?;
                let element = window.at(point).map(|element| window.control_of(element).clone());
                return Ok(Found { point: Some(point), ..Found::element(window, element) });
            }
        };
        Ok(Found::element(view, Some(element)))
    }

    /// The element behind a number, which must still be what the agent saw.
    fn find_number<'v>(&self, views: &'v [View], number: u32) -> Result<(&'v View, Element)> {
        self.numbered_element(views, number, |_| true)
    }

    /// The same, except that a text may have changed, as a status line does.
    pub fn follow_number<'v>(&self, views: &'v [View], number: u32) -> Result<(&'v View, Element)> {
        self.numbered_element(views, number, |element| element.role.is_control())
    }

    fn numbered_element<'v>(
        &self,
        views: &'v [View],
        number: u32,
        must_be_unchanged: fn(&Element) -> bool,
    ) -> Result<(&'v View, Element)> {
        let stale = |what: &str| Reason::Stale.because(format!("[{number}] {what}; `look` again for current numbers"));
        let (secret, referent) = self.memory(|memory| (memory.secret, memory.referent(number)))?;
        let referent = referent.ok_or_else(|| stale("is gone, or was never listed"))?;
        let view = views.iter().find(|view| view.window.id == referent.window);
        let view =
            view.ok_or_else(|| Reason::NotFound.because(format!("[{number}] belongs to window {}", referent.window)))?;
        let element = match view.get(&referent.key) {
            Some(element) => element.clone(),
            // Only rows and menu items can be out of the tree and still be there.
            None => match self.element(&view.window, &referent.key) {
                Ok(element) if is_item(element.role) || element.role == Role::MenuItem => element,
                Err(refusal) if refusal.reason != Reason::Stale => return Err(refusal),
                _ => return Err(stale("is gone")),
            },
        };
        if must_be_unchanged(&element) && secret.identity(view, &element) != referent.identity {
            return Err(stale(&format!("has changed, and is now {}", element_name(&element))));
        }
        Ok((view, element))
    }

    /// Looks in the trees, then among the rows that are out of view.
    pub fn search<'v>(
        &self,
        views: &'v [View],
        wanted: &Description,
        suits: Suits,
    ) -> Result<Option<(&'v View, Element)>> {
        let matches = wanted.matcher();
        for view in views {
            let candidates = view.inner_dialog().map_or(view.elements.as_slice(), |dialog| view.inside(dialog));
            let candidates = view.inner_dialog().into_iter().chain(candidates);
            if let Some(element) = self.one_of(view, candidates.filter(|it| matches(it)).collect(), wanted, suits)? {
                return Ok(Some((view, element)));
            }
        }
        let Some(name) = wanted.name().filter(|_| wanted.role().is_none_or(is_item)) else { return Ok(None) };
        for view in views.iter().filter(|view| view.inner_dialog().is_none()) {
            let rows = self.hidden_rows(view, &view.elements, name, ITEMS_SEARCHED)?;
            if let Some(element) = self.one_of(view, rows.iter().filter(|it| matches(it)).collect(), wanted, suits)? {
                return Ok(Some((view, element)));
            }
        }
        Ok(None)
    }

    /// The rows that contain `text`, in those of `elements` that do not show all of theirs.
    pub fn hidden_rows(&self, view: &View, elements: &[Element], text: &str, limit: usize) -> Result<Vec<Element>> {
        let mut rows = Vec::new();
        for container in elements.iter().filter(|element| element.items.is_some() && element.role != Role::ComboBox) {
            rows.extend(self.items(view, container, text, limit)?);
        }
        rows.retain(|row| view.get(&row.key).is_none());
        Ok(rows)
    }

    pub fn items(&self, view: &View, container: &Element, text: &str, limit: usize) -> Result<Vec<Element>> {
        let mut items = self.content().items(&view.window, container, text, limit, self.long_deadline())?;
        let policy = &self.engine.rules()?.policy;
        items.iter_mut().for_each(|item| forget_secret(item, policy));
        Ok(items)
    }

    pub fn one_of(
        &self,
        view: &View,
        mut matches: Vec<&Element>,
        wanted: &Description,
        suits: Suits,
    ) -> Result<Option<Element>> {
        let has_role = |element: &Element| wanted.role().is_none_or(|role| element.role.answers_to(role));
        let preferences: [&dyn Fn(&Element) -> bool; 3] = [&has_role, &|element| element.role.is_control(), &suits];
        for preferred in preferences {
            if matches.iter().any(|element| preferred(element)) {
                matches.retain(|element| preferred(element));
            }
        }
        // A row and its first cell, or a combo box and its field, are one thing under one name.
        if let (Some(outer), Some(_)) = (matches.first().copied(), wanted.name()) {
            matches.retain(|inner| inner.role == outer.role || !view.around(inner).any(|above| above.key == outer.key));
        }
        match matches.as_slice() {
            [] => Ok(None),
            [element] => Ok(Some(view.control_of(element).clone())),
            several => Err(Reason::Ambiguous.because(format!(
                "{wanted} matches {} elements; use one's number: {}",
                several.len(),
                some_of(self.numbered(view, &several[..several.len().min(CANDIDATES_SHOWN)])?, CANDIDATES_SHOWN)
            ))),
        }
    }

    pub fn not_found(&self, view: &View, among: &[Element], wanted: &Description) -> Refusal {
        let name = comparable(wanted.name().unwrap_or_default());
        let mut near: Vec<_> = among.iter().map(|element| (nearness(&name, element), element)).collect();
        near.retain(|(nearness, element)| {
            *nearness >= NEAR_ENOUGH && !view.index_of(&element.key).is_some_and(|at| view.is_echo(at))
        });
        near.sort_by(|one, other| other.0.total_cmp(&one.0));
        let near: Vec<_> = near.into_iter().take(NEAR_MISSES_SHOWN).map(|(_, element)| element).collect();
        let advice = match (self.numbered(view, &near).unwrap_or_default().as_slice(), &view.gap) {
            ([], Some(gap)) => gap.clone(),
            ([], None) => "`look` shows what is there".to_owned(),
            (near, None) => format!("nearest is {}", near.join(", then ")),
            (near, Some(gap)) => format!("nearest is {}; {gap}", near.join(", then ")),
        };
        Reason::NotFound.because(format!("no {wanted} in {}; {advice}", window_name(&view.window)))
    }

    fn numbered(&self, view: &View, elements: &[&Element]) -> Result<Vec<String>> {
        self.memory(|memory| {
            let described = elements.iter().map(|element| {
                let place = view.around(element).find(|above| !above.name.is_empty());
                let place = place.map(|above| format!(" in {}", quote(&above.name))).unwrap_or_default();
                format!("[{}] {}{place}", memory.number(view, element), element_name(element))
            });
            described.collect()
        })
    }
}

fn nearness(wanted: &str, element: &Element) -> f64 {
    let name = comparable(&element.name);
    if wanted.is_empty() || name.is_empty() {
        return 0.0;
    }
    let floor = if name.contains(wanted) { NEAR_ENOUGH } else { 0.0 };
    let comparable_length = name.len().abs_diff(wanted.len()) < 64;
    if comparable_length { strsim::jaro_winkler(wanted, &name).max(floor) } else { floor }
}
