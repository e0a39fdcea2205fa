//! What the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part of it")]

pub mod fts5;
pub mod process;
pub mod server;
pub mod sets;

/// In milliseconds.
pub fn percentile(times: &mut [std::time::Duration], percent: usize) -> f64 {
    times.sort_unstable();
    times.get(times.len() * percent / 100).map_or(f64::NAN, |time| time.as_secs_f64() * 1e3)
}
