//! The life of a step: resolve, guard, baseline, deliver, watch, judge, record.

mod attempt;
pub mod batch;
pub mod goal;
mod menu;
pub mod plan;
pub mod record;
pub mod report;
pub mod send;
pub mod trail;
mod verdict;
mod wait;

pub use attempt::STATED_TIME;
