//! All integration tests, in one binary so that they link once.

mod support;

mod meaning;
mod operations;
mod tools;
mod transfer;
mod web;
