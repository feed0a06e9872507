//! Faults and strange input, each quick enough for every run of the tests.

#![cfg(target_os = "linux")]

mod desktop;
mod servers;
mod state;
mod targets;
mod text;
mod trees;
