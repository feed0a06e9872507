//! Long use and large input: too slow for every run of the tests.

#![cfg(target_os = "linux")]

mod endurance;
mod large;
