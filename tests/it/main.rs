//! All integration tests, in one binary so that they link once.

mod support;

mod agents;
mod curation;
mod meaning;
mod operations;
mod tools;
mod transfer;
mod web;
