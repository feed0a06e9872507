use quiethand_model::{Direction, ErrorKind, Insertion, Role, States, WindowKind};
use windows::Win32::UI::Controls::*;
use windows::core::{HSTRING, PWSTR};

use super::*;

fn text(constant: PCWSTR) -> PWSTR {
    PWSTR(constant.0.cast_mut())
}

fn command(code: u32) -> Told {
    Told::Command { id: 1, code }
}

#[test]
fn a_three_state_box_is_cleared_by_one_click() {
    let app = Application::with(|parent| {
        send::<()>(create(w!("Button"), BS_AUTO3STATE as u32, parent), BM_SETCHECK, 1, std::ptr::null());
    });
    app.deliver(&app.tree()[0], Action::SetChecked(false));
    app.is_told(command(BN_CLICKED));
    assert_eq!(app.tree()[0].states & (States::CHECKED | States::MIXED), States::empty());
}

#[test]
fn an_edit_refuses_what_it_would_refuse_a_person() {
    for style in [ES_NUMBER as u32, ES_READONLY as u32, ES_PASSWORD as u32, WS_DISABLED.0] {
        let app = Application::with(move |parent| _ = create(w!("Edit"), style, parent));
        let delivery = app.deliver(&app.tree()[0], Action::Insert("12x".into(), Insertion::AtEnd));
        assert!(matches!(delivery, Delivery::NotSent(error) if error.kind == ErrorKind::Denied));
        app.tree();
        assert_eq!(app.log.try_iter().find(|&told| told == command(EN_CHANGE)), None);
    }
}

#[test]
fn selecting_in_an_extended_list_box_replaces_the_selection() {
    let app = Application::with(|parent| {
        let list = create(w!("ListBox"), (LBS_EXTENDEDSEL | LBS_NOTIFY) as u32, parent);
        for name in [w!("Apple"), w!("Pear")] {
            send(list, LB_ADDSTRING, 0, name.0);
        }
        send::<()>(list, LB_SETSEL, 1, std::ptr::null());
    });
    app.deliver(&app.item("pear"), Action::Select);
    app.is_told(command(LBN_SELCHANGE));
    assert_eq!(["Apple", "Pear"].map(|name| app.item(name).is(States::SELECTED)), [false, true]);
}

#[test]
fn an_extended_combo_box_gives_its_options_and_takes_a_choice() {
    let app = Application::with(|parent| {
        let combo = create(WC_COMBOBOXEXW, CBS_DROPDOWN as u32, parent);
        for name in [w!("Red"), w!("Grün")] {
            send(
                combo,
                CBEM_INSERTITEMW,
                0,
                &COMBOBOXEXITEMW { mask: CBEIF_TEXT, iItem: -1, pszText: text(name), ..Default::default() },
            );
        }
    });
    let combo = || app.tree().into_iter().find(|element| element.role == Role::ComboBox).unwrap();
    let options = app.backend.content.items(&app.window, &combo(), "GRÜN", 5, Deadline::after(PATIENCE)).unwrap();
    app.deliver(&options[0], Action::Select);
    app.is_told(command(CBN_SELCHANGE));
    assert_eq!(combo().value.as_deref(), Some("Grün"));
}

#[test]
fn an_option_that_is_cut_says_so() {
    let app = Application::with(|parent| {
        let (combo, name) = (create(WC_COMBOBOXEXW, CBS_DROPDOWNLIST as u32, parent), HSTRING::from("x".repeat(5_000)));
        let item = COMBOBOXEXITEMW { mask: CBEIF_TEXT, pszText: text(PCWSTR(name.as_ptr())), ..Default::default() };
        send(combo, CBEM_INSERTITEMW, 0, &item);
    });
    let combo = app.tree().into_iter().find(|element| element.role == Role::ComboBox).unwrap();
    let options = app.backend.content.items(&app.window, &combo, "x", 1, Deadline::after(PATIENCE)).unwrap();
    assert!(options[0].is(States::TRUNCATED));
}

#[test]
fn icons_past_the_view_are_found_and_checked() {
    let app = Application::with(|parent| {
        let list = create(WC_LISTVIEWW, LVS_SMALLICON | LVS_AUTOARRANGE, parent);
        send(list, LVM_SETEXTENDEDLISTVIEWSTYLE, 0, LVS_EX_CHECKBOXES as *const ());
        for row in 0..400 {
            let name = if row == 399 { w!("Last") } else { w!("Other") };
            send(
                list,
                LVM_INSERTITEMW,
                0,
                &LVITEMW { mask: LVIF_TEXT, iItem: row, pszText: text(name), ..Default::default() },
            );
        }
    });
    let items = app.tree()[0].items.unwrap();
    assert!(items.total == 400 && (1..100).contains(&items.shown), "{items:?}");
    assert!(app.item("Last").is(States::OFFSCREEN));
    app.deliver(&app.item("Last"), Action::SetChecked(true));
    app.is_told(Told::Notify(LVN_ITEMCHANGED));
    assert!(app.item("Last").is(States::CHECKED));
}

#[test]
fn a_tree_item_under_a_collapsed_one_is_found_and_checked() {
    let app = Application::with(|parent| {
        let tree = create(WC_TREEVIEWW, TVS_CHECKBOXES, parent);
        let mut above = HTREEITEM(0);
        for name in [w!("Documents"), w!("Taxes")] {
            let mut insert = TVINSERTSTRUCTW { hParent: above, hInsertAfter: TVI_LAST, ..Default::default() };
            insert.Anonymous.item = TVITEMW {
                mask: TVIF_TEXT | TVIF_STATE,
                pszText: text(name),
                state: TREE_VIEW_ITEM_STATE_FLAGS(1 << 12),
                stateMask: TVIS_STATEIMAGEMASK,
                ..Default::default()
            };
            above = HTREEITEM(send(tree, TVM_INSERTITEMW, 0, &insert));
        }
    });
    app.deliver(&app.item("taxes"), Action::SetChecked(true));
    app.is_told(Told::Notify(TVN_KEYDOWN));
    assert_eq!(["Documents", "Taxes"].map(|name| app.item(name).is(States::CHECKED)), [false, true]);
}

#[test]
fn a_toolbar_button_takes_its_menu_items_name_and_toggles() {
    let app = Application::with(|parent| {
        menus::add_bar(parent, MENUINFO_STYLE(0));
        let toolbar = create(TOOLBARCLASSNAMEW, 0, parent);
        let (state, style) = (TBSTATE_ENABLED as u8, BTNS_CHECK as u8);
        let button = TBBUTTON {
            idCommand: menus::BOLD.into(),
            fsState: state,
            fsStyle: style,
            iString: -1,
            ..Default::default()
        };
        send::<()>(toolbar, TB_BUTTONSTRUCTSIZE, size_of::<TBBUTTON>(), std::ptr::null());
        send(toolbar, TB_ADDBUTTONSW, 1, &button);
    });
    let button = || app.tree().pop().unwrap();
    assert_eq!((button().role, button().name.as_str()), (Role::Button, "Bold"));
    app.deliver(&button(), Action::SetChecked(true));
    app.is_told(Told::Command { id: menus::BOLD, code: BN_CLICKED });
    assert!(button().is(States::CHECKED));
}

#[test]
fn superclasses_are_read_as_the_controls_that_they_are() {
    for (base, name, role) in [
        (w!("Edit"), w!("TMemo"), Role::Edit),
        (w!("Button"), w!("TBitBtn"), Role::Button),
        (w!("ListBox"), w!("Choices"), Role::List),
        (w!("ComboBox"), w!("Picker"), Role::ComboBox),
        (WC_LISTVIEWW, w!("TListView"), Role::List),
        (WC_TREEVIEWW, w!("TTreeView"), Role::Tree),
        (WC_TABCONTROLW, w!("TPageControl"), Role::TabList),
    ] {
        let classes = [base, name].map(|class| class.0 as usize);
        let app = Application::with(move |parent| {
            let ([base, name], mut class) = (classes.map(|class| PCWSTR(class as _)), WNDCLASSW::default());
            // SAFETY: `class` outlives the calls, and the names are constants.
            unsafe {
                GetClassInfoW(None, base, &mut class).unwrap();
                RegisterClassW(&WNDCLASSW {
                    lpszClassName: name,
                    style: class.style & !CS_GLOBALCLASS,
                    hInstance: Default::default(),
                    ..class
                });
            }
            let control = create(name, 0, parent);
            if role == Role::TabList {
                send(control, TCM_INSERTITEMW, 0, &TCITEMW::default());
            }
        });
        assert_eq!(app.tree()[0].role, role);
    }
}

#[test]
fn a_date_picker_and_a_progress_bar_give_their_values() {
    let app = Application::with(|parent| {
        send(create(DATETIMEPICK_CLASSW, 0, parent), DTM_SETFORMATW, 0, w!("'day one'").0);
        send::<()>(create(PROGRESS_CLASSW, 0, parent), PBM_SETPOS, 40, std::ptr::null());
    });
    let values: Vec<_> = app.tree().into_iter().map(|element| (element.role, element.value.unwrap())).collect();
    assert_eq!(values, [(Role::Spinner, "day one".into()), (Role::ProgressBar, "40".into())]);
}

#[test]
fn a_toolbar_button_has_its_caption_from_the_pool_of_strings() {
    let app = Application::with(|parent| {
        let toolbar = create(TOOLBARCLASSNAMEW, 0, parent);
        send::<()>(toolbar, TB_BUTTONSTRUCTSIZE, size_of::<TBBUTTON>(), std::ptr::null());
        let index = send(toolbar, TB_ADDSTRINGW, 0, w!("Delete\0").0);
        let button = TBBUTTON { idCommand: 7, fsState: TBSTATE_ENABLED as u8, iString: index, ..Default::default() };
        send(toolbar, TB_ADDBUTTONSW, 1, &button);
    });
    assert_eq!(app.tree().pop().unwrap().name, "Delete");
}

#[test]
fn a_third_state_image_is_mixed() {
    let app = Application::with(|parent| {
        let list = create(WC_LISTVIEWW, LVS_LIST, parent);
        send(list, LVM_SETEXTENDEDLISTVIEWSTYLE, 0, LVS_EX_CHECKBOXES as *const ());
        send(list, LVM_INSERTITEMW, 0, &LVITEMW { mask: LVIF_TEXT, pszText: text(w!("Some")), ..Default::default() });
        let partly = LVITEMW {
            state: LIST_VIEW_ITEM_STATE_FLAGS(3 << 12),
            stateMask: LVIS_STATEIMAGEMASK,
            ..Default::default()
        };
        send(list, LVM_SETITEMSTATE, 0, &partly);
    });
    assert_eq!(app.item("Some").states & (States::CHECKED | States::MIXED), States::MIXED);
}

#[test]
fn what_would_change_a_value_or_a_window_unasked_is_not_sent() {
    let key = |chord: &str| Action::Key(chord.parse().unwrap());
    for (class, style, action) in [
        (w!("Edit"), 0, Action::Scroll(Direction::Down, 1)),
        (w!("Edit"), 0, key("alt+tab")),
        (w!("Edit"), 0, key("ctrl+shift+esc")),
        (w!("ScrollBar"), 0, Action::SetValue("5".into())),
        (TRACKBAR_CLASSW, TBS_NOTIFYBEFOREMOVE, Action::SetValue("5".into())),
    ] {
        let class = class.0 as usize;
        let app = Application::with(move |parent| _ = create(PCWSTR(class as _), style, parent));
        let delivery = app.deliver(&app.tree()[0], action.clone());
        assert!(matches!(&delivery, Delivery::NotSent(error) if error.kind == ErrorKind::Unsupported), "{action:?}");
    }
}

#[test]
fn a_shell_panel_takes_nothing_in_the_background() {
    let app = Application::with(|parent| _ = create(w!("Button"), 0, parent));
    let panel = Window { kind: WindowKind::ShellPanel, ..app.window.clone() };
    let delivery = app.deliver_in(&panel, app.tree().first(), Action::Click);
    assert!(matches!(delivery, Delivery::NotSent(error) if error.kind == ErrorKind::Unsupported));
}

#[test]
fn an_up_down_gives_its_number_without_thousands_separators() {
    let app = Application::with(|parent| {
        create(w!("Edit"), 0, parent);
        let spinner = create(UPDOWN_CLASSW, UDS_AUTOBUDDY | UDS_SETBUDDYINT, parent);
        send(spinner, UDM_SETRANGE32, 0, 9_999 as *const ());
        send(spinner, UDM_SETPOS32, 0, 1_500 as *const ());
    });
    assert_eq!(app.tree()[0].value.as_deref(), Some("1500"));
}

#[test]
fn an_edit_of_several_lines_tells_whether_it_keeps_enter() {
    for (style, passes) in [(ES_MULTILINE, true), (ES_MULTILINE | ES_WANTRETURN, false)] {
        let app = Application::with(move |parent| _ = create(w!("Edit"), style as u32, parent));
        assert_eq!(app.tree()[0].is(States::PASSES_ENTER), passes);
    }
}

#[test]
fn a_text_beyond_a_fields_limit_leaves_the_field_as_it_is() {
    let app = Application::with(|parent| {
        let edit = create(w!("Edit"), 0, parent);
        send(edit, WM_SETTEXT, 0, w!("old").0);
        send::<()>(edit, EM_SETLIMITTEXT, 4, std::ptr::null());
    });
    let delivery = app.deliver(&app.tree()[0], Action::SetValue("12345".into()));
    assert!(matches!(delivery, Delivery::NotSent(error) if error.message.contains("at most 4")));
    assert_eq!(app.tree()[0].value.as_deref(), Some("old"));
}
