//! How an agent names an element.

use std::fmt;
use std::str::FromStr;

use quiethand_model::{Element, Point, Role, States};

use crate::read::view::takes_label;
use crate::text::{comparable, quote};

const LONGEST: usize = 4_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Number(u32),
    /// In the pixels of the window's full image.
    Position(Point),
    Described(Description),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Description {
    Name(String),
    Role(Role),
    /// Such as `Link:`, which may be the label of a field.
    RoleOrLabel(Role, String),
    RoleAndName(Role, String),
    AutomationId(String),
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.is_empty() || text.len() > LONGEST {
            return Err(format!("a target has 1 to {LONGEST} bytes: [N], a name, role:name, role:, #id or x,y"));
        }
        if let Some(Ok(number)) =
            text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).map(|n| n.trim().parse())
        {
            return Ok(Self::Number(number));
        }
        if let Some((Ok(x), Ok(y))) = text.split_once(',').map(|(x, y)| (x.trim().parse(), y.trim().parse())) {
            return Ok(Self::Position(Point { x, y }));
        }
        let role_and_name = text.split_once(':').and_then(|(role, name)| Some((Role::parse(role)?, name.trim())));
        Ok(Self::Described(match (text.strip_prefix('#'), role_and_name) {
            (Some(id), _) if !id.is_empty() => Description::AutomationId(id.to_owned()),
            (_, Some((role, ""))) if text.starts_with(char::is_uppercase) => {
                Description::RoleOrLabel(role, text.to_owned())
            }
            (_, Some((role, ""))) => Description::Role(role),
            (_, Some((role, name))) => Description::RoleAndName(role, name.to_owned()),
            _ => Description::Name(text.to_owned()),
        }))
    }
}

impl Description {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) | Self::RoleAndName(_, name) => Some(name),
            Self::Role(_) | Self::RoleOrLabel(..) | Self::AutomationId(_) => None,
        }
    }

    pub fn role(&self) -> Option<Role> {
        match self {
            Self::Role(role) | Self::RoleAndName(role, _) => Some(*role),
            Self::Name(_) | Self::RoleOrLabel(..) | Self::AutomationId(_) => None,
        }
    }

    /// The test for an element, with the name prepared once.
    pub fn matcher(&self) -> impl Fn(&Element) -> bool {
        let name = self.name().map(comparable);
        move |element| match self {
            // A channel called "#general" is meant by its name.
            Self::AutomationId(id) => element.automation_id == *id || element.name.strip_prefix('#') == Some(id),
            Self::RoleOrLabel(role, label) => {
                plays(element, *role) || (takes_label(element.role) && comparable(&element.name) == comparable(label))
            }
            _ => {
                self.role().is_none_or(|role| plays(element, role))
                    && name.as_ref().is_none_or(|name| comparable(&element.name) == *name)
            }
        }
    }
}

/// To a person, the box of an editable combo box or a spinner is an `edit` too.
pub fn plays(element: &Element, role: Role) -> bool {
    let has_box = element.role == Role::Spinner || (element.role == Role::ComboBox && element.is(States::EDITABLE));
    element.role.answers_to(role) || (role == Role::Edit && has_box)
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "[{number}]"),
            Self::Position(Point { x, y }) => write!(formatter, "{x},{y}"),
            Self::Described(description) => description.fmt(formatter),
        }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) | Self::RoleOrLabel(_, name) => formatter.write_str(&quote(name)),
            Self::Role(role) => role.fmt(formatter),
            Self::RoleAndName(role, name) => write!(formatter, "{role} {}", quote(name)),
            Self::AutomationId(id) => write!(formatter, "#{}", quote(id)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_form_is_told_apart() {
        let described = Target::Described;
        for (text, target) in [
            (" [ 12 ] ", Target::Number(12)),
            ("12", described(Description::Name("12".into()))),
            ("-5, 40", Target::Position(Point { x: -5, y: 40 })),
            ("#save", described(Description::AutomationId("save".into()))),
            ("edit:", described(Description::Role(Role::Edit))),
            ("AXTextField:", described(Description::RoleOrLabel(Role::Edit, "AXTextField:".into()))),
            ("RadioButton: a:b", described(Description::RoleAndName(Role::Radio, "a:b".into()))),
            ("File name:", described(Description::Name("File name:".into()))),
        ] {
            assert_eq!(text.parse(), Ok(target));
        }
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]

        #[test]
        fn a_role_makes_any_name_reachable(name in "\\PC{1,20}") {
            prop_assume!(!name.trim().is_empty());
            let Ok(Target::Described(description)) = format!("button:{name}").parse() else { panic!("not a name") };
            let element = Element { role: Role::Button, name, ..Element::default() };
            prop_assert!(description.matcher()(&element));
        }
    }
}
