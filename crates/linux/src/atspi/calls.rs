//! The AT-SPI calls that we make, typed.

use std::collections::HashMap;
use std::ops::Range;

use quiethand_model::{Point, Rect};
use zbus::{Message, ObjectPath, as_variant};

use super::{Interfaces, NativeRole, State};
use crate::dbus::{Call, Object};

const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
const ACTION: &str = "org.a11y.atspi.Action";
const COMPONENT: &str = "org.a11y.atspi.Component";
const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
const SELECTION: &str = "org.a11y.atspi.Selection";
const TABLE: &str = "org.a11y.atspi.Table";
const TEXT: &str = "org.a11y.atspi.Text";
const VALUE: &str = "org.a11y.atspi.Value";
const RELATION_LABELLED_BY: u32 = 2;
const SCROLL_ANYWHERE: u32 = 6;

/// `AtspiCoordType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinates {
    Screen = 0,
    Window = 1,
}

/// What the toolkit's cache tells of an object.
pub struct Cached {
    pub role: NativeRole,
    pub state: State,
    pub name: String,
    /// Known only from the cache, like `is_childless`.
    pub interfaces: Option<Interfaces>,
    pub is_childless: bool,
}

type Reference<'a> = (&'a str, ObjectPath<'a>);
type CacheItem<'a> =
    (Reference<'a>, Reference<'a>, Reference<'a>, i32, i32, Vec<&'a str>, &'a str, u32, &'a str, Vec<u32>);

fn object((owner, path): Reference) -> Option<Object> {
    (!path.ends_with("/null")).then(|| Object::new(owner, &path))
}

fn one_object(reply: &Message) -> Option<Object> {
    object(reply.body().deserialize().ok()?)
}

impl Object {
    /// For calls whose reply needs a decoder of its own.
    fn query(&self, interface: &str, method: &str) -> Call<()> {
        self.call(interface, method, &())
    }

    pub fn role(&self) -> Call<NativeRole> {
        self.query(ACCESSIBLE, "GetRole").decoded(|reply| reply.body().deserialize().ok().map(NativeRole))
    }

    pub fn state(&self) -> Call<State> {
        self.query(ACCESSIBLE, "GetState")
            .decoded(|reply| Some(State::from_words(&reply.body().deserialize::<Vec<u32>>().ok()?)))
    }

    pub fn interfaces(&self) -> Call<Interfaces> {
        self.query(ACCESSIBLE, "GetInterfaces")
            .decoded(|reply| Some(Interfaces::from_names(&reply.body().deserialize::<Vec<&str>>().ok()?)))
    }

    pub fn name(&self) -> Call<String> {
        self.property(ACCESSIBLE, "Name")
    }

    pub fn accessible_id(&self) -> Call<String> {
        self.property(ACCESSIBLE, "AccessibleId")
    }

    pub fn parent(&self) -> Call<Object> {
        self.property::<u8>(ACCESSIBLE, "Parent")
            .decoded(|reply| object(reply.body().deserialize::<as_variant::Deserialize<Reference>>().ok()?.0))
    }

    pub fn index_in_parent(&self) -> Call<i32> {
        self.call(ACCESSIBLE, "GetIndexInParent", &())
    }

    pub fn child_count(&self) -> Call<i32> {
        self.property(ACCESSIBLE, "ChildCount")
    }

    pub fn child(&self, index: i32) -> Call<Object> {
        self.call::<()>(ACCESSIBLE, "GetChildAtIndex", &index).decoded(one_object)
    }

    /// Never for an object that manages its descendants: a spreadsheet has two billion.
    pub fn children(&self) -> Call<Vec<Object>> {
        self.query(ACCESSIBLE, "GetChildren").decoded(|reply| {
            Some(reply.body().deserialize::<Vec<Reference>>().ok()?.into_iter().flat_map(object).collect())
        })
    }

    /// Only whether it answers.
    pub fn attributes(&self) -> Call<()> {
        self.query(ACCESSIBLE, "GetAttributes").decoded(|_| Some(()))
    }

    pub fn label(&self) -> Call<Object> {
        self.query(ACCESSIBLE, "GetRelationSet").decoded(|reply| {
            let body = reply.body();
            let relations: Vec<(u32, Vec<Reference>)> = body.deserialize().ok()?;
            let (_, labels) = relations.into_iter().find(|(kind, _)| *kind == RELATION_LABELLED_BY)?;
            labels.into_iter().find_map(object)
        })
    }

    /// Every object of this one's application, read at the time of the call.
    pub fn whole_cache(&self) -> Call<HashMap<Object, Cached>> {
        Object::new(&self.owner, "/org/a11y/atspi/cache").query("org.a11y.atspi.Cache", "GetItems").decoded(|reply| {
            let body = reply.body();
            let items = body.deserialize::<Vec<CacheItem>>().ok()?.into_iter();
            let entries = items.filter_map(|(this, .., child_count, interfaces, name, role, _, state)| {
                let cached = Cached {
                    role: NativeRole(role),
                    state: State::from_words(&state),
                    name: name.into(),
                    interfaces: Some(Interfaces::from_names(&interfaces)),
                    // It is -1 where the toolkit did not count.
                    is_childless: child_count == 0,
                };
                Some((object(this)?, cached))
            });
            Some(entries.collect())
        })
    }

    pub fn direct_address(&self) -> Call<String> {
        self.call("org.a11y.atspi.Application", "GetApplicationBusAddress", &())
    }

    /// Gives nothing for an object that has no place, which GTK puts at `i32::MIN`.
    pub fn extents(&self, coordinates: Coordinates) -> Call<Rect> {
        self.call::<()>(COMPONENT, "GetExtents", &(coordinates as u32)).decoded(|reply| {
            let (x, y, width, height) = reply.body().deserialize::<(i32, i32, i32, i32)>().ok()?;
            (x.min(y) > i32::MIN / 2).then_some(Rect { x, y, width, height })
        })
    }

    pub fn at_point(&self, point: Point, coordinates: Coordinates) -> Call<Object> {
        self.call::<()>(COMPONENT, "GetAccessibleAtPoint", &(point.x, point.y, coordinates as u32)).decoded(one_object)
    }

    pub fn grab_focus(&self) -> Call<bool> {
        self.call(COMPONENT, "GrabFocus", &())
    }

    pub fn scroll_to(&self) -> Call<bool> {
        self.call(COMPONENT, "ScrollTo", &SCROLL_ANYWHERE)
    }

    pub fn action_count(&self) -> Call<i32> {
        self.property(ACTION, "NActions")
    }

    pub fn action_name(&self, index: i32) -> Call<String> {
        self.call(ACTION, "GetName", &index)
    }

    pub fn key_binding(&self) -> Call<String> {
        self.call(ACTION, "GetKeyBinding", &0)
    }

    pub fn do_action(&self, index: i32) -> Call<bool> {
        self.call(ACTION, "DoAction", &index)
    }

    pub fn text_length(&self) -> Call<i32> {
        self.property(TEXT, "CharacterCount")
    }

    /// An `end` of -1 means all of it. One past the text's length upsets most toolkits.
    pub fn text(&self, end: i32) -> Call<String> {
        self.call(TEXT, "GetText", &(0, end))
    }

    pub fn caret(&self) -> Call<i32> {
        self.property(TEXT, "CaretOffset")
    }

    pub fn set_caret(&self, offset: i32) -> Call<bool> {
        self.call(TEXT, "SetCaretOffset", &offset)
    }

    pub fn text_selection(&self) -> Call<(i32, i32)> {
        self.call(TEXT, "GetSelection", &0)
    }

    pub fn move_text_selection(&self, range: Range<i32>) -> Call<bool> {
        self.call(TEXT, "SetSelection", &(0, range.start, range.end))
    }

    pub fn add_text_selection(&self, range: Range<i32>) -> Call<bool> {
        self.call(TEXT, "AddSelection", &(range.start, range.end))
    }

    pub fn set_text(&self, text: &str) -> Call<bool> {
        self.call(EDITABLE_TEXT, "SetTextContents", &text)
    }

    pub fn insert_text(&self, offset: i32, text: &str, length: i32) -> Call<bool> {
        self.call(EDITABLE_TEXT, "InsertText", &(offset, text, length))
    }

    pub fn delete_text(&self, range: Range<i32>) -> Call<bool> {
        self.call(EDITABLE_TEXT, "DeleteText", &(range.start, range.end))
    }

    pub fn number(&self) -> Call<f64> {
        self.property(VALUE, "CurrentValue")
    }

    pub fn least_number(&self) -> Call<f64> {
        self.property(VALUE, "MinimumValue")
    }

    pub fn greatest_number(&self) -> Call<f64> {
        self.property(VALUE, "MaximumValue")
    }

    pub fn number_step(&self) -> Call<f64> {
        self.property(VALUE, "MinimumIncrement")
    }

    pub fn set_number(&self, number: f64) -> Call<bool> {
        self.set_property(VALUE, "CurrentValue", &number).decoded(|_| Some(true))
    }

    pub fn selected_child(&self) -> Call<Object> {
        self.call::<()>(SELECTION, "GetSelectedChild", &0).decoded(one_object)
    }

    pub fn select_child(&self, index: i32) -> Call<bool> {
        self.call(SELECTION, "SelectChild", &index)
    }

    pub fn clear_selection(&self) -> Call<bool> {
        self.call(SELECTION, "ClearSelection", &())
    }

    pub fn row_count(&self) -> Call<i32> {
        self.property(TABLE, "NRows")
    }

    pub fn column_count(&self) -> Call<i32> {
        self.property(TABLE, "NColumns")
    }

    pub fn cell(&self, row: i32, column: i32) -> Call<Object> {
        self.call::<()>(TABLE, "GetAccessibleAt", &(row, column)).decoded(one_object)
    }

    pub fn row_at_index(&self, index: i32) -> Call<i32> {
        self.call(TABLE, "GetRowAtIndex", &index)
    }

    pub fn select_row(&self, row: i32) -> Call<bool> {
        self.call(TABLE, "AddRowSelection", &row)
    }
}
