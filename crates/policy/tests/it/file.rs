use quiethand_model::{Notification, Window};
use quiethand_policy::{Block, Caller, Policy};

use crate::{POLICY, window};

#[test]
fn secrets_and_agents_are_blocked_by_process_or_class() {
    let classed = |process, class: &str| Window { class: class.into(), ..window(process, "") };
    let cases = [
        (window("KeePassXC.EXE", ""), Some(Block::PasswordManager)),
        (classed("mono", "KeePass2"), Some(Block::PasswordManager)),
        (classed("electron", "com.bitwarden.Bitwarden"), Some(Block::PasswordManager)),
        (window("polkit-gnome-authentication-agent-1", ""), Some(Block::CredentialPrompt)),
        (window("pinentry-qt", ""), Some(Block::CredentialPrompt)),
        (classed("mstsc.exe", "Credential Dialog Xaml Host"), Some(Block::CredentialPrompt)),
        (window("LockApp.exe", ""), Some(Block::LockScreen)),
        (window("claude.exe", ""), Some(Block::Agent)),
        (window("WindowsTerminal.exe", "✳ Fix the tests"), Some(Block::Agent)),
        (window("WindowsTerminal.exe", "PowerShell"), None),
        (window("notepad.exe", "KeePass notes for Claude Code"), None),
        (window("explorer.exe", ""), None),
    ];
    for (window, expected) in cases {
        assert_eq!(POLICY.blocked(&window, &Caller::default()), expected, "{}", window.process);
    }
    assert_eq!(POLICY.blocked_program(r"C:\Apps\1Password.exe"), Some(Block::PasswordManager));
    assert_eq!(POLICY.blocked_program("AgileBits.1Password_amwd9z03whsfe!App"), Some(Block::PasswordManager));
    assert!(POLICY.protects(&window("Explorer.EXE", "")) && !POLICY.protects(&window("notepad.exe", "")));
}

#[test]
fn the_callers_host_is_blocked_and_the_shell_that_started_it_is_not() {
    let child = Caller { ancestors: vec![3, 7], detached: false };
    assert_eq!(POLICY.blocked(&window("any-editor", ""), &child), Some(Block::Host));
    assert_eq!(POLICY.blocked(&window("explorer.exe", ""), &child), None);
    let in_tmux = Caller { ancestors: vec![3], detached: true };
    assert_eq!(POLICY.blocked(&window("konsole", ""), &in_tmux), Some(Block::Host));
    assert_eq!(POLICY.blocked(&window("mousepad", ""), &in_tmux), None);
}

#[test]
fn a_named_policy_replaces_the_built_in_one_or_fails_at_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    assert!(Policy::read(&path).unwrap_err().to_string().contains("mine.toml"));
    let edited = |from, to| {
        std::fs::write(&path, format!("\u{feff}{}", Policy::BUILT_IN.replacen(from, to, 1).replace('\n', "\r\n")))
            .unwrap();
        Policy::read(&path)
    };
    let mine = edited("\"KeePass*\"", "\"mybank\"").unwrap();
    assert_eq!((mine.blocked_program("keepass"), mine.blocked_program("MyBank")), (None, Some(Block::PasswordManager)));
    for (from, to) in [
        ("version = 1", "version = 2"),
        ("agents =", "agent ="),
        ("\"alt+s\"", "\"alt+\""),
        ("outward = true", "outward = yes"),
    ] {
        let line = 1 + Policy::BUILT_IN.lines().position(|line| line.contains(from)).unwrap();
        let message = edited(from, to).unwrap_err().to_string();
        assert!(message.contains(&format!("mine.toml, line {line}:")), "{message}");
    }
    assert!(edited("^pay|", "^pay||").unwrap_err().to_string().contains("without a word"));
    assert!(edited(Policy::BUILT_IN, "").is_err());
}

#[test]
fn security_codes_are_masked() {
    let cases = [
        ("Your code is 4821.", "Your code is #."),
        ("G-123456 is your verification code", "# is your verification code"),
        ("Sicherheitscode: 123 456", "Sicherheitscode: #"),
        ("Your code\nXKD-QPW or 7f3a9c", "Your code\n# or #"),
        ("【银行】验证码583920，5分钟内有效", "【银行】验证码#，5分钟内有效"),
        ("認証コード：１２３４５６", "認証コード：#"),
        ("Use 583920 to sign in", "Use # to sign in"),
        ("Lunch at 12:30 in room 1204 on 2027-01-02", "Lunch at 12:30 in room 1204 on 2027-01-02"),
    ];
    for (text, expected) in cases {
        let mut notification =
            Notification { app: "sms".into(), time: 0, lines: text.lines().map(Into::into).collect() };
        POLICY.mask_codes(&mut notification);
        assert_eq!(notification.lines.join("\n"), expected.replace('#', "••••••"));
    }
}
