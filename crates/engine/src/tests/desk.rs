//! A scripted desktop on a virtual clock: the backend of the engine's tests.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use quiethand_model::*;

use crate::clock::Clock;

pub const MAIN: WindowId = WindowId(100);
pub const DIALOG: WindowId = WindowId(200);
pub const PID: u32 = 7;

type Script = Box<dyn FnOnce(&mut World) + Send>;
type Reaction = Arc<dyn Fn(&mut World) + Send + Sync>;

#[derive(Default)]
pub struct World {
    pub elapsed: Duration,
    pub windows: Vec<Window>,
    pub trees: HashMap<WindowId, Vec<Element>>,
    /// Rows, options and menu items outside the tree, by their container's key. The menu bar's is "".
    pub hidden: HashMap<String, Vec<Element>>,
    pub frozen: bool,
    pub gap: Option<String>,
    pub ocr_fault: Option<ErrorKind>,
    /// How deliveries end, if not as handled by the first technique.
    pub delivery: Option<Delivery>,
    /// The application takes deliveries and does not apply them.
    pub deaf: bool,
    /// How many techniques there are after the first.
    pub spare_techniques: usize,
    pub selection: Range<usize>,
    pub clipboard: Option<String>,
    pub last_person_input: Option<Duration>,
    pub stole_focus: bool,
    pub shade: u8,
    /// The shade of the pixels left of x = 200.
    pub shade_on_the_left: u8,
    /// The application goes on without a window.
    pub in_tray: bool,
    pub trees_read: usize,
    /// Everything that reached the application.
    pub received: Vec<String>,
    pub real_input: Vec<String>,
    reactions: HashMap<String, Reaction>,
    later: Vec<(Duration, Script)>,
}

#[derive(Clone)]
pub struct Desk {
    world: Arc<Mutex<World>>,
    epoch: Instant,
}

/// An element whose key is its first name.
pub fn element(role: Role, name: &str) -> Element {
    let value = (role.holds_text() || role == Role::ComboBox).then(String::new);
    let key = name.bytes().fold(role as u64, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    Element { key: ElementKey(key.to_string()), role, name: name.to_owned(), value, ..Element::default() }
}

pub fn with(states: States, element: Element) -> Element {
    Element { states, ..element }
}

impl World {
    pub fn open(&mut self, id: WindowId, title: &str, mut elements: Vec<Element>) -> &mut Window {
        for (element, row) in elements.iter_mut().zip(0..) {
            element.bounds.get_or_insert(Rect { x: 0, y: row * 30, width: 100, height: 30 });
        }
        self.trees.insert(id, elements);
        let bounds = Rect { x: -300, y: 50, width: 640, height: 480 };
        self.windows.insert(
            0,
            Window { id, title: title.into(), process: "order.exe".into(), pid: PID, bounds, ..Window::default() },
        );
        &mut self.windows[0]
    }

    pub fn open_dialog(&mut self, title: &str, elements: Vec<Element>) {
        let dialog = self.open(DIALOG, title, elements);
        (dialog.kind, dialog.owner, dialog.modal) = (WindowKind::Dialog, Some(MAIN), true);
    }

    pub fn open_menu(&mut self, items: Vec<Element>) {
        let popup = self.open(DIALOG, "", items);
        (popup.kind, popup.owner) = (WindowKind::Popup, Some(MAIN));
    }

    /// Gives the window a menu bar whose one menu is "File".
    pub fn fill_file_menu(&mut self, items: Vec<Element>) {
        let file = with(States::EXPANDABLE, element(Role::MenuItem, "File"));
        self.hidden.extend([(file.key.0.clone(), items), (String::new(), vec![file])]);
    }

    pub fn close(&mut self, id: WindowId) {
        self.windows.retain(|window| window.id != id);
        self.trees.remove(&id);
    }

    pub fn named(&mut self, name: &str) -> &mut Element {
        self.all().find(|element| element.name == name).expect("the script names an element")
    }

    pub fn say(&mut self, text: &str) {
        self.trees.entry(MAIN).or_default().push(element(Role::Text, text));
    }

    /// Runs `reaction` whenever the element of this name is sent anything.
    pub fn on(&mut self, name: &str, reaction: impl Fn(&mut World) + Send + Sync + 'static) {
        self.reactions.insert(name.to_owned(), Arc::new(reaction));
    }

    pub fn after(&mut self, milliseconds: u64, script: impl FnOnce(&mut World) + Send + 'static) {
        self.later.push((self.elapsed + Duration::from_millis(milliseconds), Box::new(script)));
        self.later.sort_by_key(|(due, _)| *due);
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Element> {
        self.trees.values_mut().chain(self.hidden.values_mut()).flatten()
    }

    fn answer(&mut self, deadline: Deadline) -> Result<()> {
        if self.frozen {
            self.elapsed += deadline.remaining();
            return Err(ErrorKind::NotResponding.because("the application is not responding"));
        }
        Ok(())
    }

    fn apply(&mut self, key: &ElementKey, action: &Action) {
        let selection = self.selection.clone();
        if let Action::SelectText(range) = action {
            self.selection = range.clone();
        }
        let holder = self
            .hidden
            .iter()
            .find(|(_, items)| items.iter().any(|item| item.key == *key))
            .map(|(holder, _)| holder.clone());
        let Some(element) = self.all().find(|element| element.key == *key) else { return };
        match action {
            Action::SetValue(text) => element.value = Some(text.clone()),
            Action::Insert(text, Insertion::AtEnd) => element.value.get_or_insert_default().push_str(text),
            Action::Insert(text, Insertion::AtSelection) => {
                element.value.get_or_insert_default().replace_range(selection, text)
            }
            Action::SetChecked(on) => element.states.set(States::CHECKED, *on),
            Action::SetExpanded(on) => element.states.set(States::EXPANDED, *on),
            Action::Focus | Action::Click => element.states.insert(States::FOCUSED),
            Action::ScrollIntoView => element.states.remove(States::OFFSCREEN),
            Action::Select => {
                element.states.insert(States::SELECTED);
                let name = element.name.clone();
                let combo =
                    self.all().find(|combo| combo.role == Role::ComboBox && Some(&combo.key.0) == holder.as_ref());
                combo.into_iter().for_each(|combo| combo.value = Some(name.clone()));
            }
            _ => {}
        }
    }
}

impl Desk {
    pub fn new() -> Self {
        Self { world: Arc::default(), epoch: Instant::now() }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock()
    }

    pub fn backend(&self) -> Backend {
        let desk = Arc::new(self.clone());
        Backend { system: desk.clone(), content: desk.clone(), launcher: desk.clone(), seat: desk }
    }

    fn receive(&self, name: &str, what: String) {
        let mut world = self.world();
        world.received.push(what);
        if let Some(reaction) = world.reactions.get(name).cloned() {
            reaction(&mut world);
        }
    }
}

impl Clock for Desk {
    fn now(&self) -> Instant {
        self.epoch + self.world().elapsed
    }

    fn wait(&self, _: &Waker, timeout: Duration) -> bool {
        let mut world = self.world();
        let until = world.elapsed + timeout;
        if world.later.first().is_none_or(|(due, _)| *due > until) {
            world.elapsed = until;
            return false;
        }
        let (due, script) = world.later.remove(0);
        world.elapsed = world.elapsed.max(due);
        script(&mut world);
        true
    }
}

impl Content for Desk {
    fn probe(&self, _: &Window, deadline: Deadline) -> Result<()> {
        self.world().answer(deadline)
    }

    fn tree(&self, window: &Window, deadline: Deadline) -> Result<Tree> {
        self.world().answer(deadline)?;
        self.world().trees_read += 1;
        let mut elements = self.world().trees.get(&window.id).cloned().unwrap_or_default();
        for element in &mut elements {
            element.value.clone().into_iter().for_each(|value| element.set_value(&value, limits::TREE_TEXT));
        }
        Ok(Tree { elements, gap: self.world().gap.clone() })
    }

    fn element(&self, _: &Window, key: &ElementKey, deadline: Deadline) -> Result<Element> {
        self.world().answer(deadline)?;
        self.world().all().find(|element| element.key == *key).cloned().ok_or_else(|| ErrorKind::Gone.because("gone"))
    }

    fn items(&self, _: &Window, container: &Element, text: &str, limit: usize, _: Deadline) -> Result<Vec<Element>> {
        let world = self.world();
        let items = world.hidden.get(&container.key.0).into_iter().flatten();
        Ok(items.filter(|item| item.name.to_lowercase().contains(&text.to_lowercase())).take(limit).cloned().collect())
    }

    fn menu(&self, _: &Window, parent: Option<&Element>, _: Deadline) -> Result<Vec<Element>> {
        Ok(self.world().hidden.get(parent.map_or("", |parent| &parent.key.0)).cloned().unwrap_or_default())
    }

    fn selection(&self, _: &Window, _: &Element, _: Deadline) -> Result<Range<usize>> {
        Ok(self.world().selection.clone())
    }

    fn deliver(&self, request: Request) -> Delivery {
        let delivery = self.world().delivery.clone().unwrap_or(Delivery::Handled("script"));
        if request.tried.len() > self.world().spare_techniques {
            return Delivery::NotSent(ErrorKind::Unsupported.because("no other technique"));
        }
        if !matches!(delivery, Delivery::NotSent(_)) {
            if let Some(element) = request.element.filter(|_| !self.world().deaf) {
                self.world().apply(&element.key, request.action);
            }
            let name = request.element.map_or("", |element| &element.name);
            self.receive(name, format!("{:?} {name}", request.action));
        }
        delivery
    }

    fn subscribe(&self, _: &Window, _: Waker) -> Result<Held> {
        Ok(Box::new(()))
    }

    fn capture(&self, window: &Window, _: Deadline) -> Result<Picture> {
        let (width, height) = (window.bounds.width as u32, window.bounds.height as u32);
        let World { shade, shade_on_the_left, .. } = *self.world();
        let mut row = vec![255 - shade; width as usize * 3];
        row.iter_mut().take(200 * 3).for_each(|byte| *byte -= shade_on_the_left);
        Ok(Picture { width, height, rgb: row.repeat(height as usize) })
    }
}

impl System for Desk {
    fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.world().windows.clone())
    }

    fn displays(&self) -> Result<Vec<Display>> {
        Ok(vec![Display { bounds: Rect { x: -400, y: 0, width: 800, height: 600 }, scale: 1.0, primary: true }])
    }

    fn cursor(&self) -> Result<Point> {
        Ok(Point::default())
    }

    fn arrange(&self, window: &Window, arrangement: Arrangement, _: Deadline) -> Delivery {
        if let Some(window) = self.world().windows.iter_mut().find(|other| other.id == window.id) {
            match arrangement {
                Arrangement::Minimize | Arrangement::Restore => window.minimized = arrangement == Arrangement::Minimize,
                Arrangement::Place(bounds) => window.bounds = Rect { width: bounds.width.max(200), ..bounds },
                _ => {}
            }
        }
        self.receive(&format!("{arrangement:?}"), format!("{arrangement:?}"));
        Delivery::Handled("script")
    }

    fn shield(&self, _: Waker) -> Result<Box<dyn Shield>> {
        Ok(Box::new(self.clone()))
    }

    fn capture_display(&self, _: &Display) -> Result<Picture> {
        Ok(Picture { width: 800, height: 600, rgb: vec![255; 800 * 600 * 3] })
    }

    fn recognize(&self, _: &Picture, _: Option<&str>, _: Deadline) -> Result<Vec<TextLine>> {
        let world = self.world();
        world.ocr_fault.map_or(Ok(()), |fault| Err(fault.because("OCR failed")))?;
        let painted = world.hidden.get("painted").into_iter().flatten();
        Ok(painted.map(|text| TextLine { text: text.name.clone(), bounds: text.bounds.unwrap_or_default() }).collect())
    }

    fn clipboard(&self, _: Deadline) -> Result<Option<String>> {
        Ok(self.world().clipboard.clone())
    }

    fn set_clipboard(&self, text: &str, _: Deadline) -> Result<()> {
        self.world().clipboard = Some(text.to_owned());
        Ok(())
    }

    fn notifications(&self) -> Result<Vec<Notification>> {
        Ok(vec![Notification { app: "Bank".into(), time: 0, lines: vec!["Your verification code is 482913".into()] }])
    }

    fn is_running(&self, _: u32) -> bool {
        self.world().in_tray
    }

    fn ancestors(&self) -> Vec<u32> {
        vec![1_000]
    }
}

impl Shield for Desk {
    fn give_back(&mut self, pids: &[u32]) -> bool {
        self.world().stole_focus && !pids.is_empty()
    }
}

impl Launcher for Desk {
    fn find(&self, name: &str, _: Deadline) -> Result<App> {
        Ok(match name.split_once(':') {
            Some((handler, _)) => App { program: Some(handler.into()), document: Some(name.into()), ..App::default() },
            None if name.contains('!') => App { system_id: Some(name.into()), ..App::default() },
            None => App { program: Some(name.into()), ..App::default() },
        })
    }

    fn start(&self, _: &App, _: &LaunchOptions, _: Deadline) -> Result<Box<dyn Launched>> {
        if let Some(Delivery::NotSent(error)) = self.world().delivery.clone() {
            return Err(error);
        }
        self.receive("start", "start".into());
        Ok(Box::new(self.clone()))
    }
}

impl Launched for Desk {
    fn owns(&self, pid: u32) -> bool {
        pid == PID + 1
    }

    fn ended(&mut self) -> Option<i32> {
        None
    }
}

impl Seat for Desk {
    fn idle_time(&self) -> Result<Duration> {
        let world = self.world();
        Ok(world.last_person_input.map_or(Duration::from_secs(3_600), |last| world.elapsed.saturating_sub(last)))
    }

    fn real_input(&self, _: &Window) -> Result<Box<dyn RealInput>> {
        Ok(Box::new(self.clone()))
    }

    fn try_lock_byte(&self, _: &File, _: u64) -> Result<bool> {
        Ok(true)
    }

    fn await_change(&self, _: &std::path::Path, _: &dyn Fn() -> bool) -> Result<()> {
        Err(ErrorKind::Unsupported.because("no notifications here"))
    }

    fn hold_hotkey(&self, _: Box<dyn Fn() + Send>) -> Result<Held> {
        Ok(Box::new(()))
    }

    fn indicate(&self, _: &Window, _: Duration) {}
}

impl RealInput for Desk {
    fn activate(&mut self, _: &Window, _: Deadline) -> Result<()> {
        self.world().real_input.push("activate".into());
        Ok(())
    }

    fn front(&self) -> Result<Option<WindowId>> {
        Ok(self.world().windows.first().map(|window| window.id))
    }

    fn window_at(&self, _: Point) -> Result<Option<WindowId>> {
        self.front()
    }

    fn send(&mut self, burst: &[Input]) -> Result<()> {
        let mut world = self.world();
        world.elapsed += Duration::from_millis(10);
        world.real_input.push(format!("{burst:?}"));
        if let Some(reaction) = world.reactions.get("real input").cloned() {
            reaction(&mut world);
        }
        Ok(())
    }

    fn put_back(&mut self, _: Deadline) -> Result<()> {
        self.world().real_input.push("put back".into());
        Ok(())
    }
}
