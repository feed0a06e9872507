use std::fs;

use quiethand_home::{AppGlobs, Entry, Home, MAX_TEXT_BYTES, State, read_text, write_private};
use serde::Deserialize;
use tempfile::{TempDir, tempdir};

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Relay {
    port: u16,
}

fn home_with(config: impl AsRef<[u8]>) -> (TempDir, Home) {
    let folder = tempdir().unwrap();
    let home = Home::at(folder.path());
    fs::write(home.config_file(), config).unwrap();
    (folder, home)
}

#[test]
fn absent_settings_are_the_defaults() {
    let (folder, home) = home_with("[desktop]\n");
    assert_eq!(home.settings::<Relay>("relay").unwrap(), Relay::default());
    assert_eq!(Home::at(folder.path().join("none")).settings::<Relay>("relay").unwrap(), Relay::default());
}

#[test]
fn settings_read_the_same_however_they_were_saved() {
    let text = "\u{feff}[relay]\r\nport = 7 # é\r\n";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.as_bytes(), &little, &big] {
        assert_eq!(home_with(bytes).1.settings::<Relay>("relay").unwrap(), Relay { port: 7 });
    }
}

#[test]
fn faults_in_settings_name_the_file_and_line() {
    let cases: [(&[u8], &str); 6] = [
        (b"[relay]\n\nprot = 1\n", "line 3: unknown field `prot`"),
        (b"[relay]\nport = 'x'\n", "line 2: invalid type"),
        (b"\n[rellay]\n", "line 2: unknown table \"rellay\""),
        (b"port = 1\n", "line 1: unknown table \"port\""),
        (b"[relay]\nport = \n", "line 2: "),
        (b"[relay]\n# caf\xe9\n", "line 2: this is not UTF-8"),
    ];
    for (config, expected) in cases {
        let message = home_with(config).1.settings::<Relay>("relay").unwrap_err().to_string();
        assert!(message.contains(&format!("config.toml, {expected}")), "{message}");
    }
}

#[test]
fn an_oversized_file_is_refused() {
    let (_folder, home) = home_with(vec![b' '; MAX_TEXT_BYTES as usize + 1]);
    assert!(read_text(&home.config_file()).unwrap_err().to_string().contains("larger than the limit"));
}

#[test]
fn a_private_file_is_replaced_and_leaves_no_draft() {
    let (_folder, home) = home_with("");
    let state = home.state_dir(State::Relay).unwrap();
    let file = state.join("file");
    write_private(&file, b"old").unwrap();
    write_private(&file, b"new").unwrap();
    assert_eq!(fs::read(&file).unwrap(), b"new");
    assert_eq!(fs::read_dir(&state).unwrap().count(), 1);
    #[cfg(unix)]
    for path in [state, file] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o077, 0);
    }
}

#[test]
fn globs_match_whole_names_in_any_case() {
    let globs: AppGlobs = "Notepad.exe, calc*,wr?te,a[1],ÉDITEUR,,".parse().unwrap();
    for name in ["notepad", "NOTEPAD.EXE", "Calculator.exe", "write", "a[1]", "éditeur.exe"] {
        assert!(globs.matches(name), "{name}");
    }
    for name in ["notepad++.exe", "mynotepad", "wrte", "a1", ""] {
        assert!(!globs.matches(name), "{name}");
    }
}

#[test]
fn the_journal_loses_nothing_between_writers() {
    let (_folder, home) = home_with("");
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let journal = home.journal();
            scope.spawn(move || {
                for index in 0..50 {
                    journal.append(&Entry { ms: writer * 50 + index, ..Entry::now("click", "verified") }).unwrap();
                }
            });
        }
    });
    let mut written: Vec<_> = home.journal().latest(1000).unwrap().iter().map(|entry| entry.ms).collect();
    written.sort_unstable();
    assert_eq!(written, (0..200).collect::<Vec<_>>());
}

#[test]
fn the_journal_is_bounded_and_survives_a_cut_line() {
    let (_folder, home) = home_with("");
    let state = home.state_dir(State::Journal).unwrap();
    let entry = |ms| Entry { ms, executable: "x".repeat(50_000), ..Entry::now("set", "failed") };
    (0..100).for_each(|ms| home.journal().append(&entry(ms)).unwrap());
    let size: u64 = fs::read_dir(&state).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(size < 2_300_000, "{size}");

    let current = state.join("current.jsonl");
    fs::write(&current, [fs::read(&current).unwrap(), b"{\"version\":1,\"ti".to_vec()].concat()).unwrap();
    home.journal().append(&entry(100)).unwrap();
    let latest: Vec<_> = home.journal().latest(20).unwrap().iter().map(|entry| entry.ms).collect();
    assert_eq!(latest, (81..=100).collect::<Vec<_>>());
}
