use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use quiethand_home::Home;
use quiethand_model::{Deadline, ErrorKind, Held, RealInput, Result, Seat, Window};
use quiethand_policy::{Nexus, StopSwitch, Stopped};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

/// While `taken` is set, another tool has the lock and the hotkey.
#[derive(Default)]
struct FakeSeat {
    taken: AtomicBool,
    on_press: Mutex<Option<Box<dyn Fn() + Send>>>,
}

impl Seat for FakeSeat {
    fn idle_time(&self) -> Result<Duration> {
        Ok(Duration::MAX)
    }

    fn real_input(&self, _: &Window) -> Result<Box<dyn RealInput>> {
        Err(ErrorKind::Unsupported.because("no input here"))
    }

    fn try_lock_byte(&self, _: &File, offset: u64) -> Result<bool> {
        assert_eq!(offset, 4_294_967_296);
        Ok(!self.taken.load(Ordering::SeqCst))
    }

    fn await_change(&self, _: &Path, _: &dyn Fn() -> bool) -> Result<()> {
        Err(ErrorKind::Unsupported.because("no notifications here"))
    }

    fn hold_hotkey(&self, on_press: Box<dyn Fn() + Send>) -> Result<Held> {
        if self.taken.load(Ordering::SeqCst) {
            return Err(ErrorKind::Denied.because("taken"));
        }
        *self.on_press.lock() = Some(on_press);
        Ok(Box::new(()))
    }

    fn indicate(&self, _: &Window, _: Duration) {}
}

fn switch_in(folder: &TempDir) -> StopSwitch {
    StopSwitch::new(&Home::at(folder.path().join("home")), &Nexus::at(folder.path()))
}

fn record(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn fields(path: &Path) -> Vec<String> {
    record(path).as_object().unwrap().keys().cloned().collect()
}

fn eventually(holds: impl Fn() -> bool) {
    let deadline = Deadline::after(Duration::from_secs(60));
    while !holds() {
        assert!(!deadline.has_passed());
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn write_aged(path: &Path, seconds: u64) {
    fs::write(path, b"\xff anything").unwrap();
    File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(seconds))
        .unwrap();
}

fn seconds_left(switch: &StopSwitch) -> u64 {
    match switch.check() {
        Err(Stopped::Hotkey { left }) => left.as_secs(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_lock_keeps_out_other_tools_and_other_calls() {
    let (folder, seat) = (tempdir().unwrap(), FakeSeat::default());
    let (nexus, path) = (Nexus::at(folder.path()), folder.path().join("foreground.lock"));
    let lock = || nexus.lock_foreground(&seat, "click", Deadline::after(Duration::from_millis(30)), || true);

    let theirs = format!(r#"{{"owner":"Other\n","pid":5,"since":1,"purpose":"{}"}}"#, "long".repeat(50));
    fs::write(&path, &theirs).unwrap();
    seat.taken.store(true, Ordering::SeqCst);
    assert!(lock().err().unwrap().to_string().starts_with(r#""Other\n" (pid 5)"#));
    assert!(nexus.lock_foreground(&seat, "click", Deadline::after(Duration::from_secs(3600)), || false).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), theirs);

    seat.taken.store(false, Ordering::SeqCst);
    let held = lock().unwrap();
    assert_eq!(fields(&path), ["owner", "pid", "since", "purpose"]);
    assert!(lock().is_err());
    drop(held);
    assert!(lock().is_ok());
}

#[test]
fn a_stop_file_blocks_for_its_time_left_and_cannot_be_taken_back() {
    let folder = tempdir().unwrap();
    let (switch, path) = (switch_in(&folder), folder.path().join("stop"));
    write_aged(&path, 121);
    assert_eq!(switch.check(), Ok(()));
    write_aged(&path, 40);
    assert!((40..80).contains(&seconds_left(&switch)));
    write_aged(&path, 5000);
    switch.resume().unwrap();
    assert!(seconds_left(&switch) > 30);
    fs::remove_file(&path).unwrap();
    assert!(seconds_left(&switch) > 30);
}

#[test]
fn stop_holds_for_every_process_until_resume() {
    let folder = tempdir().unwrap();
    let server = switch_in(&folder);
    switch_in(&folder).stop().unwrap();
    assert_eq!(server.check(), Err(Stopped::Command));
    switch_in(&folder).resume().unwrap();
    assert_eq!(server.check(), Ok(()));
}

#[test]
fn a_free_hotkey_is_taken_over_and_a_press_stops_everyone() {
    let (folder, seat) = (tempdir().unwrap(), Arc::new(FakeSeat::default()));
    let (switch, owner) = (switch_in(&folder), folder.path().join("stop.owner"));
    seat.taken.store(true, Ordering::SeqCst);
    fs::write(&owner, r#"{"pid":5,"version":"1","ts":1000}"#).unwrap();
    switch.watch(seat.clone());
    eventually(|| switch.warning().is_some());
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 2;
    fs::write(&owner, format!(r#"{{"pid":5,"version":"1","ts":{now}}}"#)).unwrap();
    assert_eq!(switch.warning(), None);

    seat.taken.store(false, Ordering::SeqCst);
    eventually(|| record(&owner)["pid"] == std::process::id());
    assert_eq!(fields(&owner), ["pid", "version", "ts"]);
    seat.on_press.lock().as_ref().unwrap()();
    assert_eq!(fields(&folder.path().join("stop")), ["by", "pid", "at", "hold_s", "nonce"]);
    assert!(seconds_left(&switch) > 60 && seconds_left(&switch_in(&folder)) > 60);
}

#[test]
fn a_hotkey_that_was_lost_is_taken_again() {
    let (folder, seat) = (tempdir().unwrap(), Arc::new(FakeSeat::default()));
    let switch = switch_in(&folder);
    switch.watch(seat.clone());
    eventually(|| seat.on_press.lock().take().is_some());
    eventually(|| seat.on_press.lock().is_some());
}
