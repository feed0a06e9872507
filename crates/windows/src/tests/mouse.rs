use quiethand_model::{Direction, Role};

use super::*;

#[test]
fn a_click_on_a_label_reaches_the_surface_under_it() {
    let app = Application::with(|parent| {
        send(create(w!("Static"), 0, parent), WM_SETTEXT, 0, w!("Legend").0);
        create(w!("Test"), 0, parent);
    });
    let label = app.tree().into_iter().find(|element| element.role == Role::Text).unwrap();
    app.deliver(&label, Action::Click);
    app.is_told(Told::Pressed(1));
}

#[test]
fn a_click_on_a_label_does_not_press_the_button_under_it() {
    let app = Application::with(|parent| {
        send(create(w!("Static"), 0, parent), WM_SETTEXT, 0, w!("Legend").0);
        create(w!("Button"), 0, parent);
    });
    let label = app.tree().into_iter().find(|element| element.role == Role::Text).unwrap();
    app.deliver(&label, Action::Click);
    app.is_told(Told::Pressed(0));
}

#[test]
fn left_is_towards_the_end_of_a_line_in_a_mirrored_window() {
    let app = Application::with(|parent| {
        let surface = create(w!("Test"), WS_HSCROLL.0, parent);
        // SAFETY: takes no pointers.
        unsafe { SetWindowLongW(surface, GWL_EXSTYLE, WS_EX_LAYOUTRTL.0 as i32) };
    });
    let surface = Hwnd::from(&app.window).children().next().unwrap();
    crate::scroll::by_bar(surface, Direction::Left, 1).unwrap();
    app.is_told(Told::ScrolledAcross(SB_LINERIGHT.0 as u32));
}
