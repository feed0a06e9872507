//! Plain data about desktops, and the traits that a backend implements.
//!
//! Backends deliver and read; only the engine judges. Only owned values cross these traits.

mod action;
mod backend;
mod element;
mod error;
mod geometry;
mod hits;
mod keys;
mod launch;
pub mod outline;
mod picture;
mod role;
mod seat;
mod timing;
mod window;

pub use action::{Action, Button, Delivery, Direction, Insertion, Request, Technique};
pub use backend::{Backend, Content, Held, Notification, Shield, System};
pub use element::{Element, ElementKey, Items, States, Tree, limits};
pub use error::{Error, ErrorKind, Result};
pub use geometry::{Point, Rect};
pub use hits::Hits;
pub use keys::{Chord, Key, Modifiers, NamedKey};
pub use launch::{App, LaunchOptions, Launched, Launcher};
pub use picture::{Picture, TextLine};
pub use role::Role;
pub use seat::{Input, RealInput, Seat};
pub use timing::{Deadline, Waker};
pub use window::{Arrangement, Display, Window, WindowId, WindowKind};
