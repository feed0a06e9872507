use quiethand_model::Direction;
use windows::core::HSTRING;

use super::*;

#[test]
fn a_click_on_a_label_reaches_a_surface_under_it_but_no_button() {
    for (class, passes_on) in [("Test", true), ("Button", false)] {
        let app = Application::with(move |parent| {
            create(w!("Static"), 0, parent);
            create(PCWSTR(HSTRING::from(class).as_ptr()), 0, parent);
        });
        let root = Hwnd::from(&app.window);
        let [label, under] = root.children().collect::<Vec<_>>()[..] else { panic!("not two children") };
        let receiver = crate::pointer::receiver(label, label.rect().center(), Deadline::after(PATIENCE));
        assert_eq!(receiver, Ok(if passes_on { under } else { root }));
    }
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
