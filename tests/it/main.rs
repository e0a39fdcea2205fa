//! All integration tests, in one binary so that they link once.

mod support;

mod agents;
mod curation;
#[cfg(unix)]
mod extremes;
mod meaning;
mod operations;
mod tools;
mod transfer;
mod web;
