use quiethand_model::Window;
use quiethand_policy::Gesture;

use crate::{POLICY, dialog, tree, window};

/// The name of the risk, or "-". A gesture is `press INDEX`, `type TEXT`, `menu A>B` or a chord.
fn risk(window: &Window, lines: &[&str], gesture: &str) -> &'static str {
    let elements = tree(lines);
    let path: Vec<_> = gesture.trim_start_matches("menu ").split('>').map(String::from).collect();
    let gesture = match gesture.split_once(' ') {
        Some(("press", index)) => Gesture::Press(&elements[index.parse::<usize>().unwrap()]),
        Some(("type", text)) => Gesture::Type { text, focus: None },
        Some(_) => Gesture::Menu(&path),
        None => Gesture::Key { chord: gesture.parse().unwrap(), focus: None },
    };
    POLICY.judge(gesture, window, &elements).map_or("-", |danger| &danger.risk.name)
}

#[track_caller]
fn assert_risks(window: &Window, lines: &[&str], cases: &[(&str, &str)]) {
    for (gesture, expected) in cases {
        assert_eq!(risk(window, lines, gesture), *expected, "{gesture:?}");
    }
}

fn app() -> Window {
    window("app", "Order")
}

#[test]
fn a_press_is_judged_by_the_button_around_it() {
    let lines = [
        "button:Pay",
        " image:card",
        "button:",
        " group:",
        "  text:Send",
        "listitem:Send invoice",
        " text:Send invoice",
        "checkbox:Send me news",
        "text:Pay now",
        "menuitem:Send:EXPANDABLE",
    ];
    let expected = ["pay", "pay", "send", "send", "send", "-", "-", "-", "pay", "-"];
    for (index, expected) in expected.into_iter().enumerate() {
        assert_eq!(risk(&app(), &lines, &format!("press {index}")), expected, "{}", lines[index]);
    }
    let mut unnamed = tree(&["button:"]);
    unnamed[0].automation_id = "btnSendMail".into();
    assert_eq!(POLICY.judge(Gesture::Press(&unnamed[0]), &app(), &unnamed).unwrap().risk.name, "send");
}

#[test]
fn every_key_that_reaches_a_risky_button_counts() {
    let on_button = [("enter", "pay"), ("space", "pay"), ("type a b", "pay"), ("tab", "-"), ("escape", "-")];
    assert_risks(&app(), &["button:Pay:FOCUSED"], &on_button);
    let in_field = [
        ("enter", "pay"),
        ("ctrl+enter", "pay"),
        ("alt+p", "pay"),
        ("type 12\n", "pay"),
        ("type 12\t ", "pay"),
        ("type p a y", "-"),
        ("space", "-"),
        ("alt+c", "-"),
        ("shift+delete", "-"),
    ];
    assert_risks(&app(), &["edit:Amount:FOCUSED", "button:&Pay:DEFAULT", "button:&Cancel"], &in_field);
    assert_risks(&app(), &["edit:Amount:FOCUSED", "button:Pay"], &[("enter", "pay")]);
    assert_risks(&app(), &["edit:Amount:FOCUSED", "button:Pay", "button:Save:DEFAULT"], &[("enter", "-")]);
    assert_risks(&app(), &["document:Notes:FOCUSED", "button:Pay:DEFAULT"], &[("enter", "-")]);
    assert_risks(&app(), &["document:Notes:FOCUSED:PASSES_ENTER", "button:Pay:DEFAULT"], &[("enter", "pay")]);
    assert_risks(&app(), &["edit:Search:FOCUSED", "button:Buy"], &[("enter", "-")]);
    assert_risks(&app(), &["listitem:a.txt:FOCUSED"], &[("shift+delete", "delete"), ("delete", "-"), ("enter", "-")]);
}

#[test]
fn a_prompt_is_answered_by_no_key_unconfirmed() {
    let prompt = ["text:Permanently delete it?", "button:&Yes:DEFAULT", "button:&No:FOCUSED"];
    assert_risks(&dialog("Files"), &prompt, &[("y", "delete"), ("alt+y", "delete"), ("n", "-"), ("enter", "-")]);
    let recognised = ["text:Permanently delete it?", "text:Yes", "text:No"];
    assert_risks(
        &dialog("Files"),
        &recognised,
        &[("enter", "delete"), ("space", "delete"), ("alt+y", "delete"), ("escape", "-")],
    );
    assert_risks(&dialog("Confirm payment"), &[], &[("enter", "pay")]);
}

#[test]
fn a_page_is_about_its_open_dialog_and_not_its_content() {
    let mut page = vec!["document:Inbox:READ_ONLY"];
    page.extend([" text:Remember to pay the bill"; 20]);
    page.push(" button:OK");
    assert_risks(&app(), &page, &[("press 21", "-")]);
    page.extend([" dialog:", "  text:This cannot be undone.", "  button:OK"]);
    assert_risks(&app(), &page, &[("press 24", "delete")]);
}

#[test]
fn a_line_break_sends_in_a_chat_and_not_in_a_mail_or_an_editor() {
    let chat =
        [("enter", "send"), ("ctrl+enter", "send"), ("type hi\n", "send"), ("shift+enter", "-"), ("type hi", "-")];
    assert_risks(&app(), &["document::FOCUSED", "button:Emoji", "button:Send:DISABLED"], &chat);
    assert_risks(&app(), &["document:Type a message:FOCUSED"], &chat);
    assert_risks(&window("Slack.exe", "general"), &["document::FOCUSED"], &chat);
    assert_risks(&window("Slack.exe", "general"), &["edit:Search:FOCUSED"], &[("enter", "-")]);

    let mail = ["edit:Subject", "document:Message body:FOCUSED", "button:Send"];
    assert_risks(&app(), &mail, &[("type Hi,\n\tthanks a lot\n", "-"), ("ctrl+enter", "send")]);
    assert_risks(&window("OUTLOOK.EXE", "Mail"), &["document::FOCUSED"], &[("alt+s", "send"), ("enter", "-")]);
    assert_risks(&app(), &["document::FOCUSED"], &[("type a\nb", "-"), ("ctrl+enter", "-"), ("ctrl+s", "-")]);
}

#[test]
fn a_menu_command_is_read_with_its_menu() {
    let cases = [
        ("menu File>Send Now", "send"),
        ("menu Send>Now", "send"),
        ("menu Delete>Permanently", "delete"),
        ("menu Format>Word Wrap", "-"),
        ("menu View>Reset>Zoom", "-"),
        ("menu Send to>Documents", "-"),
        ("menu Arrange>Send to Back", "-"),
    ];
    assert_risks(&app(), &[], &cases);
}
